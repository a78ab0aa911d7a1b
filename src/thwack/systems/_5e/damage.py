"""Damage, from the dice, past a save and the target's defences, to hit points and dropping to 0."""

from collections.abc import Iterable
from typing import Any, NamedTuple

from thwack.engine import (
    Damage,
    DiceFormula,
    Formula,
    Table,
    Total,
    Twice,
    dropping,
    either,
    end_effects,
    higher,
    is_false,
    lower,
    plus,
    rule,
    step,
)
from thwack.engine.turn.features import features_at, lent_to
from thwack.errors import DiceError, RuleError
from thwack.systems._5e.conditions import having
from thwack.systems._5e.creature import DEATH_SAVES, Creature
from thwack.systems._5e.d20 import saving_throw
from thwack.systems._5e.fields import Attack, DamageRoll, House
from thwack.systems._5e.kinds import DAMAGE, defence_against

ByType = dict[str | None, int]
"""An amount for each damage type. Damage that names no type is under None."""

NO_DAMAGE = DAMAGE.parse(0)
WHY_MORE = {"more_against": " (more against its type)", "first_hit": " (more once a turn)"}
"""Without these, a player would seem to be asked for the same roll again."""


@rule(
    "5e.damage",
    "game",
    rulings="One type's sum is never below 0. Damage that names no type takes the attack's first.",
)
def roll_attack_damage(table: Table[House], attacker: Creature, attack: Attack, target: Creature) -> ByType:
    """Dice and numbers belong to the type that is named next, and the terms of one type are added. `hit_damage` joins
    every attack roll that hits. `melee_damage` joins an attack that is tagged `strength`, or is melee and neither
    `nimble` nor a `spell`.
    """
    parts, critical = attack.rolls_of_damage(attacker.hit_damage, target), attack.is_critical
    types: list[str | None] = [*dict.fromkeys(type for _, _, type in parts if type)] or [None]
    if attack.called.damage is not None:
        called = _called_damage(table, attack, target, types, attack.called.damage)
        table.explain(
            "5e.damage", lambda: f"It must leave out {attack.forgoes}d6 that is given up.", when=attack.forgoes
        )
        on_top = attack.left_to_roll(damage=NO_DAMAGE, more_against={}, first_hit=None)
        parts = on_top.rolls_of_damage(NO_DAMAGE, target)
        more = ((part, formula, type or types[0]) for part, formula, type in parts if formula.count or formula.flat)
        rolled = [(type, roll_term(table, part, formula, type, critical)) for part, formula, type in more]
        return _summed([*called.items(), *rolled])
    if attack.forgoes:
        parts = _less_dice(table, parts, attack.forgoes)
    terms = []
    for place, (name, formula, type) in enumerate(parts):
        is_best_of_two = place == 0 and attack.best_of_two
        terms.append((type or types[0], roll_term(table, name, formula, type or types[0], critical, is_best_of_two)))
    if terms and attack.uses_strength:
        flat = attacker.melee_damage
        table.explain("5e.damage", lambda: f"Melee damage {flat:+} {types[0] or 'more'}.", when=flat)
        terms.append((types[0], flat))
    return _summed(terms)


def _less_dice(table: Table[House], parts: list[DamageRoll], number: int) -> list[DamageRoll]:
    """They come off the last part that is only dice and names no type, as a sneak attack is."""
    for place, (name, dice, type) in reversed(list(enumerate(parts))):
        if type is None and not dice.flat and dice.plain and dice.count >= number:
            lost = f"{number}d{dice.plain[0][1]}"
            left = DiceFormula().added(dice, lost, -1)
            words = f"{lost} of the {dice} that was added is given up, which leaves {left if left.count else 'none'}."
            table.explain("5e.damage", lambda: words)  # noqa: B023 - it returns at once
            return [*parts[:place], *[(name, left, type)] * bool(left.count), *parts[place + 1 :]]
    return parts


def roll_damage(table: Table[House], name: str, damage: Damage) -> ByType:
    """Damage that cannot be critical: a rider's, or a hazard's."""
    first_type = next(iter(damage.types), None)
    typed = ((formula, type or first_type) for formula, type in damage.parts)
    return _summed([(type, roll_term(table, name, formula, type, critical=False)) for formula, type in typed])


def _summed(terms: Iterable[tuple[str | None, int]]) -> ByType:
    sums: ByType = {}
    for type, amount in terms:
        sums[type] = sums.get(type, 0) + amount
    return {type: higher(amount, 0) for type, amount in sums.items()}


@rule("5e.critical", "game")
@step
def roll_term(
    table: Table[House], part: str, formula: Formula, type: str | None, critical: bool, best_of_two: bool = False
) -> int:
    """A critical hit rolls twice as many dice for damage, those that features add too, and counts the flat parts
    once. The house rule `criticals` can instead double what the dice show, or add their maximum.
    """
    name = "damage" if part == "more_against" else part
    style = table.house.criticals if formula.count and critical else None
    request = Total(_twice_the_dice(formula) if style == "roll_twice" else formula.dice)
    if formula.count:
        words = f"{type} damage".capitalize() if type else "Damage"
        table.announce(words + WHY_MORE.get(part, ""), None if style else formula.flat)
    dice = table.roll(name, Twice(request, better=True) if best_of_two else request) if formula.count else 0
    more = dice if style == "double" else _maximum(formula.dice) if style == "max_plus_roll" else 0
    total = dice + more + formula.flat

    def explanation() -> str:
        label = {"damage": "Damage", "first_hit": "First hit", "rider_damage": "Rider"}[name]
        sum = f"{table.shown(name)}{plus((more, 'critical'), (formula.flat, ''))} = " if formula.count else ""
        return f"{label}{', with twice the dice,' * (style == 'roll_twice')} {sum}{_of_type(total, type)}."

    table.explain("5e.critical" if style else "5e.damage", explanation, house="criticals" if style else "")
    return total


def _twice_the_dice(formula: Formula) -> Formula:
    return sum((term.times(2) for term in formula.dice_terms()), Formula())


def _maximum(dice: Formula) -> int:
    if dice.maximum is None:
        raise RuleError(f"{dice} has no maximum for the house rule criticals = max_plus_roll to add.")
    return dice.maximum


def _called_damage(
    table: Table[House], attack: Attack, target: Creature, types: list[str | None], total: int
) -> ByType:
    """One number can stand for several types only if the target takes them all alike."""
    if parts := attack.called.by_type:
        table.explain("turn.called", lambda: f"Damage is called as {' + '.join(f'{n} {t}' for t, n in parts)}.")
        return {type: sum(amount for its, amount in parts if its == type) for type, _ in parts}
    if len({_how_it_takes(target, type, attack.all_tags) for type in types}) > 1:
        example = " + ".join(f"N {type}" for type in types)
        raise DiceError(
            f"{target.name} does not take {' and '.join(map(str, types))} damage alike, so one total is not enough."
            f' Call each type, as in "{example}".'
        )
    table.explain("turn.called", lambda: f"Damage is called as {total}.")
    return {types[0]: total}


def _how_it_takes(target: Creature, type: str | None, tags: frozenset[str]) -> tuple[bool, ...]:
    defences = (defence_against(entries, type, tags) for entries in (target.immune, target.resists, target.vulnerable))
    minds_radiance = type == "radiant" and target.asks_about("radiant_damage")
    return *map(bool, defences), type in target.regeneration_stopped_by, minds_radiance


@rule("5e.half", "game", rulings="Each type is halved by itself.")
def after_save(table: Table[House], attack: Attack, damage: ByType) -> ByType:
    """A successful save halves the damage, rounding down, or avoids it all if `half` is false. A miss with
    `half_on_miss` deals half too.
    """
    if damage and attack.save and not attack.half and attack.is_saved:
        table.explain("5e.half", lambda: "A successful save takes no damage.")
        return {}
    left = {type: either(attack.is_saved, amount // 2, amount) for type, amount in damage.items()}

    def explanation() -> str:
        halves = ", ".join(f"{damage[type]} → {_of_type(half, type)}" for type, half in left.items())
        return f"{'A successful save takes' if attack.save else 'A miss still deals'} half: {halves}."

    table.explain("5e.half", explanation, when=bool(damage) and attack.is_saved, ruling=len(left) > 1)
    return left


@rule("5e.resistance", "game")
def after_defences(table: Table[House], target: Creature, damage: ByType, tags: frozenset[str]) -> ByType:
    """After any save, each type of damage is nothing if the target is `immune`, is halved (down) if it `resists`, and
    is then doubled if it is `vulnerable`. An entry may read `slashing unless magical or silvered`. The petrified
    resist all damage.
    """
    return {type: _after_defences(table, target, amount, type, tags) for type, amount in damage.items()}


@step
def _after_defences(table: Table[House], target: Creature, amount: int, type: str | None, tags: frozenset[str]) -> int:
    def becomes(new: int, because: str) -> int:
        table.explain(
            "5e.resistance", lambda: f"{target.name} {because}: {amount} → {_of_type(new, type)}.", when=amount
        )
        return new

    if entry := defence_against(target.immune, type, tags):
        return becomes(0, f"is immune to {entry}")
    if "irresistible" not in tags and (entry := defence_against(target.resists, type, tags)):
        amount = becomes(amount // 2, f"resists {entry}")
    elif target.has_condition("petrified"):
        amount = becomes(amount // 2, "is petrified")
    if entry := defence_against(target.vulnerable, type, tags):
        amount = becomes(amount * 2, f"is vulnerable to {entry}")
    return amount


def _of_type(amount: int, type: str | None) -> str:
    return f"{amount} {type}" if type else str(amount)


# Taking it


class Harm(NamedTuple):
    """What gets through to a creature."""

    damage: int = 0
    drained: int = 0
    radiant: int = 0
    """1 if any of it is radiant, for a creature to which that matters."""

    def plus(self, more: "Harm") -> "Harm":
        return Harm(self.damage + more.damage, self.drained + more.drained, higher(self.radiant, more.radiant))


def harm_of(attack: Attack, target: Creature, damage: ByType) -> Harm:
    drained = sum(amount for type, amount in damage.items() if attack.drains and attack.drains in ("all", type))
    radiant = lower(damage.get("radiant", 0), 1) if target.asks_about("radiant_damage") else 0
    return Harm(sum(damage.values()), drained, radiant)


@rule("5e.hit_points", "game")
def take_damage(
    table: Table[House], attacker: Any, attack: Attack, target: Creature, harm: Harm
) -> tuple[Any, Creature]:
    """Damage comes off temporary hit points first, and then off hit points, which stop at 0.

    Returns the attacker, if there is one, and the target.
    """
    absorbed = lower(harm.damage, target.temp_hp)
    left_over = harm.damage - absorbed - target.hp
    after = target.but(hp=higher(-left_over, 0), temp_hp=target.temp_hp - absorbed)

    def explanation() -> str:
        pools = [f"temporary hit points {target.temp_hp} → {after.temp_hp}"] if absorbed else []
        pools += [f"hit points {target.hp} → {after.hp}"] if after.hp < target.hp else []
        return f"{harm.damage} damage takes {' and '.join(pools)}." if pools else ""

    table.explain("5e.hit_points", explanation)
    if attack.knock_out or features_at(target, "dropping") or lent_to(table, target, "dropping", attack):
        attacker, after = _last_chance(table, attacker, attack, after, harm, left_over, target.hp > 0)
    return attacker, _aftermath(table, after, harm.damage, left_over, target.hp == 0, attack.is_critical)


@step
def _last_chance(
    table: Table[House], attacker: Any, attack: Attack, target: Creature, harm: Harm, left_over: int, was_up: bool
) -> tuple[Any, Creature]:
    if not was_up or target.hp > 0:
        return attacker, target
    words = {"deadly": target.is_character and left_over >= target.full_hp, "radiant_damage": harm.radiant}
    attack = attack.but(tags=attack.tags.union(filter(words.get, words)))
    attacker, target, stays_up = dropping(table, attacker, attack, target.but(hp=1), harm.damage)
    if stays_up:
        return attacker, target
    return attacker, knock_unconscious(table, target) if attack.knock_out else target.but(hp=0)


@step
def _aftermath(
    table: Table[House], creature: Creature, damage: int, left_over: int, was_at_zero: bool, critical: bool
) -> Creature:
    if was_at_zero:
        return take_damage_at_zero(table, creature, damage, critical)
    creature = end_on_damage(table, check_for_zero(table, creature, left_over), damage)
    return check_concentration(table, creature, damage)


@rule("5e.zero", "game")
def check_for_zero(table: Table[House], creature: Creature, left_over: int) -> Creature:
    """At 0 hit points a creature is out. One that is not a `character` dies, unless it `regenerates_at_zero`. A
    character dies if the damage left over reaches its `max_hp`, and otherwise falls unconscious and prone.
    """
    dropped = creature.hp == 0
    dies = dropped & (left_over >= creature.full_hp if creature.is_character else creature.dies_at_zero)

    def explanation() -> str:
        if dies and creature.is_character:
            return f"The {left_over} damage left over reaches {creature.full_hp} full hit points: {creature.name} dies."
        return f"At 0 hit points, {creature.name} {'dies' if dies else 'falls unconscious'}."

    table.explain("5e.zero", explanation, when=dropped)
    return creature.but(dead=creature.dead | dies, knocked_out=creature.knocked_out & is_false(dropped))


@rule("5e.knock_out", "game")
def knock_unconscious(table: Table[House], creature: Creature) -> Creature:
    """A melee attack that would drop a creature can be declared a knock-out, even afterwards. The creature has 1 hit
    point, and is unconscious and out until it is healed or has a short rest.
    """
    table.explain("5e.knock_out", lambda: f"{creature.name} is knocked out instead, at 1 hit point.")
    return creature.but(hp=1, knocked_out=True)


@rule("5e.dying", "game")
def take_damage_at_zero(table: Table[House], creature: Creature, damage: int, critical: bool) -> Creature:
    """A character at 0 hit points that takes damage is no longer stable and fails a death save, or two for a critical
    hit, even if temporary hit points absorb it. Damage that reaches its `max_hp` kills it. So do three failures.
    """
    if not creature.is_character or creature.dead or damage == 0:
        return creature
    if damage >= creature.full_hp:
        full, name = creature.full_hp, creature.name
        table.explain("5e.dying", lambda: f"{damage} damage reaches {full} full hit points: {name} dies.")
        return creature.but(stable=False, dead=True)
    once, twice = "Damage at 0 hit points counts as one", "A critical hit at 0 hit points counts as two"
    table.explain("5e.dying", lambda: f"{twice} failed death saves." if critical else f"{once} failed death save.")
    return fail_death_saves(table, creature.but(stable=False), 1 + critical)


@step
def fail_death_saves(table: Table[House], creature: Creature, failures: int) -> Creature:
    if creature.failures + failures < DEATH_SAVES:
        return creature.but(failures=creature.failures + failures)
    table.explain("5e.dying", lambda: f"That makes three failures: {creature.name} dies.")
    return creature.but(failures=DEATH_SAVES, dead=True)


@rule("5e.ends_on_damage", "game")
@step
def end_on_damage(table: Table[House], creature: Creature, damage: int) -> Creature:
    """An effect with `ends_on_damage`, such as a magical sleep, ends on any damage. One with `ends_if_incapacitated`,
    such as a rage, ends when its bearer is. One with `ends_on_attack` ends once its bearer has attacked.
    """
    if creature.bears(having("ends_on_damage")) and damage > 0:
        creature = end_effects(table, creature, having("ends_on_damage"))
    if creature.bears(having("needs_to_be_awake")) and creature.is_down:
        creature = end_effects(table, creature, having("needs_to_be_awake"))
    return creature


@rule("5e.concentration", "game")
@step
def check_concentration(table: Table[House], creature: Creature, damage: int) -> Creature:
    """A creature keeps up one effect with `concentration`, on any number of bearers. Using it again, or another, ends
    it, so tactics pass over those while anyone bears it. After damage that leaves the creature standing, it makes a
    Constitution save against half the damage (at least 10, at most 30), or the effect ends. It ends at once if the
    creature is incapacitated or out.
    """
    if not table.is_sustaining(creature) or damage == 0 or creature.out:
        return creature
    creature, keeps = saving_throw(table, creature, "con", lower(higher(damage // 2, 10), 30), "concentration")
    table.explain("5e.concentration", lambda: f"{creature.name} keeps its concentration.", when=keeps)
    return creature if keeps else lose_concentration(table, creature)


def lose_concentration(table: Table[House], creature: Creature) -> Creature:
    table.explain("5e.concentration", lambda: f"{creature.name} loses its concentration.")
    return end_effects(table, creature, having("ends_if_distracted")).stopping_sustained_effects()
