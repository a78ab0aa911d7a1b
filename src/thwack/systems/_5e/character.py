"""Shorthand: a character in a dozen lines, spells by name, and flags that stand for features."""

from collections.abc import Container, Mapping
from functools import partial
from typing import Any, Final, Self

from thwack.engine import ListOf, Record, RecordOf, SetOf, TableOf, Text, Whole, rule, stat
from thwack.engine.fields.containers import NamesOrTable
from thwack.engine.fields.kinds import Name
from thwack.engine.fields.names import fold
from thwack.engine.fields.records import Field
from thwack.engine.rules.shorthand import expanded
from thwack.errors import FieldError, quoted
from thwack.systems._5e.actions import CreatureAction
from thwack.systems._5e.conditions import CONDITIONS, having
from thwack.systems._5e.creature import Creature
from thwack.systems._5e.data import read_data
from thwack.systems._5e.fields import Attack
from thwack.systems._5e.kinds import (
    ABILITY,
    ABILITY_NAMES,
    CREATURE_TYPES,
    DIFFICULTY_CLASS,
    HIGHEST_SLOT,
    SIZES,
    flag,
    modifier_of,
)

FLAGS = ("evasion", "magic_resistance", "pack_tactics", "undead_fortitude")
_STATES = ("wounded", "dying", "self", "character")
WORDS = (
    "weapon|melee_weapon|ranged_weapon|finesse|precise|heavy|light|unarmed|monk|beast|strength|nimble|off_hand",
    "graze|cleave|silvered|adamantine|with_strength|hand_to_hand|has_first_hit|no_field|trick",
    "spell|cantrip|evocation|darts|subtle|extended|reoverchanneled|palm|healing|with_a_slot|bonus_action|by_reaction",
    "rolled|critical|natural_20|saved|rider|concentration|from_attack|deadly|radiant_damage|raging|sees_target",
    *CONDITIONS,
    f"({'|'.join(ABILITY_NAMES)})_save",
    f"against_({'|'.join(CONDITIONS)})",
    f"target_is_({'|'.join((*CREATURE_TYPES, *SIZES, *_STATES))})",
    r"no_(\d(st|nd|rd|th)_slots|focus|inspiration|sorcery_points|wild_shapes)",
)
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
    """A list, in which a form's blank rows are passed over."""

    def __init__(self) -> None:
        super().__init__(Text())

    def parse(self, raw: object) -> tuple[str, ...]:
        return super().parse([name for name in raw if name != ""] if isinstance(raw, list) else raw)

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
    spends: Mapping[str, int] = stat(Attack.fields["spends"].kind, "As for an attack, with no slot.", default={})
    cost: str | None = stat(Attack.fields["cost"].kind, "In place of its usual casting time.", default=None)
    targets: int | None = stat(Attack.fields["targets"].kind, "In place of the usual number.", default=None)


SPELL_LIST = NamesOrTable(
    Text(),
    RecordOf(Casting),
    f"a list of spells such as `fireball` or `fireball 5`, or a table of them to {', '.join(Casting.fields)}",
)
SPELL_LIST.is_replaced_whole = True


class Character(Creature):
    own_features: frozenset[str] = stat(
        SetOf(Text()), "Its choices that its roster defines.", default=(), internal=True
    )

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
    spells: Mapping[str, Casting] = _basic(SPELL_LIST, "Each becomes an attack, action or feature.", default=())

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
        follow = {ability: modifier_of(score) for ability, score in self.scores.items()}
        differ = [
            name for name, modifier in given.get("modifiers", {}).items() if follow.get(name, modifier) != modifier
        ]
        if differ and "scores" in given:
            raise FieldError(
                f"It does not follow from the {differ[0]} score. Keep the score or this modifier, and not both.",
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

    # Fields that stand for a feature, and the words that its `if` may use

    @rule(
        "5e.smite", "game", rulings="When Thwack plays, it smites on the first hit that it can, with its highest slot."
    )
    def natural_features(self) -> Mapping[str, Mapping[str, Any]]:
        """A smite is cast as a melee attack hits, for a bonus action and a slot. Its dice join the attack's, so a
        critical hit doubles them. At the table it is offered after the hit: to choose among several hits, enter each
        attack by itself. Only an attack's own `smites` are cast without asking.
        """
        attacks = self.attacks.values()
        has = {name: getattr(self, name) for name in (*FLAGS, "legendary_resistance")}
        has["regeneration"] = self.regeneration or self.regenerates_at_zero
        has["first_hit"] = any(attack.first_hit for attack in attacks)
        features: dict[str, Mapping[str, Any]] = {name: {} for name in has if has[name]}
        for name in dict.fromkeys(name for attack in attacks for name in attack.smites):
            smite, weapons = self.attack_named(name), [fold(one.name) for one in attacks if name in one.smites]
            price = {"cost": "extra", "spends": dict(smite.spends), "unasked": True}
            damage = {"attack.damage": str(smite.damage or 0)}
            features[f"smiting_with_{fold(name)}"] = {"when": "hits", "if": weapons, "add": damage, **price}
        return features

    def features_for_a_change(self, key: str) -> Mapping[str, Mapping[str, Any]]:
        if key in FLAGS:
            return {key: {"if": " and ".join(filter(None, (key, read_data("features")[key].get("if"))))}}
        if key in ("regeneration", "attack.first_hit"):
            return {key.removeprefix("attack."): {}}
        for one in self.attacks.values() if key == "extra_attack" else ():
            if one.bonus is not None and one.cost == "action" and one == one.unlimited() and "spell" not in one.tags:
                return {"hasted_attack": {"when": "turn_end", "if": key, "does": [one.name], "optional": True}}
        return {}

    def meets(self, word: str, used: Any, other: Any) -> Any:
        if word == "sees_target":
            return other is None or self.sees(other, getattr(used, "distance", None))
        if word == "raging":
            return self.bears(having("is_a_rage"))
        if word.startswith("no_") and (word[3:] in self.counters or word.endswith("_slots")):
            return self.left_of(word[3:]) <= 0
        if not word.startswith("target_is_"):
            return None
        return other is not None and self._finds(other, word.removeprefix("target_is_"))

    def _finds(self, other: Any, what: str) -> Any:
        if what in SIZES:
            return other.size_rank == SIZES.index(what)
        if what == "wounded":
            return other.hp < other.full_hp
        if what == "self":
            return other.identity == self.identity
        return getattr(other, f"is_{what}") if what in _STATES else other.is_any_of({what})


SHORTHAND = ("level", "cr", "tactics", *(Character.stored.keys() - Creature.stored.keys()))
"""The fields that an expansion follows from."""
ENOUGH_TO_EXPAND = ("slots", *(name for name in SHORTHAND[1:] if Character.stored[name].group == "Character"))
