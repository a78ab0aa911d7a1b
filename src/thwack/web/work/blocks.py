"""The pieces of an answer on the page. They are worded here, and the page only lays them out."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from math import fsum
from typing import Any, Literal

from thwack.display.text import bin_label, likely_span

Block = dict[str, Any]
Point = tuple[float | None, str]
"""A value to draw, if there is one, and how it reads."""

MOST_ROWS = 500
MOST_BARS = 80
TAIL = 0.002


def headline(text: str) -> Block:
    return {"type": "headline", "text": text}


def remark(text: str) -> Block:
    return {"type": "remark", "text": text}


def transcript(title: str, text: str) -> Block:
    return {"type": "transcript", "title": title, "text": text}


def figures(items: Mapping[str, str]) -> Block:
    return {"type": "figures", "items": list(items.items())}


def tags(items: Mapping[str, str]) -> Block:
    return {"type": "tags", "items": list(items.items())}


def table(title: str, header: Sequence[str], rows: Sequence[Sequence[object]], *, tucked: bool = False) -> Block:
    """A `tucked` table is folded away under its title."""
    shown = [list(map(str, row)) for row in rows[:MOST_ROWS]]
    if len(rows) > MOST_ROWS:
        shown.append([f"{len(rows) - MOST_ROWS:,} more rows are in the CSV file"])
    return {"type": "table", "title": title, "header": list(header), "rows": shown, "tucked": tucked}


def ranking(title: str, rows: Iterable[tuple[str, float, str]]) -> Block:
    """A bar for each label, filled to its share of 1, with its words."""
    shown = [{"label": label, "share": share, "text": text} for label, share, text in rows]
    return {"type": "ranking", "title": title, "rows": shown[:MOST_ROWS]}


def chart(
    kind: Literal["bars", "lines", "heat"],
    title: str,
    across: str,
    labels: Sequence[object],
    series: Iterable[tuple[str, Sequence[Point]]],
    *,
    percent: bool = True,
    up: str = "",
) -> Block:
    """Each series has a point for each label. In a heat map they are the rows, and `up` says what they differ in."""
    on_a_scale = kind == "lines" and all(type(label) is int for label in labels)
    return {
        "type": kind,
        "title": title,
        "across": across,
        "up": up,
        "labels": list(map(str, labels)),
        "positions": list(labels) if on_a_scale else None,
        "percent": percent,
        "series": [
            {"name": name, "values": [value for value, _ in points], "texts": [text for _, text in points]}
            for name, points in series
        ],
    }


def histogram(title: str, across: str, pmf: Mapping[int, float], show: Callable[[float], str]) -> Block:
    """Evenly spaced bars, with one for the thin upper tail. The lowest value has its own, as misses pile up there."""
    lowest, *others = sorted(pmf)
    last = likely_span({value: pmf[value] for value in others}, TAIL * (1 - pmf[lowest]))[1] if others else lowest
    size = max(-((lowest - last) // MOST_BARS), 1)
    rows = [range(lowest, lowest + 1), *(range(start, start + size) for start in range(lowest + 1, last + 1, size))]
    labels = list(map(bin_label, rows))
    if max(pmf) >= rows[-1].stop:
        labels.append(f"{rows[-1].stop}+")
        rows.append(range(rows[-1].stop, max(pmf) + 1))
    shares = [fsum(chance for value, chance in pmf.items() if value in row) for row in rows]
    return chart("bars", title, across, labels, [(title, [(part, show(part)) for part in shares])])
