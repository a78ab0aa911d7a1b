"""One Elemental D6 attack, from the opposed pools to its damage."""

from typing import Any, NamedTuple

from thwack import engine
from thwack.engine import (
    Called,
    Die,
    Formula,
    Judging,
    Moment,
    Pool,
    Table,
    Tally,
    higher,
    hits,
    is_false,
    judge_attack,
    plus,
    rule,
    stage,
    step,
)
from thwack.systems.elemental.fields import D6, Attack, Creature, D6Formula, House, Outcome
from thwack.systems.elemental.harm import block_chakra, critical_effect, suffer
from thwack.systems.elemental.rolls import roll_for

SUCCESSES = (0, 0, 0, 1, 1, 1)
SIXES = (0, 0, 0, 0, 0, 1)


class Pools(NamedTuple):
    dice: int
    """The attack's successes."""
    critical: bool = False
    blocks: int = 0
    """The defense's successes."""
    later_blocks: int = 0
    """Those of dice that a feature has added to the defense."""


def resolve_attack(table: Table[House], attacker: Creature, attack: Attack, target: Creature) -> Outcome:
    attacker, attack, target, hit, critical = roll_to_hit(table, attacker, attack, target)
    if not hit:
        return Outcome(attacker=attacker, target=target)
    if attacker.has_features or target.has_features or table.has_auras:
        attacker, attack, target = hits(table, attacker, with_net_advantage(attacker, attack, target), target)

    if (damage := attack.called.damage) is None:
        damage = roll_damage(table, attacker, attack.damage, critical)
    else:
        table.explain("turn.called", lambda: f"The damage is called as {attack.called.damage}.")
        if (on_top := attack.left_to_roll(damage=Formula()).damage) != Formula():
            damage += roll_damage(table, attacker, on_top, critical)
    ki = attack.type == "ki"
    attacker, after, dealt = suffer(table, attacker, attack, target, damage, nonlethal=ki or attack.nonlethal)
    if ki and attack.chakra:
        after = block_chakra(table, after, attack.chakra)
    if critical:
        after = critical_effect(table, attack, after)
    return Outcome(hit=True, critical=critical, damage=dealt, attacker=attacker, target=after)


@stage
def roll_to_hit(
    table: Table[House], attacker: Creature, attack: Attack, target: Creature
) -> tuple[Creature, Attack, Creature, bool, bool]:
    """The three as features leave them, whether the attack hits, and whether it is a critical."""
    pools = roll_pools(table, attacker, attack, target)
    attacker, attack, target, pools, hit = judge_attack(table, attacker, attack, target, TO_HIT, rolled=pools)
    return attacker, attack, target, hit, hit & pools.critical


@step
def roll_pools(table: Table[House], attacker: Creature, attack: Attack, target: Creature) -> Pools:
    if (called := attack.called).hit or called.critical or called.miss:
        table.explain("turn.called", lambda: called._replace(to_hit=None).verdict("defense", 0))
        return Pools(0, called.critical)
    if called.to_hit is None:
        critical, successes = roll_offense(table, attacker, attack, target)
    else:
        critical, successes = False, called.to_hit - attack.offense.flat
        table.explain("turn.called", lambda: f"The attack is called as scoring {called.to_hit}.")
    if critical | target.out:
        return Pools(successes, critical)
    table.announce("Defense")
    return Pools(successes, False, roll_for(table, target, "defense", successes_of(target.defense.count)))


@rule("elemental.hit")
@step
def beats_defense(table: Table[House], attacker: Creature, attack: Attack, target: Creature, pools: Pools) -> bool:
    """Attacker and defender each roll their pool and score its flat part plus 1 for every 4, 5 or 6. Ties go to the
    attacker.
    """
    if attack.called.hit or attack.called.miss or pools.critical:
        return not attack.called.miss
    if target.out:
        table.explain("elemental.dying", lambda: f"{target.name} cannot defend itself: a hit.")
        return True
    offense = pools.dice + attack.offense.flat
    defense = pools.blocks + pools.later_blocks + target.defense.flat
    table.explain(
        "elemental.hit",
        lambda: (
            f"Defense {table.shown('defense')} scores {pools.blocks}"
            + plus((pools.later_blocks, ""), (target.defense.flat, ""))
            + (f" = {defense}" if defense != pools.blocks else "")
            + f": {offense} against {defense} is {'a hit' if offense >= defense else 'a miss'}."
        ),
    )
    return offense >= defense


def roll_again(table: Table[House], attacker: Creature, attack: Attack, target: Creature) -> Pools:
    return roll_pools(table, attacker, attack.but(called=Called()), target)


TO_HIT = Judging(roll_again, beats_defense)


class Effect(engine.Effect):
    """Dice that a feature adds to a pool after it was rolled are rolled then, for their successes."""

    def apply(self, table: Table[Any], moment: Moment) -> Moment:
        if moment.name == "hit_by" and not (moment.attack.called.hit or moment.rolled.critical):
            more = self._roll_added(table, "defense")
            return moment._replace(rolled=moment.rolled._replace(later_blocks=moment.rolled.later_blocks + more))
        if moment.name == "misses":
            more = self._roll_added(table, "attack.offense")
            return moment._replace(rolled=moment.rolled._replace(dice=moment.rolled.dice + more))
        return moment

    def _roll_added(self, table: Table[House], pool: str) -> int:
        adding = (self, table.house.defined_effects[self.grants]) if self.grants else (self,)
        added = (str(one.add.get(pool, 0)) for one in adding)
        if not (dice := sum(D6Formula().parse(text).count for text in added if not text.startswith("-"))):
            return 0
        successes = table.roll("feature", successes_of(dice))
        table.explain("elemental.hit", lambda: f"The added {table.shown('feature')} scores {successes}.")
        return successes


def successes_of(dice: int) -> Tally[int]:
    return Tally(dice, (SUCCESSES,), int)


def read_attack_pool(successes: int, sixes: int) -> tuple[bool, int]:
    # In this order, a critical pool ranks above any other.
    return sixes >= 4, successes


def with_net_advantage(attacker: Creature, attack: Attack, target: Creature) -> Attack:
    """For the `if` of a feature, which asks how the roll was really made."""
    advantage = attack.advantage | target.bears("blinded")
    disadvantage = attack.disadvantage | attacker.bears("blinded") | attacker.bloodied
    return attack.but(advantage=advantage & is_false(disadvantage), disadvantage=disadvantage & is_false(advantage))


@rule("elemental.critical", rulings="A die is rerolled once, unless the house rule `reroll_ones` says otherwise.")
def roll_offense(table: Table[House], attacker: Creature, attack: Attack, target: Creature) -> tuple[bool, int]:
    """An attack pool with at least four 6s hits without a defense roll. Its damage is rolled with advantage and
    twice the flat part. Every 6 brings another die, and every 1 is rerolled, on added dice too.

    Returns whether the pool is a critical, and its successes.
    """
    pool, flat = Tally(attack.offense.count, (SUCCESSES, SIXES), read_attack_pool), attack.offense.flat
    advantage = is_blinded(table, target, "attacks on it have advantage") | attack.advantage
    disadvantage = is_blinded(table, attacker, "its attacks have disadvantage") | attack.disadvantage
    table.announce("Attack")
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
    return critical, successes


@rule("elemental.blinded", "game")
def is_blinded(table: Table[House], creature: Creature, consequence: str) -> bool:
    """A creature with the effect `blinded` rolls its attacks with disadvantage, and attacks on it are rolled with
    advantage.
    """
    blinded = creature.bears("blinded")
    table.explain("elemental.blinded", lambda: f"{creature.name} is blinded: {consequence}.", when=blinded)
    return blinded


@rule("elemental.damage")
@step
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
    table.announce("Damage", flat)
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
