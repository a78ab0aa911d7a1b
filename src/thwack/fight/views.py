"""A fight and its log as plain tables, for the game master or for players.

The players' copies only what is known to be safe, so a key that the game master's gains later stays out of it.
"""

from collections.abc import Container
from typing import Any

from thwack.engine import Creature, Whole
from thwack.errors import inside
from thwack.fight.encounter import ending
from thwack.fight.players_log import PlayersLog
from thwack.fight.questions import waiting
from thwack.fight.secrecy import hidden_summary, is_hidden, noticeable, secret_fields, shown_turn, without_secrets
from thwack.fight.shapes import Card, FightView
from thwack.fight.state import FightState, Turn, is_unseen
from thwack.fight.what_is_left import left_of_turn

View = dict[str, Any]


def show(state: FightState, *, players: bool = False) -> View:
    """The fight as `show --json` prints it."""
    return dict(_for_players(state) if players else _for_game_master(state))


def _standing(state: FightState, turn: Turn, revision: int, without: Container[str] = ()) -> FightView:
    """What both views have, with no `creatures` or `cards` yet."""
    order, gone = ([name for name in names if name not in without] for names in (state.order, state.names_in("gone")))
    over, winner = ending(list(map(state.get, order)), map(state.get, gone))
    return {
        "system": state.system.name,
        "title": state.system.title,
        "revision": revision,
        "round": turn.round,
        "turn": turn.name,
        "order": order,
        "creatures": {},
        "cards": {},
        "begun": not state["not_begun"],
        "over": over,
        "winner": winner,
    }


def _for_game_master(state: FightState) -> FightView:
    view = _standing(state, state.turn, state.store.revision)
    for name, score in state.order.items():
        creature = state.get(name)
        secrets: Any = {"unseen": is_unseen(creature), "notes": creature.common.notes}
        view["creatures"][name] = _state_of(state, creature)
        view["cards"][name] = _card(creature, score, hidden=state.hides(creature)) | secrets
    return view | {
        "had_turn": [name for name in view["order"] if name in state.names_in("had_turn")],
        "questions": [one.to_dict() for one in waiting(state) if not one.refused],
        "house": state.house.to_dict(),
        "effects": list(state.house.defined_effects),
        "templates": list(state.names_in("templates")),
        "undoable": state.store.done - 1,
        "redoable": state.store.undone,
    }


def _for_players(state: FightState) -> FightView:
    """Without secrets, hidden numbers or unseen creatures. The true revision would count secret actions."""
    unseen, scores, told = state.names_in("unseen"), state.order, PlayersLog(state)
    view = _standing(state, shown_turn(state, unseen), told.total, unseen)
    for name in view["order"]:
        creature = state.get(name)
        known, secret = without_secrets(creature, unseen), secret_fields(creature)
        if is_hidden(state, creature):
            effects: View = {"effects": {name: {} for name in known.active_effects}} if known.active_effects else {}
            its, card = {"conditions": known.obvious(), **effects}, _hidden_card(creature)
        else:
            its = {field: value for field, value in _state_of(state, known).items() if field not in secret}
            # One that has delayed has taken the score of another, which may be hidden.
            card = _card(known, None if name in state.names_in("delayed") else scores[name], hidden=False)
        view["creatures"][name], view["cards"][name] = its | {"out": bool(creature.out)}, card
    return view | {"undone": told.undone}


def _state_of(fight: FightState, creature: Creature) -> View:
    """Its state, with `effects`, `counters` and `uses` even when it has none, and what is `left` of its turn."""
    state, left = creature.state(), left_of_turn(creature, fight.house, fight.turn)
    usual = {"effects": {}, "counters": {}, "uses": {}, "left": left}
    return state | {name: table for name, table in usual.items() if name not in state}


def _card(creature: Creature, initiative: float | None, *, hidden: bool) -> Card:
    return {
        "side": creature.side,
        "summary": ", ".join([creature.summary(), *creature.secret_state()]),
        "gauges": {name: list(pool) for name, pool in creature.gauges().items()},
        "tracks": {name: list(track) for name, track in creature.tracks().items()},
        "afflictions": creature.afflictions(),
        "attacks": list(creature.attacks),
        "actions": [name for name in creature.usable() if name not in creature.attacks],
        "out": bool(creature.out),
        "initiative": initiative,
        "hidden": hidden,
    }


def _hidden_card(creature: Creature) -> Card:
    return {
        "side": creature.side,
        "summary": hidden_summary(creature),
        "gauges": {},
        "tracks": {},
        "afflictions": noticeable(creature),
        "attacks": [],
        "actions": [],
        "out": bool(creature.out),
        "initiative": None,
        "hidden": True,
    }


def log(
    state: FightState,
    *,
    players: bool = False,
    last: int | None = None,
    before: int | None = None,
    after: int | None = None,
) -> View:
    """The log as `log --json` prints it: all of it, or the `last` few, of those `after` and `before` numbers."""
    told, store = PlayersLog(state), state.store
    revision, total = (told.total, told.total) if players else (store.revision, store.done)
    end = total if before is None else min(_counted("before", before) - 1, total)
    first = 1 if after is None else _counted("after", after) + 1
    first = first if last is None else max(first, end - _counted("last", last) + 1)
    return {"revision": revision, "total": total, "entries": (told if players else store).entries(first, end)}


def _counted(name: str, number: object) -> int:
    with inside(name):
        return Whole(0, 10**15).parse(number)
