"""One Rise attack or hazard."""

from thwack.engine import (
    Damage,
    Table,
    hits,
    roll_hazard,
    rule,
    spoken,
    stage,
    taking_damage,
    unless_it_stays_up,
)
from thwack.systems.rise.damage import at_least_one, halved, less_hardness, roll_damage
from thwack.systems.rise.fields import TAG, Attack, Creature, House, Outcome
from thwack.systems.rise.to_hit import roll_to_hit
from thwack.systems.rise.wounds import inflict_injury, lose_hit_points, still_standing, subdue


def resolve_attack(table: Table[House], attacker: Creature, attack: Attack, target: Creature) -> Outcome:
    if target.immune and is_immune(table, target, attack.tags):
        return Outcome(target=target, is_immune=True)
    attacker, attack, target, multiple, damage, repeated = strike(table, attacker, attack, target)
    if attack.subdual:
        after, stamina = subdue(table, target, damage)
        after = after.but(pending_subdual=target.pending_subdual + repeated)
    else:
        after, stamina = lose_hit_points(table, target, damage), 0
    attacker, after = unless_it_stays_up(table, attacker, attack, target, after, damage, still_standing)
    after = inflict_injury(table, attacker, attack, after.but(pending_damage=target.pending_damage + repeated), damage)
    return Outcome(
        hit=multiple > 0,
        critical=multiple > 1,
        multiple=multiple,
        damage=damage,
        stamina_lost=stamina,
        attacker=attacker,
        target=after,
    )


@rule("rise.tags", "game", rulings="A damage type counts as a tag.")
def is_immune(table: Table[House], target: Creature, tags: frozenset[str]) -> bool:
    """An attack does nothing to a target that is `immune` to any of its tags. If the target is `vulnerable` to any,
    its defenses are 4 lower.
    """
    ignored = " and ".join(map(spoken, sorted(tags & target.immune)))
    table.explain("rise.tags", lambda: f"{target.name} is immune to {ignored}, so nothing happens.", when=ignored)
    return bool(ignored)


@stage
def strike(
    table: Table[House], attacker: Creature, attack: Attack, target: Creature
) -> tuple[Creature, Attack, Creature, int, int, int]:
    """The three as features leave them, the damage multiple, the damage dealt now, and the damage that will repeat."""
    attacker, attack, target, multiple, near_miss = roll_to_hit(table, attacker, attack, target)
    if hit := bool(multiple > 0):
        attacker, attack, target = hits(table, attacker, attack, target)
        if table.house.multiply == "dice":
            multiple = int(multiple)  # Each multiple has different dice, so odds take them one at a time.
        damage = roll_damage(table, attacker, attack, "damage", multiple)
    elif (attack.half_on_miss or near_miss) and not strikes_cover(table, target):
        multiple, damage = 0, damage_on_a_miss(table, attacker, attack)
    else:
        return attacker, attack, target, 0, 0, 0
    attacker, target, damage = taking_damage(table, attacker, attack, target, at_least_one(table, attack, damage))
    damage = less_hardness(table, damage, target.hardness)
    repeated = roll_repeat(table, attacker, attack, target.hardness, multiple) if hit and attack.repeats else 0
    return attacker, attack, target, multiple, damage, repeated


@rule("rise.cover", "game")
def strikes_cover(table: Table[House], target: Creature) -> bool:
    """A miss against a target that has `cover` or `improved_cover` deals nothing, even where it would deal half."""
    has_cover = target.has_cover
    table.explain("rise.cover", lambda: "The miss strikes the target's cover, and deals nothing.", when=has_cover)
    return has_cover


@rule("rise.miss", "game")
def damage_on_a_miss(table: Table[House], attacker: Creature, attack: Attack) -> int:
    """A miss deals half of what a plain hit would if the ability has `half_on_miss`, or if an `impact` weapon fell
    short by no more than 4.
    """
    full = roll_damage(table, attacker, attack, "damage", 1)
    reason = "The ability" if attack.half_on_miss else "An impact weapon that misses by 4 or less"
    return halved(table, "rise.miss", f"{reason} still deals", full)


@rule(
    "rise.repeat",
    rulings="The repeat has dice of its own and the same multipliers, minimum and hardness. It is rolled with the"
    " attack and waits in `pending_damage`.",
)
def roll_repeat(table: Table[House], attacker: Creature, attack: Attack, hardness: int, multiple: int) -> int:
    """A hit that `repeats` deals damage a second time, without extra damage, when the target's next turn ends."""
    rolled = at_least_one(table, attack, roll_damage(table, attacker, attack, "repeat", multiple))
    repeated = less_hardness(table, rolled, hardness)
    table.explain("rise.repeat", lambda: f"That {repeated} is dealt at the end of the target's next turn.", ruling=True)
    return repeated


@rule("rise.hazard", "ruling")
def suffer_hazard(table: Table[House], target: Creature, damage: Damage) -> Creature:
    """Damage that no attack brings loses the target's `hardness`, and does nothing if the target is `immune` to its
    type. There is no attack roll, so being `vulnerable` changes nothing. The type `subdual` gives no vital wounds.
    Direct damage, which has no type, ignores hardness.
    """
    for amount, type in roll_hazard(table, damage, "rise.hazard"):
        attack = Attack(tags=frozenset([TAG.parse(type)] if type else []))
        if not is_immune(table, target, attack.tags):
            _, target, amount = taking_damage(table, None, attack, target, amount)
            dealt = less_hardness(table, amount, target.hardness)
            after = subdue(table, target, dealt)[0] if type == "subdual" else lose_hit_points(table, target, dealt)
            _, target = unless_it_stays_up(table, None, attack, target, after, dealt, still_standing)
    return target
