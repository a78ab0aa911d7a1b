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
    dead_once_tended: float
    """That, and those in which it dies while the fallen make their rolls afterwards."""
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
    trials, side, sums = totals.lengths.total(), plan.battle.sides[number], Figures(plan, totals.figures)
    deaths, losses = sums.of_sides(rounds.DEATH)[number], sums.of_sides(rounds.LOSES_SOMEONE)[number]
    wipes = trials - sums.of_sides(rounds.SIDE_STANDS)[number]
    won, lost = int(totals.wins[number]), int(totals.strength_lost[number])
    low, high = round_a_mean(lost, int(totals.strength_lost_squared[number]), trials)
    return SideResult(
        name=side.name,
        creatures=[plan.creatures[at].name for at in side.members],
        characters=sum(plan.creatures[at].is_character for at in side.members),
        targeting=", ".join(sorted({plan.tactics[plan.kinds[at]].targeting for at in side.members})),
        win=won / trials,
        interval=wilson(won, trials),
        example=totals.firsts.get(number),
        death=deaths / trials,
        death_interval=wilson(deaths, trials),
        loses_someone=losses / trials,
        loses_someone_interval=wilson(losses, trials),
        wipe=wipes / trials,
        wipe_interval=wilson(wipes, trials),
        hp_lost=lost / trials / WHOLE,
        hp_lost_interval=(max(low / WHOLE, 0.0), min(high / WHOLE, 1.0)),
        strength=_strength(totals.strength[: last_charted + 1, number]),
    )


def creature_result(plan: BattlePlan, totals: Totals, place: int) -> CreatureResult:
    trials, creature, sums = totals.lengths.total(), plan.creatures[place], Figures(plan, totals.figures)
    tactics, down = plan.tactics[plan.kinds[place]], trials - sums.of_creatures(rounds.STANDS)[place]
    tallies = (each for each in zip(tallies_of(plan), sums.tallies, strict=True) if each[0].place == place)

    def mean(figure: int) -> float:
        return int(sums.of_creatures(figure)[place]) / trials

    return CreatureResult(
        name=creature.name,
        side=plan.battle.sides[plan.side_of[place]].name,
        down=down / trials,
        interval=wilson(down, trials),
        attacks=_attacks_relied_on(plan, place),
        dead=round(1 - mean(rounds.LIVES), 12),
        dead_once_tended=round(1 - mean(rounds.LIVES_ONCE_TENDED), 12),
        hp=mean(rounds.LEFT),
        hp_spent=mean(rounds.LEFT_AT_START) - mean(rounds.LEFT),
        dealt=mean(rounds.DEALT),
        taken=mean(rounds.TAKEN),
        spent={one.name: total / trials - creature.used_up.get(one.key or "", 0) for one, total in tallies},
        tactics=tactics.listed(),
        tactics_from="thwack" if tactics.written_by_thwack else "roster",
        targeting=tactics.written_targeting(),
        not_played=describing.not_played_of(plan, place),
    )


def _attacks_relied_on(plan: BattlePlan, place: int) -> dict[str, str]:
    kind, foes = plan.kinds[place], (plan.creatures[at] for at in plan.battle.foes(plan.side_of[place]))
    if (entry := plan.repertoires[kind].relies_on(plan.tactics[kind].entries)) is None:
        return {}
    usable = entry[1].usable
    return {foe.name: (usable.for_target(foe) if isinstance(usable, Attack) else usable).name for foe in foes}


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
