"""Reading a roster from a spreadsheet: its settings, its tables of creatures and of effects, and its system."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from difflib import get_close_matches
from typing import NamedTuple

from thwack.engine import System
from thwack.engine.fields.names import fold, in_full
from thwack.errors import FieldError, inside, nearest, quoted
from thwack.roster.parsing import SheetTable
from thwack.roster.sheets.cells import BLANKS, Cell, Draft, SheetColumn, takes_notes
from thwack.roster.sheets.columns import (
    field_key,
    header_width,
    heads_effects,
    read_effects_header,
    read_header,
    records,
)
from thwack.roster.sheets.rows import Row, RowReader, is_remark
from thwack.roster.sheets.worksheets import ROWS_TO_SEARCH, csv_rows, plain_number
from thwack.systems import every_system, find_system, system_names

FOOTERS = frozenset({"total", "totals", "subtotal", "grand_total", "sum", "average"})
HIGHEST_LIKELY_BONUS = 10
MOST_REPORTED = 12


class Sheet(NamedTuple):
    above: list[Row]
    header: Row | None
    body: list[Row]
    effects: list[list[Row]]
    """Each table of effects or of features, with its header first."""


def read_sheet(content: bytes, *, is_workbook: bool) -> SheetTable:
    if is_workbook:
        from thwack.roster.sheets.workbooks import workbook_worksheets  # A CSV file needs no workbook reader.

        named = workbook_worksheets(content)
        sheets = [_split(rows, f"sheet {quoted(name)}, " * (len(named) > 1)) for name, rows in named.items()]
    else:
        sheets = [_split(csv_rows(content), "")]
    if not any(sheet.header or sheet.effects for sheet in sheets):
        raise FieldError(
            f"Its first {ROWS_TO_SEARCH} rows have no header: one with a column headed 'name', and a column for"
            " each field."
        )
    settings = [setting for sheet in sheets for setting in _settings(sheet)]
    system = _system(sheets, [cell for key, cell in settings if fold(key) == "system"])
    included = [name.strip() for key, cell in settings if fold(key) == "include" for name in cell.text.split(",")]
    reader = RowReader(system, includes_others=bool(included))
    for key, cell in settings:
        if rule := _house_rule(system, key, cell):
            reader.house.give(rule, cell)
    for sheet in sheets:
        for header, *body in sheet.effects:
            with inside(header.place):
                columns = read_effects_header(system, header.cells)
            reader.read_effects(heads_effects(header.cells), columns, body)
    headed: set[str] = set()
    for sheet in sheets:
        if sheet.header:
            reader.read_creatures(columns := _columns(system, sheet), sheet.body)
            headed |= {column.key for column in columns.values()}
        else:
            _check_holds_no_creatures(system, sheet)
    for creature in reader.creatures.values():
        _check_is_a_creature(creature)
        _give_maximums(creature, headed)
    return _table(system, reader, included)


def _table(system: System, reader: RowReader, included: list[str]) -> SheetTable:
    table = SheetTable(system=system.name, **{"include": included} if included else {}, house=reader.house.table())
    table.update(reader.roster.table())

    def located(error: FieldError) -> FieldError:
        if error.path[:1] == ("house",):
            return reader.house.located(FieldError(error.problem, error.path[1:]))
        return reader.roster.located(error)

    table.located, table.notices = located, list(_notices(system, reader))
    table.unreadable = reader.unreadable
    return table


def _notices(system: System, reader: RowReader) -> Iterator[str]:
    def listed(items: list[str], joiner: str) -> str:
        more = len(items) - MOST_REPORTED
        return joiner.join(items[:MOST_REPORTED]) + f"{joiner}and {more:,} more" * (more > 0)

    yield from map(str, reader.unreadable[:MOST_REPORTED])
    if headings := [quoted(heading) for heading in reader.other_headings]:
        fate = "kept as notes" if takes_notes(system.creature) else "ignored"
        yield f"Columns that are not fields of {system.name} were {fate}: {listed(headings, ', ')}."
    if words := [f"{quoted(cell.text)} in {cell.place}" for cell in reader.unplayed]:
        yield f"Words in damage that are not played were kept as notes: {listed(words, '; ')}."
    cells = (creature.cells.get("initiative") for creature in reader.creatures.values())
    scores = [int(cell.text) for cell in cells if cell and re.fullmatch(r"\d{1,4}", cell.text)]
    if scores and max(scores) <= HIGHEST_LIKELY_BONUS and system.initiative_die:  # A spreadsheet drops a typed plus.
        rolled = f"{system.initiative_die}+{scores[0]}"
        yield f"An initiative of {scores[0]} is a fixed score. If it is a bonus, write {rolled}."


def _split(worksheet: list[list[str]], sheet: str) -> Sheet:
    rows: list[Row] = []
    effects: list[list[Row]] = []
    table = rows
    for number, cells in enumerate(worksheet, 1):
        if heads_effects(cells):
            effects.append(table := [])
        elif table is not rows and header_width(cells):
            table = rows
        table += [Row(f"{sheet}row {number}", cells)] * any(cells)
    widths = [header_width(row.cells) for row in rows[:ROWS_TO_SEARCH]]
    if not any(widths):
        return Sheet(rows, None, [], effects)
    top = widths.index(max(widths))
    header = rows[top]
    body = [row for row in rows[top + 1 :] if row.cells != header.cells]
    return Sheet(rows[:top], header, body, effects)


def _settings(sheet: Sheet) -> Iterator[tuple[str, Cell]]:
    """The pairs above the header: `system` beside `NAME`, or `system: NAME` in one cell."""
    for row in sheet.above:
        cells = [cell for cell in row.cells if cell]
        if len(cells) == 1:
            cells = [part.strip(' "') for part in re.split(r"[:=]", cells[0].lstrip("# "), maxsplit=1)]
        for key, value in zip(cells[::2], cells[1::2], strict=False):
            yield key.rstrip(": "), Cell(row.place, plain_number(value))


def _system(sheets: Sequence[Sheet], said: list[Cell]) -> System:
    for _, header, body, _ in sheets:
        places = [index for index, cell in enumerate(header.cells if header else ()) if fold(cell) == "system"]
        cells = (
            Cell(row.place, row.cells[at])
            for at in places
            for row in body
            if row.cells[at:] and not is_remark(row.cells)
        )
        said += (cell for cell in cells if cell.text not in BLANKS)
    if not said:
        fitting = _best_fitting(sheets)
        if len(fitting) == 1:
            return fitting[0]
        advice = nearest("", [system.name for system in fitting] or system_names())
        raise FieldError(f"Say which game it is for, in a row above the header: 'system', then its name. {advice}")
    for cell in said:
        if fold(cell.text) != fold(said[0].text):
            problem = f"A roster has one system, and {said[0].place} says {quoted(said[0].text)}."
            raise FieldError(problem, (cell.place,))
    with inside(said[0].place):
        try:
            return find_system(said[0].text)
        except FieldError:  # People write a game's title, such as `Hero System`.
            by_title = {system.title: system for system in every_system()}
            if titled := by_title.get(in_full(said[0].text, by_title)):
                return titled
            raise


def _best_fitting(sheets: Sequence[Sheet]) -> list[System]:
    """The systems that have a field for the most columns."""
    others = {}
    for system in map(find_system, system_names()):
        with suppress(FieldError):
            columns = [column for sheet in sheets for column in _columns(system, sheet).values()]
            others[system] = sum(column.owners == ("other",) for column in columns)
    return [system for system, count in others.items() if count == min(others.values())]


def _house_rule(system: System, written: str, cell: Cell) -> str:
    """The house rule that a pair above the header sets. Empty if the pair is only a title or a remark."""
    words = fold(written[:200].replace(".", " "))
    rule = re.sub(r"^house_(rules?_)?", "", words)
    if key := field_key(system.house, rule):
        return key
    if re.match(r"house(\.|\s*rules?\W+\w)", written, re.IGNORECASE) or get_close_matches(
        rule, system.house.spellings, cutoff=0.8
    ):
        problem = f"There is no house rule {quoted(written)}. {nearest(rule, system.house.spellings)}"
        raise FieldError(problem, (cell.place,))
    return ""


def _columns(system: System, sheet: Sheet) -> dict[int, SheetColumn]:
    if sheet.header is None:
        return {}
    with inside(sheet.header.place):
        return read_header(system, sheet.header.cells, [row.cells for row in sheet.body if not is_remark(row.cells)])


def _give_maximums(draft: Draft, headed: set[str]) -> None:
    """With no `Max HP` beside it, a column `HP` is the maximum too, even where `like` or shorthand has another."""
    for key, cell in list(draft.cells.items()):
        most = draft.record.fields[key].out_of if key in draft.record.fields else None
        if most and most not in headed and "current" not in fold(cell.column.heading):
            draft.give(most, cell)


def _check_is_a_creature(draft: Draft) -> None:
    if not (draft.cells or draft.parts):
        problem = f"It holds only the name {quoted(draft.name)}. If that is a title or a remark, start it with #."
        raise FieldError(problem, (draft.place,))
    if fold(draft.name.rstrip(":")) in FOOTERS:
        problem = f"{quoted(draft.name)} looks like a row of sums. Start it with #, or rename the creature."
        raise FieldError(problem, (draft.place,))


def _check_holds_no_creatures(system: System, sheet: Sheet) -> None:
    fields = {spelling for record in records(system).values() for spelling in record.spellings} - {"notes"}
    for row in sheet.above[:ROWS_TO_SEARCH]:
        if sum(fold(cell) in fields for cell in row.cells) > 1:
            problem = "This looks like a header, but has no column 'name'. To skip a sheet, start its name with #."
            raise FieldError(problem, (row.place,))
