"""The creatures, attacks, house rules and results of the Hero System Rules Supplement."""

from collections.abc import Mapping
from fractions import Fraction
from functools import lru_cache
from typing import Any, Self

from thwack import engine
from thwack.engine import (
    Choice,
    CreatureAction,
    Flag,
    Formula,
    Ratio,
    Table,
    Whole,
    end_effects,
    is_false,
    newly,
    rule,
    stat,
    state,
)
from thwack.errors import FieldError
from thwack.systems.hero.effects import Effect, holds_it

DEGREES = ("impressed", "hesitant", "awed", "cowed")


class House(engine.House):
    damage: str = stat(Choice("flat", "dice"), "Whether each damage class is 1 point or a d6.", default="flat")


class Creature(engine.Creature):
    ocv: int = stat(Whole(), "Offensive combat value.", default=0)
    dcv: int = stat(Whole(), "Defensive combat value.", default=0, on_card=True)
    omcv: int = stat(Whole(), "Offensive mental combat value.", default=0)
    dmcv: int = stat(Whole(), "Defensive mental combat value.", default=0)
    strength: int = stat(Whole(), "Strength, in damage classes.", default=0, spelled=("str",))
    pre: int = stat(Whole(), "Presence.", default=0)
    pd: int = stat(Whole(0), "Physical defence, including its resistant part.", default=0)
    ed: int = stat(Whole(0), "Energy defence, including its resistant part.", default=0)
    resistant_pd: int = stat(Whole(0), "The resistant part of `pd`.", default=0, spelled=("rpd",))
    resistant_ed: int = stat(Whole(0), "The resistant part of `ed`.", default=0, spelled=("red",))
    md: int = stat(Whole(0), "Mental defence.", default=0)
    knockback_resistance: int = stat(Whole(), "Added to the knockback target number.", default=0)
    breakout: int = stat(Whole(), "Its bonus on breakout rolls.", default=0)
    rec: int = stat(Whole(0), "Recovery: the STUN that it regains as an action.", default=0)
    max_stun: int = stat(Whole(1), "Full STUN.")
    max_body: int = stat(Whole(1), "Full BODY.")
    mental_threshold: int = stat(Whole(), "The damage that affects its mind.", needed_by="hero.mental")
    con: int | None = stat(Whole(0), "A hit for more STUN than this stuns it.", default=None)
    braced: bool = stat(Flag(), "Whether it is braced against knockback.", default=False)
    clinging: bool = stat(Flag(), "Whether it braces as a free action.", default=False)

    stun: int = state(Whole(), "STUN left.", out_of="max_stun", needed_by="hero.normal")
    body: int = state(Whole(), "BODY left.", out_of="max_body", needed_by="hero.normal")
    stunned: bool = state(Flag(), "Whether it will lose its next turn.", default=False)
    breakout_tn: int = state(Whole(0), "What it must roll to break free; 0 when it is free.", default=0)
    dead: bool = state(Flag(), "Whether it is dead.", default=False)
    blocks_made: int = state(Whole(0), "Since it began blocking.", default=0, internal=True, bookkeeping=True)
    bracing: bool = state(Flag(), "Whether it has braced on a field.", default=False, internal=True, bookkeeping=True)
    has_moved: bool = state(Flag(), "From where it was `braced`.", default=False, internal=True, bookkeeping=True)

    @property
    def out(self) -> bool:
        return (self.has("stun") and self.stun <= 0) | (self.has("body") and self.body <= 0) | self.dead

    @property
    def loses_action(self) -> bool:
        return self.stunned

    @rule("hero.recovery", "game", rulings="A rest also ends being stunned or affected.")
    def natural_actions(self) -> Mapping[str, CreatureAction]:
        """A creature with `rec` has the action `recovery`, which gives it back that much STUN. Any rest restores all
        STUN, and none restores BODY.
        """
        return _recovery(int(self.rec)) if self.rec else {}

    @property
    def is_braced(self) -> bool:
        return self.bracing | (self.braced & is_false(self.has_moved))

    def edit(self, given: object) -> Self:
        """Setting `breakout_tn` to 0 frees it."""
        edited = super().edit(given)
        return end_effects(Table(), edited, holds_it) if self.breakout_tn and not edited.breakout_tn else edited

    def natural_features(self) -> Mapping[str, Mapping[str, Any]]:
        """Anyone may dodge or block, so it is enough for its tactics to name them."""
        named = {text.casefold().partition(" if ")[0].strip() for text in self.tactics or ()}
        return {name: {} for name in ("dodge", "block") if name in named and name not in self.usable()}

    def losing(self, *, stun: int = 0, body: int = 0) -> Self:
        after = self.but(stun=self.stun - stun, body=self.body - body)
        return after.but(dead=self.dead | after.body_destroyed)

    @property
    def body_destroyed(self) -> bool:
        return self.has("body") and self.body <= -self.max_body

    def settle(self, given: Mapping[str, Any]) -> Self:
        settled = self._settle_defence("pd", given)._settle_defence("ed", given)
        return settled.but(dead=self.dead or self.body_destroyed)

    def _settle_defence(self, total: str, given: Mapping[str, Any]) -> Self:
        """A defence includes its resistant part, so the one that was not given moves to fit the one that was."""
        part = f"resistant_{total}"
        if getattr(self, part) <= getattr(self, total):
            return self
        if part in given and total in given:
            problem = f"{given[part]} is above {total}, which is {given[total]} and must include its resistant part."
            raise FieldError(problem, (part,))
        return self.but(**{total: given[part]} if part in given else {part: getattr(self, total)})

    def changes_since(self, before: Self) -> list[str]:
        return super().changes_since(before) + ["braces"] * newly(self.bracing, was=before.bracing)

    @property
    def present_dcv(self) -> int:
        is_halved = self.bears("prone") | self.bears("awed")
        return engine.either(is_halved, engine.lower((self.dcv + 1) // 2, self.dcv), self.dcv)

    def as_attacked(self, stat: str) -> object:
        return self.present_dcv

    def afflictions(self) -> list[str]:
        affected = [f"affected (breakout TN {self.breakout_tn})"] if self.breakout_tn else []
        return affected + super().afflictions()

    def blanks(self) -> set[str]:
        return super().blanks() - {"mental_threshold"}


@lru_cache(maxsize=64)
def _recovery(rec: int) -> Mapping[str, CreatureAction]:
    return {"recovery": CreatureAction(name="recovery", heal=Formula(flat=rec), on="self")}


class Attack(engine.Attack):
    kind: str = stat(Choice("normal", "killing", "mental", "presence"), "What it does.", default="normal")
    dc: int = stat(Whole(0), "Its damage classes.", needed_by="hero.damage")
    energy: bool = stat(Flag(), "Whether `ed` resists it, and not `pd`.", default=False)
    advantages: Fraction | None = stat(
        Ratio(), "The total of its advantages. If left out, 1/2 each for killing and armor piercing.", default=None
    )
    added_dc: int = stat(Whole(), "Damage classes from other sources.", default=0)
    adds_strength: bool = stat(Flag(), "Whether Strength adds damage classes.", default=False)
    armor_piercing: bool = stat(Flag(), "Whether it halves defences.", default=False, spelled=("ap",))
    knockback: bool = stat(Flag(), "Whether it does knockback.", default=True)
    bonus: int = stat(Whole(), "Added to the roll: to hit, or the interaction skill.", default=0)
    effect: int = stat(Whole(0, 3), "The level of effect that a mental power aims for.", default=0)
    threshold_modifier: int = stat(Whole(), "Added to the target's mental threshold.", default=0)

    @property
    def total_advantages(self) -> Fraction:
        if self.advantages is not None:
            return self.advantages
        return Fraction((self.kind == "killing") + bool(self.armor_piercing), 2)

    @property
    def is_melee(self) -> bool:
        return self.reach is not None or (self.adds_strength and self.range is None and self.shape is None)

    def chosen_each_time(self) -> dict[str, list[Any]]:
        return {"effect": [0, 1, 2, 3]} if self.kind == "mental" else {}

    def does_harm(self) -> bool:
        return self.kind in ("normal", "killing")

    def is_played_by_hand(self) -> bool:
        return self.kind == "mental" and not self.inflicts

    def effects_left(self, defined: Mapping[str, Any]) -> list[Any]:
        if self.kind == "presence" and not self.inflicts:
            return [defined[name] for name in DEGREES]
        return super().effects_left(defined) + [defined["prone"]] * (self.does_harm() and self.knockback)

    def as_inflicted(self, effect: Effect) -> Effect:
        if self.does_harm() or effect.until_breakout:
            return effect
        return effect.but(until_breakout=True, adjustments={"until_breakout": True})

    def blanks(self) -> set[str]:
        return super().blanks() - ({"dc"} if self.kind == "presence" else set())


class Outcome(engine.Outcome):
    shrugged_off: bool = False
    """Whether a mental or presence attack hit, and yet has no hold on its target."""

    total_dc: int = stat(Whole(), "The attack's damage classes in all.", default=0)
    body_damage: int = stat(Whole(0), "BODY dealt; `damage` is STUN, or mental or presence damage.", default=0)
    knockback: int = stat(Whole(0), "Metres that the target is knocked back.", default=0)
    knocked_down: bool = stat(Flag(), "Whether it is knocked down.", default=False)
    affected: bool = stat(Flag(), "Whether a mental or presence attack took hold.", default=False)
    degree: int = stat(Whole(0, 4), "A presence attack's degree of effect.", default=0)
    broke_free: bool = stat(Flag(), "Whether the target broke out at once.", default=False)

    def verdict(self) -> str:
        is_on_its_mind = self.affected or self.shrugged_off
        return f"Hit: {self.damage} against its mind" if is_on_its_mind else super().verdict()

    def leaves_its_effect(self) -> bool:
        return self.hit & is_false(self.shrugged_off)

    def chances(self, before: Creature) -> dict[str, bool]:
        return {
            "body_damage": self.body_damage > 0,
            "stunned": newly(self.target.stunned, was=before.stunned),
            "knocked_down": self.knocked_down,
            "knocked_back": self.knockback > 0,
            "affected": self.affected,
            "broke_free": self.broke_free,
            "still_affected": self.affected & is_false(self.broke_free),
            **{name: self.degree == degree for degree, name in enumerate(DEGREES, 1)},
            "dead": newly(self.target.dead, was=before.dead),
        }

    def effects(self) -> list[str]:
        happened = {
            f"knocked back {self.knockback} m" if self.knockback else "knocked down": self.knocked_down,
            DEGREES[self.degree - 1] if self.degree else "affected": self.broke_free,
            "breaks free at once": self.broke_free,
        }
        return [words for words, did in happened.items() if did]
