"""A spreadsheet as a worksheet of text, and reading one from a CSV file."""

import csv
import io
import re
from itertools import islice

from thwack.errors import FieldError, LimitError
from thwack.roster.sheets.columns import header_width

DELIMITERS = ",;\t|"
MOST_CELLS = 5_000_000
ROWS_TO_SEARCH = 100
_ERROR = re.compile(r"#N/A|#[A-Z/0]{3,5}[!?]")


class Misread(str):
    """A cell that the spreadsheet turned into a date, or could not work out. Its text says what to do."""

    shown = ""
    """What it holds, which is good enough for notes."""


def csv_rows(content: bytes) -> list[list[str]]:
    """The rows of a CSV file. Its delimiter is the one that gives the widest header."""
    text = content.decode("utf-8-sig")
    if "\0" in text:
        raise UnicodeError

    text = re.sub(r"^```\w*(?=\r?$)", "", text, flags=re.M)  # It may have been copied with a code fence round it.

    def widest_header(delimiter: str) -> int:
        lines = islice(io.StringIO(text, newline=None), ROWS_TO_SEARCH)
        return max((header_width([cell.strip(' \n"') for cell in line.split(delimiter)]) for line in lines), default=0)

    delimiter = max(DELIMITERS, key=widest_header)
    check_cells(text.count(delimiter) + text.count("\n") + text.count("\r"))
    # Strict reading catches a quote left open, which would swallow rows, but objects to a space after a quote.
    text = re.sub(rf'" +(?=[{delimiter}\r\n]|$)', '"', text)
    rows: list[list[str]] = []
    try:
        for row in csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=True, strict=True):
            rows.append([tidied(cell) for cell in row])
    except csv.Error as error:
        raise FieldError(f"Check its quotation marks: {error}.", (f"row {len(rows) + 1}",)) from None
    return rows


def as_error(shown: str) -> Misread:
    return Misread(f"The cell shows the error {shown}.")


def tidied(cell: str) -> str:
    """Without stray spaces, or the apostrophe that keeps a spreadsheet from reading it as a formula."""
    text = cell.strip().strip("\ufeff\u200b")
    if _ERROR.fullmatch(text):
        return as_error(text)
    return text[1:] if text.startswith(("'=", "'+", "'-", "'@")) else text


def plain_number(cell: str) -> str:
    """`7E+00` as 7, and the 55.00000000000001 of `=50*1.1` as 55. Any other text is left as it is.

    A spreadsheet always gives an exponent its sign. Without one, `1e6` is more likely a slip for `1d6`.
    """
    if not re.fullmatch(r"[-+]?\d{1,20}([.,]\d{10,20}|([.,]\d{1,20})?[Ee][-+]\d{1,2})", cell):
        return cell
    return f"{float(cell.replace(',', '.')):z.9f}".rstrip("0").removesuffix(".")


def check_cells(cells: int) -> None:
    if cells > MOST_CELLS:
        raise LimitError(f"The spreadsheet spans more than the limit of {MOST_CELLS:,} cells. Clear any far-off cell.")
