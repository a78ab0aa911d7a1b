"""The figures at the top of a stat block."""

import re
from fractions import Fraction
from typing import Any

from thwack.engine import Ratio
from thwack.errors import RosterError
from thwack.systems._5e.statblocks.vocabulary import (
    ABILITIES,
    CREATURE_TYPE,
    CREATURE_TYPES,
    SAVES,
    SENSES,
    SIZE,
    SIZES,
    any_of,
    respelled,
)

LABELS = {
    "ac": "armou?r ?class|ac",
    "hp": "hit ?points|hp",
    "initiative": "initiative",
    "speed": "speed",
    "saves": "saving ?throws?|saves",
    "skills": "skills?|perception(?= \\d)|stealth(?= \\d)",
    "vulnerable": r"(?:damage\s)?vulnerab[a-z]{2,8}",
    "resists": r"(?:damage\s)?resist[ae]n[a-z]{1,4}",
    "immune": r"(?:damage\s|conditions?\s)?imm?un[a-z]{1,6}",
    "senses": "senses",
    "languages": "languages?",
    "gear": "gear|equipment",
    "cr": "challenge(?: rating)?|cr",
    "proficiency": "proficiency(?: bonus)?|maneuver dc",
}
LABEL = re.compile(rf"(?=[A-Z])(?i:{'|'.join(f'(?P<{key}>{label})' for key, label in LABELS.items())})\b[:.]?")
_ANY_LABEL = re.compile(rf"(?<![\w(])(?<![Pp]assive\s)(?:{LABEL.pattern}|(?P<abilities>(?=(?:STR|Str|Strength)\b)))")
_ABILITY = any_of((*ABILITIES, *SAVES))
_THOUSANDS = r"\d{1,3}[,. ]\d{3}|\d{1,6}"
_FIGURE = r"(?:[-+—]{1,2} ?)?\d{1,2}\b"


def split_header(text: str) -> dict[str, str]:
    """The text after each label. What comes before the first is the `kind`."""
    parts: dict[str, list[str]] = {}
    key, start = "kind", 0
    for label in _ANY_LABEL.finditer(text):
        # "Str +5" among the saving throws is not the table of abilities, nor "AC 15" in a note a second armor class.
        again = label.lastgroup in parts.keys() | {key} and label.lastgroup not in ("immune", "resists")
        if again or (label.lastgroup == "abilities" and key == "saves" and label.start() - start < 3):
            continue
        parts.setdefault(key, []).append(text[start : label.start()])
        key, start = str(label.lastgroup), label.end()
    parts.setdefault(key, []).append(text[start:])
    return {key: "; ".join(" ".join(part.split()) for part in found) for key, found in parts.items()}


def read_header(header: dict[str, str]) -> tuple[dict[str, Any], dict[str, int], dict[str, str]]:
    """The creature's fields, its ability modifiers, and the text of what could not be read by a name for it."""
    unread: dict[str, str] = {}
    fields = _kind(header.get("kind", "").lower()) | _challenge(header.get("cr", ""))
    if "cr" in header and "cr" not in fields:
        unread["Challenge"] = header["cr"]
    fields["ac"] = _first_figure(header, "ac", "armor class")
    # Mage armor lasts all day, so it is cast before any fight.
    if armored := re.search(r"\b(\d\d) with mage armou?r", header["ac"], re.I):
        unread[f"Armor Class ({fields['ac']} without mage armor)"] = header["ac"]
        fields["ac"] = int(armored[1])
    elif len(set(re.findall(r"(?<![+\d])\d\d?\b", header["ac"]))) > 1:
        unread["Armor Class (in some cases)"] = header["ac"]
    fields["max_hp"] = _first_figure(header, "hp", "hit points")
    if dice := re.search(r"([1-9]\d{0,2}) ?(d[1-9]\d?)\b", header["hp"].lower()):
        fields["hit_dice"] = dice[1] + dice[2]
    fields |= _speeds(header.get("speed", "").lower())
    for sense in SENSES:
        if feet := re.search(rf"{sense}\W{{0,3}}(\d{{1,4}})", header.get("senses", ""), re.I):
            fields |= {sense: int(feet[1])} if int(feet[1]) else {}
        elif sense in header.get("senses", "").lower():
            unread["Senses"] = header["senses"]
    modifiers, saves = _abilities(header.get("abilities", "").lower())
    if len(modifiers) < len(SAVES):
        unread["Ability scores"] = header.get("abilities", "None are given.")
    listed = header.get("saves", "").lower()
    bonuses = re.findall(rf"\b([a-z]{{3,13}})[.:]? ?({_FIGURE})", listed)
    named = {word[:3]: _signed(bonus) for word, bonus in bonuses if word[:3] in SAVES}
    if len(named) < len(re.findall(r"\d+", listed)):
        unread["Saving throws"] = header["saves"]
    initiative = re.match(r"[-+—]{1,2} ?\d{1,2}", header.get("initiative", ""))
    fields["initiative"] = f"{_signed(initiative[0]) if initiative else modifiers.get('dex', 0):+}"
    saves = modifiers | saves | named
    fields["saves"] = {save: saves[save] for save in SAVES if save in saves}
    fields["con_modifier"] = modifiers.get("con", 0)
    return fields, modifiers, unread


def _first_figure(header: dict[str, str], key: str, what: str) -> int:
    figure = re.match(r"(\d{1,2},\d{3}|\d{1,5})(?![\dd]| ?\+ ?[a-zA-Z\d])", header.get(key, ""))
    if not figure:
        raise RosterError(f"It has no figure for its {what}.")
    return int(figure[1].replace(",", ""))


def _speeds(text: str) -> dict[str, int]:
    """One that can hardly walk is taken to be met in water."""
    usual = "walk " + re.sub(r"[^,(]{1,30}\([^()]{0,40}\bform\b[^()]{0,40}\)", "", text)
    found = (re.search(rf"{way}(?:m?ing)?:? (\d{{1,3}})\b", usual) for way in ("walk", "fly", "swim"))
    walk, fly, swim = (int(feet[1]) if feet else None for feet in found)
    speed = swim if swim and (walk or 0) <= 5 else 0 if fly and walk is None else walk
    return ({} if speed is None else {"speed": speed}) | ({"fly": fly} if fly else {})


def _kind(text: str) -> dict[str, Any]:
    text = " ".join(respelled(word, (*SIZES, *CREATURE_TYPES)) for word in re.findall("[a-z]+", text[:120]))
    found = {"type": re.search(rf"\b{CREATURE_TYPE}", text), "size": re.search(rf"\b{SIZE}\b", text)}
    return {key: match[0] for key, match in found.items() if match}


def _challenge(text: str) -> dict[str, Any]:
    rating = re.match(r"\d{1,2}(?: ?/ ?[248]|\.\d{1,3})?(?!\d)", text)
    if not rating:
        return {}
    cr = Fraction(rating[0].replace(" ", ""))
    printed = re.search(rf"(?<![\d,/])({_THOUSANDS}) ?XP|XP:? ?({_THOUSANDS})", text[rating.end() :], re.I)
    return {"cr": Ratio().dump(cr)} | ({"xp": int(re.sub(r"\D", "", printed[1] or printed[2]))} if printed else {})


def _signed(figure: str) -> int:
    return int(figure.lstrip("-+— ")) * (-1 if figure[0] in "-—" else 1)


def _abilities(text: str) -> tuple[dict[str, int], dict[str, int]]:
    """Each ability's modifier, and its saving throw where the table has a column for that."""
    rows: dict[str, list[str]] = {}
    names: list[str] = []
    text = re.sub(r"\b(s tr|d ex|c on|i nt|w is|c ha)\b", lambda cut: cut[0].replace(" ", ""), text)
    for name, figure in re.findall(rf"\b({_ABILITY})(?![a-z])|({_FIGURE})", text):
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
        modifiers[name] = (scores[0] - 10) // 2 if scores else _signed(signed[0])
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
