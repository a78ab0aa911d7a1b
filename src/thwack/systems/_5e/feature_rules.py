"""What the words of a feature cannot say. Each rule takes the moment, and returns it as it is afterwards."""

from collections.abc import Callable
from typing import Any, NamedTuple

from thwack.engine import Die, Pool, Table, end_effects, rule, take_off
from thwack.systems._5e.attack_roll import senses
from thwack.systems._5e.conditions import Brings
from thwack.systems._5e.damage import after_defences
from thwack.systems._5e.effect import Effect
from thwack.systems._5e.fields import House
from thwack.systems._5e.healing import gain_temporary_hit_points, regain
from thwack.systems._5e.kinds import slot_counter
from thwack.systems._5e.saves import fails_without_a_roll, saving_throw
from thwack.systems._5e.turn import save_to_end, wake

D6 = Pool((1, Die(6)))
DUPLICATE_IS_HIT_ON = 3


def _always(feature: Effect, moment: Any) -> bool:
    return True


class OwnRule(NamedTuple):
    apply: Callable[[Table[House], Effect, Any], Any]
    applies: Callable[[Effect, Any], bool] = _always


@rule(
    "5e.legendary_resistance",
    "game",
    rulings="Thwack always spends it, on those saves alone. The game master can"
    " decline it with `unresisted`, even afterwards, or spend it on another save with the action"
    " `legendary_resistance`.",
)
def applies(feature: Effect, moment: Any) -> bool:
    """When a creature with `legendary_resistance` fails a save against an attack or its rider, it spends one use and
    succeeds instead. Nothing is spent on a save whose failure does no harm.
    """
    if moment.name == "fails_save":
        is_hopeless = not feature.cancels and fails_without_a_roll(moment.owner, moment.attack)
        if is_hopeless or "harmless" in moment.attack.tags:
            return False
    if feature.cures and not moment.owner.has_condition(*sorted(feature.cures)):
        return False
    return feature.rule is None or RULES[feature.rule].applies(feature, moment)


def apply(table: Table[House], feature: Effect, moment: Any) -> Any:
    owner = moment.owner
    if feature.temp_hp is not None:
        owner = gain_temporary_hit_points(table, owner, table.roll("temp_hp", feature.temp_hp))
    if feature.cures:
        owner = end_effects(table, owner, Brings(tuple(sorted(feature.cures))))
    moment = moment._replace(owner=owner)
    if feature.spares_the_slot and moment.name == "foe_uses" and moment.attack.slot and moment.cancelled:
        moment = moment._replace(other=moment.other.spending(slot_counter(moment.attack.slot), -1))
    return moment if feature.rule is None else RULES[feature.rule].apply(table, feature, moment)


@rule("5e.evasion", "game", rulings="Each type is halved by itself.")
def evade(table: Table[House], feature: Effect, moment: Any) -> Any:
    """On a Dexterity save for half, a creature with `evasion` that is not incapacitated takes nothing if it succeeds,
    and half if it fails.
    """
    saved = "saved" in moment.attack.tags
    left = {type: 0 if saved else amount // 2 for type, amount in moment.damage.items()}
    table.explain(
        "5e.evasion",
        lambda: (
            "With evasion, a successful save takes no damage."
            if saved
            else f"With evasion, a failed save takes half: {sum(moment.damage.values())} → {sum(left.values())}."
        ),
    )
    return moment._replace(damage=left)


@rule("5e.undead_fortitude", "game")
def endure(table: Table[House], feature: Effect, moment: Any) -> Any:
    """If damage that is neither radiant nor from a critical hit would drop a creature with `undead_fortitude`, it
    makes a Constitution save against 5 + the damage. On a success it has 1 hit point.
    """
    owner, stays_up = saving_throw(table, moment.owner, "con", 5 + moment.damage, "fortitude")
    table.explain("5e.undead_fortitude", lambda: f"Undead fortitude leaves {owner.name} at 1.", when=stays_up)
    return moment._replace(owner=owner, cancelled=stays_up)


@rule("5e.regeneration", "game", rulings="A battle ends although a fallen creature would have regenerated.")
def regenerate(table: Table[House], feature: Effect, moment: Any) -> Any:
    """As its turn starts a creature regains its `regeneration`, unless a type in `regeneration_stopped_by` has dealt it
    damage since its last turn started. At 0 hit points it needs `regenerates_at_zero`, and dies if it does not
    regenerate.
    """
    creature = moment.owner
    if moment.name == "taking_damage":
        stopping = {type: amount for type, amount in moment.damage.items() if type in creature.regeneration_stopped_by}
        with table.with_the_best_luck():  # The defences are explained later, when they are met in earnest.
            dealt = sum(after_defences(table, creature, stopping, moment.attack.all_tags).values())
        return moment._replace(owner=creature.but(regeneration_stopped=True)) if dealt > 0 else moment
    after = creature.but(regeneration_stopped=False)
    if creature.hp == 0 and not creature.regenerates_at_zero:
        return moment._replace(owner=after)
    if creature.regeneration and not creature.regeneration_stopped:
        is_hurt = creature.hp < creature.full_hp
        table.explain("5e.regeneration", lambda: f"{creature.name} regenerates {creature.regeneration}.", when=is_hurt)
        return moment._replace(owner=wake(table, after, creature.regeneration))
    dies = creature.hp == 0
    table.explain(
        "5e.regeneration",
        lambda: f"{creature.name} does not regenerate this turn{', and dies' if dies else ''}.",
        when=creature.regeneration_stopped or dies,
    )
    return moment._replace(owner=after.but(dead=dies))


def _bears_on_regeneration(feature: Effect, moment: Any) -> bool:
    return moment.name != "taking_damage" or not moment.owner.regeneration_stopped_by.isdisjoint(moment.damage)


@rule("5e.rage", "game", rulings="It has no clock: it lasts until it is taken off, or until a rest.")
def rage_on(table: Table[House], feature: Effect, moment: Any) -> Any:
    """`rage` resists bludgeoning, piercing and slashing damage, adds 2 to damage dealt with Strength, gives advantage
    on Strength saves, and bars spells. It ends when its bearer is incapacitated. With relentless rage, a drop calls
    for a Constitution save against DC 10, and 5 more each time between rests. A success leaves twice its level.
    """
    dc = 5 + 5 * moment.owner.used_up.get(feature.uses_key, 0)
    owner, stays_up = saving_throw(table, moment.owner, "con", dc, "fortitude")
    if not stays_up:
        return moment._replace(owner=owner, cancelled=False)
    level = getattr(owner, "classes", {}).get("barbarian") or owner.level or 1
    table.explain("5e.rage", lambda: f"{owner.name} rages on.")
    return moment._replace(owner=regain(table, owner, 2 * level - owner.hp))


@rule("5e.mirror_image", "game")
def hit_a_duplicate(table: Table[House], feature: Effect, moment: Any) -> Any:
    """When an attack roll hits a creature with mirror images, a d6 is rolled for each. With any 3 or more, one of them
    is destroyed instead. They do not fool the blinded, blindsight or truesight.
    """
    owner, most = moment.owner.spending(feature.uses_key, -1), feature.uses or 0
    left = most - owner.used_up[feature.uses_key]
    is_fooled = any(left > each and table.roll("duplicate", D6) >= DUPLICATE_IS_HIT_ON for each in range(most))
    table.explain("5e.mirror_image", lambda: f"It strikes {'a duplicate' if is_fooled else 'past the duplicates'}.")
    if not is_fooled:
        return moment._replace(owner=owner, cancelled=False)
    return moment._replace(owner=take_off(table, moment.owner, feature.name) if left == 1 else moment.owner)


def _can_be_fooled(feature: Effect, moment: Any) -> bool:
    return not (senses(moment.other, moment.attack) or moment.other.has_condition("blinded"))


def save_again(table: Table[House], feature: Effect, moment: Any) -> Any:
    """Of an effect that its bearer may shake off at some other moment than the end of its turn."""
    return moment._replace(owner=save_to_end(table, moment.owner, feature)) if feature.save_ends else moment


RULES = {
    "save_again": OwnRule(save_again),
    "evasion": OwnRule(evade),
    "mirror_image": OwnRule(hit_a_duplicate, _can_be_fooled),
    "regeneration": OwnRule(regenerate, _bears_on_regeneration),
    "relentless_rage": OwnRule(rage_on),
    "undead_fortitude": OwnRule(endure),
}
