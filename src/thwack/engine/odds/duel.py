"""The question that odds answer."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any, Final, NamedTuple

from thwack.engine.fields.records import Record
from thwack.engine.rules.actions import Attack, Usable
from thwack.engine.rules.creature import Creature
from thwack.engine.rules.effects import Effect
from thwack.engine.rules.system import House, System
from thwack.engine.rules.table import FAR, NOBODY
from thwack.engine.turn.conditions import Situation
from thwack.engine.turn.encounter import Encounter, InFight
from thwack.engine.turn.features import features_at, features_of, held_back_by, is_chosen_by, waiting_keys
from thwack.engine.turn.limits import Use, use_of
from thwack.engine.turn.scene import Tactics
from thwack.engine.turn.status import CountsAs, WhichEffects

ATTACKER: Final = 0
TARGET: Final = 1

Place = tuple[str, Any]
"""A field's name, and the key of one entry if it is a table."""


class Duel(NamedTuple):
    """An attack or action, used round after round on one target that does not strike back."""

    system: System
    house: House
    attacker: Creature
    attack: Usable
    target: Creature
    roster: Mapping[str, Creature] = {}
    """The rest of it look on, for rules that count allies."""
    plan: "Callable[[Duel], Tactics] | None" = None
    """Gives the tactics that the attacker follows when it cannot use the attack. Without any, it waits."""
    by_tactics: bool = False
    """Whether it always does. The `attack` is then only a name for its whole turn."""
    features: frozenset[tuple[str, str]] = frozenset()
    """The names of creatures, each with a feature that is to count although it is optional or runs out."""
    in_fight: InFight | None = None
    """With it, the two keep their sides, and the others' auras and effects hold as they now are."""
    numbers: Mapping[int | str, Mapping[Place, int]] = {}
    """The whole numbers in each of its `records`, if it is worked out together with similar duels."""

    @property
    def is_one_strike(self) -> bool:
        """Whether it is an attack that no feature can stop as it starts, or follow with another."""
        if not isinstance(self.attack, Attack):
            return False
        follows = self.attacker.has_features and any(features_of(self.attacker, waiting_keys))
        return not (follows or (self.target.has_features and features_at(self.target, "foe_uses")))

    def records(self) -> dict[int | str, Record]:
        """All that has numbers for the rules: each creature by its part, and attacks by name."""
        is_alone = self.is_one_strike and not may_run_out(self)
        usable: Mapping[Any, Record] = {} if is_alone else self.attacker.usable()
        return {ATTACKER: self.attacker, TARGET: self.target, **usable, self.attack.name: self.attack}


def asked_about(duel: Duel) -> Use:
    """It takes the attacker's action, whatever it usually costs."""
    return use_of(duel.attacker, duel.attack, duel.house.defined_effects, is_entry=True)._replace(cost="action")


def may_run_out(duel: Duel, use: Use | None = None) -> bool:
    """Whether there may be a turn in which the attacker cannot use what is asked about, or this part of it."""
    if duel.by_tactics:
        return True
    use = use or asked_about(duel)
    common = use.usable.common
    if use.limits or use.once_a_round or use.can_be_barred or use.sustained or common.needs or common.target_if:
        return True
    return not use.has_targets_of_its_own and all(may_run_out(duel, entry) for entry in use.entries)


class DuelEncounter(Encounter):
    def __init__(self, creatures: Iterable[Creature], duel: Duel, turn: int = NOBODY) -> None:
        super().__init__(creatures, turn, roster=duel.roster)
        self._duel, self.named_features = duel, duel.features
        self._others: list[Creature] = []
        if duel.in_fight:
            self._others += (
                one for name, one in duel.roster.items() if name not in (duel.attacker.name, duel.target.name)
            )

    def this_round(self) -> int:
        """`round` counts from the duel's start."""
        return self.round + (fight.round - 1) if (fight := self._duel.in_fight) else self.round

    def this_turn(self) -> int:
        """What has been used once in the fight's present turn is spent in the attacker's first."""
        fight = self._duel.in_fight
        return fight.this_turn if fight and self.turn == ATTACKER else super().this_turn()

    def with_features_for_others(self) -> Iterable[Creature]:
        return [one for one in (*self.everyone(), *self._others) if one.has_features]

    def holds_up(self, creature: Creature, which: WhichEffects) -> bool:
        """Only an `if` sees the others' effects, since the duel's turns cannot end them."""
        on_others = isinstance(which, CountsAs) and any(one.bears(which, creature.name) for one in self._others)
        return super().holds_up(creature, which) | on_others

    def moved(self, creature: Creature) -> int:
        """The two close in during the first round."""
        return FAR * (self.round == 1)

    def are_allies(self, creature: Creature, other: Creature) -> bool:
        are_the_two = {creature.identity, other.identity} == {ATTACKER, TARGET}
        return super().are_allies(creature, other) and not (are_the_two and self._duel.in_fight is None)

    def allows(self, owner: Creature, feature: Effect, situation: Situation) -> Any:
        """The target does not strike back."""
        if owner.identity == TARGET and feature.makes_attacks and not feature.common.cancels:
            return False
        if not self._duel.by_tactics or (owner.name, feature.name) in self.named_features:
            return super().allows(owner, feature, situation)
        return is_chosen_by(Tactics(held_back=held_back_by(owner)), feature, situation)

    def group(self, creature: Creature, name: str) -> list[Creature]:
        """The two are foes, whatever their sides."""
        if name == "foes":
            return [self.get(TARGET if creature.identity == ATTACKER else ATTACKER)]
        return [creature] if name in ("self", "side") else []

    def has_foe(self, creature: Creature) -> bool:
        return True  # The duel ends when the target drops.
