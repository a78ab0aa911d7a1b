"""The hit point maximum, which drains lower and aid raises."""

from thwack.engine import Table, higher, lower, plus, rule, step
from thwack.systems._5e.creature import Creature
from thwack.systems._5e.effect import Effect
from thwack.systems._5e.fields import House
from thwack.systems._5e.healing import heal


@rule("5e.maximum", "game")
@step
def drain(table: Table[House], creature: Creature, amount: int) -> Creature:
    """An attack that `drains` lowers its target's hit point maximum by that damage. Drains add up, and last until a
    long rest. So does an effect with no clock that takes from `max_hp`. A creature dies when its maximum falls to 0.
    An effect that raises the maximum, such as aid, raises hit points with it.
    """
    after = creature.but(drained=lower(creature.drained + amount, creature.max_hp))
    table.explain("5e.maximum", lambda: f"Hit point maximum {creature.full_hp} → {after.full_hp}.", when=amount)
    return _die(table, after) if after.full_hp == 0 else after.but(hp=lower(after.hp, after.full_hp))


def follow_effect(table: Table[House], effect: Effect, before: Creature, bearer: Creature) -> Creature:
    change = effect.change_to_maximum
    if change > 0:
        return heal(table, bearer, higher(bearer.max_hp - before.max_hp, 0))
    if before.bears(effect.name):
        return drain(table, bearer, -change) if effect.is_a_drain else bearer
    return _die(table, bearer) if before.full_hp + change <= 0 else drain(table, bearer, 0)


@rule("5e.monster_hp", "game")
def roll_hit_points(table: Table[House], creature: Creature) -> Creature:
    """With the house rule `monster_hp = "rolled"`, an unhurt monster rolls its `hit_dice` as it joins a fight or a
    battle. It keeps whatever its `max_hp` has beyond their average.
    """
    dice = creature.hit_dice
    if table.house.monster_hp != "rolled" or dice is None or creature.is_character or creature.hp_is_rolled:
        return creature
    if not creature.has("hp") or creature.hp < creature.max_hp:
        return creature
    average = sum(amount * (sides + 1) for amount, sides in dice.plain or ()) // 2
    full = higher(table.roll("hit_dice", dice.dice) + creature.max_hp - average, 1)
    table.explain(
        "5e.monster_hp",
        lambda: f"Hit dice {table.shown('hit_dice')}{plus((creature.max_hp - average, ''))} give {full} hit points.",
        house="monster_hp",
    )
    return creature.but(max_hp=full, hp=full, hp_is_rolled=True)


def _die(table: Table[House], creature: Creature) -> Creature:
    table.explain("5e.maximum", lambda: f"With a hit point maximum of 0, {creature.name} dies.")
    return creature.but(hp=0, dead=True)
