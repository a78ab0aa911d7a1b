"""Moving the chance of each state forward, one step at a time."""

from collections.abc import Callable

import numpy as np

from thwack.engine.batch.column import Array
from thwack.engine.odds.chain import Leaking
from thwack.errors import LimitError

SETTLED = 1e-12
"""Stepping stops with this little still standing: it moves the mean by less than 1e-10 of itself."""
NEGLIGIBLE = 1e-17
FEWEST_TO_BAND = 150
LARGEST_DENSE_STEP = 600
"""Past this BLAS would wake its threads for every step, which on a busy machine takes far longer than the step."""
MOST_WORK = 2e9
STEP_COST = 10_000
"""What a step costs besides its moves, counted in moves."""

Step = Callable[[Array, int], tuple[Array, int, list[float]]]
"""Takes the chances in a band of states and where it starts, and gives the same a step later, and what left."""


def step_chain(
    leaking: Leaking, start: Array, rate: float, most: int, work: float
) -> tuple[Array, float, Array, float]:
    """Step a chain that is sped up by dividing by `rate`, until it settles or has taken `most` steps.

    Gives the chance to drop on each step, the chance to have been spared, the chance left in each state, and
    how much of the allowed `work` remains.
    """
    size, moves = len(start), len(leaking.chain.ends)
    dense = size <= LARGEST_DENSE_STEP and size * size < 12 * moves + 40_000
    staying = np.maximum(1 - leaking.leaving / rate, 0)
    exits = np.array([leaking.chain.drops, leaking.spared]).T / rate
    step = (_dense_step if dense else _sparse_step)(leaking, rate, staying, exits)

    band, first, left, spared = start, 0, 1.0, 0.0
    dropped: list[float] = []
    while len(dropped) < most and (left > 1e-6 or np.add.reduce(band) >= SETTLED):
        if size > FEWEST_TO_BAND:  # Damage mostly goes one way, so the chance is in a narrow band of states.
            occupied = band > NEGLIGIBLE
            skipped = int(occupied.argmax())
            band, first = band[skipped : len(band) - int(occupied[::-1].argmax())], first + skipped
        if (work := work - STEP_COST - moves * len(band) / size) < 0:
            raise too_long()
        band, first, (drop, spare) = step(band, first)
        dropped.append(drop)
        left, spared = left - drop - spare, spared + spare
    standing = np.zeros(size)
    standing[first : first + len(band)] = band
    return np.array(dropped), spared, standing, work


def _dense_step(leaking: Leaking, rate: float, staying: Array, exits: Array) -> Step:
    chain, size = leaking.chain, len(staying)
    width = size + 2
    matrix = np.bincount(chain.sources() * width + chain.ends, chain.chances / rate, size * width)
    matrix = matrix.astype(float, copy=False).reshape(size, width)
    matrix.ravel()[:: width + 1], matrix[:, size:] = staying, exits

    def step(band: Array, first: int) -> tuple[Array, int, list[float]]:
        after = band @ matrix[first : first + len(band)]
        return after[:size], 0, after[size:].tolist()

    return step


def _sparse_step(leaking: Leaking, rate: float, staying: Array, exits: Array) -> Step:
    firsts, ways, ends, chances, _ = leaking.chain
    size, chances = len(ways), chances if rate == 1 else chances / rate
    (moving,) = ways.nonzero()
    back = max(int((moving - np.minimum.reduceat(ends, firsts[moving])).max(initial=0)), 0)
    ahead = max(int((np.maximum.reduceat(ends, firsts[moving]) - moving).max(initial=0)), 0)
    after = np.empty(size)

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
