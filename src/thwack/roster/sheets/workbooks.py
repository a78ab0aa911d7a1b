"""XLSX and ODS workbooks as worksheets of text. Calamine reads every cell."""

import io
import re
import zipfile
import zlib
from collections.abc import Iterator
from xml.etree import ElementTree

import python_calamine as calamine

from thwack.errors import LimitError
from thwack.roster.sheets.worksheets import Misread, check_cells, tidied

LARGEST_UNPACKED = 100_000_000

Merge = tuple[int, int, int]
"""The top row, bottom row and column of a merged cell."""

_NO_VALUE = "This formula has no saved value. Open the workbook in a spreadsheet program and save it again."
# An XLSX formula with no value after it. For one that gives text, an empty value is a real one.
_UNSAVED = re.compile(
    rb"""<((?:\w+:)?)c(?=[\s>])(?=(?:[^<>]*?(\sr=["']\w+["']))?)(?=([^<>]*?\st=["']str)?)[^<>]*(?<!/)>\s*"""
    rb"<\1f\b[^<>]*(?:/>|>[^<]*</\1f>)\s*(?(3)|(?:<\1v\s*/>|<\1v></\1v>)?)\s*</\1c>"
)
_FILLED = re.compile(rb"""[<:]c\s(?:[^<>]*?\s)?r=["']([A-Z]{1,3})(\d{1,10})["'][^<>]*(?<!/)>""")

_ODS = {name: f"urn:oasis:names:tc:opendocument:xmlns:{name}:1.0" for name in ("office", "table", "text", "style")}
_OFFICE, _TABLE, _TEXT = (f"{{{_ODS[name]}}}" for name in ("office", "table", "text"))
for _prefix, _space in {
    **_ODS,
    "calcext": "urn:org:documentfoundation:names:experimental:calc:xmlns:calcext:1.0",
}.items():
    ElementTree.register_namespace(_prefix, _space)  # Calamine knows them by their usual prefixes.


def workbook_worksheets(content: bytes) -> dict[str, list[list[str]]]:
    """The rows of each visible sheet of a workbook, but for those whose name starts with `#`."""
    try:
        mended, ods_merges = _mended(content)
        workbook = calamine.CalamineWorkbook.from_filelike(mended)
        names = [
            sheet.name
            for sheet in workbook.sheets_metadata
            if sheet.visible == calamine.SheetVisibleEnum.Visible and not sheet.name.startswith("#")
        ]
        return {name: _sheet_rows(workbook, name, ods_merges.get(name)) for name in names}
    except (zipfile.BadZipFile, zlib.error, ElementTree.ParseError, RuntimeError, EOFError, OSError):
        raise ValueError("it is not an XLSX or ODS workbook, or is damaged or locked with a password") from None
    except calamine.CalamineError as error:
        raise ValueError(error) from None


def _sheet_rows(workbook: calamine.CalamineWorkbook, name: str, merged: list[Merge] | None) -> list[list[str]]:
    sheet = workbook.get_sheet_by_name(name, load_merged_cells=merged is None)
    check_cells((sheet.total_height + 1) * (sheet.total_width + 1))
    rows = [list(map(_text, row)) for row in sheet.to_python(skip_empty_area=False, preserve_errors=True)]
    if merged is None:
        merged = [(top, bottom, left) for (top, left), (bottom, _) in sheet.merged_cell_ranges]
    # A cell merged downwards is stored once, but is read as belonging to each of its rows.
    check_cells(sum(len(range(top, min(bottom, len(rows)))) for top, bottom, _ in merged))
    for top, bottom, left in merged:
        for cells in rows[top + 1 : bottom + 1]:
            cells[left : left + 1] = rows[top][left : left + 1]
    return rows


def _text(value: object) -> str:
    if isinstance(value, calamine.CellError):
        return Misread(f"The cell shows the error {value.value}.")
    if value == _NO_VALUE:
        return Misread(value)
    if not isinstance(value, str | int | float):
        date = Misread("The spreadsheet has made this a date or time. Format the cell as text and type it again.")
        date.shown = str(value)
        return date
    return tidied(str(int(value) if isinstance(value, float) and value.is_integer() else value))


def _mended(content: bytes) -> tuple[io.BytesIO, dict[str, list[Merge]]]:
    """The workbook, ready for calamine, and for an ODS file each sheet's merged cells, which calamine does not give.

    It takes a formula with no saved value for an empty cell. It also lays out every cell up to the farthest in use,
    and its own limit on those allows gigabytes.
    """
    mended, ods_merges = io.BytesIO(), {}
    with zipfile.ZipFile(io.BytesIO(content)) as archive, zipfile.ZipFile(mended, "w") as copy:
        if sum(part.file_size for part in archive.infolist()) > LARGEST_UNPACKED:
            raise LimitError(f"The workbook unpacks to more than the limit of {LARGEST_UNPACKED // 10**6} MB.")
        for name in dict.fromkeys(archive.namelist()):
            xml = archive.read(name)
            if name.lower() == "content.xml":
                document = ElementTree.fromstring(xml)
                for sheet in document.findall("office:body/*/table:table", _ODS):
                    ods_merges[sheet.get(f"{_TABLE}name", "")] = list(_mend_ods_sheet(sheet))
                xml = ElementTree.tostring(document, "utf-8")
            elif filled := _FILLED.findall(xml):
                last = max((len(letters), letters) for letters, _ in filled)[1]
                width = sum((letter - ord("@")) * 26**place for place, letter in enumerate(reversed(last)))
                check_cells(width * max(int(row) for _, row in filled))
            copy.writestr(name, _UNSAVED.sub(rf'<\1c\2 t="str"><\1v>{_NO_VALUE}</\1v></\1c>'.encode(), xml))
    mended.seek(0)
    return mended, ods_merges


def _mend_ods_sheet(sheet: ElementTree.Element) -> Iterator[Merge]:
    def count(element: ElementTree.Element, what: str) -> int:
        return max(int(element.get(f"{_TABLE}number-{what}", 1)), 1)

    top = width = 0
    for row in sheet.iter(f"{_TABLE}table-row"):
        left, below = 0, top + count(row, "rows-repeated")
        for cell in row:
            if (height := count(cell, "rows-spanned")) > 1:
                yield top, top + height - 1, left
            left += count(cell, "columns-repeated")
            cell[:] = cell.findall(f"{_TEXT}p")  # Drawings and comments only float over it.
            if not any(key.startswith(_OFFICE) and key.endswith("value") for key in cell.attrib):
                if cell.get(f"{_TABLE}formula") and not len(cell):
                    ElementTree.SubElement(cell, f"{_TEXT}p").text = _NO_VALUE
                if not "".join(cell.itertext()).strip():
                    continue
                cell.set(f"{_OFFICE}value-type", "string")  # Scripts often leave it out.
            check_cells(below * (width := max(width, left)))
        top = below
