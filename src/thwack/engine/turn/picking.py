"""Picking one of a group by its rank. Play runs this as it stands, and a compiled battle translates it."""

from thwack.engine.rules.table import NOBODY

RULED_OUT = 2**62
"""The rank of one that cannot be picked, or has been already."""


class Candidates:
    ranks: list[int]
    tied: list[int]
    """The places of those with the lowest rank so far."""

    def lot(self, sides: int) -> int:
        """From 1."""
        raise NotImplementedError


def best_place(among: Candidates, count: int, by_lot: int) -> int:
    """The place of the lowest rank, or NOBODY. Of equals, the first or one by lot."""
    lowest, equals = RULED_OUT, 0
    for place in range(count):
        rank = among.ranks[place]
        equals *= rank >= lowest  # With no `if`, which a processor would often guess wrong here.
        among.tied[equals] = place
        equals, lowest = equals + (rank <= lowest), min(rank, lowest)
    if lowest == RULED_OUT:
        return NOBODY
    return among.tied[among.lot(equals) - 1 if by_lot and equals > 1 else 0]
