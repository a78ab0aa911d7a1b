"""Whom an area catches, and where to aim it."""

from thwack.engine.field.routes import can_get_to, go_to, is_threatened, moves_left
from thwack.engine.field.squares import FAR, Field, gap_to, is_free, sign

SPHERE, CUBE, CONE, LINE, EMANATION = range(5)
AVOIDED, HEEDLESS, HARMLESS, SPARED = range(4)
"""What an area makes of its user's friends. A heedless one avoids them where it can. The last two need not."""
MOST_AIMED_AT = 8
"""Of many foes, only so many are tried as points to aim by."""
A_FOE, SPARES_FRIENDS = 256, 256 * 256
"""What an aim is worth for each foe that it catches, and for catching no friend. Each friend takes 1 off."""


def holds(field: Field, x: int, y: int, z: int) -> bool:
    """Whether a square is in the area. Lines run between the centres of squares, and the edge is in."""
    return (
        _is_as_near(field, x - field.aim_x, y - field.aim_y, z - field.aim_z)
        if field.shape == SPHERE
        else _other_shape_holds(field, x, y, z)
    )


def _is_as_near(field: Field, dx: int, dy: int, dz: int) -> bool:
    return dx * dx + dy * dy + dz * dz <= field.extent * field.extent


def _other_shape_holds(field: Field, x: int, y: int, z: int) -> bool:
    size = field.extent
    if field.shape == CUBE:
        return 0 <= x - field.aim_x < size and 0 <= y - field.aim_y < size and 0 <= z - field.aim_z < size
    dx, dy, dz = x - field.from_x, y - field.from_y, z - field.from_z
    if field.shape == EMANATION:
        return max(abs(dx), abs(dy), abs(dz)) <= size
    away = dx * dx + dy * dy + dz * dz
    ax, ay, az = field.aim_x - field.from_x, field.aim_y - field.from_y, field.aim_z - field.from_z
    along = dx * ax + dy * ay + dz * az
    if along <= 0 or away > size * size:
        return False
    aim = ax * ax + ay * ay + az * az
    aside, spread = away * aim - along * along, field.cone * along
    return 4 * aside <= aim if field.shape == LINE else 10_000 * aside <= spread * spread


def is_caught(field: Field, who: int, other: int) -> bool:
    if not field.alive[other] or field.scenery[other] or (other == who and field.shape >= CONE):
        return False
    if field.treats_friends == SPARED and field.side[other] == field.side[who]:
        return False
    return holds(field, field.x[other], field.y[other], field.z[other])


def foes_caught(field: Field, who: int, shape: int, size: int, longest: int, friends: int) -> int:
    """How many it can catch from where it stands or can get to."""
    moves = moves_left(field, who)
    asked = (((who * 8 + shape) * FAR + min(size, FAR - 1)) * 2 * FAR + min(longest, FAR)) * 4 + friends
    asked = asked * FAR + moves
    if field.aimed_at != field.clock or field.aimed_with != asked:
        field.aimed_at, field.aimed_with = field.clock, asked
        field.shape, field.extent, field.treats_friends = shape, size, friends
        _find_best(field, who, longest, 0 if is_threatened(field, who) else moves)
    if field.best_worth < SPARES_FRIENDS and friends != HEEDLESS:
        return 0
    return (field.best_worth % SPARES_FRIENDS + A_FOE - 1) // A_FOE


def head_for_aim(field: Field, who: int, shape: int, size: int, longest: int, friends: int) -> None:
    """Plan a route to the place from which it catches most."""
    if not foes_caught(field, who, shape, size, longest, friends):
        return
    x, y, z = field.best_from_x, field.best_from_y, field.best_from_z
    if gap_to(field, who, x, y, z):
        go_to(field, who, x, y, z)


def take_aim(field: Field, who: int, shape: int, size: int, longest: int, friends: int) -> None:
    """From where it now stands."""
    caught = foes_caught(field, who, shape, size, longest, friends)
    if caught and gap_to(field, who, field.best_from_x, field.best_from_y, field.best_from_z):
        field.aimed_with = -1
        _find_best(field, who, longest, 0)
        caught = field.best_worth >= SPARES_FRIENDS or (field.best_worth > 0 and friends == HEEDLESS)
    field.from_x, field.from_y, field.from_z = field.best_from_x, field.best_from_y, field.best_from_z
    field.aim_x, field.aim_y, field.aim_z = field.best_x, field.best_y, field.best_z
    if not caught:
        field.aimed_with, field.shape, field.extent = -1, CUBE, 0


def _find_best(field: Field, who: int, longest: int, moves: int) -> None:
    _list_those_at_stake(field, who)
    field.best_worth, foes = 0, field.all_at_stake - field.friends_at_stake
    every = (foes + MOST_AIMED_AT - 1) // MOST_AIMED_AT
    field.from_x, field.from_y, field.from_z = field.x[who], field.y[who], field.z[who]
    _try_aims(field, who, longest, every)
    at = field.friends_at_stake
    while moves and at < field.all_at_stake and not _is_as_good_as(field, foes):
        foe = field.at_stake[at]
        at += every
        # Towards that foe: until it is in range, or for what comes from its user, until the area is well over it.
        near = max(field.extent // 2, 1) if field.shape >= CONE else longest
        x = _nearer(field, field.x[who], field.x[foe], near, moves)
        y = _nearer(field, field.y[who], field.y[foe], near, moves)
        z = _nearer(field, field.z[who], field.z[foe], near, moves) if field.flies[who] else field.z[who]
        is_new = gap_to(field, who, x, y, z) > 0 and (x != field.from_x or y != field.from_y or z != field.from_z)
        if not is_new or _is_as_good_as(field, _foes_within(field, x, y, z, _carries(field, longest))):
            continue
        if is_free(field, who, x, y, z) and can_get_to(field, who, x, y, z):
            field.from_x, field.from_y, field.from_z = x, y, z
            _try_aims(field, who, longest, every)


def _list_those_at_stake(field: Field, who: int) -> None:
    count = 0
    for friend in field.friends[who]:
        if field.treats_friends < HARMLESS and friend != who and field.alive[friend]:
            field.at_stake[count] = friend
            count += 1
    field.friends_at_stake = count
    for foe in field.foes[who]:
        if field.standing[foe] and not field.shut_away[foe]:
            field.at_stake[count] = foe
            count += 1
    field.all_at_stake = count


def _is_as_good_as(field: Field, foes: int) -> bool:
    """Whether no aim that catches at most so many could be better than the best so far."""
    return not foes or field.best_worth >= SPARES_FRIENDS + foes * A_FOE


def _carries(field: Field, longest: int) -> int:
    return field.extent if field.shape >= CONE else longest + field.extent


def _foes_within(field: Field, x: int, y: int, z: int, squares: int) -> int:
    foes = 0
    for at in range(field.friends_at_stake, field.all_at_stake):
        foes += gap_to(field, field.at_stake[at], x, y, z) <= squares
    return foes


def _nearer(field: Field, own: int, its: int, near: int, moves: int) -> int:
    return own + sign(field, its - own) * min(max(abs(its - own) - near, 0), moves)


def _try_aims(field: Field, who: int, longest: int, every: int) -> None:
    if field.shape == EMANATION:
        _try(field, who, field.from_x, field.from_y, field.from_z, FAR)
        return
    at, carries = field.friends_at_stake, _carries(field, longest)
    most = _foes_within(field, field.from_x, field.from_y, field.from_z, carries)
    while at < field.all_at_stake and not _is_as_good_as(field, most):
        foe = field.at_stake[at]
        if gap_to(field, foe, field.from_x, field.from_y, field.from_z) <= carries:
            if field.shape == SPHERE:
                _try_spheres(field, who, at, longest)
            elif field.shape == CUBE:
                _try_cubes(field, who, foe, longest)
            else:
                _try_directions(field, who, at)
        at += every


def _try_spheres(field: Field, who: int, at: int, longest: int) -> None:
    """Between a foe and each other, on it, and with it at the edge."""
    foe, size = field.at_stake[at], field.extent
    x, y, z = field.x[foe], field.y[foe], field.z[foe]
    most = _foes_within(field, x, y, z, 2 * size)
    for later in range(at + 1, min(field.all_at_stake, at + 2 * MOST_AIMED_AT)):
        other = field.at_stake[later]
        if gap_to(field, other, x, y, z) <= 2 * size and not _is_as_good_as(field, most):
            _try(field, who, (x + field.x[other]) // 2, (y + field.y[other]) // 2, (z + field.z[other]) // 2, longest)
    for way in range(4, 13):
        if _is_as_good_as(field, most):
            return
        dx, dy = way % 9 // 3 - 1, way % 3 - 1
        edge = size * 7 // 10 if dx and dy else size
        to_x, to_y = min(max(x + dx * edge, 0), field.length - 1), min(max(y + dy * edge, 0), field.width - 1)
        _try(field, who, to_x, to_y, z, longest)


def _try_cubes(field: Field, who: int, foe: int, longest: int) -> None:
    """With a foe at each corner, at the middle of each side, and in the centre."""
    x, y, z, last = field.x[foe], field.y[foe], field.z[foe], field.extent - 1
    for way in range(0 if _is_as_good_as(field, _foes_within(field, x, y, z, last)) else 9):
        _try(field, who, x - way // 3 * last // 2, y - way % 3 * last // 2, z, longest)


def _try_directions(field: Field, who: int, at: int) -> None:
    """At a foe, and then a cone with that foe on either edge, or a line between it and each other."""
    foe = field.at_stake[at]
    x, y, z = field.x[foe], field.y[foe], field.z[foe]
    dx, dy, dz = x - field.from_x, y - field.from_y, z - field.from_z
    _try(field, who, x, y, z, FAR)
    for edge in range(2 if field.shape == CONE else 0):
        aside = (2 * edge - 1) * field.cone
        to_x, to_y = field.from_x + 100 * dx - aside * dy, field.from_y + 100 * dy + aside * dx
        _try(field, who, to_x, to_y, field.from_z + 100 * dz, FAR)
    for later in range(at + 1, min(field.all_at_stake, at + 2 * MOST_AIMED_AT) if field.shape == LINE else 0):
        other = field.at_stake[later]
        _try(field, who, field.x[other] + dx, field.y[other] + dy, field.z[other] + dz, FAR)


def _try(field: Field, who: int, x: int, y: int, z: int, longest: int) -> None:
    field.aim_x, field.aim_y, field.aim_z = x, y, z
    friends = 0
    if field.shape <= CUBE and not field.scenery[who]:
        last = field.extent - 1 if field.shape == CUBE else 0
        dx, dy = max(x - field.from_x, field.from_x - x - last), max(y - field.from_y, field.from_y - y - last)
        if max(dx, dy, z - field.from_z, field.from_z - z - last) > longest:
            return
        friends = field.treats_friends < HARMLESS and holds(field, field.from_x, field.from_y, field.from_z)
    foes = _held(field, field.friends_at_stake, field.all_at_stake)
    if SPARES_FRIENDS + foes * A_FOE <= field.best_worth:
        return
    friends += _held(field, 0, field.friends_at_stake)
    if friends and field.treats_friends == AVOIDED:
        return
    worth = foes * A_FOE - friends + (0 if friends else SPARES_FRIENDS)
    if foes and worth > field.best_worth:
        field.best_worth, field.best_x, field.best_y, field.best_z = worth, x, y, z
        field.best_from_x, field.best_from_y, field.best_from_z = field.from_x, field.from_y, field.from_z


def _held(field: Field, first: int, stop: int) -> int:
    """How many of some of those at stake are in the area."""
    held = 0
    for at in range(first, stop):
        other = field.at_stake[at]
        held += holds(field, field.x[other], field.y[other], field.z[other])
    return held
