"""One Rise attack or hazard."""

from functools import reduce

from thwack.engine import Damage, Die, Pool, Table, higher, plus, roll_hazard, rule, spoken, stage
from thwack.systems.rise.damage import get_through, halved, less_hardness, roll_damage
from thwack.systems.rise.fields import TAG, Attack, Creature, House, Outcome
from thwack.systems.rise.wounds import inflict_injury, lose_hit_points, subdue

EXPLODING_D10 = Pool((1, Die(10, explodes=10)))


def resolve_attack(table: Table[House], attacker: Creature, attack: Attack, target: Creature) -> Outcome:
    if target.immune and is_immune(table, target, attack.tags):
        return Outcome(target=target)
    defense = defense_against(table, attack, target)
    multiple, damage, repeated = strike(table, attacker, attack, defense, target.hardness, target.has_cover)
    if attack.subdual:
        after, stamina = subdue(table, target, damage)
        after = after.but(pending_subdual=target.pending_subdual + repeated)
    else:
        after, stamina = lose_hit_points(table, target, damage), 0
    after = inflict_injury(table, attacker, attack, after.but(pending_damage=target.pending_damage + repeated), damage)
    return Outcome(
        hit=multiple > 0, critical=multiple > 1, multiple=multiple, damage=damage, stamina_lost=stamina, target=after
    )


@rule("rise.attack", "game")
@stage
def roll_to_hit(table: Table[House], attacker: Creature, attack: Attack, defense: int) -> tuple[int, bool]:
    """Roll a d10, adding another after every 10, and add accuracy. A total of at least the defense hits. An attack
    `against` several defenses must reach them all.

    Returns the damage multiple, and whether it is a miss that an impact weapon makes good.
    """
    against = f"{' and '.join(attack.against)} defense"
    if (called := attack.called).settles_hit:
        table.explain("turn.called", lambda: called.verdict(against, defense))
        if called.to_hit is None or (called.critical and called.to_hit < defense + 10):
            return 1 + called.critical, False
        margin = called.to_hit - defense
    else:
        penalty = attacker.vital_penalty("accuracy")
        modifiers = ((attacker.accuracy + attack.accuracy, "accuracy"), (-penalty, "vital wounds"))
        added = sum(amount for amount, _ in modifiers)
        table.announce("Attack roll", added)
        total = table.roll("attack", EXPLODING_D10) + added
        margin = total - defense
        table.explain(
            "rise.attack",
            lambda: (
                f"Attack {table.shown('attack')}{plus(*modifiers)} = {total} against {against} {defense}:"
                f" {'a hit' if margin >= 0 else f'a miss by {-margin}'}."
            ),
        )
    if margin < 0:
        return 0, "impact" in attack.tags and margin >= -4
    return damage_multiple(table, attack, margin), False


@rule("rise.critical", "game")
def damage_multiple(table: Table[House], attack: Attack, margin: int) -> int:
    """A hit deals its damage one more time for every full 10 points to spare. A `keen` weapon counts 2 more towards
    this, though not towards hitting.
    """
    keen = 2 if "keen" in attack.tags else 0
    multiple = 1 + (margin + keen) // 10
    table.explain(
        "rise.critical",
        lambda: f"It beats the defense by {margin}{plus((keen, 'keen'))}: a critical, for {multiple} times the damage.",
        when=multiple > 1,
    )
    return multiple


@rule("rise.tags", "game", rulings="A damage type counts as a tag.")
def is_immune(table: Table[House], target: Creature, tags: frozenset[str]) -> bool:
    """An attack does nothing to a target that is `immune` to any of its tags. If the target is `vulnerable` to any,
    its defenses are 4 lower.
    """
    ignored = " and ".join(map(spoken, sorted(tags & target.immune)))
    table.explain("rise.tags", lambda: f"{target.name} is immune to {ignored}, so nothing happens.", when=ignored)
    return bool(ignored)


def defense_against(table: Table[House], attack: Attack, target: Creature) -> int:
    """To reach several defenses is to reach the highest."""
    usual = reduce(higher, (target.defense(name) for name in attack.against))
    defense = reduce(higher, (target.defense(name) - target.vital_penalty(name) for name in attack.against))
    table.explain(
        "rise.vital_roll", lambda: f"Vital wounds take its defense {usual} → {defense}.", when=defense != usual
    )
    if not (target.vulnerable and (tags := target.vulnerable & attack.tags)):
        return defense
    table.explain(
        "rise.tags",
        lambda: (
            f"{target.name} is vulnerable to {' and '.join(map(spoken, sorted(tags)))}:"
            f" defense {defense} → {defense - 4}."
        ),
    )
    return defense - 4


@stage
def strike(
    table: Table[House], attacker: Creature, attack: Attack, defense: int, hardness: int, has_cover: bool
) -> tuple[int, int, int]:
    """The damage multiple, the damage dealt now, and the damage that will repeat."""
    multiple, near_miss = roll_to_hit(table, attacker, attack, defense)
    if multiple == 0:
        grazes = (attack.half_on_miss or near_miss) and not strikes_cover(table, has_cover)
        return 0, damage_on_a_miss(table, attacker, attack, hardness) if grazes else 0, 0
    if table.house.multiply == "dice":
        multiple = int(multiple)  # Each multiple has different dice, so odds take them one at a time.
    damage = get_through(table, attack, roll_damage(table, attacker, attack, "damage", multiple), hardness)
    return multiple, damage, roll_repeat(table, attacker, attack, hardness, multiple) if attack.repeats else 0


@rule("rise.cover", "game")
def strikes_cover(table: Table[House], has_cover: bool) -> bool:
    """A miss against a target that has `cover` or `improved_cover` deals nothing, even where it would deal half."""
    table.explain("rise.cover", lambda: "The miss strikes the target's cover, and deals nothing.", when=has_cover)
    return has_cover


@rule("rise.miss", "game")
def damage_on_a_miss(table: Table[House], attacker: Creature, attack: Attack, hardness: int) -> int:
    """A miss deals half of what a plain hit would if the ability has `half_on_miss`, or if an `impact` weapon fell
    short by no more than 4.
    """
    full = roll_damage(table, attacker, attack, "damage", 1)
    reason = "The ability" if attack.half_on_miss else "An impact weapon that misses by 4 or less"
    return get_through(table, attack, halved(table, "rise.miss", f"{reason} still deals", full), hardness)


@rule(
    "rise.repeat",
    rulings="The repeat has dice of its own and the same multipliers, minimum and hardness. It is rolled with the"
    " attack and waits in `pending_damage`.",
)
def roll_repeat(table: Table[House], attacker: Creature, attack: Attack, hardness: int, multiple: int) -> int:
    """A hit that `repeats` deals damage a second time, without extra damage, when the target's next turn ends."""
    repeated = get_through(table, attack, roll_damage(table, attacker, attack, "repeat", multiple), hardness)
    table.explain("rise.repeat", lambda: f"That {repeated} is dealt at the end of the target's next turn.", ruling=True)
    return repeated


@rule("rise.hazard", "ruling")
def suffer_hazard(table: Table[House], target: Creature, damage: Damage) -> Creature:
    """Damage that no attack brings loses the target's `hardness`, and does nothing if the target is `immune` to its
    type. There is no attack roll, so being `vulnerable` changes nothing. The type `subdual` gives no vital wounds.
    Direct damage, which has no type, ignores hardness.
    """
    for amount, type in roll_hazard(table, damage, "rise.hazard"):
        if not (type and is_immune(table, target, frozenset([TAG.parse(type)]))):
            dealt = less_hardness(table, amount, target.hardness)
            target = subdue(table, target, dealt)[0] if type == "subdual" else lose_hit_points(table, target, dealt)
    return target
