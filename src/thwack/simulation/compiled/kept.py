"""Keeping compiled programs, so that battles which differ only in their numbers share one."""

import gc
import threading
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager

from thwack.engine.recording.paths import TooWide
from thwack.simulation.compiled.kinds import Cast, NumberPath
from thwack.simulation.compiled.possibilities import MOST_SOURCES, Possibilities
from thwack.simulation.compiled.program import Program, capacity_for

KEPT_PROGRAMS = 12

Data = list[set[NumberPath]]
"""For each kind, the numbers that a program reads from memory."""

_kept: deque[Program] = deque(maxlen=KEPT_PROGRAMS)
_lock = threading.Lock()


def program_for(cast: Cast) -> Program:
    """The second time that battles differ in some numbers, those become data, and no later value compiles anything."""
    with _lock:
        similar = [program for program in reversed(_kept) if program.cast.covers(cast)]
        for program in similar:
            if _can_fight(program, cast):
                return program
        with _without_collecting():
            _kept.append(program := _new_program(cast, similar[0] if similar else None))
        return program


def _data_needed(program: Program, cast: Cast) -> Data:
    return [
        {path for path, number in theirs.numbers.items() if ours.numbers[path] != number} | data
        for ours, theirs, data in zip(program.cast.kinds, cast.kinds, program.data, strict=True)
    ]


def _can_fight(program: Program, cast: Cast) -> bool:
    if program.data != _data_needed(program, cast) or program.capacity < capacity_for(cast):
        return False
    possible = program.possible.copy()
    possible.guess(cast)
    return possible.changes == program.possible.changes


def _new_program(cast: Cast, similar: Program | None) -> Program:
    possible = similar.possible.copy() if similar else Possibilities(cast)
    possible.guess(cast)
    for name, sources in similar.possible.sources.items() if similar else ():
        if possible.sources[name] > sources:  # A head count is being varied, and the next should need no new program.
            possible.may_have_sources(name, MOST_SOURCES)
    if similar and similar.takes_data:
        try:
            return Program(cast, possible, _data_needed(similar, cast))
        except TooWide:  # A rule needs one of those numbers plain, as a count of dice.
            pass
    program = Program(cast, possible, [set() for _ in cast.kinds])
    program.takes_data = similar is None
    return program


@contextmanager
def _without_collecting() -> Iterator[None]:
    """A recording makes millions of objects that all stay in use. Searching them for garbage takes a quarter of it."""
    was_on = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_on:
            gc.enable()
