"""How a fight's command is declared, once, for Python, the terminal and the JSON API.

A command is a function, which a decorator turns into a method of `Fight`. Its docstring is its help, and each parameter
that is `Annotated` with `Given` becomes a word or option in the terminal and a key in the API.
"""

import inspect
import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, wraps
from typing import Annotated, Any, Concatenate, NamedTuple, ParamSpec, TypedDict, TypeVar, Unpack, get_args, get_origin

from thwack.engine.play.entered import Ask
from thwack.engine.play.roller import Seed
from thwack.fight.entries import Entry
from thwack.fight.run import Run
from thwack.fight.state import FightState, Names
from thwack.roster import Roster

P = ParamSpec("P")
T = TypeVar("T")
F = TypeVar("F", bound=Callable[..., Any])

Changes = Mapping[str, Any]
Source = Roster | str | os.PathLike[str] | Mapping[str, Any]
"""A roster, or anything that `thwack.load` reads."""


class Given(NamedTuple):
    """How a parameter is given."""

    usage: str
    """As a usage line shows it: `NAME`, `[NAME]...`, `FIELD=VALUE...`, `--with ATTACK` or `--override`.
    If it is empty, the terminal does not take it."""
    about: str


Creatures = Annotated[Names, Given("NAME...", "Creatures, sides or patterns such as `trooper-*`.")]
Revision = Annotated[
    int | None, Given("", "The fight's revision as you last saw it. If it has moved on, nothing is done.")
]
Request = Annotated[
    str | None, Given("", "Any text that is new for each request. One that is sent again with it is done only once.")
]
Level = Annotated[int | None, Given("--slot N", "For a feature that is offered at several levels.")]
WhichAttack = Annotated[int | None, Given("--attack N", "For a feature that is offered for several attacks.")]
Features = Annotated[Names, Given("--feature NAME.FEATURE", "Use a feature that would otherwise only be offered.")]


class DiceArguments(TypedDict, total=False):
    dice: Annotated[
        Mapping[str, Sequence[int] | str] | None,
        Given("--dice ROLL=FACES", "Faces rolled at the table: damage=4,7. NAME.ROLL is one creature's roll."),
    ]
    totals: Annotated[
        Mapping[str, int | str] | None,
        Given("--total ROLL=N", "Only the sum of a roll's dice, without modifiers: damage=11."),
    ]
    roll_rest: Annotated[bool, Given("", "Where `dice` and `totals` run short, Thwack rolls the rest.")]
    seed: Annotated[Seed, Given("--seed N", "Make the program's rolls repeatable.")]
    ask: Ask | None


class CommonArguments(DiceArguments, total=False):
    """What every command takes. Any may roll, since any may bring on the start of a turn."""

    revision: Revision
    request: Request


class Parameter(NamedTuple):
    name: str
    type: Any
    default: Any
    usage: str
    about: str

    @property
    def is_required(self) -> bool:
        return self.default is inspect.Parameter.empty

    def takes(self, kind: Any) -> bool:
        """Whether its type is `kind`, perhaps with None."""
        return self.type in (kind, kind | None)


def parameters_of(function: Callable[..., Any]) -> Iterator[tuple[str, Any, Any]]:
    """The name, type and default of each, with a typed dictionary's keys in place of `**keywords`."""
    for one in inspect.signature(function).parameters.values():
        if one.kind is one.VAR_KEYWORD:
            keywords = get_args(one.annotation)[0] if get_origin(one.annotation) is Unpack else CommonArguments
            yield from ((name, annotation, None) for name, annotation in keywords.__annotations__.items())
        else:
            yield one.name, one.annotation, one.default


@dataclass
class Declaration:
    function: Callable[..., Any]
    word: str
    """Its name in the terminal. Empty if the fight's system supplies its commands there."""
    examples: tuple[str, ...]
    is_played: bool
    """Whether it plays rules and makes an entry in the log."""

    @property
    def name(self) -> str:
        """Its name in Python and the API."""
        return self.function.__name__

    @property
    def about(self) -> str:
        return inspect.getdoc(self.function) or ""

    @cached_property
    def parameters(self) -> list[Parameter]:
        """Those that users give, outside Python too."""
        return [
            Parameter(name, get_args(annotation)[0], default, *get_args(annotation)[1])
            for name, annotation, default in parameters_of(self.function)
            if get_origin(annotation) is Annotated
        ]

    @cached_property
    def _keywords(self) -> set[str] | None:
        """None if it takes any."""
        *_, last = inspect.signature(self.function).parameters.values()
        return None if last.annotation is Any else {name for name, _, _ in parameters_of(self.function)}

    def by_name(self, args: Sequence[Any], kwargs: Mapping[str, Any]) -> dict[str, Any]:
        return dict(zip(self._names[1:], args, strict=False)) | dict(kwargs)

    def bound(self, args: Sequence[Any], kwargs: Mapping[str, Any]) -> tuple[Callable[[Run], Entry], dict[str, Any]]:
        """The command with its own arguments, and apart from them those that every command takes."""
        if self._keywords is not None and (unknown := kwargs.keys() - self._keywords):
            raise TypeError(f"{self.name}() got an unexpected keyword argument {min(unknown)!r}")
        shared = {key: value for key, value in kwargs.items() if key in CommonArguments.__annotations__}
        own = {key: value for key, value in kwargs.items() if key not in shared}

        def play(run: Run) -> Entry:
            if self.name in PLAYED_AGAIN:
                run.asked = self.name, self.by_name(args, own)
            entry: Entry = self.function(run, *args, **own)
            return entry

        return play, shared

    @cached_property
    def _names(self) -> list[str]:
        return list(inspect.signature(self.function).parameters)


PLAYED_AGAIN = ("act", "damage", "heal", "effect", "next", "auto", "delay")
"""Like an attack, these can be played again with a feature. After any other, only the start of a turn can."""

DECLARED: dict[str, Declaration] = {}
"""By name. Each is also the method of `Fight` with that name."""


def declared(word: str, *examples: str, is_played: bool = False) -> Callable[[F], F]:
    def declare(function: F) -> F:
        DECLARED[function.__name__] = Declaration(function, word, examples, is_played)
        return function

    return declare


def command(
    word: str, *examples: str
) -> Callable[[Callable[Concatenate[Run, P], Entry]], Callable[Concatenate[Any, P], Entry]]:
    """Declare a function that is played as one transaction, and turn it into a method for `Fight`."""

    def as_method(function: Callable[Concatenate[Run, P], Entry]) -> Callable[Concatenate[Any, P], Entry]:
        declaration = DECLARED[declared(word, *examples, is_played=True)(function).__name__]

        @wraps(function)
        def playing(fight: Any, /, *args: P.args, **kwargs: P.kwargs) -> Entry:
            entry: Entry = fight._play(*declaration.bound(args, kwargs))
            return entry

        return playing

    return as_method


def method(
    function: Callable[Concatenate[FightState, P], T], *, write: bool = False
) -> Callable[Concatenate[Any, P], T]:
    """Turn a function of a fight's state into a method for `Fight`, which runs it as one transaction."""

    @wraps(function)
    def in_a_transaction(fight: Any, /, *args: P.args, **kwargs: P.kwargs) -> T:
        with fight._state(write=write) as state:
            return function(state, *args, **kwargs)

    return in_a_transaction
