"""The shorthand by which a character takes a dozen lines, and a monster casts spells by name."""

from collections.abc import Container, Iterable, Mapping
from typing import Any, ClassVar, Self

from thwack.engine import (
    Expansion,
    Flag,
    Kind,
    ListOf,
    Record,
    RecordOf,
    SetOf,
    TableOf,
    Text,
    Whole,
    stat,
)
from thwack.engine.fields.declaring import Field
from thwack.engine.fields.kinds import Name
from thwack.engine.fields.names import fold, named
from thwack.engine.fields.refusing import quoted
from thwack.engine.rules.shorthand import expanded
from thwack.errors import FieldError
from thwack.systems._5e import creature
from thwack.systems._5e.fields import Attack
from thwack.systems._5e.kinds import ABILITY, DIFFICULTY_CLASS, HIGHEST_SLOT

HIGHEST_LEVEL = 20

_ON_A_CHARACTER_SHEET = {
    **dict.fromkeys(("abilities", "stats"), "Give `scores`, such as { str = 16 }, or `modifiers`."),
    "background": "Put it in `notes`, and list its feat in `feats`.",
}
"""What people copy from a character sheet, for which the nearest field's name would mislead."""


def _names(about: str, *spelled: str, group: str = "Character options") -> Any:
    return stat(Names(), about, default=(), spelled=spelled, group=group)


class Names(ListOf):
    """A list, which `+=` and `-=` change by name."""

    def __init__(self) -> None:
        super().__init__(Text())

    def parse(self, raw: object) -> tuple[str, ...]:
        return super().parse([name for name in raw if name != ""] if isinstance(raw, list) else raw)

    def added(self, value: tuple[str, ...], raw: object, sign: int) -> tuple[str, ...]:
        given = self.parse(raw)
        if sign > 0:
            return value + given
        lost = {named({name: name for name in value}, name, "It has no") for name in given}
        return tuple(name for name in value if name not in lost)

    def schema(self) -> dict[str, Any]:
        return super().schema() | {"type": ["array", "string"]}


class Casting(Record):
    """How one creature casts one spell."""

    innate: bool = False
    """Whether a trait gives it, and not the roster."""

    spell: str | None = stat(Text(), "Which spell it is, if it is listed under another name.", default=None)
    level: int | None = stat(Whole(1, HIGHEST_SLOT), "The level that it is cast at.", default=None)
    at_will: bool = stat(Flag(), "Whether it needs no slot.", default=False)
    uses: int | None = stat(Attack.fields["uses"].kind, "Times a day, with no slot.", default=None)
    recharge: int | None = stat(Attack.fields["recharge"].kind, "As for an attack, with no slot.", default=None)
    cost: str | None = stat(Attack.fields["cost"].kind, "In place of its usual casting time.", default=None)
    targets: int | None = stat(Attack.fields["targets"].kind, "In place of the usual number.", default=None)


class SpellList(Kind):
    description = (
        f"a list of spells such as `fireball` or `fireball 5`, or a table of them to {', '.join(Casting.fields)}"
    )
    _TABLE: ClassVar = TableOf(Text(), RecordOf(Casting))

    def parse(self, raw: object) -> dict[str, Casting]:
        return self._TABLE.parse(raw if isinstance(raw, Mapping) else {name: {} for name in Names().parse(raw)})

    def dump(self, value: Mapping[str, Casting]) -> object:
        return list(value) if all(casting == Casting() for casting in value.values()) else self._TABLE.dump(value)

    def added(self, value: Mapping[str, Casting], raw: object, sign: int) -> dict[str, Casting]:
        given = self.parse(raw)
        if sign > 0:
            return {**value, **given}
        lost = {named({name: name for name in value}, name, "It has no spell") for name in given}
        return {name: casting for name, casting in value.items() if name not in lost}

    def schema(self) -> dict[str, Any]:
        return self._TABLE.schema() | {"type": ["array", "object"], "items": {"type": "string"}}


class Creature(creature.Creature):
    has_shorthand: ClassVar = True

    own_features: Any = Field(
        SetOf(Text()), "Its choices that its roster defines as features.", default=(), internal=True
    )

    character_class: str | None = stat(
        Text(),
        "With `level`, it gives hit points, hit dice, saves, slots and features.",
        default=None,
        spelled=("class",),
        group="Character",
    )
    classes: Mapping[str, int] = stat(
        TableOf(Name(), Whole(1, HIGHEST_LEVEL)),
        "For several, its level in each. The first gives its saves.",
        default={},
        group="Character options",
    )
    subclass: tuple[str, ...] = _names(
        "One for each class. Another book's is played as the reference's.", "subclasses", group="Character"
    )
    species: str | None = stat(
        Text(), "Such as `dwarf` or `blue dragonborn`.", default=None, spelled=("race",), group="Character"
    )
    scores: Mapping[str, int] = stat(
        TableOf(ABILITY, Whole(1, 30)), "Ability scores.", default={}, spelled=("ability_scores",), group="Character"
    )
    modifiers: Mapping[str, int] = stat(
        TableOf(ABILITY, Whole(-5, 10), absent=0),
        "In place of `scores`. A missing one is 0.",
        default={},
        group="Character options",
    )
    armor: str | None = stat(
        Text(),
        "Such as `plate`, `leather +1` or `unarmored`, in place of `ac`.",
        default=None,
        spelled=("armour",),
        group="Character",
    )
    shield: bool = stat(Flag(), "Adds 2 to what its `armor` gives.", default=False, group="Character")
    weapons: tuple[str, ...] = _names(
        "Such as `longbow`, `longsword +1 two handed` or `dagger off hand`.", group="Character"
    )
    masteries: tuple[str, ...] = _names("The weapons whose mastery it uses.")
    fighting_style: tuple[str, ...] = _names("Such as `archery`.", "fighting_styles")
    feats: tuple[str, ...] = _names("Such as `savage attacker`.")
    invocations: tuple[str, ...] = _names("Such as `agonizing blast`.")
    metamagic: tuple[str, ...] = _names("Such as `quickened spell`.")
    spells: Mapping[str, Casting] = stat(
        SpellList(), "Each becomes an attack, action or feature.", default=(), group="Character"
    )
    proficiency: int | None = stat(
        Whole(0, 20), "Its bonus. Without it, its `level` or `cr` says.", default=None, group="Traits"
    )
    attacks_per_action: int | None = stat(
        Whole(1, 10), "With a weapon. Without it, its class and level say.", default=None, group="Traits"
    )
    slots: tuple[int, ...] | None = stat(
        ListOf(Whole(0, 99)),
        "Spell slots of each level from 1. Without it, its class and level say.",
        default=None,
        group="Spellcasting",
    )
    casts_with: str | None = stat(
        ABILITY, "Its spellcasting ability, if not its class's.", default=None, group="Spellcasting"
    )
    spell_dc: int | None = stat(
        DIFFICULTY_CLASS, "Without it, its spellcasting ability says.", default=None, group="Spellcasting"
    )
    spell_bonus: int | None = stat(
        Whole(-8), "For spell attacks. Without it, `spell_dc` less 8.", default=None, group="Spellcasting"
    )
    caster_level: int | None = stat(
        Whole(1, 20), "For cantrips. Without it, its `level`, or 1.", default=None, group="Spellcasting"
    )

    @classmethod
    def usual_values(cls) -> Mapping[str, Iterable[str]]:
        from thwack.systems._5e.library.sheet import read_data

        classes, options, weapons = map(read_data, ("classes", "options", "weapons"))
        spoken_weapons = [name.replace("_", " ") for name in weapons]
        return {
            "character_class": classes,
            "level": map(str, range(1, HIGHEST_LEVEL + 1)),
            "subclass": [one["subclass"]["name"] for one in classes.values()],
            "species": options["species"],
            "scores": (),
            "armor": ["unarmored", *options["armor"]],
            "shield": (),
            "weapons": spoken_weapons,
            "spells": sorted(read_data("spells")["spells"]),
            "masteries": spoken_weapons,
            **{name: options[name] for name in ("feats", "invocations", "metamagic")},
        }

    @property
    def class_levels(self) -> Mapping[str, int]:
        if self.character_class and not (self.level or self.classes):
            raise FieldError(f"A {self.character_class} needs a `level` too.")
        return self.classes or ({self.character_class: self.level or 0} if self.character_class else {})

    def settle(self, given: Mapping[str, Any]) -> Self:
        return super().settle(given)._with_level_of_classes(given)._with_modifiers_of_scores(given)

    def _with_level_of_classes(self, given: Mapping[str, Any]) -> Self:
        if not (total := sum(self.classes.values())):
            return self
        if total > HIGHEST_LEVEL:
            raise FieldError(f"They add up to level {total}, and the highest is {HIGHEST_LEVEL}.", ("classes",))
        if given.get("level") not in (None, total):
            raise FieldError(f"Its `classes` add up to {total}. Change the level of one of those.", ("level",))
        return self.but(level=total)

    def _with_modifiers_of_scores(self, given: Mapping[str, Any]) -> Self:
        """Whichever is changed, the two still agree."""
        follow = {ability: (score - 10) // 2 for ability, score in self.scores.items()}
        differ = [
            name for name, modifier in given.get("modifiers", {}).items() if follow.get(name, modifier) != modifier
        ]
        if differ and "scores" in given:
            raise FieldError(
                f"It does not follow from scores.{differ[0]}. Change the one that is given, and not both.",
                ("modifiers", differ[0]),
            )
        scores = {name: score for name, score in self.scores.items() if name not in differ}
        return self.but(scores=scores, modifiers={**self.modifiers, **{name: follow[name] for name in scores}})

    def to_dict(self, *, defaults: bool = True) -> dict[str, Any]:
        """Without what follows from its scores and classes."""
        table = super().to_dict(defaults=defaults)
        if self.scores:
            own = {name: modifier for name, modifier in table.pop("modifiers").items() if name not in self.scores}
            table |= {"modifiers": own} if own else {}
        return {key: value for key, value in table.items() if key != "level" or not self.classes}

    def knowing_of(self, features: Container[str]) -> Self:
        chosen = (*self.subclass, *self.feats, *self.fighting_style, *self.invocations, *self.metamagic, self.species)
        own = frozenset(name for name in map(fold, filter(None, chosen)) if name in features)
        if own == self.own_features:
            return self
        return expanded(self.as_stored(), self.as_stored().but(own_features=own), ()).bearing(self.active_effects)

    def attack_named(self, name: str | None) -> Any:
        """What a trait gives does not keep its one weapon from being meant."""
        own = [attack for attack in self.attacks.values() if not attack.innate]
        return own[0] if name is None and len(own) == 1 else super().attack_named(name)

    @classmethod
    def field(cls, key: object) -> Field:
        if advice := _ON_A_CHARACTER_SHEET.get(fold(key)):
            raise FieldError(f"There is no field {quoted(key)}. {advice}")
        return super().field(key)

    def expand_shorthand(self) -> Expansion | None:
        if not any(vars(self)[name] for name in _ENOUGH_TO_EXPAND):
            return None
        from thwack.systems._5e.library import expand  # Only a roster that uses the library pays to load it.

        return expand(self)


SHORTHAND = ("level", "cr", "tactics", *(name for name in Creature.fields if name not in creature.Creature.fields))
"""The fields that an expansion follows from."""
_ENOUGH_TO_EXPAND = (
    *(name for name, field in Creature.fields.items() if field.group == "Character" and name != "level"),
    "slots",
)
