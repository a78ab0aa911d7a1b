"""The roll to hit."""

from typing import Any, NamedTuple

from thwack.engine import Judging, Table, is_false, judge_attack, plus, rule, stage
from thwack.systems._5e import d20
from thwack.systems._5e.conditions import HELPLESS, bringing
from thwack.systems._5e.creature import Creature
from thwack.systems._5e.d20 import Reasons, Rolled, being
from thwack.systems._5e.fields import Attack, House
from thwack.systems._5e.kinds import ADJACENT

DEFENCELESS = ("paralyzed", "unconscious")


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


def roll_to_hit(table: Table[House], attacker: Creature, attack: Attack, target: Creature) -> tuple[Any, ...]:
    """Returns the three as features leave them, with how the roll went noted on the attack, and whether it hits."""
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
