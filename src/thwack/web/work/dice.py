"""Rolls and odds of dice expressions."""

from typing import Any

from thwack.dice import report
from thwack.dice.distribution import odds
from thwack.dice.rolling import roll
from thwack.web.work import blocks


def rolled(**question: Any) -> object:
    return roll(**question).to_dict()


def weighed(expression: str, dialect: str | None, exact: bool) -> object:
    return next(report.records([odds(expression, dialect=dialect)], exact=exact))


def shown(expressions: list[str], dialect: str | None, table: str) -> object:
    several = [odds(expression, dialect=dialect) for expression in expressions]
    names = [one.expression for one in several]
    header, summaries = report.summary_table(several)
    labels, columns = report.columns(several, table)
    if len(several) == 1:
        figures = dict(zip(map(_spelled_out, header[1:]), summaries[0][1:], strict=True))
        opening = [blocks.headline(several[0].reading), blocks.figures(figures)]
        titles = list(report.TABLES)
        listed = [report.columns(several, kind)[1][0] for kind in titles]
    else:
        opening, titles, listed = [blocks.table("Summary", header, summaries)], names, columns
    rows = [[label, *(text for _, text in row)] for label, *row in zip(labels, *listed, strict=True)]
    return {
        "blocks": [
            *opening,
            blocks.chart("bars", f"Chance to roll {table}", "Total", labels, zip(names, columns, strict=True)),
            blocks.table("The numbers", ["total", *titles], rows, tucked=True),
        ]
    }


def _spelled_out(heading: str) -> str:
    return "Std. dev." if heading == "sd" else heading.capitalize()


def sheet(expressions: list[str], dialect: str | None) -> object:
    return {"csv": report.spreadsheet([odds(expression, dialect=dialect) for expression in expressions])}
