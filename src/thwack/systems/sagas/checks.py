"""The d20 rolls of Star Wars Sagas, which the condition track wears down."""

from typing import NamedTuple

from thwack.engine import Die, Pool, Table, Twice, is_false, plus, rule, stage
from thwack.systems.sagas.fields import Attack, Creature, House

D20 = Pool((1, Die(20)))
LOWER_D20 = Twice(D20, better=False)
AREA_NEEDS = 10
ENDURANCE_CHECKS = {
    "sagas.massive": "Endurance check against massive damage",
    "sagas.turn": "Endurance check to end being stunned",
    "sagas.dying": "Death save",
}
MELEE_KINDS = ("melee", "maneuver", "improvised", "unarmed")


class ToHit(NamedTuple):
    hit: bool
    critical: bool
    caught_in_area: bool
    """Whether it missed, and still deals half."""


@rule("sagas.condition", "game", rulings="The track leaves Strength and `threshold` alone.")
def roll_d20(table: Table[House], name: str, roller: Creature) -> tuple[int, int]:
    """Each step down the condition track costs 2 on attack rolls and Endurance checks, and 1 of `defense`. At step 5
    or beyond, those rolls use the lower of two d20s. The track ends at step 11, a knockout.

    The face that counts, and the penalty from the roller's condition.
    """
    step = roller.condition
    face = table.roll(name, LOWER_D20 if step >= 5 else D20)
    table.explain(
        "sagas.condition",
        lambda: (
            f"{roller.name} is at step {step} of the track: -{2 * step} on the {name} roll"
            + (", and the lower of two d20s counts." if step >= 5 else ".")
        ),
        when=step,
    )
    return face, 2 * step


@rule("sagas.attack", "game")
@stage
def roll_to_hit(table: Table[House], attacker: Creature, attack: Attack, target: Creature) -> ToHit:
    """An attack hits if d20 + `bonus` is at least the target's `defense`. A face of 1 always misses. A face of
    `threat` or higher always hits, as a critical; here the homebrew departs from Saga Edition.
    """
    if (called := attack.called).settles_hit:
        defense = defense_against(table, attack, target)
        table.explain("turn.called", lambda: called.verdict("defense", defense))
        hit, threat, close = called.hits(defense), called.critical, called.hits(AREA_NEEDS)
    else:
        table.announce("Attack roll", attack.bonus + prone_attack(attack, attacker) - 2 * attacker.condition)
        face, penalty = roll_d20(table, "attack", attacker)
        modifiers = ((attack.bonus, "bonus"), (-penalty, "condition"), (prone_attack(attack, attacker), "prone"))
        total, defense = face + sum(amount for amount, _ in modifiers), defense_against(table, attack, target)
        threat = (face > 1) & (face >= attack.threat)
        hit, close = threat | ((face > 1) & (total >= defense)), (face > 1) & (total >= AREA_NEEDS)

        def verdict() -> str:
            if face == 1:
                return "a natural 1 always misses"
            if threat:
                return f"a natural {face} {'always hits' if attack.area else 'is a critical hit'}"
            return "a hit" if hit else "a miss"

        table.explain(
            "sagas.attack",
            lambda: (
                f"Attack {table.shown('attack')}{plus(*modifiers)} = {total} against defense {defense}: {verdict()}."
            ),
        )
    return ToHit(hit, is_critical(table, attack, target, threat), attack.area and close & is_false(hit))


def defense_against(table: Table[House], attack: Attack, target: Creature) -> int:
    defense = target.defense - target.condition
    table.explain(
        "sagas.condition",
        lambda: f"{target.name} is at step {target.condition} of the track: defense {target.defense} → {defense}.",
        when=target.condition,
    )
    return defense + prone_defense(table, attack, target)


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


@rule("sagas.prone", "game")
def prone_defense(table: Table[House], attack: Attack, target: Creature) -> int:
    """A creature with the effect `prone` is 5 easier to hit in melee, and 5 harder with a `ranged` or `thrown`
    attack that has no `area`. Its own melee attacks lose 5. The numbers are Saga Edition's.
    """
    if "prone" not in target.active_effects or attack.kind == "force" or attack.area:
        return 0
    change = -5 if attack.kind in MELEE_KINDS else 5
    table.explain("sagas.prone", lambda: f"{target.name} is prone: {change:+} defense against this attack.")
    return change


def prone_attack(attack: Attack, attacker: Creature) -> int:
    return -5 if "prone" in attacker.active_effects and attack.kind in MELEE_KINDS else 0


def roll_endurance(table: Table[House], creature: Creature, difficulty: int, cited: str) -> tuple[int, int]:
    """The face that counts, and how far the total is above the difficulty."""
    table.announce(ENDURANCE_CHECKS[cited], creature.endurance - 2 * creature.condition)
    face, penalty = roll_d20(table, "endurance", creature)
    total = face + creature.endurance - penalty

    def verdict() -> str:
        if cited == "sagas.dying" and face == 1:
            return "a natural 1 fails twice"
        return "passed" if total >= difficulty else "failed"

    table.explain(
        cited,
        lambda: (
            f"Endurance {table.shown('endurance')}{plus((creature.endurance, 'bonus'), (-penalty, 'condition'))}"
            f" = {total} against DC {difficulty}: {verdict()}."
        ),
        ruling=cited == "sagas.turn" and total == difficulty,
    )
    return face, total - difficulty


@stage
def endurance_check(table: Table[House], creature: Creature, difficulty: int, cited: str) -> bool:
    _, margin = roll_endurance(table, creature, difficulty, cited)
    return margin >= 0
