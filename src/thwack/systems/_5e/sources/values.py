"""Values from JSON, which may have any shape."""

import json
from contextlib import suppress
from typing import Any


def table(value: object) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def listed(value: object) -> list[Any]:
    if isinstance(value, str):  # Open5e's own data files hold their lists as JSON in a string.
        with suppress(ValueError, RecursionError):
            value = json.loads(value)
    return value if isinstance(value, list) else []
