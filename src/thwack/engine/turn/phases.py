"""A turn: its start, the creature's acting, its end, and what others do before the next."""

from typing import Any

from thwack.engine.rules.creature import LEGENDARY_USES, PAID, REACTION, Creature
from thwack.engine.rules.rolls import Die, Pool
from thwack.engine.rules.system import unchanged
from thwack.engine.rules.table import Table
from thwack.engine.turn import clocks, moving
from thwack.engine.turn.actions import follow_tactics, offer_alone, play
from thwack.engine.turn.harm import suffer_effect, suffer_healing
from thwack.engine.turn.limits import Use, cleared, use_of
from thwack.engine.turn.multiattacks import finish_multiattack
from thwack.engine.turn.scene import Pick, Scene
from thwack.engine.turn.status import Named, Status
from thwack.engine.turn.targets import EVERYONE, is_able, is_alive, is_another, is_standing

D6 = Pool((1, Die(6)))
ON_ITS_TURN = ("action", "extra", "free")


def take_turn(scene: Scene) -> None:
    scene.call(start_turn)
    scene.call(finish_turn)


def resume_turn(scene: Scene) -> None:
    """For a turn that was started at the table."""
    finish_multiattack(scene)
    scene.call(finish_turn)


def finish_turn(scene: Scene) -> None:
    """All that follows the start, with the creature played by its tactics."""
    act(scene)
    scene.call(end_turn)
    between_turns(scene)


def start_turn(scene: Scene) -> None:
    once_a_round = (key for use in _limited_uses(scene) for key in use.once_a_round)
    scene.use_up(cleared, (REACTION, *once_a_round))
    clocks.run_clocks(scene, "start")
    harming_or_healing = [one for one in scene.features() if one.damage or (one.heal and not one.common.moments)]
    for name in sorted({effect.name for effect in harming_or_healing}):
        for rule, damage_of in ((suffer_effect, name), (suffer_healing, "")):
            if bearer := scene.part(name).where(_has, name, name in scene.actor.held_features):
                play(bearer, rule, name, damage_of=damage_of)
    offer_alone(scene, "turn_start")
    if scene.system.start_turn is not unchanged:
        play(scene.part("start"), scene.system.start_turn)
    for usable in (*scene.actor.usable().values(), *scene.actor.held_features.values()):
        if usable.common.recharge and (waiting := scene.where(_waits_to_recharge, usable.recharge_key)):
            waiting.part(usable.name).play(recharge, usable)
    if scene.actor.common.legendary and (standing := scene.where(is_standing)):
        standing.use_up(cleared, (LEGENDARY_USES,))


def act(scene: Scene) -> None:
    if scene.system.before_acting is not unchanged:
        play(scene.part("first"), scene.system.before_acting)
    if scene.grid:
        moving.begin_moving(scene)
        moving.step_back(scene)
    follow_tactics(scene, ON_ITS_TURN)
    if scene.grid:
        moving.use_what_is_left(scene)


def end_turn(scene: Scene) -> None:
    offer_alone(scene, "turn_end")
    if scene.system.turn is not unchanged:
        play(scene.part("end"), scene.system.turn)
    clocks.run_clocks(scene, "end")
    forget_turn(scene)


def between_turns(scene: Scene) -> None:
    if not scene.legendary or not (after := scene.where(is_alive)):
        return
    after.close_turn()
    by_lot = any(creature.common.targeting is None for creature in scene.legendary)
    for number, chosen in enumerate(after.choose(Pick("legendary", _may_act, most=EVERYONE, by_lot=by_lot))):
        for other in chosen.part(f"legendary {number}").target_as_actor(is_able):
            other.call(take_legendary_action)


def take_legendary_action(scene: Scene) -> None:
    follow_tactics(scene, ("legendary",))
    forget_turn(scene)


def forget_turn(scene: Scene) -> None:
    """Whatever the actor may do once a turn, it may now do again."""
    once_a_turn = dict.fromkeys(key for use in _limited_uses(scene) for key in use.once_a_turn)
    scene.use_up(cleared, (*PAID.values(), *once_a_turn))
    if fields := tuple(name for name, field in scene.actor.stored.items() if field.each_turn):
        scene.play(_back_to_defaults, fields)


def _limited_uses(scene: Scene) -> list[Use]:
    actor = scene.actor
    limited = (one for one in (*actor.usable().values(), *scene.features()) if one.common.once or one.common.spends)
    return [use_of(actor, one, scene.house.defined_effects) for one in limited]


def _has(one: Status, name: str, is_a_feature: bool) -> Any:
    return is_a_feature or one.bears(Named(name))


def _may_act(one: Status) -> Any:
    return one.able & is_another(one)


def _waits_to_recharge(one: Status, key: str) -> Any:
    return one.standing & (one.used(key) > 0)


def recharge(table: Table[Any], creature: Creature, usable: Any) -> Creature:
    failed = table.roll("recharge", D6) < usable.recharge
    table.explain(
        "turn.recharge",
        lambda: (
            f"Recharge {table.shown('recharge')}, needing {usable.recharge}:"
            f" {usable.name} {'is still spent' if failed else 'is ready again'}."
        ),
    )
    return creature.but(used_up={**creature.used_up, usable.recharge_key: failed + 0})


def _back_to_defaults(table: Table[Any], creature: Creature, names: tuple[str, ...]) -> Creature:
    return creature.but(**{name: creature.stored[name].default for name in names})
