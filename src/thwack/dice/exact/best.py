"""The highest or lowest few of many equal dice."""

from collections.abc import Sequence
from math import comb, log, log2

from flint import fmpq, fmpq_poly, fmpz, fmpz_poly

from thwack.dice.arithmetic import ENDLESS
from thwack.dice.exact.die import Die, die_of, weight_of
from thwack.dice.exact.recurrence import Recurrence
from thwack.dice.exact.weights import Weights, chernoff, from_polynomial, spaced
from thwack.dice.exact.work import PRODUCT_COPIES, Work

_MANY = 100  # dice kept, from which a recurrence is the quicker way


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
        all_equal = fmpz(tails(amount, kept, count, worse)[-1])
        totals = totals.left_shift(kept * gap)
        totals += fmpz_poly(steps.counts(all_equal, kept * reaching.degree() + 1, drive))
    return totals


def ranked_die(die: Die, amount: int, place: int, work: Work) -> Die:
    """The die that comes in `place` among `amount`, where 1 is the highest."""
    better, worse = 0, weight_of(die)
    _pay_for_best(work, len(die), 0, place, amount * log2(worse))
    work.begin(len(die))
    pairs = []
    for face, count in sorted(die, reverse=True):
        worse -= count
        pairs.append((face, int(fmpz_poly(_ways(amount, place, count, worse))(better))))
        better += count
    return die_of(pairs)


def _ways(amount: int, kept: int, equal: int, worse: int) -> list[int]:
    """For each number of dice that beat the worst one kept: their places, times the ways to roll the rest."""
    ways, places = [], 1
    for beating, tail in enumerate(reversed(tails(amount, kept, equal, worse))):
        ways.append(places * tail)
        places = places * (amount - beating) // (beating + 1)
    return ways


def tails(amount: int, kept: int, equal: int, worse: int) -> list[int]:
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
