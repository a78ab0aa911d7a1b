"""A question that waits for someone: a roll, an offer of a feature, or a player's request for approval.

Each is a command that has not been played yet. It is stored beside the log, so an edit, an undo or a restart loses
nothing that was typed, and it is played on the fight as that stands when the answer comes.
"""

import re
import secrets
from collections.abc import Container, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Literal, cast

from thwack.engine import spoken
from thwack.engine.play.entered import check_total, whole_numbers
from thwack.errors import DiceError, ThwackError, quoted
from thwack.fight.dice import DueRoll, Kept, KeptRoll, RollNeededError, kept_faces, kept_total
from thwack.fight.reactions import has_had_a_turn_since
from thwack.fight.secrecy import shown_turn
from thwack.fight.shapes import ShownQuestion, Slot
from thwack.fight.state import FightState

Faces = str | Sequence[int | str]

OF_ONE_TURN = ("next", "auto", "delay")
"""These commands mean something else once the turn has passed."""


class WrongAnswerError(DiceError):
    """Its message tells only of what was asked, so a player may see it."""


class ForbiddenError(ThwackError):
    """What a player may not do, or not now."""


@dataclass(frozen=True, kw_only=True)
class Question:
    """`str()` asks it."""

    command: str
    arguments: dict[str, Any]
    id: str = field(default_factory=lambda: secrets.token_hex(3))
    kind: Literal["roll", "offer", "approval"] = "roll"
    text: str = ""
    players_text: str = ""
    """The same without secrets."""
    name: str | None = None
    """The creature whose player is asked. The game master can answer for anyone."""
    by: str | None = None
    """The player's seat that began it, unless the game master did."""
    in_turn_of: str | None = None
    """The creature whose turn that player takes it to be."""
    refused: bool = False
    """A request that was turned down is kept until its player has seen that."""
    may_withdraw: bool = False
    """Whether that player may drop it: only if nothing has been played on the fight with its secrets."""
    slots: Sequence[Slot] = ()
    attacks: Sequence[int] = ()
    roll: dict[str, Any] = field(default_factory=dict)
    """What is to be rolled: its `dice`, `bonus` and so on."""
    own_dice: Sequence[str] = ()
    """The creatures whose players make their own rolls."""
    ask_all: bool = False
    """Whether the game master is asked for all the others."""
    kept: Kept = field(default_factory=dict)
    place: str = ""
    entry: int = 0
    """The entry of the log that it is about, if any."""
    turn: Sequence[Any] = ()
    """The round and creature in whose turn it was begun."""

    def __str__(self) -> str:
        return self.text

    def to_dict(self, *, players: bool = False) -> ShownQuestion:
        text = self.players_text if players else self.text
        shown: Any = {key: getattr(self, key) for key in ("id", "kind", "name", "by", "refused", "may_cancel")}
        shown |= {"feature": self.arguments["feature"]} if self.kind == "offer" else self.roll
        shown |= {key: choices for key in ("slots", "attacks") if (choices := getattr(self, key))}
        return cast(ShownQuestion, shown | {"text": text})

    @property
    def may_cancel(self) -> bool:
        return self.may_withdraw or self.refused or self.kind == "offer"

    def for_approval(self, text: str, players_text: str, *, may_withdraw: bool) -> "Question":
        arguments = self.arguments | ({"override": True} if self.command in ("attack", "do") else {})
        words: Any = {"text": text, "players_text": players_text, "id": secrets.token_hex(3)}
        return replace(
            self, kind="approval", arguments=arguments, name=None, roll={}, may_withdraw=may_withdraw, **words
        )

    def waits_for(self, due: DueRoll) -> bool:
        return self.ask_all or self.is_for_a_player(due)

    def is_for_a_player(self, due: DueRoll) -> bool:
        return due.rolled_by in self.own_dice and not due.declared.secret

    def asking(self, stopped: RollNeededError, name: str | None, secret: Container[str | None]) -> "Question":
        """The question that asks for this roll. Players must not hear of the `secret` creatures or attacks."""
        due, needed = stopped.due, stopped.needed
        roll = {"roll": needed.roll, "dice": needed.dice, "bonus": due.bonus, "entered": needed.entered}
        roll |= {"takes_faces": True, "takes_total": due.request.is_sum and not needed.entered}
        roll["against"] = due.target if due.is_the_users and due.target not in secret else None
        words: Any = {"text": _asking_words(due, ()), "players_text": _asking_words(due, secret)}
        return replace(self, id=secrets.token_hex(3), kind="roll", name=name, roll=roll, place=due.place, **words)


def _asking_words(due: DueRoll, secret: Container[str | None]) -> str:
    """`ana: Dexterity save against wyrm's breath`."""
    roll = due.words or f"{spoken(due.declared.name).capitalize()} roll"
    if due.user is None:
        return f"{due.target}: {roll}"
    if due.is_the_users:
        target = f" on {due.target}" * (due.target != due.user and due.target not in secret)
        entry = re.search(r"/(\d+)$", due.place.partition("|")[0])
        return f"{due.user}: {roll} for {due.using}{target}{f' (attack {int(entry[1]) + 1})' if entry else ''}"
    if due.user in secret or due.using in secret:
        return f"{due.target}: {roll}"
    return f"{due.target}: {roll} {'from' if 'against' in roll else 'against'} {due.user}'s {due.using}"


def read_roll(stopped: RollNeededError, faces: Faces | None, total: int | None) -> KeptRoll:
    """The roll that an answer gives. Whether it is refused depends on this roll alone."""
    roll, needed, bonus = stopped.due.request, stopped.needed, stopped.due.bonus
    typed = " ".join(map(str, faces)) if isinstance(faces, list | tuple) else "" if faces is None else str(faces)
    if total is None and not typed.strip():
        return stopped.left_to_chance()
    takes_total = roll.is_sum and not needed.entered
    try:
        numbers = whole_numbers(typed, "a roll")
        if total is None and len(numbers) == 1 and takes_total and _is_a_sum_of_several(stopped):
            total, bonus = numbers.pop(), None
        if total is None and numbers:
            return kept_faces(roll, [*needed.entered, *numbers])
        if total is not None and takes_total and not numbers:
            check_total(needed.roll, roll, total - (bonus or 0))
            kept = kept_total(roll, total - (bonus or 0))
            return kept | {"total": None} if len(kept["faces"]) == 1 else kept
    except DiceError:
        pass
    called = f"{needed.dice}{bonus:+}" if total is not None and bonus else needed.dice
    advice = "Type each face" + ", or their sum without modifiers" * (takes_total and _is_a_sum_of_several(stopped))
    raise WrongAnswerError(f"{quoted(typed or total)} is not a roll of {called}. {advice}.")


def _is_a_sum_of_several(stopped: RollNeededError) -> bool:
    """Otherwise one number is a face: that of a lone die, which may explode, or the first of a roll made twice."""
    once = getattr(stopped.due.request, "roll", stopped.due.request)
    dice = once.formula.count if hasattr(once, "formula") else sum(count for count, _ in getattr(once, "groups", ()))
    return dice != 1


def waiting(state: FightState) -> list[Question]:
    """The rolls, offers and requests for approval that can still be answered, oldest first."""
    store = state.store
    if not store.has_questions():
        return []
    last = (state["last_action"] or {}).get("number", 0)

    def is_open(question: Question) -> bool:
        if question.command == "react" and last < store.done:
            then, owner = state.before(last + 1), question.arguments["name"]
            return state.has(owner) and not has_had_a_turn_since(owner, then, state)
        is_late = question.command in OF_ONE_TURN and list(question.turn) != turn_for(state, question.by)
        return question.entry <= store.done and not is_late

    questions = list(filter(is_open, (Question(**fields) for fields in store.questions(last))))
    # Once a creature has taken an offer, its others wait until that has been played.
    begun = (one for one in questions if one.command == "react" and one.kind != "offer" and not one.refused)
    reacting = {one.arguments["name"] for one in begun}
    return [one for one in questions if one.kind != "offer" or one.name not in reacting]


def turn_for(state: FightState, by: str | None) -> list[Any]:
    """The round and whose turn it is, as a player's seat or else the game master sees them."""
    turn = state.turn if by is None else shown_turn(state, state.names_in("unseen"))
    return [turn.round, turn.name]


def keep(state: FightState, question: Question) -> Question:
    state.store.put_question(question.id, question.entry, question.command == "react", vars(question))
    return question
