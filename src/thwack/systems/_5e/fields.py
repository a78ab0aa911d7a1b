"""What a roster can say about an attack, an action, an effect and the table's house rules."""

from collections.abc import Mapping
from typing import Any, Self, TypeVar, cast

from thwack import engine
from thwack.engine import (
    Choice,
    Damage,
    DiceFormula,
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
    parse_formula,
    stat,
)
from thwack.engine.fields.adding import AsWritten
from thwack.engine.fields.declaring import Field
from thwack.engine.fields.refusing import inside
from thwack.errors import FieldError
from thwack.systems._5e.conditions import CONDITIONS, Brings
from thwack.systems._5e.kinds import (
    ABILITY,
    ADJACENT,
    CREATURE_TYPE,
    DAMAGE,
    DIFFICULTY_CLASS,
    DRAINED,
    HIGHEST_SLOT,
    SIZES,
    TAG,
    Save,
    SaveAndDC,
)

U = TypeVar("U", bound="Attack | CreatureAction")


def _drains() -> Any:
    return stat(DRAINED, "The damage that also lowers the target's maximum: `all`, or one type.", default=None)


def _only() -> Any:
    return stat(SetOf(CREATURE_TYPE), "The only types of creature that it affects.", default=())


def _unaffected() -> Any:
    return stat(SetOf(CREATURE_TYPE), "Types of creature that it does nothing to.", default=(), spelled=("except",))


def _immunity() -> Any:
    return stat(EffectName(), "Put on a target that saves. It does nothing to one that has this.", default=None)


class SpatOut(Record):
    """What makes a monster bring up whom it has swallowed."""

    damage: int = stat(Whole(1), "Dealt from inside, in one turn.", default=1)
    dc: int = stat(DIFFICULTY_CLASS, "Of its Constitution save.", default=10)


class Rider(Record):
    """A save that follows a hit."""

    save: str = stat(ABILITY, "The ability that the target saves with.")
    dc: int = stat(DIFFICULTY_CLASS, "What the save must reach.")
    damage: Damage | None = stat(DAMAGE, "Added to the hit.", default=None)
    half: bool = stat(Flag(), "Whether a successful save still takes half.", default=True)
    inflicts: str | None = stat(EffectName(), "Put on a target that fails.", default=None)
    drains: str | None = _drains()
    only: frozenset[str] = _only()
    unaffected: frozenset[str] = _unaffected()
    immunity: str | None = _immunity()

    def settle(self, given: Mapping[str, Any]) -> Self:
        if not (self.has("save") and self.has("dc")):
            raise FieldError("It needs a `save` and a `dc`. What follows every hit goes in the attack's own fields.")
        return self


def _innate() -> Any:
    return Field(Flag(), "Whether a trait gives it, and not the roster.", default=False, internal=True)


def _per_slot() -> Any:
    about = "For one of its user's `spells`, what each higher level of slot adds."
    return Field(TableOf(Text(), AsWritten()), about, default=None, internal=True)


def _by_hand() -> Any:
    return stat(Flag(), "Whether only people use it, and never Thwack.", default=False)


def _cures() -> Any:
    return stat(SetOf(Choice(*CONDITIONS)), "It ends the effects that bring these conditions.", default=())


def _slot() -> Any:
    return stat(
        Whole(1, HIGHEST_SLOT), "For one of its `spells`, the level of slot. Changing it upcasts.", default=None
    )


def _upcast(before: U, after: U, given: object) -> U:
    """An attack or action that a user has edited, with all that follows from a change of `slot`."""
    if after.slot in (None, before.slot) or before == type(before)(name=before.name):  # The last is still being read.
        return after
    is_unplayed = isinstance(before, CreatureAction) and before.by_hand and before.per_slot == {}
    if after.slot is None or (before.slot is None and not is_unplayed):
        raise FieldError(f"{before.name} takes no spell slot, so it cannot be cast with another.", ("slot",))
    from thwack.systems._5e.library.spell_list import changes_for_slot  # Most rosters never load the library.

    with inside("slot"):
        upcast = Record.edit(before, changes_for_slot(before, before.name, before.slot or after.slot, after.slot))
    return Record.edit(upcast, given)


def _less_dice(parts: list[tuple[str, Formula, str | None]], number: int) -> list[tuple[str, Formula, str | None]]:
    """They come off the last part that is only dice, and names no type."""
    for place, (name, formula, type) in reversed(list(enumerate(parts))):
        if type is None and not formula.flat and formula.plain and formula.count >= number:
            left = parse_formula(f"{formula.count - number}d{formula.plain[0][1]}" if formula.count > number else "0")
            return [*parts[:place], (name, left, type), *parts[place + 1 :]]
    return parts


class Attack(engine.Attack):
    innate: bool = _innate()
    per_slot: Mapping[str, Any] | None = _per_slot()

    bonus: int | None = stat(Whole(), "Makes it an attack roll, with this added.", default=None, spelled=("to_hit",))
    save: str | None = stat(ABILITY, "Makes the target save. With no `bonus` or `save`, it always hits.", default=None)
    dc: int | None = stat(DIFFICULTY_CLASS, "What the save must reach.", default=None)
    damage: Damage | None = stat(DAMAGE, "As a stat block writes it.", default=None)
    half: bool = stat(Flag(), "Whether a successful save still takes half.", default=True)
    ranged: bool = stat(Flag(), "If not, it is made from within 5 feet.", default=False)
    magical: bool = stat(Flag(), "For magic resistance, and for defences that say `unless magical`.", default=False)
    advantage: bool = stat(Flag(), "On its attack roll.", default=False)
    disadvantage: bool = stat(Flag(), "On its attack roll.", default=False)
    tags: frozenset[str] = stat(SetOf(TAG), "For defences and features: `silvered`, `heavy`, `spell`.", default=())
    critical_on: int = stat(Whole(2, 20), "The lowest face that is a critical hit.", default=20)
    first_hit: Damage | None = stat(DAMAGE, "More damage, once a turn, such as a sneak attack.", default=None)
    is_first_hit: bool = stat(Flag(), "Whether its `first_hit` counts. A feature sets this.", default=False)
    best_of_two: bool = stat(
        Flag(), "Whether its first dice of damage are rolled twice, for the better.", default=False
    )
    more_against: Mapping[str, Damage] = stat(
        TableOf(CREATURE_TYPE, DAMAGE), "More damage to these types of creature.", default={}
    )
    forgoes: int = stat(Whole(0, 100), "How many of the dice that a feature has added are given up.", default=0)
    stopped_by: str | None = stat(Word(), "An effect whose bearer it does nothing to.", default=None)
    half_on_miss: bool = stat(Flag(), "Whether an attack roll that misses still deals half.", default=False)
    by_hand: bool = _by_hand()
    smites: tuple[str, ...] = stat(
        ListOf(Text()), "Its user's smite spells. A hit adds the first that has a slot left.", default=()
    )
    rider: Rider | None = stat(RecordOf(Rider), "A save that follows a hit.", default=None)
    drains: str | None = _drains()
    leeches: str | None = stat(
        Choice("all", "half"), "Its user regains this much of what it drains, or else of its damage.", default=None
    )
    only: frozenset[str] = _only()
    unaffected: frozenset[str] = _unaffected()
    immunity: str | None = _immunity()
    slays: bool = stat(Flag(), "Whether a creature that it drops to 0 dies.", default=False)
    subdues: str | None = stat(EffectName(), "Put on a character that it drops, who is stable.", default=None)
    up_to_size: str | None = stat(Choice(*SIZES), "Its effects take hold of nothing larger.", default=None)
    slot: int | None = _slot()
    works_up_to: int | None = stat(Whole(1), "It misses a target with more hit points than this.", default=None)
    kills_up_to: int | None = stat(Whole(1), "A hit kills a target with this many hit points or fewer.", default=None)
    knock_out: bool = stat(Flag(), "Whether it knocks out a creature that it would drop.", default=False)
    unresisted: bool = stat(Flag(), "Whether the target keeps its legendary resistance.", default=False)

    @property
    def is_melee(self) -> bool:
        return self.reach is not None or (self.bonus is not None and not self.ranged and self.range is None)

    @property
    def is_hand_to_hand(self) -> bool:
        """As `is_melee`, and also if it always hits and says nothing of distance."""
        return self.is_melee or not (self.ranged or self.range or self.shape or self.save)

    @property
    def is_up_close(self) -> bool:
        if "floating" in self.tags:
            return True
        return self.is_hand_to_hand if self.distance is None else self.distance <= ADJACENT

    @property
    def is_at_long_range(self) -> bool:
        return self.distance is not None and self.range is not None and self.distance > self.range[0]

    @property
    def uses_strength(self) -> bool:
        return "strength" in self.tags or (
            self.is_hand_to_hand and not self.save and self.tags.isdisjoint(("nimble", "spell"))
        )

    @property
    def drains_any(self) -> bool:
        return bool(self.drains or (self.rider and self.rider.drains))

    @property
    def is_a_casting(self) -> bool:
        return "spell" in self.tags and self.needs is None

    def is_played_by_hand(self) -> bool:
        return self.by_hand

    def can_affect(self, target: Any) -> bool:
        return not target.is_any_of(self.unaffected) and (not self.only or target.is_any_of(self.only))

    def tagged(self, tag: str) -> Self:
        return self.but(tags=self.tags | {tag})

    def as_its_rider(self) -> "Attack":
        """Its rider, as an attack by itself."""
        assert self.rider
        fields = {name: getattr(self.rider, name) for name in Rider.fields}
        tags = (self.all_tags - {"critical"}) | {"rider"}
        return Attack(name=self.name, tags=tags, unresisted=self.unresisted, distance=self.distance, **fields)

    def rolls_of_damage(self, on_any_hit: Damage, target: Any) -> list[tuple[str, Formula, str | None]]:
        """The name of the roll, the formula and the type of each part of its damage."""
        parts = [("damage", *part) for part in self.damage.parts] if self.damage else []
        if self.forgoes:
            parts = _less_dice(parts, self.forgoes)
        more = next((damage for type, damage in self.more_against.items() if target.is_any_of({type})), None)
        parts += [("damage", *part) for part in more.parts] if more else []
        if self.bonus is None or "saved" in self.tags:
            return parts
        parts += [("damage", formula, type) for formula, type in on_any_hit.parts if formula.count or formula.flat]
        return (
            parts + [("first_hit", *part) for part in self.first_hit.parts]
            if self.first_hit and self.is_first_hit
            else parts
        )

    def matches(self, word: str) -> bool | None:
        known = {
            "attack_roll": self.bonus is not None,
            "ranged": not self.is_hand_to_hand and (self.bonus is not None or self.ranged),
            "has_first_hit": self.first_hit is not None,
            "with_strength": self.uses_strength,
            "hand_to_hand": self.is_hand_to_hand,
            "no_field": self.distance is None,
            f"{self.save}_save": True,
        }
        if word.startswith("against_"):
            return word.removeprefix("against_") in self.tags
        # A save's tags name the conditions that it is against, which its maker does not have yet.
        return known[word] if word in known else None if word in CONDITIONS else super().matches(word)

    @property
    def all_tags(self) -> frozenset[str]:
        return self.tags | {"magical"} if self.magical else self.tags

    def edit(self, given: object) -> Self:
        return _upcast(self, super().edit(given), given)

    def as_inflicted(self, effect: "Effect") -> "Effect":
        return effect.with_dc(self.dc)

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


class CreatureAction(engine.CreatureAction):
    innate: bool = _innate()
    per_slot: Mapping[str, Any] | None = _per_slot()

    temp_hp: Formula | None = stat(DiceFormula(), "Temporary hit points for each target, rolled once.", default=None)
    slot: int | None = _slot()
    up_to_half: int = stat(Whole(0), "Healing that stops at half of the target's maximum.", default=0)
    cures: frozenset[str] = _cures()
    stabilizes: bool = stat(Flag(), "Whether it makes the dying stable.", default=False)
    revives: bool = stat(Flag(), "Whether it brings the dead back, with 1 hit point.", default=False)
    tags: frozenset[str] = stat(SetOf(TAG), "For features, such as `spell`.", default=())
    by_hand: bool = _by_hand()
    pool: str | None = stat(Word(), "A counter that pays a point for each point of its `heal`.", default=None)

    def edit(self, given: object) -> Self:
        return _upcast(self, super().edit(given), given)

    def settle(self, given: Mapping[str, Any]) -> Self:
        action = self if self.by_hand else super().settle(given)
        if self.pool is None:
            return action
        if self.heal is None or self.heal.count or self.heal.flat < 1:
            raise FieldError("Healing from a `pool` is a number of points, with no dice.", ("heal",))
        return action.but(spends={**self.spends, self.pool: self.heal.flat})

    @property
    def helps(self) -> bool:
        return super().helps or bool(self.temp_hp or self.up_to_half or self.cures or self.stabilizes or self.revives)

    @property
    def is_a_casting(self) -> bool:
        return "spell" in self.tags and self.needs is None

    def is_played_by_hand(self) -> bool:
        return self.by_hand

    def help(self, table: engine.Table[Any], user: Any, target: Any) -> Any:
        from thwack.systems._5e.healing import mend  # Those rules import these fields.

        return mend(table, self, target)


class Effect(engine.Effect):
    conditions: frozenset[str] = stat(SetOf(Choice(*CONDITIONS)), "What its bearer counts as.", default=())
    save_ends: Save | None = stat(SaveAndDC(), "Repeated as each of the bearer's turns ends.", default=None)
    concentration: bool = stat(Flag(), "Whether its source must concentrate on it.", default=False)
    ends_if_incapacitated: bool = stat(Flag(), "Whether it ends once its bearer is, as rage does.", default=False)
    ends_at_rest: bool = stat(Flag(), "Whether any rest ends it, although it has no clock.", default=False)
    ends_on_damage: bool = stat(Flag(), "Whether it ends once its bearer takes damage.", default=False)
    ends_at_long_rest: bool = stat(Flag(), "Whether a long rest ends it.", default=False)
    ends_on_attack: bool = stat(Flag(), "Whether it ends once its bearer attacks.", default=False)
    ends_if_distracted: bool = stat(Flag(), "Whether it ends when its bearer fails to concentrate.", default=False)
    unless_immune_to: str | None = stat(
        Choice(*CONDITIONS, "exhaustion"), "Those immune to this ignore all of it.", default=None
    )
    temp_hp: Formula | None = stat(DiceFormula(), "Temporary hit points for its owner, at its moment.", default=None)
    cures: frozenset[str] = _cures()
    rule: str | None = stat(
        Choice("evasion", "mirror_image", "regeneration", "relentless_rage", "save_again", "undead_fortitude"),
        "One of the game's own rules, which is played at its moment.",
        default=None,
    )
    escape: int | None = stat(Whole(0), "The DC of the action that ends it. 0 takes its attack's.", default=None)
    leaves: str | None = stat(EffectName(), "Put on its bearer as it ends.", default=None)
    worsens_to: str | None = stat(EffectName(), "Takes its place if its `save_ends` fails.", default=None)
    ends_on_healing: bool = stat(Flag(), "Whether it ends once its bearer is healed.", default=False)
    spat_out: SpatOut | None = stat(RecordOf(SpatOut), "What frees a bearer that is swallowed.", default=None)

    def counts_as(self, word: str) -> bool:
        return word in self.conditions or super().counts_as(word)

    @property
    def sustained(self) -> bool:
        return self.concentration

    @property
    def is_a_casting(self) -> bool:
        return any(map(str.isdigit, (counter[0] for counter in self.spends if counter.endswith("_slots"))))

    @property
    def has_a_rule_of_its_own(self) -> bool:
        return self.rule is not None

    @property
    def explains_itself(self) -> bool:
        return self.rule is not None or self.name in ("first_hit", "knock_out", "unresisted")

    def needs_its_wits(self) -> bool:
        return self.ends_if_incapacitated or self.ends_if_distracted

    def settle(self, given: Mapping[str, Any]) -> Self:
        """A grapple needs its grappler, unless the effect says otherwise."""
        is_a_grapple = "grappled" in given.get("conditions", ())
        usual = {name: True for name in ("ends_with_source", "ends_at_rest") if is_a_grapple and name not in given}
        return super().settle(given).but(**usual)

    def added_to_roll(self) -> Formula | None:
        rolls = [self.add[stat] for stat in ("attack_rolls", "save_rolls") if stat in self.add]
        return self.adds_to_roll or (DiceFormula().parse(rolls[0]) if rolls else None)

    def applies(self, table: engine.Table[Any], moment: Any) -> bool:
        from thwack.systems._5e import feature_rules  # Those rules import these fields.

        return feature_rules.applies(self, moment)

    def apply(self, table: engine.Table[Any], moment: Any) -> Any:
        from thwack.systems._5e import feature_rules

        return feature_rules.apply(table, self, moment)

    def with_dc(self, dc: int | None) -> Self:
        """With the DC of what inflicts it, where it has none of its own."""
        given: dict[str, object] = {"escape": dc} if self.escape == 0 else {}
        if self.save_ends and self.save_ends.dc is None:
            given["save_ends"] = SaveAndDC().dump(self.save_ends._replace(dc=dc))
        return self.edit(given).but(adjustments=given) if given and dc is not None else self

    @property
    def change_to_maximum(self) -> int:
        return int(self.add.get("max_hp", 0))

    @property
    def is_a_drain(self) -> bool:
        return self.change_to_maximum < 0 and self.lasts is None and not self.concentration

    def when_put_on(self, table: engine.Table[Any], before: Any, bearer: Any) -> Any:
        from thwack.systems._5e.maximum import follow_effect  # Those rules import these fields.

        if Brings(("incapacitated",))(self) and bearer.bears(Effect.needs_its_wits) and bearer.loses_action:
            bearer = engine.end_effects(table, bearer, Effect.needs_its_wits)
        if self.cures and not self.when:
            bearer = engine.end_effects(table, bearer, Brings(tuple(sorted(self.cures))))
        return follow_effect(table, self, before, bearer) if self.change_to_maximum else bearer

    def when_taken_off(self, table: engine.Table[Any], bearer: Any) -> Any:
        left = self.leaves or ("prone" if "unconscious" in self.conditions else None)
        return engine.put_on(table, bearer, left) if left and not bearer.dead else bearer


class Outcome(engine.Outcome):
    by_save: bool = False

    def verdict(self) -> str:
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
