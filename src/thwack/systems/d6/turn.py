"""A Star Wars D6 creature's turn and rests, and changing its status by hand."""

import re

from thwack.engine import Action, Amount, Flag, Table, count, higher, is_false, lower, rule, stat
from thwack.errors import RuleError
from thwack.systems.d6.codes import pool
from thwack.systems.d6.fields import DEAD, HEALTHY, MORTALLY_WOUNDED, STATUS, Creature, House
from thwack.systems.d6.wounds import suffer


def start_turn(table: Table[House], creature: Creature) -> Creature:
    creature = without_reactions(creature).but(reactions=creature.dodged + creature.parried)
    if creature.is_vehicle:
        return creature
    knocked_down = (creature.wounded_in == table.round) & is_false(creature.out)
    table.explain(
        "d6.knocked_down", lambda: f"{creature.name} was wounded this round, and loses its action.", when=knocked_down
    )
    return creature.but(knocked_down=creature.knocked_down | knocked_down, wounded_in=0)


def without_reactions(creature: Creature) -> Creature:
    return creature.but(dodged=False, parried=False, dodge_total=0, parry_total=0, reactions=0)


@rule("d6.turn", "game")
def end_turn(table: Table[House], creature: Creature) -> Creature:
    """At the end of its turn a creature stops being stunned, unless the stun came in this round. A mortally wounded
    character counts another round in `rounds_dying`, and dies if it rolls less than that on 2D.
    """
    still_stunned = creature.stunned & (creature.stunned_in == table.round)
    table.explain(
        "d6.turn",
        lambda: f"{creature.name} is no longer {'ionized' if creature.is_vehicle else 'stunned'}.",
        when=creature.stunned & is_false(still_stunned),
    )
    after = creature.but(stunned=still_stunned, stunned_in=0, knocked_down=False, wounded_in=0, reactions=0)
    if creature.is_vehicle or creature.harm != MORTALLY_WOUNDED:
        return after
    rounds = creature.rounds_dying + 1
    table.announce("Roll to survive a mortal wound", 0)
    survival = table.roll("survival", pool(2, wild=False))
    table.explain(
        "d6.turn",
        lambda: (
            f"{creature.name} has been mortally wounded for {count(rounds, 'round')} and rolls"
            f" {table.shown('survival', '2D')} = {survival}: it {'dies' if survival < rounds else 'holds on'}."
        ),
    )
    return after.but(rounds_dying=rounds, harm=DEAD if survival < rounds else MORTALLY_WOUNDED)


@rule("d6.rest", "ruling")
def rest(table: Table[House], creature: Creature, long: bool) -> Creature:
    """Any rest clears stuns and wakes the unconscious. A long rest also makes a character's `status` one better, unless
    it is mortally wounded. A vehicle needs repairs, which are healing. Healing counts in statuses, and wakes the
    unconscious too.
    """
    rested = without_reactions(creature).but(
        stuns=0, stunned=False, stunned_in=0, unconscious=False, knocked_down=False, wounded_in=0
    )
    table.explain("d6.rest", lambda: "A rest clears stuns.", when=creature.stuns | creature.unconscious, ruling=True)
    if not long or creature.is_vehicle or not HEALTHY < creature.harm < MORTALLY_WOUNDED:
        return rested
    table.explain("d6.rest", lambda: "A long rest heals one status.", ruling=True)
    return rested.but(harm=creature.harm - 1)


class Statuses(Amount):
    status: str | None = stat(STATUS, "Go straight to this status.", default=None)
    stuns: bool = stat(Flag(), "The amount is stuns, and not places along the statuses.", default=False)


class Harm(Statuses):
    margin: bool = stat(Flag(), "The amount is a margin over the roll to resist.", default=False)

    @classmethod
    def means_a_hazard(cls, amount: object) -> bool:
        """Nobody counts statuses by a die code."""
        return bool(re.fullmatch(r"\d+ ?[dD]( ?[+-] ?\d+)?", str(amount).strip()))


def damage(table: Table[House], actor: Creature, target: Creature, harm: Harm) -> Creature:
    if harm.margin:
        return suffer(table, target, harm.amount)
    if harm.status:
        return moved(target, target.edit({"status": harm.status}).harm)
    if harm.stuns:
        return target.but(
            stunned=True, stunned_in=table.round, stuns=target.stuns + (0 if target.is_vehicle else harm.amount)
        )
    return moved(target, lower(target.harm + harm.amount, len(target.statuses) - 1))


def heal(table: Table[House], actor: Creature, target: Creature, healing: Statuses) -> Creature:
    if healing.status:
        return moved(target, target.edit({"status": healing.status}).harm).but(unconscious=False)
    if target.is_dead:
        raise RuleError(f"{target.name} is {target.status}. To bring it back, give it a status.")
    target = target.but(unconscious=target.unconscious & (healing.amount == 0))
    if healing.stuns:
        return target.but(stunned=False, stuns=higher(target.stuns - healing.amount, 0))
    return moved(target, higher(target.harm - healing.amount, 0))


def moved(creature: Creature, harm: int) -> Creature:
    return creature.but(harm=harm, rounds_dying=creature.rounds_dying * (harm >= MORTALLY_WOUNDED))


ACTIONS = (
    Action("damage", "Worsen its status by that many places, or add stuns.", damage, Harm),
    Action("heal", "Improve its status by that many places, or remove stuns. It wakes.", heal, Statuses),
)
