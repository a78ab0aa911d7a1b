"""Playing a command into the log, or as far as the first roll that somebody must be asked for."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from typing import Any

from thwack.engine import spoken
from thwack.engine.rules.putting_on import without_secret_effects
from thwack.errors import DiceError, FightError, ThwackError
from thwack.fight.commands import DECLARED
from thwack.fight.dice import CommandDice, DueRoll, Kept, NeededRoll, RollNeededError
from thwack.fight.entries import Entry, whose_turn, with_titles
from thwack.fight.offers import usable_features
from thwack.fight.players import as_players_know_it
from thwack.fight.players_log import PlayersLog
from thwack.fight.questions import (
    OF_ONE_TURN,
    ForbiddenError,
    Question,
    WrongAnswerError,
    keep,
    read_roll,
    turn_for,
    waiting,
)
from thwack.fight.reactions import would_be_refused
from thwack.fight.run import Run
from thwack.fight.state import FightState, Names
from thwack.fight.turns import come_to_shown_turn, settle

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
    offers = [one for one in offers if not would_be_refused(state, one)]
    named = run.encounter.named_features
    idle = sorted(named - run.features_used().keys()) if named and not run.replayable else []
    notes, now = [*run.roller.unused(), *run.notes], state.turn
    notes += [f"{name} had no use for {spoken(feature)}." for name, feature in idle]
    if entry.kind == "attack":  # Its JSON is its events alone.
        last = [event for event in run.events if "hit" in event][-1]
        last["notes"], notes = last["notes"] + notes, []
    turn = whose_turn(now.round, now.name) if now.name and has_passed else ""
    return replace(
        entry,
        events=with_titles(entry, run.events),
        notes=notes,
        offers=offers,
        number=state.number,
        round=was.round,
        turn=turn,
    )


def _check_no_turn_is_lost(state: FightState) -> None:
    for question in waiting(state.before()):
        if question.command == "auto":
            raise FightError(f"This turn still waits for a roll ({question}). Answer that or cancel it first.")


def _keep_to_play_again(run: Run) -> None:
    state, (command, arguments) = run.state, run.asked
    # With no command, what is played again is the start of the turn, on the fight as this leaves it.
    last: dict[str, Any] = {"command": command, "arguments": arguments, "first": state.number + (command is None)}
    last |= {"in_turn_of": run.in_turn_of, "touched": list(state.touched), **(run.replayable or {})}
    features = sorted(run.encounter.named_features)
    state["last_action"] = last | {"features": features, "number": state.number, "dice": run.roller.made}


def log(state: FightState, entry: Entry) -> Entry:
    state.store.append(entry.to_dict(), state.changes())
    PlayersLog(state).count_in(entry)
    for offer in entry.offers:
        name, text = offer["name"], f"{offer['name']}: {offer['text']}"
        arguments = {"name": name, "feature": offer["feature"]}
        words: Any = {"text": text, "players_text": "" if offer.get("secret") else text}
        about: Any = {"name": name, "entry": entry.number, "slots": offer.get("slots", ())}
        keep(state, Question(kind="offer", command="react", arguments=arguments, **about, **words))
    return entry


def put(state: FightState, question: Question) -> Entry | Question:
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


def answer(
    state: FightState, question: Question, faces: Names | None, total: int | None, slot: int | None
) -> Entry | Question:
    """The entry that comes of it, or the next question. For an undo, it is the earliest entry that was taken back."""
    store = state.store
    if question.kind != "roll" and (faces or total is not None):
        raise DiceError("That question is not about a roll, so it takes no dice.")
    if slot is not None:
        if slot not in (one["level"] for one in question.slots):
            raise WrongAnswerError(f"That is not offered with a slot of level {slot}.")
        question = replace(question, arguments=question.arguments | {"slot": slot})
    if question.kind != "offer":  # After an undo, an offer can be taken again.
        store.drop_question(question.id)
    else:
        begun = (one for one in waiting(state) if one.kind != "offer" and one.command == "react")
        if other := next((one for one in begun if one.arguments["name"] == question.arguments["name"]), None):
            return other
    if question.command == "undo":
        store.move_to(question.entry - 1)
        return Entry(**store.entries(question.entry, question.entry)[0])
    pending = _Pending(state, replace(question, may_withdraw=False))
    if question.kind == "approval" and question.may_withdraw:
        with suppress(ThwackError):  # The game master is given the real fight's refusal, if it has one.
            if first := pending.first_question():
                return first
    if question.kind == "roll":
        pending.take_answer(faces, total, is_first=question.may_withdraw)
    return pending.go_on(for_a_player=question.kind != "approval" and question.by is not None)


def cancel(state: FightState, question: Question, by: str | None) -> Question:
    if by is not None and not question.may_cancel:
        raise ForbiddenError("It is too late to cancel. Finish it, and then ask the game master for an undo.")
    state.store.drop_question(question.id)
    if question.by not in (None, by) and not question.refused:
        keep(state, replace(question, refused=True))
    return question


def next_roll(state: FightState, question: Question) -> NeededRoll | None:
    """The roll that a question would ask for, if it were put."""
    stopped = _Pending(state, question).as_far_as_it_goes()
    return stopped.needed if isinstance(stopped, RollNeededError) else None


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

    def take_answer(self, faces: Names | None, total: int | None, *, is_first: bool) -> None:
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
