"""What every d20 roll has in common, and the roll for initiative."""

from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from thwack.engine import Formula, RollRequest, Table, Total, Twice, parse_formula, plus, rule, step
from thwack.systems._5e.creature import Creature
from thwack.systems._5e.fields import House

D20 = parse_formula("1d20")

Reasons = Callable[..., Iterator[str]]
"""Gives each reason for advantage, or for disadvantage."""


class Rolled(NamedTuple):
    """A d20 and the dice that go with it, before any bonus."""

    dice: int
    """With what features have added since."""
    face: int
    extra: int = 0
    has_extra_dice: bool = False

    @property
    def added(self) -> int:
        return self.dice - self.face - self.extra


@rule("5e.advantage", "game")
@step
def weigh(table: Table[House], helping: Reasons, hindering: Reasons, *details: Any) -> tuple[bool, bool]:
    """With advantage, roll two d20s and keep the higher. With disadvantage, keep the lower. If there is any of both,
    they cancel.

    Returns whether the roll has advantage, and whether it has disadvantage.
    """
    helped, hindered = _is_there_any(table, helping, *details), _is_there_any(table, hindering, *details)

    def explanation() -> str:
        advantage, disadvantage = ", ".join(helping(*details)), ", ".join(hindering(*details))
        if advantage and disadvantage:
            return f"Advantage ({advantage}) and disadvantage ({disadvantage}) cancel."
        return f"{'Advantage' if advantage else 'Disadvantage'}: {advantage or disadvantage}."

    table.explain("5e.advantage", explanation, when=helped or hindered)
    return helped and not hindered, hindered and not helped


@step
def _is_there_any(table: Table[House], reasons: Reasons, *details: Any) -> bool:
    return any(reasons(*details))


def being(creature: Creature, *conditions: str) -> Iterator[str]:
    """As reasons, those of these conditions that it has."""
    return (f"{creature.name} is {condition}" for condition in conditions if creature.has_condition(condition))


@step
def roll_d20(table: Table[House], name: str, die: Formula, advantage: bool, disadvantage: bool) -> int:
    roll: RollRequest[int] = Total(die)
    return table.roll(name, Twice(roll, better=bool(advantage)) if advantage or disadvantage else roll)


@rule("5e.exhaustion", "game")
def exhaustion_penalty(table: Table[House], creature: Creature) -> int:
    """Each level of exhaustion takes 2 off attack rolls, saves and initiative. The sixth level kills."""
    penalty = 2 * creature.exhaustion
    table.explain(
        "5e.exhaustion", lambda: f"{creature.name} has exhaustion {creature.exhaustion}: -{penalty}.", when=penalty
    )
    return penalty


@step
def with_extra_dice(table: Table[House], face: int, name: str, creature: Creature, stat: str) -> Rolled:
    """With what effects such as bless add to a d20."""
    formula: Formula = getattr(creature, stat)
    extra = table.roll(name, formula) if formula.count else formula.flat
    return Rolled(face + extra, face, extra, table.keeps_records and formula.count > 0)


def extra_shown(table: Table[House], name: str, formula: Formula, rolled: Rolled) -> str:
    dice = f" + {table.shown(name)}".replace("+ -", "- ") if rolled.has_extra_dice else ""
    return dice + plus((formula.flat if dice else rolled.extra, ""), (rolled.added, "more"))


@rule("5e.initiative", "game")
def roll_initiative(table: Table[House], creature: Creature, formula: Formula) -> int:
    """Initiative is a d20 and the stat block's bonus. The invisible have advantage. The surprised and the
    incapacitated have disadvantage, and being surprised does nothing else.
    """
    face = roll_d20(table, "initiative", formula.dice, *weigh(table, _quick, _slow, creature))
    penalty = exhaustion_penalty(table, creature)
    total = face + formula.flat - penalty
    table.explain(
        "5e.initiative",
        lambda: (
            f"Initiative {table.shown('initiative')}{plus((formula.flat, ''), (-penalty, 'exhaustion'))} = {total}."
        ),
    )
    return total


def _quick(creature: Creature) -> Iterator[str]:
    if creature.has_condition("invisible"):
        yield "invisible"
    if "initiative" in creature.advantage_on:
        yield "quick to act"


def _slow(creature: Creature) -> Iterator[str]:
    if creature.has_condition("incapacitated"):
        yield "incapacitated"
    if creature.bears("surprised"):
        yield "surprised"
