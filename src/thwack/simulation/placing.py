"""Forming up on the field. Play runs these as they stand, and a compiled battle translates them."""

from thwack.engine.field.squares import NOWHERE, is_inside, occupant, stop_at
from thwack.simulation.arena import Arena
from thwack.simulation.streams import OWN, roll_dice

DEPTH_OF_A_RANK = 2


def form_up(arena: Arena) -> None:
    """Each side stands at an end. Those who fight in melee are in front, and the others two or three squares behind."""
    for who in range(arena.size):
        if arena.scenery[who]:
            stop_at(arena, who, arena.length // 2, arena.width // 2, 0)
        elif arena.start_x[who] >= 0:
            stop_at(arena, who, arena.start_x[who], arena.start_y[who], arena.start_z[who])
    # An odd square behind the ranks goes to either end.
    first_front = (arena.length - 1 - arena.apart + roll_dice(arena, OWN, 1, 2) - 1) // 2
    for place in range(arena.sides):
        ranks = _form_ranks(arena, place, first_front, 0, 0)
        _form_ranks(arena, place, first_front, 1, ranks * DEPTH_OF_A_RANK)


def _form_ranks(arena: Arena, place: int, first_front: int, from_afar: int, behind: int) -> int:
    """Place those of a side who fight from afar, or those who do not, in an order drawn by lot. Returns the ranks."""
    side, count = arena.sides_in_order[place], 0
    for number in range(arena.size):
        who = arena.by_name[number]
        if arena.side[who] == side and arena.x[who] < 0 and (arena.keeps_within[who] > 0) == from_afar:
            at = roll_dice(arena, OWN, 1, count + 1) - 1
            arena.candidates[count] = arena.candidates[at]
            arena.candidates[at] = who
            count += 1
    # Sides take the two ends in turn, and those at one end share its width.
    end, lanes = place % 2, (arena.sides + 1 - place % 2) // 2
    width = arena.width // lanes
    most = (width + 1) // 2
    front, back = first_front + end * arena.apart, 2 * end - 1
    ranks = (count + most - 1) // most
    for rank in range(ranks):
        members, span = min(most, count - rank * most), 0
        for number in range(members):
            is_wide = number > 0 and span + 3 + 2 * (members - number - 1) < width and roll_dice(arena, OWN, 1, 2) == 2
            span += 2 * (number > 0) + is_wide
            arena.ranks[number] = span
        first = place // 2 * width + (width - 1 - span + roll_dice(arena, OWN, 1, 2) - 1) // 2
        for number in range(members):
            depth = behind + rank * DEPTH_OF_A_RANK + (roll_dice(arena, OWN, 1, 2) - 1 if behind and ranks == 1 else 0)
            x = min(max(front + back * depth, 0), arena.length - 1)
            _stand_near(arena, arena.candidates[rank * most + number], x, first + arena.ranks[number])
    return ranks


def _stand_near(arena: Arena, who: int, x: int, y: int) -> None:
    """There, unless someone has been given that square. At the start, not even the dead are stood on."""
    for away in range(arena.length + arena.width):
        for to_x in range(x - away, x + away + 1):
            for to_y in range(y - away, y + away + 1):
                if is_inside(arena, to_x, to_y) and occupant(arena, to_x, to_y, 0) == NOWHERE:
                    stop_at(arena, who, to_x, to_y, 0)
                    return
