"""Shell completion of files, creatures, attacks, fields, systems and rules.

Only built-in systems are loaded, so that a tab never runs anyone else's code.
"""

import re
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from functools import partial
from itertools import pairwise
from pathlib import Path
from typing import Any, NamedTuple

import click
from click.shell_completion import CompletionItem

from thwack import systems
from thwack.engine import System
from thwack.engine.fields.names import fold

BATTLES = ("simulate", "sweep", "tune")
"""The commands that ask about a whole battle, until an attacker is named."""
FILES = ("roster", "plot", "output")


class Cast(NamedTuple):
    """What the roster or the fight on the command line holds."""

    system: System | None
    attacks: Mapping[str, Iterable[str]]
    """Each creature's attacks."""
    attacker: str | None = None
    """The one that has been named, if any."""
    effects: Iterable[str] = ()


def add_completion(command: click.Command) -> None:
    for param in command.params:
        if param.name in FILES or param.name in OFFERS:
            setattr(param, "shell_complete", partial(_complete, str(param.name)))  # noqa: B010


def _complete(name: str, ctx: click.Context, typed: str) -> list[CompletionItem]:
    is_roster = name == "words" and ctx.command.name == "start" and not ctx.params["words"]
    if name in FILES or is_roster or (name == "subjects" and not (ctx.params["subjects"] or ctx.params["fight"])):
        return [CompletionItem(typed, type="file")]
    _take_arguments(ctx)
    try:
        # Shells do not quote what they insert. A hyphen matches a space, and other odd names are left out.
        words = dict.fromkeys(word.replace(" ", "-") for word in OFFERS[name](ctx, typed))
    except Exception:  # A half-typed line can be wrong in any way, and the command will say how when it is run.
        return []
    safe = (word for word in words if re.fullmatch(r"\w[\w.,=+-]*", word))
    return [CompletionItem(word) for word in safe if fold(word).startswith(fold(typed))]


def _take_arguments(ctx: click.Context) -> None:
    """When the line ends in an option that still lacks its value, Click leaves the arguments unread."""
    words = list(ctx.args)
    for param in ctx.command.params:
        if words and isinstance(param, click.Argument) and param.name:
            ctx.params[param.name], words = (words[0], words[1:]) if param.nargs == 1 else (words, [])


def system_of_fight(ctx: click.Context) -> System | None:
    with suppress(Exception):
        return _fight(ctx, None).system
    return None


def _built_in(name: object) -> System | None:
    return systems.find_system(name) if fold(name) in systems.BUILT_IN else None


def _others_installed() -> bool:
    return any(name not in systems.BUILT_IN for name in systems.system_names())


def _cast(ctx: click.Context) -> Cast:
    if "subjects" in ctx.params:
        from thwack.cli.lab_options import split_subjects

        words, fight = ctx.params["subjects"] or (), ctx.params["fight"]
        # Bash breaks `key=value` into three words, and the last two then look like arguments.
        words = [word for before, word in pairwise(["", *words]) if not {before, word} & {"=", ":"}]
        file, names = split_subjects(words, fight)
        cast = _fight(ctx, file) if fight else _roster(str(file))
        return cast._replace(attacker=next(iter(names), None))
    first = next(iter(ctx.params.get("words") or ()), None)
    file = {"start": first, "add": ctx.params.get("source")}.get(str(ctx.command.name), ctx.params.get("roster"))
    cast = _roster(file) if file else _fight(ctx, None)
    return cast._replace(attacker=ctx.params.get("attacker", first))


def _roster(file: str) -> Cast:
    from thwack.roster.files import read_file

    path = Path(file).expanduser()
    # A pipe would never end, and a sheet is read by trying every installed system on it.
    if not path.is_file() or (path.suffix.lower() not in (".toml", ".json") and _others_installed()):
        return Cast(None, {})
    roster: Any = read_file(path)
    attacks = {name: creature.get("attacks", ()) for name, creature in roster["creatures"].items()}
    return Cast(_built_in(roster.get("system")), attacks)


def _fight(ctx: click.Context, file: str | None) -> Cast:
    from thwack.cli.fight.from_declarations import chosen_file
    from thwack.fight import current_fight
    from thwack.fight.state import slot_of
    from thwack.fight.store import opened

    with opened(Path(file or chosen_file(ctx) or str(current_fight())).expanduser().absolute()) as store:
        if ctx.command.name == "add":
            return Cast(None, dict.fromkeys(store.get("templates"), ()))
        present = (one for one in map(store.get, map(slot_of, store.get("order"))) if not one["left"])
        usable = {one["name"]: [*one["attacks"], *one.get("actions", ())] for one in present}
        return Cast(_built_in(store.system), usable, effects=list(store.get("effects") or ()))


def _creatures(ctx: click.Context, typed: str) -> Iterable[str]:
    before = "".join(typed.rpartition(",")[:2])
    return (before + name for name in _cast(ctx).attacks)


def _attacks(ctx: click.Context, typed: str) -> Iterable[str]:
    _, attacks, attacker, _ = _cast(ctx)
    if attacker is None and ctx.command.name in BATTLES:
        return (f"{name}={attack}" for name, its in attacks.items() for attack in its)
    return (attack for name, its in attacks.items() if not attacker or fold(name) == fold(attacker) for attack in its)


def _keys(ctx: click.Context, typed: str, ending: str = "=") -> Iterable[str]:
    system, attacks, attacker, _ = _cast(ctx)
    if system is None:
        return ()
    owners: dict[str, Any] = {"": system.attack, "attacker.": system.creature, "target.": system.creature}
    if attacker is None and ctx.command.name in BATTLES:
        owners = {f"{name}.": system.creature for name in attacks}
        owners |= {f"{name}.{attack}.": system.attack for name, its in attacks.items() for attack in its}
    owners["house."] = system.house
    return (f"{owner}{field}{ending}" for owner, record in owners.items() for field in record.fields)


def _words(ctx: click.Context, typed: str) -> Iterable[str]:
    """The arguments of a fight's command."""
    (system, attacks, first, effects), command, words = _cast(ctx), ctx.command.name, ctx.params["words"] or ()
    if command == "house":
        return [f"{rule}=" for rule in system.house.fields] if system else ()
    if command == "rest" and first is None:
        return ("short", "long")
    if command == "do" and len(words) == 1:
        return _attacks(ctx, typed)
    if system and first and command == "effect":
        return [*attacks, *effects, *system.effects_by_name]
    if system and first and command == "set":
        return [*attacks, *(f"{field}=" for field in system.creature.fields)]
    return () if command in ("undo", "redo") else attacks


def _topics(ctx: click.Context, typed: str) -> Iterable[str]:
    system = _built_in(typed.partition(".")[0]) if "." in typed else None
    return [rule.id for rule in system.rules] if system else systems.system_names()


def _name(ctx: click.Context, typed: str) -> Iterable[str]:
    from thwack.fight import list_fights

    if ctx.command.name == "use":
        return (path.stem for path in list_fights())
    return _creatures(ctx, typed) if ctx.command.name == "show" else ()


OFFERS: dict[str, Callable[[click.Context, str], Iterable[str]]] = {
    **dict.fromkeys(("attacker", "targets", "subjects", "names", "sides", "after", "surprised"), _creatures),
    **dict.fromkeys(("set", "variants", "changes"), _keys),
    "vary": partial(_keys, ending=""),
    "using": _attacks,
    "words": _words,
    "name": _name,
    "system": lambda ctx, typed: systems.system_names(),
    "topic": _topics,
}
"""What to offer for each parameter, by its name."""
