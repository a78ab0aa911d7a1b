"""Finding the stat blocks in a page or a book, and cutting each into its header and sections."""

import re
from collections.abc import Iterator
from itertools import pairwise

from thwack.systems._5e.statblocks.entries import (
    Line,
    Section,
    StatBlock,
    clean_lines,
    mend_hyphens,
    split_entries,
    starts_entry,
)
from thwack.systems._5e.statblocks.vocabulary import (
    WORDING,
    cue,
    pattern,
    respelled,
    rewritten,
)

_SECTIONS: dict[str, Section] = {heading: section for section, each in WORDING["sections"].items() for heading in each}
_KIND = pattern(r"(?i)(?:legendary |elite )?$SIZE\b(?! or (?:smaller|larger))[^.:]{3,100}\.?")
_ARMOR_CLASS = re.compile(r"(?:(?i:armou?r ?class)|AC)\b(?:[:.]? ?\d|:?$)")
_HIT_POINTS = re.compile(r"(?:(?i:hit ?points)|HP)\b(?:[:.]? ?\d|:?$)")
_ABILITY_TABLE = pattern(r"(?i)(?:$ABILITY_OR_SAVE|mod|save|ability|score|[-+\d(), :/—])++")
_RATING_AFTER_NAME = re.compile(r" \(?(?:CR|(?i:challenge)) ?(\d{1,2}(?:/\d)?)\)?$")
_PAGE_NUMBER = re.compile(r"(?:- ?)?(?:page |p\. ?)?\d{1,4}(?: ?(?:of|/) ?\d{1,4})?(?: ?-)?", re.I)
_RATING_LINE = re.compile(r"(?:CR|Challenge(?: Rating)?):? \d[^.]{0,60}\.?|\(?(?:[\d,]+ ?XP|XP:? [\d,]+)\)?")


_LABELS = "|".join(f"(?P<{key}>{label})" for key, label in WORDING["labels"].items())
_LABEL = re.compile(rf"(?=[A-Z])(?i:{_LABELS})\b[:.]?")
_ANY_LABEL = re.compile(rf"(?<![\w(])(?<![Pp]assive\s)(?:{_LABEL.pattern}|(?P<abilities>(?=(?:STR|Str|Strength)\b)))")


def find_blocks(text: str) -> Iterator[StatBlock]:
    lines = [part for line in clean_lines(text) for part in _with_breaks_restored(line)]
    filled = [index for index, line in enumerate(lines) if line.text and not _is_beside_name(line.text)]
    starts = list(_starts([lines[index].text for index in filled]))
    spans = [(filled[start - 1] if named else filled[start], named) for start, named in starts]
    for (start, named), (stop, _) in pairwise([*spans, (len(lines), False)]):
        yield _block(lines[start].text if named else "", lines[start].number, lines[start + named : stop])


def _with_breaks_restored(line: Line) -> list[Line]:
    """A block whose line breaks were lost in pasting still shows where they were."""
    pieces = []
    for part in rewritten("glued", line.text).split("\n"):
        is_run_together = " Speed " in part and re.search(r"(?:Armor Class|AC) \d", part)
        pieces += rewritten("run_together", part).split("\n") if is_run_together else [part]
    if len(pieces) == 1:
        return [line._replace(text=pieces[0])]
    return [Line(line.number, piece.strip()) for piece in pieces if piece.strip()]


def _is_beside_name(text: str) -> bool:
    return bool(_PAGE_NUMBER.fullmatch(text)) or text.lower() in ("legacy", "learn more")


def _starts(texts: list[str]) -> Iterator[tuple[int, bool]]:
    """The first line of each block after its name, and whether there is a name before it."""
    free_from = 0
    for index, text in enumerate(texts):
        if index < free_from or not (_ARMOR_CLASS.match(text) or _HIT_POINTS.match(text)):
            continue
        ahead = texts[index : index + 8]
        if not re.search(r"\d", text) and not "".join(ahead[1:2])[:1].isdigit():
            continue
        # Objects within a block, such as webs, have an AC and hit points too, but no speed or abilities.
        like_creature = any(re.search(r"(?:^|\) |\d )(?:speed|str|strength|challenge|cr)\b", t, re.I) for t in ahead)
        kinds = [at for at in range(max(index - 3, free_from), index) if _KIND.fullmatch(texts[at])]
        bare_pair = _ARMOR_CLASS.match(text) and any(map(_HIT_POINTS.match, ahead)) and "," not in text[:8]
        if not (like_creature or kinds or bare_pair) or (not kinds and re.match(r"(?:AC|HP) \d+[,;)]", text)):
            continue
        start = kinds[-1] if kinds else index - (index > free_from + 1 and _reads_as_kind(texts[index - 1]))
        before = texts[start - 1] if start > free_from else ""
        yield start, 0 < len(before) <= 80 and not (before.endswith(".") and len(before.split()) > 4)
        free_from = index + 1
        for label_at in range(index + 1, min(index + 6, len(texts))):
            other_half = _HIT_POINTS if _ARMOR_CLASS.match(text) else _ARMOR_CLASS
            if other_half.match(texts[label_at]) and not any(map(_KIND.fullmatch, texts[index:label_at])):
                free_from = label_at + 1
                break


def _reads_as_kind(text: str) -> bool:
    return bool(re.search(r"\b(?:unaligned|alignment|neutral|good|evil)\)?$", text, re.I)) and "," in text


def _block(name: str, number: int, lines: list[Line]) -> StatBlock:
    rating = _RATING_AFTER_NAME.search(name)
    block = StatBlock(name[: rating.start()] if rating else name, f"line {number}")
    length = _header_length(lines)
    header = [line.text for line in lines[:length] if line.text]
    block.header = ({"cr": rating[1]} if rating else {}) | _split_header(mend_hyphens("\n".join(header)))
    body = lines[length:]
    # Some books print the challenge under the block.
    if "cr" not in block.header and (under := [line for line in body if _RATING_LINE.fullmatch(line.text)][:2]):
        block.header["cr"] = _split_header(" ".join(line.text for line in under)).get("cr", under[0].text)
        body = [line for line in body if line not in under]
    for section, within in _sections(_without_page_furniture(body)):
        loose, entries = split_entries(section, within)
        block.entries += entries
        block.loose_text[section] = f"{block.loose_text.get(section, '')}\n{loose}".strip()
    return block


def _split_header(text: str) -> dict[str, str]:
    """The text after each label. What comes before the first is the `kind`."""
    parts: dict[str, list[str]] = {}
    key, start = "kind", 0
    for label in _ANY_LABEL.finditer(text):
        # "Str +5" among the saving throws is not the table of abilities, nor "AC 15" in a note a second armor class.
        again = label.lastgroup in parts.keys() | {key} and label.lastgroup not in ("immune", "resists")
        if again or (label.lastgroup == "abilities" and key == "saves" and label.start() - start < 3):
            continue
        parts.setdefault(key, []).append(text[start : label.start()])
        key, start = str(label.lastgroup), label.end()
    parts.setdefault(key, []).append(text[start:])
    return {key: "; ".join(" ".join(part.split()) for part in found) for key, found in parts.items()}


def _header_length(lines: list[Line]) -> int:
    labelled = False
    for index, line in enumerate(lines):
        if not line.text or _ABILITY_TABLE.fullmatch(line.text):
            continue
        following = lines[index + 1].text if index + 1 < len(lines) else ""
        label = _LABEL.match(line.text)
        # "Speed Burst. The hare runs" is a trait, where "Languages Common. It cannot speak" is not.
        if label and not re.match(r"(?i:speed|challenge|initiative|hit points?|armor class) [A-Z]\w+\. ", line.text):
            labelled = True
        elif _section(line.text) or (labelled and starts_entry(line, following)):
            return index
    return len(lines)


def _section(text: str) -> Section | None:
    """The section that this line is the heading of. Small capitals often paste as `A ctions`."""
    if len(text) > 40 or not text[:1].isupper():
        return None
    letters = re.sub(r"\(.*|[ :]", "", text.lower())
    return _SECTIONS.get(respelled(letters, _SECTIONS)) if letters.isalpha() else None


def _sections(lines: list[Line]) -> Iterator[tuple[Section, list[Line]]]:
    section: Section = "trait"
    within: list[Line] = []
    for index, line in enumerate(lines):
        if found := _section(line.text):
            yield section, within
            limit = line.text.partition("(")[2].rstrip(")")
            section, within = found, [Line(line.number, f"uses: {limit}."), Line(line.number, "")] * bool(limit)
        elif (line.text.lower() in ("description", "lore", "combat", "tactics") and line.text[0].isupper()) or (
            line.heading and not starts_entry(line, " ".join(after.text for after in lines[index + 1 : index + 3]))
        ):
            break
        else:
            within.append(line)
    yield section, within


def _without_page_furniture(lines: list[Line]) -> list[Line]:
    """Leave out page numbers and running heads, with the empty lines round them, which can fall in mid-sentence."""
    filled = [index for index, line in enumerate(lines) if line.text]
    texts = ["", *(lines[index].text for index in filled), ""]
    dropped = {
        index
        for at, index in enumerate(filled)
        if not (lines[index].heading or lines[index].bold) and _is_furniture(*texts[at : at + 3])
    }
    dropped |= {
        index
        for before, after in pairwise([-1, *filled, len(lines)])
        if before in dropped or after in dropped
        for index in range(before + 1, after)
    }
    return [line for index, line in enumerate(lines) if index not in dropped]


def _is_furniture(before: str, text: str, after: str) -> bool:
    if _PAGE_NUMBER.fullmatch(text):
        is_figure = re.search(r"(?:\bDC|Hit:|Failure:|\btak(?:es?|ing)|\bplus|\+)$", before[-12:])
        if not is_figure or _PAGE_NUMBER.fullmatch(after):
            return True
        return bool(re.match(r"\d", after)) or (not after.startswith("(") and _is_running_head(after))
    if len(text) < 200 and cue("small_print").search(text):
        return True
    if not _is_running_head(text):
        return False
    numbered = re.search(r"^\d{1,4} | \d{1,4}$|^(?i:chapter|appendix) ", text)
    return bool(numbered or text.isupper() or _PAGE_NUMBER.fullmatch(before) or _PAGE_NUMBER.fullmatch(after))


def _is_running_head(text: str) -> bool:
    words = re.findall(r"[^\W\d]{4,}", text[:80])
    titled = bool(words) and all(word[0].isupper() for word in words) and len(text) <= 70
    if (
        not titled
        or re.search(r"[.,;:)]$|\. |\(", text)
        or re.match(r"(?i:at will|cantrips|\d/day|\d\w\w level)", text)
    ):
        return False
    return not (_section(text) or cue("rules_in_heading").search(text) or text[0].islower())
