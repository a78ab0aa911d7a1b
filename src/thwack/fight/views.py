"""A fight and its log as plain tables, with everything that the game master may see."""

from typing import Any, NamedTuple

from thwack.engine import Creature, Whole
from thwack.engine.fields.refusing import inside
from thwack.fight.encounter import ending
from thwack.fight.means import left_of_turn
from thwack.fight.shapes import Card, FightView, ShownQuestion
from thwack.fight.state import FightState, is_unseen
from thwack.fight.store import Store

View = dict[str, Any]


def for_game_master(state: FightState, questions: list[ShownQuestion]) -> FightView:
    order, turn, store = state.order, state.turn, state.store
    creatures = {name: state.get(name) for name in order}
    over, winner = ending(list(creatures.values()), map(state.get, state.names_in("gone")))
    return {
        "system": state.system.name,
        "title": state.system.title,
        "revision": store.revision,
        "round": turn.round,
        "turn": turn.name,
        "order": list(order),
        "had_turn": [name for name in order if name in state.names_in("had_turn")],
        "creatures": {name: state_of(state, creature) for name, creature in creatures.items()},
        "cards": {
            name: card(creature, order[name], hidden=state.hides(creature))
            | {"unseen": is_unseen(creature), "notes": creature.common.notes}
            for name, creature in creatures.items()
        },
        "questions": questions,
        "house": state.house.to_dict(),
        "effects": list(state.house.defined_effects),
        "templates": list(state.names_in("templates")),
        "undoable": store.done - 1,
        "redoable": store.undone,
        "over": over,
        "winner": winner,
    }


def state_of(fight: FightState, creature: Creature) -> View:
    """Its state, with `effects`, `counters` and `uses` even when it has none, and what is `left` of its turn."""
    state, left = creature.state(), left_of_turn(creature, fight.house, fight.turn)
    return state | {name: table for name, table in {**creature.turn_state(), "left": left}.items() if name not in state}


def card(creature: Creature, initiative: float | None, *, hidden: bool) -> Card:
    return {
        "side": creature.side,
        "summary": creature.summary(),
        "gauges": {name: list(pool) for name, pool in creature.gauges().items()},
        "tracks": {name: list(track) for name, track in creature.tracks().items()},
        "afflictions": creature.afflictions(),
        "attacks": list(creature.attacks),
        "actions": [name for name in creature.usable() if name not in creature.attacks],
        "out": bool(creature.out),
        "initiative": initiative,
        "hidden": hidden,
    }


class Span(NamedTuple):
    """The entries of a log that are asked for."""

    last: int | None
    before: int | None
    after: int | None

    def ends(self, total: int) -> tuple[int, int]:
        """The numbers of the first and last."""
        end = total if self.before is None else min(_counted("before", self.before) - 1, total)
        first = 1 if self.after is None else _counted("after", self.after) + 1
        return first if self.last is None else max(first, end - _counted("last", self.last) + 1), end


def log(store: Store, span: Span) -> View:
    entries = store.entries(*span.ends(store.done))
    return {"revision": store.revision, "total": store.done, "entries": entries}


def _counted(name: str, number: object) -> int:
    with inside(name):
        return Whole(0, 10**15).parse(number)
