"""The registered systems: each folder here, those that packages add by entry point, and users' own."""

import os
from collections.abc import Iterator
from dataclasses import replace
from importlib import import_module
from itertools import islice
from pathlib import Path

from thwack.engine import System
from thwack.engine.fields.names import fold
from thwack.engine.rules import plugins
from thwack.errors import FieldError, RosterError, RuleError, nearest, quoted

ENTRY_POINT_GROUP = "thwack.systems"

_FOLDERS = [path.parent.name for path in Path(__file__).parent.glob("*/__init__.py")]
BUILT_IN = dict(sorted((folder.removeprefix("_"), f"{__name__}.{folder}") for folder in _FOLDERS))
"""Each one's package, by name. A package's name cannot start with a digit, so a folder may put `_` before it."""
_registered: dict[str, System] = {}

loaded_files: list[Path] = []
"""The files that `load_system` has run, for a process that must load the same systems."""


def register(system: System) -> System:
    """Make a system available to rosters in this process. Returns it as they will get it."""
    if fold(system.name) in BUILT_IN:
        raise RosterError(f"There is already a system named {system.name!r}. Give yours another name.")
    _registered[fold(system.name)] = guarded = plugins.guarded(system)
    return guarded


def load_system(path: str | os.PathLike[str]) -> System:
    """Run a Python file, and register the `SYSTEM` that it defines. The file can do anything that a program can."""
    system = getattr(plugins.run_file(path), "SYSTEM", None)
    if not isinstance(system, System):
        raise RuleError(f"{path} must end with SYSTEM = System(...), using System from thwack.engine.")
    loaded_files.append(Path(path).resolve())
    return register(system)


def system_names() -> list[str]:
    from importlib.metadata import entry_points  # Slow to import, and a built-in system does not need it.

    installed = (fold(point.name) for point in entry_points(group=ENTRY_POINT_GROUP))
    return list(dict.fromkeys([*BUILT_IN, *installed, *_registered]))


def find_system(name: object) -> System:
    """A system by its name alone, so that a roster can never name code to run."""
    key = fold(name)
    if key in BUILT_IN:
        system: System = import_module(BUILT_IN[key]).SYSTEM
        return system
    return _registered.get(key) or register(_installed(name))


def every_system() -> Iterator[System]:
    """The built-in ones first, since looking for others takes longer than an attack does."""
    yield from map(find_system, BUILT_IN)
    yield from (find_system(name) for name in system_names() if name not in BUILT_IN)


def system_with(feature: str, what: str, name: str | None = None) -> System:
    """The system of this name, or else the one whose field `feature` is set. An installed one must be named."""
    if name:
        having = [system for system in [find_system(name)] if getattr(system, feature)]
    else:
        built_in = (system for system in map(find_system, BUILT_IN) if getattr(system, feature))
        having = [*islice(built_in, 1), *(system for system in _registered.values() if getattr(system, feature))]
    if not having:
        raise RosterError(f"{find_system(name).title} has no {what}. Leave out --system to use a system that has one.")
    if having[1:]:
        raise RosterError(
            f"Several systems have a {what}. Name one with --system. {nearest('', (s.name for s in having))}"
        )
    return having[0]


def _installed(name: object) -> System:
    from importlib.metadata import entry_points

    point = next((point for point in entry_points(group=ENTRY_POINT_GROUP) if fold(point.name) == fold(name)), None)
    if point is None:
        advice = f"{nearest(fold(name), system_names())} A system of your own needs --system-file FILE."
        raise FieldError(f"There is no system {quoted(name)}. {advice}")
    try:
        system = point.load()
    except Exception as error:
        raise RuleError(f"The installed system {point.value} cannot be loaded: {error!r}") from error
    if not isinstance(system, System):
        raise RuleError(f"The installed system {point.value} is not a System from thwack.engine.")
    return replace(system, name=point.name)
