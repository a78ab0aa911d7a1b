"""A formula to which effects and features may have added, without a branch for each."""

from collections.abc import Iterable
from typing import Any

from thwack.dice.formula import Formula

Piece = tuple[Any, Formula]
"""Whether it is there, and a plain formula."""


class Varying(Formula):
    """Whatever it cannot answer for all its pieces at once, it answers for those that are there on this path."""

    __slots__ = ("pieces",)
    pieces: tuple[Piece, ...]

    def __init__(self, pieces: Iterable[Piece]) -> None:
        object.__setattr__(self, "pieces", tuple(pieces))

    def _on_this_path(self) -> Formula:
        return sum((formula for is_there, formula in self.pieces if is_there), Formula())

    def __getattr__(self, name: str) -> Any:
        if name in ("flat", "count"):
            return sum(is_there * getattr(formula, name) for is_there, formula in self.pieces)
        return getattr(self._on_this_path(), name)

    def __hash__(self) -> int:
        raise TypeError("a formula that effects add to cannot be a key, as in a cache")

    def __eq__(self, other: object) -> bool:
        return self._on_this_path() == other

    def __str__(self) -> str:
        return str(self._on_this_path())

    def __add__(self, other: Formula) -> Formula:
        return Varying((*self.pieces, *pieces_of(other)))

    def __radd__(self, other: Formula) -> Formula:
        return Varying((*pieces_of(other), *self.pieces))

    @property
    def is_there(self) -> Any:
        return sum(is_there for is_there, _ in self.pieces) > 0

    @property
    def labels(self) -> list[str]:
        return [label for is_there, formula in self.pieces if formula.labels and is_there for label in formula.labels]

    @property
    def dice(self) -> Formula:
        rolled = [(is_there, formula.dice) for is_there, formula in self.pieces if formula.count]
        if all(is_there is True for is_there, _ in rolled):
            return sum((formula for _, formula in rolled), Formula())
        return Varying(rolled)

    def dice_terms(self) -> list[Formula]:
        terms = ((is_there, term) for is_there, formula in self.pieces for term in formula.dice_terms())
        return [term if is_there is True else Varying([(is_there, term)]) for is_there, term in terms]

    def times(self, n: int) -> Formula:
        flat = [(is_there, Formula(flat=formula.flat)) for is_there, formula in self.pieces if formula.flat]
        return Varying((*pieces_of(self.dice) * int(n), *flat))

    @property
    def minimum(self) -> Any:
        return self._bound("minimum")

    @property
    def maximum(self) -> Any:
        return self._bound("maximum")

    def _bound(self, name: str) -> Any:
        if any(getattr(formula, name) is None for _, formula in self.pieces):
            return getattr(self._on_this_path(), name)
        return sum(is_there * getattr(formula, name) for is_there, formula in self.pieces)


def pieces_of(formula: Formula) -> tuple[Piece, ...]:
    return formula.pieces if isinstance(formula, Varying) else ((True, formula),)
