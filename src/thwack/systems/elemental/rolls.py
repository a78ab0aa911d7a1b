"""Elemental D6's rolls with advantage and disadvantage, and the actions that follow from a creature's stats."""

from functools import lru_cache
from typing import Any, Protocol, TypeVar

from thwack import engine
from thwack.engine import Formula, RollRequest, Table, Total, Twice, higher, plus, rule, step

T = TypeVar("T")


class MayBeBloodied(Protocol):
    @property
    def name(self) -> str: ...
    @property
    def bloodied(self) -> bool: ...


@rule(
    "elemental.advantage",
    "game",
    rulings="A critical pool beats any other. Advantage and disadvantage cancel, however many of each there are.",
)
@rule(
    "elemental.bloodied",
    rulings="The rolls for dying are not affected.",
    text="A creature with less than a third of `max_hp` left, through either kind of damage, is bloodied. It has"
    " disadvantage on attack, defense, damage and healing rolls, and everyone can see it.",
)
@step
def roll_for(
    table: Table[Any],
    roller: MayBeBloodied,
    name: str,
    dice: RollRequest[T],
    *,
    advantage: bool = False,
    disadvantage: bool = False,
) -> T:
    """With advantage the whole formula is rolled twice and the better roll counts; with disadvantage, the worse."""
    bloodied = bool(roller.bloodied)
    table.explain(
        "elemental.bloodied", lambda: f"{roller.name} is bloodied: disadvantage on its {name} roll.", when=bloodied
    )
    if advantage == (disadvantage or bloodied):
        table.explain("elemental.advantage", lambda: "Advantage and disadvantage cancel.", when=advantage, ruling=True)
        return table.roll(name, dice)
    table.explain(
        "elemental.advantage",
        lambda: f"The {name} roll is made twice, and the {'better' if advantage else 'worse'} counts.",
        when=not bloodied,
    )
    return table.roll(name, Twice(dice, better=advantage))


def roll_healing(table: Table[Any], healer: MayBeBloodied, name: str, formula: Formula) -> int:
    if not formula.count:
        return higher(formula.flat, 0)
    table.announce("Healing", formula.flat)
    amount = roll_for(table, healer, name, Total(formula.dice)) + formula.flat
    table.explain(
        "elemental.healing", lambda: f"{healer.name} heals {table.shown(name)}{plus((formula.flat, ''))} = {amount}."
    )
    return higher(amount, 0)


class CreatureAction(engine.CreatureAction):
    """Being bloodied hinders its healing."""

    roll_name: str = "heal"

    def roll_healing(self, table: Table[Any], user: Any) -> int:
        assert self.heal is not None
        return roll_healing(table, user, self.roll_name, self.heal)


class ChakraOpening(CreatureAction):
    """Opens the first blocked chakra that holds a keystone."""

    @property
    def helps(self) -> bool:
        return True

    def help(self, table: Table[Any], user: Any, target: Any) -> Any:
        for chakra in (*target.chakras_in_use(), *target.keystones):
            if target.is_blocked(chakra):
                return target.opening(table, chakra)
        return target


OPEN_CHAKRA = ChakraOpening.parse({"on": "self", "target_if": "target has blocked_keystone"}, name="open_chakra")


@lru_cache(maxsize=64)
def healing_talent(formula: Formula) -> CreatureAction:
    return CreatureAction(name="healing", heal=formula, roll_name="healing")
