"""XLSX and ODS workbooks as worksheets of text.

Calamine reads every cell, but silently differs from what a workbook shows in a few ways, which are mended first:

- A formula with no saved value is an empty cell, and a number that is shown as +2 is 2.
- In an ODS file it gives no merged cells, drops text that has no type, and takes a drawing's words for the cell's.
"""

import io
import re
import zipfile
import zlib
from collections.abc import Iterator
from functools import reduce
from xml.etree import ElementTree
from xml.parsers import expat

import python_calamine as calamine

from thwack.errors import LimitError
from thwack.roster.sheets.worksheets import Misread, as_error, check_cells, tidied

LARGEST_UNPACKED = 100_000_000

Merge = tuple[int, int, int]
"""The top row, bottom row and column of a merged cell."""

_NO_VALUE = "This formula has no saved value. Open the workbook in a spreadsheet program and save it again."

_ODS = {name: f"urn:oasis:names:tc:opendocument:xmlns:{name}:1.0" for name in ("office", "table", "text", "style")}
_ODS["calcext"] = "urn:org:documentfoundation:names:experimental:calc:xmlns:calcext:1.0"
_OFFICE, _TABLE, _TEXT = (f"{{{_ODS[name]}}}" for name in ("office", "table", "text"))
for _prefix, _space in _ODS.items():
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
    except (zipfile.BadZipFile, zlib.error, ElementTree.ParseError, expat.error, RuntimeError, EOFError, OSError):
        raise ValueError("it is not an XLSX or ODS workbook, or is damaged or locked with a password") from None
    except calamine.CalamineError as error:
        raise ValueError(error) from None


def _sheet_rows(workbook: calamine.CalamineWorkbook, name: str, merged: list[Merge] | None) -> list[list[str]]:
    sheet = workbook.get_sheet_by_name(name, load_merged_cells=merged is None)
    bottom, right = sheet.end or (0, 0)
    check_cells((bottom + 1) * (right + 1))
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
        return as_error(value.value)
    if value == _NO_VALUE:
        return Misread(value)
    if not isinstance(value, str | int | float):
        date = Misread("The spreadsheet has made this a date or time. Format the cell as text and type it again.")
        date.shown = str(value)
        return date
    return tidied(str(int(value) if isinstance(value, float) and value.is_integer() else value))


def _mended(content: bytes) -> tuple[io.BytesIO, dict[str, list[Merge]]]:
    """The workbook, ready for calamine, and for an ODS file each sheet's merged cells."""
    mended, ods_merges = io.BytesIO(), {}
    with zipfile.ZipFile(io.BytesIO(content)) as archive, zipfile.ZipFile(mended, "w") as copy:
        if sum(part.file_size for part in archive.infolist()) > LARGEST_UNPACKED:
            raise LimitError(f"The workbook unpacks to more than the limit of {LARGEST_UNPACKED // 10**6} MB.")
        parts = {name: archive.read(name) for name in archive.namelist()}
        signed = _styles_with_a_plus(ElementTree.fromstring(parts.get("xl/styles.xml", b"<none/>")))
        for name, xml in parts.items():
            if is_worksheet := b"sheetData" in xml:
                _check_xlsx_span(xml)
            if name == "content.xml" or (is_worksheet and (signed or b"f>" in xml)):
                document = ElementTree.fromstring(xml)
                for cell in document.iterfind("{*}sheetData/*/{*}c"):
                    _mend_xlsx_cell(cell, signed)
                for sheet in document.iterfind("office:body/*/table:table", _ODS):
                    ods_merges[sheet.get(f"{_TABLE}name", "")] = list(_mend_ods_sheet(sheet))
                xml = ElementTree.tostring(document, "utf-8")
            copy.writestr(name, xml)
    mended.seek(0)
    return mended, ods_merges


def _check_xlsx_span(xml: bytes) -> None:
    """Calamine lays out every cell up to the farthest that is filled, and its own limit allows gigabytes."""
    row = column = height = width = 0

    def count(tag: str, attributes: dict[str, str]) -> None:
        nonlocal row, column, height, width
        match tag.rpartition(":")[2]:
            case "row":
                row, column = int(attributes.get("r", row + 1)), 0
            case "c" if address := re.fullmatch(r"([A-Z]{1,9})(\d+)", attributes.get("r", "").upper()):
                row, column = int(address[2]), reduce(lambda n, letter: n * 26 + ord(letter) - ord("@"), address[1], 0)
            case "c":
                column += 1
            case "v" | "is" | "f":
                height, width = max(height, row), max(width, column)
                check_cells(height * width)

    parser = expat.ParserCreate()
    parser.StartElementHandler = count
    parser.Parse(xml, True)


def _styles_with_a_plus(styles: ElementTree.Element) -> set[str]:
    codes = {one.get("numFmtId"): one.get("formatCode", "") for one in styles.iterfind("{*}numFmts/*")}
    each = (codes.get(style.get("numFmtId"), "") for style in styles.iterfind("{*}cellXfs/*"))
    return {str(number) for number, code in enumerate(each) if "+" in code.split("0")[0].split(";")[0]}


def _mend_xlsx_cell(cell: ElementTree.Element, signed_styles: set[str]) -> None:
    value, type = cell.findtext("{*}v"), cell.get("t", "n")
    # For a formula that gives text, an empty value is a real one.
    if cell.find("{*}f") is not None and type != "inlineStr" and (value is None or (not value and type != "str")):
        text = _NO_VALUE
    elif value and type == "n" and cell.get("s") in signed_styles:
        text = f"{float(value):+.15g}"
    else:
        return
    cell[:] = [ElementTree.Element(f"{cell.tag[:-1]}v")]
    cell.attrib["t"], cell[0].text = "str", text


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
            if "".join(cell.itertext()).startswith("+"):
                cell.attrib.pop(f"{_OFFICE}value", None)
            if not any(key.startswith(_OFFICE) and key.endswith("value") for key in cell.attrib):
                if cell.get(f"{_TABLE}formula") and not len(cell):
                    ElementTree.SubElement(cell, f"{_TEXT}p").text = _NO_VALUE
                if not "".join(cell.itertext()).strip():
                    continue
                cell.set(f"{_OFFICE}value-type", "string")
            check_cells(below * (width := max(width, left)))
        top = below
