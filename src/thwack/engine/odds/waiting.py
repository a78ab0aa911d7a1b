"""How many rounds a chain takes to drop its target."""

from bisect import bisect_left
from collections.abc import Callable
from functools import cache
from sys import float_info
from typing import NamedTuple

import numpy as np

from thwack.engine.batch.column import Array
from thwack.engine.odds.chain import Chain, Leaking
from thwack.engine.odds.stepping import FEWEST_TO_BAND, MOST_WORK, NEGLIGIBLE, SETTLED, step_chain, too_long
from thwack.engine.odds.visits import LARGEST_DENSE, visits_among, visits_in_order

MOST_LISTED = 1_000
LEFT_TO_COME = 1e-9
HALF = 0.5 - 1e-12
"""An even chance, less rounding."""
MOST_QUICK_ROUNDS = 400
SMALL_CHAIN = 48
FIRST_STEPS = 128
SLOW = 0.8
"""If no round is likelier than this to change anything, it pays to leave out those that do not."""
EVEN = 30
"""States whose chances to change are within this ratio are alike enough for that."""


class RoundsToDrop(NamedTuple):
    """A round is the attack, then the target's turn. `cdf[i]` is the chance that it is out after i + 1."""

    mean: float | None
    median: int | None
    cdf: list[float]
    never: float


class Waiting(NamedTuple):
    never: float
    mean: float
    """Meaningless if `never` is above 0."""
    listed: Array
    """The chance to be out by each of the first rounds: at least until little is left to come."""
    rounds_until: Callable[[float], int]
    """The first round by which the chance to be out reaches a level that `listed` does not."""

    def first_round_at(self, level: float) -> int:
        place = int(self.listed.searchsorted(level))
        return place + 1 if place < len(self.listed) else self.rounds_until(level)


def wait_for_drop(chain: Chain) -> RoundsToDrop:
    """From state 0 of a chain whose later states are on the whole further from it."""
    size, sources, ends = len(chain.drops), chain.sources(), chain.ends
    chain = chain._replace(chances=chain.chances * (sources != ends))
    leaking = Leaking(chain, np.zeros(size), chain.drops + np.bincount(sources, chain.chances, size))
    onward = chain.drops > 0
    onward[sources[ends > sources]] = True
    if not onward.all():  # If they all can move onward, the last can only drop.
        in_danger = chain.reversed().reached_from(chain.drops.nonzero()[0])
        if not in_danger[0]:
            return RoundsToDrop(None, None, [0.0], 1.0)
        spared = np.bincount(sources, chain.chances * ~in_danger[ends], size)
        (states,) = (in_danger & chain.reached_from(np.zeros(1, dtype=np.intp))).nonzero()
        leaking = leaking._replace(spared=spared).among(states)

    start = np.zeros(len(leaking.leaving))
    start[0] = 1
    waiting = _solve(leaking, start)
    return _summed_up(waiting._replace(never=max(waiting.never, float_info.min) if leaking.spared.any() else 0.0))


def wait_for_quick_drops(chain: Chain, starts: Array) -> list[RoundsToDrop | None]:
    """From many states at once, by working back from the end. None for each whose fight is not soon over."""
    size = len(chain.drops)
    chain = chain.among(np.arange(size))
    sources, ends, chances, drops = chain.sources(), chain.ends, chain.chances, chain.drops
    out_by, by_round = drops, [drops[starts]]
    while len(by_round) < MOST_QUICK_ROUNDS and by_round[-1].min() < 1 - SETTLED:
        if len(by_round) % 4 == 0:  # States that are done need no more work.
            done = out_by >= 1 - SETTLED / 10
            going = ~done.take(sources)
            sources, ends, chances, drops = sources[going], ends[going], chances[going], np.where(done, 1.0, drops)
        out_by = drops + np.bincount(sources, chances * out_by.take(ends), size)
        by_round.append(out_by[starts])
    return [
        _summed_up(Waiting(0.0, 1 + float((1 - listed).sum()), listed, lambda level: 0))
        if listed[-1] >= 1 - SETTLED
        else None
        for listed in np.array(by_round).T.copy()
    ]


def _summed_up(waiting: Waiting) -> RoundsToDrop:
    never = waiting.never
    listed = np.minimum(waiting.listed, 1 - never)
    median = waiting.first_round_at(HALF) if never < HALF else None
    length = min(int(listed.searchsorted(1 - never - LEFT_TO_COME, side="right")) + 1, MOST_LISTED)
    return RoundsToDrop(None if never else waiting.mean, median, listed[:length].tolist(), never)


def _solve(leaking: Leaking, start: Array, done: int = 0, work: float = MOST_WORK) -> Waiting:
    """Choose a method by the chain's size and by how far its quickest and slowest states differ.

    `done` rounds have already been followed, and `work` is what they left of the allowance.
    """
    size, rate = len(start), float(leaking.leaving.max())
    if size <= SMALL_CHAIN:
        return _by_squaring(leaking, start)
    if rate < (SLOW if size > FEWEST_TO_BAND else SLOW / 3) and rate < EVEN * leaking.leaving.min():
        return _by_moves(leaking, start, work)
    if size <= LARGEST_DENSE and MOST_WORK - work > min(size**3 / 2, MOST_WORK / 4):  # Stepping has cost as much.
        return _by_squaring(leaking, start)
    return _by_stepping(leaking, start, done, work)


def _by_stepping(leaking: Leaking, start: Array, done: int, work: float) -> Waiting:
    steps = min(max(3 * done, FIRST_STEPS), MOST_LISTED - done) if done < MOST_LISTED else done // 2
    dropped, spared, standing, work = step_chain(leaking, start, 1.0, steps, work)
    listed, mean = dropped.cumsum(), float(dropped @ np.arange(1, len(dropped) + 1))
    left, done = float(standing.sum()), done + len(dropped)
    if left < SETTLED:
        return Waiting(spared, mean, listed, lambda level: len(listed))

    @cache
    def rest() -> Waiting:
        # The quick states may be behind it by now, and the others may suit another method.
        if steady := _as_one_state(leaking, standing / left):
            return _by_squaring(steady, np.ones(1))
        (ahead,) = leaking.chain.reached_from((standing > NEGLIGIBLE).nonzero()[0]).nonzero()
        return _solve(leaking.among(ahead), standing[ahead] / left, done, work)

    def rounds_until(level: float) -> int:
        return len(listed) + rest().first_round_at((level - listed[-1]) / left)

    mean += left * len(listed)
    # No more rounds are listed, so the fight need be followed only as far as its median.
    if done >= MOST_LISTED and (visits := visits_in_order(leaking, standing)) is not None:
        return Waiting(spared + float(visits @ leaking.spared), mean + float(visits.sum()), listed, rounds_until)
    longer = np.concatenate([listed, listed[-1] + left * rest().listed])
    return Waiting(spared + left * rest().never, mean + left * rest().mean, longer, rounds_until)


def _as_one_state(leaking: Leaking, standing: Array) -> Leaking | None:
    """If a round only shrinks these chances and keeps their proportions, every later round does the same."""
    _, ways, ends, chances, drops = leaking.chain
    drop, spare = float((standing * drops).sum()), float((standing * leaking.spared).sum())
    change = np.bincount(ends, standing.repeat(ways) * chances, len(ways)) - standing * leaking.leaving
    if np.abs(change + (drop + spare) * standing).sum() >= 1e-11 * (drop + spare):
        return None
    nowhere = np.zeros(1, dtype=np.intp)
    chain = Chain(nowhere, nowhere, nowhere[:0], np.zeros(0), np.array([drop]))
    return Leaking(chain, np.array([spare]), np.array([drop + spare]))


def _by_moves(leaking: Leaking, start: Array, work: float) -> Waiting:
    """Count only the rounds in which something may happen. How many of n rounds those are is binomial."""
    rate = float(leaking.leaving.max())
    dropped, spared, standing, _ = step_chain(leaking, start, rate, 20 * len(start) + 5_000, work)
    if standing.sum() >= SETTLED:  # It goes round in circles.
        if len(start) > LARGEST_DENSE:
            raise too_long()
        return _by_squaring(leaking, start)
    by_move = np.concatenate([[0], dropped.cumsum()])
    mean = float(dropped @ np.arange(1, len(dropped) + 1)) / rate

    def out_by(rounds: Array) -> Array:
        expected = float(rounds.max()) * rate
        reach = 12 * expected**0.5 + 20
        fewest = max(int(float(rounds.min()) * rate - reach), 0)
        moves = np.arange(fewest, int(expected + reach))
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

    surely_over = (len(by_move) + 7 * len(by_move) ** 0.5 + 30) / rate  # The moves made vary as their square root.
    listed = out_by(np.arange(1.0, min(MOST_LISTED, surely_over) + 1))
    return Waiting(spared, mean, np.maximum.accumulate(listed), rounds_until)


def _first(reached: Callable[[int], bool], last: int) -> int:
    coarse = last // 2**60 + 1  # A range is no longer than a machine word, and a float no finer.
    return coarse * bisect_left(range(0, last, coarse), True, lo=1, key=reached)


def _by_squaring(leaking: Leaking, start: Array) -> Waiting:
    """With matrices of the change in 1, 2, 4... rounds. Unlike the chance to stay, a change is not lost beside 1."""
    sources, (_, _, ends, chances, drops) = leaking.chain.sources(), leaking.chain
    size = len(start)
    width = size + 1  # The last state is being out.
    change = np.bincount(sources * width + ends, chances, width * width).astype(float).reshape(width, width)
    change[:size, size] = drops
    change.ravel()[: size * (width + 1) : width + 1] = -leaking.leaving
    visits = visits_among(change[:size, :size], leaking.leaving, start)
    never = float(visits @ leaking.spared)

    changes = [change]
    at = np.append(start, 0)[None]
    by_round = at + at @ change
    while len(by_round) < MOST_LISTED and by_round[-1, :size].sum() >= LEFT_TO_COME / 2:
        if len(by_round) > 1:
            changes.append(2 * changes[-1] + changes[-1] @ changes[-1])
        by_round = np.concatenate([by_round, by_round + by_round @ changes[-1]])

    def rounds_until(level: float) -> int:
        now = at[0]
        while (now + now @ changes[-1])[size] < level and len(changes) < 1_000:
            changes.append(2 * changes[-1] + changes[-1] @ changes[-1])
        rounds = 0
        for power in reversed(range(len(changes))):
            if (later := now + now @ changes[power])[size] < level:
                now, rounds = later, rounds + 2**power
        return rounds + 1

    return Waiting(never, float(visits.sum()), np.maximum.accumulate(by_round[:, size]), rounds_until)
