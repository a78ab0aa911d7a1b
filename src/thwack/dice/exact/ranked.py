"""What is left of many equal dice when the highest or lowest are dropped, or some from each end."""

from collections.abc import Iterator, Sequence
from itertools import accumulate
from math import comb, log, log2
from typing import Any, NamedTuple, TypeAlias

from flint import fmpq, fmpq_poly, fmpz, fmpz_poly

from thwack.dice.arithmetic import ENDLESS
from thwack.dice.exact.die import Die, die_of, weight_of
from thwack.dice.exact.recurrence import Recurrence
from thwack.dice.exact.weights import Weights, chernoff, from_polynomial, spaced
from thwack.dice.exact.work import PRODUCT_COPIES, Work

_MANY = 100  # dice kept, from which a recurrence is the quicker way


Faces: TypeAlias = Sequence[tuple[int, int]]  # values with their weights
End: TypeAlias = list[tuple[int, int, int]]  # terms: a number of dice, what they add, and the ways to roll them


def best_total(die: Weights, amount: int, kept: int, *, highest: bool, cutoff: float, work: Work) -> Weights:
    """Take each face in turn as the worst one kept; the dice that beat it are then independent.

    Needs `0 < kept < amount`, and whole values. An endless upper tail may lose `cutoff` more.
    """
    if die.rest and kept > 1:
        return _cut_short(die, amount, kept, highest=highest, cutoff=cutoff, work=work)
    sign = 1 if highest else -1
    faces = sorted([(sign * int(value), count) for value, count in die.counts.items()], reverse=True)
    bottom = faces[-1][0]
    stepwise = kept >= _MANY and len({count for _, count in faces}) <= 6  # more would make a long recurrence
    _pay_for_best(work, len(faces), faces[0][0] - bottom, kept, amount * log2(die.total), stepwise=stepwise)
    work.begin(kept * (len(faces) - 1) + 1, amount * log2(die.total))
    worse = die.total - die.missing if highest else die.total  # what was left out lies above every face
    totals = (_by_recurrence if stepwise else _by_composition)(faces, amount, kept, worse)
    rest = die.rest and (die.rest[0] + (kept - 1) * die.bounds()[0], ENDLESS)
    return Weights(from_polynomial(totals, sign * kept * bottom, sign), die.total**amount, rest)


def _cut_short(die: Weights, amount: int, kept: int, *, highest: bool, cutoff: float, work: Work) -> Weights:
    """Exploding dice have hundreds of faces, but few are likely to be the worst one kept, and few totals matter."""
    assert die.rest
    low = int(min(die.counts))
    counts = spaced(die.counts, low, 1)
    # The best dice reach a total only if some choice of that many does, and the lowest only if every choice does.
    length = chernoff(die, low, 1, kept, log(cutoff) - (log(comb(amount, kept)) if highest else 0))
    end = min(len(counts), (length - 1) // kept + 1 if highest else _rarely_kept(die, counts, amount, kept, cutoff))
    # As fractions in lowest terms, the chances that are listed need far fewer bits than the rarest explosions do.
    bits = log2(die.total) * min(amount, (length + (amount - kept) * end + amount * len(counts) / 20) / len(counts))
    work.table(length, bits, times=end * kept / 2, copies=PRODUCT_COPIES)
    work.spend(end * kept * (amount * log2(die.total)) ** 2 / 1_000)
    work.begin(length // 2)
    scales = [fmpz(die.total) ** (amount - kept + equal) for equal in range(1, kept + 1)]
    totals = fmpq_poly()
    for face, count in enumerate(counts[:end]):
        if not count:
            continue
        worse = sum(counts[:face]) if highest else die.total - sum(counts[: face + 1])
        start = face if highest else 0  # the lowest face that any kept die shows
        better = fmpq_poly([0, *counts[face + 1 :]] if highest else counts[:face], die.total)
        room, part = length - kept * start, fmpq_poly()
        for equal, ways in enumerate(reversed(_ways(amount, kept, count, worse)), 1):  # Horner's rule
            part = part.mul_low(better, room)
            if (at := equal * (face - start)) < room:
                part += fmpq_poly([fmpq(ways, scales[equal - 1])]).left_shift(at)
        totals += part.left_shift(kept * start)
    unlisted = min(die.rest[0] - low, length, length if highest or end == len(counts) else end)
    rest = kept * low + unlisted, ENDLESS
    return Weights(from_polynomial(totals.numer(), kept * low, 1), int(totals.denom()), rest)


def _rarely_kept(die: Weights, counts: Sequence[int], amount: int, kept: int, cutoff: float) -> int:
    """The first face that the lowest `kept` dice reach with a chance of at most `cutoff`."""
    needed, reaching = amount - kept + 1, die.total
    rare = log(die.total) + (log(cutoff) - log(comb(amount, needed))) / needed
    for face, count in enumerate(counts):
        if log(reaching) < rare:
            return face
        reaching -= count
    return len(counts)


def _pay_for_best(work: Work, faces: int, spread: int, kept: int, bits: float, *, stepwise: bool = True) -> None:
    """Pay for the sum of the best `kept` dice, whose `faces` values differ by up to `spread`."""
    work.spend(faces * kept * (3_000 + 2 * bits))
    if stepwise and kept >= _MANY:
        work.table(kept * spread + 1, bits, copies=7)
        work.spend(faces * kept * spread * (2_000 + bits / 3))
    else:
        work.table(kept * spread + 1, bits, copies=PRODUCT_COPIES)
        work.spend(faces * (kept - 1) * spread * (20 + bits * min(kept, 40) / 12))


def _by_composition(faces: Faces, amount: int, kept: int, worse: int) -> fmpz_poly:
    bottom = faces[-1][0]
    better = fmpz_poly()  # the faces that beat this one, by how much
    beaten = fmpz_poly()  # the totals in which some die beats the worst one kept
    all_equal = [0] * (kept * (faces[0][0] - bottom) + 1)
    for at, (face, count) in enumerate(faces):
        worse -= count
        ways = _ways(amount, kept, count, worse)
        all_equal[kept * (face - bottom)], ways[0] = ways[0], 0
        if kept > 1 and at:
            above, above_count = faces[at - 1]
            better = (better + above_count).left_shift(above - face)
            beaten = beaten.left_shift(kept * (above - face)) + fmpz_poly(ways)(better)
    return beaten + fmpz_poly(all_equal)


def _by_recurrence(faces: Faces, amount: int, kept: int, worse: int) -> fmpz_poly:
    """A face is the worst one kept if `kept` dice reach it, but not as many beat it.

    Each of those is the tail of a binomial sum, whose derivative leaves only its first term.
    """
    above = faces[0][0]
    reaching = first_term = totals = fmpz_poly()
    for face, count in faces:
        worse -= count
        gap, above = above - face, face
        reaching = reaching.left_shift(gap) + count
        drive = -first_term.left_shift(kept * gap)
        scale = comb(amount, kept) * fmpz(worse) ** (amount - kept + 1)
        first_term = reaching**kept * scale if scale else fmpz_poly()
        drive = (drive + first_term).derivative()
        steps = Recurrence(reaching + worse, reaching.derivative() * amount)
        all_equal = fmpz(_tails(amount, kept, count, worse)[-1])
        totals = totals.left_shift(kept * gap)
        totals += fmpz_poly(steps.counts(all_equal, kept * reaching.degree() + 1, drive))
    return totals


def _ways(amount: int, kept: int, equal: int, worse: int) -> list[int]:
    """For each number of dice that beat the worst one kept: their places, times the ways to roll the rest."""
    ways, places = [], 1
    for beating, tail in enumerate(reversed(_tails(amount, kept, equal, worse))):
        ways.append(places * tail)
        places = places * (amount - beating) // (beating + 1)
    return ways


def _tails(amount: int, kept: int, equal: int, worse: int) -> list[int]:
    """The ways to roll the dropped dice and 1, 2 ... `kept` more, with none better and only dropped ones worse."""
    dropped = amount - kept
    fitting: int = (equal + worse) ** dropped  # ways to roll `others` dice with at most `dropped` of them worse
    overflowing = worse ** (dropped + 1)  # ways for one die more to make that one too many
    ways = []
    for others in range(dropped + 1, amount + 1):
        fitting = fitting * (equal + worse) - overflowing
        overflowing = overflowing * (equal * others) // (others - dropped)
        ways.append(fitting)
    return ways


class _Run(NamedTuple):
    first: int  # the lowest face inside it
    low: End
    high: End


def middle_total(die: Weights, amount: int, below: int, above: int, work: Work) -> Weights:
    """Without the lowest `below` and the highest `above`. Needs whole values, and a die with nothing left out.

    Take each run of faces in turn. The dice that fall inside it are independent, so they are a power of one
    polynomial, and each end of the run adds a few terms for the dice that do not.
    """
    faces = sorted((int(value), count) for value, count in die.counts.items())
    kept, bits, spread = amount - below - above, amount * log2(die.total), faces[-1][0] - faces[0][0]
    few_dropped = 4 * below * above < kept * kept / 2
    steps, terms = (below + above, 4 * below * above) if few_dropped else (kept, kept * kept / 2)
    work.spend(len(faces) ** 2 / 2 * (terms * (300 + bits / 2 + bits * bits / 3_000) + 1_000 + 100 * len(faces)))
    work.spend(len(faces) * amount * (3_000 + 2 * bits + bits * bits / 3_000))

    ends = _dropped_ends if few_dropped else _kept_ends
    lows = list(ends(faces, below, kept))
    highs = list(ends(faces[::-1], above, kept))[::-1]
    inset = 0 if few_dropped else 1
    runs: dict[Faces, list[_Run]] = {}  # Runs of one shape share their powers. A plain die has one for each length.
    for start in range(len(faces)):
        for stop in range(start + inset, len(faces)):
            inside = faces[start + inset : stop + 1 - inset]
            first = faces[start + inset][0]
            shape = tuple((face - first, count) for face, count in inside)
            runs.setdefault(shape, []).append(_Run(first, lows[start], highs[stop]))
    length = (amount if few_dropped else kept) * spread + 1
    work.table(length, bits, times=len(runs) * (1 if few_dropped else 0.1), copies=PRODUCT_COPIES)
    work.spend(len(runs) * steps * length * (100 + bits))
    work.begin(kept * (len(faces) - 1) + 1, bits)

    # Some terms lie below the lowest total, until others cancel them.
    lowest = kept * faces[0][0] - (below + above) * spread * few_dropped
    totals = sum((_total(shape, alike, amount, lowest) for shape, alike in runs.items()), fmpz_poly())
    counts = from_polynomial(totals, lowest, 1)
    if not few_dropped:
        for face, ways in _all_showing(faces, amount, below, above):
            counts[kept * face] = counts.get(kept * face, 0) + ways
    return Weights(counts, die.total**amount)


def _dropped_ends(faces: Faces, dropped: int, kept: int) -> Iterator[End]:
    """The run starts at the last die dropped, so fewer than `dropped` lie outside it and the rest come off its end.

    That counts the rolls in which too few dice show its first face, which the next run takes off again.
    """
    outside = 0
    for at, (face, count) in enumerate(faces):
        ways = [outside**dice for dice in range(dropped if at else 1)]
        cuts = [(face, 1), (faces[at - 1][0], -1)] if at else [(face, 1)]
        yield [(dice, (dice - dropped) * cut, sign * way) for dice, way in enumerate(ways) for cut, sign in cuts]
        outside += count


def _kept_ends(faces: Faces, dropped: int, kept: int) -> Iterator[End]:
    """The run starts just past the last die kept, so the dropped dice and some that equal that one lie outside it."""
    outside = 0
    for face, count in faces:
        ways = _tails(dropped + kept - 1, kept - 1, count, outside)
        yield [(dropped + equal, equal * face, way) for equal, way in enumerate(ways, 1)]
        outside += count


def middle_die(die: Die, amount: int, below: int, above: int, work: Work) -> Die:
    """The one die that is left."""
    _pay_for_best(work, len(die), 0, amount - below, amount * log2(weight_of(die)))
    work.begin(len(die))
    return die_of(_all_showing(sorted(die), amount, below, above))


def _all_showing(faces: Sequence[tuple[Any, int]], amount: int, below: int, above: int) -> Iterator[tuple[int, int]]:
    """The ways for every die kept to show each face."""
    reached = list(accumulate(count for _, count in faces))
    for (face, count), upto in zip(faces, reached, strict=True):
        others = reversed(_tails(amount, amount - below, count, upto - count))
        places, ways = 1, 0
        for higher in range(above + 1):
            ways += places * next(others)
            places = places * (amount - higher) * (reached[-1] - upto) // (higher + 1)
        yield face, ways


def _total(shape: Faces, runs: Sequence[_Run], amount: int, lowest: int) -> fmpz_poly:
    """The totals from `lowest` up, over runs of one shape."""
    ends: dict[int, dict[int, int]] = {}  # by the number of dice inside the run: the ways to each sum of the others
    places: dict[tuple[int, int], int] = {}
    for first, low, high in runs:
        for low_dice, low_sum, low_ways in low:
            for high_dice, high_sum, high_ways in high:
                if (inside := amount - low_dice - high_dice) < 0:
                    break
                if (pair := (low_dice, high_dice)) not in places:
                    places[pair] = comb(low_dice + high_dice, low_dice)
                sums, total = ends.setdefault(inside, {}), low_sum + high_sum + inside * first - lowest
                sums[total] = sums.get(total, 0) + places[pair] * low_ways * high_ways
    base, totals = _polynomial(dict(shape)), fmpz_poly()
    for inside in range(max(ends), min(ends) - 1, -1):  # Horner's rule
        totals = totals * base + _polynomial(ends[inside]) * comb(amount, inside)
    return totals * base ** min(ends)


def _polynomial(counts: dict[int, int]) -> fmpz_poly:
    polynomial = fmpz_poly()
    for power, count in counts.items():
        polynomial[power] = count
    return polynomial
