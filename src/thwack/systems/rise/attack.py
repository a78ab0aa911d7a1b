"""One Rise attack, and the turn on which its repeated damage falls due."""

from functools import reduce
from operator import add

from thwack.engine import Die, Formula, Pool, Table, higher, plus, stage
from thwack.systems.rise.fields import Attack, Creature, House, Outcome

EXPLODING_D10 = Pool((1, Die(10, explodes=10)))


def resolve_attack(table: Table[House], attacker: Creature, attack: Attack, target: Creature) -> Outcome:
    multiple, damage, repeated = strike(table, attacker, attack, target.defense(attack.against), target.hardness)
    after = target.but(hp=target.hp - damage, pending_damage=target.pending_damage + repeated)
    return Outcome(hit=multiple > 0, critical=multiple > 1, multiple=multiple, damage=damage, target=after)


def take_turn(table: Table[House], creature: Creature) -> Creature:
    table.explain(
        "rise.turn",
        lambda: f"{creature.name} takes the {creature.pending_damage} damage that was still to come.",
        when=creature.pending_damage,
    )
    if not creature.has("hp"):
        return creature
    return creature.but(hp=creature.hp - creature.pending_damage, pending_damage=0)


@stage
def strike(
    table: Table[House], attacker: Creature, attack: Attack, defense: int, hardness: int
) -> tuple[int, int, int]:
    """The damage multiple, the damage dealt now, and the damage that will repeat."""
    multiple, near_miss = roll_to_hit(table, attacker, attack, defense)
    if multiple == 0:
        if not (attack.half_on_miss or near_miss):
            return 0, 0, 0
        full = roll_damage(table, attacker, attack, "damage", 1)
        reason = "The ability" if attack.half_on_miss else "An impact weapon that misses by 4 or less"
        table.explain("rise.miss", lambda: f"{reason} still deals half damage: {full} → {full // 2}.")
        return 0, get_through(table, full // 2, hardness), 0

    if table.house.multiply == "dice":
        multiple = int(multiple)  # Each multiple has different dice, so odds take them one at a time.
    damage = get_through(table, roll_damage(table, attacker, attack, "damage", multiple), hardness)
    if not attack.repeats:
        return multiple, damage, 0
    repeated = get_through(table, roll_damage(table, attacker, attack, "repeat", multiple), hardness)
    table.explain("rise.repeat", lambda: f"That {repeated} is dealt at the end of the target's next turn.", ruling=True)
    return multiple, damage, repeated


@stage
def roll_to_hit(table: Table[House], attacker: Creature, attack: Attack, defense: int) -> tuple[int, bool]:
    """The damage multiple, and whether it is a miss that an impact weapon makes good."""
    accuracy = attacker.accuracy + attack.accuracy
    total = table.roll("attack", EXPLODING_D10) + accuracy
    margin = total - defense
    table.explain(
        "rise.attack",
        lambda: (
            f"Attack {table.shown('attack')}{plus((accuracy, 'accuracy'))} = {total} against {attack.against}"
            f" defense {defense}: {'a hit' if margin >= 0 else f'a miss by {-margin}'}."
        ),
    )
    if margin < 0:
        return 0, "impact" in attack.tags and margin >= -4

    keen = 2 if "keen" in attack.tags else 0
    multiple = 1 + (margin + keen) // 10
    table.explain(
        "rise.critical",
        lambda: f"It beats the defense by {margin}{plus((keen, 'keen'))}: a critical, for {multiple} times the damage.",
        when=multiple > 1,
    )
    return multiple, False


def power_added(attacker: Creature, attack: Attack) -> tuple[int, str]:
    kind = "magical" if attack.magical else "mundane"
    power = attacker.magical_power if attack.magical else attacker.mundane_power
    two_handed = attack.hands >= 2 and bool(attack.tags & {"heavy", "versatile_grip"})
    if attack.power == "none":
        return 0, ""
    if attack.power == "full" or (attack.power == "strike" and two_handed):
        return power, f"{kind} power"
    return power // 2, f"half {kind} power"


@stage
def roll_damage(table: Table[House], attacker: Creature, attack: Attack, name: str, multiple: int) -> int:
    """One instance of damage, before the minimum and hardness. Only the first has extra damage."""
    first = name == "damage"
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
    rule = "rise.strike" if first else "rise.repeat"
    damage = roll_multiplied(table, rule, name, [attack.damage], attack.weapon_multiplier * times, flat, times)
    return damage + roll_extra(table, attacker, attack, times) if first else damage


def roll_extra(table: Table[House], attacker: Creature, attack: Attack, times: int) -> int:
    formulas = [formula for formula in (attack.extra, attacker.extra_damage) if formula.count or formula.flat]
    if not formulas:
        return 0
    if attack.indirect:
        table.explain("rise.extra", lambda: "Extra damage is not added to indirect damage.")
        return 0
    times = times * attack.extra_multiplier
    flat = ((sum(formula.flat for formula in formulas), ""),)
    return roll_multiplied(table, "rise.extra", "extra", formulas, times, flat, times)


def roll_multiplied(
    table: Table[House],
    rule: str,
    name: str,
    formulas: list[Formula],
    dice_times: int,
    flat: tuple[tuple[int, str], ...],
    flat_times: int,
) -> int:
    """The formulas' dice and some flat amounts, each multiplied in the way that the house prefers."""
    sets, scale = (int(dice_times), 1) if table.house.multiply == "dice" else (1, dice_times)
    dice = reduce(add, (formula.dice.times(sets) for formula in formulas))
    total = table.roll(name, dice) * scale + sum(amount for amount, _ in flat) * flat_times

    def explanation() -> str:
        rolled = table.shown(name) + (f" × {scale}" if scale != 1 else "")
        added = plus(*flat)
        if added and flat_times != 1:
            added = f" + ({added.strip(' +')})" if all(amount for amount, _ in flat) and flat[1:] else added
            added += f" × {flat_times}"
        return f"{name.title()} {rolled}{added} = {total}."

    table.explain(rule, explanation, house="multiply" if sets != 1 else "")
    return total


def get_through(table: Table[House], damage: int, hardness: int) -> int:
    at_least_one = higher(damage, 1)
    table.explain(
        "rise.minimum",
        lambda: f"Damage is at least 1, so {damage} counts as 1.",
        when=damage < 1,
        ruling=True,
    )
    dealt = higher(at_least_one - hardness, 0)
    table.explain("rise.minimum", lambda: f"Hardness {hardness} leaves {dealt} of {at_least_one}.", when=hardness)
    return dealt
