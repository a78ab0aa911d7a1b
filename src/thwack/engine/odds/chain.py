"""The states that a target can reach, and the chance of each move between them in a round."""

from typing import NamedTuple

import numpy as np

from thwack.engine.batch.column import Array
from thwack.engine.batch.paths import TooManyWorlds
from thwack.engine.odds.foresight import foresee
from thwack.engine.odds.rounds import Rounds, spans
from thwack.errors import LimitError

MOST_STATES = 1_000_000
MOST_MOVES = 12_000_000
MOST_BATCHES = 3_000


class Chain(NamedTuple):
    """State 0 is the start, and later states are on the whole further from it. Staying put is not a move."""

    sources: Array
    ends: Array
    chances: Array
    drops: Array
    """For each state, the chance that a round puts the target out."""

    def reached_from(self, seeds: Array, *, backward: bool = False) -> Array:
        """Which states the `seeds` can lead to or, going `backward`, be reached from."""
        sources, ends = (self.ends, self.sources) if backward else (self.sources, self.ends)
        ends = ends[sources.argsort(kind="stable")]
        ways = np.bincount(sources, minlength=len(seeds))
        starts = ways.cumsum() - ways
        reached, (frontier,) = seeds.copy(), seeds.nonzero()
        while len(frontier):
            following = ends[spans(starts[frontier], ways[frontier])[1]]
            frontier = np.unique(following[~reached[following]])
            reached[frontier] = True
        return reached

    def among(self, states: Array) -> "Chain":
        """The moves among these states, which are numbered afresh in the order given."""
        places = np.full(len(self.drops), -1)
        places[states] = np.arange(len(states))
        sources, ends, chances = places.take(self.sources), places.take(self.ends), self.chances
        if len(states) < len(places):
            kept = (sources >= 0) & (ends >= 0)
            sources, ends, chances = sources[kept], ends[kept], chances[kept]
        return Chain(sources, ends, chances, self.drops[states])


def find_chain(rounds: Rounds) -> Chain:
    try:
        return _Search(rounds).run(guessing=True)
    except LimitError:
        raise
    except Exception:
        # A rule need not cope with a state that was guessed wrong. If the fault is real, it comes again.
        return _Search(rounds).run(guessing=False)


class _Search:
    """Breadth first. A batch costs much the same whatever its size, so each also takes likely later states."""

    def __init__(self, rounds: Rounds) -> None:
        self._rounds = rounds
        self._places: dict[tuple[int, ...], int] = {}
        self._states = rounds.layout.start[:, :0]
        self._moves: list[tuple[Array, Array, Array]] = [(np.zeros(0, np.intp), np.zeros(0, np.intp), np.zeros(0))]
        self._drops: list[tuple[Array, Array]] = []
        self._batch_size, self._batches, self._move_count = MOST_STATES, 0, 0

    def run(self, *, guessing: bool) -> Chain:
        waiting = self._place(self._rounds.layout.start)
        played, guessed = np.zeros(0, dtype=bool), False
        while True:
            first_new = len(self._moves)
            self._play(waiting)
            played = _padded(played, len(self._places))
            played[waiting] = True
            reached = np.ones(len(played), dtype=bool)
            if guessed and not played.all():
                reached = self._chain().reached_from(np.arange(len(played)) == 0)
            (waiting,) = (reached & ~played).nonzero()
            if not len(waiting):
                return self._chain().among(self._in_order(reached))
            if guessing:
                sources, ends, _ = map(np.concatenate, zip(*self._moves[first_new:], strict=True))
                (arriving,) = (reached[sources] & ~played[ends]).nonzero()
                likely = foresee(self._rounds, self._states, reached, sources[arriving], ends[arriving])
                wanted = _padded(reached, len(self._places) + likely.shape[1])
                wanted[self._place(likely)] = True
                (with_guesses,) = (wanted & ~_padded(played, len(wanted))).nonzero()
                guessed, waiting = guessed or len(with_guesses) > len(waiting), with_guesses

    def _place(self, states: Array) -> Array:
        """The number of each of these distinct states, given afresh to any that are new."""
        places, known = self._places, len(self._places)
        keys = zip(*states.tolist(), strict=True) if len(states) else [()] * states.shape[1]
        found = np.array([places.setdefault(key, len(places)) for key in keys], dtype=np.intp)
        if len(places) > MOST_STATES:
            raise _too_large(f"{MOST_STATES:,} states")
        if len(places) > known:
            self._states = np.concatenate([self._states, states[:, found >= known]], axis=1)
        return found

    def _play(self, waiting: Array) -> None:
        while len(waiting):
            batch = waiting[: self._batch_size]
            try:
                moves = self._rounds.play(self._states[:, batch])
            except TooManyWorlds:
                if len(batch) == 1:
                    raise
                self._batch_size = (len(batch) + 2) // 3
                continue
            waiting = waiting[len(batch) :]
            sources, ends = batch.take(moves.sources), self._place(moves.states).take(moves.ends)
            (moving,) = (sources != ends).nonzero()
            self._moves.append((sources.take(moving), ends.take(moving), moves.chances.take(moving)))
            self._drops.append((batch, moves.drops))
            self._batches, self._move_count = self._batches + 1, self._move_count + len(moving)
            # Refuse now what the states still waiting would take past a limit.
            to_come = len(waiting) / len(batch)
            if self._move_count + to_come * len(moving) / 2 > MOST_MOVES:
                raise _too_large(f"{MOST_MOVES:,} moves between states")
            if self._batches + to_come > MOST_BATCHES:
                raise _too_large(f"{MOST_BATCHES:,} batches of states")

    def _chain(self) -> Chain:
        drops = np.zeros(len(self._places))
        for states, chances in self._drops:
            drops[states] = chances
        sources, ends, chances = map(np.concatenate, zip(*self._moves, strict=True))
        return Chain(sources, ends, chances, drops)

    def _in_order(self, reached: Array) -> Array:
        """The reached states, by how far they are from the start in the field that goes furthest."""
        (states,) = reached.nonzero()
        if len(states) == 1:
            return states
        distances = np.abs(self._states[:, states] - self._rounds.layout.start)
        furthest = distances.max(axis=1).tolist()
        order = sorted((row for row, reach in enumerate(furthest) if reach), key=furthest.__getitem__)
        ordered: Array = states[np.lexsort(distances[order])]
        return ordered


def _padded(flags: Array, length: int) -> Array:
    return np.concatenate([flags, np.zeros(length - len(flags), dtype=bool)])


def _too_large(limit: str) -> LimitError:
    return LimitError(f"Rounds to drop would take more than {limit}, the limit. Try fewer hit points or dice.")
