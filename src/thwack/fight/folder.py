"""The user's data folder: where fights go by default, and which one is current."""

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import count
from pathlib import Path

from thwack.errors import FightError

ENDING = ".fight"


def data_folder() -> Path:
    """THWACK_DATA_DIR if it is set, or else the platform's usual place."""
    if chosen := os.environ.get("THWACK_DATA_DIR"):
        return Path(chosen).expanduser().absolute()
    from platformdirs import user_data_path

    return user_data_path("thwack", appauthor=False)


def list_fights() -> list[Path]:
    """The fights in the data folder, the most recently changed first."""
    with _using_folder():
        found = {path: path.stat() for path in data_folder().glob(f"*{ENDING}") if path.is_file()}
    return sorted((path for path in found if found[path].st_size), key=lambda path: -found[path].st_mtime_ns)


def current_fight() -> Path | None:
    """The path of the current fight, if there is one."""
    with _using_folder():
        try:
            return data_folder() / os.fsdecode((data_folder() / "current").read_bytes())
        except FileNotFoundError:
            return None


def set_current_fight(path: str | os.PathLike[str]) -> None:
    folder, path = data_folder(), Path(path).absolute()
    draft = folder / f"current.{os.urandom(8).hex()}"
    with _using_folder():
        folder.mkdir(parents=True, exist_ok=True)
        try:
            draft.write_bytes(os.fsencode(path.name if path.parent == folder else path))
            draft.replace(folder / "current")
        finally:
            draft.unlink(missing_ok=True)


def free_paths(name: str) -> Iterator[Path]:
    """Paths in the data folder for a new fight: `name`, then `name-2` and so on."""
    folder, stem = data_folder(), re.sub(r"[^\w-]+", "-", name)[:50].strip("-") or "fight"
    with _using_folder():
        folder.mkdir(parents=True, exist_ok=True)
        paths = (folder / f"{stem}{f'-{number}' if number > 1 else ''}{ENDING}" for number in count(1))
        yield from (path for path in paths if not path.exists())


@contextmanager
def _using_folder() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise FightError(
            f"Cannot use the data folder {data_folder()}: {error.strerror}. THWACK_DATA_DIR can name another."
        ) from None
