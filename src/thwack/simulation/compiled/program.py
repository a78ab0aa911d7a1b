"""Putting a recording together as one module, compiling it, and keeping it for battles that differ only in data."""

import gc
import threading
from collections import deque
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from typing import Any

import wasmtime

from thwack.engine.batch.rule_needs import StartOver
from thwack.engine.recording.inlining import text_of
from thwack.engine.recording.paths import TooManyPaths, TooWide
from thwack.engine.recording.text import ARGUMENTS, by_number
from thwack.engine.recording.translating import name_of, with_all_that_they_call
from thwack.engine.turn.rounds import NO_SCORE, roll_initiative
from thwack.simulation import parts, placing, rounds, streams
from thwack.simulation.arena import GROUPS, LENGTHS
from thwack.simulation.compiled.kinds import MOST_SOURCES, Cast, Kind, NumberPath, Possibilities
from thwack.simulation.compiled.memory import NUMBER
from thwack.simulation.compiled.rules import RuleRecorder
from thwack.simulation.compiled.scene import RecordedScene

MOST_RECORDINGS = 8
"""A recording that meets something unforeseen is made again. After so many, what is still unforeseen gives up."""
KEPT_PROGRAMS = 12
ROOM_FOR_TACTICS, ROOM_FOR_TALLIES = 1_800, 400
"""So many numbers for each creature."""
PAGE = 65_536


@cache
def engine() -> wasmtime.Engine:
    config = wasmtime.Config()
    config.parallel_compilation = False  # Its threads would not survive a fork, and small modules gain nothing.
    return wasmtime.Engine(config)


class Program:
    def __init__(
        self, cast: Cast, possible: Possibilities, data: Sequence[Collection[NumberPath]], *, is_a_day: bool
    ) -> None:
        self.cast, self.possible, self.data, self.is_a_day = cast, possible, data, is_a_day
        self.capacity, self.takes_data = capacity_for(cast), True
        recorder, cases = self._record()
        self.memory, self.reasons, self.tables = recorder.memory, recorder.reasons, recorder.tables.entries
        self.layouts = recorder.layouts
        try:
            self._module: wasmtime.Module | str = self._text(recorder, cases)
        finally:
            recorder.close()
        self._compiling = threading.Lock()
        self.idle: list[Any] = []
        """Its instances that no thread is using."""

    def compiled(self) -> wasmtime.Module:
        """Compiling frees the interpreter, so another thread can record meanwhile."""
        with self._compiling:
            if isinstance(self._module, str):
                self._module = wasmtime.Module(engine(), self._module)
            return self._module

    def _record(self) -> tuple[RuleRecorder, list[str]]:
        exact, recordings = False, 0
        while True:
            before = self.possible.changes, len(self.possible.rule_needs.needed)
            recorder = RuleRecorder(self.cast, self.possible, self.data, self.capacity, exact)
            try:
                cases = [
                    self._part(recorder, part, kind) for kind in self.cast.kinds for part in range(rounds.LONG_REST + 1)
                ]
            except TooWide:
                recorder.close()
                if any(self.data):
                    raise
                exact = True
                continue
            except StartOver:
                recorder.close()
                self.possible.guess(self.cast)
                continue
            except TooManyPaths as too_many:
                raise too_many.error from None
            recordings += 1
            if before == (self.possible.changes, len(self.possible.rule_needs.needed)) or recordings == MOST_RECORDINGS:
                return recorder, cases
            recorder.close()
            self.possible.guess(self.cast)

    def _part(self, recorder: RuleRecorder, part: int, kind: Kind) -> str:
        """What `Arena.play` does for this kind."""
        plan = kind.plan
        if part == rounds.INITIATIVE:
            creature, system = recorder.layouts[kind.number].creature("a"), plan.battle.system
            score = recorder.answer(lambda: _score(roll_initiative(recorder, creature, system)))
            return f"(return (call {recorder.function_giving(score)} {ARGUMENTS}))"
        if part == rounds.UPDATE:
            name = recorder.update_function(kind)
        elif part == rounds.PREPARE:
            name = recorder.preparing_function(kind) if plan.lacks_something(kind.first) else ""
        elif not self._is_needed(part, kind):
            name = ""
        elif part in parts.ON_THE_FIELD:
            name = RecordedScene.function_for(recorder, kind, (), plan.grid, parts.ON_THE_FIELD[part])
        else:
            name = RecordedScene.function_for(recorder, kind, (), None, parts.AFTERWARDS[part])
        return name and f"(call {name} {ARGUMENTS})"

    def _is_needed(self, part: int, kind: Kind) -> bool:
        """Only a fight that is under way has a turn to finish, only a day has rests, and only characters are tended."""
        if part in parts.ON_THE_FIELD:
            return part == rounds.TAKE_TURN or self.cast.is_under_way
        if self.is_a_day and kind.side == 0:
            return True
        has_characters = any(other.sample.is_character for other in self.cast.others(kind, foes=False))
        return has_characters and part in (rounds.LEAVE, rounds.TEND)

    def _text(self, recorder: RuleRecorder, cases: list[str]) -> str:
        memory, at, stages = self.memory, self.memory.addresses, len(self.cast.plans)
        self.image_size = size = memory.end - memory.image
        slots = (memory.end - memory.first_slot) // (self.capacity * NUMBER)
        lengths = LENGTHS | {"tables": len(self.tables), "gaps": self.capacity**2}
        at |= {name: memory.reserve(length) for name, length in lengths.items() if name not in at}
        self.images = memory.reserve(stages * size // NUMBER)
        self.tactics = memory.reserve(stages * self.capacity * ROOM_FOR_TACTICS)
        self.room_for_lists = stages * self.capacity * (ROOM_FOR_TALLIES + 2 * len(GROUPS) * self.capacity)
        self.lists = memory.reserve(self.room_for_lists)
        place = "(local.set $a (i32.shl (i32.wrap_i64 (local.get $who)) (i32.const 3)))"
        kind = f"(i64.load offset={at['kind']} (local.get $a))"
        case = f"(i64.add (local.get $part) (i64.mul {kind} (i64.const {rounds.LONG_REST + 1})))"
        own = f"""
        (func $play (param $part i64)(param $who i64)(result i64)(local $a i32)(local $b i32)
          {place}{"".join(by_number(case, list(cases)))}(i64.const 0))
        (func $lot (param i64)(result i64)(call {name_of(streams.roll_die)} (i64.const {streams.OWN})(local.get 0)))
        (func $note_step (param i64)(param i64)(result i64)(i64.const 0))
        (func $tally (param $number i64)(result i64)
          (i64.load (i32.load (i32.add (i32.load (i32.const {at["first_tally"]}))
            (i32.shl (i32.wrap_i64 (local.get $number)) (i32.const 3))))))
        (func $draw_up (param $stage i64)(result i64)(local $from i32)(local $at i32)(local $who i32)
          (local.set $from (i32.add (i32.const {self.images})
            (i32.mul (i32.wrap_i64 (local.get $stage)) (i32.const {size}))))
          (memory.copy (i32.const {memory.image}) (local.get $from) (i32.const {size - slots * self.capacity * NUMBER}))
          (local.set $from (i32.sub (local.get $from) (i32.const {memory.image})))
          (if (i64.eqz (local.get $stage)) (then
            (memory.copy (i32.const {memory.first_slot}) (i32.add (local.get $from) (i32.const {memory.first_slot}))
              (i32.const {slots * self.capacity * NUMBER}))
            (return (i64.const 0))))
          (loop $each
            (if (i32.load offset={at["side"]} (local.get $who)) (then
              (local.set $at (i32.add (local.get $who) (i32.const {memory.first_slot})))
              (loop $slot (if (i32.lt_u (local.get $at) (i32.const {memory.image + size})) (then
                (i64.store (local.get $at) (i64.load (i32.add (local.get $from) (local.get $at))))
                (local.set $at (i32.add (local.get $at) (i32.const {self.capacity * NUMBER})))(br $slot))))))
            (br_if $each (i32.lt_u (local.tee $who (i32.add (local.get $who) (i32.const {NUMBER})))
              (i32.const {self.capacity * NUMBER}))))
          (i64.const 0))
        (memory (export "memory") {memory.end // PAGE + 1})
        (func (export "fight") (drop (call $rounds.play_fights)))
        (global $picked i32 (i32.const {at["picked"]}))"""
        translated = with_all_that_they_call({rounds.play_fights, streams.roll_die, *recorder.translated}, at)
        if self.cast.plans[0].grid is None:  # Nobody forms up, so that need not be compiled.
            translated = (
                one.finished(["(unreachable)"], 1) if one.name == name_of(placing.form_up) else one
                for one in translated
            )
        return f"(module {text_of([*recorder.functions, *translated], own)}{own})"

    def differs_from(self, cast: Cast, *, is_a_day: bool) -> list[set[NumberPath]] | None:
        """The numbers of each kind that it needs as data to fight these battles. None if more than numbers differ."""
        own, other = self.cast.plans[0], cast.plans[0]
        if (self.is_a_day, own.battle.system, own.grid, len(self.cast.plans)) != (
            is_a_day,
            other.battle.system,
            other.grid,
            len(cast.plans),
        ):
            return None
        if cast.is_under_way and not self.cast.is_under_way:
            return None
        if [kind.met for kind in self.cast.kinds] != [kind.met for kind in cast.kinds]:
            return None
        if self.cast.likenesses != cast.likenesses or own.battle.house != other.battle.house:
            return None
        return [
            {path for path, number in theirs.numbers.items() if ours.numbers[path] != number} | {*data}
            for ours, theirs, data in zip(self.cast.kinds, cast.kinds, self.data, strict=True)
        ]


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


def capacity_for(cast: Cast) -> int:
    """With room for a few more, so that another head count needs no other program."""
    most = max(len(plan.creatures) for plan in cast.plans)
    return next(capacity for capacity in (8, 16, 32, 64, 128, 256) if capacity >= most + 3)


def _score(score: Any) -> Any:
    return NO_SCORE if score is None else score


_kept: deque[Program] = deque(maxlen=KEPT_PROGRAMS)
_lock = threading.Lock()


def program_for(cast: Cast, *, is_a_day: bool) -> Program:
    """The second time that battles differ in some numbers, those become data, and no later value compiles anything."""
    with _lock:
        similar = (
            (one, data) for one in reversed(_kept) if (data := one.differs_from(cast, is_a_day=is_a_day)) is not None
        )
        nearest: tuple[Program, list[set[NumberPath]]] | None = None
        for program, data in similar:
            nearest = nearest or (program, data)
            if list(map(set, program.data)) == data and program.capacity >= capacity_for(cast):
                possible = program.possible.copy()
                possible.guess(cast)
                if possible.changes == program.possible.changes:
                    return program
        with _without_collecting():
            _kept.append(program := _new_program(cast, nearest, is_a_day))
        return program


def _new_program(cast: Cast, nearest: tuple[Program, list[set[NumberPath]]] | None, is_a_day: bool) -> Program:
    possible = nearest[0].possible.copy() if nearest else Possibilities(cast)
    possible.guess(cast)
    for name, sources in nearest[0].possible.sources.items() if nearest else ():
        if possible.sources[name] > sources:  # A head count is being varied, and the next should need no new program.
            possible.may_have_sources(name, MOST_SOURCES)
    if nearest and nearest[0].takes_data:
        try:
            return Program(cast, possible, nearest[1], is_a_day=is_a_day)
        except TooWide:  # A rule needs one of those numbers plain, as a count of dice.
            pass
    program = Program(cast, possible, [() for _ in cast.kinds], is_a_day=is_a_day)
    program.takes_data = nearest is None
    return program
