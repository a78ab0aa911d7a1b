"""How a chain ends and how long that takes on average, found by removing its states in order.

This is the method of Grassmann, Taksar and Heyman. Moves into a removed state are passed on to wherever it
leads, and the chance to leave a state is always the sum of its ways out, never 1 less the chance to stay. Nothing is
subtracted, so every answer keeps its relative accuracy, however rare the drop.
"""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from thwack.engine.batch.column import Array
from thwack.engine.odds.chain import MOST_CELLS, Leaking, as_matrix
from thwack.engine.odds.large_numbers import from_log10
from thwack.errors import LimitError

BLOCK = 48
"""States that are removed at once."""
LONGEST_IN_FLOATS = 1e280
"""A chance that is too small for a float matters only if it leads to a longer wait than this."""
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
        (dropped, spared, mean), (_, _, longest) = _eliminate(leaking, starts, _FLOATS).tolist()
        if longest < LONGEST_IN_FLOATS:
            return Ending(dropped, spared, mean)
        dropped, spared, mean = _eliminate(leaking, starts[:1], _LOGARITHMS)[0].tolist()
    return Ending(math.exp(dropped), math.exp(spared), from_log10(mean / math.log(10)))


def _visits_within(moves: Array, exits: Array) -> Array:
    """From each state of a block, the rounds spent in each before the block is left.

    `exits` is each state's chance to leave the block. The diagonal of `moves` is not read.
    """
    size, work = len(exits), np.column_stack([moves, exits])
    goes_back = bool(np.tril(moves, -1).any())
    for state in range(size - 1 if goes_back else 0):
        onward, arriving = work[state, state + 1 :], work[state + 1 :, state, None]
        arriving /= np.add.reduce(onward)
        work[state + 1 :, state + 1 :] += arriving * onward
    ahead = np.triu(work, 1)
    leaving = ahead.sum(axis=1)
    if not (leaving > 0).all():  # A way out was too rare for a float.
        return np.full(moves.shape, np.nan)
    # Inverting an upper triangle with these signs only ever adds, so the library's routine is safe here.
    visits: Array = np.linalg.inv(np.diag(leaving) - ahead[:, :size])
    return visits @ np.linalg.inv(np.eye(size) - np.tril(work[:, :size], -1).T).T if goes_back else visits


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


def _eliminate(leaking: Leaking, starts: Array, arithmetic: _Arithmetic) -> Array:
    """An `Ending` for each start. It removes a block of states at a time."""
    block, work_of_a_cell, of, add, product, visits_within = arithmetic
    chain, count = leaking.chain, len(leaking.leaving)
    sources, ends = chain.sources(), chain.ends
    lows = np.arange(0, count, block)
    highs = np.minimum(lows + block, count)
    last_rows, last_columns = _reach(count, ends, sources)[highs], _reach(count, sources, ends)[highs]
    cells = (last_rows - lows) * (last_columns - lows)
    if cells.max() > MOST_CELLS or (cells * work_of_a_cell + WORK_OF_A_BLOCK).sum() > MOST_WORK:
        raise LimitError(
            f"Among this target's {count:,} states there are too many ways back and forth to work out how long it"
            " lasts. Try fewer hit points, or less healing."
        )

    earlier = np.minimum(sources, ends)
    order, firsts = earlier.argsort(kind="stable"), np.append(0, np.bincount(earlier, minlength=count).cumsum())
    entering = of(starts.copy())  # The chance that each state is the first that a start meets, of those that are left.
    gains = of(np.array([chain.drops, leaking.spared, np.ones(count)]).T)  # What a visit adds to an `Ending`.
    totals = of(np.zeros((len(starts), 3)))
    passed_on = np.zeros((0, 0))  # Moves by way of removed states, among the states just after them.
    for low, high, last_row, last_column in np.column_stack([lows, highs, last_rows, last_columns]).tolist():
        moves, size, width = order[firsts[low] : firsts[high]], high - low, last_column - low
        matrix = of(as_matrix(sources[moves] - low, ends[moves] - low, chain.chances[moves], last_row - low, width))
        corner = matrix[: passed_on.shape[0], : passed_on.shape[1]]
        add(corner, passed_on, out=corner)

        leads_to = np.concatenate([matrix[:size, size:], gains[low:high]], axis=1)
        within = visits_within(matrix[:size, :size], add.reduce(leads_to[:, :-1], axis=1))
        passed = product(product(np.concatenate([entering[:, low:high], matrix[size:, :size]]), within), leads_to)
        passed_on, of_starts, of_states = matrix[size:, size:], passed[: len(starts)], passed[len(starts) :]
        for total, part in (
            (entering[:, high:last_column], of_starts[:, :-3]),
            (totals, of_starts[:, -3:]),
            (passed_on, of_states[:, :-3]),
            (gains[high:last_row], of_states[:, -3:]),
        ):
            add(total, part, out=total)
    return totals


def _reach(count: int, near: Array, far: Array) -> Array:
    """For each place between states, one past the last `far` state of any move whose `near` state is before it."""
    reach = np.arange(count + 1)
    np.maximum.at(reach, near + 1, far + 1)
    return np.maximum.accumulate(reach)
