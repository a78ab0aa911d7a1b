"""Putting effects on and taking them off, for the turn and for a system's own rules."""

from collections.abc import Callable, Iterator
from functools import lru_cache
from typing import Any, TypeVar

from thwack.engine.fields.names import named
from thwack.engine.rules.changes import field_changed_by
from thwack.engine.rules.conditions import AnyOf, Condition
from thwack.engine.rules.creature import Creature
from thwack.engine.rules.effects import ActiveEffect, Effect
from thwack.engine.rules.system import House
from thwack.engine.rules.table import NOBODY, Identity, Table, step

C = TypeVar("C", bound=Creature)


def put_on(table: Table[Any], bearer: C, effect: str | Effect, source: Creature | None = None) -> C:
    """The bearer with an effect. A name is looked up in the roster and the system."""
    found = effect if isinstance(effect, Effect) else named(table.house.defined_effects, effect, "There is no effect")
    timer = source if found.counts_source_turns and source is not None else bearer
    clock = found.lasts or 0
    if clock and found.ends.endswith("end"):  # The end of the turn under way is still to come, and does not count.
        clock = clock + table.has_turn(timer)
    stands_alone = (
        source is not None and bearer.most_sources(found.name) > 0 and is_told_apart(table.house, found, source)
    )
    identity = NOBODY if source is None else source.identity
    return _put_on(table, bearer, found, clock, identity, stands_alone, timer.name if table.keeps_records else "")


@step
def _put_on(
    table: Table[Any], bearer: C, effect: Effect, clock: int, source: Identity, stands_alone: bool, timer: str
) -> C:
    if bearer.common.ignores(effect):
        table.explain("turn.effect", lambda: f"{bearer.name} is immune to {effect.in_words}.", secret=effect.secret)
        return bearer
    new, after, place = ActiveEffect(effect, clock, source), bearer, 0
    if may_differ := bearer.bears(_another_version_of(effect.name, effect.version)) is not False:
        for earlier in reversed(range(bearer.most_sources(effect.name))):
            after = _without_if_replaced(table, after, effect, clock, source, earlier)
    while not _belongs_at(table, after, effect, source, stands_alone, place):
        place += 1
    if (old := after.effect_at(effect.name, place)) and _outlasts(old, effect, clock):
        longer = f"{bearer.name} already has {effect.in_words} for longer."
        table.explain("turn.effect", lambda: longer, secret=effect.secret)
        return bearer
    table.explain(
        "turn.effect",
        lambda: f"{effect.in_words.capitalize()} is put on {bearer.name}{_for_how_long(effect, timer)}.",
        secret=effect.secret,
    )
    after = after.with_effect_at(effect.name, place, new)
    for later in range(place, 0, -1) if may_differ else ():
        after = _stronger_first(table, after, effect.name, later)
    if may_differ and table.keeps_records and (first := after.active_effects[effect.name].effect) is not effect:
        waits = f"{bearer.name} has an earlier {effect.in_words} that is no weaker, and counts while it lasts."
        table.explain("turn.effect", lambda: waits, secret=effect.secret or first.secret)
    if effect.common.uses:
        after = after.but(used_up={**after.used_up, effect.uses_key: 0})
    after = after.within_maximums(bearer.stored if may_differ else _stats_changed_by(effect, bearer))
    return effect.when_put_on(table, bearer, after)


@lru_cache(maxsize=1024)  # A simulation remembers its answer to each test.
def _another_version_of(name: str, version: str) -> Callable[[Effect], bool]:
    return lambda other: other.name == name and other.version != version


def _outlasts(old: ActiveEffect, effect: Effect, clock: int) -> bool:
    return effect.lasts is not None and (old.effect.lasts is None or old.clock > clock)


@step
def _without_if_replaced(table: Table[Any], bearer: C, effect: Effect, clock: int, source: Identity, place: int) -> C:
    """A source's new version replaces any other of its own that would not last longer."""
    old = bearer.effect_at(effect.name, place)
    if old and old.effect.version != effect.version and old.source == source and not _outlasts(old, effect, clock):
        return bearer.with_effect_at(effect.name, place, None)
    return bearer


@step
def _stronger_first(table: Table[Any], bearer: C, name: str, place: int) -> C:
    """The version at this place goes ahead of the one before it, unless that is stronger."""
    ahead, one = bearer.effect_at(name, place - 1), bearer.effect_at(name, place)
    if ahead and one and ahead.effect.version != one.effect.version and one.effect.strength >= ahead.effect.strength:
        return bearer.with_effect_at(name, place - 1, one).with_effect_at(name, place, ahead)
    return bearer


@step
def _belongs_at(
    table: Table[Any], bearer: Creature, effect: Effect, source: Identity, stands_alone: bool, place: int
) -> bool:
    """Each source's effect stands by itself, as does each version. Of two that are alike, only the longer is kept."""
    if (old := bearer.effect_at(effect.name, place)) is None:
        return True
    if old.effect is not effect and old.effect.version != effect.version:
        return False
    are_told_apart = stands_alone or effect.minds_its_source or old.effect.minds_its_source
    return (not are_told_apart and old.effect.ends == effect.ends) or old.source == source


def is_told_apart(house: House, effect: Effect, source: Creature) -> bool:
    """Whether anything asks who put it on."""
    if effect.minds_its_source:
        return True
    asking = (*source.held_features.values(), *house.defined_effects.values())
    each = (*(one.common.only_if for one in asking), *(one.common.target_if for one in source.usable().values()))
    return (
        any((one.name, one.effect) == ("target_has_my", effect.name) for one in _conditions(*each))
        or any(condition.name == "from_source" for condition in _conditions(effect.common.only_if))
        or any("has my" in tactic for tactic in source.common.tactics or ())
    )


def _conditions(*each: AnyOf | None) -> Iterator[Condition]:
    return (condition for ways in each if ways for condition in ways.conditions())


def _stats_changed_by(effect: Effect, bearer: Creature) -> list[str]:
    return [field_changed_by(bearer, key) for _, key, _ in effect.changes_to(attacks=False)]


def take_off(table: Table[Any], bearer: C, name: str) -> C:
    """The bearer without an effect, whoever put it on."""
    return bearer if not bearer.most_sources(name) else _take_off(table, bearer, name)


@step
def _take_off(table: Table[Any], bearer: C, name: str) -> C:
    if (effect := next((effect for effect, borne in bearer.effects_where(name) if borne), None)) is None:
        return bearer
    table.explain("turn.effect", lambda: f"{effect.in_words.capitalize()} ends on {bearer.name}.", secret=effect.secret)
    after = bearer.without_effect(name).within_maximums(_stats_changed_by(effect, bearer))
    ended: C = effect.when_taken_off(table, after)
    return ended


def take_off_at(table: Table[Any], bearer: C, effect: Effect, place: int) -> C:
    """The bearer without one source's effect. Any other source's goes on."""
    if place == 0 and bearer.effect_at(effect.name, 1) is None:
        return take_off(table, bearer, effect.name)
    return bearer.with_effect_at(effect.name, place, None).within_maximums(_stats_changed_by(effect, bearer))


def for_each_effect(
    table: Table[Any], bearer: C, which: Callable[[Any], object], rule: Callable[..., C], *args: Any
) -> C:
    """The bearer after `rule(table, bearer, effect, *args)` for each effect on it that passes the test `which`.

    It does what a loop over `active_effects` would. A simulation records it for each effect, and not for each mix.
    """
    for effect, borne in bearer.effects_where(which):
        bearer = _if_borne(table, bearer, effect, borne, rule, args)
    return bearer


@step
def _if_borne(table: Table[Any], bearer: C, effect: Effect, borne: bool, rule: Callable[..., C], args: Any) -> C:
    return rule(table, bearer, effect, *args) if borne else bearer


def end_effects(table: Table[Any], bearer: C, which: Callable[[Any], object]) -> C:
    """The bearer without the effects that pass a test."""
    return for_each_effect(table, bearer, which, _end)


def _end(table: Table[Any], bearer: C, effect: Effect) -> C:
    return take_off(table, bearer, effect.name)


def without_secret_effects(bearer: C) -> C:
    """As players know it."""
    others = {name: active for name, active in bearer.active_effects.items() if not active.effect.secret}
    features = {name: feature for name, feature in bearer.held_features.items() if not feature.secret}
    if len(others) + len(features) == len(bearer.active_effects) + len(bearer.held_features):
        return bearer
    return bearer.but(held_features=features).with_effects(others).within_maximums(bearer.stored_stats)


def _for_how_long(effect: Effect, timer: str) -> str:
    if effect.lasts is None:
        return ""
    if effect.lasts == 0:
        return " until this turn ends"
    moment = "end" if effect.ends.endswith("end") else "start"
    if effect.lasts == 1:
        return f" until the {moment} of {timer}'s next turn"
    return f" until {effect.lasts:,} more of {timer}'s turns have {moment}ed"
