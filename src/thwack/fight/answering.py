"""Putting and answering questions: each time, a command is played as far as the next roll that must be asked for."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Annotated, Any

from thwack.engine import spoken
from thwack.engine.fields.names import named
from thwack.engine.rules.putting_on import without_secret_effects
from thwack.errors import DiceError, StaleError, ThwackError
from thwack.fight.commands import DECLARED, Declaration, Given, Level, Request, WhichAttack, declared
from thwack.fight.dice import CommandDice, DueRoll, Kept, NeededRoll, RollNeededError
from thwack.fight.entries import Entry
from thwack.fight.history import log, move_in_log, played
from thwack.fight.offers import usable_features
from thwack.fight.questions import (
    OF_ONE_TURN,
    Faces,
    ForbiddenError,
    Question,
    WrongAnswerError,
    keep,
    read_roll,
    turn_for,
    waiting,
)
from thwack.fight.run import Run
from thwack.fight.secrecy import as_players_know_it
from thwack.fight.state import FightState
from thwack.fight.turns import come_to_shown_turn

QuestionId = Annotated[str, Given("ID", "The question's `id`.")]


def begin(
    state: FightState, command: str, /, *, own_dice: Sequence[str] = (), ask_all: bool = False, **arguments: Any
) -> Entry | Question:
    """Play a command, but wait for each roll of the creatures with `own_dice`, or with `ask_all` for every roll."""
    name = _playable(command).name
    state.check_request(arguments.pop("request", None), arguments.pop("revision", None))
    return put(state, Question(command=name, arguments=arguments, own_dice=own_dice, ask_all=ask_all))


def put(state: FightState, question: Question, *, request: str | None = None) -> Entry | Question:
    """Put a question. A player has one request at a time, so it replaces any other of theirs."""
    state.check_request(request)
    for other in waiting(state) if question.by is not None else ():
        if other.by == question.by and (other.refused or other.kind != "roll" or question.kind == "roll"):
            if other.may_cancel:
                state.store.drop_question(other.id)
            elif question.command != "undo":
                raise ForbiddenError("Your last action is not finished, so nothing was done.")
    question = replace(question, turn=turn_for(state, question.by))
    if question.kind != "roll":
        return keep(state, question)
    pending = _Pending(state, question)
    first = pending.first_question() if question.by is not None else None
    return first or pending.go_on(for_a_player=question.by is not None)


@declared("answer", "answer 3fa2c1 14", "answer 3fa2c1 --total 17")
def answer(
    state: FightState,
    id: QuestionId,
    faces: Annotated[Faces | None, Given("[FACE]...", "Such as `4 7`, or their sum. With none, Thwack rolls.")] = None,
    *,
    total: Annotated[int | None, Given("--total N", "The roll's total, with its `bonus` if it has one.")] = None,
    rest: Annotated[bool, Given("--rest", "Thwack makes the other rolls too.")] = False,
    slot: Level = None,
    attack: WhichAttack = None,
    own_dice: Sequence[str] | None = None,
    by: str | None = None,
    request: Request = None,
) -> Entry | Question:
    """Answer a question that waits: enter a roll, take an offer, or approve what a player has asked for."""
    state.check_request(request)
    question = _question_with(state, id)
    if question.kind == "offer":
        question = replace(question, by=by)
    if rest:
        question = replace(question, own_dice=(), ask_all=False)
    elif own_dice is not None:
        question = replace(question, own_dice=own_dice)
    if question.kind != "roll" and (faces or total is not None):
        raise DiceError("That question is not about a roll, so it takes no dice.")
    if slot is not None:
        if slot not in (one["level"] for one in question.slots):
            raise WrongAnswerError(f"That is not offered with a slot of level {slot}.")
        question = replace(question, arguments=question.arguments | {"slot": slot})
    if attack is not None:
        if attack not in question.attacks:
            raise WrongAnswerError(f"That is not offered with a choice of attack {attack}.")
        question = replace(question, arguments=question.arguments | {"attack": attack})
    if question.kind != "offer":  # After an undo, an offer can be taken again.
        state.store.drop_question(question.id)
    if question.command == "undo":
        return move_in_log(state, question.entry - 1 - state.store.done)[0]
    pending = _Pending(state, replace(question, may_withdraw=False))
    if question.kind == "approval" and question.may_withdraw:
        with suppress(ThwackError):  # The game master is given the real fight's refusal, if it has one.
            if first := pending.first_question():
                return first
    if question.kind == "roll":
        try:
            pending.take_answer(faces, total, is_first=question.may_withdraw)
        except ThwackError as refusal:
            if isinstance(refusal, WrongAnswerError) or by is None or question.by is None:
                raise
            # It got this far before, so an edit has made it impossible. Its player could neither finish nor cancel it.
            return keep(state, replace(question, refused=True))
    return pending.go_on(for_a_player=question.kind != "approval" and question.by is not None)


@declared("cancel")
def cancel(state: FightState, id: QuestionId, *, by: str | None = None, request: Request = None) -> Question:
    """Drop a question that waits: give up its action, pass over an offer, or turn a player's request down."""
    state.check_request(request)
    question = _question_with(state, id, refused_too=True)
    if by is not None and not question.may_cancel:
        raise ForbiddenError("It is too late to cancel. Finish it, and then ask the game master for an undo.")
    state.store.drop_question(question.id)
    if question.by not in (None, by) and not question.refused:
        keep(state, replace(question, refused=True))
    return question


def next_roll(state: FightState, command: str, /, *args: Any, **kwargs: Any) -> NeededRoll | None:
    """The first roll that a command would need beyond the dice that it is given, if any. Nothing is changed."""
    declaration = _playable(command)
    arguments = declaration.by_name(args, kwargs)
    arguments.pop("request", None)
    state.check_request(None, arguments.pop("revision", None))
    question = Question(command=declaration.name, arguments=arguments, ask_all=True)
    stopped = _Pending(state, question).as_far_as_it_goes()
    return stopped.needed if isinstance(stopped, RollNeededError) else None


def _playable(command: str) -> Declaration:
    return named({name: one for name, one in DECLARED.items() if one.is_played}, command, "There is no command")


def _question_with(state: FightState, id: str, *, refused_too: bool = False) -> Question:
    found = (one for one in waiting(state) if one.id == id and (refused_too or not one.refused))
    if (question := next(found, None)) is None:
        raise StaleError("That question is no longer waiting for an answer.")
    return question


class _Pending:
    """A question's command, on the fight as it now stands."""

    def __init__(self, state: FightState, question: Question) -> None:
        self._state, self.question = state, question
        self._play, self._shared = DECLARED[question.command].bound((), question.arguments)

    def first_roll_with_no_secrets(self) -> RollNeededError | None:
        """A player's action is first tried on what players know, so its first roll, or a refusal, tells nothing.

        Until that roll is made the player may cancel. Once it has been played on the real fight, it counts.
        """
        question = self.question
        dice = CommandDice(seed=0, waits_for=question.is_for_a_player if question.own_dice else lambda due: True)
        run = Run(self._state.before(), dice)
        as_players_know_it(run.state, question.in_turn_of)
        try:
            self._play(run)
        except RollNeededError as stopped:
            # Whose turn comes next, and so who rolls in it, may be a secret.
            return stopped if question.is_for_a_player(stopped.due) and question.command not in OF_ONE_TURN else None
        return None

    def first_question(self) -> Question | None:
        if (first := self.first_roll_with_no_secrets()) is None:
            return None
        return keep(self._state, replace(self.question.asking(first, first.due.rolled_by, ()), may_withdraw=True))

    def take_answer(self, faces: Faces | None, total: int | None, *, is_first: bool) -> None:
        """An edit since it was asked may have taken the roll away, or put another before it."""
        stopped = self.first_roll_with_no_secrets() if is_first else self.as_far_as_it_goes()
        if isinstance(stopped, RollNeededError) and stopped.due.place == self.question.place:
            self.keep_dice({self.question.place: read_roll(stopped, faces, total)})

    def go_on(self, *, for_a_player: bool) -> Entry | Question:
        """Its entry if it needs nobody's roll, and otherwise the question that now waits."""
        try:
            result = self.as_far_as_it_goes()
        except ThwackError as refusal:
            if not for_a_player:
                raise
            # A secret may be the cause, so the game master must hear of it, and the player must not.
            text = f"A player's action needs your ruling. {refusal}"
            return keep(self._state, self.question.for_approval(text, "Your last action", may_withdraw=False))
        if isinstance(result, RollNeededError):
            name = result.due.rolled_by if self.question.is_for_a_player(result.due) else None
            return keep(self._state, self.question.asking(result, name, self._secrets(result.due)))
        return log(*result)

    def as_far_as_it_goes(self) -> RollNeededError | tuple[FightState, Entry]:
        while True:
            run = self._run(self.question.waits_for)
            try:
                return run.state, played(run, self._command)
            except RollNeededError as stopped:
                self.keep_dice(run.roller.made)
                if not self.question.is_for_a_player(stopped.due):
                    return stopped
                if asked := self._as_players_know_it(stopped):
                    return asked
                self.keep_dice({stopped.due.place: stopped.left_to_chance()})

    def keep_dice(self, dice: Kept) -> None:
        self.question = replace(self.question, kept=self.question.kept | dice)

    def _run(self, waits_for: Callable[[DueRoll], bool]) -> Run:
        asks = self.question.ask_all or self.question.own_dice
        dice = CommandDice(**self._shared, kept=self.question.kept, waits_for=waits_for if asks else None)
        return Run(self._state.before(), dice)

    def _command(self, run: Run) -> Entry:
        if self.question.in_turn_of is not None:
            come_to_shown_turn(run, self.question.in_turn_of)
        return self._play(run)

    def _as_players_know_it(self, stopped: RollNeededError) -> RollNeededError | None:
        """The same roll as it would be with no secret effects. None if it would not be made."""
        run = self._run(lambda due: due.place == stopped.due.place)
        known = [plain for one in run.state.everyone() if (plain := without_secret_effects(one)) != one]
        if not known:
            return stopped
        for creature in known:
            run.state.put(creature)
        try:
            with suppress(ThwackError):
                played(run, self._command)
        except RollNeededError as plain:
            return plain
        return None

    def _secrets(self, due: DueRoll) -> set[str | None]:
        run = self._run(self.question.waits_for)
        user = run.state.get(due.user) if due.user and run.state.has(due.user) else None
        is_secret = user is not None and due.using in user.usable() and run.is_secret(user, str(due.using))
        secret = [spoken(one.name) for one in usable_features(user).values() if one.secret] if user else []
        return {*run.state.names_in("unseen"), *secret, *[due.using] * is_secret}
