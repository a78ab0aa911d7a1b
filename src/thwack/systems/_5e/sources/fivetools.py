"""A monster from the JSON of 5etools, as the stat block that it stands for."""

import re
from collections.abc import Iterator
from typing import Any

from thwack.errors import RosterError
from thwack.systems._5e.sources.values import at, each_word, listed, proficiency_at, table, tables, whole, words
from thwack.systems._5e.statblocks.block import Entry, Section, StatBlock
from thwack.systems._5e.statblocks.paragraphs import clean_text
from thwack.systems._5e.statblocks.vocabulary import SAVES, SIZES

DEEPEST = 6

_LISTS: dict[str, Section] = {
    "trait": "trait",
    "action": "action",
    "bonus": "bonus",
    "reaction": "reaction",
    "legendary": "legendary",
    "mythic": "other",
}
_DEFENCES = {"vulnerable": "vulnerable", "resist": "resists", "immune": "immune", "conditionImmune": "immune"}
_TAGS = {
    "h": "Hit: ",
    "m": "Miss: ",
    "hom": "Hit or Miss: ",
    "dc": "DC {}",
    "actSave": "{} Saving Throw:",
    "actSaveFail": "Failure:",
    "actSaveFailBy": "Failure by {} or More:",
    "actSaveSuccess": "Success:",
    "actSaveSuccessOrFail": "Failure or Success:",
    "actTrigger": "Trigger:",
    "actResponse": "Response:",
}
_ATTACK_KINDS = {"m": "Melee", "r": "Ranged"}
_ORDINALS = {"1": "First", "2": "Second", "3": "Third"}
_DAILY = ("daily", "rest", "restLong")
"""A spell that comes back at a short rest is played as if it came back once a day."""
_OTHER_SPELL_LISTS = ("recharge", "legendary", "charges", "weekly", "monthly", "yearly")


def fivetools_block(monster: dict[str, Any], place: str) -> StatBlock:
    if "_copy" in monster:
        raise RosterError(
            f"It only lists changes to {words(at(monster, '_copy.name')) or 'another monster'}. "
            "Download it from its own page, where it is whole."
        )
    sizes = [size for letter in each_word(monster.get("size")) for size in SIZES if size[0] == letter.lower()]
    kind = at(monster, "type.type") or monster.get("type")
    hp = table(monster.get("hp"))
    header = {
        "kind": " ".join([*sizes[-1:], *each_word(at(kind, "choose") or kind)]),
        "ac": ", ".join(_figure(one, "ac") for one in listed(monster.get("ac"))) or words(monster.get("ac")),
        "hp": f"{words(hp.get('average') or hp.get('special'))} ({words(hp.get('formula'))})",
        "speed": ", ".join(f"{way} {_figure(feet, 'number')}" for way, feet in table(monster.get("speed")).items()),
        "abilities": " ".join(f"{ability} {words(monster.get(ability))}" for ability in SAVES),
        "saves": ", ".join(f"{ability} {words(bonus)}" for ability, bonus in table(monster.get("save")).items()),
        "senses": ", ".join(map(_text, each_word(monster.get("senses")))),
    }
    if rating := words(at(monster, "cr.cr") or monster.get("cr")):
        header["cr"] = rating
    if times := whole(at(monster, "initiative.proficiency")):
        header["initiative"] = f"{(whole(monster.get('dex'), 10) - 10) // 2 + times * proficiency_at(whole(rating)):+}"
    elif bonus := words(at(monster, "initiative.initiative") or monster.get("initiative")):
        header["initiative"] = f"{whole(bonus):+}"
    for key, label in _DEFENCES.items():
        header[label] = "; ".join([header.get(label, ""), *(_defence(one, key) for one in listed(monster.get(key)))])
    block = StatBlock(_text(monster.get("name")), place, header)
    block.loose_text["legendary"] = _text(monster.get("legendaryHeader"))
    if uses := words(monster.get("legendaryActions")):
        block.loose_text["legendary"] = f"Uses: {uses}"
    for key, section in _LISTS.items():
        for item in tables(listed(monster.get(key))):
            block.entries += _entries(section, item)
    for item in tables(monster.get("spellcasting")):
        block.entries += _spellcasting(item)
    if "legendaryGroup" in monster:  # Its lair is in another file.
        block.entries.append(Entry("other", "Lair", "The file only names it."))
    return block


def _figure(value: object, key: str) -> str:
    """A figure by itself, or in a table with the case in which it holds."""
    given = table(value)
    return _text([given.get(key) or given.get("special"), given.get("condition")]) if given else words(value)


def _defence(value: object, key: str) -> str:
    if not isinstance(value, dict):
        return words(value)
    types = ", ".join(_text(at(one, "special") or one) for one in listed(value.get(key)))
    return _text([value.get("special"), value.get("preNote"), types, value.get("note")])


def _entries(section: Section, item: dict[str, Any]) -> Iterator[Entry]:
    """The item, and then each named option in a list within it."""
    paragraphs = listed(item.get("entries"))
    options = [one for paragraph in tables(paragraphs) for one in tables(paragraph.get("items")) if "name" in one]
    own = [paragraph for paragraph in paragraphs if not any(one in options for one in tables(at(paragraph, "items")))]
    yield Entry(section, _text(item.get("name")).rstrip(".:") or "Unnamed", _text(own))
    for option in options:
        yield Entry(section, re.sub(r"^\d+[.:] ", "", _text(option["name"])).rstrip(".:"), _text(option | {"name": ""}))


def _spellcasting(item: dict[str, Any]) -> Iterator[Entry]:
    """Spells that are marked as hidden are in its first sentence too, with the limits that apply to them."""
    shown = {key: value for key, value in item.items() if key not in each_word(item.get("hidden"))}
    lines = [("At will", shown.get("will"))]
    for uses, spells in (pair for key in _DAILY for pair in table(shown.get(key)).items()):
        lines.append((f"{uses.rstrip('e')}/Day{' each' * uses.endswith('e')}", spells))
    for level, known in table(shown.get("spells")).items():
        heading = f"{level}th level ({words(at(known, 'slots'))} slots)" if at(known, "slots") else "At will"
        lines.append(("Cantrips" if level == "0" else heading, at(known, "spells")))
    lists = [f"{heading}: {names}" for heading, spells in lines if (names := _spell_names(spells))]
    section, name = _LISTS.get(words(item.get("displayAs")), "trait"), _text(item.get("name")) or "Spellcasting"
    yield Entry(section, name, _text([item.get("headerEntries"), lists]))
    for key in ("rest", *_OTHER_SPELL_LISTS):
        if names := ", ".join(map(_spell_names, table(shown.get(key)).values())):
            yield Entry("other", "Regaining spells at a rest" if key == "rest" else f"Spells by {key}", names)


def _spell_names(spells: object) -> str:
    return ", ".join(_text(spell) for spell in listed(spells) if not at(spell, "hidden"))


def _text(value: object, depth: int = 0) -> str:
    """Entries within entries as one paragraph, with each tag as it is shown."""
    if isinstance(value, dict):
        value = [value.get(key) for key in ("name", "entry", "entries", "items")]
    if isinstance(value, list):
        return " ".join(filter(None, (_text(one, depth + 1) for one in value))) if depth < DEEPEST else ""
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
    if tag in _TAGS:
        return _TAGS[tag].format(first)
    # After a name come its book, and then any other words to show for it. Dice have no book.
    shown = others[:1] if tag in ("dice", "damage") else others[3:4] if tag == "quickref" else others[1:2]
    return first if tag in ("filter", "book", "adventure", "link") else "".join(shown) or first
