"""How much damage a Star Wars Sagas hit rolls, and how much of it gets through."""

from thwack.engine import Table, higher, plus
from thwack.systems.sagas.fields import Attack, Creature, House

SPECIAL_MULTIPLIERS = {"none": 1, "heavy": 2, "super": 3, "ultimate": 4}


def roll_damage(table: Table[House], attacker: Creature, attack: Attack, critical: bool) -> int:
    dice = table.roll("damage", attack.damage.dice)
    times = dice_multiplier(table, attack, critical)
    modifiers = (
        (attack.damage.flat, "weapon"),
        (attacker.level // 2, "half level"),
        (strength_added(table, attacker, attack), "Strength"),
        (0 if attack.kind == "force" else attack.upgrade, "upgrade"),
        (attack.extra, "extra"),
    )
    damage = dice * times + sum(amount for amount, _ in modifiers)
    table.explain(
        "sagas.damage",
        lambda: (
            f"Damage {table.shown('damage')}{f' × {times}' if times > 1 else ''}{plus(*modifiers)} = {damage}"
            + (", which counts as 0." if damage < 0 else ".")
        ),
    )
    return higher(damage, 0)


def dice_multiplier(table: Table[House], attack: Attack, critical: bool) -> int:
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


def strength_added(table: Table[House], attacker: Creature, attack: Attack) -> int:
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


def negate(table: Table[House], attack: Attack, target: Creature, damage: int) -> tuple[int, list[str]]:
    """The damage left after the target negates some of its types, and the types that remain."""
    types = [attack.only_type] if attack.only_type else sorted(attack.types) or ["untyped"]
    table.explain(
        "sagas.mixed",
        lambda: f"All of the damage is dealt as {attack.only_type}.",
        when=attack.only_type and len(attack.types) > 1,
        ruling=attack.only_type in target.resistance,
    )
    remaining = [kind for kind in types if kind not in target.negates]
    if remaining == types:
        return damage, types
    left = damage * len(remaining) // len(types)
    table.explain(
        "sagas.mixed",
        lambda: (
            f"{target.name} negates {' and '.join(kind for kind in types if kind in target.negates)}:"
            f" {damage} × {len(remaining)}/{len(types)} = {left}."
        ),
        when=damage,
    )
    return left, remaining


def pass_shield(table: Table[House], target: Creature, damage: int) -> tuple[int, int]:
    """The damage that gets past the shield, and the shield's new rating."""
    through = higher(damage - target.shield, 0)
    wear = 5 * (damage > 0) + 5 * (damage > target.shield)
    shield = higher(target.shield - wear, 0)
    table.explain(
        "sagas.shield",
        lambda: f"The shield stops {damage - through} of {damage}, and its rating drops {target.shield} → {shield}.",
        when=shield != target.shield,
    )
    return through, shield


def resist(table: Table[House], target: Creature, damage: int, types: list[str]) -> int:
    if not target.resistance or not types:
        return damage
    # Counting in nths of a point keeps each of the n shares exact.
    n = len(types)
    shares = {kind: higher(damage - n * target.resistance.get(kind, 0), 0) for kind in types}
    bypassing = sum(share for kind, share in shares.items() if kind in target.bypassed_by)
    resisted = sum(share for kind, share in shares.items() if kind not in target.bypassed_by)
    dealt = (bypassing + higher(resisted - n * target.resistance.get("all", 0), 0)) // n

    def explanation() -> str:
        used = [f"{kind} {target.resistance[kind]}" for kind in types if target.resistance.get(kind)]
        if resisted and target.resistance.get("all"):
            used.append(f"general {target.resistance['all']}")
        split = f", on {n} shares of {damage / n:.4g}," if n > 1 else ""
        return f"Resistance ({', '.join(used)}){split} leaves {dealt} of {damage}."

    table.explain("sagas.resistance", explanation, when=dealt != damage, ruling=n > 1 or target.shield)
    return dealt
