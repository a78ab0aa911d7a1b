"""Adding up how fights ended, from the rows of figures that they leave."""

import math
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, fields
from functools import partial, reduce
from operator import add
from typing import TypeVar

import numpy as np

from thwack.engine.batch.column import Array
from thwack.simulation import rounds
from thwack.simulation.battle import BattlePlan
from thwack.simulation.setting_out import tallies_of
from thwack.simulation.simulator import Simulator, key_of
from thwack.simulation.workers import Job, Workers

T = TypeVar("T")

DRAW = -1
FIGHTS_CHARTED = 2_000
FEWEST_IN_A_PART = 2_000
"""Fewer fights than this are not worth sharing out."""
PARTS_FOR_EACH_THREAD = 4
MOST_IN_A_PART = 2_000_000


class Figures:
    """Rows of figures, or their sum, by what each means. The last axis is the row."""

    def __init__(self, plan: BattlePlan, rows: Array) -> None:
        sides, first = len(plan.battle.sides), rounds.OF_SIDES + len(plan.battle.sides) * rounds.PER_SIDE
        self.rows, self._sides, self._first = rows, sides, first
        self._tallies = first + len(plan.creatures) * rounds.PER_CREATURE

    def of_sides(self, figure: int) -> Array:
        return self.rows[..., rounds.OF_SIDES + figure : self._first : rounds.PER_SIDE]

    def of_creatures(self, figure: int) -> Array:
        return self.rows[..., self._first + figure : self._tallies : rounds.PER_CREATURE]

    @property
    def tallies(self) -> Array:
        """And after them, any chart."""
        return self.rows[..., self._tallies :]

    @property
    def strength_lost(self) -> Array:
        """Each side's lie together, since NumPy is slow along an axis of two or three."""
        lost: Array = np.subtract(self.of_sides(rounds.BEFORE), self.of_sides(rounds.AFTER), order="F").clip(0)
        return lost


@dataclass(frozen=True, eq=False)
class Totals:
    """Sums over fights. They are whole numbers, so the order of adding them up changes nothing."""

    firsts: dict[int, int]
    """The number of the first fight that each side won, and of the first draw."""
    strength: Array
    """By round, side and fight, for those of the fights that are charted."""
    lengths: Counter[int]
    slow: Counter[str]
    """The fights that were played the ordinary way, by the reason."""
    wins: Array
    strength_lost: Array
    strength_lost_squared: Array
    figures: Array

    def __add__(self, other: "Totals") -> "Totals":
        """`other` holds later fights."""
        sums = (getattr(self, field.name) + getattr(other, field.name) for field in fields(self)[2:])
        strength = np.concatenate([self.strength, other.strength], axis=2) if other.strength.size else self.strength
        return Totals(other.firsts | self.firsts, strength, *sums)


def totals_of(simulator: Simulator, workers: Workers, seed: int, fights: range) -> Totals:
    return in_batches(partial(_fight_out, simulator, key_of(seed)), simulator, fights, workers)


def in_batches(
    work: Callable[[range, Callable[[int], None]], T], simulator: Simulator, fights: range, workers: Workers
) -> T:
    """The sum of `work(some_fights, report)` over enough batches to go round."""
    if not workers.is_a_cluster:
        simulator.get_ready()
    wanted = min(workers.at_once * PARTS_FOR_EACH_THREAD, len(fights) // FEWEST_IN_A_PART) if workers.at_once > 1 else 1
    size = min(math.ceil(len(fights) / max(wanted, 1)), MOST_IN_A_PART)
    parts = [fights[start : start + size] for start in range(0, len(fights), size)]
    total: T = reduce(add, workers.run([Job(partial(work, part), len(part)) for part in parts]))
    return total


def _fight_out(simulator: Simulator, key: int, fights: range, report: Callable[[int], None]) -> Totals:
    plan, slow, totals, done = simulator.stages[0].plan, Counter[str](), list[Totals](), 0
    charted, tallies = max(FIGHTS_CHARTED - fights.start, 0), len(tallies_of(plan))
    for some, charts in ((fights[:charted], True), (fights[charted:], False)):
        for rows in simulator.rows(key, some, slow, charts=charts) if some else ():
            totals = [reduce(add, [*totals, _totals(plan, rows[:, 0], fights.start + done, tallies)])]
            report(done := done + len(rows))
    totals[0].slow.update(slow)
    return totals[0]


def _totals(plan: BattlePlan, rows: Array, first: int, tallies: int) -> Totals:
    figures, winners, sides = Figures(plan, rows), rows[:, rounds.WINNER], len(plan.battle.sides)
    lengths = np.bincount(rows[:, rounds.ROUNDS])
    endings = np.bincount(winners - DRAW, minlength=sides + 1)
    lost, chart = figures.strength_lost, figures.tallies[:, tallies:]
    strength = chart.reshape(len(rows), -1, sides).transpose(1, 2, 0)
    if chart.size:  # A fight that is over stays as it ended.
        is_over = np.arange(len(strength))[:, None, None] >= rows[:, rounds.ROUNDS]
        strength = np.where(is_over, figures.of_sides(rounds.AFTER).T, strength)
    return Totals(
        firsts={int(side): first + int((winners == side).argmax()) + 1 for side in endings.nonzero()[0] + DRAW},
        strength=strength,
        lengths=Counter({int(length): int(lengths[length]) for length in lengths.nonzero()[0]}),
        slow=Counter(),
        wins=endings[1:],
        strength_lost=lost.sum(axis=0),
        strength_lost_squared=(lost * lost).sum(axis=0),
        figures=rows[:, : rows.shape[1] - chart.shape[1]].sum(axis=0).astype(object),  # The sum may pass 64 bits.
    )
