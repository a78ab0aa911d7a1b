"""The sum of the highest or lowest few of many equal dice."""

from math import log2

from flint import fmpz_poly

from thwack.dice.arithmetic import ENDLESS
from thwack.dice.exact.weights import Weights, from_polynomial
from thwack.dice.exact.work import Work


def best_total(die: Weights, amount: int, kept: int, *, highest: bool, work: Work) -> Weights:
    """Take each face in turn as the worst one kept; the dice that beat it are then independent.

    Needs `0 < kept < amount`, and whole values.
    """
    sign = 1 if highest else -1
    faces = sorted([(sign * int(value), count) for value, count in die.counts.items()], reverse=True)
    bottom = faces[-1][0]
    work.keeping(len(faces), faces[0][0] - bottom, kept, amount * log2(die.total))
    worse = die.total - die.missing if highest else die.total  # what was left out lies above every face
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
    counts = from_polynomial(beaten + fmpz_poly(all_equal), sign * kept * bottom, sign)
    rest = die.rest and (die.rest[0] + (kept - 1) * die.bounds()[0], ENDLESS)
    return Weights(counts, die.total**amount, rest)


def _ways(amount: int, kept: int, equal: int, worse: int) -> list[int]:
    """For each number of dice that beat the worst one kept: their places, times the ways to roll the rest."""
    dropped = amount - kept
    fitting: int = (equal + worse) ** dropped  # ways to roll `others` dice with at most `dropped` of them worse
    overflowing = worse ** (dropped + 1)  # ways for one die more to make that one too many
    tails = []
    for others in range(dropped + 1, amount + 1):
        fitting = fitting * (equal + worse) - overflowing
        overflowing = overflowing * (equal * others) // (others - dropped)
        tails.append(fitting)
    ways, places = [], 1
    for beating, tail in enumerate(reversed(tails)):
        ways.append(places * tail)
        places = places * (amount - beating) // (beating + 1)
    return ways
