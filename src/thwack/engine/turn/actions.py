"""Using an attack or an action, by tactics or as the game master says, and what features make of that."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from thwack.engine.field import routes as field_routes
from thwack.engine.field import squares
from thwack.engine.rules.actions import Attack, Usable
from thwack.engine.rules.conditions import Condition
from thwack.engine.rules.creature import CANCELLED, HAS_MORE_TO_DO, PUSHED, Creature
from thwack.engine.rules.effects import Effect
from thwack.engine.rules.moments import MOMENTS, Moment
from thwack.engine.rules.system import unchanged
from thwack.engine.rules.table import Table, is_false
from thwack.engine.rules.tactics import Tactic
from thwack.engine.turn import clocks
from thwack.engine.turn.conditions import Situation, all_hold
from thwack.engine.turn.features import IN_DEBT, UNDER_WAY, WAITING, attack_of, pay_debts, waiting_keys
from thwack.engine.turn.harm import help_target
from thwack.engine.turn.limits import Use, cleared, has_not_paid, is_available, marked, use_of
from thwack.engine.turn.moments import in_force_alone, offer
from thwack.engine.turn.scene import Pick, Scene
from thwack.engine.turn.status import Status
from thwack.engine.turn.targets import AT_THE_OTHER, BY_TACTICS, EVERYONE, Aim, ByTactics, is_able, is_another


def follow_tactics(scene: Scene, costs: tuple[str, ...]) -> None:
    """Go down the list once, using each entry of these costs that is worth using."""
    for turn, tactic, use in scene.each_tactic(costs):
        follow_tactic(turn, tactic, use)


def follow_tactic(scene: Scene, tactic: Tactic, use: Use) -> None:
    of_the_target = tuple(condition for condition in tactic.conditions if condition.is_of_the_target)
    aim = ByTactics(of_the_target, is_for_the_fallen=Condition("ally_down") in tactic.conditions)
    # On a field, looking for a target costs more than all the rest.
    looking = scene.where(_is_available, use) if scene.grid else scene
    if looking and (ready := looking.where(_is_worth_using, tactic, use, aim)):
        ready.call(carry_out, use, aim)


def carry_out(scene: Scene, use: Use, aim: Aim = BY_TACTICS) -> None:
    scene.pay(use)
    if use.cost is not None:
        offer_alone(scene, "using", use.usable)
    if use.cost is None or not scene.foe_has("foe_uses"):
        _take_effect(scene, use, aim)
        return
    for number, foe in enumerate(scene.foes_with("foe_uses")):
        foe.part(f"foe {number}").play_on_both(offer_between, "foe_uses", use.usable)
        foe.call(_follow_up_on_both)
    if going_on := scene.where(_goes_on):
        _take_effect(going_on, use, aim)
    scene.use_up(cleared, (CANCELLED,))


def _take_effect(scene: Scene, use: Use, aim: Aim) -> None:
    usable = use.usable
    if use.sustained:
        scene.call(clocks.end_sustained)
    for number, entry in enumerate(use.entries):
        if ready := scene.part(number).where(can_use, entry, aim):
            ready.call(carry_out, entry, aim)
    if not use.has_targets_of_its_own:
        return

    def use_on(aimed: Scene) -> None:
        if isinstance(usable, Attack):
            aimed.strike(aim.prepared(usable))
        else:
            if _has_a_feature_for(scene, "helping"):
                for ally in aimed.choose(Pick("target", is_another)):
                    ally.play_on_both(offer_between, "helping", usable)
            aimed.play_on_target(help_target, usable)

    def use_from(place: Scene) -> None:
        several = usable.common.targets > 1 or (usable.common.shape is not None and scene.grid is not None)
        for aimed in place.all_at_once(aim.targets(place, usable), use_on, several=several):
            aimed.call(_follow_up_on_both)

    if (routes := aim.routes(scene, usable)) is None:
        use_from(scene)
    for heading in routes or ():
        walk(heading)
        if arrived := heading.where(is_able):
            use_from(arrived)


def walk(scene: Scene) -> None:
    """Take the route that has been planned, if one has."""
    if setting_out := scene.where(_is_walking):
        setting_out.call(_walk)


def _walk(scene: Scene) -> None:
    for walking in scene.as_long_as(_is_walking):
        walking.on_the_field(field_routes.advance)
        for moment, move in (("foe_leaves", squares.LEAVING), ("foe_enters", squares.ENTERING)):
            provoked = Pick("foes", _Provoked(move), most=EVERYONE, by_name=True)
            for foe in walking.choose(provoked) if scene.foe_has(moment) else ():
                foe.play_on_both(offer_between, moment)
                foe.call(_follow_up_on_both)
    for carried in scene.bearers(_moves_with_source, from_actor=True):
        carried.do(_carry)
    if scene.system.after_moving is not unchanged and (has_moved := scene.where(_has_walked)):
        play(has_moved, _after_moving)


def _follow_up_on_both(scene: Scene) -> None:
    """What follows for the actor and its target once a rule has been played on both."""
    for pushed in scene.target_as_actor(_is_pushed) if scene.grid else ():
        pushed.do(_move_by_push)
        pushed.use_up(cleared, (PUSHED,))
    for target in scene.target_as_actor(_has_something_to_follow):
        target.call(follow_up)
    if actor := scene.where(_has_something_to_follow):
        actor.call(follow_up)


def _has_something_to_follow(one: Status) -> Any:
    return clocks.needs_checking(one) | _has_more_to_do(one) | _is_in_debt(one)


def _is_in_debt(one: Status) -> Any:
    return one.used(IN_DEBT) > 0


def _has_more_to_do(one: Status) -> Any:
    return one.used(HAS_MORE_TO_DO) > 0


def follow_up(scene: Scene) -> None:
    """End what the actor can no longer keep up, and make the attacks that its features have asked for."""
    scene.call(clocks.check_sustained)
    if debtor := scene.where(_is_in_debt):
        for ally in debtor.choose(Pick("side", is_able, most=EVERYONE)):
            ally.play_on_both(pay_debts)
        debtor.use_up(cleared, (IN_DEBT,))
    if not (busy := scene.where(_has_more_to_do)):
        return
    busy.use_up(cleared, (HAS_MORE_TO_DO,))
    for feature in busy.features():
        for key, moment in waiting_keys(feature).items():
            if waiting := busy.part(feature.name).where(_waits, key):
                waiting.call(_follow_through, feature, key, MOMENTS[moment].aims_by_tactics)


def _follow_through(scene: Scene, feature: Effect, key: str, picks_afresh: bool) -> None:
    """While it is under way it cannot start again, so features that set each other off come to an end."""
    scene.use_up(marked, key, UNDER_WAY)
    use = use_of(scene.actor, feature, scene.house.defined_effects)
    if feature.common.attack:
        attack = attack_of(scene.system, feature)
        is_wide = attack.common.shape is not None or attack.common.targets > 1
        _take_effect(scene, Use(attack, None, (), False), BY_TACTICS if picks_afresh or is_wide else AT_THE_OTHER)
    if use.entries:
        _take_effect(scene, use, BY_TACTICS if picks_afresh else AT_THE_OTHER)
    scene.use_up(cleared, (key,))


def offer_alone(scene: Scene, moment: str, used: Usable | None = None) -> None:
    """Offer the actor a moment that has no other creature in it."""
    if _has_a_feature_for(scene, moment):
        play(scene.part(moment), _offer_alone, moment, used)


def _has_a_feature_for(scene: Scene, moment: str) -> bool:
    return any(moment in feature.common.moments for feature in scene.features())


def _offer_alone(table: Table[Any], owner: Creature, moment: str, used: Usable | None) -> Creature:
    after: Creature = offer(table, Moment(moment, owner, None, used), is_false(owner.is_dead)).owner
    return after


def offer_between(
    table: Table[Any], actor: Creature, target: Creature, moment: str, used: Usable | None = None
) -> tuple[Creature, Creature]:
    """For `play_on_both`: a moment outside an attack, of the actor's or of a foe who answers it."""
    stopped = actor.used_up.get(CANCELLED, 0)
    if MOMENTS[moment].of == "actor":
        after = offer(table, Moment(moment, actor, target, used))
        actor, target = after.owner.with_in_force(()), after.other
    else:
        after = offer(table, Moment(moment, target, actor, used), is_false(actor.out) & (stopped == 0))
        actor, target = after.other, after.owner.with_in_force(())
    if used is not None and MOMENTS[moment].can_be_cancelled and after.cancelled is not False:
        table.explain("turn.feature", lambda: f"{actor.name}'s {used.name} is stopped.", when=after.cancelled)
        actor = actor.but(used_up={**actor.used_up, CANCELLED: stopped + after.cancelled})
    return actor.without_feature_damage(), target.without_feature_damage()


def _after_moving(table: Table[Any], creature: Creature) -> Creature:
    after: Creature = table.system.after_moving(table, creature, table.around.measure(squares.moved, creature.identity))
    return after


def play(scene: Scene, rule: Callable[..., Creature], *args: Any, damage_of: str = "") -> None:
    """Play a rule that may harm the actor, or call on its features. It may be the `damage_of` an effect."""
    playing: Any = (in_force_alone, rule) if scene.has_conditional_features() else (rule,)
    if damage_of:
        scene.suffer(damage_of, *playing, *args)
    else:
        scene.play(*playing, *args)
    if actor := scene.where(_has_something_to_follow):
        actor.call(follow_up)


def _is_available(one: Status, use: Use) -> Any:
    return one.able & has_not_paid(one, str(use.cost)) & is_available(one, use, by_tactics=True)


def _is_worth_using(one: Status, tactic: Tactic, use: Use, aim: ByTactics) -> Any:
    own = tuple(condition for condition in tactic.conditions if not condition.is_of_the_target)
    situation = Situation(one, used=next(iter(use.attacks()), use.usable))
    worth = has_not_paid(one, str(use.cost)) & all_hold(own, situation)
    return one.and_then(worth, can_use, one, use, aim)


def can_use(one: Status, use: Use, aim: Aim) -> Any:
    """Whether it is available and has a target."""
    has_target = use.has_targets_of_its_own and aim.has_target(one, use.usable)
    for entry in {id(entry): entry for entry in use.entries}.values():
        has_target = has_target | can_use(one, entry, aim)
    by_tactics = isinstance(aim, ByTactics) or aim is AT_THE_OTHER
    can = one.able & is_available(one, use, by_tactics=by_tactics) & has_target
    # Using it would end the effect that it is keeping up. At the table, that is the game master's choice.
    return can & (one.sustaining == 0) if use.sustained and by_tactics else can


def _goes_on(one: Status) -> Any:
    return one.able & (one.used(CANCELLED) == 0)


def _waits(one: Status, key: str) -> Any:
    return one.used(key) == WAITING


def _is_walking(one: Status) -> Any:
    return one.measure(field_routes.is_walking, one.identity)


def _has_walked(one: Status) -> Any:
    return one.measure(field_routes.walked) > 0


@dataclass(frozen=True)
class _Provoked:
    move: int

    def __call__(self, foe: Status) -> Any:
        return foe.measure(field_routes.is_provoked, foe.identity, self.move)


def _moves_with_source(effect: Effect) -> bool:
    return effect.moves_with_source


def _carry(one: Status, carried: Status) -> Any:
    return one.measure(field_routes.carry, carried.identity, one.identity)


def _is_pushed(one: Status) -> Any:
    return one.used(PUSHED) != 0


def _move_by_push(one: Status, pusher: Status) -> Any:
    return one.measure(field_routes.push, one.identity, pusher.identity, one.used(PUSHED))
