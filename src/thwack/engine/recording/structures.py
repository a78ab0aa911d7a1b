"""Taking what a step is given, or returns, apart into its shape and its numbers, and putting it together again.

Two calls with arguments of one shape can share a function. Two paths that return one shape can be joined.
"""

from collections.abc import Iterator, Sequence
from dataclasses import is_dataclass
from itertools import compress, repeat
from operator import is_not
from types import FunctionType
from typing import Any

from thwack.dice.formula import Formula
from thwack.engine.batch.column import Column
from thwack.engine.batch.rule_needs import SkippedBookkeeping
from thwack.engine.fields.records import Record
from thwack.engine.recording.formulas import Varying
from thwack.engine.recording.text import LOCAL
from thwack.engine.rules.effects import Effect

Shape = Any
"""A number stands for a value with no local column in it, and LEAF for such a column. A tuple has parts."""
LEAF: Shape = None

_PLAIN = frozenset((int, bool, str, type(None), frozenset, float, Formula))
_MISSING = object()


class CannotShare(Exception):
    """A closure holds one of the caller's own numbers."""


class CannotJoin(Exception):
    pass


class Joined:
    """A number that differs between paths."""

    def __init__(self, each: Sequence[Any]) -> None:
        self.each = each


class Structures:
    def __init__(self) -> None:
        self._values: list[Any] = []
        self._numbers: dict[Any, int] = {}
        self._seen: dict[int, tuple[Shape, Sequence[Any], object]] = {}
        self._usual: dict[Any, dict[str, Any]] = {}

    def shape_of(self, value: Any, leaves: list[Any]) -> Shape:
        """Its local columns are added to `leaves`."""
        kind = type(value)
        if kind in _PLAIN:
            return self._number_for((kind, value), value)
        if kind is Joined or (kind is Column and value.axes & LOCAL):
            leaves.append(value)
            return LEAF
        if kind is list:
            return list, None, *[self.shape_of(item, leaves) for item in value]
        if kind is dict:
            return self._of_table(dict, value, {}, leaves)
        if (seen := self._seen.get(id(value))) is None:
            own: list[Any] = []
            shape = self._of_frozen(value, own)
            seen = self._seen[id(value)] = shape if own else self._number_for(shape, value), own, value
        leaves += seen[1]
        return seen[0]

    def _of_frozen(self, value: Any, leaves: list[Any]) -> Shape:
        kind = type(value)
        if isinstance(value, tuple):
            return kind, None, *[self.shape_of(item, leaves) for item in value]
        if isinstance(value, Record):
            return self._of_record(value, leaves)
        if kind is Varying:
            return kind, None, *[self.shape_of(piece, leaves) for piece in value.pieces]
        if kind is FunctionType:
            cells = [self.shape_of(cell.cell_contents, leaves) for cell in value.__closure__ or ()]
            cells.append(self.shape_of(value.__defaults__, leaves))
            if leaves:
                raise CannotShare
            return value.__code__, *cells
        if is_dataclass(value) and kind.__dataclass_params__.frozen and kind.__dataclass_params__.eq:
            return self._of_table(kind, vars(value), {}, leaves)
        if kind is SkippedBookkeeping:
            return kind, value.waits_for
        return "itself", id(value)

    def _of_record(self, record: Record, leaves: list[Any]) -> Shape:
        """Only where it differs from the first of its name."""
        values = vars(record)
        key = (type(record), values.get("name"), id(values.get("battle_place")))
        if (usual := self._usual.get(key)) is None:
            usual = self._usual[key] = {name: value for name, value in values.items() if self._is_closed(value)}
        return self._of_table(type(record), values, usual if usual.keys() <= values.keys() else {}, leaves)

    def _is_closed(self, value: Any) -> bool:
        if type(value) not in _PLAIN:
            self.shape_of(value, leaves := list[Any]())
            return not leaves
        return True

    def _of_table(self, kind: type, values: dict[Any, Any], usual: dict[Any, Any], leaves: list[Any]) -> Shape:
        parts: list[Any] = [kind, self._number_for(("itself", id(usual)), usual) if usual else None]
        for name in _differing(values, usual):
            value, inner = values[name], usual.get(name)
            if type(value) is dict and type(inner) is dict and inner.keys() <= value.keys():
                parts.append((name, self._of_table(dict, value, inner, leaves)))
            else:
                parts.append((name, self.shape_of(value, leaves)))
        return tuple(parts)

    def _number_for(self, key: Any, value: Any) -> int:
        if (number := self._numbers.get(key)) is None:
            number = self._numbers[key] = len(self._values)
            self._values.append(value)
        return number

    def built(self, shape: Shape, leaves: Iterator[Any]) -> Any:
        if shape is LEAF:
            return next(leaves)
        if type(shape) is int:
            return self._values[shape]
        kind, usual, *parts = shape
        if kind is list or kind is tuple or kind is Varying:
            return kind([self.built(part, leaves) for part in parts])
        if issubclass(kind, tuple):
            return kind._make([self.built(part, leaves) for part in parts])
        values = {} if usual is None else self._values[usual].copy()
        for name, part in parts:
            values[name] = self.built(part, leaves)
        return values if kind is dict else _holding(kind, values)


def _differing(table: dict[Any, Any], other: dict[Any, Any]) -> Iterator[Any]:
    """The names for which the other has not the very same value. Records have a hundred, so this loops in C."""
    return compress(table, map(is_not, table.values(), map(other.get, table, repeat(_MISSING))))


def _holding(kind: type, values: dict[str, Any]) -> Any:
    made: Any = object.__new__(kind)
    vars(made).update(values)
    return made


def joined(values: Sequence[Any]) -> Any:
    """One value for what several paths return, with a `Joined` wherever their numbers differ."""
    first = values[0]
    for value in values:
        if value is not first:
            break
    else:
        return first
    kinds = set(map(type, values))
    if SkippedBookkeeping in kinds:
        return next(value for value in values if type(value) is SkippedBookkeeping)
    if kinds <= {int, bool, Column}:
        return first if Column not in kinds and len(kinds) == 1 == len(set(values)) else Joined(values)
    if len(kinds) > 1:
        raise CannotJoin
    if isinstance(first, tuple | list):
        if len(set(map(len, values))) > 1:
            raise CannotJoin
        return getattr(first, "_make", type(first))([joined(each) for each in zip(*values, strict=True)])
    if type(first) is dict:
        return _joined_tables(values)
    if isinstance(first, Record) and not isinstance(first, Effect):
        return _holding(type(first), _joined_tables([vars(value) for value in values], type(first)))
    if type(first) is Varying:
        return Varying(joined([value.pieces for value in values]))
    if is_dataclass(first):
        return _holding(type(first), _joined_tables([vars(value) for value in values]))
    if type(first) in _PLAIN and len(set(values)) == 1:
        return first
    raise CannotJoin


def _joined_tables(tables: Sequence[dict[Any, Any]], defaults: type | None = None) -> dict[Any, Any]:
    """A record's attribute that is no field has its default on its class."""
    first = tables[0]
    differing = {name: None for table in tables[1:] for name in _differing(table, first)}
    for table in tables[1:]:
        if table.keys() != first.keys():
            differing |= dict.fromkeys(name for name in first if name not in table)
    result = first.copy()
    for name in differing:
        each = [table.get(name, _MISSING) for table in tables]
        if any(value is _MISSING for value in each):
            if defaults is None or name in defaults.stored:  # type: ignore[attr-defined]
                raise CannotJoin
            each = [getattr(defaults, name) if value is _MISSING else value for value in each]
        result[name] = joined(each)
    return result
