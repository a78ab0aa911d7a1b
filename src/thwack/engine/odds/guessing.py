"""Guessing which states a target will reach later, from the way that it has moved so far.

A wrong guess costs time and changes no answer: a state that is never reached has no chance in it, and one
that was missed turns up in the next batch.
"""

import math
from collections.abc import Callable
from functools import reduce
from itertools import islice
from typing import Any, NamedTuple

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


Modes = tuple[list[int] | slice, Any]
"""Some rows of a state, and a column for each way that they may differ from the start."""


def _in_each(states: Array, modes: Modes) -> Array:
    rows, offsets = modes
    spread = states[..., None].repeat(len(offsets[0]), axis=2)
    spread[rows] += np.asarray(offsets)[:, None]
    return spread.reshape(len(states), -1)


def _mixes(modes: list[Modes]) -> int:
    return math.prod(len(offsets[0]) for _, offsets in modes)


class Guesser:
    def __init__(self, rounds: Rounds, *, may_leave_out: bool) -> None:
        self._rounds, self._start, self._may_leave_out = rounds, rounds.similar.starts, may_leave_out
        self.is_plain = not (rounds.similar.attacker_changes or rounds.similar.layouts[TARGET].effects)
        """Whether only the target's own fields change. Otherwise modes come round again, though they do not last."""
        self._room = MOST_STATES
        self._known: dict[tuple[int, int], Trend] = {}
        self._reached: list[int] = []
        """How many states had been reached after each pass."""
        self._last_guessed = math.inf
        """How far the latest guess took the first count."""
        self.has_guessed = False

    def first_guess(self) -> Array:
        """From what the round holds if that is enough, or else from where it leads once."""
        rounds, start = self._rounds, self._start
        if (modes := self._foreseen()) and _mixes(modes) <= 2 * SMALL_GUESS:
            self.has_guessed = True
            return reduce(_in_each, modes, start)
        seen = rounds.after_one_round()
        self._room = min(MOST_STATES, 2 * MOST_MOVES // max(seen.shape[1], 1))  # If all are like the first.
        self.look_at(np.concatenate([start, seen], axis=1))
        if self._may_leave_out and (pool := self._spare_pool()):
            rounds.spare_pool, row = pool, rounds.similar.layouts[TARGET].names.index(pool.lasting.name)
            seen[row] = start[row]
            self.look_at(np.concatenate([start, seen], axis=1))
        return np.concatenate([self.likely(lambda: (start if self.is_plain else seen, seen)), seen], axis=1)

    def _foreseen(self) -> list[Modes]:
        """Every lesser amount in its one pool, each effect and each use spent. Empty if more may change."""
        similar = self._rounds.similar
        target, layout = similar.creatures[TARGET], similar.layouts[TARGET]
        pools = [
            name for name, left in zip(layout.names, layout.start, strict=False) if name in target._pools and left > 0
        ]
        if len(pools) != 1 or target.active_effects:
            return []
        if similar.duel.is_one_strike and self._rounds.first_changes != {*pools}:
            return []
        row, affected = layout.names.index(pools[0]), map(layout.start_with, self._rounds.lasting_effects())
        effects = np.array([layout.start, *islice(affected, MOST_MODES)]) - layout.start
        modes: list[Modes] = [([row], [range(0, -layout.start[row], -1)]), (slice(len(layout.start)), effects.T)]
        for part, its in similar.layouts.items():
            modes += [([similar.spans[part].start + slot], [range(most + 1)]) for slot, most in its.most_used.items()]
        return modes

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

    def _spare_pool(self) -> SparePool | None:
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

    def likely(self, latest_moves: Callable[[], tuple[Array, Array]]) -> Array:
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
            guesses = self._in_lasting_modes(modes, *latest_moves()) if counted else []
        likely = np.concatenate([self._start[:, :0], *guesses], axis=1)
        is_wild = is_open and likely.shape[1] > WILD_GUESS * max(self._reached[-1], SMALL_GUESS)
        if is_wild and len(self._reached) < PASSES_BEFORE_WILD_GUESSES:
            return self._start[:, :0]
        if likely.size and is_open:
            row, step, _, _ = self._counts[0]
            self._last_guessed = ((likely[row] - self._start[row]) // step).max()
        self.has_guessed |= likely.size > 0
        return likely[:, self._rounds.standing(likely)] if likely.size else likely

    def _search_drags_on(self) -> bool:
        """Once a guess is outrun, or every few passes unless each finds far fewer states than the one before."""
        if self._progress[0].max() > self._last_guessed:
            return True
        if len(self._reached) % PASSES_BEFORE_OPEN_GUESSES:
            return False
        earlier, latest = np.diff(self._reached[-3:]).tolist()
        return bool(3 * latest > 2 * earlier)

    def _in_every_mode(self, rows: list[int]) -> Array:
        together = [row for row in rows if self._rounds.similar.is_of_an_effect(row)]
        short = {row: range(0, (run + 1) * step, step) for row, step, run, _ in self._trends if run and run < SHORT_RUN}
        modes: list[Modes] = [([row], [[*(short.get(row) or self._seen[row])]]) for row in rows if row not in together]
        if together:
            modes.append((together, np.array(sorted(set(zip(*self._offsets[together].tolist(), strict=True)))).T))
        return reduce(_in_each, modes, self._cone(self._progress, SMALL_GUESS // _mixes(modes)))

    def _in_lasting_modes(self, modes: list[int], before: Array, after: Array) -> list[Array]:
        """Follow only the modes that the target has been seen to stay in while its counts move."""
        stayed = (before[modes] == after[modes]).all(axis=0)
        guesses = []
        for mode in sorted(set(map(tuple, after[modes][:, stayed].T.tolist())))[:MOST_MODES]:
            column = np.array(mode, dtype=np.int64).reshape(-1, 1)
            in_mode = (self._offsets[modes] + self._start[modes] == column).all(axis=0)
            guesses.append(self._cone(self._progress[:, in_mode], self._room))
            guesses[-1][modes] = column
        return guesses

    def _cone(self, in_mode: Array, room: int) -> Array:
        """The states that the counts may move to together, keeping to the proportions seen."""
        further = 2 if self._last_guessed == math.inf else 0.5  # Once there are many states, to overshoot costs more.
        limits = [
            trend.run if trend.run is not None else int(taken.max() + further * np.ptp(taken)) + SHORT_RUN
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
