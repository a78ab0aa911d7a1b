"""What the lab's answers hold as JSON. Each key is the result's attribute of that name, unless `to_dict` gives it."""

from typing import Any, NotRequired, TypedDict

from thwack.engine import BookRating
from thwack.engine.odds.left_out import LeftOut
from thwack.simulation.results import Sampled
from thwack.simulation.what_ifs import WhatIf

Numbers = dict[str, float | None]


class Condition(TypedDict):
    measure: str
    relation: str
    number: float


class Proposed(TypedDict):
    number: int
    name: str
    foes: dict[str, int]
    """How many of each."""
    met: bool
    verdict: str
    rating: BookRating | None
    seed: int
    tactics: dict[str, list[str]]
    """What each creature was played by."""
    not_played: dict[str, list[str]]
    what_ifs: list[WhatIf]
    """In the open, under focused fire and at close quarters, with the same tactics."""
    warnings: list[str]
    """A sentence for each of those that is much worse for the party."""
    measures: Numbers
    """Each measure, and its 95% interval as `NAME_low` and `NAME_high`."""
    focused: Numbers | None
    """With the foes all attacking the weakest."""
    roster: dict[str, Any]
    """The party and these foes, as a roster's file would have them."""


class BuildShape(Sampled):
    goal: str
    conditions: list[Condition]
    tried: int
    """How many encounters were tried."""
    proposals: list[Proposed]
    closest: Proposed | None
    """If none meets the goal."""


class Label(TypedDict):
    name: str
    label: str
    is_chance: bool


class Measured(TypedDict):
    """A question about an attack has the first four keys, and one about a battle the next three."""

    attacker: NotRequired[str]
    attacks: NotRequired[list[str]]
    targets: NotRequired[list[str]]
    left_out: NotRequired[list[LeftOut]]
    """The features that do not count in it."""
    sides: NotRequired[list[str]]
    trials: NotRequired[int]
    seed: NotRequired[int]
    measures: list[Label]
    """Their values are by `name`, with a sampled one's 95% interval as `NAME_low` and `NAME_high`. Null is endless."""
    notes: list[str]


class RankedRow(TypedDict):
    target: str
    rank: int
    option: str
    attack: str
    changes: dict[str, Any]
    measures: Numbers


class ComparisonShape(Measured):
    headline: str
    by: str
    """The measure that ranks them."""
    best: dict[str, list[str]]
    """The best options against each target."""
    rows: list[RankedRow]


class Varied(TypedDict):
    field: str
    values: list[Any]
    along: NotRequired[Any]
    """What changes together with the field."""


class Measurement(TypedDict):
    values: dict[str, Any]
    measures: Numbers
    problem: NotRequired[str]
    """Why it has no measures."""


class SweepShape(Measured):
    title: str
    axes: list[Varied]
    cells: list[Measurement]


class Attempt(TypedDict):
    value: Any
    along: NotRequired[dict[str, Any]]
    """What changes together with the field."""
    measures: Numbers
    trials: NotRequired[int]
    """For a question about a battle."""


class TuningShape(Measured):
    headline: str
    title: str
    field: str
    goal: Condition
    met: bool
    value: Any
    """Null if no value meets the goal."""
    changes: dict[str, Any] | None
    """What to `set` for that value."""
    closest: Attempt
    tried: list[Attempt]
