"""The chance that the target is out by each round. Which method is quickest depends on the chain."""

import math
from bisect import bisect_left
from collections import deque
from collections.abc import Callable
from functools import cache
from itertools import count
from typing import NamedTuple

import numpy as np

from thwack.engine.batch.column import Array
from thwack.engine.odds.chain import (
    FEWEST_TO_BAND,
    MOST_WORK,
    NEGLIGIBLE,
    SETTLED,
    Leaking,
    Stepper,
    as_matrix,
    reached_from,
    too_long,
)
from thwack.engine.odds.elimination import ending
from thwack.engine.odds.large_numbers import Huge, from_log10, log10_of

MOST_LISTED = 1_000
SMALL_CHAIN = 48
LARGEST_DENSE = 2_500
FIRST_STEPS = 128
SLOW = 0.8
"""If no round is likelier than this to change anything, it pays to leave out those that do not."""
EVEN = 30
"""States whose chances to change are within this ratio are alike enough for that."""
TINY = 1e-300
"""About the least chance that a float holds in full."""
STEADY_ROUNDS = 60
"""Chances are compared this far apart, since it is a whole number of most cycles, such as one of 3 rounds."""
MOST_SQUARING_WORK = 4e11

RoundsUntil = Callable[[float], int | Huge]


class DropCurve(NamedTuple):
    listed: Array
    """The chance to be out by each of the first rounds: at least until little is left to come."""
    rounds_until: RoundsUntil
    """The first round by which the chance to be out reaches a level that `listed` does not."""
    mean: float | None = None
    """The mean of the part that was followed, if that is all but about `SETTLED` of it."""

    def first_round_at(self, level: float) -> int | Huge:
        place = int(self.listed.searchsorted(level))
        return place + 1 if place < len(self.listed) else self.rounds_until(level)


def drop_curve(leaking: Leaking, start: Array, done: int = 0, work: float = MOST_WORK) -> DropCurve:
    """Choose a method by the chain's size and by how far its quickest and slowest states differ.

    `done` rounds have already been followed, and `work` is what they left of the allowance.
    """
    size, rate = len(start), float(leaking.leaving.max())
    if size <= SMALL_CHAIN:
        return _by_squaring(leaking, start)
    is_slow = rate < (SLOW if size > FEWEST_TO_BAND else SLOW / 3) and rate < EVEN * leaking.leaving.min()
    if is_slow and (curve := _by_moves(leaking.sped_up(rate), rate, start, work)):
        return curve
    if size <= LARGEST_DENSE and MOST_WORK - work > min(size**3 / 2, MOST_WORK / 4):  # Stepping has cost as much.
        return _by_squaring(leaking, start)
    return _by_stepping(leaking, start, done, work)


def _by_stepping(leaking: Leaking, start: Array, done: int, work: float) -> DropCurve:
    is_listed = done < MOST_LISTED
    steps = min(max(3 * done, FIRST_STEPS), MOST_LISTED - done) if is_listed else done // 2
    # Past the listed rounds a steady tail is looked for, and its rate may come from the very rarest states.
    negligible = NEGLIGIBLE if is_listed or leaking.to_either_end().waits_at_most(1 / SETTLED) else TINY
    dropped, standing, work = Stepper([leaking.chain]).follow(start, steps, work, negligible)
    listed, mean = dropped.cumsum(), float(dropped @ np.arange(1, len(dropped) + 1))
    left, done = float(standing.sum()), done + len(dropped)
    if left < SETTLED:
        return DropCurve(listed, lambda level: len(listed), mean)

    @cache
    def rest() -> DropCurve:
        if not is_listed and (steady := _steady_tail(leaking, standing / left)):
            return DropCurve(np.zeros(0), steady)
        # The quick states may be behind it by now, and the others may suit another method.
        (ahead,) = reached_from([leaking.chain], (standing > NEGLIGIBLE).nonzero()[0]).nonzero()
        return drop_curve(leaking.among(ahead), standing[ahead] / left, done, work)

    def rounds_until(level: float) -> int | Huge:
        return _later(len(listed), rest().first_round_at((level - listed[-1]) / left))

    if done >= MOST_LISTED:  # No more rounds are listed, so the fight need be followed only as far as its median.
        return DropCurve(listed, rounds_until)
    longer, later = np.concatenate([listed, listed[-1] + left * rest().listed]), rest().mean
    return DropCurve(longer, rounds_until, None if later is None else mean + left * (len(listed) + later))


def _steady_tail(leaking: Leaking, standing: Array) -> RoundsUntil | None:
    """If rounds only shrink these chances and keep their proportions, each ends the fight with the same chance.

    That is how a fight with a creature that outheals its damage goes, after the first few hundred rounds.
    """
    by_round, after, _ = leaking.to_either_end().follow(standing, STEADY_ROUNDS, negligible=TINY)
    ended = float(by_round.sum())
    if ended > 0.5 or (after > standing * ((1 - ended) * (1 + 1e-11)) + 1e10 * TINY).any():
        return None
    # Proportions can also shift too slowly to see. The true mean would then differ from that of a steady rate.
    end, rate = ending(leaking, standing), -math.expm1(math.log1p(-ended) / STEADY_ROUNDS)
    if not (math.isclose(rate * end.mean, 1, rel_tol=1e-10) or max(rate, 1 / end.mean) < 1e20 * TINY):
        return None

    def rounds_until(level: float) -> int | Huge:
        lifetimes = -math.log1p(-min(level / end.dropped, 1 - 1e-16))
        if end.mean * TINY < 1:
            return math.ceil(lifetimes / -math.log1p(-1 / end.mean))
        rounds = from_log10(log10_of(end.mean) + math.log10(lifetimes))
        return rounds if isinstance(rounds, Huge) else math.ceil(rounds)

    return rounds_until


def _later(rounds: int, more: int | Huge) -> int | Huge:
    return more if isinstance(more, Huge) else rounds + more


def _by_moves(sped_up: Stepper, rate: float, start: Array, work: float) -> DropCurve | None:
    """Count only the rounds in which something may happen. How many of n rounds those are is binomial."""
    if not sped_up.waits_at_most(most_moves := 20 * len(start) + 5_000):
        return None
    dropped, standing, _ = sped_up.follow(start, most_moves, work)
    if standing.sum() >= SETTLED:
        return None
    by_move = np.concatenate([[0], dropped.cumsum()])
    mean = float(dropped @ np.arange(1, len(dropped) + 1)) / rate

    def out_by(rounds: Array) -> Array:
        expected = float(rounds.max()) * rate
        reach = 12 * (expected * (1 - rate)) ** 0.5 + 20
        fewest = max(int(float(rounds.min()) * rate - reach), 0)
        moves = np.arange(fewest, int(min(expected + reach, rounds.max() + 1)))
        to_go = rounds[:, None] - moves[:-1]
        logs = np.zeros((len(rounds), len(moves)))
        with np.errstate(divide="ignore"):  # There cannot be more moves than rounds.
            np.log(np.maximum(to_go, 0) * (rate / (1 - rate)) / moves[1:]).cumsum(axis=1, out=logs[:, 1:])
        binomial = np.exp(logs - logs.max(axis=1, keepdims=True))
        chances: Array = binomial @ by_move.take(moves, mode="clip") / binomial.sum(axis=1)
        return chances

    def rounds_until(level: float) -> int:
        last = int(2 * len(by_move) / rate) + 50
        return _first(lambda rounds: bool(out_by(np.array([float(rounds)]))[0] >= level), last)

    spread = (len(by_move) * (1 - rate)) ** 0.5  # Of the number of moves that are made in so many rounds.
    surely_over = (len(by_move) + 7 * spread + 30) / rate
    listed = out_by(np.arange(1.0, min(MOST_LISTED, surely_over) + 1))
    return DropCurve(np.maximum.accumulate(listed), rounds_until, mean)


def _first(reached: Callable[[int], bool], last: int) -> int:
    coarse = last // 2**60 + 1  # A range is no longer than a machine word, and a float no finer.
    return coarse * bisect_left(range(0, last, coarse), True, lo=1, key=reached)


def _by_squaring(leaking: Leaking, start: Array) -> DropCurve:
    """With the matrices of 1, 2, 4... rounds."""
    chain, size = leaking.chain, len(start)
    one_round = as_matrix(chain.sources(), chain.ends, chain.chances, size + 2, size + 2)
    one_round[:size, size], one_round[:size, size + 1] = chain.drops, leaking.spared  # Being out, and being spared.
    matrix, at = _with_staying(one_round), np.concatenate([start, [0, 0]])
    by_round = at[None] @ matrix
    while (left := by_round[-1, :size].sum()) >= SETTLED and len(by_round) < MOST_LISTED:
        matrix = matrix @ matrix if len(by_round) > 1 else matrix
        by_round = np.concatenate([by_round, by_round @ matrix])
    listed = np.maximum.accumulate(by_round[:, size])
    mean = 1 + float(by_round[:, :size].sum()) if left < SETTLED else None
    return DropCurve(listed, lambda level: _search_by_squaring(leaking, one_round, at, level), mean)


def _with_staying(matrix: Array) -> Array:
    """Make each row add up to 1 by its chance to stay. Otherwise rounding would soon outweigh a rare drop."""
    diagonal = matrix.ravel()[:: len(matrix) + 1]
    diagonal[:] = 0
    diagonal[:] = np.maximum(1 - matrix.sum(axis=1), 0)
    return matrix


def _search_by_squaring(leaking: Leaking, matrix: Array, at: Array, level: float) -> int | Huge:
    """The first round at a level, one digit of base 16 at a time, which keeps few matrices in memory."""
    out = len(at) - 2
    powers: deque[tuple[int, Array]] = deque(maxlen=13)  # A float has no more digits than these.
    for digit in count():
        powers.append((16**digit, matrix))
        later = at
        for _ in range(16):
            later = later @ matrix
        if later[out] >= level:
            break
        left = float(later[:out].sum())
        if digit > 1 and (steady := _steady_tail(leaking, later[:out] / left)):
            return _later(16 ** (digit + 1), steady((level - later[out]) / left))
        if 16**digit * TINY > 1 or 4 * (digit + 1) * out**3 > MOST_SQUARING_WORK:
            raise too_long()
        for _ in range(4):
            matrix = _with_staying(matrix @ matrix)
    rounds = 0
    for span, matrix in reversed(powers):
        for _ in range(15):
            if (later := at @ matrix)[out] >= level:
                break
            at, rounds = later, rounds + span
    return rounds + 1
