"""A stat block and its entries, and cutting pasted text into those, where markup and line breaks may mean nothing."""

import html
import re
import unicodedata
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from thwack.errors import LimitError
from thwack.systems._5e.statblocks.vocabulary import cue, rewritten, word_list

MOST_ENTRIES = 100

Section = Literal["trait", "action", "bonus", "reaction", "legendary", "other"]
"""`other` holds lair, mythic and villain actions and the like, which are never played."""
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
_BOLD = "\x01"  # Marks the lines that began in bold. Cleaned text has no control characters of its own.
_WORD = r"[A-ZÀ-Þ][\w'/&,!-]{0,30}"
_SMALL_WORD = r"(?:of|the|and|or|a|an|to|in|on|from|with|for|by|at|into|upon|as|is|o'|&)"
_BARE_LIMIT = r"(?: -)? (?:\d ?/ ?[A-Za-z]{3,9}|Recharge \d(?:-6)?)"
_BRACKETS = rf"(?:\s?\([^()]{{1,120}}\)|\s?\[[^\[\]]{{1,120}}\]|{_BARE_LIMIT}){{0,2}}"
_TITLE = re.compile(
    rf"(?:\d{{1,2}}[.)] )?((?:Variant: )?{_WORD}(?: (?:{_WORD}|{_SMALL_WORD}\b)){{0,7}}{_BRACKETS}) ?([.:!]"
    rf"|(?=\n+[A-Z]|\n*\Z))\s?"
)
_ANY_CASE_TITLE = re.compile(
    rf"(?:\d{{1,2}}[.)] )?((?:\+\d |[^\W\d])[\w'/&,+ -]{{0,50}}?{_BRACKETS}) ?([.:!]|\n|(?= Melee| Ranged))\s?"
)
_ATTACK = re.compile(r"\s{0,3}(?:Melee|Ranged)\s[\w\s]{0,30}?(?i:attack)|\s{0,3}\w{3,12}\sSaving\sThrow:")
_LIMIT = re.compile(r"\((?:recharge|costs|\d ?/ ?day)", re.I)
_SPELL_LIST = re.compile(r"(?:at will|cantrips|\d ?/ ?day|\d\w\w[ -]level)[^:.]{0,40}:[^.]{0,400}$", re.I)


@dataclass(eq=False)
class Entry:
    """One named paragraph. The `title` keeps what follows in brackets, as in `Fire Breath (Recharge 5-6)`."""

    section: Section
    title: str
    text: str

    def __post_init__(self) -> None:
        if self.title.startswith("Variant:"):
            self.section = "other"

    @property
    def name(self) -> str:
        return re.split(r"[(\[]| (?=\d ?/ ?\w|Recharges? (?:\d|after))", self.title)[0].strip(" ,-") or "Unnamed"


@dataclass
class StatBlock:
    name: str
    place: str
    """Where it is in its file, for messages."""
    header: dict[str, str] = field(default_factory=dict)
    """The text after each label, by its key in `wording.toml`, with `kind` and `abilities` besides."""
    entries: list[Entry] = field(default_factory=list)
    loose_text: dict[Section, str] = field(default_factory=dict)
    """What each section says outside any entry, such as how many legendary actions there are."""


def check_entries(number: int) -> None:
    if number > MOST_ENTRIES:
        raise LimitError(f"It has more than the limit of {MOST_ENTRIES} traits and actions.")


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
    text = re.sub(r"&#?\w{1,8};", lambda entity: html.unescape(entity[0]), text)
    text = unicodedata.normalize("NFKC", rewritten("typography", text)).translate(_PLAIN_MARKS)
    text = " ".join((text if text.isprintable() else "".join(filter(str.isprintable, text))).split())
    text = _LINK.sub(lambda link: "" if link[1] else link[2], text).lstrip("> ")
    if _LAYOUT_ONLY.fullmatch(text):
        return Line(number, "")
    heading = text.startswith("#")
    text = re.sub(r"^(?:[-*+] |[•▪●◦·] ?)", "", text.strip("# "))
    is_bold = text.startswith(("**", "__", "*_", "_*"))
    return Line(number, " ".join(rewritten("markup", text).split()), heading, is_bold)


def mend_hyphens(text: str) -> str:
    """Join the words that the end of a line has cut in two."""

    def mended(cut: re.Match[str]) -> str:
        keeps = cut[1].isdigit() or cut[1].lower() in word_list("hyphenated") or not cut[2].islower()
        return f"{cut[1]}{'-' * keeps}{cut[2]}"

    return re.sub(r"\b([A-Za-z]{1,30}|\d{1,4})-(?:\n{1,3}| (?!and |or |to )(?=[a-z]))(\w)", mended, text)


def starts_entry(line: Line, following: str) -> bool:
    text = f"{line.text}\n{following.strip()}"
    title = _title_at(text, 0, bold=line.bold)
    return bool(title and (title[2] or _is_plainly_entry(text, title)))


def split_entries(section: Section, lines: list[Line]) -> tuple[str, list[Entry]]:
    """The text that belongs to no entry, and the entries."""
    text = mend_hyphens("\n".join(_BOLD * line.bold + line.text for line in lines))
    width = max((len(line.text) for line in lines), default=0)
    titles: list[tuple[int, re.Match[str]]] = []
    for start in re.finditer(r"^\x01?(?=.)|(?<=\.) (?=[A-Z])|(?<=[a-z]\.)(?=[A-Z])", text, re.M):
        at_line_start = start.start() == 0 or text[start.start() - 1] == "\n"
        if len(titles) > 2 * MOST_ENTRIES:  # It will be refused.
            break
        if titles and start.end() <= titles[-1][1].end():
            continue
        title = _title_at(text, start.end(), bold=start[0] == _BOLD)
        if title and _is_new_entry(text, start, title, at_line_start, width):
            titles.append((start.start(), title))
    stops = [start for start, _ in titles] + [len(text)]
    loose, entries = [text[: stops[0]]], []
    for (_, title), stop in zip(titles, stops[1:], strict=True):
        own, lore = _without_lore(text[title.end() : stop])
        if own.strip() or title[2]:  # Otherwise it is a heading for what comes after the block.
            entries.append(Entry(section, _unwrapped(title[1]), _unwrapped(own)))
        loose.append(lore)
    return "\n".join(filter(None, map(_unwrapped, loose))), entries


def _title_at(text: str, start: int, *, bold: bool) -> re.Match[str] | None:
    title = _TITLE.match(text, start)
    if not title and (title := _ANY_CASE_TITLE.match(text, start)):
        short = title[1][0].isupper() and len(title[1].partition("(")[0].split()) <= 4
        if not (bold or (short and _is_plainly_entry(text, title))):
            return None
    return (
        None
        if not title or cue("label_within_entry").fullmatch(" ".join(title[1].split()) + (title[2].strip() or ":"))
        else title
    )


def _is_plainly_entry(text: str, title: re.Match[str]) -> bool:
    attack = _ATTACK.match(text, title.end())
    return bool(_LIMIT.search(title[1]) or (attack and (title[1].istitle() or "Saving" not in attack[0])))


def _is_new_entry(text: str, start: re.Match[str], title: re.Match[str], at_line_start: bool, width: int) -> bool:
    before = text[max(start.start() - 450, 0) : start.start()]
    if start[0] == _BOLD or not before.strip():
        return True
    if not at_line_start:
        return title[2] == "." and title.end() < len(text) and not before.endswith("ft.")
    if before.rstrip().endswith((".", "!", '"', ".)")) or before.endswith("\n\n"):
        return True
    if cue("unfinished_line").search(before.rstrip()[-8:]):
        return False
    if before.rstrip().endswith(":"):
        return bool(re.search(r"following|below", before[-120:]))
    # A line that stops well short of the margin ends its paragraph, full stop or not.
    ends_paragraph = width > 110 or len(before[:-1].rpartition("\n")[2]) + len(title[1].split()[0]) < 0.85 * width
    after_spells = bool(_SPELL_LIST.search(before))
    is_title = (ends_paragraph or after_spells) if title[2] else (ends_paragraph and after_spells)
    return is_title or _is_plainly_entry(text, title)


def _without_lore(text: str) -> tuple[str, str]:
    """An entry's own paragraphs, and those after it that have no word of rules in them."""
    paragraphs = text.strip().split("\n\n")
    for index, paragraph in enumerate(paragraphs):
        if index and paragraph and paragraphs[index - 1].endswith(".") and not cue("rules_in_prose").search(paragraph):
            return "\n".join(paragraphs[:index]), "\n".join(paragraphs[index:])
    return text, ""


def _unwrapped(text: str) -> str:
    return " ".join(text.replace(_BOLD, "").split())
