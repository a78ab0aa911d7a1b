"""The moments at which features are used. A system's rule offers one with a line, and names no feature."""

from collections.abc import Callable, Iterable
from typing import Any, NamedTuple, TypeVar

from thwack.engine.rules.actions import Attack, Usable
from thwack.engine.rules.changes import changed_values
from thwack.engine.rules.creature import HAS_MORE_TO_DO, PUSHED, Creature
from thwack.engine.rules.effects import BEFORE_DAMAGE, JUDGED_AGAIN, OF_THE_ATTACKER, PICKS_AFRESH, Effect
from thwack.engine.rules.labels import check_labels
from thwack.engine.rules.outcome import Outcome
from thwack.engine.rules.putting_on import put_on, take_off
from thwack.engine.rules.table import Table, either, higher, is_false, lower, step
from thwack.engine.rules.wording import plus
from thwack.engine.turn.conditions import Situation, any_holds
from thwack.engine.turn.feature_words import tell, title, would
from thwack.engine.turn.features import (
    WAITING,
    attack_of,
    can_pay,
    features_at,
    features_of,
    paying_for,
    waiting_key,
    waiting_keys,
    waits_for_the_turn,
    with_features_named_for_it,
)
from thwack.engine.turn.harm import heal_by, resolve
from thwack.engine.turn.lending import lent_to, owing_for
from thwack.engine.turn.ranges import check_distance, range_of
from thwack.engine.turn.status import CreatureStatus

C = TypeVar("C", bound=Creature)
R = TypeVar("R")


class Moment(NamedTuple):
    """A moment as the `owner` of a feature meets it."""

    name: str
    owner: Any
    other: Any = None
    """The other creature, if there is one."""
    attack: Any = None
    rolled: Any = None
    """The roll that is being judged."""
    damage: Any = 0
    """A number, or a table of damage types to numbers."""
    cancelled: Any = False

    @classmethod
    def of(cls, name: str, attacker: Any, attack: Any, target: Any, **details: Any) -> "Moment":
        owner, other = (attacker, target) if name in OF_THE_ATTACKER else (target, attacker)
        return cls(name, owner, other, attack, **details)

    def parties(self) -> tuple[Any, Any, Any]:
        """The attacker, the attack and the target."""
        if self.name in OF_THE_ATTACKER:
            return self.owner, self.attack, self.other
        return self.other, self.attack, self.owner


class Judging(NamedTuple):
    """A game's rule for a roll, in two halves. Both take the table, the attacker, the attack and the target.

    `roll` rolls the dice, and returns their total or a named tuple with that as `dice`. `succeeds` takes that too,
    rolls nothing, and reads every stat afresh, since features may have changed them.
    """

    roll: Callable[..., Any]
    succeeds: Callable[..., Any]


# What a system's rule calls


def hits(table: Table[Any], attacker: C, attack: Any, target: C, *, when: Any = True) -> tuple[C, Any, C]:
    """The hit stands, and damage is yet to be rolled."""
    return offer(table, Moment.of("hits", attacker, attack, target), when).parties()


def taking_damage(table: Table[Any], attacker: Any, attack: Any, target: C, damage: R) -> tuple[Any, C, R]:
    """The damage is known, and has yet to meet defences. Returns the attacker, the target and the damage."""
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
    if not (after.has_features and features_at(after, "dropping")):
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
    parties: Any = attacker, attack, target
    if attacker.has_features or target.has_features or table.around.has_auras:
        *parties, rolled, hit = _judged_again(table, "misses", parties, rolled, hit, judging)
        *parties, rolled, hit = _judged_again(table, "hit_by", parties, rolled, hit, judging)
        missed = Moment.of("misses", *parties, rolled=rolled)
        parties = offer(table, missed, is_false(hit), lambda feature: not feature.changes_the_roll).parties()
    return *parties, rolled, hit


def judge_save(table: Table[Any], attacker: Any, attack: Any, target: C, judging: Judging) -> tuple[Any, C, bool]:
    """The target saves, with the moment `fails_save`. There may be no attacker. Returns both, and whether it saves."""
    rolled = judging.roll(table, attacker, attack, target)
    saved = judging.succeeds(table, attacker, attack, target, rolled)
    if not (target.has_features or table.around.has_auras):
        return attacker, target, saved
    before = len(target.in_force)
    attacker, _, target, _, saved = _judged_again(
        table, "fails_save", (attacker, attack, target), rolled, saved, judging
    )
    return attacker, target.with_in_force(target.in_force[:before]), saved


# One attack


def strike(table: Table[Any], attacker: Creature, attack: Attack, target: Creature) -> Outcome:
    """One attack on one target, with every feature that it calls on, and the effect that it inflicts."""
    by, at = with_features_named_for_it(table, attacker), with_features_named_for_it(table, target)
    outcome = _strike(table, by, attack, at)
    if by is attacker and at is target:
        return outcome
    changed = outcome.attacker and outcome.attacker.but(held_features=attacker.held_features)
    return outcome.but(attacker=changed, target=outcome.target.but(held_features=target.held_features))


def _strike(table: Table[Any], attacker: Creature, attack: Attack, target: Creature) -> Outcome:
    attack = attack.for_target(target)
    if (distance := table.around.distance(attacker, target)) is not None and "distance" not in attack._replaced:
        attack = attack.but(distance=distance)
    else:
        check_distance(attack, table.system.grid)
    if not (attacker.has_features or target.has_features or table.around.has_auras):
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

    target = _inflicted(table, attacker, target, attacker.in_force[len(had[0]) :])
    attacker = _inflicted(table, target, attacker, target.in_force[len(had[1]) :])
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
        after = _spent(table, outcome.attacker or attacker, ending[0]), _spent(table, outcome.target, ending[1])
        outcome = outcome.but(attacker=after[0], target=after[1])
    if effect := attack.common.inflicts:
        inflicted = attack.as_inflicted(table.house.defined_effects[effect])
        outcome = outcome.but(target=_inflict(table, outcome.target, inflicted, attacker, outcome.leaves_its_effect()))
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


@step
def _inflict(table: Table[Any], target: C, effect: Effect, source: Creature, when: Any) -> C:
    return put_on(table, target, effect, source) if when and not target.out else target


def _inflicted(table: Table[Any], owner: Creature, other: C, used: Iterable[tuple[Effect, Any]]) -> C:
    for feature, holds in used:
        if feature.common.inflicts and set(feature.common.when) & set(BEFORE_DAMAGE):
            other = _inflict(table, other, table.house.defined_effects[feature.common.inflicts], owner, holds)
    return other


def _spent(table: Table[Any], bearer: C, counted: list[tuple[str, Any]]) -> C:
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
        holds = borne & any_holds(common.only_if, _situation(table, owner, other, attack, feature))
        if holds is False:
            continue
        if not owner.is_always_changed_by(feature):
            before = owner, attack
            owner, attack = _in_force(owner, attack, feature, holds, is_attacker=is_attacker)
            if before[0] is not owner or before[1] is not attack:
                tell(table, owner, feature, "has", holds)
        elif common.against and not is_attacker and attack is not None:
            attack = _changed(attack, feature.changes_against(), holds)
            tell(table, owner, feature, "has", holds)
        if common.ends_after == ends_after and attack is not None and attack.matches("attack_roll"):
            counted.append((feature.name, holds))
    return owner, attack, counted


def _in_force(owner: C, attack: Any, feature: Effect, holds: Any, *, is_attacker: bool) -> tuple[C, Any]:
    """With a feature's changes holding for the attack or save under way."""
    if isinstance(attack, Attack):
        changes = feature.changes_to(attacks=True) if is_attacker else feature.changes_against()
        attack = _changed(attack, changes, holds)
    if any(feature.changes_to(attacks=False)) or feature.common.inflicts:
        owner = owner.with_in_force((*owner.in_force, (feature, either(holds, True, False))))
    return owner, attack


def _changed(attack: Attack, changes: Iterable[Any], holds: Any) -> Attack:
    values = changed_values(attack, [(change, holds) for change in changes])
    return attack.but(**values) if values else attack


def _situation(table: Table[Any], owner: Creature, other: Creature | None, used: Any, feature: Effect) -> Situation:
    around = table.around
    return Situation(
        CreatureStatus(around, owner), None if other is None else CreatureStatus(around, other), used, feature.name
    )


# One moment


def offer(table: Table[Any], moment: Moment, when: Any = True, which: Callable[[Effect], bool] | None = None) -> Moment:
    """The moment after each of its owner's features has had its chance."""
    if when is False or not (moment.owner.has_features or table.around.has_auras):
        return moment
    for feature, counts in _features_for(table, moment):
        if which is None or which(feature):
            moment, _ = _offered(table, moment, feature, counts & when & is_false(moment.cancelled), None)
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
        moment, used = _offered(table, moment, feature, comes, judging if changes_the_roll else None)
        if used is not False and changes_the_roll:
            succeeds = _verdict(table, moment, judging, used, succeeds)
            moment = moment._replace(cancelled=False)
    return *moment.parties(), moment.rolled, succeeds


@step
def _verdict(table: Table[Any], moment: Moment, judging: Judging, used: Any, so_far: Any) -> Any:
    if not used:
        return so_far
    if moment.cancelled:
        return moment.name != "hit_by"
    return judging.succeeds(table, *moment.parties(), moment.rolled)


def _offered(
    table: Table[Any], moment: Moment, feature: Effect, comes: Any, judging: Judging | None
) -> tuple[Moment, Any]:
    """The moment afterwards, and whether the feature was used."""
    owner, attack = moment.owner, moment.attack
    if feature.common.cost == "reaction" and feature.makes_attacks and getattr(attack, "by_reaction", False):
        return moment, False
    if feature.name in getattr(attack, "features_under_way", ())[-2::-2]:  # It cannot start again in the meantime.
        return moment, False
    ready = comes & any_holds(feature.common.only_if, _situation(table, owner, moment.other, attack, feature))
    if ready is False or (ready := ready & _is_in_range(table, moment, feature)) is False:
        return moment, False
    owner, other, rolled, damage, cancelled, used = _try(table, moment, feature, ready, judging)
    if used is False:
        return moment, False
    after = Moment(moment.name, owner, other, attack, rolled, damage, cancelled)
    return _with_changes(table, moment, after, feature, used), used


def _is_in_range(table: Table[Any], moment: Moment, feature: Effect) -> Any:
    """Of the other creature: by its own `reach` or `range`, by its attack's, or by that of the first thing it does."""
    common, owner, grid = feature.common, moment.owner, table.around.grid
    if grid is None or moment.other is None or moment.other.battle_place is None or moment.name in PICKS_AFRESH:
        return True
    reaching: list[Usable] = [feature, *[attack_of(table.system, feature) for _ in common.attack][:1]]
    reaching = [one for one in reaching if (one.common.reach or one.common.range) and not one.common.shape]
    reaching += [one for name in common.does[:1] if isinstance(one := owner.usable_named(name), Attack)]
    limit = range_of(reaching[0], grid) if reaching else None
    return limit is None or limit.holds(CreatureStatus(table.around, owner), CreatureStatus(table.around, moment.other))


def _with_changes(table: Table[Any], before: Moment, after: Moment, feature: Effect, used: Any) -> Moment:
    """With its changes in force, and those of an effect that it has just granted."""
    is_attacker = after.name in OF_THE_ATTACKER
    owner, attack = _in_force(after.owner, after.attack, feature, used, is_attacker=is_attacker)
    if is_attacker and attack.common.called.damage is not None and not feature.applies_unasked:
        attack = attack.but(beyond_the_call=(*attack.beyond_the_call, *feature.changes_to(attacks=True)))
    if (name := feature.common.grants) and isinstance(attack, Attack):
        granted = table.house.defined_effects[name]
        is_new = used & is_false(before.owner.bears(name)) & owner.bears(name)
        if granted.always_holds:
            changes = granted.changes_to(attacks=True) if is_attacker else granted.changes_against()
            attack = _changed(attack, changes, is_new)
        elif not granted.common.moments and granted.common.aura is None:
            holds = is_new & any_holds(granted.common.only_if, _situation(table, owner, after.other, attack, granted))
            owner, attack = _in_force(owner, attack, granted, holds, is_attacker=is_attacker)
    return after._replace(owner=owner, attack=attack)


@step
def _try(table: Table[Any], moment: Moment, feature: Effect, ready: Any, judging: Judging | None) -> Any:
    owner, used = moment.owner, False
    is_attacking = moment.name in OF_THE_ATTACKER and not moment.attack.by_reaction
    can = ready & can_pay(table, owner, feature, is_attacking=is_attacking)
    if can & _could_do_something(table, moment, feature) and _could_matter(table, moment, feature, judging):
        user = table.around.user_of(owner, feature)
        if table.around.allows(user, feature, _situation(table, owner, moment.other, moment.attack, feature)):
            moment, used = _use(table, moment, feature, judging), True
        else:
            table.note_offer(user, feature, lambda: would(moment.name, feature))
    return moment.owner, moment.other, moment.rolled, moment.damage, moment.cancelled, used


def _could_do_something(table: Table[Any], moment: Moment, feature: Effect) -> Any:
    """Nothing is spent where it could do nothing."""
    common, owner, other = feature.common, moment.owner, moment.other
    ways: list[Any] = []
    if feature.makes_attacks:
        waits = waits_for_the_turn(feature, moment.name)
        at_the_other = moment.name not in PICKS_AFRESH and common.aura is None
        has_target = other is not None and is_false(other.out) if at_the_other else table.foes(owner) > 0
        is_idle: Any = True
        for each in waiting_keys(feature) if waits else ():
            is_idle = is_idle & (owner.used_up.get(each, 0) == 0)
        if common.does:
            is_idle = is_idle & owner.common.can_act
        return has_target & is_idle
    if feature.set or feature.add or common.against or common.rerolls or common.cancels or common.adds_to_roll:
        return True
    if common.reduces is not None:
        ways.append(_total(moment.damage) > 0)
    if feature.heal is not None:
        ways.append(CreatureStatus(table.around, owner).hurt_at_all)
    if common.grants:
        ways.append(is_false(owner.bears(common.grants)))
    if common.inflicts:
        effect = table.house.defined_effects[common.inflicts]
        lacks = other is not None and (not feature.runs_out or is_false(other.bears(effect.name)))
        ways.append(other is not None and lacks & is_false(other.out) & is_false(other.common.ignores(effect)))
    could: Any = not ways
    for way in ways:
        could = could | way
    return could


def _could_matter(table: Table[Any], moment: Moment, feature: Effect, judging: Judging | None) -> Any:
    """One that changes a roll must, with the best of luck, turn that roll its owner's way."""
    if not feature.applies(table, moment):
        return False
    if judging is None or feature.common.rerolls or feature.common.attack:
        return True
    with table.with_the_best_luck():
        after = _with_changes(table, moment, _use(table, moment, feature, judging), feature, True)
        succeeds = judging.succeeds(table, *after.parties(), after.rolled)
    return after.cancelled | (is_false(succeeds) if moment.name == "hit_by" else succeeds)


@step
def _use(table: Table[Any], moment: Moment, feature: Effect, judging: Judging | None) -> Moment:
    common, other = feature.common, moment.other
    owner = owing_for(moment.owner, feature) if feature.is_lent else paying_for(table, moment.owner, feature)
    user = table.around.user_of(owner, feature)
    tell(table, user, feature, "gains from" if feature.is_lent and user is owner else "uses", True)
    table.note_use(user, feature)
    cancels: Any = common.cancels
    if common.grants:
        owner = put_on(table, owner, common.grants, owner)
    if feature.heal is not None:
        owner = heal_by(table, owner, feature)
    if common.inflicts and other is not None and moment.name not in BEFORE_DAMAGE:
        other = _inflict(table, other, table.house.defined_effects[common.inflicts], owner, True)
    if waits_for_the_turn(feature, moment.name):
        owner = owner.but(used_up={**owner.used_up, waiting_key(feature, moment.name): WAITING, HAS_MORE_TO_DO: 1})
    elif common.attack:
        under_way = (*getattr(moment.attack, "features_under_way", ()), feature.name)
        attack = attack_of(table.system, feature).but(features_under_way=under_way)
        struck = strike(table, owner.without_feature_damage(), attack, other.without_feature_damage())
        outcome = table.note_strike(owner, attack, other, struck)
        owner = (outcome.attacker or owner).but(feature_damage=owner.feature_damage + outcome.damage_back)
        other, cancels = outcome.target.but(feature_damage=other.feature_damage + outcome.damage), cancels & outcome.hit
    if common.ends_after == "used":
        owner = take_off(table, owner, feature.name)
    moment = moment._replace(owner=owner, other=other, cancelled=moment.cancelled | cancels)
    if common.reduces is not None:
        moment = moment._replace(damage=_reduced(table, moment.damage, feature))
    if judging is not None and moment.name in JUDGED_AGAIN:
        moment = moment._replace(rolled=_rolled_again(table, moment, feature, judging))
    applied: Moment = feature.apply(table, moment)
    return applied


def _rolled_again(table: Table[Any], moment: Moment, feature: Effect, judging: Judging) -> Any:
    rolled = judging.roll(table, *moment.parties()) if feature.common.rerolls else moment.rolled
    if (formula := feature.added_to_roll()) is None:
        return rolled
    added = _roll(table, feature, formula, "adds")
    return rolled._replace(dice=rolled.dice + added) if hasattr(type(rolled), "_replace") else rolled + added


def _reduced(table: Table[Any], damage: Any, feature: Effect) -> Any:
    by_type, reduction = damage if isinstance(damage, dict) else {None: damage}, feature.common.reduces
    if reduction == "half":
        left = {type: amount // 2 for type, amount in by_type.items()}
    else:
        left, to_take = {}, higher(_roll(table, feature, reduction, "takes off"), 0)
        for type, amount in by_type.items():
            taken = lower(amount, to_take)
            left[type], to_take = amount - taken, to_take - taken
    table.explain("turn.feature", lambda: f"The damage goes {_total(damage)} → {_total(left)}.", secret=feature.secret)
    return left if isinstance(damage, dict) else left[None]


def _roll(table: Table[Any], feature: Effect, formula: Any, verb: str) -> int:
    total: int = table.roll("feature", formula)
    table.explain(
        "turn.feature",
        lambda: f"{title(feature)} {verb} {table.shown('feature')}{plus((formula.flat, ''))} = {total}.",
        when=formula.count,
        secret=feature.secret,
    )
    return total


def _total(damage: Any) -> Any:
    return sum(damage.values()) if isinstance(damage, dict) else damage
