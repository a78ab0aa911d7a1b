"""Matching what a character sheet calls something with the library's names."""

from collections.abc import Iterable

from thwack.engine.fields.names import fold
from thwack.errors import FieldError, quoted

MOST_SLIPS = 2
_PUNCTUATION = str.maketrans("/()*,:", "      ", "'\u2019")


def key_of(name: str) -> str:
    return fold(name.translate(_PUNCTUATION))


def has_word(name: str, word: str) -> bool:
    """Whether `Path of the Berserker` has `berserker`."""
    return f"_{key_of(word)}_" in f"_{key_of(name)}_"


def refuse_a_slip(name: str, known: Iterable[str], what: str) -> None:
    """A name that Thwack does not know may be from another book, unless it is very like one that it does."""
    key = key_of(name)
    close = ((_letters_apart(key, key_of(one)), one) for one in known if abs(len(one) - len(key)) <= MOST_SLIPS + 1)
    apart, nearest = min(close, default=(MOST_SLIPS + 1, ""))
    if apart <= MOST_SLIPS:
        raise FieldError(f"There is no {what} {quoted(name)}. Did you mean {nearest!r}?")


def _letters_apart(one: str, other: str) -> int:
    """How many must be added, dropped or changed, or else some number above the most that is a slip."""
    if len({*one} ^ {*other}) > 2 * MOST_SLIPS:
        return MOST_SLIPS + 1
    row = list(range(len(other) + 1))
    for done, letter in enumerate(one, 1):
        above, row = row, [done]
        for place, its in enumerate(other):
            row.append(min(above[place + 1] + 1, row[place] + 1, above[place] + (letter != its)))
    return row[-1]
