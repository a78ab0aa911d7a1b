"""What many fights came to."""

from collections.abc import Sequence
from functools import cached_property
from itertools import accumulate
from typing import Any, NamedTuple, Self, TypedDict

import numpy as np

from thwack.display.blocks import Block
from thwack.display.shapes import shaped
from thwack.display.sheet import csv_text
from thwack.engine import Attack, BookRating, Whole
from thwack.engine.batch.column import Array
from thwack.simulation import describing, rounds
from thwack.simulation.battle import BattlePlan
from thwack.simulation.intervals import Interval, round_a_mean, wilson
from thwack.simulation.lineup import option
from thwack.simulation.replay import Replay
from thwack.simulation.rounds import WHOLE
from thwack.simulation.setting_out import Stage, tallies_of
from thwack.simulation.simulator import Simulator
from thwack.simulation.totals import DRAW, Figures, Totals, totals_of
from thwack.simulation.what_ifs import WhatIf, WithWhatIfs
from thwack.simulation.workers import Workers

MOST_TRIALS = 1_000_000_000
SPREAD = (10, 90)
"""The percentiles that a chart's band lies between."""
SHARE_CHARTED = 0.98
"""The chart of strength ends once this many of the fights have."""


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


class Sampled(TypedDict):
    headline: str
    """The answer in one line."""
    trials: int
    seed: int
    """Ask again with it for the same answer."""


class Focused(TypedDict):
    """The first fights again, with the party's foes all attacking the weakest."""

    trials: int
    sides: list[SideResult]


class FieldShape(TypedDict):
    """In squares."""

    length: int
    width: int
    apart: int
    ceiling: int
    square: int
    """Its size, in the game's `unit`."""
    unit: str


class SimulationShape(Sampled):
    sides: list[SideResult]
    party: str | None
    """The players' side."""
    draw: float
    draw_interval: Interval
    draw_example: int | None
    """The number of a fight that was drawn, to replay."""
    round_limit: int
    rounds: Length
    creatures: list[CreatureResult]
    focused: Focused | None
    what_ifs: list[WhatIf]
    field: FieldShape | None
    quiet_draws: float
    """The share of fights that were drawn because nobody could attack anybody."""
    slow: dict[str, int]
    """How many fights were played the slow way, by the reason."""
    rating: BookRating | None


class Simulation(WithWhatIfs):
    def __init__(self, plan: BattlePlan, seed: int, totals: Totals, threads: int | None = 1) -> None:
        super().__init__([Stage(plan)], seed, trials := totals.lengths.total(), threads)
        self.plan, self.totals = plan, totals
        self.round_limit = plan.battle.round_limit
        self.rounds = _length(dict(sorted(totals.lengths.items())), trials)
        ended = zip(self.rounds.pmf, accumulate(self.rounds.pmf.values()), strict=True)
        last_charted = next(rounds for rounds, part in ended if part >= SHARE_CHARTED)
        self.sides = [_side_result(plan, totals, side, last_charted) for side in range(len(plan.battle.sides))]
        self.party = None if plan.battle.party is None else self.sides[plan.battle.party]
        """The players' side, if there is one."""
        draws = trials - int(totals.wins.sum())
        self.draw, self.draw_interval = draws / trials, wilson(draws, trials)
        self.draw_example = totals.firsts.get(DRAW)
        self.creatures = [_creature_result(plan, totals, place) for place in range(len(plan.creatures))]

    @property
    def slow(self) -> dict[str, int]:
        """How many fights could not be fought compiled, by the reason. They were played the ordinary way."""
        return dict(self.totals.slow.most_common())

    @property
    def quiet_draws(self) -> float:
        """The share of fights that were drawn because nobody could attack anybody."""
        return int(self.totals.figures[rounds.IS_QUIET]) / self.trials

    def _again(self, stages: Sequence[Stage], trials: int, workers: Workers) -> Self:
        totals = totals_of(Simulator(stages), workers, self.seed, range(trials))
        return type(self)(stages[0].plan, self.seed, totals, self._threads)

    def as_a_what_if(self, name: str) -> WhatIf:
        side = self.party or self.sides[0]
        return WhatIf(name, side.win, side.loses_someone, side.hp_lost, self.trials)

    @cached_property
    def rating(self) -> BookRating | None:
        """How hard the game's own rulebook calls it."""
        battle = self.plan.battle
        if battle.system.rate_encounter is None or battle.party is None or battle.had_turn is not None:
            return None
        party, foes = battle.sides[battle.party].members, battle.foes(battle.party)
        return battle.system.rate_encounter(*([battle.creatures[at] for at in side] for side in (party, foes)))

    @property
    def margin(self) -> float:
        """Half the width of the widest interval of a side's wins."""
        return max(side.interval[1] - side.interval[0] for side in self.sides) / 2

    def replay(self, number: int | str = 1) -> Replay:
        """One of the fights, counted from 1, as a readable log."""
        return Replay(self.plan, self.seed, option("replay", Whole(1, MOST_TRIALS), number))

    @property
    def headline(self) -> str:
        return describing.headline(self)

    def blocks(self) -> list[Block]:
        return describing.describe(self)

    def to_dict(self) -> dict[str, Any]:
        grid, headline = self.plan.grid, describing.headline(self, with_swing=True)
        field = grid and shaped(FieldShape, self.plan.size, square=grid.square, unit=grid.unit)
        return shaped(SimulationShape, self, headline=headline, party=self.party and self.party.name, field=field)

    def to_csv(self) -> str:
        """A row for each measure, with its 95% interval if it has one."""
        rows: list[tuple[object, ...]] = [
            *(("win", side.name, side.win, *side.interval) for side in self.sides),
            ("draw", "", self.draw, *self.draw_interval),
            ("rounds", "", self.rounds.mean, *self.rounds.interval),
            *(("down", creature.name, creature.down, *creature.interval) for creature in self.creatures),
        ]
        for name in ("loses_someone", "death", "wipe", "hp_lost"):
            rows += [(name, one.name, getattr(one, name), *getattr(one, f"{name}_interval")) for one in self.sides]
        for name in ("dead", "hp", "hp_spent", "dealt", "taken"):
            rows += [(name, one.name, getattr(one, name), "", "") for one in self.creatures]
        for one in self.creatures:
            rows += [("spent", f"{one.name}.{name}", amount, "", "") for name, amount in one.spent.items()]
        return csv_text(("measure", "of", "value", "low", "high"), rows)


def _side_result(plan: BattlePlan, totals: Totals, number: int, last_charted: int) -> SideResult:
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


def _creature_result(plan: BattlePlan, totals: Totals, place: int) -> CreatureResult:
    trials, creature, side = totals.lengths.total(), plan.creatures[place], plan.side_of[place]
    sums = Figures(plan, totals.figures)
    tactics, down = plan.tactics[plan.kinds[place]], trials - int(sums.of_creatures(rounds.STANDS)[place])
    harmful = [(tactic, use) for tactic, use in tactics.entries if use.cost == "action" and use.attacks()]
    lasting = [use.usable for tactic, use in harmful if not (tactic.conditions or use.limits or use.sustained)]
    attacks = {
        foe.name: (usable.for_target(foe) if isinstance(usable, Attack) else usable).name
        for usable in lasting[:1] or [use.usable for _, use in harmful[-1:]]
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


def _length(lengths: dict[int, int], trials: int) -> Length:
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
