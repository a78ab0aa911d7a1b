"""Recording a battle, putting that together as one module, and compiling it."""

import sys
import threading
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
from thwack.simulation.compiled.kinds import Cast, Kind, NumberPath
from thwack.simulation.compiled.memory import NUMBER
from thwack.simulation.compiled.possibilities import Possibilities
from thwack.simulation.compiled.rules import RuleRecorder
from thwack.simulation.compiled.scene import RecordedScene

MOST_RECORDINGS = 8
"""A recording that meets something unforeseen is made again. After so many, what is still unforeseen gives up."""
ROOM_FOR_TACTICS, ROOM_FOR_TALLIES = 1_800, 400
"""So many numbers for each creature."""
PAGE = 65_536
PARTS = range(rounds.START_TURN)
"""Only a replay plays the start of a turn by itself."""


@cache
def engine() -> wasmtime.Engine:
    config = wasmtime.Config()
    config.parallel_compilation = False  # Its threads would not survive a fork, and small modules gain nothing.
    if _address_space_is_limited():  # Each memory would reserve 4 GB of it, which spares the checks of bounds.
        config.memory_reservation = config.memory_reservation_for_growth = 0
        config.cranelift_flag_set("enable_heap_access_spectre_mitigation", "false")  # It is for strangers' code.
    return wasmtime.Engine(config)


def _address_space_is_limited() -> bool:
    """As by `ulimit -v`."""
    if sys.platform == "win32":
        return False
    import resource

    return resource.getrlimit(resource.RLIMIT_AS)[0] != resource.RLIM_INFINITY


class Program:
    def __init__(self, cast: Cast, possible: Possibilities, data: list[set[NumberPath]]) -> None:
        """`data` has each kind's numbers that are to be read from memory."""
        self.cast, self.possible, self.data = cast, possible, data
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
                cases = [self._part(recorder, part, kind) for kind in self.cast.kinds for part in PARTS]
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
        if self.cast.is_a_day and kind.side == 0:
            return True
        has_characters = any(other.sample.is_character for other in self.cast.others(kind, foes=False))
        return has_characters and part in (rounds.LEAVE, rounds.TEND)

    def _text(self, recorder: RuleRecorder, cases: list[str]) -> str:
        self._make_room()
        at, pages = self.memory.addresses, self.memory.end // PAGE + 1
        own = f"""{self._play(cases)}{self._draw_up()}
        (func $lot (param i64)(result i64)(call {name_of(streams.roll_die)} (i64.const {streams.OWN})(local.get 0)))
        (func $note_step (param i64)(param i64)(result i64)(i64.const 0))
        (func $tally (param $number i64)(result i64)
          (i64.load (i32.load (i32.add (i32.load (i32.const {at["first_tally"]}))
            (i32.shl (i32.wrap_i64 (local.get $number)) (i32.const 3))))))
        (memory (export "memory") {pages} {pages})
        (func (export "fight") (drop (call {name_of(rounds.play_fights)})))
        (global $picked i32 (i32.const {at["picked"]}))"""
        never_called = [] if self.cast.plans[0].grid else [placing.form_up]
        translated = with_all_that_they_call(
            [rounds.play_fights, streams.roll_die, *recorder.translated], never_called, at
        )
        return f"(module {text_of([*recorder.functions, *translated], own)}{own})"

    def _make_room(self) -> None:
        """After the image come the long lists, and then what a `Machine` loads for each encounter."""
        memory, stages = self.memory, len(self.cast.plans)
        self.image_size = memory.end - memory.image
        lengths = LENGTHS | {"tables": len(self.tables), "gaps": self.capacity**2}
        memory.addresses |= {
            name: memory.reserve(size) for name, size in lengths.items() if name not in memory.addresses
        }
        self.images = memory.reserve(stages * self.image_size // NUMBER)
        self.tactics = memory.reserve(stages * self.capacity * ROOM_FOR_TACTICS)
        self.room_for_lists = stages * self.capacity * (ROOM_FOR_TALLIES + 2 * len(GROUPS) * self.capacity)
        self.lists = memory.reserve(self.room_for_lists)

    def _play(self, cases: list[str]) -> str:
        """`Arena.play`, given what it does for each kind and part."""
        kind = f"(i64.load offset={self.memory.addresses['kind']} (local.get $a))"
        case = f"(i64.add (local.get $part) (i64.mul {kind} (i64.const {len(PARTS)})))"
        return f"""
        (func $play (param $part i64)(param $who i64)(result i64)(local $a i32)(local $b i32)
          (local.set $a (i32.shl (i32.wrap_i64 (local.get $who)) (i32.const 3)))
          {"".join(by_number(case, list(cases)))}(i64.const 0))"""

    def _draw_up(self) -> str:
        """`Arena.draw_up`: it copies an encounter's image in. After the first, the party's slots stay as they are."""
        start, first_slot, end = self.memory.image, self.memory.first_slot, self.memory.image + self.image_size
        places, its = f"(i32.const {self.capacity * NUMBER})", "(i32.add (local.get $copy) (local.get $at))"
        return f"""
        (func $draw_up (param $stage i64)(result i64)(local $copy i32)(local $at i32)(local $who i32)
          (local.set $copy (i32.add (i32.const {self.images - start})
            (i32.mul (i32.wrap_i64 (local.get $stage)) (i32.const {self.image_size}))))
          (memory.copy (i32.const {start}) (i32.add (local.get $copy) (i32.const {start}))
            (select (i32.const {first_slot - start}) (i32.const {end - start}) (i32.wrap_i64 (local.get $stage))))
          (if (i32.wrap_i64 (local.get $stage)) (then (loop $each
            (if (i32.load offset={self.memory.addresses["side"]} (local.get $who)) (then
              (local.set $at (i32.add (local.get $who) (i32.const {first_slot})))
              (loop $slot (if (i32.lt_u (local.get $at) (i32.const {end})) (then
                (i64.store (local.get $at) (i64.load {its}))
                (local.set $at (i32.add (local.get $at) {places}))(br $slot))))))
            (br_if $each (i32.lt_u (local.tee $who (i32.add (local.get $who) (i32.const {NUMBER}))) {places})))))
          (i64.const 0))"""


def capacity_for(cast: Cast) -> int:
    """With room for a few more, so that another head count needs no other program."""
    most = max(len(plan.creatures) for plan in cast.plans)
    return next(capacity for capacity in (8, 16, 32, 64, 128, 256) if capacity >= most + 3)


def _score(score: Any) -> Any:
    return NO_SCORE if score is None else score
