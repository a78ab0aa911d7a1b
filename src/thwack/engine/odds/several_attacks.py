"""The odds of one use of an action that makes several attacks: their total damage, and what any of them does."""

from typing import Any, NamedTuple

import numpy as np

from thwack.engine.batch.arrays import spans
from thwack.engine.batch.column import Array
from thwack.engine.batch.outcomes import Depth
from thwack.engine.batch.paths import TooManyWorlds
from thwack.engine.odds.duel import Duel
from thwack.engine.odds.one_attack import AttackEvents, OneAttack
from thwack.engine.odds.phase_moves import Rounds
from thwack.engine.odds.phases import End, Phase, PhasePlay
from thwack.engine.odds.script import write_one_use
from thwack.engine.odds.search import MOST_MOVES, StateTable, TooLarge
from thwack.engine.odds.similar_duels import SimilarDuels

MOST_EVENTS = 40
FEWEST_TO_CONVOLVE = 200_000


class _Moves(NamedTuple):
    """Moves that also say what the attack in them did."""

    sources: Array
    ends: Array
    chances: Array
    damages: Array
    events: Array
    """A bit for each."""


def weigh_action(duel: Duel, depth: Depth) -> OneAttack:
    rounds = Rounds(SimilarDuels([duel], keep_books=True), write_one_use, depth)
    return rounds.work_out(lambda: _Action(rounds).weigh())


def _convolved(moves: _Moves, states: Array, damages: Array, chances: Array) -> tuple[Array, Array, Array]:
    """As `_with_damage`, where a state says little about the damage so far, and so comes with many totals."""
    count = int(max(states.max(), moves.ends.max())) + 1
    pairs, pair = np.unique(moves.sources * count + moves.ends, return_inverse=True)
    width, more = int(damages.max()) + 1, int(moves.damages.max()) + 1
    if count * (width + more) + len(pairs) * more > 2 * MOST_MOVES:
        raise TooLarge(f"{MOST_MOVES:,} moves between states")
    before = np.bincount(states * width + damages, chances, count * width).reshape(count, width)
    dealt = np.bincount(pair * more + moves.damages, moves.chances, len(pairs) * more).reshape(-1, more)
    after = np.zeros((count, width + more - 1))
    for (source, end), its_damage in zip(np.column_stack(divmod(pairs, count)).tolist(), dealt, strict=True):
        after[end] += np.convolve(before[source], its_damage)
    ends, totals = after.nonzero()
    return ends, totals, after[ends, totals]


class _Action:
    """A state has one more row, which is 1 once the target is out. All such states are the same, and go nowhere."""

    def __init__(self, rounds: Rounds) -> None:
        self._rounds, starts = rounds, rounds.similar.starts
        self._table = StateTable(len(starts) + 1)
        out = np.zeros((len(starts) + 1, 1), dtype=np.int64)
        out[-1] = 1
        self._table.place(np.concatenate([out, np.vstack([starts, [0]])], axis=1))
        self._runs = rounds.runs()
        self._events = {"hit": 0, "critical": 1, "out": 2}
        self._known: dict[int, tuple[_Moves, set[int]]] = {}
        self._left_out: dict[int, float] = {}

    def weigh(self) -> OneAttack:
        states, damages, chances = np.array([1]), np.array([0]), np.ones(1)
        not_yet, happens = np.array([[0.0, 1.0]]).repeat(MOST_EVENTS, axis=0), np.zeros(MOST_EVENTS)
        for phase in self._runs:
            moves = self._moves_from(phase, np.unique(states))
            states, damages, chances = self._with_damage(moves, states, damages, chances)
            # For each event, the chance to be in each state without its having happened.
            before, not_yet = not_yet, np.zeros((MOST_EVENTS, len(self._table)))
            seen = int(np.bitwise_or.reduce(moves.events))
            for bit in range(MOST_EVENTS):
                if bit < len(self._events) or bit == MOST_EVENTS - 1:
                    flowing = before[bit].take(moves.sources) * moves.chances
                    if seen >> bit & 1:
                        happening = flowing * (moves.events >> bit & 1)
                        happens[bit] += happening.sum()
                        flowing -= happening
                    not_yet[bit] = np.bincount(moves.ends, flowing, len(self._table))
            not_yet[len(self._events) : -1] = not_yet[-1]  # Any that is named later has not happened so far.

        count, (totals, which) = len(self._events), np.unique(damages, return_inverse=True)
        happened, failed = happens[:count, None], not_yet[:count].sum(axis=1, keepdims=True)
        pmf = np.bincount(which, chances)[:, None] / chances.sum()
        left_out = sum(self._left_out[id(phase)] for phase in self._runs)
        return OneAttack(list(self._events), happened, failed, np.ones((count, 1)), totals, pmf, left_out)

    def _with_damage(self, moves: _Moves, states: Array, damages: Array, chances: Array) -> tuple[Array, Array, Array]:
        """The chance of each state together with each total of damage, one phase later."""
        ways = np.bincount(moves.sources, minlength=len(self._table))
        order, taken = moves.sources.argsort(kind="stable"), ways.take(states)
        if taken.sum() > FEWEST_TO_CONVOLVE and 4 * len(states) > len(np.unique(states)) * damages.max() > 0:
            return _convolved(moves, states, damages, chances)
        if taken.sum() > 2 * MOST_MOVES:
            raise TooLarge(f"{MOST_MOVES:,} moves between states")
        then = order.take(spans((ways.cumsum() - ways).take(states), taken))
        totals = damages.repeat(taken) + moves.damages.take(then)
        lowest, width = int(totals.min()), int(np.ptp(totals)) + 1
        codes, flowing = (
            moves.ends.take(then) * width + (totals - lowest),
            chances.repeat(taken) * moves.chances.take(then),
        )
        if len(self._table) * width < 8 * len(codes) + 20_000:
            sums = np.bincount(codes, flowing)
            (codes,) = sums.nonzero()
            return codes // width, codes % width + lowest, sums[codes]
        codes, which = np.unique(codes, return_inverse=True)
        return codes // width, codes % width + lowest, np.bincount(which, flowing)

    def _moves_from(self, phase: Phase, states: Array) -> _Moves:
        stay_out = _Moves(*(np.array([value]) for value in (0, 0, 1.0, 0, 0)))
        moves, played = self._known.get(id(phase), (stay_out, {0}))
        self._left_out.setdefault(id(phase), 0.0)
        if new := [state for state in states.tolist() if state not in played]:
            moves = _Moves(*map(np.concatenate, zip(moves, *self._play(phase, np.array(new)), strict=True)))
            self._known[id(phase)] = moves, played.union(new)
        wanted = np.zeros(len(self._table), dtype=bool)
        wanted[states] = True
        (kept,) = wanted.take(moves.sources).nonzero()
        return _Moves(*(part.take(kept) for part in moves))

    def _play(self, phase: Phase, states: Array) -> list[_Moves]:
        try:
            table, ends = self._rounds.explore(
                phase, self._table.states[:-1].take(states, axis=1), self._end, keep_books=True
            )
            with table:
                moves = self._rounds.moves(table, ends)
        except TooManyWorlds:
            if len(states) == 1:
                raise
            return [part for half in np.array_split(states, 2) for part in self._play(phase, half)]
        self._left_out[id(phase)] = max(self._left_out[id(phase)], *[path.left_out for _, path in ends])
        found, (damages, events) = moves.states[:-2].copy(), moves.states[-2:]
        found[:-1, found[-1] == 1] = 0
        places = self._table.place(found)
        return [
            _Moves(
                states.repeat(moves.ways),
                places.take(moves.ends),
                moves.chances,
                damages.take(moves.ends),
                events.take(moves.ends),
            )
        ]

    def _end(self, play: PhasePlay) -> End:
        damage, events = AttackEvents.of(*play.struck) if play.struck else (0, {})
        bits: Any = 0
        for name, happened in list(events.items())[: MOST_EVENTS - 1]:
            bits = bits + happened * (1 << self._events.setdefault(name, len(self._events)))
        numbers = [0] * (len(self._table.states) - 1) if play.out is True else play.numbers()
        return End(False, [*numbers, play.out, damage, bits])
