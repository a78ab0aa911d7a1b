"""How much damage a Star Wars Sagas hit rolls, and how much of it gets through."""

from thwack.engine import Formula, Table, higher, lower, plus, rule
from thwack.systems.sagas.fields import Attack, Creature, House

SPECIAL_MULTIPLIERS = {"none": 1, "heavy": 2, "super": 3, "ultimate": 4}


@rule("sagas.damage")
def roll_damage(table: Table[House], attacker: Creature, attack: Attack, critical: bool) -> int:
    """Add half the attacker's `level`, its Strength, `upgrade` and `extra` to the damage formula. A `ranged` attack
    leaves out Strength, and a `force` attack leaves out Strength and `upgrade`. Nothing multiplies `extra`.
    """
    times = dice_multiplier(table, attack, critical)
    modifiers = damage_modifiers(table, attacker, attack)
    added = sum(amount for amount, _ in modifiers)
    table.announce("Damage", None if critical or attack.special != "none" else added)
    damage = table.roll("damage", attack.damage.dice) * times + added
    table.explain(
        "sagas.damage",
        lambda: (
            f"Damage {table.shown('damage')}{f' × {times}' if times > 1 else ''}{plus(*modifiers)} = {damage}"
            + (", which counts as 0." if damage < 0 and not attack.extra.count else ".")
        ),
    )
    if not attack.extra.count:
        return higher(damage, 0)
    table.announce("Extra damage", 0)
    total = higher(damage + table.roll("damage", attack.extra.dice), 0)
    table.explain("sagas.damage", lambda: f"Extra damage {table.shown('damage')} makes {total}.")
    return total


def damage_modifiers(table: Table[House], attacker: Creature, attack: Attack) -> tuple[tuple[int, str], ...]:
    return (
        (attack.damage.flat, "weapon"),
        (attacker.level // 2, "half level"),
        (strength_added(table, attacker, attack), "Strength"),
        (0 if attack.kind == "force" else attack.upgrade, "upgrade"),
        (attack.extra.flat, "extra"),
    )


def called_damage(table: Table[House], attacker: Creature, attack: Attack, target: Creature, called: int) -> int:
    """A player has multiplied a critical's dice already, and may not know that the target is immune."""
    table.explain("turn.called", lambda: f"The damage is called as {called}.")
    if not attack.called.critical or target.criticals != "immune" or attack.area or attack.special == "heavy":
        return called
    average_extra = sum(dice * (sides + 1) for dice, sides in attack.extra.plain or ()) // 2
    added = sum(amount for amount, _ in damage_modifiers(table, attacker, attack)) + average_extra
    ordinary = higher(lower((called - added) // attack.multiplier + added, called), 0)
    table.explain("sagas.critical_resistance", lambda: f"With its dice not multiplied, that is {ordinary}.")
    return ordinary


def added_to_call(table: Table[House], attack: Attack) -> int:
    """What features add that needed their owner's word."""
    more = attack.left_to_roll(damage=Formula(), extra=Formula())
    times = dice_multiplier(table, attack, attack.called.critical) if more.damage.count else 1
    added = table.roll("damage", more.damage.dice) * times + more.damage.flat if more.damage != Formula() else 0
    added += table.roll("damage", more.extra) if more.extra != Formula() else 0
    table.explain("turn.called", lambda: f"Features add {added}.", when=added)
    return added


@rule("sagas.area", "game", rulings="This is Saga Edition's rule, since the homebrew's own was not found.")
def halve_for_area(table: Table[House], damage: int) -> int:
    """An `area` attack is rolled once for all its targets. One that it misses takes half the damage, before shields,
    if the roll comes to at least 10 and is not a natural 1, unless it has `cover` or `improved_cover`. A face of
    `threat` hits, but is no critical.
    """
    table.explain("sagas.area", lambda: f"An area attack of 10 or more deals half on a miss: {damage} → {damage // 2}.")
    return damage // 2


@rule("sagas.special")
@rule(
    "sagas.critical",
    rulings="The multiplier stacks with `super` and `ultimate`. A heavy attack injures only on a critical, unless"
    " the house rule `heavy_injury` says otherwise.",
    text="On a critical the dice are multiplied by `multiplier`. A `heavy` critical gets no such multiplier; if it"
    " costs the target hit points, it causes an injury.",
)
def dice_multiplier(table: Table[House], attack: Attack, critical: bool) -> int:
    """The dice count twice in a `heavy` attack, three times in a `super` and four times in an `ultimate`."""
    special = SPECIAL_MULTIPLIERS[attack.special]
    table.explain(
        "sagas.special",
        lambda: f"The {attack.special} attack multiplies the dice by {special}.",
        when=special > 1,
    )
    if not critical:
        return special
    if attack.special == "heavy":
        table.explain("sagas.critical", lambda: "A heavy critical does not multiply the dice again.")
        return special
    table.explain(
        "sagas.critical",
        lambda: f"The critical multiplies the dice by {attack.multiplier}.",
        ruling=special > 1,
    )
    return special * attack.multiplier


@rule("sagas.grip", rulings="Grip also applies to improvised weapons and to special attacks.")
def strength_added(table: Table[House], attacker: Creature, attack: Attack) -> int:
    """In a `melee` or `improvised` attack, a `double` grip counts Strength twice and a `single` grip counts Strength
    divided by 2.5, rounded down.
    """
    if attack.kind in ("ranged", "force"):
        return 0
    if attack.grip == "normal" or attack.kind not in ("melee", "improvised"):
        return attacker.strength
    strength = attacker.strength * 2 if attack.grip == "double" else attacker.strength * 2 // 5
    table.explain(
        "sagas.grip",
        lambda: (
            f"A {attack.grip} grip {'doubles Strength' if attack.grip == 'double' else 'divides Strength by 2.5'}:"
            f" {attacker.strength} → {strength}."
        ),
        when=strength != attacker.strength,
        ruling=attack.kind == "improvised" or attack.special != "none",
    )
    return strength


@rule("sagas.mixed")
def negate(table: Table[House], attack: Attack, target: Creature, damage: int) -> tuple[int, list[str]]:
    """Each of an attack's `types` carries an equal share of its damage.
    The shares that the target `negates` are lost, and the rest is rounded down. With `only_type` the attacker deals
    everything as one of its several types, which a `simultaneous` weapon cannot do. It then passes all resistance
    that names a type, unless the house rule `chosen_type` says otherwise.

    Returns the damage that is left, and the types that remain.
    """
    types = attack.types_dealt
    negated = target.negates | {"energy"} if target.negating else target.negates
    table.explain(
        "sagas.mixed",
        lambda: (
            f"All of the damage is dealt as {attack.only_type}"
            + (", and passes resistance by type." if passes_typed_resistance(table, attack) else ".")
        ),
        when=attack.only_type and len(attack.types) > 1,
        house="chosen_type",
    )
    remaining = [kind for kind in types if kind not in negated]
    if remaining == types:
        return damage, types
    left = damage * len(remaining) // len(types)
    table.explain(
        "sagas.mixed",
        lambda: (
            f"{target.name} negates {' and '.join(kind for kind in types if kind in negated)}:"
            + (f" {damage} × {len(remaining)}/{len(types)} = {left}." if remaining else f" all {damage} damage.")
        ),
        when=damage,
    )
    return left, remaining


def passes_typed_resistance(table: Table[House], attack: Attack) -> bool:
    return attack.only_type is not None and len(attack.types) > 1 and table.house.chosen_type == "bypasses"


@rule("sagas.shield", "game")
def pass_shield(table: Table[House], target: Creature, damage: int) -> tuple[int, int]:
    """A shield stops as much damage as its rating. Being struck for any damage costs it 5 points of rating, or 10 if
    some got through, down to 0.

    The damage that gets past the shield, and the shield's new rating.
    """
    through = higher(damage - target.shield, 0)
    wear = 5 * (damage > 0) + 5 * (damage > target.shield)
    shield = higher(target.shield - wear, 0)
    table.explain(
        "sagas.shield",
        lambda: f"The shield stops {damage - through} of {damage}, and its rating drops {target.shield} → {shield}.",
        when=shield != target.shield,
    )
    return through, shield


@rule(
    "sagas.resistance",
    "page and game",
    rulings="The order is negation, shield, resistance by type, general resistance.",
)
def resist(table: Table[House], attack: Attack, target: Creature, damage: int, types: list[str]) -> int:
    """The damage is split exactly among the remaining types, and each share loses that type's resistance. General
    resistance then comes off the shares whose types are not in `bypassed_by`, taken together. Nothing goes below 0.
    The sum, rounded down, is the damage dealt.
    """
    if not target.resistance or not types:
        return damage
    # Counting in nths of a point keeps each of the n shares exact.
    n = len(types)
    by_type = {} if passes_typed_resistance(table, attack) else target.resistance
    shares = {kind: higher(damage - n * by_type.get(kind, 0), 0) for kind in types}
    bypassing = sum(share for kind, share in shares.items() if kind in target.bypassed_by)
    resisted = sum(share for kind, share in shares.items() if kind not in target.bypassed_by)
    dealt = (bypassing + higher(resisted - n * target.resistance.get("all", 0), 0)) // n

    def explanation() -> str:
        used = [f"{kind} {by_type[kind]}" for kind in types if by_type.get(kind)]
        if resisted and target.resistance.get("all"):
            used.append(f"general {target.resistance['all']}")
        split = f", on {n} shares of {damage / n:.4g}," if n > 1 else ""
        return f"Resistance ({', '.join(used)}){split} leaves {dealt} of {damage}."

    table.explain("sagas.resistance", explanation, when=dealt != damage, ruling=n > 1 or target.shield)
    return dealt


@rule("sagas.critical_resistance", "game")
def resist_critical(table: Table[House], amount: int, what: str) -> int:
    """A target whose `criticals` is `resistant` takes half of what a critical would finally deal it, and any injury
    roll from that hit is halved too. For one that is `immune`, a critical is an ordinary hit.
    """
    table.explain(
        "sagas.critical_resistance", lambda: f"Critical resistance halves the {what}: {amount} → {amount // 2}."
    )
    return amount // 2
