"""What happens to a creature as its turn starts and ends, and the saves and checks that free it."""

from collections.abc import Iterator

from thwack.engine import Table, end_effects, for_each_effect, higher, plus, put_on, rule, spoken, stage, step, take_off
from thwack.systems._5e.conditions import CANNOT_MOVE
from thwack.systems._5e.creature import DEATH_SAVES, Creature
from thwack.systems._5e.d20 import being, exhaustion_penalty, extra_shown, roll_d20, weigh, with_extra_dice
from thwack.systems._5e.effect import Effect
from thwack.systems._5e.fields import House
from thwack.systems._5e.healing import regain
from thwack.systems._5e.hit_points import fail_death_saves
from thwack.systems._5e.kinds import ADJACENT
from thwack.systems._5e.saves import saving_throw

DEATH_SAVE_DC = 10
FIRST_AID_DC = 10


def start_turn(table: Table[House], creature: Creature) -> Creature:
    return stand_up(table, death_save(table, creature))


@rule("5e.death_save", "game")
@step
def death_save(table: Table[House], creature: Creature) -> Creature:
    """As its turn starts, a character at 0 hit points that is not stable makes a save with no ability bonus against
    DC 10. A 1 is two failures. A 20 gives it 1 hit point, so it then takes its turn. The third success makes it stable,
    which clears both counts.
    """
    if not creature.is_dying:
        return creature
    revives, failures = _roll_death_save(table, creature)
    if revives:
        return wake(table, creature, 1)
    if failures:
        return fail_death_saves(table, creature, failures)
    if creature.successes + 1 == DEATH_SAVES:
        return stabilize(table, creature)
    return creature.but(successes=creature.successes + 1)


def wake(table: Table[House], creature: Creature, amount: int) -> Creature:
    """Regain hit points as its turn starts. One that was down gets up at once, if it can."""
    after = regain(table, creature, amount)
    return put_on(table, after, "prone") if creature.is_down and after.has_condition(*CANNOT_MOVE) else after


@stage
def _roll_death_save(table: Table[House], creature: Creature) -> tuple[bool, int]:
    """Whether it is a 20, and the failures that it counts as."""
    table.announce("Death save")
    face = roll_d20(table, "death", creature.d20, "death" in creature.advantage_on, False)
    penalty = exhaustion_penalty(table, creature)
    rolled = with_extra_dice(table, face, "save_extra", creature, "save_rolls")
    total = rolled.dice - penalty

    def explanation() -> str:
        added = extra_shown(table, "save_extra", creature.save_rolls, rolled) + plus((-penalty, "exhaustion"))
        verdict = {1: "a natural 1 is two failures", 20: "a natural 20 gives 1 hit point"}.get(face)
        return (
            f"Death save {table.shown('death')}{added}{f' = {total}' if added else ''} against DC {DEATH_SAVE_DC}:"
            f" {verdict or ('a success' if total >= DEATH_SAVE_DC else 'a failure')}."
        )

    table.explain("5e.death_save", explanation)
    return face == 20, 2 if face == 1 else 0 if total >= DEATH_SAVE_DC else 1


def stabilize(table: Table[House], creature: Creature) -> Creature:
    table.explain("5e.death_save", lambda: f"{creature.name} is stable.")
    return creature.but(stable=True, successes=0, failures=0)


@rule(
    "5e.prone",
    "ruling",
    rulings="It always chooses to. An effect that brings other conditions too keeps it prone until that effect ends.",
)
@step
def stand_up(table: Table[House], creature: Creature) -> Creature:
    """After its death save and regeneration, a prone creature stands up, unless it is out, incapacitated, grappled or
    restrained. On a field, that takes half its speed.
    """
    if not creature.bears(_is_only_prone) or creature.out or creature.has_condition(*CANNOT_MOVE):
        return creature
    table.explain("5e.prone", lambda: f"{creature.name} stands up.", ruling=True)
    return end_effects(table, creature.but(has_stood_up=table.has_field), _is_only_prone)


def _is_only_prone(effect: Effect) -> bool:
    return effect.conditions == {"prone"}


@rule(
    "5e.escape",
    "game",
    rulings="The check adds the better of its Strength and Dexterity saves, for want of skills. When Thwack plays, it"
    " tries to escape a snare, or a grappler that is out of its reach. It fights on against any other.",
)
def escape(table: Table[House], creature: Creature, effect: Effect) -> Creature:
    """With its action, a creature can try a Strength or Dexterity check against an effect's `escape`, to end it."""
    is_free = _breaks_free(table, creature, effect.name, effect.escape or 0)
    return (take_off(table, creature, effect.name) if is_free else creature).paying("action")


@stage
def _breaks_free(table: Table[House], creature: Creature, name: str, dc: int) -> bool:
    bonus = higher(creature.saves.get("str", 0), creature.saves.get("dex", 0))
    face = roll_d20(table, "escape", creature.d20, *weigh(table, _is_strong, _is_shaken, creature))
    total = face + bonus - exhaustion_penalty(table, creature)
    table.explain(
        "5e.escape",
        lambda: (
            f"To escape {spoken(name)}, {table.shown('escape')}{plus((bonus, ''))} = {total} against DC {dc}:"
            f" {'a success' if total >= dc else 'a failure'}."
        ),
    )
    return total >= dc


def _is_strong(creature: Creature) -> Iterator[str]:
    if "str" in creature.advantage_on:
        yield "it has that on Strength"


def _is_shaken(creature: Creature) -> Iterator[str]:
    return being(creature, "frightened", "poisoned")


def struggle(table: Table[House], creature: Creature) -> Creature:
    return for_each_effect(table, creature, _can_be_escaped, _struggle_with)


def _can_be_escaped(effect: Effect) -> bool:
    return bool(effect.escape)


def _struggle_with(table: Table[House], creature: Creature, effect: Effect) -> Creature:
    if "grappled" in effect.conditions and (not table.has_field or table.has_foe_within(creature, ADJACENT)):
        return creature
    return escape(table, creature, effect) if creature.can_act and not creature.has_paid("action") else creature


@rule("5e.save_ends", "game")
def end_turn(table: Table[House], creature: Creature) -> Creature:
    """As its turn ends, a standing creature repeats the save of each effect on it that has `save_ends`. A success ends
    that effect. A failure turns it into its `worsens_to`, if it has one.
    """
    return for_each_effect(table, creature, _has_a_save_to_end, save_to_end)


def _has_a_save_to_end(effect: Effect) -> bool:
    return effect.save_ends is not None


def save_to_end(table: Table[House], creature: Creature, effect: Effect) -> Creature:
    assert effect.save_ends
    (ability, dc), name = effect.save_ends, spoken(effect.name)
    if creature.out:
        return creature
    if dc is None:
        table.explain("5e.save_ends", lambda: f"No attack gave {name} a DC, so make that save by hand.")
        return creature
    table.explain("5e.save_ends", lambda: f"{creature.name} tries to end {name}.")
    creature, saved = saving_throw(table, creature, ability, dc, *sorted(effect.conditions))
    if effect.worsens_to and not saved:
        return put_on(table, take_off(table, creature, effect.name), effect.worsens_to)
    return take_off(table, creature, effect.name) if saved else creature


@rule("5e.first_aid", "game")
def first_aid(table: Table[House], helper: Creature, patient: Creature) -> Creature:
    """With its action, a creature can make a Wisdom check against DC 10 to make a dying one stable. Magic that
    `stabilizes` needs no check.
    """
    if not patient.is_dying:
        return patient
    if any(getattr(action, "stabilizes", False) for action in helper.roster_actions.values()):
        return stabilize(table, patient)
    total = table.roll("first_aid", helper.d20) + helper.modifier("wis")
    table.explain("5e.first_aid", lambda: f"First aid comes to {total} against DC {FIRST_AID_DC}.")
    return stabilize(table, patient) if total >= FIRST_AID_DC else patient
