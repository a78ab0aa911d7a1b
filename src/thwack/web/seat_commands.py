"""What a seat may do. Its commands are the fight's own, with fewer arguments.

Each check here reads only what the seat can see, and the library's refusals, which may quote anything, are not
passed on. So no answer tells an unseen creature from one that is not there, or gives away a number.
"""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from thwack.engine import spoken
from thwack.engine.fields.kinds import DiceFormula
from thwack.engine.fields.names import named
from thwack.engine.play.at_the_table import check_can_act
from thwack.errors import FieldError, FightError, RuleError, StaleError, ThwackError, inside, quoted
from thwack.fight import Fight, Question
from thwack.fight.entries import use_title
from thwack.fight.offers import usable_features
from thwack.fight.questions import ForbiddenError, WrongAnswerError
from thwack.fight.state import several
from thwack.web import limits
from thwack.web.seats import Seat, Seats
from thwack.web.views import PlayersTable, players_actions

ARGUMENTS = {
    "attack": ("attacker", "targets", "using", "set", "features"),
    "do": ("name", "action", "targets", "set", "features"),
    "heal": ("name", "amount", "options"),
    "act": ("action", "name", "target", "options"),
    "delay": ("after",),
    "next": (),
}
"""The commands that are open to a seat, and what it may say in each."""
LATEST_ENTRIES_TO_UNDO = 50


def start(table: PlayersTable, seats: Seats, seat: Seat, command: str, arguments: dict[str, Any]) -> None:
    """Play it, or put it to the game master if it is beyond the creature's means."""
    request, turn = arguments.pop("request", None), table.view["turn"]
    if arguments.pop("revision") != table.revision_for(seat):
        raise StaleError("The fight has changed since you last saw it, so nothing was done. Look again.")
    if not table.view["begun"]:
        raise ForbiddenError("The fight has not begun. The game master is still taking initiative.")
    question = Question(
        command=command,
        arguments=arguments,
        by=seat.id,
        in_turn_of=turn if turn in table.played_by(seat) else None,
        own_dice=own_rollers(table.view, seats),
    )
    if command not in ("next", "delay"):
        question = (_use if command in ("attack", "do") else _action)(table, seat, question)
    elif question.in_turn_of is None:
        raise ForbiddenError("It is not your turn.")
    elif "after" in arguments:
        _check_seen(table, arguments["after"])
    with _keeping_secrets():
        table.fight.put(question, request=seat.request_key(request))


def ask_for_undo(table: PlayersTable, seat: Seat, request: str | None) -> None:
    """Of the last thing that one of its creatures did."""
    own, entries = table.played_by(seat), table.fight.log(last=LATEST_ENTRIES_TO_UNDO)["entries"]
    if (entry := next((one for one in reversed(entries) if one["actor"] in own and not one["secret"]), None)) is None:
        raise FightError("You have done nothing lately that could be undone. Ask the game master.")
    question = Question(
        kind="approval",
        command="undo",
        arguments={},
        by=seat.id,
        entry=entry["number"],
        text=f"{seat.player} asks to undo “{entry['title']}”, and all that came after it.",
        players_text="Undo your last action",
        may_withdraw=True,
    )
    table.fight.put(question, request=seat.request_key(request))


def answer(
    table: PlayersTable, seats: Seats, seat: Seat, id: str, rest: bool, request: str | None, **roll: Any
) -> None:
    if not table.is_asked(seat, _shown_question(table, seat, id)):
        raise ForbiddenError("That is for someone else to answer.")
    rollers = [name for name in own_rollers(table.view, seats) if not (rest and name in seat.creatures)]
    with _keeping_secrets():
        table.fight.answer(id, **roll, own_dice=rollers, by=seat.id, request=seat.request_key(request))


def cancel(table: PlayersTable, seat: Seat, id: str, request: str | None) -> None:
    question = _shown_question(table, seat, id)
    if question.by != seat.id and question.kind != "offer":
        raise ForbiddenError("Only whoever began it can cancel it. Leave the box empty, and Thwack rolls.")
    table.fight.cancel(id, by=seat.id, request=seat.request_key(request))


def own_rollers(view: Mapping[str, Any], seats: Seats) -> list[str]:
    """The creatures in a view of the fight whose players roll their own dice."""
    held = (name for seat in seats if seat.own_dice for name in seat.creatures)
    return [name for name in held if name in view["cards"] and not view["cards"][name]["hidden"]]


def own_rollers_in(fight: Fight, seats: Seats) -> list[str]:
    return own_rollers(fight.show(), seats) if any(seat.own_dice for seat in seats) else []


def _shown_question(table: PlayersTable, seat: Seat, id: str) -> Question:
    if (question := next((one for one in table.questions_for(seat) if one.id == id), None)) is None:
        raise StaleError("That question is no longer waiting for an answer.")
    return question


def _use(table: PlayersTable, seat: Seat, question: Question) -> Question:
    arguments = question.arguments
    actor = _only(arguments.get("attacker", arguments.get("name")), table.played_by(seat))
    what_is_left = table.left_to(actor)
    usable = what_is_left.creature.usable_named(arguments.get("action", arguments.get("using")))
    check_can_act(what_is_left.creature, f"use {usable.name}")
    if len(words := several(arguments.get("targets", ()))) > limits.MOST_SEAT_TARGETS:
        raise FieldError(f"A player names at most {limits.MOST_SEAT_TARGETS} targets.", ("targets",))
    targets, plain = [], []
    for word in words:
        entry, _, aimed = word.partition(":")
        is_aimed = entry in getattr(usable, "does", ()) and word not in table.view["cards"]
        _check_seen(table, aimed if is_aimed else word)
        targets.append(aimed if is_aimed else word)
        plain += [word] * (not is_aimed)
    for written in several(arguments.get("features", ())):
        named(usable_features(what_is_left.creature), written.removeprefix(f"{actor}."), f"{actor} has no feature")
    title = use_title("do", actor, usable.name, list(dict.fromkeys(targets)))
    reason = what_is_left.lacking_for(usable, len(plain), arguments.get("set") or {})
    return _for_approval(question, seat, title, reason) if reason else question


def _action(table: PlayersTable, seat: Seat, question: Question) -> Question:
    arguments, own = question.arguments, table.played_by(seat)
    offered = {action.name: action for action in players_actions(table.fight.system)}
    action = named(offered, arguments.get("action", question.command), "A player has no action")
    # Most of a system's actions name only whom they are for, so helping an ally names the ally.
    actor = _only(arguments["name"], [name for name in table.view["cards"] if own and table.shows_numbers_of(name)])
    if not table.shows_numbers_of(target := arguments.get("target", actor)):
        raise FieldError(f"{quoted(target)} is not one of the party.", ("target",))
    # Reading the options needs no secret, so a slip in them can be named. The amount may be dice.
    given = dict(arguments.get("options", {}))
    amount = arguments.get("amount", given.pop("amount", None))
    options = action.options.parse(given)
    with inside("amount"):
        DiceFormula().parse(amount or 0)
    title = f"{actor}: {spoken(action.name)}" + f" {amount}" * (amount is not None)
    title += f" on {target}" * (target != actor)
    reason = "It is for the game master to allow"
    if actor in own and target == actor and amount is None:
        reason = table.left_to(actor).lacking_for_action(action, options)
    return _for_approval(question, seat, title, reason) if reason else question


def _for_approval(question: Question, seat: Seat, title: str, reason: str) -> Question:
    return question.for_approval(f"{seat.player} asks: {title}. {reason}.", f"{title}. {reason}.", may_withdraw=True)


def _only(names: Any, allowed: Any) -> str:
    if len(given := several(names)) != 1 or given[0] not in allowed:
        raise ForbiddenError("You can act only as your own character.")
    return given[0]


def _check_seen(table: PlayersTable, name: str) -> None:
    """Only an exact name will do: a side or a pattern could stand for the unseen too."""
    if name not in table.view["cards"]:
        raise FieldError(f"You see no creature {quoted(name)}. Give its name as the fight shows it.")


@contextmanager
def _keeping_secrets() -> Iterator[None]:
    try:
        yield
    except (ForbiddenError, StaleError, WrongAnswerError):
        raise
    except ThwackError:
        raise RuleError("The rules do not allow that now, so nothing was done. Ask the game master.") from None
