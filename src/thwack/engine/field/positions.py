"""Where a creature would rather be: close enough to fight, or out of harm's way."""

from thwack.engine.field.routes import (
    can_get_to,
    can_withdraw,
    find_goal,
    go_to,
    head_for,
    is_threatened,
    is_within,
    moves_left,
)
from thwack.engine.field.squares import DISENGAGED, FAR, Field, gap, gap_to, is_free

HIGH_ENOUGH = 4
"""A flyer climbs no higher than this to keep away. It is past the longest usual reach."""


def fear(field: Field, source: int) -> None:
    field.feared = source + 1
    field.clock += 1


def dash(field: Field, who: int) -> None:
    field.dashes += 1
    field.clock += 1


def disengage(field: Field, who: int) -> None:
    field.careful = DISENGAGED
    field.clock += 1


# Closing in


def wants_to_close_in(field: Field, who: int) -> bool:
    """Whether it can move, and has no foe within the range that it fights at."""
    if not field.speed[who] or field.scenery[who] or field.keeps_within[who] == FAR:
        return False
    squares, is_melee = max(field.keeps_within[who], field.reach[who]), field.keeps_within[who] == 0
    for foe in field.foes[who]:
        if field.standing[foe] and is_within(field, who, foe, squares, is_melee) and not field.shut_away[foe]:
            return False
    return not is_threatened(field, who)


def steps_to(field: Field, who: int, target: int) -> int:
    """How far off the nearest place is from which to attack it. FAR if there is none."""
    if field.shut_away[target]:
        return FAR
    squares, is_melee = max(field.keeps_within[who], field.reach[who]), field.keeps_within[who] == 0
    return 0 if is_within(field, who, target, squares, is_melee) else find_goal(field, who, target, squares, is_melee)


def gains_by_dashing(field: Field, who: int, target: int) -> bool:
    """Whether twice its speed would bring it nearer than its speed alone, to a foe that it cannot yet attack."""
    if field.feared == target + 1 or field.careful:
        return False
    return moves_left(field, who) < steps_to(field, who, target) < FAR


def needs_a_dash_to_attack(field: Field, who: int) -> bool:
    """Whether it fights in melee, and can get to a foe in this turn only by dashing."""
    if field.keeps_within[who] or field.feared or not wants_to_close_in(field, who):
        return False
    nearest, moves = FAR, moves_left(field, who)
    for foe in field.foes[who]:
        if field.standing[foe]:
            nearest = min(nearest, steps_to(field, who, foe))
    return moves < nearest <= moves + field.speed[who]


def close_in(field: Field, who: int, target: int) -> None:
    squares = max(field.keeps_within[who], field.reach[who])
    head_for(field, who, target, squares, squares, field.keeps_within[who] == 0, False)


# Keeping away


def gains_by_disengaging(field: Field, who: int) -> bool:
    """Whether it fights from afar, and only a free attack keeps it from getting clear."""
    if not (field.keeps_within[who] and is_threatened(field, who)):
        return False
    field.careful = DISENGAGED
    gains = _find_safety(field, who, 1, moves_left(field, who))
    field.careful = 0
    return gains


def back_away(field: Field, who: int, from_squares: int) -> None:
    """One who fights from afar plans a route away from those who could reach it, if that gives no free attack.

    It minds foes that are within `from_squares`, or with 0, those that could get to it on their next turn.
    """
    moves = moves_left(field, who) if field.keeps_within[who] else 0
    if moves and is_threatened(field, who):
        moves = min(moves, field.speed[who] // 2 - field.moved) if can_withdraw(field, who, 1) else 0
    if moves and _find_safety(field, who, from_squares, moves):
        go_to(field, who, field.safe_x, field.safe_y, field.safe_z)


def _find_safety(field: Field, who: int, from_squares: int, moves: int) -> bool:
    """Whether it is in danger, and can get to a square that is not. It goes no further than it must."""
    x, y, z = field.x[who], field.y[who], field.z[who]
    danger = _too_near(field, who, x, y, z, from_squares)
    if danger < 0:
        return False
    to_z = min(z + moves, max(min(field.ceiling, HIGH_ENOUGH), z)) if field.flies[who] else z
    steps = _danger_reaches(field, danger, from_squares) + 1 - gap(field, who, danger)
    if to_z > z and not _can_get_at(field, danger, x, y, to_z, from_squares):
        steps = 0
    while steps <= moves:
        is_clear_of_one = False
        for way in range(9 if steps else 1):
            to_x = min(max(x + (way // 3 - 1) * steps, 0), field.length - 1)
            to_y = min(max(y + (way % 3 - 1) * steps, 0), field.width - 1)
            if _can_get_at(field, danger, to_x, to_y, to_z, from_squares):
                continue
            is_clear_of_one = True
            if _too_near(field, who, to_x, to_y, to_z, from_squares) < 0 and _has_a_shot(field, who, to_x, to_y, to_z):
                field.safe_x, field.safe_y, field.safe_z = to_x, to_y, to_z
                if is_free(field, who, to_x, to_y, to_z) and can_get_to(field, who, to_x, to_y, to_z):
                    return True
        steps = moves if steps < moves and (is_clear_of_one or from_squares) else FAR
    return False


def _danger_reaches(field: Field, foe: int, from_squares: int) -> int:
    return from_squares if from_squares else field.speed[foe] + field.reach[foe]


def _too_near(field: Field, who: int, x: int, y: int, z: int, from_squares: int) -> int:
    """A foe who is too near a square, or -1."""
    for foe in field.foes[who]:
        if _is_a_danger(field, foe, from_squares) and _can_get_at(field, foe, x, y, z, from_squares):
            return foe
    return -1


def _is_a_danger(field: Field, foe: int, from_squares: int) -> bool:
    return field.able[foe] > 0 and (from_squares > 0 or not field.keeps_within[foe])


def _can_get_at(field: Field, foe: int, x: int, y: int, z: int, from_squares: int) -> bool:
    return gap_to(field, foe, x, y, z) <= _danger_reaches(field, foe, from_squares) and (
        z - field.z[foe] <= field.reach[foe] or field.flies[foe] > 0
    )


def _has_a_shot(field: Field, who: int, x: int, y: int, z: int) -> bool:
    for foe in field.foes[who]:
        if field.standing[foe] and gap_to(field, foe, x, y, z) <= field.keeps_within[who]:
            return True
    return False
