"""Chances, tables and bar charts for a terminal."""

import os
import re
import sys
from bisect import bisect_left
from collections.abc import Iterable, Mapping, Sequence
from itertools import accumulate, count, zip_longest
from math import fsum

MOST_BARS = 40

# Control characters, line separators, the marks that reorder a line, and halves of broken characters.
_UNSAFE = "[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]"
_NUMBER = r"[-+<>~]?[\d.,]+(/\d+|%|x|e[-+]\d+%?| × 10\^\d+| billion| trillion)?"
_NUMERIC = f"{_NUMBER}(?<=%) to {_NUMBER}|{_NUMBER}|[-∞]|"
GAP = 2
NARROWEST_WORDS = 12
"""A column of words is not wrapped tighter than this."""
Column = list[str]
"""Its heading, then its cells."""


def plain(text: str) -> str:
    """`text` on one line, with anything that a terminal would obey written out as an escape."""
    if text.isprintable():
        return text
    return re.sub(_UNSAFE, lambda found: ascii(found[0])[1:-1], text)


def plain_lines(text: str) -> str:
    """As `plain`, but keeping its line breaks."""
    return "\n".join(map(plain, text.split("\n")))


def percent(chance: float, *, certain: bool = True) -> str:
    """A chance to two decimals. Only a certainty is 0% or 100%; `certain=False` says that this is not one."""
    if certain and chance in (0, 1):
        return f"{chance:.0%}"
    if chance < 0.0001:
        return "<0.01%"
    if chance > 0.9999:
        return ">99.99%"
    return f"{chance:.2%}"


def terminal_width() -> int:
    import shutil

    return shutil.get_terminal_size().columns


def listed(names: Sequence[str], most: int) -> str:
    """`a, b and c`, or past `most` names, `a, b and 7 more`."""
    *others, last = names if len(names) <= most else [*names[: most - 1], f"{len(names) - most + 1:,} more"]
    return f"{', '.join(others)} and {last}" if others else last


def table(header: Sequence[object], rows: Iterable[Sequence[object]], *, above: Sequence[Sequence[str]] = ()) -> str:
    """Aligned columns: numbers to the right, words to the left. An empty header is left out.

    `above` holds the earlier lines of a header that has several.
    """
    head = [[plain(str(cell)) for cell in line] for line in (*above, header) if line]
    body = [[plain(str(cell)) for cell in row] for row in rows]
    columns = []
    for column in zip_longest(*head, *body, fillvalue=""):
        width = max(map(columns_taken, column))
        numeric = is_numeric(column[len(head) :])
        padded = [(cell, " " * (width - columns_taken(cell))) for cell in column]
        columns.append([gap + cell if numeric else cell + gap for cell, gap in padded])
    return "\n".join("  ".join(line).rstrip() for line in zip(*columns, strict=True))


def is_numeric(cells: Iterable[str]) -> bool:
    return all(re.fullmatch(_NUMERIC, cell) for cell in cells)


def columns_taken(text: str) -> int:
    """The columns that `text` takes up: two for a wide character, none for an accent."""
    if text.isascii():
        return len(text)
    from unicodedata import combining, east_asian_width

    return sum(0 if combining(letter) else 1 + (east_asian_width(letter) in "WF") for letter in text)


def likely_span(pmf: Mapping[int, float], tail: float = 0.00005) -> tuple[int, int]:
    """The lowest and highest values that remain once at most `tail` is cut from each end."""

    def first_past_tail(values: list[int]) -> int:
        running = zip(values, accumulate(map(pmf.__getitem__, values)), strict=True)
        return next((value for value, seen in running if seen > tail), values[0])

    return first_past_tail(sorted(pmf)), first_past_tail(sorted(pmf, reverse=True))


def bins(pmfs: Sequence[Mapping[int, float]], most: int = MOST_BARS) -> list[range]:
    """Ascending ranges that cover every value in about `most` rows. Each long, thin tail shares one."""
    values = sorted({value for pmf in pmfs for value in pmf})
    if len(values) <= most:
        return [range(value, value + 1) for value in values]
    spans = [likely_span(pmf) for pmf in pmfs]
    low, high = min(span[0] for span in spans), max(span[1] for span in spans)
    likely = [value for value in values if low <= value <= high]
    if len(likely) <= most:
        middle = [range(value, value + 1) for value in likely]
    else:
        round_sizes = (digit * 10**power for power in count() for digit in (1, 2, 5))
        size = next(size for size in round_sizes if (high - low) // size < most)
        starts = range(low - low % size, high + 1, size)
        middle = [range(max(start, values[0]), min(start + size, values[-1] + 1)) for start in starts]
    below, above = range(values[0], middle[0].start), range(middle[-1].stop, values[-1] + 1)
    return [row for row in (below, *middle, above) if row]


def bin_label(row: range) -> str:
    return str(row.start) if row.start == row[-1] else f"{row.start} to {row[-1]}"


def bar(share: float, width: int) -> str:
    """A bar that fills `share` of `width` columns, to the nearest eighth of one."""
    whole, eighths = divmod(round(share * max(width, 0) * 8), 8)
    return ("█" * whole + " ▏▎▍▌▋▊▉"[eighths]).rstrip()


def with_bars(lines: Sequence[str], sizes: Sequence[float], width: int | None = None) -> list[str]:
    """Each line followed by a bar of its size, in the room that `width` leaves."""
    used = max(map(len, lines))
    room = min((width or terminal_width()) - used - 3, 50)
    longest = max(sizes) or 1.0
    return [f"{line:{used}}  {bar(size / longest, room)}".rstrip() for line, size in zip(lines, sizes, strict=True)]


def binned(pmf: Mapping[int, float], most: int = MOST_BARS, *, lowest_apart: bool = False) -> dict[range, float]:
    """The chance of each of its `bins`. The lowest value can have its own, as misses pile up there."""
    values = sorted(pmf)
    if lowest_apart and (rest := fsum(pmf[value] for value in values[1:])):
        rows = [range(values[0], values[0] + 1), *bins([{value: pmf[value] / rest for value in values[1:]}], most)]
    else:
        rows = bins([pmf], most)
    inside = (values[bisect_left(values, row.start) : bisect_left(values, row.stop)] for row in rows)
    return {row: fsum(pmf[value] for value in group) for row, group in zip(rows, inside, strict=True)}


def histogram(
    pmf: Mapping[int, float], *, width: int | None = None, lowest_apart: bool = False, certain: bool = True
) -> str:
    """A bar for each value, or for each range of values when there are many.

    `certain=False` says that other values are possible, though too rare to be in `pmf`.
    """
    if not pmf:
        return ""
    rows = binned(pmf, 25 if lowest_apart else MOST_BARS, lowest_apart=lowest_apart)
    label_width, lines = max(len(bin_label(row)) for row in rows), []
    for row, chance in rows.items():
        is_exact = (certain and len(pmf) == 1) or not (chance or any(value in row for value in pmf))
        lines.append(f"{bin_label(row):>{label_width}}  {percent(chance, certain=is_exact):>7}")
    return "\n".join(with_bars(lines, list(rows.values()), width))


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
    from textwrap import wrap  # `thwack roll` starts sooner without it.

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
