"""Using one feature at one moment: whether it could matter, what it costs and what it does."""

from collections.abc import Callable, Iterable
from typing import Any, NamedTuple, TypeVar

from thwack.engine.rules.actions import Attack, Outcome, Usable
from thwack.engine.rules.changes import changed_values
from thwack.engine.rules.creature import HAS_MORE_TO_DO, Creature
from thwack.engine.rules.effects import Effect
from thwack.engine.rules.moments import OF_THE_ATTACKER, Moment
from thwack.engine.rules.putting_on import take_off
from thwack.engine.rules.table import Table, either, is_false, step
from thwack.engine.turn.conditions import Situation, any_holds
from thwack.engine.turn.feature_keys import keys_of, roll_for
from thwack.engine.turn.feature_words import tell, would
from thwack.engine.turn.features import (
    WAITING,
    attack_of,
    can_pay,
    owing_for,
    paying_for,
    waiting_key,
    waiting_keys,
    waits_for_the_turn,
)
from thwack.engine.turn.ranges import range_of
from thwack.engine.turn.status import CreatureStatus

C = TypeVar("C", bound=Creature)

Strike = Callable[..., Outcome]
"""Plays the attack that a feature makes, which has moments of its own."""


class Judging(NamedTuple):
    """A game's rule for a roll, in two halves. Both take the table, the attacker, the attack and the target.

    `roll` rolls the dice, and returns their total or a named tuple with that as `dice`. `succeeds` takes that too,
    rolls nothing, and reads every stat afresh, since features may have changed them.
    """

    roll: Callable[..., Any]
    succeeds: Callable[..., Any]


def offer_one_feature(
    table: Table[Any], moment: Moment, feature: Effect, comes: Any, judging: Judging | None, strike: Strike
) -> tuple[Moment, Any]:
    """The moment afterwards, and whether the feature was used."""
    owner, attack = moment.owner, moment.attack
    if feature.common.cost == "reaction" and feature.makes_attacks and getattr(attack, "by_reaction", False):
        return moment, False
    if feature.name in getattr(attack, "features_under_way", ())[-2::-2]:  # It cannot start again in the meantime.
        return moment, False
    ready = comes & any_holds(feature.common.only_if, situation_of(table, owner, moment.other, attack, feature))
    if ready is False or (ready := ready & _is_in_range(table, moment, feature)) is False:
        return moment, False
    owner, other, rolled, damage, cancelled, used = _try(table, moment, feature, ready, judging, strike)
    if used is False:
        return moment, False
    after = Moment(moment.name, owner, other, attack, rolled, damage, cancelled)
    return _with_changes(table, moment, after, feature, used), used


def _is_in_range(table: Table[Any], moment: Moment, feature: Effect) -> Any:
    """Of the other creature: by its own `reach` or `range`, by its attack's, or by that of the first thing it does."""
    common, owner, grid = feature.common, moment.owner, table.around.grid
    if grid is None or moment.other is None or moment.other.battle_place is None or moment.sort.aims_by_tactics:
        return True
    reaching: list[Usable] = [feature, *[attack_of(table.system, feature) for _ in common.attack][:1]]
    reaching = [one for one in reaching if (one.common.reach or one.common.range) and not one.common.shape]
    reaching += [one for name in common.does[:1] if isinstance(one := owner.usable_named(name), Attack)]
    limit = range_of(reaching[0], grid) if reaching else None
    return limit is None or limit.holds(CreatureStatus(table.around, owner), CreatureStatus(table.around, moment.other))


def _with_changes(table: Table[Any], before: Moment, after: Moment, feature: Effect, used: Any) -> Moment:
    """With its changes in force, and those of an effect that it has just granted."""
    is_attacker = after.name in OF_THE_ATTACKER
    owner, attack = put_in_force(after.owner, after.attack, feature, used, is_attacker=is_attacker)
    if is_attacker and attack.common.called.damage is not None and not feature.applies_unasked:
        attack = attack.but(beyond_the_call=(*attack.beyond_the_call, *feature.changes_to(attacks=True)))
    if (name := feature.common.grants) and isinstance(attack, Attack):
        granted = table.house.defined_effects[name]
        is_new = used & is_false(before.owner.bears(name)) & owner.bears(name)
        if granted.always_holds:
            changes = granted.changes_to(attacks=True) if is_attacker else granted.changes_against()
            attack = changed_attack(attack, changes, is_new)
        elif not granted.common.moments and granted.common.aura is None:
            holds = is_new & any_holds(granted.common.only_if, situation_of(table, owner, after.other, attack, granted))
            owner, attack = put_in_force(owner, attack, granted, holds, is_attacker=is_attacker)
    return after._replace(owner=owner, attack=attack)


@step
def _try(
    table: Table[Any], moment: Moment, feature: Effect, ready: Any, judging: Judging | None, strike: Strike
) -> Any:
    owner, used = moment.owner, False
    is_attacking = moment.name in OF_THE_ATTACKER and not moment.attack.by_reaction
    can = ready & can_pay(table, owner, feature, is_attacking=is_attacking)
    if can & _could_do_something(table, moment, feature) and _could_matter(table, moment, feature, judging, strike):
        user = table.around.user_of(owner, feature)
        if table.around.allows(user, feature, situation_of(table, owner, moment.other, moment.attack, feature)):
            moment, used = _use(table, moment, feature, judging, strike), True
        else:
            table.note_offer(user, feature, lambda: would(moment.name, feature))
    return moment.owner, moment.other, moment.rolled, moment.damage, moment.cancelled, used


def _could_do_something(table: Table[Any], moment: Moment, feature: Effect) -> Any:
    """Nothing is spent where it could do nothing."""
    common = feature.common
    if feature.makes_attacks:
        return _could_attack(table, moment, feature)
    if feature.set or feature.add or common.against or common.rerolls or common.cancels or common.adds_to_roll:
        return True
    could: Any = not (keys := keys_of(feature))
    for key in keys:
        could = could | key.could_do_something(table, moment)
    return could


def _could_attack(table: Table[Any], moment: Moment, feature: Effect) -> Any:
    """Whether it has a target, and is not waiting to attack already."""
    owner, other = moment.owner, moment.other
    if moment.sort.aims_by_tactics or feature.common.aura is not None:
        could = table.foes(owner) > 0
    else:
        could = other is not None and is_false(other.out)
    for key in waiting_keys(feature) if waits_for_the_turn(feature, moment.name) else ():
        could = could & (owner.used_up.get(key, 0) == 0)
    return could & owner.common.can_act if feature.common.does else could


def _could_matter(table: Table[Any], moment: Moment, feature: Effect, judging: Judging | None, strike: Strike) -> Any:
    """One that changes a roll must, with the best of luck, turn that roll its owner's way."""
    if not feature.applies(table, moment):
        return False
    if judging is None or feature.common.rerolls or feature.common.attack:
        return True
    with table.with_the_best_luck():
        after = _with_changes(table, moment, _use(table, moment, feature, judging, strike), feature, True)
        succeeds = judging.succeeds(table, *after.parties(), after.rolled)
    return after.cancelled | (is_false(succeeds) if moment.name == "hit_by" else succeeds)


@step
def _use(table: Table[Any], moment: Moment, feature: Effect, judging: Judging | None, strike: Strike) -> Moment:
    common = feature.common
    owner = owing_for(moment.owner, feature) if feature.is_lent else paying_for(table, moment.owner, feature)
    user = table.around.user_of(owner, feature)
    tell(table, user, feature, "gains from" if feature.is_lent and user is owner else "uses", True)
    table.note_use(user, feature)
    moment = moment._replace(owner=owner)
    for key in keys_of(feature):
        moment = key.use(table, moment)

    owner, other, cancels = moment.owner, moment.other, common.cancels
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
    if judging is not None:
        moment = moment._replace(rolled=_rolled_again(table, moment, feature, judging))
    return feature.apply(table, moment)


def _rolled_again(table: Table[Any], moment: Moment, feature: Effect, judging: Judging) -> Any:
    rolled = judging.roll(table, *moment.parties()) if feature.common.rerolls else moment.rolled
    if (formula := feature.added_to_roll()) is None:
        return rolled
    added = roll_for(table, feature, formula, "adds")
    return rolled._replace(dice=rolled.dice + added) if hasattr(type(rolled), "_replace") else rolled + added


def put_in_force(owner: C, attack: Any, feature: Effect, holds: Any, *, is_attacker: bool) -> tuple[C, Any]:
    """With a feature's changes holding for the attack or save under way."""
    if isinstance(attack, Attack):
        changes = feature.changes_to(attacks=True) if is_attacker else feature.changes_against()
        attack = changed_attack(attack, changes, holds)
    if any(feature.changes_to(attacks=False)) or feature.common.inflicts:
        owner = owner.with_in_force((*owner.in_force, (feature, either(holds, True, False))))
    return owner, attack


def changed_attack(attack: Attack, changes: Iterable[Any], holds: Any) -> Attack:
    values = changed_values(attack, [(change, holds) for change in changes])
    return attack.but(**values) if values else attack


def situation_of(table: Table[Any], owner: Creature, other: Creature | None, used: Any, feature: Effect) -> Situation:
    around = table.around
    return Situation(
        CreatureStatus(around, owner), None if other is None else CreatureStatus(around, other), used, feature.name
    )
