"""What the headings of a roster spreadsheet mean, and telling a misspelt field from a column that is the user's own."""

import re
import tomllib
from collections import Counter
from collections.abc import Sequence
from difflib import get_close_matches
from pathlib import Path

from thwack.engine import Attack, CreatureAction, Effect, Record, RecordOf, System, TableOf
from thwack.engine.fields.containers import NamesOrTable
from thwack.engine.fields.damage import USUAL_TYPES
from thwack.engine.fields.names import fold
from thwack.engine.rules.changes import Changes
from thwack.errors import FieldError, nearest, quoted
from thwack.roster.sheets.cells import SheetColumn, type_key

_WORDS = tomllib.loads(Path(__file__).with_name("headings.toml").read_text("utf-8"))
_HEADS = {heading: what for what, headings in _WORDS["headings"].items() for heading in headings}
_SAME_AS = {heading: field for field, headings in _WORDS["same_as"].items() for heading in headings}

USABLES = ("attack", "action")
MOST_PROBLEMS = 10

_NOT_ONLY_OF_EFFECTS = {"attack", "damage", *Attack.fields, *CreatureAction.fields}
_TO_IGNORE = "To have a column ignored, start its heading with #."
_NUMBERED = (
    r"(?P<what>attack|weapon|atk|action)_?(?P<number>\d{1,3})(?:_(?P<rest>.+))?",
    r"(?P<rest>.+)_(?P<what>attack|weapon|atk|action)_?(?P<number>\d{1,3})",
    r"(?:(?P<what>attack|weapon|atk|action)_)?(?P<rest>.*[^\d_])_?(?P<number>\d{1,3})",
)


def header_width(cells: Sequence[str]) -> int:
    """How many headings a row has, or 0 if it cannot be the header of creatures or of effects."""
    words = _headings(cells)
    is_header = len(words) > 1 and ("name" in map(_HEADS.get, words) or heads_effects(cells))
    return len(words) if is_header else 0


def heads_effects(cells: Sequence[str]) -> str:
    """`effects` or `features` if the row is the header of a table of those. Otherwise empty."""
    if not any(cell[:4].casefold() in ("effe", "feat", "name") for cell in cells):
        return ""
    words = _headings(cells)
    keys = {
        field_key(Effect, word).partition(".")[0] for word in words if word != "name" and _HEADS.get(word) != "effect"
    }
    if "name" in map(_HEADS.get, words):
        is_of_effects = words[0] == "name" and "" not in keys and keys - _NOT_ONLY_OF_EFFECTS
        return "effects" if is_of_effects else ""
    heading = next((word for word in words if _HEADS.get(word) == "effect"), "")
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
    words, problems = Counter(_headings(header)), list[str]()
    for index, heading in ((index, heading) for index, heading in enumerate(header) if heading):
        said = _words(heading)
        cells = {fold(row[index]) for row in body if row[index:]} if said in ("type", "types", "kind") else set()
        if said in ("type", "types", "kind") and _holds_kinds_of_creature(system, header, index, cells):
            columns[index] = SheetColumn(heading, ("other",))
        elif said == "type" and cells & USUAL_TYPES and (key := type_key(system.attack)):
            columns[index] = SheetColumn(heading, ("attack",), key)
        elif said == "character" and sum(words[name] for name in _WORDS["headings"]["name"]) > 1:
            columns[index] = SheetColumn(heading, ("creature",), "character")
        else:
            try:
                columns[index] = read_heading(system, heading)
            except FieldError as error:
                problems.append(error.problem)
        if len(problems) == MOST_PROBLEMS:
            break
    if problems:  # All at once, or each would take a run of its own to find.
        *others, last = problems
        raise FieldError(" ".join([*(problem.removesuffix(f" {_TO_IGNORE}") for problem in others), last]))
    _join_to_groups(columns, words)
    has = {column.owners for column in columns.values() if not column.group}
    # Stat blocks keep prose under `Actions`.
    names_actions = has & {("action",), USABLES} or (("attack",) in has and ("attack name",) not in has)
    meanings: dict[tuple[object, ...], str] = {}
    for index, column in columns.items():
        if column.owners == ("action name",) and not column.group and not names_actions:
            columns[index] = column = SheetColumn(column.heading, ("other",))
        # Beside `attack.scale`, a plain `scale` is the creature's.
        taken = [other.owners for other in columns.values() if other[2:] == column[2:] and len(other.owners) == 1]
        if len(column.owners) > 1 and len(taken) == 1:
            columns[index] = column = column._replace(owners=tuple(one for one in column.owners if one != taken[0][0]))
        if column.owner not in ("notes", "other", "ignored") and column[1:] in meanings:
            advice = f"Head the attack's 'attack.{column.key}'." if column.is_shared else "Keep one."
            first = meanings[column[1:]]
            raise FieldError(f"The columns {quoted(first)} and {quoted(column.heading)} mean the same. {advice}")
        meanings[column[1:]] = column.heading
    return columns


def _join_to_groups(columns: dict[int, SheetColumn], words: Counter[str]) -> None:
    """In `Attack 1, Damage, Attack 2, Damage`, each plain heading belongs to the attack before it."""
    names = [column for column in columns.values() if column.owners in (("attack name",), ("action name",))]
    if not names or any(column.owners == ("attack name",) and not column.group for column in names):
        return
    group, only = "", len({column.group for column in names if column.group}) == 1
    for index, column in columns.items():
        if column in names:
            group = column.group
        elif group and not column.group and column.owner in (*USABLES, "other"):
            if words[_words(column.heading)] > 1 or (only and column.key):
                columns[index] = column._replace(group=group)
            elif column.key:
                raise FieldError(f"Say which attack {quoted(column.heading)} is for, as in '{group} {column.key}'.")


def read_heading(system: System, heading: str) -> SheetColumn:
    words, known = _words(heading), records(system)
    if heading.startswith("#"):
        return SheetColumn(heading, ("ignored",))
    if _HEADS.get(words) == "name" or words == "system":
        return SheetColumn(heading, ("system" if words == "system" else "name",))
    if column := _field_column(system, heading, words, ("creature", *USABLES)):
        return column
    if words == "like":
        return SheetColumn(heading, ("creature",), "like")
    if (heads := _HEADS.get(words)) in (*USABLES, "notes"):
        return SheetColumn(heading, ("notes" if heads == "notes" else f"{heads} name",))
    if column := _numbered_column(system, heading, words):
        return column
    owner, _, rest = re.sub(r"^(weapon|atk)_", "attack_", words).partition("_")
    if owner in known and (key := field_key(known[owner], rest)):
        return SheetColumn(heading, (owner,), key)
    if owner == "house" and rest:
        raise FieldError(f"There is no house rule {quoted(heading)}. {nearest(rest, system.house.spellings)}")
    return _users_own(system, heading, words)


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
    column = (
        SheetColumn(heading, (f"{what} name",)) if rest == "name" else _field_column(system, heading, rest, USABLES)
    )
    if column is None and not (found["what"] or _HEADS.get(rest) == "notes"):
        return None
    column = column or _users_own(system, heading, rest)
    return column._replace(group=f"{what} {int(found['number'])}")


def _users_own(system: System, heading: str, words: str) -> SheetColumn:
    """A column that is kept as notes, unless its heading looks like a slip for a field."""
    if _HEADS.get(words) == "notes":
        return SheetColumn(heading, ("notes",))
    if advice := _nearly_meant(system, words):
        raise FieldError(f"There is no field {quoted(heading)} in {system.name}. {advice} {_TO_IGNORE}")
    return SheetColumn(heading, ("other",))


def read_effects_header(system: System, header: Sequence[str]) -> dict[int, SheetColumn]:
    columns = {index: _effects_column(system, heading) for index, heading in enumerate(header) if heading}
    meanings = Counter(column.key or "name" for column in columns.values() if column.owner in ("name", "effect"))
    if twice := [key for key, times in meanings.items() if times > 1]:
        raise FieldError(f"Two columns mean {twice[0]}. Keep one.")
    return columns


def _effects_column(system: System, heading: str) -> SheetColumn:
    words = _words(heading)
    if heading.startswith("#"):
        return SheetColumn(heading, ("ignored",))
    if words == "name" or _HEADS.get(words) in ("effect", "notes"):
        return SheetColumn(heading, ("notes" if _HEADS.get(words) == "notes" else "name",))
    if key := field_key(system.effect, heading):
        return SheetColumn(heading, ("effect",), key)
    meant = get_close_matches(words, system.effect.spellings, n=1, cutoff=0.75)
    if words in ("duration", "rounds", "turns"):
        meant = ["lasts"]
    elif words in system.creature.spellings or words in system.attack.spellings:
        meant = [f"add.{'attack.' * (words not in system.creature.spellings)}{words}"]
    if meant or _nearly_meant(system, words):
        advice = f"Did you mean {meant[0]!r}?" if meant else "A stat needs `add` or `set` before it."
        raise FieldError(f"An effect has no field {quoted(heading)}. {advice} {_TO_IGNORE}")
    return SheetColumn(heading, ("other",))


def field_key(record: type[Record], written: str) -> str:
    """The field, or entry of a table, that some words name: `Max HP`, `resistance.energy`. Empty if none."""
    words = _words(written)
    if field := record.spellings.get(words) or record.spellings.get(_SAME_AS.get(words, "")):
        return field.name
    for spelling, field in record.spellings.items():
        if isinstance(field.kind, NamesOrTable) and "." not in written:  # `Spells known` names no spell.
            continue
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


def _nearly_meant(system: System, words: str) -> str:
    """A sentence that offers the field that a heading is close to. Empty if it is close to none."""
    is_usual = words in _WORDS["usual_others"] or (words == "str" and "strength" not in system.creature.spellings)
    if is_usual or words.endswith(("_notes", "_note")):
        return ""
    records = (system.creature, system.attack, system.creature_action)
    fields = [*dict.fromkeys(name for record in records for name in record.spellings), "like", "attack", "name"]
    own = [name for record in records for name, field in record.spellings.items() if not field.in_every_system]
    rules = {name: f"house.{name}" for name in system.house.spellings}
    parts = words.split("_")
    meant = [
        *get_close_matches(words, [*fields, *rules], n=1, cutoff=0.75),
        *(name for name, others in _WORDS["may_mean"].items() if name in fields and {words, *parts} & {*others}),
        *(name for name in fields if len(words) > 2 and name.startswith(words)),
        *sorted((name for name in (*own, "initiative") if {*name.split("_")} <= {*parts}), key=len, reverse=True),
    ]
    entry = system.creature.entry_advice(words) or system.attack.entry_advice(words)
    return entry or (f"Did you mean {rules.get(meant[0], meant[0])!r}?" if meant else "")


def _holds_kinds_of_creature(system: System, header: Sequence[str], index: int, cells: set[str]) -> bool:
    """Whether a column headed `Type` or `Kind` says `Beast`, and not `fire` or `melee`."""
    headings, heading = [fold(cell) for cell in header], fold(header[index])
    if heading in system.creature.spellings and not cells & USUAL_TYPES:
        return False
    words = {word for cell in cells for word in re.findall(r"[^\W\d_]{2,}", cell)}
    field = system.attack.spellings.get(heading)
    choices = {*getattr(field.kind, "choices", ())} if field else set()
    kinds = (words - choices) & {*_WORDS["kinds_of_creature"]}
    if kinds and not cells & (USUAL_TYPES | choices):
        return True
    if only_kinds := kinds - {*_WORDS["also_damage_types"]}:
        mixed = f"{min(only_kinds)!r} and {min(cells & (USUAL_TYPES | choices))!r}"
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
