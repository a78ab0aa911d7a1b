"""Pools in which no die's fate depends on the others, so that the total is a sum of equal parts."""

from collections.abc import Sequence
from math import gcd, lcm, log, log2

from flint import fmpz

from thwack.dice.arithmetic import ENDLESS, binary_span
from thwack.dice.exact.die import Die, PoolRules, explosions, split
from thwack.dice.exact.recurrence import Recurrence
from thwack.dice.exact.weights import (
    Weights,
    add,
    certain,
    chernoff,
    mix,
    repeat,
    repeat_randomly,
    repeat_run,
    spaced,
    table_of,
    union,
)
from thwack.dice.exact.work import Work
from thwack.dice.tree import ADDING, SELECTING, Modifier

_MANY = 100  # chains, from which a recurrence is the quicker way
_SHARED_FROM = 8  # sizes of die for each 100 dice, from which taking the sizes together is the quicker way


def independent_total(rules: PoolRules, amount: int, die: Die, modifiers: Sequence[Modifier]) -> Weights:
    if modifiers and modifiers[0].action == "explode" and die == rules.thrown(modifiers[0]):
        return _chains(rules, amount, modifiers[0], modifiers[1:])
    return repeat(one_die(rules, die, modifiers), amount, rules.work, rules.cutoff)


def one_die(rules: PoolRules, die: Die, modifiers: Sequence[Modifier]) -> Weights:
    """What one die comes to, with all the dice that it adds."""
    rules.work.spend(20_000 + 2_000 * len(die))
    if not modifiers:
        return rules.scored(die)
    modifier, later = modifiers[0], modifiers[1:]
    if modifier.action not in (*ADDING, *SELECTING):
        return one_die(rules, rules.changed(die, modifier), later)
    hit, hits, miss, misses = split(die, rules.matcher(modifier))
    parts = []
    if miss:
        parts.append((miss, certain(0) if modifier.action == "keep" else one_die(rules, misses, later)))
    if hit:
        score = certain(0) if modifier.action == "drop" else one_die(rules, hits, later)
        if modifier.action == "explode_once":
            score = add(score, one_die(rules, rules.thrown(modifier), later), rules.work)
        elif modifier.action in ADDING:
            score = add(score, _chains(rules, 1, modifier, later), rules.work)
        parts.append((hit, score))
    return mix(parts, hit + miss, rules.work)


def _chains(rules: PoolRules, chains: int, modifier: Modifier, later: Sequence[Modifier]) -> Weights:
    """Each chain of explosions ends in one die that does not explode, after any number that do."""
    work = rules.work
    hit, again, miss, last = rules.added(modifier)
    if not hit:
        return repeat(one_die(rules, last, later), chains, work, rules.cutoff)
    each, end = one_die(rules, again, later), one_die(rules, last, later)
    if chains >= _MANY and not (each.rest or end.rest) and min(each.counts) >= max(1, *end.counts):
        return _many_chains(rules, chains, _chains(rules, 1, modifier, later), (hit, each), (miss, end))
    ways, total = explosions(chains, hit, miss, rules.cutoff, work)
    (low, high), longest = end.bounds(), max((max(value, -value) for value in each.counts), default=0)
    if not end.rest:  # refuse now what the last step would
        work.table(int(chains * (high - low) + len(ways) * longest), total.bit_length(), times=0)
    exploded = repeat_randomly(each, ways, total, work)
    exploded.rest = union(exploded.rest, binary_span("*", each.bounds(), (len(ways), ENDLESS)))
    return add(repeat(end, chains, work, rules.cutoff), exploded.completed(), work)


def _many_chains(
    rules: PoolRules, chains: int, chain: Weights, exploding: tuple[int, Weights], ending: tuple[int, Weights]
) -> Weights:
    """One chain is a geometric series, so many are a power of a fraction. Needs explosions that add 1 or more."""
    (hit, each), (miss, end) = exploding, ending
    low = min(end.counts)
    above = [count * miss * each.total for count in spaced(end.counts, low, 1)]
    below = [-count * hit * end.total for count in spaced(each.counts, 0, 1)]
    below[0] = (hit + miss) * each.total * end.total
    shared = gcd(*above, *below)
    above, below = ([count // shared for count in part] for part in (above, below))
    length = chernoff(chain, low, 1, chains, log(rules.cutoff))
    most = length // int(min(each.counts))  # explosions in any total that is listed
    steps = Recurrence.of_power(above, below, chains)
    rules.work.table(length, (chains + most) * log2(below[0]), steps.effort, copies=2)
    rules.work.begin(length // 2, (chains + most) * log2(below[0]))
    counts = table_of(steps.counts(above[0] ** chains * below[0] ** most, length), chains * low, 1)
    return Weights(counts, below[0] ** (chains + most), (chains * low + length, ENDLESS))


def rolled_size_total(amounts: Weights, sizes: Weights, work: Work) -> Weights:
    """Plain dice whose number and sides are themselves rolled, such as `(2d6)d(1d8)`.

    Needs whole values with nothing left out, and sides of 1 or more.
    """
    ways = spaced(amounts.counts, 0, 1)
    most, sides = len(ways) - 1, {int(size): count for size, count in sizes.counts.items()}
    length = most * max(sides) + 1
    work.table(length, most * log2(max(sides)), times=0)
    work.spend(len(sides) ** 2)
    bits = most * lcm(*sides).bit_length() + amounts.bits + sizes.bits
    work.table(length, bits, copies=3)
    if len(sides) * 100 > _SHARED_FROM * most:
        work.spend((length + len(sides) * most) * most * (200 + bits / 25))
        work.begin(length - most, bits)
        counts, scale = _sizes_together(ways, sides)
        return Weights(table_of(counts, 0, 1), scale * amounts.total * sizes.total)
    # A copy of the budget tries whether every step can be paid for, before the first is taken.
    Work(work.left).table(length, most * log2(max(sides)) + amounts.bits, times=3 * sum(sides) / max(sides))
    sums = [
        (count, repeat_randomly(repeat_run([1] * size, 1, 1, 1, work), ways, amounts.total, work))
        for size, count in sides.items()
    ]
    return mix(sums, sizes.total, work)


def _sizes_together(ways: list[int], sides: dict[int, int]) -> tuple[list[int], int]:
    """The count of each total from 0 up, and how many times over every roll was counted to keep them whole.

    A die is the polynomial `x * (1 - x**sides) / (1 - x)`. The numerator's powers have few terms, and dividing by
    `1 - x` is taking running totals, which is done once for all sizes of die.
    """
    most = len(ways) - 1
    scale = fmpz(lcm(*sides)) ** most
    counts = [fmpz(0)] * (most * max(sides) + 1)
    shares = {size: scale // fmpz(size) ** most * count for size, count in sides.items()}
    for amount in range(most, -1, -1):
        terms = [fmpz((-1) ** n * ways[amount]) * fmpz.bin_uiui(amount, n) for n in range(amount + 1)]
        for size, share in shares.items():
            if ways[amount]:
                for at, term in zip(range(amount, len(counts), size), terms, strict=False):
                    counts[at] += share * term
            shares[size] = share * size
        for at in range(amount + 1, len(counts)) if amount else ():  # in place, which is twice as quick
            counts[at] += counts[at - 1]
    return list(map(int, counts)), int(scale)
