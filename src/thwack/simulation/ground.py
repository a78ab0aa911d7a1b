"""The size of a battle's field, and the squares that its roster gives its creatures."""

from collections.abc import Sequence

from thwack.engine import Creature, Grid
from thwack.engine.rules.system import SETTINGS, Ground, Size
from thwack.errors import LimitError, RosterError
from thwack.simulation.placing import DEPTH_OF_A_RANK

LONGEST_SIDE = 400
WIDEST_RANK = 12
"""A field is widened to hold ranks of so many. More stand behind them."""

Square = tuple[int, int, int]


def size_of(ground: Ground, grid: Grid, sides: Sequence[Sequence[Creature]]) -> Size:
    """It grows to hold its creatures and `apart`."""
    given = {name: value // grid.square for name in Size._fields if (value := getattr(ground, name)) is not None}
    length, width, apart, ceiling = SETTINGS[ground.setting]._replace(**given)
    apart, lanes = max(apart, 1), (len(sides) + 1) // 2
    if largest := max(sum(one.common.at is None and not one.common.scenery for one in side) for side in sides):
        # A long line needs only about half of a side, since those who fight from afar stand behind it.
        width = max(width, lanes * (2 * min((largest + 1) // 2, WIDEST_RANK) - 1))
        most = (width // lanes + 1) // 2
        length = max(length, apart + 1 + 2 * DEPTH_OF_A_RANK * (-(-largest // most) - (largest == 1)))
    size = Size(max(length, 1), max(width, 1), apart, ceiling)
    for name, squares in size._asdict().items():
        if squares > LONGEST_SIDE:
            limit = f"{LONGEST_SIDE * grid.square:,} {grid.unit}, or {LONGEST_SIDE} squares"
            raise LimitError(f"The field's {name} comes to {squares:,} squares, and the limit is {limit}.")
    return size


def starting_squares(creatures: Sequence[Creature], size: Size, grid: Grid) -> dict[int, Square]:
    """For each place whose creature has an `at`."""
    squares: dict[Square, int] = {}
    for place, creature in enumerate(creatures):
        if (at := creature.common.at) is None or creature.common.scenery:
            continue
        x, y, z = (distance // grid.square for distance in (*at, 0)[:3])
        if x >= size.length or y >= size.width or z > size.ceiling:
            sides = " by ".join(f"{squares * grid.square:,}" for squares in size[:2])
            ceiling = f", with a ceiling of {size.ceiling * grid.square:,}" * (z > size.ceiling)
            raise RosterError(
                f"{creature.name} is at {list(at)}, outside the field, which is {sides} {grid.unit}{ceiling}."
                " Places count from 0. Move it, or give [field] a greater size."
            )
        if z and not creature.common.fly:
            raise RosterError(
                f"{creature.name} is at {list(at)}, in the air, and cannot fly. Give it `fly`, or no height."
            )
        if (x, y, z) in squares:
            other = creatures[squares[x, y, z]].name
            raise RosterError(f"{other} and {creature.name} are both in the square at {list(at)}. Move one of them.")
        squares[x, y, z] = place
    return {place: square for square, place in squares.items()}
