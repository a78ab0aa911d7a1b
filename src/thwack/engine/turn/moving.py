"""Where a creature goes on a field, apart from walking up to what it uses: closing in, and keeping its distance."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from thwack.engine.field import positions, routes
from thwack.engine.field.squares import FAR
from thwack.engine.rules.actions import CreatureAction
from thwack.engine.rules.creature import Creature
from thwack.engine.rules.effects import Effect
from thwack.engine.rules.table import is_false
from thwack.engine.turn.actions import carry_out, walk
from thwack.engine.turn.limits import Use, has_not_paid
from thwack.engine.turn.scene import Pick, Scene
from thwack.engine.turn.status import Named, Status
from thwack.engine.turn.targets import EVERYONE, RANK_STEP, is_standing

DODGING = "dodging"
"""A game that has an effect of this name gives it to whoever has nothing better to do."""
NEXT_TO_IT, WITHIN_A_MOVE = 1, 0


def begin_moving(scene: Scene) -> None:
    scene.on_the_field(routes.begin_turn)
    if any(map(_keeps_from_source, scene.effects())):
        for source in scene.choose(Pick("foes", _is_feared, by_name=True)):
            source.do(_fear)


def step_back(scene: Scene) -> None:
    """One who fights from afar gets clear of a foe who is next to it, if that is free. A nimble one pays to."""
    if cornered := scene.where(_can_as_its_extra_and, "disengage", positions.gains_by_disengaging):
        _take(cornered, "disengage", "extra", positions.disengage)
    if far := scene.where(_can_as_its_extra_and, "dash", positions.needs_a_dash_to_attack):
        _take(far, "dash", "extra", positions.dash)
    scene.on_the_field(positions.back_away, NEXT_TO_IT)
    walk(scene)


def use_what_is_left(scene: Scene) -> None:
    """Close in on the nearest foe, at a dash if its action is unspent, or else dodge, or keep its distance."""
    if far := scene.where(_wants_to_close_in):
        nearest = Pick("foes", is_standing, _NearestOfTheFirst(scene.tactics), 1, scene.tactics.picks_foes_by_lot)
        for aimed in far.choose(nearest):
            for cost in ("extra", "action"):
                for dashing in aimed.choose(Pick("target", _IsWorthADash(cost))):
                    _take(dashing, "dash", cost, positions.dash)
            aimed.do(_close_in)
            walk(aimed)
    if (idle := scene.where(_is_idle)) and DODGING in scene.house.defined_effects:
        dodge: CreatureAction = scene.system.creature_action(name="dodge", grants=DODGING, on="self")
        idle.call(carry_out, Use(dodge, "action", (), False))
    if done := scene.where(_has_acted):
        done.on_the_field(positions.back_away, WITHIN_A_MOVE)
        walk(done)


def _take(scene: Scene, name: str, cost: str, change: Callable[..., None]) -> None:
    scene.pay(Use(scene.system.creature_action(name=name, cost=cost), cost, (), False))
    scene.on_the_field(change)


class _NearestOfTheFirst:
    """Those whom it cannot get at come last."""

    def __init__(self, tactics: Any) -> None:
        self._tactics = tactics

    def __call__(self, one: Status) -> Any:
        steps = one.measure(positions.steps_to, one.chooser.identity, one.identity)
        return ((steps == FAR) * EVERYONE + self._tactics.priority(one)) * RANK_STEP + steps


@dataclass(frozen=True)
class _IsWorthADash:
    cost: str

    def __call__(self, foe: Status) -> Any:
        one = foe.chooser
        can = one.and_then(self.cost == "action" or one.ask(_can_as_its_extra, "dash"), has_not_paid, one, self.cost)
        return one.and_then(can, one.measure, positions.gains_by_dashing, one.identity, foe.identity)


def _can_as_its_extra(creature: Creature, move: str) -> bool:
    return creature.can_as_its_extra(move)


def _can_as_its_extra_and(one: Status, move: str, gains: Callable[..., bool]) -> Any:
    can = one.and_then(one.ask(_can_as_its_extra, move), has_not_paid, one, "extra")
    return one.and_then(can, one.measure, gains, one.identity)


def _keeps_from_source(effect: Effect) -> bool:
    return effect.keeps_from_source


def _is_feared(foe: Status) -> Any:
    return foe.standing & foe.chooser.bears(_keeps_from_source, foe.identity)


def _fear(one: Status, source: Status) -> Any:
    return one.measure(positions.fear, source.identity)


def _close_in(one: Status, target: Status) -> Any:
    return one.measure(positions.close_in, one.identity, target.identity)


def _wants_to_close_in(one: Status) -> Any:
    return one.and_then(one.able, one.measure, positions.wants_to_close_in, one.identity)


def _is_idle(one: Status) -> Any:
    return one.able & has_not_paid(one, "action") & is_false(one.bears(Named(DODGING)))


def _has_acted(one: Status) -> Any:
    """Nobody keeps away from a fight that it does nothing to end."""
    return one.able & one.measure(routes.has_attacked, one.identity)
