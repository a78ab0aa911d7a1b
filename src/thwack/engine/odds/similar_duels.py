"""The odds of many duels that differ in a few fields."""

from collections.abc import Hashable, Iterator, Sequence

from thwack.engine.odds import AttackOdds
from thwack.engine.odds.duel import TARGET, Duel, may_run_out, split_numbers
from thwack.engine.odds.study import FEWEST_TOGETHER, Study


def odds_of_similar(duels: Sequence[Duel]) -> Iterator[tuple[int, AttackOdds]]:
    """Each duel's index and its odds, worked out on first use. Those that differ only in whole numbers share that work.

    They come in the order that lets finished work be forgotten, so ask each all that you need before the next.
    """
    records = [duel.records() for duel in duels]
    distinct = {
        id(record): record for duel, own in zip(duels, records, strict=True) for record in (duel.house, *own.values())
    }
    parts = {key: split_numbers(record) for key, record in distinct.items()}
    by_likeness: dict[Hashable, list[int]] = {}
    for index, (duel, own) in enumerate(zip(duels, records, strict=True)):
        house_numbers, house_rest = parts[id(duel.house)]
        rest = ((owner, parts[id(record)][1]) for owner, record in own.items())
        # What the attacker falls back on is chosen by its numbers, so those duels cannot share a round.
        alone = index if len(own) > 3 and duel.attacker.common.tactics is None and may_run_out(duel) else None
        key = (
            duel.system,
            id(duel.house.defined_effects),
            house_rest,
            *house_numbers.values(),
            duel.attack.name,
            duel.by_tactics,
            duel.features,
            *rest,
            alone,
        )
        by_likeness.setdefault(key, []).append(index)

    def stats(index: int) -> list[int]:
        """Duels with the same stats follow the same chain from different starts, so they are kept together."""
        target, others = duels[index].target, [record for owner, record in records[index].items() if owner != TARGET]
        fixed = [number for (name, _), number in parts[id(target)][0].items() if not target.stored[name].state]
        return [*fixed, *(number for record in reversed(others) for number in parts[id(record)][0].values())]

    for similar in by_likeness.values():
        similar.sort(key=stats)
        for group in [similar] if len(similar) >= FEWEST_TOGETHER else [[index] for index in similar]:
            study = Study([duels[index] for index in group])
            yield from ((index, AttackOdds(duels[index], study, place)) for place, index in enumerate(group))
