"""The moments that a feature's `when` may name, and what sort of moment each is."""

from collections.abc import Callable
from typing import Any, Final, Literal, NamedTuple


class MomentSort(NamedTuple):
    of: Literal["attacker", "target", "actor", "foe"]
    """Whose features it is for: a party to an attack, the creature that is acting, or a foe who answers that one."""
    is_alone: bool = False
    """Whether there is no other creature in it."""
    picks_afresh: bool = False
    """Whether a feature's attacks are aimed by its owner's tactics, although there is another creature."""
    offered_by_games: bool = False
    """If so, a system has it only if its `moments` say so."""
    can_be_cancelled: bool = False
    judged_again: bool = False
    """Whether a roll has gone against its owner, and may yet be changed."""
    before_damage: bool = False
    """Whether what a feature inflicts must wait until the damage is dealt."""
    is_after_the_attack: bool = False

    @property
    def aims_by_tactics(self) -> bool:
        return self.is_alone or self.picks_afresh

    @property
    def is_during_an_attack(self) -> bool:
        """Whether any of an attack is still to come, for a feature's changes to hold in."""
        return self.of in ("attacker", "target") and not self.is_after_the_attack


MOMENTS: Final = {
    "using": MomentSort("actor", is_alone=True),
    "helping": MomentSort("actor"),
    "attacking": MomentSort("attacker", can_be_cancelled=True),
    "attacked": MomentSort("target", can_be_cancelled=True),
    "damaged": MomentSort("target", is_after_the_attack=True),
    "critical": MomentSort("attacker", is_after_the_attack=True, picks_afresh=True),
    "drops_foe": MomentSort("attacker", is_after_the_attack=True, picks_afresh=True),
    "foe_uses": MomentSort("foe", can_be_cancelled=True),
    "foe_leaves": MomentSort("foe"),
    "foe_enters": MomentSort("foe"),
    "turn_start": MomentSort("actor", is_alone=True),
    "turn_end": MomentSort("actor", is_alone=True),
    "misses": MomentSort("attacker", offered_by_games=True, can_be_cancelled=True, judged_again=True),
    "hit_by": MomentSort("target", offered_by_games=True, can_be_cancelled=True, judged_again=True, before_damage=True),
    "fails_save": MomentSort("target", offered_by_games=True, can_be_cancelled=True, judged_again=True),
    "hits": MomentSort("attacker", offered_by_games=True, before_damage=True),
    "taking_damage": MomentSort("target", offered_by_games=True, before_damage=True),
    "unharmed": MomentSort("target", offered_by_games=True),
    "dropping": MomentSort("target", offered_by_games=True, can_be_cancelled=True, before_damage=True),
}


def moments_where(test: Callable[[MomentSort], bool]) -> tuple[str, ...]:
    return tuple(name for name, sort in MOMENTS.items() if test(sort))


IN_EVERY_SYSTEM: Final = moments_where(lambda sort: not sort.offered_by_games)
OF_THE_ATTACKER: Final = moments_where(lambda sort: sort.of == "attacker")


class Moment(NamedTuple):
    """A moment as the `owner` of a feature meets it."""

    name: str
    owner: Any
    other: Any = None
    """The other creature, if there is one."""
    attack: Any = None
    rolled: Any = None
    """The roll that is being judged."""
    damage: Any = 0
    """A number, or a table of damage types to numbers."""
    cancelled: Any = False

    @classmethod
    def of(cls, name: str, attacker: Any, attack: Any, target: Any, **details: Any) -> "Moment":
        owner, other = (attacker, target) if name in OF_THE_ATTACKER else (target, attacker)
        return cls(name, owner, other, attack, **details)

    @property
    def sort(self) -> MomentSort:
        return MOMENTS[self.name]

    def parties(self) -> tuple[Any, Any, Any]:
        """The attacker, the attack and the target."""
        if self.name in OF_THE_ATTACKER:
            return self.owner, self.attack, self.other
        return self.other, self.attack, self.owner
