"""The rules by which one creature harms or helps another, around those that its system supplies."""

from typing import Any

from thwack.engine.fields.damage import Damage
from thwack.engine.rules.actions import Attack, Called, CreatureAction
from thwack.engine.rules.bearing import put_on
from thwack.engine.rules.creature import Creature
from thwack.engine.rules.hazards import roll_hazard
from thwack.engine.rules.labels import check_labels, words_in_stats
from thwack.engine.rules.outcome import Outcome
from thwack.engine.rules.system import System
from thwack.engine.rules.table import Table, higher
from thwack.engine.rules.wording import plus, spoken
from thwack.engine.turn import called_totals
from thwack.errors import RuleError

_NOT_CALLED = Called()


def strike(table: Table[Any], system: System, attacker: Creature, attack: Attack, target: Creature) -> Outcome:
    """One attack on one target, and the effect that it inflicts."""
    attack = attack.for_target(target)
    if attacker.active_effects:
        attack = attacker.as_affected(attack)
    check_labels(attack, target)
    if attack.common.called == _NOT_CALLED or system.takes_called_totals:
        outcome = system.resolve(table, attacker, attack, target)
    else:
        outcome = called_totals.resolve_as_called(table, system, attacker, attack, target)
    if (effect := attack.common.inflicts) and outcome.leaves_its_effect() and not outcome.target.out:
        inflicted = attack.as_inflicted(table.house.defined_effects[effect])
        return outcome.but(target=put_on(table, outcome.target, inflicted, attacker))
    return outcome


def help_target(
    table: Table[Any], user: Creature, target: Creature, system: System, action: CreatureAction
) -> Creature:
    if action.heal is not None:
        target = heal(table, target, system, action.roll_healing(table, user))
    if action.grants:
        target = put_on(table, target, action.grants, user)
    helped: Creature = action.help(table, user, target)
    return helped


def heal(table: Table[Any], target: Creature, system: System, amount: int) -> Creature:
    if target.is_dead:
        table.explain("turn.heal", lambda: f"{target.name} is past healing.")
        return target
    healing = system.actions_by_name["heal"]
    return healing.run(table, target, target, healing.options(amount=amount))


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
        target = called_totals.resolve_with_total(table, system, nobody, attack, target).target
    return target


def _direct_damage(table: Table[Any], target: Creature, system: System, damage: Damage) -> Creature:
    direct, singled_out = system.actions_by_name["damage"], dict(words_in_stats(target))
    for amount, type in roll_hazard(table, damage, "turn.hazard"):
        if type in singled_out:
            cause = f"{target.name}'s {singled_out[type]} has {type}, and {system.name} does not say how that meets"
            raise RuleError(f"{cause} damage that no attack brings. Give its System a `hazard` rule.")
        target = direct.run(table, target, target, direct.options(amount=amount))
    return target


def suffer_effect(table: Table[Any], bearer: Creature, system: System, name: str) -> Creature:
    effect = bearer.active_effects[name].effect
    if effect.damage is None or bearer.is_dead:
        return bearer
    table.explain("turn.effect", lambda: f"{spoken(name).capitalize()} deals {effect.damage}.", secret=effect.secret)
    return hazard(table, bearer, system, effect.damage)


def suffer_healing(table: Table[Any], bearer: Creature, system: System, name: str) -> Creature:
    effect = bearer.active_effects[name].effect
    if (formula := effect.heal) is None or bearer.is_dead:
        return bearer
    amount = table.roll("heal", formula)

    def explanation() -> str:
        rolled = f"{table.shown('heal')}{plus((formula.flat, ''))} = " if formula.count else ""
        return f"{spoken(name).capitalize()} heals {rolled}{amount}."

    table.explain("turn.effect", explanation, secret=effect.secret)
    return heal(table, bearer, system, higher(amount, 0))
