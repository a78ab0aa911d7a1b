"""Values from JSON, which may have any shape."""

import json
import re
from contextlib import suppress
from typing import Any


def table(value: object) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def decoded(value: object) -> object:
    """Open5e's own data files hold their lists and tables as JSON in a string."""
    with suppress(ValueError, RecursionError):
        return json.loads(value) if isinstance(value, str) else value
    return value


def listed(value: object) -> list[Any]:
    value = decoded(value)
    return value if isinstance(value, list) else []


def tables(value: object) -> list[dict[str, Any]]:
    """The tables in a list, or in a table of them by id."""
    return [one for one in (value.values() if isinstance(value, dict) else listed(value)) if isinstance(one, dict)]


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
    return "".join(filter(str.isprintable, " ".join(str(value).split()))).replace("\u2019", "'")


def each_word(value: object) -> list[str]:
    return [word for word in map(words, value if isinstance(value, list) else [value]) if word]


def whole(value: object, otherwise: int = 0) -> int:
    figure = re.fullmatch(r"[-+]?\d{1,9}", words(value))
    return int(figure[0]) if figure else otherwise


def proficiency_at(level: int) -> int:
    """Or at a challenge rating."""
    return 2 + (max(level, 1) - 1) // 4
