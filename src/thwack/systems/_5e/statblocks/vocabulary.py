"""The game's fixed words, and patterns that match them."""

from collections.abc import Iterable
from difflib import get_close_matches

from thwack.systems._5e.conditions import CONDITIONS as CONDITIONS
from thwack.systems._5e.kinds import ABILITY_NAMES
from thwack.systems._5e.kinds import DAMAGE_TYPES as DAMAGE_TYPES

ABILITIES = tuple(name.lower() for name in ABILITY_NAMES.values())
SAVES = tuple(ABILITY_NAMES)
SIZES = ("tiny", "small", "medium", "large", "huge", "gargantuan")
CREATURE_TYPES = (
    "aberration", "beast", "celestial", "construct", "dragon", "elemental", "fey", "fiend", "giant", "humanoid",
    "monstrosity", "ooze", "plant", "undead",
)  # fmt: skip
SENSES = ("blindsight", "truesight")
NUMBERS = ("one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven", "twelve")


def any_of(words: Iterable[str]) -> str:
    return f"(?:{'|'.join(words)})"


SAVE = any_of(SAVES)
DAMAGE_TYPE = any_of(DAMAGE_TYPES)
CONDITION = any_of(CONDITIONS)
SIZE = any_of(SIZES)
CREATURE_TYPE = any_of(CREATURE_TYPES)
NUMBER = any_of((*NUMBERS, r"\d{1,2}"))


def number(word: str) -> int:
    if word in ("a", "an"):
        return 1
    return NUMBERS.index(word) + 1 if word in NUMBERS else int(word)


def respelled(word: str, words: Iterable[str]) -> str:
    """The one of `words` that this is a slip of the keyboard for, or else the word itself."""
    alike = [known for known in words if known[0] == word[:1] and abs(len(known) - len(word)) <= 2]
    if word in alike:
        return word
    close = [known for known in alike if sorted(known) == sorted(word)] or get_close_matches(word, alike, 2, 0.84)
    return close[0] if len(close) == 1 else word
