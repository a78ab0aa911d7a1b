"""What damage does to an Elemental D6 creature."""

from typing import Any

from thwack.engine import (
    Damage,
    Hazard,
    Pool,
    Table,
    bookkeeping,
    count,
    dropping,
    either,
    higher,
    is_false,
    newly,
    roll_hazard,
    rule,
    spoken,
    step,
    taking_damage,
)
from thwack.systems.elemental.fields import ALL_CHAKRAS, D6, FOR_A_ROUND, LASTING, Attack, Creature, House, chakra_bits

CRITICAL_EFFECTS = {
    "bludgeoning": "staggered",
    "burning": "burned",
    "cold": "burned",
    "electricity": "disoriented",
    "piercing": "bleeding",
    "slashing": "bleeding",
    "ki": "ki_blocked",
}


def suffer(
    table: Table[House], attacker: Any, cause: Attack | Hazard, target: Creature, damage: int, *, nonlethal: bool
) -> tuple[Any, Creature, int]:
    """The attacker, the target and the damage. A feature that keeps the target up leaves it 1 hit point."""
    attacker, target, damage = taking_damage(table, attacker, cause, target, damage)
    taken, kind = damage, "nonlethal" if nonlethal else "lethal"
    if target.has_features or table.has_auras:
        would_drop = newly(target.but(**{kind: getattr(target, kind) + damage}).out, was=target.out)
        attacker, target, stays_up = dropping(table, attacker, cause, target, damage, when=would_drop)
        taken = either(stays_up, higher(target.hp - 1, 0), damage)
    return attacker, take_damage(table, target, taken, nonlethal=nonlethal), damage


@rule("elemental.nonlethal")
@step
def take_damage(table: Table[House], target: Creature, damage: int, *, nonlethal: bool = False) -> Creature:
    """Ki damage is non-lethal, and any other can be declared so, even after the dice are rolled. It is counted on
    its own. A creature that has some, and 0 hit points or fewer, is unconscious unless it is dying or dead.
    """
    if nonlethal:
        after = target.but(nonlethal=target.nonlethal + damage)
        table.explain(
            "elemental.nonlethal",
            lambda: f"It is counted as non-lethal: {target.nonlethal} → {after.nonlethal}.",
            when=damage,
        )
    else:
        after = target.but(lethal=target.lethal + damage)
    if newly(after.lethal > target.max_hp, was=target.dying | target.dead):
        table.explain(
            "elemental.dying",
            lambda: f"Lethal damage {after.lethal} exceeds {target.max_hp} full hit points: {target.name} is dying.",
        )
        return start_countdown(table, after)
    table.explain(
        "elemental.nonlethal",
        lambda: f"{target.name} has no hit points left and some non-lethal damage, so it falls unconscious.",
        when=table.keeps_records and newly(after.out, was=target.out),
    )
    return after


@rule("elemental.dying")
def start_countdown(table: Table[House], creature: Creature) -> Creature:
    """A creature starts dying when its lethal damage passes `max_hp`; at exactly `max_hp` it is still up. The game
    master rolls 2d6 in secret for `segments_left`. A dying creature is awake and can say a little, and can be hurt,
    but cannot act or react. So it rolls no defense and every attack hits it, as on the unconscious.
    """
    return creature.but(dying=True, segments_left=segments_left(table))


@bookkeeping
def segments_left(table: Table[House]) -> int:
    segments = table.roll("segments", Pool((2, D6)))
    table.explain(
        "elemental.dying",
        lambda: f"In secret, {table.shown('segments')} gives it {count(segments, 'segment')} to live.",
        secret=True,
    )
    return segments


@rule(
    "elemental.chakra",
    rulings="The chakras are named `root`, `sacral`, `solar_plexus`, `heart`, `throat`, `third_eye` and `crown`.",
)
def block_chakra(table: Table[House], target: Creature, chakra: str) -> Creature:
    """A ki hit can block a chakra, and with it the keystone bound there. Opening one takes a standard action. A
    creature with all seven blocked is ki blocked.
    """
    was_open = is_false(target.is_blocked(chakra))
    after = target.but(blocked_bits=target.blocked_bits + chakra_bits([chakra]) * was_open)

    def explanation() -> str:
        all_seven = " All seven are blocked, so it is ki blocked." * (after.blocked_bits == ALL_CHAKRAS)
        return f"Its {spoken(chakra)} chakra is blocked.{all_seven}"

    table.explain("elemental.chakra", explanation, when=was_open)
    table.explain(
        "elemental.keystone",
        lambda: f"That silences {spoken(target.keystones[chakra])}.",
        when=chakra in target.keystones and was_open,
    )
    return after


@rule(
    "elemental.critical_effect",
    rulings="A non-lethal critical staggers in place of its type's effect. A round lasts to the end of the target's"
    " next turn. `bleed` is the number of dice in the damage formula, and never falls from a new hit.",
)
@step
def critical_effect(table: Table[House], attack: Attack, target: Creature) -> Creature:
    """Until it is healed, a critical's target is staggered by bludgeoning, burned by burning or cold, disoriented
    by electricity, and bleeding from piercing or slashing. A ki critical leaves it ki blocked for a round. Any other
    non-lethal critical staggers. The game's rule for staggered was not found, so the game master plays it.
    """
    type, dice = attack.type, attack.damage.count
    pulled = attack.nonlethal and type != "ki"
    effect = "staggered" if pulled else CRITICAL_EFFECTS[type]
    if effect == "bleeding":
        bleed = higher(target.bleed, dice)
        table.explain(
            "elemental.critical_effect",
            lambda: f"A {type} critical leaves {target.name} bleeding {bleed} a turn until healed.",
            when=bleed,
            ruling=True,
        )
        return target.but(bleed=bleed)

    table.explain(
        "elemental.critical_effect",
        lambda: (
            f"The {'non-lethal' if pulled else type} critical leaves {target.name} {spoken(effect)}"
            f" until {'the end of its next turn' if effect == 'ki_blocked' else 'healed'}."
        ),
        ruling=pulled or effect == "ki_blocked",
    )
    table.explain("elemental.disoriented", lambda: "It may move or act, and not both.", when=effect == "disoriented")
    if effect == "ki_blocked":
        return target.but(ki_blocked=higher(target.ki_blocked, FOR_A_ROUND))
    if effect == "burned":
        target = target.but(burn=higher(target.burn, dice))
    return target.but(**{effect: LASTING})


@rule("elemental.hazard", "ruling")
def suffer_hazard(table: Table[House], target: Creature, damage: Damage) -> Creature:
    """Nothing defends against damage that no attack brings. It is lethal, unless its type is `ki` or `nonlethal`."""
    for amount, type in roll_hazard(table, damage, "elemental.hazard"):
        nonlethal = type in ("ki", "nonlethal", "non_lethal")
        _, target, _ = suffer(table, None, Hazard(type=type), target, amount, nonlethal=nonlethal)
    return target
