"""Playing the last action again with the same dice, and a feature or an afterthought that it did not have."""

from collections.abc import Mapping
from typing import Annotated, Any, Unpack

from thwack.engine import spoken
from thwack.engine.fields.names import named
from thwack.errors import FightError, RuleError
from thwack.fight.declaring import DECLARED, Given, Shared, command
from thwack.fight.entries import Entry, afterthought_title
from thwack.fight.running import Run
from thwack.fight.state import TURN_SLOTS, FightState
from thwack.fight.turns import settle


@command("")
def afterthought(
    run: Run, name: Annotated[str, Given("", "One of the system's `afterthoughts`.")], **_: Unpack[Shared]
) -> Entry:
    """Declare something of the last attack, such as that it was non-lethal, and keep its dice."""
    known = {thought.name: thought for thought in run.system.afterthoughts}
    thought = named(known, name, f"In {run.system.name}, an attack cannot be declared")
    if (last := run.state["last_action"]) is None or last["command"] != "do":
        raise FightError(f"There has been no attack to declare {spoken(thought.name)}.")
    changes = last["arguments"].get("set") or {}
    if thought.changes.items() <= changes.items():
        raise RuleError(f"The last attack is already {spoken(thought.name)}.")
    user = _play_again(run, last, {"set": {**changes, **thought.changes}}).actor
    attacked = dict.fromkeys(told["target_name"] for told in run.events if "hit" in told)
    title = afterthought_title(str(user), thought.name, list(attacked))
    return Entry(kind="afterthought", title=title, actor=user, using=thought.name)


def _play_again(run: Run, last: Mapping[str, Any], more: Mapping[str, Any]) -> Entry:
    """Play it on the fight as it then was, and put what comes of it in place of what did."""
    state, again = run.state, Run(run.earlier(last["first"]), run.dice, run.earlier)
    again.roller = run.roller = run.dice.roller(run.system, list(again.state.places), last.get("entered"))
    again.roller.kept = last["dice"] | again.roller.kept
    entry: Entry = DECLARED[last["command"]].function(again, **last["arguments"] | more)
    settle(again)

    left_by_it = run.earlier(last["number"] + 1)
    attacked = {told["target_name"] for told in again.events if "hit" in told}
    for name in dict.fromkeys([*again.state.touched, *last["touched"]]):
        was, revised, now = (one.get(name) for one in (left_by_it, again.state, state))
        if revised != was or name in attacked:
            if now.but(used_up={}) != was.but(used_up={}) or not state.has(name):
                raise FightError(f"{name} has changed since the last attack. Undo back to the attack first.")
            state.put(revised.but(used_up=now.used_up) if revised.used_up == was.used_up else revised)
    _take_turn_slots(state, left_by_it, again.state)
    run.take_events(again)
    assert again.replayable is not None
    run.replayable = again.replayable | {"first": last["first"], "touched": list(again.state.touched)}
    return entry


def _take_turn_slots(state: FightState, left_by_it: FightState, revised: FightState) -> None:
    """A turn that Thwack played may now end elsewhere, as when a creature no longer drops."""
    if (revised.turn.round, revised.turn.name) != (left_by_it.turn.round, left_by_it.turn.name):
        if any(state[key] != left_by_it[key] for key in TURN_SLOTS):
            raise FightError("The turn has moved on since the last attack. Undo back to the attack first.")
        values = revised.changes()
        for key in TURN_SLOTS:
            state[key] = values.get(key, revised[key])
