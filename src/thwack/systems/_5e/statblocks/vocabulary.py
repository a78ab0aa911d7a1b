"""The game's fixed words and its amounts, and the tables of `wording.toml` and `phrases.toml` that use them."""

import re
import tomllib
from collections.abc import Iterable, Iterator
from difflib import get_close_matches
from functools import cache, partial
from pathlib import Path
from typing import Any, NamedTuple

from thwack.systems._5e.conditions import CONDITIONS
from thwack.systems._5e.data import Fields
from thwack.systems._5e.kinds import ABILITY_NAMES, CREATURE_TYPES, DAMAGE_TYPES, SIZES

ABILITIES = tuple(name.lower() for name in ABILITY_NAMES.values())
SAVES = tuple(ABILITY_NAMES)
SENSES = ("blindsight", "truesight")
WORDING, _PHRASES = (
    tomllib.loads(Path(__file__).with_name(f"{name}.toml").read_text("utf-8")) for name in ("wording", "phrases")
)
NUMBERS = ("one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven", "twelve")


def any_of(words: Iterable[str]) -> str:
    return f"(?:{'|'.join(words)})"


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


class Amount(NamedTuple):
    formula: str
    agrees: bool
    """Whether the average that is printed beside the dice, if any, is theirs."""


def read_amount(text: str) -> Amount:
    """The first amount in the text."""
    average, _, dice = pattern("$AMOUNT").findall(text)[0].rstrip(")").rpartition("(")
    if not average:
        return Amount(dice.replace(" ", ""), True)
    if "d" not in dice:
        return Amount(str(int(average)), True)
    # Copying often loses the sign of the modifier, and the average says which it was.
    readings = [re.sub(r"(?<=\d) (?=\d)", sign, dice).replace(" ", "") for sign in "+-"]
    agreeing = [formula for formula in readings if _average_agrees(int(average), formula)]
    return Amount((agreeing or readings)[0], bool(agreeing))


def _average_agrees(printed: int, formula: str) -> bool:
    """Books round either way, and never print less than 1."""
    terms = re.findall(r"(-?)(\d+)(?:d(\d+))?", formula)
    mean = sum(int(sign + count) * ((int(sides) + 1) / 2 if sides else 1) for sign, count, sides in terms)
    return abs(printed - mean) < 1 or (printed == 1 and mean < 1)


def sentences(text: str) -> list[str]:
    return [sentence for part in re.split(r"\.(?: |$)", text) if (sentence := part.strip())]


_WORDS: dict[str, Iterable[str]] = {"ABILITY": ABILITIES, "SAVE": SAVES, "CONDITION": CONDITIONS, "SIZE": SIZES}
_WORDS |= {"DAMAGE_TYPE": DAMAGE_TYPES, "CREATURE_TYPE": CREATURE_TYPES, "SENSE": SENSES}
_WORDS["NUMBER"] = (*NUMBERS, r"\d{1,2}")
_NAMED = {name: any_of(words) for name, words in _WORDS.items()}


def _spelled_out(text: str) -> str:
    """A pattern without its line breaks, and with what each $NAME stands for."""
    return re.sub(r"\$([A-Z_]+)", lambda name: _NAMED[name[1]], re.sub(r"(?:^|\n) {4}", "", text))


for _name, _text in WORDING["patterns"].items():
    _NAMED[_name] = f"(?:{_spelled_out(_text)})"


@cache
def pattern(text: str) -> re.Pattern[str]:
    return re.compile(_spelled_out(text))


@cache
def _words_in(text: str) -> frozenset[str]:
    return frozenset(re.findall(r"(?<!\\)[a-z']+", _spelled_out(text.replace("\n", " "))))


def cue(name: str) -> re.Pattern[str]:
    return pattern(WORDING["cues"][name])


def word_list(name: str) -> frozenset[str]:
    return _words_in(WORDING["words"][name])


def rewritten(what: str, text: str) -> str:
    for says, means in WORDING["rewrites"][what]:
        text = pattern(says).sub(means if isinstance(means, str) else partial(_corrected, means["slip_for"]), text)
    return text


def _corrected(words: str, found: re.Match[str]) -> str:
    return found[1] + respelled(found[2], _words_in(words))


def phrases_at(kind: str, text: str, at: int = 0, *, before: str = r"\Z") -> Iterator[tuple[Fields, re.Match[str]]]:
    """The meaning of each phrase of a kind that starts at a place, and ends where `before` matches."""
    for says, gives in _phrases(kind, before):
        if found := says.match(text, at):
            yield _filled(gives, found), found


def meaning_of(kind: str, text: str) -> Fields | None:
    return next((meaning for meaning, _ in phrases_at(kind, text)), None)


@cache
def _phrases(kind: str, before: str) -> list[tuple[re.Pattern[str], Fields]]:
    return [
        (re.compile(f"(?:{_spelled_out(row['says'])})(?={before})"), {key: row[key] for key in row if key != "says"})
        for row in _PHRASES[kind]
    ]


def _filled(value: Any, found: re.Match[str]) -> Any:
    if isinstance(value, dict):
        return {key: _filled(one, found) for key, one in value.items()}
    if isinstance(value, list):
        return [_filled(one, found) for one in value]
    if not (isinstance(value, str) and "\\" in value):
        return value
    text = re.sub(r"^ and |(?<= ) |(?<=\d) (?=[-+d])|(?<=[-+]) ", "", found.expand(value))
    return int(text) if re.fullmatch(r"-?\d+", text) else text


def name_for(text: str) -> str:
    """A word or two for a clause that is not played."""
    return next((name for name, says in _PHRASES["names"].items() if pattern(says).search(text)), "other effects")
