"""Putting effects on and taking them off, for the turn and for a system's own rules."""

from typing import Any, TypeVar

from thwack.engine.fields.names import named
from thwack.engine.rules.creature import Creature
from thwack.engine.rules.effects import ActiveEffect, Effect
from thwack.engine.rules.table import NOBODY, Table
from thwack.engine.rules.wording import spoken

C = TypeVar("C", bound=Creature)


def put_on(table: Table[Any], bearer: C, effect: str | Effect, source: Creature | None = None) -> C:
    """The bearer with an effect, which replaces any of that name. A name is looked up in the roster and the system."""
    found = effect if isinstance(effect, Effect) else named(table.house.defined_effects, effect, "There is no effect")
    if bearer.common.ignores(found):
        table.explain("turn.effect", lambda: f"{bearer.name} is immune to {spoken(found.name)}.", secret=found.secret)
        return bearer
    timer = source if found.counts_source_turns and source is not None else bearer
    clock = found.lasts or 0
    if clock and found.ends.endswith("end"):  # The end of the turn under way is still to come, and does not count.
        clock = clock + table.has_turn(timer)
    table.explain(
        "turn.effect",
        lambda: f"{spoken(found.name).capitalize()} is put on {bearer.name}{_for_how_long(found, timer)}.",
        secret=found.secret,
    )
    active = ActiveEffect(found, clock, NOBODY if source is None else source.identity)
    after = bearer.bearing({**bearer.active_effects, found.name: active})
    return found.when_put_on(table, bearer, after.within_maximums({*after.stored_stats, *bearer.stored_stats}))


def take_off(table: Table[Any], bearer: C, name: str) -> C:
    """The bearer without an effect, if it has it."""
    if name not in bearer.active_effects:
        return bearer
    effect = bearer.active_effects[name].effect
    table.explain("turn.effect", lambda: f"{spoken(name).capitalize()} ends on {bearer.name}.", secret=effect.secret)
    after = bearer.bearing({other: active for other, active in bearer.active_effects.items() if other != name})
    return effect.when_taken_off(table, after.within_maximums(bearer.stored_stats))


def without_secret_effects(bearer: C) -> C:
    """As players know it."""
    for name, active in bearer.active_effects.items():
        if active.effect.secret:
            others = {other: one for other, one in bearer.active_effects.items() if other != name}
            bearer = bearer.bearing(others).within_maximums(bearer.stored_stats)
    return bearer


def _for_how_long(effect: Effect, timer: Creature) -> str:
    if effect.lasts is None:
        return ""
    if effect.lasts == 0:
        return " until this turn ends"
    moment = "end" if effect.ends.endswith("end") else "start"
    if effect.lasts == 1:
        return f" until the {moment} of {timer.name}'s next turn"
    return f" until {effect.lasts:,} more of {timer.name}'s turns have {moment}ed"
