"""Shorthand: a few fields, such as a level and a list of spells, that stand for many stats, attacks and actions.

A creature keeps its shorthand. When that changes, whatever it gave changes too, but for what a user has overridden.
"""

from collections.abc import Container, Iterable, Mapping
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar

from thwack.engine.fields.containers import ListOf, SetOf, TableOf
from thwack.engine.fields.records import Field, Record
from thwack.engine.rules.actions import Usable
from thwack.engine.rules.changes import field_changed_by

if TYPE_CHECKING:
    from thwack.engine.rules.creature import Creature

C = TypeVar("C", bound="Creature")
R = TypeVar("R", bound=Record)


class Expansion(NamedTuple):
    """What a creature's shorthand stands for."""

    stats: Mapping[str, Any] = {}
    """As a roster would hold them. A user's own entries of a table or list are added to these."""
    attacks: Mapping[str, Usable] = {}
    actions: Mapping[str, Usable] = {}
    effects: Mapping[str, Mapping[str, Any]] = {}
    """Those that its attacks and actions need defined, as a roster would hold them."""


def expanded(before: C, after: C, given: Iterable[object]) -> C:
    """A creature that a user has just edited, with what its shorthand now stands for. `given` are the user's keys."""
    was, now = before.expand_shorthand() or Expansion(), after.expand_shorthand() or Expansion()
    if was == now == Expansion():
        return after
    names = {field_changed_by(after, str(key)) for key in given}
    return after.with_values(_stats_to_change(after, was, now, names)).but(
        attacks=_updated_usables(after.attacks, was.attacks, now.attacks),
        roster_actions=_updated_usables(after.roster_actions, was.actions, now.actions),
    )


def _stats_to_change(creature: Record, was: Expansion, now: Expansion, given: Container[str]) -> dict[str, Any]:
    changes = {}
    for name in {**was.stats, **now.stats}:
        field = creature.fields[name]
        own, old, new = vars(creature).get(name), _value(field, was), _value(field, now)
        if _is_collection(field):
            new = _joined(_beyond(own, old), new)
        elif name in given or (own != old and creature.has(name)):  # It is the user's own.
            continue
        if new != own and (new is not None or field.default is None):
            changes[name] = new
    return changes


def _updated_usables(own: Mapping[str, R], was: Mapping[str, Usable], now: Mapping[str, Usable]) -> dict[str, Any]:
    usables: dict[str, Any] = dict(now)
    for name, usable in own.items():
        if name not in was:
            usables[name] = usable
        elif name in now:
            usables[name] = now[name].but(**_overrides(usable, was[name]))
    return usables


def written_beside(
    table: dict[str, Any], creature: "Creature", expansion: Expansion, *, in_full: bool
) -> dict[str, Any]:
    """A creature's table with all that overrides its shorthand. Unless `in_full`, what repeats it is left out."""
    table = dict(table)
    for name in expansion.stats:
        field, own = creature.fields[name], vars(creature).get(name)
        standard = _value(field, expansion)
        if _is_collection(field):
            own, standard = (own if in_full else _beyond(own, standard)), field.default
        table.pop(name, None)
        if in_full or own != standard:
            table[name] = _written(field, own)
    parts: dict[str, tuple[Mapping[str, Record], ...]] = {
        "attacks": (creature.attacks, expansion.attacks),
        "actions": (creature.roster_actions, expansion.actions),
    }
    for part, (usables, standards) in parts.items():
        written = dict(table.pop(part, {}))
        for name in usables.keys() & standards.keys():
            overrides = _overrides(usables[name], standards[name])
            overrides = {key: _written(usables[name].fields[key], value) for key, value in overrides.items()}
            written[name] = (written[name] if in_full else {}) | overrides
            if not written[name]:
                del written[name]
        table |= {part: written} if written else {}
    return table


def _overrides(own: Record, standard: Record) -> dict[str, Any]:
    return {
        name: value for name, value in vars(own).items() if name in own.fields and value != vars(standard).get(name)
    }


def _written(field: Field, value: object) -> object:
    return "none" if value is None else field.dump(value)


def _value(field: Field, expansion: Expansion) -> Any:
    if field.name in expansion.stats:
        return field.kind.parse(expansion.stats[field.name])
    return field.default if field.has_default else None


def _is_collection(field: Field) -> bool:
    return isinstance(field.kind, TableOf | SetOf | ListOf) and field.has_default


def _beyond(own: Any, standard: Any) -> Any:
    if isinstance(own, Mapping):
        return {key: value for key, value in own.items() if standard.get(key) != value}
    return type(own)(item for item in own if item not in standard)


def _joined(own: Any, standard: Any) -> Any:
    return own + _beyond(standard, own) if isinstance(own, tuple) else standard | own
