"""Questions about a whole battle, answered by simulation."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial
from typing import Any, TypeVar, Unpack

from thwack.engine import Whole, count
from thwack.engine.rules.keys import Address
from thwack.errors import LimitError
from thwack.fight.fight import Fight, roster_of
from thwack.fight.snapshot import Snapshot
from thwack.lab.battle_measures import battle_measure, check_measures, readings_of
from thwack.lab.question import (
    Changes,
    Dial,
    IsEnough,
    Measure,
    Question,
    Readings,
    Source,
    dial_on,
    table_of,
    unsigned,
)
from thwack.simulation import trials
from thwack.simulation.battle import Battle, BattlePlan
from thwack.simulation.copies import original_name
from thwack.simulation.judgement import judged
from thwack.simulation.lineup import MOST_FIGHTERS, Lineup, Sides
from thwack.simulation.results import Simulation
from thwack.simulation.trials import Sampling, read_seed, read_trials
from thwack.simulation.workers import Job, Workers

T = TypeVar("T")
Case = Battle | BattlePlan
"""A plan's tactics are settled already."""

MOST_CREATURES = 250_000
"""In all the battles of one question, which are in memory together."""
COSTS = ("loses_someone", "hp_lost")
LUCK_OF_THE_SEARCH = (
    "\nThwack finds tactics for each case, which can move a figure by a few points beyond its interval."
)
FEWEST_IN_A_LOOK, LOOKS_IN_A_WHOLE = 500, 20
"""A first look at a case takes this many of its fights, or this part of them."""


def simulate(
    source: Source,
    sides: Sides | None = None,
    *,
    using: Mapping[str, str] | None = None,
    set: Changes | None = None,
    precision: float | str | None = None,
    **options: Unpack[Sampling],
) -> Simulation:
    """Like `Roster.simulate`, and a `Fight` goes on from where it stands, in its own turn order."""
    return trials.simulate(_lineup(source, sides, using, table_of(set, "set"), options).battle(set), precision, options)


def _lineup(source: Source, sides: Sides | None, using: Any, keys: Iterable[str], options: Sampling) -> Lineup:
    source = source.snapshot() if isinstance(source, Fight) else source
    if isinstance(source, Snapshot):
        return source.lineup(sides, using, options)
    roster = roster_of(source).with_those_named(sides, keys)
    return Lineup(roster.system, roster.house, roster.creatures, sides, using, options)


class BattleQuestion(Question):
    """Every case is fought with the same seed, so that differences between cases are not lost in chance."""

    def __init__(
        self,
        source: Source,
        sides: Sides | None,
        using: Any,
        fixed: Changes | None,
        varied: Iterable[str],
        options: Sampling,
    ) -> None:
        self.fixed = table_of(fixed, "set")
        self._lineup = _lineup(source, sides, using, [*self.fixed, *varied], options)
        self._seed, self._trials = read_seed(options.get("seed")), read_trials(options.get("trials"))
        self._look = max(FEWEST_IN_A_LOOK, self._trials // LOOKS_IN_A_WHOLE)
        self.title = " against ".join(side.name for side in self._lineup.sides)
        self._settled: BattlePlan | None = None
        self.usual_measures = ("win", "draw", "rounds")

    def dial(self, key: str) -> Dial:
        if counted := self._lineup.head_count(unsigned(key), self.fixed):
            names, copies = counted
            return Dial(key, (names, "count"), Whole(0, MOST_FIGHTERS), copies, is_head_count=True)
        if self._lineup.is_of_the_field(key):
            return dial_on(self._lineup.ground(self.fixed), Address(None, field=unsigned(key).partition(".")[2]), key)
        address = self._lineup.keys.locate(unsigned(key))
        battle = self.as_it_stands(partial(self._lineup.battle, with_orders=False))
        return dial_on(address.record(battle.house, battle.creatures), address, key)

    def case(self, changes: Changes) -> Battle:
        return self._lineup.battle(self.fixed, changes)

    def check_room(self, cases: int, ends: Sequence[Changes]) -> None:
        self.work(cases)
        if (creatures := cases * max(len(self.case(changes).creatures) for changes in ends)) > MOST_CREATURES:
            raise LimitError(
                f"Those battles hold up to {creatures:,} creatures in all, and the limit is {MOST_CREATURES:,}."
                " Take longer steps."
            )

    def measure(self, name: str, case: Battle) -> Measure:
        return battle_measure(name, case)

    def measures(self, names: str | Sequence[str] | None, case: Battle) -> list[Measure]:
        """With a party, what it costs them too."""
        party = () if case.party is None else case.sides[case.party].members
        costs = COSTS if any(map(case.is_character, party)) else ()
        return super().measures(names or (*self.usual_measures, *costs), case)

    def read(self, cases: Sequence[Case], measures: Sequence[Measure], workers: Workers) -> list[Readings]:
        return [readings for readings, _ in self.read_until(cases, measures, None, workers)]

    def read_until(
        self, cases: Sequence[Case], measures: Sequence[Measure], is_enough: IsEnough, workers: Workers
    ) -> list[tuple[Readings, int | None]]:
        """Finding tactics costs more than fighting. So a case that may be cut short borrows those last `settled`."""
        names = [measure.name for measure in measures]
        for case in cases:  # With fewer copies, one that is measured may be gone.
            check_measures(names, case.battle if isinstance(case, BattlePlan) else case)
        if is_enough is None:
            cases = [self._settled if self._settled and self._settled.battle == case else case for case in cases]
        fight = partial(_fight, self._seed, self._look, self._trials, names, is_enough, self._settled)
        if len(cases) < workers.at_once:
            return [fight(case, workers) for case in cases]
        return workers.run([Job(partial(_alone, fight, case), self._trials) for case in cases])

    def settle(self, case: Battle, workers: Workers) -> bool:
        self._settled = judged(first := BattlePlan(case), workers)
        return self._settled.tactics != first.tactics

    def work(self, cases: int) -> int:
        return trials.check_fights(cases * self._trials, "trials or values")

    def details(self) -> dict[str, Any]:
        return {"sides": [side.name for side in self._lineup.sides], "trials": self._trials, "seed": self._seed}

    def remarks(self, *, in_words: bool) -> list[str]:
        creatures = self.as_it_stands(partial(self._lineup.battle, with_orders=False)).creatures
        finds_tactics = any(one.common.tactics is None and len(one.usable()) > 1 for one in creatures)
        return [
            f"Each from up to {count(self._trials, 'fight')}. Seed: {self._seed}." + LUCK_OF_THE_SEARCH * finds_tactics
        ]


def borrowing_tactics(plan: BattlePlan, found: BattlePlan | None) -> BattlePlan:
    """Settled with no search: by what was `found` for the same creatures in a like battle, or else by a first guess."""
    theirs = {original_name(found.creatures[kind].name): its for kind, its in found.tactics.items()} if found else {}
    tactics = dict(plan.tactics)
    for kind, own in plan.tactics.items():
        if (other := theirs.get(original_name(plan.creatures[kind].name))) is None:
            continue
        candidates = {entry[0].text: entry for entry in plan.candidates[kind]}
        if plan.repertoires[kind].is_open and {tactic.text for tactic, _ in other.entries} <= candidates.keys():
            entries = tuple(candidates[tactic.text] for tactic, _ in other.entries)
            own = own._replace(entries=entries, held_back=other.held_back)
        is_free = plan.own_targeting(kind) is None
        tactics[kind] = own._replace(first=other.first, targeting=other.targeting) if is_free else own
    return plan.with_tactics(tactics)


def _fight(
    seed: int,
    first: int,
    most: int,
    names: list[str],
    is_enough: IsEnough,
    found: BattlePlan | None,
    case: Case,
    workers: Workers,
) -> tuple[Readings, int | None]:
    plan = case if isinstance(case, BattlePlan) else BattlePlan(case)
    if is_enough is None:
        return readings_of(trials.fight(plan, seed, most, workers), names), None
    result = trials.fight(borrowing_tactics(plan, found), seed, first if 2 * first < most else most, workers)
    if result.trials < most and not is_enough(readings_of(result, names)[names[0]]):
        result = trials.fight_on(result, most, workers)
    return readings_of(result, names), result.trials if result.trials < most else None


def _alone(fight: Callable[[Case, Workers], T], case: Case, report: Callable[[int], None]) -> T:
    with Workers(workers=1, progress=lambda done, _: report(done)) as workers:
        return fight(case, workers)
