"""Rosters for the editor: checked, read from a file's content and written out."""

import json
from collections.abc import Iterator
from typing import Any

from thwack.errors import FieldError
from thwack.roster import Roster, load
from thwack.roster.files import read_bytes
from thwack.roster.parsing import parse_roster
from thwack.roster.writing import roster_text

MOST_PROBLEMS = 50


def checked(roster: dict[str, Any]) -> object:
    """Every problem in a roster and not only the first, so that each can stand beside its field."""
    problems: list[FieldError] = []
    for part in _parts(roster):
        while len(problems) < MOST_PROBLEMS:
            try:
                load(part)
                break
            except FieldError as error:
                problems.append(error)
                if not _remove(part, error.path):
                    break
    if not problems:
        try:
            load(roster)
        except FieldError as error:
            problems.append(error)
    return {"problems": [{"error": str(one), "path": one.path, "problem": one.problem} for one in problems]}


def _parts(roster: dict[str, Any]) -> Iterator[dict[str, Any]]:
    """The house rules and each creature as a roster of their own, so that a retry reads only that much."""
    system, creatures = roster.get("system"), roster.get("creatures")
    yield {"system": system, "house": roster.get("house", {})}
    for name, creature in creatures.items() if isinstance(creatures, dict) else ():
        yield {"system": system, "creatures": {name: creature}}


def _remove(table: object, path: tuple[str, ...]) -> bool:
    """Take out the value at `path`, or the typed text that the path leads into."""
    if not (path and isinstance(table, dict) and path[0] in table):
        return False
    if len(path) > 1 and isinstance(table[path[0]], dict):
        return _remove(table[path[0]], path[1:])
    del table[path[0]]
    return True


def imported(content: bytes, name: str) -> object:
    # Not `load`, which would take a JSON file that holds one string for the path of another file.
    return roster_table(Roster(*parse_roster(read_bytes(content, name))))


def exported(roster: dict[str, Any], ending: str) -> object:
    return {"text": roster_text(load(roster), f".{ending}")}


def roster_table(roster: Roster) -> dict[str, Any]:
    """A roster as briefly as its file would have it. A full `hp` is left out, so that it follows an edited `max_hp`."""
    table: dict[str, Any] = json.loads(roster_text(roster, ".json"))
    return table
