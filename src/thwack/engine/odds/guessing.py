"""Guessing which states a target will reach later, from the way that it has moved so far.

A wrong guess costs time and changes no answer: a state that is never reached has no chance in it, and one
that was missed turns up in the next batch.
"""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from thwack.engine.batch.arrays import spans
from thwack.engine.batch.column import Array
from thwack.engine.odds.chain import MOST_MOVES, MOST_STATES, TooLarge
from thwack.engine.odds.duel import TARGET
from thwack.engine.odds.phase_moves import Rounds
from thwack.engine.odds.spare_pool import Count, SparePool

SHORT_RUN = 4
"""A field with no more values than this is a mode, such as being stunned. One with more is a count."""
SMALL_GUESS = 1_000
MOST_MODES = 16
FEWEST_WORTH_LEAVING_OUT = 12
PASSES_BEFORE_OPEN_GUESSES = 6
WILD_GUESS = 10
"""Times the states reached so far."""
PASSES_BEFORE_WILD_GUESSES = 120
TOO_MANY = f"Exact odds would take more than {MOST_STATES:,} states or {MOST_MOVES:,} moves between them, the limit."
PROBES = np.array(sorted({int(1.04**power) for power in range(390)}))


class Trend(NamedTuple):
    """A field that has only moved one way, in multiples of `step`."""

    row: int
    step: int
    run: int | None
    """How many steps it can take before the target is out or the field's range ends, if either comes."""
    puts_out: bool


class Guesser:
    def __init__(self, rounds: Rounds) -> None:
        self._rounds, self._start = rounds, rounds.similar.starts
        self._known: dict[tuple[int, int], Trend] = {}
        self._reached: list[int] = []
        """How many states had been reached after each pass."""
        self.has_guessed = False

    def unaided(self) -> Array | None:
        """Every lower number of hit points, if it has one small pool and nothing else is known to change."""
        similar = self._rounds.similar
        pools, names = similar.creatures[TARGET].gauges(), similar.layouts[TARGET].names
        rows = [row for row, name in enumerate(names) if name in pools and self._start[row, 0] > 0]
        if len(rows) != 1 or (size := self._start[rows[0], 0]) > SMALL_GUESS or not self._rounds.may_change_only(*rows):
            return None
        likely, self.has_guessed = self._start.repeat(size, axis=1), True
        likely[rows] -= np.arange(size)
        return likely

    def look_at(self, states: Array) -> None:
        """Take in the states reached so far."""
        self._offsets = offsets = states - self._start
        moved = np.logical_or.reduce(offsets, axis=1).nonzero()[0].tolist()
        self._seen = {row: set(offsets[row].tolist()) for row in moved}
        self._trends = self._find_trends()
        self._counts = list(filter(self._is_count, self._trends))
        self._counts.sort(key=lambda trend: -(trend.run if trend.puts_out and trend.run else math.inf))
        steps = [offsets[trend.row] // trend.step for trend in self._counts]
        self._progress = np.array(steps).reshape(len(steps), states.shape[1])

    def _is_count(self, trend: Trend) -> bool:
        if trend.puts_out:
            return (trend.run or 0) >= SHORT_RUN
        seen = self._seen[trend.row]
        spent = trend.run is not None and trend.run * trend.step in seen  # As a shield is at 0, where it then stays.
        return len(seen) > SHORT_RUN and not spent

    def spare_pool(self) -> SparePool | None:
        """One of two counts that each put the target out, if it looks set to outlast the other."""
        if len(self._counts) != 2 or not all(trend.puts_out for trend in self._counts):
            return None
        for lasting, deciding in ((1, 0), (0, 1)):
            used, lost, run = self._progress[lasting], self._progress[deciding], self._counts[deciding].run or 0
            if used[lost == 0].any():
                continue
            reach = int((-(-used * run // np.maximum(lost, 1))).max())
            if FEWEST_WORTH_LEAVING_OUT <= reach < (self._counts[lasting].run or 0) - used.max():
                return SparePool(self._count(self._counts[lasting], reach), self._count(self._counts[deciding], run))
        return None

    def _count(self, trend: Trend, steps: int) -> Count:
        row, step, names = trend.row, trend.step, self._rounds.similar.layouts[TARGET].names
        return Count(names[row], int(self._start[row, 0]), step // abs(step), steps * abs(step))

    def likely(self, latest_moves: Callable[[], tuple[Array, Array]], room: int) -> Array:
        """States that may come. `latest_moves` gives the states before and after some that just found new ones."""
        self._reached.append(self._offsets.shape[1])
        # If no count says where the fight ends, a guess may run far past it.
        is_open = bool(self._counts) and not self._counts[0].puts_out
        if is_open and not self._search_drags_on():
            return self._start[:, :0]
        counted = {trend.row for trend in self._counts}
        modes = [row for row in self._seen if row not in counted]
        try:
            guesses = [self._in_every_mode(modes)]
        except TooLarge:
            guesses = self._in_lasting_modes(modes, *latest_moves(), room) if counted else []
        likely = np.concatenate([self._start[:, :0], *guesses], axis=1)
        is_wild = is_open and likely.shape[1] > WILD_GUESS * max(self._reached[-1], SMALL_GUESS)
        if is_wild and len(self._reached) < PASSES_BEFORE_WILD_GUESSES:
            return self._start[:, :0]
        self.has_guessed |= likely.size > 0
        return likely[:, self._rounds.standing(likely)] if likely.size else likely

    def _search_drags_on(self) -> bool:
        """Every few passes, unless each finds far fewer states than the one before."""
        if len(self._reached) % PASSES_BEFORE_OPEN_GUESSES:
            return False
        earlier, latest = np.diff(self._reached[-3:]).tolist()
        return bool(3 * latest > 2 * earlier)

    def _in_every_mode(self, modes: list[int]) -> Array:
        together = [row for row in modes if self._rounds.similar.is_of_an_effect(row)]
        modes = [row for row in modes if row not in together]
        mixes = np.unique(self._offsets[together], axis=1) if together else np.zeros((0, 1), dtype=np.int64)
        short = {
            trend.row: range(0, (trend.run + 1) * trend.step, trend.step)
            for trend in self._trends
            if trend.run and trend.run < SHORT_RUN
        }
        values = [list(short.get(row) or self._seen[row]) for row in modes]
        states = self._cone(self._progress, SMALL_GUESS // (math.prod(map(len, values)) * mixes.shape[1]))
        if together:
            states = states.repeat(mixes.shape[1], axis=1)
            states[together] += np.tile(mixes, states.shape[1] // mixes.shape[1])
        for row, offsets in zip(modes, values, strict=True):
            states = states.repeat(len(offsets), axis=1)
            states[row].reshape(-1, len(offsets))[:] += offsets
        return states

    def _in_lasting_modes(self, modes: list[int], before: Array, after: Array, room: int) -> list[Array]:
        """Follow only the modes that the target has been seen to stay in while its counts move."""
        stayed = (before[modes] == after[modes]).all(axis=0)
        guesses = []
        for mode in sorted(set(map(tuple, after[modes][:, stayed].T.tolist())))[:MOST_MODES]:
            column = np.array(mode, dtype=np.int64).reshape(-1, 1)
            in_mode = (self._offsets[modes] + self._start[modes] == column).all(axis=0)
            guesses.append(self._cone(self._progress[:, in_mode], room))
            guesses[-1][modes] = column
        return guesses

    def _cone(self, in_mode: Array, room: int) -> Array:
        """The states that the counts may move to together, keeping to the proportions seen."""
        limits = [
            trend.run if trend.run is not None else int(3 * taken.max() - 2 * taken.min()) + SHORT_RUN
            for trend, taken in zip(self._counts, in_mode, strict=True)
        ]
        first, last = (int(in_mode[0].min()), limits[0]) if limits else (0, 0)
        if last - first >= room:
            raise TooLarge(TOO_MANY)
        cone = np.arange(first, last + 1).reshape(1, -1)
        for taken, limit in zip(self._progress[1:], limits[1:], strict=True):
            moved = self._progress[0] > 0
            ratios = taken[moved] / self._progress[0][moved]
            lows = np.ceil(cone[0] * ratios.min() - 1e-9).astype(np.int64)
            highs = limit if taken[~moved].any() else np.minimum(cone[0] * ratios.max() + 1e-9, limit).astype(np.int64)
            lengths = np.maximum(highs - lows + 1, 0)
            if lengths.sum() > room:
                raise TooLarge(TOO_MANY)
            cone = np.concatenate([cone.repeat(lengths, axis=1), spans(lows, lengths)[None]])
        states = self._start.repeat(cone.shape[1], axis=1)
        for trend, steps in zip(self._counts, cone, strict=False):
            states[trend.row] += steps * trend.step
        return states

    def _find_trends(self) -> list[Trend]:
        similar = self._rounds.similar
        moves = [
            (row, math.gcd(*offsets) * (1 if max(offsets) > 0 else -1))
            for row, offsets in self._seen.items()
            if min(offsets) * max(offsets) == 0 and similar.bounds(row)
        ]
        if new := [move for move in moves if move not in self._known]:
            # Move each field on alone, by ever larger strides, and see where the target drops.
            rays = self._start.repeat(len(new) * len(PROBES), axis=1).reshape(-1, len(new), len(PROBES))
            lengths = []
            for ray, (row, step) in enumerate(new):
                low, high = similar.bounds(row) or (0, 0)
                lengths.append(max(((high if step > 0 else low) - int(self._start[row, 0])) // step, 0))
                rays[row, ray] += np.minimum(PROBES, lengths[-1]) * step
            standing = self._rounds.standing(rays.reshape(len(rays), -1)).reshape(len(new), -1)
            for move, length, stands in zip(new, lengths, standing, strict=True):
                if stands[first_out := stands.argmin()]:
                    self._known[move] = Trend(*move, length if length < SMALL_GUESS else None, puts_out=False)
                else:
                    self._known[move] = Trend(*move, min(int(PROBES[first_out]), length) - 1, puts_out=True)
        return [self._known[move] for move in moves]
