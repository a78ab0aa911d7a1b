"""The figures at the top of a stat block, with its resistances and immunities."""

import re
from fractions import Fraction

from thwack.engine import Ratio
from thwack.errors import RosterError
from thwack.systems._5e.conditions import CONDITIONS
from thwack.systems._5e.data import Fields
from thwack.systems._5e.kinds import CREATURE_TYPES, DAMAGE_TYPES, SIZES, modifier_of
from thwack.systems._5e.statblocks.entries import StatBlock
from thwack.systems._5e.statblocks.monster import Monster
from thwack.systems._5e.statblocks.vocabulary import (
    SAVES,
    SENSES,
    WORDING,
    pattern,
    respelled,
    rewritten,
    word_list,
)

_DEFENCES = {"vulnerable": "Vulnerabilities", "resists": "Resistances", "immune": "Immunities"}
_WEAPON_TYPES = ["bludgeoning", "piercing", "slashing"]
_KNOWN = (*DAMAGE_TYPES, *CONDITIONS, "exhaustion", "all")


def add_header(monster: Monster, block: StatBlock) -> None:
    header, fields = block.header, monster.fields
    fields |= _kind(header.get("kind", "").lower()) | _challenge(header.get("cr", ""))
    if "cr" in header and "cr" not in fields:
        monster.leave_text("Challenge", header["cr"])
    fields["ac"] = _first_figure(header, "ac", "armor class")
    # Mage armor lasts all day, so it is cast before any fight.
    if armored := re.search(r"\b(\d\d) with mage armou?r", header["ac"], re.I):
        monster.leave_text("Armor Class", header["ac"], f"{fields['ac']} without mage armor")
        fields["ac"] = int(armored[1])
    elif len(set(re.findall(r"(?<![+\d])\d\d?\b", header["ac"]))) > 1:
        monster.leave_text("Armor Class", header["ac"], "in some cases")
    fields["max_hp"] = _first_figure(header, "hp", "hit points")
    if dice := re.search(r"([1-9]\d{0,2}) ?(d[1-9]\d?)\b", header["hp"].lower()):
        fields["hit_dice"] = dice[1] + dice[2]
    fields |= _speeds(header.get("speed", "").lower())
    senses = dict(pattern(r"($SENSE)(?:\W{0,3}(\d{1,4}))?").findall(header.get("senses", "").lower())[::-1])
    fields |= {sense: feet for sense in SENSES if (feet := int(senses.get(sense) or 0))}
    if not all(senses.values()):
        monster.leave_text("Senses", header["senses"])
    monster.modifiers, saves = _abilities(header.get("abilities", "").lower())
    if len(monster.modifiers) < len(SAVES):
        monster.leave_text("Ability scores", header.get("abilities") or "None are given.")
    listed = header.get("saves", "").lower()
    bonuses = pattern(r"\b([a-z]{3,13})[.:]? ?($FIGURE)").findall(listed)
    named = {word[:3]: _signed(bonus) for word, bonus in bonuses if word[:3] in SAVES}
    if len(named) < len(re.findall(r"\d+", listed)):
        monster.leave_text("Saving throws", header["saves"])
    initiative = re.match(r"[-+—]{1,2} ?\d{1,2}", header.get("initiative", ""))
    fields["initiative"] = f"{_signed(initiative[0]) if initiative else monster.modifiers.get('dex', 0):+}"
    saves = monster.modifiers | saves | named
    fields["saves"] = {save: saves[save] for save in SAVES if save in saves}
    fields["con_modifier"] = monster.modifiers.get("con", 0)
    _add_defences(monster, block)


def _first_figure(header: dict[str, str], key: str, what: str) -> int:
    figure = re.match(r"(\d{1,2},\d{3}|\d{1,5})(?![\dd]| ?\+ ?[a-zA-Z\d])", header.get(key, ""))
    if not figure:
        raise RosterError(f"It has no figure for its {what}.")
    return int(figure[1].replace(",", ""))


def _speeds(text: str) -> dict[str, int]:
    """One that can hardly walk is taken to be met in water."""
    usual = "walk " + re.sub(r"[^,(]{1,30}\([^()]{0,40}\bform\b[^()]{0,40}\)", "", text)
    found = (re.search(rf"{way}(?:m?ing)?:? (\d{{1,3}})(?!\d)", usual) for way in ("walk", "fly", "swim"))
    walk, fly, swim = (int(feet[1]) if feet else None for feet in found)
    speed = swim if swim and (walk or 0) <= 5 else 0 if fly and walk is None else walk
    return ({} if speed is None else {"speed": speed}) | ({"fly": fly} if fly else {})


def _kind(text: str) -> Fields:
    text = " ".join(respelled(word, (*SIZES, *CREATURE_TYPES)) for word in re.findall("[a-z]+", text[:120]))
    found = {"type": pattern(r"\b$CREATURE_TYPE").search(text), "size": pattern(r"\b$SIZE\b").search(text)}
    return {key: match[0] for key, match in found.items() if match}


def _challenge(text: str) -> Fields:
    rating = re.match(r"\d{1,2}(?: ?/ ?[248]|\.\d{1,3})?(?!\d)", text)
    if not rating:
        return {}
    cr = Fraction(rating[0].replace(" ", ""))
    printed = pattern(r"(?i)(?<![\d,/])($THOUSANDS) ?XP|XP:? ?($THOUSANDS)").search(text[rating.end() :])
    return {"cr": Ratio().dump(cr)} | ({"xp": int(re.sub(r"\D", "", printed[1] or printed[2]))} if printed else {})


def _signed(figure: str) -> int:
    return int(figure.lstrip("-+— ")) * (-1 if figure[0] in "-—" else 1)


def _abilities(text: str) -> tuple[dict[str, int], dict[str, int]]:
    """Each ability's modifier, and its saving throw where the table has a column for that."""
    rows: dict[str, list[str]] = {}
    names: list[str] = []
    text = re.sub(r"\b(s tr|d ex|c on|i nt|w is|c ha)\b", lambda cut: cut[0].replace(" ", ""), text)
    for name, figure in pattern(r"\b($ABILITY_OR_SAVE)(?![a-z])|($FIGURE)").findall(text):
        if name:
            names.append(name[:3])
        elif names:
            rows.setdefault(names[-1], []).append(figure)
    if len(rows) < 3:  # The names stand together above their figures.
        rows = dict(zip(names, _columns([figure for row in rows.values() for figure in row]), strict=False))
    modifiers, saves = {}, {}
    for name, figures in rows.items():
        scores = [int(figure) for figure in figures[:1] if figure.isdigit()]
        signed = [figure for figure in figures if not figure.isdigit()]
        modifiers[name] = modifier_of(scores[0]) if scores else _signed(signed[0])
        if len(signed) >= 2:
            saves[name] = _signed(signed[1])
        elif len(figures) == 3 and signed and figures[2].isdigit() and int(figures[2]) != abs(modifiers[name]):
            del modifiers[name]  # A save that has lost its sign, and is not simply the modifier again.
    return {name: modifier for name, modifier in modifiers.items() if -5 <= modifier <= 15}, saves


def _columns(figures: list[str]) -> list[list[str]]:
    for width in (3, 2, 1):
        columns = [figures[start : start + width] for start in range(0, 6 * width, width)]
        if len(figures) - 6 * width in (0, 1) and (width == 1 or all(column[0].isdigit() for column in columns)):
            return columns
    return []


def _add_defences(monster: Monster, block: StatBlock) -> None:
    traits = {entry.name.lower() for entry in block.entries}
    for key, label in _DEFENCES.items():
        entries, unread = read_defences(block.header.get(key, ""))
        if key != "immune":  # The rules have no resistance to a condition.
            unread += [entry for entry in entries if entry in (*CONDITIONS, "exhaustion")]
            entries = [entry for entry in entries if entry not in unread]
        if entries:
            monster.fields[key] = entries
        if unread := [phrase for phrase in unread if phrase not in traits]:
            monster.leave_text(label, ", ".join(unread), "in some cases")


def read_defences(text: str) -> tuple[list[str], list[str]]:
    """The entries for a roster, and the phrases that could not be read."""
    entries: list[str] = []
    unread: list[str] = []
    for group in rewritten("defences", text.lower()).split(";"):
        before, nonmagical, after = re.sub(r"\bfrom (?=nonmagical)", "", group).partition("nonmagical")
        if nonmagical:
            found, rest = _with_exception(before, after)
            entries += found
            unread += [group.strip()] * rest
            continue
        phrases = re.split(r",(?![^()]{0,200}\))", group)
        qualified = next((phrase for phrase in phrases if re.search(r"\b(?:from|while|when|if|in)\b", phrase)), "")
        for phrase in phrases:
            words = _words(phrase)
            # A qualification after "bludgeoning, piercing and slashing" covers all three.
            shares_it = set(words) & set(_WEAPON_TYPES) and set(_words(qualified)) & set(_WEAPON_TYPES)
            if all(word in _KNOWN or word in word_list("between_defences") for word in words) and not shares_it:
                entries += [word for word in words if word in _KNOWN]
            else:
                unread.append(phrase.strip())
    return list(dict.fromkeys(entries)), unread


def _words(text: str) -> list[str]:
    words = re.findall(r"[a-z']+", text)
    return [WORDING["conditions"].get(word) or respelled(word, (*_KNOWN, *WORDING["materials"])) for word in words]


def _with_exception(before: str, after: str) -> tuple[list[str], bool]:
    """The entries of a phrase that has "nonmagical" between these, and whether some of it is left unread."""
    first, last = _words(before), _words(after)
    outright = [word for word in first if word in _KNOWN and word not in (*_WEAPON_TYPES, "all")]
    types = [word for word in first + last if word in _WEAPON_TYPES]
    materials = [WORDING["materials"][word] for word in last if word in WORDING["materials"]]
    negated = {"not", "non", "aren't", "arent", "isn't"} & set(last)
    strange = (
        set(first + last)
        - word_list("between_defences")
        - word_list("of_exceptions")
        - {*outright, *types, "all", *WORDING["materials"]}
    )
    if strange or (materials and not negated) or (outright and not types and "damage" not in first):
        return outright if types else [], True
    unless = " or ".join(["magical", *materials])
    return [*outright, *(f"{kind} unless {unless}" for kind in types or _WEAPON_TYPES)], False
