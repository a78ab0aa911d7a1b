"""A roster's file together with those that it includes."""

import os
from pathlib import Path

from thwack.engine import Text
from thwack.engine.fields.refusing import inside, quoted
from thwack.errors import FieldError
from thwack.roster.files import LARGEST_FILE, read_file
from thwack.roster.parts import RosterPart, in_file, read_sections

MOST_FILES = 100
DEEPEST_INCLUDE = 10


def read_parts(path: str | os.PathLike[str]) -> list[RosterPart]:
    """Each file's sections, after those of the files that it includes. A file that is included twice counts once."""
    parts: dict[Path, RosterPart] = {}

    sizes: list[int] = []

    def read(source: str, table: object, within: tuple[str, ...]) -> None:
        with in_file(source, table):
            sections = read_sections(table)
            with inside("include"):
                included = [_beside(source, name) for name in _names(sections.get("include", []))]
        for other in included:
            if _real(other) in parts:
                continue
            with in_file(source, table), inside("include"):
                sizes.append(_size_of(other))
                _check_room(other, (*within, source), sizes)
                its_table = _table_in(other)
            read(other, its_table, (*within, source))
        parts[_real(source)] = RosterPart(sections, source, table)

    read(os.fspath(path), _table_in(os.fspath(path)), ())
    return list(parts.values())


def _table_in(source: str) -> object:
    with in_file(source):
        return read_file(source)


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
