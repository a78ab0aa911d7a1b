"""Finding a way across the field, and taking it."""

from thwack.engine.field.squares import (
    CARRIED,
    ENTERING,
    FAR,
    LEAVING,
    WITHDRAWING,
    Field,
    gap,
    gap_to,
    is_free,
    is_inside,
    is_standing_foe,
    leave_square,
    occupant,
    sign,
    stop_at,
)

LONGEST_ROUTE = 400


def begin_turn(field: Field, who: int) -> None:
    """Whoever can no longer fly comes down first."""
    field.moved, field.dashes, field.walking, field.attacks_before = 0, 0, 0, field.attacks
    field.careful, field.feared = 0, 0
    field.clock += 1
    for number in range(field.size if field.ceiling else 0):
        other = field.by_name[number]
        x, y = field.x[other], field.y[other]
        while field.z[other] > 0 and not (field.flies[other] and field.standing[other]):
            if not is_free(field, other, x, y, field.z[other] - 1):
                break
            stop_at(field, other, x, y, field.z[other] - 1)
            field.note_step(other, 1)


def moves_left(field: Field, who: int) -> int:
    if field.turn != who or field.walking or not field.able[who] or field.scenery[who]:
        return 0
    if field.careful == WITHDRAWING:
        return min(max(field.speed[who] // 2 - field.moved, 0), LONGEST_ROUTE)
    return min(max(field.speed[who] * (field.dashes + 1 - field.moves_or_acts[who]) - field.moved, 0), LONGEST_ROUTE)


def is_threatened(field: Field, who: int) -> bool:
    """Whether a foe would get a free attack if it walked off."""
    if field.threatened_at != field.clock * FAR + who:
        field.threatened_at = field.clock * FAR + who
        field.threatened = _provokes(field, who) and _is_in_a_watchful_reach(field, who)
    return field.threatened > 0


def _is_in_a_watchful_reach(field: Field, who: int) -> bool:
    for foe in field.foes[who]:
        if gap(field, who, foe) <= field.reach[foe] and _watches(field, foe, LEAVING):
            return True
    return False


def _provokes(field: Field, who: int) -> bool:
    return field.is_watched > 0 and field.provokes[who] > 0 and not (field.careful and field.turn == who)


def _watches(field: Field, foe: int, move: int) -> bool:
    return field.watches[foe] & move > 0 and field.able[foe] > 0 and not field.shut_away[foe]


def is_within(field: Field, who: int, target: int, squares: int, is_melee: int) -> bool:
    """A flyer that attacks in melee comes within its target's reach."""
    return gap(field, who, target) <= (
        min(squares, field.reach[target]) if is_melee and field.z[who] > field.z[target] else squares
    )


def can_get_within(field: Field, who: int, target: int, squares: int, is_melee: int) -> bool:
    if is_within(field, who, target, squares, is_melee):
        return True
    moves = moves_left(field, who)
    if not moves or gap(field, who, target) - squares > moves:
        return False
    asked = _question(field, who, squares, is_melee)
    if field.asked[target] != asked:
        is_near_enough = find_goal(field, who, target, squares, is_melee) <= moves
        field.asked[target], field.can_be_reached[target] = asked, is_near_enough and _trace(field, who, False) == 0
    return field.can_be_reached[target] > 0


def has_foe_in_range(field: Field, who: int, squares: int, is_melee: int) -> bool:
    """One whom it would attack: not asleep, and with neither of them shut away."""
    asked = _question(field, who, squares, is_melee)
    if field.looked_at != asked:
        field.looked_at, field.foe_is_near = asked, 0
        for foe in field.foes[who]:
            if is_within(field, who, foe, squares, is_melee) and field.able[foe] and not field.shut_away[foe]:
                field.foe_is_near = not field.shut_away[who]
                break
    return field.foe_is_near > 0


def _question(field: Field, who: int, squares: int, is_melee: int) -> int:
    """A number that differs whenever the answer might."""
    return ((field.clock * field.size + who) * (FAR + 1) + squares) * 2 + is_melee


def find_goal(field: Field, who: int, target: int, squares: int, is_melee: int) -> int:
    """The steps to the nearest free square that is so close to the target, which becomes the goal."""
    tx, ty, tz = field.x[target], field.y[target], field.z[target]
    z = field.z[who]
    if field.flies[who]:
        z = tz if is_melee else min(max(z, tz - squares), tz + squares)
    x, y = min(max(field.x[who], tx - squares), tx + squares), min(max(field.y[who], ty - squares), ty + squares)
    field.goal_x, field.goal_y, field.goal_z, field.goal_near, field.heading_for = x, y, z, squares, target
    if abs(z - tz) > squares:
        return FAR
    if occupant(field, x, y, z) < 0:
        return gap_to(field, who, x, y, z)
    best = FAR * FAR
    for gx in range(max(x - 2, tx - squares, 0), min(x + 2, tx + squares, field.length - 1) + 1):
        for gy in range(max(y - 2, ty - squares, 0), min(y + 2, ty + squares, field.width - 1) + 1):
            cost = gap_to(field, who, gx, gy, z) * FAR + abs(gx - x) + abs(gy - y)
            if cost < best:
                other = occupant(field, gx, gy, z)
                if other < 0 or (not field.alive[other] and cost + 8 < best):  # It would rather not stand on the dead.
                    best, field.goal_x, field.goal_y = cost + 8 * (other >= 0), gx, gy
    return best // FAR


def head_for(field: Field, who: int, target: int, usual: int, longest: int, is_melee: int, is_bold: int) -> None:
    """Plan a route to within the `usual` range. Nobody gives a foe a free attack just to shorten a shot.

    Unless it is bold, it stops at a foe whom it cannot pass safely, and is then `heading_for` that one.
    """
    field.heading_for = target
    if is_within(field, who, target, longest if is_threatened(field, who) else usual, is_melee):
        return
    find_goal(field, who, target, usual, is_melee)
    is_safe = _plan_route(field, who)
    if usual < longest and _gap_from_step(field, who, field.route_length - 1, target) > longest:
        find_goal(field, who, target, longest, is_melee)
        is_safe = _plan_route(field, who)
    if field.feared and _gap_from_step(field, who, field.route_length - 1, target) >= gap(field, who, target):
        field.route_length = 0
    elif not (is_safe or is_bold):
        _stop_short(field, who, target, longest)
    _set_out(field, who)


def can_get_to(field: Field, who: int, x: int, y: int, z: int) -> bool:
    """Whether it can get to a square in this turn, and give no free attack. That is then its route."""
    field.goal_x, field.goal_y, field.goal_z, field.goal_near = x, y, z, 0
    if not (_plan_route(field, who) and field.route_length):
        return False
    last = 3 * field.route_length - 3
    return field.route[last] == x and field.route[last + 1] == y and field.route[last + 2] == z


def go_to(field: Field, who: int, x: int, y: int, z: int) -> None:
    if can_get_to(field, who, x, y, z):
        _set_out(field, who)


def _set_out(field: Field, who: int) -> None:
    if can_withdraw(field, who, field.route_length) and _first_provoking_step(field, who) < FAR:
        field.careful = WITHDRAWING
        field.clock += 1
    field.route_at = 0
    if field.route_length:
        field.walking, field.walked = 1, 0
        for foe in field.foes[who]:
            field.has_answered[foe] = 0


def _plan_route(field: Field, who: int) -> bool:
    """The straight way, or as good a way that keeps out of foes' reach. Whether it gives no free attack."""
    short_by = _trace(field, who, False)
    if _first_provoking_step(field, who) == FAR or can_withdraw(field, who, field.route_length):
        return True
    if _trace(field, who, True) <= short_by and _first_provoking_step(field, who) == FAR:
        return True
    _trace(field, who, False)
    return False


def can_withdraw(field: Field, who: int, steps: int) -> bool:
    return field.may_withdraw > 0 and field.moved + steps <= field.speed[who] // 2


def _trace(field: Field, who: int, is_wary: int) -> int:
    """Straight for the goal and round any foe, as far as the last free square that its movement reaches.

    Returns how far short of the goal that is.
    """
    x, y, z = field.x[who], field.y[who], field.z[who]
    steps, moves, has_turned = 0, moves_left(field, who), 0
    field.route_length, short_by = 0, gap_to(field, who, field.goal_x, field.goal_y, field.goal_z)
    while steps < moves and short_by:
        dx, dy, dz = field.goal_x - x, field.goal_y - y, field.goal_z - z
        to_x, to_y, z = x + (dx > 0) - (dx < 0), y + (dy > 0) - (dy < 0), z + (dz > 0) - (dz < 0)
        is_plain = not (is_wary or field.feared or has_turned) and occupant(field, to_x, to_y, z) < 0
        if not (is_plain or _can_enter(field, who, to_x, to_y, z, steps, is_wary)):
            best, has_turned = FAR * FAR, 1
            for nx in range(x - 1, x + 2):
                for ny in range(y - 1, y + 2):
                    dx, dy = abs(field.goal_x - nx), abs(field.goal_y - ny)
                    if max(dx, dy) * FAR + dx + dy < best and _can_enter(field, who, nx, ny, z, steps, is_wary):
                        best, to_x, to_y = max(dx, dy) * FAR + dx + dy, nx, ny
            if best == FAR * FAR:
                break
        x, y = to_x, to_y
        field.route[3 * steps], field.route[3 * steps + 1], field.route[3 * steps + 2] = x, y, z
        steps += 1
        if is_plain or is_free(field, who, x, y, z):
            field.route_length = steps
            short_by = max(abs(field.goal_x - x), abs(field.goal_y - y), abs(field.goal_z - z))
            if short_by and has_turned and z == field.goal_z and field.goal_near:
                short_by *= gap_to(field, field.heading_for, x, y, z) > field.goal_near
    return short_by


def _can_enter(field: Field, who: int, x: int, y: int, z: int, steps: int, is_wary: int) -> bool:
    """It passes allies and the fallen, does not go back on its tracks, and comes no nearer to whom it fears."""
    if not is_inside(field, x, y):
        return False
    other = occupant(field, x, y, z)
    if other == who or (other >= 0 and is_standing_foe(field, who, other)):
        return False
    for step in range(max(steps - 8, 0), steps):
        if field.route[3 * step] == x and field.route[3 * step + 1] == y and field.route[3 * step + 2] == z:
            return False
    feared = field.feared - 1
    if feared >= 0 and gap_to(field, feared, x, y, z) < _gap_from_step(field, who, steps - 1, feared):
        return False
    return not (is_wary and _must_leave_a_reach(field, who, x, y, z))


def _must_leave_a_reach(field: Field, who: int, x: int, y: int, z: int) -> bool:
    """Whether a watchful foe reaches a square, and does not reach the goal."""
    for foe in field.foes[who]:
        is_in_reach = _watches(field, foe, LEAVING) and gap_to(field, foe, x, y, z) <= field.reach[foe]
        if is_in_reach and gap_to(field, foe, field.goal_x, field.goal_y, field.goal_z) > field.reach[foe]:
            return True
    return False


def _gap_from_step(field: Field, who: int, step: int, other: int) -> int:
    """Step -1 is where it stands."""
    if step < 0:
        return gap(field, who, other)
    return gap_to(field, other, field.route[3 * step], field.route[3 * step + 1], field.route[3 * step + 2])


def _first_provoking_step(field: Field, who: int) -> int:
    """The step of the route that first leaves a watchful foe's reach, or FAR. That foe is then `in_the_way`."""
    first = FAR
    if not (field.route_length and _provokes(field, who)):
        return first
    for foe in field.foes[who]:
        if not _watches(field, foe, LEAVING):
            continue
        step, reach = -1, field.reach[foe]
        away = gap(field, who, foe)
        while step + max(away - reach, 1) < min(field.route_length, first):
            was_within = away <= reach
            step += max(away - reach, 1)  # It cannot come within reach any sooner.
            away = _gap_from_step(field, who, step, foe)
            if was_within and away > reach:
                first, field.in_the_way = step, foe
    return first


def _stop_short(field: Field, who: int, target: int, squares: int) -> None:
    """End the route before it gives a free attack, if its target or the foe in its way is in range from there."""
    last = _first_provoking_step(field, who) - 1
    while last >= 0 and not _is_free_step(field, who, last):
        last -= 1
    if _gap_from_step(field, who, last, target) <= squares:
        field.route_length = last + 1
    elif _gap_from_step(field, who, last, field.in_the_way) <= squares and not field.z[who]:
        field.route_length, field.heading_for = last + 1, field.in_the_way


def is_headed_for(field: Field, other: int) -> bool:
    return field.heading_for == other


def advance(field: Field, who: int) -> None:
    """Follow the route from free square to free square, until it ends or some foes are `provoked`."""
    watched = 0
    for foe in field.foes[who]:
        field.provoked[foe] = 0
        watched |= field.watches[foe]
    watched &= ENTERING + LEAVING * (watched & LEAVING and _first_provoking_step(field, who) < FAR)
    leave_square(field, who)
    field.walking = _walk_on(field, who, watched)
    stop_at(field, who, field.x[who], field.y[who], field.z[who])


def _walk_on(field: Field, who: int, watched: int) -> bool:
    """Whether it stops for foes who watch for these moves."""
    while field.route_at < field.route_length and field.able[who] and field.speed[who]:
        first, last = field.route_at, field.route_at
        if gap_to(field, who, field.route[3 * first], field.route[3 * first + 1], field.route[3 * first + 2]) != 1:
            break  # It has been pushed off its route.
        while last < field.route_length and not _is_free_step(field, who, last):
            last += 1
        if last == field.route_length:
            break
        if watched & LEAVING and _provoke(field, who, first, last, LEAVING):
            return True
        enters = watched & ENTERING and _provoke(field, who, last, last, ENTERING)
        for step in range(first, last + 1):
            x, y, z = field.route[3 * step], field.route[3 * step + 1], field.route[3 * step + 2]
            field.x[who], field.y[who], field.z[who] = x, y, z
            field.note_step(who, 0)
        field.route_at = last + 1
        field.moved += last + 1 - first
        field.walked += last + 1 - first
        if enters:
            return True
    return False


def _is_free_step(field: Field, who: int, step: int) -> bool:
    return is_free(field, who, field.route[3 * step], field.route[3 * step + 1], field.route[3 * step + 2])


def _provoke(field: Field, who: int, first: int, last: int, move: int) -> bool:
    """Mark each foe whose reach these steps leave, or enter."""
    anyone = False
    for foe in field.foes[who]:
        if not _watches(field, foe, move) or field.has_answered[foe] & move:
            continue
        starts_within = gap_to(field, foe, field.x[who], field.y[who], field.z[who]) <= field.reach[foe]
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


def carry(field: Field, who: int, carrier: int) -> None:
    """It keeps a square of its own, as near to its carrier as it can be brought."""
    for _ in range(gap(field, who, carrier) - 1):
        best_x, best_y, least = field.x[who], field.y[who], FAR * FAR
        for x in range(field.x[who] - 1, field.x[who] + 2):
            for y in range(field.y[who] - 1, field.y[who] + 2):
                dx, dy = x - field.x[carrier], y - field.y[carrier]
                if dx * dx + dy * dy < least and is_free(field, who, x, y, field.z[who]):
                    best_x, best_y, least = x, y, dx * dx + dy * dy
        if best_x != field.x[who] or best_y != field.y[who]:
            stop_at(field, who, best_x, best_y, field.z[who])
            field.note_step(who, CARRIED)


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
