"""What is done besides attacking: the actions that a roster gives a creature, and the game master's own."""

from collections.abc import Mapping
from typing import Any, Self

from thwack import engine
from thwack.engine import (
    Action,
    Afterthought,
    Amount,
    DiceFormula,
    EffectName,
    Formula,
    Record,
    Table,
    Whole,
    Word,
    count,
    higher,
    lower,
    stat,
    take_off,
)
from thwack.engine.fields.names import named
from thwack.errors import FieldError, RuleError
from thwack.systems._5e import healing, turn
from thwack.systems._5e.conditions import Effect, having
from thwack.systems._5e.creature import LEGENDARY_RESISTANCE, Creature
from thwack.systems._5e.d20 import saving_throw
from thwack.systems._5e.damage import Harm, take_damage
from thwack.systems._5e.fields import Attack, Castable, House
from thwack.systems._5e.kinds import ABILITY, DIFFICULTY_CLASS, flag


class CreatureAction(Castable, engine.CreatureAction):
    temp_hp: Formula | None = stat(DiceFormula(), "Temporary hit points for each target, rolled once.", default=None)
    up_to_half: int = stat(Whole(0), "Healing that stops at half of the target's maximum.", default=0)
    cures: frozenset[str] = Effect.cures
    restores: Mapping[str, int] = Effect.restores
    stabilizes: bool = flag("Whether it makes the dying stable.")
    revives: bool = flag("Whether it brings the dead back, with 1 hit point and one less level of exhaustion.")
    pool: str | None = stat(Word(), "A counter that pays a point for each point of its `heal`.", default=None)

    def settle(self, given: Mapping[str, Any]) -> Self:
        action = self if self.by_hand else super().settle(given)
        if self.pool is None:
            return action
        if self.heal is None or self.heal.count or self.heal.flat < 1:
            raise FieldError("Healing from a `pool` is a number of points, with no dice.", ("heal",))
        return action.but(spends={**self.spends, self.pool: self.heal.flat})

    @property
    def helps(self) -> bool:
        return super().helps or any(
            (self.temp_hp, self.up_to_half, self.cures, self.restores, self.stabilizes, self.revives)
        )

    def matches(self, word: str) -> bool | None:
        known = {"bonus_action": self.cost == "extra", "healing": bool(self.heal and self.heal.maximum != 0)}
        known["with_a_slot"] = self.slot is not None
        return known[word] if word in known else super().matches(word)

    def is_a_variant_for(self, user: Any) -> bool:
        """Healing from a pool can be for any amount, so one of each cost will do."""
        alike = (one for one in user.usable().values() if vars(one).get("pool") == self.pool and one.cost == self.cost)
        return self.pool is not None and next(alike).name != self.name

    def help(self, table: Table[Any], user: Any, target: Any) -> Any:
        if self.revives and target.dead:
            table.explain("5e.healing", lambda: f"{target.name} returns to life.")
            target = healing.heal(table, target.but(dead=False, hp=0, exhaustion=higher(target.exhaustion - 1, 0)), 1)
        if self.stabilizes and target.is_dying:
            target = turn.stabilize(table, target)
        if self.up_to_half:
            target = healing.heal(table, target, lower(self.up_to_half, higher(target.full_hp // 2 - target.hp, 0)))
        return healing.give_back(table, healing.mend(table, self, target), self.restores, self.name.capitalize())


class DirectDamage(Amount):
    critical: bool = flag("Count it as a critical hit, which matters at 0 hit points.")


class SavingThrow(Record):
    ability: str | None = stat(ABILITY, "The ability to save with.", default=None)
    dc: int = stat(DIFFICULTY_CLASS, "What it must reach.", default=10)
    magical: bool = flag("Whether magic resistance applies.")


class HitDice(Record):
    number: int = stat(Whole(1, 100), "How many to spend.", default=1)


class Resisted(Record):
    effect: str | None = stat(EffectName(), "An effect that the save ends.", default=None)


def damage(table: Table[House], actor: Creature, target: Creature, options: DirectDamage) -> Creature:
    blow = Attack(name="damage", ranged=True, is_critical=options.critical)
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
    for effect, _ in target.effects_where(having("escape")):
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
    Afterthought(
        "knock_out",
        "Declare the last attack a knock-out, keeping its dice.",
        if_told="At 0 hit points",
        if_a_choice=True,
    ),
    Afterthought(
        "unresisted",
        "Take back the legendary resistance spent on the last attack.",
        if_told="uses legendary resistance",
    ),
)
