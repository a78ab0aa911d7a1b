"""What the `set` and `add` of effects and features do to a creature's stats, or to an attack's."""

import re
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, Final

from thwack.dice.formula import Formula
from thwack.engine.fields.containers import MOST_ENTRIES, FieldsAsWritten, ListOf, SetOf, TableOf
from thwack.engine.fields.damage import Damage, DamagePart
from thwack.engine.fields.kinds import Choice, Flag, Kind, Text, Whole
from thwack.engine.fields.names import fold
from thwack.engine.fields.records import Record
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
    json_type = "object"

    def parse(self, raw: object) -> dict[str, Any]:
        changes = dict(self._dotted(FieldsAsWritten().entries(raw), ""))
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


def changed_values(record: Record, changes: Iterable[tuple[StatChange, Any]]) -> dict[str, Any]:
    """The new value of each field that these change, each where its flag holds. Every `set` comes before any `add`."""
    values: dict[str, Any] = {}
    for (verb, key, raw), holds in sorted(changes, key=lambda change: change[0][0] == "add"):
        if holds is False:
            continue
        name, _, entry = key.partition(".")
        field, raw = record.field(name), {entry: raw} if entry else raw
        now = values[field.name] if field.name in values else vars(record).get(field.name)
        if verb == "set":
            given = field.kind.parse(raw)
            values[field.name] = either(holds, (now or {}) | given if isinstance(field.kind, TableOf) else given, now)
        elif now is not None:  # A bonus to dodge gives nothing to a creature that cannot dodge.
            values[field.name] = _added(field.kind, now, raw, holds)
    return values


def _added(kind: Kind, now: Any, raw: object, holds: Any) -> Any:
    """A penalty takes a stat as low as it can go, and no further."""
    if isinstance(kind, TableOf):
        each = ((key, now.get(key, kind.absent), amount) for key, amount in kind.entries(raw).items())
        return now | {key: _added(kind.value, was, amount, holds) for key, was, amount in each if was is not None}
    if isinstance(holds, ManyValued) and isinstance(now, Formula | Damage):
        return _with_dice_where(holds, now, kind.parse(raw))
    if isinstance(kind, Whole):
        total = higher(lower(kind.added(now, raw, 1), kind.maximum), kind.minimum)
    elif not isinstance(now, Formula | Damage | frozenset) and str(raw).startswith("-"):  # Such as -1D.
        total = higher(now - kind.parse(str(raw)[1:]), 0)
    else:
        total = kind.added(now, raw, 1)
    return either(holds, total, now)


def _with_dice_where(holds: ManyValued, now: Any, amount: Any) -> Any:
    """Dice that count only in some worlds need no branch, unless they would give a type to damage that has none."""
    if isinstance(now, Formula):
        return now if (formula := holds.only_if(amount)) is None else now + formula
    if amount.types and now.parts and not now.types:
        return either(holds, now + amount, now)
    parts = ((holds.only_if(formula), type) for formula, type in amount.parts)
    return now + Damage(tuple(DamagePart(formula, type) for formula, type in parts if formula is not None))


def check_change(record: type[Record], change: StatChange) -> None:
    """Refuse a change that no bearer could take."""
    verb, key, raw = change
    name, _, entry = key.partition(".")
    field, raw = record.field(name), {entry: raw} if entry else raw
    if field.state:
        raise FieldError("An effect changes stats, and this is state. For hit points, use `damage` or `heal`.")
    if field.in_every_system and field.name not in CHANGEABLE:
        raise FieldError("An effect changes the game's own stats, and this is not one of them.")
    if entry and not isinstance(field.kind, TableOf):
        raise FieldError(f"{field.name} is not a table, so it has no entry {entry!r}.")
    if verb == "set":
        field.kind.parse(raw)
    else:
        _check_addition(field.kind, raw)


def _check_addition(kind: Kind, raw: object) -> None:
    if isinstance(kind, Flag | Choice | Text | ListOf):
        raise FieldError(f"It is {kind.description}, so nothing can be added to it. Put it under `set`.")
    if isinstance(kind, TableOf):
        for amount in kind.entries(raw).values():
            _check_addition(kind.value, amount)
    elif isinstance(kind, Whole | SetOf):
        kind.added(0 if isinstance(kind, Whole) else frozenset(), raw, 1)
    else:
        _added(kind, kind.parse(str(raw).removeprefix("-")), raw, True)


def field_changed_by(record: Record, key: str) -> str:
    """Its name. The key may be spelt another way, or go on to an entry, as `saves.dex` does."""
    return record.field(key.partition(".")[0]).name
