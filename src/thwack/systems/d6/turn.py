"""A Star Wars D6 creature's turn, and changing its status by hand."""

from thwack.engine import Action, Amount, Flag, Table, count, higher, lower, stat
from thwack.errors import RuleError
from thwack.systems.d6.codes import pool
from thwack.systems.d6.fields import DEAD, MORTALLY_WOUNDED, STATUS, Creature, House
from thwack.systems.d6.wounds import suffer


def take_turn(table: Table[House], creature: Creature) -> Creature:
    table.explain(
        "d6.turn",
        lambda: f"{creature.name} is no longer {'ionized' if creature.is_vehicle else 'stunned'}.",
        when=creature.stunned,
    )
    after = creature.but(stunned=False)
    if creature.is_vehicle or creature.harm != MORTALLY_WOUNDED:
        return after
    rounds = creature.rounds_dying + 1
    survival = table.roll("survival", pool(2, wild=False))
    table.explain(
        "d6.turn",
        lambda: (
            f"{creature.name} has been mortally wounded for {count(rounds, 'round')} and rolls"
            f" {table.shown('survival', '2D')} = {survival}: it {'dies' if survival < rounds else 'holds on'}."
        ),
    )
    return after.but(rounds_dying=rounds, harm=DEAD if survival < rounds else MORTALLY_WOUNDED)


class Change(Amount):
    status: str | None = stat(STATUS, "Go straight to this status.", default=None)
    stuns: bool = stat(Flag(), "The amount is stuns, and not places along the statuses.", default=False)


class Harm(Change):
    margin: bool = stat(Flag(), "The amount is a margin over the roll to resist.", default=False)


def damage(table: Table[House], actor: Creature, target: Creature, harm: Harm) -> Creature:
    if harm.margin:
        return suffer(table, target, harm.amount)
    if harm.status:
        return moved(target, target.edit({"status": harm.status}).harm)
    if harm.stuns:
        return target.but(stunned=True, stuns=target.stuns + (0 if target.is_vehicle else harm.amount))
    return moved(target, lower(target.harm + harm.amount, len(target.statuses) - 1))


def heal(table: Table[House], actor: Creature, target: Creature, change: Change) -> Creature:
    if change.status:
        return moved(target, target.edit({"status": change.status}).harm)
    if target.status == target.statuses[-1]:
        raise RuleError(f"{target.name} is {target.status}. To bring it back, give it a status.")
    if change.stuns:
        return target.but(stunned=False, stuns=higher(target.stuns - change.amount, 0))
    return moved(target, higher(target.harm - change.amount, 0))


def moved(creature: Creature, harm: int) -> Creature:
    return creature.but(harm=harm, rounds_dying=creature.rounds_dying if harm >= MORTALLY_WOUNDED else 0)


ACTIONS = (
    Action("damage", "Worsen its status by that many places, or add stuns.", damage, Harm),
    Action("heal", "Improve its status by that many places, or remove stuns.", heal, Change),
)
