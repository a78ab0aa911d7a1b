"""Reading one creature from its table."""

from collections.abc import Mapping
from typing import Any, TypeVar

from thwack.engine import Creature, Record, RecordOf, System, TableOf, Text
from thwack.engine.fields.names import fold
from thwack.engine.rules.shorthand import expanded
from thwack.errors import FieldError, inside
from thwack.roster.parts import as_table

R = TypeVar("R", bound=Record)

MOST_ATTACKS = 200


def parse_creature(system: System, name: str, given: object, like: Creature | None = None) -> Creature:
    """One creature, from a table shaped like `Creature.to_dict()`. The names that it refers to are not checked."""
    fields = dict(as_table(given, "fields"))
    if singular := [key for key in fields if fold(key) == "attack" and "attack" not in system.creature.fields]:
        raise FieldError("Put all of a creature's attacks under the one key 'attacks'.", (singular[0],))
    attacks, actions = (pop_part(system, fields, part) or {} for part in ("attacks", "actions"))
    base = system.creature(name=name) if like is None else like.but(name=name)
    base = base.but(count=1) if base.common.count != 1 else base
    if base.has_shorthand:  # It comes first, since the roster's own attacks and actions may change those that it gives.
        base = _with_shorthand(base, fields)
    with inside("attacks"):
        attacks = _usables(system.attack, attacks, base.attacks)
    with inside("actions"):
        actions = _usables(system.creature_action, actions, base.roster_actions)
    armed = base.but(attacks=attacks, roster_actions=actions)
    return armed if base.has_shorthand else armed.edit(fields) if like is None else _merged(armed, fields)


def _with_shorthand(base: Creature, fields: Mapping[Any, Any]) -> Creature:
    """Its state is read last, so that wounds count against a maximum that the shorthand gives."""
    state = {key: raw for key, raw in fields.items() if (field := base.spellings.get(fold(key))) and field.state}
    stats = {key: raw for key, raw in fields.items() if key not in state}
    creature = expanded(base, _merged(base, stats), stats)
    return _merged(creature, state) if state else creature


def pop_part(system: System, fields: dict[Any, Any], part: str) -> Any:
    """Take out a key that is not one of the creature's fields, unless its system has made it one."""
    keys = [key for key in fields if fold(key) == part] if part not in system.creature.spellings else []
    if keys[1:]:
        raise FieldError(f"It is given twice. Put it all under the one key {part!r}.", (keys[-1],))
    return fields.pop(keys[0]) if keys else None


def _usables(record: type[R], given: object, inherited: Mapping[str, R]) -> dict[str, R]:
    usables, names = dict(inherited), {fold(name): name for name in inherited}
    for name, fields in by_name(given, MOST_ATTACKS).items():
        with inside(name):
            if fold(name) in names:
                usables[names[fold(name)]] = _merged(usables[names[fold(name)]], fields)
            else:
                usables[name] = record.parse(fields, name=name)
    check_total(len(usables), MOST_ATTACKS)
    return usables


def _merged(record: R, given: object) -> R:
    """With a user's fields. A table keeps the entries that they do not give."""
    fields = dict(as_table(given, "fields"))
    for key, raw in fields.items():
        field = record.spellings.get(fold(key))
        if field is None or not (inherited := vars(record).get(field.name)) or raw in (None, "", "none"):
            continue
        with inside(field.name):
            if isinstance(field.kind, TableOf) and not field.kind.is_replaced_whole:
                fields[key] = field.dump(inherited | field.kind.parse(raw))
            elif isinstance(field.kind, RecordOf) and isinstance(raw, Mapping):
                fields[key] = _merged(inherited, raw)
    return record.edit(fields)


def by_name(given: object, most: int) -> dict[str, Any]:
    table = as_table(given, "names")
    if len(table) > most:
        raise FieldError(f"There are {len(table):,}, and the limit is {most:,}.")
    named: dict[str, Any] = {}
    seen: dict[str, str] = {}
    for written, value in table.items():
        name = Text().parse(written)
        if fold(name) in seen:
            raise FieldError(f"{seen[fold(name)]!r} and {name!r} count as the same name. Rename one.")
        seen[fold(name)], named[name] = name, value
    return named


def check_total(total: int, most: int) -> None:
    if total > most:
        raise FieldError(f"With those that it takes from elsewhere there are {total:,}, and the limit is {most:,}.")
