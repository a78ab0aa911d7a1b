"""Sweeps: the same measures over a grid of values."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from os import PathLike
from typing import Any, NamedTuple, Unpack

from thwack.display import blocks
from thwack.display.blocks import Block, Point
from thwack.display.report import Report, fits_the_terminal
from thwack.display.shapes import shaped
from thwack.display.sheet import csv_text
from thwack.errors import FieldError, NoSuchAttack, ThwackError
from thwack.lab.asking import Using, ask
from thwack.lab.battles import COSTS
from thwack.lab.duels import ATTACK, TARGET, DuelQuestion
from thwack.lab.question import Changes, Measure, Question, Readings, Source, as_json, table_of
from thwack.lab.shapes import SweepShape
from thwack.lab.values import Axis, combinations, for_sheet, read_axes, shown, written
from thwack.lab.wording import key_in_words
from thwack.roster.matchup import Features
from thwack.simulation.lineup import Sides
from thwack.simulation.trials import Sampling
from thwack.simulation.workers import workers_for

MOST_PANELS = 3
MOST_LINES, MOST_LINES_AT_FIRST = 30, 6
MOST_CELLS_ON_THE_PAGE = 10_000
NO_SUCH_ACTION = "no such action"


class Cell(NamedTuple):
    values: Changes
    """The value of each varied field."""
    readings: Readings
    """Empty if these values take away the attack that was to be used."""

    def shown(self, measure: Measure) -> str:
        return measure.show(self.readings[measure.name].value) if self.readings else NO_SUCH_ACTION


def sweep(
    source: Source,
    attacker: str | None = None,
    target: str | Sequence[str] | None = None,
    *,
    vary: Mapping[str, Any],
    along: Mapping[str, Any] | None = None,
    sides: Sides | None = None,
    measures: str | Sequence[str] | None = None,
    using: Using = None,
    set: Changes | None = None,
    features: Features = None,
    **options: Unpack[Sampling],
) -> "Sweep":
    """Measure one attack exactly, or else a battle, for every combination of the values in `vary`.

    `vary` has keys as for `set`. Each takes a list, a range, text such as `"10..20:2"`, or None for all of its
    choices. Several targets, or several attacks in `using`, are varied too. The fields in `along` move in step with
    the first in `vary`.
    """
    wanted = table_of(vary, "vary")
    question = ask(source, attacker, target, sides, using, set, features, [*wanted, *table_of(along, "along")], options)
    if isinstance(question, DuelQuestion):
        wanted |= {key: names for key, names in ((ATTACK, question.attacks), (TARGET, question.targets)) if names[1:]}
    if not wanted:
        raise FieldError("Name a field to vary, and its values: FIELD=10..20.")
    axes = read_axes(question, wanted, along)
    grid = combinations(axes)
    with suppress(NoSuchAttack):
        question.check_room(len(grid), [grid[0], grid[-1]])
    cases, problems = {}, {}
    for place, changes in enumerate(grid):
        try:
            cases[place] = question.case(changes)
        except NoSuchAttack as error:
            problems[place] = error
    if not cases:
        raise problems[0]
    chosen = question.measures(measures, cases[min(cases)])
    with workers_for(options) as workers:
        workers.expect(question.work(len(cases)))
        readings = dict(zip(cases, question.read([*cases.values()], chosen, workers), strict=True))
    drawn = chosen if measures else [chosen[0], *(one for one in chosen if one.name in COSTS)]
    result = Sweep(
        question, axes, chosen, drawn, [Cell(values, readings.get(at, {})) for at, values in enumerate(grid)]
    )
    result.notes += [f"With {written(grid[at])}, {problems[at]}" for at in list(problems)[:1]]
    return result


def check_plottable(fields: int) -> None:
    if fields > 2:
        raise ThwackError(f"A plot shows one field or two, and {fields} vary here. Fix the others with --set.")


class Sweep(Report):
    def __init__(
        self, question: Question, axes: list[Axis], measures: list[Measure], drawn: list[Measure], cells: list[Cell]
    ) -> None:
        self._question, self.axes, self.measures, self._drawn, self.cells = question, axes, measures, drawn, cells
        self.notes = [dial.caveat for key in cells[0].values if (dial := question.dial(key)).caveat]

    @property
    def title(self) -> str:
        return f"{self._question.title}, by {' and '.join(self._named(axis.label) for axis in self.axes)}"

    def _named(self, key: str) -> str:
        return key_in_words(key) if self.in_words else key

    @property
    def headline(self) -> str:
        return self.title

    def to_dict(self) -> dict[str, Any]:
        axes = [
            {"field": key, "values": values} | ({"along": along} if along else {}) for key, values, along in self.axes
        ]
        cells = [
            {"values": dict(cell.values), "measures": numbers} | ({} if cell.readings else {"problem": NO_SUCH_ACTION})
            for cell, numbers in zip(self.cells, self._numbers(), strict=True)
        ]
        return shaped(SweepShape, self, **self._question.details(), axes=axes, cells=cells)

    def _numbers(self) -> list[dict[str, float | None]]:
        measured = [as_json(cell.readings) for cell in self.cells]
        nothing = dict.fromkeys(next(filter(None, measured)))
        return [numbers or nothing for numbers in measured]

    def to_csv(self) -> str:
        """A row for each cell, and a column for each field and measure."""
        measured = self._numbers()
        fields = [f"attack.{key}" if key in measured[0] else key for key in self.cells[0].values]
        rows = (
            [*map(for_sheet, cell.values.values()), *numbers.values()]
            for cell, numbers in zip(self.cells, measured, strict=True)
        )
        return csv_text([*fields, *measured[0]], rows)

    def plot(self, path: str | PathLike[str], *, panels: int | None = None, lines: bool = False) -> None:
        """Draw the first few measures: a line for one field, and a heat map or `lines` for two."""
        from thwack.display.plot import plot_charts

        check_plottable(len(self.axes))
        lines = lines or self.axes[-1].key in (ATTACK, TARGET, self.axes[0].key)
        if lines and self.axes[1:] and (number := len(self.axes[1].values)) > MOST_LINES:
            raise ThwackError(f"That would be {number:,} lines, and the limit is {MOST_LINES}. Draw a heat map.")
        drawn = self._drawn if panels is None else self.measures[:panels]
        charts = (self._chart(measure, lines=lines) for measure in drawn[:MOST_PANELS])
        plot_charts(path, self._question.title, charts)

    def blocks(self) -> list[Block]:
        is_a_grid = len(self.axes) == 2 and not self.axes[0].along
        grids = [blocks.only(self._chart(one, lines=False), "terminal") for one in self.measures if is_a_grid]
        grids = grids if all(map(fits_the_terminal, grids)) else []
        drawn = len(self.axes) <= 2 and len(self.cells) <= MOST_CELLS_ON_THE_PAGE
        excuse = blocks.remark(f"A chart shows one or two fields, and up to {MOST_CELLS_ON_THE_PAGE:,} cells.")
        listing = self._listing(tucked=drawn)
        return [
            blocks.headline(self.title),
            *map(blocks.remark, self.notes),
            *(blocks.only(chart, "page") for chart in (map(self._views, self.measures) if drawn else [excuse])),
            *grids,
            blocks.only(listing, "page") if grids else listing,
            *map(blocks.remark, self._question.remarks(in_words=self.in_words)),
        ]

    def _views(self, measure: Measure) -> Block:
        lines = self._chart(measure, lines=True)
        if len(texts := {text for series in lines["series"] for text in series["texts"]}) == 1:
            return blocks.remark(f"{measure.label}: {texts.pop()} throughout.")
        if not self.axes[1:]:
            return lines
        heat, number = self._chart(measure, lines=False), len(lines["series"])
        views = [("Lines", lines), ("Heat map", heat)]
        return heat if number > MOST_LINES else blocks.either(views if number <= MOST_LINES_AT_FIRST else views[::-1])

    def _chart(self, measure: Measure, *, lines: bool) -> Block:
        across, up = (*self.axes, Axis("", [""]))[:2]
        gap = Point(None, NO_SUCH_ACTION, None)
        points = [measure.point(cell.readings[measure.name]) if cell.readings else gap for cell in self.cells]
        series = [
            (f"{self._named(up.label)} = " * lines + shown(up.values[place]), points[place :: len(up.values)])
            for place in blocks.ascending(up.values)
        ]
        labels, name = (
            list(map(for_sheet, across.values)),
            ", with ".join(map(self._named, [across.label, *across.along])),
        )
        return blocks.chart(
            "lines" if lines else "heat",
            measure.label,
            name,
            labels,
            series,
            percent=measure.is_chance,
            up=self._named(up.label),
        )

    def _listing(self, *, tucked: bool) -> Block:
        rows = ([*map(shown, cell.values.values()), *map(cell.shown, self.measures)] for cell in self.cells)
        keys = [self._named(key) for axis in self.axes for key in (axis.label, *axis.along)]
        header = [*keys, *(measure.label for measure in self.measures)]
        return blocks.table("The numbers", header, rows, tucked=tucked, keys=len(keys))

    def __repr__(self) -> str:
        return f"<Sweep of {self.title}>"
