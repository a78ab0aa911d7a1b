"""The exact odds of an expression, as an object that can also be calculated with, printed and plotted."""

from __future__ import annotations

from collections.abc import Callable
from fractions import Fraction
from math import inf
from numbers import Rational, Real
from os import PathLike
from typing import NoReturn

from thwack.dice import report
from thwack.dice.arithmetic import ENDLESS, Value
from thwack.dice.chances import CUTOFF, LEAST_CUTOFF, Chances
from thwack.dice.exact.weights import apply, certain, combine, repeat
from thwack.dice.exact.work import MAX_WORK, Work
from thwack.dice.limits import MAX_VALUE, check_amount, whole_number
from thwack.dice.parser import parse
from thwack.errors import ThwackError


def odds(expression: str, *, dialect: str | None = None, cutoff: float = CUTOFF) -> Distribution:
    """The exact odds of each total. Explosions are followed until at most `cutoff` is left."""
    if not (isinstance(cutoff, float) and LEAST_CUTOFF <= cutoff <= 1e-3):
        raise ThwackError(f"The cutoff must be from {LEAST_CUTOFF} to 0.001.")
    return Distribution.solved(parse(expression, dialect), cutoff, MAX_WORK)


def _operator(name: str, *, reflected: bool = False) -> Callable[[Distribution, Distribution | float], Distribution]:
    def operate(self: Distribution, other: Distribution | float) -> Distribution:
        if not isinstance(other, Distribution | Real):
            return NotImplemented  # type: ignore[no-any-return]
        operand = other if isinstance(other, Distribution) else Distribution(certain(_exact(other)), str(other))
        left, right = (operand, self) if reflected else (self, operand)
        weights = apply("floor", combine(name, left._weights, right._weights, Work()))
        return Distribution(weights, f"{left._bracketed()} {name} {right._bracketed()}")

    return operate


def _exact(number: Real | float) -> Value:
    """A float is taken as it is written: 0.1 is a tenth."""
    if not -MAX_VALUE <= float(number if abs(number) < ENDLESS else inf) <= MAX_VALUE:  # type: ignore[operator]
        raise ThwackError(f"A number must be within {MAX_VALUE:,} of 0.")
    exact = (
        Fraction(int(number.numerator), int(number.denominator))
        if isinstance(number, Rational)
        else Fraction(str(number))
    )
    return exact.numerator if exact.denominator == 1 else exact


class Distribution(Chances):
    """The chance of each whole total.

    Operators treat their two sides as separate rolls and round the result down, so `d + d` is not `2 * d`.
    `3 @ d` adds three rolls. `a > b` is the distribution of 1 or 0, whose `mean` is the chance.
    `a == b` says whether the two have the same odds.
    """

    __array_ufunc__ = None  # so that a NumPy number on the left of an operator defers to this class

    def plot(self, path: str | PathLike[str]) -> None:
        """Write a chart of the odds as a PNG or SVG file."""
        report.plot([self], path)

    __add__, __radd__ = _operator("+"), _operator("+", reflected=True)
    __sub__, __rsub__ = _operator("-"), _operator("-", reflected=True)
    __mul__, __rmul__ = _operator("*"), _operator("*", reflected=True)
    __truediv__, __rtruediv__ = _operator("/"), _operator("/", reflected=True)
    __floordiv__, __rfloordiv__ = _operator("//"), _operator("//", reflected=True)
    __lt__, __le__, __gt__, __ge__ = _operator("<"), _operator("<="), _operator(">"), _operator(">=")

    def __neg__(self) -> Distribution:
        return Distribution(apply("-", self._weights), f"-{self._bracketed()}")

    def __abs__(self) -> Distribution:
        return Distribution(apply("abs", self._weights), f"abs({self.expression})")

    def __rmatmul__(self, times: int) -> Distribution:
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
