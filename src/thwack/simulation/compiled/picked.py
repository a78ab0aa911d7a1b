"""Picking targets in a compiled battle: the lines that choose them, keep them, and go through them."""

from typing import Any

from thwack.engine.recording.text import Function, Lines
from thwack.engine.turn.picking import RULED_OUT, best_place
from thwack.engine.turn.scene import Pick
from thwack.simulation.compiled.memory import NUMBER
from thwack.simulation.compiled.reading import ArenaReader


class Room:
    """Where one function keeps its lists of targets. It is taken from a stack, as a reaction may call it again."""

    size = 0

    def for_a_list(self, length: int) -> str:
        start, self.size = self.size, self.size + length * NUMBER
        return f"(i32.add (i32.add (global.get $picked) (local.get $picks)) (i32.const {start}))"

    def kept_during(self, lines: Lines, recorder: ArenaReader) -> Lines:
        if not self.size:
            return lines
        top = f"(i32.const {recorder.memory.addresses['picks']})"
        taken = f"(i32.store {top} (i32.add (local.tee $picks (i32.load {top})) (i32.const {self.size})))"
        return [taken, lines, f"(i32.store {top} (local.get $picks))"]


class Picked:
    """Two variables: how many bytes they take, and the only one of them or else the address of their list."""

    def __init__(self, recorder: ArenaReader, function: Function, room: Room) -> None:
        self._recorder, self._function, self._room = recorder, function, room
        self._size, self._first, self._is_a_list = function.variable("i32"), function.variable("i32"), False

    def taking(self, role: str, eligible: Any) -> Lines:
        """Lines that pick the actor or its target."""
        flag = self._function.flag(eligible, {}, lines := list[Any]())
        return [lines, f"(local.set {self._size} {flag})(local.set {self._first} (local.get ${role}))"]

    def taking_the_best(self, pick: Pick, eligible: Any, rank: Any) -> Lines:
        """Lines that pick from a group. `eligible` and `rank` are about the candidate."""
        recorder, function = self._recorder, self._function
        members, most = recorder.members(pick.group, pick.goes_through_by_name), min(pick.most, recorder.capacity)
        lines: Lines = [f"(local.set {self._size} (i32.const 0))"]
        if pick.most > 1:
            self._is_a_list = True
            lines.append(f"(local.set {self._first} {self._room.for_a_list(most)})")
        if pick.most > recorder.capacity and pick.rank is None and pick.by_lot is False:  # All are taken, in order.
            body: Lines = []
            body.append(f"(if {function.flag(eligible, {}, body)} (then {self._adding('(local.get $c)')}))")
            return [lines, recorder.for_each_of(members, function, body)]
        ranked = function.variable("i32")
        return [lines, self._ranking(members, ranked, eligible, rank), self._by_rank(members, ranked, pick, most)]

    def _ranking(self, members: Any, ranked: str, eligible: Any, rank: Any) -> Lines:
        """Fills `Candidates.ranks`, and counts its bytes in `ranked`."""
        function, scope, body, ranking = self._function, dict[int, str](), list[Any](), list[Any]()
        test = function.flag(eligible, scope, body)
        ranking.append(function.number(rank, scope, ranking))
        body += [
            f"(i64.store {self._in_ranks} (local.get {ranked}) (if (result i64) {test} (then",
            ranking,
            f")(else (i64.const {RULED_OUT}))))",
            f"(local.set {ranked} (i32.add (local.get {ranked}) (i32.const {NUMBER})))",
        ]
        return [f"(local.set {ranked} (i32.const 0))", self._recorder.for_each_of(members, function, body)]

    def _by_rank(self, members: Any, ranked: str, pick: Pick, most: int) -> Lines:
        function, body = self._function, list[Any]()
        count = f"(i64.extend_i32_u (i32.shr_u (local.get {ranked}) (i32.const 3)))"
        place = function.number(self._recorder.measure(best_place, count, pick.by_lot), {}, body)
        best, first = f"(i32.shl (i32.wrap_i64 {place}) (i32.const 3))", function.number(members, {}, body)
        body.append(f"(if (i64.ge_s {place} (i64.const 0)) (then")
        body.append(self._adding(f"(i32.shl (i32.load (i32.add (i32.wrap_i64 {first}) {best})) (i32.const 3))"))
        if most > 1:
            has_room = f"(i32.lt_u (local.get {self._size}) (i32.const {most * NUMBER}))"
            body.append(f"(i64.store {self._in_ranks} {best} (i64.const {RULED_OUT}))(br_if 1 {has_room})")
        return ["(loop", body, ")))"]

    @property
    def _in_ranks(self) -> str:
        return f"offset={self._recorder.memory.addresses['ranks']}"

    def _adding(self, who: str) -> str:
        size, first = f"(local.get {self._size})", f"(local.get {self._first})"
        kept = f"(i32.store (i32.add {first} {size}) {who})" if self._is_a_list else f"(local.set {self._first} {who})"
        return f"{kept}(local.set {self._size} (i32.add {size} (i32.const {NUMBER})))"

    def with_each_as_the_target(self, body: Lines) -> Lines:
        size, first = f"(local.get {self._size})", f"(local.get {self._first})"
        target, at = self._function.variable("i32"), self._function.variable("i32")
        loop = [f"(local.set $b {first})", body]
        if self._is_a_list:
            loop = [
                f"(local.set {at} (i32.const 0))(loop (local.set $b (i32.load (i32.add {first} (local.get {at}))))",
                body,
                f"(br_if 0 (i32.lt_u (local.tee {at} (i32.add (local.get {at}) (i32.const {NUMBER}))) {size})))",
            ]
        return [f"(if {size} (then (local.set {target} (local.get $b))", loop, f"(local.set $b (local.get {target}))))"]
