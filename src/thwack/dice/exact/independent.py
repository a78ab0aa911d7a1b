"""Pools in which no die's fate depends on the others, so that the total is a sum of equal parts."""

from collections.abc import Sequence

from thwack.dice.arithmetic import ENDLESS, binary_span
from thwack.dice.exact.die import Die, Setting, explosions, split
from thwack.dice.exact.weights import Weights, add, certain, mix, repeat, repeat_randomly, union
from thwack.dice.tree import ADDING, SELECTING, Modifier


def independent_total(setting: Setting, amount: int, die: Die, modifiers: Sequence[Modifier]) -> Weights:
    if modifiers and modifiers[0].action == "explode" and die == setting.fresh:
        return _chains(setting, amount, modifiers[0], modifiers[1:])
    return repeat(one_die(setting, die, modifiers), amount, setting.work, setting.cutoff)


def one_die(setting: Setting, die: Die, modifiers: Sequence[Modifier]) -> Weights:
    """What one die comes to, with all the dice that it adds."""
    setting.work.spend(20_000 + 2_000 * len(die))
    if not modifiers:
        return setting.scored(die)
    modifier, later = modifiers[0], modifiers[1:]
    if modifier.action not in (*ADDING, *SELECTING):
        return one_die(setting, setting.changed(die, modifier), later)
    hit, hits, miss, misses = split(die, setting.matcher(modifier))
    parts = []
    if miss:
        parts.append((miss, certain(0) if modifier.action == "keep" else one_die(setting, misses, later)))
    if hit:
        score = certain(0) if modifier.action == "drop" else one_die(setting, hits, later)
        if modifier.action == "explode_once":
            score = add(score, one_die(setting, setting.fresh, later), setting.work)
        elif modifier.action in ADDING:
            score = add(score, _chains(setting, 1, modifier, later), setting.work)
        parts.append((hit, score))
    return mix(parts, hit + miss, setting.work)


def _chains(setting: Setting, chains: int, modifier: Modifier, later: Sequence[Modifier]) -> Weights:
    """Each chain of explosions ends in one die that does not explode, after any number that do."""
    work = setting.work
    hit, again, miss, last = setting.added(modifier)
    ways, total = explosions(chains, hit, miss, setting.cutoff, work)
    if not hit:
        return repeat(one_die(setting, last, later), chains, work, setting.cutoff)
    each, end = one_die(setting, again, later), one_die(setting, last, later)
    (low, high), longest = end.bounds(), max((max(value, -value) for value in each.counts), default=0)
    if not end.rest:  # refuse now what the last step would
        work.table(int(chains * (high - low) + len(ways) * longest), total.bit_length(), times=0)
    exploded = repeat_randomly(each, ways, total, work)
    exploded.rest = union(exploded.rest, binary_span("*", each.bounds(), (len(ways), ENDLESS)))
    return add(repeat(end, chains, work, setting.cutoff), exploded.completed(), work)
