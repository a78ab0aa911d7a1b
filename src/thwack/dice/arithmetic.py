"""What each operator and function does, to exact numbers and to ranges of them."""

from __future__ import annotations

import operator
from collections.abc import Callable
from math import ceil, floor, trunc
from typing import TYPE_CHECKING, TypeAlias

from thwack.dice.tree import Number
from thwack.errors import NotationError

if TYPE_CHECKING:
    from fractions import Fraction

Value: TypeAlias = "int | Fraction"
Span: TypeAlias = "tuple[Value, Value]"

# Stands for "no bound". Unlike a float's infinity it can be rounded, divided and multiplied by 0.
ENDLESS: int = 10**300
_BEYOND_REACH: int = 10**150  # arithmetic may shrink ENDLESS, but not this far


def is_endless(value: Value) -> bool:
    return not -_BEYOND_REACH < value < _BEYOND_REACH


def divide(top: Value, bottom: Value) -> Value:
    whole = divide_down(top, bottom)
    if whole * bottom == top:
        return whole
    import fractions  # slow to import, and most rolls never divide

    return fractions.Fraction(top, bottom)


def divide_down(top: Value, bottom: Value) -> int:
    if not bottom:
        raise NotationError("This can divide by zero. Keep the divisor from 0, as in 6 / max(1, 1d4 - 1).")
    return top // bottom


def value_of(number: Number) -> Value:
    return divide(number.digits, 10**number.decimals) if number.decimals else number.digits


def _as_number(test: Callable[[Value, Value], bool]) -> Callable[[Value, Value], Value]:
    return lambda left, right: int(test(left, right))


COMPARISONS = {
    ">=": operator.ge,
    "<=": operator.le,
    ">": operator.gt,
    "<": operator.lt,
    "==": operator.eq,
    "!=": operator.ne,
}
BINARY: dict[str, Callable[[Value, Value], Value]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": divide,
    "//": divide_down,
    "min": min,
    "max": max,
    **{sign: _as_number(test) for sign, test in COMPARISONS.items()},
}
UNARY: dict[str, Callable[[Value], Value]] = {
    "-": lambda value: -value,
    "floor": floor,
    "ceil": ceil,
    "round": lambda value: (2 * value + 1) // 2,
    "trunc": trunc,
    "abs": lambda value: max(value, -value),
}


def final_rounding(dialect: str | None) -> str:
    """The function that makes the total a whole number."""
    return "trunc" if dialect == "avrae" else "floor"


def hull(*spans: Span) -> Span:
    return min(span[0] for span in spans), max(span[1] for span in spans)


def unary_span(name: str, span: Span) -> Span:
    """Where the function's result lies when its argument lies in `span`."""
    low, high = span
    results = [UNARY[name](value) for value in ((low, 0, high) if low < 0 < high else span)]
    return min(results), max(results)


def binary_span(name: str, left: Span, right: Span) -> Span:
    """Where the operator's result lies when its operands lie in `left` and `right`."""
    if name in ("==", "!=") and left[0] <= right[1] and right[0] <= left[1] and len({*left, *right}) > 1:
        return 0, 1
    ends: tuple[Value, ...] = right
    if name in ("/", "//") and right[0] <= 0 <= right[1] and any(right):
        ends = tuple(end for end in (*right, max(right[0], -1), min(right[1], 1)) if end)
    results = [BINARY[name](one, other) for one in left for other in ends]
    return max(min(results), -ENDLESS), min(max(results), ENDLESS)
