"""The d20 rolls of Star Wars Sagas, which the condition track wears down."""

from thwack.engine import Die, Pool, Table, Twice, plus, stage
from thwack.systems.sagas.fields import Attack, Creature, House

D20 = Pool((1, Die(20)))
LOWER_D20 = Twice(D20, better=False)


def roll_d20(table: Table[House], name: str, roller: Creature) -> tuple[int, int]:
    """The face that counts, and the penalty from the roller's condition."""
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


@stage
def roll_to_hit(table: Table[House], attacker: Creature, attack: Attack, target: Creature) -> tuple[bool, bool]:
    """Whether the attack hits, and whether it is a critical."""
    face, penalty = roll_d20(table, "attack", attacker)
    total = face + attack.bonus - penalty
    defense = target.defense - target.condition
    table.explain(
        "sagas.condition",
        lambda: f"{target.name} is at step {target.condition} of the track: defense {target.defense} → {defense}.",
        when=target.condition,
    )
    critical = (face > 1) & (face >= attack.threat)
    hit = critical | ((face > 1) & (total >= defense))

    def verdict() -> str:
        if face == 1:
            return "a natural 1 always misses"
        if critical:
            return f"a natural {face} is a critical hit"
        return "a hit" if hit else "a miss"

    table.explain(
        "sagas.attack",
        lambda: (
            f"Attack {table.shown('attack')}{plus((attack.bonus, 'bonus'), (-penalty, 'condition'))}"
            f" = {total} against defense {defense}: {verdict()}."
        ),
    )
    return hit, critical


@stage
def endurance_check(table: Table[House], creature: Creature, difficulty: int, rule: str) -> bool:
    face, penalty = roll_d20(table, "endurance", creature)
    total = face + creature.endurance - penalty
    table.explain(
        rule,
        lambda: (
            f"Endurance {table.shown('endurance')}{plus((creature.endurance, 'bonus'), (-penalty, 'condition'))}"
            f" = {total} against DC {difficulty}: {'passed' if total >= difficulty else 'failed'}."
        ),
        ruling=rule == "sagas.turn" and total == difficulty,
    )
    return total >= difficulty
