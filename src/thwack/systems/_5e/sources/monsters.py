"""Monsters from the JSON of dnd5eapi.co, Open5e and 5etools, as the stat blocks that they stand for.

Their prose is read as a pasted block's is. The fields that summarise it drop too much, such as when damage applies.
"""

import re
from collections.abc import Iterator
from functools import partial

from thwack.errors import RosterError
from thwack.systems._5e.data import Fields
from thwack.systems._5e.kinds import SIZES, modifier_of, proficiency_at
from thwack.systems._5e.sources.json_values import (
    LONGEST_DESCRIPTION,
    SECTIONS,
    TOOLS,
    at,
    decoded,
    each_word,
    listed,
    table,
    tables,
    whole,
    words,
)
from thwack.systems._5e.statblocks.entries import Entry, Section, StatBlock, clean_lines, clean_text, split_entries
from thwack.systems._5e.statblocks.vocabulary import ABILITIES, SENSES

DEEPEST = 6

_NONMAGICAL = {"damage_resistances": "nonmagical_attack_resistance", "damage_immunities": "nonmagical_attack_immunity"}
_ATTACK_KINDS = {"m": "Melee", "r": "Ranged"}
_ORDINALS = {"1": "First", "2": "Second", "3": "Third"}
_DAILY = ("daily", "rest", "restLong")
"""A spell that comes back at a short rest is played as if it came back once a day."""
_OTHER_SPELL_LISTS = ("recharge", "legendary", "charges", "weekly", "monthly", "yearly")


def monster_block(monster: Fields, place: str) -> StatBlock:
    if "_copy" in monster:
        raise RosterError(
            f"It only lists changes to {words(at(monster, '_copy.name')) or 'another monster'}. "
            "Download it from its own page, where it is whole."
        )
    block = StatBlock(_first(monster, "name"), place, _header(monster))
    uses = _first(monster, "legendaryActions")
    block.loose_text["legendary"] = f"Uses: {uses}" if uses else _first(monster, "legendary_desc", "legendaryHeader")
    for key, section in SECTIONS.items():
        for item in tables(listed(monster.get(key, monster.get(f"{key}_json")))):
            if re.search(r"can take \w+ legendary action", _first(item, "name")):
                block.loose_text["legendary"] = f"{_first(item, 'name')}. {_first(item, 'desc')}"
            else:
                block.entries += _with_options(section, item) if "entries" in item else _described(section, item)
    for item in tables(monster.get("spellcasting")):
        block.entries += _spellcasting(item)
    if "legendaryGroup" in monster:  # Its lair is in another file.
        block.entries.append(Entry("other", "Lair", "The file only names it."))
    if not monster.keys() & {"actions", "actions_json", "hp"}:  # 5etools leaves out a list that is empty.
        block.entries.append(Entry("other", "Actions", "The file gives none."))
    return block


def _header(monster: Fields) -> dict[str, str]:
    first = partial(_first, monster)
    size = first("size").rpartition("; ")[2]
    size = next((whole_word for whole_word in SIZES if whole_word[0] == size.lower()), size)
    armor = [_text([way, at(way, "spell")], " with ") for way in listed(monster.get("armor_class"))]
    scores = {name: first(f"ability_scores.{name}", name, name[:3]) for name in ABILITIES}
    saves = {name: first(f"{name}_save", f"saving_throws.{name}", f"save.{name[:3]}") for name in ABILITIES}
    for given in tables(monster.get("proficiencies")):
        saves |= re.findall(r"^Saving Throw: (\w+) (.*)", _text([given.get("proficiency"), given]))
    dice = first("hit_points_roll", "hit_dice", "hp.formula")
    senses = table(monster.get("senses")) | {sense: feet for sense in SENSES if (feet := first(f"{sense}_range"))}
    header = {
        "kind": f"{size} {first('type.type.choose', 'type.type', 'type')}",
        "ac": "; ".join(armor) or first("armor_class", "ac"),
        "hp": f"{first('hit_points', 'hp.average', 'hp.special')} ({dice})",
        "abilities": _figures(scores),
        "saves": _figures(saves),
        "speed": _figures(monster.get("speed")) or _figures(monster.get("speed_json")),
        "senses": _figures(senses or monster.get("senses")),
    }
    if rating := first("challenge_rating", "challenge_rating_text", "challenge_rating_decimal", "cr.cr", "cr"):
        header["cr"] = f"{rating} ({xp} XP)" if (xp := first("xp", "experience_points")) else rating
    if times := whole(at(monster, "initiative.proficiency")):
        header["initiative"] = f"{modifier_of(whole(monster.get('dex'), 10)) + times * proficiency_at(whole(rating)):+}"
    elif bonus := first("initiative_bonus", "initiative.initiative", "initiative"):
        header["initiative"] = f"{whole(bonus):+}"
    return header | {
        line: "; ".join(_defence(monster, key) for key in keys) for line, keys in TOOLS["defences"].items()
    }


def _figures(given: object) -> str:
    """A line such as Speed, from its text or from a table of its parts."""
    parts = table(decoded(given))
    return ", ".join(f"{name} {_text(figure)}" for name, figure in parts.items() if _text(figure)) or (
        "" if parts else _text(given, ", ")
    )


def _defence(monster: Fields, key: str) -> str:
    defences = monster | table(monster.get("resistances_and_immunities"))
    given = _first(defences, key)
    if monster.get(_NONMAGICAL.get(key, "")) is True:
        others = [kind for kind in given.lower().split("; ") if kind not in ("bludgeoning", "piercing", "slashing")]
        given = "; ".join([*others, "damage from nonmagical attacks"])
    return _first(defences, f"{key}_display") or given


def _described(section: Section, item: Fields) -> list[Entry]:
    """The item's entry, and any that have run into its description."""
    if "action_type" in item:
        section = SECTIONS.get(words(item["action_type"]).lower(), "other")
    title = _text(item.get("name")).rstrip(".:")
    notes = [_limit(table(item.get("usage") or item.get("usage_limits")))]
    if section == "legendary" and _text(item.get("legendary_action_cost")) not in ("", "0", "1"):
        notes.append(f"Costs {_text(item['legendary_action_cost'])} Actions")
    title += "".join(f" ({note})" for note in notes if note and note.lower()[:5] not in title.lower())
    description = item.get("desc")
    text, others = split_entries(
        section, clean_lines(description[:LONGEST_DESCRIPTION] if isinstance(description, str) else "")
    )
    is_one_entry = title.lower() == "multiattack" or (len(others) == 1 and "(" not in others[0].title)
    if title and not text and others and is_one_entry:  # Its first words only look like a title, as "Two Claws." does.
        text, others = " ".join(clean_text(str(description)).split()), []
    return [Entry(section, title or "Unnamed", text), *others] if title or text else others


def _limit(usage: Fields) -> str:
    kind, figure = _text(usage.get("type")).lower(), _first(usage, "times", "min_value", "param")
    if "rest" in kind:
        short = "short" in (_first(usage, "rest_types") or "short")
        return f"Recharges after a {'Short or ' * short}Long Rest"
    if "recharge" in kind:
        return f"Recharge {figure}"
    return f"{figure}/Day" if "day" in kind else kind


def _with_options(section: Section, item: Fields) -> Iterator[Entry]:
    """The item, and then each named option in a list within it."""
    paragraphs = listed(item.get("entries"))
    options = [one for paragraph in tables(paragraphs) for one in tables(paragraph.get("items")) if "name" in one]
    own = [paragraph for paragraph in paragraphs if not any(one in options for one in tables(at(paragraph, "items")))]
    yield Entry(section, _text(item.get("name")).rstrip(".:") or "Unnamed", _text(own))
    for option in options:
        yield Entry(section, re.sub(r"^\d+[.:] ", "", _text(option["name"])).rstrip(".:"), _text(option | {"name": ""}))


def _spellcasting(item: Fields) -> Iterator[Entry]:
    """Spells that are marked as hidden are in its first sentence too, with the limits that apply to them."""
    shown = {key: value for key, value in item.items() if key not in each_word(item.get("hidden"))}
    lines = [("At will", shown.get("will"))]
    for uses, spells in (pair for key in _DAILY for pair in table(shown.get(key)).items()):
        lines.append((f"{uses.rstrip('e')}/Day{' each' * uses.endswith('e')}", spells))
    for level, known in table(shown.get("spells")).items():
        heading = f"{level}th level ({words(at(known, 'slots'))} slots)" if at(known, "slots") else "At will"
        lines.append(("Cantrips" if level == "0" else heading, at(known, "spells")))
    lists = [f"{heading}: {names}" for heading, spells in lines if (names := _spell_names(spells))]
    section, name = SECTIONS.get(words(item.get("displayAs")), "trait"), _text(item.get("name")) or "Spellcasting"
    yield Entry(section, name, _text([item.get("headerEntries"), lists]))
    for key in ("rest", *_OTHER_SPELL_LISTS):
        if names := ", ".join(map(_spell_names, table(shown.get(key)).values())):
            yield Entry("other", "Regaining spells at a rest" if key == "rest" else f"Spells by {key}", names)


def _spell_names(spells: object) -> str:
    return ", ".join(_text(spell) for spell in listed(spells) if not at(spell, "hidden"))


def _first(owner: Fields, *paths: str) -> str:
    """Each tool keeps a figure under a path of its own."""
    return next(filter(None, (_text(at(owner, path), "; ") for path in paths)), "")


def _text(value: object, between: str = " ", depth: int = 0) -> str:
    """A value as a block would print it, with `between` parting the items of a list."""
    if depth >= DEEPEST and isinstance(value, dict | list):
        return ""
    if isinstance(value, dict):
        parts = (
            _text(value[key], " " if key in ("entries", "items") else ", ", depth + 1)
            for key in TOOLS["printed"]
            if key in value
        )
        return " ".join(filter(None, parts))
    if isinstance(value, list):
        return between.join(filter(None, (_text(one, depth=depth + 1) for one in value)))
    text = words(value)
    for _ in range(DEEPEST):  # Tags may hold tags.
        text = re.sub(r"\{@(\w++) ?([^{}]*+)\}", lambda tag: _shown(tag[1], tag[2]), text)
    return clean_text(text)


def _shown(tag: str, content: str) -> str:
    first, *others = content.split("|")
    if tag in ("atk", "atkr"):
        kinds = " or ".join(_ATTACK_KINDS.get(kind.strip()[:1], "") for kind in first.split(","))
        return f"{kinds} {'Attack Roll' if tag == 'atkr' else 'Spell Attack' if 's' in first else 'Weapon Attack'}:"
    if tag == "hit":
        return f"{whole(first):+}" if whole(first, 100) != 100 else first
    if tag == "recharge":
        return f"(Recharge {first or 6})"
    if tag == "actSaveFail" and first in _ORDINALS:
        return f"{_ORDINALS[first]} Failure:"
    if tag in TOOLS["tags"]:
        return str(TOOLS["tags"][tag]).format(first)
    # After a name come its book, and then any other words to show for it. Dice have no book.
    shown = others[:1] if tag in ("dice", "damage") else others[3:4] if tag == "quickref" else others[1:2]
    return first if tag in ("filter", "book", "adventure", "link") else "".join(shown) or first
