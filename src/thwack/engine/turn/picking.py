"""Picking one of a group by its rank. Play runs this as it stands, and a compiled battle translates it."""

from thwack.engine.rules.table import NOBODY

RULED_OUT = 2**62
"""The rank of one that cannot be picked, or has been already."""


class Candidates:
    ranks: list[int]

    def lot(self, sides: int) -> int:
        """From 1."""
        raise NotImplementedError


def best_place(among: Candidates, count: int, by_lot: int) -> int:
    """The place of the lowest rank, or NOBODY. Of equals, the first or one by lot."""
    best, lowest, equals = NOBODY, RULED_OUT, 0
    for place in range(count):
        rank = among.ranks[place]
        if rank < lowest:
            best, lowest, equals = place, rank, 0
        equals += rank == lowest
    if by_lot and equals > 1 and best != NOBODY:
        to_come, best = among.lot(equals), 0
        for place in range(count):
            to_come -= among.ranks[place] == lowest
            best += to_come > 0
    return best
