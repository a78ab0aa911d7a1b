"""The round: initiative, whose turn is next, and when the fight is over.

The tracker and battles both go by these. Those that take a `fight` are translated for compiled battles, so they keep
to the small part of Python that `engine/recording/translating.py` reads.
"""

from typing import Any, Final, Protocol

from thwack.engine.fields.kinds import THOUSANDTHS
from thwack.engine.rules.creature import Creature
from thwack.engine.rules.system import System
from thwack.engine.rules.table import NOBODY, Table

NO_SCORE: Final = -(2**40)
LOTS: Final = 2**22


class Order(Protocol):
    """Creatures are known by numbers."""

    size: int
    order: list[int]
    had_turn: list[int]
    round: int
    place: int
    """How far down the order this round has come."""


class Sides(Protocol):
    side: list[int]
    scenery: list[int]
    standing: list[int]
    standing_on_side: list[int]
    sides_standing: int


def roll_initiative(table: Table[Any], creature: Creature, system: System) -> int | None:
    """Its score in thousandths, or None if it has no initiative."""
    if (given := creature.common.initiative) is None:
        return None
    formula = given.formula
    if given.is_bonus and system.initiative_die is not None:
        formula = system.initiative_die + formula
    whole = system.initiative(table, creature, formula) if formula.count else formula.flat
    return whole * THOUSANDTHS + given.thousandths


def rank(fight: object, score: int, lot: int) -> int:
    """The highest goes first. Those with NO_SCORE come last, and a tie falls by a lot, which is less than LOTS."""
    return min(max(score, NO_SCORE), -NO_SCORE) * LOTS + lot


def next_to_go(fight: Order) -> int:
    """The highest who has not had a turn in this round, whether or not it is standing. With none, NOBODY."""
    while fight.place < fight.size:
        who = fight.order[fight.place]
        fight.place += 1
        if not fight.had_turn[who]:
            return who
    return NOBODY


def begin_round(fight: Order) -> None:
    fight.round, fight.place = fight.round + 1, 0
    for who in range(fight.size):
        fight.had_turn[who] = 0


def change_standing(fight: Sides, who: int, stands: int) -> None:
    """Scenery wins nothing by standing."""
    change, side = stands - fight.standing[who], fight.side[who]
    fight.standing[who] = stands
    if not fight.scenery[who]:
        fight.sides_standing -= fight.standing_on_side[side] > 0
        fight.standing_on_side[side] += change
        fight.sides_standing += fight.standing_on_side[side] > 0


def is_over(fight: Sides) -> bool:
    """A fight is over the moment that only one side has anyone standing."""
    return fight.sides_standing <= 1
