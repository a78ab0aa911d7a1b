"""What a roster can say about an effect or a feature."""

import re
from collections.abc import Mapping
from typing import Any, Self

from thwack import engine
from thwack.engine import (
    Choice,
    DiceFormula,
    EffectName,
    Flag,
    Formula,
    Record,
    RecordOf,
    SetOf,
    Whole,
    stat,
)
from thwack.systems._5e.conditions import CONDITIONS, Brings
from thwack.systems._5e.kinds import (
    DIFFICULTY_CLASS,
    Save,
    SaveAndDC,
)


def cures_field() -> Any:
    return stat(SetOf(Choice(*CONDITIONS)), "It ends the effects that bring these conditions.", default=())


_DETAILS = re.compile(r"_(until_(source_)?turn_|for_\d+_round|save_[a-z]{3}_\d|escape_\d|ends_on_|out_of_reach)")


class SpatOut(Record):
    """What makes a monster bring up whom it has swallowed."""

    damage: int = stat(Whole(1), "Dealt from inside, in one turn.", default=1)
    dc: int = stat(DIFFICULTY_CLASS, "Of its Constitution save.", default=10)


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
    cures: frozenset[str] = cures_field()
    spares_the_slot: bool = stat(Flag(), "Whether a spell that it `cancels` takes no slot.", default=False)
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
    def in_words(self) -> str:
        """A stat block's effect is named after all of its fields, and an explanation tells those by itself."""
        if not (details := _DETAILS.search(self.name)):
            return super().in_words
        words = self.name[: details.start()].split("_")
        return " and ".join(word for word in words if word in self.conditions) or " ".join(words)

    @property
    def keeps_from_source(self) -> bool:
        return "frightened" in self.conditions

    @property
    def moves_with_source(self) -> bool:
        """The swallowed do, and the banished do not."""
        return self.shuts_away and "restrained" in self.conditions

    @property
    def shuts_away(self) -> bool:
        return bool(self.set.get("out_of_reach"))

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
