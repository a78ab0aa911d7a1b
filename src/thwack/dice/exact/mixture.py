"""Any modifiers in any order, on a pool described by how many dice of each kind it holds.

A kind is a die about which something is known, such as "a d6 that is not a 6" or "a d20 above 12". Given
the kinds, the dice are independent. Each modifier turns one such hand into a mixture of others, so the faces
themselves are never listed.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache, partial
from itertools import combinations_with_replacement, product
from math import comb, factorial, lcm, prod
from typing import TypeAlias

from flint import fmpq, fmpz_poly

from thwack.dice.arithmetic import ENDLESS, Span, Value, hull
from thwack.dice.exact.die import Die, PoolRules, die_of, explosions, split, weight_of
from thwack.dice.exact.weights import Weights, add, mix, repeat, union
from thwack.dice.pool import picker
from thwack.dice.tree import ADDING, SELECTING, Modifier

Kinds: TypeAlias = Sequence[tuple[Die, int]]
Hand: TypeAlias = frozenset[tuple[Die, int]]
# Some dice, their chance, and whether an explosion was followed as far as it ever is.
Outcomes: TypeAlias = Iterator[tuple[Kinds, fmpq, bool]]

_PER_OUTCOME = 15_000
_CERTAIN = fmpq(1)


def hand_of(kinds: Iterable[tuple[Die, int]]) -> Hand:
    merged: dict[Die, int] = {}
    for die, amount in kinds:
        if amount:
            merged[die] = merged.get(die, 0) + amount
    return frozenset(merged.items())


def _size(kinds: Iterable[tuple[Die, int]]) -> int:
    return sum(amount for _, amount in kinds)


def _showing(value: Value) -> Die:
    return frozenset([(value, 1)])


class MixedPool:
    def __init__(self, rules: PoolRules, kinds: Kinds) -> None:
        self.rules = rules
        self.hands = {(hand_of(kinds), False): _CERTAIN}
        # Explosions are followed past every keep and drop, so that the longest show where the total heads.
        ranks = (pick.number for modifier in rules.node.modifiers for pick in modifier.picks if pick.by_rank)
        self.depth = sum(ranks) + 2

    def apply(self, modifiers: Sequence[Modifier]) -> None:
        """Each hand pays for its next step as soon as it is made, so that too much work is refused early."""
        work, steps = self.rules.work, list(map(self._step, modifiers))

        def pay(at: int, hand: Hand, chance: fmpq) -> None:
            if at < len(steps):
                work.spend(steps[at][1](hand) * (_PER_OUTCOME + 40 * chance.q.bit_length() + 600 * _size(hand)))

        for (hand, _), chance in self.hands.items():
            pay(0, hand, chance)
        for at, (outcomes, _) in enumerate(steps, 1):
            work.begin()
            hands: dict[tuple[Hand, bool], fmpq] = {}
            for (hand, deepest), chance in self.hands.items():
                for kinds, share, cut in outcomes(hand):
                    if (key := (hand_of(kinds), deepest or cut)) in hands:
                        hands[key] += chance * share
                    else:
                        hands[key] = chance * share
                        pay(at, key[0], hands[key])
            self.hands = hands

    def _step(self, modifier: Modifier) -> tuple[Callable[[Hand], Outcomes], Callable[[Hand], int]]:
        """What the modifier makes of a hand, and about how many outcomes that is."""
        rules, action = self.rules, modifier.action
        if any(pick.by_rank for pick in modifier.picks):
            if len(modifier.picks) > 1 or action == "explode_one":
                return partial(self._face_by_face, modifier), _arrangements
            return self._by_rank(modifier)
        if action not in (*ADDING, *SELECTING):
            changed = cache(lambda die: rules.changed(die, modifier))
            return lambda hand: iter([([(changed(die), n) for die, n in hand], _CERTAIN, False)]), len
        matches = rules.matcher(modifier)
        halves = cache(lambda die: split(die, matches))
        hit, again, miss, last = rules.added(modifier)

        @cache
        def counted(chains: int) -> tuple[list[int], int]:
            return explosions(chains, hit, miss, rules.cutoff, rules.work, self.depth)

        @cache
        def chained(chains: int) -> list[fmpq]:
            ways, total = counted(chains)
            return [fmpq(count, total) for count in ways]

        def outcomes(hand: Hand) -> Outcomes:
            for hits, misses, share in _partitions(hand, halves):
                if action in ("explode", "penetrate"):
                    chances = chained(chains := _size(hits))
                    for more, chance in enumerate(chances):
                        kinds = [*hits, *misses, (last, chains), (again, more)]
                        yield kinds, share * chance, 0 < more == len(chances) - 1
                else:
                    yield self._acted(modifier, hits, misses), share, False

        def how_many(hand: Hand) -> int:
            ways = prod(amount + 1 for die, amount in hand if all(halves(die)))
            return ways * len(counted(_size(hand))[0]) if action in ("explode", "penetrate") else ways

        return outcomes, how_many

    def _acted(self, modifier: Modifier, picked: Kinds, others: Kinds) -> Kinds:
        """The dice after a modifier that does not chain."""
        if modifier.action in SELECTING:
            return picked if modifier.action == "keep" else others
        new = min(_size(picked), 1) if modifier.action == "explode_one" else _size(picked)
        return [*(picked if modifier.action in ADDING else ()), *others, (self.rules.thrown(modifier), new)]

    def _by_rank(self, modifier: Modifier) -> tuple[Callable[[Hand], Outcomes], Callable[[Hand], int]]:
        """Dropping or rerolling the lowest few is keeping the highest of the rest."""
        ((test, number),) = modifier.picks
        keeps = modifier.action == "keep"
        sign = 1 if (test == "highest") == keeps else -1
        faces: set[Value] = set()

        @cache
        def pay_to_cut(die: Die) -> None:
            faces.update(value for value, _ in die)
            self.rules.work.ranking(len(die), len(faces))

        @cache
        def around(die: Die, face: Value) -> tuple[int, Die, int, int]:
            better = [pair for pair in die if sign * pair[0] > sign * face]
            equal = weight_of(pair for pair in die if pair[0] == face)
            return weight_of(better), die_of(better), equal, weight_of(die) - weight_of(better) - equal

        def kept(hand: Hand) -> int:
            return min(number, _size(hand)) if keeps else max(_size(hand) - number, 0)

        def outcomes(hand: Hand) -> Outcomes:
            new = _size(hand) - kept(hand) if modifier.action == "reroll_once" else 0
            for kinds, share in _best(hand, kept(hand), around):
                yield [*kinds, (self.rules.thrown(modifier), new)], share, False

        def how_many(hand: Hand) -> int:
            for die, _ in hand:
                pay_to_cut(die)
            choices = prod(min(amount + 1, kept(hand)) for die, amount in hand if len(die) > 1)
            return sum(len(die) for die, _ in hand) * choices

        return outcomes, how_many

    def _face_by_face(self, modifier: Modifier, hand: Hand) -> Outcomes:
        """For Avrae's joined picks, such as `kh1kl1`, there is nothing for it but to list the faces."""
        pick = picker(modifier.picks, self.rules.faces[-1])
        for rolls in product(*(_rolls(die, amount) for die, amount in hand)):
            values = [value for faces, _ in rolls for value in faces]
            picked = pick(values, list(range(len(values))))
            dice = [(_showing(value), 1) for value in values]
            others = [die for at, die in enumerate(dice) if at not in picked]
            share = prod((chance for _, chance in rolls), start=_CERTAIN)
            yield self._acted(modifier, [dice[at] for at in picked], others), share, False

    def total(self, score: Callable[[Die], Weights]) -> Weights:
        work = self.rules.work
        scored = cache(score)
        bounds = cache(lambda die: scored(die).bounds())
        repeated = cache(lambda die, amount: repeat(scored(die), amount, work, self.rules.cutoff))
        spans: dict[bool, list[Span]] = {False: [], True: []}
        # Hands that differ only in dice of known score share one product of polynomials.
        shifts: dict[Hand, dict[Value, fmpq]] = {}
        for (hand, deepest), chance in self.hands.items():
            spans[deepest].append(
                (sum(bounds(die)[0] * n for die, n in hand), sum(bounds(die)[1] * n for die, n in hand))
            )
            unknown = frozenset((die, n) for die, n in hand if bounds(die)[0] != bounds(die)[1])
            shift = sum(bounds(die)[0] * n for die, n in hand - unknown)
            chances = shifts.setdefault(unknown, {})
            chances[shift] = chances.get(shift, 0) + chance
        for unknown, chances in shifts.items():
            # An endless tail is cut again for the whole sum, so further dice add only about their faces to it.
            widths = {die: len(scored(die).counts) for die, _ in unknown}
            outcomes = len(chances) + sum(
                widths[die] + (n - 1) * (len(self.rules.faces) if scored(die).rest else widths[die])
                for die, n in unknown
            )
            work.table(outcomes, sum(scored(die).bits * n for die, n in unknown), times=1 + len(unknown))
        work.begin()
        parts = []
        for unknown, chances in shifts.items():
            common = lcm(*(int(chance.q) for chance in chances.values()))
            part = Weights({shift: int((chance * common).p) for shift, chance in chances.items()}, common)
            for die, amount in unknown:
                part = add(part, repeated(die, amount), work)
            parts.append((1, part))
        result = mix(parts, 1, work)
        result.rest = union(result.rest, trend(spans[False], spans[True]))
        return result


def trend(nearer: list[Span], furthest: list[Span]) -> Span | None:
    """Where the cases left out lie: with the furthest followed, and without limit if those set a record."""
    if not furthest:
        return None
    (low, high), (seen_low, seen_high) = hull(*furthest), hull(*nearer or furthest)
    return -ENDLESS if low < seen_low else low, ENDLESS if high > seen_high else high


def _partitions(hand: Hand, halves: Callable[[Die], tuple[int, Die, int, Die]]) -> Iterator[tuple[Kinds, Kinds, fmpq]]:
    """Each way to part a hand into dice that match and dice that do not, with its chance."""
    each_kind = []
    for die, amount in hand:
        hit, hits, miss, misses = halves(die)
        total = (hit + miss) ** amount
        matching = range(0 if miss else amount, amount + 1 if hit else 1)
        shares = (fmpq(comb(amount, n) * hit**n * miss ** (amount - n), total) for n in matching)
        each_kind.append([((hits, n), (misses, amount - n), share) for n, share in zip(matching, shares, strict=True)])
    for choice in product(*each_kind):
        share = prod((part[2] for part in choice), start=_CERTAIN)
        yield [part[0] for part in choice], [part[1] for part in choice], share


def _best(
    hand: Hand, kept: int, around: Callable[[Die, Value], tuple[int, Die, int, int]]
) -> Iterator[tuple[Kinds, fmpq]]:
    """The best `kept` dice: for each face as the worst one kept, and each way for fewer dice to beat it."""
    if kept in (0, _size(hand)):
        yield list(hand) if kept else [], _CERTAIN
        return
    total = prod(weight_of(die) ** amount for die, amount in hand)
    for face in {value for die, _ in hand for value, _ in die}:
        each_kind = []
        for die, amount in hand:
            better, beating, equal, worse = around(die, face)
            others = fmpz_poly([worse, equal])  # its powers count the dice that show this very face
            numbers = range(0 if equal or worse else amount, min(amount + 1, kept) if better else 1)
            each_kind.append([((beating, n), others ** (amount - n) * (comb(amount, n) * better**n)) for n in numbers])
        for choice in product(*each_kind):
            kinds = [kind for kind, _ in choice]
            if (ties := kept - _size(kinds)) > 0:
                ways = prod((part for _, part in choice), start=fmpz_poly([1])).right_shift(ties)(1)
                if ways:
                    yield [*kinds, (_showing(face), ties)], fmpq(ways, total)


def _rolls(die: Die, amount: int) -> Iterator[tuple[list[Value], fmpq]]:
    total = weight_of(die) ** amount
    for roll in combinations_with_replacement(die, amount):
        orders = factorial(amount) // prod(map(factorial, Counter(roll).values()))
        yield [value for value, _ in roll], fmpq(orders * prod(weight for _, weight in roll), total)


def _arrangements(hand: Hand) -> int:
    return min(prod(comb(len(die) + amount - 1, amount) for die, amount in hand), 10**30) * (1 + _size(hand) // 4)
