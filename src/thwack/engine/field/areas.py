"""Whom an area catches, and where to aim it."""

from thwack.engine.field.routes import can_get_to, go_to, is_threatened, moves_left
from thwack.engine.field.squares import FAR, Field, gap_to, is_free, is_inside, is_standing_foe, sign

SPHERE, CUBE, CONE, LINE, EMANATION = range(5)
AVOIDED, SPARED, HEEDLESS = range(3)
"""What an area makes of its user's friends. One that is heedless still avoids them where it can."""
MOST_AIMED_AT = 8
"""Of many foes, only so many are tried as points to aim by."""
A_FOE, SPARES_FRIENDS = 256, 256 * 256
"""What an aim is worth for each foe that it catches, and for catching no friend. Each friend takes 1 off."""


def holds(field: Field, x: int, y: int, z: int) -> bool:
    """Whether a square is in the area. Lines run between the centres of squares, and the edge is in."""
    size = field.extent
    dx, dy, dz = x - field.aim_x, y - field.aim_y, z - field.aim_z
    if field.shape == SPHERE:
        return dx * dx + dy * dy + dz * dz <= size * size
    if field.shape == CUBE:
        return 0 <= dx < size and 0 <= dy < size and 0 <= dz < size
    dx, dy, dz = x - field.from_x, y - field.from_y, z - field.from_z
    if field.shape == EMANATION:
        return max(abs(dx), abs(dy), abs(dz)) <= size
    away = dx * dx + dy * dy + dz * dz
    ax, ay, az = field.aim_x - field.from_x, field.aim_y - field.from_y, field.aim_z - field.from_z
    along, aim = dx * ax + dy * ay + dz * az, ax * ax + ay * ay + az * az
    if along <= 0 or away > size * size:
        return False
    aside = away * aim - along * along
    return 4 * aside <= aim if field.shape == LINE else 10_000 * aside <= (field.cone * along) * (field.cone * along)


def is_caught(field: Field, who: int, other: int) -> bool:
    if not field.alive[other] or field.scenery[other] or (other == who and field.shape >= CONE):
        return False
    if field.friends == SPARED and field.side[other] == field.side[who]:
        return False
    return holds(field, field.x[other], field.y[other], field.z[other])


def foes_caught(field: Field, who: int, shape: int, size: int, longest: int, friends: int) -> int:
    """How many it can catch from where it stands or can get to."""
    moves = moves_left(field, who)
    asked = (((who * 8 + shape) * FAR + min(size, FAR - 1)) * 2 * FAR + min(longest, FAR)) * 4 + friends
    asked = asked * FAR + moves
    if field.aimed_at != field.clock or field.aimed_with != asked:
        field.aimed_at, field.aimed_with = field.clock, asked
        field.shape, field.extent, field.friends = shape, size, friends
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
    field.best_worth, foes = 0, 0
    for other in range(field.size):
        foes += is_standing_foe(field, who, other)
    every, perfect = (foes + MOST_AIMED_AT - 1) // MOST_AIMED_AT, SPARES_FRIENDS + foes * A_FOE
    field.from_x, field.from_y, field.from_z = field.x[who], field.y[who], field.z[who]
    _try_aims(field, who, longest, every, perfect)
    seen = 0
    for foe in range(field.size if moves else 0):
        if field.best_worth == perfect:
            break
        if not is_standing_foe(field, who, foe):
            continue
        seen += 1
        # Towards that foe: until it is in range, or for what comes from its user, until the area is well over it.
        near = max(field.extent // 2, 1) if field.shape >= CONE else longest
        x, y, z = (
            _nearer(field, field.x[who], field.x[foe], near, moves),
            _nearer(field, field.y[who], field.y[foe], near, moves),
            field.z[who],
        )
        z = _nearer(field, z, field.z[foe], near, moves) if field.flies[who] else z
        is_new = gap_to(field, who, x, y, z) > 0 and (x != field.from_x or y != field.from_y or z != field.from_z)
        if seen % every == 0 and is_new and is_free(field, who, x, y, z) and can_get_to(field, who, x, y, z):
            field.from_x, field.from_y, field.from_z = x, y, z
            _try_aims(field, who, longest, every, perfect)


def _nearer(field: Field, own: int, its: int, near: int, moves: int) -> int:
    return own + sign(field, its - own) * min(max(abs(its - own) - near, 0), moves)


def _try_aims(field: Field, who: int, longest: int, every: int, perfect: int) -> None:
    if field.shape == EMANATION:
        _try(field, who, field.from_x, field.from_y, field.from_z, FAR)
        return
    size, seen = field.extent, 0
    for foe in range(field.size):
        if field.best_worth == perfect:
            return
        if not is_standing_foe(field, who, foe):
            continue
        seen += 1
        away = gap_to(field, foe, field.from_x, field.from_y, field.from_z)
        if seen % every or away > (size if field.shape >= CONE else longest + size):
            continue
        if field.shape == SPHERE:
            _try_spheres(field, who, foe, longest)
        elif field.shape == CUBE:
            for way in range(9):
                x, y = field.x[foe] - way // 3 * (size - 1) // 2, field.y[foe] - way % 3 * (size - 1) // 2
                _try(field, who, x, y, field.z[foe], longest)
        else:
            _try_directions(field, who, foe)


def _try_spheres(field: Field, who: int, foe: int, longest: int) -> None:
    """On the foe, between it and each other, and with it at the edge."""
    x, y, z, size, has_company = field.x[foe], field.y[foe], field.z[foe], field.extent, False
    for other in range(max(foe - 2 * MOST_AIMED_AT, 0), min(field.size, foe + 2 * MOST_AIMED_AT)):
        if other != foe and is_standing_foe(field, who, other) and gap_to(field, other, x, y, z) <= 2 * size:
            has_company = True
            if other > foe:
                _try(
                    field, who, (x + field.x[other]) // 2, (y + field.y[other]) // 2, (z + field.z[other]) // 2, longest
                )
    for turn in range(9):
        if not has_company and field.best_worth >= SPARES_FRIENDS:
            return
        dx, dy = (turn + 4) % 9 // 3 - 1, (turn + 4) % 3 - 1
        edge = size * 7 // 10 if dx and dy else size
        to_x, to_y = min(max(x + dx * edge, 0), field.length - 1), min(max(y + dy * edge, 0), field.width - 1)
        _try(field, who, to_x, to_y, z, longest)


def _try_directions(field: Field, who: int, foe: int) -> None:
    """At the foe, and then a cone with the foe on either edge, or a line between it and each other."""
    x, y, z = field.x[foe], field.y[foe], field.z[foe]
    dx, dy, dz = x - field.from_x, y - field.from_y, z - field.from_z
    _try(field, who, x, y, z, FAR)
    for edge in range(2 if field.shape == CONE else 0):
        aside = (2 * edge - 1) * field.cone
        to_x, to_y = field.from_x + 100 * dx - aside * dy, field.from_y + 100 * dy + aside * dx
        _try(field, who, to_x, to_y, field.from_z + 100 * dz, FAR)
    for other in range(foe + 1, min(field.size, foe + 2 * MOST_AIMED_AT) if field.shape == LINE else 0):
        if is_standing_foe(field, who, other):
            _try(field, who, field.x[other] + dx, field.y[other] + dy, field.z[other] + dz, FAR)


def _try(field: Field, who: int, x: int, y: int, z: int, longest: int) -> None:
    if field.shape <= CUBE and not field.scenery[who]:
        last = field.extent - 1 if field.shape == CUBE else 0
        dx, dy = max(x - field.from_x, field.from_x - x - last), max(y - field.from_y, field.from_y - y - last)
        if max(dx, dy, z - field.from_z, field.from_z - z - last) > longest:
            return
        if field.shape == SPHERE and not is_inside(field, x, y):
            return
    field.aim_x, field.aim_y, field.aim_z = x, y, z
    foes, friends, size = 0, 0, field.extent
    near_x, near_y = x if field.shape <= CUBE else field.from_x, y if field.shape <= CUBE else field.from_y
    for other in range(field.size):
        if other == who:
            friends += (
                field.shape <= CUBE
                and field.friends != SPARED
                and not field.scenery[who]
                and holds(field, field.from_x, field.from_y, field.from_z)
            )
        elif (
            abs(field.x[other] - near_x) <= size
            and abs(field.y[other] - near_y) <= size
            and is_caught(field, who, other)
        ):
            friends += field.side[other] == field.side[who]
            foes += field.side[other] != field.side[who] and field.standing[other] > 0
    worth = foes * A_FOE - friends + (0 if friends else SPARES_FRIENDS)
    if foes and worth > field.best_worth:
        field.best_worth, field.best_x, field.best_y, field.best_z = worth, x, y, z
        field.best_from_x, field.best_from_y, field.best_from_z = field.from_x, field.from_y, field.from_z
