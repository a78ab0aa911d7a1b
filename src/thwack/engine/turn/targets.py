"""Whom an attack or action is aimed at when Thwack chooses, and from where."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

from thwack.engine.field import areas, routes, squares
from thwack.engine.rules.actions import Attack, CreatureAction, Usable
from thwack.engine.rules.conditions import AllOf, AnyOf
from thwack.engine.rules.effects import Effect
from thwack.engine.rules.table import is_false
from thwack.engine.turn.conditions import Situation, all_hold, any_holds
from thwack.engine.turn.ranges import Range, area_of, range_of
from thwack.engine.turn.scene import Pick, Scene
from thwack.engine.turn.status import Named, Status

EVERYONE = 1_000
RANK_STEP = 2**32
"""More than anyone has left, so that each thing that ranks a target counts before the next."""


class Aim:
    """Gives a use its targets. At the table, a subclass has the ones that were named."""

    def routes(self, scene: Scene, usable: Usable) -> Iterable[Scene] | None:
        """On a field, the scene with a route planned to where it should be used from. None if anywhere will do."""
        return None

    def targets(self, scene: Scene, usable: Usable) -> Iterable[Scene]:
        raise NotImplementedError

    def has_target(self, one: Status, usable: Usable) -> Any:
        raise NotImplementedError

    def prepared(self, attack: Attack) -> Attack:
        return attack


@dataclass(frozen=True)
class ByTactics(Aim):
    """Picks targets by the actor's tactics, among those who meet the conditions of one entry."""

    conditions: AllOf = ()
    is_for_the_fallen: bool = False
    """Healing that waits until an ally is down goes to nobody else, though that one is out of reach."""

    def routes(self, scene: Scene, usable: Usable) -> Iterable[Scene] | None:
        if scene.grid is None or getattr(usable, "by_feature", False) or _is_for_itself(usable):
            return None
        if area := area_of(usable, scene.grid):
            scene.on_the_field(areas.head_for_aim, *area)
            return [scene]
        return self._heading_for_a_target(scene, usable, limit) if (limit := range_of(usable, scene.grid)) else None

    def _heading_for_a_target(self, scene: Scene, usable: Usable, limit: Range) -> Iterator[Scene]:
        near_first = scene.tactics if self._is_for_anyone(usable) else None
        pick = self._pick(scene, usable, Reachable(self._eligible(scene, usable), limit, True, near_first))
        tactics = scene.tactics if self._may_settle_for_another(scene, usable) else None
        for aimed in scene.choose(pick._replace(most=1)):
            aimed.do(_head_for, limit, tactics)
            yield aimed

    def targets(self, scene: Scene, usable: Usable) -> Iterable[Scene]:
        if area := area_of(usable, scene.grid):
            scene.on_the_field(areas.take_aim, *area)
            group: Any = "everyone" if area.catches_friends else "foes"
            return scene.choose(Pick(group, is_caught, most=EVERYONE, by_name=True))
        pick = self._pick(scene, usable, self._eligible(scene, usable))
        if _is_for_itself(usable) or not (limit := range_of(usable, scene.grid)):
            return scene.choose(pick)
        pick = pick._replace(eligible=Reachable(pick.eligible, limit, may_move=False))
        has_walked_up = pick.most == 1 and not getattr(usable, "by_feature", False)
        if not has_walked_up:
            return scene.choose(pick)
        if self._may_settle_for_another(scene, usable):
            return scene.choose(Pick("foes", Reachable(_is_headed_for, limit, may_move=False)))
        return scene.choose(pick._replace(group="target", rank=None, by_lot=False))

    def _may_settle_for_another(self, scene: Scene, usable: Usable) -> bool:
        """Whether a foe in its way, who would get a free attack, can be its target instead."""
        return self._is_for_anyone(usable) and scene.foe_has("foe_leaves")

    def _is_for_anyone(self, usable: Usable) -> bool:
        return isinstance(usable, Attack) and usable.deals_damage and not (usable.common.target_if or self.conditions)

    def has_target(self, one: Status, usable: Usable) -> Any:
        eligible = self._eligible(one, usable)
        if _is_for_itself(usable):
            return eligible(one)
        area = area_of(usable, one.grid)
        if not area and (limit := range_of(usable, one.grid)):
            eligible = Reachable(eligible, limit, may_move=True)
            if self._is_for_anyone(usable):
                return _or_else(one, limit.has_a_foe(one), one.any_of, "foes", eligible)
        if isinstance(usable, CreatureAction):
            return one.any_of("side", eligible)
        has_target = one.has_foe if eligible is is_standing else one.any_of("foes", eligible)
        return has_target & (area.foes_caught(one) > 0) if area else has_target

    def _pick(self, scene: Scene, usable: Usable, eligible: Any) -> Pick:
        most, tactics = usable.common.targets, scene.tactics
        if isinstance(usable, CreatureAction):
            first = _left if usable.heal is not None else is_another
            return Pick("self" if usable.on == "self" else "side", eligible, first, most, tactics.by_lot)
        wakes = isinstance(usable, Attack) and usable.deals_damage
        rank = Preference(tactics, range_of(usable, scene.grid), wakes)
        return Pick("foes", eligible, rank, most, tactics.picks_foes_by_lot)

    def _eligible(self, where: Scene | Status, usable: Usable) -> Any:
        ways = usable.common.target_if
        if isinstance(usable, CreatureAction):
            only_the_fallen = self.is_for_the_fallen and where.grid is not None and usable.on != "self"
            return WouldAffect(
                usable.heal is not None,
                usable.grants,
                self.conditions,
                ways,
                only_the_fallen=only_the_fallen and usable.common.targets == 1,
            )
        assert isinstance(usable, Attack)
        effect = None if usable.deals_damage else usable.common.inflicts
        # With no field, it is enough that those who sleep are picked last.
        spares_sleepers = usable.deals_damage and where.grid is not None
        if effect or self.conditions or ways or spares_sleepers:
            return WouldAffect(False, effect, self.conditions, ways, spares_sleepers)
        return is_standing


class AtTheOther(Aim):
    """Aims a feature's attacks at the other creature of its moment, and its help at its owner."""

    def targets(self, scene: Scene, usable: Usable) -> Iterable[Scene]:
        if isinstance(usable, CreatureAction):
            return scene.choose(Pick("self", is_alive))
        limit = range_of(usable, scene.grid)
        eligible = Reachable(is_standing, limit, may_move=False) if limit else is_standing
        return scene.choose(Pick("target", eligible))

    def has_target(self, one: Status, usable: Usable) -> Any:
        return True


BY_TACTICS, AT_THE_OTHER = ByTactics(), AtTheOther()


@dataclass(frozen=True)
class WouldAffect:
    """A test for whether a use would do something to a creature: heal it, or put on an effect that it lacks."""

    healing: bool
    effect: str | None
    conditions: AllOf = ()
    ways: AnyOf | None = None
    spares_sleepers: bool = False
    only_the_fallen: bool = False

    def __call__(self, one: Status) -> Any:
        gains = one.hurt_at_all if self.healing else one.standing
        if self.healing and self.only_the_fallen:
            gains = gains & one.down
        if self.effect and not self.healing:
            gains = gains & is_false(one.bears(Named(self.effect)))
        if self.spares_sleepers and (sleeps := one.bears(_ends_when_damaged)) is not False:
            gains = gains & is_false(sleeps & one.chooser.any_of("foes", _is_awake))
        if self.spares_sleepers:
            gains = gains & _is_exposed_to_its_chooser(one)
        if not (self.conditions or self.ways):
            return gains
        situation = Situation(one.chooser, one)
        return gains & all_hold(self.conditions, situation) & any_holds(self.ways, situation)


@dataclass(frozen=True, eq=False)
class Reachable:
    """Another test, for those who are in range, or can be brought within it in this turn."""

    test: Any
    limit: Range
    may_move: bool
    tactics: Any = None
    """If these would have it stay where it is, no route need be looked for."""

    def __call__(self, one: Status) -> Any:
        return one.and_then(self.test(one), self._is_near, one.chooser, one)

    def _is_near(self, user: Status, one: Status) -> Any:
        if not self.may_move:
            return self.limit.holds(user, one)
        if self.tactics is None:
            return self.limit.can_be_reached(user, one)
        is_content = user.and_then(self.tactics.first_count == 0, _would_stay, user, self.tactics)
        must_look = is_false(user.and_then(is_content, self.limit.has_a_foe, user))
        return _or_else(
            user, self.limit.holds(user, one), user.and_then, must_look, self.limit.can_be_reached, user, one
        )


def _or_else(one: Status, flag: Any, test: Any, *args: Any) -> Any:
    return is_false(one.and_then(is_false(flag), lambda: is_false(test(*args))))


def _would_stay(user: Status, tactics: Any) -> Any:
    """Whether it prefers a foe whom it need not walk to."""
    return _or_else(user, tactics.is_content_with_any, user.measure, routes.is_threatened, user.identity)


@dataclass(frozen=True, eq=False)
class Preference:
    """Ranks foes: those it can touch, then the awake, those to go for first, the near, and last by its targeting."""

    tactics: Any
    limit: Range | None
    wakes: bool

    def __call__(self, one: Status) -> Any:
        tactics, chooser = self.tactics, one.chooser
        rank = 2 * tactics.priority(one) + (one.bears(_ends_when_damaged) if self.wakes else 0) * 4 * EVERYONE
        rank = rank + is_false(_is_exposed_to_its_chooser(one)) * 8 * EVERYONE
        if self.limit is not None:
            rank = rank + chooser.and_then(is_false(self.limit.holds(chooser, one)), _would_stay, chooser, tactics)
        rank = rank * RANK_STEP + (tactics.is_weakest is not False and tactics.is_weakest * one.left)
        if one.grid is None:
            return rank
        return rank + tactics.is_nearest * chooser.measure(squares.gap, chooser.identity, one.identity)


def _head_for(one: Status, target: Status, limit: Range, tactics: Any) -> Any:
    """It risks a free attack to get at a foe that it goes for first. With no `tactics`, it always does."""
    is_bold = tactics is None or tactics.priority(target) < tactics.first_count
    return one.measure(routes.head_for, one.identity, target.identity, *limit, is_bold)


def _is_headed_for(one: Status) -> Any:
    return one.standing & one.measure(routes.is_headed_for, one.identity)


def is_caught(one: Status) -> Any:
    return one.measure(areas.is_caught, one.chooser.identity, one.identity)


def _is_for_itself(usable: Usable) -> bool:
    return isinstance(usable, CreatureAction) and usable.on == "self"


def _ends_when_damaged(effect: Effect) -> bool:
    return effect.ends_when_damaged


def _is_exposed_to_its_chooser(one: Status) -> Any:
    is_held_by_another = one.chooser.bears(shuts_away)
    if is_held_by_another is not False:
        is_held_by_another = is_held_by_another & is_false(one.chooser.bears(shuts_away, one.identity))
    return is_false(one.bears(shuts_away) | is_held_by_another | one.chooser.bears(_spares_source, one.identity))


def _spares_source(effect: Effect) -> bool:
    return effect.spares_source


def shuts_away(effect: Effect) -> bool:
    return effect.shuts_away


def _is_awake(one: Status) -> Any:
    return one.standing & is_false(one.bears(_ends_when_damaged))


def is_able(one: Status) -> Any:
    return one.able


def is_alive(one: Status) -> Any:
    return one.alive


def is_standing(one: Status) -> Any:
    return one.standing


def _left(one: Status) -> Any:
    return one.left


def is_another(one: Status) -> Any:
    return is_false(one.is_actor)
