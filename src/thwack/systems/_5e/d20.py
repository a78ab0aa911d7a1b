"""What every d20 roll has in common, and the roll for initiative."""

from collections.abc import Sequence
from typing import NamedTuple

from thwack.engine import Formula, RollRequest, Table, Total, Twice, parse_formula, plus, rule
from thwack.systems._5e.creature import Creature
from thwack.systems._5e.fields import House

D20 = parse_formula("1d20")


class Reasons(NamedTuple):
    """Why a roll has advantage, and why it has disadvantage."""

    advantage: Sequence[str] = ()
    disadvantage: Sequence[str] = ()


@rule("5e.advantage", "game")
def roll_d20(table: Table[House], name: str, reasons: Reasons, die: Formula = D20) -> int:
    """With advantage, roll two d20s and keep the higher. With disadvantage, keep the lower. If there is any of both,
    they cancel.
    """
    advantage, disadvantage = reasons

    def explanation() -> str:
        if advantage and disadvantage:
            return f"Advantage ({', '.join(advantage)}) and disadvantage ({', '.join(disadvantage)}) cancel."
        return f"{'Advantage' if advantage else 'Disadvantage'}: {', '.join(advantage or disadvantage)}."

    table.explain("5e.advantage", explanation, when=advantage or disadvantage)
    roll: RollRequest[int] = Total(die)
    return table.roll(name, roll if bool(advantage) == bool(disadvantage) else Twice(roll, better=bool(advantage)))


@rule("5e.exhaustion", "game")
def exhaustion_penalty(table: Table[House], creature: Creature) -> int:
    """Each level of exhaustion takes 2 off attack rolls, saves and initiative. The sixth level kills."""
    penalty = 2 * creature.exhaustion
    table.explain(
        "5e.exhaustion", lambda: f"{creature.name} has exhaustion {creature.exhaustion}: -{penalty}.", when=penalty
    )
    return penalty


def roll_extra(table: Table[House], name: str, formula: Formula) -> int:
    """What effects such as bless add to a d20."""
    return table.roll(name, formula) if formula.count else formula.flat


def extra_shown(table: Table[House], name: str, formula: Formula) -> str:
    dice = f" + {table.shown(name)}".replace("+ -", "- ") if formula.count else ""
    return dice + plus((formula.flat, ""))


@rule("5e.initiative", "game")
def roll_initiative(table: Table[House], creature: Creature, formula: Formula) -> int:
    """Initiative is a d20 and the stat block's bonus. The invisible have advantage. The surprised and the
    incapacitated have disadvantage, and being surprised does nothing else.
    """
    conditions = creature.conditions | (creature.active_effects.keys() & {"surprised"})
    reasons = Reasons(
        sorted(conditions & {"invisible"}) + ["it is quick to act"] * ("initiative" in creature.advantage_on),
        sorted(conditions & {"incapacitated", "surprised"}),
    )
    face = roll_d20(table, "initiative", reasons, formula.dice)
    penalty = exhaustion_penalty(table, creature)
    total = face + formula.flat - penalty
    table.explain(
        "5e.initiative",
        lambda: (
            f"Initiative {table.shown('initiative')}{plus((formula.flat, ''), (-penalty, 'exhaustion'))} = {total}."
        ),
    )
    return total
