"""The creatures, attacks, house rules and results of Elemental D6."""

from collections.abc import Container, Iterable, Mapping
from functools import reduce
from operator import or_
from typing import Any, Self

from thwack import engine
from thwack.engine import (
    Choice,
    DiceFormula,
    Die,
    Flag,
    Formula,
    SetOf,
    Table,
    TableOf,
    Text,
    Whole,
    derived,
    is_false,
    newly,
    rule,
    spoken,
    stat,
    state,
    take_types_off,
)
from thwack.engine.fields.names import fold
from thwack.errors import FieldError
from thwack.systems.elemental.rolls import OPEN_CHAKRA, healing_talent

D6 = Die(6)
DAMAGE_TYPE = Choice(
    "bludgeoning",
    "burning",
    "piercing",
    "slashing",
    "electricity",
    "ki",
    "cold",
    spelled={"fire": "burning", "heat": "burning", "lightning": "electricity", "frost": "cold", "ice": "cold"},
)
CHAKRAS = ("root", "sacral", "solar_plexus", "heart", "throat", "third_eye", "crown")
INFLICTED = ("burned", "disoriented", "ki_blocked", "staggered")
CONDITIONS = tuple(sorted((*INFLICTED, "bleeding", "bloodied", "dead", "dying", "unconscious")))
NEVER_SILENCED = {"max_hp", "healing", "speed", "fly"}
"""Stats that are read between attacks, where the turn does not ask whether a keystone works."""
FOR_A_ROUND, LASTING = 1, 2
"""How long an inflicted condition holds. A creature that does not have it has 0."""


def chakra_bits(chakras: Iterable[str]) -> int:
    return sum(2 ** CHAKRAS.index(chakra) for chakra in chakras)


ALL_CHAKRAS = chakra_bits(CHAKRAS)


def _how_long(lasting: Container[str], expiring: Container[str]) -> dict[str, int]:
    return {name: FOR_A_ROUND if name in expiring else LASTING * (name in lasting) for name in INFLICTED}


def _inflicted_condition() -> Any:
    return state(Whole(0, LASTING), "", default=0, internal=True, bookkeeping=True)


class D6Formula(DiceFormula):
    description = "d6s and a flat part, such as 4d6+2"

    def parse(self, raw: object) -> Formula:
        formula = super().parse(raw)
        if formula.plain is None or any(sides != 6 for _, sides in formula.plain):
            raise self.refuse(raw)
        return formula


class House(engine.House):
    reroll_ones: str = stat(
        Choice("once", "always"),
        "How often a critical's damage die that shows 1 is rerolled.",
        default="once",
    )


class Creature(engine.Creature):
    max_hp: int = stat(Whole(1), "Full hit points.", needed_by="elemental.dying")
    defense: Formula = stat(D6Formula(), "Its defensive formula.", needed_by="elemental.hit", on_card=True)
    keystones: Mapping[str, str] = stat(
        TableOf(Choice(*CHAKRAS), Text()),
        "The attack, action, feature, effect or label bound to each chakra.",
        default={},
    )
    healing: Formula = stat(D6Formula(), "Its healing talent's formula.", needed_by="elemental.healing")
    hit_point_formula: Formula = stat(
        D6Formula(), "Its species' formula; a fight rolls `max_hp` from it.", needed_by="elemental.hit_points"
    )
    level: int = stat(Whole(1), "Its level, for rolling hit points.", default=1)

    @derived(Whole(), "`max_hp` less both kinds of damage. Give it in place of `lethal`.", out_of="max_hp")
    def hp(self) -> int:
        return self.max_hp - self.lethal - self.nonlethal

    lethal: int = state(Whole(0), "Lethal damage taken.", default=0)
    nonlethal: int = state(Whole(0), "Non-lethal damage taken.", default=0)
    bleed: int = state(Whole(0), "Lethal damage that it takes each turn.", default=0)
    burn: int = state(Whole(0), "Lethal damage that it takes if it moves while burned.", default=0, bookkeeping=True)
    burn_taken_in: int = state(Whole(0), "The round.", default=0, internal=True, bookkeeping=True)
    blocked_bits: int = state(Whole(0, ALL_CHAKRAS), "", default=0, internal=True, bookkeeping=True)

    @derived(SetOf(Choice(*CHAKRAS)), "Its blocked chakras.")
    def blocked_chakras(self) -> frozenset[str]:
        return frozenset(filter(self.is_blocked, CHAKRAS))

    segments_left: int = state(
        Whole(0), "Segments until a dying creature dies. A round has 3.", default=0, secret=True, bookkeeping=True
    )

    @derived(SetOf(Choice(*CONDITIONS)), "The conditions that hold. Some follow from its numbers.")
    def conditions(self) -> list[str]:
        return [name for name, holds in self._conditions().items() if holds]

    @derived(SetOf(Choice(*INFLICTED)), "The conditions that end with its next turn.")
    def expiring(self) -> frozenset[str]:
        return frozenset(name for name in INFLICTED if getattr(self, name) == FOR_A_ROUND)

    # Odds and simulation follow numbers more quickly than lists, and each only if a rule reads it.
    burned: int = _inflicted_condition()
    disoriented: int = _inflicted_condition()
    ki_blocked: int = _inflicted_condition()
    staggered: int = _inflicted_condition()
    dying: bool = state(Flag(), "", default=False, internal=True)
    dead: bool = state(Flag(), "", default=False, internal=True)

    @property
    def bloodied(self) -> bool:
        return self.has("max_hp") and 3 * self.hp < self.max_hp

    @property
    def spent(self) -> bool:
        """Whether non-lethal damage has helped to use up its hit points."""
        return self.has("max_hp") and (self.nonlethal > 0) & (self.hp <= 0)

    @property
    def out(self) -> bool:
        return self.dying | self.dead | self.spent | (self.has("max_hp") and self.lethal > self.max_hp)

    @property
    def is_dying(self) -> bool:
        return self.dying

    def _conditions(self) -> dict[str, bool]:
        holding = {name: getattr(self, name) > 0 for name in INFLICTED} | {
            "bleeding": self.bleed > 0,
            "bloodied": self.bloodied,
            "dead": self.dead,
            "dying": self.dying,
            "ki_blocked": (self.ki_blocked > 0) | (self.blocked_bits == ALL_CHAKRAS),
            "unconscious": self.spent & is_false(self.dying | self.dead),
        }
        return {name: holding[name] for name in CONDITIONS}

    def has_word(self, word: str) -> bool:
        if word == "blocked_keystone":
            return reduce(or_, map(self.is_blocked, self.chakras_in_use()), False)
        return self._conditions()[word] | self.bears(word) if word in CONDITIONS else super().has_word(word)

    @property
    @rule("elemental.disoriented", "game")
    def moves_or_acts(self) -> bool:
        """On a field, a disoriented creature either moves or acts on its turn."""
        return self.has_word("disoriented")

    def is_blocked(self, chakra: str) -> bool:
        return self.blocked_bits // chakra_bits([chakra]) % 2 == 1

    def chakras_holding(self, name: str) -> list[str]:
        return [chakra for chakra, keystone in self.keystones.items() if fold(keystone) == fold(name)]

    def chakras_in_use(self) -> list[str]:
        """Those whose keystone is more than a label, with its attacks' first."""
        names = (*self.attacks, *self.roster_actions, "healing", *self.held_features, *self.effect_names(bool))
        return [chakra for name in names for chakra in self.chakras_holding(name)]

    def as_attacked(self, stat: str) -> object:
        features = (one for one in self.held_features.values() if one.always_holds and not self.is_barred(one.name))
        keystones = tuple((one, True) for one in features if not self.is_always_changed_by(one))
        defense = self.with_in_force(keystones).defense
        return f"{defense.count}d6{defense.flat:+}".removesuffix("+0")

    def can_be_barred(self, name: str) -> bool:
        return bool(self.chakras_holding(name))

    def is_always_changed_by(self, effect: engine.Effect) -> bool:
        changes = {*effect.set, *effect.add}
        is_never_silenced = effect.always_holds and bool(changes) and changes <= NEVER_SILENCED
        return is_never_silenced or super().is_always_changed_by(effect)

    @rule(
        "elemental.keystone",
        rulings="Being ki blocked stops every keystone. One that changes only `max_hp`, `healing`, `speed` or `fly` is"
        " not stopped: the game master takes it off.",
    )
    def is_barred(self, name: str) -> bool:
        """`keystones` binds one of a creature's attacks, actions, features or effects, or just a label, to a chakra. It
        does nothing while that chakra is blocked, or the creature is ki blocked. Such a creature has the action
        `open_chakra`, which Thwack weighs like any other, and always takes if it has no attack left to make.
        """
        chakras = self.chakras_holding(name)
        return bool(chakras) and reduce(or_, map(self.is_blocked, chakras), self.has_word("ki_blocked"))

    def natural_actions(self) -> Mapping[str, engine.CreatureAction]:
        healing = {"healing": healing_talent(self.healing)} if self.has("healing") else {}
        return healing | {OPEN_CHAKRA.name: OPEN_CHAKRA} if self.keystones else healing

    def natural_features(self) -> Mapping[str, Mapping[str, Any]]:
        if "counterattack" not in self.features:
            return {}
        attacks = sorted(self.attacks.values(), key=lambda attack: attack.cost != "reaction")
        return {"counterattack": {"does": [attack.name for attack in attacks[:1]]}}

    @classmethod
    def from_older_store(cls, packed: Mapping[str, Any]) -> Mapping[str, Any]:
        if "lasting" not in packed:
            return packed
        values = dict(packed)
        conditions = _how_long(values.pop("lasting"), values.pop("expiring"))
        return {"blocked_bits": chakra_bits(values.pop("blocked_chakras")), **values, **conditions}

    def opening(self, table: Table[Any], chakra: str) -> Self:
        table.explain("elemental.chakra", lambda: f"{self.name} opens its {spoken(chakra)} chakra: a standard action.")
        return self.but(blocked_bits=self.blocked_bits - chakra_bits([chakra]))

    def afflictions(self) -> list[str]:
        amounts = {"bleeding": self.bleed, "burned": self.burn}
        conditions = [f"{name} {amounts[name]}" if amounts.get(name) else spoken(name) for name in self.conditions]
        return conditions + [f"{spoken(chakra)} chakra blocked" for chakra in sorted(self.blocked_chakras)]

    def obvious(self) -> list[str]:
        return ["bloodied"] if self.bloodied else []

    def settle(self, given: Mapping[str, Any]) -> Self:
        blocked = self.but(blocked_bits=chakra_bits(given.get("blocked_chakras", self.blocked_chakras)))
        return blocked._settle_hit_points(given)._settle_conditions(given)

    def _settle_hit_points(self, given: Mapping[str, Any]) -> Self:
        if not self.has("max_hp"):
            if "hp" in given:
                return self.edit({"max_hp": given["hp"] + self.lethal + self.nonlethal})
            if (self.lethal or self.nonlethal) and not self.has("hit_point_formula"):
                raise FieldError("A creature that has taken damage needs it.", ("max_hp",))
            return self
        if "hp" not in given:
            return self
        lethal = self.max_hp - self.nonlethal - given["hp"]
        if lethal < 0 or given.get("lethal", lethal) != lethal:
            taken = f"{self.lethal} lethal and " if "lethal" in given else ""
            raise FieldError(
                f"{given['hp']} does not fit max_hp {self.max_hp} less {taken}{self.nonlethal} nonlethal damage.",
                ("hp",),
            )
        return self.but(lethal=lethal)

    def _settle_conditions(self, given: Mapping[str, Any]) -> Self:
        named: frozenset[str] = given.get("conditions", frozenset())
        lasting = frozenset(name for name in INFLICTED if getattr(self, name) == LASTING)
        expiring, dead = given.get("expiring", self.expiring), self.dead
        if "conditions" in given:
            by_chakras = {"ki_blocked"} if self.blocked_bits == ALL_CHAKRAS else set()
            lasting, dead = named.intersection(INFLICTED) - by_chakras, "dead" in named
            expiring = given.get("expiring", expiring & named)
        if given.get("burn"):
            lasting |= {"burned"}
        dying = self.has("max_hp") and not dead
        dying = dying and (self.lethal > self.max_hp or (self.segments_left > 0 and self.hp <= 0))
        if given.get("segments_left") and not dying:
            raise FieldError("Only a dying creature has segments left.", ("segments_left",))
        settled = self.but(
            **_how_long(lasting, expiring),
            burn=self.burn if "burned" in lasting | expiring else 0,
            dead=dead,
            dying=dying,
            segments_left=self.segments_left if dying else 0,
        )
        if unfounded := sorted(named.difference(settled.conditions)):
            raise FieldError(
                f"{unfounded[0]!r} follows from a creature's numbers, and these do not give it."
                " Set hp, nonlethal or bleed.",
                ("conditions",),
            )
        return settled

    def blanks(self) -> set[str]:
        rolled = {"max_hp"} if self.has("hit_point_formula") else set()
        return super().blanks() - {"healing", "hit_point_formula", *rolled}


class Attack(engine.Attack):
    offense: Formula = stat(D6Formula(), "The offensive formula.", needed_by="elemental.hit")
    damage: Formula = stat(D6Formula(), "The damage formula.", needed_by="elemental.damage")
    type: str = stat(
        DAMAGE_TYPE, "The damage type. Writing it after `damage` sets it.", needed_by="elemental.nonlethal"
    )
    nonlethal: bool = stat(Flag(), "Whether it is declared non-lethal.", default=False)
    chakra: str | None = stat(Choice(*CHAKRAS), "The chakra that a ki hit blocks.", default=None)
    advantage: bool = stat(Flag(), "Advantage on the hit roll.", default=False)
    disadvantage: bool = stat(Flag(), "Disadvantage on the hit roll.", default=False)

    @property
    def is_melee(self) -> bool:
        return self.reach is not None

    def chosen_each_time(self) -> dict[str, list[Any]]:
        own: dict[str, list[Any]] = {"chakra": list(CHAKRAS)} if self.matches("ki") else {"nonlethal": [True, False]}
        return super().chosen_each_time() | own

    def edit(self, given: object) -> Self:
        table, types = take_types_off(given, DAMAGE_TYPE)
        if not types:
            return super().edit(table)
        edited = self.but(type=types[0]).edit(table)
        if len(named := dict.fromkeys([*types, edited.type])) > 1:
            raise FieldError(f"An attack has one damage type, and this has {' and '.join(named)}.", ("damage",))
        return edited


class Outcome(engine.Outcome):
    def chances(self, before: Creature) -> dict[str, bool]:
        after: Creature = self.target
        inflicted = {name: getattr(after, name) > getattr(before, name) for name in INFLICTED}
        chakra_blocked = after.blocked_bits != before.blocked_bits
        return {
            "bloodied": newly(after.bloodied, was=before.bloodied),
            "bleeding": after.bleed > before.bleed,
            **inflicted,
            "ki_blocked": inflicted["ki_blocked"] | (chakra_blocked & (after.blocked_bits == ALL_CHAKRAS)),
            "chakra_blocked": chakra_blocked,
            "unconscious": newly(after.spent & is_false(after.dying), was=before.out),
            "dying": newly(after.dying, was=before.dying),
        }
