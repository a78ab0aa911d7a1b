"""The sections of one roster file, and saying where in it a mistake is."""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from thwack.engine.fields.names import fold
from thwack.errors import FieldError, nearest, quoted

SECTIONS = ("system", "include", "house", "field", "effects", "features", "creatures")


class SheetTable(dict[str, Any]):
    """A spreadsheet in the shape of a roster file."""

    located: Callable[[FieldError], FieldError]
    """The same error, with the cell that it comes from in place of its keys."""
    notices: list[str]
    """What a user should know of how it was read."""
    unreadable: list[FieldError]
    """Why each cell that could not be read was not."""


class in_file:
    """A context that adds to a field's error the file that it is in, and the cell if `table` is from a sheet."""

    def __init__(self, source: str, table: object = None) -> None:
        self._source, self._table = source, table

    def __enter__(self) -> None:
        pass

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        if isinstance(error, FieldError) and not error.source:
            error = self._table.located(error) if isinstance(self._table, SheetTable) else error
            raise FieldError(error.problem, error.path, self._source) from None


class RosterPart(NamedTuple):
    """A roster, or one that it includes."""

    sections: Mapping[str, Any]
    source: str = ""
    table: object = None
    """As it was read from its file."""

    def inside(self) -> in_file:
        return in_file(self.source, self.table)


def read_sections(table: object) -> dict[str, Any]:
    sections: dict[str, Any] = {}
    for key, value in as_table(table, "system, house and creatures").items():
        if key == "$schema":  # Editors look here for the JSON Schema.
            continue
        if fold(key) not in SECTIONS:
            raise FieldError(f"A roster has no section {quoted(key)}. {nearest(str(key), SECTIONS)}")
        if fold(key) in sections:
            raise FieldError("It is given twice.", (fold(key),))
        sections[fold(key)] = value
    return sections


def as_table(given: object, of: str) -> Mapping[Any, Any]:
    if not isinstance(given, Mapping):
        raise FieldError(f"It must be a table of {of}, not {quoted(given)}.")
    return given
