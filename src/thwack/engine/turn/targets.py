"""Whom an attack or action is aimed at, when Thwack chooses."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from thwack.engine.rules.actions import Attack, CreatureAction, Usable
from thwack.engine.rules.conditions import AllOf, AnyOf
from thwack.engine.turn.conditions import Situation, all_hold, any_holds
from thwack.engine.turn.scene import Pick, Scene
from thwack.engine.turn.status import Named, Status


class Aim:
    """Gives a use its targets. At the table, a subclass has the ones that were named."""

    def targets(self, scene: Scene, usable: Usable) -> Iterable[Scene]:
        raise NotImplementedError

    def has_target(self, one: Status, usable: Usable) -> Any:
        raise NotImplementedError

    def prepared(self, attack: Attack) -> Attack:
        return attack


@dataclass(frozen=True)
class ByTactics(Aim):
    """Picks targets by the actor's tactics, among those who meet the conditions of one entry."""

    of_the_target: AllOf = ()
    own: AllOf = ()

    @classmethod
    def meeting(cls, conditions: AllOf) -> "ByTactics":
        of_the_target = tuple(condition for condition in conditions if condition.is_of_the_target)
        return cls(of_the_target, tuple(condition for condition in conditions if condition not in of_the_target))

    def __eq__(self, other: object) -> bool:
        """Once an entry is in use, only its conditions on the target matter."""
        return isinstance(other, ByTactics) and self.of_the_target == other.of_the_target

    def __hash__(self) -> int:
        return hash(self.of_the_target)

    def own_conditions_hold(self, situation: Situation) -> Any:
        return all_hold(self.own, situation)

    def targets(self, scene: Scene, usable: Usable) -> Iterable[Scene]:
        most, tactics, eligible = usable.common.targets, scene.tactics, self._eligible(usable)
        if isinstance(usable, CreatureAction):
            first = _left if usable.heal is not None else _user_first
            return scene.choose(Pick("self" if usable.on == "self" else "side", eligible, first, most, tactics.by_lot))
        rank = _left if tactics.targeting == "weakest" else None
        return scene.choose(Pick("foes", eligible, rank, most, tactics.by_lot or tactics.targeting == "random"))

    def has_target(self, one: Status, usable: Usable) -> Any:
        eligible = self._eligible(usable)
        if isinstance(usable, CreatureAction):
            return eligible(one) if usable.on == "self" else one.any_of("side", eligible)
        return one.has_foe if eligible is is_standing else one.any_of("foes", eligible)

    def _eligible(self, usable: Usable) -> Any:
        ways, conditions = usable.common.target_if, self.of_the_target
        if isinstance(usable, CreatureAction):
            return Gains(usable.heal is not None, usable.grants, conditions, ways)
        assert isinstance(usable, Attack)
        effect = None if usable.deals_damage else usable.common.inflicts
        return Gains(False, effect, conditions, ways) if effect or conditions or ways else is_standing


class AtTheOther(Aim):
    """Aims a feature's attacks at the other creature of its moment, and its help at its owner."""

    def targets(self, scene: Scene, usable: Usable) -> Iterable[Scene]:
        if isinstance(usable, CreatureAction):
            return BY_TACTICS.targets(scene, usable.but(on="self"))
        return scene.choose(Pick("target", is_standing, None, 1, by_lot=False))

    def has_target(self, one: Status, usable: Usable) -> Any:
        return not isinstance(usable, CreatureAction) or BY_TACTICS.has_target(one, usable.but(on="self"))


BY_TACTICS, AT_THE_OTHER = ByTactics(), AtTheOther()


@dataclass(frozen=True)
class Gains:
    """A test for whether a use would do something to a creature: heal it, or put on an effect that it lacks."""

    healing: bool
    effect: str | None
    conditions: AllOf = ()
    ways: AnyOf | None = None

    def __call__(self, one: Status) -> Any:
        gains = one.hurt_at_all if self.healing else one.standing
        if self.effect and not self.healing:
            gains = gains & (one.bears(Named(self.effect)) == 0)
        if not (self.conditions or self.ways):
            return gains
        situation = Situation(one.chooser, one)
        return gains & all_hold(self.conditions, situation) & any_holds(self.ways, situation)


def is_able(one: Status) -> Any:
    return one.able


def is_alive(one: Status) -> Any:
    return one.alive


def is_standing(one: Status) -> Any:
    return one.standing


def _left(one: Status) -> Any:
    return one.left


def _user_first(one: Status) -> Any:
    return one.is_actor == 0
