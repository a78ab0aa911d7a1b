"""The odds of many duels that differ in a few fields."""

from collections.abc import Sequence

from thwack.engine.odds import AttackOdds, Duel


def odds_of_many(duels: Sequence[Duel]) -> list[AttackOdds]:
    return [AttackOdds(duel) for duel in duels]
