"""A creature's shorthand being written out in full."""

from collections.abc import Iterator
from math import ceil
from typing import Any, NamedTuple

from thwack.engine import Expansion
from thwack.engine.fields.names import fold
from thwack.errors import FieldError
from thwack.systems._5e.actions import CreatureAction
from thwack.systems._5e.character import Casting, Character
from thwack.systems._5e.data import Fields, at_level, filled, joined, read_data
from thwack.systems._5e.fields import Attack
from thwack.systems._5e.kinds import USUAL_SPEED, proficiency_at

_NAMING_EFFECTS = ("inflicts", "grants", "needs", "leaves", "if_saved", "worsens_to")


class Trait(NamedTuple):
    """What a class, species or option gives. `README.md` says what it may hold."""

    name: str
    gives: Fields
    figures: Fields

    def part(self, key: str, **figures: Any) -> Any:
        return filled(self.gives[key], self.figures | figures) if key in self.gives else {}


class CharacterSheet:
    """Everything here is as a roster would hold it."""

    def __init__(self, creature: Character) -> None:
        self.creature, self.level = creature, creature.level or 0
        self.classes: dict[str, int] = {}
        """Its level in each class that Thwack knows."""
        self.traits: list[Trait] = []
        self.stats: Fields = {}
        self.counters: dict[str, int] = {}
        self.not_played: list[str] = []
        self.attacks: dict[str, Fields] = {}
        self.actions: dict[str, Fields] = {}
        self.features: dict[str, Fields] = {}
        self.effects: dict[str, Fields] = {}
        self.spells: dict[str, Casting] = dict(creature.spells)
        self.main_attack: list[str] = []
        """The attacks that it makes in one action with its first weapon."""
        self.other_attack: list[str] = []
        """The same with its first ranged weapon if that one is melee, and the other way round."""
        self.melee_weapon = ""
        """The first that it attacks with as an action."""
        self.weapon_modifiers: dict[str, int] = {}
        self.beams: set[str] = set()
        """The attacks that one spell makes several of."""
        by_level = proficiency_at(self.level or ceil(creature.cr or 0))
        self.proficiency = by_level if creature.proficiency is None else creature.proficiency

    def modifier(self, ability: str) -> int:
        return self.creature.modifiers.get(ability, 0)

    def figures(self, name: str) -> list[Any]:
        """That figure of each of its traits that has it by now."""
        given = (at_level(trait.gives[name], trait.figures["level"]) for trait in self.traits if name in trait.gives)
        return [figure for figure in given if figure]

    def add_to(self, stat: str, more: list[str] | int) -> None:
        usual: Any = {"speed": USUAL_SPEED}.get(stat, 0) if isinstance(more, int) else []
        self.stats[stat] = self.stats.get(stat, usual) + more

    def add_attack(self, name: str, **fields: Any) -> None:
        self.attacks[self._unused(name)] = fields

    def add_action(self, name: str, **fields: Any) -> None:
        self.actions[self._unused(name)] = fields

    def is_taken(self, name: str) -> bool:
        return fold(name) in map(fold, (*self.attacks, *self.actions))

    def _unused(self, name: str) -> str:
        if self.is_taken(name):
            raise FieldError(f"It has {name!r} twice.")
        return name

    def _can_pay(self, spends: Any) -> bool:
        """Not so for a trait that takes a level of slot that the roster has not given."""
        its_own = (counter for casting in self.creature.spells.values() for counter in casting.spends)
        has = {*self.counters, *its_own, *map(fold, self.actions), "hit_dice"}
        return has.issuperset([spends] if isinstance(spends, str) else spends)

    def expansion(self) -> Expansion:
        for usables in (self.attacks, self.actions, self.features):
            for name in [name for name, fields in usables.items() if not self._can_pay(fields.get("spends", ()))]:
                del usables[name]
        gaps = sorted(dict.fromkeys(self.not_played), key=lambda gap: ": " in gap and "none is given" not in gap)
        lists = {"counters": self.counters, "features": self.features, "not_played": gaps}
        if "initiative" in self.stats:
            self.stats["initiative"] = f"{self.stats['initiative']:+}"
        return Expansion(
            self.stats | {name: value for name, value in lists.items() if value},
            {name: _read(Attack, name, fields) for name, fields in self.attacks.items()},
            {name: _read(CreatureAction, name, fields) for name, fields in self.actions.items()},
            self.effects | _effects_for([self.attacks, self.actions, self.features, self.effects]),
        )


def _read(kind: type[Attack] | type[CreatureAction], name: str, fields: Fields) -> Attack | CreatureAction:
    notes = {key: fields[key] for key in ("innate", "per_slot") if key in fields}
    return kind.parse({key: value for key, value in fields.items() if key not in notes}, name=name).but(**notes)


def _effects_for(tables: Any) -> dict[str, Fields]:
    """The library's that these name, and those that they name in turn."""
    found = {name: _effect(name) for name in _effects_named(tables) if name in read_data("effects")}
    return found | _effects_for(found) if found else found


def _effect(name: str) -> Fields:
    effect = dict(read_data("effects").get(name) or read_data("conditions")[name])
    return joined(_effect(effect.pop("like")), effect) if "like" in effect else effect


def _effects_named(tables: Any) -> Iterator[str]:
    for key, value in tables.items() if isinstance(tables, dict) else enumerate(tables):
        if isinstance(value, dict | list):
            yield from _effects_named(value)
        elif key in _NAMING_EFFECTS and value:
            yield value
