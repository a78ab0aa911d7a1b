"""The creatures, attacks, house rules and results of Star Wars D6."""

from collections.abc import Mapping, Sequence
from typing import Any, Self

from thwack import engine
from thwack.engine import Choice, Flag, Whole, count, derived, spoken, stat, state
from thwack.errors import FieldError, nearest
from thwack.systems.d6.codes import PIPS_PER_DIE, DieCode

SCALES = ("character", "speeder", "walker", "starfighter", "capital", "death_star")

CHARACTER_STATUSES = ("healthy", "wounded", "wounded_twice", "incapacitated", "mortally_wounded", "dead")
HEALTHY, WOUNDED, WOUNDED_TWICE, INCAPACITATED, MORTALLY_WOUNDED, DEAD = range(6)
VEHICLE_STATUSES = ("undamaged", "light", "heavy", "severe", "destroyed")
UNDAMAGED, LIGHT, HEAVY, SEVERE, DESTROYED = range(5)
STATUS = Choice(*CHARACTER_STATUSES, *VEHICLE_STATUSES)


class House(engine.House):
    scale_table: str = stat(
        Choice("printed", "consistent"),
        "The table as printed, or one that keeps its pattern.",
        default="printed",
    )
    wild_die: bool = stat(Flag(), "Whether each roll's first die is wild.", default=True)
    scale_to_hit: bool = stat(Flag(), "Whether scale changes the roll to hit.", default=True)


class Creature(engine.Creature):
    scale: str = stat(Choice(*SCALES), "Its scale.", default="character")
    vehicle: bool | None = stat(Flag(), "Whether it is a vehicle; true above character scale.", default=None)
    strength: int = stat(DieCode(), "What it resists damage with.", spelled=("hull",), needed_by="d6.wound")
    armor: int = stat(DieCode(), "Added to resist damage.", spelled=("shields",), default="0D")
    dodge: int | None = stat(DieCode(), "Rolled against attacks in place of their difficulty.", default=None)

    @derived(STATUS, "How badly a character is wounded, or a vehicle damaged.")
    def status(self) -> str:
        return self.statuses[self.harm]

    harm: int = state(Whole(0, DEAD), "The place of its status in the list.", default=0, internal=True)
    stuns: int = state(Whole(0), "Stuns that a character has taken.", default=0)
    stunned: bool = state(Flag(), "Whether it is stunned or, as a vehicle, ionized.", default=False)
    rounds_dying: int = state(Whole(0), "Rounds spent mortally wounded.", default=0)

    @property
    def is_vehicle(self) -> bool:
        return self.scale != "character" if self.vehicle is None else self.vehicle

    @property
    def statuses(self) -> tuple[str, ...]:
        return VEHICLE_STATUSES if self.is_vehicle else CHARACTER_STATUSES

    @property
    def out(self) -> bool:
        if self.is_vehicle:
            return self.harm >= SEVERE
        stunned_out = self.has("strength") and (self.stuns > 0) & (self.stuns >= self.strength // PIPS_PER_DIE)
        return (self.harm >= INCAPACITATED) | stunned_out

    def settle(self, given: Mapping[str, Any]) -> Self:
        if "status" not in given:
            return self.but(harm=min(self.harm, len(self.statuses) - 1))
        if given["status"] not in self.statuses:
            kind = "vehicle" if self.is_vehicle else "character"
            raise FieldError(f"A {kind} cannot be {given['status']!r}. {nearest('', self.statuses)}", ("status",))
        return self.but(harm=self.statuses.index(given["status"]))

    def tracks(self) -> dict[str, tuple[int, int]]:
        return {"damage" if self.is_vehicle else "wounds": (self.harm, len(self.statuses) - 1)}

    def afflictions(self) -> list[str]:
        damaged = self.is_vehicle and self.harm < DESTROYED
        held = {
            f"{self.status} damage" if damaged else spoken(self.status): self.harm,
            "ionized" if self.is_vehicle else "stunned": self.stunned,
            count(self.stuns, "stun"): self.stuns,
        }
        return [words for words, holds in held.items() if holds]


class Attack(engine.Attack):
    damage: int = stat(DieCode(), "The weapon's damage at its own scale.", needed_by="d6.scale")
    skill: int = stat(DieCode(), "Rolled to hit.", needed_by="d6.attack")
    scale: str | None = stat(Choice(*SCALES), "The weapon's scale, if not its wielder's.", default=None)
    difficulty: int = stat(
        Whole(names={"point_blank": 5, "short": 10, "medium": 15, "long": 20}),
        "What it must roll to hit a target that has no `dodge`.",
        default=10,
    )


class Outcome(engine.Outcome):
    scaled_damage: int = stat(DieCode(), "The damage code at the target's scale.", default="0D")
    margin: int | None = stat(Whole(), "Damage less the roll to resist it, if one was made.", default=None)

    def chances(self, before: Creature) -> dict[str, bool]:
        after: Creature = self.target
        worse = {name: after.harm == place for place, name in enumerate(before.statuses) if place > before.harm}
        return {"stunned": (after.stunned > before.stunned) | (after.stuns > before.stuns), **worse}

    def remarks(self, house: House, faces: Mapping[str, Sequence[int]]) -> dict[str, Any]:
        return {"complication": house.wild_die and any(rolled[0] == 1 for rolled in faces.values())}
