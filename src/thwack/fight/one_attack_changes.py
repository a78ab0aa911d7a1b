"""Keeping what an attack did to a creature, and not what `--set` changed for that attack alone."""

from collections.abc import Mapping
from typing import Any

from thwack.engine import Creature
from thwack.errors import FightError

_TABLES = ("attacks", "roster_actions", "held_features", "active_effects")


def check_no_state_changes(own: Creature, changed: Creature) -> None:
    maximums = {field.out_of for field in own.fields.values()}
    for name in _differing(own.as_stored(), changed.as_stored()):
        if own.stored[name].state or name in maximums:
            raise _builds_on(own, name)


def without_the_changes(own: Creature, changed: Creature, after: Creature) -> Creature:
    tables = {name: _merged(*(getattr(one, name) for one in (own, changed, after))) for name in _TABLES}
    own, changed, after = own.as_stored(), changed.as_stored(), after.as_stored()
    by_rules = _differing(changed, after)
    for name in _differing(own, changed):
        if name in by_rules:
            raise _builds_on(own, name)
    lasting = own.but(**{name: vars(after)[name] for name in by_rules}, **tables)
    return lasting.bearing(lasting.active_effects)


def _merged(own: Mapping[str, Any], changed: Mapping[str, Any], after: Mapping[str, Any]) -> dict[str, Any]:
    kept = {name: (own if after.get(name) == changed.get(name) else after).get(name) for name in {**own, **after}}
    return {name: value for name, value in kept.items() if value is not None}


def _differing(before: Creature, after: Creature) -> list[str]:
    return [name for name in after.stored if vars(before).get(name) != vars(after).get(name)]


def _builds_on(creature: Creature, field: str) -> FightError:
    return FightError(
        f"In a fight, {creature.name}'s {field} cannot be changed for just one attack, because the"
        " attack's result builds on it. Edit the creature first (`thwack fight set`)."
    )
