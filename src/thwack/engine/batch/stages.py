"""What a stage is given and what it returns, in forms that let like calls be remembered and like results merged."""

from enum import Enum
from fractions import Fraction
from functools import lru_cache
from typing import Any, NamedTuple, NoReturn, cast

from thwack.engine.batch.column import Column
from thwack.engine.batch.paths import Option, Path, Paths
from thwack.engine.batch.rule_needs import SkippedBookkeeping
from thwack.engine.fields.records import Record
from thwack.engine.rules.creature import Creature
from thwack.engine.rules.effects import ActiveEffect

_LABELS = (bool, str, type(None), frozenset, Enum, float, Fraction, SkippedBookkeeping)


class ReadsPools(BaseException):
    """A stage depends on what was hidden from it. It is no `Exception`, so that a rule's own `except` lets it by."""


def _reads_pools(name: str) -> NoReturn:
    raise ReadsPools


_HIDDEN = SkippedBookkeeping("pools", _reads_pools)


class Argument(NamedTuple):
    value: Any
    key: object
    """The same for all that are alike. None if it differs between worlds."""


def as_given(value: Any) -> Argument:
    if isinstance(value, Record):
        values = vars(value)
        return Argument(value, None if _holds_column(values) else (*values, *map(id, values.values())))
    if type(value) is SkippedBookkeeping:
        return Argument(value, id(value))
    return Argument(value, (type(value), value) if type(value) in (int, bool, str, type(None)) else None)


def with_pools_hidden(value: Any) -> Argument:
    """A creature's hit points, and its bookkeeping."""
    if not isinstance(value, Creature) or value.has_features:
        return as_given(value)
    values = vars(value)
    hidden = {name: _HIDDEN for name in _pools(cast(Any, type(value))) if values.get(name, _HIDDEN) is not _HIDDEN}
    return as_given(value.but(**hidden) if hidden else value)


@lru_cache(maxsize=64)
def _pools(creature: Any) -> list[str]:
    return [name for name, field in creature.stored.items() if field.out_of or field.bookkeeping]


def _holds_column(values: dict[Any, Any]) -> bool:
    kinds = set(map(type, values.values()))
    if ActiveEffect in kinds:
        return any(Column in map(type, one) for active in values.values() for one in active.by_source())
    return Column in kinds or any(_holds_column(its) for its in values.values() if type(its) is dict and its)


class Shape(NamedTuple):
    """All of a returned value but its numbers. Flags and labels stay plain, since rules branch on them."""

    container: type | None
    parts: tuple[Any, ...]
    """`int` stands wherever a number goes, and a number for the argument at that place."""

    @property
    def has_a_pool(self) -> bool:
        return any(part is _HIDDEN for part in self.parts)

    def filled(self, numbers: list[Any], args: tuple[Any, ...]) -> Any:
        remaining = iter(numbers)
        parts = [next(remaining) if part is int else args[part] if type(part) is int else part for part in self.parts]
        return getattr(self.container, "_make", tuple)(parts) if self.container else parts[0]


Returned = tuple[list[Any], Path]
"""The numbers that one path returned, and its worlds."""


def sort_ends(
    table: Paths, args: tuple[Any, ...], ends: list[Option]
) -> tuple[list[tuple[Shape, list[Returned]]], list[Option]]:
    """The ends that can be merged, by shape, and the others, such as those that return a changed creature."""
    groups: dict[tuple[Any, ...], tuple[Shape, list[Returned]]] = {}
    apart, places = [], {id(arg): place for place, arg in enumerate(args)}
    for value, path in ends:
        container = type(value) if isinstance(value, tuple) else None
        parts: list[Any] = []
        numbers, flags = [], []
        for part in value if container else (value,):
            if type(part) is int or (type(part) is Column and not part.flag):
                numbers.append(part)
                part = int
            elif type(part) is Column:
                flags.append(len(parts))
            elif type(part) is not bool and id(part) in places:
                part = places[id(part)]
            elif not isinstance(part, _LABELS):
                apart.append((value, path))
                break
            parts.append(part)
        else:
            branches = [(parts, path)]
            for flag in flags:
                sides = ((its, side) for its, at in branches for side in table.split(its[flag], at))
                branches = [([*its[:flag], side, *its[flag + 1 :]], at) for its, (side, at) in sides]
            for its, at in branches:
                key = (container, *[(type(part), type(part) is SkippedBookkeeping or part) for part in its])
                groups.setdefault(key, (Shape(container, tuple(its)), []))[1].append((numbers, at))
    return list(groups.values()), apart
