"""Lists of creatures, and several of one, written and named alike in tracked and simulated fights."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import count, filterfalse

from thwack.engine import Creature
from thwack.engine.fields.names import fold, named_in_part

_NUMBER_WORDS = ("one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven", "twelve")
NUMBERS = {"a": 1, "an": 1} | {word: number for number, word in enumerate(_NUMBER_WORDS, 1)}
PLURALS = (("s", ""), ("es", ""), ("ies", "y"), ("ves", "f"), ("ves", "fe"), ("men", "man"), ("i", "us"), ("ae", "a"))
"""Each ending, and what it stands for."""


def read_members(side: str | Sequence[str], creatures: Mapping[str, Creature], least: int = 0) -> list[tuple[str, int]]:
    """Each creature's name and number of copies in `knight,trooper*3,foes`, or in a list of such names.

    One that is named with no number has its `count`, but at `least` so many.
    """
    known = {fold(name): name for name in creatures}
    members = []
    for text in _split_names(side, known) if isinstance(side, str) else side:
        if fold(text) in known:
            members.append((known[fold(text)], max(creatures[known[fold(text)]].common.count, least)))
        elif on_side := [
            (name, one.common.count) for name, one in creatures.items() if one.side and fold(one.side) == fold(text)
        ]:
            members += on_side
        else:
            name, copies = split_count(text) or (text, None)
            one = named_in_part(creatures, name := singular(name, creatures), "There is no creature")
            usual = 1 if fold(name) in known else max(one.common.count, least)  # Part of a name is as good as all.
            members.append((one.name, usual if copies is None else copies))
    return members


def _split_names(text: str, known: Mapping[str, str]) -> list[str]:
    """Split at commas, but not at those within a name such as `Ash Drake, Young`. The longest name wins."""

    def is_known(name: str) -> bool:
        return fold(name) in known or fold((split_count(name) or ("",))[0]) in known

    parts, names, start = text.split(","), [], 0
    most_parts = 1 + max((name.count(",") for name in known), default=0)
    while start < len(parts):
        ends = range(min(start + most_parts, len(parts)), start + 1, -1)
        end = next((end for end in ends if is_known(",".join(parts[start:end]).strip())), start + 1)
        names.append(",".join(parts[start:end]).strip())
        start = end
    return [name for name in names if name] or [text]


def split_count(text: object) -> tuple[str, int] | None:
    """The name and the number in `trooper x6`, `trooper*6`, `6 troopers`, `six troopers` or `6 × trooper`."""
    for pattern in (r"(?P<name>.*?\S)(\s?[×*:]| [xX])\s?(?P<n>\d{1,30})", r"(?P<n>\d{1,30})( ?[×*xX])? (?P<name>\S.*)"):
        if counted := re.fullmatch(pattern, str(text)[:500]):
            return counted["name"], int(counted["n"])
    first, _, name = str(text).partition(" ")
    return (name.strip(), NUMBERS[first.lower()]) if name.strip() and first.lower() in NUMBERS else None


def singular(name: str, known: Iterable[str]) -> str:
    """The known name of which this is the plural, as `dire wolves` and `swarms of rats` are. Otherwise, itself."""
    names, words = {fold(one): one for one in known}, fold(name).split("_")
    if fold(name) in names:
        return name
    guesses = (
        "_".join([*words[:place], word.removesuffix(plural) + ending, *words[place + 1 :]])
        for place, word in enumerate(words)
        for plural, ending in PLURALS
        if word.endswith(plural)
    )
    return next((names[guess] for guess in guesses if guess in names), name)


def numbered(name: str, is_taken: Callable[[str], object], first: int = 1) -> Iterator[str]:
    """Names for copies, passing over those that are taken."""
    return filterfalse(is_taken, (f"{name}-{number}" for number in count(first)))


def original_name(copy: str) -> str:
    """`trooper` for `trooper-2`."""
    return re.sub(r"-\d+$", "", copy)
