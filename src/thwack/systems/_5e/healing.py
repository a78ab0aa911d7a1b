"""Regaining hit points and uses, by healing and by resting, and the maximum that they stop at."""

from collections.abc import Mapping
from typing import Any

from thwack.engine import Table, end_effects, higher, lower, plus, put_on, rule, spoken, step
from thwack.engine.fields.names import fold
from thwack.systems._5e.conditions import Effect, bringing, having
from thwack.systems._5e.creature import HIT_DICE, Creature
from thwack.systems._5e.fields import House
from thwack.systems._5e.kinds import slot_counter

HIGHEST_RECOVERED_SLOT = 5


@rule("5e.healing", "game")
@step
def heal(table: Table[House], creature: Creature, amount: int) -> Creature:
    """Healing stops at `max_hp`, and does nothing for the dead. It wakes a creature that is at 0 hit points or knocked
    out, and clears its death saves. That creature is still prone.
    """
    if creature.dead:
        table.explain("5e.healing", lambda: f"{creature.name} is dead, and past healing.")
        return creature
    healed = end_effects(table, regain(table, creature, amount), having("ends_on_healing"))
    return put_on(table, healed, "prone") if creature.is_down and not healed.is_down else healed


@step
def regain(table: Table[House], creature: Creature, amount: int) -> Creature:
    """Healing at a moment when a creature that wakes can get up at once."""
    if creature.no_healing:
        table.explain("5e.healing", lambda: f"{creature.name} cannot regain hit points.")
        return creature
    healed = creature.but(hp=lower(creature.hp + amount, creature.full_hp))
    wakes = creature.is_down and amount > 0
    table.explain(
        "5e.healing",
        lambda: f"{creature.name} {'wakes, and ' if wakes else ''}goes from {creature.hp} to {healed.hp} hit points.",
        when=healed.hp > creature.hp,
    )
    return healed.but(successes=0, failures=0, stable=False, knocked_out=False) if wakes else healed


@rule("5e.temporary_hit_points", "game")
def gain_temporary_hit_points(table: Table[House], creature: Creature, amount: int) -> Creature:
    """New temporary hit points replace fewer, and never add to them. They do not wake a creature at 0."""
    table.explain(
        "5e.temporary_hit_points",
        lambda: f"Temporary hit points do not add up: the higher of {creature.temp_hp} and {amount} counts.",
        when=creature.temp_hp,
    )
    return creature.but(temp_hp=higher(creature.temp_hp, amount))


def mend(table: Table[House], source: Any, creature: Creature) -> Creature:
    """The `cures` and `temp_hp` of an action or a feature."""
    if source.cures:
        creature = end_effects(table, creature, bringing(*sorted(source.cures)))
    if (formula := source.temp_hp) is None:
        return creature
    amount = table.roll("temp_hp", formula)
    table.explain(
        "5e.temporary_hit_points",
        lambda: f"Temporary hit points {table.shown('temp_hp')}{plus((formula.flat, ''))} = {amount}.",
        when=formula.count,
    )
    return gain_temporary_hit_points(table, creature, amount)


def give_back(table: Table[House], creature: Creature, amounts: Mapping[str, int], cause: str) -> Creature:
    """Up to so much of each counter, or of each thing's uses."""
    back = {key: creature.can_regain(key, most) for key, most in amounts.items()}

    def explanation() -> str:
        return f"{cause} restores {' and '.join(f'{back[key]} of {spoken(key)}' for key in back if back[key])}."

    table.explain("5e.rest", explanation, when=sum(back.values()))
    used = {key: was - back[key] if key in back else was for key, was in creature.used_up.items()}
    return creature.but(used_up=used) if back else creature


@rule(
    "5e.rest",
    "game",
    rulings="A character that is still dying gets nothing from this rule. A short rest spends hit dice, largest first,"
    " for as long as an average one would not be wasted.",
)
def rest(table: Table[House], creature: Creature, long: bool) -> Creature:
    """A stable character regains 1 hit point before it rests, and a creature that was knocked out wakes. On a short
    rest, each hit die that it spends heals its roll + `con_modifier`, at least 1, and each thing in `short_rest_one`,
    such as a rage, regains one use. Its `slot_recovery` goes to the highest slots, up to level 5. A long rest
    restores hit points, hit dice and legendary resistance, ends temporary hit points and drains, and removes one level
    of exhaustion.
    """
    if creature.is_dying:
        table.explain("5e.rest", lambda: f"{creature.name} must be healed or stable to rest.", ruling=True)
        return creature
    creature = end_effects(table, creature, _ends_at_a_long_rest if long else having("ends_at_rest"))
    creature = regain(table, creature, 1) if creature.hp == 0 else creature
    creature = creature.but(knocked_out=False, regeneration_stopped=False)
    if long:
        table.explain("5e.rest", lambda: "A long rest removes one level of exhaustion.", when=creature.exhaustion)
        rested = regain(table, creature.but(drained=0), creature.max_hp)
        return rested.but(temp_hp=0, has_recovered=False, exhaustion=higher(creature.exhaustion - 1, 0))
    gives = dict.fromkeys(map(fold, sorted(creature.short_rest_one)), 1) | {**creature.short_rest_gives}
    creature = creature.but(exhaustion=higher(creature.exhaustion - gives.pop("exhaustion", 0), 0))
    creature = give_back(table, creature, gives, "A short rest")
    if (creature.slot_recovery or creature.recovery) and not creature.has_recovered:
        creature = _recover(table, creature)
    for sides in hit_dice_left(creature) if table.house.spend_hit_dice else ():
        if creature.full_hp - creature.hp < higher(sides // 2 + 1 + creature.con_modifier, 1):
            break
        creature = spend_hit_die(table, creature, sides)
    return creature


def _ends_at_a_long_rest(effect: Effect) -> bool:
    return effect.ends_at_rest or effect.ends_at_long_rest or effect.is_a_drain


def _recover(table: Table[House], creature: Creature) -> Creature:
    levels, back = creature.slot_recovery, {key: creature.can_regain(key, n) for key, n in creature.recovery.items()}
    for level in range(HIGHEST_RECOVERED_SLOT, 0, -1):
        back[slot_counter(level)] = slots = creature.can_regain(slot_counter(level), levels // level)
        levels -= slots * level
    return give_back(table, creature, back, "A short rest").but(has_recovered=sum(back.values()) > 0)


def hit_dice_left(creature: Creature) -> list[int]:
    """The sides of each, largest first."""
    terms = creature.hit_dice.plain or () if creature.hit_dice else ()
    dice = sorted(sides for amount, sides in terms for _ in range(amount))
    return dice[: higher(creature.left_of(HIT_DICE), 0)][::-1]


def spend_hit_die(table: Table[House], creature: Creature, sides: int) -> Creature:
    amount = higher(table.roll("hit_dice", f"1d{sides}") + creature.con_modifier, 1)
    table.explain(
        "5e.rest",
        lambda: f"A hit die, {table.shown('hit_dice')}{plus((creature.con_modifier, 'Constitution'))}, heals {amount}.",
    )
    return regain(table, creature.spending(HIT_DICE), amount)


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


def follow_maximum(table: Table[House], effect: Effect, before: Creature, bearer: Creature) -> Creature:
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
