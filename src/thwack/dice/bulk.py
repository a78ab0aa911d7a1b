"""Many totals at once, on NumPy.

The quickest way to roll something a million times is to draw from its exact odds. Where those would take
longer than the rolls, the parts of a sum are drawn separately, and dice are thrown an array at a time.
"""

from collections.abc import Callable
from itertools import accumulate
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from thwack.dice.arithmetic import COMPARISONS, final_rounding
from thwack.dice.exact.solver import solve
from thwack.dice.exact.weights import Weights, apply
from thwack.dice.exact.work import MAX_WORK
from thwack.dice.limits import (
    MAX_BULK_DICE,
    MAX_BULK_ROLLS,
    MAX_LISTED_DICE,
    LimitCheck,
    bounded,
    check_rolls,
    whole_number,
)
from thwack.dice.parser import parse
from thwack.dice.program import Program
from thwack.dice.rolling import at_random, uniform
from thwack.dice.tree import (
    Call,
    Dice,
    Expression,
    Labelled,
    Modifier,
    Node,
    Operations,
    children,
    may_be_fraction,
    operators,
)
from thwack.errors import LimitError

Totals: TypeAlias = NDArray[np.int64]

_CUTOFF = 1e-18  # rarer than a random float can tell
_CHUNK = 1 << 20  # faces held at once
_ON_ARRAYS: dict[str, Callable[..., Any]] = {"+": np.add, "-": np.subtract, "*": np.multiply, **COMPARISONS}
_ON_ARRAYS |= {"min": np.minimum, "max": np.maximum}


def roll_many(expression: str, times: int, *, seed: int | None = None, dialect: str | None = None) -> Totals:
    """The totals of `times` independent rolls, as an array of 64-bit integers."""
    tree = parse(expression, dialect)
    times = whole_number(times, "The number of rolls")
    check_rolls(times, 0, MAX_BULK_ROLLS, MAX_BULK_DICE)
    if not times:
        return np.zeros(0, np.int64)
    entropy = None if seed is None else abs(whole_number(seed, "A seed"))
    return _Sampler(times, np.random.default_rng(entropy), tree.dialect).totals(tree.root)


class _Sampler:
    def __init__(self, times: int, rng: np.random.Generator, dialect: str | None) -> None:
        self.times = times
        self.rng = rng
        self.dialect = dialect

    def totals(self, node: Node) -> Totals:
        throws = LimitCheck(node).throws
        on_arrays = self._on_arrays(node)
        # What the other way would cost, in the units of the budget for odds.
        budget = self.times * (throws * 10 if on_arrays else 3_000 + throws * 500)
        try:
            weights = solve(node, _CUTOFF, min(max(budget, 2_000_000), MAX_WORK))
        except LimitError:
            check_rolls(self.times, throws, MAX_BULK_ROLLS, MAX_BULK_DICE if on_arrays else MAX_LISTED_DICE)
            return on_arrays() if on_arrays else self._one_by_one(node)
        return self._drawn(apply(final_rounding(self.dialect), weights))

    def _drawn(self, weights: Weights) -> Totals:
        """Find where a random point falls among the chances. Its first few bits nearly always settle that."""
        values = _array(list(map(int, weights.counts)))
        edges = np.array([ways / weights.total for ways in accumulate(weights.counts.values())][:-1])
        slots = min(1 << 16, 1 << self.times.bit_length())
        places = np.searchsorted(edges, np.arange(slots + 1) / slots, side="right")
        drawn = self.rng.integers(slots, size=self.times, dtype=np.uint16)
        totals = values[places][drawn]
        unsettled = np.flatnonzero((places[:-1] != places[1:])[drawn])
        points = (drawn[unsettled] + self.rng.random(len(unsettled))) / slots
        totals[unsettled] = values[np.searchsorted(edges, points, side="right")]
        return totals

    def _on_arrays(self, node: Node) -> Callable[[], Totals] | None:
        """A way to roll `node` without its odds, if there is one."""
        if may_be_fraction(node):
            return None
        match node:
            case Call("-", (operand,)):
                return lambda: -self.totals(operand)
            case Labelled() | Operations() | Call("min" | "max") if _ON_ARRAYS.keys() >= {*operators(node)}:
                return lambda: self._chain(node)
            case Dice(int(amount), int(sides), (), None) if sides > 0:
                return lambda: self._thrown(amount, sides, None)
            case Dice(int(amount), int(sides), (Modifier("keep" | "drop" as action, (pick,)),), None):
                if sides > 0 and pick.by_rank:
                    cut = max(amount - pick.number, 0) if pick.test == "highest" else pick.number
                    upper = (pick.test == "highest") == (action == "keep")
                    return lambda: self._thrown(amount, sides, slice(cut, None) if upper else slice(cut))
        return None

    def _chain(self, node: Node) -> Totals:
        each = map(self.totals, children(node))
        totals = next(each)
        for name, other in zip(operators(node), each, strict=True):
            left, right = int(abs(totals).max()), int(abs(other).max())
            bounded((0, left * right if name == "*" else max(left, right)))  # so that nothing wraps round
            totals = _ON_ARRAYS[name](totals, other).astype(np.int64, copy=False)
        return totals

    def _thrown(self, amount: int, sides: int, kept: slice | None) -> Totals:
        totals = np.empty(self.times, np.int64)
        rows = _CHUNK // max(amount, 1)
        for start in range(0, self.times, rows):
            chunk = totals[start : start + rows]
            faces = self.rng.integers(1, sides + 1, (len(chunk), amount), np.int32)
            chunk[:] = (faces if kept is None else np.sort(faces)[:, kept]).sum(axis=1, dtype=np.int64)
        return totals

    def _one_by_one(self, node: Node) -> Totals:
        program = Program(Expression(node, dialect=self.dialect))
        chance = uniform(int(self.rng.integers(1 << 62)))
        return _array([at_random(program, chance).total for _ in range(self.times)])


def _array(totals: list[int]) -> Totals:
    bounded((min(totals), max(totals)))
    return np.array(totals, np.int64)
