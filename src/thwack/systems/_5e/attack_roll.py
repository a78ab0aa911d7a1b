"""The roll to hit."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from thwack.engine import Judging, Table, higher, judge_attack, plus, rule, stage, step
from thwack.systems._5e.conditions import HELPLESS
from thwack.systems._5e.creature import Creature
from thwack.systems._5e.d20 import Rolled, being, exhaustion_penalty, extra_shown, roll_d20, weigh, with_extra_dice
from thwack.systems._5e.fields import Attack, House
from thwack.systems._5e.kinds import ADJACENT


class Approach(NamedTuple):
    """All that advantage reads of an attack. Attacks that agree in this are weighed alike, and recorded once."""

    distance: int | None
    is_up_close: bool
    is_at_long_range: bool
    advantage: bool
    disadvantage: bool
    name: str


def with_net_advantage(table: Table[House], attacker: Creature, attack: Attack, target: Creature) -> Attack:
    """From here on, its `advantage` and `disadvantage` are what is left once all the reasons are weighed."""
    is_crowded = not attack.is_melee and _is_crowded(table, attacker, attack)
    approach = Approach(
        attack.distance,
        attack.is_up_close,
        attack.is_at_long_range,
        attack.advantage,
        attack.disadvantage,
        attack.name if table.keeps_records else "",
    )
    advantage, disadvantage = weigh(table, _helping, _hindering, attacker, approach, target, is_crowded)
    return attack.but(advantage=advantage, disadvantage=disadvantage, tags=attack.tags | {"rolled"})


@stage
def roll_to_hit(table: Table[House], attacker: Creature, attack: Attack, target: Creature) -> tuple[Any, ...]:
    """Returns the three as features leave them, whether it hits, and whether it is critical."""
    attacker, attack, target, rolled, hit = judge_attack(table, attacker, attack, target, TO_HIT)
    if not hit:
        return attacker, attack, target, False, False
    critical = attack.called.critical or _is_critical(attack, rolled) or is_helpless_against(table, attack, target)
    return attacker, attack, target, True, critical


def _roll(table: Table[House], attacker: Creature, attack: Attack, target: Creature) -> Rolled:
    if attack.called.settles_hit:
        return Rolled(attack.called.to_hit or 0, attack.called.to_hit or 0)
    table.announce("Attack roll", _flat_bonus(attacker, attack) if table.keeps_records else None)
    face = roll_d20(table, "attack", attacker.d20, attack.advantage, attack.disadvantage)
    return with_extra_dice(table, face, "attack_extra", attacker, "attack_rolls")


def _flat_bonus(attacker: Creature, attack: Attack) -> int | None:
    return (
        None
        if attacker.attack_rolls.count
        else (attack.bonus or 0) + attacker.attack_rolls.flat - 2 * attacker.exhaustion
    )


def _is_critical(attack: Attack, rolled: Rolled) -> bool:
    return not attack.called.settles_hit and rolled.face >= attack.critical_on


@rule("5e.attack", "game")
@step
def _reaches_ac(table: Table[House], attacker: Creature, attack: Attack, target: Creature, rolled: Rolled) -> bool:
    """An attack roll is a d20, `bonus` and `attack_rolls`, and hits if it reaches the target's `ac`. A 1 always
    misses. A face of `critical_on` or more always hits, and is critical. Each target gets its own roll.
    """
    if attack.called.settles_hit:
        called = attack.called if attack.called.to_hit is None else attack.called._replace(to_hit=rolled.dice)
        needed = 0 if called.to_hit is None else armor_class(table, target)
        table.explain("turn.called", lambda: called.verdict("AC", needed))
        return called.hits(needed)

    bonus, penalty, ac = attack.bonus or 0, exhaustion_penalty(table, attacker), armor_class(table, target)
    total, critical = rolled.dice + bonus - penalty, _is_critical(attack, rolled)
    hit = critical | ((rolled.face > 1) & (total >= ac))

    def explanation() -> str:
        added = plus((bonus, "")) + extra_shown(table, "attack_extra", attacker.attack_rolls, rolled)
        verdict = f"a natural {rolled.face} is a critical hit" if critical else "a hit" if hit else "a miss"
        return (
            f"Attack {table.shown('attack')}{added}{plus((-penalty, 'exhaustion'))} = {total} against AC {ac}:"
            f" {'a natural 1 always misses' if rolled.face == 1 else verdict}."
        )

    table.explain("5e.attack", explanation)
    return hit


TO_HIT = Judging(_roll, _reaches_ac)


@rule("5e.cover", "game")
def armor_class(table: Table[House], target: Creature) -> int:
    """`half_cover` adds 2 to armor class and Dexterity saves, and `three_quarters_cover` adds 5. Only the better
    counts. A `magic_armor` takes the place of worse armor, and has Dexterity added. Armor class is never below
    `least_ac`.
    """
    replaced = higher(target.magic_armor + target.modifier("dex") - target.own_ac, 0) if target.magic_armor else 0
    warded = higher(target.ac + replaced, target.least_ac)
    table.explain("5e.cover", lambda: f"Magic takes AC {target.ac} → {warded}.", when=warded > target.ac)
    table.explain("5e.cover", lambda: f"Cover takes AC {warded} → {warded + target.cover}.", when=target.cover)
    return warded + target.cover


@rule(
    "5e.attack_conditions",
    "game",
    rulings="A source of fear is always in sight. With no field or `distance`, an attack that is not ranged is made"
    " from within 5 feet, and the grappled attack anyone without disadvantage.",
)
def _helping(attacker: Creature, attack: Approach, target: Creature, is_crowded: bool) -> Iterator[str]:
    """The blinded, frightened, poisoned, prone and restrained attack with disadvantage, and the invisible with
    advantage. Attacks have advantage on the blinded, restrained, stunned, paralyzed, petrified and unconscious, and
    disadvantage on the invisible and on a dodging creature that can see its attacker. On the prone they have
    advantage from within 5 feet, and otherwise disadvantage. The grappled have disadvantage on all but the grappler.
    None has advantage on an `elusive` creature that is not incapacitated.
    """
    if target.elusive and not target.has_condition("incapacitated"):
        return
    if attacker.has_condition("invisible") and not senses(target, attack):
        yield f"{attacker.name} is invisible"
    if target.has_condition("blinded") and not senses(target, attack):
        yield f"{target.name} is blinded"
    yield from being(target, *HELPLESS, "restrained")
    if target.has_condition("prone") and attack.is_up_close:
        yield f"{target.name} is prone"
    if target.exposed:
        yield f"{target.name} is exposed"
    if attack.advantage:
        yield f"{attack.name} has it"


def _hindering(attacker: Creature, attack: Approach, target: Creature, is_crowded: bool) -> Iterator[str]:
    if attacker.has_condition("blinded") and not senses(attacker, attack):
        yield f"{attacker.name} is blinded"
    yield from being(attacker, "frightened", "poisoned", "prone", "restrained")
    if target.has_condition("invisible") and not senses(attacker, attack):
        yield f"{target.name} is invisible"
    if target.blurred and not senses(attacker, attack):
        yield f"{target.name} is blurred"
    if target.has_condition("dodging") and _sees(target, attacker, attack):
        yield f"{target.name} is dodging"
    if target.has_condition("prone") and not attack.is_up_close:
        yield f"{target.name} is prone"
    if attack.distance is not None and attacker.is_held_by_another_than(target):
        yield f"{attacker.name} is grappled by another"
    if attack.disadvantage:
        yield f"{attack.name} has it"
    if attack.is_at_long_range:
        yield "long range"
    if is_crowded:
        yield "a foe is within 5 feet"


def _sees(viewer: Creature, other: Creature, attack: Approach) -> bool:
    return senses(viewer, attack) or not (viewer.has_condition("blinded") or other.has_condition("invisible"))


@rule("5e.senses", "game")
def senses(creature: Creature, attack: Attack | Approach) -> bool:
    """Within its `blindsight` or `truesight`, a creature loses nothing by being blinded, and another gains nothing
    against it by being invisible or blurred.
    """
    return higher(creature.blindsight, creature.truesight) >= (1 if attack.distance is None else attack.distance)


@rule("5e.range", "game")
@step
def _is_crowded(table: Table[House], attacker: Creature, attack: Attack) -> bool:
    """An attack roll has disadvantage beyond the first band of its `range`. So has a ranged one while a foe that can
    act is within 5 feet, unless it is tagged `steady`. Both need a field, or a `distance`.
    """
    if attack.distance is None or attack.tags & {"steady", "floating"}:
        return False
    return table.has_foe_within(attacker, ADJACENT) if table.has_field else attack.distance <= ADJACENT


@rule("5e.helpless", "game")
def is_helpless_against(table: Table[House], attack: Attack, target: Creature) -> bool:
    """An attack roll that hits a paralyzed or unconscious creature from within 5 feet is critical."""
    is_helpless = target.has_condition("paralyzed", "unconscious") and attack.is_up_close
    table.explain(
        "5e.helpless",
        lambda: f"{next(being(target, 'paralyzed', 'unconscious'))}, so a hit from within 5 feet is critical.",
        when=is_helpless,
    )
    return is_helpless
