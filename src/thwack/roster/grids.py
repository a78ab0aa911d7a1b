"""Spreadsheet files as grids of text."""

import csv
import io
import re
from collections.abc import Callable, Iterable, Sequence
from itertools import islice
from typing import TYPE_CHECKING, NamedTuple

from thwack.errors import FieldError, LimitError

if TYPE_CHECKING:
    from python_calamine import CalamineSheet

DELIMITERS = ",;\t|"
MOST_CELLS = 5_000_000
LARGEST_UNPACKED = 100_000_000
ROWS_TO_SEARCH = 100


class Misread(str):
    """A cell that the spreadsheet turned into a date, or could not work out. Its text says what to do."""

    __slots__ = ()


class Grid(NamedTuple):
    sheet: str
    """Empty unless the workbook has several."""
    rows: list[list[str]]


def csv_grid(content: bytes, header_width: Callable[[Sequence[str]], int]) -> Grid:
    """The rows of a CSV file. Its delimiter is the one that gives the widest header."""
    text = content.decode("utf-8-sig")
    if "\0" in text:
        raise UnicodeError

    def widest_header(delimiter: str) -> int:
        lines = islice(io.StringIO(text, newline=None), ROWS_TO_SEARCH)
        return max((header_width([cell.strip(' \n"') for cell in line.split(delimiter)]) for line in lines), default=0)

    delimiter = max(DELIMITERS, key=widest_header)
    if text.count(delimiter) + text.count("\n") + text.count("\r") > MOST_CELLS:
        raise _too_many_cells()
    # Strict reading catches a quote left open, which would swallow rows, but objects to a space after a quote.
    text = re.sub(rf'" +(?=[{delimiter}\r\n]|$)', '"', text)
    rows: list[list[str]] = []
    try:
        for row in csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=True, strict=True):
            rows.append([_text(cell) for cell in row])
    except csv.Error as error:
        raise FieldError(f"Check its quotation marks: {error}.", (f"row {len(rows) + 1}",)) from None
    return Grid("", rows)


def workbook_grids(content: bytes) -> list[Grid]:
    """The rows of each visible sheet of an XLSX workbook, but for those whose name starts with `#`."""
    import python_calamine as calamine

    _check_size(content)
    try:
        workbook = calamine.CalamineWorkbook.from_filelike(io.BytesIO(content))
        names = [
            sheet.name
            for sheet in workbook.sheets_metadata
            if sheet.visible == calamine.SheetVisibleEnum.Visible and not sheet.name.startswith("#")
        ]
        sheets = (workbook.get_sheet_by_name(name, load_merged_cells=True) for name in names)
        return [Grid(sheet.name if len(names) > 1 else "", _sheet_rows(sheet)) for sheet in sheets]
    except calamine.CalamineError as error:
        raise ValueError(error) from None


def _sheet_rows(sheet: "CalamineSheet") -> list[list[str]]:
    from python_calamine import CellError

    def cell(value: object) -> str:
        if isinstance(value, CellError):
            return Misread(f"The cell shows the error {value.value}.")
        if not isinstance(value, str | int | float):
            return Misread("The spreadsheet has made this a date or time. Format the cell as text and type it again.")
        return _text(str(int(value) if isinstance(value, float) and value.is_integer() else value))

    rows = [list(map(cell, row)) for row in sheet.to_python(skip_empty_area=False, preserve_errors=True)]
    # A cell merged downwards is stored once, but is read as belonging to each of its rows.
    merged = [(top, bottom, left) for (top, left), (bottom, _) in sheet.merged_cell_ranges or ()]
    if sum(len(range(top, min(bottom, len(rows)))) for top, bottom, _ in merged) > MOST_CELLS:
        raise _too_many_cells()
    for top, bottom, left in merged:
        for row in rows[top + 1 : bottom + 1]:
            row[left : left + 1] = rows[top][left : left + 1]
    return rows


def _text(cell: str) -> str:
    """Without stray spaces, or the apostrophe that keeps a spreadsheet from reading it as a formula."""
    text = cell.strip().strip("\ufeff\u200b")
    return text[1:] if text.startswith(("'=", "'+", "'-", "'@")) else text


def _check_size(content: bytes) -> None:
    """Refuse a small workbook that would fill memory: the reader lays out every cell up to the farthest in use."""
    import zipfile
    import zlib

    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            if sum(part.file_size for part in archive.infolist()) > LARGEST_UNPACKED:
                raise LimitError(f"The workbook unpacks to more than the limit of {LARGEST_UNPACKED // 10**6} MB.")
            filled = rb"""<(?:\w+:)?c\s[^<>]*?\br=["']([A-Za-z]{1,7})(\d{1,10})["'][^<>]*(?<!/)>"""
            cells = sum(_area(re.findall(filled, archive.read(part))) for part in archive.infolist())
    except (zipfile.BadZipFile, zlib.error, RuntimeError, EOFError, OSError):
        raise ValueError("it is not an XLSX workbook, or is damaged or locked with a password") from None
    if cells > MOST_CELLS:
        raise _too_many_cells()


def _area(addresses: Iterable[tuple[bytes, bytes]]) -> int:
    height = width = 0
    columns = set()
    for letters, row in addresses:
        columns.add(letters.upper())
        height = max(height, int(row))
    for letters in columns:
        width = max(width, sum((letter - ord("@")) * 26**place for place, letter in enumerate(reversed(letters))))
    return height * width


def _too_many_cells() -> LimitError:
    return LimitError(f"The spreadsheet spans more than the limit of {MOST_CELLS:,} cells. Clear any far-off cell.")
