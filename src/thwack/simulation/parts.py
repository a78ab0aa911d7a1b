"""The parts that an arena plays for a creature, each on a scene whose actor it is."""

from collections.abc import Callable
from typing import Any

from thwack.engine import CreatureAction, Table
from thwack.engine.rules.conditions import Condition
from thwack.engine.rules.creature import Creature
from thwack.engine.rules.system import unchanged
from thwack.engine.rules.tactics import Tactic
from thwack.engine.turn import phases
from thwack.engine.turn.actions import follow_tactic, play
from thwack.engine.turn.limits import has_not_paid, use_of
from thwack.engine.turn.rests import leave_fight, rest
from thwack.engine.turn.scene import Pick, Scene
from thwack.engine.turn.status import Status
from thwack.simulation import rounds


def _tend(scene: Scene) -> None:
    """A turn after the fight, when there is time to walk over to anyone."""
    scene.call(phases.start_turn)
    if scene.system.before_acting is not unchanged:
        play(scene, scene.system.before_acting)
    healing = (one for one in scene.actor.usable().values() if isinstance(one, CreatureAction) and _lifts(one))
    # The cheapest first, since a little is all that it takes.
    for action in sorted(healing, key=lambda one: (bool(one.common.spends), (one.heal and one.heal.maximum) or 0)):
        use = use_of(scene.actor, action, scene.house.defined_effects)
        if not use.attacks():
            follow_tactic(scene, Tactic(action.name, (action,), (Condition("ally_down"),)), use)
    if scene.system.first_aid and (helper := scene.where(_is_free_to_help)):
        for aimed in helper.choose(Pick("side", _is_dying, by_lot=True)):
            aimed.play_on_target(scene.system.first_aid)
    scene.call(phases.end_turn)


def _lifts(action: CreatureAction) -> bool:
    is_chosen = action.common.cost in phases.ON_ITS_TURN and not action.is_played_by_hand()
    return is_chosen and action.heal is not None and action.on == "ally"


def _is_free_to_help(one: Status) -> Any:
    return one.able & has_not_paid(one, "action")


def _is_dying(one: Status) -> Any:
    return one.dying


def _leave(scene: Scene) -> None:
    phases.forget_turn(scene)
    scene.play(leave_fight)


def _rest(table: Table[Any], creature: Creature, long: bool) -> Creature:
    return rest(table, creature, table.system, long)


def _short_rest(scene: Scene) -> None:
    scene.play(_rest, False)


def _long_rest(scene: Scene) -> None:
    scene.play(_rest, True)


ON_THE_FIELD: dict[int, Callable[[Scene], None]] = {
    rounds.START_TURN: phases.start_turn,
    rounds.TAKE_TURN: phases.take_turn,
    rounds.FINISH_TURN: phases.resume_turn,
}
AFTERWARDS: dict[int, Callable[[Scene], None]] = {
    rounds.LEAVE: _leave,
    rounds.TEND: _tend,
    rounds.SHORT_REST: _short_rest,
    rounds.LONG_REST: _long_rest,
}
