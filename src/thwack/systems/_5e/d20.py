"""What every d20 roll has in common; saving throws; and the roll for initiative."""

from collections.abc import Callable, Mapping
from functools import reduce
from operator import or_
from typing import Any, NamedTuple

from thwack.engine import (
    Formula,
    Judging,
    RollRequest,
    Table,
    Total,
    Twice,
    end_effects,
    higher,
    is_false,
    judge_save,
    plus,
    put_on,
    rule,
    spoken,
    stage,
    step,
)
from thwack.systems._5e.conditions import HELPLESS, having
from thwack.systems._5e.creature import Creature
from thwack.systems._5e.fields import Attack, House
from thwack.systems._5e.kinds import ABILITY_NAMES, ROLL_KIND

Reasons = Mapping[str, Any]
"""Each possible reason for advantage, or for disadvantage, and whether it holds."""

OTHER_ROLLS = ("rider", "concentration", "fortitude")
"""A save is the roll `save`, unless it has one of these tags."""


class Rolled(NamedTuple):
    """A d20 and the dice that go with it, before any bonus."""

    dice: int
    """With what features have added since."""
    face: int
    extra: int = 0
    has_extra_dice: bool = False


@rule("5e.advantage", "game")
@step
def weigh(table: Table[House], reasons: Callable[..., tuple[Reasons, Reasons]], *details: Any) -> tuple[bool, bool]:
    """With advantage, roll two d20s and keep the higher. With disadvantage, keep the lower. If there is any of both,
    they cancel.

    Returns whether the roll has advantage, and whether it has disadvantage.
    """
    both = reasons(*details)
    helped, hindered = (reduce(or_, some.values(), False) for some in both)

    def explanation() -> str:
        advantage, disadvantage = (", ".join(filter(some.get, some)) for some in both)
        if advantage and disadvantage:
            return f"Advantage ({advantage}) and disadvantage ({disadvantage}) cancel."
        return f"{'Advantage' if advantage else 'Disadvantage'}: {advantage or disadvantage}."

    table.explain("5e.advantage", explanation, when=helped | hindered)
    return (False, False) if helped == hindered else (bool(helped), not helped)


def being(creature: Creature, *conditions: str) -> dict[str, bool]:
    return {f"{creature.name} is {condition}": creature.has_condition(condition) for condition in conditions}


def why_helpless(creature: Creature, conditions: tuple[str, ...] = HELPLESS) -> str:
    return f"{creature.name} is {next(filter(creature.has_condition, conditions))}"


@step
def roll_d20(table: Table[House], name: str, die: Formula, advantage: bool, disadvantage: bool) -> int:
    roll: RollRequest[int] = Total(die)
    return table.roll(name, Twice(roll, better=bool(advantage)) if advantage or disadvantage else roll)


@rule("5e.exhaustion", "game")
def exhaustion_penalty(table: Table[House], creature: Creature) -> int:
    """Each level of exhaustion takes 2 off attack rolls, saves and initiative. The sixth level kills."""
    penalty = 2 * creature.exhaustion
    table.explain(
        "5e.exhaustion", lambda: f"{creature.name} has exhaustion {creature.exhaustion}: -{penalty}.", when=penalty
    )
    return penalty


@step
def with_extra_dice(table: Table[House], face: int, name: str, creature: Creature, stat: str) -> Rolled:
    """With what effects such as bless add to a d20."""
    formula: Formula = getattr(creature, stat)
    extra = table.roll(name, formula) if formula.count else formula.flat
    return Rolled(face + extra, face, extra, table.keeps_records and formula.count > 0)


def extra_shown(table: Table[House], name: str, creature: Creature, stat: str, rolled: Rolled) -> str:
    dice = f" + {table.shown(name)}".replace("+ -", "- ") if rolled.has_extra_dice else ""
    flat = getattr(creature, stat).flat if dice else rolled.extra
    auras = (one for one, holds in creature.in_force if holds and one.aura is not None and stat in one.add)
    added = rolled.dice - rolled.face - rolled.extra
    return dice + plus((flat, " and ".join(spoken(aura.name) for aura in auras)), (added, "more"))


def announce(table: Table[House], words: str, creature: Creature, stat: str, bonus: int) -> None:
    if table.keeps_records:
        extra: Formula = getattr(creature, stat)
        table.announce(words, None if extra.count else bonus + extra.flat - 2 * creature.exhaustion)


# Saving throws


@stage
def saving_throw(table: Table[House], creature: Creature, ability: str, dc: int, *words: str) -> tuple[Creature, bool]:
    """A save that no attack calls for. `words` say what it is against. Returns the creature, and whether it saves."""
    return _save(table, None, Attack(name="save", save=ability, dc=dc, tags=frozenset(words)), creature)[1:]


@stage
def save_against(table: Table[House], attacker: Creature, attack: Attack, target: Creature) -> tuple[Any, ...]:
    """Returns the attacker, the target, and whether it saves."""
    if attack.immunity and target.bears(attack.immunity):
        table.explain("5e.save", lambda: f"{target.name} has already withstood {attack.name}.")
        return attacker, target, True
    effect: Any = attack.inflicts and table.house.defined_effects[attack.inflicts]
    is_harmless = attack.damage is None and not attack.kills_up_to and bool(effect) and target.ignores(effect)
    words = {"from_attack", *(effect.conditions if effect else ()), *["harmless"] * bool(is_harmless)}
    attacker, target, saved = _save(table, attacker, attack.but(tags=attack.all_tags | words), target)
    if attack.immunity and saved:
        target = put_on(table, target, attack.immunity)
    return attacker, put_on(table, target, attack.if_saved, attacker) if attack.if_saved and saved else target, saved


def _save(table: Table[House], attacker: Any, save: Attack, creature: Creature) -> tuple[Any, Creature, bool]:
    attacker, creature, saved = judge_save(table, attacker, save, creature, Judging(_roll_save, _reaches_dc))
    return attacker, end_effects(table, creature, having("ends_on_save")), saved


def _roll_name(save: Attack) -> str:
    return next((name for name in OTHER_ROLLS if name in save.tags), "save")


def _bonus_and_cover(creature: Creature, save: Attack) -> tuple[int, int]:
    is_covered = save.save == "dex" and "ignores_cover" not in save.tags
    return creature.saves.get(save.save or "", 0), creature.cover if is_covered else 0


def _roll_save(table: Table[House], attacker: Any, save: Attack, creature: Creature) -> Rolled:
    if fails_without_a_roll(creature, save):
        return Rolled(0, 0)
    words = {save.save, *save.tags, *["magic"] * ("magical" in save.tags)}
    kinds = tuple(kind for kind in ROLL_KIND.choices if kind in words)
    advantage, disadvantage = weigh(table, on_a_save, creature, kinds, "heightened" in words)
    purpose = f"{ABILITY_NAMES[save.save or '']} save{' to keep concentrating' * ('concentration' in words)}"
    announce(table, purpose, creature, "save_rolls", sum(_bonus_and_cover(creature, save)))
    face = roll_d20(table, _roll_name(save), creature.d20, advantage, disadvantage)
    return with_extra_dice(table, face, "save_extra", creature, "save_rolls")


@rule("5e.save", "game")
def _reaches_dc(table: Table[House], attacker: Any, save: Attack, creature: Creature, rolled: Rolled) -> bool:
    """A save is a d20, the bonus in `saves` and `save_rolls`, and succeeds if it reaches the DC. A 1 or a 20 is
    nothing special. A total is never below the creature's `least_saves`. When an attack calls for a save, a failure
    counts as the hit. Its damage is rolled once, and each target makes its own save.
    """
    ability, dc = ABILITY_NAMES[save.save or ""], save.dc or 0
    if fails_without_a_roll(creature, save):
        table.explain(
            "5e.save_conditions", lambda: f"{why_helpless(creature)}, and fails the {ability} save without a roll."
        )
        return False
    (bonus, cover), penalty = _bonus_and_cover(creature, save), exhaustion_penalty(table, creature)
    total, least = rolled.dice + bonus + cover - penalty, creature.least_saves.get(save.save or "")
    counted = total if least is None else higher(total, least)
    table.explain(
        "5e.save",
        lambda: (
            f"{ability} save {table.shown(_roll_name(save))}{plus((bonus, ''), (cover, 'cover'))}"
            f"{extra_shown(table, 'save_extra', creature, 'save_rolls', rolled)}{plus((-penalty, 'exhaustion'))}"
            f" = {total}{f', raised to {counted},' * (counted > total)} against DC {dc}: {verdict(counted >= dc)}."
        ),
    )
    return counted >= dc


def verdict(succeeds: bool) -> str:
    return "a success" if succeeds else "a failure"


@rule("5e.save_conditions", "game")
def fails_without_a_roll(creature: Creature, save: Attack) -> bool:
    """The stunned, paralyzed, petrified and unconscious fail Strength and Dexterity saves without a roll. On Dexterity
    saves the restrained have disadvantage, and the dodging have advantage. A creature's `advantage_on` and
    `disadvantage_on` may name an ability, `magic`, `concentration`, `death`, or a condition to avoid or end.
    """
    return save.save in ("str", "dex") and creature.has_condition(*HELPLESS)


def on_a_save(creature: Creature, kinds: tuple[str, ...], is_heightened: bool) -> tuple[Reasons, Reasons]:
    helping = {"dodging": "dex" in kinds and creature.has_condition("dodging")}
    helping["danger sense"] = "dex" in kinds and creature.danger_sense and is_false(creature.loses_action)
    hindering = {"restrained": "dex" in kinds and creature.has_condition("restrained"), "heightened": is_heightened}
    return helping | named_in(creature.advantage_on, kinds), hindering | named_in(creature.disadvantage_on, kinds)


def named_in(own: frozenset[str], kinds: tuple[str, ...]) -> dict[str, bool]:
    reasons = (f"on {ABILITY_NAMES[kind]}" if kind in ABILITY_NAMES else f"against {kind}" for kind in kinds)
    return {f"it has that {reason}": kind in own for kind, reason in zip(kinds, reasons, strict=True)}


@rule("5e.initiative", "game")
def roll_initiative(table: Table[House], creature: Creature, formula: Formula) -> int:
    """Initiative is a d20 and the stat block's bonus. The invisible have advantage. The surprised and the
    incapacitated have disadvantage, and being surprised does nothing else.
    """
    die = creature.d20 if formula.plain == ((1, 20),) else formula.dice
    face = roll_d20(table, "initiative", die, *weigh(table, _on_initiative, creature))
    penalty = exhaustion_penalty(table, creature)
    total, added = face + formula.flat - penalty, ((formula.flat, ""), (-penalty, "exhaustion"))
    table.explain("5e.initiative", lambda: f"Initiative {table.shown('initiative')}{plus(*added)} = {total}.")
    return total


def _on_initiative(creature: Creature) -> tuple[Reasons, Reasons]:
    helping = {"invisible": creature.has_condition("invisible"), "quick to act": "initiative" in creature.advantage_on}
    hindering = {"incapacitated": creature.has_condition("incapacitated"), "surprised": creature.bears("surprised")}
    return helping, hindering | {"slow to act": "initiative" in creature.disadvantage_on}
