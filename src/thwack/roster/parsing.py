"""Turning a table shaped like a roster file into checked creatures."""

from collections.abc import Callable, Mapping
from typing import Any, TypeVar

from thwack.engine import Creature, House, System, Text
from thwack.engine.kinds import fold, inside, quoted
from thwack.errors import FieldError, nearest
from thwack.systems import find_system, system_names

T = TypeVar("T")

SECTIONS = ("system", "house", "creatures")
MOST_CREATURES = 20_000
MOST_ATTACKS = 200


def parse_roster(table: object) -> tuple[System, House, dict[str, Creature]]:
    sections: dict[str, Any] = {}
    for key, value in _table(table, "system, house and creatures").items():
        if key == "$schema":  # Editors look here for the JSON Schema.
            continue
        if fold(key) not in SECTIONS:
            raise FieldError(f"A roster has no section {quoted(key)}. {nearest(str(key), SECTIONS)}")
        if fold(key) in sections:
            raise FieldError("It is given twice.", (fold(key),))
        sections[fold(key)] = value
    if "system" not in sections:
        raise FieldError(f'It needs a first line such as system = "NAME". {nearest("", system_names())}')
    with inside("system"):
        system = find_system(sections["system"])
    with inside("house"):
        house = system.house.parse(sections.get("house", {}))
    with inside("creatures"):
        creatures = _by_name(
            sections.get("creatures", {}),
            lambda name, given: parse_creature(system, name, given),
            MOST_CREATURES,
        )
    return system, house, creatures


def parse_creature(system: System, name: str, given: object) -> Creature:
    """One creature and its attacks, from a table shaped like `Creature.to_dict()`."""
    fields = dict(_table(given, "fields"))
    keys = [key for key in fields if fold(key) in ("attacks", "attack")]
    if len(keys) > 1 or (keys and fold(keys[0]) == "attack" and "attack" not in system.creature.fields):
        raise FieldError("Put all of a creature's attacks under the one key 'attacks'.", (keys[-1],))
    with inside("attacks"):
        listed = fields.pop(keys[0]) if keys and fold(keys[0]) == "attacks" else {}
        attacks = _by_name(listed, lambda name, given: system.attack.parse(given, name=name), MOST_ATTACKS)
    return system.creature.parse(fields, name=name, attacks=attacks)


def _by_name(given: object, parse: Callable[[str, object], T], most: int) -> dict[str, T]:
    table = _table(given, "names")
    if len(table) > most:
        raise FieldError(f"There are {len(table):,}, and the limit is {most:,}.")
    parsed: dict[str, T] = {}
    seen: dict[str, str] = {}
    for written, value in table.items():
        name = Text().parse(written)
        if fold(name) in seen:
            raise FieldError(f"{seen[fold(name)]!r} and {name!r} count as the same name. Rename one.")
        seen[fold(name)] = name
        with inside(name):
            parsed[name] = parse(name, value)
    return parsed


def _table(given: object, of: str) -> Mapping[Any, Any]:
    if not isinstance(given, Mapping):
        raise FieldError(f"It must be a table of {of}, not {quoted(given)}.")
    return given
