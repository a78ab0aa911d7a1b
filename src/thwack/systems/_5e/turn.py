"""What happens to a creature as its turn starts and ends."""

from thwack.engine import Table, higher, is_false, plus, put_on, rule, spoken, stage, take_off
from thwack.systems._5e.conditions import CANNOT_MOVE
from thwack.systems._5e.creature import DEATH_SAVES, Creature
from thwack.systems._5e.d20 import Reasons, exhaustion_penalty, extra_shown, roll_d20, roll_extra
from thwack.systems._5e.fields import House
from thwack.systems._5e.healing import regain
from thwack.systems._5e.hit_points import fail_death_saves
from thwack.systems._5e.saves import saving_throw

DEATH_SAVE_DC = 10


def start_turn(table: Table[House], creature: Creature) -> Creature:
    after = death_save(table, creature) if creature.is_dying else creature
    if after.regeneration or after.regenerates_at_zero:
        after = regenerate(table, after)
    return stand_up(table, after, was_down=creature.is_down) if after.active_effects else after


@rule("5e.death_save", "game")
def death_save(table: Table[House], creature: Creature) -> Creature:
    """As its turn starts, a character at 0 hit points that is not stable makes a save with no ability bonus against
    DC 10. A 1 is two failures. A 20 gives it 1 hit point, so it then takes its turn. The third success makes it stable,
    which clears both counts.
    """
    revives, successes, failures = _roll_death_save(table, creature)
    if revives:
        return regain(table, creature, 1)
    if creature.successes + successes >= DEATH_SAVES:
        return stabilize(table, creature)
    return fail_death_saves(table, creature.but(successes=creature.successes + successes), failures)


@stage
def _roll_death_save(table: Table[House], creature: Creature) -> tuple[bool, int, int]:
    """Whether it is a 20, and the successes and failures that it counts as."""
    face = roll_d20(table, "death", Reasons(sorted(creature.advantage_on & {"death"})))
    penalty = exhaustion_penalty(table, creature)
    total = face + roll_extra(table, "save_extra", creature.save_rolls) - penalty
    passed = (face > 1) & (total >= DEATH_SAVE_DC)

    def explanation() -> str:
        added = extra_shown(table, "save_extra", creature.save_rolls) + plus((-penalty, "exhaustion"))
        verdict = {1: "a natural 1 is two failures", 20: "a natural 20 gives 1 hit point"}.get(face)
        return (
            f"Death save {table.shown('death')}{added}{f' = {total}' if added else ''} against DC {DEATH_SAVE_DC}:"
            f" {verdict or ('a success' if passed else 'a failure')}."
        )

    table.explain("5e.death_save", explanation)
    return face == 20, passed + 0, 1 - passed + (face == 1)


def stabilize(table: Table[House], creature: Creature) -> Creature:
    table.explain("5e.death_save", lambda: f"{creature.name} is stable.")
    return creature.but(stable=True, successes=0, failures=0)


@rule("5e.regeneration", "game", rulings="A battle ends although a fallen creature would have regenerated.")
def regenerate(table: Table[House], creature: Creature) -> Creature:
    """As its turn starts a creature regains its `regeneration`, unless a type in `regeneration_stopped_by` has dealt it
    damage since its last turn started. At 0 hit points it needs `regenerates_at_zero`, and dies if it does not
    regenerate.
    """
    at_zero = creature.hp == 0
    if creature.dead | (at_zero & (not creature.regenerates_at_zero)):
        return creature.but(regeneration_stopped=False)
    amount = creature.regeneration * is_false(creature.regeneration_stopped)
    dies = at_zero & (amount == 0)
    table.explain(
        "5e.regeneration",
        lambda: (
            f"{creature.name} regenerates {amount}."
            if amount
            else f"{creature.name} does not regenerate this turn{', and dies' if dies else ''}."
        ),
        when=creature.hp < creature.full_hp,
    )
    return regain(table, creature, amount).but(regeneration_stopped=False, dead=dies)


@rule(
    "5e.prone",
    "ruling",
    rulings="It always chooses to. An effect that brings other conditions too keeps it prone until that effect ends.",
)
def stand_up(table: Table[House], creature: Creature, *, was_down: bool) -> Creature:
    """After its death save and regeneration, a prone creature stands up, unless it is out, incapacitated, grappled or
    restrained.
    """
    if creature.conditions_from_effects & CANNOT_MOVE:
        return put_on(table, creature, "prone") if was_down & is_false(creature.out) else creature
    for name, effect in creature.effects_borne():
        if effect.conditions == {"prone"} and not creature.out:
            table.explain("5e.prone", lambda: f"{creature.name} stands up.", ruling=True)  # noqa: B023
            creature = take_off(table, creature, name)
    return creature


@rule(
    "5e.escape",
    "game",
    rulings="The check adds the better of its Strength and Dexterity saves, for want of skills. When Thwack plays, it"
    " tries to escape what restrains it, but fights on against a grappler.",
)
def escape(table: Table[House], creature: Creature, name: str, dc: int) -> Creature:
    """With its action, a creature can try a Strength or Dexterity check against an effect's `escape`, to end it."""
    return take_off(table, creature, name) if _breaks_free(table, creature, name, dc) else creature


@stage
def _breaks_free(table: Table[House], creature: Creature, name: str, dc: int) -> bool:
    hindrances = sorted(creature.conditions_from_effects & {"frightened", "poisoned"})
    bonus = higher(creature.saves.get("str", 0), creature.saves.get("dex", 0))
    total = roll_d20(table, "escape", Reasons((), hindrances)) + bonus - exhaustion_penalty(table, creature)
    table.explain(
        "5e.escape",
        lambda: (
            f"To escape {spoken(name)}, {table.shown('escape')}{plus((bonus, ''))} = {total} against DC {dc}:"
            f" {'a success' if total >= dc else 'a failure'}."
        ),
    )
    return total >= dc


def struggle(table: Table[House], creature: Creature) -> Creature:
    for name, effect in creature.effects_borne():
        if effect.escape and "restrained" in effect.conditions and "grappled" not in effect.conditions:
            return escape(table, creature, name, effect.escape).paying("action")
    return creature


@rule("5e.save_ends", "game")
def end_turn(table: Table[House], creature: Creature) -> Creature:
    """As its turn ends, a standing creature repeats the save of each effect on it that has `save_ends`. A success ends
    that effect.
    """
    for name, effect in creature.effects_borne():
        if effect.save_ends and not creature.out and _saves_to_end(table, creature, name, *effect.save_ends):
            creature = take_off(table, creature, name)
    return creature


@stage
def _saves_to_end(table: Table[House], creature: Creature, effect: str, ability: str, dc: int | None) -> bool:
    if dc is None:
        table.explain("5e.save_ends", lambda: f"No attack gave {spoken(effect)} a DC, so make that save by hand.")
        return False
    table.explain("5e.save_ends", lambda: f"{creature.name} tries to end {spoken(effect)}.")
    return saving_throw(table, creature, ability, dc, against=dict(creature.effects_borne())[effect].conditions)
