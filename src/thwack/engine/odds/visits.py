"""How many rounds the target spends in each state, by linear algebra and without following the fight."""

from itertools import pairwise

import numpy as np

from thwack.engine.batch.column import Array
from thwack.engine.odds.chain import Leaking

BLOCK = 64
LARGEST_DENSE = 2_500


def visits_among(change: Array, leaving: Array, entering: Array) -> Array:
    """For states that none returns to once it has left them. `change` is a round's matrix, less the identity."""
    visits: Array = np.linalg.solve(-(change / leaving[:, None]).T, entering) / leaving
    return visits


def visits_in_order(leaking: Leaking, start: Array) -> Array | None:
    """One block of states after another. None if moves go so far back that a block would be too large."""
    size, (firsts, _, ends, chances, _), sources = len(start), leaking.chain, leaking.chain.sources()
    back = ends < sources
    crossings = np.bincount(ends[back] + 1, minlength=size + 1) - np.bincount(sources[back] + 1, minlength=size + 1)
    (clear,) = (crossings.cumsum() == 0).nonzero()
    cuts = np.unique(clear[clear.searchsorted([*range(0, size, BLOCK), size])])
    if np.diff(cuts).max() > LARGEST_DENSE:
        return None

    entering, visits, firsts = start.copy(), np.empty(size), np.append(firsts, len(ends))
    for low, high in pairwise(cuts.tolist()):
        block, moves = slice(low, high), slice(firsts[low], firsts[high])
        within = ends[moves] < high
        change = np.diag(-leaking.leaving[block])
        np.add.at(change, (sources[moves][within] - low, ends[moves][within] - low), chances[moves][within])
        visits[block] = visits_among(change, leaking.leaving[block], entering[block])
        np.add.at(entering, ends[moves], visits[sources[moves]] * chances[moves] * ~within)
    return visits
