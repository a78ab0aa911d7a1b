"""Spellings that are refused by name, since another program reads them in a way that this notation does not."""

import re

from thwack.dice.cursor import Cursor, Fix, Unreadable
from thwack.dice.limits import LimitCheck
from thwack.dice.tree import Dice, Node, may_be_fraction, walk

UNSUPPORTED_WORD = r"even|odd|ms|sf|mt?|(?:e|r[roa])[hl]"
_UNSUPPORTED = rf"(?P<word>{UNSUPPORTED_WORD})(?![a-z])|(?P<limited>xo?|rr?)[0-9]+[<>=]+[0-9]+|s"
MODIFIER_WORD = re.compile(r"!!|!p|!|k[hl]?|d[hlf]?|p[hl]?|xo?|e|r[ora]?|min?|max?|c[sf]|f")
_NEEDS_NO_NUMBER = r"(?:k[hl]?|d[hlf]?|p[hl]|xo?|r[ora]?|c[sf]|f|s[ad]?)"
# One modifier, or several with no number between them, as in `xkh3`.
_RUN_OF_MODIFIERS = (
    rf"(?!drop)(?:{_NEEDS_NO_NUMBER}*?(?:{_NEEDS_NO_NUMBER}|min?|max?|[ep](?=[0-9<>=])|{UNSUPPORTED_WORD})|[ep])"
    "(?![a-z])"
)
_MOST_LETTERS = 24  # in a run of modifiers; the pattern would be slow on more
_MEANINGS = {
    "even": "Foundry's count of even faces",
    "odd": "Foundry's count of odd faces",
    "ms": "Foundry's margin of success",
    "sf": "Foundry's subtraction of the faces that fail",
    "m": "Roll20's marking of matching dice",
    "mt": "Roll20's count of matching dice",
    "e": "Avrae's explosion of the highest or lowest dice",
    "rr": "Avrae's repeated reroll of the highest or lowest dice",
    "ro": "Avrae's reroll of the highest or lowest dice",
    "ra": "Avrae's added die for the highest or lowest dice",
}

# These patterns are compiled only for a roll that may need them, so that a command starts sooner.
_REPETITION = (
    r"(?:!(?:rr|multiroll) *(?P<after_command>\d+) ++"
    r"|(?P<times>\d+)(?: *(?P<sign>#|x|times|(?:rolls?|sets?) of) *+| ++(?=\d+d)))"
    r"(?=(?:[-+*/\d ,({\[]|[a-z]+\()*(?:\dd|d[\d%f(]))"  # dice come next, or arithmetic that leads to them
)

_PARTIAL_DIE = (
    r"(?:(?P<whole>[0-9]{1,15}) ?)??"
    r"(?:(?P<half>\.50*|\xbd|1[/\u2044]2|(?<![0-9])1 */ *2)"
    r"|\.0*[1-9][0-9]*|[\xbc\xbe\u2153-\u215e]|(?<![0-9])(?P<above>[1-9])/(?P<below>[2-9]))"
    r" ?d(?P<sides>[0-9%f(]|(?![a-z]))"
)


def refuse_unsupported(cursor: Cursor) -> None:
    """Refuse a modifier here that some program has and this notation lacks, by its name."""
    found = re.compile(_UNSUPPORTED).match(cursor.text, cursor.at)
    if not found:
        return
    if word := found["word"]:
        if word[:2] not in ("ro", "ra"):
            raise cursor.error(f"{word} is {_MEANINGS[word.rstrip('hl')]}, which is not supported.")
        if cursor.dialect != "avrae":
            raise cursor.error(f"{word} is {_MEANINGS[word[:2]]}, which is not supported outside the avrae dialect.")
    elif word := found["limited"]:
        # Elsewhere `r1>=4` is a reroll and then a count, but only Foundry has `x`.
        if word[0] == "x" or cursor.dialect == "foundry":
            limited = "explosions" if word[0] == "x" else "rerolls"
            raise cursor.error(
                f"{found[0][:20]} is Foundry's limit on the number of {limited}, which is not supported.",
                note="" if cursor.dialect == "foundry" else "Use * to multiply, or cs to count dice.",
            )
    elif sort := re.match(r"s(?:a|d(?![hl\d]))?(?![a-z\d])|s[ad]?(?=[kd][hl\d])", cursor.text[cursor.at :]):
        # Without the sort between them, `!` and `>4` would run together as one modifier.
        stop = cursor.at + sort.end()
        fixes = [] if cursor.text[stop : stop + 1] in ("<", ">", "=", "!") else [Fix(cursor.at, stop, "")]
        raise cursor.error(f"{sort[0]} sorts the dice, which is not supported and does not change the total.", *fixes)


def _is_plain(cursor: Cursor) -> bool:
    """Whether what comes next is ordinary dice, or a number that ends its term."""
    return cursor.text[cursor.at :].lstrip("0123456789")[:1] in ("d", "", "+", "-", ")")


def refuse_repetition(cursor: Cursor) -> None:
    """Refuse `6#4d6` and the other ways in which chat bots are asked for several rolls."""
    if not _is_plain(cursor) and (asked := re.compile(_REPETITION).match(cursor.text, cursor.at)):
        note = "To multiply one roll, use *." if asked["sign"] in ("x", "times") else ""
        raise repetition(cursor, *asked.span(), asked["times"] or asked["after_command"], note)


def repetition(cursor: Cursor, start: int, stop: int, times: str, note: str = "") -> Unreadable:
    """The error for a stretch of text that asks for the roll several times."""
    once = Fix(start, stop, "", f"to roll with --times {times[:20]}")
    return cursor.error("this asks for several rolls, and an expression is one.", once, at=start, note=note)


def is_one_die(node: Node) -> bool:
    """Whether testing each of its dice, with the arithmetic, is the same as testing its total."""
    dice = [part for part in walk(node) if isinstance(part, Dice)]
    return len(dice) <= 1 and all(one == Dice(1, one.sides) for one in dice)


def advice_on_chat_text(rest: str) -> str:
    """What to write for text that only means something inside another program. Empty if it is not such text."""
    if re.match(r"[@?]\{|@\w", rest):
        return "this stands for a value from a character sheet or a prompt. Write the number itself."
    if rest.startswith("&{"):
        return "this is an option of Roll20's, and does not change the total. Leave it out."
    if re.match(r"!(rrr?|multiroll|iterroll)[ \d]", rest):
        return "give the dice alone, and ask for several rolls with --times."
    if command := re.match(r"[/!][a-z]+ ", rest):
        return f"{command[0].strip()[:20]!r} is a chat command that is not a roll. Give the dice alone."
    return ""


def refuse_partial_die(cursor: Cursor) -> None:
    """Refuse `1/2d6`, `2.5d6` or `5½d6` at this position."""
    found = not _is_plain(cursor) and re.compile(_PARTIAL_DIE).match(cursor.text, cursor.at)
    if not found or (found["above"] and int(found["above"]) % int(found["below"]) == 0):
        return
    fixes = _half_die(cursor, found.start("sides") - 1, int(found["whole"] or 0)) if found["half"] else []
    note = "To divide by dice, put them in brackets." if "/" in found[0] else ""
    raise cursor.error("dice come in whole numbers, and half a d6 is a d3.", *fixes, note=note)


def refuse_fractional_size(cursor: Cursor, size: Node, start: int) -> None:
    """Refuse a computed count or number of sides, just read, where programs differ on how to round it."""
    if not may_be_fraction(size):
        return
    low, high = LimitCheck(size).span(size)
    if low % 1 if low == high else cursor.dialect in ("roll20", "foundry"):
        problem = "this can be a fraction, and dice and their sides come in whole numbers."
        raise cursor.error(problem, at=start, note="Round it, as in (floor(1d6/2))d6. Half a d6 is a d3.")


def _half_die(cursor: Cursor, letter: int, whole: int) -> list[Fix]:
    """The fix for `whole` and a half dice whose `d` is at `letter`, if they are plain d6s in a sum."""
    die = re.match(r"d6?(?![\w%!<>=(]| *[*/\[])", cursor.text[letter:])
    before = cursor.text[cursor.start : cursor.at].rstrip()
    if not die or before.endswith(("*", "/")) or (re.fullmatch("[0-9]+-", before) and not whole):  # as in 2-1/2d6
        return []
    dice = f"{whole}d6+1d3" if whole else "1d3"
    return [
        Fix(cursor.at, letter + die.end(), f"({dice})" if whole and before.endswith("-") else dice, "for a half die")
    ]


def starts_other_word(cursor: Cursor) -> bool:
    """Whether the letters here spell something else, though they start like modifiers: `dex`, `keep`, `fire`."""
    letters = cursor.text[cursor.at : cursor.at + _MOST_LETTERS]
    return not re.match(_RUN_OF_MODIFIERS, letters)


def is_like_modifier(word: str) -> bool:
    if re.fullmatch(rf"(?:{UNSUPPORTED_WORD}|s[ad]?)[0-9<>=]+|ms|sf|mt|even|odd", word):
        return True
    start = MODIFIER_WORD.match(word)
    return start is not None and (start[0] == word or not word[0].isalpha() or bool(re.search("[0-9]", word)))
