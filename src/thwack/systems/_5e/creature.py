"""A creature's stat block, and its state in a fight."""

import re
from collections.abc import Iterable, Mapping
from fractions import Fraction
from functools import partial
from typing import Any, Final, Self

from thwack import engine
from thwack.engine import Damage, DiceFormula, Flag, Formula, Ratio, SetOf, TableOf, Text, Whole, count, stat, state
from thwack.engine.rules.actions import Usable
from thwack.errors import FieldError
from thwack.systems._5e.conditions import CANNOT_MOVE, CONDITIONS, UNDONE_BY, WHEN_DOWN, bringing, having
from thwack.systems._5e.kinds import (
    ABILITY,
    AMOUNTS,
    DAMAGE,
    DAMAGE_TYPE,
    FEET,
    ROLL_KIND,
    SIZES,
    USUAL_SPEED,
    Defence,
    flag,
)

FATAL_EXHAUSTION = 6
DEATH_SAVES = 3

# These two stats are also counters, so that they are shown, spent and restored like any other.
LEGENDARY_RESISTANCE: Final = "legendary_resistance"
HIT_DICE: Final = "hit_dice"

TRAITS, FOR_EFFECTS = "Traits", "For effects"
_defense = partial(stat, group="Defenses", default=())
_trait = partial(stat, group=TRAITS, default=0)
_for_effects = partial(stat, group=FOR_EFFECTS, default=0)
_monster = partial(stat, group="Monster", default=None)
_for_rests = partial(stat, group="Rests", default=0)


class Creature(engine.Creature):
    ac: int = stat(Whole(0), "Armor class.", needed_by="5e.attack", spelled=("armor_class",))
    max_hp: int = stat(Whole(1), "Hit points when unhurt.", needed_by="5e.hit_points")

    saves: Mapping[str, int] = _defense(TableOf(ABILITY, Whole(), absent=0), "The whole bonus, or else 0.", default={})
    resists: frozenset[str] = _defense(SetOf(Defence()), "Damage that it halves.", spelled=("resistances",))
    vulnerable: frozenset[str] = _defense(SetOf(Defence()), "Damage that it doubles.", spelled=("vulnerabilities",))
    immune: frozenset[str] = _defense(
        SetOf(Defence(*CONDITIONS, "exhaustion")), "Damage and conditions that it ignores.", spelled=("immunities",)
    )

    speed: int = _trait(FEET, "How far it moves in a turn.", default=USUAL_SPEED)
    blindsight: int = _trait(FEET, "How far it sees while blinded, and sees the invisible.")
    truesight: int = _trait(FEET, "The same, and it sees through illusions.")
    d20: Formula = _trait(DiceFormula(), "Its d20, such as 1d20ro1 for one that rerolls a 1.", default="1d20")
    advantage_on: frozenset[str] = _trait(
        SetOf(ROLL_KIND), "Saves that it has advantage on, and initiative.", default=()
    )
    least_saves: Mapping[str, int] = _trait(TableOf(ABILITY, Whole(0)), "What a save cannot be below.", default={})
    rises_on: int = _trait(Whole(2, 20), "The lowest face of a death save that gives 1 hit point.", default=20)
    nimble_escape: bool = flag("Whether it can Disengage as a bonus action.", TRAITS)
    nimble: bool = flag("Whether it can Dash or Disengage as a bonus action.", TRAITS)
    disengaged: bool = flag("Whether its moves provoke no opportunity attack.", TRAITS)
    danger_sense: bool = flag("Advantage on Dexterity saves, unless it is incapacitated.", TRAITS)
    elusive: bool = flag("Whether attack rolls cannot have advantage on it.", TRAITS)
    regeneration: int = _trait(Whole(0), "Hit points regained as its turn starts.")
    regeneration_stopped_by: frozenset[str] = _trait(SetOf(DAMAGE_TYPE), "Damage that stops it for a turn.", default=())
    regenerates_at_zero: bool = flag("Whether it dies only once it fails to regenerate.", TRAITS)
    magic_resistance: bool = flag("Advantage on saves against magic.", TRAITS)
    evasion: bool = flag("Less damage from Dexterity saves.", TRAITS)
    pack_tactics: bool = flag("Advantage on attack rolls while it has an ally.", TRAITS)
    undead_fortitude: bool = flag("A save to stay at 1 hit point.", TRAITS)

    attack_rolls: Formula = _for_effects(DiceFormula(), "Added to its attack rolls.")
    save_rolls: Formula = _for_effects(DiceFormula(), "Added to its saves.")
    disadvantage_on: frozenset[str] = _for_effects(SetOf(ROLL_KIND), "Saves that it has disadvantage on.", default=())
    melee_damage: int = _for_effects(Whole(), "Added to the damage of its melee attacks.")
    hit_damage: Damage = _for_effects(DAMAGE, "Added to its attack rolls that hit.")
    cover: int = _for_effects(Whole(0, 5), "Added to its armor class and Dexterity saves.")
    magic_armor: int = _for_effects(Whole(0), "Armor that replaces worse, with its Dexterity added.")
    least_ac: int = _for_effects(Whole(0), "What its armor class cannot be below.")
    exposed: bool = flag("Whether attack rolls on it have advantage.", FOR_EFFECTS)
    reckless: bool = flag("Whether its attack rolls with Strength have advantage.", FOR_EFFECTS)
    blurred: bool = flag("Whether attack rolls on it have disadvantage.", FOR_EFFECTS)
    half_speed: bool = flag("Whether its speed is halved.", FOR_EFFECTS)
    dazed: bool = flag("Whether it has no bonus action, and either moves or acts.", FOR_EFFECTS)
    extra_attack: bool = flag("Whether it makes one more weapon attack in its turn.", FOR_EFFECTS)
    silenced: bool = flag("Whether it can cast no spells.", FOR_EFFECTS)
    no_reactions: bool = flag("Whether it can take no reactions.", FOR_EFFECTS)
    no_opportunity_attacks: bool = flag("Whether it lets foes walk away.", FOR_EFFECTS)
    no_healing: bool = flag("Whether it can regain no hit points.", FOR_EFFECTS)
    out_of_reach: bool = flag("Whether no attack touches it.", FOR_EFFECTS)

    level: int | None = stat(Whole(1, 20), "A character's level.", default=None, group="Character")
    cr: Fraction | None = _monster(Ratio(), "A monster's challenge rating.", spelled=("challenge",))
    xp: int | None = _monster(Whole(0), "What it is worth. Without it, its `cr` says.")
    type: str | None = _monster(Text(), "Such as dragon or undead.")
    size: str | None = _monster(Text(), "Such as medium or huge.")
    legendary_resistance: int = _monster(Whole(0, 100), "Failed saves that it can make succeed, each day.", default=0)

    hit_dice: Formula | None = _for_rests(DiceFormula(), "For short rests, such as 5d10.", default=None)
    con_modifier: int = _for_rests(Whole(-5, 20), "Added to each hit die that it spends.")
    short_rest_one: frozenset[str] = _for_rests(SetOf(Text()), "What a short rest gives one use back to.", default=())
    short_rest_gives: Mapping[str, int] = _for_rests(AMOUNTS, "What it gives back of each counter.", default={})
    recovery: Mapping[str, int] = _for_rests(AMOUNTS, "The same, for one short rest in a day.", default={})
    slot_recovery: int = _for_rests(Whole(0, 100), "Levels of spell slot that this rest gives back.")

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
    has_recovered: bool = state(Flag(), "It has had its `recovery` today.", default=False)

    @property
    def full_hp(self) -> int:
        return engine.higher(self.max_hp - self.drained, 0)

    def own(self, stat: str) -> int:
        """As it is without its effects."""
        own: int | None = self.stored_stats.get(stat)
        return getattr(self, stat) if own is None else own

    @property
    def warded_ac(self) -> int:
        gain = engine.higher(self.magic_armor + self.modifier("dex") - self.own("ac"), 0)
        return engine.higher(self.ac + engine.either(self.magic_armor > 0, gain, 0), self.least_ac)

    def as_attacked(self, stat: str) -> object:
        return self.warded_ac + self.cover if stat == "ac" else super().as_attacked(stat)

    def modifier(self, ability: str) -> int:
        """Without a character's `modifiers`, its save stands in."""
        modifiers: Mapping[str, int] = getattr(self, "modifiers", None) or self.saves
        return modifiers.get(ability, 0)

    def is_any_of(self, types: Iterable[str]) -> bool:
        """One with no `type` is a humanoid."""
        species = (getattr(self, "species", None) or "").casefold().replace(",", " ").split()
        own = (self.type or "humanoid").casefold()
        return any(re.search(rf"\b{re.escape(type)}s?\b", own) or type in species for type in types)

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
        return self.bears(bringing(*conditions)) is not False and self.bears(bringing(*conditions, immune=self.immune))

    @property
    def conditions(self) -> frozenset[str]:
        return frozenset(filter(self.has_condition, CONDITIONS))

    @property
    def loses_action(self) -> bool:
        return self.has_features and self._is_given(("incapacitated",))

    @property
    def can_react(self) -> bool:
        return super().can_react & engine.is_false(self.no_reactions)

    @engine.rule("5e.senses", "game")
    def senses(self, distance: int | None) -> bool:
        """Within its `blindsight` or `truesight`, a creature loses nothing by being blinded, and another gains nothing
        against it by being invisible or blurred. It makes an opportunity attack only on a creature that it can see.
        """
        return engine.higher(self.blindsight, self.truesight) >= engine.higher(1 if distance is None else distance, 1)

    def sees(self, other: "Creature", distance: int | None = None) -> bool:
        return self.senses(distance) | engine.is_false(self.has_condition("blinded") | other.has_condition("invisible"))

    def asks_about(self, word: str) -> bool:
        """Whether the `if` of one of its features has this word. If not, no rule need work that out."""
        ways = (feature.only_if for feature in self.held_features.values() if feature.only_if)
        return any(condition.name == word for way in ways for condition in way.conditions())

    def can_regain(self, key: str, most: int) -> int:
        return engine.higher(engine.lower(self.used_up.get(key, 0), most), 0)

    def movement(self, speed: int) -> int:
        """How much of a speed it can use now. Crawling takes half, and so does having stood up."""
        if self.own("fly") > self.own("speed"):  # What changes its speed changes its flying as much.
            speed = engine.either(self.bears(having("holds_still")), 0, self.fly + self.speed - self.own("speed"))
        is_slow = self.half_speed | self.has_stood_up | self.has_condition("prone")
        speed = engine.higher(speed - 5 * self.exhaustion, 0)
        return engine.either(self.has_condition(*CANNOT_MOVE), 0, engine.either(is_slow, speed // 2, speed))

    def can_as_its_extra(self, move: str) -> bool:
        return self.nimble | (move == "disengage" and self.nimble_escape)

    @property
    def moves_or_acts(self) -> bool:
        return self.dazed

    @property
    def provokes(self) -> bool:
        return engine.is_false(self.disengaged)

    def has_word(self, word: str) -> bool:
        return self.has_condition(word) if word in CONDITIONS else super().has_word(word)

    @engine.rule("5e.one_slot", "game")
    def one_in_a_turn(self, usable: Usable) -> str | None:
        """A creature spends at most one spell slot in a turn, and a quickened cantrip counts as one. A reaction on
        another's turn is in another turn. It has at most one action surge in a turn, whichever weapon that is with.
        """
        if any(counter.endswith("_slots") for counter in usable.spends) or usable.matches("quickened"):
            return "slot"
        return "action_surge" if "action_surge" in usable.spends else None

    def can_be_barred(self, name: str) -> bool:
        """Every other caster is spared the question, which would slow its odds."""
        actions: Iterable[Any] = self.roster_actions.values()
        if self.silenced is not True and not any("silences" in one.tags for one in actions):
            return False
        usable: Any = self.attacks.get(name) or self.roster_actions.get(name) or self.held_features.get(name)
        return usable is not None and usable.is_a_casting

    def is_barred(self, name: str) -> bool:
        return self.silenced

    def is_always_changed_by(self, effect: engine.Effect) -> bool:
        """A spell that is already on it works, although it can cast none of that name."""
        return effect.always_holds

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

    def changes_since(self, before: Self) -> list[str]:
        regenerating = {1: ["stops regenerating"], -1: ["will regenerate again"]}
        stopped = self.regeneration_stopped - before.regeneration_stopped
        return super().changes_since(before) + regenerating.get(stopped, [])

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
