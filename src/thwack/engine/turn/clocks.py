"""When effects end: as their clocks run out, when their source stops keeping them up, or with their bearer."""

from typing import Any, Literal

from thwack.engine.rules.bearer import is_any
from thwack.engine.rules.creature import STOPS_SUSTAINING, Creature
from thwack.engine.rules.effects import Effect
from thwack.engine.rules.putting_on import end_effects, take_off_at
from thwack.engine.rules.table import NOBODY, Identity, Table, is_sustained, step
from thwack.engine.turn.limits import cleared
from thwack.engine.turn.scene import Scene
from thwack.engine.turn.status import Status, WhichEffects

Edge = Literal["start", "end"]


def _timed_by(ends: str) -> WhichEffects:
    return lambda effect: bool(effect.lasts) and effect.ends == ends


_BY_BEARER = {edge: _timed_by(f"turn_{edge}") for edge in ("start", "end")}
_BY_SOURCE = {edge: _timed_by(f"source_turn_{edge}") for edge in ("start", "end")}


def run_clocks(scene: Scene, edge: Edge) -> None:
    """Every clock that counts this edge of the actor's turn."""
    if bearer := scene.where(_counts_own_turn, edge):
        bearer.play(_tick_own, edge)
    run_clocks_as_source(scene, edge)
    if edge == "end":
        for bearer in scene.bearers(_ends_with_the_turn, from_actor=False):
            bearer.play_on_target(_end_all, _ends_with_the_turn, False)


def run_clocks_as_source(scene: Scene, edge: Edge) -> None:
    """These run even when the actor has left the fight."""
    for bearer in scene.bearers(_BY_SOURCE[edge], from_actor=True):
        bearer.play_on_target(_tick_from, edge)


def check_sustained(scene: Scene) -> None:
    """After anything that may have harmed the actor, end what depended on it."""
    if stopping := scene.where(_stops_sustaining):
        end_sustained(stopping)
    if letting_go := scene.where(_lets_go):
        _end_from_actor(letting_go, ends_with_source)
    if dead := scene.where(_is_dead_with_effects):
        dead.play(end_effects, is_any)


def needs_checking(one: Status) -> Any:
    if one.holds_up(_depends_on_source) is False:
        return _is_dead_with_effects(one)
    return _stops_sustaining(one) | _lets_go(one) | _is_dead_with_effects(one)


def end_sustained(scene: Scene) -> None:
    """End the effect that the actor keeps up, on every bearer."""
    _end_from_actor(scene.part("sustained"), is_sustained)
    scene.use_up(cleared, (STOPS_SUSTAINING,))


def end_as_source_leaves(scene: Scene) -> None:
    end_sustained(scene)
    _end_from_actor(scene, ends_with_source)


def _end_from_actor(scene: Scene, which: WhichEffects) -> None:
    for bearer in scene.bearers(which, from_actor=True):
        bearer.play_on_target(_end_all, which, True)


def _stops_sustaining(one: Status) -> Any:
    return one.holds_up(is_sustained) & ((one.able == 0) | (one.used(STOPS_SUSTAINING) > 0))


def _lets_go(one: Status) -> Any:
    return one.holds_up(ends_with_source) & (one.able == 0)


def _is_dead_with_effects(one: Status) -> Any:
    return (bears_any := one.bears(is_any)) is not False and bears_any & (one.alive == 0)


def ends_with_source(effect: Effect) -> bool:
    return effect.common.ends_with_source


def _depends_on_source(effect: Effect) -> bool:
    return is_sustained(effect) or ends_with_source(effect)


def _ends_with_the_turn(effect: Effect) -> bool:
    return effect.lasts == 0


def _counts_own_turn(one: Status, edge: Edge) -> Any:
    # An effect with no source has only its bearer's turns to count.
    return one.bears(_BY_BEARER[edge]) | one.bears(_BY_SOURCE[edge], NOBODY)


def _tick_own(table: Table[Any], bearer: Creature, edge: Edge) -> Creature:
    bearer = _run_clocks_of(table, bearer, _BY_BEARER[edge], None, at_once=False)
    return _run_clocks_of(table, bearer, _BY_SOURCE[edge], NOBODY, at_once=False)


def _tick_from(table: Table[Any], actor: Creature, bearer: Creature, edge: Edge) -> Creature:
    return _run_clocks_of(table, bearer, _BY_SOURCE[edge], actor.identity, at_once=False)


def _end_all(table: Table[Any], actor: Creature, bearer: Creature, which: WhichEffects, from_actor: bool) -> Creature:
    return _run_clocks_of(table, bearer, which, actor.identity if from_actor else None, at_once=True)


def end_each(table: Table[Any], bearer: Creature, which: WhichEffects) -> Creature:
    """The bearer without any source's effect that passes a test."""
    return _run_clocks_of(table, bearer, which, None, at_once=True)


def _run_clocks_of(
    table: Table[Any], bearer: Creature, which: WhichEffects, source: Identity | None, *, at_once: bool
) -> Creature:
    """Take a moment, or all that is left, off the clock of each such effect from this source, or from any."""
    for name in bearer.effect_names(which):
        for place in reversed(range(bearer.most_sources(name))):
            bearer = _run_clock(table, bearer, name, place, which, source, at_once)
    return bearer


@step
def _run_clock(
    table: Table[Any],
    bearer: Creature,
    name: str,
    place: int,
    which: WhichEffects,
    source: Identity | None,
    at_once: bool,
) -> Creature:
    """The one at this place among the effect's sources."""
    one = bearer.effect_at(name, place)
    if one is None or not (which(one.effect) and (source is None or one.source == source)):
        return bearer
    if not at_once and one.clock > 1:
        return bearer.with_effect_at(name, place, one._replace(clock=one.clock - 1))
    return take_off_at(table, bearer, one.effect, place)
