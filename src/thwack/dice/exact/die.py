"""What each modifier does to the chances of one die."""

from collections.abc import Callable, Iterable
from functools import cached_property, reduce
from math import ceil, gcd, log
from typing import TypeAlias

from thwack.dice.arithmetic import ENDLESS, Value
from thwack.dice.exact.weights import Weights, in_lowest_terms, tally
from thwack.dice.exact.work import Work
from thwack.dice.pool import clamp, matcher, scorer
from thwack.dice.tree import CLAMPING, MARKING, Dice, Group, Modifier

# Values with their weights. The value ENDLESS stands for every compounded total from the horizon up.
Die: TypeAlias = "frozenset[tuple[Value, int]]"


def die_of(pairs: Iterable[tuple[Value, int]]) -> Die:
    """In lowest terms, so that dice with the same chances are equal."""
    return frozenset(in_lowest_terms(pairs).counts.items())


def weight_of(pairs: Iterable[tuple[Value, int]]) -> int:
    return sum(weight for _, weight in pairs)


def split(die: Die, matches: Callable[[Value], bool]) -> tuple[int, Die, int, Die]:
    """The weight of a match and the die given that it matches, then the same for no match."""
    hits = [pair for pair in die if matches(pair[0])]
    misses = die.difference(hits)
    return weight_of(hits), die_of(hits), weight_of(misses), die_of(misses)


class PoolRules:
    """What the dice of one pool have in common. `cutoff` is the chance that one explosion may leave out."""

    def __init__(self, node: Dice | Group, faces: range, cutoff: float, work: Work) -> None:
        work.table(len(faces), 64, times=2 + 4 * len(node.modifiers))
        self.node = node
        self.faces = faces
        self.fresh: Die = frozenset([(face, 1) for face in faces])
        self.cutoff = cutoff
        self.work = work
        self.score = scorer(node.counting, faces[-1]) if node.counting else None

    def matcher(self, modifier: Modifier) -> Callable[[Value], bool]:
        return matcher(modifier.picks, self.faces[-1])

    def thrown(self, modifier: Modifier) -> Die:
        """A die that the modifier throws, once any rerolls of it are over."""
        return reduce(self.changed, modifier.rerolls, self.fresh)

    def scored(self, die: Die) -> Weights:
        """What a die adds to the total."""
        if score := self.score:
            return in_lowest_terms((score(value), weight) for value, weight in die)
        counts = dict(die)
        total = sum(counts.values())
        return Weights(counts, total, (self.horizon - self._setback, ENDLESS) if counts.pop(ENDLESS, 0) else None)

    def changed(self, die: Die, modifier: Modifier) -> Die:
        """A die after a modifier that neither adds nor removes dice."""
        if modifier.action in CLAMPING:
            return die_of((clamp(modifier, value), weight) for value, weight in die)
        if modifier.action in MARKING:
            return die
        matches = self.matcher(modifier)
        hits = [pair for pair in die if matches(pair[0])]
        if not hits:
            return die
        if modifier.action == "compound":
            return self._compounded(die, matches, self.thrown(modifier))
        new = [pair for pair in self.thrown(modifier) if modifier.action == "reroll_once" or not matches(pair[0])]
        rerolled, ways = weight_of(hits), weight_of(new)
        kept = [(value, weight * ways) for value, weight in die.difference(hits)]
        return die_of([*kept, *((face, weight * rerolled) for face, weight in new)])

    def added(self, modifier: Modifier) -> tuple[int, Die, int, Die]:
        """Like `split`, for a die added by an explosion: those that explode again, and those that do not."""
        hit, again, miss, last = split(self.thrown(modifier), self.matcher(modifier))
        if modifier.action == "penetrate":
            again, last = (frozenset((value - 1, weight) for value, weight in die) for die in (again, last))
        return hit, again, miss, last

    @cached_property
    def horizon(self) -> int:
        """A total that compounding rarely reaches, above every number that a modifier could tell it by."""
        picks = [pick for modifier in self.node.modifiers for pick in modifier.picks]
        if counting := self.node.counting:
            picks += filter(None, (counting.success, counting.failure))
        horizon = max(self.faces[-1], *(pick.number for pick in picks if not pick.by_rank)) + 1
        reach = max([self.faces[-1], *(m.picks[0].number for m in self.node.modifiers if m.action == "raise")])
        for modifier in self.node.modifiers:
            if modifier.action == "compound":
                hit, again, miss, _ = self.added(modifier)
                depth = ceil(log(self.cutoff) / log(hit / (hit + miss))) if hit else 0
                reach += depth * max((int(face) for face, _ in again), default=0) + self.faces[-1]
        return max(horizon, reach + 1) + self._setback

    @property
    def _setback(self) -> int:
        """How far a total can fall after it reaches the horizon: a Fudge die's last face may be -1."""
        return max(0, -self.faces[0]) * len(self.node.modifiers)

    def _compounded(self, die: Die, matches: Callable[[Value], bool], thrown: Die) -> Die:
        ways, horizon = weight_of(thrown), self.horizon
        hits = [int(face) for face, _ in thrown if matches(face)]
        sides = len(thrown)
        start = min(int(value) for value, _ in die)
        depth = (horizon - start) // min(hits, default=horizon) + 1
        self.work.table(horizon, depth * log(ways, 2), times=sides / gcd(*hits, 0 if hits else sides))
        scale = ways**depth  # enough for every division below to be exact
        rolling = tally((value, weight * scale) for value, weight in die if matches(value) and value < horizon)
        done = tally((value, weight * scale) for value, weight in die if value not in rolling)
        for total in range(start, horizon):
            if share := rolling.get(total, 0) // ways:
                for face, weight in thrown:
                    after = total + face if total + face < horizon else ENDLESS
                    table = rolling if after < horizon and matches(face) else done
                    table[after] = table.get(after, 0) + share * weight
        return die_of(done.items())


def explosions(chains: int, hit: int, miss: int, cutoff: float, work: Work, at_least: int = 0) -> tuple[list[int], int]:
    """The ways to see 0, 1, 2 ... hits before `chains` misses, and their total; at most `cutoff` is left out."""
    if not hit or not chains:
        return [1], 1
    shared = gcd(hit, miss)
    hit, miss, sides = hit // shared, miss // shared, (hit + miss) // shared
    work.table(chains * hit // miss, chains * log(sides, 2))
    most, chance = 0, chains * log(miss / sides)  # a logarithm, since the chance itself may underflow
    while True:
        ratio = (chains + most) / (most + 1) * hit / sides  # it only falls, so a geometric sum bounds the tail
        if most >= at_least and ratio < 1 and chance + log(ratio / (1 - ratio)) < log(cutoff):
            break
        most, chance = most + 1, chance + log(ratio)
        work.spend(most * 8 * log(sides, 2))
    work.table(most, (chains + most) * log(sides, 2))
    ways = [miss**chains * sides**most]
    for hits in range(most):
        ways.append(ways[-1] * ((chains + hits) * hit) // ((hits + 1) * sides))
    return ways, sides ** (chains + most)
