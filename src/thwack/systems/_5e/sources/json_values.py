"""Values from JSON, which may have any shape, and the tables of `tools.toml`."""

import json
import re
import tomllib
from contextlib import suppress
from pathlib import Path
from typing import Any

from thwack.errors import LimitError
from thwack.systems._5e.data import Fields

TOOLS = tomllib.loads(Path(__file__).with_name("tools.toml").read_text("utf-8"))
SECTIONS: Fields = {word: section for section, each in TOOLS["sections"].items() for word in each}
LONGEST_LIST = 1_000
"""Of one creature's items, spells, effects and the like."""
LONGEST_DESCRIPTION = 20_000


def table(value: object) -> Fields:
    return value if isinstance(value, dict) else {}


def decoded(value: object) -> object:
    """Open5e's own data files hold their lists and tables as JSON in a string."""
    with suppress(ValueError, RecursionError):
        return json.loads(value) if isinstance(value, str) else value
    return value


def listed(value: object) -> list[Any]:
    value = decoded(value)
    if isinstance(value, list) and len(value) > LONGEST_LIST:
        raise LimitError(f"It has a list of {len(value):,} items or the like, and the limit is {LONGEST_LIST:,}.")
    return value if isinstance(value, list) else []


def tables(value: object) -> list[Fields]:
    """The tables in a list, or in a table of them by id."""
    return [one for one in listed([*value.values()] if isinstance(value, dict) else value) if isinstance(one, dict)]


def at(value: object, path: str) -> Any:
    """What is under a path such as `attributes.hp.max`, or None."""
    for key in path.split("."):
        value = table(value).get(key)
    return value


def words(value: object) -> str:
    """A name or a figure, on one line."""
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    if isinstance(value, bool) or not isinstance(value, str | int | float):
        return ""
    text = " ".join(str(value)[:LONGEST_DESCRIPTION].split())
    return (text if text.isprintable() else "".join(filter(str.isprintable, text))).replace("\u2019", "'")


def each_word(value: object) -> list[str]:
    return [word for word in map(words, listed(value) if isinstance(value, list) else [value]) if word]


def whole(value: object, otherwise: int = 0) -> int:
    figure = re.fullmatch(r"[-+]?\d{1,9}", words(value))
    return int(figure[0]) if figure else otherwise
