"""What the headings of a roster spreadsheet mean, and telling a misspelt field from a column that is the user's own."""

import re
from collections import Counter
from collections.abc import Sequence
from difflib import get_close_matches
from typing import NamedTuple

from thwack.engine import Attack, CreatureAction, Effect, Record, RecordOf, System, TableOf
from thwack.engine.fields.damage import USUAL_TYPES
from thwack.engine.fields.names import fold
from thwack.engine.rules.changes import Changes
from thwack.errors import FieldError, nearest, quoted
from thwack.roster.sheets.cells import type_key

NAME_HEADINGS = ("name", "creature", "creature_name", "character", "character_name")
ATTACK_HEADINGS = ("attack", "attacks", "attack_name", "weapon", "weapon_name")
ACTION_HEADINGS = ("action", "actions", "action_name")
EFFECT_HEADINGS = ("effect", "effects", "effect_name", "feature", "features", "feature_name")
NOTES_HEADINGS = ("note", "notes", "comment", "comments", "remark", "remarks", "description")
USABLES = ("attack", "action")

_SAME_AS = {
    **dict.fromkeys(("hit_points", "hitpoints", "current_hp", "current_hit_points"), "hp"),
    **dict.fromkeys(("max_hit_points", "maximum_hit_points", "hit_point_maximum", "maximum_hp", "hp_max"), "max_hp"),
    **dict.fromkeys(("armor_class", "armour_class"), "ac"),
    **dict.fromkeys(("to_hit", "hit_bonus"), "bonus"),
    **dict.fromkeys(("qty", "quantity", "copies"), "count"),
    **{"defence": "defense", "dmg": "damage", "lvl": "level", "team": "side"},
}
"""Headings that can mean only one field, in a game that has it."""
_NOT_ONLY_OF_EFFECTS = {"attack", "damage", *Attack.fields, *CreatureAction.fields}
_TO_IGNORE = "To have a column ignored, start its heading with #."
_NUMBERED = (
    r"(?P<what>attack|weapon|atk|action)_?(?P<number>\d{1,3})(?:_(?P<rest>.+))?",
    r"(?P<rest>.+)_(?P<what>attack|weapon|atk|action)_?(?P<number>\d{1,3})",
    r"(?:(?P<what>attack|weapon|atk|action)_)?(?P<rest>.*[^\d_])_?(?P<number>\d{1,3})",
)


class SheetColumn(NamedTuple):
    heading: str
    owners: tuple[str, ...]
    """Each of the records that has the field, or else one of `name`, `attack name`, `action name`, `system`,
    `notes`, `other` (kept as notes, under its heading) and `ignored`."""
    key: str = ""
    """The field, or `field.entry` for one entry of a table."""
    group: str = ""
    """Which of a row's attacks or actions it is for, such as `attack 2`."""


def header_width(cells: Sequence[str]) -> int:
    """How many headings a row has, or 0 if it cannot be the header of creatures or of effects."""
    words = _headings(cells)
    is_header = len(words) > 1 and (any(word in NAME_HEADINGS for word in words) or heads_effects(cells))
    return len(words) if is_header else 0


def heads_effects(cells: Sequence[str]) -> str:
    """`effects` or `features` if the row is the header of a table of those. Otherwise empty."""
    if not any(cell[:4].casefold() in ("effe", "feat", "name") for cell in cells):
        return ""
    words = _headings(cells)
    keys = {field_key(Effect, word).partition(".")[0] for word in words if word not in (*EFFECT_HEADINGS, "name")}
    if any(word in NAME_HEADINGS for word in words):
        is_of_effects = words[0] == "name" and "" not in keys and keys - _NOT_ONLY_OF_EFFECTS
        return "effects" if is_of_effects else ""
    heading = next((word for word in words if word in EFFECT_HEADINGS), "")
    return ("features" if heading.startswith("feature") else "effects") if heading and any(keys) else ""


def records(system: System) -> dict[str, type[Record]]:
    return {
        "creature": system.creature,
        "attack": system.attack,
        "action": system.creature_action,
        "house": system.house,
    }


def read_header(system: System, header: Sequence[str], body: Sequence[Sequence[str]]) -> dict[int, SheetColumn]:
    """The columns by their places. A few headings are understood only from the others, or from what is under them."""
    columns: dict[int, SheetColumn] = {}
    words = Counter(_headings(header))
    for index, heading in enumerate(header):
        if (
            heading
            and _words(heading) in ("type", "types", "kind")
            and holds_kinds_of_creature(system, header, body, index)
        ):
            columns[index] = SheetColumn(heading, ("other",))
        elif _words(heading) == "type" and holds_damage_types(body, index) and (key := type_key(system.attack)):
            columns[index] = SheetColumn(heading, ("attack",), key)
        elif _words(heading) == "character" and sum(words[name] for name in NAME_HEADINGS) > 1:
            columns[index] = SheetColumn(heading, ("creature",), "character")
        elif heading:
            columns[index] = read_heading(system, heading)
    _join_to_groups(columns, words)
    has = {column.owners for column in columns.values() if not column.group}
    # Stat blocks keep prose under `Actions`.
    names_actions = (
        ("action",) in has or ("attack", "action") in has or (("attack",) in has and ("attack name",) not in has)
    )
    meanings: dict[tuple[object, ...], str] = {}
    for index, column in columns.items():
        if column.owners == ("action name",) and not column.group and not names_actions:
            columns[index] = column = SheetColumn(column.heading, ("other",))
        # Beside `attack.scale`, a plain `scale` is the creature's.
        taken = [other.owners for other in columns.values() if other[2:] == column[2:] and len(other.owners) == 1]
        if len(column.owners) > 1 and len(taken) == 1:
            columns[index] = column = column._replace(owners=tuple(one for one in column.owners if one != taken[0][0]))
        if column.owners[0] not in ("notes", "other", "ignored") and column[1:] in meanings:
            advice = f"Head the attack's 'attack.{column.key}'." if _is_also_the_creatures(column) else "Keep one."
            first = meanings[column[1:]]
            raise FieldError(f"The columns {quoted(first)} and {quoted(column.heading)} mean the same. {advice}")
        meanings[column[1:]] = column.heading
    return columns


def _is_also_the_creatures(column: SheetColumn) -> bool:
    return len(column.owners) > 1 and "creature" in column.owners


def _join_to_groups(columns: dict[int, SheetColumn], words: Counter[str]) -> None:
    """In `Attack 1, Damage, Attack 2, Damage`, each plain heading belongs to the attack before it."""
    names = [column for column in columns.values() if column.owners in (("attack name",), ("action name",))]
    if not names or any(column.owners == ("attack name",) and not column.group for column in names):
        return
    group, only = "", len({column.group for column in names if column.group}) == 1
    for index, column in columns.items():
        if column in names:
            group = column.group
        elif group and not column.group and column.owners[0] in (*USABLES, "other"):
            if words[_words(column.heading)] > 1 or (only and column.key):
                columns[index] = column._replace(group=group)
            elif column.key:
                raise FieldError(f"Say which attack {quoted(column.heading)} is for, as in '{group} {column.key}'.")


def read_heading(system: System, heading: str) -> SheetColumn:
    words, known = _words(heading), records(system)
    if heading.startswith("#"):
        return SheetColumn(heading, ("ignored",))
    if words in NAME_HEADINGS or words == "system":
        return SheetColumn(heading, ("system" if words == "system" else "name",))
    if column := _field_column(system, heading, words, ("creature", *USABLES)):
        return column
    if words == "like":
        return SheetColumn(heading, ("creature",), "like")
    for owner, headings in (
        ("attack name", ATTACK_HEADINGS),
        ("action name", ACTION_HEADINGS),
        ("notes", NOTES_HEADINGS),
    ):
        if words in headings:
            return SheetColumn(heading, (owner,))
    if column := _numbered_column(system, heading, words):
        return column
    owner, _, rest = re.sub(r"^(weapon|atk)_", "attack_", words).partition("_")
    if owner in known and (key := field_key(known[owner], rest)):
        return SheetColumn(heading, (owner,), key)
    if owner == "house" and rest:
        raise FieldError(f"There is no house rule {quoted(heading)}. {nearest(rest, system.house.spellings)}")
    _refuse_if_nearly_a_field(system, heading, words)
    return SheetColumn(heading, ("other",))


def _field_column(system: System, heading: str, words: str, owners: Sequence[str]) -> SheetColumn | None:
    known = records(system)
    keys = {owner: key for owner in owners if (key := field_key(known[owner], words))}
    # A field of the system's own comes before one that every system has.
    own = [owner for owner, key in keys.items() if not known[owner].fields[key.partition(".")[0]].in_every_system]
    if not keys or (words == "notes" and not own):
        return None
    own = [owner for owner in own if owner != "action" or "creature" not in own]
    return SheetColumn(heading, tuple(own or keys), keys[(own or [*keys])[0]])


def _numbered_column(system: System, heading: str, words: str) -> SheetColumn | None:
    found = next(filter(None, (re.fullmatch(pattern, words.replace("#", "")) for pattern in _NUMBERED)), None)
    if not found:
        return None
    what, rest = "action" if found["what"] == "action" else "attack", found["rest"] or "name"
    rest = "damage_type" if rest == "type" and rest not in system.attack.spellings else rest
    if rest == "name":
        column = SheetColumn(heading, (f"{what} name",))
    elif not (column := _field_column(system, heading, rest, USABLES)):  # type: ignore[assignment]
        if not (found["what"] or rest in NOTES_HEADINGS):
            return None
        _refuse_if_nearly_a_field(system, heading, rest)
        column = SheetColumn(heading, ("notes" if rest in NOTES_HEADINGS else "other",))
    return column._replace(group=f"{what} {int(found['number'])}")


def _refuse_if_nearly_a_field(system: System, heading: str, words: str) -> None:
    if words not in NOTES_HEADINGS and (advice := nearly_meant(system, words)):
        raise FieldError(f"There is no field {quoted(heading)} in {system.name}. {advice} {_TO_IGNORE}")


def read_effects_header(system: System, header: Sequence[str]) -> dict[int, SheetColumn]:
    columns = {index: _effects_column(system, heading) for index, heading in enumerate(header) if heading}
    meanings = Counter(column.key or "name" for column in columns.values() if column.owners[0] in ("name", "effect"))
    if twice := [key for key, times in meanings.items() if times > 1]:
        raise FieldError(f"Two columns mean {twice[0]}. Keep one.")
    return columns


def _effects_column(system: System, heading: str) -> SheetColumn:
    words = _words(heading)
    if heading.startswith("#"):
        return SheetColumn(heading, ("ignored",))
    if words in (*EFFECT_HEADINGS, "name", *NOTES_HEADINGS):
        return SheetColumn(heading, ("notes" if words in NOTES_HEADINGS else "name",))
    if key := field_key(system.effect, heading):
        return SheetColumn(heading, ("effect",), key)
    if advice := nearly_meant_of_effects(system, words):
        raise FieldError(f"An effect has no field {quoted(heading)}. {advice} {_TO_IGNORE}")
    return SheetColumn(heading, ("other",))


def field_key(record: type[Record], written: str) -> str:
    """The field, or entry of a table, that some words name: `Max HP`, `resistance.energy`. Empty if none."""
    words = _words(written)
    if field := record.spellings.get(words) or record.spellings.get(_SAME_AS.get(words, "")):
        return field.name
    for spelling, field in record.spellings.items():
        if isinstance(field.kind, TableOf | RecordOf) and words.startswith(f"{spelling}_"):
            return f"{field.name}.{words.removeprefix(f'{spelling}_')}"
        if isinstance(field.kind, Changes) and words.startswith(f"{spelling}_"):
            entry = ".".join(map(_words, written.split("."))).removeprefix(spelling)[1:]
            return f"{field.name}.{re.sub(r'^attack_', 'attack.', entry)}"
    if words in ("damage_type", "damage_types", "dmg_type"):
        return type_key(record)
    return ""


def _headings(cells: Sequence[str]) -> list[str]:
    return [_words(cell[:200]) for cell in cells if cell]


def _words(heading: str) -> str:
    return fold(re.sub(r"[.:()]", " ", heading))


def _set_of(words: str) -> frozenset[str]:
    return frozenset(words.split())


# Some of these look like a field's name, as `size` does `side`.
_USUAL_OTHERS = _set_of(
    "age alignment book campaign cha challenge challenge_rating class con cr creature_type dex environment gear height"
    " hit_dice id int languages location loot monster_type move movement no page player race range rank reach role"
    " senses session size source special_abilities special_qualities species speed traits treasure weight wis xp"
)
_OTHER_NAMES = {
    "max_hp": "hit_points hitpoints health hits max_hit_points max_health",
    "bonus": "to_hit tohit hit hit_bonus modifier mod atk bab",
    "accuracy": "to_hit tohit hit bonus",
    "damage": "dmg dam",
    "dc": "damage dmg",
    "defense": "ac armor_class armour_class reflex",
    "ac": "armor_class armour_class armor armour defense defence",
    "threshold": "dt",
    "resistance": "dr resists",
    "count": "qty quantity copies",
    "side": "team",
    "level": "lvl lv",
}
_KINDS_OF_CREATURE = _set_of(
    "aberration alien animal beast boss celestial construct creature demon devil dragon droid dwarf elemental elf elite"
    " enemy fey fiend giant goblin goblinoid hero heroic human humanoid insect leader minion monster monstrosity mook"
    " nonheroic npc ooze orc outsider pc plant player robot solo swarm undead vehicle vermin villain"
)
_ALSO_DAMAGE_TYPES = _set_of("celestial demon dragon elemental plant")


def nearly_meant(system: System, words: str) -> str:
    """A sentence that offers the field that a heading is close to. Empty if it is close to none."""
    is_usual = words in _USUAL_OTHERS or (words == "str" and "strength" not in system.creature.spellings)
    if is_usual or words.endswith(("_notes", "_note")):
        return ""
    records = (system.creature, system.attack, system.creature_action)
    fields = [*dict.fromkeys(name for record in records for name in record.spellings), "like", "attack", "name"]
    own = [name for record in records for name, field in record.spellings.items() if not field.in_every_system]
    rules = {name: f"house.{name}" for name in system.house.spellings}
    parts = words.split("_")
    meant = [
        *get_close_matches(words, [*fields, *rules], n=1, cutoff=0.75),
        *(name for name, others in _OTHER_NAMES.items() if name in fields and {words, *parts} & {*others.split()}),
        *(name for name in fields if len(words) > 2 and name.startswith(words)),
        *sorted((name for name in (*own, "initiative") if {*name.split("_")} <= {*parts}), key=len, reverse=True),
    ]
    entry = system.creature.entry_advice(words) or system.attack.entry_advice(words)
    return entry or (f"Did you mean {rules.get(meant[0], meant[0])!r}?" if meant else "")


def nearly_meant_of_effects(system: System, words: str) -> str:
    if words in ("duration", "rounds", "turns"):
        return "Did you mean 'lasts'?"
    if words in system.creature.spellings or words in system.attack.spellings:
        return f"Did you mean 'add.{'attack.' * (words not in system.creature.spellings)}{words}'?"
    meant = get_close_matches(words, system.effect.spellings, n=1, cutoff=0.75)
    return (
        f"Did you mean {meant[0]!r}?"
        if meant
        else nearly_meant(system, words) and "A stat needs `add` or `set` before it."
    )


def holds_damage_types(body: Sequence[Sequence[str]], index: int) -> bool:
    return any(fold(cell) in USUAL_TYPES for row in body for cell in row[index : index + 1])


def holds_kinds_of_creature(system: System, header: Sequence[str], body: Sequence[Sequence[str]], index: int) -> bool:
    """Whether a column headed `Type` or `Kind` says `Beast`, and not `fire` or `melee`."""
    headings, heading = [fold(cell) for cell in header], fold(header[index])
    if heading in system.creature.spellings and not holds_damage_types(body, index):
        return False
    cells = {fold(cell) for row in body for cell in row[index : index + 1]}
    words = {word for cell in cells for word in re.findall(r"[^\W\d_]{2,}", cell)}
    field = system.attack.spellings.get(heading)
    choices = {*getattr(field.kind, "choices", ())} if field else set()
    kinds = (words - choices) & _KINDS_OF_CREATURE
    if kinds and not cells & (USUAL_TYPES | choices):
        return True
    if kinds - _ALSO_DAMAGE_TYPES:
        mixed = f"{min(kinds - _ALSO_DAMAGE_TYPES)!r} and {min(cells & (USUAL_TYPES | choices))!r}"
        raise FieldError(
            f"The column {quoted(header[index])} holds both {mixed}. Give the creature's a column of its own."
        )
    if cells & choices or words & USUAL_TYPES:
        return False
    # The words are the user's own, so they are an attack's only if they stand among its columns.
    of_attacks = {"attack", "attacks", "attack_name", "weapon", *system.attack.spellings} - {*system.creature.spellings}
    return field is None or not (
        not words or of_attacks & {*headings[:index]} or headings[index + 1 : index + 2] == ["damage"]
    )
