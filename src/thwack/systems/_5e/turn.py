"""What happens to a creature as its turn starts and ends, and the saves and checks that free it."""

from thwack.engine import Table, end_effects, for_each_effect, higher, plus, put_on, rule, spoken, stage, step, take_off
from thwack.systems._5e import d20
from thwack.systems._5e.conditions import CANNOT_MOVE, Effect, having
from thwack.systems._5e.creature import DEATH_SAVES, Creature
from thwack.systems._5e.damage import fail_death_saves
from thwack.systems._5e.fields import House
from thwack.systems._5e.healing import regain
from thwack.systems._5e.kinds import ADJACENT

DEATH_SAVE_DC = 10
FIRST_AID_DC = 10


def start_turn(table: Table[House], creature: Creature) -> Creature:
    creature = stand_up(table, death_save(table, creature))
    return creature.paying("extra") if creature.dazed else creature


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
    if not creature.is_down or after.is_down:
        return after
    if after.has_condition(*CANNOT_MOVE):
        return put_on(table, after, "prone")
    table.explain("5e.prone", lambda: f"{creature.name} stands up.", ruling=True)
    return after.but(has_stood_up=table.has_field)


@stage
def _roll_death_save(table: Table[House], creature: Creature) -> tuple[bool, int]:
    """Whether it gives a hit point, and the failures that it counts as."""
    table.announce("Death save")
    face = d20.roll_d20(table, "death", creature.d20, *d20.weigh(table, d20.on_a_save, creature, ("death",), False))
    penalty = d20.exhaustion_penalty(table, creature)
    rolled = d20.with_extra_dice(table, face, "save_extra", creature, "save_rolls")
    total, rises = rolled.dice - penalty, face >= creature.rises_on

    def explanation() -> str:
        added = d20.extra_shown(table, "save_extra", creature, "save_rolls", rolled) + plus((-penalty, "exhaustion"))
        natural = "a natural 1 is two failures" * (face == 1) or f"a natural {face} gives 1 hit point" * rises
        return (
            f"Death save {table.shown('death')}{added}{f' = {total}' if added else ''} against DC {DEATH_SAVE_DC}:"
            f" {natural or d20.verdict(total >= DEATH_SAVE_DC)}."
        )

    table.explain("5e.death_save", explanation)
    return rises, 2 if face == 1 else 0 if total >= DEATH_SAVE_DC else 1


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
    " fights on while a foe is next to it, and otherwise tries to escape. With no field, it stays only in a grapple.",
)
def escape(table: Table[House], creature: Creature, effect: Effect) -> Creature:
    """With its action, a creature can try a Strength or Dexterity check against an effect's `escape`, to end it."""
    bonus = higher(creature.saves.get("str", 0), creature.saves.get("dex", 0))
    is_free = _check(table, "escape", f"To escape {spoken(effect.name)}", creature, bonus, effect.escape or 0)
    return (take_off(table, creature, effect.name) if is_free else creature).paying("action")


@stage
def _check(table: Table[House], name: str, purpose: str, creature: Creature, bonus: int, dc: int) -> bool:
    """An ability check. `name` is that of its roll and its rule."""
    face = d20.roll_d20(table, name, creature.d20, *d20.weigh(table, _on_a_check, creature, name == "escape"))
    penalty = d20.exhaustion_penalty(table, creature)
    total = face + bonus - penalty

    def explanation() -> str:
        rolled = f"{table.shown(name)}{plus((bonus, ''), (-penalty, 'exhaustion'))} = {total}"
        return f"{purpose}, {rolled} against DC {dc}: {d20.verdict(total >= dc)}."

    table.explain(f"5e.{name}", explanation)
    return total >= dc


def _on_a_check(creature: Creature, is_an_escape: bool) -> tuple[d20.Reasons, d20.Reasons]:
    helping = d20.named_in(creature.advantage_on, ("str", "grappled")) if is_an_escape else {}
    return helping, d20.being(creature, "frightened", "poisoned")


def struggle(table: Table[House], creature: Creature) -> Creature:
    return for_each_effect(table, creature, having("escape"), _struggle_with)


def _struggle_with(table: Table[House], creature: Creature, effect: Effect) -> Creature:
    if table.has_foe_within(creature, ADJACENT) if table.has_field else "grappled" in effect.conditions:
        return creature
    return escape(table, creature, effect) if creature.can_act and not creature.has_paid("action") else creature


@rule("5e.save_ends", "game")
def end_turn(table: Table[House], creature: Creature) -> Creature:
    """As its turn ends, a standing creature repeats the save of each effect on it that has `save_ends`. A success ends
    that effect. A failure turns it into its `worsens_to`, if it has one.
    """
    return for_each_effect(table, creature, having("save_ends"), save_to_end)


def save_to_end(table: Table[House], creature: Creature, effect: Effect) -> Creature:
    assert effect.save_ends
    (ability, dc), name = effect.save_ends, spoken(effect.name)
    if creature.out:
        return creature
    if dc is None:
        table.explain("5e.save_ends", lambda: f"No attack gave {name} a DC, so make that save by hand.")
        return creature
    table.explain("5e.save_ends", lambda: f"{creature.name} tries to end {name}.")
    creature, saved = d20.saving_throw(table, creature, ability, dc, *sorted(effect.conditions))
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
    succeeds = _check(table, "first_aid", "For first aid", helper, helper.modifier("wis"), FIRST_AID_DC)
    return stabilize(table, patient) if succeeds else patient
