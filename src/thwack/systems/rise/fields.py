"""The creatures, attacks, house rules and results of Rise."""

from collections.abc import Mapping

from thwack import engine
from thwack.engine import Choice, DiceFormula, Flag, Formula, SetOf, TableOf, Whole, Word, stat, state

DEFENSES = Choice("armor", "brawn", "fortitude", "reflex", "mental")
TAG = Word("heavy", "versatile_grip", "keen", "impact", spelled={"versatile": "versatile_grip"})


class House(engine.House):
    multiply: str = stat(
        Choice("total", "dice"),
        "Whether a multiplier multiplies the total or rolls more dice.",
        default="total",
    )


class Creature(engine.Creature):
    accuracy: int = stat(Whole(), "Added to its attack rolls.", default=0)
    mundane_power: int = stat(Whole(), "Its power with mundane abilities.", default=0)
    magical_power: int = stat(Whole(), "Its power with magical abilities.", default=0)
    extra_damage: Formula = stat(DiceFormula(), "Extra damage on all its attacks, as when empowered.", default=0)
    max_hp: int = stat(Whole(1), "Full hit points.")
    defenses: Mapping[str, int] = stat(TableOf(DEFENSES, Whole()), "What an attack must reach.", default={})
    hardness: int = stat(Whole(0), "Comes off each instance of damage.", default=0)

    hp: int = state(Whole(), "Hit points left.", out_of="max_hp", needed_by="rise.minimum")
    pending_damage: int = state(Whole(0), "Repeated damage due at the end of its next turn.", default=0)

    @property
    def out(self) -> bool:
        return self.has("hp") and self.hp <= 0

    def defense(self, name: str) -> int:
        if name not in self.defenses:
            raise self.lacks(f"defenses.{name}", "rise.attack")
        return self.defenses[name]

    def afflictions(self) -> list[str]:
        return [f"{self.pending_damage} damage to come"] if self.pending_damage else []


class Attack(engine.Attack):
    damage: Formula = stat(DiceFormula(), "The weapon's or ability's damage.", needed_by="rise.strike")
    accuracy: int = stat(Whole(), "Added to the creature's accuracy.", default=0)
    against: str = stat(DEFENSES, "The defense that it targets.", default="armor")
    magical: bool = stat(Flag(), "Whether it uses magical power.", default=False)
    power: str = stat(Choice("strike", "none", "half", "full"), "How much power it adds.", default="strike")
    tags: frozenset[str] = stat(
        SetOf(TAG),
        "`heavy`, `versatile_grip`, `keen` and `impact` have rules; others are labels.",
        default=(),
    )
    hands: int = stat(Whole(0, 8), "Hands on the weapon.", default=1)
    weapon_multiplier: int = stat(Whole(0), "Multiplies the weapon's dice alone.", default=1)
    extra: Formula = stat(DiceFormula(), "Its own extra damage.", default=0)
    extra_multiplier: int = stat(Whole(0), "Multiplies extra damage alone.", default=1)
    multiplier: int = stat(Whole(0), "Multiplies all of the damage.", default=1)
    half_on_miss: bool = stat(Flag(), "Whether a miss deals half damage.", default=False)
    repeats: bool = stat(Flag(), "Whether a hit deals its damage again a turn later.", default=False)
    indirect: bool = stat(Flag(), "Whether it is a condition, a poison or the like.", default=False)


class Outcome(engine.Outcome):
    multiple: int = stat(Whole(0), "0 on a miss, 1 on a hit, and 2 or more on a critical.", default=0)

    def chances(self, before: Creature) -> dict[str, bool]:
        return {
            "double_damage": self.multiple == 2,
            "triple_damage_or_more": self.multiple >= 3,
            "damage_on_a_miss": (self.multiple == 0) & (self.damage > 0),
            "damage_to_come": self.target.pending_damage > before.pending_damage,
        }
