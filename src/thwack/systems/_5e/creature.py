"""A creature's stat block, and its state in a fight."""

from collections.abc import Iterable, Mapping
from fractions import Fraction
from typing import Any, Final, Self

from thwack import engine
from thwack.engine import (
    Damage,
    DiceFormula,
    Flag,
    Formula,
    Ratio,
    SetOf,
    TableOf,
    Text,
    Whole,
    Word,
    count,
    stat,
    state,
)
from thwack.errors import FieldError
from thwack.systems._5e import shorthand_features
from thwack.systems._5e.conditions import CANNOT_MOVE, CONDITIONS, UNDONE_BY, WHEN_DOWN, Brings
from thwack.systems._5e.fields import CreatureAction
from thwack.systems._5e.kinds import ABILITY, DAMAGE, DAMAGE_TYPE, FEET, ROLL_KIND, SIZES, USUAL_SPEED, Defence

FATAL_EXHAUSTION = 6
DEATH_SAVES = 3

# These two stats are also counters, so that they are shown, spent and restored like any other.
LEGENDARY_RESISTANCE: Final = "legendary_resistance"
HIT_DICE: Final = "hit_dice"

_DODGE: Final = {"dodge": CreatureAction(name="dodge", grants="dodging", on="self", by_hand=True)}


class Creature(engine.Creature):
    ac: int = stat(Whole(0), "Armor class.", needed_by="5e.attack", spelled=("armor_class",))
    max_hp: int = stat(Whole(1), "Hit points when unhurt.", needed_by="5e.hit_points")
    saves: Mapping[str, int] = stat(
        TableOf(ABILITY, Whole(), absent=0), "The whole bonus, or else 0.", default={}, group="Defenses"
    )
    resists: frozenset[str] = stat(
        SetOf(Defence()), "Damage that it halves.", default=(), spelled=("resistances",), group="Defenses"
    )
    vulnerable: frozenset[str] = stat(
        SetOf(Defence()), "Damage that it takes twice over.", default=(), spelled=("vulnerabilities",), group="Defenses"
    )
    immune: frozenset[str] = stat(
        SetOf(Defence(*CONDITIONS, "exhaustion")),
        "Damage that it ignores. Conditions may be listed too.",
        default=(),
        spelled=("immunities",),
        group="Defenses",
    )
    advantage_on: frozenset[str] = stat(
        SetOf(ROLL_KIND), "The saves on which it has advantage, and initiative.", default=(), group="Traits"
    )
    disadvantage_on: frozenset[str] = stat(
        SetOf(ROLL_KIND), "The saves on which it has disadvantage.", default=(), group="For effects"
    )
    speed: int = stat(FEET, "How far it moves in a turn.", default=USUAL_SPEED, group="Traits")
    nimble_escape: bool = stat(Flag(), "Whether it can Disengage as a bonus action.", default=False, group="Traits")
    nimble: bool = stat(Flag(), "Whether it can Dash or Disengage as a bonus action.", default=False, group="Traits")
    disengaged: bool = stat(Flag(), "Whether its moves provoke no opportunity attack.", default=False, group="Traits")
    elusive: bool = stat(Flag(), "Whether attack rolls cannot have advantage on it.", default=False, group="Traits")
    d20: Formula = stat(
        DiceFormula(), "Its d20, such as 1d20ro1 for one that rerolls a 1.", default="1d20", group="Traits"
    )
    magic_armor: int = stat(
        Whole(0), "Armor that replaces worse, with its Dexterity added.", default=0, group="For effects"
    )
    least_ac: int = stat(Whole(0), "What its armor class cannot be below.", default=0, group="For effects")
    half_speed: bool = stat(Flag(), "Whether its speed is halved.", default=False, group="For effects")
    extra_attack: bool = stat(
        Flag(), "Whether it makes one more weapon attack in its turn.", default=False, group="For effects"
    )
    silenced: bool = stat(Flag(), "Whether it can cast no spells.", default=False, group="For effects")
    no_reactions: bool = stat(Flag(), "Whether it can take no reactions.", default=False, group="For effects")
    out_of_reach: bool = stat(Flag(), "Whether no attack touches it.", default=False, group="For effects")
    no_healing: bool = stat(Flag(), "Whether it can regain no hit points.", default=False, group="For effects")
    attack_rolls: Formula = stat(
        DiceFormula(), "Added to its attack rolls. For effects to change.", default=0, group="For effects"
    )
    save_rolls: Formula = stat(
        DiceFormula(), "Added to its saves. For effects to change.", default=0, group="For effects"
    )
    melee_damage: int = stat(
        Whole(), "Added to the damage of its melee attacks. For effects to change.", default=0, group="For effects"
    )
    hit_damage: Damage = stat(
        DAMAGE, "Added to its attack rolls that hit. For effects to change.", default=0, group="For effects"
    )
    exposed: bool = stat(
        Flag(), "Whether attack rolls on it have advantage. For effects to change.", default=False, group="For effects"
    )
    blurred: bool = stat(
        Flag(),
        "Whether attack rolls on it have disadvantage. For effects to change.",
        default=False,
        group="For effects",
    )
    cover: int = stat(
        Whole(0, 5),
        "Added to its armor class and Dexterity saves. For effects to change.",
        default=0,
        group="For effects",
    )
    regeneration: int = stat(Whole(0), "Hit points regained as its turn starts.", default=0, group="Traits")
    regeneration_stopped_by: frozenset[str] = stat(
        SetOf(DAMAGE_TYPE), "Damage that stops it for a turn.", default=(), group="Traits"
    )
    regenerates_at_zero: bool = stat(
        Flag(), "Whether it dies only once it fails to regenerate.", default=False, group="Traits"
    )
    legendary_resistance: int = stat(
        Whole(0, 100), "Failed saves that it can make succeed, each day.", default=0, group="Monster"
    )
    magic_resistance: bool = stat(Flag(), "Advantage on saves against magic.", default=False, group="Traits")
    evasion: bool = stat(Flag(), "Less damage from Dexterity saves.", default=False, group="Traits")
    pack_tactics: bool = stat(Flag(), "Advantage on attack rolls while it has an ally.", default=False, group="Traits")
    undead_fortitude: bool = stat(Flag(), "A save to stay at 1 hit point.", default=False, group="Traits")
    blindsight: int = stat(FEET, "How far it sees while blinded, and sees the invisible.", default=0, group="Traits")
    truesight: int = stat(FEET, "The same, and it sees through illusions.", default=0, group="Traits")
    level: int | None = stat(Whole(1, 20), "A character's level.", default=None, group="Character")
    cr: Fraction | None = stat(
        Ratio(), "A monster's challenge rating.", default=None, spelled=("challenge",), group="Monster"
    )
    xp: int | None = stat(Whole(0), "What it is worth. Without it, its `cr` says.", default=None, group="Monster")
    type: str | None = stat(Text(), "Such as dragon or undead.", default=None, group="Monster")
    size: str | None = stat(Text(), "Such as medium or huge.", default=None, group="Monster")
    hit_dice: Formula | None = stat(DiceFormula(), "For short rests, such as 5d10.", default=None, group="Rests")
    short_rest_one: frozenset[str] = stat(
        SetOf(Text()), "The attacks and actions that a short rest gives one use back to.", default=(), group="Rests"
    )
    short_rest_gives: Mapping[str, int] = stat(
        TableOf(Word(), Whole(1)), "How much of each counter a short rest gives back.", default={}, group="Rests"
    )
    slot_recovery: int = stat(
        Whole(0, 100), "Levels of spell slot that one short rest in a day gives back.", default=0, group="Rests"
    )
    con_modifier: int = stat(Whole(-5, 20), "Added to each hit die that it spends.", default=0, group="Rests")

    hp: int = state(Whole(0), "Hit points now.", out_of="max_hp", needed_by="5e.hit_points")
    temp_hp: int = state(Whole(0), "Temporary hit points.", default=0)
    drained: int = state(Whole(0), "Taken off its maximum until a long rest.", default=0)
    successes: int = state(Whole(0, DEATH_SAVES), "Death saves passed.", default=0)
    failures: int = state(Whole(0, DEATH_SAVES), "Death saves failed.", default=0)
    stable: bool = state(Flag(), "At 0 hit points, with no death saves to make.", default=False)
    knocked_out: bool = state(Flag(), "Unconscious until it is healed or rests.", default=False)
    dead: bool = state(Flag(), "Past healing.", default=False)
    exhaustion: int = state(Whole(0, FATAL_EXHAUSTION), "Levels of it.", default=0)
    regeneration_stopped: bool = state(Flag(), "It will not regenerate as its next turn starts.", default=False)
    has_stood_up: bool = state(Flag(), "It has stood up in this turn.", default=False, each_turn=True, internal=True)
    hurt_inside: int = state(Whole(0), "By one it swallowed, in this turn.", default=0, each_turn=True, internal=True)
    hp_is_rolled: bool = state(Flag(), "Its `max_hp` has been rolled, by the house rule.", default=False)
    has_recovered: bool = state(Flag(), "It has had its `slot_recovery` today.", default=False)

    @property
    def full_hp(self) -> int:
        return self.max_hp - self.drained

    @property
    def own_ac(self) -> int:
        own: int = self.stored_stats.get("ac") or self.ac
        return own

    def modifier(self, ability: str) -> int:
        """Without a character's `modifiers`, its save stands in."""
        modifiers: Mapping[str, int] = getattr(self, "modifiers", None) or self.saves
        return modifiers.get(ability, 0)

    def is_any_of(self, types: Iterable[str]) -> bool:
        """One with no `type` is a humanoid."""
        species = (getattr(self, "species", None) or "").casefold().replace(",", " ").split()
        return any(type in (self.type or "humanoid").casefold() or type in species for type in types)

    @property
    def size_rank(self) -> int:
        return SIZES.index(next((size for size in SIZES if size in (self.size or "").casefold()), "medium"))

    @property
    def is_down(self) -> bool:
        """Whether damage has left it unconscious, or worse."""
        return (self.has("hp") and self.hp == 0) | self.knocked_out

    @property
    def out(self) -> bool:
        return self.is_down | self.dead

    @property
    def dies_at_zero(self) -> bool:
        return not (self.is_character or self.regenerates_at_zero)

    def effects_of_rules(self) -> Iterable[str]:
        return ["prone"]

    @property
    def is_dying(self) -> bool:
        return self.is_character and self.has("hp") and (self.hp == 0) & engine.is_false(self.stable | self.dead)

    def has_condition(self, *conditions: str) -> bool:
        """Whether it has any of these."""
        if not self.has_features and WHEN_DOWN.isdisjoint(conditions):
            return False
        has = self.has_features and self._is_given(conditions)
        if has is not False and len(conditions) == 1 and conditions[0] in UNDONE_BY:
            return has & engine.is_false(self.has_condition(*UNDONE_BY[conditions[0]]))
        if WHEN_DOWN.isdisjoint(conditions) or (conditions == ("prone",) and "prone" in self.immune):
            return has
        return has | self.is_down

    def _is_given(self, conditions: tuple[str, ...]) -> bool:
        return self.bears(Brings(conditions)) is not False and self.bears(Brings(conditions, self.immune))

    @property
    def conditions(self) -> frozenset[str]:
        return frozenset(filter(self.has_condition, CONDITIONS))

    @property
    def loses_action(self) -> bool:
        return self.has_features and self._is_given(("incapacitated",))

    @property
    def can_react(self) -> bool:
        return super().can_react & engine.is_false(self.no_reactions)

    @property
    def may_stay_up(self) -> bool:
        """Whether anything could happen as it drops."""
        return any(map(_acts_on_dropping, self.held_features.values())) or self.bears(_acts_on_dropping) is not False

    @property
    def minds_radiance(self) -> bool:
        ways = (feature.only_if for feature in self.held_features.values() if feature.only_if)
        return any(condition.name == "radiant_damage" for way in ways for condition in way.conditions())

    def usable(self) -> dict[str, Any]:
        """Anyone can dodge. That is listed last, since it is seldom what is wanted."""
        own = super().usable()
        return own if "dodge" in own or "Dodge" in own else own | _DODGE

    def movement(self, speed: int) -> int:
        """How much of a speed it can use now. Crawling takes half, and so does having stood up."""
        is_slow = self.half_speed | self.has_stood_up | self.has_condition("prone")
        speed = engine.higher(speed - 5 * self.exhaustion, 0)
        return engine.either(self.has_condition(*CANNOT_MOVE), 0, engine.either(is_slow, speed // 2, speed))

    def can_as_its_extra(self, move: str) -> bool:
        return self.nimble | (move == "disengage" and self.nimble_escape)

    def is_held_by_another_than(self, other: engine.Creature) -> bool:
        return self.has_condition("grappled") and not self.bears(Brings(("grappled",)), other.identity)

    @property
    def provokes(self) -> bool:
        return engine.is_false(self.disengaged)

    def natural_features(self) -> Mapping[str, Mapping[str, Any]]:
        return dict(shorthand_features.of_stats(self))

    def features_for_a_change(self, key: str) -> Mapping[str, Mapping[str, Any]]:
        return dict(shorthand_features.of_changes(self, key))

    def has_word(self, word: str) -> bool:
        if word == "raging":
            return self.bears(_is_a_rage)
        return self.has_condition(word) if word in CONDITIONS else super().has_word(word)

    def meets(self, word: str, used: Any, other: engine.Creature | None) -> bool | None:
        return shorthand_features.meets(self, word, other)

    def one_in_a_turn(self, counter: str) -> str | None:
        return "slot" if counter.endswith("_slots") else None

    def can_be_barred(self, name: str) -> bool:
        """Every other caster is spared the question, which would slow its odds."""
        if self.silenced is not True and self.roster_actions.keys().isdisjoint(("rage", "wild shape")):
            return False
        usable: Any = self.attacks.get(name) or self.roster_actions.get(name) or self.held_features.get(name)
        return usable is not None and usable.is_a_casting

    def is_barred(self, name: str) -> bool:
        return self.silenced

    def is_always_changed_by(self, effect: engine.Effect) -> bool:
        """A spell that is already on it works, although it can cast none of that name."""
        return effect.always_holds

    def health(self) -> tuple[int, int, int]:
        """As for any system, but quicker: simulations ask after every attack."""
        return (self.hp, self.full_hp, self.full_hp // 2) if self.has("hp") else super().health()

    def gauges(self) -> dict[str, tuple[int, int]]:
        return {"hp": (self.hp, self.full_hp)} if self.has("hp") else {}

    def ignores(self, effect: Any) -> bool:
        if not effect.conditions:
            return False
        if effect.conditions <= self.immune or (effect.unless_immune_to and effect.unless_immune_to in self.immune):
            return True
        return effect.conditions <= self.immune | {"poisoned"} and self.has_condition("petrified")

    @classmethod
    def from_older_store(cls, packed: Mapping[str, Any]) -> Mapping[str, Any]:
        return {name: value for name, value in packed.items() if name != "first_hit_used"}

    def settle(self, given: Mapping[str, Any]) -> Self:
        if self.hit_dice is not None and not self.hit_dice.plain:
            raise FieldError(f"{self.hit_dice} does not say which dice. Write them as 5d10, or 3d10+2d6.", (HIT_DICE,))
        creature = self._with_stats_as_counters(given)
        if "exhaustion" in self.immune:
            creature = creature.but(exhaustion=0)
        if given.get("hp"):  # Setting hit points brings it round, unless the same change says otherwise.
            cleared = {"successes": 0, "failures": 0, "stable": False, "knocked_out": False, "dead": False}
            creature = creature.but(**{name: value for name, value in cleared.items() if name not in given})
        if creature.drained and self.has("hp"):
            creature = creature.but(drained=min(creature.drained, creature.max_hp))
            creature = creature.but(hp=min(creature.hp, creature.full_hp), dead=creature.dead or not creature.full_hp)
        if creature.successes == DEATH_SAVES or given.get("stable"):
            creature = creature.but(successes=0, failures=0, stable=True)
        fatal = creature.exhaustion == FATAL_EXHAUSTION or creature.failures == DEATH_SAVES
        return creature.but(dead=True) if fatal or (self.has("hp") and not self.hp and self.dies_at_zero) else creature

    def _with_stats_as_counters(self, given: Mapping[str, Any]) -> Self:
        amounts = self._stats_as_counters()
        counters = {name: most for name, most in self.counters.items() if name not in amounts.keys() & given.keys()}
        return self.but(counters=counters | {name: most for name, most in amounts.items() if most})

    def _stats_as_counters(self) -> dict[str, int]:
        """A monster's hit dice would only clutter the tracker."""
        hit_dice = self.hit_dice.count if self.hit_dice and (self.is_character or self.cr is None) else 0
        return {LEGENDARY_RESISTANCE: self.legendary_resistance, HIT_DICE: hit_dice}

    def to_dict(self, *, defaults: bool = True) -> dict[str, Any]:
        """Without the counters that only repeat stats."""
        repeated = self._stats_as_counters()
        counters = {name: most for name, most in self.counters.items() if not repeated.get(name)}
        return engine.Creature.to_dict(self.but(counters=counters), defaults=defaults)

    def afflictions(self) -> list[str]:
        if self.dead:
            return ["dead"]
        words = {
            f"{self.temp_hp} temporary hp": self.temp_hp,
            f"{self.drained} drained": self.drained,
            "unconscious": self.is_down,
            "stable": self.stable,
            count(self.successes, "passed death save"): self.successes,
            count(self.failures, "failed death save"): self.failures,
            f"exhaustion {self.exhaustion}": self.exhaustion,
            "not regenerating": self.regeneration_stopped,
        }
        return [word for word, applies in words.items() if applies]

    def obvious(self) -> list[str]:
        return [word for word in self.afflictions() if word in ("dead", "unconscious")]

    def tracks(self) -> dict[str, tuple[int, int]]:
        shown = {"successes": self.is_dying, "failures": self.is_dying, "exhaustion": self.exhaustion}
        return {name: track for name, track in super().tracks().items() if shown[name]}


def _is_a_rage(effect: engine.Effect) -> bool:
    return effect.name.rpartition("_")[2] == "rage"


def _acts_on_dropping(feature: engine.Effect) -> bool:
    return "dropping" in feature.when
