"""Taking the markup and typography out of pasted text."""

import html
import re
import unicodedata
from typing import NamedTuple

_PLAIN_MARKS = str.maketrans(
    dict.fromkeys("\u2010\u2011\u2012\u2013\u2212", "-")
    | dict.fromkeys("\u2018\u2019\u02bc`", "'")
    | dict.fromkeys("\u201c\u201d", '"')
    | {"\u2044": "/", "\u2015": "\u2014", "\t": " ", "|": " "}
)
_LINE_TAG = re.compile(r"</?(?:p|br|div|h[1-6]|li|tr|table|hr)\b[^<>]{0,300}>", re.I)
_OTHER_TAG = re.compile(r"</?([a-z][a-z0-9]{0,12})\b[^<>]{0,300}>", re.I)
_LINK = re.compile(r"(!?)\[([^\[\]]{0,200})\]\([^()]{0,500}\)")
# Homebrewery's frames and breaks, code fences, and rules across the page or under a table's heading.
_LAYOUT_ONLY = re.compile(r"\{\{[^ ]*|\\(?:page|column)\w*|'''\w*|[-_*=:} ]*")
# What a page has beside its stat blocks: Homebrewery's footers and boxes, and HTML that is not shown.
_BESIDE_BLOCKS = re.compile(
    r"\{\{(?:footnote|pageNumber|artist|watermark|note|descriptive|quote)\b(?:[^{}]|\{\{[^{}]{0,300}+\}\}){0,3000}+\}\}"
    r"|<div class=['\"](?:footnote|pageNumber)[^<>]{0,99}+>[^<>]{0,300}+</div>|<!--[^<>]{0,3000}+>|<style>[^<]{0,9999}+"
)
_BOLD_START = re.compile(r"(?:\*\*|__|\*_|_\*)")
# Where a word is hyphenated in its own right, and not only at the end of a line.
_KEEPS_HYPHEN = ("foot", "feet", "non", "two", "one", "shape", "half", "strength", "will")


class Line(NamedTuple):
    number: int
    text: str
    heading: bool = False
    bold: bool = False


def clean_lines(text: str) -> list[Line]:
    """The lines without their markup. One that held nothing else is empty."""
    text = _BESIDE_BLOCKS.sub(
        lambda box: box[0] if re.search("Hit Points|HP", box[0]) else "\n" * box[0].count("\n"), text
    )
    return [
        _clean_line(number, part)
        for number, line in enumerate(text.splitlines(), 1)
        for part in _LINE_TAG.sub("\n", line).strip("\n").split("\n")
    ]


def clean_text(text: str) -> str:
    return "\n".join(line.text for line in clean_lines(text) if line.text)


def _clean_line(number: int, text: str) -> Line:
    text = _OTHER_TAG.sub(lambda tag: "**" if tag[1].lower() in ("b", "strong") else " " * (tag[1] in "td th"), text)
    text = _plain_letters(re.sub(r"&#?\w{1,8};", lambda entity: html.unescape(entity[0]), text))
    text = _LINK.sub(lambda link: "" if link[1] else link[2], text).lstrip("> ")
    if _LAYOUT_ONLY.fullmatch(text):
        return Line(number, "")
    heading = text.startswith("#")
    text = re.sub(r"^(?:[-*+] |[•▪●◦·] ?)", "", text.strip("# "))
    bold = bool(_BOLD_START.match(text))
    text = re.sub(r"[*_\\]|\}\}|\[\[|\]\]", "", text).replace("::", " ")
    return Line(number, " ".join(text.split()), heading, bold)


def _plain_letters(text: str) -> str:
    if not text.isascii():
        # A PDF often leaves a space after a ligature, and a soft hyphen shows only at the end of a line.
        text = re.sub("([\ufb01\ufb02\ufb03\ufb04]) (?=[a-z])", r"\1", text)
        text = re.sub("(?<!-)\u00ad$", "-", text)
        text = unicodedata.normalize("NFKC", text)
    text = text.translate(_PLAIN_MARKS)
    if not text.isprintable():
        text = "".join(filter(str.isprintable, text))
    return " ".join(text.split())


def mend_hyphens(text: str) -> str:
    """Join the words that the end of a line has cut in two."""

    def mended(cut: re.Match[str]) -> str:
        keeps = cut[1].isdigit() or cut[1].lower() in _KEEPS_HYPHEN or not cut[2].islower()
        return f"{cut[1]}{'-' * keeps}{cut[2]}"

    return re.sub(r"\b([A-Za-z]{1,30}|\d{1,4})-(?:\n{1,3}| (?!and |or |to )(?=[a-z]))(\w)", mended, text)
