"""How many rounds it takes to drop a target, from the chain of moves for each phase of a round."""

from collections.abc import Sequence
from functools import reduce
from sys import float_info
from typing import Any, NamedTuple

import numpy as np

from thwack.engine.batch.column import Array
from thwack.engine.odds.chain import SETTLED, Chain, Leaking, Stepper, reached_from
from thwack.engine.odds.drop_curve import MOST_LISTED, DropCurve, drop_curve
from thwack.engine.odds.elimination import Ending, ending
from thwack.engine.odds.large_numbers import Huge

HALF = 0.5 - 1e-12
"""An even chance, less rounding."""
LEFT_TO_COME = 1e-9
"""Rounds are listed until no more than this is."""
MEAN_ERROR = 2e-10
"""The share of a mean that may be lost by not following a fight to its very end."""
SOON = 400
"""In rounds. A fight that is surely over this soon is simply followed to its end."""


class RoundsToDrop(NamedTuple):
    """A round is the attack, then the target's turn. `cdf[i]` is the chance that it is out after i + 1.

    A mean or median past the range of a float is a `Huge`.
    """

    mean: float | None
    median: int | Huge | None
    cdf: list[float]
    never: float

    def to_dict(self) -> dict[str, Any]:
        """JSON has no number for a `Huge`, so it is null, with its power of ten beside it."""
        plain = self._asdict()
        for name in ("mean", "median"):
            if isinstance(number := plain[name], Huge):
                plain |= {name: None, f"log10_{name}": number.log10}
        return plain


def rounds_to_drop(phases: Sequence[Chain], starting: Array | slice = slice(None)) -> RoundsToDrop:
    """From state 0 of chains that are in order. `starting` says which states a round can start in.

    However the states are numbered, the answer is the same. It is quick when they are sorted by what mostly goes one
    way, such as hit points lost, and within that by what cycles.
    """
    start = np.zeros(len(phases[0].ways))
    start[0] = 1
    if phases[1:] and (answer := _followed_to_its_end(phases, start, starting)):
        return answer
    chain = reduce(Chain.then, phases).among(np.arange(len(start))[starting])
    if (leaking := _states_in_danger(chain)) is None:
        return RoundsToDrop(None, None, [0.0], 1.0)
    start = start[: len(leaking.leaving)]
    curve = drop_curve(leaking, start)
    if leaking.spared.any():
        end = ending(leaking, start)
        return _summed_up(curve, end._replace(spared=min(max(end.spared, float_info.min), 1.0)))
    # The little that was not followed may have led to where the target all but never drops.
    if curve.mean is not None and Stepper([leaking.chain]).waits_at_most(curve.mean * MEAN_ERROR / SETTLED):
        return _summed_up(curve, Ending(1.0, 0.0, curve.mean))
    return _summed_up(curve, ending(leaking, start)._replace(dropped=1.0))


def _followed_to_its_end(phases: Sequence[Chain], start: Array, starting: Array | slice) -> RoundsToDrop | None:
    """Joining phases into one chain multiplies their moves, so a fight that is soon over is stepped through them."""
    stepper = Stepper(phases)
    if not (longest := stepper.waits_at_most(20 * SOON, starting)):
        return None
    dropped, standing, _ = stepper.follow(start, 10 * SOON, np.inf, left=MEAN_ERROR / longest)
    left = float(standing.sum())
    mean = float(dropped @ np.arange(1, len(dropped) + 1)) + left * len(dropped)
    return _soon_over(dropped.cumsum(), mean) if left < MEAN_ERROR / longest else None


def rounds_from_each(phases: Sequence[Chain], starts: Array) -> list[RoundsToDrop | None]:
    """From many states at once, by working back from the end. None for each whose fight is not surely soon over."""
    out_by, by_round = np.zeros(len(phases[0].ways)), [np.zeros(len(starts))]
    first, *others = phases
    going, moves = np.arange(len(out_by)), first
    while len(by_round) <= SOON and by_round[-1].min() < 1 - SETTLED:
        if len(by_round) % 4 == 0 and (done := out_by[going] >= 1 - SETTLED / 10).mean() > 0.2:
            out_by[going[done]], going = 1, going[~done]  # They need no more work.
            moves = first.only_from(going)
        later = out_by
        for chain in reversed(others):
            later = chain.drops + chain.expected(later)
        out_by[going] = moves.drops + moves.expected(later)
        by_round.append(out_by[starts])
    # However unlikely a way to a slow state is, the wait there may outweigh all the rest.
    is_slow = (out_by < 0.5) & ((first.ways > 0) | (first.drops > 0))  # A round never starts in the others.
    if is_slow.any():
        is_slow = reached_from([chain.reversed() for chain in reversed(phases)], is_slow.nonzero()[0])
    return [
        None if doubtful or listed[-1] < 1 - SETTLED else _soon_over(listed[1:], float((1 - listed).sum()))
        for listed, doubtful in zip(np.array(by_round).T.copy(), is_slow[starts], strict=True)
    ]


def _states_in_danger(chain: Chain) -> Leaking | None:
    """The states from which the target can still drop. None if the first is not one."""
    size, sources, ends = len(chain.drops), chain.sources(), chain.ends
    leaking = Leaking(chain, np.zeros(size), chain.drops + chain.summed(chain.chances * (sources != ends)))
    onward = chain.drops > 0
    onward[sources[ends > sources]] = True
    if onward.all():  # If they all can move onward, the last can only drop.
        return leaking
    in_danger = reached_from([chain.reversed()], chain.drops.nonzero()[0])
    if not in_danger[0]:
        return None
    (states,) = (in_danger & reached_from([chain], np.zeros(1, dtype=np.intp))).nonzero()
    return leaking._replace(spared=chain.expected(~in_danger)).among(states)


def _soon_over(out_by: Array, mean: float) -> RoundsToDrop:
    return _summed_up(DropCurve(out_by, lambda level: len(out_by)), Ending(1.0, 0.0, mean))


def _summed_up(curve: DropCurve, end: Ending) -> RoundsToDrop:
    listed = np.minimum(curve.listed, min(end.dropped, 1.0))
    median = curve.first_round_at(HALF) if end.spared < HALF else None
    length = min(int(listed.searchsorted(end.dropped - LEFT_TO_COME, side="right")) + 1, MOST_LISTED)
    return RoundsToDrop(None if end.spared else end.mean, median, listed[:length].tolist(), end.spared)
