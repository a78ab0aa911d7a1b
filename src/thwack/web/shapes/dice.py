"""A roll, and an expression's odds."""

from thwack.web.shapes.base import Chance, Shape, about, sometimes


class Die(Shape):
    faces: list[int] = about("Each face that it showed, if it was rerolled or compounded.")
    value: int
    kept: bool
    marks: list[str]


class Pool(Shape):
    notation: str
    label: str | None
    dice: list[Die]


class Expressed(Shape):
    expression: str
    reading: str = about("The expression in words.")


class RollResult(Expressed):
    total: int
    comment: str
    faces: list[int] = about("Every face, in the order that `dice` takes them.")
    pools: list[Pool]
    text: str = about("The roll as the terminal shows it.")


class Distribution(Expressed):
    mean: float
    sd: float
    median: int
    min: int | None = about("Null if there is no lowest total.")
    max: int | None = about("Null if there is no highest total.")
    truncated: Chance = about("The chance of the totals that `pmf` leaves out.")
    pmf: dict[str, Chance] = about("The chance of each total.")
    exact_mean: str | None = sometimes("With `exact`, the mean as a fraction.")
    fractions: dict[str, str] = sometimes("With `exact`, the chance of each total as a fraction.")
