"""Which of a creature's attacks and actions are tried. Each one adds to the time that a battle takes to compile."""

from collections import Counter
from collections.abc import Iterator

from thwack.engine.rules.actions import Usable
from thwack.engine.turn.limits import Use
from thwack.engine.turn.moving import DODGING
from thwack.engine.turn.phases import ON_ITS_TURN
from thwack.simulation.measuring import Measures

COSTS = (*ON_ITS_TURN, "legendary")
MOST_DAMAGING, MOST_OTHERS, MOST_LASTING_WITH_EFFECTS = 7, 10, 3
"""Of each cost, so many that only deal damage are tried, and so many that do something else."""


def can_be_chosen(usable: Usable) -> bool:
    ways = usable.common.target_if
    never = ways and all(one.name == "never" and not one.negated for one in ways.conditions())
    return usable.common.cost in COSTS and not (usable.is_played_by_hand() or never)


def shortlist(measures: Measures) -> list[Usable]:
    """By cost. Within each, those that attack come first, and the best of them first."""
    chosen = _worth_choosing(measures)
    tried = [one for cost in COSTS for one in _of_one_cost(measures, [it for it in chosen if it.common.cost == cost])]
    granted = measures.granted_anyway.union(*map(measures.effects_of, tried))
    names = {one.name for one in tried} | {one.name for one in chosen if one.common.needs in granted}
    by_cost = ([one for one in chosen if one.name in names and one.common.cost == cost] for cost in COSTS)
    return [one for usables in by_cost for one in _attacks_first(measures, usables)]


def _attacks_first(measures: Measures, usables: list[Usable]) -> list[Usable]:
    harmful = measures.best_first([one for one in usables if measures.attacks(one)])
    return [*harmful, *(one for one in usables if not measures.attacks(one))]


def _worth_choosing(measures: Measures) -> list[Usable]:
    """Leaving out each plain attack that some action, which can always be used, does among others."""
    creature = measures.creature
    chosen = [
        one
        for one in creature.usable().values()
        if can_be_chosen(one) or (creature.is_character and getattr(one, "grants", None) == DODGING)
    ]
    parts = {
        (entry.usable.name, one.common.cost)
        for one in chosen
        if measures.is_lasting(one) and len(entries := measures.use(one).entries) > 1
        for entry in entries
        # A part with a longer range than the rest is still of use by itself.
        if measures.range(entry.usable) <= min(measures.range(other.usable) for other in entries)
    }
    kept = (one for one in chosen if (one.name, one.common.cost) not in parts or not measures.is_lasting(one))
    useful = [one for one in kept if _does_something(measures.use(one))]
    attacking = [one for one in useful if measures.attacks(one)]
    if not attacking[1:] or not any(map(measures.can_be_resolved, attacking)):
        return useful
    return list(filter(measures.can_be_resolved, useful))


def _does_something(use: Use) -> bool:
    return use.has_targets_of_its_own or any(map(_does_something, use.entries))


def _of_one_cost(measures: Measures, usables: list[Usable]) -> Iterator[Usable]:
    usables = _attacks_first(measures, [one for one in usables if not one.common.needs])
    lasting = [one for one in usables if measures.is_lasting(one) and measures.deals_damage(one)]
    for place, one in enumerate(lasting):
        if place < 2 or one.common.cost == "free" or measures.range(one) > max(map(measures.range, lasting[:place])):
            yield one
    yield from list(filter(measures.is_melee, lasting))[:1]
    yield from [one for one in lasting if measures.effects_of(one)][:MOST_LASTING_WITH_EFFECTS]
    yield from measures.with_those_better_against_some(lasting[0], lasting) if lasting else ()
    limited = [one for one in usables if not any(one is other for other in lasting)]
    damaging = [one for one in limited if measures.deals_damage(one) and not measures.effects_of(one)]
    others = [one for one in limited if not any(one is other for other in damaging)]
    yield from _spread(damaging, [(*one.common.spends, bool(one.common.shape)) for one in damaging], MOST_DAMAGING)
    yield from _spread(others, [one.name.rstrip(" 0123456789") for one in others], MOST_OTHERS)


def _spread(usables: list[Usable], sorts: list[object], most: int) -> list[Usable]:
    """The first ones, but one of each sort before any second of a sort."""
    seen, ranked = Counter[object](), []
    for place, sort in enumerate(sorts):
        seen[sort] += 1
        ranked.append((seen[sort], place))
    return [usables[place] for _, place in sorted(ranked)[:most]]
