"""Stat blocks, as text or files, to a checked roster."""

import os
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

from thwack.engine import System
from thwack.engine.fields.names import fold
from thwack.engine.rules.bestiary import ReadBlock, check_blocks
from thwack.errors import LimitError, RosterError, ThwackError
from thwack.roster import Roster, load
from thwack.roster.files import read_content
from thwack.roster.parsing import parse_roster
from thwack.systems import system_with

LARGEST_SOURCE = 10_000_000
_NOT_TEXT = "It is not UTF-8 text. If it is a PDF or a document, copy its text into a file saved as UTF-8."


class Skipped(NamedTuple):
    """A stat block that could not be read at all."""

    name: str
    place: str
    problem: str


@dataclass(frozen=True)
class Imported:
    """What was made of some stat blocks. `str()` of it is the account of what was left out."""

    table: dict[str, Any]
    """Shaped like a roster file."""
    skipped: tuple[Skipped, ...]

    @property
    def roster(self) -> Roster:
        return load(self.table)

    @property
    def not_played(self) -> dict[str, list[str]]:
        return {name: one["not_played"] for name, one in self.table["creatures"].items() if one.get("not_played")}

    def __str__(self) -> str:
        lines = [f"{name}: not played: {'; '.join(parts)}" for name, parts in self.not_played.items()]
        return "\n".join([*lines, *map(_skipped_line, self.skipped)])


def import_stat_blocks(
    *files: str | os.PathLike[str], text: str | None = None, system: str | None = None, side: str | None = None
) -> Imported:
    """Read every stat block in the files and in `text`. One that cannot be read is skipped, unless all are."""
    sources = [(os.fspath(file), read_content(file, LARGEST_SOURCE)) for file in files]
    sources += [] if text is None else [("The text", text.encode(errors="replace"))]
    return import_sources(sources, system=system, side=side)


def import_sources(
    sources: list[tuple[str, bytes]], *, system: str | None, side: str | None, characters_side: str | None = None
) -> Imported:
    """Each source is a name for messages, and its content."""
    if not sources:
        raise RosterError("Give a file or some text with a stat block in it.")
    found = system_with("read_stat_blocks", "reader of stat blocks", system)
    assert found.read_stat_blocks
    creatures: dict[str, Any] = {}
    effects: dict[str, Any] = {}
    skipped: list[Skipped] = []
    copies: dict[str, int] = {}
    for source, content in sources:
        for block in _blocks(found.read_stat_blocks, source, content):
            check_blocks(len(creatures) + len(skipped) + 1)
            try:
                creature = _checked(found, block, (block.creature.get("character") and characters_side) or side)
            except ThwackError as error:
                skipped.append(Skipped(block.name, f"{source}, {block.place}", str(error)))
                continue
            creatures[_free_name(block.name, copies)] = creature
            effects |= block.effects
    if not creatures:
        raise RosterError("\n".join(["No stat block could be read.", *map(_skipped_line, skipped[:10])]))
    table = {"system": found.name, **({"effects": effects} if effects else {}), "creatures": creatures}
    return Imported(table, tuple(skipped))


def _blocks(read: Callable[[str], Iterable[ReadBlock]], source: str, content: bytes) -> Iterator[ReadBlock]:
    """A source that cannot be read counts as one block with a problem, so that the others are still read."""
    try:
        if len(content) > LARGEST_SOURCE:
            raise LimitError(f"It is larger than the limit of {LARGEST_SOURCE // 1_000_000} MB.")
        yield from read(content.decode("utf-8-sig"))
    except UnicodeError:
        yield ReadBlock("", "all of it", problem=_NOT_TEXT)
    except ThwackError as error:
        yield ReadBlock("", "all of it", problem=str(error))


def _checked(system: System, block: ReadBlock, side: str | None) -> dict[str, Any]:
    if block.problem:
        raise RosterError(block.problem)
    creature = ({"side": side} if side else {}) | dict(block.creature)
    _, _, parsed = parse_roster({"system": system.name, "effects": block.effects, "creatures": {block.name: creature}})
    for one in parsed.values():  # Its system may add to these, as for a spell that is only partly played.
        creature |= {"not_played": list(one.not_played)} if one.not_played else {}
    return creature


def _free_name(name: str, copies: dict[str, int]) -> str:
    """A second creature of one name is `name (2)`."""
    free = name
    while fold(free) in copies:
        copies[fold(name)] += 1
        free = f"{name} ({copies[fold(name)]})"
    copies[fold(free)] = 1
    return free


def _skipped_line(skipped: Skipped) -> str:
    where = f"{skipped.name} ({skipped.place})" if skipped.name else skipped.place.removesuffix(", all of it")
    return f"Skipped {where}: {skipped.problem}"
