"""Tables that stay readable in a narrow terminal."""

import os
import sys
from collections.abc import Iterable, Sequence
from itertools import zip_longest
from textwrap import wrap

from thwack.display.text import columns_taken, is_numeric, plain, table, terminal_width

GAP = 2
NARROWEST_WORDS = 12
"""A column of words is not wrapped tighter than this."""


def fitted_table(header: Sequence[object], rows: Iterable[Sequence[object]], *, keys: int = 1) -> str:
    """A `table` within the terminal's width. A pipe gets a line for each row, unless COLUMNS is set.

    Headings and words wrap first. If that is not enough, the columns are shared between several tables,
    which each repeat the first `keys`.
    """
    rows = list(rows)
    if not ("COLUMNS" in os.environ or (sys.stdout and sys.stdout.isatty())):
        return table(header, rows)
    header = header or [""] * len(rows[0])
    columns = [[plain(str(cell)) for cell in column] for column in zip(header, *rows, strict=True)]
    return "\n\n".join(map(_wrapped, _parted(columns[:keys], columns[keys:])))


Column = list[str]
"""Its heading, then its cells."""


def _parted(keys: list[Column], others: list[Column]) -> list[list[Column]]:
    parts = [keys + others[:1]]
    for column in others[1:]:
        if _room_left(list(map(_narrowest, [*parts[-1], column]))) < 0:
            parts.append([*keys])
        parts[-1].append(column)
    return parts


def _wrapped(columns: list[Column]) -> str:
    widths = [max(map(columns_taken, column)) for column in columns]
    narrowest = list(map(_narrowest, columns))
    under_headings = [
        max(least, *map(columns_taken, its[1:]), 0) for least, its in zip(narrowest, columns, strict=True)
    ]
    for floors in (under_headings, narrowest):
        while _room_left(widths) < 0 and widths != floors:
            widths[max(range(len(widths)), key=lambda place: widths[place] - floors[place])] -= 1
    heading, *rows = ([*map(_lines, row, widths)] for row in zip(*columns, strict=True))
    # Headings sit on their bottom line, next to what they name.
    *upper, header = reversed(list(zip_longest(*map(reversed, heading), fillvalue="")))
    header = header if any(header) else ()
    return table(header, (line for row in rows for line in zip_longest(*row, fillvalue="")), above=upper)


def _lines(cell: str, width: int) -> list[str]:
    if columns_taken(cell) <= width:
        return [cell]
    return wrap(cell, max(width * len(cell) // columns_taken(cell), 1), break_on_hyphens=False)


def _narrowest(column: Column) -> int:
    cells = column[1:]
    widest = max(map(columns_taken, cells), default=0)
    longest_word = max((columns_taken(word) for cell in column for word in cell.split()), default=0)
    return max(longest_word, widest if is_numeric(cells) else min(widest, NARROWEST_WORDS))


def _room_left(widths: list[int]) -> int:
    return terminal_width() - sum(widths) - GAP * (len(widths) - 1)
