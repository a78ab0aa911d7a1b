"""Taking damage, and dropping to 0 hit points."""

from typing import Any, NamedTuple

from thwack.engine import Table, dropping, end_effects, higher, is_false, lower, rule, step
from thwack.engine.turn.features import features_at
from thwack.engine.turn.lending import lent_to
from thwack.systems._5e.conditions import having
from thwack.systems._5e.creature import DEATH_SAVES, Creature
from thwack.systems._5e.d20 import saving_throw
from thwack.systems._5e.damage import ByType
from thwack.systems._5e.fields import Attack, House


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
