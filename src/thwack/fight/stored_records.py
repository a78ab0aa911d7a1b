"""Records as a fight stores them, and taking back a change to one.

Every value is kept exactly as it is, defaults and internal fields included. A roster's form would not do: reading one
checks ranges and settles fields by today's rules, and a fight must reopen as it was left.
"""

from collections import deque
from collections.abc import Callable, Mapping
from functools import lru_cache
from typing import Any, TypeVar, cast

from thwack.engine import Creature, House, Record, System
from thwack.engine.rules.checks import features_held_by
from thwack.engine.rules.effects import ActiveEffect
from thwack.errors import FightError

T = TypeVar("T")
R = TypeVar("R", bound=Record)


def pack(record: Record) -> dict[str, Any]:
    """The fields that every system has are left out at their defaults, which most creatures keep."""
    values = vars(record)
    return {
        name: field.dump(values[name])
        for name, field in record.stored.items()
        if name in values and not (field.in_every_system and values[name] == field.default)
    }


def unpack(kind: type[R], packed: Mapping[str, Any], **fixed: Any) -> R:
    packed, stored = kind.from_older_store(packed), kind.stored
    if unknown := packed.keys() - stored.keys():
        raise FightError(f"This fight stores the field {min(unknown)!r}, which its system does not have here.")
    values = {name: None if value is None else stored[name].kind.restore(value) for name, value in packed.items()}
    return kind(**values, **fixed)


@lru_cache(maxsize=4096)
def _lately(kind: Any, name: str) -> deque[tuple[Any, Any]]:
    """The last few things of this name that were unpacked. From one command to the next, most are the same."""
    return deque(maxlen=8)


def _unpacked_once(kind: Any, name: str, packed: Any, make: Callable[[], T]) -> T:
    for known, made in tuple(lately := _lately(kind, name)):
        if known == packed:
            return cast(T, made)
    lately.appendleft((packed, new := make()))
    return new


def _pack_part(part: Any) -> Any:
    kind: Any = type(part)
    return next((packed for packed, made in tuple(_lately(kind, part.name)) if made is part), None) or pack(part)


def _unpack_part(kind: type[R], name: str, packed: Mapping[str, Any]) -> Any:
    return _unpacked_once(kind, name, packed, lambda: unpack(kind, packed, name=name))


def _pack_parts(parts: Mapping[str, Any]) -> dict[str, Any]:
    return {name: _pack_part(part) for name, part in parts.items()}


def _unpack_parts(kind: type[Record], packed: Mapping[str, Any] | None) -> dict[str, Any]:
    return {name: _unpack_part(kind, name, part) for name, part in packed.items()} if packed else {}


def pack_house(system: System, house: House) -> dict[str, Any]:
    """The house rules, and the effects and features that the roster defines."""
    own = {name: one for name, one in house.defined_effects.items() if system.effects_by_name.get(name) != one}
    return {"house": pack(house), "effects": _pack_parts(own), "features": _pack_parts(house.defined_features) or None}


def unpack_house(system: System, read: Callable[[str], Any]) -> House:
    house, effects, features = packed = [read(key) for key in ("house", "effects", "features")]

    def make() -> House:
        own, defined_features = (_unpack_parts(system.effect, parts) for parts in (effects, features))
        defined_effects = {**system.effects_by_name, **own}
        return unpack(system.house, house, defined_effects=defined_effects, defined_features=defined_features)

    return _unpacked_once(system, "", packed, make)


def pack_creature(creature: Creature) -> dict[str, Any]:
    parts = {
        "actions": _pack_parts(creature.roster_actions),
        "features": _pack_parts(creature.held_features),
        "effects": {name: _pack_active(active) for name, active in creature.active_effects.items()},
    }
    packed = {"name": creature.name, "fields": pack(creature.as_stored()), "attacks": _pack_parts(creature.attacks)}
    return packed | {name: part for name, part in parts.items() if part}


def unpack_creature(system: System, packed: Mapping[str, Any]) -> Creature:
    return _unpacked_once(system, packed["name"], packed, lambda: _creature_from(system, packed))


def _creature_from(system: System, packed: Mapping[str, Any]) -> Creature:
    attacks = _unpack_parts(system.attack, packed["attacks"])
    actions = _unpack_parts(system.creature_action, packed.get("actions"))
    creature = unpack(system.creature, packed["fields"], name=packed["name"], attacks=attacks, roster_actions=actions)
    effects = {name: _unpack_active(system, name, active) for name, active in packed.get("effects", {}).items()}
    # A creature that was stored before it had features gains those that follow from its stats.
    features = _unpack_parts(system.effect, packed.get("features"))
    if features := features or features_held_by(system, system.house(), creature):
        creature = creature.but(held_features=features)
    return creature.with_effects(effects) if effects or features else creature


def _pack_active(active: ActiveEffect) -> dict[str, Any]:
    effect, clock, source, others = active
    packed = {"fields": _pack_part(effect), "adjustments": effect.adjustments, "clock": clock, "source": source}
    return packed | {"others": list(map(_pack_active, others))} if others else packed


def _unpack_active(system: System, name: str, packed: Mapping[str, Any]) -> ActiveEffect:
    effect = _unpack_part(system.effect, name, packed["fields"])
    effect = effect if packed["adjustments"] is None else effect.but(adjustments=packed["adjustments"])
    others = tuple(_unpack_active(system, name, other) for other in packed.get("others", ()))
    return ActiveEffect(effect, packed["clock"], packed["source"], others)


Differences = dict[str, Any]
"""By key: the values before and after as a list of two, or the `Differences` within a table."""
_MERGED_BY_KEY = ("fields", "attacks", "actions", "features", "effects", "used_up")


def packed_differences(before: Creature, after: Creature) -> Differences:
    return _differences(pack_creature(before), pack_creature(after))


def taken_back(system: System, now: Creature, differences: Differences, *, moves_numbers: bool = False) -> Creature:
    """Without an earlier change. A value that has changed again since stays, unless it is a number that moves back."""
    return _creature_from(system, _undone(pack_creature(now), differences, moves_numbers=moves_numbers))


def _differences(before: Mapping[str, Any], after: Mapping[str, Any]) -> Differences:
    found: Differences = {}
    for key in {**before, **after}:
        was, now = before.get(key), after.get(key)
        if was != now:
            are_tables = isinstance(was or {}, dict) and isinstance(now or {}, dict) and key in _MERGED_BY_KEY
            found[key] = _differences(was or {}, now or {}) if are_tables else [was, now]
    return found


def _undone(now: Mapping[str, Any], differences: Differences, *, moves_numbers: bool) -> dict[str, Any]:
    undone = dict(now)
    for key, difference in differences.items():
        value: Any = now.get(key)
        if isinstance(difference, dict):
            undone[key] = _undone(value or {}, difference, moves_numbers=moves_numbers)
        elif value == difference[1] and difference[0] is None:
            del undone[key]
        elif value == difference[1]:
            undone[key] = difference[0]
        elif moves_numbers and all(type(number) is int for number in (value, *difference)):
            undone[key] = max(value + difference[0] - difference[1], min(value, *difference, 0))
    return undone
