"""Whether a Star Wars Sagas attack hits."""

from itertools import pairwise
from typing import NamedTuple

from thwack.engine import Judging, Table, is_false, judge_attack, plus, rule, stage
from thwack.systems.sagas.checks import roll_d20
from thwack.systems.sagas.fields import RANGE_PENALTIES, Attack, Creature, House

AREA_NEEDS = 10


class Rolled(NamedTuple):
    dice: int
    """The face, and whatever features have added to it."""
    face: int
    is_called: bool = False
    """If so, `dice` is the called total less the attacker's modifiers, and nobody has said what the face was."""


@rule("sagas.attack", "game")
@stage
def roll_to_hit(
    table: Table[House], attacker: Creature, attack: Attack, target: Creature
) -> tuple[Creature, Attack, Creature, bool, bool, bool]:
    """An attack hits if d20 + `bonus` is at least the target's `defense`. A face of 1 always misses. A face of
    `threat` or higher always hits, as a critical; here the homebrew departs from Saga Edition.

    Returns the three as features leave them, whether it hit, was critical, and was a miss that still deals half.
    """
    explain_defense(table, attack, target)
    before = attacker, attack, target
    first = called_roll(*before) if attack.called.settles_hit else roll_attack(table, *before)
    table.explain("turn.called" if first.is_called else "sagas.attack", lambda: in_words(table, *before, first))

    attacker, attack, target, rolled, hit = judge_attack(table, *before, TO_HIT, first)
    after = attacker, attack, target
    table.explain(
        "sagas.attack",
        lambda: in_words(table, *after, rolled) if numbers(*after, rolled) != numbers(*before, first) else "",
    )
    close = attack.area and (rolled.face > 1) & (attack_total(attacker, attack, rolled) >= AREA_NEEDS)
    return *after, hit, is_critical(table, attack, target, hit & is_threat(attack, rolled)), close & is_false(hit)


def roll_attack(table: Table[House], attacker: Creature, attack: Attack, target: Creature) -> Rolled:
    table.announce("Attack roll", attack_total(attacker, attack, Rolled(0, 0)) if table.keeps_records else None)
    face = roll_d20(table, "attack", attacker)
    explain_range(table, attack)
    return Rolled(face, face)


def called_roll(attacker: Creature, attack: Attack, target: Creature) -> Rolled:
    """With no total, a critical is taken to be a 20, and another hit to have just reached the defense."""
    called, added = attack.called, attack_total(attacker, attack, Rolled(0, 0))
    if called.to_hit is None and called.critical:
        return Rolled(20, 20, is_called=True)
    total = defense_against(attack, target) if called.to_hit is None else called.to_hit
    return Rolled(total - added, 10, is_called=True)


def is_a_hit(table: Table[House], attacker: Creature, attack: Attack, target: Creature, rolled: Rolled) -> bool:
    if rolled.is_called and (attack.called.hit or attack.called.critical):
        return True
    reaches = attack_total(attacker, attack, rolled) >= defense_against(attack, target)
    return is_threat(attack, rolled) | ((rolled.face > 1) & reaches)


TO_HIT = Judging(roll_attack, is_a_hit)


def is_threat(attack: Attack, rolled: Rolled) -> bool:
    return attack.called.critical if rolled.is_called else (rolled.face > 1) & (rolled.face >= attack.threat)


def attack_total(attacker: Creature, attack: Attack, rolled: Rolled) -> int:
    return rolled.dice + sum(amount for amount, _ in modifiers(attacker, attack))


def modifiers(attacker: Creature, attack: Attack) -> tuple[tuple[int, str], ...]:
    return (
        (attack.bonus, "bonus"),
        (-2 * attacker.condition, "condition"),
        (-5 * attacker.bears("prone") if attack.is_melee else 0, "prone"),
        (-range_penalty(attack), "range"),
    )


def defense_against(attack: Attack, target: Creature) -> int:
    return target.present_defense + prone_defense(attack, target)


@rule("sagas.range", "game")
def range_penalty(attack: Attack) -> int:
    """`range` has up to four bands, such as `20/40/60/80` for a pistol. At a known distance the second is at -2 to
    hit, the third at -5 and the fourth at -10.
    """
    if attack.range is None or attack.distance is None:
        return 0
    steps = zip(attack.range[:-1], pairwise(RANGE_PENALTIES), strict=False)
    return sum((attack.distance > band) * (further - nearer) for band, (nearer, further) in steps)


@rule("sagas.prone", "game")
def prone_defense(attack: Attack, target: Creature) -> int:
    """A creature with the effect `prone` is 5 easier to hit in melee, and 5 harder with a `ranged` or `thrown`
    attack that has no `area`. Its own melee attacks lose 5. The numbers are Saga Edition's.
    """
    if attack.kind == "force" or attack.area:
        return 0
    return (-5 if attack.is_melee else 5) * target.bears("prone")


def is_critical(table: Table[House], attack: Attack, target: Creature, threat: bool) -> bool:
    if attack.area:
        table.explain("sagas.area", lambda: "An area attack has no criticals, so nothing is multiplied.", when=threat)
        return False
    if target.criticals == "immune":
        table.explain(
            "sagas.critical_resistance",
            lambda: f"{target.name} is immune to criticals, and takes an ordinary hit.",
            when=threat,
        )
        return False
    return threat


# Explanations


def numbers(attacker: Creature, attack: Attack, target: Creature, rolled: Rolled) -> tuple[int, int]:
    return attack_total(attacker, attack, rolled), defense_against(attack, target)


def in_words(table: Table[House], attacker: Creature, attack: Attack, target: Creature, rolled: Rolled) -> str:
    total, defense = numbers(attacker, attack, target, rolled)
    if rolled.is_called:
        called = attack.called if attack.called.to_hit is None else attack.called._replace(to_hit=total)
        return called.verdict("defense", defense)
    if rolled.face == 1:
        verdict = "a natural 1 always misses"
    elif is_threat(attack, rolled):
        verdict = f"a natural {rolled.face} {'always hits' if attack.area else 'is a critical hit'}"
    else:
        verdict = "a hit" if total >= defense else "a miss"
    added = plus(*modifiers(attacker, attack), (rolled.dice - rolled.face, "added"))
    return f"Attack {table.shown('attack')}{added} = {total} against defense {defense}: {verdict}."


def explain_defense(table: Table[House], attack: Attack, target: Creature) -> None:
    step, prone = target.condition, prone_defense(attack, target)
    table.explain(
        "sagas.condition",
        lambda: f"{target.name} is at step {step} of the track: defense {target.defense} → {target.defense - step}.",
        when=step,
    )
    table.explain("sagas.prone", lambda: f"{target.name} is prone: {prone:+} defense against this attack.", when=prone)


def explain_range(table: Table[House], attack: Attack) -> None:
    penalty = range_penalty(attack)
    table.explain("sagas.range", lambda: f"At {attack.distance} squares it is at -{penalty} to hit.", when=penalty)
