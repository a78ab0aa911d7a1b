"""Every result that a roll can have, with its chance.

Chances are floats, but only ever added and multiplied, so that the tails keep their relative accuracy.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Callable
from functools import lru_cache, reduce
from itertools import accumulate
from operator import mul
from typing import Any, NamedTuple

import numpy as np

from thwack.engine.batch.column import Array
from thwack.engine.rules.rolls import Die, Mixture, Pool, RollRequest, Tally, Total, Twice
from thwack.errors import LimitError, RuleError

LONGEST_UNCUT = 1_000
MOST_TOTALS = 1_000_000
MOST_PRODUCTS = 1_000_000_000


class Depth(NamedTuple):
    """How far to follow a roll's tails. A `sketch` has wrong chances, but shows what the far tails make possible."""

    cutoff: float = 1e-15
    sketch: bool = False


DEEPER = (Depth(1e-30), Depth(1e-60), Depth(1e-120), Depth(1e-250))
"""To try in turn, when all the harm is past the usual cutoff."""


class Outcomes(NamedTuple):
    """A roll's results in ascending order. Each of `parts` is one of the numbers that a result is made of."""

    parts: tuple[Array, ...]
    chances: Array
    left_out: float = 0.0
    pack: Callable[[Any], Any] | None = None
    """Makes a result of its parts, if it is a tuple."""


class _Sums(NamedTuple):
    lowest: int
    chances: Array
    left_out: float


@lru_cache(maxsize=512)
def outcomes_of(roll: RollRequest[Any], depth: Depth) -> Outcomes:
    if isinstance(roll, Twice):
        return _twice(outcomes_of(roll.roll, depth), roll.better)
    if isinstance(roll, Tally):
        return _tally(roll)
    if isinstance(roll, Total) and roll.formula.plain is None:
        totals, chances, left_out = roll.formula.chances(depth.cutoff)
        outcomes = Outcomes((np.array(totals, dtype=np.int64),), np.array(chances), left_out)
    else:
        lowest, dense, left_out = (
            _mixture(roll, depth) if isinstance(roll, Mixture) else _pool(_groups(roll), depth.cutoff)
        )
        (possible,) = dense.nonzero()
        outcomes = Outcomes((possible + lowest,), dense[possible], left_out)
    return _sketch(outcomes, *_bounds(roll)) if depth.sketch else outcomes


def possible_totals(roll: RollRequest[Any]) -> tuple[int | None, int | None, set[int] | None]:
    """The lowest and highest totals, None where there is no end, and for a few dice each total between."""
    if isinstance(roll, Mixture):
        return roll.lowest, None, None
    dice = roll.formula.count if isinstance(roll, Total) else sum(count for count, _ in _groups(roll))
    return (*_bounds(roll), set(outcomes_of(roll, DEEPER[-1]).parts[0].tolist()) if dice <= 10 else None)


def _groups(roll: RollRequest[Any]) -> tuple[tuple[int, Die], ...]:
    if isinstance(roll, Pool):
        return roll.groups
    if isinstance(roll, Total):
        return tuple((count, Die(sides)) for count, sides in roll.formula.plain or () if count)
    raise RuleError(f"Odds and simulation know formulas, Pool, Tally and Twice, but not {type(roll).__name__}.")


def _bounds(roll: RollRequest[Any]) -> tuple[int | None, int | None]:
    if isinstance(roll, Total):
        return roll.formula.minimum, roll.formula.maximum
    if isinstance(roll, Mixture):
        return roll.lowest, None
    lowest = highest = 0
    for count, die in _groups(roll):
        (resting,) = _faces(die).nonzero()
        resting = resting[resting + 1 != die.explodes] + 1
        lowest, highest = lowest + count * int(resting[0]), highest + count * int(resting[-1])
    return lowest, None if any(die.explodes for _, die in _groups(roll)) else highest


def _faces(die: Die) -> Array:
    """The chance of each face once any reroll is over."""
    _limit_totals(die.sides)
    chances = np.full(die.sides, 1 / die.sides)
    if die.rerolls:
        chances[die.rerolls - 1] = 0
        chances = chances * die.sides / (die.sides - 1) if die.until_clear else chances + 1 / die.sides**2
    return chances


def _die(die: Die, cutoff: float) -> _Sums:
    faces = _faces(die)
    if not die.explodes or not (again := float(faces[die.explodes - 1])):
        return _Sums(1, faces, 0.0)
    faces[die.explodes - 1] = 0
    times = int(math.log(cutoff, again)) + 1
    _limit_totals(times * die.explodes)
    added = np.zeros((times - 1) * die.explodes + 1)
    added[:: die.explodes] = again ** np.arange(times)
    return _add(_Sums(0, added, again**times), _Sums(1, faces, 0.0), 0.0)


def _pool(groups: tuple[tuple[int, Die], ...], cutoff: float) -> _Sums:
    cutoff /= max(sum(count for count, _ in groups), 1)
    terms = []
    for count, die in groups:
        doubled = _die(die, cutoff)
        while count:
            if count & 1:
                terms.append(doubled)
            if count := count >> 1:
                doubled = _add(doubled, doubled, cutoff)
    return reduce(lambda a, b: _add(a, b, cutoff), terms) if terms else _Sums(0, np.ones(1), 0.0)


def _mixture(roll: Mixture, depth: Depth) -> _Sums:
    parts = [(weight, _pool(pool.groups, depth.cutoff), added) for weight, pool, added in roll.pools() if weight]
    start = min(sums.lowest + added for _, sums, added in parts)
    chances = np.zeros(max(sums.lowest + added + len(sums.chances) for _, sums, added in parts) - start)
    for weight, sums, added in parts:
        chances[sums.lowest + added - start :][: len(sums.chances)] += weight * sums.chances
    # Where weights below 0 should cancel others, rounding can leave a trace.
    lowest = max(start, roll.lowest)
    return _Sums(
        lowest, chances[lowest - start :].clip(0), sum(abs(weight) * sums.left_out for weight, sums, _ in parts)
    )


def _add(a: _Sums, b: _Sums, cutoff: float) -> _Sums:
    if len(a.chances) * len(b.chances) > MOST_PRODUCTS:
        raise LimitError("These dice have too many likely totals for odds: the limit is about 50,000.")
    lowest, chances, left_out = a.lowest + b.lowest, np.convolve(a.chances, b.chances), a.left_out + b.left_out
    start, end = 0, len(chances)
    if cutoff and (left_out or end > LONGEST_UNCUT):
        end -= int(chances[::-1].cumsum().searchsorted(cutoff))
        if len(chances) > LONGEST_UNCUT:
            start = int(chances.cumsum().searchsorted(cutoff))
        left_out += cutoff * ((start > 0) + (end < len(chances)))
    return _Sums(lowest + start, chances[start:end], left_out)


def _limit_totals(totals: int) -> None:
    if totals > MOST_TOTALS:
        raise LimitError(f"A die with {totals:,} possible results is past the limit of {MOST_TOTALS:,} for odds.")


def _sketch(outcomes: Outcomes, lowest: int | None, highest: int | None) -> Outcomes:
    """A few totals from end to end, where a tail that has no end is stood in for by one far along it."""
    (totals,) = outcomes.parts
    first, last = int(totals[0]), int(totals[-1])
    reach = 16 * (last - first + 1)
    ends = first - reach if lowest is None else lowest, last + reach if highest is None else highest
    sketched = np.array(sorted({*ends, *totals[:2].tolist(), *totals[:: len(totals) // 6 + 1].tolist()}))
    return Outcomes((sketched,), np.full(len(sketched), 1 / len(sketched)), outcomes.left_out)


def _tally(roll: Tally[Any]) -> Outcomes:
    lows = [min(score) for score in roll.scores]
    spans = [roll.count * (max(score) - low) + 1 for score, low in zip(roll.scores, lows, strict=True)]
    _limit_totals(math.prod(spans))
    # The sums are the digits of one number, so that adding a die is a shift of one array.
    strides = list(accumulate(spans[:-1], mul, initial=1))
    shifts = Counter(
        sum(map(mul, face, strides)) - sum(map(mul, lows, strides)) for face in zip(*roll.scores, strict=True)
    )
    chances = np.ones(1)
    for _ in range(roll.count):
        before, chances = chances / len(roll.scores[0]), np.zeros(len(chances) + max(shifts))
        for shift, faces in shifts.items():
            chances[shift : shift + len(before)] += before if faces == 1 else before * faces
    (possible,) = chances.nonzero()
    sums = [
        (possible // stride % span + roll.count * low).tolist()
        for stride, span, low in zip(strides, spans, lows, strict=True)
    ]
    by_result: dict[Any, float] = defaultdict(float)
    for result, chance in zip(map(roll.read, *sums), chances[possible].tolist(), strict=True):
        by_result[result] += chance
    results = sorted(by_result)
    ordered = np.array([by_result[result] for result in results])
    if not isinstance(results[0], tuple):
        return Outcomes((_whole_numbers(results),), ordered)
    pack = getattr(type(results[0]), "_make", tuple)
    return Outcomes(tuple(map(_whole_numbers, zip(*results, strict=True))), ordered, 0.0, pack)


def _whole_numbers(values: Any) -> Array:
    array = np.array(values)
    if array.dtype.kind not in "bi":
        raise RuleError(f"A Tally must be read as whole numbers or flags, not as {values[0]!r}.")
    return array


def _twice(once: Outcomes, better: bool) -> Outcomes:
    chances = once.chances
    no_better = chances.cumsum() if better else chances[::-1].cumsum()[::-1]
    return once._replace(chances=chances * (2 * no_better - chances), left_out=2 * once.left_out)
