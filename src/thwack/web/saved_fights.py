"""The fights that a request can name, and the bin, where each deleted one is named for the moment of its deletion.

A request names a fight by its id, which is looked up and never made into a path.
"""

import os
import threading
import time
from contextlib import suppress
from hashlib import sha256
from pathlib import Path
from typing import Annotated, TypedDict

from pydantic import Field

from thwack.errors import FieldError, FightError, ThwackError, nearest, quoted
from thwack.fight import Fight, current_fight, data_folder, list_fights, set_current_fight
from thwack.fight.folder import ENDING, file_stem, free_paths, using_folder
from thwack.web.arguments import Name
from thwack.web.refusals import MissingError


class ListedFight(TypedDict):
    id: str
    name: str


class ReadableFight(ListedFight):
    system: str
    title: str
    """The system's."""
    round: int
    creatures: int
    changed: float
    """When, in seconds since 1970."""


class UnreadableFight(ListedFight):
    error: str


class CurrentFight(TypedDict):
    current: str | None
    """The id of the fight that the page, the seats and `thwack fight` follow."""


class FightList(CurrentFight):
    fights: list[ReadableFight | UnreadableFight]


class Filed(TypedDict):
    id: str
    """What the fight is now known by."""


class DeletedFight(Filed):
    name: str
    deleted: float
    """When, in seconds since 1970."""


class Bin(TypedDict):
    fights: list[DeletedFight]


def fight_id(path: Path) -> str:
    """A fight's name. One from outside the data folder has a mark added, as another may share its name."""
    return path.stem if path.parent == data_folder() else f"{path.stem}@{sha256(os.fsencode(path)).hexdigest()[:8]}"


def current_path() -> Path | None:
    path = current_fight()
    return path if path and path.is_file() else None


def find_fight(fight: str) -> Fight:
    return Fight(find_path(fight))


def find_path(fight: str) -> Path:
    if (path := current_path()) and fight_id(path) == fight:
        return path
    paths = {fight_id(path): path for path in list_fights()}
    if fight not in paths:
        raise MissingError(f"There is no fight {quoted(fight)}. {nearest(fight, paths)}")
    return paths[fight]


def make_current(fight: Fight) -> CurrentFight:
    """Make this the fight that the page, the players and `thwack fight` follow."""
    set_current_fight(fight.path)
    return {"current": fight_id(fight.path)}


def listing() -> FightList:
    """The fights in the data folder, and the id of the current one."""
    current = current_path()
    paths = dict.fromkeys([current, *list_fights()] if current else list_fights())
    return {"current": fight_id(current) if current else None, "fights": list(map(_listed, paths))}


def _listed(path: Path) -> ReadableFight | UnreadableFight:
    known = ListedFight(id=fight_id(path), name=path.stem)
    try:
        fight = Fight(path)
        return {
            **known,
            "system": fight.system.name,
            "title": fight.system.title,
            "round": fight.round,
            "creatures": len(fight.order),
            "changed": path.stat().st_mtime,
        }
    except ThwackError as error:
        return UnreadableFight(**known, error=str(error))


_one_at_a_time = threading.Lock()


def rename_fight(
    fight: str, name: Annotated[Name, Field(description="Spaces and punctuation become hyphens.")]
) -> Filed:
    """Give a fight another name, and so another id."""
    if not any(map(str.isalnum, name)):
        raise FieldError("A name needs a letter or a digit.", ("name",))
    with _one_at_a_time, using_folder():
        path = _movable(fight)
        wanted = path.with_stem(file_stem(name))
        if wanted.exists() and not wanted.samefile(path):  # Some drives do not tell letter cases apart.
            raise FieldError(f"Another fight is called {wanted.stem}.", ("name",))
        was_current = current_fight() == path
        path.rename(wanted)
        if was_current:
            set_current_fight(wanted)
    return {"id": wanted.stem}


def delete_fight(fight: str) -> Filed:
    """Move a fight to the bin. The answer is its id there."""
    with _one_at_a_time, using_folder():
        path = _movable(fight)
        _bin().mkdir(exist_ok=True)
        binned = path.rename(_bin() / f"{time.time_ns()}-{path.name}")
        if current_fight() == path:  # Otherwise the next fight to be given this name would be the current one.
            (data_folder() / "current").unlink()
    return {"id": binned.stem}


def list_bin() -> Bin:
    """The deleted fights, the latest first."""
    parts = ((path.stem, *path.stem.split("-", 1)) for path in sorted(_binned().values(), reverse=True))
    return {"fights": [{"id": stem, "name": name, "deleted": int(moment) / 1e9} for stem, moment, name in parts]}


def restore_fight(deleted: str) -> Filed:
    """Bring a deleted fight back. If its name has been taken, a number is added."""
    with _one_at_a_time, using_folder():
        return {"id": _found_in_bin(deleted).rename(next(free_paths(deleted.partition("-")[2]))).stem}


def erase_fight(deleted: str) -> Bin:
    """Erase a deleted fight for good. The answer is what is left in the bin."""
    with _one_at_a_time, using_folder():
        _found_in_bin(deleted).unlink()
    return list_bin()


def _movable(fight: str) -> Path:
    if (path := find_path(fight)).parent != data_folder():
        raise FightError(f"{path.name} is outside the data folder, so Thwack leaves its file where you put it.")
    with suppress(FightError):  # Opening it settles an action that was cut short, whose journal would be left behind.
        Fight(path)
    return path


def _bin() -> Path:
    return data_folder() / "bin"


def _binned() -> dict[str, Path]:
    with using_folder():
        return {path.stem: path for path in _bin().glob(f"*-*{ENDING}") if path.stem.partition("-")[0].isdecimal()}


def _found_in_bin(deleted: str) -> Path:
    if (path := _binned().get(deleted)) is None:
        raise MissingError(f"There is no fight {quoted(deleted)} in the bin.")
    return path
