"""The `Fight` class: each of its commands is one transaction on the fight's file."""

import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Self, Unpack

from thwack.engine import Creature, System, Whole, count
from thwack.engine.fields.names import named
from thwack.engine.play.roller import Seed
from thwack.errors import FightError, RepeatedError, StaleError, inside
from thwack.fight import actions, attacks, edits, effects, folder, lineup, playing, reactions, turns, views
from thwack.fight import order as ordering
from thwack.fight.commands import DECLARED, Declaration, DiceArguments, Given, Level, Request, Revision, declared
from thwack.fight.commands import Source as Source
from thwack.fight.dice import CommandDice, NeededRoll
from thwack.fight.entries import Entry
from thwack.fight.migration import migrate
from thwack.fight.questions import Question, question_with, waiting
from thwack.fight.run import Run
from thwack.fight.snapshot import Snapshot
from thwack.fight.state import FightState, Names
from thwack.fight.store import FORMAT, IN_MEMORY, Memory, TakenError, created, opened
from thwack.fight.survivors import Saved, save_survivors, survivors_of
from thwack.roster import Roster, load
from thwack.roster.matchup import Features
from thwack.systems import find_system

if TYPE_CHECKING:
    from thwack.engine.odds import AttackOdds
    from thwack.simulation.results import Simulation

Steps = Annotated[int, Given("[N]", "How many actions.")]
QuestionId = Annotated[str, Given("ID", "The question's `id`.")]


class Fight:
    """A saved encounter. It holds only a path, so threads and processes can share a fight, and nothing needs closing.

    One that is started at ":memory:" has no file. Threads can share it too, but another process gets a copy.

    Every command returns its log entry, or raises a `ThwackError` and changes nothing. Given a `revision`, it
    raises `StaleError` unless the fight is still at that one.
    """

    system: System

    def __init__(self, path: str | os.PathLike[str] | Memory | None = None) -> None:
        """Open the fight at `path`, or the current one."""
        if path is None and (path := folder.current_fight()) is None:
            raise FightError("There is no current fight. Start one with `thwack fight start ROSTER`.")
        self._place = path if isinstance(path, Memory) else Path(path).absolute()
        with opened(self._place) as store:
            self.system = find_system(store.system)

    @classmethod
    @declared("start", "start party.toml", "start party.toml knight trooper x6 --initiative knight=18 --surprised foes")
    def start(
        cls,
        roster: Annotated[Source, Given("ROSTER", "The creatures, effects and house rules.")],
        path: str | os.PathLike[str] | None = None,
        *,
        name: Annotated[
            str | None, Given("--name NAME", "What to call it in the data folder. A number is added if that is taken.")
        ] = None,
        creatures: Annotated[Names | None, Given("[NAME [xN]]...", "Who starts in it, such as `trooper x6`.")] = None,
        sides: Annotated[Mapping[str, Names] | None, Given("--side SIDE=NAME,NAME", "Put creatures on a side.")] = None,
        players: Annotated[
            str | None, Given("--players SIDE", "The players' side, if not `party`. Others' numbers are hidden.")
        ] = None,
        initiative: Annotated[
            ordering.Scores | None, Given("--initiative NAME=N", "A score rolled at the table.")
        ] = None,
        shared_initiative: ordering.SharedInitiative = False,
        surprised: Annotated[Names, Given("--surprised NAME", "A side or creature that is surprised.")] = (),
        current: Annotated[bool, Given("", "If false, the fight that is current stays so.")] = True,
        begun: Annotated[bool, Given("", "If false, views say so until `initiative` or any action.")] = True,
        **rolling: Unpack[DiceArguments],
    ) -> Self:
        """Start a new fight from a roster. Unless it is given a file of its own, it becomes the current one.

        Everyone in the roster joins, unless you name who does. `trooper x6` brings numbered copies.
        """
        game, dice = roster_of(roster), CommandDice(**rolling)

        def begin() -> tuple[FightState, Entry]:
            with created(Memory(), game.system.name) as nothing:  # A refusal leaves no file.
                run = Run(FightState(game.system, nothing), dice)
                run.state["not_begun"] = None if begun else True
                details = (creatures, sides, players, initiative, shared_initiative, surprised)
                return run.state, playing.played(run, lambda run: lineup.start(run, game, *details))

        state, entry = dice.run(begin)

        def save(path: Path | Memory) -> Path | Memory:
            with created(path, game.system.name) as state.store:
                playing.log(state, entry)
            return path

        if path is not None:
            return cls(save(Memory() if path == IN_MEMORY else Path(path)))
        default_name = Path(roster).stem if isinstance(roster, str | os.PathLike) else game.system.name
        paths = folder.free_paths(name or default_name)
        while True:
            with suppress(TakenError):  # Another process took this name first.
                fight = cls(save(next(paths)))
                if current:
                    folder.set_current_fight(fight.path)
                return fight

    def __repr__(self) -> str:
        return f"<Fight of {self.system.name} at {self._place}>"

    def __reduce__(self) -> tuple[type[Self], tuple[Path | Memory]]:
        return type(self), (self._place,)

    # Reading

    @property
    def path(self) -> Path:
        if isinstance(self._place, Memory):
            raise FightError("This fight is in memory, and has no file.")
        return self._place

    @property
    def name(self) -> str:
        return IN_MEMORY if isinstance(self._place, Memory) else self._place.stem

    @property
    def revision(self) -> int:
        """A number that rises with every action, undo and redo."""
        with opened(self._place) as store:
            return store.revision

    @property
    def changes(self) -> int:
        """A number that rises with the revision, and whenever a question is put, answered or dropped."""
        with opened(self._place) as store:
            return store.revision + store.questions_changed

    @property
    def round(self) -> int:
        with self._state() as state:
            return state.turn.round

    @property
    def turn(self) -> str | None:
        """Whose turn it is."""
        with self._state() as state:
            return state.turn.name

    @property
    def order(self) -> list[str]:
        with self._state() as state:
            return list(state.order)

    def creature(self, name: str) -> Creature:
        with self._state() as state:
            return state.creature(name)

    def snapshot(self) -> Snapshot:
        with self._state() as state:
            return Snapshot.of(state)

    def roster(self) -> Roster:
        """Every creature as it now is, in turn order."""
        return self.snapshot().roster

    def survivors(self, *, side: str | None = None, fallen: bool = False) -> Roster:
        """The creatures for the next fight, wounds and all: the whole party, and any others that are not out.

        `fallen` keeps everyone.
        """
        with self._state() as state:
            return survivors_of(state, side, fallen)

    def save(
        self,
        path: str | os.PathLike[str],
        *,
        side: str | None = None,
        fallen: bool = False,
        force: bool = False,
        replace: bool = False,
    ) -> Saved:
        """Write the `survivors` to a roster file.

        With `force`, a roster that is there is brought up to date, and keeps its comments, layout and other
        creatures. With `replace` it is written afresh.
        """
        with self._state() as state:
            return save_survivors(state, path, side, fallen, force, replace)

    def odds(
        self,
        attacker: str,
        target: str,
        *,
        using: str | None = None,
        set: Mapping[str, Any] | None = None,
        features: Features = None,
    ) -> "AttackOdds":
        """The exact odds of an attack from the current state."""
        return self.odds_each(attacker, [target], using=using, set=set, features=features)[0]

    def odds_each(
        self,
        attacker: str,
        targets: Sequence[str],
        *,
        using: str | None = None,
        set: Mapping[str, Any] | None = None,
        features: Features = None,
    ) -> "list[AttackOdds]":
        with self._state() as state:
            targets = [target.name for target in state.creatures(targets)]
            roster = state.roster(state.order)  # A rule may count the others.
        return roster.odds_each(attacker, targets, using=using, set=set, features=features)

    @declared("chances")
    def chances(
        self,
        *,
        trials: Annotated[int | None, Given("--trials N", "How many fights to simulate. By default, 10,000.")] = None,
        seed: Annotated[Seed, Given("--seed N", "Make the answer repeatable.")] = None,
    ) -> "Simulation":
        """Say who wins from here, if Thwack plays everyone by their tactics.

        Nothing is changed. `simulate` asks the same of a fight, with more options.
        """
        from thwack.simulation.trials import simulate

        if (view := self.show())["over"] and len({card["side"] or name for name, card in view["cards"].items()}) < 2:
            raise FightError(f"The fight is over, and {view['winner'] or 'nobody'} is left standing.")
        options: Any = {key: value for key, value in (("trials", trials), ("seed", seed)) if value is not None}
        return simulate(self.snapshot().lineup(None, None, options).battle(), None, options)

    def show(self, *, players: bool = False) -> dict[str, Any]:
        """The fight as `show --json` prints it."""
        with self._state() as state:
            return views.shown(state, players)

    def log(
        self, *, players: bool = False, last: int | None = None, before: int | None = None, after: int | None = None
    ) -> dict[str, Any]:
        """The log as `log --json` prints it: all of it, or the `last` few, of those `after` and `before` numbers."""
        with self._state() as state:
            return views.log(state, players, last, before, after)

    def at_one_moment(self, *, players: bool, last: int | None) -> tuple[Snapshot, dict[str, Any], dict[str, Any]]:
        """Its `snapshot`, `show` and `log`, read together."""
        with self._state() as state:
            return Snapshot.of(state), views.shown(state, players), views.log(state, players, last)

    def next_roll(self, command: str, /, *args: Any, **kwargs: Any) -> NeededRoll | None:
        """The first roll that a command would need beyond the dice that it is given, if any. Nothing is changed."""
        declaration = _playable(command)
        arguments = declaration.by_name(args, kwargs)
        with self._state(revision=arguments.pop("revision", None)) as state:
            arguments.pop("request", None)
            return playing.next_roll(state, Question(command=declaration.name, arguments=arguments, ask_all=True))

    # Questions that wait

    def questions(self) -> list[Question]:
        """The rolls, offers and requests for approval that wait for an answer, oldest first."""
        with self._state() as state:
            return waiting(state)

    def begin(
        self,
        command: str,
        /,
        *,
        own_dice: Sequence[str] = (),
        ask_all: bool = False,
        revision: int | None = None,
        request: str | None = None,
        **arguments: Any,
    ) -> Entry | Question:
        """Play a command, but wait for each roll of the creatures with `own_dice`, or with `ask_all` for every roll."""
        question = Question(command=_playable(command).name, arguments=arguments, own_dice=own_dice, ask_all=ask_all)
        return self.put(question, revision=revision, request=request)

    def put(self, question: Question, *, revision: int | None = None, request: str | None = None) -> Entry | Question:
        """Put a question. A player has one request at a time, so it replaces any other of theirs."""
        with self._state(write=True, revision=revision, request=request) as state:
            return playing.put(state, question)

    @declared("answer", "answer 3fa2c1 14", "answer 3fa2c1 --total 17")
    def answer(
        self,
        id: QuestionId,
        faces: Annotated[
            Names | None, Given("[FACE]...", "Such as `4 7`, or their sum. With none, Thwack rolls.")
        ] = None,
        *,
        total: Annotated[int | None, Given("--total N", "The roll's total, with its `bonus` if it has one.")] = None,
        rest: Annotated[bool, Given("--rest", "Thwack makes the other rolls too.")] = False,
        slot: Level = None,
        own_dice: Sequence[str] | None = None,
        by: str | None = None,
        request: Request = None,
    ) -> Entry | Question:
        """Answer a question that waits: enter a roll, take an offer, or approve what a player has asked for."""
        with self._state(write=True, request=request) as state:
            question = question_with(state, id)
            if question.kind == "offer":
                question = replace(question, by=by)
            if rest:
                own_dice = ()
            if own_dice is not None:
                question = replace(question, own_dice=own_dice, ask_all=question.ask_all and not rest)
            return playing.answer(state, question, faces, total, slot)

    @declared("cancel")
    def cancel(self, id: QuestionId, *, by: str | None = None, request: Request = None) -> Question:
        """Drop a question that waits: give up its action, pass over an offer, or turn a player's request down."""
        with self._state(write=True, request=request) as state:
            return playing.cancel(state, question_with(state, id, refused_too=True), by)

    def has_done(self, request: str) -> bool:
        with self._state() as state:
            return state.store.has_request(request)

    # Commands. Each is declared once, beside the code that plays it.

    do, attack, afterthought = attacks.do, attacks.attack, reactions.afterthought
    react = reactions.react
    act, damage, heal = actions.act, actions.damage, actions.heal
    effect, rest = effects.effect, actions.rest
    next, auto, delay = turns.next, turns.auto, turns.delay
    add, remove = lineup.add, lineup.remove
    edit, hide, reveal, edit_house = edits.edit, edits.hide, edits.reveal, edits.edit_house
    initiative, reorder = ordering.initiative, ordering.reorder

    @declared("undo")
    def undo(self, steps: Steps = 1, *, revision: Revision = None, request: Request = None) -> list[Entry]:
        """Take back the last action, or the last few."""
        with self._state(write=True, revision=revision, request=request) as state:
            store = state.store
            steps = _within(steps, store.done - 1, "undo")
            store.move_to(store.done - steps)
            return [Entry(**entry) for entry in reversed(store.entries(store.done + 1, store.done + steps))]

    @declared("redo")
    def redo(self, steps: Steps = 1, *, revision: Revision = None, request: Request = None) -> list[Entry]:
        """Put back what was undone, with the same dice."""
        with self._state(write=True, revision=revision, request=request) as state:
            store = state.store
            steps = _within(steps, store.undone, "redo")
            store.move_to(store.done + steps)
            return [Entry(**entry) for entry in store.entries(store.done - steps + 1, store.done)]

    def _play(self, command: Callable[[Run], Entry], shared: dict[str, Any]) -> Entry:
        revision, request = shared.pop("revision", None), shared.pop("request", None)
        dice = CommandDice(**shared)

        def transaction() -> Entry:
            with self._state(write=True, revision=revision, request=request) as state:
                return playing.log(state, playing.played(Run(state, dice), command))

        return dice.run(transaction)

    @contextmanager
    def _state(
        self, *, write: bool = False, revision: int | None = None, request: str | None = None
    ) -> Iterator[FightState]:
        with ExitStack() as stack:
            store = stack.enter_context(opened(self._place, write=write))
            if store.system != self.system.name:
                raise FightError(f"{self.path} now holds another fight. Open it again.")
            if store.format < FORMAT:  # The file itself changes only with the first command that succeeds.
                store = store if write else stack.enter_context(store.copied())
                migrate(store, self.system)
            if request is not None:
                if store.has_request(request):
                    raise RepeatedError("That has already been done, so it was not done again.")
                store.add_request(request)
            if revision is not None and revision != store.revision:
                raise StaleError("The fight has changed since you last saw it, so nothing was done. Look again.")
            yield FightState(self.system, store)


def _playable(command: str) -> Declaration:
    return named({name: one for name, one in DECLARED.items() if one.is_played}, command, "There is no command")


def roster_of(source: Source | Fight | Snapshot) -> Roster:
    if isinstance(source, Snapshot):
        return source.roster
    if isinstance(source, Fight):
        return source.roster()
    return source if isinstance(source, Roster) else load(source)


def _within(steps: object, most: int, verb: str) -> int:
    with inside(verb):
        wanted = Whole(1, 10**15).parse(steps)
    if wanted > most:
        left = f"only {count(most, 'action')}" if most else "nothing"
        raise FightError(f"There {'are' if most > 1 else 'is'} {left} to {verb}.")
    return wanted
