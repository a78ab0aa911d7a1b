"""How many rounds it takes to drop a target, from the chain of moves for each phase of a round."""

from collections.abc import Sequence
from functools import reduce
from itertools import pairwise
from sys import float_info
from typing import Any, NamedTuple

import numpy as np

from thwack.engine.batch.column import Array
from thwack.engine.odds.chain import (
    FEWEST_TO_BAND,
    MOST_ROUNDS_IN_A_PACE,
    NEGLIGIBLE,
    SETTLED,
    Chain,
    Leaking,
    quickest_step,
)
from thwack.engine.odds.drop_curve import LEFT_TO_COME, MOST_LISTED, DropCurve, drop_curve
from thwack.engine.odds.elimination import Ending, ending
from thwack.engine.odds.large_numbers import Huge
from thwack.engine.odds.phase_moves import Moves, one_after_another
from thwack.engine.odds.search import MOST_MOVES, TooLarge

HALF = 0.5 - 1e-12
"""An even chance, less rounding."""
MOST_QUICK_ROUNDS = 400
MOST_AT_ONCE = 2_000_000
"""Moves to hold while two chains are joined, before equal ones are merged."""
MEAN_ERROR = 2e-10
"""The share of a mean that may be lost by not following a fight to its very end."""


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


def rounds_to_drop(chain: Chain) -> RoundsToDrop:
    """From state 0 of a chain that `among` has put in order.

    Any order gives the same answer. It is quick when the states are sorted by what mostly goes one way, such as
    hit points lost, and within that by what cycles.
    """
    if (leaking := _states_in_danger(chain)) is None:
        return RoundsToDrop(None, None, [0.0], 1.0)
    start = np.zeros(len(leaking.leaving))
    start[0] = 1
    curve = drop_curve(leaking, start)
    if leaking.spared.any():
        end = ending(leaking, start)
        return summed_up(curve, end._replace(spared=min(max(end.spared, float_info.min), 1.0)))
    # The little that was not followed may have led to where the target all but never drops.
    if curve.mean is not None and leaking.waits_at_most(curve.mean * MEAN_ERROR / SETTLED):
        return summed_up(curve, Ending(1.0, 0.0, curve.mean))
    return summed_up(curve, ending(leaking, start)._replace(dropped=1.0))


def rounds_to_drop_in_phases(phases: Sequence[Chain], starting: Array) -> RoundsToDrop:
    """From state 0. `starting` says which states a round can start in.

    Joining the phases into one chain would multiply their moves, so a fight that is soon over is stepped through
    them instead.
    """
    if len(phases) == 1:
        return rounds_to_drop(phases[0])
    phases = _with_plain_phases_joined(phases)
    if len(phases) > 1 and (answer := _by_stepping(phases, starting)):
        return answer
    return rounds_to_drop(reduce(_joined, phases).among(starting.nonzero()[0]))


def _with_plain_phases_joined(phases: Sequence[Chain]) -> list[Chain]:
    """A phase with about one move from each state joins the one before it for nothing, unless that one repeats."""
    joined = [phases[0]]
    for before, phase in pairwise(phases):
        is_plain = len(phase.ends) <= 1.5 * np.count_nonzero(phase.ways)
        if is_plain and not phase.drops.any() and np.array_equal(phase.ends, phase.sources()):
            continue
        if is_plain and sum(other is before for other in phases) == 1:
            joined[-1] = _joined(joined[-1], phase)
        else:
            joined.append(phase)
    return joined


def _by_stepping(phases: Sequence[Chain], starting: Array) -> RoundsToDrop | None:
    size = len(starting)
    if not _is_surely_soon_over(phases, starting):
        return None
    steps = {}
    for key, chain in {id(chain): chain for chain in phases}.items():
        stays = chain.sources() == chain.ends
        moving = chain._replace(chances=chain.chances * ~stays)
        steps[key] = quickest_step(moving, chain.summed(chain.chances * stays), chain.drops[:, None])[0]
    band, first, dropped = np.zeros(size), 0, list[float]()
    band[0] = 1
    while np.add.reduce(band) >= SETTLED:
        if len(dropped) == 10 * MOST_QUICK_ROUNDS:
            return None
        dropped.append(0.0)
        for phase in phases:
            if size > FEWEST_TO_BAND:
                occupied = band > NEGLIGIBLE
                skipped = int(occupied.argmax())
                band, first = band[skipped : len(band) - int(occupied[::-1].argmax())], first + skipped
            band, first, (drop, *_) = steps[id(phase)](band, first)
            dropped[-1] += drop
    listed, mean = np.cumsum(dropped), float(np.dot(dropped, np.arange(1, len(dropped) + 1)))
    return summed_up(DropCurve(listed, lambda level: len(listed)), Ending(1.0, 0.0, mean))


def _is_surely_soon_over(phases: Sequence[Chain], starting: Array) -> bool:
    """Whether rounds move every state so steadily towards the end of the list that a rare one cannot last an age."""
    size = len(starting)
    places = np.arange(size, dtype=float)
    place_then = places
    for rounds in range(1, MOST_ROUNDS_IN_A_PACE + 1):
        for chain in reversed(phases):  # Being out counts as a place past them all.
            place_then = chain.summed(chain.chances * place_then.take(chain.ends)) + chain.drops * 2 * size
        headway = float((place_then - places)[starting].min())
        if headway * MEAN_ERROR / SETTLED * MOST_QUICK_ROUNDS >= 2 * size * rounds:
            return True
    return False


def _joined(first: Chain, second: Chain) -> Chain:
    """One after the other, a block of states at a time. Both are in order, as `among` leaves them."""
    size, work = len(first.ways), float(second.ways.take(first.ends).sum())
    if work > 50 * MOST_MOVES:
        raise TooLarge(f"{MOST_MOVES:,} moves between states")
    then, parts = Moves(second.ways, second.ends, second.chances, np.empty((0, size)), second.drops), []
    for block in np.array_split(np.arange(size), min(int(work // MOST_AT_ONCE) + 1, size)):
        these = slice(first.firsts[block[0]], first.firsts[block[-1]] + first.ways[block[-1]])
        moves = Moves(first.ways[block], first.ends[these], first.chances[these], then.states, first.drops[block])
        parts.append(one_after_another(moves, then))
        if sum(len(part.ends) for part in parts) > MOST_MOVES:
            raise TooLarge(f"{MOST_MOVES:,} moves between states")
    ways, ends, chances, _, drops = (np.concatenate(each) for each in zip(*parts, strict=True))
    return Chain(ways.cumsum() - ways, ways, ends, chances, drops)


def quick_rounds_to_drop(phases: Sequence[Chain], starts: Array) -> list[RoundsToDrop | None]:
    """From many states at once, by working back from the end. None for each whose fight is not surely soon over."""
    size = len(phases[0].drops)
    chains = {id(chain): chain.among(np.arange(size)) for chain in phases}
    moves = {key: (chain.sources(), chain.ends, chain.chances, chain.drops) for key, chain in chains.items()}
    out_by, by_round = np.zeros(size), [np.zeros(1)]
    while len(by_round) <= MOST_QUICK_ROUNDS and by_round[-1].min() < 1 - SETTLED:
        if len(phases) == 1 and len(by_round) % 4 == 0:  # States that are done need no more work.
            (key, (sources, ends, chances, drops)), done = *moves.items(), out_by >= 1 - SETTLED / 10
            going = ~done.take(sources)
            moves[key] = sources[going], ends[going], chances[going], np.where(done, 1.0, drops)
        for phase in reversed(phases):
            sources, ends, chances, drops = moves[id(phase)]
            out_by = drops + np.bincount(sources, chances * out_by.take(ends), size)
        by_round.append(out_by[starts])
    del by_round[0]
    # However unlikely a way to a slow state is, the wait there may outweigh all the rest.
    may_be_slow = _leading_to(list(chains.values()), (out_by < 0.5) & _can_start_a_round(phases))
    return [
        summed_up(DropCurve(listed, lambda level: 0), Ending(1.0, 0.0, 1 + float((1 - listed).sum())))
        if listed[-1] >= 1 - SETTLED and not doubtful
        else None
        for listed, doubtful in zip(np.array(by_round).T.copy(), may_be_slow[starts], strict=True)
    ]


def _can_start_a_round(phases: Sequence[Chain]) -> Array:
    """The states that the first phase was played on."""
    played: Array = (phases[0].ways > 0) | (phases[0].drops > 0)
    return played


def _leading_to(chains: Sequence[Chain], states: Array) -> Array:
    backwards = [chain.reversed() for chain in chains] if states.any() else []
    while backwards:
        before = states
        for chain in backwards:
            states = chain.reached_from(states.nonzero()[0])
        if (states == before).all():
            break
    return states


def _states_in_danger(chain: Chain) -> Leaking | None:
    """The states from which the target can still drop. None if the first is not one."""
    size, sources, ends = len(chain.drops), chain.sources(), chain.ends
    chain = chain._replace(chances=chain.chances * (sources != ends))
    leaking = Leaking(chain, np.zeros(size), chain.drops + chain.summed(chain.chances))
    onward = chain.drops > 0
    onward[sources[ends > sources]] = True
    if onward.all():  # If they all can move onward, the last can only drop.
        return leaking
    in_danger = chain.reversed().reached_from(chain.drops.nonzero()[0])
    if not in_danger[0]:
        return None
    spared = chain.summed(chain.chances * ~in_danger[ends])
    (states,) = (in_danger & chain.reached_from(np.zeros(1, dtype=np.intp))).nonzero()
    return leaking._replace(spared=spared).among(states)


def summed_up(curve: DropCurve, end: Ending) -> RoundsToDrop:
    listed = np.minimum(curve.listed, min(end.dropped, 1.0))
    median = curve.first_round_at(HALF) if end.spared < HALF else None
    length = min(int(listed.searchsorted(end.dropped - LEFT_TO_COME, side="right")) + 1, MOST_LISTED)
    return RoundsToDrop(None if end.spared else end.mean, median, listed[:length].tolist(), end.spared)
