"""A result that describes itself once, in blocks, and so can be printed, plotted and shown on the page."""

import copy
import textwrap
from collections.abc import Callable
from os import PathLike

from thwack.display.blocks import Block, for_medium
from thwack.display.text import fitted_table, plain, table, terminal_width

MOST_BAND_ROWS = 12
NARROWEST_BAND, WIDEST_BAND = 10, 25


class Report:
    in_words = False
    """Whether it says keys and goals as a person would, and not as they are typed."""

    @property
    def headline(self) -> str:
        raise NotImplementedError

    def blocks(self) -> list[Block]:
        raise NotImplementedError

    def for_the_page(self) -> list[Block]:
        said = copy.copy(self)
        said.in_words = True
        return for_medium(said.blocks(), "page")

    def plot(self, path: str | PathLike[str]) -> None:
        """Draw its charts in a PNG or SVG file."""
        from thwack.display.plot import plot_charts

        plot_charts(path, self.headline, for_medium(self.blocks(), "plot"))

    def __str__(self) -> str:
        return "\n\n".join(filter(None, (_AS_TEXT[one["type"]](one) for one in for_medium(self.blocks(), "terminal"))))

    def __repr__(self) -> str:
        return f"<{type(self).__name__}: {self.headline}>"


def _transcript(block: Block) -> str:
    lines = (
        textwrap.fill(
            plain(line), terminal_width(), initial_indent="  ", subsequent_indent=" " * 6, break_on_hyphens=False
        )
        for line in block["text"].split("\n")
    )
    return "\n".join([block["title"], *lines])


def _bands(chart: Block) -> str:
    """Lines with a spread, turned on their side: a bar is solid up to the low end, and shaded up to the high."""
    room = (terminal_width() - len(chart["across"])) // len(chart["series"]) - len("  100% ")
    width = min(max(room, NARROWEST_BAND), WIDEST_BAND)

    def cell(series: Block, at: int) -> str:
        solid, shaded = (round(min(series[end][at], 1) * width) for end in ("lows", "highs"))
        return f"{series['values'][at]:4.0%} {'█' * solid}{'░' * (shaded - solid)}"

    last = len(chart["labels"]) - 1
    places = sorted({*range(0, last, last // MOST_BAND_ROWS + 1), last})
    rows = ([chart["labels"][at], *(cell(series, at) for series in chart["series"])] for at in places)
    header = [chart["across"], *(series["name"] for series in chart["series"])]
    return f"{chart['title']}\n{fitted_table(header, rows)}"


def _grid(chart: Block) -> str:
    """A heat map's figures, with a row for each of its labels."""
    columns = [[text.partition(" (")[0] for text in series["texts"]] for series in chart["series"]]
    header = [chart["across"], *(series["name"] for series in chart["series"])]
    return f"{chart['title']}, with {chart['up']} across\n{table(header, zip(chart['labels'], *columns, strict=True))}"


def fits_the_terminal(block: Block) -> bool:
    return len(_AS_TEXT[block["type"]](block).splitlines()[-1]) <= terminal_width()


_AS_TEXT: dict[str, Callable[[Block], str]] = {
    "headline": lambda block: str(block["text"]),
    "remark": lambda block: str(block["text"]),
    "transcript": _transcript,
    "table": lambda block: fitted_table(block["header"], block["rows"], keys=block["keys"]),
    "lines": _bands,
    "heat": _grid,
}
