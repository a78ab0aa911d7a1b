"""One attack, from the roll or the save to what it does to the target."""

from typing import Any

from thwack.engine import (
    Damage,
    Moment,
    Table,
    end_effects,
    hits,
    is_false,
    offer,
    put_on,
    rule,
    stage,
    step,
    take_off,
    taking_damage,
)
from thwack.errors import DiceError
from thwack.systems._5e.attack_roll import roll_to_hit
from thwack.systems._5e.conditions import Effect, having
from thwack.systems._5e.creature import Creature
from thwack.systems._5e.d20 import save_against, saving_throw
from thwack.systems._5e.damage import ByType, after_defences, after_save, roll_attack_damage, roll_damage
from thwack.systems._5e.fields import Attack, House, Outcome
from thwack.systems._5e.healing import drain, heal
from thwack.systems._5e.hit_points import Harm, harm_of, take_damage


def resolve_attack(table: Table[House], attacker: Creature, attack: Attack, target: Creature) -> Outcome:
    """Roll to hit, or have the target save. Then deal the damage, and whatever comes with it."""
    if is_unaffected(table, attack, target) or is_out_of_reach(table, attacker, target):
        return Outcome(target=target)
    before, harm = attacker, Harm()
    attacker, attack, target, hit = land(table, attacker, attack, target)
    deals_half = bool(attack.save or attack.half_on_miss)
    if deals_half or hit:
        critical, saved = _case_by_case(table, attack.is_critical, deals_half and is_false(hit))
        attack = attack.but(is_critical=critical, is_saved=saved)
        attacker, attack, target = hits(table, attacker, attack, target, when=is_false(saved))
        attacker, target, harm = deal_damage(table, attacker, attack, target)
    if not attack.by_feature:
        attacker = end_effects(table, attacker, having("ends_on_attack"))
    result = Outcome(hit=hit, by_save=attack.save is not None, critical=attack.is_critical, target=target)
    result = result.but(is_only_an_effect=attack.bonus is None and not (attack.save or attack.damage))
    return result.but(damage=harm.damage, attacker=None if attacker is before else attacker)


@step
def _case_by_case(table: Table[House], critical: bool, saved: bool) -> tuple[bool, bool]:
    """Odds are far quicker if they take each case by itself from here. A simulation joins them again at once."""
    return bool(critical), bool(saved)


def land(table: Table[House], attacker: Creature, attack: Attack, target: Creature) -> tuple[Any, ...]:
    """Returns the three as features leave them, and whether it hits."""
    called = attack.called
    if attack.bonus is not None:
        return roll_to_hit(table, attacker, attack, target)
    if called.to_hit is not None or (called.critical and attack.save):
        advice = "Call a failed save as a hit, or enter the d20 of the roll `save`."
        raise DiceError(f"{attack.name} makes no attack roll. {advice if attack.save else 'It always hits.'}")
    if attack.save and not called.hit:
        attacker, target, saved = save_against(table, attacker, attack, target)
        return attacker, attack, target, is_false(saved)
    table.explain("turn.called", lambda: "The save is called as a failure.", when=attack.save)
    return attacker, attack.but(is_critical=called.critical), target, True


def deal_damage(table: Table[House], attacker: Creature, attack: Attack, target: Creature) -> tuple[Any, Any, Harm]:
    hp_before, hit = target.hp, is_false(attack.is_saved)
    rider = attack.as_its_rider() if attack.rider and hit else None
    attacker, target, takes_hold, *dealt = roll_harm(table, attacker, attack, target, rider)
    harm = Harm(*dealt)
    attacker, target = take_damage(table, attacker, attack, target, harm)
    if attack.drains_any and hit:
        target = drain(table, target, harm.drained)
    if attack.leeches and hit:
        taken = harm.drained if attack.drains_any else harm.damage
        attacker = heal(table, attacker, taken if attack.leeches == "all" else taken // 2)
    if attack.kills_up_to or attack.slays or attack.subdues:
        target = finish_off(table, attacker, attack, target, hp_before)
    if attack.dispels and hit:
        target = end_effects(table, target, lambda effect: 0 < effect.spell_level <= attack.dispels)
    for swallowed, _ in attacker.effects_where(having("spat_out")):
        attacker, target = hurt_from_inside(table, attacker, target, swallowed, harm.damage)
    if rider and rider.inflicts:
        effect: Any = table.house.defined_effects[rider.inflicts]
        target = _take_hold(table, attacker, effect.with_dc(rider.dc), target, takes_hold)
    return attacker, target, harm


@rule("5e.rider", "game", rulings="The rider's damage is part of the same hit, and is never critical.")
@stage
def roll_harm(
    table: Table[House], attacker: Creature, attack: Attack, target: Creature, rider: Attack | None
) -> tuple[Any, ...]:
    """After a hit, the target saves against the attack's `rider`, as it was before the hit. The rider's damage is
    halved and resisted by itself, and then added. Its `inflicts` needs a failed save.

    Returns the attacker, the target, whether the rider takes hold, and then each part of the `Harm`.
    """
    damage = roll_attack_damage(table, attacker, attack, target)
    attacker, target, harm = _getting_through(table, attacker, attack, target, damage)
    if rider is None:
        return attacker, target, False, *harm
    attacker, target, saved = save_against(table, attacker, rider, target)
    damage = roll_damage(table, "rider_damage", rider.damage) if rider.damage else {}
    attacker, target, more = _getting_through(table, attacker, rider.but(is_saved=saved), target, damage)
    return attacker, target, rider.inflicts is not None and is_false(saved), *harm.plus(more)


def _getting_through(
    table: Table[House], attacker: Any, attack: Attack, target: Creature, damage: ByType
) -> tuple[Any, Creature, Harm]:
    if damage := after_save(table, attack, damage):
        attacker, target, damage = taking_damage(table, attacker, attack, target, damage)
        unharmed = Moment("unharmed", target, attacker, attack)
        attacker, _, target = offer(table, unharmed, sum(damage.values()) == 0).parties()
    return attacker, target, harm_of(attack, target, after_defences(table, target, damage, attack.all_tags))


@step
def _take_hold(table: Table[House], attacker: Creature, effect: Effect, target: Creature, takes_hold: bool) -> Creature:
    return put_on(table, target, effect, attacker) if takes_hold and not target.out else target


@rule("5e.types", "game", rulings="A creature with no `type` is a humanoid, and one with no `size` is medium.")
def is_unaffected(table: Table[House], attack: Attack, target: Creature) -> bool:
    """An attack does nothing to a type of creature that is not in its `only`, or is in its `unaffected`, or to one
    with more hit points than its `works_up_to`. Its effects do not take hold of one that is larger than its
    `up_to_size`. The effect in its `stopped_by` stops it wholly.
    """
    if attack.stopped_by and target.bears(attack.stopped_by):
        reason = f"{attack.stopped_by} stops {attack.name}.".capitalize()
    elif not attack.can_affect(target):
        reason = f"{attack.name} does nothing to {target.name}'s type."
    elif attack.works_up_to is not None and target.hp > attack.works_up_to:
        reason = f"{target.name} has too many hit points, so {attack.name} does nothing."
    else:
        return False
    table.explain("5e.types", lambda: reason)
    return True


@rule("5e.out_of_reach", "game", rulings="Healing still reaches it.")
@step
def is_out_of_reach(table: Table[House], attacker: Creature, target: Creature) -> bool:
    """No attack touches a creature that is `out_of_reach`, as one that has been swallowed is. It can attack only the
    creature that put it there. The charmed cannot attack their charmer.
    """
    if target.out_of_reach or (attacker.out_of_reach and not attacker.bears(having("shuts_away"), target.identity)):
        table.explain("5e.out_of_reach", lambda: f"{target.name} is out of {attacker.name}'s reach.")
        return True
    if attacker.bears(having("spares_source"), target.identity) and attacker.has_condition("charmed"):
        table.explain("5e.out_of_reach", lambda: f"{attacker.name} is charmed by {target.name}.")
        return True
    return False


@rule("5e.dropped_by", "game")
@step
def finish_off(table: Table[House], attacker: Creature, attack: Attack, target: Creature, hp_before: int) -> Creature:
    """A creature that is brought to 0 hit points dies if the attack `slays`. If the attack `subdues`, a character is
    stable and has that effect. A hit with `kills_up_to` kills a creature that had that many hit points or fewer.
    """
    if attack.kills_up_to and hp_before <= attack.kills_up_to and not attack.is_saved:
        most = attack.kills_up_to
        table.explain("5e.dropped_by", lambda: f"{target.name} had {most} hit points or fewer, and dies.")
        return target.but(hp=0, dead=True)
    if not (attack.slays or attack.subdues) or hp_before == 0 or target.hp > 0 or target.dead:
        return target
    fate = "stable" if attack.subdues else "dead"
    table.explain("5e.dropped_by", lambda: f"{attack.name} leaves {target.name} {fate}.")
    return put_on(table, target.but(stable=True), attack.subdues, attacker) if attack.subdues else target.but(dead=True)


@rule("5e.swallowed", "game", rulings="It saves at once, and not as the turn ends. Only that creature comes out.")
@step
def hurt_from_inside(
    table: Table[House], attacker: Creature, target: Creature, effect: Any, damage: int
) -> tuple[Creature, Creature]:
    """When the bearer of an effect with `spat_out` has dealt its source that much damage in one turn, the source makes
    a Constitution save. If it fails, the effect ends.
    """
    if not attacker.bears(effect.name, target.identity) or target.out:
        return attacker, target
    before, target = target.hurt_inside, target.but(hurt_inside=target.hurt_inside + damage)
    if before >= effect.spat_out.damage or target.hurt_inside < effect.spat_out.damage:
        return attacker, target
    table.explain("5e.swallowed", lambda: f"{target.name} has taken {target.hurt_inside} damage from inside.")
    target, keeps_it_down = saving_throw(table, target, "con", effect.spat_out.dc)
    return attacker if keeps_it_down else take_off(table, attacker, effect.name), target


def suffer_hazard(table: Table[House], target: Creature, damage: Damage) -> Creature:
    hazard = Attack(name="hazard", damage=damage, ranged=True)
    target, *dealt = _roll_hazard(table, hazard, target, damage)
    return take_damage(table, None, hazard, target, Harm(*dealt))[1]


@stage
def _roll_hazard(table: Table[House], hazard: Attack, target: Creature, damage: Damage) -> tuple[Any, ...]:
    _, target, harm = _getting_through(table, None, hazard, target, roll_damage(table, "damage", damage))
    return target, *harm
