"""What a margin of damage does to a Star Wars D6 character or vehicle."""

from thwack.engine import Table, higher, lower, rule, spoken
from thwack.systems.d6.fields import (
    DEAD,
    DESTROYED,
    HEAVY,
    INCAPACITATED,
    LIGHT,
    MORTALLY_WOUNDED,
    SEVERE,
    WOUNDED,
    WOUNDED_TWICE,
    Creature,
    House,
)


@rule("d6.wound", "game")
def suffer(table: Table[House], target: Creature, margin: int, *, stun_setting: bool = False) -> Creature:
    """The target rolls `strength` + `armor` against the damage. Beaten by 0 it is stunned, by 4 wounded, by 9
    incapacitated, by 13 mortally wounded and by 16 killed. Each stun is counted in `stuns`.
    """
    if margin < 0:
        return target
    if margin <= 3:
        return stun(table, target)
    if stun_setting:
        return knock_out(table, target)
    return damage_vehicle(table, target, margin) if target.is_vehicle else wound(table, target, margin)


def still_standing(before: Creature, after: Creature) -> dict[str, int]:
    worst = HEAVY if after.is_vehicle else WOUNDED_TWICE
    return {"harm": lower(after.harm, worst), "stuns": before.stuns, "unconscious": False}


def by_margin(margin: int, least: int, worse: int, worse_still: int, worst: int) -> int:
    if margin <= 8:
        return least
    if margin <= 12:
        return worse
    return worse_still if margin <= 15 else worst


def stun(table: Table[House], target: Creature) -> Creature:
    if target.is_vehicle:
        table.explain("d6.vehicle", lambda: f"That ionizes {target.name} for this round and the next.")
        return target.but(stunned=True, stunned_in=table.round)
    after = target.but(stunned=True, stunned_in=table.round, stuns=target.stuns + 1)
    table.explain(
        "d6.wound",
        lambda: (
            f"That stuns {target.name}, which makes {after.stuns}"
            + (": one for each die of its Strength, so it is out." if after.out and not target.out else ".")
        ),
    )
    return after


@rule("d6.accumulate", "game")
def wound(table: Table[House], target: Creature, margin: int) -> Creature:
    """Each wound makes `status` one worse, but never kills. An incapacitating or mortal result makes a target that
    is already as badly off one worse. In any other case the worse of the two stands.
    """
    result, old = by_margin(margin, WOUNDED, INCAPACITATED, MORTALLY_WOUNDED, DEAD), target.harm
    table.explain("d6.wound", lambda: f"The result is {spoken(target.statuses[result])}.")
    if result > WOUNDED:
        return accumulate(table, "d6.accumulate", target, result, higher(result, lower(old + 1, DEAD)))
    harm = higher(old, lower(old + 1, MORTALLY_WOUNDED))
    return knock_down(table, accumulate(table, "d6.accumulate", target, result, harm))


@rule("d6.knocked_down", "game")
def knock_down(table: Table[House], target: Creature) -> Creature:
    """A wound costs a character its action for the rest of that round. One that has already had its turn loses
    nothing.
    """
    return target.but(wounded_in=table.round, knocked_down=target.knocked_down | table.has_turn(target))


@rule("d6.stun_setting", "game")
def knock_out(table: Table[House], target: Creature) -> Creature:
    """With `stun`, a margin of 0 to 3 stuns as usual. Any more leaves a character unwounded but `unconscious`, and out
    until it is healed or rests. It does nothing to a vehicle.
    """
    table.explain("d6.stun_setting", lambda: f"On its stun setting, that knocks {target.name} unconscious.")
    return target.but(unconscious=True)


def ignores_stun(table: Table[House], target: Creature) -> bool:
    table.explain("d6.stun_setting", lambda: "A stun setting does nothing to a vehicle.", when=target.is_vehicle)
    return target.is_vehicle


@rule("d6.vehicle", "game")
def damage_vehicle(table: Table[House], target: Creature, margin: int) -> Creature:
    """For a vehicle the five results are ionized, light, heavy, severe and destroyed. More damage makes heavy damage
    at least severe, and destroys a severely damaged vehicle. In any other case the worse stands.
    """
    result, old = by_margin(margin, LIGHT, HEAVY, SEVERE, DESTROYED), target.harm
    table.explain("d6.vehicle", lambda: f"The result is {target.statuses[result]}.")
    return accumulate(table, "d6.vehicle", target, result, higher(result, lower(old + (old >= HEAVY), DESTROYED)))


def accumulate(table: Table[House], cited: str, target: Creature, result: int, harm: int) -> Creature:
    after = target.but(harm=harm)
    table.explain(
        cited,
        lambda: f"Its status was already {spoken(target.status)}, so it is now {spoken(after.status)}.",
        when=harm != result,
    )
    return after
