"""What the `set` and `add` of effects and features do to a creature's stats, or to an attack's."""

import re
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, Final

from thwack.dice.formula import Formula
from thwack.engine.fields.adding import AsWritten, added
from thwack.engine.fields.containers import MOST_ENTRIES, ListOf, SetOf, TableOf
from thwack.engine.fields.damage import Damage, DamagePart, TypedDamage
from thwack.engine.fields.kinds import Choice, Flag, Kind, Text, Whole
from thwack.engine.fields.names import fold
from thwack.engine.fields.records import Field, Record
from thwack.engine.rules.table import ManyValued, either, higher, lower
from thwack.errors import FieldError

ATTACK_PREFIX: Final = "attack."
CHANGEABLE: Final = ("inflicts", "speed", "fly", "pushes")
"""The only fields of the engine's own that an effect may change."""

StatChange = tuple[str, str, Any]
"""`set` or `add`, a dotted key, and the value as it is written."""


class Changes(Kind):
    """Values by dotted key, kept as written. Only the fields that they change can read them."""

    description = "a table of stats to values, with `attack.` before a field of every attack"

    def parse(self, raw: object) -> dict[str, Any]:
        table = TableOf(Text(), AsWritten()).parse(raw)
        changes = dict(self._dotted(table, ""))
        if len(changes) > MOST_ENTRIES:
            raise FieldError(f"It has {len(changes):,} entries, and the limit is {MOST_ENTRIES}.")
        return changes

    def _dotted(self, table: Mapping[Any, Any], prefix: str) -> Iterator[tuple[str, Any]]:
        for written, value in table.items():
            key = prefix + ".".join(map(fold, str(written).split(".")))
            key = re.sub(r"^attacks\b", "attack", key)
            if key == "attack" and isinstance(value, Mapping):
                yield from self._dotted(value, ATTACK_PREFIX)
            else:
                yield key, {str(entry): its for entry, its in value.items()} if isinstance(value, Mapping) else value

    def schema(self) -> dict[str, Any]:
        return {"type": "object"}


def changed_values(record: Record, changes: Iterable[tuple[StatChange, Any]]) -> dict[str, Any]:
    """The new value of each field that these change, each where its flag holds. Every `set` comes before any `add`."""
    values: dict[str, Any] = {}
    for (verb, key, raw), holds in sorted(changes, key=lambda change: change[0][0] == "add"):
        if holds is False:
            continue
        name, _, entry = key.partition(".")
        field = record.field(name)
        now = values[field.name] if field.name in values else vars(record).get(field.name)
        raw = {entry: raw} if entry else raw
        if verb == "set":
            given = field.kind.parse(raw)
            new = (now or {}) | given if isinstance(field.kind, TableOf) else given
        elif now is None:  # A bonus to dodge gives nothing to a creature that cannot dodge.
            continue
        elif isinstance(holds, ManyValued) and _can_be_kept_apart(
            now, amount := field.kind.parse(raw) if isinstance(now, Formula | Damage) else None
        ):
            values[field.name] = _added_where(holds, now, amount)
            continue
        elif isinstance(getattr(field.kind, "value", None), TypedDamage):
            each = field.kind.parse(raw).items()
            values[field.name] = now | {key: _added_where(holds, now.get(key, Damage(())), more) for key, more in each}
            continue
        else:
            now = _with_absent_entries(field.kind, now, raw)
            new = _added_in_range(field.kind, now, raw)
        values[field.name] = either(holds, new, now)
    return values


def _can_be_kept_apart(now: Any, amount: Any) -> bool:
    """Not so where it would give a type to damage that has none."""
    return isinstance(now, Formula) or (isinstance(now, Damage) and bool(now.types or not amount.types))


def _added_where(holds: Any, now: Any, amount: Any) -> Any:
    if not isinstance(holds, ManyValued):
        return now + amount if holds else now
    if isinstance(now, Formula):
        return now if (formula := holds.only_if(amount)) is None else now + formula
    parts = ((holds.only_if(formula), type) for formula, type in amount.parts)
    return now + Damage(tuple(DamagePart(formula, type) for formula, type in parts if formula is not None))


def _with_absent_entries(kind: Kind, now: Any, raw: object) -> Any:
    """So that a table has the same keys whether or not something is added to it."""
    if not isinstance(kind, TableOf) or kind.absent is None:
        return now
    return now | {
        key: kind.absent for key in TableOf(kind.key, AsWritten()).parse(kind.as_table(raw)) if key not in now
    }


def _added_in_range(kind: Kind, now: Any, raw: object) -> Any:
    """A penalty takes a stat as low as it can go, and no further."""
    if isinstance(kind, TableOf):
        amounts = TableOf(kind.key, AsWritten()).parse(kind.as_table(raw)).items()
        given = ((key, now.get(key, kind.absent), amount) for key, amount in amounts)
        return now | {key: _added_in_range(kind.value, was, amount) for key, was, amount in given if was is not None}
    if isinstance(kind, Whole):
        return higher(lower(added(kind, now, raw), kind.maximum), kind.minimum)
    if not isinstance(now, Formula | Damage | frozenset) and str(raw).startswith("-"):  # Such as -1D.
        return higher(now - kind.parse(str(raw)[1:]), 0)
    return added(kind, now, raw)


def check_change(field: Field, verb: str, entry: str, raw: object) -> None:
    """Refuse a change that no bearer could take."""
    if field.state:
        raise FieldError("An effect changes stats, and this is state. For hit points, use `damage` or `heal`.")
    if field.in_every_system and field.name not in CHANGEABLE:
        raise FieldError("An effect changes the game's own stats, and this is not one of them.")
    if entry and not isinstance(field.kind, TableOf):
        raise FieldError(f"{field.name} is not a table, so it has no entry {entry!r}.")
    kind, raw = field.kind, {entry: raw} if entry else raw
    if verb == "set":
        kind.parse(raw)
    elif isinstance(kind, TableOf):
        for amount in TableOf(kind.key, AsWritten()).parse(kind.as_table(raw)).values():
            _check_addition(kind.value, amount)
    else:
        _check_addition(kind, raw)


def _check_addition(kind: Kind, raw: object) -> None:
    if isinstance(kind, Flag | Choice | Text | ListOf):
        raise FieldError(f"It is {kind.description}, so nothing can be added to it. Put it under `set`.")
    if isinstance(kind, Whole | SetOf):
        added(kind, 0 if isinstance(kind, Whole) else frozenset(), raw)
    else:
        _added_in_range(kind, kind.parse(str(raw).removeprefix("-")), raw)
