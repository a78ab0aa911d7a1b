"""What many fights came to for each side and each creature."""

from itertools import accumulate
from typing import NamedTuple

import numpy as np

from thwack.engine import Attack
from thwack.engine.batch.column import Array
from thwack.simulation import describing, rounds
from thwack.simulation.battle import BattlePlan
from thwack.simulation.intervals import Interval, round_a_mean, wilson
from thwack.simulation.rounds import WHOLE
from thwack.simulation.setting_out import tallies_of
from thwack.simulation.totals import Figures, Totals

SPREAD = (10, 90)
"""The percentiles that a chart's band lies between."""


class Strength(NamedTuple):
    """The share of its health that a side has standing, at the start and after each round. A fight stays as it ends."""

    mean: list[float]
    low: list[float]
    high: list[float]
    """Eight fights in ten lie between those two."""


class SideResult(NamedTuple):
    name: str
    creatures: list[str]
    targeting: str
    """Its creatures', joined by commas if they differ."""
    win: float
    interval: Interval
    """The 95% confidence interval of `win`."""
    example: int | None
    """The number of a fight that it won, to replay."""
    death: float
    """The share of fights that end with one of its characters dead."""
    death_interval: Interval
    loses_someone: float
    """The share of fights in which it is wiped out, or a character is dead once the fallen have been tended."""
    loses_someone_interval: Interval
    characters: int
    wipe: float
    """The share of fights that end with none of it standing."""
    wipe_interval: Interval
    hp_lost: float
    """The mean share of its full strength that a fight takes from it."""
    hp_lost_interval: Interval
    strength: Strength


class CreatureResult(NamedTuple):
    name: str
    side: str
    down: float
    """The share of fights that end with it out."""
    interval: Interval
    attacks: dict[str, str]
    """The attack or action that it falls back on, against each foe."""
    dead: float
    hp: float
    """The mean of what is left of its first pool at the end, with less than 0 as 0."""
    hp_spent: float
    """How much less that is than it started with."""
    dealt: float
    taken: float
    """The mean damage of attacks, by it and on it."""
    spent: dict[str, float]
    """The mean used of each counter, and of each thing with `uses` or `recharge`."""
    tactics: list[str]
    tactics_from: str
    """`roster`, or `thwack` if they were written for it."""
    targeting: str | list[str]
    not_played: list[str]


class Length(NamedTuple):
    """Of a fight, in rounds. A draw counts as the round limit."""

    mean: float
    interval: Interval
    median: int
    pmf: dict[int, float]


def side_result(plan: BattlePlan, totals: Totals, number: int, last_charted: int) -> SideResult:
    trials, side = totals.lengths.total(), plan.battle.sides[number]
    won, lost, lost_squared = (
        int(each[number]) for each in (totals.wins, totals.strength_lost, totals.strength_lost_squared)
    )
    sums = Figures(plan, totals.figures)
    deaths, losses, stood = (
        int(sums.of_sides(figure)[number]) for figure in (rounds.DEATH, rounds.LOSES_SOMEONE, rounds.SIDE_STANDS)
    )
    wipes = trials - stood
    low, high = round_a_mean(lost, lost_squared, trials)
    return SideResult(
        side.name,
        [plan.creatures[at].name for at in side.members],
        ", ".join(sorted({plan.tactics[plan.kinds[at]].targeting for at in side.members})),
        won / trials,
        wilson(won, trials),
        totals.firsts.get(number),
        deaths / trials,
        wilson(deaths, trials),
        losses / trials,
        wilson(losses, trials),
        sum(plan.creatures[at].is_character for at in side.members),
        wipes / trials,
        wilson(wipes, trials),
        lost / trials / WHOLE,
        (max(low / WHOLE, 0.0), min(high / WHOLE, 1.0)),
        _strength(totals.strength[: last_charted + 1, number]),
    )


def creature_result(plan: BattlePlan, totals: Totals, place: int) -> CreatureResult:
    trials, creature, side = totals.lengths.total(), plan.creatures[place], plan.side_of[place]
    sums = Figures(plan, totals.figures)
    tactics, down = plan.tactics[plan.kinds[place]], trials - int(sums.of_creatures(rounds.STANDS)[place])
    attacks = {
        foe.name: (use.usable.for_target(foe) if isinstance(use.usable, Attack) else use.usable).name
        for _, use in filter(None, [plan.repertoires[plan.kinds[place]].relies_on(tactics.entries)])
        for foe in (plan.creatures[at] for at in plan.battle.foes(side))
    }
    alive, left, at_start, dealt, taken = (
        int(sums.of_creatures(figure)[place]) / trials
        for figure in (rounds.LIVES, rounds.LEFT, rounds.LEFT_AT_START, rounds.DEALT, rounds.TAKEN)
    )
    tallies = (
        (one, int(total) / trials)
        for one, total in zip(tallies_of(plan), sums.tallies, strict=True)
        if one.place == place
    )
    spent = {one.name: mean - creature.used_up.get(one.key or "", 0) for one, mean in tallies}
    return CreatureResult(
        creature.name,
        plan.battle.sides[side].name,
        down / trials,
        wilson(down, trials),
        attacks,
        round(1 - alive, 12),
        left,
        at_start - left,
        dealt,
        taken,
        spent,
        tactics.listed(),
        "thwack" if tactics.written_by_thwack else "roster",
        tactics.written_targeting(),
        describing.not_played_of(plan, place),
    )


def length_of(lengths: dict[int, int], trials: int) -> Length:
    total, squares = (sum(rounds**power * times for rounds, times in lengths.items()) for power in (1, 2))
    median = next(
        rounds for rounds, seen in zip(lengths, accumulate(lengths.values()), strict=True) if 2 * seen >= trials
    )
    pmf = {rounds: times / trials for rounds, times in lengths.items()}
    return Length(total / trials, round_a_mean(total, squares, trials), median, pmf)


def _strength(by_round: Array) -> Strength:
    """From one side's strengths, with a row for each round."""
    in_order, last = np.sort(by_round, axis=1) / WHOLE, by_round.shape[1] - 1
    low, high = (in_order[:, round(last * percentile / 100)] for percentile in SPREAD)
    return Strength(*(each.round(4).tolist() for each in (in_order.mean(axis=1), low, high)))
