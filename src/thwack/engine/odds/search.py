"""Finding the states that a target can reach."""

from collections.abc import Callable

import numpy as np

from thwack.engine.batch.column import Array
from thwack.engine.batch.paths import TooManyWorlds
from thwack.engine.odds.chain import Chain
from thwack.engine.odds.foresight import Foresight, TooManyStates
from thwack.engine.odds.passenger import Unproven
from thwack.engine.odds.rounds import Moves, Rounds
from thwack.errors import LimitError

MOST_STATES = 1_000_000
MOST_MOVES = 12_000_000
MOST_PASSES = 400


def search(rounds: Rounds, first: Callable[[], Moves] | None) -> "Search":
    """One duel's states, by the quickest way that works. `first` gives the moves from the start, if known."""
    try:
        try:
            return Search(rounds, first, Foresight(rounds), passengers=True)
        except Unproven:
            rounds.family.passenger = None
            return Search(rounds, None, Foresight(rounds))
    except LimitError:
        raise
    except Exception:
        # A rule need not cope with a state that was guessed wrong. If the fault is real, it comes again.
        rounds.family.passenger = None
        return Search(rounds, None, None)


class Search:
    """Breadth first. A batch costs much the same whatever its size, so each may take likely later states too."""

    def __init__(
        self,
        rounds: Rounds,
        first: Callable[[], Moves] | None,
        foresight: Foresight | None,
        *,
        passengers: bool = False,
        most_moves: int = MOST_MOVES,
    ) -> None:
        self._rounds, self._foresight, self._most_moves = rounds, foresight, most_moves
        self._begin(first)
        if foresight:
            foresight.look_at(self._states)
            if passengers and (passenger := foresight.passenger()):
                rounds.family.passenger = passenger
                self._begin(None)
                foresight.look_at(self._states)
        self._run()

    def _begin(self, first: Callable[[], Moves] | None) -> None:
        starts = self._rounds.family.starts
        self._places: dict[bytes, int] = {}
        self._states = starts[:, :0]
        self._batches: list[tuple[Array, Moves]] = []
        self._batch_size, self._move_count = MOST_STATES, 0
        self.starts = self._place(starts)
        """The number of each duel's first state."""
        if first and len(self._places) == len(self.starts):
            self._record(self.starts, first())
        else:
            self._play(np.arange(len(self._places)))

    def _run(self) -> None:
        waiting, latest, guessed = self.starts, 0, False
        reached = played = np.zeros(0, dtype=bool)
        for _ in range(MOST_PASSES):
            size = len(self._places)
            played = _grown(played, size)
            for states, _moves in self._batches[latest:]:
                played[states] = True
            if guessed and not played.all():
                reached = self._chain().reached_from(waiting, _grown(reached, size))
            else:
                reached = np.ones(size, dtype=bool)
            (waiting,) = (reached > played).nonzero()
            if not len(waiting):
                self._reached, self.chain = reached, self._chain()
                return
            batch = self._with_guesses(waiting, reached, played, latest)
            latest, guessed = len(self._batches), guessed or len(batch) > len(waiting)
            self._play(batch)
        raise _too_large(f"{MOST_PASSES} passes to find its states")

    def _with_guesses(self, waiting: Array, reached: Array, played: Array, latest: int) -> Array:
        def latest_moves() -> tuple[Array, Array]:
            sources = np.concatenate([states.repeat(moves.ways) for states, moves in self._batches[latest:]])
            ends = np.concatenate([moves.ends for _, moves in self._batches[latest:]])
            (new,) = (reached.take(sources) > played.take(ends)).nonzero()
            some = new[:: len(new) // 2_000 + 1]
            return self._states[:, sources[some]], self._states[:, ends[some]]

        if not self._foresight:
            return waiting
        if latest:
            self._foresight.look_at(self._states[:, reached])
        ends_of_each = max(self._batches[0][1].states.shape[1], 1)  # If the others are like the first.
        room = min(MOST_STATES, 2 * self._most_moves // ends_of_each)
        try:
            likely = self._place(self._foresight.likely(latest_moves, room))
        except TooManyStates:
            raise _too_large(f"{MOST_STATES:,} states or {MOST_MOVES:,} moves between them") from None
        wanted = np.zeros(len(self._places), dtype=bool)
        wanted[likely] = wanted[waiting] = True
        return (wanted > _grown(played, len(wanted))).nonzero()[0]

    def moves_unmerged(self) -> int:
        """About how many moves there are before those with the same end are merged, going by the first state."""
        return max(int(self._batches[0][1].ways[0]) * len(self.chain.ways), len(self.chain.ends))

    def from_start(self, duel: int) -> Chain:
        """One duel's chain. Its start is state 0, and later states are on the whole further from it."""
        start = self.starts[duel : duel + 1]
        (states,) = (self._reached if len(self.starts) == 1 else self.chain.reached_from(start)).nonzero()
        if len(states) > 1:
            distances = np.abs(self._states.take(states, axis=1) - self._states[:, start])
            furthest = distances.max(axis=1).tolist()
            order = sorted((row for row, reach in enumerate(furthest) if reach), key=furthest.__getitem__)
            states = states[np.lexsort(distances[order])]
        return self.chain.among(states)

    def _place(self, states: Array) -> Array:
        """The number of each of these states, given afresh to any that are new."""
        places, known, width = self._places, len(self._places), len(states)
        keys = (
            np.ascontiguousarray(states.T).view(f"V{8 * width}").ravel().tolist() if width else [b""] * states.shape[1]
        )
        found = np.array([places.setdefault(key, len(places)) for key in keys], dtype=np.intp)
        if len(places) > MOST_STATES:
            raise _too_large(f"{MOST_STATES:,} states")
        if len(places) > known:
            grown = np.empty((width, len(places)), dtype=np.int64)
            grown[:, :known] = self._states
            grown[:, found] = states
            self._states = grown
        return found

    def _play(self, waiting: Array) -> None:
        while len(waiting):
            batch = waiting[: self._batch_size]
            try:
                moves = self._rounds.play(self._states.take(batch, axis=1))
            except TooManyWorlds as error:
                if len(batch) == 1:
                    raise
                self._batch_size = max(int(len(batch) / max(error.excess * 1.2, 1.5)), 1)
                continue
            waiting = waiting[len(batch) :]
            self._record(batch, moves)
            # Refuse now what the states still waiting would take past a limit.
            to_come = len(waiting) / len(batch)
            if self._move_count + to_come * len(moves.ends) / 2 > self._most_moves:
                raise _too_large(f"{self._most_moves:,} moves between states")
            if to_come > 10 * MOST_PASSES:
                raise _too_large(f"{10 * MOST_PASSES:,} batches of states")

    def _record(self, states: Array, moves: Moves) -> None:
        self._batches.append((states, moves._replace(ends=self._place(moves.states).take(moves.ends))))
        self._move_count += len(moves.ends)

    def _chain(self) -> Chain:
        played = np.concatenate([states for states, _ in self._batches])
        counts, ends, chances, dropped = (
            np.concatenate([getattr(moves, part) for _, moves in self._batches])
            for part in ("ways", "ends", "chances", "drops")
        )
        size = len(self._places)
        firsts, ways, drops = np.zeros(size, dtype=np.intp), np.zeros(size, dtype=np.intp), np.zeros(size)
        firsts[played], ways[played], drops[played] = counts.cumsum() - counts, counts, dropped
        return Chain(firsts, ways, ends, chances, drops)


def _grown(flags: Array, size: int) -> Array:
    grown = np.zeros(size, dtype=bool)
    grown[: len(flags)] = flags
    return grown


def _too_large(limit: str) -> LimitError:
    return LimitError(f"Rounds to drop would take more than {limit}, the limit. Try fewer hit points or dice.")
