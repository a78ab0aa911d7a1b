"""Finding a way across the field, and taking it."""

from thwack.engine.field.squares import (
    ENTERING,
    FAR,
    LEAVING,
    Field,
    gap,
    gap_to,
    is_free,
    is_inside,
    is_standing_foe,
    occupant,
    sign,
    stop_at,
)

LONGEST_ROUTE = 400


def begin_turn(field: Field, who: int) -> None:
    """Whoever can no longer fly comes down first."""
    field.moved, field.dashes, field.walking, field.attacks_before = 0, 0, 0, field.attacks
    field.clock += 1
    for other in range(field.size if field.ceiling else 0):
        x, y = field.x[other], field.y[other]
        while field.z[other] > 0 and not (field.flies[other] and field.standing[other]):
            if not is_free(field, other, x, y, field.z[other] - 1):
                break
            stop_at(field, other, x, y, field.z[other] - 1)
            field.note_step(other, 1)


def moves_left(field: Field, who: int) -> int:
    if field.turn != who or field.walking or not field.able[who] or field.scenery[who]:
        return 0
    return min(max(field.speed[who] * (field.dashes + 1 - field.moves_or_acts[who]) - field.moved, 0), LONGEST_ROUTE)


def is_threatened(field: Field, who: int) -> bool:
    """Whether a foe would get a free attack if it walked off."""
    if field.threatened_at != field.clock * FAR + who:
        field.threatened, field.threatened_at = 0, field.clock * FAR + who
        for other in range(field.size if field.provokes[who] else 0):
            if _watches(field, other, who, LEAVING) and gap(field, who, other) <= field.reach[other]:
                field.threatened = 1
    return field.threatened > 0


def _watches(field: Field, foe: int, who: int, move: int) -> bool:
    return field.watches[foe] & move > 0 and field.able[foe] > 0 and is_standing_foe(field, who, foe)


def is_within(field: Field, who: int, target: int, squares: int, is_melee: int) -> bool:
    return gap(field, who, target) <= _needed(field, who, target, squares, is_melee)


def _needed(field: Field, who: int, target: int, squares: int, is_melee: int) -> int:
    """A flyer that attacks in melee comes within its target's reach."""
    return min(squares, field.reach[target]) if is_melee and field.z[who] > field.z[target] else squares


def can_get_within(field: Field, who: int, target: int, squares: int, is_melee: int) -> bool:
    if is_within(field, who, target, squares, is_melee):
        return True
    moves = moves_left(field, who)
    return gap(field, who, target) - squares <= moves and _find_goal(field, who, target, squares, is_melee) <= moves


def _find_goal(field: Field, who: int, target: int, squares: int, is_melee: int) -> int:
    """The steps to the nearest free square that is so close to the target, which becomes the goal."""
    tx, ty, tz = field.x[target], field.y[target], field.z[target]
    z = field.z[who]
    if field.flies[who]:
        z = tz if is_melee else min(max(z, tz - squares), tz + squares)
    x, y = min(max(field.x[who], tx - squares), tx + squares), min(max(field.y[who], ty - squares), ty + squares)
    field.goal_x, field.goal_y, field.goal_z = x, y, z
    if abs(z - tz) > squares:
        return FAR
    if occupant(field, x, y, z) < 0:
        return gap_to(field, who, x, y, z)
    best = FAR * FAR
    for gx in range(max(x - 2, tx - squares), min(x + 2, tx + squares) + 1):
        for gy in range(max(y - 2, ty - squares), min(y + 2, ty + squares) + 1):
            if is_free(field, who, gx, gy, z):
                cost = (
                    gap_to(field, who, gx, gy, z) * FAR
                    + (occupant(field, gx, gy, z) >= 0) * 8
                    + abs(gx - x)
                    + abs(gy - y)
                )
                if cost < best:
                    best, field.goal_x, field.goal_y = cost, gx, gy
    return best // FAR


def head_for(field: Field, who: int, target: int, usual: int, longest: int, is_melee: int) -> None:
    """Plan a route to within the `usual` range. Nobody gives a foe a free attack just to shorten a shot."""
    if is_within(field, who, target, longest if is_threatened(field, who) else usual, is_melee):
        return
    _find_goal(field, who, target, usual, is_melee)
    plan_route(field, who)


def plan_route(field: Field, who: int) -> None:
    """Straight for the goal and round any foe, as far as the last free square that its movement reaches."""
    x, y, z = field.x[who], field.y[who], field.z[who]
    steps, moves = 0, moves_left(field, who)
    field.route_length, field.route_at = 0, 0
    while steps < moves and (x != field.goal_x or y != field.goal_y or z != field.goal_z):
        z += sign(field, field.goal_z - z)
        to_x, to_y = x + sign(field, field.goal_x - x), y + sign(field, field.goal_y - y)
        if not _can_enter(field, who, to_x, to_y, z, steps):
            best = FAR * FAR
            for nx in range(x - 1, x + 2):
                for ny in range(y - 1, y + 2):
                    dx, dy = abs(field.goal_x - nx), abs(field.goal_y - ny)
                    if max(dx, dy) * FAR + dx + dy < best and _can_enter(field, who, nx, ny, z, steps):
                        best, to_x, to_y = max(dx, dy) * FAR + dx + dy, nx, ny
            if best == FAR * FAR:
                break
        x, y = to_x, to_y
        field.route[3 * steps], field.route[3 * steps + 1], field.route[3 * steps + 2] = x, y, z
        steps += 1
        if is_free(field, who, x, y, z):
            field.route_length = steps
    if field.route_length:
        field.walking, field.walked = 1, 0
        for other in range(field.size):
            field.has_answered[other] = 0


def _can_enter(field: Field, who: int, x: int, y: int, z: int, steps: int) -> bool:
    """It passes allies and the fallen, and does not go back on its tracks."""
    if not is_inside(field, x, y):
        return False
    other = occupant(field, x, y, z)
    if other == who or (other >= 0 and is_standing_foe(field, who, other)):
        return False
    for step in range(max(steps - 8, 0), steps):
        if field.route[3 * step] == x and field.route[3 * step + 1] == y and field.route[3 * step + 2] == z:
            return False
    return True


def advance(field: Field, who: int) -> None:
    """Follow the route from free square to free square, until it ends or some foes are `provoked`."""
    watched = 0
    for foe in range(field.size):
        field.provoked[foe] = 0
        if field.side[foe] != field.side[who]:
            watched |= field.watches[foe] & (ENTERING + LEAVING * field.provokes[who])
    while field.route_at < field.route_length and field.able[who] and field.speed[who]:
        first, last = field.route_at, field.route_at
        if gap_to(field, who, field.route[3 * first], field.route[3 * first + 1], field.route[3 * first + 2]) != 1:
            break  # It has been pushed off its route.
        while last < field.route_length and not _is_free_step(field, who, last):
            last += 1
        if last == field.route_length:
            break
        if watched & LEAVING and _provoke(field, who, first, last, LEAVING):
            return
        enters = watched & ENTERING and _provoke(field, who, last, last, ENTERING)
        for step in range(first, last + 1):
            field.x[who], field.y[who], field.z[who] = (
                field.route[3 * step],
                field.route[3 * step + 1],
                field.route[3 * step + 2],
            )
            field.note_step(who, 0)
        stop_at(field, who, field.x[who], field.y[who], field.z[who])
        field.route_at = last + 1
        field.moved += last + 1 - first
        field.walked += last + 1 - first
        if enters:
            return
    field.walking = 0
    field.clock += 1


def _is_free_step(field: Field, who: int, step: int) -> bool:
    return is_free(field, who, field.route[3 * step], field.route[3 * step + 1], field.route[3 * step + 2])


def _provoke(field: Field, who: int, first: int, last: int, move: int) -> bool:
    """Mark each foe whose reach these steps leave, or enter."""
    anyone = False
    for foe in range(field.size):
        if field.has_answered[foe] & move or not _watches(field, foe, who, move):
            continue
        starts_within = gap(field, foe, who) <= field.reach[foe]
        for step in range(first, last + 1 if starts_within == (move == LEAVING) else first):
            away = gap_to(field, foe, field.route[3 * step], field.route[3 * step + 1], field.route[3 * step + 2])
            if (away <= field.reach[foe]) != starts_within:
                anyone, field.provoked[foe] = True, move
                field.has_answered[foe] |= move
    return anyone


def is_walking(field: Field, who: int) -> bool:
    return field.walking > 0 and field.turn == who


def is_provoked(field: Field, foe: int, move: int) -> bool:
    return field.provoked[foe] == move


def has_attacked(field: Field, who: int) -> bool:
    return field.attacks > field.attacks_before


def walked(field: Field) -> int:
    return field.walked


def gains_by_dashing(field: Field, who: int, target: int) -> bool:
    """Whether twice its speed would bring it nearer than its speed alone, to a foe that it cannot yet attack."""
    squares = max(field.keeps_within[who], field.reach[who])
    is_melee = field.keeps_within[who] == 0
    if (
        not field.speed[who]
        or field.scenery[who]
        or is_threatened(field, who)
        or is_within(field, who, target, squares, is_melee)
    ):
        return False
    return moves_left(field, who) < _find_goal(field, who, target, squares, is_melee) < FAR


def dash(field: Field, who: int) -> None:
    field.dashes += 1
    field.clock += 1


def wants_to_close_in(field: Field, who: int) -> bool:
    """Whether it can move, and has no foe within the range that it fights at."""
    if not field.speed[who] or field.scenery[who] or is_threatened(field, who):
        return False
    squares = max(field.keeps_within[who], field.reach[who])
    for other in range(field.size):
        if is_standing_foe(field, who, other) and gap(field, who, other) <= squares:
            return False
    return True


def close_in(field: Field, who: int, target: int) -> None:
    squares = max(field.keeps_within[who], field.reach[who])
    head_for(field, who, target, squares, squares, field.keeps_within[who] == 0)


def back_away(field: Field, who: int, from_squares: int) -> None:
    """One who fights from afar plans a route away from those who could reach it, if that gives no free attack.

    It minds foes that are within `from_squares`, or with 0, those that could get to it on their next turn.
    """
    moves = moves_left(field, who)
    if not moves or not field.keeps_within[who] or is_threatened(field, who):
        return
    x, y, z = field.x[who], field.y[who], field.z[who]
    best = _safety(field, who, x, y, z, from_squares)
    if best > 0:
        return
    to_z, found = min(z + moves, field.ceiling, 4) if field.flies[who] else z, False
    for way in range(9):
        for half in range(2):
            steps = (moves + half) // (1 + half)
            to_x = min(max(x + (way // 3 - 1) * steps, 0), field.length - 1)
            to_y = min(max(y + (way % 3 - 1) * steps, 0), field.width - 1)
            if is_free(field, who, to_x, to_y, to_z):
                safety = _safety(field, who, to_x, to_y, to_z, from_squares)
                if safety > best or (
                    safety == best
                    and found
                    and gap_to(field, who, to_x, to_y, to_z)
                    < gap_to(field, who, field.goal_x, field.goal_y, field.goal_z)
                ):
                    best, found, field.goal_x, field.goal_y, field.goal_z = safety, True, to_x, to_y, to_z
    if found and best > 0:
        plan_route(field, who)


def _safety(field: Field, who: int, x: int, y: int, z: int, from_squares: int) -> int:
    """1 if no foe who fights in melee is too near a square, and some foe is in range of it. Otherwise 0."""
    in_range = 0
    for other in range(field.size):
        if is_standing_foe(field, who, other):
            away = gap_to(field, other, x, y, z)
            in_range |= away <= field.keeps_within[who]
            can_get_up = field.flies[other] or z - field.z[other] <= field.reach[other]
            too_near = from_squares if from_squares else field.speed[other] + field.reach[other]
            if (
                field.able[other]
                and can_get_up
                and away <= too_near
                and (from_squares or not field.keeps_within[other])
            ):
                return 0
    return in_range


def push(field: Field, who: int, source: int, squares: int) -> None:
    """Straight away from the source, or with less than 0 towards it, until something is in the way."""
    dx, dy = field.x[who] - field.x[source], field.y[who] - field.y[source]
    step_x = sign(field, dx) * sign(field, squares) * (2 * abs(dx) >= abs(dy))
    step_y = sign(field, dy) * sign(field, squares) * (2 * abs(dy) >= abs(dx))
    for _ in range(abs(squares) if (step_x or step_y) and not field.scenery[source] else 0):
        x, y, z = field.x[who] + step_x, field.y[who] + step_y, field.z[who]
        if not is_free(field, who, x, y, z):
            break
        stop_at(field, who, x, y, z)
        field.note_step(who, 1)
