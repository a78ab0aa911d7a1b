"""The time between fights, and short and long rests."""

from collections.abc import Callable
from typing import Any

from thwack.engine.fields.names import fold
from thwack.engine.rules.creature import Creature
from thwack.engine.rules.effects import Effect
from thwack.engine.rules.system import System
from thwack.engine.rules.table import Table, spoken
from thwack.engine.turn.clocks import end_each


def rest(table: Table[Any], creature: Creature, system: System, long: bool) -> Creature:
    """Effects with clocks run out, limits come back, and then the game's own rule applies."""
    if creature.is_dead:
        return creature
    creature = _end_with_what_follows(table, creature, _has_a_clock)
    restored = _restored(creature, _needing_rest(creature) if long else set(map(fold, creature.common.short_rest)))

    def explanation() -> str:
        before, after = creature.turn_state(), restored.turn_state()
        back = [
            name for part in ("counters", "uses") for name in after[part] if after[part][name] != before[part][name]
        ]
        return f"A {'long' if long else 'short'} rest restores {', '.join(map(spoken, back))}." if back else ""

    table.explain("turn.rest", explanation)
    rested: Creature = system.rest(table, restored, long)
    return rested


def leave_fight(table: Table[Any], creature: Creature) -> Creature:
    """Effects with clocks run out, and those that depend on another end. All that needs a rest stays."""
    return _restored(_end_with_what_follows(table, creature, _ends_with_the_fight), set())


def _end_with_what_follows(table: Table[Any], creature: Creature, which: Callable[[Effect], bool]) -> Creature:
    """One that ends may leave another, whose own clock runs out too."""
    return end_each(table, end_each(table, creature, which), _has_a_clock)


def _has_a_clock(effect: Effect) -> bool:
    return effect.lasts is not None


def _ends_with_the_fight(effect: Effect) -> bool:
    return _has_a_clock(effect) or effect.minds_its_source


def _needing_rest(creature: Creature) -> set[str]:
    limited = (*creature.usable().values(), *creature.held_features.values())
    return {*creature.common.counters, *(usable.uses_key for usable in limited)}


def _restored(creature: Creature, names: set[str]) -> Creature:
    """With these of its counters and uses back, and all that comes back by itself, as with `recharge`."""
    kept = _needing_rest(creature) - names
    return creature.but(used_up={key: used if key in kept else 0 for key, used in creature.used_up.items()})
