"""Finding the states that a duel can reach, and the moves between them."""

from itertools import groupby, islice

import numpy as np

from thwack.engine.batch.arrays import spans
from thwack.engine.batch.column import Array
from thwack.engine.batch.paths import TooManyWorlds
from thwack.engine.batch.rule_needs import Unrepeatable
from thwack.engine.odds.chain import Chain
from thwack.engine.odds.duel import TARGET
from thwack.engine.odds.guessing import Guesser, TooManyStates
from thwack.engine.odds.phase_moves import Moves, Rounds
from thwack.engine.odds.phases import Phase
from thwack.engine.odds.spare_pool import Unproven
from thwack.errors import LimitError

MOST_STATES = 1_000_000
MOST_MOVES = 12_000_000
MOST_PASSES = 400
MOST_BATCHES = 4_000


def search(rounds: Rounds) -> "StateSearch":
    """One duel's states, by the quickest way that works."""
    try:
        try:
            return StateSearch(rounds, Guesser(rounds), may_leave_out=not rounds.similar.duel.system.spot_checked)
        except Unproven:
            return StateSearch(rounds, Guesser(rounds))
    except (LimitError, Unrepeatable):
        raise
    except Exception:
        # A rule need not cope with a state that was guessed wrong. If the fault is real, it comes again.
        rounds.bring_up_to_date()
        return StateSearch(rounds, None)


class StateTable:
    """Gives each state a number."""

    def __init__(self, height: int) -> None:
        self._places: dict[bytes, int] = {}
        self._held: Array = np.empty((height, 0), dtype=np.int64)

    def __len__(self) -> int:
        return len(self._places)

    @property
    def states(self) -> Array:
        return self._held[:, : len(self._places)]

    def place(self, states: Array) -> Array:
        """The number of each of these states, given afresh to any that are new."""
        places, known, height = self._places, len(self._places), len(states)
        rows = np.ascontiguousarray(states.T)
        keys = rows.view(f"V{8 * height}").ravel().tolist() if height else [b""] * states.shape[1]
        found = np.array([places.setdefault(key, len(places)) for key in keys], dtype=np.intp)
        if len(places) > MOST_STATES:
            self._places = dict(islice(places.items(), known))  # The others were never held.
            raise TooLarge(f"{MOST_STATES:,} states")
        if len(places) > self._held.shape[1]:
            held, self._held = self._held, np.empty((height, len(places) + known), dtype=np.int64)
            self._held[:, :known] = held[:, :known]
        if len(places) > known:
            self._held[:, found] = states
        return found


class KnownMoves:
    """The moves of one phase, from the states that it has been played on."""

    def __init__(self) -> None:
        self.batches: list[tuple[Array, Moves]] = []
        self.played = np.zeros(0, dtype=bool)
        self._chain: Chain | None = None

    def add(self, states: Array, moves: Moves) -> None:
        self.batches.append((states, moves))
        self.played[states], self._chain = True, None

    def unplayed(self, states: Array, size: int) -> Array:
        self.played = grown(self.played, size)
        unplayed: Array = states[~self.played.take(states)]
        return unplayed

    def chain(self, size: int) -> Chain:
        if self._chain is None or len(self._chain.ways) != size:
            played = np.concatenate([_NONE, *(states for states, _ in self.batches)])
            counts, ends, chances, dropped = (
                _joined([getattr(moves, part) for _, moves in self.batches])
                for part in ("ways", "ends", "chances", "drops")
            )
            firsts, ways, drops = np.zeros(size, dtype=np.intp), np.zeros(size, dtype=np.intp), np.zeros(size)
            firsts[played], ways[played], drops[played] = counts.cumsum() - counts, counts, dropped
            self._chain = Chain(firsts, ways, ends, chances, drops)
        return self._chain

    def ends_from(self, states: Array, size: int) -> Array:
        """Which states these can lead to."""
        chain, ends = self.chain(size), np.zeros(size, dtype=bool)
        ends[chain.ends.take(spans(chain.firsts[states], chain.ways[states]))] = True
        return ends


class StateSearch:
    """Round by round. A batch costs much the same whatever its size, so each may take likely later states too."""

    def __init__(
        self,
        rounds: Rounds,
        guesser: Guesser | None,
        *,
        may_leave_out: bool = False,
        most_moves: int = MOST_MOVES,
        most_batches: int = MOST_BATCHES,
    ) -> None:
        self._rounds, self._guesser, self._most_moves = rounds, guesser, most_moves
        self._has_guessed = False
        self._batch_size, self._move_count, self._most_batches = MOST_STATES, 0, most_batches
        starts, rounds.spare_pool = rounds.similar.starts, None
        self._table = StateTable(len(starts))
        self.starts = self._table.place(starts)
        """The number of each duel's first state."""
        self._known = {id(phase): KnownMoves() for phase in rounds.phases}
        try:
            self._run(self._first_states(guesser, may_leave_out) if guesser else np.arange(len(self._table)))
        except TooLarge as error:
            raise LimitError(f"{error} {self._widest()}") from None

    def _widest(self) -> str:
        """Advice that names the number which most needs to be smaller."""
        names, states = self._rounds.similar.layouts[TARGET].names, self._table.states
        spreads = dict(zip(names, np.ptp(states, axis=1).tolist() if states.size else (), strict=False))
        widest = max(spreads, key=spreads.__getitem__, default="")
        field = self._rounds.similar.duel.target.stored.get(widest)
        if field is None or field.out_of or not self._rounds.similar.duel.system.spot_checked:
            return "Try fewer hit points or dice."
        return f"The target's `{widest}` ranges most widely. If a rule lets it grow without end, give it a cap."

    def _first_states(self, guesser: Guesser, may_leave_out: bool) -> Array:
        """The start, and the states that look likely from one round, with each phase of it played once."""
        rounds, start = self._rounds, self._rounds.similar.starts
        seen = rounds.after_one_round()
        self._ends_of_each = max(seen.shape[1], 1)  # If the others are like the first.
        guesser.look_at(np.concatenate([start, seen], axis=1))
        if may_leave_out and (pool := guesser.spare_pool()):
            rounds.spare_pool, row = pool, rounds.similar.layouts[TARGET].names.index(pool.lasting.name)
            seen = seen.copy()
            seen[row] = start[row]
            guesser.look_at(np.concatenate([start, seen], axis=1))
        before = start.repeat(seen.shape[1], axis=1) if self._is_plain else seen
        self._table.place(np.concatenate([seen, self._guesses(guesser, before, seen)], axis=1))
        return np.arange(len(self._table))

    def _run(self, batch: Array) -> None:
        waiting = self.starts
        reached = played = wanted = np.zeros(0, dtype=bool)
        for _ in range(MOST_PASSES):
            latest = len(self._first_phase.batches)
            ends = self._play_round(batch)
            size = len(self._table)
            played, wanted = grown(played, size), grown(wanted, size) | ends
            played[batch] = True
            if self._has_guessed and (wanted > played).any():  # What follows from a wrong guess need not be played.
                reached = self._reached_from(waiting, grown(reached, size))
            else:
                reached = wanted | played
            (waiting,) = (reached > played).nonzero()
            if not len(waiting):
                self._reached = reached
                return
            batch = self._with_guesses(waiting, reached, played, latest)
        raise TooLarge(f"{MOST_PASSES} passes to find its states")

    @property
    def _is_plain(self) -> bool:
        """Whether only the target's own fields change. Otherwise modes come round again, though they do not last."""
        similar = self._rounds.similar
        return len(self._rounds.phases) == 1 and not similar.attacker_changes and not similar.layouts[TARGET].effects

    @property
    def _first_phase(self) -> KnownMoves:
        return self._known[id(self._rounds.phases[0])]

    def _play_round(self, states: Array) -> Array:
        """Play whatever is not yet known of a round from these states, and give which states it can end in."""
        phases = self._rounds.phases
        if len(phases) == 1:
            self._play(phases[0], states)
            return np.ones(len(self._table), dtype=bool)
        for _, repeats in groupby(phases, id):
            ends = np.zeros(0, dtype=bool)
            for phase in repeats:  # The states that it has already led to need not be followed again.
                self._play(phase, states)
                size = len(self._table)
                new = self._known[id(phase)].ends_from(states, size) > grown(ends, size)
                ends, states = grown(ends, size) | new, new.nonzero()[0]
                if not len(states):
                    break
            (states,) = ends.nonzero()
        return ends

    def _reached_from(self, seeds: Array, reached: Array) -> Array:
        """Which states a round can start in after the `seeds`, besides those `reached` already."""
        chains = self.chains
        if len(chains) == 1:
            return chains[0].reached_from(seeds, reached)
        seen = [reached.copy(), *(np.zeros(len(reached), dtype=bool) for _ in chains[1:])]
        seen[0][seeds], place = True, 0
        while len(seeds):
            ends = self._known[id(self._rounds.phases[place])].ends_from(seeds, len(reached))
            place = (place + 1) % len(chains)
            (seeds,) = (ends > seen[place]).nonzero()
            seen[place] |= ends
        return seen[0]

    def _with_guesses(self, waiting: Array, reached: Array, played: Array, latest: int) -> Array:
        if not self._guesser:
            return waiting
        states = self._table.states
        self._guesser.look_at(states[:, reached])
        if not self._is_plain:
            before = after = states[:, waiting]
        else:
            batches = self._first_phase.batches[latest:]
            sources = np.concatenate([played_on.repeat(moves.ways) for played_on, moves in batches])
            ends = np.concatenate([moves.ends for _, moves in batches])
            (new,) = (reached.take(sources) > played.take(ends)).nonzero()
            some = new[:: len(new) // 2_000 + 1]
            before, after = states[:, sources[some]], states[:, ends[some]]
        likely = self._table.place(self._guesses(self._guesser, before, after))
        wanted = np.zeros(len(self._table), dtype=bool)
        wanted[likely] = wanted[waiting] = True
        return (wanted > grown(played, len(wanted))).nonzero()[0]

    def _guesses(self, guesser: Guesser, before: Array, after: Array) -> Array:
        try:
            likely = guesser.likely(before, after, min(MOST_STATES, 2 * self._most_moves // self._ends_of_each))
        except TooManyStates:
            raise TooLarge(f"{MOST_STATES:,} states or {MOST_MOVES:,} moves between them") from None
        self._has_guessed |= likely.shape[1] > 0
        return likely

    def _play(self, phase: Phase, states: Array) -> None:
        known = self._known[id(phase)]
        waiting = known.unplayed(states, len(self._table))
        while len(waiting):
            batch = waiting[: self._batch_size]
            try:
                moves = self._rounds.play(phase, self._table.states[:, batch])
            except TooManyWorlds as error:
                if len(batch) == 1:
                    raise
                self._batch_size = max(int(len(batch) / max(error.excess * 1.2, 1.5)), 1)
                continue
            waiting = waiting[len(batch) :]
            known.add(batch, moves._replace(ends=self._table.place(moves.states).take(moves.ends)))
            self._move_count += len(moves.ends)
            # Refuse now what the states still waiting would take past a limit.
            to_come = len(waiting) / len(batch)
            if self._move_count + to_come * len(moves.ends) / 2 > self._most_moves:
                raise TooLarge(f"{self._most_moves:,} moves between states")
            if to_come > self._most_batches:
                raise TooLarge(f"{self._most_batches:,} batches of states")

    @property
    def chains(self) -> list[Chain]:
        """The moves of each phase in turn. A phase that repeats is the same object."""
        return [self._known[id(phase)].chain(len(self._table)) for phase in self._rounds.phases]

    @property
    def batches(self) -> int:
        return len(self._first_phase.batches)

    def move_count(self, *, unmerged: bool) -> int:
        """If `unmerged`, about how many there are before those with one end are merged, going by the first state."""
        counts = [(len(chain.ends), int(chain.ways[0]) * len(chain.ways)) for chain in self.chains]
        return sum(max(both) if unmerged else both[0] for both in counts)

    def from_start(self, duel: int) -> tuple[list[Chain], Array]:
        """One duel's chains, and which states a round can start in. Its start is state 0, and later ones further."""
        start, chains, everything = self.starts[duel : duel + 1], self.chains, self._table.states
        reached = (
            self._reached if len(self.starts) == 1 else self._reached_from(start, np.zeros(len(self._table), bool))
        )
        reached = grown(reached, len(self._table))
        (states,) = (reached if len(chains) == 1 else np.ones_like(reached)).nonzero()
        if len(states) > 1:
            distances = np.abs(everything.take(states, axis=1) - everything[:, start])
            furthest = distances.max(axis=1).tolist()
            order = sorted((row for row, reach in enumerate(furthest) if reach), key=furthest.__getitem__)
            states = states[np.lexsort(distances[order])]
        among = {key: chain.among(states) for key, chain in {id(chain): chain for chain in chains}.items()}
        return [among[id(chain)] for chain in chains], reached[states]


_NONE = np.zeros(0, dtype=np.intp)


def _joined(arrays: list[Array]) -> Array:
    return arrays[0] if len(arrays) == 1 else np.concatenate([_NONE, *arrays])


def grown(flags: Array, size: int) -> Array:
    if len(flags) == size:
        return flags
    longer = np.zeros(size, dtype=bool)
    longer[: len(flags)] = flags
    return longer


class TooLarge(LimitError):
    def __init__(self, limit: str) -> None:
        super().__init__(f"Exact odds would take more than {limit}, the limit.")

    def __reduce__(self) -> tuple[type[LimitError], tuple[str]]:
        return LimitError, (str(self),)
