"""The odds of many duels that differ in a few fields."""

from collections.abc import Hashable, Iterator, Sequence

from thwack.engine.odds import AttackOdds
from thwack.engine.odds.duel import Duel, split_numbers
from thwack.engine.odds.study import FEWEST_TOGETHER, Study


def odds_of_many(duels: Sequence[Duel]) -> Iterator[tuple[int, AttackOdds]]:
    """Each duel's index and its odds, worked out on first use. Those that differ only in whole numbers share that work.

    They come in the order that lets finished work be forgotten, so ask each all that you need before the next.
    """
    records = {id(record): record for duel in duels for record in duel[1:]}
    parts = {key: split_numbers(record) for key, record in records.items()}
    families: dict[Hashable, list[int]] = {}
    for index, (system, house, *sides) in enumerate(duels):
        house_numbers, house_rest = parts[id(house)]
        key = (system, house_rest, *house_numbers.values(), *(parts[id(record)][1] for record in sides))
        families.setdefault(key, []).append(index)

    def stats(index: int) -> list[int]:
        """Duels with the same stats follow the same chain from different starts, so they are kept together."""
        duel = duels[index]
        of_target = parts[id(duel.target)][0].items()
        fixed = [number for (name, _), number in of_target if not duel.target.stored[name].state]
        return [*fixed, *parts[id(duel.attack)][0].values(), *parts[id(duel.attacker)][0].values()]

    for family in families.values():
        family.sort(key=stats)
        for group in [family] if len(family) >= FEWEST_TOGETHER else [[index] for index in family]:
            study = Study([duels[index] for index in group])
            yield from ((index, AttackOdds(duels[index], study, place)) for place, index in enumerate(group))
