"""The creatures, attacks, house rules and results of Rise."""

import re
from collections.abc import Iterable, Mapping
from functools import reduce
from typing import Any, Self

from thwack import engine
from thwack.engine import (
    Choice,
    DiceFormula,
    EffectName,
    Flag,
    Formula,
    ListOf,
    SetOf,
    TableOf,
    Whole,
    Word,
    count,
    derived,
    newly,
    stat,
    state,
    take_types_off,
)
from thwack.engine.fields.names import fold
from thwack.errors import FieldError, inside
from thwack.systems.rise.vital_table import LASTING, ROUNDS_TO_LIVE, VitalEffects

SQUARE = 5
DEFENSES = Choice("armor", "brawn", "fortitude", "reflex", "mental")
TAG = Word("heavy", "versatile_grip", "keen", "impact", spelled={"versatile": "versatile_grip"})
WRITTEN_POWER = re.compile(
    r"(?:^|\+|\bplus)\s?(?:(?P<half>half|1/2|½)\s)?(?:(?:your|its|full)\s){0,2}(?:(?P<sort>magical|mundane)\s)?power\b",
    re.IGNORECASE,
)


class Defenses(Choice):
    def __init__(self) -> None:
        super().__init__(*DEFENSES.choices)
        self.description += ", or a list of several"

    def restore(self, dumped: Any) -> Any:
        return self.parse(dumped)

    def parse(self, raw: object) -> Any:
        listed = re.sub(r"(?i),? and | ?[&/+] ?", ",", raw) if isinstance(raw, str) else raw
        if not (names := ListOf(DEFENSES).parse(listed)):
            raise self.refuse(raw)
        return tuple(sorted(set(names)))

    def dump(self, value: tuple[str, ...]) -> object:
        return list(value) if value[1:] else value[0]

    def schema(self) -> dict[str, Any]:
        return {"anyOf": [DEFENSES.schema(), ListOf(DEFENSES).schema()]}


class Effect(engine.Effect):
    condition: bool = stat(Flag(), "Whether it is a condition, which any rest removes.", default=False)


class House(engine.House):
    multiply: str = stat(
        Choice("total", "dice"),
        "Whether a multiplier multiplies the total or rolls more dice.",
        default="total",
    )


class Creature(engine.Creature):
    accuracy: int = stat(Whole(), "Added to its attack rolls.", default=0)
    mundane_power: int = stat(Whole(), "Its power with mundane abilities.", default=0)
    magical_power: int = stat(Whole(), "Its power with magical abilities.", default=0)
    extra_damage: Formula = stat(DiceFormula(), "Extra damage on all its attacks, as when empowered.", default=0)
    max_hp: int = stat(Whole(1), "Full hit points.")
    defenses: Mapping[str, int] = stat(
        TableOf(DEFENSES, Whole()), "What an attack must reach.", default={}, on_card=True
    )
    hardness: int = stat(Whole(0), "Comes off each instance of damage.", default=0)
    injury_point: int | None = stat(
        Whole(0), "With this many hit points or fewer it is injured.", default=None, spelled=("ip",)
    )
    damage_penalty: int = stat(Whole(0), "Comes off the damage of each of its attacks.", default=0)
    concealed: bool = stat(Flag(), "Whether one attack in five misses it. The effect does the same.", default=False)
    immune: frozenset[str] = stat(SetOf(TAG), "Tags of attacks that do nothing to it.", default=())
    vulnerable: frozenset[str] = stat(SetOf(TAG), "Tags of attacks against which its defenses are lower.", default=())

    hp: int = state(Whole(), "Hit points left.", out_of="max_hp", needed_by="rise.minimum")
    pending_damage: int = state(Whole(0), "Repeated damage due at the end of its next turn.", default=0)
    pending_subdual: int = state(Whole(0), "How much of that is subdual.", default=0, internal=True)
    vital_wounds: int = state(Whole(0), "The vital wounds that it has.", default=0)
    vital_rolls: tuple[int, ...] = state(
        ListOf(Whole(-100, 10)), "The result of each vital roll, lowest first.", default=(), bookkeeping=True
    )

    @derived(Flag(), "Whether it is unconscious.")
    def unconscious(self) -> bool:
        return self.knocked_out | self.faint

    rounds_to_live: int = state(Whole(0), "Its turns until an untreated vital wound kills it; 0 for none.", default=0)
    dead: bool = state(Flag(), "Whether it is dead.", default=False)

    # What its vital rolls add up to. Odds and simulation follow these numbers, and not the list.
    vital_accuracy: int = state(Whole(0), "", default=0, internal=True, bookkeeping=True)
    vital_armor: int = state(Whole(0), "", default=0, internal=True, bookkeeping=True)
    vital_brawn: int = state(Whole(0), "", default=0, internal=True, bookkeeping=True)
    vital_fortitude: int = state(Whole(0), "", default=0, internal=True, bookkeeping=True)
    vital_reflex: int = state(Whole(0), "", default=0, internal=True, bookkeeping=True)
    vital_mental: int = state(Whole(0), "", default=0, internal=True, bookkeeping=True)
    vital_faints: int = state(Whole(0), "", default=0, internal=True, bookkeeping=True)
    knocked_out: bool = state(Flag(), "", default=False, internal=True)

    @property
    def injured(self) -> bool:
        return self.injury_point is not None and self.has("hp") and self.hp <= self.injury_point

    @property
    def faint(self) -> bool:
        """Whether a vital roll of 1 keeps it unconscious."""
        return self.injury_point is not None and self.injured & (self.vital_faints > 0)

    @property
    def out(self) -> bool:
        defeated = not self.is_character and self.has("hp") and self.hp <= 0
        return defeated | self.unconscious | self.dead

    @property
    def has_cover(self) -> bool:
        return self.bears("cover") | self.bears("improved_cover")

    def defense(self, name: str) -> int:
        if name not in self.defenses:
            raise self.lacks(f"defenses.{name}", "rise.attack")
        return self.defenses[name]

    def as_attacked(self, stat: str) -> object:
        return {name: value - self.vital_penalty(name) for name, value in self.defenses.items()}

    def vital_penalty(self, name: str) -> int:
        """To its `accuracy`, or to a defense."""
        if not (self.is_character or self.vital_wounds):  # So odds against a monster need not follow the penalties.
            return 0
        penalty: int = getattr(self, f"vital_{name}")
        return penalty

    def with_vital_rolls(self, results: Iterable[int]) -> Self:
        """With the lasting effects of these rolls and no others. It wakes if none is lethal."""
        rolls = tuple(sorted(results))
        effects = reduce(VitalEffects.with_roll, rolls, VitalEffects())
        return self.but(
            vital_rolls=rolls,
            knocked_out=bool(effects.lethal and not effects.fatal),
            rounds_to_live=self.rounds_to_live if effects.lethal else 0,
            dead=self.dead or effects.fatal > 0,
            **{f"vital_{name}": getattr(effects, name) for name in LASTING},
        )

    def settle(self, given: Mapping[str, Any]) -> Self:
        settled, rolls = self, len(self.vital_rolls)
        if "vital_rolls" in given:
            if given.get("vital_wounds", rolls) < rolls:
                raise FieldError(f"There are {rolls} vital_rolls, and each is a vital wound.", ("vital_wounds",))
            settled = self.with_vital_rolls(self.vital_rolls).but(vital_wounds=given.get("vital_wounds", rolls))
            if settled.knocked_out and not self.knocked_out and "rounds_to_live" not in given:
                settled = settled.but(rounds_to_live=ROUNDS_TO_LIVE)
        elif self.vital_wounds < rolls:
            settled = self.with_vital_rolls(self.vital_rolls[rolls - self.vital_wounds :])
        if given.get("unconscious", settled.unconscious) == settled.unconscious:
            return settled
        if settled.faint:
            raise FieldError("A vital roll of 1 keeps it unconscious until it is no longer injured.", ("unconscious",))
        return settled.but(knocked_out=given["unconscious"])

    def afflictions(self) -> list[str]:
        results = f" (rolled {', '.join(map(str, self.vital_rolls))})" if self.vital_rolls else ""
        held = {
            f"{self.pending_damage} damage to come": self.pending_damage,
            "injured": self.injured and not self.dead,
            count(self.vital_wounds, "vital wound") + results: self.vital_wounds,
            "unconscious": self.unconscious and not self.dead,
            f"{count(self.rounds_to_live, 'round')} to live": self.rounds_to_live and not self.dead,
            "dead": self.dead,
        }
        return [words for words, holds in held.items() if holds]


class Attack(engine.Attack):
    damage: Formula = stat(
        DiceFormula(),
        "The weapon's or ability's damage, such as `1d8` or `1d6 damage + half power`. A type after it is a tag.",
        needed_by="rise.strike",
    )
    accuracy: int = stat(Whole(), "Added to the creature's accuracy.", default=0)
    against: tuple[str, ...] = stat(Defenses(), "The defense that it must reach, or all of several.", default="armor")
    magical: bool = stat(Flag(), "Whether it uses magical power.", default=False)
    power: str = stat(Choice("strike", "none", "half", "full"), "How much power it adds.", default="strike")
    tags: frozenset[str] = stat(
        SetOf(TAG),
        "`heavy`, `versatile_grip`, `keen` and `impact` have rules. Others matter to a target that is `immune`"
        " or `vulnerable`.",
        default=(),
    )
    hands: int | None = stat(Whole(0, 8), "Hands on the weapon: 2 if it is `heavy`, and otherwise 1.", default=None)
    weapon_multiplier: int = stat(Whole(0), "Multiplies the weapon's dice alone.", default=1)
    extra: Formula = stat(DiceFormula(), "Its own extra damage.", default=0)
    extra_multiplier: int = stat(Whole(0), "Multiplies extra damage alone.", default=1)
    multiplier: int = stat(Whole(0), "Multiplies all of the damage.", default=1)
    half_on_miss: bool = stat(Flag(), "Whether a miss deals half damage.", default=False)
    repeats: bool = stat(Flag(), "Whether a hit deals its damage again a turn later.", default=False)
    indirect: bool = stat(Flag(), "Whether it is a condition, a poison or the like.", default=False)
    subdual: bool = stat(Flag(), "Whether it deals half damage and no vital wounds.", default=False)
    on_injury: str | None = stat(EffectName(), "Put on a target that it damages and leaves injured.", default=None)

    @property
    def in_two_hands(self) -> bool:
        return "heavy" in self.tags if self.hands is None else self.hands >= 2

    @property
    def is_melee(self) -> bool:
        return self.reach is not None or (self.power == "strike" and super().is_melee)

    @property
    def is_projectile(self) -> bool:
        return "projectile" in self.tags or (self.power == "strike" and not self.is_melee and "thrown" not in self.tags)

    def chosen_each_time(self) -> dict[str, list[Any]]:
        return {"hands": [1, 2] if self.tags & {"heavy", "versatile_grip"} else [], "subdual": [True, False]}

    def settle(self, given: Mapping[str, Any]) -> Self:
        if len(self.range or ()) > 2:
            raise FieldError("It has two bands at most, such as 90/270.", ("range",))
        return self

    def edit(self, given: object) -> Self:
        table, types = take_types_off(_take_power_off(given), TAG)
        edited = super().edit(table)
        return edited.but(tags=edited.tags.union(types))


def _take_power_off(given: object) -> object:
    """An attack's table, with the `+ half power` that is written in its damage moved to fields of its own."""
    if not isinstance(given, Mapping):
        return given
    keys = {fold(key): key for key in given}
    damage = given.get(keys.get("damage"))
    if not isinstance(damage, str) or not (written := WRITTEN_POWER.search(damage)):
        return given
    stated: dict[str, object] = {"power": "half" if written["half"] else "full"}
    if written["sort"]:
        stated["magical"] = written["sort"].lower() == "magical"
    for name, value in stated.items():
        with inside(name):
            if name in keys and Attack.fields[name].kind.parse(given[keys[name]]) != value:
                raise FieldError(f"The damage already says {written[0].strip()!r}. Leave one of them out.")
    rest = (damage[: written.start()] + damage[written.end() :]).strip(" .+") or "0"
    return {**given, **{keys.get(name, name): value for name, value in (stated | {"damage": rest}).items()}}


class Outcome(engine.Outcome):
    is_immune: bool = False

    multiple: int = stat(Whole(0), "0 on a miss, 1 on a hit, and 2 or more on a critical.", default=0)
    stamina_lost: int = stat(Whole(0), "What a subdual attack costs the target in place of vital wounds.", default=0)

    def verdict(self) -> str:
        return "Immune" if self.is_immune else super().verdict()

    def effects(self) -> list[str]:
        return [f"loses {self.stamina_lost} stamina"] if self.stamina_lost else []

    def chances(self, before: Creature) -> dict[str, bool]:
        return {
            "double_damage": self.multiple == 2,
            "triple_damage_or_more": self.multiple >= 3,
            "damage_on_a_miss": (self.multiple == 0) & (self.damage > 0),
            "damage_to_come": self.target.pending_damage > before.pending_damage,
            "injury": self.target.injured & (self.damage > 0),
            "vital_wound": self.target.vital_wounds > before.vital_wounds,
            "dead": newly(self.target.dead, was=before.dead),
        }
