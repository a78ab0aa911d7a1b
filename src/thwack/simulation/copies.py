"""Several of one creature, written and named alike in tracked and simulated fights."""

import re
from collections.abc import Iterator
from itertools import count


def split_count(text: object) -> tuple[str, int] | None:
    """The name and the number in `trooper x6` or `trooper*6`."""
    counted = re.fullmatch(r"(.*?\S)(?:\s?[×*:]| [xX])\s?(\d{1,9})", str(text)[:500])
    return (counted[1], int(counted[2])) if counted else None


def numbered(name: str, first: int = 1) -> Iterator[str]:
    return (f"{name}-{number}" for number in count(first))
