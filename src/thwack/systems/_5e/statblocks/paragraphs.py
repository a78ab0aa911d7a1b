"""Cutting a section into its named entries, where line breaks may mean nothing."""

import re

from thwack.systems._5e.statblocks.block import MOST_ENTRIES, Entry, Section
from thwack.systems._5e.statblocks.cleanup import Line, mend_hyphens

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
_PART_OF_ENTRY = re.compile(
    r"(?:hit|miss|hit or miss|trigger|response|fail|(?:\w+ )?(?:failures?|success)(?: or success| by .*)?|at will"
    r"|(?:melee|ranged)(?: or ranged)? (?:weapon|spell) attack|(?:\w+ )?saving throw|dc \d+"
    r"|recharges? (?:\d|after).*|(?:hit )?points?)[.:]"
    r"|(?:cantrips?.*|.* (?:weapon|spell) attack|(?:melee|ranged|weapon|spell)[a-z ]* (?:attack|roll|damage)|throw"
    r"|(?:attack )?roll|legendary action uses"
    r"|\d.{0,3}(?:day|level).*|level \d.*):",
    re.I,
)
_SPELL_LIST = re.compile(r"(?:at will|cantrips|\d ?/ ?day|\d\w\w[ -]level)[^:.]{0,40}:[^.]{0,400}$", re.I)
_ENDS_MID_PHRASE = re.compile(r"(?:\b(?:its|his|her|their|the|an?|of|to|uses?|casts?|with|and|or|is|by|takes?)|\d|,)$")
_RULES_TALK = re.compile(r"\b(?:target|creature|damage|sav(?:e|ing)|DC|action|attack|turn|spell|f(?:ee)?t|hit)|:", re.I)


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
        None if not title or _PART_OF_ENTRY.fullmatch(" ".join(title[1].split()) + (title[2].strip() or ":")) else title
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
    if _ENDS_MID_PHRASE.search(before.rstrip()[-8:]):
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
        if index and paragraph and paragraphs[index - 1].endswith(".") and not _RULES_TALK.search(paragraph):
            return "\n".join(paragraphs[:index]), "\n".join(paragraphs[index:])
    return text, ""


def _unwrapped(text: str) -> str:
    return " ".join(text.replace(_BOLD, "").split())
