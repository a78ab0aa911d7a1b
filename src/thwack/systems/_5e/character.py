"""The shorthand by which a character takes a dozen lines, and a monster casts spells by name."""

from collections.abc import Container, Mapping
from functools import partial
from typing import Any, ClassVar, Final, Self

from thwack.engine import Kind, ListOf, Record, RecordOf, SetOf, TableOf, Text, Whole, stat
from thwack.engine.fields.declaring import Field
from thwack.engine.fields.kinds import Name
from thwack.engine.fields.names import fold, named
from thwack.engine.fields.refusing import quoted
from thwack.engine.rules.shorthand import expanded
from thwack.errors import FieldError
from thwack.systems._5e import shorthand_features
from thwack.systems._5e.actions import CreatureAction
from thwack.systems._5e.fields import Attack
from thwack.systems._5e.kinds import ABILITY, DIFFICULTY_CLASS, HIGHEST_SLOT, flag

HIGHEST_LEVEL = 20

_ON_A_CHARACTER_SHEET = {
    **dict.fromkeys(("abilities", "stats"), "Give `scores`, such as { str = 16 }, or `modifiers`."),
    "background": "Put it in `notes`, and list its feat in `feats`.",
}
"""What people copy from a character sheet, for which the nearest field's name would mislead."""
_DODGE: Final = {"dodge": CreatureAction(name="dodge", grants="dodging", on="self", by_hand=True)}

_basic = partial(stat, group="Character", default=None)
_option = partial(stat, group="Character options", default=())
_casting = partial(stat, group="Spellcasting", default=None)
_trait = partial(stat, group="Traits", default=None)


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
    at_will: bool = flag("Whether it needs no slot.")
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


class Character(shorthand_features.Creature):
    has_shorthand: ClassVar = True

    own_features: Any = Field(SetOf(Text()), "Its choices that its roster defines.", default=(), internal=True)

    character_class: str | None = _basic(Text(), "With `level`, it gives all that its class does.", spelled=("class",))
    subclass: tuple[str, ...] = _basic(Names(), "One for each class.", default=(), spelled=("subclasses",))
    species: str | None = _basic(Text(), "Such as `dwarf` or `blue dragonborn`.", spelled=("race",))
    scores: Mapping[str, int] = _basic(
        TableOf(ABILITY, Whole(1, 30)), "Ability scores.", default={}, spelled=("ability_scores",)
    )
    armor: str | None = _basic(
        Text(), "Such as `plate`, `leather +1` or `none`, in place of `ac`.", spelled=("armour",)
    )
    shield: bool = flag("Adds 2 to what its `armor` gives.", "Character")
    weapons: tuple[str, ...] = _basic(Names(), "Such as `longbow` or `longsword +1 two handed`.", default=())
    spells: Mapping[str, Casting] = _basic(SpellList(), "Each becomes an attack, action or feature.", default=())

    classes: Mapping[str, int] = _option(
        TableOf(Name(), Whole(1, HIGHEST_LEVEL)), "For several, its level in each. The first gives saves.", default={}
    )
    modifiers: Mapping[str, int] = _option(TableOf(ABILITY, Whole(-5, 10), absent=0), "Or else `scores`.", default={})
    masteries: tuple[str, ...] = _option(Names(), "The weapons whose mastery it uses.")
    fighting_style: tuple[str, ...] = _option(Names(), "Such as `archery`.", spelled=("fighting_styles",))
    feats: tuple[str, ...] = _option(Names(), "Such as `savage attacker`.")
    invocations: tuple[str, ...] = _option(Names(), "Such as `agonizing blast`.")
    metamagic: tuple[str, ...] = _option(Names(), "Such as `quickened spell`.")
    beasts: tuple[str, ...] = _option(Names(), "The bestiary's that a druid can turn into, such as `dire wolf`.")
    proficiency: int | None = _trait(Whole(0, 20), "Its bonus. Without it, its `level` or `cr` says.")
    attacks_per_action: int | None = _trait(Whole(1, 10), "With a weapon. Without it, its class and level say.")

    slots: tuple[int, ...] | None = _casting(ListOf(Whole(0, 99)), "Of each level from 1. Without it, its class says.")
    casts_with: str | None = _casting(ABILITY, "Its spellcasting ability, if not its class's.")
    spell_dc: int | None = _casting(DIFFICULTY_CLASS, "Without it, its spellcasting ability says.")
    spell_bonus: int | None = _casting(Whole(-8), "For spell attacks. Without it, `spell_dc` less 8.")
    caster_level: int | None = _casting(Whole(1, 20), "For cantrips. Without it, its `level`, or 1.")

    def usable(self) -> dict[str, Any]:
        """Anyone can dodge. That is listed last, since it is seldom what is wanted."""
        own = super().usable()
        return own if "dodge" in own or "Dodge" in own else own | _DODGE

    def edit(self, given: object) -> Self:
        """For any other field, `none` takes its value away."""
        if isinstance(given, Mapping):
            is_bare = [key for key in given if given[key] == "none" and fold(key) in ("armor", "armour")]
            given = {**given, **dict.fromkeys(is_bare, "unarmored")}
        return super().edit(given)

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
        return expanded(self.as_stored(), self.as_stored().but(own_features=own), ()).with_effects(self.active_effects)

    def attack_named(self, name: str | None) -> Any:
        """What a trait gives does not keep its one weapon from being meant."""
        own = [attack for attack in self.attacks.values() if not attack.innate]
        return own[0] if name is None and len(own) == 1 else super().attack_named(name)

    @classmethod
    def field(cls, key: object) -> Field:
        if advice := _ON_A_CHARACTER_SHEET.get(fold(key)):
            raise FieldError(f"There is no field {quoted(key)}. {advice}")
        return super().field(key)


SHORTHAND = ("level", "cr", "tactics", *(Character.fields.keys() - shorthand_features.Creature.fields.keys()))
"""The fields that an expansion follows from."""
ENOUGH_TO_EXPAND = ("slots", *(name for name in SHORTHAND[1:] if Character.fields[name].group == "Character"))
