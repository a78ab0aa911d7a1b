"""Finding what a user means by a name."""

from collections.abc import Mapping
from functools import lru_cache
from typing import TypeVar
from unicodedata import normalize

from thwack.errors import RosterError, nearest, quoted

T = TypeVar("T")


def fold(text: object) -> str:
    """A key or choice as it is compared: any letter case or width, with spaces and hyphens as underscores."""
    return _folded(str(text))


@lru_cache(maxsize=2048)
def _folded(text: str) -> str:
    return fold_case(normalize("NFKC", text))


def fold_case(text: str) -> str:
    """As `fold`, but telling widths apart. Saved fights have their creatures under these keys."""
    return "_".join(text.casefold().replace("-", " ").replace("_", " ").split())


def named(things: Mapping[str, T], name: object, missing: str) -> T:
    """The thing that a user means by `name`, whatever its letter case. `missing` starts the error."""
    if isinstance(name, str) and name in things:
        return things[name]
    wanted = fold(name)
    for key, thing in things.items():
        if fold(key) == wanted:
            return thing
    raise RosterError(f"{missing} {quoted(name)}. {nearest(str(name), things)}")
