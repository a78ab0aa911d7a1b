"""Lines, heat maps and bars, for plots that compare."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from math import isfinite, nan
from typing import TYPE_CHECKING, Any

from thwack.display.plot import label

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.axis import Axis

Interval = tuple[float, float]
MOST_TICKS = 12
MOST_LABELLED_COLUMNS = 12
DASHES = ("-", "--", ":", "-.")


def draw_shares(axes: Axes, groups: Sequence[Sequence[tuple[str, float, Interval]]]) -> None:
    """A bar from 0 to 100% for each name, with its interval. Each group has its own colour."""
    names: list[str] = []
    for group in groups:
        errors = [[share - low for _, share, (low, _) in group], [high - share for _, share, (_, high) in group]]
        axes.barh(range(len(names), len(names) + len(group)), [share for _, share, _ in group], xerr=errors)
        names += [name for name, _, _ in group]
    _name_ticks(axes.yaxis, names, most=30)
    _as_percent(axes.xaxis)
    axes.set_xlim(0, 1)
    axes.invert_yaxis()
    axes.grid(axis="x", alpha=0.3)


def draw_bars(
    axes: Axes, names: Sequence[str], series: Mapping[str, Sequence[float]], *, title: str, show: Callable[[float], str]
) -> None:
    """For each name, a labelled bar of each series. An endless value gets only its label."""
    height = 0.8 / len(series)
    drawn: list[Any] = []
    for number, values in enumerate(series.values()):
        places = [place - 0.4 + height * (number + 0.5) for place in range(len(names))]
        drawn.append(axes.barh(places, [value if isfinite(value) else 0 for value in values], height))
        if len(names) * len(series) <= 30:
            axes.bar_label(drawn[-1], [show(value) for value in values], padding=3, fontsize="small")
    _name_ticks(axes.yaxis, names, most=30)
    axes.invert_yaxis()
    axes.set(xticks=[], title=label(title, 40))
    axes.spines["bottom"].set_visible(False)
    axes.margins(x=0.15)
    if len(series) > 1 and not axes.figure.legends:
        axes.figure.legend(drawn, [label(name, 30) for name in series], loc="outside lower center", ncols=4)


def draw_lines(
    axes: Axes,
    xs: Sequence[Any],
    series: Mapping[str, Sequence[tuple[float, Interval | None]]],
    *,
    x_label: str,
    y_label: str,
    chances: bool,
) -> None:
    """A line for each series, in a band if it has intervals. An endless value leaves a gap."""
    from matplotlib.ticker import LogLocator, MaxNLocator

    numeric = all(type(x) in (int, float) for x in xs)
    places: Sequence[Any] = xs if numeric else range(len(xs))
    order = sorted(range(len(xs)), key=places.__getitem__)
    along, drawn = [places[at] for at in order], []
    for number, points in enumerate(series.values()):
        values = [points[at][0] if isfinite(points[at][0]) else nan for at in order]
        style = DASHES[number % len(DASHES)]  # So that a line that lies on another does not hide it.
        drawn += axes.plot(along, values, linestyle=style, marker="o" if len(xs) <= 40 else "", markersize=4)
        if intervals := [interval for at in order if (interval := points[at][1])]:
            lows, highs = zip(*intervals, strict=True)
            axes.fill_between(along, lows, highs, color=drawn[-1].get_color(), alpha=0.2, linewidth=0)
    if not numeric:
        _name_ticks(axes.xaxis, xs)
        axes.set_xlim(-0.3, len(xs) - 0.7)
    elif all(type(x) is int for x in xs):
        axes.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1, steps=[1, 2, 5, 10]))
    if len(series) > 1:
        axes.legend(drawn, [label(name, 40) for name in series])
    finite = [value for points in series.values() for value, _ in points if isfinite(value)]
    if not chances and finite and 0 < 50 * min(finite) < max(finite):
        axes.set_yscale("log")
        if max(finite) < 1000 * min(finite):  # Powers of ten alone would leave only two or three marks.
            axes.yaxis.set_major_locator(LogLocator(subs=(1, 2, 5)))
        axes.yaxis.set_major_formatter("{x:,.12g}")
    else:
        axes.set_ylim(bottom=0)
    if chances:
        _as_percent(axes.yaxis)
    axes.set(xlabel=label(x_label), ylabel=label(y_label))
    axes.grid(alpha=0.3)


def draw_heat_map(
    axes: Axes,
    xs: Sequence[Any],
    ys: Sequence[Any],
    rows: Sequence[Sequence[float]],
    *,
    labels: tuple[str, str, str],
    show: Callable[[float], str],
) -> None:
    """`rows[y][x]` as colours, with the numbers too if they fit. `labels` are of x, y and the colour."""
    from matplotlib import colormaps

    finite = [value for row in rows for value in row if isfinite(value)]
    wide = max(finite, default=0) > 1 and 0 < 50 * min(finite) < max(finite)
    colours = colormaps["viridis"].with_extremes(bad="0.85")
    image: Any = axes.imshow(
        rows, colours, "log" if wide else None, origin="lower", aspect="auto", interpolation="nearest"
    )
    if finite:
        axes.figure.colorbar(image, ax=axes).ax.yaxis.set_major_formatter(lambda value, _: show(value))
    if len(xs) <= MOST_LABELLED_COLUMNS and len(ys) <= 20:
        for y, row in enumerate(rows):
            for x, value in enumerate(row):
                ink = "white" if isfinite(value) and image.norm(value) < 0.55 else "black"
                axes.text(x, y, show(value), color=ink, ha="center", va="center", fontsize="x-small")
    _name_ticks(axes.xaxis, xs)
    _name_ticks(axes.yaxis, ys, most=20)
    axes.set(xlabel=label(labels[0]), ylabel=label(labels[1]), title=label(labels[2]))


def _name_ticks(axis: Axis, names: Sequence[object], most: int = MOST_TICKS) -> None:
    places = range(0, len(names), -(-len(names) // most))
    texts = [label(str(names[place]), 32) for place in places]
    slanted: dict[str, Any] = {"rotation": 30, "ha": "right", "rotation_mode": "anchor"}
    crowded = getattr(axis, "axis_name", "") == "x" and len(texts) * max(map(len, texts)) > 60
    axis.set_ticks(places, texts, **slanted if crowded else {})


def _as_percent(axis: Axis) -> None:
    from matplotlib.ticker import PercentFormatter

    axis.set_major_formatter(PercentFormatter(1))
