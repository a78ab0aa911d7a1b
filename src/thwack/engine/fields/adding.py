"""Adding to a field's value, or taking from it, as `KEY+=N` and `KEY-=N` do."""

from collections import Counter
from numbers import Rational
from typing import Any

from thwack.dice.formula import Formula, parse_formula
from thwack.engine.fields.containers import ListOf, SetOf, TableOf
from thwack.engine.fields.damage import Damage, DamagePart
from thwack.engine.fields.kinds import DiceFormula, Kind, Text, Whole
from thwack.engine.fields.names import named
from thwack.errors import FieldError, inside


def is_amount(value: object) -> bool:
    """Whether a field's value is a number, a die code or a formula."""
    return isinstance(value, Rational | Formula | Damage) and not isinstance(value, bool)


def added(kind: Kind, value: Any, raw: object, sign: int = 1) -> Any:
    """`value` with a user's `raw` added, or taken away if `sign` is -1. Its range is not checked.

    Numbers, die codes, formulas and the entries of tables are summed. Lists gain or lose items.
    """
    if value is None:
        raise FieldError("It has no value yet to add to or take from. Set it with = first.")
    if isinstance(kind, SetOf):
        return value | kind.parse(raw) if sign > 0 else value - kind.parse(raw)
    if isinstance(kind, ListOf) and isinstance(kind.item, Text):
        return _added_items(value, kind.parse(raw), sign)
    if isinstance(kind, TableOf) and type(kind).added is Kind.added:
        return _added_entries(kind, value, raw, sign)
    if isinstance(value, Formula):
        amount = DiceFormula().parse(raw)
        return value + amount if sign > 0 else _formula_less(value, amount)
    if isinstance(value, Damage):
        parts = kind.parse(raw).parts
        negated = (DamagePart(parse_formula(f"-({formula})"), type) for formula, type in parts)
        return value + Damage(parts if sign > 0 else tuple(negated))
    if not is_amount(value):
        return kind.added(value, raw, sign)
    if isinstance(kind, Whole):
        return value + sign * Whole(names=kind.names).parse(raw)
    if (total := value + sign * kind.parse(raw)) < 0 <= value:
        raise FieldError(f"It is only {kind.dump(value)}, so {raw} cannot be taken from it.")
    return total


def _added_items(items: tuple[str, ...], others: tuple[str, ...], sign: int) -> tuple[str, ...]:
    if sign > 0:
        return (*items, *others)
    lost = {named({item: item for item in items}, other, "It has no") for other in others}
    return tuple(item for item in items if item not in lost)


def _added_entries(kind: TableOf, table: Any, raw: object, sign: int) -> dict[Any, Any]:
    summed = dict(table)
    for key, amount in TableOf(kind.key, AsWritten()).parse(kind.as_table(raw)).items():
        with inside(str(key)):
            summed[key] = added(kind.value, table.get(key, kind.absent), amount, sign)
    return summed


class AsWritten(Kind):
    description = "an amount"

    def parse(self, raw: object) -> object:
        return raw


def _formula_less(formula: Formula, amount: Formula) -> Formula:
    """Dice that the formula has are taken out of it, so 4d6 less 1d6 is 3d6. Others are rolled and subtracted."""
    has, loses = _dice_by_sides(formula), _dice_by_sides(amount)
    if not (loses and loses <= has):
        return parse_formula(f"{formula}-({amount})")
    left = "".join(f"{count}d{sides}+" for sides, count in (has - loses).items())
    return parse_formula(f"{left}({formula.flat - amount.flat})")


def _dice_by_sides(formula: Formula) -> Counter[int]:
    """Empty unless all its dice are plain and unlabelled, and so can stand for each other."""
    plain = formula.plain if "[" not in str(formula) else None
    return Counter(sides for count, sides in plain or () for _ in range(count))
