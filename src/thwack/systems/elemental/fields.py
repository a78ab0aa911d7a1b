"""The creatures, attacks, house rules and results of Elemental D6."""

from collections.abc import Mapping
from typing import Any, Self

from thwack import engine
from thwack.engine import (
    Choice,
    DiceFormula,
    Die,
    Flag,
    Formula,
    SetOf,
    TableOf,
    Text,
    Whole,
    derived,
    is_false,
    newly,
    spoken,
    stat,
    state,
    take_types_off,
)
from thwack.errors import FieldError
from thwack.systems.elemental.rolls import healing_talent

D6 = Die(6)
DAMAGE_TYPE = Choice(
    "bludgeoning",
    "burning",
    "piercing",
    "slashing",
    "electricity",
    "ki",
    "cold",
    spelled={"fire": "burning", "heat": "burning", "lightning": "electricity", "frost": "cold", "ice": "cold"},
)
CHAKRAS = ("root", "sacral", "solar_plexus", "heart", "throat", "third_eye", "crown")
INFLICTED = ("burned", "disoriented", "ki_blocked", "staggered")
CONDITIONS = tuple(sorted((*INFLICTED, "bleeding", "bloodied", "dead", "dying", "unconscious")))


class D6Formula(DiceFormula):
    description = "d6s and a flat part, such as 4d6+2"

    def parse(self, raw: object) -> Formula:
        formula = super().parse(raw)
        if formula.plain is None or any(sides != 6 for _, sides in formula.plain):
            raise self.refuse(raw)
        return formula


class House(engine.House):
    reroll_ones: str = stat(
        Choice("once", "always"),
        "How often a critical's damage die that shows 1 is rerolled.",
        default="once",
    )


class Creature(engine.Creature):
    max_hp: int = stat(Whole(1), "Full hit points.", needed_by="elemental.dying")
    defense: Formula = stat(D6Formula(), "Its defensive formula.", needed_by="elemental.hit")
    keystones: Mapping[str, str] = stat(
        TableOf(Choice(*CHAKRAS), Text()), "The keystone bound to each chakra.", default={}
    )
    healing: Formula = stat(D6Formula(), "Its healing talent's formula.", needed_by="elemental.healing")
    hit_point_formula: Formula = stat(
        D6Formula(), "Its species' formula; a fight rolls `max_hp` from it.", needed_by="elemental.hit_points"
    )
    level: int = stat(Whole(1), "Its level, for rolling hit points.", default=1)

    @derived(Whole(), "`max_hp` less both kinds of damage. Give it in place of `lethal`.", out_of="max_hp")
    def hp(self) -> int:
        return self.max_hp - self.lethal - self.nonlethal

    lethal: int = state(Whole(0), "Lethal damage taken.", default=0)
    nonlethal: int = state(Whole(0), "Non-lethal damage taken.", default=0)
    bleed: int = state(Whole(0), "Lethal damage that it takes each turn.", default=0)
    burn: int = state(Whole(0), "Lethal damage that it takes if it moves while burned.", default=0, bookkeeping=True)
    burn_taken_in: int = state(Whole(0), "The round.", default=0, internal=True, bookkeeping=True)
    blocked_chakras: frozenset[str] = state(
        SetOf(Choice(*CHAKRAS)), "Its blocked chakras.", default=(), bookkeeping=True
    )
    segments_left: int = state(
        Whole(0), "Segments until a dying creature dies. A round has 3.", default=0, secret=True, bookkeeping=True
    )

    @derived(SetOf(Choice(*CONDITIONS)), "The conditions that hold. Some follow from its numbers.")
    def conditions(self) -> list[str]:
        following = {
            "bleeding": self.bleed > 0,
            "bloodied": self.bloodied,
            "dead": self.dead,
            "dying": self.dying,
            "ki_blocked": len(self.blocked_chakras) == len(CHAKRAS),
            "unconscious": self.spent and not (self.dying or self.dead),
        }
        return sorted(self.lasting | self.expiring | {name for name, holds in following.items() if holds})

    expiring: frozenset[str] = state(
        SetOf(Choice(*INFLICTED)), "The conditions that end with its next turn.", default=(), bookkeeping=True
    )
    lasting: frozenset[str] = state(SetOf(Choice(*INFLICTED)), "", default=(), internal=True, bookkeeping=True)
    dying: bool = state(Flag(), "", default=False, internal=True)
    dead: bool = state(Flag(), "", default=False, internal=True)

    @property
    def bloodied(self) -> bool:
        return self.has("max_hp") and 3 * self.hp < self.max_hp

    @property
    def spent(self) -> bool:
        """Whether non-lethal damage has helped to use up its hit points."""
        return self.has("max_hp") and (self.nonlethal > 0) & (self.hp <= 0)

    @property
    def out(self) -> bool:
        return self.dying | self.dead | self.spent | (self.has("max_hp") and self.lethal > self.max_hp)

    def natural_actions(self) -> Mapping[str, engine.CreatureAction]:
        return {"healing": healing_talent(self.healing)} if self.has("healing") else {}

    def afflictions(self) -> list[str]:
        amounts = {"bleeding": self.bleed, "burned": self.burn}
        conditions = [f"{name} {amounts[name]}" if amounts.get(name) else spoken(name) for name in self.conditions]
        return conditions + [f"{spoken(chakra)} chakra blocked" for chakra in sorted(self.blocked_chakras)]

    def obvious(self) -> list[str]:
        return ["bloodied"] if self.bloodied else []

    def settle(self, given: Mapping[str, Any]) -> Self:
        return self._settle_hit_points(given)._settle_conditions(given)

    def _settle_hit_points(self, given: Mapping[str, Any]) -> Self:
        if not self.has("max_hp"):
            if "hp" in given:
                return self.edit({"max_hp": given["hp"] + self.lethal + self.nonlethal})
            if (self.lethal or self.nonlethal) and not self.has("hit_point_formula"):
                raise FieldError("A creature that has taken damage needs it.", ("max_hp",))
            return self
        if "hp" not in given:
            return self
        lethal = self.max_hp - self.nonlethal - given["hp"]
        if lethal < 0 or given.get("lethal", lethal) != lethal:
            taken = f"{self.lethal} lethal and " if "lethal" in given else ""
            raise FieldError(
                f"{given['hp']} does not fit max_hp {self.max_hp} less {taken}{self.nonlethal} nonlethal damage.",
                ("hp",),
            )
        return self.but(lethal=lethal)

    def _settle_conditions(self, given: Mapping[str, Any]) -> Self:
        named: frozenset[str] = given.get("conditions", frozenset())
        expiring, lasting, dead = self.expiring, self.lasting, self.dead
        if "conditions" in given:
            by_chakras = {"ki_blocked"} if len(self.blocked_chakras) == len(CHAKRAS) else set()
            lasting, dead = named.intersection(INFLICTED) - by_chakras, "dead" in named
            expiring = given.get("expiring", expiring & named)
        if given.get("burn"):
            lasting |= {"burned"}
        dying = self.has("max_hp") and not dead
        dying = dying and (self.lethal > self.max_hp or (self.segments_left > 0 and self.hp <= 0))
        if given.get("segments_left") and not dying:
            raise FieldError("Only a dying creature has segments left.", ("segments_left",))
        settled = self.but(
            lasting=lasting - expiring,
            expiring=expiring,
            burn=self.burn if "burned" in lasting | expiring else 0,
            dead=dead,
            dying=dying,
            segments_left=self.segments_left if dying else 0,
        )
        if unfounded := sorted(named.difference(settled.conditions)):
            raise FieldError(
                f"{unfounded[0]!r} follows from a creature's numbers, and these do not give it."
                " Set hp, nonlethal or bleed.",
                ("conditions",),
            )
        return settled

    def blanks(self) -> set[str]:
        rolled = {"max_hp"} if self.has("hit_point_formula") else set()
        return super().blanks() - {"healing", "hit_point_formula", *rolled}


class Attack(engine.Attack):
    offense: Formula = stat(D6Formula(), "The offensive formula.", needed_by="elemental.hit")
    damage: Formula = stat(D6Formula(), "The damage formula.", needed_by="elemental.damage")
    type: str = stat(
        DAMAGE_TYPE, "The damage type. Writing it after `damage` sets it.", needed_by="elemental.nonlethal"
    )
    nonlethal: bool = stat(Flag(), "Whether it is declared non-lethal.", default=False)
    chakra: str | None = stat(Choice(*CHAKRAS), "The chakra that a ki hit blocks.", default=None)
    advantage: bool = stat(Flag(), "Advantage on the hit roll.", default=False)
    disadvantage: bool = stat(Flag(), "Disadvantage on the hit roll.", default=False)

    def edit(self, given: object) -> Self:
        table, types = take_types_off(given, DAMAGE_TYPE)
        if not types:
            return super().edit(table)
        edited = self.but(type=types[0]).edit(table)
        if len(named := dict.fromkeys([*types, edited.type])) > 1:
            raise FieldError(f"An attack has one damage type, and this has {' and '.join(named)}.", ("damage",))
        return edited


class Outcome(engine.Outcome):
    def chances(self, before: Creature) -> dict[str, bool]:
        after: Creature = self.target
        inflicted = (after.lasting - before.lasting) | (after.expiring - before.expiring)
        all_blocked = len(before.blocked_chakras) < len(after.blocked_chakras) == len(CHAKRAS)
        return {
            "bloodied": newly(after.bloodied, was=before.bloodied),
            "bleeding": after.bleed > before.bleed,
            **{name: name in inflicted for name in INFLICTED},
            "ki_blocked": "ki_blocked" in inflicted or all_blocked,
            "chakra_blocked": after.blocked_chakras != before.blocked_chakras,
            "unconscious": newly(after.spent & is_false(after.dying), was=before.out),
            "dying": newly(after.dying, was=before.dying),
        }
