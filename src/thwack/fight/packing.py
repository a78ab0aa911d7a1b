"""Records as a fight stores them: every value exactly as it is, defaults and internal fields included.

A roster's form would not do. Reading one checks ranges and settles fields by today's rules, and a fight must
reopen as it was left.
"""

import json
from collections.abc import Mapping
from functools import lru_cache
from typing import Any, TypeVar

from thwack.engine import Creature, Record, System
from thwack.engine.rules.effects import ActiveEffect
from thwack.engine.rules.feature_checks import features_held_by
from thwack.errors import FightError

R = TypeVar("R", bound=Record)
_as_json = json.JSONEncoder(check_circular=False).encode


def pack(record: Record) -> dict[str, Any]:
    """The fields that every system has are left out at their defaults, which most creatures keep."""
    values = vars(record)
    return {
        name: field.dump(values[name])
        for name, field in record.stored.items()
        if name in values and not (field.in_every_system and values[name] == field.default)
    }


def unpack(kind: type[R], packed: Mapping[str, Any], **fixed: Any) -> R:
    packed = kind.from_older_store(packed)
    if unknown := packed.keys() - kind.stored.keys():
        raise FightError(f"This fight stores the field {min(unknown)!r}, which its system does not have here.")
    values = {name: None if value is None else kind.stored[name].kind.restore(value) for name, value in packed.items()}
    return kind(**values, **fixed)


def unpack_part(kind: Any, name: str, packed: Mapping[str, Any]) -> Any:
    """A creature is stored whole at each change, but its attacks, actions and features seldom differ."""
    return _part_in(kind, name, _as_json(packed))


@lru_cache(maxsize=4096)
def _part_in(kind: type[Record], name: str, text: str) -> Record:
    return unpack(kind, json.loads(text), name=name)


def pack_creature(creature: Creature) -> dict[str, Any]:
    parts = {
        "actions": {name: pack(action) for name, action in creature.roster_actions.items()},
        "features": {name: pack(feature) for name, feature in creature.held_features.items()},
        "effects": {name: _pack_active(active) for name, active in creature.active_effects.items()},
    }
    attacks = {name: pack(attack) for name, attack in creature.attacks.items()}
    packed = {"name": creature.name, "fields": pack(creature.as_stored()), "attacks": attacks}
    return packed | {name: part for name, part in parts.items() if part}


def unpack_creature(system: System, packed: Mapping[str, Any]) -> Creature:
    attacks = {name: unpack_part(system.attack, name, attack) for name, attack in packed["attacks"].items()}
    actions = {name: unpack_part(system.creature_action, name, one) for name, one in packed.get("actions", {}).items()}
    creature = unpack(system.creature, packed["fields"], name=packed["name"], attacks=attacks, roster_actions=actions)
    effects = {name: _unpack_active(system, name, active) for name, active in packed.get("effects", {}).items()}
    # A creature that was stored before it had features gains those that follow from its stats.
    features = {name: unpack_part(system.effect, name, one) for name, one in packed.get("features", {}).items()}
    if features := features or features_held_by(system, system.house(), creature):
        creature = creature.but(held_features=features)
    return creature.bearing(effects) if effects or features else creature


def _pack_active(active: ActiveEffect) -> dict[str, Any]:
    effect, clock, source, others = active
    packed = {"fields": pack(effect), "adjustments": effect.adjustments, "clock": clock, "source": source}
    return packed | {"others": list(map(_pack_active, others))} if others else packed


def _unpack_active(system: System, name: str, packed: Mapping[str, Any]) -> ActiveEffect:
    effect = unpack_part(system.effect, name, packed["fields"])
    effect = effect if packed["adjustments"] is None else effect.but(adjustments=packed["adjustments"])
    others = tuple(_unpack_active(system, name, other) for other in packed.get("others", ()))
    return ActiveEffect(effect, packed["clock"], packed["source"], others)
