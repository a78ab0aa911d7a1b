"""The game's fixed words and its amounts, such as `17 (2d10 + 6) piercing damage`, with patterns that match them."""

import re
from collections.abc import Iterable
from difflib import get_close_matches
from typing import NamedTuple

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


DICE = r"\d{1,3} ?d ?[1-9]\d{0,2}(?: ?[-+] ?(?:\d{1,3}d[1-9]\d{0,2}|\d{1,3})){0,3}"
AMOUNT = rf"(?:\d{{1,4}} \((?:{DICE}(?: \d{{1,2}})?|\d{{1,3}}(?: ?[-+] ?\d{{1,2}})?)\)|\({DICE}\)|{DICE}|\d{{1,4}})"
DAMAGE = rf"{AMOUNT}(?: (?:points of )?(?:magical |nonmagical )?{DAMAGE_TYPE}(?: damage)?| damage)"


class Amount(NamedTuple):
    formula: str
    agrees: bool
    """Whether the average that is printed beside the dice, if any, is theirs."""


def read_amount(text: str) -> Amount:
    """The first amount in the text."""
    average, _, dice = re.findall(AMOUNT, text)[0].rstrip(")").rpartition("(")
    if not average:
        return Amount(tidy_dice(dice), True)
    if "d" not in dice:
        return Amount(str(int(average)), True)
    # Copying often loses the sign of the modifier, and the average says which it was.
    readings = [tidy_dice(re.sub(r"(?<=\d) (?=\d)", sign, dice)) for sign in "+-"]
    agreeing = [formula for formula in readings if average_agrees(int(average), formula)]
    return Amount((agreeing or readings)[0], bool(agreeing))


def tidy_dice(text: str) -> str:
    return text.replace(" ", "")


def average_agrees(printed: int, formula: str) -> bool:
    """Books round either way, and never print less than 1."""
    terms = re.findall(r"(-?)(\d+)(?:d(\d+))?", formula)
    mean = sum(int(sign + count) * ((int(sides) + 1) / 2 if sides else 1) for sign, count, sides in terms)
    return abs(printed - mean) < 1 or (printed == 1 and mean < 1)
