"""What a roster can say about an attack, and the table's house rules."""

import re
from collections.abc import Mapping
from typing import Any, Self, cast

from thwack import engine
from thwack.engine import (
    Choice,
    Damage,
    EffectName,
    Flag,
    Formula,
    ListOf,
    Record,
    RecordOf,
    SetOf,
    TableOf,
    Text,
    Whole,
    Word,
    stat,
)
from thwack.engine.fields.containers import FieldsAsWritten
from thwack.engine.rules.actions import Usable
from thwack.errors import FieldError, inside
from thwack.systems._5e import kinds
from thwack.systems._5e.conditions import CONDITIONS, Effect
from thwack.systems._5e.kinds import ABILITY, ADJACENT, CREATURE_TYPE, DAMAGE, DIFFICULTY_CLASS, SIZES, TAG, flag

DamageRoll = tuple[str, Formula, str | None]
"""One term of an attack's damage: the name of its roll, its formula and its type."""


class Rider(Record):
    """A save that follows a hit."""

    save: str = stat(ABILITY, "The ability that the target saves with.")
    dc: int = stat(DIFFICULTY_CLASS, "What the save must reach.")
    damage: Damage | None = stat(DAMAGE, "Added to the hit.", default=None)
    half: bool = stat(Flag(), "Whether a successful save still takes half.", default=True)
    inflicts: str | None = stat(EffectName(), "Put on a target that fails.", default=None)
    drains: str | None = stat(kinds.DRAINED, "The damage that also lowers the maximum: `all`, or a type.", default=None)
    only: frozenset[str] = stat(SetOf(CREATURE_TYPE), "The only types of creature that it affects.", default=())
    unaffected: frozenset[str] = stat(SetOf(CREATURE_TYPE), "Types that it spares.", default=(), spelled=("except",))
    immunity: str | None = stat(EffectName(), "Put on a target that saves, which it then spares.", default=None)

    def settle(self, given: Mapping[str, Any]) -> Self:
        if not (self.has("save") and self.has("dc")):
            raise FieldError("It needs a `save` and a `dc`. What follows every hit goes in the attack's own fields.")
        return self


class Castable(Usable):
    """What attacks and actions have in common, since either may be a spell."""

    innate: bool = stat(Flag(), "Whether a trait gives it.", default=False, internal=True)
    per_slot: Any = stat(FieldsAsWritten(), "What each higher slot adds.", default=None, internal=True)

    tags: frozenset[str] = stat(SetOf(TAG), "For defences and features: `silvered`, `heavy`, `spell`.", default=())
    slot: int | None = stat(Whole(1, 9), "For one of its `spells`, the slot. Changing it upcasts.", default=None)
    by_hand: bool = flag("Whether only people use it, and never Thwack.")

    @property
    def is_a_casting(self) -> bool:
        return "spell" in self.tags and self.needs is None

    def is_played_by_hand(self) -> bool:
        return self.by_hand

    def edit(self, given: object) -> Self:
        """With all that follows from a change of `slot`."""
        after = super().edit(given)
        if after.slot is None or after.slot == self.slot or self == type(self)(name=self.name):  # It is being read.
            return after
        if self.slot is None and not (self.by_hand and self.per_slot == {}):  # Other books' spells take any slot.
            raise FieldError(f"{self.name} takes no spell slot, so it cannot be cast with another.", ("slot",))
        from thwack.systems._5e.library.spell_list import changes_for_slot  # Most rosters never load the library.

        with inside("slot"):
            changes = changes_for_slot(self, self.slot or after.slot, after.slot)
        return Record.edit(Record.edit(self, changes), given)


class Attack(Castable, engine.Attack):
    is_rolled: bool = False
    is_critical: bool = False
    is_natural_20: bool = False
    is_saved: bool = False
    """Once it is rolled: how well it hit, and whether it was saved against, or missed and still deals half."""

    bonus: int | None = stat(Whole(), "Makes it an attack roll, with this added.", default=None, spelled=("to_hit",))
    save: str | None = stat(ABILITY, "Makes the target save. With no `bonus` or `save`, it always hits.", default=None)
    dc: int | None = stat(DIFFICULTY_CLASS, "What the save must reach.", default=None)
    damage: Damage | None = stat(DAMAGE, "As a stat block writes it.", default=None)
    half: bool = stat(Flag(), "Whether a successful save still takes half.", default=True)
    ranged: bool = flag("If not, it is made from within 5 feet.")
    magical: bool = flag("For magic resistance, and for defences that say `unless magical`.")
    advantage: bool = flag("On its attack roll.")
    disadvantage: bool = flag("On its attack roll.")
    forgoes_advantage: bool = flag("Whether its attack roll gives up any advantage, as a brutal strike does.")
    critical_on: int = stat(Whole(2, 20), "The lowest face that is a critical hit.", default=20)
    first_hit: Damage | None = stat(DAMAGE, "More damage, once a turn, such as a sneak attack.", default=None)
    is_first_hit: bool = flag("Whether its `first_hit` counts. A feature sets this.")
    best_of_two: bool = flag("Whether its first dice of damage are rolled twice, for the better.")
    more_against: Mapping[str, Damage] = stat(TableOf(CREATURE_TYPE, DAMAGE), "More to these types.", default={})
    forgoes: int = stat(Whole(0, 100), "How many of the dice that a feature has added are given up.", default=0)
    tricks: int = stat(Whole(0, 100), 'How many more features with `if = "trick"` may join it.', default=0)
    stopped_by: str | None = stat(Word(), "An effect whose bearer it does nothing to.", default=None)
    half_on_miss: bool = flag("Whether an attack roll that misses still deals half.")
    smites: tuple[str, ...] = stat(
        ListOf(Text()), "Its user's smite spells. A hit adds the first that has a slot left.", default=()
    )
    rider: Rider | None = stat(RecordOf(Rider), "A save that follows a hit.", default=None)
    drains: str | None = Rider.drains
    leeches: str | None = stat(
        Choice("all", "half"), "Its user regains this much of what it drains, or else of its damage.", default=None
    )
    only: frozenset[str] = Rider.only
    unaffected: frozenset[str] = Rider.unaffected
    immunity: str | None = Rider.immunity
    if_saved: str | None = stat(EffectName(), "Put on a target that saves.", default=None)
    dispels: int = stat(Whole(0, 9), "It ends the effects of spells up to this level.", default=0)
    slays: bool = flag("Whether a creature that it drops to 0 dies.")
    subdues: str | None = stat(EffectName(), "Put on a character that it drops, who is stable.", default=None)
    up_to_size: str | None = stat(Choice(*SIZES), "Its effects take hold of nothing larger.", default=None)
    works_up_to: int | None = stat(Whole(1), "It misses a target with more hit points than this.", default=None)
    kills_up_to: int | None = stat(Whole(1), "A hit kills a target with this many hit points or fewer.", default=None)
    knock_out: bool = flag("Whether it knocks out a creature that it would drop.")
    unresisted: bool = flag("Whether the target keeps its legendary resistance.")

    @property
    def in_words(self) -> str:
        """A spell's rays, and its first use, go by its own name."""
        return re.sub(" (beam|attack|again)$", "", self.name) if self.is_a_casting else self.name

    @property
    def is_melee(self) -> bool:
        return self.reach is not None or (self.bonus is not None and not self.ranged and self.range is None)

    @property
    def is_hand_to_hand(self) -> bool:
        """As `is_melee`, and also if it always hits and says nothing of distance."""
        return self.is_melee or not (self.ranged or self.range or self.shape or self.save)

    @property
    def is_up_close(self) -> bool:
        return "floating" in self.tags or (self.is_hand_to_hand if self.distance is None else self.distance <= ADJACENT)

    @property
    def is_at_long_range(self) -> bool:
        return self.distance is not None and self.range is not None and self.distance > self.range[0]

    @property
    def uses_strength(self) -> bool:
        return "strength" in self.tags or (
            self.is_hand_to_hand and not self.save and self.tags.isdisjoint(("nimble", "spell"))
        )

    @property
    def pays_as_an_entry(self) -> bool:
        return "off_hand" in self.tags

    @property
    def drains_any(self) -> bool:
        return bool(self.drains or (self.rider and self.rider.drains))

    def is_a_variant_for(self, user: Any) -> bool:
        return self.by_hand and (bool(self.smites) or self.uses_key in user.held_features)

    def chosen_each_time(self) -> dict[str, list[Any]]:
        can_knock_out = self.is_melee and self.matches("attack_roll") and self.deals_damage
        return super().chosen_each_time() | ({"knock_out": [True]} if can_knock_out else {})

    def can_affect(self, target: Any) -> bool:
        return not target.is_any_of(self.unaffected) and (not self.only or target.is_any_of(self.only))

    def as_its_rider(self) -> "Attack":
        """Its rider, as an attack by itself."""
        assert self.rider
        fields = {name: getattr(self.rider, name) for name in Rider.fields}
        same = {name: getattr(self, name) for name in ("name", "unresisted", "distance", "features_under_way")}
        return Attack(tags=self.all_tags | {"rider"}, **same, **fields)

    def rolls_of_damage(self, on_any_hit: Damage, target: Any) -> list[DamageRoll]:
        parts = [("damage", *part) for part in self.damage.parts] if self.damage else []
        more = next((damage for type, damage in self.more_against.items() if target.is_any_of({type})), None)
        parts += [("more_against", *part) for part in more.parts] if more else []
        on_a_hit = [("damage", formula, type) for formula, type in on_any_hit.parts if formula.count or formula.flat]
        if self.first_hit and self.is_first_hit:
            on_a_hit += [("first_hit", *part) for part in self.first_hit.parts]
        return parts + on_a_hit if on_a_hit and self.bonus is not None and not self.is_saved else parts

    def matches(self, word: str) -> bool | None:
        known = {
            "attack_roll": self.bonus is not None,
            "ranged": not self.is_hand_to_hand and (self.bonus is not None or self.ranged),
            "has_first_hit": self.first_hit is not None,
            "with_strength": self.uses_strength,
            "hand_to_hand": self.is_hand_to_hand,
            "no_field": self.distance is None,
            "rolled": self.is_rolled,
            "critical": self.is_critical,
            "natural_20": self.is_natural_20,
            "saved": self.is_saved,
            "trick": self.tricks > 0,
            "by_reaction": self.by_reaction,
            "bonus_action": self.cost == "extra",
            f"{self.save}_save": True,
        }
        if word.startswith("against_"):
            return word.removeprefix("against_") in self.tags
        # A save's tags name the conditions that it is against, which its maker does not have yet.
        return known[word] if word in known else None if word in CONDITIONS else super().matches(word)

    @property
    def all_tags(self) -> frozenset[str]:
        return self.tags | {"magical"} if self.magical else self.tags

    def as_inflicted(self, effect: Effect) -> Effect:
        return effect.with_dc(self.dc)

    def effects_left(self, defined: Mapping[str, Any]) -> list[Any]:
        rider = self.rider
        by_rider = [defined[rider.inflicts].with_dc(rider.dc)] if rider and rider.inflicts else []
        own = [self.as_inflicted(defined[self.inflicts])] if self.inflicts else []
        if self.inflicts and self.dc is not None:  # An effect on its user, such as innate sorcery, may raise its DC.
            raises = {int(effect.add["attack.dc"]) for effect in defined.values() if "attack.dc" in effect.add}
            own += [defined[self.inflicts].with_dc(self.dc + more) for more in sorted(raises)]
        return [*own, *by_rider, *(defined[name] for name in (self.subdues, self.immunity, self.if_saved) if name)]

    def for_target(self, target: Any) -> "Attack":
        attack = cast(Attack, super().for_target(target))
        if attack.rider and not attack.as_its_rider().can_affect(target):
            attack = attack.but(rider=None)
        if attack.up_to_size is None or target.size_rank <= SIZES.index(attack.up_to_size):
            return attack
        return attack.but(inflicts=None, pushes=0, rider=attack.rider and attack.rider.but(inflicts=None))

    def settle(self, given: Mapping[str, Any]) -> Self:
        if self.bonus is not None and self.save:
            raise FieldError("Give it a `bonus` or a `save`, not both. A save that follows a hit is a `rider`.")
        if (self.save is None) != (self.dc is None) and (self.save or not self.inflicts):
            raise FieldError("A `save` and its `dc` go together, so give both.")
        if self.smites and self.bonus is None:
            raise FieldError("A smite follows an attack roll, so give it a `bonus`.", ("smites",))
        if self.knock_out and not self.is_hand_to_hand:
            raise FieldError("Only a melee attack can knock a creature out.", ("knock_out",))
        return self


class Outcome(engine.Outcome):
    by_save: bool = False
    is_only_an_effect: bool = False

    def verdict(self) -> str:
        if self.is_only_an_effect:
            return "Takes effect"
        if not self.by_save:
            return super().verdict()
        return ("Failed save" if self.hit else "Saved") + (f": {self.damage} damage" if self.damage else "")


class House(engine.House):
    criticals: str = stat(
        Choice("roll_twice", "double", "max_plus_roll"),
        "A critical hit rolls twice the dice, doubles what the dice show, or adds their maximum.",
        default="roll_twice",
    )
    spend_hit_dice: bool = stat(
        Flag(), "Whether a short rest spends hit dice by itself. If not, use the action `hit_dice`.", default=True
    )
    monster_hp: str = stat(
        Choice("average", "rolled"), "Whether each copy of a monster rolls its hit dice as it joins.", default="average"
    )
