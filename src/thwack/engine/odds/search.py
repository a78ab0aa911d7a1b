"""Finding the states that a duel can reach, and the moves between them."""

from itertools import groupby

import numpy as np

from thwack.engine.batch.column import Array
from thwack.engine.batch.rule_needs import Unrepeatable
from thwack.engine.odds.chain import (
    MOST_MOVES,
    MOST_STATES,
    Chain,
    TooLarge,
    reached_from,
    too_large,
    with_plain_phases_joined,
)
from thwack.engine.odds.duel import TARGET
from thwack.engine.odds.guessing import Guesser
from thwack.engine.odds.phase_moves import MOST_BATCHES, Rounds
from thwack.engine.odds.phases import Phase, RollsDice
from thwack.engine.odds.spare_pool import Unproven
from thwack.errors import LimitError

MOST_PASSES = 400
MOST_MOVES_SHOWN = 2_000
"""To the guesser."""
_NOT_PLAYED: tuple[Array, ...] = (*[np.zeros(0, dtype=np.intp)] * 3, np.zeros(0), np.zeros(0))


def search(rounds: Rounds) -> "StateSearch":
    """One duel's states, by the quickest way that works."""
    try:
        try:
            return StateSearch(rounds, Guesser(rounds, may_leave_out=not rounds.similar.duel.system.spot_checked))
        except Unproven:
            return StateSearch(rounds, Guesser(rounds, may_leave_out=False))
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
        self.states = self._held = np.empty((height, 0), dtype=np.int64)

    def __len__(self) -> int:
        return self.states.shape[1]

    def place(self, states: Array) -> Array:
        """The number of each of these states, given afresh to any that are new."""
        places, known, height = self._places, len(self), len(states)
        keys = states.T.copy().view(f"V{8 * height}").ravel().tolist() if height else [b""] * states.shape[1]
        found = np.array([places.setdefault(key, len(places)) for key in keys], dtype=np.intp)
        if (size := len(places)) > MOST_STATES:
            raise too_large(MOST_STATES, "states")
        if size > self._held.shape[1]:
            self._held = np.empty((height, size + known), dtype=np.int64)
            self._held[:, :known] = self.states
        if size > known:
            self._held[:, found], self.states = states, self._held[:, :size]
        return found


class KnownMoves:
    """The moves of one phase, from the states that it has been played on."""

    def __init__(self) -> None:
        self.played, self.count, self.batches = np.zeros(0, dtype=bool), 0, 0
        self._parts: list[tuple[Array, ...]] = []
        self._chain: Chain | None = None

    def add(self, states: Array, moves: Chain) -> None:
        self._parts.append((states, *moves[1:]))
        self.played[states], self._chain = True, None
        self.count, self.batches = self.count + len(moves.ends), self.batches + 1

    def chain(self, size: int) -> Chain:
        if self._chain is None or len(self._chain.ways) != size:
            if self._parts[1:]:
                self._parts = [tuple(map(np.concatenate, zip(*self._parts, strict=True)))]
            played, counts, ends, chances, dropped = self._parts[0] if self._parts else _NOT_PLAYED
            firsts, ways, drops = np.zeros(size, dtype=np.intp), np.zeros(size, dtype=np.intp), np.zeros(size)
            firsts[played], ways[played], drops[played] = counts.cumsum() - counts, counts, dropped
            self._chain = Chain(firsts, ways, ends, chances, drops)
        return self._chain


class StateSearch:
    """Round by round. A batch costs much the same whatever its size, so each may take likely later states too."""

    def __init__(
        self, rounds: Rounds, guesser: Guesser | None, most_moves: int = MOST_MOVES, most_batches: int = MOST_BATCHES
    ) -> None:
        self._rounds, self._guesser, self._most_moves, self._most_batches = rounds, guesser, most_moves, most_batches
        self._table, rounds.spare_pool = StateTable(len(rounds.similar.starts)), None
        self.starts = self._table.place(rounds.similar.starts)
        """The number of each duel's first state."""
        self._known = {id(phase): KnownMoves() for phase in rounds.phases}
        try:
            if guesser:
                self._table.place(guesser.first_guess())
            self._reached = self._search()
        except TooLarge as error:
            raise LimitError(f"{error} {self._advice()}") from None

    def _advice(self) -> str:
        """It names the number that most needs to be smaller."""
        similar = self._rounds.similar
        spreads = dict(zip(similar.layouts[TARGET].names, np.ptp(self._table.states, axis=1).tolist(), strict=False))
        widest = max(spreads, key=spreads.__getitem__, default="")
        field = similar.duel.target.stored.get(widest)
        if field is None or field.out_of or not similar.duel.system.spot_checked:
            return "Try fewer hit points or dice."
        return f"The target's `{widest}` ranges most widely. If a rule lets it grow without end, give it a cap."

    def _search(self) -> Array:
        """Gives which states a round can start in. Some wrong guesses may be among them."""
        waiting, batch = self.starts, np.arange(len(self._table))
        reached = played = wanted = np.zeros(0, dtype=bool)
        for _ in range(MOST_PASSES):
            try:
                wanted = self._play_round(batch) | self._for_all_states(wanted)
            except RollsDice:
                batch = np.union1d(batch, played.nonzero()[0])
                self._rounds.cut_again()
                self._known = {id(phase): self._known.get(id(phase)) or KnownMoves() for phase in self._rounds.phases}
                continue
            played = self._for_all_states(played)
            played[batch] = True
            if self._guesser and self._guesser.has_guessed and (wanted > played).any():
                # What follows from a wrong guess need not be played.
                reached = reached_from(self.chains, waiting, self._for_all_states(reached))
            else:
                reached = wanted | played
            if not len(waiting := (reached > played).nonzero()[0]):
                return reached
            batch = self._with_guesses(self._guesser, batch, reached, played) if self._guesser else waiting
        raise too_large(MOST_PASSES, "passes to find its states")

    def _play_round(self, states: Array) -> Array:
        """Play whatever is not yet known of a round from these states, and give which states it can end in."""
        if len(phases := self._rounds.phases) == 1:
            self._play(phases[0], states)
            return np.ones(len(self._table), dtype=bool)
        for _, repeats in groupby(phases, id):
            ends = np.zeros(0, dtype=bool)
            for phase in repeats:  # The states that it has already led to need not be followed again.
                if len(states):
                    self._play(phase, states)
                    found = self._known[id(phase)].chain(len(self._table)).ends_from(states)
                    ends = self._for_all_states(ends)
                    ends, states = ends | found, (found > ends).nonzero()[0]
            (states,) = ends.nonzero()
        return self._for_all_states(ends)

    def _with_guesses(self, guesser: Guesser, latest: Array, reached: Array, played: Array) -> Array:
        """The states to play next, after the `latest` batch."""

        def latest_moves() -> tuple[Array, Array]:
            if not guesser.is_plain:
                return (self._table.states[:, reached > played],) * 2
            before = after = latest[reached[latest]]
            for chain in self.chains:
                before, after = before.repeat(chain.ways[after]), chain.ends.take(chain.moves_from(after))
                (new,) = (~played.take(after)).nonzero()
                some = new[:: len(new) // MOST_MOVES_SHOWN + 1]
                before, after = before[some], after[some]
            return self._table.states[:, before], self._table.states[:, after]

        guesser.look_at(self._table.states[:, reached])
        likely = self._table.place(guesser.likely(latest_moves))
        wanted = self._for_all_states(reached.copy())
        wanted[likely] = True
        return (wanted > self._for_all_states(played)).nonzero()[0]

    def _play(self, phase: Phase, states: Array) -> None:
        """From any of these states that it has not been played on."""
        known = self._known[id(phase)]
        known.played = self._for_all_states(known.played)
        states = states[~known.played.take(states)]
        for chain, ends in self._rounds.play(phase, self._table.states[:, states], most_batches=self._most_batches):
            known.add(states[: len(chain.ways)], chain._replace(ends=self._table.place(ends).take(chain.ends)))
            states, found = states[len(chain.ways) :], sum(its.count for its in self._known.values())
            # Refuse now what the states still waiting would take past the limit.
            if found + len(states) / len(chain.ways) * len(chain.ends) / 2 > self._most_moves:
                raise too_large(self._most_moves)

    def _for_all_states(self, flags: Array) -> Array:
        """False for each state that has been found since."""
        more = len(self._table) - len(flags)
        return np.concatenate([flags, np.zeros(more, dtype=bool)]) if more else flags

    @property
    def batches(self) -> int:
        return self._known[id(self._rounds.phases[0])].batches

    @property
    def chains(self) -> list[Chain]:
        """The moves of each phase in turn. A phase that repeats is the same object."""
        return [self._known[id(phase)].chain(len(self._table)) for phase in self._rounds.phases]

    def move_count(self, *, unmerged: bool) -> int:
        """If `unmerged`, about how many there are before those with one end are merged, going by the first state."""
        return sum(max(len(chain.ends), unmerged * int(chain.ways[0]) * len(chain.ways)) for chain in self.chains)

    def in_order(self, states: Array | None = None) -> list[Chain]:
        """The chains among these states, or among all. Those in which nothing happens are left out."""
        states = np.arange(len(self._table)) if states is None else states
        among = {key: chain.among(states) for key, chain in {id(chain): chain for chain in self.chains}.items()}
        return with_plain_phases_joined([among[id(chain)] for chain in self.chains])

    def from_start(self, duel: int) -> tuple[list[Chain], Array]:
        """One duel's chains, and which states a round can start in. Its start is state 0, and later ones further."""
        start, everything = self.starts[duel : duel + 1], self._table.states
        reached = self._reached if len(self.starts) == 1 else reached_from(self.chains, start)
        latest = met = reached
        for chain in () if reached.all() else self.chains[:-1]:  # Some states come only within a round.
            met = met | (latest := chain.ends_from(latest.nonzero()[0]))
        (states,) = met.nonzero()
        if len(states) > 1:
            distances = np.abs(everything.take(states, axis=1) - everything[:, start])
            furthest = distances.max(axis=1).tolist()
            order = sorted((row for row, reach in enumerate(furthest) if reach), key=furthest.__getitem__)
            states = states[np.lexsort(distances[order])]
        return self.in_order(states), reached[states]
