"""An adventuring day: several encounters in a row, with rests between."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple, Self, TypedDict, Unpack

from thwack.display import blocks
from thwack.display.blocks import Block
from thwack.display.shapes import shaped
from thwack.display.sheet import csv_text
from thwack.engine import Choice, Whole, count, spoken
from thwack.engine.fields.names import fold
from thwack.errors import FieldError, LimitError, RosterError, quoted
from thwack.fight.fight import roster_of
from thwack.lab.party import (
    Names,
    changed_roster,
    checked_names,
    facing,
    lineup_of,
    merged,
    read_party,
    written,
)
from thwack.lab.question import Changes, Source
from thwack.lab.wording import members_in_words
from thwack.roster import Roster
from thwack.simulation import describing
from thwack.simulation.battle import BattlePlan
from thwack.simulation.copies import read_members
from thwack.simulation.days import PARTY, DayTotals, play_days
from thwack.simulation.intervals import Interval, share, span, wilson
from thwack.simulation.judgement import judged_day
from thwack.simulation.lineup import Members, option
from thwack.simulation.results import Sampled
from thwack.simulation.rounds import ROUNDS_OF_TENDING, WHOLE
from thwack.simulation.setting_out import Stage
from thwack.simulation.simulator import Simulator
from thwack.simulation.trials import Sampling, check_fights, check_options, read_seed, read_trials
from thwack.simulation.what_ifs import WhatIf, WithWhatIfs
from thwack.simulation.workers import Workers, workers_for

MOST_ENCOUNTERS = 20
RESTS = ("short", "long")
NOT_IN_A_ROW = ("rests", "interval", "party", "tactics", "targeting", "not_played")


class Member(NamedTuple):
    """One of the party after an encounter, and before any rest."""

    name: str
    hp: float
    dead: float
    """The share of all days on which it is dead by now."""
    left: dict[str, float]
    """The mean of each counter, and of each thing with `uses`."""


class Encounter(NamedTuple):
    """Shares are of all days. Means are over the days that reach it."""

    number: int
    foes: str
    rests: list[str]
    """Those that follow it."""
    reached: float
    through: float
    """The party has won this fight and all before it."""
    interval: Interval
    breaks: float
    """The day ends here, in a wipe or a draw."""
    wipe: float
    death: float
    """One of the party is dead by now."""
    loses_someone: float
    """That, or the party has been wiped out."""
    rounds: float
    strength_before: float
    strength_after: float
    party: list[Member]
    tactics: dict[str, list[str]]
    targeting: dict[str, str | list[str]]
    not_played: dict[str, list[str]]


def day(
    source: Source,
    encounters: Sequence[Names] | None = None,
    *,
    party: Names | None = None,
    times: int | str = 1,
    rest: str | None = None,
    set: Changes | None = None,
    **options: Unpack[Sampling],
) -> "Day":
    """Fight some encounters in a row, many times over: `["wolf*4", "short", "ogre,goblin*2"]`.

    `short` and `long` are rests, and `rest` puts one wherever there is none. The whole list comes `times` times.
    By default it is one encounter, with everyone who is not in the party.
    """
    check_options(options)
    roster = roster_of(source).with_those_named([party or []], side="party")
    for step in encounters if isinstance(encounters, list | tuple) else [encounters]:
        roster = roster if _rest_named(step, roster) else roster.with_those_named([step])
    roster = changed_roster(roster, set, options.get("field"))
    members = read_party(roster, party)
    steps = _steps(roster, members, encounters) * option("times", Whole(1, MOST_ENCOUNTERS), times)
    foes, rests = _foes_and_rests(roster, steps, rest)
    seed, days = read_seed(options.get("seed")), read_trials(options.get("trials"))
    check_fights(days * len(foes), "trials or encounters")
    battles = [lineup_of(facing(roster, members, each), options).battle() for each in foes]
    with workers_for(options) as workers:
        workers.expect(days)
        stages = [Stage(BattlePlan(battle), after) for battle, after in zip(battles, rests, strict=True)]
        stages = judged_day(stages, workers, is_a_day=len(stages) > 1)  # One encounter is played as `simulate` does.
        return Day(stages, foes, seed, days, workers)


def _steps(roster: Roster, party: Members, encounters: Sequence[Names] | None) -> list[Names]:
    if not isinstance(encounters, Sequence | None):
        raise FieldError(
            f"They are a list, such as ['wolf*4', 'short', 'ogre'], not {quoted(encounters)}.", ("encounters",)
        )
    if encounters:
        return list(map(checked_names, [encounters] if isinstance(encounters, str) else encounters))
    if not (others := [name for name in roster.creatures if name not in dict(party)]):
        raise RosterError("The roster holds only the party, so name each encounter, such as wolf*4 or ogre,goblin*2.")
    return [others]


def _foes_and_rests(roster: Roster, steps: list[Names], rest: str | None) -> tuple[list[Members], list[list[str]]]:
    """Each encounter's foes, and the rests that follow it."""
    foes: list[Members] = []
    rests: list[list[str]] = []
    for step in steps:
        if (kind := _rest_named(step, roster)) is None:
            if len(foes) == MOST_ENCOUNTERS:
                raise LimitError(f"A day holds at most {MOST_ENCOUNTERS} encounters.")
            foes.append(merged(read_members(step, roster.creatures, least=1)))
            rests.append([])
        elif not foes or kind in rests[-1]:
            raise RosterError(f"A {kind} rest must follow an encounter.")
        else:
            rests[-1].append(kind)
    if rest is not None:
        usual = option("rest", Choice(*RESTS), rest)
        rests[:-1] = [after or [usual] for after in rests[:-1]]
    if not all(foes):
        raise RosterError(f"Encounter {foes.index([]) + 1} has nobody: it has 0 copies of each creature.")
    return foes, rests


def _rest_named(step: object, roster: Roster) -> str | None:
    """A creature or side that is called `short` comes first. `short rest` is always a rest."""
    names = {fold(name) for one in roster.creatures.values() for name in (one.name, one.side)}
    word = fold(step) if isinstance(step, str) and fold(step) not in names else ""
    return next((kind for kind in RESTS if word in (kind, f"{kind}_rest")), None)


class DayFigures(TypedDict):
    trials: int
    through: float
    """The share of days on which the party wins every fight."""
    loses_someone: float
    death: float
    wipe: float
    breaks_at: int | None
    """The number of the encounter that most often ends the day."""


class DayShape(Sampled, DayFigures):
    interval: Interval
    encounters: list[Encounter]
    what_ifs: list[WhatIf]
    slow: dict[str, int]
    """How many fights were played the slow way, by the reason."""
    focused: DayFigures | None
    """The first days again, with the party's foes all attacking the weakest."""


class Day(WithWhatIfs):
    fits_tactics = False  # Finding them again for each what-if would take too long.

    def __init__(self, stages: Sequence[Stage], foes: list[Members], seed: int, trials: int, workers: Workers) -> None:
        super().__init__(stages, seed, trials, workers.here().at_once)
        self._foes, totals = foes, play_days(Simulator(stages, is_a_day=True), seed, trials, workers)
        self.encounters = [_encounter(at, stage, foes[at], trials, totals) for at, stage in enumerate(stages)]
        last, worst = self.encounters[-1], max(self.encounters, key=lambda one: one.breaks)
        self.through, self.interval, self.death = last.through, last.interval, last.death
        """The shares of days on which the party wins every fight, and on which one of it dies."""
        self.loses_someone = last.loses_someone
        self.hp_lost = 1 - last.reached * last.strength_after
        """The mean share of its health that the party lacks after the last fight. A broken day counts as all of it."""
        self.slow = {key[1]: times for key, times in totals.items() if key[0] == "slow"}
        self.wipe = sum(totals[at, "wipe"] for at in range(len(stages))) / trials
        self.breaks_at = worst.number if worst.breaks else None
        """The number of the encounter that ends the most days."""

    def _again(self, stages: Sequence[Stage], trials: int, workers: Workers) -> Self:
        return type(self)(stages, self._foes, self.seed, trials, workers)

    def as_a_what_if(self, name: str) -> WhatIf:
        """Here a `win` is getting through the day."""
        return WhatIf(name, self.through, self.loses_someone, self.hp_lost, self.trials)

    @property
    def headline(self) -> str:
        return self._headline("")

    def _headline(self, swing: str) -> str:
        number = len(self.encounters)
        what = {1: "the encounter", 2: "both encounters"}.get(number, f"all {number} encounters")
        death = f", and loses someone on {share(self.loses_someone)}" * bool(self.loses_someone)
        through = f"The party gets through {what} on {share(self.through)} of {count(self.trials, 'day')}{swing}{death}"
        if not (self.breaks_at and self.encounters[1:]):
            return through
        return f"{through}; it breaks most often at encounter {self.breaks_at} ({self._foes_of(self.breaks_at)})"

    def _with_swing(self) -> str:
        return self._headline(describing.swing([self.through, *(one.win for one in self.what_ifs)]))

    def _foes_of(self, number: int) -> str:
        return (members_in_words if self.in_words else written)(self._foes[number - 1])

    def blocks(self) -> list[Block]:
        rows = [
            (
                *(one.number, self._foes_of(one.number), f"{one.strength_before:.0%}", f"{one.strength_after:.0%}"),
                *(share(one.breaks), share(one.through), share(one.loses_someone), " and ".join(one.rests)),
            )
            if one.reached
            else (one.number, self._foes_of(one.number), "-", "-", "-", share(0), share(one.loses_someone), "")
            for one in self.encounters
        ]
        header = ("", "Encounter", "Health before", "After", "Breaks here", "Through", "Lost someone", "Rest")
        plans = [stage.plan for stage in self._stages]
        return [
            blocks.headline(self._with_swing()),
            blocks.table("Encounters", header, rows, keys=2),
            *describing.what_if_table("the day", "Through", self.what_ifs),
            *self._charts(),
            *self._left(),
            *describing.tactics(plans, in_words=self.in_words),
            *describing.hurt_from_the_start(plans),
            *describing.not_played(plans),
            *describing.slow_fights(self.slow),
            blocks.remark(
                f"{describing.field_in_words(plans[0])} {describing.NOT_MODELLED} After a win, the"
                f" fallen have {ROUNDS_OF_TENDING} rounds to be healed or to make their rolls."
                f"\n95% interval for the whole day: {span(self.interval)}. Seed: {self.seed}."
            ),
        ]

    def _charts(self) -> Iterator[Block]:
        def chart(title: str, encounters: list[Encounter], fields: dict[str, str]) -> Block:
            series = [
                (name, [(getattr(one, field), share(getattr(one, field))) for one in encounters])
                for name, field in fields.items()
            ]
            return blocks.chart("lines", title, "Encounter", [one.number for one in encounters], series)

        yield chart("How far the party gets", self.encounters, {"Through": "through", "Lost someone": "loses_someone"})
        reached = [one for one in self.encounters if one.reached]
        yield chart(
            "Health, on the days that get there", reached, {"Before": "strength_before", "After": "strength_after"}
        )

    def _left(self) -> Iterator[Block]:
        reached, rows = [one for one in self.encounters if one.reached], []
        for place, states in enumerate(zip(*(one.party for one in reached), strict=True)):
            pool = "hp" if self._stages[0].plan.samples[self._stages[0].plan.kinds[place]].gauges() else "health"
            rows.append([states[0].name, pool, *(f"{one.hp:.1f}" for one in states)])
            for name, (_, most) in _maximums(self._stages[0], place).items():
                if any(one.left[name] < most - 0.05 for one in states):
                    rows.append(
                        [states[0].name, f"{spoken(name)} ({most})", *(f"{one.left[name]:.1f}" for one in states)]
                    )
        yield blocks.table(
            "What is left", ["Who", "Has left", *(f"After {one.number}" for one in reached)], rows, keys=2
        )

    def to_dict(self) -> dict[str, Any]:
        return shaped(DayShape, self, headline=self._with_swing())

    def to_csv(self) -> str:
        """A row for each encounter."""
        header = [name for name in Encounter._fields if name not in NOT_IN_A_ROW]
        rows = (
            [*(getattr(one, name) for name in header), *one.interval, " ".join(one.rests)] for one in self.encounters
        )
        return csv_text([*header, "through_low", "through_high", "rests"], rows)


def _maximums(stage: Stage, place: int) -> dict[str, tuple[str, int]]:
    """For each of a creature's counters and things with `uses`, its key in `used_up` and how many it has when full."""
    creature = stage.plan.creatures[place]
    limited = {one.uses_key: one for one in (*creature.held_features.values(), *creature.usable().values())}
    uses = {one.name: (key, one.common.uses) for key, one in limited.items() if one.common.uses}
    return {name: (name, most) for name, most in creature.common.counters.items()} | uses


def _encounter(at: int, stage: Stage, foes: Members, days: int, totals: DayTotals) -> Encounter:
    plan, reached, won = stage.plan, totals[at, "reached"], totals[at, "won"]

    def mean(*key: object) -> float:
        return totals[(at, *key)] / max(reached, 1)

    tactics = {one.name: plan.tactics[kind] for one, kind in zip(plan.creatures, plan.kinds, strict=True)}
    party = [
        Member(
            plan.creatures[place].name,
            mean("hp", place),
            totals[at, "dead", place] / days,
            {
                name: most - mean("used", place, key) if reached else 0.0
                for name, (key, most) in _maximums(stage, place).items()
            },
        )
        for place in plan.battle.sides[PARTY].members
    ]
    not_played = {one.name: describing.not_played_of(plan, place) for place, one in enumerate(plan.creatures)}
    return Encounter(
        number=at + 1,
        foes=written(foes),
        rests=list(stage.rests),
        reached=reached / days,
        through=won / days,
        interval=wilson(won, days),
        breaks=(reached - won) / days,
        wipe=totals[at, "wipe"] / days,
        death=totals[at, "death"] / days,
        loses_someone=totals[at, "loses_someone"] / days,
        rounds=mean("rounds"),
        strength_before=mean("before") / WHOLE,
        strength_after=mean("after") / WHOLE,
        party=party,
        tactics={name: its.listed() for name, its in tactics.items()},
        targeting={name: its.written_targeting() for name, its in tactics.items()},
        not_played={name: its for name, its in not_played.items() if its},
    )
