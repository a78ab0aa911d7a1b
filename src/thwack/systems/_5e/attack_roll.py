"""The roll to hit."""

from thwack.engine import Table, plus, rule, stage
from thwack.systems._5e.conditions import ATTACKED_WITH_ADVANTAGE, ATTACKS_WITH_DISADVANTAGE, HITS_UP_CLOSE_ARE_CRITICAL
from thwack.systems._5e.creature import Creature
from thwack.systems._5e.d20 import Reasons, exhaustion_penalty, extra_shown, roll_d20, roll_extra
from thwack.systems._5e.fields import Attack, House


@rule("5e.attack", "game")
@stage
def roll_to_hit(table: Table[House], attacker: Creature, attack: Attack, target: Creature) -> tuple[bool, bool]:
    """An attack roll is a d20, `bonus` and `attack_rolls`, and hits if it reaches the target's `ac`. A 1 always
    misses. A face of `critical_on` or more always hits, and is critical. Each target gets its own roll.

    Returns whether it hits, and whether it is critical.
    """
    bonus, called = attack.bonus or 0, attack.called
    if called.settles_hit:
        needed = 0 if called.to_hit is None else armor_class(table, target)
        table.explain("turn.called", lambda: called.verdict("AC", needed))
        return called.hits(needed), called.critical

    face = roll_d20(table, "attack", reasons_to_hit(table, attacker, attack, target))
    penalty = exhaustion_penalty(table, attacker)
    total = face + bonus + roll_extra(table, "attack_extra", attacker.attack_rolls) - penalty
    ac = armor_class(table, target)
    critical = face >= attack.critical_on
    hit = critical | ((face > 1) & (total >= ac))

    def explanation() -> str:
        added = plus((bonus, "")) + extra_shown(table, "attack_extra", attacker.attack_rolls)
        verdict = f"a natural {face} is a critical hit" if critical else "a hit" if hit else "a miss"
        return (
            f"Attack {table.shown('attack')}{added}{plus((-penalty, 'exhaustion'))} = {total} against AC {ac}:"
            f" {'a natural 1 always misses' if face == 1 else verdict}."
        )

    table.explain("5e.attack", explanation)
    return hit, critical


@rule("5e.cover", "game")
def armor_class(table: Table[House], target: Creature) -> int:
    """`half_cover` adds 2 to armor class and Dexterity saves, and `three_quarters_cover` adds 5. Only the better
    counts.
    """
    ac = target.ac + target.cover
    table.explain("5e.cover", lambda: f"Cover takes AC {target.ac} → {ac}.", when=target.cover)
    return ac


@rule(
    "5e.attack_conditions",
    "game",
    rulings="With no map, an attack that is not `ranged` is made from within 5 feet, a source of fear is always in"
    " sight, the invisible never are, and the grappled attack without disadvantage.",
)
def reasons_to_hit(table: Table[House], attacker: Creature, attack: Attack, target: Creature) -> Reasons:
    """The blinded, frightened, poisoned, prone and restrained attack with disadvantage, and the invisible with
    advantage. Attacks have advantage on the blinded, restrained, stunned, paralyzed, petrified and unconscious, and
    disadvantage on the invisible and on a dodging creature that can see its attacker. On the prone they have
    advantage, or disadvantage if `ranged`.
    """
    own, its = as_each_sees(attacker, target)
    helping, hindering = its & ATTACKED_WITH_ADVANTAGE, its & {"invisible"}
    if attack.ranged:
        hindering |= its & {"prone"}
    else:
        helping |= its & {"prone"}
    if "blinded" not in its and "invisible" not in own:
        hindering |= its & {"dodging"}

    blurred = target.blurred and not attacker.keen_senses
    advantage = _being(attacker, own & {"invisible"}) + _being(target, helping)
    disadvantage = _being(attacker, own & ATTACKS_WITH_DISADVANTAGE) + _being(target, hindering)
    advantage += [f"{attack.name} has it"] * attack.advantage + [f"{target.name} is exposed"] * target.exposed
    disadvantage += [f"{attack.name} has it"] * attack.disadvantage + [f"{target.name} is blurred"] * blurred
    if not advantage and has_pack_tactics(table, attacker):
        advantage.append("pack tactics")
    return Reasons(advantage, disadvantage)


@rule("5e.senses", "game")
def as_each_sees(attacker: Creature, target: Creature) -> tuple[frozenset[str], frozenset[str]]:
    """Within its `blindsight` or `truesight`, a creature loses nothing by being blinded, and another gains nothing
    against it by being invisible or blurred.

    Returns the conditions of each that count between them.
    """
    own, its = attacker.conditions_from_effects, target.conditions
    if attacker.keen_senses:
        own, its = own - {"blinded"}, its - {"invisible"}
    if target.keen_senses:
        own, its = own - {"invisible"}, its - {"blinded"}
    return own, its


def _being(creature: Creature, conditions: frozenset[str]) -> list[str]:
    return [f"{creature.name} is {' and '.join(sorted(conditions))}"] if conditions else []


@rule("5e.pack_tactics", "game", rulings="With no map, any such ally is near enough.")
def has_pack_tactics(table: Table[House], attacker: Creature) -> bool:
    """A creature with `pack_tactics` attacks with advantage while another of its side is standing and not
    incapacitated.
    """
    return attacker.pack_tactics and table.allies(attacker, "able") > 0


@rule("5e.helpless", "game")
def is_helpless_against(table: Table[House], attack: Attack, target: Creature) -> bool:
    """An attack roll that hits a paralyzed or unconscious creature is critical, unless it is `ranged`."""
    conditions = frozenset() if attack.ranged else target.conditions & HITS_UP_CLOSE_ARE_CRITICAL
    table.explain(
        "5e.helpless",
        lambda: f"{target.name} is {min(conditions)}, so a hit from within 5 feet is critical.",
        when=conditions,
    )
    return bool(conditions)
