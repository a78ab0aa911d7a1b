"""Reading a roster's file, and those that it includes, into plain tables."""

import os
import re
import tomllib
import unicodedata
from pathlib import Path
from typing import Any

from thwack.engine import Text
from thwack.errors import FieldError, LimitError, RosterError, nearest, quoted
from thwack.roster.parsing import RosterPart, SheetTable

LARGEST_FILE = 20_000_000
MOST_FILES = 100
DEEPEST_INCLUDE = 10
SHEETS = (".csv", ".tsv", ".xlsx", ".xlsm", ".ods")
ENDINGS = (".toml", ".json", *SHEETS)
OTHER_WORKBOOKS = (".xls", ".xlsb", ".numbers")
_EXCEL_ADVICE = "Excel calls that 'CSV UTF-8'."
_POWERSHELL_ADVICE = "Windows PowerShell's > writes UTF-16, so let Thwack write the file: thwack new SYSTEM -o FILE."


def read_file(path: str | os.PathLike[str]) -> object:
    return read_bytes(read_content(path, LARGEST_FILE), str(Path(path)))


def read_content(path: str | os.PathLike[str], limit: int) -> bytes:
    """At most one byte past the limit, which is enough to refuse the file."""
    path = Path(path)
    try:
        with path.open("rb") as file:
            return file.read(limit + 1)
    except FileNotFoundError:
        nearby = [other.name for other in path.parent.glob("*") if other.suffix.lower() in ENDINGS]
        raise RosterError(
            f"There is no file {str(path)!r}. {nearest(path.name, nearby) if nearby else ''}".strip()
        ) from None
    except (OSError, ValueError) as error:
        raise RosterError(f"{path} cannot be read: {getattr(error, 'strerror', error)}.") from None


def read_bytes(content: bytes, name: str, *, for_editing: bool = False) -> object:
    """The table in a file's content. The ending of its `name` says which format it is, TOML by default.

    A sheet with a cell that cannot be read is refused, unless it is `for_editing`.
    """
    if len(content) > LARGEST_FILE:
        raise LimitError(f"{name} is larger than the limit of {LARGEST_FILE // 1_000_000} MB for a roster.")
    if (ending := Path(name).suffix.lower()) in OTHER_WORKBOOKS:
        raise RosterError(f"{name} is a kind of workbook that cannot be read. Save it as .xlsx, .ods or .csv.")
    try:
        if ending in SHEETS:
            from thwack.roster.sheets import read_sheet

            table: object = read_sheet(content, is_workbook=ending not in (".csv", ".tsv"))
        elif ending == ".json":
            import json

            table = json.loads(content, object_pairs_hook=without_repeats)
        else:
            table = _toml(content)
    except UnicodeError:
        advice = _EXCEL_ADVICE if ending in SHEETS else _POWERSHELL_ADVICE
        raise RosterError(f"{name} is not UTF-8 text. Save it as UTF-8. {advice}") from None
    except RecursionError:
        raise LimitError(f"{name} is nested far more deeply than any roster.") from None
    except ValueError as error:
        raise RosterError(f"{name} cannot be read: {error}.") from None
    if isinstance(table, SheetTable) and table.unreadable and not for_editing:
        raise table.unreadable[0]
    return table


def _toml(content: bytes) -> object:
    text = content.decode("utf-8-sig")
    try:
        return tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        raise ValueError(f"{error}{_quoting_advice(text, str(error))}") from None


def _quoting_advice(text: str, fault: str) -> str:
    """For a curly quote or the like, or for text left without quotes, as in `damage = 2d6`."""
    place = re.search(r"line (\d+), column (\d+)", fault)
    if not place or "overwrite" in fault:
        return ""
    line, column = text.split("\n")[int(place[1]) - 1], int(place[2]) - 1
    if odd := next((char for char in line[column : column + 1] if not char.isascii() and not char.isalnum()), ""):
        return (
            f". It has a {unicodedata.name(odd, 'hidden character').lower()} there, as pasted text may. Type it again"
        )
    start = re.split(r"[=\[,]", line[:column])[-1]
    value = (start + re.split(r"[,\]}#]", line[column:])[0]).strip()
    is_bare = "=" in line[:column] and re.fullmatch(r"[\w+-][\w !<>%*/+-]{0,60}", value)
    return f'. Put quotes round text and dice: "{value}"' if is_bare else ""


def without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    table: dict[str, Any] = {}
    for key, value in pairs:
        if key in table:
            raise ValueError(f"the key {key!r} is given twice in one object")
        table[key] = value
    return table


def read_parts(path: str | os.PathLike[str]) -> list[RosterPart]:
    """Each file's sections, after those of the files that it includes. A file that is included twice counts once."""
    parts: dict[Path, RosterPart] = {}
    sizes: list[int] = []

    def include(part: RosterPart, within: tuple[str, ...]) -> None:
        with part.inside("include"):
            for other in (_beside(part.source, name) for name in _names(part.sections.get("include", []))):
                if _real(other) not in parts:
                    sizes.append(_size_of(other))
                    _check_room(other, within, sizes)
                    include(_part_in(other), (*within, other))
        parts[_real(part.source)] = part

    include(_part_in(os.fspath(path)), (os.fspath(path),))
    return list(parts.values())


def _part_in(source: str) -> RosterPart:
    with RosterPart({}, source).inside():
        return RosterPart(read_file(source), source)


def _real(path: str) -> Path:
    return Path(os.path.realpath(path))


def _beside(source: str, name: str) -> str:
    path = str(Path(source).parent / name)
    tidy = os.path.normpath(path)
    return tidy if _real(tidy) == _real(path) else path  # After a linked folder, `..` leads somewhere else.


def _size_of(path: str) -> int:
    if not os.path.exists(path):  # noqa: PTH110 - unlike Path's, it never raises. Reading it will say why.
        return 0
    if not Path(path).is_file():
        raise FieldError(f"{quoted(path)} is not an ordinary file.")
    return Path(path).stat().st_size


def _names(given: object) -> list[str]:
    listed = [given] if isinstance(given, str) else given
    if not isinstance(listed, list):
        raise FieldError(f'{quoted(given)} is not a list of files, such as ["party.toml"].')
    if len(listed) > MOST_FILES:
        raise FieldError(f"It names {len(listed):,} files, and the limit is {MOST_FILES}.")
    # A roster that was written on Windows is then read anywhere.
    return [Text().parse(name).replace("\\", "/") for name in listed]


def _check_room(path: str, within: tuple[str, ...], sizes: list[int]) -> None:
    if _real(path) in map(_real, within):
        raise FieldError(f"It loops: {' → '.join([*within, path])}. Take one of these out.")
    if len(within) > DEEPEST_INCLUDE or len(sizes) > MOST_FILES:
        raise FieldError(f"It is past the limit of {MOST_FILES} files, {DEEPEST_INCLUDE} deep.")
    if sum(sizes) > LARGEST_FILE:
        raise FieldError(f"The included files come to more than the limit of {LARGEST_FILE // 1_000_000} MB.")
