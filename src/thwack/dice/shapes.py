"""What a roll and its odds hold as JSON. Each key is the attribute of that name, unless `to_dict` gives it."""

from typing import NotRequired, TypedDict


class DieShape(TypedDict):
    faces: list[int]
    """Each face that it showed, if it was rerolled or compounded."""
    value: int
    kept: bool
    marks: list[str]


class PoolShape(TypedDict):
    notation: str
    label: str | None
    dice: list[DieShape]


class RollShape(TypedDict):
    total: int
    expression: str
    comment: str
    reading: str
    """The expression in words."""
    faces: list[int]
    """Every face, in the order that `dice` takes them."""
    pools: list[PoolShape]
    text: str
    """The roll as the terminal shows it."""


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
