"""Changing as few keys of a creature's table as will make it read as wanted.

What a table means depends on `like`, on shorthand and on how its system settles fields against each other, so each
change is tried by reading the table.
"""

from collections.abc import Callable, Mapping
from copy import deepcopy
from typing import Any, Final

from thwack.engine import Creature, Record, System
from thwack.engine.fields.names import fold
from thwack.errors import FieldError
from thwack.roster.written import key_in

Values = dict[tuple[str, ...], Any]
"""Fields as a roster would hold them, by their paths: `("hp",)`, `("attacks", "bite", "damage")`."""

_REMOVED: Final = object()
_USED_UP: Final = ("used_up",)


def values_of(creature: Creature) -> Values:
    def fields(record: Record, *path: str) -> Values:
        dumped = ((name, record.dump(name), field.default) for name, field in record.fields.items())
        return {
            (*path, name): "none" if value is None else value
            for name, value, default in dumped
            if value is not None or default is None
        }

    values = fields(creature.as_stored())
    for part, usables in (("attacks", creature.attacks), ("actions", creature.roster_actions)):
        for name, usable in usables.items():
            values |= fields(usable, part, name)
    return values | {_USED_UP: {key: used for key, used in creature.used_up.items() if used}}


def rewritten(
    system: System,
    table: Mapping[str, Any],
    wanted: Values,
    read: Callable[[Mapping[str, Any]], Creature],
    is_commented: Callable[[str], bool],
) -> Mapping[str, Any]:
    def reading(edits: Values) -> Values:
        try:
            values = values_of(read(_with(system, table, edits)))
        except FieldError:
            return {}
        return {path: values.get(path) for path in wanted}  # It may gain a stat from one that it is like.

    if (now := reading({})) == wanted:
        return table
    fields = system.creature.fields
    # State fields and their maximums are settled together, so at first all are given.
    together = {(key,) for name, field in fields.items() if field.state for key in (name, field.out_of)}
    edits = {path: value for path, value in wanted.items() if path in together or now.get(path, value) != value}
    for _ in range(3):
        now = reading(edits)
        edits |= {path: value for path, value in wanted.items() if now.get(path) != value}
        if inherited := now.get(_USED_UP, {}).keys() - wanted[_USED_UP].keys():
            edits[_USED_UP] = dict.fromkeys(sorted(inherited), 0) | wanted[_USED_UP]
    # Then each is taken back if it can be, those that the table lacks first.
    given = {
        path: key for path in edits if not path[1:] and (key := _spelling(system.creature, table, path[0])) in table
    }
    for path in sorted(edits, key=lambda path: path in given):
        without = {other: value for other, value in edits.items() if other != path}
        if reading(without) == wanted:
            edits = without
        elif path in given and fields[path[0]].state and reading(without | {path: _REMOVED}) == wanted:
            edits = edits if is_commented(given[path]) else without | {path: _REMOVED}
    return _with(system, table, edits)


def _with(system: System, table: Mapping[str, Any], edits: Values) -> dict[str, Any]:
    changed = deepcopy(dict(table))
    for (*within, name), value in edits.items():
        inner = changed
        for key in within:
            key = key_in(inner, key)
            inner[key] = dict(inner[key]) if isinstance(inner.get(key), Mapping) else {}
            inner = inner[key]
        record = system.creature if not within else system.attack if within[0] == "attacks" else system.creature_action
        key = _spelling(record, inner, name)
        for entry in [entry for entry in inner if fold(entry).startswith(f"{name}.")]:
            del inner[entry]
        if value is _REMOVED:
            del inner[key]
        elif isinstance(value, Mapping) and isinstance(inner.get(key), Mapping):
            inner[key] = {key_in(inner[key], entry): its for entry, its in value.items()}
        else:
            inner[key] = value
    return changed


def _spelling(record: type[Record], table: Mapping[str, Any], name: str) -> str:
    return next((key for key in table if record.spellings.get(fold(key)) is record.fields[name]), name)
