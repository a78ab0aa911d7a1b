"""Writing a roster as a CSV file."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import Any

from thwack.display.sheet import csv_text
from thwack.engine import Record, System, TableOf
from thwack.engine.fields.containers import FieldsAsWritten, NamesOrTable
from thwack.errors import RosterError
from thwack.roster.files import read_bytes
from thwack.roster.parsing import parse_roster
from thwack.roster.sheets.cells import cell_for
from thwack.roster.sheets.columns import USABLES, field_key, read_heading, records


def sheet_text(system: System, table: Mapping[str, Any]) -> str:
    house = [(f"house.{key}", cell) for key, cell in _cells(system.house, table.get("house", {}))]
    rows = [*house, (), *_creatures(system, table["creatures"])]
    rows += _effects(system, "effect", table.get("effects", {})) + _effects(
        system, "feature", table.get("features", {})
    )
    text = csv_text(("system", system.name), rows, keep_lines=True)
    # A cell cannot hold everything that a roster can, such as a name that starts with #.
    with suppress(RosterError):
        if parse_roster(read_bytes(text.encode(), "roster.csv")) == parse_roster(table):
            return text
    raise RosterError("This roster has a name or value that a spreadsheet would change. Save it as TOML or JSON.")


def _creatures(system: System, creatures: Mapping[str, Any]) -> list[list[object]]:
    """A row for each attack and action. A creature shares a row with the first of them."""
    own_fields = system.creature.fields
    parts = {owner: f"{owner}s" for owner in ("attack", "action") if f"{owner}s" not in own_fields}
    columns: dict[str, dict[str, None]] = {"creature": {"name": None}, "attack": {"name": None}, "action": {}}
    rows: list[dict[str, object]] = []
    for name, fields in creatures.items():
        given = [("creature", name, {key: value for key, value in fields.items() if key not in parts.values()})]
        given += [(owner, one, its) for owner, part in parts.items() for one, its in fields.get(part, {}).items()]
        for number, (owner, its_name, values) in enumerate(given):
            cells = {"name": its_name, **dict(_cells(records(system)[owner], values))}
            columns[owner] |= dict.fromkeys(cells)
            if number != 1:
                rows.append({"name": name})
            rows[-1] |= {_heading(system, owner, key): cell for key, cell in cells.items()}
    # With no column for its maximum, a pool would be read as that.
    columns["creature"] |= {
        most: None for key in own_fields if key in columns["creature"] and (most := own_fields[key].out_of)
    }
    header = [*dict.fromkeys(_heading(system, owner, key) for owner, keys in columns.items() for key in keys)]
    body = [[row.get(heading, "") for heading in header] for row in rows]
    # A plain `type` may be taken for the creature's.
    return [[f"attack.{one}" if one == "type" and one not in own_fields else one for one in header], *body]


def _heading(system: System, owner: str, key: str) -> str:
    """With its owner in front only where it would otherwise be another's."""
    if key == "name":
        return key if owner == "creature" else owner + "_name" * (owner in system.creature.spellings)
    plain = USABLES if owner != "creature" else ("notes",) if key == "notes" else ()
    is_clear = key == "character" or read_heading(system, key).owners in ((owner,), plain)
    return key if is_clear else f"{owner}.{key}"


def _effects(system: System, heading: str, effects: Mapping[str, Any]) -> list[list[object]]:
    rows = [{heading: name, **dict(_cells(system.effect, fields))} for name, fields in effects.items()]
    header = [*dict.fromkeys([heading, *(key for row in rows for key in row), "notes"])]
    return [[], [*header], *([row.get(key, "") for key in header] for row in rows)] if rows else []


def _cells(record: type[Record], fields: Mapping[str, Any]) -> Iterator[tuple[str, object]]:
    """Each entry of a table has a column of its own, if a heading can name it."""
    for name, value in fields.items():
        kind = record.field(name).kind
        if (
            isinstance(kind, TableOf)
            and value
            and not isinstance(kind, NamesOrTable | FieldsAsWritten)
            and all(field_key(record, f"{name}.{key}") == f"{name}.{key}" for key in value)
        ):
            yield from ((f"{name}.{key}", cell_for(kind.value, entry)) for key, entry in value.items())
        else:
            yield name, cell_for(kind, value)
