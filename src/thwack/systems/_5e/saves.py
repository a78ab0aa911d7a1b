"""Saving throws."""

from collections.abc import Iterator
from typing import Any

from thwack.engine import Judging, Table, judge_save, plus, put_on, rule, stage, step
from thwack.systems._5e.conditions import HELPLESS
from thwack.systems._5e.creature import Creature
from thwack.systems._5e.d20 import Rolled, being, exhaustion_penalty, extra_shown, roll_d20, weigh, with_extra_dice
from thwack.systems._5e.fields import Attack, House
from thwack.systems._5e.kinds import ABILITY_NAMES

OTHER_ROLLS = ("rider", "concentration", "fortitude")
"""A save is the roll `save`, unless it has one of these tags."""


@stage
def saving_throw(table: Table[House], creature: Creature, ability: str, dc: int, *words: str) -> tuple[Creature, bool]:
    """A save that no attack calls for. `words` say what it is against. Returns the creature, and whether it saves."""
    save = Attack(name="save", save=ability, dc=dc, tags=frozenset(words))
    return judge_save(table, None, save, creature, TO_SAVE)[1:]


@stage
def save_against(table: Table[House], attacker: Creature, attack: Attack, target: Creature) -> tuple[Any, ...]:
    """Returns the attacker, the target, and whether it saves."""
    if attack.immunity and target.bears(attack.immunity):
        table.explain("5e.save", lambda: f"{target.name} has already withstood {attack.name}.")
        return attacker, target, True
    effect: Any = attack.inflicts and table.house.defined_effects[attack.inflicts]
    is_harmless = attack.damage is None and not attack.kills_up_to and bool(effect) and target.ignores(effect)
    words = {"from_attack", *(effect.conditions if effect else ()), *["harmless"] * bool(is_harmless)}
    attacker, target, saved = judge_save(table, attacker, attack.but(tags=attack.all_tags | words), target, TO_SAVE)
    return attacker, put_on(table, target, attack.immunity) if attack.immunity and saved else target, saved


def _roll_name(save: Attack) -> str:
    return next((name for name in OTHER_ROLLS if name in save.tags), "save")


def _cover(creature: Creature, save: Attack) -> int:
    return creature.cover if save.save == "dex" and "ignores_cover" not in save.tags else 0


def _bonus(creature: Creature, save: Attack) -> int:
    return creature.saves.get(save.save or "", 0) + _cover(creature, save)


def _roll(table: Table[House], attacker: Creature | None, save: Attack, creature: Creature) -> Rolled:
    if fails_without_a_roll(creature, save):
        return Rolled(0, 0)
    advantage, disadvantage = weigh(table, _helping, _hindering, creature, save)
    if table.keeps_records:
        bonus = _bonus(creature, save) + creature.save_rolls.flat - 2 * creature.exhaustion
        purpose = " to keep concentrating" * ("concentration" in save.tags)
        table.announce(f"{ABILITY_NAMES[save.save or '']} save{purpose}", None if creature.save_rolls.count else bonus)
    face = roll_d20(table, _roll_name(save), creature.d20, advantage, disadvantage)
    return with_extra_dice(table, face, "save_extra", creature, "save_rolls")


@rule("5e.save", "game")
@step
def _reaches_dc(
    table: Table[House], attacker: Creature | None, save: Attack, creature: Creature, rolled: Rolled
) -> bool:
    """A save is a d20, the bonus in `saves` and `save_rolls`, and succeeds if it reaches the DC. A 1 or a 20 is
    nothing special. When an attack calls for a save, a failure counts as the hit. Its damage is rolled once, and each
    target makes its own save.
    """
    ability, dc = save.save or "", save.dc
    assert dc is not None
    if fails_without_a_roll(creature, save):
        table.explain(
            "5e.save_conditions",
            lambda: f"{next(being(creature, *HELPLESS))}, and fails the {ABILITY_NAMES[ability]} save without a roll.",
        )
        return False
    bonus = creature.saves.get(ability, 0)
    cover = _cover(creature, save)
    penalty = exhaustion_penalty(table, creature)
    total = rolled.dice + bonus + cover - penalty
    table.explain(
        "5e.save",
        lambda: (
            f"{ABILITY_NAMES[ability]} save {table.shown(_roll_name(save))}{plus((bonus, ''), (cover, 'cover'))}"
            f"{extra_shown(table, 'save_extra', creature.save_rolls, rolled)}{plus((-penalty, 'exhaustion'))}"
            f" = {total} against DC {dc}: {'a success' if total >= dc else 'a failure'}."
        ),
    )
    return total >= dc


TO_SAVE = Judging(_roll, _reaches_dc)


@rule("5e.save_conditions", "game")
def fails_without_a_roll(creature: Creature, save: Attack) -> bool:
    """The stunned, paralyzed, petrified and unconscious fail Strength and Dexterity saves without a roll. On Dexterity
    saves the restrained have disadvantage, and the dodging have advantage. A creature's `advantage_on` and
    `disadvantage_on` may name an ability, `magic`, `concentration`, `death`, or a condition to avoid or end.
    """
    return save.save in ("str", "dex") and creature.has_condition(*HELPLESS)


def _named_in(kinds: frozenset[str], save: Attack) -> Iterator[str]:
    words = {save.save, *save.tags, *["magic"] * ("magical" in save.tags)}
    return (
        f"it has that {'against' if word not in ABILITY_NAMES else 'on'} {ABILITY_NAMES.get(word, word)}"
        for word in sorted(kinds)
        if word in words
    )


def _helping(creature: Creature, save: Attack) -> Iterator[str]:
    if save.save == "dex" and creature.has_condition("dodging"):
        yield "dodging"
    yield from _named_in(creature.advantage_on, save)


def _hindering(creature: Creature, save: Attack) -> Iterator[str]:
    if save.save == "dex" and creature.has_condition("restrained"):
        yield "restrained"
    if "heightened" in save.tags:
        yield f"{save.name} is heightened"
    yield from _named_in(creature.disadvantage_on, save)
