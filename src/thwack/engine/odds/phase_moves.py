"""Where one phase of a round leads, from many states at once."""

from collections import Counter
from collections.abc import Callable
from typing import Any, NamedTuple, TypeVar

import numpy as np

from thwack.engine.batch.arrays import Numbering, side_by_side, spans
from thwack.engine.batch.column import Array, Column, array_of
from thwack.engine.batch.condense import condense
from thwack.engine.batch.exact import Exact, Remembered
from thwack.engine.batch.outcomes import Depth
from thwack.engine.batch.paths import MOST_WORLDS, ROWS, Path, TooManyWorlds
from thwack.engine.odds.duel import ATTACKER, TARGET
from thwack.engine.odds.one_attack import OneAttack, weigh_attack
from thwack.engine.odds.phases import (
    End,
    Phase,
    PhasePlay,
    RollsDice,
    cut_into_phases,
    end_of,
    reported_end_of,
    runs_of,
)
from thwack.engine.odds.script import Script
from thwack.engine.odds.script_scene import Step
from thwack.engine.odds.similar_duels import SimilarDuels
from thwack.engine.odds.spare_pool import SparePool
from thwack.engine.odds.spot_check import spot_check
from thwack.engine.turn.harm import help_target, suffer_effect, suffer_healing
from thwack.engine.turn.phases import recharge

T = TypeVar("T")

ROOM = 250_000
"""Worlds in a batch of several states. Much more falls out of the processor's cache."""


class Moves(NamedTuple):
    """Where some states lead. The first has `ways[0]` moves, then the second has its own, and so on."""

    ways: Array
    ends: Array
    """Each is a column of `states`."""
    chances: Array
    states: Array
    drops: Array
    """For each state, the chance that it is put out instead."""


class Rounds:
    """The script of some similar duels, cut into phases that can be played."""

    def __init__(self, similar: SimilarDuels, write: Callable[[SimilarDuels], Script], depth: Depth) -> None:
        self.similar, self._write, self._depth = similar, write, depth
        self._remembered = Remembered()
        self._rolling: set[Any] = {recharge, suffer_effect, suffer_healing, help_target}
        self._known: tuple[int, ...] = ()
        self._runs: Counter[tuple[int, ...]] = Counter()
        self.spare_pool: SparePool | None = None

    def work_out(self, work: Callable[[], T]) -> T:
        """Do some work, again whenever it shows that more must be followed."""

        def up_to_date() -> T:
            self.bring_up_to_date()
            return work()

        return self.similar.rule_needs.until_it_holds(up_to_date)

    def bring_up_to_date(self) -> None:
        """Write the script again if a run has shown that more must be followed."""
        if self._known == self._state_of_knowledge():
            return
        self.phases, counts = cut_into_phases(self._write(self.similar), self._rolling)
        self.similar.lay_out(counts)
        self._known = self._state_of_knowledge()
        self._left_out: dict[int, float] = {}
        """For each run, by its first line."""
        self._remembered.stages.clear()
        self._after_first_attack: Callable[[], Array] | None = None

    def _state_of_knowledge(self) -> tuple[int, ...]:
        similar, rule_needs = self.similar, self.similar.rule_needs
        known = len(rule_needs.needed), rule_needs.one_world_at_a_time, similar.attacker_changes
        return (*known, similar.slot_count)

    @property
    def left_out(self) -> float:
        return sum(self._left_out.get(id(line), 0.0) for phase in self.phases for line in phase)

    def runs(self) -> list[Phase]:
        """Those of every phase in turn. One that repeats is the same object."""
        by_phase = {id(phase): runs_of(phase, self._rolling) for phase in self.phases}
        return [run for phase in self.phases for run in by_phase[id(phase)]]

    def first_attack(self) -> OneAttack:
        """The odds of the attack that is asked about, as the two now stand."""
        attack, phase, self.spare_pool = self.similar.duel.attack, self.phases[0], None
        opens_the_round = bool(phase) and type(phase[0]) is Step and phase[0].rule is attack
        lines = phase if opens_the_round else (Step("strike", ATTACKER, TARGET, ATTACKER, attack),)
        table, ends, rest = self._first_run(lines, self.similar.starts, reported_end_of, keep_books=True)
        with table:
            odds = weigh_attack(table, [(end.report, path) for end, path in ends if end.report])
        if opens_the_round and len(self.similar.duels) == 1:
            self._after_first_attack = lambda: self._then(self.moves(table, ends), rest).states
        return odds

    def after_one_round(self) -> Array:
        """Some states that the first round leads to, with each phase played only once."""
        first, *others = {id(phase): phase for phase in self.phases}.values()
        known, self._after_first_attack = self._after_first_attack, None
        states = known() if known else self._some_states_after(first, self.similar.starts)
        for phase in others:
            states = self._some_states_after(phase, states) if states.shape[1] else states
        return states

    def _some_states_after(self, phase: Phase, states: Array) -> Array:
        """From as many of these states as fit in one batch."""
        try:
            return self.play(phase, states).states
        except TooManyWorlds as error:
            if states.shape[1] == 1:
                raise
            return self._some_states_after(phase, states[:, :: int(error.excess) + 1])

    def play(self, lines: Phase, states: Array, room: int = ROOM) -> Moves:
        table, ends, rest = self._first_run(lines, states, end_of, room=room)
        if lines:
            self._left_out[id(lines[0])] = max(
                self._left_out.get(id(lines[0]), 0.0), *[path.left_out for _, path in ends]
            )
        with table:
            moves = self.moves(table, ends)
        return self._then(moves, rest)

    def _first_run(
        self, lines: Phase, states: Array, finish: Callable[[PhasePlay], End], **options: Any
    ) -> tuple[Exact, list[tuple[End, Path]], Phase]:
        """As `explore`, for as many of the lines as make one run. The rest of them come last."""
        while True:
            run = runs_of(lines, self._rolling)[0]
            try:
                return *self.explore(run, states, finish, **options), lines[len(run) :]
            except RollsDice:
                continue

    def _then(self, moves: Moves, lines: Phase) -> Moves:
        if not (lines and moves.states.shape[1]):
            return moves
        return one_after_another(
            moves, self.play(lines, moves.states, 4 * ROOM if len(moves.ways) > 1 else MOST_WORLDS)
        )

    def standing(self, states: Array) -> Array:
        """Which of these states are not out."""
        table, ends = self.explore((), states, lambda play: End(play.target.out, []), checked=False)
        with table:
            standing = np.zeros(states.shape[1], dtype=bool)
            for end, path in ends:
                standing |= np.logical_not(array_of(end.out)) & (path.masks[0][1] if path.masks else True)
        return standing

    def explore(
        self,
        phase: Phase,
        states: Array,
        finish: Callable[[PhasePlay], End],
        *,
        keep_books: bool = False,
        checked: bool = True,
        room: int = ROOM,
    ) -> tuple[Exact, list[tuple[End, Path]]]:
        """Follow every path through a phase. The table is left open, for the ends to be weighed."""
        similar, rows = self.similar, states.shape[1]

        def run(table: Any, columns: Any) -> End:
            table.keep_books = keep_books
            play = PhasePlay(similar, table, columns, self._rolling, self.spare_pool)
            play.play(phase)
            return finish(play)

        if checked and similar.rule_needs.checks_against_play:
            self._runs[which := tuple(map(id, phase))] += 1
            if keep_books or self._runs[which].bit_count() == 1:  # The 1st, 2nd, 4th, 8th...
                spot_check(similar, states, run, keep_books=keep_books)
        room = room if rows > 1 else MOST_WORLDS
        table = Exact(
            similar.duel.house,
            similar.rule_needs,
            rows,
            self._depth,
            self._remembered,
            keep_books=keep_books,
            room=room,
        )
        columns = similar.columns(table, states)
        try:
            return table, table.explore(lambda: run(table, columns))
        except BaseException:
            table.__exit__()
            raise

    def moves(self, table: Exact, ends: list[tuple[End, Path]]) -> Moves:
        drops = np.zeros(table.rows)
        alike: dict[tuple[Any, ...], tuple[list[Any], Array]] = {}
        for (out, numbers, _), path in ends:
            if out is True:
                drops += table.weigh(path, ROWS).ravel()
                continue
            values, axes = [*numbers, out], ROWS
            key = tuple([(id(value),) if type(value) is Column else value for value in values])
            for value in values:
                if type(value) is Column:
                    axes |= value.axes
            weight = table.weigh(path, axes)
            alike[key] = values, weight + alike[key][1] if key in alike else weight
        groups = [condense(table, values, weight) for values, weight in alike.values()]
        if not groups:
            nothing = np.zeros(0, dtype=np.intp)
            return Moves(np.zeros(table.rows, dtype=np.intp), nothing, np.zeros(0), self.similar.starts[:, :0], drops)

        numbering = Numbering([values[:-1] for values, _ in groups])
        blocks = [
            (weight, numbering.code(values[:-1], table.make_room)[1], array_of(values[-1])) for values, weight in groups
        ]
        chances, codes, out = side_by_side(table, blocks, float, np.int64, bool)
        drops += np.vecdot(chances, out)
        going_on = (chances > 0) > out
        states, which = numbering.distinct(codes[going_on])
        return Moves(np.add.reduce(going_on, axis=1, dtype=np.intp), which, chances[going_on], states, drops)


def one_after_another(first: Moves, second: Moves) -> Moves:
    """`second` is from the states that `first` leads to."""
    count, width = len(first.ways), second.states.shape[1]
    sources = np.arange(count).repeat(first.ways)
    drops = first.drops + np.bincount(sources, first.chances * second.drops.take(first.ends), count)
    ways = second.ways.take(first.ends)
    then = spans((second.ways.cumsum() - second.ways).take(first.ends), ways)
    sources, ends = sources.repeat(ways), second.ends.take(then)
    chances = first.chances.repeat(ways) * second.chances.take(then)
    if count * width < 4 * len(sources) and len(sources) > 1.5 * len(first.ends):  # Many of the moves are the same.
        summed = np.bincount(sources * width + ends, chances, count * width).reshape(count, width)
        sources, ends = summed.nonzero()
        chances = summed[sources, ends]
    elif len(sources) > 4 * len(first.ends) + 4 * len(second.ends):
        codes, which = np.unique(sources * width + ends, return_inverse=True)
        sources, ends, chances = codes // width, codes % width, np.bincount(which, chances)
    return Moves(np.bincount(sources, minlength=count), ends, chances, second.states, drops)
