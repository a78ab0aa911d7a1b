"""Where a creature goes on a field, apart from walking up to what it uses: closing in, and keeping its distance."""

from typing import Any

from thwack.engine.field import routes, squares
from thwack.engine.rules.actions import CreatureAction
from thwack.engine.rules.table import is_false
from thwack.engine.turn.actions import carry_out, walk
from thwack.engine.turn.limits import Use, has_not_paid
from thwack.engine.turn.scene import Pick, Scene
from thwack.engine.turn.status import Named, Status
from thwack.engine.turn.targets import A_STEP_UP, is_standing

DODGING = "dodging"
"""A game that has an effect of this name gives it to whoever has nothing better to do."""
NEXT_TO_IT, WITHIN_A_MOVE = 1, 0


def begin_moving(scene: Scene) -> None:
    scene.do(_begin_turn)


def step_back(scene: Scene) -> None:
    """One who fights from afar gets clear of a foe who is next to it, if that is free."""
    scene.do(_back_away, NEXT_TO_IT)
    walk(scene)


def use_what_is_left(scene: Scene) -> None:
    """Close in on the nearest foe, at a dash if its action is unspent, or else dodge, or keep its distance."""
    if far := scene.where(_wants_to_close_in):
        nearest = Pick("foes", is_standing, _NearestOfTheFirst(scene.tactics), 1, scene.tactics.picks_foes_by_lot)
        for aimed in far.choose(nearest):
            for dashing in aimed.choose(Pick("target", _is_worth_a_dash, None, 1, by_lot=False)):
                dashing.pay(Use(scene.system.creature_action(name="dash"), "action", (), False))
                dashing.do(_dash)
            aimed.do(_close_in)
            walk(aimed)
    if (idle := scene.where(_is_idle)) and DODGING in scene.house.defined_effects:
        dodge: CreatureAction = scene.system.creature_action(name="dodge", grants=DODGING, on="self")
        idle.call(carry_out, Use(dodge, "action", (), False))
    if done := scene.where(_has_acted):
        done.do(_back_away, WITHIN_A_MOVE)
        walk(done)


class _NearestOfTheFirst:
    def __init__(self, tactics: Any) -> None:
        self._tactics = tactics

    def __call__(self, one: Status) -> Any:
        return self._tactics.priority(one) * A_STEP_UP + one.measure(squares.gap, one.chooser.identity, one.identity)


def _begin_turn(one: Status, target: Status | None) -> Any:
    return one.measure(routes.begin_turn, one.identity)


def _back_away(one: Status, target: Status | None, from_squares: int) -> Any:
    return one.measure(routes.back_away, one.identity, from_squares)


def _close_in(one: Status, target: Status) -> Any:
    return one.measure(routes.close_in, one.identity, target.identity)


def _dash(one: Status, target: Status) -> Any:
    return one.measure(routes.dash, one.identity)


def _wants_to_close_in(one: Status) -> Any:
    return one.able & one.measure(routes.wants_to_close_in, one.identity)


def _is_worth_a_dash(foe: Status) -> Any:
    one = foe.chooser
    return one.and_then(has_not_paid(one, "action"), one.measure, routes.gains_by_dashing, one.identity, foe.identity)


def _is_idle(one: Status) -> Any:
    return one.able & has_not_paid(one, "action") & is_false(one.bears(Named(DODGING)))


def _has_acted(one: Status) -> Any:
    """Nobody keeps away from a fight that it does nothing to end."""
    return one.able & one.measure(routes.has_attacked, one.identity)
