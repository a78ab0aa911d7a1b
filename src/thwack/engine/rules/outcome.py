"""What one attack did."""

from collections.abc import Mapping, Sequence
from typing import Any

from thwack.engine.fields.declaring import stat
from thwack.engine.fields.kinds import Flag, Whole
from thwack.engine.fields.records import Record


class Outcome(Record):
    """What one attack did. A system's subclass declares the keys that its results add."""

    target: Any = None
    attacker: Any = None
    """The attacker afterwards, if the attack changed it."""

    damage_back: int = 0
    """What the target's features dealt to the attacker."""
    pushes: int = 0
    """How far the game's rule moves the target away on a field, besides the attack's own `pushes`."""

    hit: bool = stat(Flag(), "Whether the attack hit.", default=False)
    critical: bool = stat(Flag(), "Whether it was a critical.", default=False)
    damage: int = stat(Whole(0), "The damage dealt.", default=0)

    def leaves_its_effect(self) -> bool:
        """Whether the attack's `inflicts` goes on the target."""
        return self.hit

    def chances(self, before: Any) -> dict[str, bool]:
        """Each event whose chance players would ask for, and whether it happened."""
        return {}

    def remarks(self, house: Any, faces: Mapping[str, Sequence[int]]) -> dict[str, Any]:
        """Result keys that only describe the dice and change nothing, so that odds need not follow them."""
        return {}

    def verdict(self) -> str:
        """The start of the headline: `Critical hit: 31 damage`."""
        if not self.hit:
            return f"Miss: {self.damage} damage" if self.damage else "Miss"
        return f"{'Critical hit' if self.critical else 'Hit'}: {self.damage or 'no'} damage"

    def effects(self) -> list[str]:
        """Phrases for the headline about what the target's state does not show."""
        return []
