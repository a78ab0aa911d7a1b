"""One attack, from the roll or the save to what it does to the target."""

from typing import Any, NamedTuple

from thwack.engine import Damage, Table, is_false, put_on, rule, stage
from thwack.errors import DiceError
from thwack.systems._5e.attack_roll import is_helpless_against, roll_to_hit
from thwack.systems._5e.creature import LEGENDARY_RESISTANCE, Creature
from thwack.systems._5e.damage import ByType, after_defences, after_save, called_damage, roll_attack_damage, roll_damage
from thwack.systems._5e.fields import Attack, House, Outcome, Rider
from thwack.systems._5e.healing import heal
from thwack.systems._5e.hit_points import Harm, harm_to, take_damage
from thwack.systems._5e.maximum import drain
from thwack.systems._5e.saves import save_against
from thwack.systems._5e.smites import cast_smite, ready_smite, with_damage_of


class AttackRolls(NamedTuple):
    """All that an attack's dice decide. As in `Harm`, what need not be branched on is 0 or 1."""

    hit: int = 0
    rider_takes_hold: bool = False
    spends_resistance: bool = False
    drained: int = 0
    damage: int = 0
    critical: int = 0
    defeats_fortitude: int = 0
    stops_regeneration: int = 0


def resolve_attack(table: Table[House], attacker: Creature, attack: Attack, target: Creature) -> Outcome:
    if is_unaffected(table, attack, target) or is_too_healthy(table, attack, target):
        return Outcome(target=target)
    smite = ready_smite(table, attacker, attack) if attack.smites else None
    if smite:
        attack = with_damage_of(smite, attack)
    hit, rider_takes_hold, spends_resistance, drained, *dealt = roll_attack(table, attacker, attack, target)
    if attack.bonus is not None and not hit:
        return Outcome(target=target)
    harm = Harm(*dealt)
    after = target.spending(LEGENDARY_RESISTANCE) if spends_resistance else target
    after = take_damage(table, after, harm, knock_out=attack.knock_out)
    if _drains(attack):
        after = drain(table, after, drained)
    if attack.kills_up_to and (hit > 0) & (target.hp <= attack.kills_up_to):
        table.explain(
            "5e.hit_point_limits", lambda: f"{target.name} had {attack.kills_up_to} hit points or fewer, and dies."
        )
        after = after.but(hp=0, dead=True)
    if rider_takes_hold and attack.rider and attack.rider.inflicts and not after.out:
        effect: Any = table.house.defined_effects[attack.rider.inflicts]
        after = put_on(table, after, effect.with_dc(attack.rider.dc), attacker)
    changed = attacker.but(first_hit_used=True) if _has_first_hit(attack) else None
    if attack.leeches:
        taken = drained if _drains(attack) else harm.damage
        changed = heal(table, changed or attacker, taken if attack.leeches == "all" else taken // 2)
    return Outcome(
        hit=hit > 0,
        by_save=attack.save is not None,
        critical=harm.critical > 0,
        damage=harm.damage,
        target=after,
        attacker=cast_smite(table, changed or attacker, smite) if smite else changed,
    )


def _drains(attack: Attack) -> bool:
    return bool(attack.drains or (attack.rider and attack.rider.drains))


def _drained(damage: ByType, which: str | None) -> int:
    return sum(amount for type, amount in damage.items() if which and which in ("all", type))


def _is_harmless(table: Table[House], failure: Attack | Rider, target: Creature) -> bool:
    """Whether failing the save would bring nothing but an effect that the target ignores."""
    effect = failure.inflicts and table.house.defined_effects[failure.inflicts]
    return failure.damage is None and bool(effect) and target.ignores(effect)


@rule("5e.types", "game", rulings="A creature with no `type` is a humanoid, and one with no `size` is medium.")
def is_unaffected(table: Table[House], attack: Attack, target: Creature) -> bool:
    """An attack does nothing to a type of creature that is not in its `only`, or is in its `unaffected`. Its effects
    do not take hold of one that is larger than its `up_to_size`.
    """
    unaffected = target.is_any_of(attack.unaffected) or bool(attack.only and not target.is_any_of(attack.only))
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


@stage
def roll_attack(table: Table[House], attacker: Creature, attack: Attack, target: Creature) -> AttackRolls:
    hit, critical, spends_resistance = True, attack.called.critical, False
    if attack.bonus is not None:
        hit, critical = roll_to_hit(table, attacker, attack, target)
        if not hit:
            return AttackRolls()
        critical = critical or is_helpless_against(table, attack, target)
    elif attack.called.to_hit is not None or (critical and attack.save):
        advice = (
            "Call a failed save as a hit, or enter the d20 of the roll `save`." if attack.save else "It always hits."
        )
        raise DiceError(f"{attack.name} makes no attack roll. {advice}")
    elif attack.save and attack.called.hit:
        table.explain("turn.called", lambda: "The save is called as a failure.")
    elif attack.save:
        harmless = _is_harmless(table, attack, target) and not attack.kills_up_to
        saved, spends_resistance = save_against(table, target, attack, attack.save, attack.dc or 0, "save", harmless)
        hit = not saved

    first_hit = _has_first_hit(attack) and bool(is_false(attacker.first_hit_used))
    if attack.called.damage is None:
        damage = roll_attack_damage(table, attacker, attack, critical=critical, first_hit=first_hit)
    else:
        damage = called_damage(table, attacker, attack, target, attack.called.damage, first_hit=first_hit)
    if attack.save:
        damage = after_save(table, target, damage, attack.save, attack.half, saved=not hit)
    damage = after_defences(table, target, damage, attack.all_tags)

    drained = _drained(damage, attack.drains) if hit else 0
    if not (hit and attack.rider):
        return AttackRolls(int(hit), False, spends_resistance, drained, *harm_to(target, damage, critical=critical))
    takes_hold, spends_resistance, more = roll_rider(table, attack, attack.rider, target)
    drained += _drained(more, attack.rider.drains)
    return AttackRolls(1, takes_hold, spends_resistance, drained, *harm_to(target, damage, more, critical=critical))


def _has_first_hit(attack: Attack) -> bool:
    return attack.first_hit is not None and attack.bonus is not None


@rule("5e.rider", "game", rulings="The rider's damage is part of the same hit, and is never critical.")
def roll_rider(table: Table[House], attack: Attack, rider: Rider, target: Creature) -> tuple[bool, bool, ByType]:
    """After a hit, the target saves against the attack's `rider`, as it was before the hit. The rider's damage is
    halved and resisted by itself, and then added. Its `inflicts` needs a failed save.

    Returns whether it inflicts something, whether legendary resistance is spent, and the damage.
    """
    harmless = _is_harmless(table, rider, target)
    saved, spends_resistance = save_against(table, target, attack, rider.save, rider.dc, "rider", harmless)
    damage = roll_damage(table, "rider_damage", rider.damage) if rider.damage else {}
    damage = after_save(table, target, damage, rider.save, rider.half, saved)
    takes_hold = rider.inflicts is not None and not saved
    return takes_hold, spends_resistance, after_defences(table, target, damage, attack.all_tags)


def suffer_hazard(table: Table[House], target: Creature, damage: Damage) -> Creature:
    return take_damage(table, target, _roll_hazard(table, target, damage))


@stage
def _roll_hazard(table: Table[House], target: Creature, damage: Damage) -> Harm:
    return harm_to(target, after_defences(table, target, roll_damage(table, "damage", damage)))
