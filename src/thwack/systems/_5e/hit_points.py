"""Taking damage, and dropping to 0 hit points."""

from typing import NamedTuple

from thwack.engine import Table, count, higher, is_false, lower, rule, stage, take_off
from thwack.systems._5e.creature import DEATH_SAVES, Creature
from thwack.systems._5e.damage import ByType
from thwack.systems._5e.fields import House
from thwack.systems._5e.saves import saving_throw


class Harm(NamedTuple):
    """What gets through to a creature. Its flags are 0 or 1, so that odds and simulation need not branch on them."""

    damage: int = 0
    critical: int = 0
    defeats_fortitude: int = 0
    stops_regeneration: int = 0


def harm_to(target: Creature, *amounts: ByType, critical: bool = False) -> Harm:
    def dealt(*types: str) -> int:
        return lower(sum(damage.get(type, 0) for damage in amounts for type in types), 1)

    return Harm(
        damage=sum(amount for damage in amounts for amount in damage.values()),
        critical=int(critical),
        defeats_fortitude=higher(dealt("radiant"), int(critical)) if target.undead_fortitude else 0,
        stops_regeneration=dealt(*sorted(target.regeneration_stopped_by)),
    )


@rule("5e.hit_points", "game")
def take_damage(table: Table[House], target: Creature, harm: Harm, *, knock_out: bool = False) -> Creature:
    """Damage comes off temporary hit points first, and then off hit points, which stop at 0."""
    absorbed = lower(harm.damage, target.temp_hp)
    wounds = harm.damage - absorbed
    after = target.but(
        hp=higher(target.hp - wounds, 0),
        temp_hp=target.temp_hp - absorbed,
        regeneration_stopped=target.regeneration_stopped | (harm.stops_regeneration > 0),
    )

    def explanation() -> str:
        pools = [f"temporary hit points {target.temp_hp} → {after.temp_hp}"] if absorbed else []
        pools += [f"hit points {target.hp} → {after.hp}"] if after.hp < target.hp else []
        return f"{harm.damage} damage takes {' and '.join(pools)}." if pools else ""

    table.explain("5e.hit_points", explanation)
    if target.hp == 0:
        return take_damage_at_zero(table, after, harm)
    if target.undead_fortitude and (after.hp == 0) & is_false(harm.defeats_fortitude):
        after = undead_fortitude(table, after, harm.damage)
    if knock_out and after.hp == 0:
        after = knock_unconscious(table, after)
    after = check_for_zero(table, after, left_over=wounds - target.hp)
    return check_concentration(table, end_effects(table, after, harm.damage), harm.damage)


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
def take_damage_at_zero(table: Table[House], creature: Creature, harm: Harm) -> Creature:
    """A character at 0 hit points that takes damage is no longer stable and fails a death save, or two for a critical
    hit, even if temporary hit points absorb it. Damage that reaches its `max_hp` kills it. So do three failures.
    """
    if not creature.is_character or creature.dead or harm.damage == 0:
        return creature
    if harm.damage >= creature.full_hp:
        table.explain(
            "5e.dying",
            lambda: f"{harm.damage} damage reaches {creature.full_hp} full hit points: {creature.name} dies.",
        )
        return creature.but(stable=False, dead=True)
    failures = 1 + harm.critical
    table.explain(
        "5e.dying",
        lambda: (
            f"{'A critical hit' if harm.critical else 'Damage'} at 0 hit points counts as"
            f" {count(failures, 'failed death save', spelled=True)}."
        ),
    )
    return fail_death_saves(table, creature.but(stable=False), failures)


def fail_death_saves(table: Table[House], creature: Creature, failures: int) -> Creature:
    failures = lower(creature.failures + failures, DEATH_SAVES)
    dies = failures == DEATH_SAVES
    table.explain("5e.dying", lambda: f"That makes three failures: {creature.name} dies.", when=dies)
    return creature.but(failures=failures, dead=creature.dead | dies)


@rule("5e.undead_fortitude", "game")
def undead_fortitude(table: Table[House], creature: Creature, damage: int) -> Creature:
    """If damage that is neither radiant nor from a critical hit would drop a creature with `undead_fortitude`, it
    makes a Constitution save against 5 + the damage. On a success it has 1 hit point.
    """
    stays_up = _constitution_save(table, creature.but(hp=1), 5 + damage, "fortitude")
    table.explain("5e.undead_fortitude", lambda: f"Undead fortitude leaves {creature.name} at 1.", when=stays_up)
    return creature.but(hp=stays_up + 0)


@rule("5e.ends_on_damage", "game", text="An effect with `ends_on_damage`, such as a magical sleep, ends on any damage.")
@rule("5e.rage", "game", rulings="It has no clock: it lasts until it is taken off, or until a rest.")
def end_effects(table: Table[House], creature: Creature, damage: int) -> Creature:
    """`rage` resists bludgeoning, piercing and slashing damage, and adds 2 to melee damage. It ends when its bearer is
    incapacitated, as does any effect with `ends_if_incapacitated`.
    """
    for name, effect in creature.effects_borne():
        if (effect.ends_on_damage and damage > 0) or (effect.ends_if_incapacitated and creature.is_down):
            creature = take_off(table, creature, name)
    return creature


@rule("5e.concentration", "game")
def check_concentration(table: Table[House], creature: Creature, damage: int) -> Creature:
    """A creature keeps up one effect with `concentration`, on any number of bearers. Using it again, or another, ends
    it, so tactics pass over those while anyone bears it. After damage that leaves the creature standing, it makes a
    Constitution save against half the damage (at least 10, at most 30), or the effect ends. It ends at once if the
    creature is incapacitated or out.
    """
    if not table.is_sustaining(creature) & (damage > 0) & is_false(creature.out):
        return creature
    keeps = _constitution_save(table, creature, lower(higher(damage // 2, 10), 30), "concentration")
    table.explain("5e.concentration", lambda: f"{creature.name} {'keeps' if keeps else 'loses'} its concentration.")
    return creature if keeps else creature.stopping_sustained_effects()


@stage
def _constitution_save(table: Table[House], creature: Creature, dc: int, roll: str) -> bool:
    return saving_throw(table, creature, "con", dc, roll=roll)
