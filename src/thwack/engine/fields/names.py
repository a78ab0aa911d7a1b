"""Finding what a user means by a name."""

import re
from collections.abc import Iterable, Mapping
from functools import lru_cache
from typing import TypeVar
from unicodedata import normalize

from thwack.errors import RosterError, nearest, quoted

T = TypeVar("T")

MOST_OFFERED = 6


def fold(text: object) -> str:
    """A key or choice as it is compared: any letter case or width, with spaces and hyphens as underscores."""
    return _folded(str(text))


@lru_cache(maxsize=2048)
def _folded(text: str) -> str:
    return fold_case(normalize("NFKC", text))


def fold_case(text: str) -> str:
    """As `fold`, but telling widths apart. Saved fights have their creatures under these keys."""
    return "_".join(text.casefold().replace("-", " ").replace("_", " ").split())


def names_with(typed: object, names: Iterable[str]) -> list[str]:
    """The name that was typed, or else each that has its whole words in it, as `Kira Voss` has `kira`."""
    each, wanted = list(names), _whole_words(typed)
    if same := [name for name in each if fold(name) == fold(typed)]:
        return same[:1]
    return [name for name in each if wanted in _whole_words(name)] if any(map(str.isalpha, wanted)) else []


def _whole_words(name: object) -> str:
    return f"_{fold(re.sub(r'[.,:()]', ' ', str(name)))}_"


def in_full(typed: str, names: Iterable[str]) -> str:
    """The one name that some words belong to. If there is no such name, the words."""
    return meant[0] if isinstance(typed, str) and len(meant := names_with(typed, names)) == 1 else typed


def which_is_meant(typed: object, names: Iterable[str]) -> str:
    """A sentence that offers the names with these words in them, or else the nearest."""
    each = list(names)
    if not 1 < len(meant := names_with(typed, each)) <= MOST_OFFERED or meant[0][-1].isdigit():  # Copies are a range.
        return nearest(str(typed), each)
    return f"Did you mean {' or '.join(map(quoted, meant))}?"


def named_in_part(things: Mapping[str, T], name: str, missing: str) -> T:
    """As `named`, but any words that belong to just one name will do. A file's own references need the whole name."""
    return named(things, name if isinstance(name, str) and name in things else in_full(name, things), missing)


def named(things: Mapping[str, T], name: object, missing: str) -> T:
    """The thing that a user means by `name`, whatever its letter case. `missing` starts the error."""
    if isinstance(name, str) and name in things:
        return things[name]
    wanted = fold(name)
    for key, thing in things.items():
        if fold(key) == wanted:
            return thing
    raise RosterError(f"{missing} {quoted(name)}. {which_is_meant(name, things)}")
