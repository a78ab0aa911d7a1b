"""What losing hit points does to a Rise creature: injury and vital wounds."""

from typing import Any

from thwack.engine import Die, Pool, Table, count, higher, is_false, lower, plus, put_on, rule, stage, step
from thwack.systems.rise.fields import Attack, Creature, House
from thwack.systems.rise.vital_table import DIES_AT, LASTING, ROUNDS_TO_LIVE, VitalEffects, in_words

D10 = Pool((1, Die(10)))
STAMINA_FOR_A_WOUND = 3
MOST_ROLLS = 9
"""Even a 10 kills on the ninth vital roll."""


@rule("rise.injury", "game")
def inflict_injury(table: Table[House], attacker: Creature, attack: Attack, target: Creature, damage: int) -> Creature:
    """A creature whose `hp` is no more than its `injury_point` is injured. An attack that deals it damage, and leaves
    it injured and still in the fight, puts its `on_injury` effect on it.
    """
    if not (attack.on_injury and target.injured & (damage > 0) & is_false(target.out)):
        return target
    table.explain(
        "rise.injury",
        lambda: f"{target.name} is injured, with {target.hp} hit points and an injury point of {target.injury_point}.",
    )
    return put_on(table, target, attack.on_injury, attacker)


@rule("rise.vital_wounds", "game", rulings="What an effect deals as the turn starts comes before that return to 0.")
def lose_hit_points(table: Table[House], target: Creature, damage: int) -> Creature:
    """A monster is out at 0 hit points, but a `character` fights on. It takes a vital wound as it goes below 0, and
    another for each full half of `max_hp` that it falls below 0. When its turn starts, hit points below 0 become 0,
    so that the next damage wounds it again.
    """
    after = target.but(hp=target.hp - damage)
    if not target.is_character or not (wounds := wounds_between(target, after)) or target.dead:
        return after
    table.explain(
        "rise.vital_wounds",
        lambda: f"At {after.hp} of {target.max_hp} hit points, {target.name} takes {count(wounds, 'vital wound')}.",
    )
    return suffer_vital_wounds(table, after, wounds)


def still_standing(before: Creature, after: Creature) -> dict[str, Any]:
    """A monster keeps 1 hit point, and a character is spared the vital wounds of this blow."""
    if not after.is_character:
        return {"hp": higher(after.hp, 1)}
    vital = (
        "vital_wounds",
        "vital_rolls",
        "knocked_out",
        "rounds_to_live",
        "dead",
        *(f"vital_{name}" for name in LASTING),
    )
    return {name: getattr(before, name) for name in vital}


def wounds_between(before: Creature, after: Creature) -> int:
    def marks_reached(hp: int) -> int:
        return (hp < 0) + 2 * higher(-hp, 0) // before.max_hp

    return marks_reached(after.hp) - marks_reached(before.hp)


@rule("rise.subdual", "game", rulings="Any attack that is `subdual` deals half, and not only a strike.")
def subdue(table: Table[House], target: Creature, damage: int) -> tuple[Creature, int]:
    """A `subdual` attack deals half damage. For each vital wound that it would give, the target loses 3 stamina in
    its place, which is reported.
    """
    after = target.but(hp=target.hp - damage)
    stamina = STAMINA_FOR_A_WOUND * wounds_between(target, after) if target.is_character else 0
    table.explain(
        "rise.subdual",
        lambda: f"Subdual damage gives no vital wound: {target.name} loses {stamina} stamina.",
        when=stamina,
    )
    return after, stamina


@rule(
    "rise.vital_roll",
    "game",
    rulings="No more rolls are made once it is dead. The rounds are counted as its turns end. A long rest removes the"
    " lowest roll, where the game lets the player choose.",
)
@step
def suffer_vital_wounds(table: Table[House], target: Creature, wounds: int) -> Creature:
    """Each vital wound is rolled on a d10, less 2 for every one that the character already has. At -6 or less it dies.
    From -5 to 0 it is unconscious, and dies after 10 rounds unless it is treated. At 1 it is unconscious while
    injured. A 2 costs 1 accuracy, and a 5 costs 1 of every defense. A 6, 7, 8 or 9 costs 2 brawn, fortitude, reflex
    or mental. A 3 slows it and a 4 lowers its stamina, which the game master plays. A 10 does no more. They add up,
    and each long rest removes one.
    """
    earlier = target.vital_wounds
    rolls = int(higher(lower(lower(wounds, MOST_ROLLS - earlier), MOST_ROLLS), 1))
    # Made from its own fields, these zeros let odds leave out the penalties that the fight at hand never reads.
    zeros = (0 * target.vital_penalty(name) for name in LASTING)
    results, *numbers = make_vital_rolls(table, earlier, rolls, *zeros)
    effects = VitalEffects(*numbers)
    lethal, dead = effects.lethal > 0, effects.fatal > 0
    return target.but(
        vital_wounds=target.vital_wounds + wounds,
        vital_rolls=target.vital_rolls if results is None else tuple(sorted((*target.vital_rolls, *results))),
        knocked_out=target.knocked_out | lethal,
        rounds_to_live=target.rounds_to_live + ROUNDS_TO_LIVE * (lethal & (target.rounds_to_live == 0)),
        dead=dead,
        **{f"vital_{name}": target.vital_penalty(name) + getattr(effects, name) for name in LASTING},
    )


@stage
def make_vital_rolls(table: Table[House], earlier: int, number: int, *zeros: int) -> tuple[Any, ...]:
    """The results if the table keeps records, and then the numbers of their `VitalEffects`.

    Each roll is a stage around those before it, so that odds merge like results as they go.
    """
    so_far: tuple[Any, ...] = make_vital_rolls(table, earlier, number - 1, *zeros) if number > 1 else ((), *zeros)
    results, effects = so_far[0], VitalEffects(*so_far[1:])
    if effects.fatal:
        return so_far
    penalty = 2 * (earlier + number - 1)
    table.announce("Vital roll", -penalty)
    result = table.roll("vital", D10) - penalty
    table.explain(
        "rise.vital_roll",
        lambda: (
            f"Vital roll {table.shown('vital')}{plus((-penalty, 'for earlier wounds'))} = {result}: {in_words(result)}."
        ),
    )
    effects = VitalEffects._make((*zeros, 0, 1)) if result <= DIES_AT else effects.with_roll(result)
    return (*results, result) if table.keeps_records else None, *effects
