"""One Elemental D6 attack, from the opposed pools to what it does to the target."""

from typing import TypeVar

from thwack.engine import Die, Formula, Pool, Roll, Table, Tally, Twice, count, higher, plus, spoken, stage
from thwack.systems.elemental.fields import CHAKRAS, Attack, Creature, House, Outcome

T = TypeVar("T")

D6 = Die(6)
SUCCESSES = (0, 0, 0, 1, 1, 1)
SIXES = (0, 0, 0, 0, 0, 1)
CRITICAL_EFFECTS = {
    "bludgeoning": "staggered",
    "burning": "burned",
    "electricity": "disoriented",
    "piercing": "bleeding",
    "slashing": "bleeding",
    "ki": "ki_blocked",
}


def resolve_attack(table: Table[House], attacker: Creature, attack: Attack, target: Creature) -> Outcome:
    hit, critical = roll_to_hit(table, attacker, attack, target)
    if not hit:
        return Outcome(target=target)

    damage = roll_damage(table, attacker, attack.damage, critical)
    nonlethal = attack.nonlethal or attack.type == "ki"
    after = take_damage(table, target, damage, nonlethal=nonlethal)
    if attack.type == "ki" and attack.chakra:
        after = block_chakra(table, after, attack.chakra)
    if critical:
        after = critical_effect(table, attack, after)
    return Outcome(hit=True, critical=critical, damage=damage, target=after)


def roll_for(
    table: Table[House],
    roller: Creature,
    name: str,
    dice: Roll[T],
    *,
    advantage: bool = False,
    disadvantage: bool = False,
) -> T:
    """Make one of the rolls that advantage and being bloodied apply to."""
    bloodied = bool(roller.bloodied)
    table.explain(
        "elemental.bloodied", lambda: f"{roller.name} is bloodied: disadvantage on its {name} roll.", when=bloodied
    )
    if advantage == (disadvantage or bloodied):
        table.explain("elemental.advantage", lambda: "Advantage and disadvantage cancel.", when=advantage, ruling=True)
        return table.roll(name, dice)
    table.explain(
        "elemental.advantage",
        lambda: f"The {name} roll is made twice, and the {'better' if advantage else 'worse'} counts.",
        when=not bloodied,
    )
    return table.roll(name, Twice(dice, better=advantage))


def read_attack_pool(successes: int, sixes: int) -> tuple[bool, int]:
    # In this order, a critical pool ranks above any other.
    return sixes >= 4, successes


@stage
def roll_to_hit(table: Table[House], attacker: Creature, attack: Attack, target: Creature) -> tuple[bool, bool]:
    """Whether the attack hits, and whether it is a critical."""
    pool = Tally(attack.offense.count, (SUCCESSES, SIXES), read_attack_pool)
    critical, successes = roll_for(
        table, attacker, "attack", pool, advantage=attack.advantage, disadvantage=attack.disadvantage
    )
    if critical:
        table.explain(
            "elemental.critical",
            lambda: f"Attack {table.shown('attack')} shows four or more 6s: a critical, with no defense roll.",
        )
        return True, True

    offense = successes + attack.offense.flat
    table.explain(
        "elemental.hit",
        lambda: (
            f"Attack {table.shown('attack')} scores {successes}{plus((attack.offense.flat, ''))}"
            + (f" = {offense}." if attack.offense.flat else ".")
        ),
    )
    blocks = roll_for(table, target, "defense", Tally(target.defense.count, (SUCCESSES,), int))
    defense = blocks + target.defense.flat
    table.explain(
        "elemental.hit",
        lambda: (
            f"Defense {table.shown('defense')} scores {blocks}{plus((target.defense.flat, ''))}"
            + (f" = {defense}" if target.defense.flat else "")
            + f": {offense} against {defense} is {'a hit' if offense >= defense else 'a miss'}."
        ),
    )
    return offense >= defense, False


def roll_damage(table: Table[House], attacker: Creature, formula: Formula, critical: bool) -> int:
    die, flat = D6, formula.flat
    if critical:
        die = Die(6, explodes=6, rerolls=1, until_clear=table.house.reroll_ones == "always")
        flat *= 2
        table.explain(
            "elemental.critical",
            lambda: (
                f"The damage has advantage, 6s add a die,"
                f" 1s are rerolled {'until clear' if die.until_clear else 'once'}"
                + (f" and the flat {formula.flat} is doubled." if flat else ".")
            ),
            ruling=True,
            house="reroll_ones",
        )
    dice = roll_for(table, attacker, "damage", Pool((formula.count, die)), advantage=critical)
    damage = dice + flat
    table.explain(
        "elemental.damage",
        lambda: (
            f"Damage {table.shown('damage', str(formula.dice))}{plus((flat, ''))} = {damage}"
            + (", which counts as 0." if damage < 0 else ".")
        ),
    )
    return higher(damage, 0)


def take_damage(table: Table[House], target: Creature, damage: int, *, nonlethal: bool = False) -> Creature:
    if nonlethal:
        after = target.but(nonlethal=target.nonlethal + damage)
        table.explain(
            "elemental.nonlethal",
            lambda: f"It is counted as non-lethal: {target.nonlethal} → {after.nonlethal}.",
            when=damage,
        )
    else:
        after = target.but(lethal=target.lethal + damage)
    if (after.lethal > target.max_hp) > (target.dying | target.dead):
        table.explain(
            "elemental.dying",
            lambda: f"Lethal damage {after.lethal} exceeds {target.max_hp} full hit points: {target.name} is dying.",
        )
        return start_countdown(table, after)
    table.explain(
        "elemental.nonlethal",
        lambda: f"{target.name} has no hit points left and some non-lethal damage, so it falls unconscious.",
        when=after.out > target.out,
    )
    return after


def start_countdown(table: Table[House], creature: Creature) -> Creature:
    segments = table.roll("segments", Pool((2, D6)))
    table.explain(
        "elemental.dying",
        lambda: f"In secret, {table.shown('segments')} gives it {count(segments, 'segment')} to live.",
        secret=True,
    )
    return creature.but(dying=True, segments_left=segments)


def block_chakra(table: Table[House], target: Creature, chakra: str) -> Creature:
    after = target.but(blocked_chakras=target.blocked_chakras | {chakra})

    def explanation() -> str:
        keystone = f", which silences {target.keystones[chakra]}" if chakra in target.keystones else ""
        all_seven = " All seven are blocked, so it is ki blocked." * (len(after.blocked_chakras) == len(CHAKRAS))
        return f"Its {spoken(chakra)} chakra is blocked{keystone}.{all_seven}"

    table.explain("elemental.chakra", explanation, when=after.blocked_chakras != target.blocked_chakras)
    return after


def critical_effect(table: Table[House], attack: Attack, target: Creature) -> Creature:
    pulled = attack.nonlethal and attack.type != "ki"
    effect = "staggered" if pulled else CRITICAL_EFFECTS[attack.type]
    if effect == "bleeding":
        bleed = higher(target.bleed, attack.damage.count)
        table.explain(
            "elemental.critical_effect",
            lambda: f"A {attack.type} critical leaves {target.name} bleeding {bleed} a turn until healed.",
            when=bleed,
            ruling=True,
        )
        return target.but(bleed=bleed)

    table.explain(
        "elemental.critical_effect",
        lambda: (
            f"The {'non-lethal' if pulled else attack.type} critical leaves {target.name} {spoken(effect)}"
            f" until {'the end of its next turn' if effect == 'ki_blocked' else 'healed'}."
        ),
        ruling=pulled or effect == "ki_blocked",
    )
    if effect == "ki_blocked":
        return target.but(expiring=(target.expiring | {effect}) - target.lasting)
    return target.but(lasting=target.lasting | {effect}, expiring=target.expiring - {effect})
