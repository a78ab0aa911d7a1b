"""Massive damage and Devastating Injuries in Star Wars Sagas."""

from typing import NamedTuple

from thwack.engine import Die, Pool, Table, bookkeeping, plus, rule
from thwack.systems.sagas.checks import endurance_check
from thwack.systems.sagas.damage import resist_critical
from thwack.systems.sagas.fields import FATAL_INJURY, Attack, Creature, House

INJURY_DICE = Pool((1, Die(100)))
HEAVY_INJURY_DICE = Pool((3, Die(20)))


class Injury(NamedTuple):
    severity: str
    caused: bool = False
    roll: int | None = None


def is_massive(target: Creature, damage: int) -> bool:
    return 2 * damage >= target.max_hp


@rule("sagas.fatal", rulings="That injury kills.")
def is_fatal(target: Creature, damage: int) -> bool:
    """A hit for twice `max_hp` or more gives the injury "Nothing Personel Kid", with no check and no roll."""
    return damage >= 2 * target.max_hp


@bookkeeping
def check_for_injury(
    table: Table[House], attack: Attack, target: Creature, damage: int, *, hit: bool, critical: bool
) -> Injury:
    if is_fatal(target, damage):
        table.explain(
            "sagas.fatal",
            lambda: (
                f'{damage} is at least twice {target.max_hp} full hit points: the injury is "{FATAL_INJURY}",'
                f" and {target.name} dies."
            ),
            ruling=True,
        )
        return Injury("fatal", caused=True)

    severity, modifier = check_massive(table, target, damage)
    heavy = attack.special == "heavy"
    heavy_blow = heavy and hit and (critical or table.house.heavy_injury == "always") and damage > 0
    table.explain(
        "sagas.critical",
        lambda: f"A heavy {'critical' if critical else 'hit'} that deals damage causes an injury.",
        when=heavy_blow,
        ruling=True,
        house="" if critical else "heavy_injury",
    )
    if modifier is None and not heavy_blow:
        return Injury(severity)

    total = roll_injury(
        table,
        HEAVY_INJURY_DICE if heavy else INJURY_DICE,
        0 if modifier is None else modifier,
        resisted=critical and target.criticals == "resistant",
        ruling=heavy_blow and modifier is not None,
        house="catastrophic_modifier" if severity == "catastrophic" and modifier is not None else "",
    )
    return Injury(severity, caused=True, roll=total)


@rule("sagas.injury", rulings="One attack causes one injury at most.")
@bookkeeping
def roll_injury(
    table: Table[House],
    dice: Pool = INJURY_DICE,
    modifier: int = 0,
    *,
    resisted: bool = False,
    ruling: bool = False,
    house: str = "",
) -> int:
    """A Devastating Injury is rolled on d100, or on 3d20 if the attack was heavy. When a heavy critical is also
    massive, the Endurance check decides only whether the damage is added to the roll.
    """
    table.announce("Devastating Injury")
    rolled = table.roll("injury", dice) + modifier
    total = resist_critical(table, rolled, "injury roll") if resisted else rolled
    table.explain(
        "sagas.injury",
        lambda: (
            f"Devastating Injury {table.shown('injury')}{plus((modifier, 'from the damage'))} = {rolled}"
            f"{f', halved to {total}' * resisted}: {table.house.injury_named(total) or 'look it up on your table'}."
        ),
        ruling=ruling,
        house=house,
    )
    return total


@rule("sagas.massive")
def check_massive(table: Table[House], target: Creature, damage: int) -> tuple[str, int | None]:
    """A hit for half of `max_hp` or more is massive, and for three quarters or more catastrophic. Unless the
    target's d20 + `endurance` is at least the damage dealt, it is injured, and adds half the damage to the injury
    roll.

    The damage's severity and, if the target fails to withstand it, the modifier to its injury.
    """
    if not is_massive(target, damage):
        return "none", None
    severity = "catastrophic" if 4 * damage >= 3 * target.max_hp else "massive"
    table.explain(
        "sagas.massive",
        lambda: (
            f"{damage} is at least {'half' if severity == 'massive' else 'three quarters'} of {target.max_hp}"
            f" full hit points: {severity} damage."
        ),
    )
    if target.dying or endurance_check(table, target, damage, "sagas.massive"):
        return severity, None
    in_full = severity == "catastrophic" and table.house.catastrophic_modifier == "full"
    return severity, damage if in_full else damage // 2
