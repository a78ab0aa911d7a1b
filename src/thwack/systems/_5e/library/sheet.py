"""A creature's shorthand being written out in full."""

import re
import tomllib
from collections.abc import Iterator, Mapping
from functools import cache
from math import ceil
from pathlib import Path
from typing import Any

from thwack.engine import Expansion
from thwack.engine.fields.names import fold
from thwack.errors import FieldError
from thwack.systems._5e.character import Casting, Creature
from thwack.systems._5e.conditions import EFFECTS
from thwack.systems._5e.fields import Attack, CreatureAction
from thwack.systems._5e.kinds import USUAL_SPEED
from thwack.systems._5e.library.names import key_of

Fields = dict[str, Any]


@cache
def read_data(name: str) -> dict[str, Any]:
    return tomllib.loads(Path(__file__).with_name(f"{name}.toml").read_text("utf-8"))


def at_level(steps: Fields, level: int, otherwise: Any = None) -> Any:
    """A figure that is listed by the levels at which it changes."""
    return next((value for first, value in reversed(steps.items()) if int(first) <= level), otherwise)


def joined(own: Mapping[str, Any], more: Mapping[str, Any]) -> Fields:
    """Tables within them are joined too."""
    both = {key: joined(own[key], value) for key, value in more.items() if isinstance(own.get(key), dict)}
    return {**own, **more, **both}


def filled(value: Any, figures: Fields) -> Any:
    """With each figure in place of its name in braces."""
    if isinstance(value, Mapping):
        return {filled(key, figures): filled(item, figures) for key, item in value.items()}
    if isinstance(value, list):
        return [filled(item, figures) for item in value]
    if not isinstance(value, str):
        return value
    return figures[value[1:-1]] if re.fullmatch(r"{\w+}", value) else value.format_map(figures)


class CharacterSheet:
    """Everything here is as a roster would hold it."""

    def __init__(self, creature: Creature) -> None:
        self.creature, self.level = creature, creature.level or 0
        self.classes: dict[str, int] = {}
        """Its level in each class that Thwack knows."""
        self.chosen: set[str] = set()
        """The keys of the names of its traits."""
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
        self.melee_weapon = ""
        """The first that it attacks with as an action."""
        self.weapon_modifiers: dict[str, int] = {}
        self.beams: set[str] = set()
        """The attacks that one spell makes several of."""

    @property
    def proficiency(self) -> int:
        if self.creature.proficiency is not None:
            return self.creature.proficiency
        return 1 + ceil(max(self.level or self.creature.cr or 0, 1) / 4)

    def modifier(self, ability: str) -> int:
        return self.creature.modifiers.get(ability, 0)

    def has(self, trait: str) -> bool:
        return key_of(trait) in self.chosen

    def figures(self, name: str) -> list[Any]:
        """That figure of each of its classes that has it by now."""
        given = ((read_data("classes")[one].get(name), level) for one, level in self.classes.items())
        reached = (at_level(figure, level) if isinstance(figure, dict) else figure for figure, level in given)
        return [figure for figure in reached if figure]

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

    def expansion(self) -> Expansion:
        gaps = sorted(dict.fromkeys(self.not_played), key=lambda gap: ": " in gap and "none is given" not in gap)
        lists = {"counters": self.counters, "features": self.features, "not_played": gaps}
        if "initiative" in self.stats:
            self.stats["initiative"] = f"{self.stats['initiative']:+}"
        effects = self.effects | _effects_for([self.attacks, self.actions, self.features, self.effects])
        return Expansion(
            self.stats | {name: value for name, value in lists.items() if value},
            {name: _read(Attack, name, fields) for name, fields in self.attacks.items()},
            {name: _read(CreatureAction, name, fields) for name, fields in self.actions.items()},
            effects,
        )


def _read(kind: type[Attack] | type[CreatureAction], name: str, fields: Fields) -> Attack | CreatureAction:
    notes = {key: fields[key] for key in ("innate", "per_slot") if key in fields}
    return kind.parse({key: value for key, value in fields.items() if key not in notes}, name=name).but(**notes)


def _effects_for(tables: Any) -> dict[str, Fields]:
    """The library's that these name, and those that they name in turn."""
    found = {name: _effect(name) for name in _effects_named(tables) if name in read_data("effects")}
    return found | _effects_for(found) if found else found


def _effect(name: str) -> Fields:
    effect = dict(read_data("effects")[name])
    return joined(EFFECTS[effect.pop("like")], effect) if "like" in effect else effect


def _effects_named(tables: Any) -> Iterator[str]:
    for key, value in tables.items() if isinstance(tables, dict) else enumerate(tables):
        if isinstance(value, dict | list):
            yield from _effects_named(value)
        elif str(key).removeprefix("attack.") in ("inflicts", "grants", "needs", "leaves") and value:
            yield value
