"""Writing a roster to a file that `load` reads back: TOML, JSON or CSV."""

import json
import os
from contextlib import suppress
from pathlib import Path
from typing import Any

from thwack.display.sheet import BYTE_ORDER_MARK
from thwack.engine import Creature, System
from thwack.errors import FieldError, RosterError, ThwackError, inside, nearest
from thwack.roster import Roster
from thwack.roster.creatures import parse_creature
from thwack.saving import write_file

ENDINGS = (".toml", ".json", ".csv")


def roster_text(roster: Roster, ending: str = ".toml") -> str:
    """The roster as a file with that ending holds it, without the values that go without saying."""
    if (ending := ending.lower()) not in ENDINGS:
        raise RosterError(f"A roster cannot be written as {ending!r}. {nearest('', ENDINGS)}")
    table = {section: part for section, part in roster.to_dict(defaults=False).items() if part or section != "house"}
    table["creatures"] = {name: briefly(roster.system, creature) for name, creature in roster.creatures.items()}
    if ending == ".csv":
        from thwack.roster.sheets.writing import sheet_text

        return sheet_text(roster.system, table)
    return json.dumps(table, indent=2, ensure_ascii=False) + "\n" if ending == ".json" else table_text(table)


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
