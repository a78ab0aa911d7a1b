"""The states that a target can reach, the chance of each move between them, and stepping those chances on."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from thwack.engine.batch.arrays import spans
from thwack.engine.batch.column import Array
from thwack.errors import LimitError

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

Stepper = Callable[[Array, int], tuple[Array, int, list[float]]]
"""Takes the chances in a band of states and where it starts, and gives the same a step later, and what left."""


class Chain(NamedTuple):
    """State `i` has `ways[i]` moves, which start at `firsts[i]` in `ends` and `chances`."""

    firsts: Array
    ways: Array
    ends: Array
    chances: Array
    drops: Array
    """For each state, the chance that a round puts the target out."""

    def sources(self) -> Array:
        """The state that each move is from, in a chain that `among` has put in order."""
        return np.arange(len(self.ways)).repeat(self.ways)

    def summed(self, of_moves: Array) -> Array:
        """For each state, the sum over its moves, in a chain that `among` has put in order."""
        sums, moving = np.zeros(len(self.ways)), self.ways > 0
        sums[moving] = np.add.reduceat(of_moves, self.firsts[moving])
        return sums

    def reached_from(self, seeds: Array, already: Array | None = None) -> Array:
        """Which states the `seeds` can lead to, besides any `already` followed to their ends."""
        reached = np.zeros(len(self.ways), dtype=bool) if already is None else already.copy()
        reached[seeds] = True
        while len(seeds):
            before = reached.copy()
            reached[self.ends.take(spans(self.firsts[seeds], self.ways[seeds]))] = True
            (seeds,) = (reached > before).nonzero()
        return reached

    def reversed(self) -> "Chain":
        ways = np.bincount(self.ends, minlength=len(self.ways))
        order = self.ends.argsort(kind="stable")
        return Chain(ways.cumsum() - ways, ways, self.sources()[order], self.chances[order], self.drops)

    def among(self, states: Array) -> "Chain":
        """The moves among these states, which are numbered afresh in the order given."""
        places = np.full(len(self.ways), -1)
        places[states] = np.arange(len(states))
        ways = self.ways[states]
        moves = spans(self.firsts[states], ways)
        ends, chances = places.take(self.ends.take(moves)), self.chances.take(moves)
        if len(states) < len(places) and not (kept := ends >= 0).all():
            ways = np.bincount(np.arange(len(states)).repeat(ways)[kept], minlength=len(states))
            ends, chances = ends[kept], chances[kept]
        return Chain(ways.cumsum() - ways, ways, ends, chances, self.drops[states])


class Leaking(NamedTuple):
    """A chain in which every state can still drop, and a move to the same state has no chance."""

    chain: Chain
    spared: Array
    """The chance of a move to where the target will never drop."""
    leaving: Array
    """The chance that a round changes anything. It is a sum, so it is accurate however small."""

    def among(self, states: Array) -> "Leaking":
        return Leaking(self.chain.among(states), self.spared[states], self.leaving[states])

    def waits_at_most(self, rounds: float) -> bool:
        """Whether it is quick to prove that from every state the mean wait is at most `rounds`.

        If each state moves towards the end of the list on average, the slowest pace bounds the wait. A pace is
        taken over a few rounds if need be, since a round spent recharging makes no headway.
        """
        chain, places = self.chain, np.arange(len(self.leaving))
        ending = chain.drops + self.spared
        strides = chain.summed(chain.chances * chain.ends) - (self.leaving - ending) * places
        length = len(places) + max(float((strides / self.leaving).max()), 0)  # The end is a long stride further on.
        headway = latest = strides + ending * (length - places)
        for span in range(1, MOST_ROUNDS_IN_A_PACE + 1):
            if headway.min() * rounds >= length * span:
                return True
            if headway.max() * rounds < length * span:
                break
            latest = latest * (1 - self.leaving) + chain.summed(chain.chances * latest.take(chain.ends))
            headway = headway + latest
        return False


def step_chain(
    leaking: Leaking, start: Array, rate: float, most: int, work: float, negligible: float = NEGLIGIBLE
) -> tuple[Array, float, Array, float]:
    """Step a chain that is sped up by dividing by `rate`, until it settles or has taken `most` steps.

    Gives the chance to drop on each step, the chance to have been spared, the chance left in each state, and
    how much of the allowed `work` remains. States at either end with a `negligible` chance are not followed.
    """
    size = len(start)
    staying = np.maximum(1 - leaking.leaving / rate, 0)
    exits = np.array([leaking.chain.drops, leaking.spared]).T / rate
    chain = leaking.chain if rate == 1 else leaking.chain._replace(chances=leaking.chain.chances / rate)
    step, cost = quickest_step(chain, staying, exits)

    band, first, left, spared = start, 0, 1.0, 0.0
    dropped: list[float] = []
    while len(dropped) < most and (left > 1e-6 or np.add.reduce(band) >= SETTLED):
        if size > FEWEST_TO_BAND:  # Damage mostly goes one way, so the chance is in a narrow band of states.
            occupied = band > negligible
            skipped = int(occupied.argmax())
            band, first = band[skipped : len(band) - int(occupied[::-1].argmax())], first + skipped
        if (work := work - STEP_COST - cost * len(band)) < 0:
            raise too_long()
        band, first, (drop, spare) = step(band, first)
        dropped.append(drop)
        left, spared = left - drop - spare, spared + spare
    standing = np.zeros(size)
    standing[first : first + len(band)] = band
    return np.array(dropped), spared, standing, work


def quickest_step(chain: Chain, staying: Array, exits: Array) -> tuple[Stepper, float]:
    """And what it costs for each state in the band, counted in moves."""
    size, moves = len(staying), len(chain.ends)
    if size <= FEWEST_TO_BAND:
        return _dense_step(chain, staying, exits), size / CELLS_FOR_A_MOVE
    strides = chain.ends - chain.sources()
    back, ahead = -int(strides.min(initial=0)), int(strides.max(initial=0))
    if size * (back + ahead) < min(CELLS_FOR_A_MOVE * moves, MOST_CELLS):
        return _diagonal_step(chain, staying, exits, strides, back, ahead), (back + ahead) / CELLS_FOR_A_MOVE
    return _sparse_step(chain, staying, exits, back, ahead), moves / size


def _dense_step(chain: Chain, staying: Array, exits: Array) -> Stepper:
    size = len(staying)
    width = size + 2
    matrix = np.bincount(chain.sources() * width + chain.ends, chain.chances, size * width)
    matrix = matrix.astype(float, copy=False).reshape(size, width)
    matrix.ravel()[:: width + 1], matrix[:, size:] = staying, exits

    def step(band: Array, first: int) -> tuple[Array, int, list[float]]:
        after = band @ matrix
        return after[:size], 0, after[size:].tolist()

    return step


def _diagonal_step(chain: Chain, staying: Array, exits: Array, strides: Array, back: int, ahead: int) -> Stepper:
    """Each state gathers its chance from a window of the states round it."""
    size, width = len(staying), back + ahead + 1
    matrix = np.bincount(chain.ends * width + (ahead - strides), chain.chances, size * width)
    matrix = matrix.astype(float, copy=False).reshape(size, width)
    matrix[:, ahead] = staying
    padded = np.zeros(size + width - 1)
    windows = np.lib.stride_tricks.sliding_window_view(padded, width)

    def step(band: Array, first: int) -> tuple[Array, int, list[float]]:
        last = first + len(band)
        low, high = max(first - back, 0), last + ahead
        padded[first + ahead : high] = band
        after = np.vecdot(windows[low:high], matrix[low:high])
        padded[first + ahead : high] = 0
        return after, low, (band @ exits[first:last]).tolist()

    return step


def _sparse_step(chain: Chain, staying: Array, exits: Array, back: int, ahead: int) -> Stepper:
    firsts, ways, ends, chances, _ = chain
    after = np.empty(len(ways))

    def step(band: Array, first: int) -> tuple[Array, int, list[float]]:
        last = first + len(band)
        these = slice(firsts[first], firsts[last - 1] + ways[last - 1])
        flowing = band.repeat(ways[first:last])
        flowing *= chances[these]
        left, stayed = (band @ exits[first:last]).tolist(), band * staying[first:last]
        low, high = max(first - back, 0), last + ahead
        after[low:high], after[first:last] = 0, stayed
        np.add.at(after, ends[these], flowing)
        return after[low:high], low, left

    return step


def too_long() -> LimitError:
    return LimitError(
        f"Following this fight to its end would take more than {MOST_WORK:,.0f} steps between states, the limit."
        " Try fewer hit points."
    )
