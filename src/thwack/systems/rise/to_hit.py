"""Whether a Rise attack hits, and by how much."""

from functools import reduce
from typing import NamedTuple

from thwack.engine import Die, Judging, Pool, Table, higher, judge_attack, plus, rule, spoken, stage
from thwack.systems.rise.fields import SQUARE, Attack, Creature, House

EXPLODING_D10 = Pool((1, Die(10, explodes=10)))
D10 = Pool((1, Die(10)))
RANGE_PENALTY = 4


class Rolled(NamedTuple):
    dice: int
    """The d10s, and whatever features have added to them."""
    d10s: int = 0
    is_called: bool = False
    """If so, `dice` is the called total less the attacker's modifiers."""


@rule("rise.attack", "game")
@stage
def roll_to_hit(
    table: Table[House], attacker: Creature, attack: Attack, target: Creature
) -> tuple[Creature, Attack, Creature, int, bool]:
    """Roll a d10, adding another after every 10, and add accuracy. A total of at least the defense hits. An attack
    `against` several defenses must reach them all.

    Returns the three as features leave them, the damage multiple, and whether an impact weapon makes a miss good.
    """
    before = attacker, attack, target
    if is_lost_in_concealment(table, attack, target):
        return *before, 0, False
    explain_defense(table, attack, target)
    first = called_roll(*before) if attack.called.settles_hit else roll_attack(table, *before)
    table.explain("turn.called" if first.is_called else "rise.attack", lambda: in_words(table, *before, first))

    attacker, attack, target, rolled, hit = judge_attack(table, *before, TO_HIT, first)
    after = attacker, attack, target
    margin = margin_of(*after, rolled)
    table.explain(
        "rise.attack",
        lambda: in_words(table, *after, rolled) if (rolled, margin) != (first, margin_of(*before, first)) else "",
    )
    if not hit:
        return *after, 0, "impact" in attack.tags and (margin >= -4) & (margin < 0)
    if rolled.is_called and (attack.called.to_hit is None or (attack.called.critical and margin < 10)):
        return *after, 1 + attack.called.critical, False
    return *after, damage_multiple(table, attack, higher(margin, 0)), False


def roll_attack(table: Table[House], attacker: Creature, attack: Attack, target: Creature) -> Rolled:
    penalty = range_penalty(attack)
    table.explain("rise.range", lambda: f"At {attack.distance} feet it is at -{penalty} accuracy.", when=penalty)
    table.announce("Attack roll", accuracy(attacker, attack))
    d10s = table.roll("attack", EXPLODING_D10)
    return Rolled(d10s, d10s)


def called_roll(attacker: Creature, attack: Attack, target: Creature) -> Rolled:
    total = defense_against(attack, target) if attack.called.to_hit is None else attack.called.to_hit
    return Rolled(total - accuracy(attacker, attack), is_called=True)


def is_a_hit(table: Table[House], attacker: Creature, attack: Attack, target: Creature, rolled: Rolled) -> bool:
    if rolled.is_called and (attack.called.hit or attack.called.critical):
        return True
    return margin_of(attacker, attack, target, rolled) >= 0


TO_HIT = Judging(roll_attack, is_a_hit)


def margin_of(attacker: Creature, attack: Attack, target: Creature, rolled: Rolled) -> int:
    return rolled.dice + (accuracy(attacker, attack) - defense_against(attack, target))


def accuracy(attacker: Creature, attack: Attack) -> int:
    return sum(amount for amount, _ in modifiers(attacker, attack))


def modifiers(attacker: Creature, attack: Attack) -> tuple[tuple[int, str], ...]:
    return (
        (attacker.accuracy + attack.accuracy, "accuracy"),
        (-attacker.vital_penalty("accuracy"), "vital wounds"),
        (-range_penalty(attack), "range"),
    )


@rule("rise.range", "game", rulings="A strike with a `range` is a projectile unless it has the tag `thrown`.")
def range_penalty(attack: Attack) -> int:
    """`range` has up to two bands, such as `90/270` for a longbow. At a known distance the second is at -4 accuracy,
    and so is a projectile against an adjacent creature. A strike with no `range` is melee.
    """
    if attack.range is None or attack.distance is None:
        return 0
    is_far = len(attack.range) > 1 and attack.distance > attack.range[0]
    return RANGE_PENALTY * (is_far | (attack.is_projectile and attack.distance <= SQUARE))


@rule("rise.concealment", "game", rulings="It is rolled first, and no second attack roll gets past it.")
def is_lost_in_concealment(table: Table[House], attack: Attack, target: Creature) -> bool:
    """An attack on a `concealed` target misses one time in five, on a 1 or 2 of a d10, whatever its total."""
    if attack.called.hit or attack.called.critical or not target.has_word("concealed"):
        return False
    return rolls_a_miss_for_concealment(table, target)


@stage
def rolls_a_miss_for_concealment(table: Table[House], target: Creature) -> bool:
    table.announce("Miss chance for concealment")
    misses = table.roll("concealment", D10) <= 2
    table.explain(
        "rise.concealment",
        lambda: (
            f"{target.name} is concealed, and {table.shown('concealment')}"
            f" {'is a 1 or 2: a miss' if misses else 'lets the attack through'}."
        ),
    )
    return misses


@rule("rise.critical", "game")
def damage_multiple(table: Table[House], attack: Attack, margin: int) -> int:
    """A hit deals its damage one more time for every full 10 points to spare. A `keen` weapon counts 2 more towards
    this, though not towards hitting.
    """
    keen = 2 if "keen" in attack.tags else 0
    multiple = 1 + (margin + keen) // 10
    table.explain(
        "rise.critical",
        lambda: f"It beats the defense by {margin}{plus((keen, 'keen'))}: a critical, for {multiple} times the damage.",
        when=multiple > 1,
    )
    return multiple


def defense_against(attack: Attack, target: Creature) -> int:
    return wounded_defense(attack, target) - 4 * bool(target.vulnerable & attack.tags)


def wounded_defense(attack: Attack, target: Creature) -> int:
    """To reach several defenses is to reach the highest."""
    return reduce(higher, (target.defense(name) - target.vital_penalty(name) for name in attack.against))


# Explanations


def in_words(table: Table[House], attacker: Creature, attack: Attack, target: Creature, rolled: Rolled) -> str:
    total, defense = rolled.dice + accuracy(attacker, attack), defense_against(attack, target)
    against = f"{' and '.join(attack.against)} defense"
    if rolled.is_called:
        called = attack.called if attack.called.to_hit is None else attack.called._replace(to_hit=total)
        return called.verdict(against, defense)
    added = plus(*modifiers(attacker, attack), (rolled.dice - rolled.d10s, "added"))
    verdict = "a hit" if total >= defense else f"a miss by {defense - total}"
    return f"Attack {table.shown('attack')}{added} = {total} against {against} {defense}: {verdict}."


def explain_defense(table: Table[House], attack: Attack, target: Creature) -> None:
    def vital_wounds() -> str:
        usual, wounded = max(map(target.defense, attack.against)), wounded_defense(attack, target)
        return f"Vital wounds take its defense {usual} → {wounded}." if wounded != usual else ""

    def vulnerable() -> str:
        tags = " and ".join(map(spoken, sorted(target.vulnerable & attack.tags)))
        change = f"{wounded_defense(attack, target)} → {defense_against(attack, target)}"
        return f"{target.name} is vulnerable to {tags}: defense {change}." if tags else ""

    table.explain("rise.vital_roll", vital_wounds)
    table.explain("rise.tags", vulnerable)
