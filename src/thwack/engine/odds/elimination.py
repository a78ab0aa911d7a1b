"""How a chain ends and how long that takes on average, found by removing its states in order.

This is the method of Grassmann, Taksar and Heyman. Moves into a removed state are passed on to wherever it
leads, and the chance to leave a state is always the sum of its ways out, never 1 less the chance to stay. Nothing is
subtracted, so every answer keeps its relative accuracy, however rare the drop.
"""

import math
from bisect import bisect_right
from collections.abc import Callable, Iterator
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from thwack.engine.batch.arrays import spans
from thwack.engine.batch.column import Array
from thwack.engine.odds.chain import Leaking
from thwack.engine.odds.large_numbers import from_log10
from thwack.errors import LimitError

BLOCK = 48
"""States that are removed at once."""
LARGEST_ALONE = 600
"""A cycle of up to this many states that nothing returns to is one block, however far onward its moves go."""
CELLS_AT_ONCE = 200_000
LONGEST_IN_FLOATS = 1e280
"""A chance that is too small for a float matters only if it leads to a longer wait than this."""
MOST_CELLS = 20_000_000
MOST_WORK = 2e11
"""In multiplications within a product of matrices."""
WORK_OF_A_BLOCK = 1e6


class Ending(NamedTuple):
    dropped: float
    spared: float
    """The chance to reach a state from which it never drops."""
    mean: float
    """Rounds until one or the other. It may be `Huge`."""


def ending(leaking: Leaking, start: Array) -> Ending:
    """From the chance to `start` in each state. The order of the states decides the time taken, and not the answer."""
    # A second start, in every state at once, bounds the longest wait from any of them.
    starts = np.array([start, np.ones(len(start))])
    with np.errstate(all="ignore"):
        (dropped, spared, mean), (_, _, longest) = _Elimination(leaking, starts, _FLOATS).run().tolist()
        if longest < LONGEST_IN_FLOATS:
            return Ending(dropped, spared, mean)
        dropped, spared, mean = _Elimination(leaking, starts[:1], _LOGARITHMS).run()[0].tolist()
    return Ending(math.exp(dropped), math.exp(spared), from_log10(mean / math.log(10)))


def _visits_within(moves: Array, exits: Array) -> Array:
    """From each state of a block, the rounds spent in each before the block is left. Takes a stack of blocks too.

    `exits` is each state's chance to leave the block. The diagonal of `moves` is not read.
    """
    size = exits.shape[-1]
    if size > BLOCK:
        return _visits_by_halves(moves, exits)
    work = np.concatenate([moves, exits[..., None]], axis=-1)
    goes_back = bool(np.tril(moves, -1).any())
    for state in range(size - 1 if goes_back else 0):
        onward, arriving = work[..., state, None, state + 1 :], work[..., state + 1 :, state, None]
        arriving /= np.add.reduce(onward, axis=-1, keepdims=True)
        work[..., state + 1 :, state + 1 :] += arriving * onward
    ahead = np.triu(work, 1)
    leaving = ahead.sum(axis=-1)
    if not (leaving > 0).all():  # A way out was too rare for a float.
        return np.full(moves.shape, np.nan)
    # Inverting an upper triangle with these signs only ever adds, so the library's routine is safe here.
    visits: Array = np.linalg.inv(leaving[..., None] * np.eye(size) - ahead[..., :size])
    if goes_back:
        visits = visits @ np.linalg.inv(np.eye(size) - np.tril(work[..., :size], -1).mT).mT
    return visits


def _visits_by_halves(moves: Array, exits: Array) -> Array:
    first, second = slice(exits.shape[-1] // 2), slice(exits.shape[-1] // 2, None)
    onward, back = moves[..., first, second], moves[..., second, first]
    in_first = _visits_within(moves[..., first, first], exits[..., first] + onward.sum(axis=-1))
    crossing, back_in_first = in_first @ onward, back @ in_first
    exits_by_first = (back_in_first @ exits[..., first, None])[..., 0]
    in_second = _visits_within(moves[..., second, second] + back @ crossing, exits[..., second] + exits_by_first)
    returning = in_second @ back_in_first
    return np.block([[in_first + crossing @ returning, crossing @ in_second], [returning, in_second]])


class _Arithmetic(NamedTuple):
    """Floats are quick. Logarithms have no limit to their range, and remove only one state at a time."""

    block: int
    work_of_a_cell: float
    of: Callable[[Array], Array]
    add: np.ufunc
    product: Callable[[Array, Array], Array]
    visits_within: Callable[[Array, Array], Array]


_FLOATS = _Arithmetic(BLOCK, BLOCK + 40, np.asarray, np.add, np.matmul, _visits_within)
_LOGARITHMS = _Arithmetic(1, 800, np.log, np.logaddexp, np.add, lambda moves, exits: -exits[:, None])


class _Elimination:
    def __init__(self, leaking: Leaking, starts: Array, arithmetic: _Arithmetic) -> None:
        chain, self._arithmetic = leaking.chain, arithmetic
        self._size = len(chain.drops)
        self._sources, self._ends, self._chances = chain.sources(), chain.ends, chain.chances
        self._firsts = np.append(chain.firsts, len(chain.ends))
        self._entering = arithmetic.of(starts.copy())
        """For each start, the chance that each state is the first that it meets among those not yet removed."""
        self._gains = arithmetic.of(np.array([chain.drops, leaking.spared, np.ones(self._size)]).T)
        """What a visit to each state adds to the three parts of an `Ending`, counting those removed after it."""
        self._totals = arithmetic.of(np.zeros((len(starts), 3)))
        self._passed_on = np.zeros((0, 0))
        """Moves by way of removed states, among the states just after them."""

    def run(self) -> Array:
        """An `Ending` for each start."""
        blocks = self._blocks()
        alone = [self._arithmetic is _FLOATS and self._is_clear[low] and self._is_clear[high] for low, high in blocks]
        self._check_work([block for block, is_alone in zip(blocks, alone, strict=True) if not is_alone])
        visits = self._visits_alone([block for block, is_alone in zip(blocks, alone, strict=True) if is_alone])
        for (low, high), is_alone in zip(blocks, alone, strict=True):
            if is_alone:
                self._pass_through(low, high, next(visits))
            else:
                self._remove(low, high)
        return self._totals

    @cached_property
    def _back_from(self) -> Array:
        """For each place between states, one past the last state that can move back across it."""
        back = self._ends < self._sources
        reach = np.arange(self._size + 1)
        np.maximum.at(reach, self._ends[back] + 1, self._sources[back] + 1)
        return np.maximum.accumulate(reach)

    @cached_property
    def _onward_to(self) -> Array:
        """For each place between states, one past the last state that a move across it can reach."""
        reach = np.arange(self._size + 1)
        np.maximum.at(reach, self._sources + 1, self._ends + 1)
        return np.maximum.accumulate(reach)

    @cached_property
    def _is_clear(self) -> Array:
        """The places that no move goes back across."""
        clear: Array = self._back_from == np.arange(self._size + 1)
        return clear

    def _blocks(self) -> list[tuple[int, int]]:
        """Cut at clear places where it can, so that small cycles, such as a recharge, stay within one block."""
        clear, cuts = self._is_clear.nonzero()[0].tolist(), [0]
        largest = LARGEST_ALONE if self._arithmetic is _FLOATS else 1
        while (low := cuts[-1]) < self._size:
            high = min(low + self._arithmetic.block, self._size)
            after = bisect_right(clear, high)
            if clear[after - 1] > low:
                high = clear[after - 1]
            elif clear[after - 1] == low and clear[after] - low <= largest:
                high = clear[after]
            cuts.append(high)
        return list(pairwise(cuts))

    def _check_work(self, blocks: list[tuple[int, int]]) -> None:
        if not blocks:
            return
        lows, highs = np.array(blocks).T
        cells = (self._back_from[highs] - lows) * (self._onward_to[highs] - lows)
        if cells.max() > MOST_CELLS or (cells * self._arithmetic.work_of_a_cell + WORK_OF_A_BLOCK).sum() > MOST_WORK:
            raise LimitError(
                f"This target can recover, and among its {self._size:,} states there are too many ways back and"
                " forth to work out how long it lasts. Try fewer hit points, or less healing."
            )

    def _visits_alone(self, blocks: list[tuple[int, int]]) -> Iterator[Array]:
        """`_visits_within` each block that nothing returns to. No other block affects it, so many are done at once."""
        at_once = max(CELLS_AT_ONCE // max(high - low for low, high in blocks) ** 2, 8)
        for first in range(0, len(blocks), at_once):
            lows, highs = np.array(blocks[first : first + at_once]).T
            counts, sizes = self._firsts[highs] - self._firsts[lows], highs - lows
            moves, block = spans(self._firsts[lows], counts), np.arange(len(lows)).repeat(counts)
            width, ends = int(sizes.max()), self._ends[moves]
            rows = block * width + self._sources[moves] - lows[block]
            columns = np.where(ends < highs[block], ends - lows[block], width)  # The last column is for leaving.
            stack = _summed(rows, columns, self._chances[moves], len(lows) * width, width + 1)
            stack = stack.reshape(len(lows), width, width + 1)
            states = lows[:, None] + np.arange(width)
            ending_here = self._gains[:, :2].take(states, axis=0, mode="clip").sum(axis=-1)
            exits = np.where(states < highs[:, None], stack[..., width] + ending_here, 1)
            for size, visits in zip(sizes.tolist(), _visits_within(stack[..., :width], exits), strict=True):
                yield visits[:size, :size]

    def _pass_through(self, low: int, high: int, within: Array) -> None:
        """Remove a block that nothing returns to. Only the starts need its moves, so they stay as a list."""
        visits = self._entering[:, low:high] @ within
        self._totals += visits @ self._gains[low:high]
        moves = slice(self._firsts[low], self._firsts[high])
        flows = visits.take(self._sources[moves] - low, axis=1) * self._chances[moves]
        for entering, flow in zip(self._entering, flows, strict=True):
            np.add.at(entering, self._ends[moves], flow)
        self._passed_on = self._passed_on[:0, :0]

    @cached_property
    def _by_earlier_state(self) -> tuple[Array, Array]:
        """The moves in order of the earlier of their two states, and where each state's begin."""
        earlier = np.minimum(self._sources, self._ends)
        return earlier.argsort(kind="stable"), np.append(0, np.bincount(earlier, minlength=self._size).cumsum())

    def _remove(self, low: int, high: int) -> None:
        """Remove any block, passing on the moves that later states make into it."""
        _, _, of, add, product, visits_within = self._arithmetic
        size, last_row, last_column = high - low, int(self._back_from[high]), int(self._onward_to[high])
        order, firsts = self._by_earlier_state
        moves = order[firsts[low] : firsts[high]]
        rows, columns = self._sources[moves] - low, self._ends[moves] - low
        matrix = of(_summed(rows, columns, self._chances[moves], last_row - low, last_column - low))
        corner = matrix[: self._passed_on.shape[0], : self._passed_on.shape[1]]
        add(corner, self._passed_on, out=corner)

        leads_to = np.concatenate([matrix[:size, size:], self._gains[low:high]], axis=1)
        within = visits_within(matrix[:size, :size], add.reduce(leads_to[:, :-1], axis=1))
        arriving = np.concatenate([self._entering[:, low:high], matrix[size:, :size]])
        passed, starts = product(product(arriving, within), leads_to), len(self._entering)
        self._passed_on = matrix[size:, size:]
        for total, part in (
            (self._entering[:, high:last_column], passed[:starts, :-3]),
            (self._totals, passed[:starts, -3:]),
            (self._passed_on, passed[starts:, :-3]),
            (self._gains[high:last_row], passed[starts:, -3:]),
        ):
            add(total, part, out=total)


def _summed(rows: Array, columns: Array, chances: Array, height: int, width: int) -> Array:
    return np.bincount(rows * width + columns, chances, height * width).astype(float, copy=False).reshape(height, width)
