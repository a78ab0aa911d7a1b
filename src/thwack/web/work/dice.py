"""Rolls and odds of dice expressions."""

from collections import Counter
from typing import Annotated, Literal

from pydantic import Field

from thwack.dice import distribution, report, rolling
from thwack.dice.distribution import Distribution
from thwack.dice.parser import DIALECTS
from thwack.display import blocks
from thwack.web.arguments import Seed

MOST_TOTALS = 400
"""That each get a bar and a row of their own."""
MOST_EXPRESSIONS = 6

Dialect = Annotated[str | None, Field(description=f"Whose notation it is: {', '.join(DIALECTS)}.")]
Expressions = Annotated[list[str], Field(min_length=1, max_length=MOST_EXPRESSIONS)]


def roll(
    expression: str,
    dialect: Dialect = None,
    dice: Annotated[list[int] | str | None, Field(description="Faces rolled at the table.")] = None,
    seed: Seed = None,
) -> object:
    """Roll an expression. The answer is what `thwack roll --json` prints."""
    return rolling.roll(expression, dialect=dialect, dice=dice, seed=seed).to_dict()


def odds(
    expression: str,
    dialect: Dialect = None,
    exact: Annotated[bool, Field(description="Add each chance as a fraction.")] = False,
) -> object:
    """The exact odds of an expression. The answer is what `thwack odds --json` prints."""
    return next(report.records([distribution.odds(expression, dialect=dialect)], exact=exact))


def as_blocks(
    expressions: Expressions,
    dialect: Dialect = None,
    table: Literal["exactly", "at least", "at most"] = "exactly",
    total: Annotated[int | None, Field(gt=-(10**15), lt=10**15)] = None,
) -> object:
    several = [distribution.odds(expression, dialect=dialect) for expression in expressions]
    names = [one.expression for one in several]
    header, summaries = report.summary_table(several)
    rows = report.labelled_rows(several, MOST_TOTALS)
    if len(several) == 1:
        figures = dict(zip(map(_spelled_out, header[1:]), summaries[0][1:], strict=True))
        opening = [blocks.headline(several[0].reading), blocks.figures(figures)]
        titles = list(report.TABLES)
        listed = [report.columns(several, kind, [*rows.values()])[0] for kind in titles]
    else:
        opening, titles = [blocks.table("Summary", header, summaries)], names
        listed = report.columns(several, table, [*rows.values()])
    numbers = [[label, *(text for _, text in row)] for label, *row in zip(rows, *listed, strict=True)]
    looked_up = [] if total is None else [_one_total(several, total)]
    chart = _chart(several, table, rows)
    return {
        "blocks": [*opening, *looked_up, *chart, blocks.table("The numbers", ["total", *titles], numbers, tucked=True)]
    }


def _chart(several: list[Distribution], table: str, rows: dict[str, report.Row]) -> list[blocks.Block]:
    """Where there are too many totals for a bar each, the bars are single totals at even steps, and never sums."""
    step = Counter(high - low + 1 for low, high in rows.values()).most_common(1)[0][0]
    if step > 1:
        totals = (int(low) for low, high in rows.values() if high - low < step)
        rows = {str(total): (total, total) for total in totals if any(total in one.pmf for one in several)} or rows
    series = zip((one.expression for one in several), report.columns(several, table, [*rows.values()]), strict=True)
    chart = blocks.chart("bars", f"Chance to roll {table}", "Total", list(rows), series)
    return [chart, *[blocks.remark(f"One total in every {step:,.0f} is drawn. Look up any other.")] * (step > 1)]


def _one_total(several: list[Distribution], total: int) -> blocks.Block:
    chances = [report.columns(several, kind, [(total, total)]) for kind in report.TABLES]
    rows = [[one.expression, *(of_kind[place][0][1] for of_kind in chances)] for place, one in enumerate(several)]
    return blocks.table(f"A total of {total}", ["", *(f"{kind} {total}" for kind in report.TABLES)], rows)


def _spelled_out(heading: str) -> str:
    return "Std. dev." if heading == "sd" else heading.capitalize()


def as_csv(expressions: Expressions, dialect: Dialect = None, table: str = "", total: int | None = None) -> object:
    """The page sends what it asked of `as_blocks`, but a sheet has every table and total."""
    return {"csv": report.spreadsheet([distribution.odds(expression, dialect=dialect) for expression in expressions])}
