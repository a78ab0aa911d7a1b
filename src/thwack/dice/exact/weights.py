"""Distributions as integer counts, and arithmetic between independent ones."""

from __future__ import annotations

import itertools
from collections.abc import Iterable, Sequence
from fractions import Fraction
from math import ceil, exp, floor, gcd, lcm, log
from operator import mul
from typing import TypeAlias, cast

from flint import fmpz_poly

from thwack.dice.arithmetic import (
    BINARY,
    COMPARISONS,
    ENDLESS,
    UNARY,
    Span,
    Value,
    binary_span,
    divide,
    hull,
    is_endless,
    unary_span,
)
from thwack.dice.exact.recurrence import LARGE, Recurrence
from thwack.dice.exact.work import PRODUCT_COPIES, Size, Work

Parts: TypeAlias = "tuple[tuple[Weights, int], ...]"
BY_ORDER = (*COMPARISONS, "min", "max")
_MANY_VALUES = 1_000  # from which a sum names its parts


class Weights:
    """Each value has the chance `counts[value] / total`.

    When explosions are cut short the counts add up to less than the total, and every outcome left out lies
    in the span `rest`. That keeps the true bounds known, and every chance outside the span exact.

    A large sum names its independent `parts`, each with how often it is added, as their mean and variance are far
    quicker to find than its own.
    """

    __slots__ = ("counts", "parts", "rest", "total")

    def __init__(self, counts: dict[Value, int], total: int, rest: Span | None = None, parts: Parts = ()) -> None:
        self.parts = parts
        self.counts = counts
        self.total = total
        self.rest = rest

    @property
    def missing(self) -> int:
        return self.total - sum(self.counts.values()) if self.rest else 0

    @property
    def bits(self) -> int:
        return self.total.bit_length()

    @property
    def size(self) -> Size:
        return Size(len(self.counts), self.bits)

    def bounds(self) -> Span:
        values = (*self.counts, *self.rest) if self.rest else self.counts
        return min(values), max(values)

    def whole_bounds(self) -> tuple[int | None, int | None]:
        low, high = self.bounds()
        return None if is_endless(low) else floor(low), None if is_endless(high) else floor(high)

    def mean(self) -> Fraction:
        """What was left out counts as 0."""
        if self.parts:
            return sum((part.mean() * times for part, times in self.parts), Fraction())
        return Fraction(sum(map(mul, self.counts, self.counts.values())), self.total)

    def variance(self, mean: Fraction) -> Fraction:
        """Of the values that are listed, given what `mean` gave."""
        if self.parts:
            return sum((part.variance(part.mean()) * times for part, times in self.parts), Fraction())
        known = self.total - self.missing
        squares = sum(value * value * count for value, count in self.counts.items())
        return Fraction(squares * known - (mean * self.total) ** 2, known**2)

    def completed(self) -> Weights:
        """With nothing left out, if all that was left out comes to the same value."""
        if not self.rest or self.rest[0] != self.rest[1]:
            return self
        value = self.rest[0]
        return Weights(self.counts | {value: self.counts.get(value, 0) + self.missing}, self.total)


def certain(value: Value) -> Weights:
    return Weights({value: 1}, 1)


def tally(pairs: Iterable[tuple[Value, int]]) -> dict[Value, int]:
    """Add up the counts of equal values."""
    counts: dict[Value, int] = {}
    for value, count in pairs:
        counts[value] = counts.get(value, 0) + count
    return counts


def in_lowest_terms(pairs: Iterable[tuple[Value, int]]) -> Weights:
    counts = tally(pairs)
    if (shared := gcd(*counts.values())) > 1:
        counts = {value: count // shared for value, count in counts.items()}
    return Weights(counts, sum(counts.values()))


def union(*spans: Span | None) -> Span | None:
    known = [span for span in spans if span]
    return hull(*known) if known else None


def apply(name: str, weights: Weights) -> Weights:
    """A function of one value, such as `floor`."""
    counts = tally(zip(map(UNARY[name], weights.counts), weights.counts.values(), strict=True))
    return Weights(counts, weights.total, weights.rest and unary_span(name, weights.rest)).completed()


def combine(name: str, left: Weights, right: Weights, work: Work) -> Weights:
    """An operator, or `min` or `max`, between independent values."""
    if name in ("+", "-"):
        return add(left, right if name == "+" else apply("-", right), work)
    counts = (_by_order if name in BY_ORDER else _by_pairs)(name, left, right, work)
    return Weights(counts, left.total * right.total, _rest(name, left, right)).completed()


def _rest(name: str, left: Weights, right: Weights) -> Span | None:
    return union(
        left.rest and binary_span(name, left.rest, right.bounds()),
        right.rest and binary_span(name, left.bounds(), right.rest),
    )


def _by_pairs(name: str, left: Weights, right: Weights, work: Work) -> dict[Value, int]:
    fractions = name == "/" or not all(type(value) is int for value in (*left.counts, *right.counts))
    work.every_pair(left.size, right.size, fractions=fractions)
    work.begin()
    operate = BINARY[name]
    return tally(
        # Not multiplying by 1 shares the count, so that adding a constant to a large table takes no memory.
        (operate(one, other), count if other_count == 1 else count * other_count)
        for one, count in left.counts.items()
        for other, other_count in right.counts.items()
    )


def _by_order(name: str, left: Weights, right: Weights, work: Work) -> dict[Value, int]:
    """One pass up the values, for an operator that depends only on which operand is larger."""
    work.in_order(left.size, right.size)
    work.begin()
    operate = BINARY[name]
    if name == "min":  # the mirror image of max
        mirrored = _by_order("max", apply("-", left), apply("-", right), work)
        return {-value: count for value, count in mirrored.items()}
    pairs: list[tuple[Value, int]] = []
    left_below = right_below = 0
    for value in sorted(left.counts.keys() | right.counts.keys()):
        left_here, right_here = left.counts.get(value, 0), right.counts.get(value, 0)
        pairs += [
            (operate(value, value - 1), left_here * right_below),
            (operate(value - 1, value), left_below * right_here),
            (operate(value, value), left_here * right_here),
        ]
        left_below += left_here
        right_below += right_here
    return tally(pair for pair in pairs if pair[1])


def add(left: Weights, right: Weights, work: Work) -> Weights:
    """The sum of independent values: a product of polynomials, unless their values are far apart."""
    if left.total == 1 and left.counts == {0: 1}:
        return right
    total, rest = left.total * right.total, _rest("+", left, right)
    named = not rest and (left.parts or right.parts)
    parts = (*(left.parts or [(left, 1)]), *(right.parts or [(right, 1)])) if named else ()
    if min(len(left.counts), len(right.counts)) > 1:
        left_low, right_low = min(left.counts), min(right.counts)
        step = common_step([v - left_low for v in left.counts] + [v - right_low for v in right.counts])
        length = (max(left.counts) - left_low + max(right.counts) - right_low) // step + 1
        if length < 4 * len(left.counts) * len(right.counts):
            shared = gcd(left.total, *reversed(right.counts.values()))  # a tail soon brings it down
            pieces = work.product(length, (total // shared).bit_length(), min(len(left.counts), len(right.counts)))
            work.begin(len(left.counts) + len(right.counts) - 1, (total // shared).bit_length())
            reduced = {value: count // shared for value, count in right.counts.items()}
            product = _product(spaced(left.counts, left_low, step), spaced(reduced, right_low, step), pieces)
            return Weights(from_polynomial(product, left_low + right_low, step), total // shared, rest, parts)
    if len(left.counts) < len(right.counts):
        left, right = right, left
    return Weights(_by_pairs("+", left, right, work), total, rest, parts)


def _product(left: list[int], right: list[int], pieces: int) -> fmpz_poly:
    """Cutting them into `pieces` takes more time, and that many times less memory."""
    if pieces == 1:
        return fmpz_poly(left) * fmpz_poly(right)
    size = max(len(left), len(right)) // pieces + 1
    product = fmpz_poly()
    for one, other in itertools.product(range(0, len(left), size), range(0, len(right), size)):
        product += (fmpz_poly(left[one : one + size]) * fmpz_poly(right[other : other + size])).left_shift(one + other)
    return product


def repeat(weights: Weights, times: int, work: Work, cutoff: float = 0.0) -> Weights:
    """The sum of `times` independent values. An endless upper tail may lose `cutoff` more."""
    if times <= 1:
        return weights if times else certain(0)
    counts, rest = weights.counts, weights.rest
    if rest:
        rest = binary_span("+", rest, binary_span("*", weights.bounds(), (times - 1, times - 1)))
    if not counts:
        return Weights({}, 1, rest)
    low = min(counts)
    step = common_step([value - low for value in counts])
    length = times * ((max(counts) - low) // step) + 1
    if (
        cutoff
        and rest
        and is_endless(rest[1])
        and (enough := chernoff(weights, low, step, times, log(cutoff))) < length
    ):
        length = enough
        rest = hull(rest, (times * low + length * step, ENDLESS))
    work.table(length, 0, times=0)  # before the gaps between values are written out
    power = _power(spaced(counts, low, step), times, length, times * log(weights.total, 2), work)
    parts = ((weights, times),) if length > _MANY_VALUES and not rest else ()
    return Weights(table_of(power, times * low, step), weights.total**times, rest, parts)


def repeat_run(counts: list[int], low: int, step: int, times: int, work: Work) -> Weights:
    """The same for evenly spaced values, given as their counts from `low` up. None may be 0."""
    length, total = times * (len(counts) - 1) + 1, sum(counts)
    power = _power(counts, times, length, times * log(total, 2), work)
    values = range(times * low, times * low + length * step, step)
    parts = ((Weights(table_of(counts, low, step), total), times),) if length > _MANY_VALUES else ()
    return Weights(dict(zip(values, power, strict=True)), total**times, None, parts)


def _power(base: list[int], times: int, length: int, bits: float, work: Work) -> list[int]:
    """The first `length` coefficients of a polynomial's power. Fetching them from FLINT is the slow part."""
    whole = length > times * (len(base) - 1)
    needed = (length + 1) // 2 if whole and base == base[::-1] else length  # the rest is a mirror image
    if times == 1:
        work.table(length, bits)
        return base
    if len(base) == 2:  # the binomial theorem
        work.table(needed, bits)
        work.begin(length, bits)
        power = [base[0] ** times]
        for n in range(1, needed):
            power.append(power[-1] * ((times + 1 - n) * base[1]) // (n * base[0]))
    elif length * bits > LARGE and (steps := Recurrence.of_power(base, [1], times)).effort < 1:
        work.table(length, 0, times=0)
        work.table(needed, bits, steps.effort, copies=2)
        work.begin(length if all(base) else 1, bits)
        power = steps.counts(base[0] ** times, needed)
    else:
        work.table(length, bits, copies=PRODUCT_COPIES)
        work.begin(length if all(base) else 1, bits)
        polynomial = fmpz_poly(base) ** times if whole else fmpz_poly(base).pow_trunc(times, length)
        power = list(map(int, itertools.islice(polynomial, needed)))
    return power + power[: length - needed][::-1]


def chernoff(weights: Weights, low: Value, step: Value, times: int, log_chance: float) -> int:
    """A number of steps above its minimum that the sum reaches with a chance whose logarithm is at most that."""
    logs = [((value - low) // step, log(count) - log(weights.total)) for value, count in weights.counts.items()]

    def bound(tilt: float) -> float:
        peak = max(tilt * steps + chance for steps, chance in logs)
        moment = peak + log(sum(exp(tilt * steps + chance - peak) for steps, chance in logs))
        return (times * moment - log_chance) / tilt

    return max(1, ceil(min(bound(2.0**-halvings) for halvings in range(11))) + 1)


def repeat_randomly(weights: Weights, times: Sequence[int], total: int, work: Work) -> Weights:
    """The sum of a random number of values: `n` of them with the chance `times[n] / total`."""
    most = len(times) - 1
    rest = weights.rest and binary_span("+", weights.rest, binary_span("*", weights.bounds(), (0, most)))
    total *= weights.total**most
    scaled, scale = [], 1
    for count in reversed(times):
        scaled.append(count * scale)
        scale *= weights.total
    if len(weights.counts) <= 1:
        value, count = next(iter(weights.counts.items()), (0, 0))
        pairs = ((n * value, ways * count**n) for n, ways in enumerate(reversed(scaled)))
        return Weights(tally(pair for pair in pairs if pair[1]), total, rest)
    low, step = min(0, *weights.counts), common_step(list(weights.counts))
    length = most * ((max(0, *weights.counts) - low) // step) + 1
    work.table(length, total.bit_length(), times=most / 20 if low else 3, copies=PRODUCT_COPIES)
    work.begin(most * (len(weights.counts) - 1) + 1, total.bit_length())
    base = fmpz_poly(spaced(weights.counts, low, step))
    if low:  # Horner's rule, shifted as it goes, since a polynomial has no negative powers
        result = fmpz_poly()
        for done, ways in enumerate(scaled):
            result = result * base + fmpz_poly([ways]).left_shift(done * (-low // step))
    else:
        result = fmpz_poly(scaled[::-1])(base)
    return Weights(from_polynomial(result, most * low, step), total, rest)


def mix(parts: Sequence[tuple[int, Weights]], total: int, work: Work) -> Weights:
    """One of `parts`, each with the chance `count / total`."""
    common = lcm(*(part.total for _, part in parts))
    work.table(max(len(part.counts) for _, part in parts), common.bit_length(), times=0)
    work.spend(sum(len(part.counts) for _, part in parts) * (400 + common.bit_length()))
    scaled = [(count * (common // part.total), part) for count, part in parts]
    counts = tally((value, scale * count) for scale, part in scaled for value, count in part.counts.items())
    return Weights(counts, total * common, union(*(part.rest for _, part in parts)))


def common_step(values: list[Value]) -> Value:
    """The largest number of which each value is a whole multiple."""
    if Fraction not in set(map(type, values)):
        return gcd(*values) or 1  # type: ignore[arg-type]
    scale = lcm(*(value.denominator for value in values))
    return divide(gcd(*(int(value * scale) for value in values)) or 1, scale)


def spaced(counts: dict[Value, int], low: Value, step: Value) -> list[int]:
    """The count of `low + n * step` for each n: the coefficients of a polynomial."""
    coefficients = [0] * ((max(counts) - low) // step + 1)
    for value, count in counts.items():
        coefficients[(value - low) // step] = count
    return coefficients


def from_polynomial(polynomial: fmpz_poly, low: Value, step: Value) -> dict[Value, int]:
    # One coefficient at a time, so that a large table is not held a third time.
    return table_of(list(map(int, polynomial)), low, step)


def table_of(counts: list[int], low: Value, step: Value) -> dict[Value, int]:
    pairs = zip(cast("Iterable[Value]", itertools.count(low, step)), counts, strict=False)
    return dict(pairs) if all(counts) else {value: count for value, count in pairs if count}
