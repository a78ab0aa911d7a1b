"""What an answer depends on: the same battle close, in the open, under focused fire, and with a careless party."""

from collections.abc import Sequence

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


def fights_for_a_what_if(trials: int) -> int:
    return min(max(trials // 5, FEWEST_FIGHTS), MOST_FIGHTS, trials)


def changed(name: str, stages: Sequence[Stage], workers: Workers | None = None) -> Sequence[Stage] | None:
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
