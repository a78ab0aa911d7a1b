"""The rules by which one creature harms or helps another, around those that its system supplies."""

from collections.abc import Iterator
from typing import Any, TypeVar

from thwack.engine.fields.damage import Damage, DamagePart
from thwack.engine.rules.actions import Attack, Called, CreatureAction, Outcome, Usable
from thwack.engine.rules.checks import words_in_stats
from thwack.engine.rules.creature import Creature
from thwack.engine.rules.effects import Effect
from thwack.engine.rules.putting_on import put_on
from thwack.engine.rules.system import System
from thwack.engine.rules.table import NOBODY, Identity, Table, higher, plus, spoken
from thwack.engine.turn import called_totals
from thwack.errors import RuleError

C = TypeVar("C", bound=Creature)

_NOT_CALLED = Called()


def resolve(table: Table[Any], attacker: Creature, attack: Attack, target: Creature) -> Outcome:
    """The game's own rule for an attack."""
    system: System = table.system
    if system.takes_called_totals or attack.common.called == _NOT_CALLED:
        return system.resolve(table, attacker, attack, target)
    return called_totals.resolve_as_called(table, attacker, attack, target)


def help_target(table: Table[Any], user: Creature, target: Creature, action: CreatureAction) -> Creature:
    if action.heal is not None:
        target = heal(table, target, action.roll_healing(table, user))
    if action.grants:
        target = put_on(table, target, action.grants, user)
    helped: Creature = action.help(table, user, target)
    return helped


def heal(table: Table[Any], target: C, amount: int) -> C:
    if target.is_dead:
        table.explain("turn.heal", lambda: f"{target.name} is past healing.")
        return target
    healing = table.system.actions_by_name["heal"]
    healed: C = healing.run(table, target, target, healing.options(amount=amount))
    return healed


class Hazard(Usable):
    """Stands where a moment has an attack. Of the words of an `if`, only its `type` is true of it."""

    name: str = "hazard"
    type: str | None = None


def roll_hazard(table: Table[Any], damage: Damage, rule: str) -> Iterator[tuple[int, str | None]]:
    """An amount and its type, if it has one. Damage of several types gives each part in turn."""
    for part in damage.by_type():
        yield _roll_part(table, part, rule), part.type


def _roll_part(table: Table[Any], part: DamagePart, rule: str) -> int:
    formula, amount = part.formula, higher(table.roll("damage", part.formula), 0)

    def explanation() -> str:
        rolled = f"{table.shown('damage')}{plus((formula.flat, ''))} = " if formula.count else ""
        return f"The hazard deals {rolled}{amount} {spoken(part.type) + ' ' if part.type else ''}damage."

    table.explain(rule, explanation)
    return amount


def hazard(table: Table[Any], target: Creature, system: System, damage: Damage) -> Creature:
    """Damage that no attack brings. It goes through the target's defences."""
    if system.hazard is None:
        suffer = _as_a_sure_hit if called_totals.declares_usual_names(system) else _direct_damage
        return suffer(table, target, system, damage)
    after: Creature = system.hazard(table, target, damage)
    return after


def _as_a_sure_hit(table: Table[Any], target: Creature, system: System, damage: Damage) -> Creature:
    # It has full pools, for a rule that also changes the attacker, as thorns do.
    pools = {name: field.out_of for name, field in target.stored.items() if field.out_of and target.has(field.out_of)}
    full = {key: vars(target)[most] for name, most in pools.items() for key in (name, most)}
    nobody = system.creature(name="the hazard", **full)
    for part in damage.parts:
        attack = called_totals.dealing(system.attack(name="hazard"), part)
        target = called_totals.resolve_as_a_hit(table, nobody, attack, target).target
    return target


def _direct_damage(table: Table[Any], target: Creature, system: System, damage: Damage) -> Creature:
    direct, singled_out = system.actions_by_name["damage"], dict(words_in_stats(target))
    for amount, type in roll_hazard(table, damage, "turn.hazard"):
        if type in singled_out:
            cause = f"{target.name}'s {singled_out[type]} has {type}, and {system.name} does not say how that meets"
            raise RuleError(f"{cause} damage that no attack brings. Give its System a `hazard` rule.")
        target = direct.run(table, target, target, direct.options(amount=amount))
    return target


def suffer_effect(table: Table[Any], bearer: Creature, name: str) -> Creature:
    """The `damage` of the effect, or the feature, of this name."""
    effect = _counting(bearer, name)
    if effect is None or effect.damage is None:
        return bearer
    table.explain("turn.effect", lambda: f"{effect.in_words.capitalize()} deals {effect.damage}.", secret=effect.secret)
    return hazard(table, bearer, table.system, effect.damage)


def harm_done_by(effect: str, before: Creature, after: Creature) -> tuple[Identity, int]:
    """The effect's first source, and the health that its bearer has lost."""
    active = before.effect_at(effect, 0)
    lost = higher(before.common.health()[0] - after.common.health()[0], 0)
    return NOBODY if active is None else active.source, lost


def suffer_healing(table: Table[Any], bearer: Creature, name: str) -> Creature:
    effect = _counting(bearer, name)
    return bearer if effect is None or effect.heal is None or effect.common.moments else heal_by(table, bearer, effect)


def _counting(bearer: Creature, name: str) -> Effect | None:
    if bearer.is_dead or (bearer.can_be_barred(name) and bearer.is_barred(name)):
        return None
    return bearer.held_features.get(name) or next((one for one, borne in bearer.effects_where(name) if borne), None)


def heal_by(table: Table[Any], bearer: C, effect: Effect) -> C:
    formula = effect.heal
    assert formula is not None
    amount = table.roll("heal", formula)

    def explanation() -> str:
        rolled = f"{table.shown('heal')}{plus((formula.flat, ''))} = " if formula.count else ""
        return f"{effect.in_words.capitalize()} heals {rolled}{amount}."

    table.explain("turn.effect", explanation, secret=effect.secret)
    return heal(table, bearer, higher(amount, 0))
