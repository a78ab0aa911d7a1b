"""The conditions, and what a roster can say about an effect or a feature."""

import re
from collections.abc import Callable, Mapping
from functools import cache, lru_cache
from operator import attrgetter
from typing import Any, Self

from thwack import engine
from thwack.engine import Choice, DiceFormula, EffectName, Formula, Record, RecordOf, SetOf, Whole, Word, rule, stat
from thwack.systems._5e.kinds import AMOUNTS, DIFFICULTY_CLASS, Save, SaveAndDC, flag

CONDITIONS = (
    *("blinded", "charmed", "deafened", "dodging", "frightened", "grappled", "incapacitated", "invisible"),
    *("paralyzed", "petrified", "poisoned", "prone", "restrained", "stunned", "unconscious"),
)
HELPLESS = ("paralyzed", "petrified", "stunned", "unconscious")
ALSO_BRINGS = {condition: {"incapacitated"} for condition in HELPLESS} | {"unconscious": {"incapacitated", "prone"}}
WHEN_DOWN = frozenset({"unconscious", *ALSO_BRINGS["unconscious"]})
CANNOT_MOVE = ("grappled", "incapacitated", "restrained")
UNDONE_BY = {"poisoned": ("petrified",), "dodging": CANNOT_MOVE}
_DETAILS = r"_(until_(source_)?turn_|for_\d+_round|save_[a-z]{3}_\d|escape_\d|ends_on_|out_of_reach)"


@lru_cache(maxsize=1024)
@rule("5e.conditions", "game", rulings="Deafened is for the game master to play.")
def in_force(given: frozenset[str], immune: frozenset[str]) -> frozenset[str]:
    """A creature ignores the conditions that it is immune to, and an effect that has only those is not put on. The
    stunned, paralyzed, petrified and unconscious are also incapacitated, and the unconscious are prone, as they still
    are when they wake. An incapacitated creature is still standing, but loses its actions, legendary ones too. The
    petrified are immune to poisoned. Dodging does nothing for a creature that is incapacitated, grappled or
    restrained. A grapple ends when the grappler is incapacitated or out.
    """
    conditions = given - immune
    return conditions.union(*(ALSO_BRINGS.get(condition, ()) for condition in conditions)) - immune


@lru_cache(maxsize=1024)  # A simulation knows a test by its identity.
def bringing(*conditions: str, immune: frozenset[str] = frozenset()) -> Callable[[Any], bool]:
    """A test for an effect that gives any of these conditions."""
    return lambda effect: bool(effect.conditions) and not in_force(effect.conditions, immune).isdisjoint(conditions)


having = cache(attrgetter)
"""A test for an effect that gives this field."""


class SpatOut(Record):
    """What makes a monster bring up whom it has swallowed."""

    damage: int = stat(Whole(1), "Dealt from inside, in one turn.", default=1)
    dc: int = stat(DIFFICULTY_CLASS, "Of its Constitution save.", default=10)


class Effect(engine.Effect):
    conditions: frozenset[str] = stat(SetOf(Choice(*CONDITIONS)), "What its bearer counts as.", default=())
    save_ends: Save | None = stat(SaveAndDC(), "Repeated as each of the bearer's turns ends.", default=None)
    concentration: bool = flag("Whether its source must concentrate on it.")
    spell_level: int = stat(Whole(0, 9), "For a spell's, the level that `dispels` it.", default=0)
    ends_if_incapacitated: bool = flag("Whether it ends once its bearer is, as rage does.")
    ends_if_unconscious: bool = flag("Whether it ends once its bearer is.")
    ends_if_distracted: bool = flag("Whether it ends when its bearer fails to concentrate.")
    ends_at_rest: bool = flag("Whether any rest ends it, although it has no clock.")
    ends_at_long_rest: bool = flag("Whether a long rest ends it.")
    ends_on_damage: bool = flag("Whether it ends once its bearer takes damage.")
    ends_on_healing: bool = flag("Whether it ends once its bearer is healed.")
    ends_on_attack: bool = flag("Whether it ends once its bearer attacks.")
    ends_on_save: bool = flag("Whether it ends once its bearer has made any save.")
    escape: int | None = stat(Whole(0), "The DC of the action that ends it. 0 takes its attack's.", default=None)
    leaves: str | None = stat(EffectName(), "Put on its bearer as it ends.", default=None)
    worsens_to: str | None = stat(EffectName(), "Takes its place if its `save_ends` fails.", default=None)
    spat_out: SpatOut | None = stat(RecordOf(SpatOut), "What frees a bearer that is swallowed.", default=None)
    unless_immune_to: str | None = stat(
        Choice(*CONDITIONS, "exhaustion"), "Those immune to this ignore all of it.", default=None
    )

    temp_hp: Formula | None = stat(DiceFormula(), "Temporary hit points for its owner, at its moment.", default=None)
    heal_per_slot: int = stat(Whole(0), "Healed for each level of the slot of the spell at its moment.", default=0)
    cures: frozenset[str] = stat(
        SetOf(Choice(*CONDITIONS)), "It ends the effects that bring these conditions.", default=()
    )
    restores: Mapping[str, int] = stat(
        AMOUNTS, "How much it gives back of each counter, or of each thing's `uses`.", default={}
    )
    tops_up: Mapping[str, int] = stat(AMOUNTS, "As `restores`, but until so many are left.", default={})
    refunds: frozenset[str] = stat(SetOf(Word()), "Counters that what its owner is `using` gets back.", default=())
    one_in: int = stat(Whole(1, 100), "It `refunds` only if a die of so many sides shows a 1.", default=1)
    spares_the_slot: bool = flag("Whether a spell that it `cancels` takes no slot.")
    becomes: int | None = stat(Whole(1, 20), "What the d20 shows instead, for a roll that failed.", default=None)
    on_a_field: bool = flag("Whether it is used only on a field, since it is about moving.")

    @property
    def ends_when_damaged(self) -> bool:
        return self.ends_on_damage

    def counts_as(self, word: str) -> bool:
        return word in self.conditions or super().counts_as(word)

    @property
    def in_words(self) -> str:
        """A stat block's effect is named after all of its fields, and an explanation tells those by itself."""
        if not (details := re.search(_DETAILS, self.name)):
            return re.sub(
                "^casting ", "concentration on ", "rage" if self.is_a_rage and not self.when else super().in_words
            )
        words = self.name[: details.start()].split("_")
        return " and ".join(word for word in words if word in self.conditions) or " ".join(words)

    @property
    def is_a_rage(self) -> bool:
        return self.name.rpartition("_")[2] == "rage"

    @property
    def keeps_from_source(self) -> bool:
        return "frightened" in self.conditions

    @property
    def spares_source(self) -> bool:
        return "charmed" in self.conditions

    @property
    def moves_with_source(self) -> bool:
        """The swallowed do, and the banished do not."""
        return self.shuts_away and "restrained" in self.conditions

    @property
    def shuts_away(self) -> bool:
        return bool(self.set.get("out_of_reach"))

    @property
    def holds_still(self) -> bool:
        return self.set.get("speed") == 0 and "fly" not in self.set

    @property
    def sustained(self) -> bool:
        return self.concentration

    @property
    def is_a_casting(self) -> bool:
        return any(counter[0].isdigit() and counter.endswith("_slots") for counter in self.spends)

    @property
    def needs_its_wits(self) -> bool:
        return self.ends_if_incapacitated or self.ends_if_distracted

    @property
    def needs_to_be_awake(self) -> bool:
        return self.needs_its_wits or self.ends_if_unconscious

    @property
    def change_to_maximum(self) -> int:
        return int(self.add.get("max_hp", 0))

    @property
    def is_a_drain(self) -> bool:
        return self.change_to_maximum < 0 and self.lasts is None and not self.concentration

    def settle(self, given: Mapping[str, Any]) -> Self:
        """A grapple needs its grappler, unless the effect says otherwise."""
        is_a_grapple = "grappled" in given.get("conditions", ())
        usual = {name: True for name in ("ends_with_source", "ends_at_rest") if is_a_grapple and name not in given}
        return super().settle(given).but(**usual)

    def with_dc(self, dc: int | None) -> Self:
        """With the DC of what inflicts it, where it has none of its own."""
        lacks_a_save_dc = self.save_ends is not None and self.save_ends.dc is None
        if dc is None or not (self.escape == 0 or lacks_a_save_dc):
            return self
        dc = int(dc)  # The effect outlasts whatever has raised it for this attack.
        given: dict[str, object] = {"escape": dc} if self.escape == 0 else {}
        if self.save_ends and lacks_a_save_dc:
            given["save_ends"] = SaveAndDC().dump(self.save_ends._replace(dc=dc))
        return self.edit(given).but(adjustments=given)
