"""Stat blocks from the JSON of dnd5eapi.co and of Open5e, versions 1 and 2.

Their prose is read as a pasted block's is. The fields that summarise it drop too much, such as when damage applies.
"""

import re
from collections.abc import Iterator
from typing import Any

from thwack.systems._5e.sources.values import LONGEST_DESCRIPTION, decoded, listed, table, words
from thwack.systems._5e.statblocks.block import Entry, Section, StatBlock
from thwack.systems._5e.statblocks.paragraphs import clean_lines
from thwack.systems._5e.statblocks.paragraphs import clean_text
from thwack.systems._5e.statblocks.paragraphs import split_entries
from thwack.systems._5e.statblocks.vocabulary import ABILITIES, SENSES

_LISTS: dict[str, Section] = {
    "special_abilities": "trait",
    "traits": "trait",
    "actions": "action",
    "bonus_actions": "bonus",
    "reactions": "reaction",
    "legendary_actions": "legendary",
    "mythic_actions": "other",
    "lair_actions": "other",
}
_ACTION_TYPES: dict[str, Section] = {
    "ACTION": "action",
    "BONUS_ACTION": "bonus",
    "REACTION": "reaction",
    "LEGENDARY_ACTION": "legendary",
}
_DEFENCES = {
    "damage_vulnerabilities": "vulnerable",
    "damage_resistances": "resists",
    "damage_immunities": "immune",
    "condition_immunities": "immune",
}
_NONMAGICAL = {"damage_resistances": "nonmagical_attack_resistance", "damage_immunities": "nonmagical_attack_immunity"}


def _text(value: object) -> str:
    """A value as a block would print it. The APIs give many as a table with a name, or a list of those."""
    parts = []
    for part in value if isinstance(value, list) else [value]:
        if isinstance(part, dict):
            part = part.get("name", part.get("value"))
        parts.append(clean_text(words(part)))
    return "; ".join(filter(None, parts))


def _first(monster: dict[str, Any], *keys: str) -> str:
    return next(filter(None, (_text(monster.get(key)) for key in keys)), "")


def api_block(monster: dict[str, Any], place: str) -> StatBlock:
    scores = table(monster.get("ability_scores")) or monster
    header = {
        "kind": f"{_text(monster.get('size'))} {_text(monster.get('type'))}",
        "ac": "; ".join(map(_armor_class, listed(monster.get("armor_class")))) or _text(monster.get("armor_class")),
        "hp": f"{_text(monster.get('hit_points'))} ({_first(monster, 'hit_points_roll', 'hit_dice')})",
        "abilities": " ".join(f"{ability} {_text(scores.get(ability))}" for ability in ABILITIES),
        "saves": ", ".join(f"{ability} {bonus}" for ability, bonus in _saves(monster)),
        "speed": _figures(monster, "speed", {}) or _figures(monster, "speed_json", {}),
        "senses": _figures(monster, "senses", {f"{sense}_range": sense for sense in SENSES}),
    }
    if rating := _first(monster, "challenge_rating", "challenge_rating_text", "challenge_rating_decimal", "cr"):
        xp = _first(monster, "xp", "experience_points")
        header["cr"] = f"{rating} ({xp} XP)" if xp else rating
    if isinstance(bonus := monster.get("initiative_bonus"), int):
        header["initiative"] = f"{bonus:+}"
    defences = monster | table(monster.get("resistances_and_immunities"))
    for key, label in _DEFENCES.items():
        given = _text(defences.get(key))
        if monster.get(_NONMAGICAL.get(key, "")) is True:
            others = [kind for kind in given.lower().split("; ") if kind not in ("bludgeoning", "piercing", "slashing")]
            given = "; ".join([*others, "damage from nonmagical attacks"])
        header[label] = f"{header.get(label, '')}; {_text(defences.get(f'{key}_display')) or given}"
    block = StatBlock(_text(monster.get("name")), place, header)
    block.loose_text["legendary"] = _text(monster.get("legendary_desc"))
    for key, section in _LISTS.items():
        for item in listed(monster.get(key, monster.get(f"{key}_json"))):
            block.entries += _entries(section, table(item))
    for entry in [entry for entry in block.entries if re.search(r"can take \w+ legendary action", entry.title)]:
        block.entries.remove(entry)
        block.loose_text["legendary"] = f"{entry.title}. {entry.text}"
    if not monster.keys() & {"actions", "actions_json"}:
        block.entries.append(Entry("other", "Actions", "The file gives none."))
    return block


def _armor_class(way: object) -> str:
    spell = _text(table(way).get("spell"))
    return f"{_text(way)} with {spell}" if spell else _text(way)


def _figures(monster: dict[str, Any], key: str, own_keys: dict[str, str]) -> str:
    """A line such as Senses, from its text, a table of its parts, or the monster's own keys for those."""
    parts = table(decoded(monster.get(key))) | {
        name: monster.get(own) for own, name in own_keys.items() if own in monster
    }
    return ", ".join(f"{name} {_text(feet)}" for name, feet in parts.items() if _text(feet)) or _text(monster.get(key))


def _saves(monster: dict[str, Any]) -> Iterator[tuple[str, str]]:
    for ability in ABILITIES:
        if bonus := _text(monster.get(f"{ability}_save", table(monster.get("saving_throws")).get(ability))):
            yield ability, bonus
    for given in map(table, listed(monster.get("proficiencies"))):
        kind, _, ability = _text(given.get("proficiency", given)).partition(": ")
        if kind == "Saving Throw":
            yield ability, _text(given.get("value"))


def _entries(section: Section, item: dict[str, Any]) -> list[Entry]:
    """The item's entry, and any that have run into its description."""
    if "action_type" in item:
        section = _ACTION_TYPES.get(str(item["action_type"]), "other")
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


def _limit(usage: dict[str, Any]) -> str:
    kind, figure = _text(usage.get("type")).lower(), _first(usage, "times", "min_value", "param")
    if "rest" in kind:
        short = "short" in _text(usage.get("rest_types", "short"))
        return f"Recharges after a {'Short or ' * short}Long Rest"
    if "recharge" in kind:
        return f"Recharge {figure}"
    return f"{figure}/Day" if "day" in kind else kind
