"""What a rule may use: the table that rolls its dice and hears its reasons, and a few plain helpers.

A rule is ordinary Python. In play its numbers are ints. For odds and simulation each stands for that number
in many worlds at once, and an `if` that they disagree on runs the rule again for the other answer.
"""

from collections.abc import Callable, Sequence
from functools import wraps
from typing import Any, Concatenate, Generic, ParamSpec, TypeVar, overload

from thwack.dice.formula import Formula
from thwack.engine.rolls import Roll, Total
from thwack.errors import RuleError

H = TypeVar("H")
T = TypeVar("T")
P = ParamSpec("P")


class Table(Generic[H]):
    """Where a rule is played. What runs the rule decides what a roll is."""

    house: H

    @overload
    def roll(self, name: str, dice: Formula) -> int: ...
    @overload
    def roll(self, name: str, dice: Roll[T]) -> T: ...
    def roll(self, name: str, dice: Formula | Roll[Any]) -> Any:
        """Ask for the roll that players know as `name`. A formula gives its total, flat part included."""
        if isinstance(dice, Roll):
            return self._roll(name, dice)
        rolled = self._roll(name, Total(dice.dice))
        return rolled + dice.flat if dice.flat else rolled

    def explain(
        self,
        rule: str,
        text: Callable[[], str],
        *,
        when: object = True,
        ruling: object = False,
        house: str = "",
        secret: bool = False,
    ) -> None:
        """Give the reason for a step, `when` it changed something.

        `text` is called only if someone reads it, and no step is shown if it is empty.
        Say if a `ruling` of ours, or which `house` rule, decided
        the step, and whether it is a `secret` from players.
        """

    def shown(self, name: str, written: str = "") -> str:
        """The latest roll of this name and its faces, `2d8 [4, 7]`, for explanations only.

        `written` replaces the `2d8`, where a game has its own way to write it.
        """
        raise RuleError("A rule may look at a roll's faces only inside an explanation.")

    def faces(self, name: str) -> Sequence[int]:
        """The faces of the latest roll of this name. For explanations only."""
        raise RuleError("A rule may look at a roll's faces only inside an explanation.")

    def _roll(self, name: str, dice: Roll[T]) -> T:
        raise NotImplementedError

    def _stage(self, rule: Callable[..., T], args: tuple[Any, ...], kwargs: dict[str, Any]) -> T:
        return rule(self, *args, **kwargs)

    def _bookkeeping(self, rule: Callable[..., T], args: tuple[Any, ...], kwargs: dict[str, Any]) -> T:
        return rule(self, *args, **kwargs)


def stage(rule: Callable[Concatenate[Table[H], P], T]) -> Callable[Concatenate[Table[H], P], T]:
    """Mark a part of a rule whose dice matter only through what it returns: a value, or a tuple of them.

    It changes no answer. Odds merge the worlds that return the same, so that the costs of successive rolls
    add and do not multiply.
    """

    @wraps(rule)
    def run(table: Table[H], /, *args: P.args, **kwargs: P.kwargs) -> T:
        return table._stage(rule, args, kwargs)

    return run


def bookkeeping(rule: Callable[Concatenate[Table[H], P], T]) -> Callable[Concatenate[Table[H], P], T]:
    """Mark a part of a rule whose result is reported but never decides who drops.

    Rounds to drop and simulation skip it, and raise an error if a rule does lean on its result.
    """

    @wraps(rule)
    def run(table: Table[H], /, *args: P.args, **kwargs: P.kwargs) -> T:
        return table._bookkeeping(rule, args, kwargs)

    return run


class Many:
    """A number in many worlds at once."""

    __slots__ = ()

    def higher(self, other: Any) -> Any:
        raise NotImplementedError

    def lower(self, other: Any) -> Any:
        raise NotImplementedError


def higher(a: int, b: int) -> int:
    """`max`, in one step for all worlds. The builtin gives the same answers, more slowly."""
    many: Any = a if isinstance(a, Many) else b
    result: int = many.higher(b if many is a else a) if isinstance(many, Many) else max(a, b)
    return result


def lower(a: int, b: int) -> int:
    """`min`, in one step for all worlds. The builtin gives the same answers, more slowly."""
    many: Any = a if isinstance(a, Many) else b
    result: int = many.lower(b if many is a else a) if isinstance(many, Many) else min(a, b)
    return result
