"""The creatures, attacks, house rules and results of Star Wars Sagas."""

from collections.abc import Mapping, Sequence
from typing import Any, Self

from thwack import engine
from thwack.engine import (
    Choice,
    DiceFormula,
    Flag,
    Formula,
    SetOf,
    TableOf,
    Text,
    Whole,
    Word,
    count,
    is_false,
    newly,
    stat,
    state,
    take_types_off,
)
from thwack.errors import FieldError, nearest

LAST_STEP = 11
FAILURES_THAT_KILL = 5
MELEE_KINDS = ("melee", "maneuver", "improvised", "unarmed")
RANGE_PENALTIES = (0, 2, 5, 10)
FATAL_INJURY = "Nothing Personel Kid"
USUAL_TYPES = ("bludgeoning", "energy", "piercing", "slashing")
DAMAGE_TYPE = Word(*USUAL_TYPES)


class Modifier(DiceFormula):
    """Most are plain numbers, and are written as such."""

    def dump(self, value: Formula) -> object:
        return str(value) if value.count else value.flat


class House(engine.House):
    heavy_injury: str = stat(
        Choice("critical", "always"), "Which damaging heavy hits cause an injury.", default="critical"
    )
    catastrophic_modifier: str = stat(
        Choice("half", "full"), "How much of catastrophic damage is added to the injury roll.", default="half"
    )
    stun_steps: str = stat(
        Choice("extra", "usual"),
        "Whether a stun hit's step for reaching the threshold adds to the usual steps, or counts only alone.",
        default="extra",
    )
    chosen_type: str = stat(
        Choice("bypasses", "resisted"),
        "Whether an attack's `only_type` passes resistance to that type.",
        default="bypasses",
    )
    injury_table: Mapping[int, str] = stat(
        TableOf(Whole(), Text()),
        "Each Devastating Injury's name, by the lowest total that gives it.",
        default={},
    )

    def injury_named(self, total: int) -> str | None:
        reached = [lowest for lowest in self.injury_table if lowest <= total]
        return self.injury_table[max(reached)] if reached else None


class Creature(engine.Creature):
    level: int = stat(Whole(0), "Heroic level.", default=0)
    strength: int = stat(Whole(), "Strength modifier.", default=0)
    max_hp: int = stat(Whole(1), "Full hit points.", needed_by="sagas.massive")
    defense: int = stat(Whole(), "What an attack roll must reach.", needed_by="sagas.attack")
    threshold: int = stat(Whole(1), "Damage threshold.", needed_by="sagas.threshold")
    endurance: int = stat(Whole(), "Bonus on Endurance checks.", default=0)
    use_the_force: int = stat(Whole(), "Bonus on Use the Force checks.", default=0)
    resistance: Mapping[str, int] = stat(
        TableOf(Word(*USUAL_TYPES, "all", spelled={"general": "all"}), Whole(0)),
        "Damage resistance by type. The key `all` (or `general`) is general resistance.",
        default={},
    )
    bypassed_by: frozenset[str] = stat(SetOf(DAMAGE_TYPE), "Types that ignore its general resistance.", default=())
    negates: frozenset[str] = stat(SetOf(DAMAGE_TYPE), "Types that it ignores entirely.", default=())
    criticals: str = stat(Choice("normal", "resistant", "immune"), "How it takes a critical hit.", default="normal")

    hp: int = state(Whole(), "Hit points left.", out_of="max_hp", needed_by="sagas.threshold")
    condition: int = state(Whole(0, LAST_STEP), "Steps down the condition track.", default=0)
    stun: int = state(Whole(0), "The stun damage tracker.", default=0)
    stunned: bool = state(Flag(), "Whether it is stunned.", default=False)
    stun_failures: int = state(Whole(0, 3), "Failed checks to shake off being stunned.", default=0)
    shield: int = state(Whole(0), "Shield rating.", default=0)
    apparel_hp: int = state(Whole(0), "Its apparel's hit points.", default=0, bookkeeping=True)
    injuries: int = state(Whole(0), "Devastating Injuries suffered.", default=0, bookkeeping=True)
    dead: bool = state(Flag(), "Whether it is dead.", default=False)
    death_successes: int = state(Whole(0), "A dying character's successful death saves.", default=0)
    death_failures: int = state(Whole(0), "A dying character's failed death saves.", default=0)
    times_dying: int = state(Whole(0), "Earlier times that it was dying, since its last long rest.", default=0)
    blocks: int = state(Whole(0), "Tries to block or deflect since its turn started.", default=0, internal=True)
    negating: bool = state(Flag(), "Whether it negates the energy of the hit under way.", default=False, internal=True)

    @property
    def dying(self) -> bool:
        return self.is_character and self.has("hp") and (self.hp <= 0) & is_false(self.dead)

    @property
    def out(self) -> bool:
        no_hit_points = self.has("hp") and self.hp <= 0
        return no_hit_points | (self.condition >= LAST_STEP) | (self.stun_failures >= 3) | self.dead

    @property
    def has_cover(self) -> bool:
        return self.bears("cover") | self.bears("improved_cover")

    @property
    def loses_action(self) -> bool:
        return self.stunned

    def settle(self, given: Mapping[str, Any]) -> Self:
        if given.get("death_failures", 0) >= FAILURES_THAT_KILL:
            return self.but(dead=given.get("dead", True))
        if given.get("hp", 0) > 0:
            return self.but(**{saves: given.get(saves, 0) for saves in ("death_successes", "death_failures")})
        return self

    @property
    def present_defense(self) -> int:
        return self.defense - self.condition

    def as_attacked(self, stat: str) -> object:
        return self.present_defense if stat == "defense" else super().as_attacked(stat)

    def afflictions(self) -> list[str]:
        dying = self.dying
        numbers = {
            f"condition {self.condition}": self.condition,
            f"{self.stun} stun": self.stun,
            count(self.stun_failures, "stun failure"): self.stun_failures,
            f"{self.injuries} {'injury' if self.injuries == 1 else 'injuries'}": self.injuries,
            "dying": dying,
            f"{count(self.death_successes, 'death save')} passed": dying and self.death_successes,
            f"{count(self.death_failures, 'death save')} failed": dying and self.death_failures,
        }
        return [words for words, number in numbers.items() if number] + super().afflictions()

    def summary(self) -> str:
        gear = {f", shield {self.shield}": self.shield, f", apparel {self.apparel_hp} hp": self.apparel_hp}
        return super().summary() + "".join(words for words, left in gear.items() if left and not self.out)

    def changes_since(self, before: Self) -> list[str]:
        steps = self.condition - before.condition
        direction = "down" if steps > 0 else "up"
        changes = {
            f"{before.dump('hp')} → {self.dump('hp')} hp": self.dump("hp") != before.dump("hp"),
            f"{before.stun} → {self.stun} stun": self.stun != before.stun,
            f"{before.shield} → {self.shield} shield": self.shield != before.shield,
            f"{count(abs(steps), 'step', spelled=True)} {direction} the track": steps,
            "injured": self.injuries > before.injuries,
            "stunned": self.stunned and not before.stunned,
            "dying": self.dying and not before.dying,
            f"death saves passed {before.death_successes} → {self.death_successes}": self.dying
            and self.death_successes != before.death_successes,
            f"death saves failed {before.death_failures} → {self.death_failures}": self.dying
            and self.death_failures != before.death_failures,
            "dead": self.dead and not before.dead,
        }
        return [words for words, changed in changes.items() if changed]


class Attack(engine.Attack):
    damage: Formula = stat(
        DiceFormula(), "The weapon's or power's damage. Its `types` may follow it.", needed_by="sagas.damage"
    )
    kind: str = stat(
        Choice("melee", "maneuver", "improvised", "thrown", "unarmed", "ranged", "force"),
        "Decides which modifiers are added to the damage.",
        default="melee",
    )
    bonus: int = stat(Whole(), "The whole attack bonus.", default=0)
    upgrade: int = stat(Whole(), "Weapon upgrade modifier to damage.", default=0)
    extra: Formula = stat(Modifier(), "Other damage, such as a sneak attack's. It is never multiplied.", default=0)
    grip: str = stat(
        Choice("normal", "double", "single"),
        "`double` is a one-handed weapon in two hands, and `single` a two-handed weapon in one.",
        default="normal",
    )
    special: str = stat(Choice("none", "heavy", "super", "ultimate"), "A special attack.", default="none")
    threat: int = stat(Whole(1, 21), "The lowest face that is a critical; 21 for none.", default=20)
    multiplier: int = stat(Whole(1), "What a critical multiplies the dice by.", default=2)
    types: frozenset[str] = stat(SetOf(DAMAGE_TYPE), "Its damage types, which share the damage equally.", default=())
    simultaneous: bool = stat(Flag(), "Whether it always deals all its types at once.", default=False)
    only_type: str | None = stat(DAMAGE_TYPE, "The one of its types to deal all the damage as.", default=None)
    stun_setting: str = stat(
        Choice("optional", "none", "only"), "Whether the weapon can, cannot or must stun.", default="optional"
    )
    stun: bool = stat(Flag(), "Whether the weapon is set to stun.", default=False)
    area: bool = stat(Flag(), "Whether it is an area attack, such as autofire. One with a `shape` is.", default=False)

    @property
    def stuns(self) -> bool:
        return self.stun or self.stun_setting == "only"

    @property
    def types_dealt(self) -> list[str]:
        return [self.only_type] if self.only_type else sorted(self.types) or ["untyped"]

    @property
    def is_melee(self) -> bool:
        return self.reach is not None or (self.range is None and self.kind in MELEE_KINDS and not self.area)

    def chosen_each_time(self) -> dict[str, list[Any]]:
        return {
            "special": ["none", "heavy", "super", "ultimate"],
            "grip": ["normal", "double", "single"] if self.kind in ("melee", "improvised") else [],
            "only_type": sorted(self.types) if len(self.types) > 1 and not self.simultaneous else [],
            "stun": [True, False] if self.stun_setting == "optional" else [],
        }

    def edit(self, given: object) -> Self:
        table, types = take_types_off(given, DAMAGE_TYPE)
        if not types:
            return super().edit(table)
        edited = self.but(types=frozenset(types) - {"stun"} or self.types).edit(table)
        return edited.but(types=edited.types.union(types)).settle({})

    def settle(self, given: Mapping[str, Any]) -> Self:
        if "stun" in self.types:  # It is printed like a type, but is a setting.
            return self.but(types=self.types - {"stun"}, stun=True).settle(given)
        if given.get("shape") and not self.area and "area" not in given:
            return self.but(area=True).settle(given)
        if len(self.range or ()) > len(RANGE_PENALTIES):
            raise FieldError("It has four bands at most, such as 20/40/60/80.", ("range",))
        if self.stun and self.stun_setting == "none":
            raise FieldError('This weapon has no stun setting: its stun_setting is "none".', ("stun",))
        if self.only_type and self.simultaneous:
            raise FieldError("A simultaneous weapon always deals all of its types.", ("only_type",))
        if self.only_type and self.only_type not in self.types:
            advice = nearest(self.only_type, sorted(self.types))
            raise FieldError(f"{self.only_type!r} is not among the attack's types. {advice}", ("only_type",))
        return self


class Outcome(engine.Outcome):
    severity: str = stat(
        Choice("none", "massive", "catastrophic", "fatal"),
        "The damage beside full hit points.",
        default="none",
    )
    injury_roll: int | None = stat(Whole(), "The injury roll with its modifier, if one was made.", default=None)

    def chances(self, before: Creature) -> dict[str, bool]:
        after: Creature = self.target
        return {
            "down_the_track": after.condition > before.condition,
            "stunned": newly(after.stunned, was=before.stunned),
            "massive": self.severity == "massive",
            "catastrophic": self.severity == "catastrophic",
            "fatal": self.severity == "fatal",
            "injury": after.injuries > before.injuries,
        }

    def remarks(self, house: House, faces: Mapping[str, Sequence[int]]) -> dict[str, Any]:
        if self.injury_roll is not None:
            return {"injury": house.injury_named(self.injury_roll)}
        return {"injury": FATAL_INJURY if self.severity == "fatal" else None}
