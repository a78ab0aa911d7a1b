"""The `Fight` class: each of its commands is one transaction on the fight's file."""

import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, nullcontext, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Self, TypedDict, Unpack

from thwack.engine import System
from thwack.engine.play.roller import Seed
from thwack.errors import FightError
from thwack.fight import (
    actions,
    answering,
    attacks,
    edits,
    folder,
    history,
    joining,
    reactions,
    turn_order,
    turns,
    views,
)
from thwack.fight.commands import DiceArguments, Given, Source, declared, method
from thwack.fight.dice import CommandDice
from thwack.fight.entries import Entry
from thwack.fight.migration import migrate
from thwack.fight.questions import waiting
from thwack.fight.run import Run
from thwack.fight.snapshot import Snapshot
from thwack.fight.state import FightState, Names
from thwack.fight.store import FORMAT, IN_MEMORY, Memory, TakenError, created, opened
from thwack.fight.survivors import save, survivors
from thwack.roster import Roster, load
from thwack.roster.matchup import Features
from thwack.systems import find_system

if TYPE_CHECKING:
    from thwack.engine.odds import AttackOdds
    from thwack.simulation.results import Simulation


class OddsOptions(TypedDict, total=False):
    """As for a roster's `odds`."""

    using: str | None
    set: Mapping[str, Any] | None
    features: Features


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
            turn_order.Scores | None, Given("--initiative NAME=N", "A score rolled at the table.")
        ] = None,
        shared_initiative: turn_order.SharedInitiative = False,
        surprised: Annotated[Names, Given("--surprised NAME", "A side or creature that is surprised.")] = (),
        unseen: Annotated[Names, Given("--unseen NAME", "A side or creature that players do not know is there.")] = (),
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
                details = (creatures, sides, players, initiative, shared_initiative, surprised, unseen)
                return run.state, history.played(run, lambda run: joining.start(run, game, *details))

        state, entry = dice.run(begin)

        def save(path: Path | Memory) -> Path | Memory:
            with created(path, game.system.name) as state.store:
                history.log(state, entry)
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

    def roster(self) -> Roster:
        """Every creature as it now is, in turn order."""
        with self._state() as state:
            return state.roster(state.order)

    def odds(self, attacker: str, target: str, **options: Unpack[OddsOptions]) -> "AttackOdds":
        """The exact odds of an attack from the current state."""
        return self.odds_each(attacker, [target], **options)[0]

    def odds_each(self, attacker: str, targets: Sequence[str], **options: Unpack[OddsOptions]) -> "list[AttackOdds]":
        with self._state() as state:
            targets = [target.name for target in state.creatures(targets)]
            roster = Snapshot.of(state).roster
        return roster.odds_each(attacker, targets, **options)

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

    def at_one_moment(self, *, players: bool, last: int | None) -> tuple[Snapshot, dict[str, Any], dict[str, Any]]:
        """Its `snapshot`, `show` and `log`, read together."""
        with self._state() as state:
            return Snapshot.of(state), views.show(state, players=players), views.log(state, players=players, last=last)

    def has_done(self, request: str) -> bool:
        with self._state() as state:
            return state.store.has_request(request)

    # Each of these is declared once, beside the code that does it.

    creature, snapshot = method(FightState.creature), method(Snapshot.of)
    show, log = method(views.show), method(views.log)
    survivors, save = method(survivors), method(save)

    do, attack, afterthought = attacks.do, attacks.attack, reactions.afterthought
    react = reactions.react
    act, damage, heal = actions.act, actions.damage, actions.heal
    effect, rest = edits.effect, actions.rest
    next, auto, delay = turns.next, turns.auto, turns.delay
    add, remove = joining.add, joining.remove
    edit, hide, reveal, edit_house = edits.edit, edits.hide, edits.reveal, edits.edit_house
    initiative, reorder = turn_order.initiative, turn_order.reorder
    undo, redo = method(history.undo, write=True), method(history.redo, write=True)

    questions, next_roll = method(waiting), method(answering.next_roll)
    begin, put = method(answering.begin, write=True), method(answering.put, write=True)
    answer, cancel = method(answering.answer, write=True), method(answering.cancel, write=True)

    def _play(self, command: Callable[[Run], Entry], shared: dict[str, Any]) -> Entry:
        revision, request = shared.pop("revision", None), shared.pop("request", None)
        dice = CommandDice(**shared)

        def transaction() -> Entry:
            with self._state(write=True) as state:
                state.check_request(request, revision)
                return history.log(state, history.played(Run(state, dice), command))

        return dice.run(transaction)

    @contextmanager
    def _state(self, *, write: bool = False) -> Iterator[FightState]:
        with opened(self._place, write=write) as store:
            if store.system != self.system.name:
                raise FightError(f"{self.path} now holds another fight. Open it again.")
            if store.format == FORMAT:
                yield FightState(self.system, store)
                return
            # The file itself changes only with the first command that succeeds.
            with nullcontext(store) if write else store.copied() as converted:
                migrate(converted, self.system)
                yield FightState(self.system, converted)


def roster_of(source: Source | Fight | Snapshot) -> Roster:
    if isinstance(source, Snapshot):
        return source.roster
    if isinstance(source, Fight):
        return source.snapshot().roster
    return source if isinstance(source, Roster) else load(source)
