"""A number in many worlds at once, which a rule cannot tell from an int."""

import math
import operator
from collections.abc import Callable
from fractions import Fraction
from functools import partial
from numbers import Integral
from typing import Any, NoReturn, Protocol

import numpy as np
from numpy.typing import NDArray

from thwack.engine.rules.table import ManyValued
from thwack.errors import LimitError

Array = NDArray[Any]
Bounds = Callable[[int, int, int, int], tuple[int, int]]

LARGEST = 2**62
OPERATIONS: dict[Any, str] = {}
"""The name of the operator that each function in a recipe stands for."""


class Context(Protocol):
    """The run that a column belongs to."""

    memo: dict[tuple[Any, ...], Any]

    def decide(self, condition: "Column") -> bool: ...
    def single_out(self, column: "Column") -> int: ...
    def make_room(self, a: Array, b: Array) -> None: ...
    def stop(self, error: BaseException) -> NoReturn: ...
    def either(self, flag: "Column", yes: Any, no: Any) -> Any: ...
    def only_if(self, flag: "Column", formula: Any) -> Any: ...


class Column(ManyValued):
    """Worlds are laid out on axes: the last for the rows of the batch, and one before it for each roll.

    A column spans only the `axes` that it depends on, and NumPy broadcasts the rest. Its array is worked out
    only if something looks at it. Its bounds are always known: they settle many comparisons unaided, and
    rule out overflow.
    """

    __slots__ = ("axes", "context", "flag", "high", "low", "recipe", "worked_out")
    worked_out: Any
    """Its array, or in a recording its text, once that is known."""
    recipe: tuple[Any, ...]

    def __init__(
        self, context: Context, axes: int, low: int, high: int, flag: bool, source: Array | tuple[Any, ...]
    ) -> None:
        """`source` is the array, or a function and its arguments."""
        self.context, self.axes, self.flag = context, axes, flag
        self.low, self.high = low, high
        self.worked_out, self.recipe = (None, source) if isinstance(source, tuple) else (source, ())

    def array(self) -> Array:
        if self.worked_out is None:
            function, a, b = self.recipe
            if type(a) is Column and type(b) is Column and a.axes != b.axes:
                self.context.make_room(a.array(), b.array())
            a = a.array() if type(a) is Column else a
            b = b.array() if type(b) is Column else b
            self.worked_out = function(a, b)
        array: Array = self.worked_out
        return array

    def value(self) -> Any:
        """Its plain value, in those worlds that share one. The rule runs again for each of the others."""
        return self.context.decide(self) if self.flag else self.context.single_out(self)

    def as_flag(self) -> Any:
        """It as a flag."""
        return self if self.flag else operator.ne(self, 0)

    def either(self, yes: Any, no: Any) -> Any:
        flag = self.as_flag()
        return self.context.either(flag, yes, no) if type(flag) is Column else yes if flag else no

    def only_if(self, formula: Any) -> Any:
        return self.context.only_if(self, formula)

    def __bool__(self) -> bool:
        condition = self.as_flag()
        return self.context.decide(condition) if isinstance(condition, Column) else condition

    def __index__(self) -> int:
        return int(self.value())

    def __float__(self) -> float:
        return float(self.value())

    def __hash__(self) -> int:
        return hash(self.value())

    def __format__(self, spec: str) -> str:
        return format(self.value(), spec)

    def __str__(self) -> str:
        return str(self.value())

    def __repr__(self) -> str:
        return f"<from {self.low} to {self.high} in many worlds>"

    def __round__(self, digits: int | None = None) -> Any:
        return self if digits is None else round(self.value(), digits)

    def __neg__(self) -> Any:
        return operator.sub(0, self)

    def __invert__(self) -> Any:
        return operator.sub(-1, self)

    def __pos__(self) -> Any:
        return operator.add(0, self)

    def __abs__(self) -> Any:
        return self.higher(-self)

    def __divmod__(self, other: Any) -> tuple[Any, Any]:
        return operator.floordiv(self, other), operator.mod(self, other)

    def __rdivmod__(self, other: Any) -> tuple[Any, Any]:
        return operator.floordiv(other, self), operator.mod(other, self)

    def __getattr__(self, name: str) -> Any:
        """Whatever else an int has, such as `numerator` and `bit_length`."""
        if name.startswith("_") or not hasattr(int, name):
            raise AttributeError(f"'int' object has no attribute {name!r}")
        return getattr(self.value(), name)

    __floor__ = __ceil__ = __trunc__ = __pos__


def array_of(value: Any) -> Any:
    return value.array() if type(value) is Column else value


def _plainly(plain: Callable[[Any, Any], Any], a: Any, b: Any) -> Any:
    """What columns have no way to do at once is done for each value in turn: slower, and as right."""
    return plain(a.value() if type(a) is Column else a, b.value() if type(b) is Column else b)


def _define(
    plain: Callable[[Any, Any], Any],
    function: Callable[[Any, Any], Array] | None = None,
    bounds: Bounds | None = None,
    *,
    flag: bool = False,
    accepts: Callable[[Any, Any], bool] | None = None,
    neutral: int | None = None,
    round_to: Callable[[Any], int] | None = None,
) -> tuple[Any, Any]:
    """An operator for columns, and its reflection. With the `neutral` number, it changes nothing."""
    OPERATIONS[function] = plain.__name__

    def combine(context: Context, a: Any, b: Any) -> Any:
        a_low, a_high, a_axes = (a.low, a.high, a.axes) if type(a) is Column else (a, a, 0)
        b_low, b_high, b_axes = (b.low, b.high, b.axes) if type(b) is Column else (b, b, 0)
        assert bounds
        low, high = bounds(a_low, a_high, b_low, b_high)
        if low == high:
            return bool(low) if flag else int(low)
        if (plain is max or plain is min) and (a_low >= b_high or b_low >= a_high):  # It is always the same one.
            same = a if (a_low >= b_high) == (plain is max) else b
            if not same.flag:
                return same
        if min(low, a_low, b_low) < -LARGEST or max(high, a_high, b_high) > LARGEST:
            context.stop(LimitError("A number in this attack could pass 2^62, the limit for odds and simulation."))
        return Column(context, a_axes | b_axes, int(low), int(high), flag, (function, a, b))

    def method(reflected: bool) -> Callable[[Column, Any], Any]:
        changes_nothing = None if reflected and plain is operator.sub else neutral

        def apply(self: Column, other: Any) -> Any:
            kind = type(other)
            if kind is int or kind is bool:
                if other == changes_nothing and self.flag == flag:
                    return self
                key: tuple[Any, ...] = apply, id(self), other
            elif kind is Column:
                key = apply, id(self), id(other), None
            elif isinstance(other, ManyValued):  # Bookkeeping that is left out absorbs whatever meets it.
                return other
            elif round_to and isinstance(other, float | Fraction) and math.isfinite(other):
                return apply(self, round_to(other))
            elif isinstance(other, int):
                return apply(self, int(other))
            else:
                return _plainly(plain, other, self) if reflected else _plainly(plain, self, other)
            # A rule that runs again asks for the same sums again, and gets the same columns.
            if (known := self.context.memo.get(key)) is None:
                a, b = (other, self) if reflected else (self, other)
                if not function or (accepts and not accepts(a, b)):
                    return _plainly(plain, a, b)
                known = self.context.memo[key] = combine(self.context, a, b), self, other
            return known[0]

        return apply

    return method(False), method(True)


def _whole(ufunc: np.ufunc) -> Callable[[Any, Any], Array]:
    # NumPy would add two flags as a flag.
    return partial(ufunc, dtype=np.int64)


ADD, SUBTRACT = _whole(np.add), _whole(np.subtract)


def _corners(plain: Callable[[int, int], int]) -> Bounds:
    def bounds(a_low: int, a_high: int, b_low: int, b_high: int) -> tuple[int, int]:
        corners = plain(a_low, b_low), plain(a_low, b_high), plain(a_high, b_low), plain(a_high, b_high)
        return min(corners), max(corners)

    return bounds


def _both_flags(a: Any, b: Any) -> bool:
    return (a.flag if type(a) is Column else type(a) is bool) and (b.flag if type(b) is Column else type(b) is bool)


def _positive_divisor(a: Any, b: Any) -> bool:
    return bool((b.low if type(b) is Column else b) > 0)


# In these bounds a and A are the lowest and highest of one operand, and b and B of the other.
_OPERATORS = {
    "add": _define(operator.add, ADD, lambda a, A, b, B: (a + b, A + B), neutral=0),
    "sub": _define(operator.sub, SUBTRACT, lambda a, A, b, B: (a - B, A - b), neutral=0),
    "mul": _define(operator.mul, _whole(np.multiply), _corners(operator.mul), neutral=1),
    "floordiv": _define(
        operator.floordiv, _whole(np.floor_divide), _corners(operator.floordiv), accepts=_positive_divisor
    ),
    "mod": _define(operator.mod, _whole(np.mod), lambda a, A, b, B: (0, B - 1), accepts=_positive_divisor),
    "and": _define(
        operator.and_, np.logical_and, lambda a, A, b, B: (a & b, A & B), flag=True, accepts=_both_flags, neutral=True
    ),
    "or": _define(
        operator.or_, np.logical_or, lambda a, A, b, B: (a | b, A | B), flag=True, accepts=_both_flags, neutral=False
    ),
    **{name: _define(getattr(operator, name)) for name in ("xor", "truediv", "pow", "lshift", "rshift")},
}
_METHODS = {
    **{f"__{name}__": forward for name, (forward, _) in _OPERATORS.items()},
    **{f"__r{name}__": reflected for name, (_, reflected) in _OPERATORS.items()},
    "__lt__": _define(operator.lt, np.less, lambda a, A, b, B: (b > A, a < B), flag=True, round_to=math.ceil)[0],
    "__ge__": _define(
        operator.ge, np.greater_equal, lambda a, A, b, B: (a >= B, b <= A), flag=True, round_to=math.ceil
    )[0],
    "__gt__": _define(operator.gt, np.greater, lambda a, A, b, B: (a > B, b < A), flag=True, round_to=math.floor)[0],
    "__le__": _define(operator.le, np.less_equal, lambda a, A, b, B: (b >= A, a <= B), flag=True, round_to=math.floor)[
        0
    ],
    "__eq__": _define(operator.eq, np.equal, lambda a, A, b, B: (0, a <= B and b <= A), flag=True)[0],
    "__ne__": _define(operator.ne, np.not_equal, lambda a, A, b, B: (a > B or b > A, 1), flag=True)[0],
    "higher": _define(max, _whole(np.maximum), lambda a, A, b, B: (max(a, b), max(A, B)))[0],
    "lower": _define(min, _whole(np.minimum), lambda a, A, b, B: (min(a, b), min(A, B)))[0],
}


OPERATOR_NAMES = tuple(_METHODS)
for _name, _method in _METHODS.items():
    setattr(Column, _name, _method)
Integral.register(Column)  # So that `Fraction` takes it.
