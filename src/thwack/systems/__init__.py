"""The registered systems: each folder here, those that packages add by entry point, and `register`ed ones."""

from importlib import import_module
from pathlib import Path

from thwack.engine import System
from thwack.engine.kinds import fold, quoted
from thwack.errors import FieldError, RosterError, nearest

ENTRY_POINT_GROUP = "thwack.systems"

_BUILT_IN = sorted(path.parent.name for path in Path(__file__).parent.glob("*/__init__.py"))
_registered: dict[str, System] = {}


def register(system: System) -> System:
    """Make a system available to rosters in this process."""
    if fold(system.name) in _BUILT_IN:
        raise RosterError(f"There is already a system named {system.name!r}. Give yours another name.")
    _registered[fold(system.name)] = system
    return system


def system_names() -> list[str]:
    from importlib.metadata import entry_points  # Slow to import, and a built-in system does not need it.

    installed = (fold(point.name) for point in entry_points(group=ENTRY_POINT_GROUP))
    return list(dict.fromkeys([*_BUILT_IN, *installed, *_registered]))


def find_system(name: object) -> System:
    key = fold(name)
    if key in _BUILT_IN:
        system: System = import_module(f"{__name__}.{key}").SYSTEM
        return system
    if key not in _registered:
        from importlib.metadata import entry_points

        points = [point for point in entry_points(group=ENTRY_POINT_GROUP) if fold(point.name) == key]
        if not points:
            raise FieldError(f"There is no system {quoted(name)}. {nearest(key, system_names())}")
        _registered[key] = points[0].load()
    return _registered[key]
