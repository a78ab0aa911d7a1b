"""The lab's results."""

from typing import Annotated, Any

from thwack.engine import BookRating
from thwack.lab import days
from thwack.simulation import results
from thwack.simulation.intervals import Interval
from thwack.web.shapes.attacks import LeftOut
from thwack.web.shapes.base import Chance, Shape, Table, about, shape_like, shape_of, sometimes
from thwack.web.shapes.systems import Roster

Side: Any = shape_of(results.SideResult)
Creature: Any = shape_of(results.CreatureResult)
Length: Any = shape_of(results.Length)
WhatIf: Any = shape_of(results.WhatIf)
Rating: Any = shape_of(BookRating)
Encounter: Any = shape_of(days.Encounter)
FocusedSide: Any = shape_like(results.SideResult, "FocusedSide", strength=None)

Readings = Annotated[
    dict[str, float | None],
    about("Each measure, and beside a sampled one its 95% interval as `NAME_low` and `NAME_high`. Null is endless."),
]
Slow = Annotated[dict[str, int], about("How many fights were played the slow way, by the reason.")]
Tactics = Annotated[dict[str, list[str]], about("What each creature was played by.")]


class Sampled(Shape):
    headline: str = about("The answer in one line.")
    trials: int
    seed: int = about("Ask again with it for the same answer.")


class Focused(Shape):
    """The first fights again, with the party's foes all attacking the weakest."""

    trials: int
    sides: list[FocusedSide]


class Field(Shape):
    """In squares."""

    length: int
    width: int
    apart: int
    ceiling: int
    square: int = about("Its size, in the game's `unit`.")
    unit: str


class Simulation(Sampled):
    sides: list[Side]
    party: str | None = about("The players' side.")
    draw: Chance
    draw_interval: Interval
    draw_example: int | None = about("The number of a fight that was drawn, to replay.")
    round_limit: int
    rounds: Length
    creatures: list[Creature]
    focused: Focused | None
    what_ifs: list[WhatIf]
    field: Field | None
    quiet_draws: Chance = about("The share of fights that were drawn because nobody could attack anybody.")
    slow: Slow
    rating: Rating | None


class FocusedDay(Shape):
    """The first days again, with the party's foes all attacking the weakest."""

    trials: int
    through: Chance
    loses_someone: Chance
    death: Chance
    wipe: Chance
    breaks_at: int | None


class DayResult(Sampled):
    through: Chance = about("The share of days on which the party wins every fight.")
    interval: Interval
    loses_someone: Chance
    slow: Slow
    death: Chance
    wipe: Chance
    breaks_at: int | None = about("The number of the encounter that most often ends the day.")
    encounters: list[Encounter]
    focused: FocusedDay | None
    what_ifs: list[WhatIf]


class Goal(Shape):
    measure: str
    relation: str
    number: float


class Proposal(Shape):
    number: int
    name: str
    foes: dict[str, int] = about("How many of each.")
    met: bool
    verdict: str
    rating: Rating | None
    seed: int
    tactics: Tactics
    not_played: dict[str, list[str]]
    measures: Readings
    focused: Readings | None = about("With the foes all attacking the weakest.")
    what_ifs: list[WhatIf] = about("In the open, under focused fire and at close quarters, with the same tactics.")
    warnings: list[str] = about("A sentence for each of those that is much worse for the party.")
    roster: Roster


class Proposals(Sampled):
    goal: str
    conditions: list[Goal]
    tried: int = about("How many encounters were tried.")
    proposals: list[Proposal]
    closest: Proposal | None = about("If none meets the goal.")


class Measure(Shape):
    name: str
    label: str
    is_chance: bool


class Measured(Shape):
    measures: list[Measure]
    notes: list[str]
    attacker: str = sometimes("For a question about an attack.")
    attacks: list[str] = sometimes("For a question about an attack.")
    targets: list[str] = sometimes("For a question about an attack.")
    left_out: list[LeftOut] = sometimes("The features that do not count in a question about an attack.")
    sides: list[str] = sometimes("For a question about a battle.")
    trials: int = sometimes("For a question about a battle.")
    seed: int = sometimes("For a question about a battle.")


class Ranked(Shape):
    target: str
    rank: int
    option: str
    attack: str
    changes: Table
    measures: Readings


class Comparison(Measured):
    headline: str
    by: str = about("The measure that ranks them.")
    best: dict[str, list[str]] = about("The best options against each target.")
    rows: list[Ranked]


class Axis(Shape):
    field: str
    values: list[Any]
    along: Any = sometimes("What changes together with the field.")


class Cell(Shape):
    values: Table
    measures: Readings


class SweepResult(Measured):
    title: str
    axes: list[Axis]
    cells: list[Cell]


class Tried(Shape):
    value: Any
    along: Table = sometimes("What changes together with the field.")
    measures: Readings
    trials: int = sometimes("For a question about a battle.")


class Tuning(Measured):
    headline: str
    title: str
    field: str
    goal: Goal
    met: bool
    value: Any = about("Null if no value meets the goal.")
    changes: Table | None = about("What to `set` for that value.")
    closest: Tried
    tried: list[Tried]


ANSWERS: dict[str, type[Shape]] = {
    "simulate": Simulation,
    "day": DayResult,
    "build": Proposals,
    "compare": Comparison,
    "sweep": SweepResult,
    "tune": Tuning,
}
