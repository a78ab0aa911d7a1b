"""Guessing which states a target will reach later, from the way that it has moved so far.

A wrong guess costs time and changes no answer: a state that is never reached has no chance in it, and one
that was missed turns up in the next batch.
"""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from thwack.engine.batch.blocks import spans
from thwack.engine.batch.column import Array
from thwack.engine.kinds import Whole
from thwack.engine.odds.rounds import Rounds

SHORT_RUN = 4
"""A field with no more values than this is a mode, such as being stunned. One with more is a count."""
SMALL_GUESS = 1_000
LARGEST_GUESS = 1_000_000
MOST_MODES = 16
PROBES = np.unique(np.geomspace(1, 4_000_000, 80).astype(np.int64))


class Trend(NamedTuple):
    """A field that has only moved one way, in multiples of `step`."""

    row: int
    step: int
    run: int | None
    """How many steps it can take before the target is out or the field's range ends, if either comes."""
    puts_out: bool


def foresee(rounds: Rounds, states: Array, reached: Array, latest: Callable[[], tuple[Array, Array]]) -> Array:
    """Likely states. `latest` gives the sources and ends of the moves that have just found new ones."""
    start = rounds.family.layout.start
    offsets = states[:, reached] - start
    seen = {row: set(offsets[row].tolist()) for row in np.flatnonzero(offsets.any(axis=1)).tolist()}
    trends = _trends(rounds, seen)
    counts = [
        trend
        for trend in trends
        if (trend.puts_out and (trend.run or 0) >= SHORT_RUN)
        or (not trend.puts_out and len(seen[trend.row]) > SHORT_RUN)
    ]
    counts.sort(key=lambda trend: -(trend.run if trend.puts_out and trend.run else LARGEST_GUESS))
    modes = [row for row in seen if row not in {trend.row for trend in counts}]
    progress = np.array([offsets[trend.row] // trend.step for trend in counts]).reshape(len(counts), offsets.shape[1])

    # While it is cheap, try every mode with every count.
    short = {
        trend.row: range(0, (trend.run + 1) * trend.step, trend.step)
        for trend in trends
        if trend.run and trend.run < SHORT_RUN
    }
    values = [list(short.get(row) or seen[row]) for row in modes]
    room = SMALL_GUESS // math.prod(map(len, values))
    guesses = []
    if (cone := _cone(counts, progress, progress, room)) is not None:
        grid = np.indices([cone.shape[1], *map(len, values)]).reshape(len(modes) + 1, -1)
        guesses.append(_at(start, counts, cone[:, grid[0]]))
        for row, options, chosen in zip(modes, values, grid[1:], strict=True):
            guesses[0][row] += np.array(options)[chosen]
    elif counts:
        # Otherwise follow only the modes that the target can stay in while its counts move.
        sources, ends = latest()
        sources, ends = sources[reached[sources]], ends[reached[sources]]
        every = len(sources) // 2_000 + 1
        before, after = states[modes][:, sources[::every]], states[modes][:, ends[::every]]
        lasting = {tuple(mode) for mode in after[:, (before == after).all(axis=0)].T.tolist()}
        for mode in sorted(lasting)[:MOST_MODES]:
            column = np.array(mode, dtype=np.int64).reshape(-1, 1)
            in_mode = (offsets[modes] + start[modes] == column).all(axis=0)
            if (cone := _cone(counts, progress, progress[:, in_mode], LARGEST_GUESS)) is not None:
                guesses.append(_at(start, counts, cone))
                guesses[-1][modes] = column
    likely = np.concatenate([start[:, :0], *guesses], axis=1)
    return likely[:, rounds.standing(likely)] if likely.size else likely


def _trends(rounds: Rounds, seen: dict[int, set[int]]) -> list[Trend]:
    layout = rounds.family.layout
    steps = {
        row: math.gcd(*offsets) * (1 if max(offsets) > 0 else -1)
        for row, offsets in seen.items()
        if min(offsets) * max(offsets) == 0 and layout.names[row] not in layout.labels
    }
    if not steps:
        return []
    rays = layout.start.repeat(len(steps) * len(PROBES), axis=1).reshape(-1, len(steps), len(PROBES))
    ranges = []
    for ray, (row, step) in enumerate(steps.items()):
        kind, at = layout.fields[row].kind, int(layout.start[row, 0])
        low, high = (kind.minimum, kind.maximum) if isinstance(kind, Whole) else (0, 1)
        ranges.append(max(((high if step > 0 else low) - at) // step, 0))
        rays[row, ray] += np.minimum(PROBES, ranges[-1]) * step
    standing = rounds.standing(rays.reshape(len(rays), -1)).reshape(len(steps), -1)
    trends = []
    for (row, step), length, first_out, safe in zip(
        steps.items(), ranges, standing.argmin(axis=1).tolist(), standing.min(axis=1).tolist(), strict=True
    ):
        run = (length if length < SMALL_GUESS else None) if safe else min(int(PROBES[first_out]), length) - 1
        trends.append(Trend(row, step, run, not safe))
    return trends


def _cone(counts: list[Trend], progress: Array, in_mode: Array, room: int) -> Array | None:
    """The steps that the counts may take together, keeping to the proportions seen. None if over `room`."""
    if not counts:
        return np.zeros((0, 1), dtype=np.int64) if room else None
    limits = [
        trend.run if trend.run is not None else int(taken.max() + 2 * (taken.max() - taken.min())) + SHORT_RUN
        for trend, taken in zip(counts, in_mode, strict=True)
    ]
    first = int(in_mode[0].min())
    if limits[0] - first >= room:
        return None
    cone = np.arange(first, limits[0] + 1).reshape(1, -1)
    moved = progress[0] > 0
    for taken, limit in zip(progress[1:], limits[1:], strict=True):
        ratios = taken[moved] / progress[0][moved]
        lows = np.ceil(cone[0] * ratios.min() - 1e-9).astype(np.int64)
        highs = limit if taken[~moved].any() else np.minimum(cone[0] * ratios.max() + 1e-9, limit).astype(np.int64)
        lengths = np.maximum(highs - lows + 1, 0)
        if lengths.sum() > room:
            return None
        cone = np.vstack([cone.repeat(lengths, axis=1), spans(lows, lengths)])
    return cone


def _at(start: Array, counts: list[Trend], cone: Array) -> Array:
    states = start.repeat(cone.shape[1], axis=1)
    for trend, steps in zip(counts, cone, strict=True):
        states[trend.row] += steps * trend.step
    return states
