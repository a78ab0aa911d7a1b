"""The exact odds of an expression: the chance of each total, and what can be asked of it or done with it."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable
from fractions import Fraction
from functools import cached_property
from itertools import accumulate, islice
from math import inf, sqrt
from numbers import Real
from os import PathLike
from typing import TYPE_CHECKING, Any, NoReturn, NotRequired, TypedDict, cast

from thwack.dice import report
from thwack.dice.arithmetic import Value, divide, final_rounding
from thwack.dice.exact.solver import solve
from thwack.dice.exact.weights import Weights, apply, certain, combine, repeat
from thwack.dice.exact.work import MAX_WORK, Work
from thwack.dice.limits import MAX_VALUE, bounded, check_amount, whole_number
from thwack.dice.parser import parse
from thwack.dice.tree import Expression, may_be_fraction
from thwack.dice.wording import reading, spell_expression
from thwack.display.shapes import shaped
from thwack.errors import LimitError, ThwackError

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

# Small enough that what is left out does not show in a float's mean.
CUTOFF = 1e-24
LEAST_CUTOFF = 1e-280
_FURTHER_WORK = MAX_WORK / 10  # for each attempt to follow explosions further
_RUNNING_BITS = 400_000_000  # 50 MB of running totals


def odds(expression: str, *, dialect: str | None = None, cutoff: float = CUTOFF) -> "Distribution":
    """The exact odds of each total. Explosions are followed until at most `cutoff` is left."""
    if not (isinstance(cutoff, float) and LEAST_CUTOFF <= cutoff <= 1e-3):
        raise ThwackError(f"The cutoff must be from {LEAST_CUTOFF} to 0.001.")
    return Distribution.solved(parse(expression, dialect), cutoff, MAX_WORK)


def _operator(name: str, *, reflected: bool = False) -> "Callable[[Distribution, Distribution | float], Distribution]":
    def operate(self: "Distribution", other: "Distribution | float") -> "Distribution":
        if not isinstance(other, Distribution | Real):
            return NotImplemented  # type: ignore[no-any-return]
        operand = (
            other
            if isinstance(other, Distribution)
            else Distribution(certain(_exact(cast("float", other))), str(other))
        )
        left, right = (operand, self) if reflected else (self, operand)
        weights = apply("floor", combine(name, left._weights, right._weights, Work()))
        return Distribution(weights, f"{left._bracketed()} {name} {right._bracketed()}")

    return operate


def _exact(number: float) -> Value:
    """A float is taken as it is written: 0.1 is a tenth."""
    if not -MAX_VALUE <= number <= MAX_VALUE:
        raise ThwackError(f"A number must be within {MAX_VALUE:,} of 0.")
    return divide(*Fraction(str(number + 0)).as_integer_ratio())


class OddsShape(TypedDict):
    expression: str
    reading: str
    """The expression in words."""
    mean: float
    sd: float
    median: int
    min: int | None
    """Null if there is no lowest total."""
    max: int | None
    """Null if there is no highest total."""
    truncated: float
    """The chance of the totals that `pmf` leaves out."""
    pmf: dict[str, float]
    """The chance of each total, from 0 to 1."""
    exact_mean: NotRequired[str | None]
    """With `exact`, the mean as a fraction."""
    fractions: NotRequired[dict[str, str]]
    """With `exact`, the chance of each total as a fraction."""


class Distribution:
    """The chance of each whole total.

    Operators treat their two sides as separate rolls and round the result down, so `d + d` is not `2 * d`.
    `3 @ d` adds three rolls. `a > b` is the distribution of 1 or 0, whose `mean` is the chance.
    `a == b` says whether the two have the same odds.
    """

    __array_ufunc__ = None  # so that a NumPy number on the left of an operator defers to this class

    def __init__(self, weights: Weights, source: Expression | str, cutoff: float = CUTOFF) -> None:
        self._weights = weights
        self._source = source
        self._cutoff = cutoff
        self._counts = cast("dict[int, int]", weights.counts)
        if weights.rest or isinstance(source, str):  # the parser has not vouched for these
            bounded((min(weights.counts), max(weights.counts)))

    @classmethod
    def solved(cls, tree: Expression, cutoff: float, budget: float) -> "Distribution":
        weights = solve(tree.root, cutoff, budget)
        if may_be_fraction(tree.root):
            weights = apply(final_rounding(tree.dialect), weights)
        return cls(weights, tree, cutoff)

    @property
    def expression(self) -> str:
        return self._source if isinstance(self._source, str) else spell_expression(self._source)

    @property
    def reading(self) -> str:
        """How the expression was read, in words."""
        return self._source if isinstance(self._source, str) else reading(self._source)

    @cached_property
    def pmf(self) -> dict[int, float]:
        """Each total, ascending, with its chance."""
        counts, total = self._counts, self._weights.total
        return {value: counts[value] / total for value in sorted(counts)}

    @cached_property
    def truncated(self) -> float:
        """The chance left out by cutting explosions short. No chance given is low by more than this."""
        return self._missing / self._weights.total

    @cached_property
    def mean(self) -> float:
        return float(self._mean)

    @property
    def exact_mean(self) -> Fraction | None:
        """The mean as a fraction, or None if explosions were cut short."""
        return None if self._weights.rest else self._mean

    @cached_property
    def variance(self) -> float:
        return float(self._weights.variance(self._mean))

    @property
    def sd(self) -> float:
        """The standard deviation."""
        return sqrt(self.variance)

    @property
    def median(self) -> int:
        return self.quantile(0.5)

    @property
    def min(self) -> int | None:
        """The lowest total that can be rolled, or None if there is no limit."""
        return self._weights.whole_bounds()[0]

    @property
    def max(self) -> int | None:
        """The highest total that can be rolled, or None if there is no limit."""
        return self._weights.whole_bounds()[1]

    def probability(self, total: int) -> float:
        return self.between(total, total)

    def fraction(self, total: int) -> Fraction:
        """The exact chance of `total`. It is refused if explosions cannot be followed far enough to know it."""
        ways, outcomes, is_exact = self.ways(total, total)
        if is_exact:
            return Fraction(ways, outcomes)
        if self._further is None:
            raise self._beyond_reach(f"the exact chance of {total}", "Use probability() for a close figure.")
        return self._further.fraction(total)

    def is_exact(self, total: int) -> bool:
        """Whether no explosion that was cut short could have come to `total`."""
        return self.ways(total, total)[2]

    def at_least(self, total: float) -> float:
        return self.between(total, inf)

    def at_most(self, total: float) -> float:
        return self.between(-inf, total)

    def between(self, low: float, high: float) -> float:
        """The chance of a total from `low` to `high`, both included."""
        ways, outcomes, is_exact = self.ways(low, high)
        if not is_exact and ways < self._missing * 10**6 and self._further is not None:
            return self._further.between(low, high)  # what was cut short would show in so small a chance
        return ways / outcomes

    def ways(self, low: float, high: float) -> tuple[int, int, bool]:
        """That chance as a numerator and a denominator, and whether it is exact. If not, it is low."""
        if low == high:
            ways = self._counts.get(cast("int", low), 0)
        else:
            ways = max(0, self._before(bisect_right(self._totals, high)) - self._before(bisect_left(self._totals, low)))
        total, rest = self._weights.total, self._weights.rest
        if rest and low <= rest[0] and rest[1] <= high:
            return ways + self._missing, total, True
        return ways, total, not rest or high < rest[0] or rest[1] < low

    def quantile(self, share: float) -> int:
        """The lowest total that at least `share` of rolls do not pass."""
        if not 0 <= share <= 1:
            raise ThwackError(f"A quantile is from 0 to 1, not {share}. For the 90th percentile, pass 0.9.")
        if share in (0, 1):
            if (bound := self.max if share else self.min) is None:
                raise ThwackError(f"{self.expression} has no {'highest' if share else 'lowest'} total.")
            return bound
        totals, outcomes = self._totals, self._weights.total
        # As floats, so that 1/3 of a d6 is 2, and what was cut short does not tip an exact half.
        at = bisect_left(range(len(totals)), share, lo=1, key=lambda at: self._before(at) / outcomes)
        total, rest = totals[at - 1], self._weights.rest
        if not rest or min(share, 1 - share) > self.truncated * 10 or (total < rest[0] and at < len(totals)):
            return total
        if self._further is None:
            raise self._beyond_reach(f"the quantile {share}", "Ask for one nearer the middle.")
        return self._further.quantile(share)

    def beats(self, *others: "Distribution") -> "Distribution":
        """1 when this rolls higher than every one of `others`, or else 0."""
        if not others:
            raise ThwackError("Give at least one distribution to beat.")
        best, work = others[0]._weights, Work()
        for other in others[1:]:
            best = combine("max", best, other._weights, work)
        names = ", ".join(other.expression for other in others)
        return Distribution(combine(">", self._weights, best, work), f"{self._bracketed()} beats {names}")

    def to_arrays(self) -> "tuple[NDArray[np.int64], NDArray[np.float64]]":
        """The totals, ascending, and their chances."""
        import numpy as np

        return np.array(list(self.pmf), np.int64), np.array(list(self.pmf.values()), np.float64)

    def to_dict(self) -> dict[str, Any]:
        return shaped(OddsShape, self, pmf={str(total): chance for total, chance in self.pmf.items()})

    def plot(self, path: str | PathLike[str]) -> None:
        """Write a chart of the odds as a PNG or SVG file."""
        report.plot([self], path)

    __add__, __radd__ = _operator("+"), _operator("+", reflected=True)
    __sub__, __rsub__ = _operator("-"), _operator("-", reflected=True)
    __mul__, __rmul__ = _operator("*"), _operator("*", reflected=True)
    __truediv__, __rtruediv__ = _operator("/"), _operator("/", reflected=True)
    __floordiv__, __rfloordiv__ = _operator("//"), _operator("//", reflected=True)
    __lt__, __le__, __gt__, __ge__ = _operator("<"), _operator("<="), _operator(">"), _operator(">=")

    def __neg__(self) -> "Distribution":
        return Distribution(apply("-", self._weights), f"-{self._bracketed()}")

    def __abs__(self) -> "Distribution":
        return Distribution(apply("abs", self._weights), f"abs({self.expression})")

    def __rmatmul__(self, times: int) -> "Distribution":
        if (times := whole_number(times, "The number of rolls")) < 0:
            raise ThwackError(f"{self.expression} cannot be rolled {times} times.")
        check_amount(times)
        return Distribution(repeat(self._weights, times, Work(), CUTOFF), f"{times} @ {self._bracketed()}")

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Distribution):
            return NotImplemented
        mine, theirs = self._weights, other._weights
        slack = mine.missing * theirs.total + theirs.missing * mine.total
        return (self.min, self.max) == (other.min, other.max) and all(
            abs(mine.counts.get(value, 0) * theirs.total - theirs.counts.get(value, 0) * mine.total) <= slack
            for value in mine.counts.keys() | theirs.counts.keys()
        )

    def __hash__(self) -> int:
        return hash((self.min, self.max))

    def __bool__(self) -> NoReturn:
        raise TypeError("A distribution is neither true nor false. For the chance of a test, use (a > b).mean.")

    def __str__(self) -> str:
        return report.report(self)

    def __repr__(self) -> str:
        return f"<Distribution {report.headline(self)}>"

    def _repr_html_(self) -> str:
        return report.html(self)

    @cached_property
    def _mean(self) -> Fraction:
        return self._weights.mean()

    @cached_property
    def _missing(self) -> int:
        return self._weights.missing

    @cached_property
    def _further(self) -> "Distribution | None":
        """The same odds with explosions followed twice as far, if that can be done quickly."""
        if isinstance(self._source, str) or self._cutoff <= LEAST_CUTOFF:
            return None
        try:
            return self.solved(self._source, max(self._cutoff**2, LEAST_CUTOFF), _FURTHER_WORK)
        except LimitError:
            return None

    def _beyond_reach(self, what: str, advice: str) -> LimitError:
        return LimitError(f"The explosions in {self.expression} were not followed far enough to give {what}. {advice}")

    @cached_property
    def _totals(self) -> list[int]:
        return sorted(self._counts)

    @cached_property
    def _running(self) -> tuple[int, list[int]]:
        """A stride, and the count of everything before each total at that stride. Keeping all would double a table."""
        stride = 1 + len(self._counts) * self._weights.bits // _RUNNING_BITS
        running = accumulate(map(self._counts.__getitem__, self._totals), initial=0)
        return stride, list(islice(running, 0, None, stride))

    def _before(self, at: int) -> int:
        """The count of the lowest `at` totals."""
        if at == len(self._totals):
            return self._weights.total - self._missing
        stride, running = self._running
        return sum(map(self._counts.__getitem__, self._totals[at - at % stride : at]), running[at // stride])

    def _bracketed(self) -> str:
        return f"({self.expression})" if " " in self.expression else self.expression
