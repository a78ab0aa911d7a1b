"""A rule system's formula: a sum of dice terms and whole numbers, such as `2d8+3`."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import cached_property, lru_cache
from typing import TYPE_CHECKING, cast

from thwack.dice.limits import check_amount, check_throws
from thwack.dice.parser import parse
from thwack.dice.program import Program
from thwack.dice.tree import FUDGE, Call, Dice, Expression, Labelled, Node, Number, Operations
from thwack.dice.wording import spell
from thwack.errors import NotationError

if TYPE_CHECKING:
    from thwack.dice.exact.weights import Weights

# A sign, dice whose count and sides are plain numbers, and a label or None.
Term = tuple[str, Dice, str | None]
LabelledNumbers = tuple[tuple[int, str], ...]


class Formula:
    """Immutable. Make one with `parse_formula`."""

    flat: int
    count: int  # of the dice written
    plain: tuple[tuple[int, int], ...] | None  # each term's count and sides, if all are added and unmodified
    _terms: tuple[Term, ...]
    _labelled: LabelledNumbers  # the parts of `flat` that have labels
    _hash: int

    def __init__(self, terms: tuple[Term, ...] = (), flat: int = 0, labelled: LabelledNumbers = ()) -> None:
        sizes = cast("tuple[tuple[int, int], ...]", tuple(dice[:2] for _, dice, _ in terms))
        is_plain = all(sign == "+" and dice == Dice(*dice[:2]) and dice.sides != FUDGE for sign, dice, _ in terms)
        vars(self).update(flat=flat, count=sum(amount for amount, _ in sizes), plain=sizes if is_plain else None)
        vars(self).update(_terms=terms, _labelled=labelled, _hash=hash((terms, flat)))
        check_amount(self.count)

    def __setattr__(self, name: str, value: object) -> None:
        raise AttributeError("A formula cannot be changed.")

    def __reduce__(self) -> tuple[type[Formula], tuple[tuple[Term, ...], int, LabelledNumbers]]:
        return Formula, (self._terms, self.flat, self._labelled)

    def __hash__(self) -> int:
        return self._hash

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Formula) and self.__reduce__() == other.__reduce__()

    def __str__(self) -> str:
        return self._text

    @cached_property
    def _text(self) -> str:
        """A fight writes every creature's formulas each time that it saves one."""
        terms = (sign + spell(dice if label is None else Labelled(dice, label)) for sign, dice, label in self._terms)
        numbers = (f"{number:+}[{label}]" for number, label in self._labelled)
        rest = self.flat - sum(number for number, _ in self._labelled)
        return "".join([*terms, *numbers, f"{rest:+}" if rest else ""]).removeprefix("+") or "0"

    def __repr__(self) -> str:
        return f"parse_formula({str(self)!r})"

    def __add__(self, other: Formula) -> Formula:
        return Formula(self._terms + other._terms, self.flat + other.flat, self._labelled + other._labelled)

    @property
    def is_there(self) -> bool:
        """A recorded formula that an effect may add says whether it does."""
        return True

    @property
    def labels(self) -> list[str]:
        """The words in brackets, as in `1d8[piercing]+2[fire]`. They change no total."""
        return [label for _, _, label in self._terms if label] + [label for _, label in self._labelled]

    @cached_property
    def dice(self) -> Formula:
        """The same formula without its flat part."""
        return Formula(self._terms) if self.flat else self

    def dice_terms(self) -> list[Formula]:
        """Each dice term as a formula of its own, in order."""
        return [Formula((term,)) for term in self._terms]

    def times(self, n: int) -> Formula:
        """The dice terms rolled `n` times over, in order. The flat part stays as it is."""
        n = int(n)  # In a batch, a rule's number is not yet a plain one.
        if n < 0:
            raise NotationError(f"The dice of {self} cannot be rolled {n} times.")
        check_amount(self.count * n)
        if n and self.plain and len(self.plain) == 1:
            sign, dice, label = self._terms[0]
            return Formula(((sign, dice._replace(amount=self.count * n), label),), self.flat)
        return Formula(self._terms * n if self._terms else (), self.flat)

    def roll(self, draw: Callable[[int], int]) -> int:
        """The total, with `draw(sides)` giving each face in the order that a person rolls them.

        A Fudge die calls `draw(FUDGE)` and needs -1, 0 or 1. `faces_of(sides)` has the faces of any die.
        """
        if self.plain is not None:
            return self.flat + sum([draw(sides) for amount, sides in self.plain for _ in range(amount)])
        thrown = 0

        def throw(sides: int, amount: int) -> list[int]:
            nonlocal thrown
            thrown += amount
            check_throws(thrown)
            return [draw(sides) for _ in range(amount)]

        return self.flat + int(self._program.value(self._program.throw(throw)))

    @property
    def minimum(self) -> int | None:
        """The lowest total, or None if there is no limit."""
        return self._bounds[0]

    @property
    def maximum(self) -> int | None:
        """The highest total, or None if there is no limit."""
        return self._bounds[1]

    def chances(self, cutoff: float) -> tuple[list[int], list[float], float]:
        """Ascending totals, their chances, and the chance (at most `cutoff`) lost by cutting explosions short."""
        weights = _solved(self, cutoff)
        totals = sorted(weights.counts)
        chances = [weights.counts[total] / weights.total for total in totals]
        return [int(total) + self.flat for total in totals], chances, weights.missing / weights.total

    @property
    def _bounds(self) -> tuple[int | None, ...]:
        if self.plain is not None:
            return self.flat + self.count, self.flat + sum(amount * sides for amount, sides in self.plain)
        return tuple(None if bound is None else bound + self.flat for bound in _bounds_of(self.dice))

    @cached_property
    def _program(self) -> Program:
        return Program(Expression(self._tree()))

    def _tree(self) -> Node:
        """The dice terms as a syntax tree."""
        return Operations(Number(0), tuple((sign, dice) for sign, dice, _ in self._terms)) if self._terms else Number(0)


def _solved(formula: Formula, cutoff: float) -> Weights:
    from thwack.dice.exact.solver import solve

    return solve(formula._tree(), cutoff)


@lru_cache(maxsize=256)
def _bounds_of(formula: Formula) -> tuple[int | None, int | None]:
    return _solved(formula, cutoff=0.001).whole_bounds()  # the bounds are true wherever the cut is made


@lru_cache(maxsize=1024)
def parse_formula(text: str) -> Formula:
    """Read a formula. Unlike a roll it has no comment, which in a roster would hide a typing slip."""
    expression = parse(text, allow_comment=False)
    terms, flat, labelled = [], 0, []
    for sign, node, label in _summands(expression.root, "+", None):
        match node:
            case Number(digits, 0):
                flat += (number := digits if sign == "+" else -digits)
                labelled += [(number, label)] if label and number else []
            case Dice(int(amount), int()):
                terms += [(sign, node, label)] if amount else []
            case _:
                raise NotationError(
                    f"A formula is a sum of dice and whole numbers, such as 2d8+3, so it cannot hold {spell(node)!r}."
                )
    return Formula(tuple(terms), flat, tuple(labelled))


def _summands(node: Node, sign: str, label: str | None) -> Iterator[tuple[str, Node, str | None]]:
    opposite = "-" if sign == "+" else "+"
    match node:
        case Labelled():
            yield from _summands(node.node, sign, node.label)
        case Call("-", (operand,)):
            yield from _summands(operand, opposite, label)
        case Operations(first, rest) if rest[0][0] in ("+", "-"):
            for name, operand in (("+", first), *rest):
                yield from _summands(operand, sign if name == "+" else opposite, label)
        case _:
            yield sign, node, label
