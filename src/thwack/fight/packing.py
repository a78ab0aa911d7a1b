"""Records as a fight stores them: every value exactly as it is, defaults and internal fields included.

A roster's form would not do. Reading one checks ranges and settles fields by today's rules, and a fight must
reopen as it was left.
"""

from collections.abc import Mapping
from typing import Any, TypeVar

from thwack.engine import Creature, Kind, Record, System, TableOf, Whole
from thwack.errors import FightError

R = TypeVar("R", bound=Record)


def pack(record: Record) -> dict[str, Any]:
    values = vars(record)
    return {name: field.dump(values[name]) for name, field in record.stored.items() if name in values}


def unpack(kind: type[R], packed: Mapping[str, Any], **fixed: Any) -> R:
    if unknown := packed.keys() - kind.stored.keys():
        raise FightError(f"This fight stores the field {min(unknown)!r}, which its system does not have here.")
    return kind(**{name: _value(kind.stored[name].kind, value) for name, value in packed.items()}, **fixed)


def pack_creature(creature: Creature) -> dict[str, Any]:
    attacks = {name: pack(attack) for name, attack in creature.attacks.items()}
    return {"name": creature.name, "fields": pack(creature), "attacks": attacks}


def unpack_creature(system: System, packed: Mapping[str, Any]) -> Creature:
    attacks = {name: unpack(system.attack, attack, name=name) for name, attack in packed["attacks"].items()}
    return unpack(system.creature, packed["fields"], name=packed["name"], attacks=attacks)


def _value(kind: Kind, packed: Any) -> Any:
    # A rule's arithmetic may leave the range that users are held to.
    if packed is None or (isinstance(packed, int) and isinstance(kind, Whole)):
        return packed
    if isinstance(kind, TableOf):
        return {kind.key.parse(key): _value(kind.value, value) for key, value in packed.items()}
    return kind.parse(packed)
