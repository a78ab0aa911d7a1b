"""Picking one of a group by its rank. Play runs this as it stands, and a compiled battle translates it."""

NONE_LEFT = -1
RULED_OUT = 2**62
"""The rank of one that cannot be picked, or has been already."""


class Candidates:
    ranks: list[int]
    """In order of name if equals fall by lot, so that the roster's order changes nothing. Otherwise as listed."""

    def lot(self, sides: int) -> int:
        """From 1."""
        raise NotImplementedError


def best_place(among: Candidates, count: int, by_lot: int) -> int:
    """The place of the lowest rank. Of equals, the first or one by lot."""
    best, lowest, equals = NONE_LEFT, RULED_OUT, 0
    for place in range(count):
        rank = among.ranks[place]
        best += (place - best) * (rank < lowest)
        equals, lowest = equals * (rank >= lowest) + (rank <= lowest), min(rank, lowest)
    for _ in range(among.lot(equals) - 1 if by_lot and equals > 1 and best != NONE_LEFT else 0):
        best += 1
        while among.ranks[best] != lowest:
            best += 1
    return best
