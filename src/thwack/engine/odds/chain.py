"""The states that a target can reach, the chance of each move between them, and stepping those chances on."""

from collections.abc import Callable, Sequence
from itertools import count, pairwise
from typing import NamedTuple

import numpy as np

from thwack.engine.batch.arrays import added_up, spans
from thwack.engine.batch.column import Array
from thwack.errors import LimitError

MOST_STATES = 1_000_000
MOST_MOVES = 12_000_000
MOST_AT_ONCE = 2_000_000
"""Moves to hold while two chains are joined, before equal ones are merged."""
MOST_ROUNDS_IN_A_PACE = 8
SETTLED = 1e-12
"""Stepping stops with this little still standing."""
NEGLIGIBLE = 1e-17
FEWEST_TO_BAND = 150
CELLS_FOR_A_MOVE = 6
"""So many cells of a full array are multiplied in the time that it takes to look up one move."""
MOST_CELLS = 20_000_000
MOST_WORK = 2e9
STEP_COST = 10_000
"""What a step costs besides its moves, counted in moves."""

Step = Callable[[Array, int], tuple[Array, int, float]]
"""Takes the chances in a band of states and where it starts. Gives the same a step later, and the chance to drop."""


class TooLarge(LimitError):
    """Past a limit on states or moves."""


def too_large(most: int = MOST_MOVES, what: str = "moves between states") -> TooLarge:
    return TooLarge(f"Exact odds would take more than {most:,} {what}, the limit.")


def too_long() -> LimitError:
    return LimitError(
        f"Following this fight to its end would take more than {MOST_WORK:,.0f} steps between states, the limit."
        " Try fewer hit points."
    )


class Chain(NamedTuple):
    """State `i` has `ways[i]` moves, which start at `firsts[i]` in `ends` and `chances`.

    It is *in order* if those of state 0 come first, then those of state 1, and so on.
    """

    firsts: Array
    ways: Array
    ends: Array
    chances: Array
    drops: Array
    """For each state, the chance that the target is put out instead."""

    @classmethod
    def in_order(cls, ways: Array, ends: Array, chances: Array, drops: Array) -> "Chain":
        return cls(ways.cumsum() - ways, ways, ends, chances, drops)

    def moves_from(self, states: Array) -> Array:
        return spans(self.firsts[states], self.ways[states])

    def ends_from(self, states: Array) -> Array:
        """Which states these can move to."""
        ends = np.zeros(len(self.ways), dtype=bool)
        ends[self.ends.take(self.moves_from(states))] = True
        return ends

    def among(self, states: Array) -> "Chain":
        """The moves among these states, which are numbered afresh as given. It is in order."""
        if np.array_equal(states, np.arange(len(self.ways))) and (self.firsts == self.ways.cumsum() - self.ways).all():
            return self
        places = np.full(len(self.ways), -1)
        places[states] = np.arange(len(states))
        chain = self.only_from(states)
        ends = places.take(chain.ends)
        if len(states) == len(places) or (kept := ends >= 0).all():
            return chain._replace(ends=ends)
        ways = np.bincount(chain.sources()[kept], minlength=len(states))
        return Chain.in_order(ways, ends[kept], chain.chances[kept], chain.drops)

    def only_from(self, states: Array) -> "Chain":
        """The moves from these states, in order. Their ends keep the numbers that they had."""
        moves = self.moves_from(states)
        return Chain.in_order(self.ways[states], self.ends.take(moves), self.chances.take(moves), self.drops[states])

    # The rest are for a chain that is in order.

    def sources(self) -> Array:
        """The state that each move is from."""
        return np.arange(len(self.ways)).repeat(self.ways)

    def summed(self, of_moves: Array) -> Array:
        """For each state, the sum over its moves."""
        sums, moving = np.zeros(len(self.ways)), self.ways > 0
        sums[moving] = np.add.reduceat(of_moves, self.firsts[moving])
        return sums

    def expected(self, of_states: Array) -> Array:
        """From each state, the mean of something a move later. It counts as 0 once the target is out."""
        return self.summed(self.chances * of_states.take(self.ends))

    def reversed(self) -> "Chain":
        ways, order = np.bincount(self.ends, minlength=len(self.ways)), self.ends.argsort(kind="stable")
        return Chain.in_order(ways, self.sources()[order], self.chances[order], self.drops)

    def then(self, second: "Chain") -> "Chain":
        """One after the other, worked out for a block of states at a time."""
        size, sources, ways = len(self.ways), self.sources(), second.ways.take(self.ends)
        if (work := int(ways.sum())) > 50 * MOST_MOVES:
            raise too_large()
        blocks: list[tuple[Array, ...]] = []
        for these in pairwise([*self.firsts[:: size // (work // MOST_AT_ONCE + 1) + 1], len(ways)]):
            first = slice(*these)
            later, again = spans(second.firsts.take(self.ends[first]), ways[first]), ways[first]
            pairs = sources[first].repeat(again), second.ends.take(later)
            chances = self.chances[first].repeat(again) * second.chances.take(later)
            if len(later) > 1.5 * len(again):  # Many of them are the same.
                codes, chances = added_up(pairs[0] * size + pairs[1], chances)
                pairs = divmod(codes, size)
            blocks.append((*pairs, chances))
            if sum(len(block[0]) for block in blocks) > MOST_MOVES:
                raise too_large()
        sources, ends, chances = map(np.concatenate, zip(*blocks, strict=True)) if blocks[1:] else blocks[0]
        drops = self.drops + self.expected(second.drops)
        return Chain.in_order(np.bincount(sources, minlength=size), ends, chances, drops)


def with_plain_phases_joined(phases: Sequence[Chain]) -> list[Chain]:
    """A phase with about one move from each state joins the one before it for little, unless that one repeats."""
    joined = [phases[0]]
    for before, phase in pairwise(phases):
        is_plain = len(phase.ends) <= 1.5 * np.count_nonzero(phase.ways)
        if is_plain and not phase.drops.any() and np.array_equal(phase.ends, phase.sources()):
            continue
        if is_plain and sum(other is before for other in phases) == 1:
            joined[-1] = joined[-1].then(phase)
        else:
            joined.append(phase)
    return joined


def reached_from(phases: Sequence[Chain], seeds: Array, already: Array | None = None) -> Array:
    """Which states a round can start in, from the `seeds` on, besides any `already` followed to their ends."""
    seen = np.zeros((len(phases), len(phases[0].ways)), dtype=bool)
    seen[0] = False if already is None else already
    seen[0, seeds], place = True, 0
    while len(seeds):
        ends, place = phases[place].ends_from(seeds), (place + 1) % len(phases)
        (seeds,) = (ends > seen[place]).nonzero()
        seen[place] |= ends
    starting: Array = seen[0]
    return starting


class Stepper:
    """Follows a fight round by round, through a chain in order for each phase of the round."""

    def __init__(self, phases: Sequence[Chain]) -> None:
        self._phases, self._chains = phases, {id(chain): chain for chain in phases}
        self._strides = {key: chain.ends - chain.sources() for key, chain in self._chains.items()}

    def waits_at_most(self, rounds: float, starting: Array | slice = slice(None)) -> float | None:
        """A bound on the mean wait from every `starting` state, if it is quick to prove one of at most `rounds`.

        If each state moves towards the end of the list on average, the slowest pace bounds the wait. A pace is
        taken over a few rounds if need be, since a round spent recharging makes no headway.
        """
        size = len(self._phases[0].ways)
        length = 2 * size  # Being out counts as a place well past all the states.
        to_the_end = length - np.arange(size)
        own = {
            key: chain.summed(chain.chances * self._strides[key]) + chain.drops * to_the_end
            for key, chain in self._chains.items()
        }
        headway = None
        for span in range(1, MOST_ROUNDS_IN_A_PACE + 1):
            for chain in reversed(self._phases):
                headway = own[id(chain)] if headway is None else own[id(chain)] + chain.expected(headway)
            assert headway is not None
            if (slowest := float(headway[starting].min())) * rounds >= length * span:
                return length * span / slowest
            if headway.mean() * rounds < length * span:
                break
        return None

    def follow(
        self, start: Array, most: float, work: float = MOST_WORK, negligible: float = NEGLIGIBLE, left: float = SETTLED
    ) -> tuple[Array, Array, float]:
        """Until no more is `left` standing, or for `most` rounds.

        Gives the chance to drop in each round, the chance left in each state, and how much of the allowed `work`
        remains. States at either end with a `negligible` chance are not followed.
        """
        size = len(start)
        quickest = {key: _quickest_step(chain, self._strides[key]) for key, chain in self._chains.items()}
        steps = [quickest[id(chain)] for chain in self._phases]
        band, first, dropped = start, 0, list[float]()
        for number in count():
            if number >= most or (number % 2 == 0 and np.add.reduce(band) < left):
                break
            dropped.append(0.0)
            for step, cost in steps:
                if size > FEWEST_TO_BAND:  # Damage mostly goes one way, so the chance is in a narrow band of states.
                    occupied = band > negligible
                    skipped = int(occupied.argmax())
                    band, first = band[skipped : len(band) - int(occupied[::-1].argmax())], first + skipped
                if (work := work - STEP_COST - cost * len(band)) < 0:
                    raise too_long()
                band, first, drop = step(band, first)
                dropped[-1] += drop
        standing = np.zeros(size)
        standing[first : first + len(band)] = band
        return np.array(dropped), standing, work


def _quickest_step(chain: Chain, strides: Array) -> tuple[Step, float]:
    """And what it costs for each state in the band, counted in moves."""
    size, moves = len(chain.ways), len(chain.ends)
    if size <= FEWEST_TO_BAND:
        return _dense_step(chain), size / CELLS_FOR_A_MOVE
    back, ahead = -int(strides.min(initial=0)), int(strides.max(initial=0))
    if size * (back + ahead) < min(CELLS_FOR_A_MOVE * moves, MOST_CELLS):
        return _diagonal_step(chain, strides, back, ahead), (back + ahead) / CELLS_FOR_A_MOVE
    return _sparse_step(chain, back, ahead), moves / size


def as_matrix(rows: Array, columns: Array, chances: Array, height: int, width: int) -> Array:
    """Chances that fall in the same cell are added."""
    return np.bincount(rows * width + columns, chances, height * width).astype(float, copy=False).reshape(height, width)


def _dense_step(chain: Chain) -> Step:
    size = len(chain.ways)
    matrix = as_matrix(chain.sources(), chain.ends, chain.chances, size, size + 1)
    matrix[:, size] = chain.drops

    def step(band: Array, first: int) -> tuple[Array, int, float]:
        after = band.dot(matrix)
        return after[:size], 0, after.item(size)

    return step


def _diagonal_step(chain: Chain, strides: Array, back: int, ahead: int) -> Step:
    """Each state gathers its chance from a window of the states round it."""
    size, width = len(chain.ways), back + ahead + 1
    matrix, padded = as_matrix(chain.ends, ahead - strides, chain.chances, size, width), np.zeros(size + width - 1)
    windows = np.ndarray((size, width), float, padded, strides=2 * padded.strides)

    def step(band: Array, first: int) -> tuple[Array, int, float]:
        last = first + len(band)
        low, high = max(first - back, 0), last + ahead
        padded[first + ahead : high] = band
        after = np.vecdot(windows[low:high], matrix[low:high])
        padded[first + ahead : high] = 0
        return after, low, band.dot(chain.drops[first:last])

    return step


def _sparse_step(chain: Chain, back: int, ahead: int) -> Step:
    firsts, ways, ends, chances, drops = chain
    after = np.empty(len(ways))

    def step(band: Array, first: int) -> tuple[Array, int, float]:
        last = first + len(band)
        these = slice(firsts[first], firsts[last - 1] + ways[last - 1])
        flowing, dropped = band.repeat(ways[first:last]), band.dot(drops[first:last])
        flowing *= chances[these]
        low, high = max(first - back, 0), last + ahead
        after[low:high] = 0
        np.add.at(after, ends[these], flowing)
        return after[low:high], low, dropped

    return step


class Leaking(NamedTuple):
    """A chain in order, in which every state can still drop."""

    chain: Chain
    spared: Array
    """The chance of a move to where the target will never drop."""
    leaving: Array
    """The chance that a round changes anything. It is a sum, so it is accurate however small."""

    def among(self, states: Array) -> "Leaking":
        return Leaking(self.chain.among(states), self.spared[states], self.leaving[states])

    def sped_up(self, rate: float) -> Stepper:
        """With the chance of each change divided by `rate`, which is below 1, and less chance to stay as it is."""
        chain, sources = self.chain, self.chain.sources()
        stays = (chain.ends == sources).nonzero()[0]
        chances, staying = chain.chances / rate, np.maximum(1 - self.leaving / rate, 0) / (1 - self.leaving)
        chances[stays] = chain.chances[stays] * staying[sources[stays]]
        return Stepper([chain._replace(chances=chances, drops=chain.drops / rate)])

    def to_either_end(self) -> Stepper:
        """With being spared counted as a drop."""
        return Stepper([self.chain._replace(drops=self.chain.drops + self.spared)])
