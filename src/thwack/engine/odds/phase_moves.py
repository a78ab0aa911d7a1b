"""Where one phase of a round leads, from many states at once."""

from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple, TypeVar

import numpy as np

from thwack.engine.batch.arrays import Numbering, side_by_side
from thwack.engine.batch.column import Array, Column, array_of
from thwack.engine.batch.condense import condense
from thwack.engine.batch.exact import Exact, Remembered
from thwack.engine.batch.outcomes import Depth
from thwack.engine.batch.paths import MOST_WORLDS, ROWS, Path, TooManyWorlds
from thwack.engine.batch.rule_needs import StartOver
from thwack.engine.odds.chain import Chain, too_large
from thwack.engine.odds.duel import ATTACKER, TARGET
from thwack.engine.odds.one_attack import OneAttack, weigh_attack
from thwack.engine.odds.phases import End, Phase, PhasePlay, cut_into_phases, end_of, reported_end_of
from thwack.engine.odds.script_scene import Line, Step
from thwack.engine.odds.similar_duels import SimilarDuels
from thwack.engine.odds.spare_pool import SparePool
from thwack.engine.odds.spot_check import spot_check
from thwack.engine.rules.effects import ActiveEffect
from thwack.engine.turn.harm import help_target, suffer_effect, suffer_healing
from thwack.engine.turn.phases import recharge

T = TypeVar("T")
Finish = Callable[[PhasePlay], End]

ROOM = 250_000
"""Worlds in a batch of several states. Much more falls out of the processor's cache."""
MOST_BATCHES = 4_000


class Moves(NamedTuple):
    """Where some states lead."""

    chain: Chain
    """It is in order, and each of its `ends` is a column of `states`."""
    states: Array


class Rounds:
    """The script of some similar duels, cut into phases that can be played."""

    def __init__(self, similar: SimilarDuels, write: Callable[[SimilarDuels], list[Line]], depth: Depth) -> None:
        self.similar, self._write, self._remembered = similar, write, Remembered(depth)
        self._rolling: set[Any] = {recharge, suffer_effect, suffer_healing, help_target}
        self._known: tuple[int, ...] = ()
        self._times_played: Counter[int] = Counter()
        self._batch_sizes: dict[int, int] = {}
        self.first_changes: set[str] = set()
        """The target's fields that the first attack has been seen to change, other than flags."""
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
        self.similar.bring_up_to_date()
        self._lines = self._write(self.similar)
        self.phases = cut_into_phases(self._lines, self._rolling, self.similar.marks)
        self.similar.lay_out()
        self._known = self._state_of_knowledge()
        self._left_out: dict[int, float] = {}
        self._remembered.stages.clear()
        self._first_attack: tuple[Exact, list[tuple[End, Path]]] | None = None
        """Its table and its ends, if it was played with the rest of the first phase."""

    def cut_again(self) -> None:
        """After `RollsDice`. The states found so far still hold, unless they now need more slots."""
        slots = self.similar.slot_count
        self.phases = cut_into_phases(self._lines, self._rolling, self.similar.marks, self.phases)
        if self.similar.slot_count != slots:
            raise StartOver
        self._known, self._first_attack = self._state_of_knowledge(), None

    def _state_of_knowledge(self) -> tuple[int, ...]:
        similar, rule_needs = self.similar, self.similar.rule_needs
        known = len(rule_needs.needed), rule_needs.one_world_at_a_time, similar.attacker_changes
        return (*known, similar.slot_count, len(self._rolling))

    @property
    def left_out(self) -> float:
        """At most this much of a round's probability, in the phases played so far."""
        return sum(self._left_out.get(id(phase), 0.0) for phase in self.phases)

    def first_attack(self) -> OneAttack:
        """The odds of the attack that is asked about, as the two now stand."""
        attack, phase, self.spare_pool = self.similar.duel.attack, self.phases[0], None
        opens_the_round = bool(phase) and type(phase[0]) is Step and phase[0].rule is attack
        lines = phase if opens_the_round else (Step("strike", ATTACKER, TARGET, ATTACKER, attack),)
        with self._explored(lines, self.similar.starts, reported_end_of, keep_books=True) as (table, ends):
            if opens_the_round and len(self.similar.duels) == 1:
                self._first_attack = table, ends
            layout = self.similar.layouts[TARGET]
            for end, _ in ends:
                each = zip(layout.names, layout.start, end.numbers, strict=False)
                changed = (name for name, was, now in each if type(was) is int and (type(now) is Column or now != was))
                self.first_changes.update(changed)
            return weigh_attack(table, [(end.report, path) for end, path in ends if end.report])

    def after_one_round(self) -> Array:
        """Some states that the first round leads to, with each phase played only once, on one batch."""
        states, known = self.similar.starts, self._first_attack
        for phase in {id(phase): phase for phase in self.phases}.values():
            if states.shape[1]:
                states, known = (_moves(*known, len(states)) if known else next(self.play(phase, states))).states, None
        return states

    def play(
        self, phase: Phase, states: Array, finish: Finish = end_of, most_batches: int = MOST_BATCHES
    ) -> Iterator[Moves]:
        """The moves from these states, in as many batches as it takes."""
        while states.shape[1]:
            batch = states[:, : self._batch_sizes.get(id(phase))]
            try:
                with self._explored(phase, batch, finish, keep_books=self.similar.keep_books) as (table, ends):
                    moves = _moves(table, ends, len(states))
            except TooManyWorlds as error:
                if batch.shape[1] == 1:
                    raise
                self._batch_sizes[id(phase)] = max(int(batch.shape[1] / max(error.excess * 1.2, 1.5)), 1)
                continue
            self._left_out[id(phase)] = max(self._left_out.get(id(phase), 0.0), *[path.left_out for _, path in ends])
            yield moves
            states = states[:, batch.shape[1] :]
            if states.shape[1] > most_batches * batch.shape[1]:
                raise too_large(most_batches, "batches of states")

    def standing(self, states: Array) -> Array:
        """Which of these states are not out."""
        standing = np.zeros(states.shape[1], dtype=bool)
        with self._table(states) as table:
            numbers, varied = self.similar.columns(table, states)
            for out, path in table.explore(lambda: self.similar.creature(table, TARGET, numbers, varied).out):
                standing |= np.logical_not(array_of(out)) & (path.masks[0][1] if path.masks else True)
        return standing

    def lasting_effects(self) -> Iterator[ActiveEffect]:
        """Each that the target may have as a round starts, with each time left. Not those that it just shakes off."""
        for effect, _, _ in self.similar.layouts[TARGET].effects:
            bearer = self.similar.creatures[TARGET].with_effects({effect.name: ActiveEffect(effect)})
            with self._table(self.similar.starts) as table, table.with_the_best_luck():
                stays = table.system.start_turn(table, bearer).bears(effect.name)
            clocks = [0] if effect.lasts is None else range(1, effect.lasts + effect.counts_source_turns)
            yield from (ActiveEffect(effect, clock, ATTACKER) for clock in clocks if stays)

    def _table(self, states: Array) -> Exact:
        similar, rows = self.similar, states.shape[1]
        room = ROOM if rows > 1 else MOST_WORLDS
        return Exact(similar.duel.house, similar.rule_needs, rows, self._remembered, room)

    @contextmanager
    def _explored(
        self, phase: Phase, states: Array, finish: Finish, *, keep_books: bool
    ) -> Iterator[tuple[Exact, list[tuple[End, Path]]]]:
        """The end of every path through a phase, and the table at which to weigh them."""
        similar = self.similar

        def run(table: Any, columns: Any) -> End:
            table.keep_books = keep_books
            play = PhasePlay(similar, table, columns, self._rolling, self.spare_pool)
            play.play(phase)
            return finish(play)

        if similar.duel.system.spot_checked and not similar.rule_needs.one_world_at_a_time:
            self._times_played[id(phase)] += 1
            if keep_books or self._times_played[id(phase)].bit_count() == 1:  # The 1st, 2nd, 4th, 8th...
                spot_check(similar, states, run)
        with self._table(states) as table:
            columns = similar.columns(table, states)
            yield table, table.explore(lambda: run(table, columns))


def _moves(table: Exact, ends: list[tuple[End, Path]], height: int) -> Moves:
    """`height` is how many numbers a state has."""
    drops = np.zeros(table.rows)
    alike: dict[tuple[Any, ...], tuple[list[Any], Array]] = {}
    for (out, numbers, _), path in ends:
        if out is True:
            drops += table.weigh(path, ROWS).ravel()
            continue
        values, axes = [*numbers, out], ROWS
        key = tuple([(id(value),) if type(value) is Column else value for value in values])
        for column in [value for value in values if type(value) is Column]:
            axes |= column.axes
        weight = table.weigh(path, axes)
        alike[key] = values, weight + alike[key][1] if key in alike else weight
    if not (groups := [condense(table, values, weight) for values, weight in alike.values()]):
        none = np.zeros(table.rows, dtype=np.intp)
        return Moves(Chain(none, none, none[:0], drops[:0], drops), np.zeros((height, 0), dtype=np.int64))

    numbering = Numbering([values[:-1] for values, _ in groups])
    blocks = [
        (weight, numbering.code(values[:-1], table.make_room)[1], array_of(values[-1])) for values, weight in groups
    ]
    chances, codes, out = side_by_side(table, blocks, float, np.int64, bool)
    drops += np.vecdot(chances, out)
    going_on = (chances > 0) > out
    states, which = numbering.distinct(codes[going_on])
    return Moves(
        Chain.in_order(np.add.reduce(going_on, axis=1, dtype=np.intp), which, chances[going_on], drops), states
    )
