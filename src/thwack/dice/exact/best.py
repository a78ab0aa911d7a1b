"""The highest or lowest few of many equal dice."""

from collections.abc import Sequence
from math import comb, log2

from flint import fmpz, fmpz_poly

from thwack.dice.arithmetic import ENDLESS
from thwack.dice.exact.die import Die, die_of, weight_of
from thwack.dice.exact.series import Recurrence
from thwack.dice.exact.weights import Weights, from_polynomial
from thwack.dice.exact.work import PRODUCT_COPIES, Work

_MANY = 100  # dice kept, from which a recurrence is the quicker way


def best_total(die: Weights, amount: int, kept: int, *, highest: bool, work: Work) -> Weights:
    """Take each face in turn as the worst one kept; the dice that beat it are then independent.

    Needs `0 < kept < amount`, and whole values.
    """
    sign = 1 if highest else -1
    faces = sorted([(sign * int(value), count) for value, count in die.counts.items()], reverse=True)
    bottom = faces[-1][0]
    stepwise = kept >= _MANY and len({count for _, count in faces}) <= 6  # more would make a long recurrence
    pay_for_best(work, len(faces), faces[0][0] - bottom, kept, amount * log2(die.total), stepwise=stepwise)
    worse = die.total - die.missing if highest else die.total  # what was left out lies above every face
    totals = (_by_recurrence if stepwise else _by_composition)(faces, amount, kept, worse)
    rest = die.rest and (die.rest[0] + (kept - 1) * die.bounds()[0], ENDLESS)
    return Weights(from_polynomial(totals, sign * kept * bottom, sign), die.total**amount, rest)


def pay_for_best(work: Work, faces: int, spread: int, kept: int, bits: float, *, stepwise: bool = True) -> None:
    """Pay for the sum of the best `kept` dice, whose `faces` values differ by up to `spread`."""
    work.spend(faces * kept * (3_000 + 2 * bits))
    if stepwise and kept >= _MANY:
        work.table(kept * spread + 1, bits, copies=7)
        work.spend(faces * kept * spread * (2_000 + bits / 3))
    else:
        work.table(kept * spread + 1, bits, copies=PRODUCT_COPIES)
        work.spend(faces * (kept - 1) * spread * (20 + bits * min(kept, 40) / 12))


def _by_composition(faces: Sequence[tuple[int, int]], amount: int, kept: int, worse: int) -> fmpz_poly:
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


def _by_recurrence(faces: Sequence[tuple[int, int]], amount: int, kept: int, worse: int) -> fmpz_poly:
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


def ranked_die(die: Die, amount: int, place: int, work: Work) -> Die:
    """The die that comes in `place` among `amount`, where 1 is the highest."""
    better, worse = 0, weight_of(die)
    pay_for_best(work, len(die), 0, place, amount * log2(worse))
    pairs = []
    for face, count in sorted(die, reverse=True):
        worse -= count
        pairs.append((face, int(fmpz_poly(_ways(amount, place, count, worse))(better))))
        better += count
    return die_of(pairs)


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
    tails = []
    for others in range(dropped + 1, amount + 1):
        fitting = fitting * (equal + worse) - overflowing
        overflowing = overflowing * (equal * others) // (others - dropped)
        tails.append(fitting)
    return tails
