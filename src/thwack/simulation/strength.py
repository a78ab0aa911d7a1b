"""A side's strength: the hit points, or wound levels, that those of it who are standing have left."""

from typing import NamedTuple

import numpy as np

from thwack.engine.batch.column import Array
from thwack.simulation.rounds import WHOLE

SPREAD = (10, 90)
"""The percentiles that a chart's band lies between."""


class Strength(NamedTuple):
    """Shares of full strength, at the start and after each round. A fight that is over stays as it ended."""

    mean: list[float]
    low: list[float]
    high: list[float]
    """Eight fights in ten lie between those two."""


def summarised(by_round: Array) -> Strength:
    """From one side's strengths, with a row for each round."""
    in_order, last = np.sort(by_round, axis=1) / WHOLE, by_round.shape[1] - 1
    low, high = (in_order[:, round(last * percentile / 100)] for percentile in SPREAD)
    return Strength(*(each.round(4).tolist() for each in (in_order.mean(axis=1), low, high)))
