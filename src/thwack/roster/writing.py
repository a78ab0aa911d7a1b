"""Writing a roster to a file that `load` reads back: TOML, JSON or CSV."""

import os
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

from thwack.display.sheet import BYTE_ORDER_MARK
from thwack.engine import Creature, System
from thwack.engine.fields.refusing import inside
from thwack.errors import FieldError, RosterError, ThwackError, nearest
from thwack.roster import Roster
from thwack.roster.creatures import parse_creature
from thwack.saving import write_file


def roster_text(roster: Roster, ending: str = ".toml") -> str:
    """The roster as a file with that ending holds it, without the values that go without saying."""
    if ending.lower() not in WRITERS:
        raise RosterError(f"A roster cannot be written as {ending!r}. {nearest('', WRITERS)}")
    table: dict[str, Any] = {"system": roster.system.name}
    if house := roster.house.to_dict(defaults=False):
        table["house"] = house
    if roster.house.ground:
        table["field"] = roster.house.ground.to_dict(defaults=False)
    if effects := roster.own_effects():
        table["effects"] = effects
    if features := roster.own_features():
        table["features"] = features
    table["creatures"] = {name: briefly(roster.system, creature) for name, creature in roster.creatures.items()}
    return WRITERS[ending.lower()](roster.system, table)


def file_content(roster: Roster, ending: str) -> bytes:
    return (BYTE_ORDER_MARK * (ending == ".csv") + roster_text(roster, ending)).encode()


def table_text(table: dict[str, Any]) -> str:
    """A table that is shaped like a roster file, as TOML."""
    import tomli_w

    return tomli_w.dumps(table, multiline_strings=True)


def write_roster(roster: Roster, path: str | os.PathLike[str], *, replace: bool = False) -> None:
    """Save a roster in the format that the path's ending names."""
    content = file_content(roster, Path(path).suffix.lower() or ".toml")
    try:
        write_file(path, content, replace=replace)
    except ThwackError as error:
        raise RosterError(str(error)) from None


def briefly(system: System, creature: Creature) -> dict[str, Any]:
    table = creature.to_dict(defaults=False)
    with inside(creature.name):  # A fight can leave a number outside the range that a roster allows.
        whole = parse_creature(system, creature.name, table)

    def unless_changed(shorter: dict[str, Any]) -> dict[str, Any]:
        with suppress(FieldError):
            if parse_creature(system, creature.name, shorter) == whole:
                return shorter
        return table

    for name in [name for name, field in creature.fields.items() if (field.derive or field.out_of) and name in table]:
        table = unless_changed({key: value for key, value in table.items() if key != name})
        # A condition that follows from its numbers would be refused once someone edited those.
        for item in table[name] if isinstance(table.get(name), list) else ():
            table = unless_changed(table | {name: [other for other in table[name] if other != item]})
    return table


def _toml(system: System, table: dict[str, Any]) -> str:
    return table_text(table)


def _json(system: System, table: dict[str, Any]) -> str:
    import json

    return json.dumps(table, indent=2, ensure_ascii=False) + "\n"


def _csv(system: System, table: dict[str, Any]) -> str:
    from thwack.roster.sheet_writing import sheet_text

    return sheet_text(system, table)


WRITERS: dict[str, Callable[[System, dict[str, Any]], str]] = {".toml": _toml, ".json": _json, ".csv": _csv}
