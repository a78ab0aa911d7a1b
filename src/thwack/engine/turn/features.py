"""Which features a creature has, whether it can use one, and what that takes. An effect that it bears counts as one."""

from collections.abc import Callable, Iterable
from functools import lru_cache
from typing import Any, TypeVar

from thwack.engine.rules.actions import Attack
from thwack.engine.rules.conditions import AnyOf
from thwack.engine.rules.creature import MARK, Creature
from thwack.engine.rules.effects import Effect
from thwack.engine.rules.moments import MOMENTS
from thwack.engine.rules.system import System
from thwack.engine.rules.table import Table, is_false, step
from thwack.engine.rules.tactics import read_tactic
from thwack.engine.turn.conditions import Situation, any_holds
from thwack.engine.turn.limits import after_use, is_available, limits_of, once_key, use_of
from thwack.engine.turn.scene import Tactics
from thwack.engine.turn.status import CreatureStatus

C = TypeVar("C", bound=Creature)

WAITING, UNDER_WAY = 1, 2
"""How far a feature has got with what it leaves for the turn to do."""
IN_DEBT = f"{MARK}debts"
FREE: dict[str, Any] = {"cost": "free", "spends": {}, "uses": None, "recharge": None, "once": None, "needs": None}


def features_of(creature: Creature, which: Callable[[Effect], object]) -> list[tuple[Effect, Any]]:
    """Each feature and effect that passes a test, and whether it counts now."""
    held = [(feature, True) for feature in creature.held_features.values() if which(feature)]
    return [(feature, borne & _works(creature, feature)) for feature, borne in held + creature.effects_where(which)]


def _works(owner: Creature, feature: Effect) -> Any:
    works = is_false(owner.can_be_barred(feature.name) and owner.is_barred(feature.name))
    return works & can_afford(owner, feature) if feature.serves_allies else works


def can_afford(owner: Creature, feature: Effect) -> Any:
    """As `can_pay`, for when it is another's turn and moment."""
    can = owner.can_react if feature.common.cost == "reaction" else owner.common.can_act
    for key, amount, most, _ in limits_of(owner, feature, with_cost=False):
        can = can & (owner.used_up.get(key, 0) <= most - amount)
    if feature.common.once == "round":
        can = can & (owner.used_up.get(once_key(feature), 0) == 0)
    return can & owner.bears(needs) if (needs := feature.common.needs) else can


def with_features_named_for_it(table: Table[Any], creature: C) -> C:
    """For one attack, it has those of its game's `features_for_anyone` that someone has named."""
    wanted = (name for name in table.system.features_for_anyone if (creature.name, name) in table.around.named_features)
    lent = {name: table.house.defined_features.get(name) or table.system.feature_named(name) for name in wanted}
    return creature.but(held_features=lent | {**creature.held_features}) if lent else creature


def is_an_aura(feature: Effect) -> bool:
    """Whether it changes the stats of those around its bearer, or can be used for them."""
    return feature.common.aura is not None and (feature.serves_allies or not feature.common.moments)


def without_overlaps(auras: Iterable[tuple[Effect, Any]]) -> list[tuple[Effect, Any]]:
    """Each aura, and whether it counts. Of those with one name that reach a creature, only the strongest does."""
    reaching: dict[tuple[str, int, str], tuple[Effect, Any]] = {}
    for aura, reaches in auras:
        strength = sum(abs(amount) for amount in aura.add.values() if isinstance(amount, int))
        key = (aura.name, -strength, repr((aura.set, aura.add, aura.common.against, aura.common.only_if)))
        first, so_far = reaching.get(key, (aura, False))
        reaching[key] = first, so_far | reaches
    counted: dict[str, Any] = {}
    each = []
    for key in sorted(reaching):
        aura, reaches = reaching[key]
        each.append((aura, reaches & is_false(counted.get(aura.name, False))))
        counted[aura.name] = counted.get(aura.name, False) | reaches
    return each


def is_for_others(feature: Effect) -> bool:
    return is_an_aura(feature) or any(MOMENTS[moment].of == "foe" for moment in feature.common.moments)


def features_at(creature: Creature, moment: str) -> list[tuple[Effect, Any]]:
    """Free ones first, and then as listed."""
    found = features_of(creature, lambda feature: moment in feature.common.moments)
    return found and sorted(found, key=lambda each: each[0].common.cost != "free")


def can_pay(table: Table[Any], owner: Creature, feature: Effect, *, is_attacking: bool) -> Any:
    status, cost = CreatureStatus(table.around, owner), feature.common.cost
    can = is_available(status, use_of(owner, feature, table.house.defined_effects), by_tactics=True)
    if cost == "reaction":
        return can & owner.can_react
    if cost != "free":
        # At the table, an attack may be entered out of turn.
        return can & status.able & (is_attacking or status.has_turn) & is_false(owner.has_paid(cost))
    return can


def paying_for(table: Table[Any], owner: C, feature: Effect) -> C:
    used = after_use(CreatureStatus(table.around, owner), use_of(owner, feature, table.house.defined_effects))
    return owner.but(used_up={**owner.used_up, **used}) if used else owner


def waits_for_the_turn(feature: Effect, moment: str) -> bool:
    """Whether its attacks need more than the two creatures of its moment, so that the turn must make them."""
    common = feature.common
    is_wide = common.aura is not None or "shape" in common.attack or "targets" in common.attack
    return bool(common.does or (common.attack and (is_wide or MOMENTS[moment].aims_by_tactics)))


def waiting_key(feature: Effect, moment: str) -> str:
    return f"{MARK}{'afresh' if MOMENTS[moment].aims_by_tactics else 'answer'}_{feature.uses_key}"


def waiting_keys(feature: Effect) -> dict[str, str]:
    """The entries of `used_up` by which it asks the turn for its attacks, each with a moment that it stands for."""
    moments = feature.common.moments
    return {waiting_key(feature, moment): moment for moment in moments if waits_for_the_turn(feature, moment)}


def attack_of(system: System, feature: Effect) -> Attack:
    common = feature.common
    fields = dict(common.attack)
    if common.aura is not None:
        fields = {"shape": f"emanation {max(common.aura, 1)}", "spares_allies": True, **fields}
        fields.setdefault("targets", 200)
    import json  # Most attacks meet no such feature, and start sooner without it.

    kind: Any = system.attack
    return _attack(kind, feature.name, json.dumps(fields, default=str), common.cost == "reaction")


@lru_cache(maxsize=1024)
def _attack(kind: Any, name: str, fields: str, by_reaction: bool) -> Attack:
    import json

    attack: Attack = kind.parse(json.loads(fields), name=name)
    return attack.but(by_feature=True, by_reaction=by_reaction)


def is_chosen_by(tactics: Tactics, feature: Effect, situation: Situation) -> Any:
    """When Thwack plays, a feature is used whenever it can be, unless the tactics hold it back."""
    ways = tactics.held_back.get(feature.name)
    return not feature.common.by_hand if ways is None else any_holds(ways, situation)


def held_back_by(creature: Creature) -> dict[str, AnyOf]:
    """The features that a creature's own tactics name, each with the conditions on which it is used."""
    held: dict[str, AnyOf] = {}
    for text in creature.common.tactics or () if creature.held_features else ():
        tactic = read_tactic(text, creature.nameable_in_tactics())
        if isinstance(tactic.action, Effect):
            texts, ways = held.get(tactic.action.name, AnyOf((), ()))
            held[tactic.action.name] = AnyOf((*texts, tactic.text), (*ways, tactic.conditions))
    return held


# A feature with an `aura` and a moment is used for allies. A rule changes only its two creatures, so the ally uses a
# free copy and notes the debt, and the turn has it paid.


def debt_key(feature: Effect) -> str:
    return f"{MARK}debt_{feature.uses_key}"


def lent_to(table: Table[Any], owner: Creature, moment: str, attack: Any) -> list[tuple[Effect, Any]]:
    """Not against several targets, since they are all judged before anyone pays."""
    if not table.around.has_auras or (attack is not None and (attack.common.targets > 1 or attack.common.shape)):
        return []
    return [
        (aura.but(**FREE, optional=True, is_lent=True), reaches)
        for aura, reaches in table.around.auras_on(owner)
        if moment in aura.common.when and aura.name not in owner.held_features
    ]


def owing_for(owner: C, feature: Effect) -> C:
    return owner.but(used_up={**owner.used_up, debt_key(feature): 1, IN_DEBT: 1})


def pay_debts(table: Table[Any], debtor: Creature, ally: Creature) -> tuple[Creature, Creature]:
    for feature in ally.held_features.values():
        if feature.serves_allies:
            debtor, ally = _pay(table, debtor, ally, feature)
    return debtor, ally


@step
def _pay(table: Table[Any], debtor: Creature, ally: Creature, feature: Effect) -> tuple[Creature, Creature]:
    if (debtor.used_up.get(debt_key(feature), 0) > 0) & can_afford(ally, feature):
        return debtor.but(used_up={**debtor.used_up, debt_key(feature): 0}), paying_for(table, ally, feature)
    return debtor, ally
