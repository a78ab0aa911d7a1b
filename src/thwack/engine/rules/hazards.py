"""Rolling damage that no attack brings, for a system's `hazard` rule."""

from collections.abc import Iterator
from typing import Any

from thwack.engine.fields.damage import Damage, DamagePart
from thwack.engine.rules.actions import Usable
from thwack.engine.rules.table import Table, higher
from thwack.engine.rules.wording import plus, spoken


class Hazard(Usable):
    """Stands where a moment has an attack. Of the words of an `if`, only its `type` is true of it."""

    name: str = "hazard"
    type: str | None = None


def roll_hazard(table: Table[Any], damage: Damage, rule: str) -> Iterator[tuple[int, str | None]]:
    """An amount and its type, if it has one. Damage of several types gives each part in turn."""
    for part in damage.by_type():
        yield _roll_part(table, part, rule), part.type


def _roll_part(table: Table[Any], part: DamagePart, rule: str) -> int:
    formula, amount = part.formula, higher(table.roll("damage", part.formula), 0)

    def explanation() -> str:
        rolled = f"{table.shown('damage')}{plus((formula.flat, ''))} = " if formula.count else ""
        return f"The hazard deals {rolled}{amount} {spoken(part.type) + ' ' if part.type else ''}damage."

    table.explain(rule, explanation)
    return amount
