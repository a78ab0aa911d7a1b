"""Spellings that are refused by name, since another program reads them in a way that this notation does not."""

import re

from thwack.dice.arithmetic import Value
from thwack.dice.cursor import Cursor, Fix, Unreadable
from thwack.dice.limits import LimitCheck
from thwack.dice.spelling import spell
from thwack.dice.tree import Dice, Labelled, Node, Number, Operations, may_be_fraction, walk

UNSUPPORTED_WORD = r"even|odd|ms|sf|mt?|(?:e|r[roa])[hl]"
_UNSUPPORTED = re.compile(rf"(?P<word>{UNSUPPORTED_WORD})(?![a-z])|(?P<limited>xo?|rr?)[0-9]+[<>=]+[0-9]+|s")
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

_MOST_LISTED = 12  # dice, in a fix that lists each one
_REPETITION = re.compile(
    r"(?:!(?:rr|multiroll) *(?P<after_command>\d+) ++"
    r"|(?P<times>\d+)(?: *(?P<sign>#|x|times|(?:rolls?|sets?) of) *+| ++(?=\d+d)))"
    r"(?=(?:[-+*/\d ,({\[]|[a-z]+\()*(?:\dd|d[\d%f(]))"  # dice come next, or arithmetic that leads to them
)

_PARTIAL_DIE = re.compile(
    r"(?:(?P<whole>[0-9]{1,15}) ?)??"
    r"(?:(?P<half>\.50*|\xbd|1[/\u2044]2|(?<![0-9])1 */ *2)"
    r"|\.0*[1-9][0-9]*|[\xbc\xbe\u2153-\u215e]|(?<![0-9])(?P<above>[1-9])/(?P<below>[2-9]))"
    r" ?d(?P<sides>[0-9%f(]|(?![a-z]))"
)
_HALF_DIE = "for a half die"


def refuse_unsupported(cursor: Cursor) -> None:
    """Refuse a modifier here that some program has and this notation lacks, by its name."""
    found = _UNSUPPORTED.match(cursor.text, cursor.at)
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
    else:
        _refuse_sorting(cursor)


def _refuse_sorting(cursor: Cursor) -> None:
    at = cursor.at
    if sort := re.match(r"s(?:a|d(?![hl\d]))?(?![a-z\d])|s[ad]?(?=[kd][hl\d])", cursor.text[at:]):
        stop = at + sort.end()
        # Without the sort between them, `!` and `>4` would run together as one modifier.
        separates = not cursor.text[at - 1].isdigit() and cursor.text[stop : stop + 1] in ("<", ">", "=", "!")
        fixes = [] if separates else [Fix(at, stop, "")]
        raise cursor.error(f"{sort[0]} sorts the dice, which is not supported and does not change the total.", *fixes)


def refuse_repetition(cursor: Cursor) -> None:
    """Refuse `6#4d6` and the other ways in which chat bots are asked for several rolls."""
    if asked := _REPETITION.match(cursor.text, cursor.at):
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


def one_item_group(cursor: Cursor, item: Node, opening: int) -> Unreadable:
    """The error for a group of one whose suffix, which starts here, Roll20 applies to each die."""
    suffix, fixes, notes = cursor.at, [], []
    counted = re.match(r"(?:cs)?([<>=]=?)(-?\d+)", cursor.text[suffix:])
    if dice := _each_die(item, with_arithmetic=bool(counted)):
        fixes.append(Fix(opening, suffix, "{" + ", ".join(dice) + "}", "for each die"))
    else:
        notes.append(f"For each die, put it on the dice, as in {'4d6cs>=5' if counted else '4d6kh3'}.")
    if counted:
        sign = counted[1][0] + "=" if cursor.dialect == "roll20" and counted[1] != "=" else counted[1]
        test, stop = f"{spell(item, cursor.dialect)} {sign} {counted[2]}", suffix + counted.end()
        is_whole_roll = opening == cursor.start and not cursor.text[stop:].strip()
        fixes.append(Fix(opening, stop, test if is_whole_roll else f"({test})", "for the total"))
    else:
        notes.append("To choose among totals, part them with commas, as in {2d6, 1d12}kh1.")
    problem = "on a group of one, this could apply to each die or to the total."
    return cursor.error(problem, *fixes, note=" ".join(notes))


def _each_die(item: Node, *, with_arithmetic: bool) -> list[str]:
    """`2d6+d8` as d6, d6 and d8; `2d20+5` as d20 + 5 twice. Empty for anything less plain."""
    first, rest = (item.first, item.rest) if isinstance(item, Operations) else (item, ())
    if with_arithmetic and all(isinstance(operand, Number) for _, operand in rest):
        terms, arithmetic = [first], rest
    elif all(sign == "+" for sign, _ in rest):
        terms, arithmetic = [first, *(operand for _, operand in rest)], ()
    else:
        return []
    dice: list[str] = []
    for term in terms:
        match term.node if isinstance(term, Labelled) else term:
            case Dice(int(amount), int(sides), (), None) if len(dice) + amount <= _MOST_LISTED:
                dice += [spell(Operations(Dice(1, sides), arithmetic) if arithmetic else Dice(1, sides))] * amount
            case _:
                return []
    return dice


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
    found = _PARTIAL_DIE.match(cursor.text, cursor.at)
    if not found or (found["above"] and int(found["above"]) % int(found["below"]) == 0):
        return
    start, letter = cursor.at, found.start("sides") - 1
    fixes = _half_die(cursor, start, letter, int(found["whole"] or 0)) if found["half"] else []
    note = "To divide by dice, put them in brackets." if "/" in found[0] else ""
    raise cursor.error("dice come in whole numbers, and half a d6 is a d3.", *fixes, note=note)


def refuse_fractional_size(cursor: Cursor, size: Node, start: int) -> None:
    """Refuse a computed count or number of sides, just read, where programs differ on how to round it."""
    if not may_be_fraction(size):
        return
    low, high = LimitCheck(size).span(size)
    if _is_whole(low) if low == high else cursor.dialect not in ("roll20", "foundry"):
        return
    stop, written = cursor.at, cursor.original[start : cursor.at]
    inner = written if written[0] == "(" else f"({written})"
    is_half = low == high and low > 0 and _is_whole(low * 2)
    raise cursor.error(
        "this can be a fraction, and dice and their sides come in whole numbers.",
        *(_half_die(cursor, start, stop, int(low)) if is_half else []),
        Fix(start, stop, f"(floor{inner})", "to round down"),
        Fix(start, stop, f"(ceil{inner})", "to round up"),
        at=start,
    )


def _is_whole(number: Value) -> bool:
    return number % 1 == 0


def _half_die(cursor: Cursor, start: int, letter: int, whole: int) -> list[Fix]:
    """The fix for `whole` and a half dice whose `d` is at `letter`, if they are plain d6s."""
    die = re.match(r"d6?(?![\w%!<>=(])", cursor.text[letter:])
    if not die:
        return []
    stop = letter + die.end()
    before, after = cursor.text[cursor.start : start].rstrip(), cursor.text[stop:].lstrip()
    if not whole:
        is_hyphenated = re.fullmatch("[0-9]+-", before)  # as in 2-1/2d6, where nothing is subtracted
        return [] if is_hyphenated else [Fix(start, stop, "1d3", _HALF_DIE)]
    is_operand = before.endswith(("-", "*", "/")) or after.startswith(("*", "/", "["))
    return [Fix(start, stop, f"({whole}d6+1d3)" if is_operand else f"{whole}d6+1d3", _HALF_DIE)]
