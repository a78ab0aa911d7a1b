"""One Elemental D6 attack, from the opposed pools to its damage."""

from thwack.engine import Die, Formula, Pool, Table, Tally, higher, is_false, plus, rule, stage
from thwack.systems.elemental.fields import D6, Attack, Creature, House, Outcome
from thwack.systems.elemental.harm import block_chakra, critical_effect, take_damage
from thwack.systems.elemental.rolls import roll_for

SUCCESSES = (0, 0, 0, 1, 1, 1)
SIXES = (0, 0, 0, 0, 0, 1)


def resolve_attack(table: Table[House], attacker: Creature, attack: Attack, target: Creature) -> Outcome:
    hit, critical = roll_to_hit(table, attacker, attack, target)
    if not hit:
        return Outcome(target=target)

    if (damage := attack.called.damage) is None:
        damage = roll_damage(table, attacker, attack.damage, critical)
    else:
        table.explain("turn.called", lambda: f"The damage is called as {damage}.")
    ki = attack.type == "ki"
    after = take_damage(table, target, damage, nonlethal=attack.nonlethal or ki)
    if ki and attack.chakra:
        after = block_chakra(table, after, attack.chakra)
    if critical:
        after = critical_effect(table, attack, after)
    return Outcome(hit=True, critical=critical, damage=damage, target=after)


def read_attack_pool(successes: int, sixes: int) -> tuple[bool, int]:
    # In this order, a critical pool ranks above any other.
    return sixes >= 4, successes


@rule("elemental.hit")
@stage
def roll_to_hit(table: Table[House], attacker: Creature, attack: Attack, target: Creature) -> tuple[bool, bool]:
    """Attacker and defender each roll their pool and score its flat part plus 1 for every 4, 5 or 6. Ties go to the
    attacker.

    Returns whether the attack hits, and whether it is a critical.
    """
    if (called := attack.called).hit or called.critical:
        table.explain("turn.called", lambda: called._replace(to_hit=None).verdict("defense", 0))
        return True, called.critical
    if called.to_hit is None:
        critical, offense = roll_offense(table, attacker, attack, target)
        if critical:
            return True, True
    else:
        offense = called.to_hit
        table.explain("turn.called", lambda: f"The attack is called as scoring {offense}.")
    if target.out:
        table.explain("elemental.dying", lambda: f"{target.name} cannot defend itself: a hit.")
        return True, False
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


@rule("elemental.critical", rulings="A die is rerolled once, unless the house rule `reroll_ones` says otherwise.")
def roll_offense(table: Table[House], attacker: Creature, attack: Attack, target: Creature) -> tuple[bool, int]:
    """An attack pool with at least four 6s hits without a defense roll. Its damage is rolled with advantage and
    twice the flat part. Every 6 brings another die, and every 1 is rerolled, on added dice too.

    Returns whether the pool is a critical, and its score.
    """
    pool, flat = Tally(attack.offense.count, (SUCCESSES, SIXES), read_attack_pool), attack.offense.flat
    advantage = is_blinded(table, target, "attacks on it have advantage") or attack.advantage
    disadvantage = is_blinded(table, attacker, "its attacks have disadvantage") or attack.disadvantage
    critical, successes = roll_for(table, attacker, "attack", pool, advantage=advantage, disadvantage=disadvantage)
    table.explain(
        "elemental.critical",
        lambda: f"Attack {table.shown('attack')} shows four or more 6s: a critical, with no defense roll.",
        when=critical,
    )
    table.explain(
        "elemental.hit",
        lambda: (
            f"Attack {table.shown('attack')} scores {successes}{plus((flat, ''))}"
            + (f" = {successes + flat}." if flat else ".")
        ),
        when=is_false(critical),
    )
    return critical, successes + flat


@rule("elemental.blinded", "game")
def is_blinded(table: Table[House], creature: Creature, consequence: str) -> bool:
    """A creature with the effect `blinded` rolls its attacks with disadvantage, and attacks on it are rolled with
    advantage.
    """
    blinded = "blinded" in creature.active_effects
    table.explain("elemental.blinded", lambda: f"{creature.name} is blinded: {consequence}.", when=blinded)
    return blinded


@rule("elemental.damage")
def roll_damage(table: Table[House], attacker: Creature, formula: Formula, critical: bool) -> int:
    """Damage is the sum of the damage formula's dice and its flat part."""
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
