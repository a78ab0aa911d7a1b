"""Sorting the ends of a stage's paths by what they return, so that like ones can be merged."""

from enum import Enum
from fractions import Fraction
from typing import Any, NamedTuple

from thwack.engine.batch.column import Column
from thwack.engine.batch.paths import Option, Path, Paths
from thwack.engine.batch.rule_needs import SkippedBookkeeping

_LABELS = (bool, str, type(None), frozenset, Enum, float, Fraction, SkippedBookkeeping)


class Shape(NamedTuple):
    """All of a returned value but its numbers. Flags and labels stay plain, since rules branch on them."""

    container: type | None
    parts: tuple[Any, ...]
    """`int` stands wherever a number goes."""

    def filled(self, numbers: list[Any]) -> Any:
        remaining = iter(numbers)
        parts = [next(remaining) if part is int else part for part in self.parts]
        return getattr(self.container, "_make", tuple)(parts) if self.container else parts[0]


End = tuple[list[Any], Path]
"""The numbers that one path returned, and its worlds."""


def sort_ends(
    table: Paths, args: tuple[Any, ...], ends: list[Option]
) -> tuple[list[tuple[Shape, list[End]]], list[Option]]:
    """The ends that can be merged, by shape, and the others, such as those that return a changed creature."""
    groups: dict[tuple[Any, ...], tuple[Shape, list[End]]] = {}
    apart, given = [], set(map(id, args))
    for value, path in ends:
        container = type(value) if isinstance(value, tuple) else None
        returned = value if container else (value,)
        if not all(isinstance(part, (Column, int, *_LABELS)) or id(part) in given for part in returned):
            apart.append((value, path))
            continue
        numbers = []
        branches: list[tuple[tuple[Any, ...], Path]] = [((), path)]
        for part in returned:
            if type(part) is Column and part.flag:
                branches = [((*parts, side), way) for parts, at in branches for side, way in table.split(part, at)]
                continue
            if type(part) is Column or type(part) is int:
                numbers.append(part)
                part = int
            branches = [((*parts, part), at) for parts, at in branches]
        for parts, at in branches:
            key = (container, *map(_as_a_key, parts))
            groups.setdefault(key, (Shape(container, parts), []))[1].append((numbers, at))
    return list(groups.values()), apart


def _as_a_key(part: object) -> object:
    return (
        SkippedBookkeeping if type(part) is SkippedBookkeeping else part if isinstance(part, _LABELS) else (id(part),)
    )
