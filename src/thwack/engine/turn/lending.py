"""Features that one creature uses for another: those with an `aura` and a moment.

A rule changes only its two creatures. So the ally uses a free copy and notes the debt, and the turn has it paid.
"""

from typing import Any, TypeVar

from thwack.engine.rules.creature import MARK, Creature
from thwack.engine.rules.effects import Effect
from thwack.engine.rules.table import Table, step
from thwack.engine.turn.features import can_afford, paying_for

C = TypeVar("C", bound=Creature)

IN_DEBT = f"{MARK}debts"
FREE: dict[str, Any] = {"cost": "free", "spends": {}, "uses": None, "recharge": None, "once": None, "needs": None}


def debt_key(feature: Effect) -> str:
    return f"{MARK}debt_{feature.uses_key}"


def lent_to(table: Table[Any], owner: Creature, moment: str, attack: Any) -> list[tuple[Effect, Any]]:
    """Not against several targets, since they are all judged before anyone pays."""
    if not table.around.has_auras or (attack is not None and (attack.common.targets > 1 or attack.common.shape)):
        return []
    return [
        (aura.but(**FREE, optional=True, is_lent=True), reaches)
        for aura, reaches in table.around.auras_on(owner)
        if moment in aura.common.when and aura.name not in owner.held_features
    ]


def owing_for(owner: C, feature: Effect) -> C:
    return owner.but(used_up={**owner.used_up, debt_key(feature): 1, IN_DEBT: 1})


def pay_debts(table: Table[Any], debtor: Creature, ally: Creature) -> tuple[Creature, Creature]:
    for feature in ally.held_features.values():
        if feature.serves_allies:
            debtor, ally = _pay(table, debtor, ally, feature)
    return debtor, ally


@step
def _pay(table: Table[Any], debtor: Creature, ally: Creature, feature: Effect) -> tuple[Creature, Creature]:
    if (debtor.used_up.get(debt_key(feature), 0) > 0) & can_afford(ally, feature):
        return debtor.but(used_up={**debtor.used_up, debt_key(feature): 0}), paying_for(table, ally, feature)
    return debtor, ally
