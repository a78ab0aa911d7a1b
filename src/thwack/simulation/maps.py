"""A battle's field as a small map, for a terminal."""

import re
import textwrap
from collections.abc import Collection, Iterable, Iterator, Mapping
from string import ascii_lowercase

from thwack.simulation.battle import BattlePlan

Square = tuple[int, ...]

WIDEST = 38
"""In squares, at two letters each. A longer stretch is drawn at a smaller scale."""
MARGIN = 1
MOST_TOLD_APART = 16
FALLEN, SHARED = "_", "*"


def labels_of(plan: BattlePlan) -> dict[str, tuple[int, str]]:
    """Each creature's side, and what the key calls it. In a crowd, copies go by one name."""
    is_a_crowd = len(plan.creatures) > MOST_TOLD_APART
    return {
        one.name: (side, re.sub(r"-\d+$", "", one.name) if is_a_crowd else one.name)
        for one, side in zip(plan.creatures, plan.side_of, strict=True)
    }


def letters_for(labels: Iterable[tuple[int, str]], party: int) -> dict[tuple[int, str], str]:
    """Capitals for the players' side. Each has a letter of its name if one is free."""
    letters: dict[tuple[int, str], str] = {}
    for side, name in dict.fromkeys(labels):
        case = str.upper if side == party else str.lower
        wanted = (case(letter) for letter in name.lower() + ascii_lowercase if letter in ascii_lowercase)
        letters[side, name] = next((letter for letter in wanted if letter not in letters.values()), case("x"))
    return letters


def drawn(plan: BattlePlan, squares: Mapping[str, Square], out: Collection[str], *, with_key: bool) -> Iterator[str]:
    """The part of the field that anyone is in, with its length across the page."""
    assert plan.grid
    labels, spans = labels_of(plan), []
    letters = letters_for(map(labels.__getitem__, squares), plan.battle.party or 0)
    for axis, most in enumerate((plan.size.length, plan.size.width)):
        along = [square[axis] for square in squares.values()]
        spans.append(range(max(min(along) - MARGIN, 0), min(max(along) + MARGIN + 1, most)))
    scale = -(-max(map(len, spans)) // WIDEST)
    cells: dict[tuple[int, int], str] = {}
    for name, (x, y, _) in sorted(squares.items(), key=lambda item: item[0] not in out):
        cell = (x - spans[0].start) // scale, (y - spans[1].start) // scale
        cells[cell] = FALLEN if name in out else SHARED if cells.get(cell, FALLEN) != FALLEN else letters[labels[name]]
    for y in range(-(-len(spans[1]) // scale)):
        yield "    " + " ".join(cells.get((x, y), ".") for x in range(-(-len(spans[0]) // scale)))
    notes = [f"{name} is {plan.grid.in_words(z)} up" for name, (_, _, z) in squares.items() if z]
    if (with_key and plan.grid.square > 1) or scale > 1:
        notes.append(f"each dot is {plan.grid.in_words(scale)}")
    if with_key:
        notes = [*(f"{letter} {name}" for (_, name), letter in letters.items()), f"{FALLEN} fallen", *notes]
    yield from textwrap.wrap(
        ", ".join(notes), 80, initial_indent="    ", subsequent_indent="    ", break_on_hyphens=False
    )
