"""What the game master can do to a creature in a fight, besides its attacks and its roster's actions."""

from thwack.engine import Action, Afterthought, Amount, EffectName, Flag, Record, Table, Whole, count, stat, take_off
from thwack.engine.fields.names import named
from thwack.errors import RuleError
from thwack.systems._5e import healing, turn
from thwack.systems._5e.creature import LEGENDARY_RESISTANCE, Creature
from thwack.systems._5e.fields import Attack, House
from thwack.systems._5e.hit_points import Harm, take_damage
from thwack.systems._5e.kinds import ABILITY, DIFFICULTY_CLASS
from thwack.systems._5e.saves import saving_throw


class DirectDamage(Amount):
    critical: bool = stat(Flag(), "Count it as a critical hit, which matters at 0 hit points.", default=False)


class SavingThrow(Record):
    ability: str | None = stat(ABILITY, "The ability to save with.", default=None)
    dc: int = stat(DIFFICULTY_CLASS, "What it must reach.", default=10)
    magical: bool = stat(Flag(), "Whether magic resistance applies.", default=False)


class HitDice(Record):
    number: int = stat(Whole(1, 100), "How many to spend.", default=1)


class Resisted(Record):
    effect: str | None = stat(EffectName(), "An effect that the save ends.", default=None)


def damage(table: Table[House], actor: Creature, target: Creature, options: DirectDamage) -> Creature:
    blow = Attack(name="damage", ranged=True, tags=frozenset(["critical"] * options.critical))
    return take_damage(table, None, blow, target, Harm(options.amount))[1]


def heal(table: Table[House], actor: Creature, target: Creature, options: Amount) -> Creature:
    return healing.heal(table, target, options.amount)


def temp_hp(table: Table[House], actor: Creature, target: Creature, options: Amount) -> Creature:
    return healing.gain_temporary_hit_points(table, target, options.amount)


def save(table: Table[House], actor: Creature, target: Creature, options: SavingThrow) -> Creature:
    if options.ability is None:
        raise RuleError(f"Say which ability {target.name} saves with: {', '.join(ABILITY.choices)}.")
    return saving_throw(table, target, options.ability, options.dc, *["magical"] * options.magical)[0]


def stabilize(table: Table[House], actor: Creature, target: Creature, options: Record) -> Creature:
    if not target.is_dying:
        raise RuleError(f"{target.name} is not dying: {target.summary()}.")
    return turn.stabilize(table, target)


def escape(table: Table[House], actor: Creature, target: Creature, options: Record) -> Creature:
    for effect, _ in target.effects_where(lambda effect: effect.escape):
        return turn.escape(table, target, effect)
    raise RuleError(f"{target.name} has no effect with an `escape` DC.")


def hit_dice(table: Table[House], actor: Creature, target: Creature, options: HitDice) -> Creature:
    left = healing.hit_dice_left(target)
    if target.out:
        raise RuleError(f"{target.name} cannot spend hit dice: {target.summary()}.")
    if len(left) < options.number:
        raise RuleError(f"{target.name} has {len(left)} of its hit dice left.")
    for sides in left[: options.number]:
        target = healing.spend_hit_die(table, target, sides)
    return target


def legendary_resistance(table: Table[House], actor: Creature, target: Creature, options: Resisted) -> Creature:
    if (left := target.left_of(LEGENDARY_RESISTANCE)) < 1:
        raise RuleError(f"{target.name} has no legendary resistance left.")
    table.explain("5e.legendary_resistance", lambda: f"{target.name} succeeds, and has {count(left - 1, 'use')} left.")
    if options.effect:
        named(target.active_effects, options.effect, f"{target.name} has no effect")
        target = take_off(table, target, options.effect)
    return target.spending(LEGENDARY_RESISTANCE)


ACTIONS = (
    Action("damage", "Take hit points off, whatever its defences.", damage, DirectDamage),
    Action("heal", "Give hit points back, up to the maximum.", heal, Amount),
    Action("temp_hp", "Give temporary hit points.", temp_hp, Amount),
    Action("saving_throw", "Make a saving throw.", save, SavingThrow),
    Action("stabilize", "Make a dying character stable.", stabilize),
    Action("escape", "Try to break out of a grapple or a web.", escape),
    Action("hit_dice", "Spend hit dice to heal.", hit_dice, HitDice),
    Action("legendary_resistance", "Spend a use on a save that Thwack did not.", legendary_resistance, Resisted),
)

AFTERTHOUGHTS = (
    Afterthought("knock_out", "Declare the last attack a knock-out, keeping its dice."),
    Afterthought("unresisted", "Take back the legendary resistance spent on the last attack."),
)
