"""The d20 rolls of Star Wars Sagas, which the condition track wears down."""

from thwack.engine import Die, Pool, Table, Twice, plus, rule, spoken, stage
from thwack.systems.sagas.fields import Creature, House

D20 = Pool((1, Die(20)))
LOWER_D20 = Twice(D20, better=False)
ENDURANCE_CHECKS = {
    "sagas.massive": "Endurance check against massive damage",
    "sagas.turn": "Endurance check to end being stunned",
    "sagas.dying": "Death save",
}


@rule("sagas.condition", "game", rulings="The track leaves Strength and `threshold` alone.")
def roll_d20(table: Table[House], name: str, roller: Creature) -> int:
    """Each step down the condition track costs 2 on attack rolls and checks, and 1 of `defense`. At step 5
    or beyond, those rolls use the lower of two d20s. The track ends at step 11, a knockout.

    Returns the face that counts.
    """
    step = roller.condition
    face = table.roll(name, LOWER_D20 if step >= 5 else D20)
    table.explain(
        "sagas.condition",
        lambda: (
            f"{roller.name} is at step {step} of the track: -{2 * step} on the {spoken(name)} roll"
            + (", and the lower of two d20s counts." if step >= 5 else ".")
        ),
        when=step,
    )
    return face


def roll_endurance(table: Table[House], creature: Creature, difficulty: int, cited: str) -> tuple[int, int]:
    """The face that counts, and how far the total is above the difficulty."""
    penalty = 2 * creature.condition
    table.announce(ENDURANCE_CHECKS[cited], creature.endurance - penalty)
    face = roll_d20(table, "endurance", creature)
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
