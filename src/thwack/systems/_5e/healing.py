"""Regaining hit points: by healing, and by resting."""

from typing import Any

from thwack.engine import Die, Formula, Pool, Table, end_effects, higher, lower, plus, put_on, rule, spoken, step
from thwack.engine.fields.names import fold
from thwack.systems._5e.conditions import Brings
from thwack.systems._5e.creature import HIT_DICE, Creature
from thwack.systems._5e.effect import Effect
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
    healed = end_effects(table, regain(table, creature, amount), _ends_on_healing)
    return put_on(table, healed, "prone") if creature.is_down and not healed.is_down else healed


def _ends_on_healing(effect: Effect) -> bool:
    return effect.ends_on_healing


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


def roll_temporary_hit_points(table: Table[House], creature: Creature, formula: Formula) -> Creature:
    amount = table.roll("temp_hp", formula)
    table.explain(
        "5e.temporary_hit_points",
        lambda: f"Temporary hit points {table.shown('temp_hp')}{plus((formula.flat, ''))} = {amount}.",
        when=formula.count,
    )
    return gain_temporary_hit_points(table, creature, amount)


@rule(
    "5e.rest",
    "game",
    rulings="A character that is still dying gets nothing from this rule. A short rest spends hit dice, largest first,"
    " for as long as an average one would not be wasted.",
)
def rest(table: Table[House], creature: Creature, long: bool) -> Creature:
    """A stable character regains 1 hit point before it rests, and a creature that was knocked out wakes. On a short
    rest, each hit die that it spends heals its roll + `con_modifier`, at least 1, and each thing in `short_rest_one`,
    such as a rage, regains one use. Its `slot_recovery` goes to the highest slots, up to level 5.
    A long rest restores hit points, hit dice and legendary resistance, ends temporary
    hit points and drains, and removes one level of exhaustion.
    """
    if creature.is_dying:
        table.explain(
            "5e.rest", lambda: f"{creature.name} is dying, and must be healed or stable to rest.", ruling=True
        )
        return creature
    creature = end_effects(table, creature, _ends_at_a_long_rest if long else _ends_at_any_rest)
    creature = regain(table, creature, 1) if creature.hp == 0 else creature
    creature = creature.but(knocked_out=False, regeneration_stopped=False)
    if long:
        table.explain("5e.rest", lambda: "A long rest removes one level of exhaustion.", when=creature.exhaustion)
        rested = regain(table, creature.but(drained=0), creature.max_hp)
        return rested.but(temp_hp=0, has_recovered=False, exhaustion=higher(creature.exhaustion - 1, 0))
    for name in sorted(creature.short_rest_one):
        creature = _given_back(table, creature, fold(name), 1)
    for counter, amount in creature.short_rest_gives.items():
        creature = _given_back(table, creature, counter, amount)
    if creature.slot_recovery and not creature.has_recovered:
        creature = _recover_slots(table, creature)
    for sides in hit_dice_left(creature) if table.house.spend_hit_dice else ():
        if creature.full_hp - creature.hp < higher(sides // 2 + 1 + creature.con_modifier, 1):
            break
        creature = spend_hit_die(table, creature, sides)
    return creature


def _ends_at_any_rest(effect: Effect) -> bool:
    return effect.ends_at_rest


def _ends_at_a_long_rest(effect: Effect) -> bool:
    return effect.ends_at_rest or effect.ends_at_long_rest or effect.is_a_drain


def _given_back(table: Table[House], creature: Creature, key: str, most: int) -> Creature:
    amount = lower(creature.used_up.get(key, 0), most)
    table.explain("5e.rest", lambda: f"A short rest restores {amount} of {spoken(key)}.", when=amount)
    return creature.spending(key, -amount)


def _recover_slots(table: Table[House], creature: Creature) -> Creature:
    levels = creature.slot_recovery
    for level in range(HIGHEST_RECOVERED_SLOT, 0, -1):
        if (counter := slot_counter(level)) in creature.counters:
            slots = lower(creature.used_up.get(counter, 0), levels // level)
            creature, levels = _given_back(table, creature, counter, slots), levels - slots * level
    return creature.but(has_recovered=levels < creature.slot_recovery)


def mend(table: Table[House], action: Any, creature: Creature) -> Creature:
    """What an action does for a creature besides its `heal` and `grants`."""
    if action.revives and creature.dead:
        table.explain("5e.healing", lambda: f"{creature.name} returns to life.")
        creature = heal(table, creature.but(dead=False, hp=0, exhaustion=lower(creature.exhaustion, 5)), 1)
    if action.stabilizes and creature.is_dying:
        table.explain("5e.death_save", lambda: f"{creature.name} is stable.")
        creature = creature.but(stable=True, successes=0, failures=0)
    if action.up_to_half:
        creature = heal(table, creature, lower(action.up_to_half, higher(creature.full_hp // 2 - creature.hp, 0)))
    if action.cures:
        creature = end_effects(table, creature, Brings(tuple(sorted(action.cures))))
    return creature if action.temp_hp is None else roll_temporary_hit_points(table, creature, action.temp_hp)


def hit_dice_left(creature: Creature) -> list[int]:
    """The sides of each, largest first."""
    terms = creature.hit_dice.plain or () if creature.hit_dice else ()
    dice = sorted(sides for amount, sides in terms for _ in range(amount))
    return dice[: higher(creature.left_of(HIT_DICE), 0)][::-1]


def spend_hit_die(table: Table[House], creature: Creature, sides: int) -> Creature:
    amount = higher(table.roll("hit_dice", Pool((1, Die(sides)))) + creature.con_modifier, 1)
    table.explain(
        "5e.rest",
        lambda: f"A hit die, {table.shown('hit_dice')}{plus((creature.con_modifier, 'Constitution'))}, heals {amount}.",
    )
    return regain(table, creature.spending(HIT_DICE), amount)
