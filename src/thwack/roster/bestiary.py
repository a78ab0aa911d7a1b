"""Searching a system's ready-made creatures, and finding those that a battle names and its roster lacks."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from fractions import Fraction
from typing import Any

from thwack.engine import Creature, Ratio, System
from thwack.engine.fields.names import fold
from thwack.engine.rules.bestiary import Bestiary, Listing
from thwack.engine.rules.keys import split_sign
from thwack.errors import FieldError, RosterError, inside, nearest, quoted
from thwack.simulation.copies import singular, split_count


def find_monsters(
    bestiary: Bestiary, name: str, types: Sequence[str], challenge: str | None, *, prefer_whole_name: bool = False
) -> list[Listing]:
    """Those with every word of `name` in theirs, by challenge and then by name."""
    index = sorted(bestiary.index(), key=lambda one: (one.challenge, one.name))
    known_types = sorted({one.type for one in index})
    for wanted in types:
        if fold(wanted) not in map(fold, known_types):
            raise RosterError(f"There is no type {quoted(wanted)}. {nearest(wanted, known_types)}")
    lowest, highest = _range(challenge or "..")
    known_words = {word for one in index for word in one.name.split()}
    name = " ".join(singular(word, known_words) for word in name.split())
    named = [one for one in index if prefer_whole_name and fold(one.name) == fold(name)]
    named = named or [one for one in index if all(word in fold(one.name) for word in fold(name).split("_"))]
    if not named:
        raise RosterError(f"No creature's name has {quoted(name)} in it. {nearest(name, bestiary.names())}")
    of_type = [one for one in named if not types or fold(one.type) in map(fold, types)]
    return [one for one in of_type if lowest <= one.challenge <= highest]


def _range(text: str) -> tuple[Fraction, Fraction]:
    low, dots, high = text.replace("-", "..").replace("+", "..").partition("..")
    with inside("cr"):
        lowest, highest = Ratio().parse(low or 0), Ratio().parse((high or 100) if dots else low)
        if lowest > highest:
            raise FieldError(f"{quoted(text)} runs backwards. Put the lower rating first.")
    return lowest, highest


def monsters_table(system: System, names: Iterable[str]) -> dict[str, Any]:
    """A table shaped like a roster file, with these creatures of the bestiary in full."""
    assert system.bestiary
    entries = {name: entry for name in names if (entry := system.bestiary.entry(name))}
    effects = {name: effect for _, needed in entries.values() for name, effect in needed.items()}
    creatures = {name: creature for name, (creature, _) in entries.items()}
    return {"system": system.name, **({"effects": effects} if effects else {}), "creatures": creatures}


def newcomers_named(
    creatures: Iterable[Creature], sides: object, keys: Iterable[object], monsters: Iterable[str]
) -> list[str]:
    """Whoever else these sides name. With no sides, whoever else a key such as `wolf.count` names."""
    own = [name for one in creatures for name in (one.name, one.side) if name]
    parts = {fold(part.strip()) for name in own for part in (name, *name.split(","))}
    if sides is None:
        fields = (split_sign(key)[0].rpartition(".") for key in keys)
        texts = [who for who, _, field in fields if fold(field) == "count" and who and "." not in who]
    else:
        texts = [text for text in _names_in(sides, parts) if fold(text) not in parts]
    known = [*monsters, *own] if texts else []
    names = (singular((split_count(text) or (text,))[0], known) for text in texts)
    return [name for name in names if fold(name) not in parts]


def _names_in(sides: object, own: set[str]) -> Iterator[str]:
    """Whatever is not shaped like sides is passed over, for the lineup to refuse."""
    listed = sides.values() if isinstance(sides, Mapping) else sides if isinstance(sides, list | tuple) else ()
    for side in listed:
        if isinstance(side, str):
            members = side if fold(side) in own else side.split("=", 1)[-1]
            yield from filter(None, map(str.strip, members.split(",")))
        elif isinstance(side, Sequence):
            yield from (name for name in side if isinstance(name, str))
