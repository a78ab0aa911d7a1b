"""What a margin of damage does to a Star Wars D6 character or vehicle."""

from thwack.engine import Table, higher, lower, spoken
from thwack.systems.d6.fields import (
    DEAD,
    DESTROYED,
    HEAVY,
    INCAPACITATED,
    LIGHT,
    MORTALLY_WOUNDED,
    SEVERE,
    WOUNDED,
    Creature,
    House,
)


def suffer(table: Table[House], target: Creature, margin: int) -> Creature:
    if margin < 0:
        return target
    if margin <= 3:
        return stun(table, target)
    return damage_vehicle(table, target, margin) if target.is_vehicle else wound(table, target, margin)


def by_margin(margin: int, least: int, worse: int, worse_still: int, worst: int) -> int:
    if margin <= 8:
        return least
    if margin <= 12:
        return worse
    return worse_still if margin <= 15 else worst


def stun(table: Table[House], target: Creature) -> Creature:
    if target.is_vehicle:
        table.explain("d6.vehicle", lambda: f"That ionizes {target.name} until its turn ends.")
        return target.but(stunned=True)
    after = target.but(stunned=True, stuns=target.stuns + 1)
    table.explain(
        "d6.wound",
        lambda: (
            f"That stuns {target.name}, which makes {after.stuns}"
            + (": one for each die of its Strength, so it is out." if after.out and not target.out else ".")
        ),
    )
    return after


def wound(table: Table[House], target: Creature, margin: int) -> Creature:
    result, old = by_margin(margin, WOUNDED, INCAPACITATED, MORTALLY_WOUNDED, DEAD), target.harm
    table.explain("d6.wound", lambda: f"The result is {spoken(target.statuses[result])}.")
    if result == WOUNDED:
        harm = higher(old, lower(old + 1, MORTALLY_WOUNDED))
    elif old >= result:
        harm = lower(old + 1, DEAD)
    else:
        harm = result
    return accumulate(table, "d6.accumulate", target, result, harm)


def damage_vehicle(table: Table[House], target: Creature, margin: int) -> Creature:
    result, old = by_margin(margin, LIGHT, HEAVY, SEVERE, DESTROYED), target.harm
    table.explain("d6.vehicle", lambda: f"The result is {target.statuses[result]}.")
    if old >= SEVERE:
        harm = DESTROYED
    elif old == HEAVY:
        harm = higher(result, SEVERE)
    else:
        harm = higher(result, old)
    return accumulate(table, "d6.vehicle", target, result, harm)


def accumulate(table: Table[House], rule: str, target: Creature, result: int, harm: int) -> Creature:
    after = target.but(harm=harm)
    table.explain(
        rule,
        lambda: f"Its status was already {spoken(target.status)}, so it is now {spoken(after.status)}.",
        when=harm != result,
    )
    return after
