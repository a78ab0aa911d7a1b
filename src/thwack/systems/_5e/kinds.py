"""The game's words, and the kinds of value that only it has."""

import re
from collections.abc import Set
from functools import lru_cache
from typing import Any, NamedTuple

from thwack.engine import Choice, Flag, Kind, TableOf, Text, TypedDamage, Whole, Word, stat
from thwack.engine.fields.distances import Distance
from thwack.errors import FieldError, quoted

ABILITY_NAMES = {
    "str": "Strength",
    "dex": "Dexterity",
    "con": "Constitution",
    "int": "Intelligence",
    "wis": "Wisdom",
    "cha": "Charisma",
}
DAMAGE_TYPES = (
    *("acid", "bludgeoning", "cold", "fire", "force", "lightning", "necrotic"),
    *("piercing", "poison", "psychic", "radiant", "slashing", "thunder"),
)

ABILITY = Choice(*ABILITY_NAMES, spelled={name.lower(): short for short, name in ABILITY_NAMES.items()})
DAMAGE_TYPE = Word(*DAMAGE_TYPES)
DAMAGE = TypedDamage(DAMAGE_TYPE)
TAG = Word("magical", "silvered", "adamantine", spelled={"silver": "silvered", "magic": "magical"})
DIFFICULTY_CLASS = Whole(0)
HIGHEST_SLOT = 9
FEET = Distance()
SIZES = ("tiny", "small", "medium", "large", "huge", "gargantuan")
ADJACENT = 5
USUAL_SPEED = 30
CREATURE_TYPES = (
    *("aberration", "beast", "celestial", "construct", "dragon", "elemental", "fey"),
    *("fiend", "giant", "humanoid", "monstrosity", "ooze", "plant", "undead"),
)
CREATURE_TYPE = Word(*CREATURE_TYPES)
ROLL_KIND = Choice(
    *ABILITY_NAMES,
    *("magic", "concentration", "death", "initiative"),
    *("charmed", "frightened", "grappled", "paralyzed", "poisoned", "stunned"),
)
DRAINED = Choice("all", *DAMAGE_TYPES)
AMOUNTS = TableOf(Word(), Whole(1))


def flag(about: str, group: str = "") -> Any:
    return stat(Flag(), about, default=False, group=group)


def modifier_of(score: int) -> int:
    return (score - 10) // 2


def proficiency_at(level: int) -> int:
    """Or at a challenge rating."""
    return 2 + (max(level, 1) - 1) // 4


def slot_counter(level: int) -> str:
    return f"{level}{ {1: 'st', 2: 'nd', 3: 'rd'}.get(level, 'th') }_slots"


class Save(NamedTuple):
    ability: str
    dc: int | None


class SaveAndDC(Kind):
    description = (
        'an ability and a DC, such as "con 13". With no DC, it takes that of the attack or rider that inflicts it'
    )

    def parse(self, raw: object) -> Save:
        text = re.sub(r"\bdc", " ", Text().parse(raw).casefold())
        words, numbers = re.findall(r"[^\d\s]+", text), re.findall(r"\d+", text)
        if len(words) != 1 or len(numbers) > 1:
            raise self.refuse(raw)
        return Save(ABILITY.parse(words[0]), DIFFICULTY_CLASS.parse(numbers[0]) if numbers else None)

    def dump(self, value: Save) -> object:
        return value.ability if value.dc is None else f"{value.ability} {value.dc}"


class Defence(Text):
    """One resistance, vulnerability or immunity. It is kept as tidy text, which `defence_against` reads."""

    description = "a damage type or `all`, which may go on `unless magical or silvered`"

    def __init__(self, *also: str) -> None:
        self._what = Word(*DAMAGE_TYPES, "all", *also)

    def parse(self, raw: object) -> str:
        what, unless, tags = " ".join(super().parse(raw).casefold().split()).partition(" unless")
        if re.search(r"\(| from |non-? ?magical ", what):  # It would pass for a damage type of the user's own.
            raise FieldError(
                f"{quoted(raw)} is not understood. Write each type by itself, as `slashing unless magical`."
            )
        what = self._what.parse(what)
        return f"{what} unless {' or '.join(map(TAG.parse, tags.split(' or ')))}" if unless else what


@lru_cache(maxsize=1024)
def defence_against(entries: frozenset[str], damage_type: str | None, tags: Set[str]) -> str | None:
    """The entry that applies to damage of this type from an attack with these tags, if one does."""
    for entry in sorted(entries):
        what, _, exceptions = entry.partition(" unless ")
        if what in (damage_type, "all") and tags.isdisjoint(exceptions.split(" or ")):
            return entry
    return None
