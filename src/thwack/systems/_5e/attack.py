"""One attack, from the roll or the save to what it does to the target."""

from typing import Any

from thwack.engine import Damage, Table, end_effects, hits, put_on, rule, stage, step, taking_damage
from thwack.errors import DiceError
from thwack.systems._5e.attack_roll import roll_to_hit, with_net_advantage
from thwack.systems._5e.creature import Creature
from thwack.systems._5e.damage import ByType, after_defences, after_save, roll_attack_damage, roll_damage
from thwack.systems._5e.effect import Effect
from thwack.systems._5e.fields import Attack, House, Outcome, Rider
from thwack.systems._5e.healing import heal
from thwack.systems._5e.hit_points import Harm, harm_of, take_damage
from thwack.systems._5e.holds import dropped_by, hurt_from_inside, is_out_of_reach
from thwack.systems._5e.maximum import drain
from thwack.systems._5e.saves import save_against


def resolve_attack(table: Table[House], attacker: Creature, attack: Attack, target: Creature) -> Outcome:
    if (
        is_unaffected(table, attack, target)
        or is_too_healthy(table, attack, target)
        or is_out_of_reach(table, attacker, target)
    ):
        return Outcome(target=target)
    before = attacker
    attacker, attack, target, hit, critical = land(table, attacker, attack, target)
    harm = Harm()
    if hit or attack.save or attack.half_on_miss:
        attack = attack.tagged("critical") if critical else attack if hit else attack.tagged("saved")
        attacker, attack, target = hits(table, attacker, attack, target, when=bool(hit))
        attacker, target, harm = deal_damage(table, attacker, attack, target, bool(hit))
    if not attack.by_feature:
        attacker = end_effects(table, attacker, _ends_on_attack)
    return Outcome(
        hit=hit,
        by_save=attack.save is not None,
        critical=critical,
        damage=harm.damage,
        target=target,
        attacker=None if attacker is before else attacker,
    )


def _ends_on_attack(effect: Effect) -> bool:
    return effect.ends_on_attack


def land(table: Table[House], attacker: Creature, attack: Attack, target: Creature) -> tuple[Any, ...]:
    """Returns the three as features leave them, whether it hits, and whether it is critical."""
    called = attack.called
    if attack.bonus is not None:
        return roll_to_hit(table, attacker, with_net_advantage(table, attacker, attack, target), target)
    if called.to_hit is not None or (called.critical and attack.save):
        advice = "Call a failed save as a hit, or enter the d20 of the roll `save`."
        raise DiceError(f"{attack.name} makes no attack roll. {advice if attack.save else 'It always hits.'}")
    if attack.save and not called.hit:
        attacker, target, saved = save_against(table, attacker, attack, target)
        return attacker, attack, target, not saved, False
    table.explain("turn.called", lambda: "The save is called as a failure.", when=attack.save)
    return attacker, attack, target, True, called.critical


def deal_damage(
    table: Table[House], attacker: Creature, attack: Attack, target: Creature, hit: bool
) -> tuple[Creature, Creature, Harm]:
    hp_before, rider = target.hp, attack.rider if hit else None
    attacker, target, takes_hold, *dealt = roll_harm(table, attacker, attack, target, rider)
    harm = Harm(*dealt)
    attacker, target = take_damage(table, attacker, attack, target, harm)
    if hit and attack.drains_any:
        target = drain(table, target, harm.drained)
    if hit and attack.leeches:
        taken = harm.drained if attack.drains_any else harm.damage
        attacker = heal(table, attacker, taken if attack.leeches == "all" else taken // 2)
    if hit and attack.kills_up_to:
        target = _slay(table, target, hp_before, attack.kills_up_to)
    if attack.slays or attack.subdues:
        target = dropped_by(table, attacker, attack, target, hp_before)
    attacker, target = hurt_from_inside(table, attacker, target, harm.damage)
    if rider and rider.inflicts:
        target = _take_hold(table, attacker, rider, target, takes_hold)
    return attacker, target, harm


@stage
def roll_harm(
    table: Table[House], attacker: Creature, attack: Attack, target: Creature, rider: Rider | None
) -> tuple[Any, ...]:
    """Returns the attacker, the target, whether the rider takes hold, and then each part of the `Harm`."""
    damage = roll_attack_damage(table, attacker, attack, target)
    attacker, target, damage = _getting_through(table, attacker, attack, target, damage)
    harm = harm_of(attack, target, damage)
    if rider is None:
        return attacker, target, False, *harm
    attacker, target, takes_hold, more = roll_rider(table, attacker, attack.as_its_rider(), target)
    return attacker, target, takes_hold, *harm.plus(more)


def _getting_through(
    table: Table[House], attacker: Any, attack: Attack, target: Creature, damage: ByType
) -> tuple[Any, Creature, ByType]:
    if damage := after_save(table, attack, damage):
        attacker, target, damage = taking_damage(table, attacker, attack, target, damage)
    return attacker, target, after_defences(table, target, damage, attack.all_tags)


@rule("5e.rider", "game", rulings="The rider's damage is part of the same hit, and is never critical.")
def roll_rider(
    table: Table[House], attacker: Creature, rider: Attack, target: Creature
) -> tuple[Creature, Creature, bool, Harm]:
    """After a hit, the target saves against the attack's `rider`, as it was before the hit. The rider's damage is
    halved and resisted by itself, and then added. Its `inflicts` needs a failed save.

    Returns the attacker, the target, whether it inflicts something, and the harm.
    """
    attacker, target, saved = save_against(table, attacker, rider, target)
    if rider.damage is None:
        return attacker, target, not saved, Harm()
    damage = roll_damage(table, "rider_damage", rider.damage)
    rider = rider.tagged("saved") if saved else rider
    attacker, target, damage = _getting_through(table, attacker, rider, target, damage)
    return attacker, target, rider.inflicts is not None and not saved, harm_of(rider, target, damage)


@step
def _take_hold(table: Table[House], attacker: Creature, rider: Rider, target: Creature, takes_hold: bool) -> Creature:
    effect: Any = table.house.defined_effects[rider.inflicts or ""]
    return put_on(table, target, effect.with_dc(rider.dc), attacker) if takes_hold and not target.out else target


@rule("5e.types", "game", rulings="A creature with no `type` is a humanoid, and one with no `size` is medium.")
def is_unaffected(table: Table[House], attack: Attack, target: Creature) -> bool:
    """An attack does nothing to a type of creature that is not in its `only`, or is in its `unaffected`. Its effects
    do not take hold of one that is larger than its `up_to_size`. The effect in its `stopped_by` stops it wholly.
    """
    if attack.stopped_by and target.bears(attack.stopped_by):
        table.explain("5e.types", lambda: f"{attack.stopped_by} stops {attack.name}.".capitalize())
        return True
    unaffected = not attack.can_affect(target)
    table.explain("5e.types", lambda: f"{attack.name} does nothing to {target.name}'s type.", when=unaffected)
    return unaffected


@rule("5e.hit_point_limits", "game")
def is_too_healthy(table: Table[House], attack: Attack, target: Creature) -> bool:
    """Some spells look at the target's hit points. One with `works_up_to` misses a target that has more. A hit from one
    with `kills_up_to` kills a target that had that many or fewer.
    """
    too_healthy = attack.works_up_to is not None and target.hp > attack.works_up_to
    table.explain(
        "5e.hit_point_limits",
        lambda: f"{target.name} has more than {attack.works_up_to} hit points, so {attack.name} does nothing.",
        when=too_healthy,
    )
    return too_healthy


@step
def _slay(table: Table[House], target: Creature, hp_before: int, most: int) -> Creature:
    if hp_before > most:
        return target
    table.explain("5e.hit_point_limits", lambda: f"{target.name} had {most} hit points or fewer, and dies.")
    return target.but(hp=0, dead=True)


def suffer_hazard(table: Table[House], target: Creature, damage: Damage) -> Creature:
    hazard = Attack(name="hazard", damage=damage, ranged=True)
    target, *dealt = _roll_hazard(table, hazard, target, damage)
    return take_damage(table, None, hazard, target, Harm(*dealt))[1]


@stage
def _roll_hazard(table: Table[House], hazard: Attack, target: Creature, damage: Damage) -> tuple[Any, ...]:
    _, target, dealt = _getting_through(table, None, hazard, target, roll_damage(table, "damage", damage))
    return target, *harm_of(hazard, target, dealt)
