"""What an answer depends on: the same battle close, in the open, under focused fire, and with a careless party."""

from collections.abc import Sequence
from typing import NamedTuple, Self

from thwack.display.report import Report
from thwack.engine.rules.system import Ground
from thwack.simulation.battle import BattlePlan
from thwack.simulation.judgement import judged_day
from thwack.simulation.setting_out import Stage
from thwack.simulation.workers import Workers

IN_WORDS = {
    "close": "at close quarters",
    "open": "in the open",
    "focused": "if its foes all attack the weakest",
    "careless": "if it only goes for damage, on the nearest",
}
EFFORT_TO_FIT = 0.25
"""The search starts from the tactics found, and need only catch what the new ground changes a lot."""
FEWEST_FIGHTS, MOST_FIGHTS = 2_000, 10_000
"""Within these, a fifth of the fights are fought again."""


class WhatIf(NamedTuple):
    """The party's figures, or else the first side's, if one thing were different."""

    name: str
    win: float
    loses_someone: float
    hp_lost: float
    trials: int


class WithWhatIfs(Report):
    """An answer about a battle or a day. Its what-ifs are fought only when they are first asked for."""

    fits_tactics = True

    def __init__(self, stages: Sequence[Stage], seed: int, trials: int, threads: int | None) -> None:
        self._stages, self.seed, self.trials, self._threads = stages, seed, trials, threads
        self._what_ifs: dict[str, Self | None] = {}

    def _again(self, stages: Sequence[Stage], trials: int, workers: Workers) -> Self:
        raise NotImplementedError

    def as_a_what_if(self, name: str) -> WhatIf:
        raise NotImplementedError

    def what_if(self, name: str, *, fit_tactics: bool = True) -> Self | None:
        """The first fights again, `close`, `open`, `focused` or `careless`. None if that makes no sense here."""
        if name not in self._what_ifs:
            workers = Workers(self._threads)
            stages = _changed(name, self._stages, workers if fit_tactics and self.fits_tactics else None)
            if stages is None or stages is self._stages:
                self._what_ifs[name] = None if stages is None else self
            else:
                trials = min(max(self.trials // 5, FEWEST_FIGHTS), MOST_FIGHTS, self.trials)
                self._what_ifs[name] = self._again(stages, trials, workers)
        return self._what_ifs[name]

    @property
    def what_ifs(self) -> list[WhatIf]:
        return [other.as_a_what_if(name) for name in IN_WORDS if (other := self.what_if(name))]

    @property
    def focused(self) -> Self | None:
        """With the party's foes all attacking the weakest, if any of them attacked at random."""
        return None if (other := self.what_if("focused")) is self else other


def _changed(name: str, stages: Sequence[Stage], workers: Workers | None) -> Sequence[Stage] | None:
    """The same stages if it changes nothing, and None if it makes no sense for them.

    With `workers`, the tactics of one battle are fitted to its new ground. Otherwise they are kept.
    """
    if name in ("focused", "careless"):
        plans = [(_focused if name == "focused" else _careless)(stage.plan) for stage in stages]
        is_the_same = all(plan.tactics == stage.plan.tactics for plan, stage in zip(plans, stages, strict=True))
        return stages if is_the_same else [stage._replace(plan=plan) for stage, plan in zip(stages, plans, strict=True)]
    battle, ground = stages[0].plan.battle, Ground(setting=name)
    if battle.system.grid is None or battle.had_turn is not None:
        return None
    if battle.ground == ground and not any(stage.plan.starts for stage in stages):
        return stages
    moved = [stage._replace(plan=stage.plan.on(ground)) for stage in stages]
    if workers is None:
        return [stage._replace(plan=stage.plan.with_tactics(stage.plan.tactics)) for stage in moved]
    return judged_day(moved, workers, is_a_day=False, effort=EFFORT_TO_FIT)


def _focused(plan: BattlePlan) -> BattlePlan:
    """The foes of the party, or else of the first side."""
    party = plan.battle.party or 0
    if len(plan.battle.sides[party].members) < 2:
        return plan
    foes = {
        kind: its for kind, its in plan.tactics.items() if plan.side_of[kind] != party and its.targeting == "random"
    }
    return plan.with_tactics(plan.tactics | {kind: its._replace(targeting="weakest") for kind, its in foes.items()})


def _careless(plan: BattlePlan) -> BattlePlan:
    party, tactics = plan.battle.party or 0, dict(plan.tactics)
    for kind, its in plan.tactics.items():
        if plan.side_of[kind] == party:
            entries = plan.repertoires[kind].only_for_damage()
            tactics[kind] = its._replace(entries=entries, targeting="nearest", first=(), held_back=plan.held_back[kind])
    return plan.with_tactics(tactics)
