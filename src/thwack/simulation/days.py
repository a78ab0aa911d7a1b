"""Many adventuring days: one party, carried from each fight to the next as it stands."""

from collections import Counter
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from thwack.simulation import rounds
from thwack.simulation.setting_out import tallies_of
from thwack.simulation.simulator import Simulator, key_of
from thwack.simulation.totals import Figures, in_batches
from thwack.simulation.workers import Workers

PARTY = 0
"""The party is the first side of every battle, so its members keep their places."""

DayTotals = Counter[tuple[Any, ...]]
"""Sums over days. A key is an encounter's place in the day, the name of a figure, and any creature and counter."""


def play_days(simulator: Simulator, seed: int, days: int, workers: Workers) -> DayTotals:
    return in_batches(partial(_totals, simulator, key_of(seed)), simulator, range(days), workers)


def _totals(simulator: Simulator, key: int, days: range, report: Callable[[int], None]) -> DayTotals:
    totals, slow, done = DayTotals(), Counter[str](), 0
    tallies = [tallies_of(stage.plan) for stage in simulator.stages]
    party = simulator.stages[0].plan.battle.sides[PARTY].members
    for rows in simulator.rows(key, days, slow):
        # These carry on from each encounter to the next, and stay as they are once a day has broken.
        death, loses = np.zeros((2, len(rows)), bool)
        dead = np.zeros((len(rows), len(party)), bool)
        for number, (plan, _) in enumerate(simulator.stages):
            reached = rows[:, number, rounds.REACHED] == 1
            figures = Figures(plan, rows[reached, number])
            death[reached] = figures.of_sides(rounds.DEATH)[:, PARTY]
            loses[reached] |= figures.of_sides(rounds.LOSES_SOMEONE)[:, PARTY] == 1
            dead[reached] = figures.of_creatures(rounds.LIVES)[:, : len(party)] == 0
            sums = Figures(plan, figures.rows.sum(axis=0))
            found: dict[tuple[Any, ...], Any] = {
                ("reached",): reached.sum(),
                ("won",): (figures.rows[:, rounds.WINNER] == PARTY).sum(),
                ("wipe",): reached.sum() - sums.of_sides(rounds.SIDE_STANDS)[PARTY],
                ("death",): death.sum(),
                ("loses_someone",): (loses | death).sum(),
                ("rounds",): sums.rows[rounds.ROUNDS],
                ("before",): sums.of_sides(rounds.BEFORE)[PARTY],
                ("after",): sums.of_sides(rounds.AFTER)[PARTY],
                **{("hp", place): sums.of_creatures(rounds.LEFT)[place] for place in party},
                **{("dead", place): dead[:, place].sum() for place in party},
            }
            found |= {("used", one.place, one.key): n for one, n in zip(tallies[number], sums.tallies, strict=False)}
            totals.update({(number, *name): int(total) for name, total in found.items()})
        report(done := done + len(rows))
    totals.update({("slow", reason): times for reason, times in slow.items()})
    return totals
