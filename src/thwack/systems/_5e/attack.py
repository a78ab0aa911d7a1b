"""One attack, from the roll or the save to what it does to the target."""

from typing import Any, NamedTuple

from thwack.engine import (
    Damage,
    Judging,
    Moment,
    Table,
    end_effects,
    hits,
    is_false,
    judge_attack,
    offer,
    plus,
    put_on,
    rule,
    stage,
    step,
    take_off,
    taking_damage,
)
from thwack.errors import DiceError
from thwack.systems._5e import d20
from thwack.systems._5e.conditions import HELPLESS, Effect, bringing, having
from thwack.systems._5e.creature import Creature
from thwack.systems._5e.d20 import Reasons, Rolled, being, save_against, saving_throw
from thwack.systems._5e.damage import (
    ByType,
    Harm,
    after_defences,
    after_save,
    harm_of,
    roll_attack_damage,
    roll_damage,
    take_damage,
)
from thwack.systems._5e.fields import Attack, House, Outcome
from thwack.systems._5e.healing import drain, heal
from thwack.systems._5e.kinds import ADJACENT

DEFENCELESS = ("paralyzed", "unconscious")

Landed = tuple[Creature, Attack, Creature, bool]
"""The attacker, the attack and the target as features leave them, and whether it hits."""


def resolve_attack(table: Table[House], attacker: Creature, attack: Attack, target: Creature) -> Outcome:
    """Roll to hit, or have the target save. Then deal the damage, and whatever comes with it."""
    if is_unaffected(table, attack, target) or is_out_of_reach(table, attacker, target):
        return Outcome(target=target)
    before, harm = attacker, Harm()
    attacker, attack, target, hit = hit_or_miss(table, attacker, attack, target)
    deals_half = bool(attack.save or attack.half_on_miss)
    if deals_half or hit:
        critical, saved = _case_by_case(table, attack.is_critical, deals_half and is_false(hit))
        attack = attack.but(is_critical=critical, is_saved=saved)
        attacker, attack, target = hits(table, attacker, attack, target, when=is_false(saved))
        attacker, target, harm = deal_damage(table, attacker, attack, target)
    if not attack.by_feature:
        attacker = end_effects(table, attacker, having("ends_on_attack"))
    return Outcome(
        hit=hit,
        critical=attack.is_critical,
        damage=harm.damage,
        target=target,
        attacker=None if attacker is before else attacker,
        by_save=attack.save is not None,
        is_only_an_effect=attack.bonus is None and not (attack.save or attack.damage),
    )


@step
def _case_by_case(table: Table[House], critical: bool, saved: bool) -> tuple[bool, bool]:
    """Odds are far quicker if they take each case by itself from here. A simulation joins them again at once."""
    return bool(critical), bool(saved)


def hit_or_miss(table: Table[House], attacker: Creature, attack: Attack, target: Creature) -> Landed:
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


# The roll to hit


class Approach(NamedTuple):
    """All that advantage reads of an attack. Attacks that agree in this are weighed alike, and recorded once."""

    distance: int | None
    is_up_close: bool
    is_at_long_range: bool
    is_crowded: bool
    is_reckless: bool
    forgoes_advantage: bool
    advantage: bool
    disadvantage: bool


def roll_to_hit(table: Table[House], attacker: Creature, attack: Attack, target: Creature) -> Landed:
    """How the roll went is noted on the attack."""
    attacker, attack, target, hit, *how = _judged(table, attacker, attack, target)
    noted = zip(("advantage", "disadvantage", "is_critical", "is_natural_20"), how, strict=True)
    return attacker, attack.but(is_rolled=True, **dict(noted)), target, hit


@stage
def _judged(table: Table[House], attacker: Creature, attack: Attack, target: Creature) -> tuple[Any, ...]:
    """How it went is returned beside the attack, since odds can merge only the worlds that return the same attack."""
    weighed = _with_net_advantage(table, attacker, attack, target)
    attacker, after, target, rolled, hit = judge_attack(table, attacker, weighed, target, Judging(_roll, _reaches_ac))
    critical = after.called.critical | (rolled.face >= after.critical_on)
    critical |= is_helpless_against(table, after, target, when=hit & is_false(critical))
    natural_20 = attacker.asks_about("natural_20") and after.called.critical | (rolled.face == 20)
    how = after.advantage, after.disadvantage, hit & critical, natural_20
    return attacker, attack if after is weighed else after, target, hit, *how


def _with_net_advantage(table: Table[House], attacker: Creature, attack: Attack, target: Creature) -> Attack:
    """From here on, its `advantage` and `disadvantage` are what is left once all the reasons are weighed."""
    approach = Approach(
        attack.distance,
        attack.is_up_close,
        attack.is_at_long_range,
        _is_crowded(table, attacker, attack, target),
        attack.uses_strength & attacker.reckless,
        attack.forgoes_advantage,
        attack.advantage,
        attack.disadvantage,
    )
    advantage, disadvantage = d20.weigh(table, _reasons, attacker, approach, target)
    return attack.but(advantage=advantage, disadvantage=disadvantage, is_rolled=True)


def _roll(table: Table[House], attacker: Creature, attack: Any, target: Creature) -> Rolled:
    if attack.called.settles_hit:
        return Rolled(attack.called.to_hit or 0, 0)
    d20.announce(table, "Attack roll", attacker, "attack_rolls", attack.bonus)
    face = d20.roll_d20(table, "attack", attacker.d20, attack.advantage, attack.disadvantage)
    return d20.with_extra_dice(table, face, "attack_extra", attacker, "attack_rolls")


@rule("5e.attack", "game")
def _reaches_ac(table: Table[House], attacker: Creature, attack: Any, target: Creature, rolled: Rolled) -> bool:
    """An attack roll is a d20, `bonus` and `attack_rolls`, and hits if it reaches the target's `ac`. A 1 always
    misses. A face of `critical_on` or more always hits, and is critical. Each target gets its own roll.
    """
    if attack.called.settles_hit:
        called = attack.called if attack.called.to_hit is None else attack.called._replace(to_hit=rolled.dice)
        needed = 0 if called.to_hit is None else armor_class(table, target)
        table.explain("turn.called", lambda: called.verdict("AC", needed))
        return bool(called.hits(needed))

    penalty, ac = d20.exhaustion_penalty(table, attacker), armor_class(table, target)
    total, critical = rolled.dice + attack.bonus - penalty, rolled.face >= attack.critical_on
    hit: bool = critical | ((rolled.face > 1) & (total >= ac))

    def explanation() -> str:
        added = plus((attack.bonus, "")) + d20.extra_shown(table, "attack_extra", attacker, "attack_rolls", rolled)
        verdict = f"a natural {rolled.face} is a critical hit" if critical else "a hit" if hit else "a miss"
        return (
            f"Attack {table.shown('attack')}{added}{plus((-penalty, 'exhaustion'))} = {total} against AC {ac}:"
            f" {'a natural 1 always misses' if rolled.face == 1 else verdict}."
        )

    table.explain("5e.attack", explanation)
    return hit


@rule("5e.cover", "game")
def armor_class(table: Table[House], target: Creature) -> int:
    """`half_cover` adds 2 to armor class and Dexterity saves, and `three_quarters_cover` adds 5. Only the better
    counts. A `magic_armor` takes the place of worse armor, and has Dexterity added. Armor class is never below
    `least_ac`.
    """
    warded = target.warded_ac
    table.explain("5e.cover", lambda: f"Magic takes AC {target.ac} → {warded}.", when=warded > target.ac)
    table.explain("5e.cover", lambda: f"Cover takes AC {warded} → {warded + target.cover}.", when=target.cover)
    return warded + target.cover


@rule(
    "5e.attack_conditions",
    "game",
    rulings="A source of fear is always in sight. With no field or `distance`, an attack that is not ranged is made"
    " from within 5 feet, and the grappled attack anyone without disadvantage.",
)
def _reasons(attacker: Creature, attack: Approach, target: Creature) -> tuple[Reasons, Reasons]:
    """The blinded, frightened, poisoned, prone and restrained attack with disadvantage, and the invisible with
    advantage. Attacks have advantage on the blinded, restrained, stunned, paralyzed, petrified and unconscious, and
    disadvantage on the invisible and on a dodging creature that can see its attacker. On the prone they have
    advantage from within 5 feet, and otherwise disadvantage. The grappled have disadvantage on all but the grappler.
    None has advantage on an `elusive` creature that is not incapacitated.
    """
    goes_by_sight, is_met_by_sight = (is_false(one.senses(attack.distance)) for one in (attacker, target))
    is_invisible = attacker.has_condition("invisible") & is_met_by_sight
    is_blinded, is_prone = target.has_condition("blinded") & is_met_by_sight, target.has_condition("prone")
    is_held = attack.distance is not None and attacker.has_condition("grappled")
    is_held &= is_false(attacker.bears(bringing("grappled"), target.identity))
    helping = {
        f"{attacker.name} is invisible": is_invisible,
        f"{target.name} is blinded": is_blinded,
        **being(target, *HELPLESS, "restrained"),
        f"{target.name} is prone": is_prone & attack.is_up_close,
        f"{target.name} is exposed": target.exposed,
        f"{attacker.name} is reckless": attack.is_reckless,
        _granted_by("advantage", attacker, target): attack.advantage,
    }
    hindering = {
        f"{attacker.name} is blinded": attacker.has_condition("blinded") & goes_by_sight,
        **being(attacker, "frightened", "poisoned", "prone", "restrained"),
        f"{target.name} is invisible": target.has_condition("invisible") & goes_by_sight,
        f"{target.name} is blurred": target.blurred & goes_by_sight,
        f"{target.name} is dodging": target.has_condition("dodging") & is_false(is_invisible | is_blinded),
        f"{target.name} is prone, and not near": is_prone & is_false(attack.is_up_close),
        f"{attacker.name} is grappled by another": is_held,
        _granted_by("disadvantage", attacker, target): attack.disadvantage,
        "long range": attack.is_at_long_range,
        "a foe is within 5 feet": attack.is_crowded & is_false(is_invisible),
    }
    if attack.forgoes_advantage or (target.elusive and not target.has_condition("incapacitated")):
        return {}, hindering
    return helping, hindering


def _granted_by(key: str, attacker: Creature, target: Creature) -> str:
    """An effect that holds only sometimes has said so for itself."""
    own = attacker.effects_where(lambda effect: effect.always_holds and effect.set.get(f"attack.{key}"))
    its = target.effects_where(lambda effect: effect.always_holds and effect.against.get(key))
    return next((f"from {effect.in_words}" for effect, _ in (*own, *its)), "this attack has it")


@rule("5e.range", "game")
def _is_crowded(table: Table[House], attacker: Creature, attack: Attack, target: Creature) -> bool:
    """An attack roll has disadvantage beyond the first band of its `range`. So has a ranged one while a foe that can
    act is within 5 feet, unless it is tagged `steady` or its maker is invisible. Both need a field, or a `distance`.
    """
    if attack.is_melee or attack.distance is None or attack.tags & {"steady", "floating"}:
        return False
    if table.has_field:
        return table.has_foe_within(attacker, ADJACENT)
    return (attack.distance <= ADJACENT) & target.can_act & target.sees(attacker, attack.distance)


@rule("5e.helpless", "game")
def is_helpless_against(table: Table[House], attack: Attack, target: Creature, *, when: bool) -> bool:
    """An attack roll that hits a paralyzed or unconscious creature from within 5 feet is critical."""
    is_helpless = when & target.has_condition(*DEFENCELESS) & attack.is_up_close
    table.explain(
        "5e.helpless",
        lambda: f"{d20.why_helpless(target, DEFENCELESS)}, so a hit from within 5 feet is critical.",
        when=is_helpless,
    )
    return is_helpless
