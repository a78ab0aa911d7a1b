"""The order of one attack, and its moments. A system's rule offers one with a line, and names no feature."""

from collections.abc import Callable, Iterable
from typing import Any, TypeVar

from thwack.engine.rules.actions import Attack, Outcome
from thwack.engine.rules.checks import check_labels
from thwack.engine.rules.creature import PUSHED, Creature
from thwack.engine.rules.effects import Effect
from thwack.engine.rules.moments import MOMENTS, OF_THE_ATTACKER, Moment
from thwack.engine.rules.putting_on import take_off
from thwack.engine.rules.table import Table, either, is_false, step
from thwack.engine.turn.conditions import any_holds
from thwack.engine.turn.feature_keys import inflict
from thwack.engine.turn.feature_words import tell
from thwack.engine.turn.features import features_at, features_of, lent_to, with_features_named_for_it
from thwack.engine.turn.harm import resolve
from thwack.engine.turn.ranges import check_distance
from thwack.engine.turn.using_features import Judging, changed_attack, offer_one_feature, put_in_force, situation_of
from thwack.errors import RuleError, nearest

C = TypeVar("C", bound=Creature)
R = TypeVar("R")


# What a system's rule calls


def hits(table: Table[Any], attacker: C, attack: Any, target: C, *, when: Any = True) -> tuple[C, Any, C]:
    """The hit stands, and damage is yet to be rolled."""
    if not (attacker.has_features or table.has_auras):
        return attacker, attack, target
    return offer(table, Moment.of("hits", attacker, attack, target), when).parties()


def taking_damage(table: Table[Any], attacker: Any, attack: Any, target: C, damage: R) -> tuple[Any, C, R]:
    """The damage is known, and has yet to meet defences. Returns the attacker, the target and the damage."""
    if not (target.has_features or table.has_auras):
        return attacker, target, damage
    after = offer(table, Moment("taking_damage", target, attacker, attack, damage=damage))
    return after.other, after.owner, after.damage


def dropping(
    table: Table[Any], attacker: Any, attack: Any, target: C, damage: Any, *, when: Any = True
) -> tuple[Any, C, bool]:
    """The target would go out. Returns the attacker, the target, and whether it stays up instead."""
    after = offer(table, Moment("dropping", target, attacker, attack, damage=damage), when)
    return after.other, after.owner, after.cancelled


def unless_it_stays_up(
    table: Table[Any], attacker: Any, attack: Any, before: C, after: C, damage: Any, standing: Callable[[C, C], Any]
) -> tuple[Any, C]:
    """`dropping`, for a rule that has dealt its harm. `standing(before, after)` has the state that would keep it up."""
    if not (table.has_auras or (after.has_features and features_at(after, "dropping"))):
        return attacker, after
    kept_up, drops = standing(before, after), after.out & is_false(before.out)
    attacker, owner, stays_up = dropping(table, attacker, attack, after.but(**kept_up), damage, when=drops)
    table.explain("turn.feature", lambda: f"{owner.name} stays in the fight.", when=stays_up)
    state = {name: either(stays_up, getattr(owner, name), getattr(after, name)) for name in kept_up}
    return attacker, owner.but(**state)


def judge_attack(
    table: Table[Any], attacker: C, attack: Any, target: C, judging: Judging, rolled: Any = None
) -> tuple[C, Any, C, Any, bool]:
    """Roll to hit, with the moments `misses` and `hit_by`. Returns the three, the roll, and whether it hits.

    `rolled` is a first roll that has been made or called out already.
    """
    rolled = judging.roll(table, attacker, attack, target) if rolled is None else rolled
    hit = judging.succeeds(table, attacker, attack, target, rolled)
    if is_called_a_miss := attack.common.called.miss:
        hit = False
    parties: Any = attacker, attack, target
    if attacker.has_features or target.has_features or table.has_auras:
        for name in () if is_called_a_miss else ("misses", "hit_by"):
            *parties, rolled, hit = _judged_again(table, name, parties, rolled, hit, judging)
        missed = Moment.of("misses", *parties, rolled=rolled)
        parties = offer(table, missed, is_false(hit), lambda feature: not feature.changes_the_roll).parties()
    return *parties, rolled, hit


def judge_save(table: Table[Any], attacker: Any, attack: Any, target: C, judging: Judging) -> tuple[Any, C, bool]:
    """The target saves, with the moment `fails_save`. There may be no attacker. Returns both, and whether it saves."""
    rolled = judging.roll(table, attacker, attack, target)
    saved = judging.succeeds(table, attacker, attack, target, rolled)
    if not (target.has_features or table.has_auras):
        return attacker, target, saved
    before = len(target.in_force)
    attacker, _, target, _, saved = _judged_again(
        table, "fails_save", (attacker, attack, target), rolled, saved, judging
    )
    return attacker, target.with_in_force(target.in_force[:before]), saved


# One attack


def strike(table: Table[Any], attacker: Creature, attack: Attack, target: Creature) -> Outcome:
    """One attack on one target, with every feature that it calls on, and the effect that it inflicts."""
    if not (table.system.features_for_anyone and table.around.named_features):
        return _strike(table, attacker, attack, target)
    by, at = with_features_named_for_it(table, attacker), with_features_named_for_it(table, target)
    outcome = _strike(table, by, attack, at)
    changed = outcome.attacker and outcome.attacker.but(held_features=attacker.held_features)
    return outcome.but(attacker=changed, target=outcome.target.but(held_features=target.held_features))


def _strike(table: Table[Any], attacker: Creature, attack: Attack, target: Creature) -> Outcome:
    attack = attack.for_target(target)
    if (distance := table.around.distance(attacker, target)) is not None and "distance" not in attack._replaced:
        attack = attack.but(distance=distance)
    else:
        check_distance(attack, table.system.grid)
    if not (attacker.has_features or target.has_features or table.has_auras):
        return _resolved(table, attacker, attack, target)

    before, had = attacker, (attacker.in_force, target.in_force)
    attack = attacker.as_affected(attack)
    attacker, attack, own = _with_conditions_met(table, attacker, target, attack, is_attacker=True)
    target, attack, its = _with_conditions_met(table, target, attacker, attack, is_attacker=False)
    moment = offer(table, Moment.of("attacking", attacker, attack, target))
    moment = offer(table, Moment.of("attacked", *moment.parties(), cancelled=moment.cancelled))
    attacker, attack, target = moment.parties()
    if moment.cancelled:
        outcome: Outcome = table.system.outcome(target=target)
    else:
        outcome = _resolved(table, attacker, attack, target, ending=(own, its))
    was_out, attacker, target = target.out, outcome.attacker or attacker, outcome.target

    target = _inflict_after_damage(table, attacker, target, attacker.in_force[len(had[0]) :])
    attacker = _inflict_after_damage(table, target, attacker, target.in_force[len(had[1]) :])
    for name, when in (
        ("damaged", attack.does_harm() and (outcome.damage > 0) & is_false(target.is_dead)),
        ("critical", outcome.critical),
        ("drops_foe", target.out & is_false(was_out)),
    ):
        attacker, _, target = offer(
            table, Moment.of(name, attacker, attack, target, damage=outcome.damage), when
        ).parties()
    damage = outcome.damage + target.feature_damage
    attacker, target, back = attacker.with_in_force(had[0]), target.with_in_force(had[1]), attacker.feature_damage
    attacker, target = attacker.without_feature_damage(), target.without_feature_damage()
    changed = None if attacker is before else attacker
    return outcome.but(attacker=changed, target=target, damage=damage, damage_back=back)


@step
def _resolved(table: Table[Any], attacker: Creature, attack: Attack, target: Creature, ending: Any = None) -> Outcome:
    """`ending` has the attacker's effects, and the target's, that end once they have counted."""
    check_labels(attack, target)
    outcome = resolve(table, attacker, attack, target)
    if table.has_field:
        outcome = _with_push(table, attack, outcome)
    if ending and any(ending):
        after = (
            _end_those_that_counted(table, outcome.attacker or attacker, ending[0]),
            _end_those_that_counted(table, outcome.target, ending[1]),
        )
        outcome = outcome.but(attacker=after[0], target=after[1])
    if effect := attack.common.inflicts:
        inflicted = attack.as_inflicted(table.house.defined_effects[effect])
        outcome = outcome.but(target=inflict(table, outcome.target, inflicted, attacker, outcome.leaves_its_effect()))
    if table.keeps_details:
        return outcome
    told = {name: getattr(outcome, name) for name in ("hit", "critical", "damage", "target")}
    return Outcome(attacker=outcome.attacker or attacker, **told)


def _with_push(table: Table[Any], attack: Attack, outcome: Outcome) -> Outcome:
    """The turn moves the target, once all the targets of this use have been judged."""
    far, square = outcome.pushes + outcome.hit * attack.common.pushes, table.around.grid.square
    if type(far) is int and not far:
        return outcome
    squares = either(far < 0, -(-far // square), far // square)
    return outcome.but(target=outcome.target.spending(PUSHED, squares))


def _inflict_after_damage(table: Table[Any], owner: Creature, other: C, used: Iterable[tuple[Effect, Any]]) -> C:
    for feature, holds in used:
        if feature.common.inflicts and any(MOMENTS[moment].before_damage for moment in feature.common.when):
            other = inflict(table, other, table.house.defined_effects[feature.common.inflicts], owner, holds)
    return other


def _end_those_that_counted(table: Table[Any], bearer: C, counted: list[tuple[str, Any]]) -> C:
    for name, has_counted in counted:
        bearer = _end_if(table, bearer, name, has_counted)
    return bearer


@step
def _end_if(table: Table[Any], bearer: C, name: str, when: Any) -> C:
    return take_off(table, bearer, name) if when else bearer


def in_force_alone(table: Table[Any], creature: C, rule: Callable[..., C], *args: Any) -> C:
    """`rule(table, creature, *args)`, with its conditional features and the auras that reach it counted."""
    had = creature.in_force
    after = rule(table, _with_conditions_met(table, creature, None, None, is_attacker=False)[0], *args)
    return after.with_in_force(had).without_feature_damage()


def _with_conditions_met(
    table: Table[Any], owner: C, other: Creature | None, attack: Any, *, is_attacker: bool
) -> tuple[C, Any, list[tuple[str, Any]]]:
    """Bring in what has no moment but holds only sometimes. Also gives each effect that ends by counting here."""
    ends_after, counted = "attacking" if is_attacker else "attacked", []

    def matters(feature: Effect) -> bool:
        common = feature.common
        if common.moments or common.aura is not None:
            return False
        is_against = bool(common.against) and not is_attacker
        return is_against or common.ends_after == ends_after or not owner.is_always_changed_by(feature)

    auras = (each for each in table.around.auras_on(owner) if not each[0].serves_allies)
    for feature, borne in (*features_of(owner, matters), *auras):
        common = feature.common
        holds = borne & any_holds(common.only_if, situation_of(table, owner, other, attack, feature))
        if holds is False:
            continue
        if not owner.is_always_changed_by(feature):
            before = owner, attack
            owner, attack = put_in_force(owner, attack, feature, holds, is_attacker=is_attacker)
            if before[0] is not owner or before[1] is not attack:
                tell(table, owner, feature, "has", holds)
        elif common.against and not is_attacker and attack is not None:
            attack = changed_attack(attack, feature.changes_against(), holds)
            tell(table, owner, feature, "has", holds)
        if common.ends_after == ends_after and attack is not None and attack.matches("attack_roll"):
            counted.append((feature.name, holds))
    return owner, attack, counted


# One moment


def offer(table: Table[Any], moment: Moment, when: Any = True, which: Callable[[Effect], bool] | None = None) -> Moment:
    """The moment after each of its owner's features has had its chance."""
    if moment.name not in MOMENTS:
        raise RuleError(f"There is no moment {moment.name!r}. {nearest(moment.name, MOMENTS)}")
    if when is False or not (moment.owner.has_features or table.has_auras):
        return moment
    for feature, counts in _features_for(table, moment):
        if which is None or which(feature):
            moment, _ = offer_one_feature(
                table, moment, feature, counts & when & is_false(moment.cancelled), None, strike
            )
    return moment


def _features_for(table: Table[Any], moment: Moment) -> list[tuple[Effect, Any]]:
    """Its owner's, and then its allies'. The attack that a feature makes opens no moments for its maker."""
    if moment.name in OF_THE_ATTACKER and moment.attack is not None and moment.attack.by_feature:
        return []
    return features_at(moment.owner, moment.name) + lent_to(table, moment.owner, moment.name, moment.attack)


def _judged_again(table: Table[Any], name: str, parties: Any, rolled: Any, succeeds: Any, judging: Judging) -> Any:
    """The three parties, the roll and whether it succeeds, after each feature that is there to change that."""
    moment = Moment.of(name, *parties, rolled=rolled)
    for feature, counts in _features_for(table, moment):
        changes_the_roll = feature.changes_the_roll
        if name == "misses" and not changes_the_roll:  # It waits until the miss stands.
            continue
        comes = counts & (succeeds if name == "hit_by" else is_false(succeeds))
        moment, used = offer_one_feature(table, moment, feature, comes, judging if changes_the_roll else None, strike)
        if used is not False and changes_the_roll:
            succeeds = _verdict(table, moment, judging, used, succeeds)
            if table.keeps_records:
                table.note_failure(feature, succeeds if name == "hit_by" else is_false(succeeds))
            moment = moment._replace(cancelled=False)
    return *moment.parties(), moment.rolled, succeeds


@step
def _verdict(table: Table[Any], moment: Moment, judging: Judging, used: Any, so_far: Any) -> Any:
    if not used:
        return so_far
    if moment.cancelled:
        return moment.name != "hit_by"
    return judging.succeeds(table, *moment.parties(), moment.rolled)
