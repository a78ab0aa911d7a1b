"""Saving throws."""

from collections.abc import Iterable
from typing import Any

from thwack.engine import Table, count, plus, rule, stage
from thwack.systems._5e.conditions import HELPLESS
from thwack.systems._5e.creature import LEGENDARY_RESISTANCE, Creature
from thwack.systems._5e.d20 import Reasons, exhaustion_penalty, extra_shown, roll_d20, roll_extra
from thwack.systems._5e.fields import Attack, House
from thwack.systems._5e.kinds import ABILITY_NAMES


@rule("5e.save", "game")
def saving_throw(
    table: Table[House], creature: Creature, ability: str, dc: int, *, roll: str = "save", against: Iterable[str] = ()
) -> bool:
    """A save is a d20, the bonus in `saves` and `save_rolls`, and succeeds if it reaches the DC. A 1 or a 20 is
    nothing special. When an attack calls for a save, a failure counts as the hit. Its damage is rolled once, and each
    target makes its own save.
    """
    if fails_without_a_roll(table, creature, ability):
        return False
    face = roll_d20(table, roll, reasons_to_save(creature, ability, {roll, *against}))
    bonus, cover = creature.saves.get(ability, 0), creature.cover if ability == "dex" else 0
    penalty = exhaustion_penalty(table, creature)
    total = face + bonus + cover + roll_extra(table, "save_extra", creature.save_rolls) - penalty
    table.explain(
        "5e.save",
        lambda: (
            f"{ABILITY_NAMES[ability]} save {table.shown(roll)}{plus((bonus, ''), (cover, 'cover'))}"
            f"{extra_shown(table, 'save_extra', creature.save_rolls)}{plus((-penalty, 'exhaustion'))} = {total}"
            f" against DC {dc}: {'a success' if total >= dc else 'a failure'}."
        ),
    )
    return total >= dc


@rule("5e.save_conditions", "game")
def fails_without_a_roll(table: Table[House], creature: Creature, ability: str) -> bool:
    """The stunned, paralyzed, petrified and unconscious fail Strength and Dexterity saves without a roll. On Dexterity
    saves the restrained have disadvantage, and the dodging have advantage.
    """
    conditions = creature.conditions & HELPLESS if ability in ("str", "dex") else frozenset()
    table.explain(
        "5e.save_conditions",
        lambda: f"{creature.name} is {min(conditions)}, and fails the {ABILITY_NAMES[ability]} save without a roll.",
        when=conditions,
    )
    return bool(conditions)


@rule("5e.magic_resistance", "game", rulings="It does not help with `save_ends`.")
def reasons_to_save(creature: Creature, ability: str, against: set[str]) -> Reasons:
    """A creature with `magic_resistance` has advantage on saves against a `magical` attack and its rider. Its
    `advantage_on` gives the same for an ability, concentration or death, or to avoid or end a condition.
    """
    conditions = creature.conditions_from_effects if ability == "dex" else frozenset()
    advantage = ["magic resistance"] if "magic" in against and creature.magic_resistance else []
    advantage += [f"it has that on {word} saves" for word in sorted(creature.advantage_on & {ability, *against})]
    return Reasons(advantage + sorted(conditions & {"dodging"}), sorted(conditions & {"restrained"}))


@rule(
    "5e.legendary_resistance",
    "game",
    rulings="Thwack always spends it, on those saves alone. The game master can decline it with `unresisted`, even"
    " afterwards, or spend it on another save with the action `legendary_resistance`.",
)
@stage
def save_against(
    table: Table[House], target: Creature, attack: Attack, ability: str, dc: int, roll: str, harmless: bool
) -> tuple[bool, bool]:
    """When a creature with `legendary_resistance` fails a save against an attack or its rider, it spends one use and
    succeeds instead, unless the failure would do it no harm.

    Returns whether it succeeds, and whether that took a use.
    """
    inflicts = (attack.rider if roll == "rider" and attack.rider else attack).inflicts
    effect: Any = inflicts and table.house.defined_effects[inflicts]
    against = [
        *(effect.conditions if effect else ()),
        *["magic"] * ("magical" in attack.all_tags),
    ]
    saved = saving_throw(table, target, ability, dc, roll=roll, against=against)
    if not target.legendary_resistance or attack.unresisted or harmless or saved:
        return saved, False
    left = target.left_of(LEGENDARY_RESISTANCE)
    table.explain(
        "5e.legendary_resistance",
        lambda: f"{target.name} succeeds instead by legendary resistance, and has {count(left - 1, 'use')} left.",
        when=left > 0,
        ruling=True,
    )
    return left > 0, left > 0
