"""Distributions written out for a terminal, a notebook, a spreadsheet or a plot."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from itertools import count
from math import inf
from os import PathLike
from textwrap import fill
from typing import TYPE_CHECKING, Any

from flint import fmpq

from thwack.display.sheet import csv_text
from thwack.display.text import (
    MOST_BARS,
    bar,
    bin_label,
    bins,
    likely_span,
    percent,
    plain,
    table,
    terminal_width,
    with_bars,
)
from thwack.errors import LimitError

if TYPE_CHECKING:
    from thwack.dice.distribution import Distribution

MAX_FRACTION_DIGITS = 50_000_000
_SUMMARY = ("expression", "mean", "sd", "median", "min", "max")

Row = tuple[float, float]  # the lowest and highest totals in it, either of which may be infinite

# The totals that each kind of table asks about, for a row.
TABLES: dict[str, Callable[[Row], Row]] = {
    "exactly": lambda row: row,
    "at least": lambda row: (row[0], inf),
    "at most": lambda row: (-inf, row[1]),
}


def headline(odds: Distribution, *, exact: bool = False) -> str:
    mean, sd, median, low, high = _summary(odds, exact)
    return f"{plain(odds.expression)}: mean {mean}, sd {sd}, median {median}, min {low}, max {high}"


def report(odds: Distribution, *, exact: bool = False, full: bool = False) -> str:
    """One distribution: its summary, then its three tables beside a histogram."""
    rows = _rows([odds], exact=exact, full=full)
    cells = [[_label(row), *(_chance(odds, ask(row), exact) for ask in TABLES.values())] for row in rows]
    header, *lines = _table(["total", *TABLES], cells).split("\n")
    if not exact:
        lines = with_bars(lines, [_share(odds, row) for row in rows])
    summary = fill(headline(odds, exact=exact), terminal_width(), break_long_words=False, break_on_hyphens=False)
    return "\n".join([summary, "", header, *lines, *_notes([odds], cells)])


def comparison(several: Sequence[Distribution], kind: str, *, exact: bool = False, full: bool = False) -> str:
    """Several distributions side by side: summaries, one of `TABLES`, and which beats which."""
    names = [chr(ord("A") + at) for at in range(len(several))]
    named = list(zip(names, several, strict=True))
    summaries = table(
        ["", *_SUMMARY],
        [[name, odds.expression, *_summary(odds, exact)] for name, odds in named],
    )
    rows = _rows(several, exact=exact, full=full)
    asked = [TABLES[kind](row) for row in rows]
    label_width = max(len(kind), *(len(_label(row)) for row in rows))
    room = 0 if exact else min((terminal_width() - label_width - 1) // len(several) - 11, 20)
    longest = max(_share(odds, row) for odds in several for row in asked)
    header, cells = [kind], [[_label(row)] for row in rows]
    for name, odds in named:
        header += [name, ""] if room > 2 else [name]
        for line, row in zip(cells, asked, strict=True):
            line += [_chance(odds, row, exact), *([bar(_share(odds, row) / longest, room)] if room > 2 else [])]
    wins = [
        [name, *("-" if win is None else _chance(win, (1, 1), exact) for win in _wins(several, at))]
        for at, name in enumerate(names)
    ]
    rivals = [f"beats {name}" for name in [*names, "all"][: len(wins[0]) - 1]]
    return "\n".join(
        [summaries, "", _table(header, cells), "", table(["", *rivals], wins), *_notes(several, cells + wins)]
    )


def summary_table(several: Sequence[Distribution]) -> tuple[list[str], list[list[str]]]:
    """A header, and for each distribution its figures and its chance to beat all the others."""
    rows = [[odds.expression, *_summary(odds, False)] for odds in several]
    for at, row in enumerate(rows if len(several) > 1 else ()):
        row.append(_chance(several[at].beats(*several[:at], *several[at + 1 :]), (1, 1), False))
    return [*_SUMMARY, "beats the rest"][: len(rows[0])], rows


def columns(several: Sequence[Distribution], kind: str, rows: Sequence[Row]) -> list[list[tuple[float, str]]]:
    """One of `TABLES` for a page: each distribution's chances in these rows, as numbers and in words."""
    asked = [TABLES[kind](row) for row in rows]
    return [[(_share(odds, row), _chance(odds, row, False)) for row in asked] for odds in several]


def labelled_rows(several: Sequence[Distribution], most: int) -> dict[str, Row]:
    """About `most` ranges that cover every total."""
    return {_label(row): row for row in _rows(several, exact=False, full=False, most=most)}


def records(several: Sequence[Distribution], *, exact: bool = False) -> Iterator[dict[str, Any]]:
    """What `--json` prints for each distribution."""
    if exact:
        _check_digits(several)
    for at, odds in enumerate(several):
        record = odds.to_dict()
        if exact:
            record["exact_mean"] = None if odds.exact_mean is None else _summary(odds, exact)[0]
            record["fractions"] = {str(t): _fraction(odds, (t, t)) for t in odds.pmf if odds.is_exact(t)}
        if len(several) > 1:
            chances = [None if win is None else win.mean for win in _wins(several, at)]
            record["beats"] = chances[: len(several)]
            record["beats_all"] = next(chance for chance in reversed(chances) if chance is not None)
        yield record


def spreadsheet(several: Sequence[Distribution], *, exact: bool = False) -> str:
    """CSV with a row for each total of each distribution. Fractions go in two columns, as `1/6` is a date."""

    def rows() -> Iterator[list[object]]:
        for odds in several:
            name = odds.expression
            for total in odds.pmf:
                row = [name, total, *(_share(odds, ask((total, total))) for ask in TABLES.values())]
                if exact:
                    ways, outcomes, is_exact = odds.ways(total, total)
                    fraction = fmpq(ways, outcomes)
                    row += [fraction.p, fraction.q] if is_exact else ["", ""]
                yield row

    if exact:
        _check_digits(several)
    header = ["expression", "total", "exactly", "at_least", "at_most"]
    return csv_text(header + ["numerator", "denominator"] * exact, rows())


def plot(several: Sequence[Distribution], path: str | PathLike[str]) -> None:
    from thwack.display.plot import plot_distributions

    series = {f"{odds.expression} (mean {_decimal(odds.mean)})": odds.pmf for odds in several}
    title = f"Odds of {next(iter(series))}" if len(series) == 1 else "Odds of each total"
    plot_distributions(series, path, title=title, x_label="Total")


def html(odds: Distribution) -> str:
    from html import escape

    rows = _rows([odds], exact=False, full=False)
    longest = max(_share(odds, row) for row in rows)
    lines = ["<tr>" + "".join(f"<th>{name}</th>" for name in ("total", *TABLES, "")) + "</tr>"]
    for row in rows:
        cells = [escape(text) for text in (_label(row), *(_chance(odds, ask(row), False) for ask in TABLES.values()))]
        cells.append(
            f'<div style="background:#0072b2;height:1em;width:{_share(odds, row) / longest * 15:.2f}em"></div>'
        )
        lines.append("<tr>" + "".join(f"<td>{cell}</td>" for cell in cells) + "</tr>")
    return f"<table><caption>{escape(headline(odds))}</caption>{''.join(lines)}</table>"


def _wins(several: Sequence[Distribution], at: int) -> list[Distribution | None]:
    """How one fares against each, and then against all the others at once if they are more than one."""
    one, others = several[at], [*several[:at], *several[at + 1 :]]
    wins = [None if place == at else one.beats(other) for place, other in enumerate(several)]
    return [*wins, one.beats(*others)] if len(others) > 1 else wins


def _summary(odds: Distribution, exact: bool) -> list[str]:
    mean = odds.exact_mean if exact else None
    return [
        _decimal(odds.mean) if mean is None else str(fmpq(mean.numerator, mean.denominator)),
        _decimal(odds.sd),
        str(odds.median),
        *("none" if bound is None else str(bound) for bound in (odds.min, odds.max)),
    ]


def _decimal(number: float) -> str:
    """To four places, or as many more as it takes not to pass for a whole number."""
    places = next(n for n in count(4) if n == 15 or round(number, n) % 1 or round(number, 15) % 1 == 0)
    return f"{number:z.{places}f}".rstrip("0").rstrip(".")


def _rows(several: Sequence[Distribution], *, exact: bool, full: bool, most: int = MOST_BARS) -> list[Row]:
    """Ranges that cover every total: one for each if there are few or all are wanted."""
    pmfs = [odds.pmf for odds in several]
    endless_below, endless_above = (any(getattr(odds, end) is None for odds in several) for end in ("min", "max"))
    if exact:
        _check_digits(several)
    rows: list[Row]
    if full:
        rows = [(total, total) for total in sorted(set().union(*pmfs))]
    elif exact:  # the likely totals, and a row for each endless tail
        spans = [likely_span(pmf) for pmf in pmfs]
        low = min(span[0] for span in spans) - 1 if endless_below else -inf
        high = max(span[1] for span in spans) + 1 if endless_above else inf
        totals = {min(max(total, low), high) for pmf in pmfs for total in pmf}
        rows = [(total, total) for total in sorted(totals)]
    else:
        rows = [(row.start, row[-1]) for row in bins(pmfs, most)]
    if endless_below:
        rows[0] = (-inf, rows[0][1])
    if endless_above:
        rows[-1] = (rows[-1][0], inf)
    return rows


def _label(row: Row) -> str:
    low, high = row
    if low == -inf:
        return f"{high} or less"
    return f"{low} or more" if high == inf else bin_label(range(int(low), int(high) + 1))


def _table(header: list[str], cells: list[list[str]]) -> str:
    """With the totals to the right even when some are ranges."""
    width = max(len(line[0]) for line in (header, *cells))
    header, *cells = ([line[0].rjust(width), *line[1:]] for line in (header, *cells))
    return table(header, cells)


def _share(odds: Distribution, row: Row) -> float:
    """Unlike `between`, this never follows explosions further, so that a table adds up."""
    ways, outcomes, _ = odds.ways(*row)
    return ways / outcomes


def _chance(odds: Distribution, row: Row, exact: bool) -> str:
    if exact:
        return _fraction(odds, row)
    ways, outcomes, is_exact = odds.ways(*row)
    return percent(ways / outcomes, certain=is_exact and ways in (0, outcomes))


def _fraction(odds: Distribution, row: Row) -> str:
    ways, outcomes, is_exact = odds.ways(*row)
    # FLINT writes numbers of any length, where Python refuses past 4,300 digits.
    return str(fmpq(ways, outcomes)) if is_exact else f"~{ways / outcomes:.15g}"


def _check_digits(several: Sequence[Distribution]) -> None:
    digits = sum(len(odds.pmf) * odds.ways(0, 0)[1].bit_length() * 0.6 for odds in several)
    if digits > MAX_FRACTION_DIGITS:
        raise LimitError(
            f"The fractions would run past the limit of {MAX_FRACTION_DIGITS:,} digits. Leave out --exact, "
            "or ask for one total with a test such as '100d6 == 350'."
        )


def _notes(several: Sequence[Distribution], cells: list[list[str]]) -> list[str]:
    if not any(cell.startswith("~") for line in cells for cell in line):
        return []
    lost = sum(odds.truncated for odds in several)
    return ["", f"Explosions were cut short, so a chance marked ~ may be low by about {lost:.0e}."]
