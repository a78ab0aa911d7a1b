"""A position in the text of an expression, and errors that point at it. Each fix is read back before it is offered."""

import re
from collections.abc import Callable
from itertools import groupby
from typing import NamedTuple

from thwack.dice.limits import MAX_DIGITS
from thwack.display.text import plain
from thwack.errors import LimitError, NotationError, ThwackError

_SHOWN = 35  # characters either side of a fault
_LONGEST_OFFER = 200
_MOST_OFFERS = 4
_MOST_TRIES = 60  # each is a whole parse, and every ambiguous spelling doubles them

# Each character becomes exactly one, so a column in the tidied text is a column in the original.
_SPACES = dict.fromkeys(map(ord, "\t\n\r\f\xa0\u2002\u2003\u2007\u2009\u200a\u200b\u202f\u3000\ufeff"), " ")
_TIDY = _SPACES | str.maketrans(
    "ABCDEFGHIJKLMNOPQRSTUVWXYZ\u2212\u2010\u2011\u2012\u2013\u2014\xd7\xf7", "abcdefghijklmnopqrstuvwxyz------*/"
)
_DIGITS = re.compile("[0-9]*")


class Fix(NamedTuple):
    """New text for one stretch of an expression. `purpose` tells it from the other readings."""

    start: int
    stop: int
    new: str
    purpose: str = ""

    def applied(self, text: str) -> str:
        return text[: self.start] + self.new + text[self.stop :]


class Unreadable(Exception):
    """The first fault in `text`. `with_advice` turns it into the error that a user sees."""

    def __init__(
        self, text: str, at: int, problem: str, fixes: tuple[Fix, ...], note: str, kind: type[ThwackError]
    ) -> None:
        self.text, self.at, self.problem, self.fixes, self.note, self.kind = text, at, problem, fixes, note, kind


def with_advice(fault: Unreadable, read: Callable[[str], object]) -> ThwackError:
    """The error for `fault`. It quotes only whole expressions that `read` accepts."""
    message = " ".join(filter(None, (fault.problem, _advice(fault, read), fault.note)))
    before, after = fault.text[: fault.at], fault.text[fault.at :]
    before = plain(before if len(before) <= _SHOWN else "..." + before[-_SHOWN:])
    after = plain(after if len(after) <= _SHOWN else after[:_SHOWN] + "...")
    return fault.kind(f"Column {fault.at + 1}: {message}\n  {before}{after}\n  {' ' * len(before)}^")


def _advice(fault: Unreadable, read: Callable[[str], object]) -> str:
    """Each way to fix this fault and all that follow it, with one reading for faults that are alike."""
    offers: list[tuple[str, str]] = []
    waiting: list[tuple[Unreadable, Fix, tuple[str, ...]]] = [(fault, fix, ()) for fix in fault.fixes]
    for _ in range(_MOST_TRIES):
        if not waiting:
            break
        later, fix, purposes = waiting.pop(0)
        text = fix.applied(later.text)
        purposes = purposes if fix.purpose in ("", *purposes) else (*purposes, fix.purpose)
        try:
            read(text)
            offers.append((repr(" ".join(text.translate(_SPACES).split())), " and ".join(purposes)))
        except Unreadable as next_fault:
            alike = [one for one in next_fault.fixes if one.purpose in purposes]
            waiting[:0] = [(next_fault, one, purposes) for one in alike or next_fault.fixes]
        except ThwackError:
            continue
    is_short = len(offers) <= _MOST_OFFERS and all(len(text) <= _LONGEST_OFFER for text, _ in offers)
    if offers and is_short and not waiting:
        return _choices("Write", list(dict.fromkeys(offers)))
    # Too long to quote, or with a fault further on that has no fix: say what to change here.
    changes = [(plain(fix.new.strip()), fix.purpose) for fix in fault.fixes if fix.purpose and fix.new.strip()]
    return _choices("Here, put", changes) if changes and all(len(new) <= _SHOWN for new, _ in changes) else ""


def _choices(opening: str, choices: list[tuple[str, str]]) -> str:
    phrases = [
        f"{' or '.join(text for text, _ in alike)} {purpose}".rstrip()
        for purpose, alike in groupby(choices, key=lambda choice: choice[1])
    ]
    return f"{opening} {', or '.join(phrases)}."


class Cursor:
    def __init__(self, original: str, dialect: str | None) -> None:
        self.original = original
        self.text = original.translate(_TIDY)
        self.dialect = dialect
        self.at = 0
        self.start = 0  # of the roll itself, after any chat command
        self.pool_ends: list[int] = []  # where each set of dice, or group, read so far ended

    def peek(self, ahead: int = 0) -> str:
        """One character, or nothing past the end."""
        at = self.at + ahead
        return self.text[at : at + 1]

    def take(self, word: str) -> bool:
        found = self.text.startswith(word, self.at)
        if found:
            self.at += len(word)
        return found

    def match(self, pattern: re.Pattern[str]) -> str:
        """Take and give the text that `pattern` matches here, if any."""
        found = pattern.match(self.text, self.at)
        if found is None:
            return ""
        self.at = found.end()
        return found[0]

    def skip_spaces(self) -> str:
        """Move to the next character that is not a space, and give it."""
        while (character := self.text[self.at : self.at + 1]) == " ":
            self.at += 1
        return character

    def number(self) -> int | None:
        digits = self.match(_DIGITS)
        if len(digits) > MAX_DIGITS:
            raise self.error(
                f"a number may have {MAX_DIGITS} digits at most.", at=self.at - len(digits), kind=LimitError
            )
        return int(digits) if digits else None

    def follows_pool(self, at: int) -> bool:
        return self.pool_ends[-1:] == [at]

    def gap(self) -> int:
        """Where the spaces just before this position start."""
        return len(self.text[: self.at].rstrip())

    def error(
        self,
        problem: str,
        *fixes: Fix,
        at: int | None = None,
        note: str = "",
        kind: type[ThwackError] = NotationError,
    ) -> Unreadable:
        return Unreadable(self.original, self.at if at is None else at, problem, fixes, note, kind)
