"""The creatures, attacks, house rules and results of Star Wars D6."""

import re
from collections.abc import Mapping, Sequence
from typing import Any, Self

from thwack import engine
from thwack.engine import (
    Choice,
    Damage,
    Flag,
    Formula,
    TypedDamage,
    Whole,
    count,
    derived,
    lower,
    newly,
    parse_formula,
    spoken,
    stat,
    state,
)
from thwack.errors import FieldError, nearest
from thwack.systems.d6.codes import (
    DAMAGE_TYPE,
    PIPS_PER_DIE,
    SORTS,
    Armor,
    DamageCode,
    DieCode,
    printed_with,
    with_printed,
)

SCALES = ("character", "speeder", "walker", "starfighter", "capital", "death_star")

RANGES = {"point_blank": 5, "short": 10, "medium": 15, "long": 20}

CHARACTER_STATUSES = ("healthy", "wounded", "wounded_twice", "incapacitated", "mortally_wounded", "dead")
HEALTHY, WOUNDED, WOUNDED_TWICE, INCAPACITATED, MORTALLY_WOUNDED, DEAD = range(6)
VEHICLE_STATUSES = ("undamaged", "light", "heavy", "severe", "destroyed")
LIGHT, HEAVY, SEVERE, DESTROYED = range(1, 5)
STATUS = Choice(*CHARACTER_STATUSES, *VEHICLE_STATUSES)


class DieCodes(Damage):
    def __str__(self) -> str:
        """As `4D`, since `4d6` would be a number of statuses."""
        return re.sub(r"(?<=\d)d6", "D", super().__str__())


class HazardDamage(TypedDamage):
    description = "a die code, with any type after it, such as 3D+1 or 4D fire"

    def parse(self, raw: object) -> Damage:
        damage = super().parse(raw)
        if any(formula.plain is None or any(sides != 6 for _, sides in formula.plain) for formula, _ in damage.parts):
            raise self.refuse(str(raw))
        return DieCodes(damage.parts)


HAZARD_DAMAGE = HazardDamage(DAMAGE_TYPE)


class Effect(engine.Effect):
    damage: Damage | None = stat(HAZARD_DAMAGE, "Resisted as each of the bearer's turns starts.", default=None)

    def added_to_roll(self) -> Formula | None:
        """Once the attack is rolled, more dice for it or for the defense are rolled by themselves."""
        keys = {"misses": ("attack.skill",), "hit_by": ("dodge", "parry", "cover")}
        for moment in self.when:
            for key in keys.get(moment, ()):
                if key in self.add:
                    return parse_formula(f"{'-' * (moment == 'hit_by')}({self.add[key]})")
        return self.adds_to_roll


class House(engine.House):
    scale_table: str = stat(
        Choice("printed", "consistent"),
        "The table as printed, or one that keeps its pattern.",
        default="printed",
    )
    wild_die: bool = stat(Flag(), "Whether each roll's first die is wild.", default=True)
    wild_one: str = stat(
        Choice("count", "drop"), "Whether a wild die's first 1 counts, or leaves with the highest die.", default="count"
    )
    scale_to_hit: bool = stat(Flag(), "Whether scale changes the roll to hit.", default=True)


class Creature(engine.Creature):
    scale: str = stat(Choice(*SCALES), "Its scale.", default="character")
    vehicle: bool | None = stat(Flag(), "Whether it is a vehicle; true above character scale.", default=None)
    strength: int = stat(DieCode(), "What it resists damage with.", spelled=("hull", "str"), needed_by="d6.wound")
    armor: Mapping[str, int] = stat(Armor(), "Added to resist damage.", spelled=("shields",), default="0D")
    dodge: int | None = stat(
        DieCode(), "Rolled in place of an attack's difficulty, if it is as good.", default=None, on_card=True
    )
    parry: int | None = stat(DieCode(), "Takes the place of `dodge` against melee.", default=None)
    cover: int = stat(DieCode(), "Dice that make it harder to hit.", default="0D")

    @derived(STATUS, "How badly a character is wounded, or a vehicle damaged.")
    def status(self) -> str:
        return self.statuses[self.harm]

    harm: int = state(Whole(0, DEAD), "The place of its status in the list.", default=0, internal=True)
    stuns: int = state(Whole(0), "Stuns that a character has taken.", default=0)
    stunned: bool = state(Flag(), "Whether it is stunned or, as a vehicle, ionized.", default=False)
    rounds_dying: int = state(Whole(0), "Rounds spent mortally wounded.", default=0)
    unconscious: bool = state(Flag(), "Whether a stun setting has knocked it out.", default=False)
    knocked_down: bool = state(Flag(), "Whether a wound has cost it this turn's action.", default=False)
    wounded_in: int = state(Whole(0), "The round of a wound since its last turn.", default=0, internal=True)
    stunned_in: int = state(Whole(0), "The round of a stun since its last turn.", default=0, internal=True)
    dodged: bool = state(Flag(), "Whether it has dodged since its last turn started.", default=False, internal=True)
    parried: bool = state(Flag(), "Whether it has parried since then.", default=False, internal=True)
    dodge_total: int = state(Whole(), "The dodge that stands.", default=0, internal=True, bookkeeping=True)
    parry_total: int = state(Whole(), "The parry that stands.", default=0, internal=True, bookkeeping=True)
    reactions: int = state(Whole(0, 2), "Dice that they cost its attacks this turn.", default=0, internal=True)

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
        return (self.harm >= INCAPACITATED) | stunned_out | self.unconscious

    @property
    def loses_action(self) -> bool:
        return self.knocked_down

    @property
    def is_dead(self) -> bool:
        return self.harm == len(self.statuses) - 1

    def natural_features(self) -> Mapping[str, Mapping[str, Any]]:
        return {"character_point": {}} if "character_points" in self.counters else {}

    def health(self) -> tuple[int, int, int]:
        """In statuses. Any wound counts as hurt, and so does being unconscious, which healing also ends."""
        full = len(self.statuses) - 1
        return lower(full - self.harm, full - self.unconscious), full, full - 1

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
            "ionized" if self.is_vehicle else "stunned": self.stunned and not self.is_dead,
            "unconscious": self.unconscious and not self.is_dead,
            "knocked down": self.knocked_down and not self.out,
            count(self.stuns, "stun"): self.stuns and not self.is_dead,
        }
        return [words for words, holds in held.items() if holds]


class Attack(engine.Attack):
    damage: int = stat(DamageCode(), "At its own scale. It is energy unless `physical` follows.", needed_by="d6.scale")
    skill: int = stat(DieCode(), "Rolled to hit.", needed_by="d6.attack")
    scale: str | None = stat(Choice(*SCALES), "The weapon's scale, if not its wielder's.", default=None)
    difficulty: int = stat(
        Whole(names=RANGES),
        "What it must roll to hit a target that does not dodge.",
        default=10,
    )
    energy: bool = stat(Flag(), "Whether energy armor resists it, and not physical.", default=True)
    stun: bool = stat(Flag(), "Whether it is set to stun.", default=False)

    @property
    def sort(self) -> str:
        """The armor that resists it. A type that is written in its damage comes first."""
        type = printed_with(self.damage).type
        return type if type in SORTS else "energy" if self.energy else "physical"

    @property
    def is_melee(self) -> bool:
        adds_strength = self.has("damage") and printed_with(self.damage).adds_strength
        return self.reach is not None or (adds_strength and super().is_melee)

    def chosen_each_time(self) -> dict[str, list[Any]]:
        return {} if self.is_melee else {"difficulty": list(RANGES), "stun": [True, False]}

    def matches(self, word: str) -> bool | None:
        return word == self.sort if word in SORTS else self.stuns if word == "stun" else super().matches(word)

    @property
    def stuns(self) -> bool:
        return self.stun or printed_with(self.damage).type == "stun"

    def settle(self, given: Mapping[str, Any]) -> Self:
        """A type that is written in the damage goes to its own field, where it can be changed."""
        if len(self.range or ()) > 3:
            raise FieldError(
                "It has three bands at most, such as 10/30/50. Point blank is always 3 metres.", ("range",)
            )
        printed = printed_with(given.get("damage"))
        if printed.type is None:
            return self
        name, value = ("stun", True) if printed.type == "stun" else ("energy", printed.type == "energy")
        if given.get(name, value) != value:
            raise FieldError(f"Its damage is {printed.type}, so this cannot be {str(not value).lower()}.", (name,))
        return self.but(damage=with_printed(int(self.damage), printed._replace(type=None)), **{name: value})


class Outcome(engine.Outcome):
    scaled_damage: int = stat(DieCode(), "The damage code at the target's scale.", default="0D")
    margin: int | None = stat(Whole(), "Damage less the roll to resist it, if one was made.", default=None)

    def chances(self, before: Creature) -> dict[str, bool]:
        after: Creature = self.target
        worse = {name: after.harm == place for place, name in enumerate(before.statuses) if place > before.harm}
        stunned = newly(after.stunned, was=before.stunned) | (after.stuns > before.stuns)
        return {"stunned": stunned, "unconscious": newly(after.unconscious, was=before.unconscious), **worse}

    def remarks(self, house: House, faces: Mapping[str, Sequence[int]]) -> dict[str, Any]:
        return {"complication": house.wild_die and any(rolled[0] == 1 for rolled in faces.values())}
