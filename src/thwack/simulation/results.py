"""The answer to a simulation, in figures and in words."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import accumulate
from statistics import fmean
from typing import Any, Self, TypedDict

from thwack.display import blocks
from thwack.display.blocks import Block, Point
from thwack.display.shapes import shaped
from thwack.display.sheet import csv_text
from thwack.engine import BookRating, Whole, count, spoken
from thwack.simulation import describing, rounds
from thwack.simulation.battle import BattlePlan
from thwack.simulation.intervals import Interval, share, span, wilson
from thwack.simulation.lineup import option
from thwack.simulation.replay import Replay
from thwack.simulation.setting_out import Stage
from thwack.simulation.simulator import Simulator
from thwack.simulation.summaries import CreatureResult, Length, SideResult, creature_result, length_of, side_result
from thwack.simulation.totals import DRAW, Totals, totals_of
from thwack.simulation.what_ifs import WhatIf, WithWhatIfs
from thwack.simulation.workers import Workers

MOST_TRIALS = 1_000_000_000
_WHY_QUIET = ("nobody has an attack left to make", "nobody can reach anybody")
SHARE_CHARTED = 0.98
"""The chart of strength ends once this many of the fights have."""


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
        self.rounds = length_of(dict(sorted(totals.lengths.items())), trials)
        ended = zip(self.rounds.pmf, accumulate(self.rounds.pmf.values()), strict=True)
        last_charted = next(rounds for rounds, part in ended if part >= SHARE_CHARTED)
        self.sides = [side_result(plan, totals, side, last_charted) for side in range(len(plan.battle.sides))]
        self.party = None if plan.battle.party is None else self.sides[plan.battle.party]
        """The players' side, if there is one."""
        draws = trials - int(totals.wins.sum())
        self.draw, self.draw_interval = draws / trials, wilson(draws, trials)
        self.draw_example = totals.firsts.get(DRAW)
        self.creatures = [creature_result(plan, totals, place) for place in range(len(plan.creatures))]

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
        return _headline(self)

    def blocks(self) -> list[Block]:
        return _blocks(self)

    def to_dict(self) -> dict[str, Any]:
        grid, headline = self.plan.grid, _headline(self, with_swing=True)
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
        for name in ("dead", "dead_once_tended", "hp", "hp_spent", "dealt", "taken"):
            rows += [(name, one.name, getattr(one, name), "", "") for one in self.creatures]
        for one in self.creatures:
            rows += [("spent", f"{one.name}.{name}", amount, "", "") for name, amount in one.spent.items()]
        return csv_text(("measure", "of", "value", "low", "high"), rows)


def _headline(result: Simulation, *, with_swing: bool = False) -> str:
    """The swing needs the what-ifs, which take more fights."""
    best, second = sorted(result.sides, key=lambda side: -side.win)[:2]
    fights = count(result.trials, "fight")
    if not best.win:
        why = f", as {_WHY_QUIET[result.plan.grid is not None]}" * (result.quiet_draws > 0.5)
        return f"Nobody wins in {count(result.round_limit, 'round')}: all of {fights} are draws{why}"
    own = result.party or best
    close = " (too close to call)" if not result.party and best.interval[0] <= second.interval[1] else ""
    verdict = f"{own.name} wins {share(own.win)} of {fights}{close}"
    if with_swing and own is (result.party or result.sides[0]):
        verdict += describing.swing([own.win, *(other.win for other in result.what_ifs)])
    draws = f", and {share(result.draw)} are draws" if result.draw >= 0.01 else ""
    cost = ""
    if result.party:
        pool = "hit points" if any(one.gauges() for one in result.plan.samples.values()) else "health"
        someone = f", and loses someone in {share(own.loses_someone)} of fights" * bool(own.loses_someone)
        cost = f". It loses {own.hp_lost:.0%} of its {pool}{someone}"
    return f"{verdict}, in {result.rounds.mean:.1f} rounds on average{draws}{cost}"


def _blocks(result: Simulation) -> list[Block]:
    lengths, in_words = result.rounds.pmf, result.in_words
    footnote = f"Rounds: median {result.rounds.median}, from {min(lengths)} to {max(lengths)}. Seed: {result.seed}."
    limits = f"{describing.field_in_words(result.plan)} {describing.NOT_MODELLED}"
    limits += f" The intervals measure only the luck of the dice.\n{footnote}"
    is_long = result.draw >= 0.01 and not in_words
    party = result.party or result.sides[0]
    return [
        blocks.headline(_headline(result, with_swing=True)),
        *describing.hurt_from_the_start([result.plan]),
        *describing.what_if_table(party.name, "Wins", result.what_ifs),
        *_endings(result),
        *_quiet_draws(result),
        *_creatures(result.creatures),
        _strength(result),
        blocks.histogram("Length of the fight", "Rounds", lengths, share),
        *_spending(result),
        *describing.tactics([result.plan], in_words=in_words),
        *describing.not_played([result.plan]),
        *([blocks.remark(f"By the rulebook: {result.rating}.")] if result.rating else []),
        *describing.slow_fights(result.slow),
        blocks.remark(limits + " --rounds lets drawn fights go on longer." * is_long),
    ]


def _endings(result: Simulation) -> Iterator[Block]:
    def example(number: int | None) -> str:
        return f"fight {number}" if number else ""

    rows, bars = [], []
    for side in result.sides:
        costs = share(side.loses_someone) if side.characters else "-", share(side.wipe), share(side.hp_lost)
        rows.append((side.name, share(side.win), span(side.interval), *costs, example(side.example)))
        bars.append((f"won by {side.name}", side.win, f"{share(side.win)} ({span(side.interval)})"))
    if result.draw:
        drawn, interval = share(result.draw), span(result.draw_interval)
        rows.append(
            (f"draw after round {result.round_limit:,}", drawn, interval, "", "", "", example(result.draw_example))
        )
        bars.append(("draw", result.draw, f"{drawn} ({interval})"))
    yield blocks.ranking("Wins, with the 95% interval", bars)
    yield blocks.table(
        "Sides", ("Side", "Wins", "95% interval", "Loses someone", "Wiped out", "Health lost", "Example"), rows
    )


def _quiet_draws(result: Simulation) -> Iterator[Block]:
    if result.quiet_draws > 0 and result.draw < 1:
        yield blocks.remark(
            f"{share(result.quiet_draws)} are draws in which {_WHY_QUIET[result.plan.grid is not None]}."
        )


def _creatures(creatures: Sequence[CreatureResult]) -> Iterator[Block]:
    downs = [(f"{one.name} goes down", one.down, share(one.down)) for one in creatures]
    yield blocks.only(blocks.ranking("Chance to go down", downs), "plot")
    rows = [
        (
            one.name,
            one.side,
            share(one.down),
            share(one.dead_once_tended),
            *(f"{n:,.1f}" for n in (one.hp, one.dealt, one.taken)),
        )
        for one in creatures
    ]
    yield blocks.table("Creatures", ("Creature", "Side", "Goes down", "Dies", "Left", "Dealt", "Taken"), rows)
    yield blocks.remark(
        '"Goes down" is counted as the fight ends, and "Dies" once the fallen have had first aid. A side loses someone'
        " if a character dies, or if it is wiped out."
    )


def _strength(result: Simulation) -> Block:
    series = [
        (
            side.name,
            [
                Point(mean, f"{mean:.0%} ({low:.0%} to {high:.0%})", (low, high))
                for mean, low, high in zip(*side.strength, strict=True)
            ],
        )
        for side in result.sides
    ]
    rounds = range(len(result.sides[0].strength.mean))
    chart = blocks.chart("lines", "Health left, with the spread of 8 fights in 10", "Round", rounds, series)
    return blocks.only(chart, "terminal", "plot", "page")


def _spending(result: Simulation) -> Iterator[Block]:
    lines = []
    for who, places in describing.alike(result.plan):
        each = [result.creatures[place].spent for place in places]
        spent = {name: fmean(its[name] for its in each) for name in each[0]}
        if amounts := _amounts(spent, result.plan, places[0]):
            lines.append(f"{who}: {amounts}")
    if lines:
        yield blocks.transcript("Spent in a fight, on average", "\n".join(lines))


def _amounts(spent: dict[str, float], plan: BattlePlan, place: int) -> str:
    """`1st slots 2.5 of 4, breath 1.3`, leaving out what is hardly used."""
    creature = plan.creatures[place]
    limited = {**creature.usable(), **creature.held_features}
    most = {**{name: one.common.uses for name, one in limited.items()}, **creature.common.counters}
    return ", ".join(
        f"{spoken(name)} {amount:.1f}" + f" of {most.get(name)}" * bool(most.get(name))
        for name, amount in spent.items()
        if amount >= 0.05
    )
