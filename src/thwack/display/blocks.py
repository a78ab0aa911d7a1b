"""The pieces of an answer. They are worded once, and the terminal, a plot and the page only lay them out."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, Literal, NamedTuple, NotRequired, TypedDict

from thwack.display.text import bin_label, binned

Block = dict[str, Any]
"""One of the shapes below, perhaps with its `media`."""
Medium = Literal["terminal", "plot", "page"]


class Point(NamedTuple):
    value: float | None
    """What to draw, if anything."""
    text: str
    spread: tuple[float, float] | None = None


class Series(TypedDict):
    name: str
    values: list[float | None]
    texts: list[str]
    lows: NotRequired[list[float]]
    highs: NotRequired[list[float]]


class Chart(TypedDict):
    type: Literal["bars", "lines", "heat"]
    title: str
    across: str
    up: str
    labels: list[str]
    positions: list[int] | None
    percent: bool
    series: list[Series]


class Bar(TypedDict):
    label: str
    share: float
    text: str


class Ranking(TypedDict):
    type: Literal["ranking"]
    title: str
    rows: list[Bar]
    panel: str
    name: str


class Words(TypedDict):
    type: Literal["headline", "remark"]
    text: str


class Transcript(TypedDict):
    type: Literal["transcript"]
    title: str
    text: str


class Figures(TypedDict):
    type: Literal["figures", "tags"]
    items: list[tuple[str, str]]


class Table(TypedDict):
    type: Literal["table"]
    title: str
    header: list[str]
    rows: list[list[str]]
    tucked: bool
    """Whether the page folds it away."""
    keys: int
    """How many of its first columns are repeated, if it is split to fit a terminal."""


class Either(TypedDict):
    """Named ways to show one thing, with a switch between them. The first is the usual one."""

    type: Literal["either"]
    views: list[tuple[str, Chart]]


MOST_ROWS = 500
MOST_BARS = 80
WIDEST_WITH_GAPS = 2_000
CHARTS = ("ranking", "bars", "lines", "heat", "either")


def only(block: Block, *media: Medium) -> Block:
    """Otherwise a chart is for plots and the page, and anything else for the terminal and the page."""
    return block | {"media": media}


def for_medium(blocks: Iterable[Block], medium: Medium) -> list[Block]:
    def media(block: Block) -> Sequence[str]:
        return block.get("media") or ("page", "plot" if block["type"] in CHARTS else "terminal")

    chosen = [block for block in blocks if medium in media(block)]
    return list(map(_cut_short, chosen)) if medium == "page" else chosen


def _cut_short(block: Block) -> Block:
    if (more := len(block.get("rows", ())) - MOST_ROWS) <= 0:
        return block
    notice = [[f"{more:,} more rows are in the CSV file"]] if block["type"] == "table" else []
    return block | {"rows": block["rows"][:MOST_ROWS] + notice}


def headline(text: str) -> Block:
    return dict(Words(type="headline", text=text))


def remark(text: str) -> Block:
    return dict(Words(type="remark", text=text))


def transcript(title: str, text: str) -> Block:
    return dict(Transcript(type="transcript", title=title, text=text))


def figures(items: Mapping[str, str]) -> Block:
    return dict(Figures(type="figures", items=list(items.items())))


def tags(items: Mapping[str, str]) -> Block:
    return dict(Figures(type="tags", items=list(items.items())))


def table(
    title: str, header: Sequence[str], rows: Iterable[Sequence[object]], *, tucked: bool = False, keys: int = 1
) -> Block:
    shown = [list(map(str, row)) for row in rows]
    return dict(Table(type="table", title=title, header=list(header), rows=shown, tucked=tucked, keys=keys))


def ranking(title: str, rows: Iterable[tuple[str, float, str]], *, panel: str = "", name: str = "") -> Block:
    """A bar for each label, filled to its share of 1, with its words. A plot draws those of one `panel` together."""
    bars = [Bar(label=label, share=share, text=text) for label, share, text in rows]
    return dict(Ranking(type="ranking", title=title, rows=bars, panel=panel or title, name=name))


def either(views: Sequence[tuple[str, Any]]) -> Block:
    return dict(Either(type="either", views=list(views)))


def ascending(labels: Sequence[Any]) -> list[int]:
    """The place of each label from the lowest up, or as they are if they are not all numbers."""
    places = range(len(labels))
    return sorted(places, key=labels.__getitem__) if _are_numbers(labels) else list(places)


def _are_numbers(labels: Sequence[object]) -> bool:
    return all(type(label) is int for label in labels)


def chart(
    kind: Literal["bars", "lines", "heat"],
    title: str,
    across: str,
    labels: Sequence[Any],
    series: Iterable[tuple[str, Sequence[Point | tuple[float | None, str]]]],
    *,
    percent: bool = True,
    up: str = "",
) -> Block:
    """Each series has a point for each label. In a heat map they are the rows, and `up` says what they differ in."""
    order = ascending(labels)
    drawn: Chart = {
        "type": kind,
        "title": title,
        "across": across,
        "up": up,
        "labels": [str(labels[at]) for at in order],
        "positions": [labels[at] for at in order] if kind == "lines" and _are_numbers(labels) else None,
        "percent": percent,
        "series": [_series(name, [Point(*points[at]) for at in order]) for name, points in series],
    }
    return dict(drawn)


def _series(name: str, points: list[Point]) -> Series:
    series = Series(name=name, values=[point.value for point in points], texts=[point.text for point in points])
    if len(spreads := [point.spread for point in points if point.spread]) == len(points):
        series["lows"], series["highs"] = [low for low, _ in spreads], [high for _, high in spreads]
    return series


def histogram(title: str, across: str, pmf: Mapping[int, float], show: Callable[[float], str]) -> Block:
    """A value that cannot come up leaves a gap, so that the bars stand on an even scale."""
    span = range(min(pmf), max(pmf) + 1)
    gaps = dict.fromkeys(span, 0.0) if span.stop - span.start <= WIDEST_WITH_GAPS else {}
    rows = binned({**gaps, **pmf}, MOST_BARS, lowest_apart=True)
    points = [(chance, show(chance)) for chance in rows.values()]
    return chart("bars", title, across, list(map(bin_label, rows)), [(title, points)])
