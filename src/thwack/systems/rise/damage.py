"""How much damage a Rise attack rolls, and how much of it gets through."""

from functools import reduce
from operator import add

from thwack.engine import Formula, Table, higher, plus, rule, stage
from thwack.systems.rise.fields import Attack, Creature, House

ANNOUNCED = {"damage": "Damage", "extra": "Extra damage", "repeat": "Damage that repeats"}


@rule("rise.strike")
def power_added(attacker: Creature, attack: Attack) -> tuple[int, str]:
    """A strike adds half the attacker's power to the weapon's dice, or all of it when a `heavy` or `versatile_grip`
    weapon is held in two hands, as a `heavy` one is unless `hands` says otherwise. A `magical` ability uses magical
    power, and any other mundane. An ability that is not a strike states its own share: `none`, `half` or `full`.
    """
    kind = "magical" if attack.magical else "mundane"
    power = attacker.magical_power if attack.magical else attacker.mundane_power
    two_handed = attack.in_two_hands and bool(attack.tags & {"heavy", "versatile_grip"})
    if attack.power == "none":
        return 0, ""
    if attack.power == "full" or (attack.power == "strike" and two_handed):
        return power, f"{kind} power"
    return power // 2, f"half {kind} power"


@rule("rise.weapon_multiplier")
@stage
def roll_damage(table: Table[House], attacker: Creature, attack: Attack, name: str, multiple: int) -> int:
    """`weapon_multiplier` applies to the weapon's dice and to nothing else in the damage.

    Rolls one instance of damage, before the minimum and hardness. Only the first has extra damage.
    """
    first = name == "damage"
    if first and (called := attack.called.damage) is not None:
        # One call serves all the targets of an area, of which only some may suffer a critical.
        by = multiple if attack.is_for_several and not attack.called.critical else 1
        table.explain("turn.called", lambda: f"The damage is called as {called}" + f", times {by}" * (by > 1) + ".")
        if (more := attack.left_to_roll(damage=Formula()).damage) == Formula():
            return called * by
        times = multiple * attack.multiplier
        return called * by + roll_multiplied(table, "rise.strike", name, [more], times, ((more.flat, ""),), times)
    times = multiple * attack.multiplier
    table.explain(
        "rise.weapon_multiplier",
        lambda: f"The weapon's dice are multiplied by {attack.weapon_multiplier}.",
        when=first and attack.weapon_multiplier != 1,
    )
    table.explain(
        "rise.multiply",
        lambda: (
            f"The attack multiplies all its damage by {attack.multiplier}"
            + (f", which with the critical makes {times}." if multiple > 1 else ".")
        ),
        when=first and attack.multiplier != 1,
    )
    flat = ((attack.damage.flat, ""), power_added(attacker, attack))
    cited = "rise.strike" if first else "rise.repeat"
    damage = roll_multiplied(table, cited, name, [attack.damage], attack.weapon_multiplier * times, flat, times)
    if not first:
        return damage
    return less_penalty(table, attacker, damage + roll_extra(table, attacker, attack, times), times)


@rule("rise.penalty", "game")
def less_penalty(table: Table[House], attacker: Creature, damage: int, times: int) -> int:
    """A creature's `damage_penalty` comes off once for each attack roll, before anything multiplies or halves the
    damage.
    """
    penalty = attacker.damage_penalty
    table.explain(
        "rise.penalty",
        lambda: (
            f"A damage penalty of {penalty}{f' × {times}' * (times != 1)} makes {damage} → {damage - penalty * times}."
        ),
        when=penalty,
    )
    return damage - penalty * times


@rule("rise.extra")
def roll_extra(table: Table[House], attacker: Creature, attack: Attack, times: int) -> int:
    """The attack's and the creature's extra damage are multiplied by `extra_multiplier`, and from then on whatever
    multiplies the attack multiplies them. A creature takes extra damage once for each attack roll against it, and
    never from `indirect` damage such as poison or a fall.
    """
    formulas = [formula for formula in (attack.extra, attacker.extra_damage) if formula.count or formula.flat]
    if not formulas:
        return 0
    if attack.indirect:
        table.explain("rise.extra", lambda: "Extra damage is not added to indirect damage.")
        return 0
    times = times * attack.extra_multiplier
    flat = ((sum(formula.flat for formula in formulas), ""),)
    return roll_multiplied(table, "rise.extra", "extra", formulas, times, flat, times)


@rule("rise.multiply", "game")
def roll_multiplied(
    table: Table[House],
    cited: str,
    name: str,
    formulas: list[Formula],
    dice_times: int,
    flat: tuple[tuple[int, str], ...],
    flat_times: int,
) -> int:
    """Multipliers are multiplied together and applied to the rolled total. Under the house rule `multiply`, the dice
    are rolled that many times over and only the flat parts are multiplied.

    Rolls the formulas' dice and some flat amounts, each multiplied in the way that the house prefers.
    """
    sets, scale = (int(dice_times), 1) if table.house.multiply == "dice" else (1, dice_times)
    dice = reduce(add, (formula.dice.times(sets) for formula in formulas))
    bonus = sum(amount for amount, _ in flat) * flat_times
    if table.keeps_records:
        table.announce(ANNOUNCED[name], bonus if scale == 1 else None)
    total = table.roll(name, dice) * scale + bonus

    def explanation() -> str:
        rolled = table.shown(name) + (f" × {scale}" if scale != 1 else "")
        added = plus(*flat)
        if added and flat_times != 1:
            added = f" + ({added.strip(' +')})" if all(amount for amount, _ in flat) and flat[1:] else added
            added += f" × {flat_times}"
        return f"{name.title()} {rolled}{added} = {total}."

    table.explain(cited, explanation, house="multiply" if sets != 1 else "")
    return total


@rule("rise.minimum", "page and game", rulings="The minimum applies after multiplying and halving.")
def at_least_one(table: Table[House], attack: Attack, damage: int) -> int:
    """Damage is raised to 1 if it is less. After that the target's `hardness` comes off, down to 0."""
    if attack.subdual:
        damage = halved(table, "rise.subdual", "A subdual attack deals", damage)
    table.explain(
        "rise.minimum",
        lambda: f"Damage is at least 1, so {damage} counts as 1.",
        when=damage < 1,
        ruling=True,
    )
    return higher(damage, 1)


def halved(table: Table[House], cited: str, reason: str, damage: int) -> int:
    table.explain(cited, lambda: f"{reason} half damage: {damage} → {damage // 2}.")
    return damage // 2


def less_hardness(table: Table[House], damage: int, hardness: int) -> int:
    dealt = higher(damage - hardness, 0)
    table.explain("rise.minimum", lambda: f"Hardness {hardness} leaves {dealt} of {damage}.", when=hardness)
    return dealt
