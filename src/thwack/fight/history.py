"""Playing a command into the log, and moving back and forward in that."""

from collections.abc import Callable
from typing import Annotated, Any

from thwack.engine import Whole, count, spoken
from thwack.errors import FightError, inside
from thwack.fight.commands import Given, Request, Revision, declared
from thwack.fight.entries import Entry, whose_turn, with_titles
from thwack.fight.players_log import PlayersLog
from thwack.fight.questions import Question, keep, waiting
from thwack.fight.reactions import is_worth_offering
from thwack.fight.run import Run
from thwack.fight.state import FightState
from thwack.fight.turns import settle

Steps = Annotated[int, Given("[N]", "How many actions.")]
SETTING_UP = ("start", "add", "remove", "edit", "effect", "house")
"""The kinds of entry that do not begin a fight."""


def played(run: Run, command: Callable[[Run], Entry]) -> Entry:
    """Play a command and all that follows from it, and give its entry its place in the log."""
    state, was = run.state, run.state.turn
    entry = command(run)
    settle(run)
    if has_passed := (state.turn.round, state.turn.name) != (was.round, was.name):
        _check_no_turn_is_lost(state)
    if entry.kind not in SETTING_UP and state["not_begun"]:
        state["not_begun"] = None
    run.keep_changes_within()
    offers = run.offers()
    if offers or run.replayable or any("hit" in event for event in run.events):
        _keep_to_play_again(run)
    offers = [one for one in offers if is_worth_offering(run, one)]
    named = run.encounter.named_features
    idle = sorted(named - run.features_used().keys()) if named and not run.replayable else []
    notes, now = [*run.roller.unused(), *run.notes], state.turn
    notes += [f"{name} had no use for {spoken(feature)}." for name, feature in idle]
    if entry.kind == "attack":  # Its JSON is its events alone.
        last = [event for event in run.events if "hit" in event][-1]
        last["notes"], notes = last["notes"] + notes, []
    entry.events, entry.notes, entry.offers = with_titles(entry, run.events), notes, offers
    entry.number, entry.round = state.number, was.round
    entry.turn = whose_turn(now.round, now.name) if now.name and has_passed else ""
    return entry


def _check_no_turn_is_lost(state: FightState) -> None:
    for question in waiting(state.before()):
        if question.command == "auto":
            raise FightError(f"This turn still waits for a roll ({question}). Answer that or cancel it first.")


def _keep_to_play_again(run: Run) -> None:
    state, (command, arguments) = run.state, run.asked
    # With no command, what is played again is the start of the turn, on the fight as this leaves it.
    last: dict[str, Any] = {"command": command, "arguments": arguments, "first": state.number + (command is None)}
    last |= {"in_turn_of": run.in_turn_of, "touched": list(state.touched), **(run.replayable or {})}
    named = run.encounter.named_features
    for key, features in (("features", named), ("unnamed", run.features_used().keys() - named)):
        last[key] = sorted(map(list, features))
    state["last_action"] = last | {"number": state.number, "dice": run.roller.made}


def log(state: FightState, entry: Entry) -> Entry:
    state.store.append(entry.to_dict(), state.changes())
    PlayersLog(state).count_in(entry)
    for offer in entry.offers:
        name, text = offer["name"], f"{offer['name']}: {offer['text']}"
        arguments = {"name": name, "feature": offer["feature"]}
        words: Any = {"text": text, "players_text": "" if offer.get("secret") else text}
        about: Any = {"name": name, "entry": entry.number, "slots": offer.get("slots", ())}
        about["attacks"] = offer.get("attacks", ())
        keep(state, Question(kind="offer", command="react", arguments=arguments, **about, **words))
    return entry


@declared("undo")
def undo(state: FightState, steps: Steps = 1, *, revision: Revision = None, request: Request = None) -> list[Entry]:
    """Take back the last action, or the last few."""
    state.check_request(request, revision)
    return move_in_log(state, -_within(steps, state.store.done - 1, "undo"))[::-1]


@declared("redo")
def redo(state: FightState, steps: Steps = 1, *, revision: Revision = None, request: Request = None) -> list[Entry]:
    """Put back what was undone, with the same dice."""
    state.check_request(request, revision)
    return move_in_log(state, _within(steps, state.store.undone, "redo"))


def move_in_log(state: FightState, steps: int) -> list[Entry]:
    """Go forward or back, and give the entries that were passed, the earliest first."""
    store, was = state.store, state.store.done
    store.move_to(was + steps)
    return [Entry(**entry) for entry in store.entries(min(was, store.done) + 1, max(was, store.done))]


def _within(steps: object, most: int, verb: str) -> int:
    with inside(verb):
        wanted = Whole(1, 10**15).parse(steps)
    if wanted > most:
        left = f"only {count(most, 'action')}" if most else "nothing"
        raise FightError(f"There {'are' if most > 1 else 'is'} {left} to {verb}.")
    return wanted
