"""Where a compiled battle keeps its numbers. Each has 8 bytes, and a list has one for each place.

A list of lists holds the address of each, and each ends in -1.
"""

from typing import Any

from thwack.simulation.arena import DECLARED, LASTING, LENGTHS

NUMBER = 8


class Memory:
    """What lasts comes first. Then the image, copied in afresh for each encounter, which ends in the slots.

    The long lists go after all that, since a low address takes fewer instructions.
    """

    def __init__(self, capacity: int) -> None:
        self.capacity, self.addresses, self.end = capacity, dict[str, int](), NUMBER
        for name in (*LASTING, "streams"):
            self._add(name)
        self.image = self.end
        for name in DECLARED:
            if name not in self.addresses and name not in LENGTHS:
                self._add(name)
        self.first_slot = self.end
        self.slots: dict[tuple[Any, ...], int] = {}

    def _add(self, name: str) -> None:
        self.addresses[name] = self.reserve(1 if DECLARED[name] is int else LENGTHS.get(name, self.capacity))

    def reserve(self, numbers: int) -> int:
        self.end += numbers * NUMBER
        return self.end - numbers * NUMBER

    def slot(self, slot: tuple[Any, ...]) -> int:
        """The address of the first creature's. Every kind uses the same one for the same thing."""
        if slot not in self.slots:
            self.slots[slot] = self.reserve(self.capacity)
        return self.slots[slot]
