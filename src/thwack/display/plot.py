"""Charts and distributions, drawn as a PNG or SVG file. Matplotlib is slow to import, so import this only to draw."""

import io
import warnings
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from math import nan
from os import PathLike
from textwrap import fill
from typing import Any

from matplotlib import colormaps, rc_context
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.figure import Figure
from matplotlib.rcsetup import cycler
from matplotlib.ticker import LogLocator, MaxNLocator, PercentFormatter

from thwack.display.blocks import Block
from thwack.display.text import likely_span, plain
from thwack.errors import ThwackError
from thwack.saving import plot_format, write_file

# These can be told apart with the common kinds of colour blindness.
COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000")

MOST_TICKS = 12
MOST_LABELLED_COLUMNS = 12
MOST_NAMED_BARS = 30
DASHES = ("-", "--", ":", "-.")
_MOST_MARKED_POINTS = 80
_STYLE: dict[Any, Any] = {
    "text.parse_math": False,  # a dollar sign in a name is a dollar sign
    "svg.fonttype": "none",
    "svg.hashsalt": "thwack",  # the same plot gives the same file
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "axes.formatter.useoffset": False,
    "legend.frameon": False,
    "axes.prop_cycle": cycler(color=COLOURS),
}


def label(text: str, width: int = 60) -> str:
    """Users' text, made fit for a title, an axis or a legend."""
    return fill(plain(text), width, max_lines=3, placeholder=" ...")


@contextmanager
def figure(path: str | PathLike[str], *, title: str, panels: int = 1) -> Iterator[list[Axes]]:
    """Axes to draw on, up to three in a row. The file is written when the block ends without an error."""
    kind = plot_format(path)
    image = io.BytesIO()
    with rc_context(_STYLE), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from font")
        rows = -(-panels // 3)
        across = -(-panels // rows)
        canvas = Figure(figsize=(3.5 + 4.5 * across, 4.8 * rows), dpi=150, layout="constrained")
        canvas.suptitle(label(title, 40 + 30 * across), fontweight="bold")
        yield [canvas.add_subplot(rows, across, panel + 1) for panel in range(panels)]
        canvas.savefig(image, format=kind, metadata={"Date": None})
    write_file(path, image.getvalue(), replace=True)


def chance_axes(axes: Axes, *, x_label: str, y_label: str = "Chance") -> None:
    """Label `axes` as percentages, from 0 up, against whole numbers. Call it after drawing."""
    axes.set(xlabel=label(x_label), ylabel=label(y_label))
    axes.set_ylim(bottom=0)
    _as_whole_numbers(axes.xaxis)
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    axes.grid(axis="y", alpha=0.3)


def draw_distributions(axes: Axes, series: Mapping[str, Mapping[int, float]], *, x_label: str) -> None:
    """Bars for one distribution, or a line for each of several. Tails too thin to see are left off."""
    if not series or not all(series.values()):
        raise ThwackError("There is nothing to plot.")
    drawn: list[Any] = []
    for pmf in series.values():
        low, high = likely_span(pmf)
        few = high - low < _MOST_MARKED_POINTS
        values = list(range(low, high + 1)) if few else sorted(v for v in pmf if low <= v <= high)
        chances = [pmf.get(value, 0.0) for value in values]
        if len(series) == 1 and few:
            drawn.append(axes.bar(values, chances))
        elif len(values) < _MOST_MARKED_POINTS and not few:  # a line would hide the gaps between them
            drawn += axes.plot(values, chances, "o", markersize=4)
            axes.vlines(values, 0, chances, color=drawn[-1].get_color())
        else:
            drawn += axes.plot(values, chances, marker="o" if few else "", markersize=4)
    if len(series) > 1:
        axes.legend(drawn, [label(name, 40) for name in series])
    chance_axes(axes, x_label=x_label)


def plot_distributions(
    series: Mapping[str, Mapping[int, float]], path: str | PathLike[str], *, title: str, x_label: str
) -> None:
    """Write the chance of each value, for each named distribution, as a PNG or SVG file."""
    with figure(path, title=title) as (axes,):
        draw_distributions(axes, series, x_label=x_label)


def plot_charts(path: str | PathLike[str], title: str, charts: Iterable[Block]) -> None:
    panels: dict[object, list[Block]] = {}
    for number, chart in enumerate(charts):
        panels.setdefault(chart.get("panel", number), []).append(chart)
    with figure(path, title=title, panels=len(panels)) as drawn:
        for axes, (first, *others) in zip(drawn, panels.values(), strict=True):
            _DRAWERS[first["type"]](axes, first, *others)
            axes.set_title(label(first.get("panel") or first["title"], 55))


def _draw_rankings(axes: Axes, *rankings: Block) -> None:
    """For each label, a bar from each ranking."""
    names, height = [row["label"] for row in rankings[0]["rows"]], 0.8 / len(rankings)
    places = {name: place for place, name in enumerate(names)}
    drawn: list[Any] = []
    for number, rows in enumerate(ranking["rows"] for ranking in rankings):
        middles = [places[row["label"]] - 0.4 + height * (number + 0.5) for row in rows]
        drawn.append(axes.barh(middles, [row["share"] for row in rows], height))
        if len(names) * len(rankings) <= MOST_NAMED_BARS:
            axes.bar_label(drawn[-1], [row["text"] for row in rows], padding=3, fontsize="small")
    _name_ticks(axes.yaxis, names, most=MOST_NAMED_BARS)
    axes.invert_yaxis()
    longest_text = max(len(row["text"]) for ranking in rankings for row in ranking["rows"])
    axes.set(xticks=[], xlim=(0, 1 + longest_text / 50))
    axes.spines["bottom"].set_visible(False)
    if rankings[1:] and not axes.figure.legends:
        axes.figure.legend(drawn, [label(one["name"], 30) for one in rankings], loc="outside lower center", ncols=4)


def _draw_bars(axes: Axes, chart: Block) -> None:
    axes.bar(range(len(chart["labels"])), _values(chart["series"][0]))
    _name_ticks(axes.xaxis, chart["labels"])
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    axes.set(xlabel=label(chart["across"]))
    axes.grid(axis="y", alpha=0.3)


def _draw_lines(axes: Axes, chart: Block) -> None:
    """A line for each series, in a band if it has a spread. A missing value leaves a gap."""
    along = chart["positions"] or range(len(chart["labels"]))
    drawn = []
    for number, series in enumerate(chart["series"]):
        style = DASHES[number % len(DASHES)]  # So that a line that lies on another does not hide it.
        marker = "o" * (len(along) <= 40)
        drawn += axes.plot(along, _values(series), linestyle=style, marker=marker, markersize=4, clip_on=False)
        if "lows" in series:
            colour = drawn[-1].get_color()
            axes.fill_between(along, series["lows"], series["highs"], color=colour, alpha=0.2, linewidth=0)
    if chart["positions"]:
        _as_whole_numbers(axes.xaxis)
    else:
        _name_ticks(axes.xaxis, chart["labels"])
        axes.set_xlim(-0.3, len(along) - 0.7)
    if drawn[1:]:
        axes.legend(drawn, [label(series["name"], 40) for series in chart["series"]])
    if _needs_log_scale(chart):
        axes.set_yscale("log")
        if max(known := _known(chart)) < 1000 * min(known):  # Powers of ten alone would leave two or three marks.
            axes.yaxis.set_major_locator(LogLocator(subs=(1, 2, 5)))
        axes.yaxis.set_major_formatter("{x:,.12g}")
    else:
        axes.set_ylim(bottom=0)
    if chart["percent"]:
        axes.yaxis.set_major_formatter(PercentFormatter(1))
    axes.set(xlabel=label(chart["across"]))
    axes.grid(alpha=0.3)


def _draw_heat_map(axes: Axes, chart: Block) -> None:
    """With the numbers too, if they fit."""
    colours, rows = colormaps["viridis"].with_extremes(bad="0.85"), chart["series"]
    scale = "log" if _needs_log_scale(chart) else None
    image: Any = axes.imshow(
        list(map(_values, rows)), colours, scale, origin="lower", aspect="auto", interpolation="nearest"
    )
    if _known(chart):
        key = axes.figure.colorbar(image, ax=axes).ax.yaxis
        key.set_major_formatter(PercentFormatter(1) if chart["percent"] else "{x:,.6g}")
    if len(chart["labels"]) <= MOST_LABELLED_COLUMNS and len(rows) <= 20:
        for y, row in enumerate(rows):
            for x, (value, text) in enumerate(zip(row["values"], row["texts"], strict=True)):
                ink = "white" if value is not None and image.norm(value) < 0.55 else "black"
                figure_alone = text.partition(" (")[0]
                axes.text(x, y, figure_alone, color=ink, ha="center", va="center", fontsize="x-small")
    _name_ticks(axes.xaxis, chart["labels"])
    _name_ticks(axes.yaxis, [row["name"] for row in rows], most=20)
    axes.set(xlabel=label(chart["across"]), ylabel=label(chart["up"]))


_DRAWERS: dict[str, Any] = {"ranking": _draw_rankings, "bars": _draw_bars, "lines": _draw_lines, "heat": _draw_heat_map}


def _values(series: Block) -> list[float]:
    return [nan if value is None else value for value in series["values"]]


def _known(chart: Block) -> list[float]:
    return [value for series in chart["series"] for value in series["values"] if value is not None]


def _needs_log_scale(chart: Block) -> bool:
    known = _known(chart)
    return not chart["percent"] and bool(known) and 0 < 50 * min(known) < max(known)


def _name_ticks(axis: Axis, names: Sequence[object], most: int = MOST_TICKS) -> None:
    places = range(0, len(names), -(-len(names) // most))
    texts = [label(str(names[place]), 32) for place in places]
    slanted: dict[str, Any] = {"rotation": 30, "ha": "right", "rotation_mode": "anchor"}
    crowded = getattr(axis, "axis_name", "") == "x" and len(texts) * max(map(len, texts)) > 60
    axis.set_ticks(places, texts, **slanted if crowded else {})


def _as_whole_numbers(axis: Axis) -> None:
    axis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1, steps=[1, 2, 5, 10]))
