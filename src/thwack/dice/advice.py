"""Text that is not notation, and what to write in its place.

Some spellings are refused by name, since another program reads them in its own way. Other text is a comment only if
no part of a roll could be in it. The error offers what was meant, such as `4d6dl1` for `4d6 drop lowest`, unless the
phrase could mean something else.
"""

import re
from unicodedata import category

from thwack.dice.cursor import Cursor, Fix, Unreadable
from thwack.dice.limits import LimitCheck
from thwack.dice.tree import Dice, Group, Node, may_be_fraction, walk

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

# What may open a comment, and the words that could be part of a roll
_OPENING = r"""[^\W\d]|["'\u2018\u201c\u2600-\u26ff\U0001f300-\U0001faff]|\([^\d]+\)|\d+(st|nd|rd|th)\b"""
_NUMBER_WORDS = ("one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven", "twelve")
_NUMBER = rf"(?:[0-9]{{1,15}}|{'|'.join(_NUMBER_WORDS)})"
_ADVANTAGE = r"(?:dis)?adv(?:antage)?|dis"
_ARITHMETIC = (
    "plus|minus|times|x|add(?:ed|ing|s)?|subtract(?:ed|ing|s)?|multipl(?:y|ied)|divided?|modulo|percent|per"
    "|half|halved?|quartered|doubled?|tripled?|quadrupled?|twice|thrice|squared|cubed"
    "|rounded|rounding|round (?:up|down|off)"
)
_MODIFIERS = (
    "keep(?:ing|s)?|kept|drop(?:ped|ping|s)?|discard(?:ed|ing|s)?|ignor(?:e|ing) (?:the )?(?:low|high)"
    "|highest|lowest|higher|lower|best|worst|largest|smallest|middle|median|average"
    "|re-?roll(?:ed|ing|s)?|explod(?:e[ds]?|ing)|acing|open[- ]ended|compound(?:ed|ing)|penetrating"
    "|min|max|maxed|minimum|maximum|m(?:in|ax)imi[sz]ed?|capped|at (?:least|most)|successes|failures"
    "|(?:keep|drop|take)-?(?:high|low)(?:est)?|take (?:the )?(?:high|low)|[kd][hl]|xo|r[or]|c[sf]|eadv"
)
_MORE_DICE = (
    rf"repeat(?:ed)?|(?:roll(?:ed)?|and) again|df|(?:and|with) (?:[a-z]+ ){{1,2}}(?:dice|die|d)|{_NUMBER} (?:dice|die)"
    rf"|[a-z]*-?sided|ones|twos|sixes|tens|(?:and|or|less|by|over|than|of) (?:{_NUMBER}|twenty|a hundred)"
)
# These join or qualify only straight after the roll: `2d6 and strength`, but `1d8 sword and board`.
_FIRST_WORDS = (
    "and|or|then|less|over|under|above|below|by|mod|div|equals?|greater|count(?:ing)?|sum|top|bottom"
    rf"|floor|ceil|abs|exp|aces?|remove|dice$|{_NUMBER}$"
)
# A hyphen or an apostrophe makes a longer word, such as `half-orc`.
_WORD = r"(?<![^\W\d])(?<![^\W\d][-'\u2019])(?:{})(?![^\W\d]|[-'\u2019][^\W\d])"
# Numbers that name something, and phrases that ask nothing of the roll.
_HARMLESS = r"\b(?:[0-9]+(?:st|nd|rd|th)|(?:ac|dc|level|lvl) ?[0-9]+|tak(?:e|es|ing) advantage of|save for half)\b|\bw/"
_SIGNS = "*^%@{\u2715\u2716\u2795\u2796\u2797"

# Phrases that have a notation
_REPEATED = rf"(?:(?:roll(?:ed)?|repeat(?:ed)?) )?(?P<times>{_NUMBER}) *(?:times|x) *$"
_OPERATORS = {
    "plus|(?:and |then )?add|and": "+",
    "minus|less|(?:and |then )?subtract": "-",
    "times|x|multipl(?:y|ied) by": "*",
    "divided? by": "/",
}
_OPERAND = r"(?=[0-9]*d[0-9%f]|[0-9]+(?![0-9a-z'])|[(\xbd])"
_HIGH, _LOW = "high(?:est|er)?|best|top|largest", "low(?:est|er)?|worst|bottom|smallest"
_SELECTION = (
    r"(?:(?P<keep>keep(?:ing)?|tak(?:e|ing))|(?P<drop>drop(?:ping)?|discard(?:ing)?))? ?(?:the )?"
    rf"(?P<before>{_NUMBER})? ?(?:(?P<high>{_HIGH})|(?P<low>{_LOW}))?(?: ?(?P<after>{_NUMBER}))??(?: die| dice)?"
)
_PHRASE_END = rf"(?= *$| *[-+*/#]| +(?:plus|minus|times|and add|{_NUMBER} times)\b)"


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
        raise _repetition(cursor, *asked.span(), asked["times"] or asked["after_command"], note)


def _repetition(cursor: Cursor, start: int, stop: int, times: str, note: str = "") -> Unreadable:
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


def read_comment(cursor: Cursor, root: Node, allowed: bool) -> str:
    """The comment that starts here, after the roll `root`."""
    if cursor.peek() == "#":
        if cursor.gap() == cursor.at and re.match(r"#(?:\(*[0-9]*d[0-9%]|[0-9]+ *$)", cursor.text[cursor.at :]):
            raise cursor.error("what follows # would be only a comment. For several rolls, use --times.")
        comment = cursor.original[cursor.at + 1 :].strip()
    else:
        _refuse_roll_parts(cursor, root, "For a comment, put # before the words." if allowed else "")
        comment = cursor.original[cursor.at :].strip()
    if comment and not allowed:
        label = Fix(cursor.gap(), len(cursor.text), f"[{comment}]", "to make it a label")
        raise cursor.error(f"{comment[:20]!r} is not dice, and a formula has no comment.", label)
    return comment


def _refuse_roll_parts(cursor: Cursor, root: Node, note: str) -> None:
    at, rest = cursor.at, cursor.text[cursor.at :]
    if cursor.gap() < at and (repeated := re.match(_REPEATED, rest)):
        raise _repetition(cursor, cursor.gap(), len(cursor.text), str(_number_of(repeated["times"])))
    if cursor.text[at - 1] not in " ]" or not re.match(_OPENING, rest) or is_like_modifier(rest.split(" ")[0]):
        raise unexpected(cursor, "Put an operator before more dice.", note)
    words = rest.partition("#")[0].rstrip()
    if "[[" in words:
        raise cursor.error("this is a second roll. Roll it by itself.", at=at + words.index("[["), note=note)
    if not cursor.pool_ends and re.search(r"\b(?:dice|die|dee|fudge|fate)\b", words):
        raise cursor.error("these dice would be only a comment. Write them as in 3d6 or 4dF.", note=note)
    if part := _first_roll_part(words, has_advantage=_advantage_rolled(root)):
        start, stop = (at + offset for offset in part)
        raise cursor.error(
            f"{cursor.original[start:stop][:20]!r} could be part of the roll, and would be lost in a comment.",
            *(_advantage_fixes(cursor, start) or _phrase_fixes(cursor, start)),
            at=start,
            note=note,
        )


def _advantage_rolled(root: Node) -> str:
    """A pattern for the words that only repeat what the roll does, as in `2d20kh1 adv`."""
    for node in walk(root):
        if isinstance(node, Group) or (isinstance(node, Dice) and (node.amount == 2 or node.sides == 20)):
            for action, picks, _ in node.modifiers:
                if action in ("keep", "drop") and picks[0].by_rank:
                    keeps_highest = (action == "keep") == (picks[0].test == "highest")
                    return "adv(?:antage)?" if keeps_highest else "dis(?:adv(?:antage)?)?"
    return ""


def _first_roll_part(words: str, *, has_advantage: str = "") -> tuple[int, int] | None:
    """Where the first such part of lower-case `words` lies. `has_advantage` matches words that the roll honours."""
    for harmless in filter(None, (_HARMLESS, has_advantage and _WORD.format(has_advantage))):
        words = re.sub(harmless, lambda found: "a" * len(found[0]), words)
    patterns = (
        _WORD.format("|".join((_ARITHMETIC, _MODIFIERS, _MORE_DICE, _ADVANTAGE))),
        r"^[(\"']?" + _WORD.format(_FIRST_WORDS),
        r"(?<![^\W\d])[-/]|[-/](?![^\W\d])|(?<![^ ])!",  # but not `half-orc`, `fire/cold` or `Smite!`
        r"(?<![^\W\d])[^\W\d]*\d\w*",
    )
    spans = [found.span() for pattern in patterns if (found := re.search(pattern, words))]
    spans += [(at, at + 1) for at, sign in enumerate(words) if sign in _SIGNS or category(sign) in ("Sm", "No")]
    return min(spans, key=lambda span: (span[0], -span[1]), default=None)


def unexpected(cursor: Cursor, expected: str, comment_note: str = "") -> Unreadable:
    """`expected` says what could have come here, for when nothing more helpful is known."""
    at, gap, rest = cursor.at, cursor.gap(), cursor.text[cursor.at :]
    word = re.split(r"(?<=.)[ +\-*/,)}\[]", rest)[0]
    shown = repr(cursor.original[at : at + len(word)][:20])
    if rest[0] in ")}]":
        return cursor.error(f"this {rest[0]} has no opening bracket to match. Remove it or add one.")
    if foreign := rest[0] in "@?&" and advice_on_chat_text(rest):
        return cursor.error(foreign)
    if rest[0] in "%^":
        return cursor.error("remainders, percentages and powers are not supported.")
    if re.match(r"x *[0-9(]", rest) and not re.match("x[0-9]+[<>=]", rest):
        return cursor.error(
            "* multiplies, and x does not.", *_phrase_fixes(cursor, at), note="For several rolls, use --times."
        )
    if gap < at and rest[0].isdigit() and re.search(r"[a-z!]$(?<!df)", cursor.text[:gap]) and "d" not in word:
        return cursor.error("dice and their modifiers have no space inside.", Fix(gap, at, ""))
    if gap < at and re.match(r"d[0-9%]", rest) and not cursor.follows_pool(gap):
        return cursor.error(f"{shown} stands alone.", Fix(gap, at, "", "for that many dice"))
    if re.match(r"\[\[|\(|[0-9]|d[0-9%]", rest):
        is_operand = gap < at and re.match(r"\[\[|[0-9]+(?:d|(?![\w.]| +[a-z]))", rest)
        fixes = [Fix(gap, at, " + ", "to add it")] if is_operand else []
        return cursor.error("an operator is missing, or a space is out of place.", *fixes, note=comment_note)
    if rest[0].isalpha() or rest[0] == "!":
        return _unexpected_word(cursor, word, shown, comment_note)
    return cursor.error(f"{shown} is not dice notation. {expected}", note=comment_note)


def _unexpected_word(cursor: Cursor, word: str, shown: str, comment_note: str) -> Unreadable:
    at, stop = cursor.at, cursor.at + len(word)
    if fixes := _advantage_fixes(cursor, at) or _phrase_fixes(cursor, at):
        return cursor.error(f"{shown} is not dice notation.", *fixes, note=comment_note)
    refuse_unsupported(cursor)
    if word[0] != "!" and starts_other_word(cursor):
        is_name = re.fullmatch("[a-z]{3,}", word) and not _first_roll_part(word)
        fixes = [Fix(cursor.gap(), stop, f"[{cursor.original[at:stop]}]", "to make it a label")] if is_name else []
        return cursor.error(f"{shown} is not a modifier, such as kh3, ro1 or !.", *fixes, note=comment_note)
    # A floor or cap may be meant for the total, and after ! a further ! or p would make another modifier.
    is_unclear = word[0] == "m" or (word[0] in "!p" and "!" in cursor.text[:at])
    fixes = [] if is_unclear else _on_dice(cursor, cursor.original[at:stop], stop)
    return cursor.error(f"{shown} looks like a modifier, and a modifier touches its dice.", *fixes, note=comment_note)


def _number_of(word: str) -> int:
    return _NUMBER_WORDS.index(word) + 1 if word in _NUMBER_WORDS else int(word)


def _phrase_fixes(cursor: Cursor, at: int) -> list[Fix]:
    """Fixes for the phrase at `at`. The roll ends at the cursor, and any words between become its label."""
    gap, rest = cursor.gap(), cursor.text[at:]
    name = cursor.original[cursor.at : at].strip(" ,()")
    label = f"[{name}]" if name else ""
    if name and re.match(r"[-+*/<>=]", rest):
        return [Fix(gap, at, label + " " * (cursor.text[at - 1] == " "))]
    for words, sign in _OPERATORS.items():
        found = re.match(rf"(?:{words}) *{_OPERAND}", rest)
        # After a sum, `times 2` may be for all of it or for its last term.
        if found and (sign in "+-" or not re.search(r".[-+]", cursor.text[cursor.start : gap])):
            return [Fix(gap, at + found.end(), f"{label} {sign} ")]
    if found := re.match("(?:(?P<halved>halved?)|doubled) *$", rest):
        roll, scale = cursor.original[cursor.start : gap], "/ 2" if found["halved"] else "* 2"
        return [Fix(cursor.start, at + found.end(), f"({roll}{label}) {scale}")]
    return [
        fix
        for modifier, length, purpose in _modifiers(rest)
        for fix in _on_dice(cursor, modifier, at + length, label, purpose)
    ]


def _on_dice(cursor: Cursor, modifier: str, stop: int, label: str = "", purpose: str = "") -> list[Fix]:
    """The fix that puts `modifier` on the dice in place of the words up to `stop`, if it is clear which dice."""
    gap = cursor.gap()
    if not (cursor.follows_pool(gap) or len(cursor.pool_ends) == 1):
        return []
    end = cursor.pool_ends[-1]
    return [Fix(end, stop, modifier + cursor.original[end:gap] + label, purpose)]


def _advantage_fixes(cursor: Cursor, at: int) -> list[Fix]:
    """Fixes for a word at `at` that asks for advantage or disadvantage."""
    asked = re.match(rf"({_ADVANTAGE})\b", cursor.text[at:])
    if not asked:
        return []
    keep, gap, stop = "kh1" if asked[0].startswith("adv") else "kl1", cursor.gap(), at + asked.end()
    before = re.sub(r"(?i)\b(?:with|at|w/) *$", "", cursor.original[gap:at]).rstrip(" ,")
    if before.endswith("(") and cursor.text[stop : stop + 1] == ")":
        before, stop = before[:-1].rstrip(), stop + 1
    roll = cursor.text[:gap]
    if d20 := re.search(r"(?<![\w)\]])([1-3]?)d20((?:(?:r[or]?|min?)[<=]*\d+)*)(?![\w!<>=])", roll):
        amount = d20[1] if d20[1] in ("2", "3") else "2"  # the extra dice are already there
        new = f"{amount}d20{d20[2]}{keep}{cursor.original[d20.end() : gap]}{before}"
        return [Fix(d20.start(), stop, new, "to keep one d20")]
    if re.search(r"d20\w*[kdp]", roll):
        return []  # it already chooses, and the other way
    once = cursor.original[cursor.start : gap]
    return [Fix(cursor.start, stop, f"{{{once}, {once}}}{keep}{before}", "to roll twice and keep one")]


def _modifiers(rest: str) -> list[tuple[str, int, str]]:
    """Each reading of the phrase that starts `rest`: its modifier, the phrase's length, and its purpose."""
    if found := re.match(f"explod(?:es?|ing){_PHRASE_END}", rest):
        return [("!", found.end(), "")]
    if found := re.match(f"re-?roll(?:ing)? (?:1'?s|ones)(?P<once> once)?{_PHRASE_END}", rest):
        until_clear = [] if found["once"] else [("rr1", found.end(), "to reroll until clear")]
        return [("ro1", found.end(), "to reroll once"), *until_clear]
    found = re.match(_SELECTION + _PHRASE_END, rest)
    if not found or (found["before"] and found["after"]):
        return []
    number = found["before"] or found["after"]
    if not (found["high"] or found["low"] or (number and (found["keep"] or found["drop"]))):
        return []
    end = "h" if found["high"] or not (found["low"] or found["drop"]) else "l"
    modifier = f"{'d' if found['drop'] else 'k'}{end}{_number_of(number) if number else 1}"
    return [(modifier, len(found[0].rstrip()), "")]
