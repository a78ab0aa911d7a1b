"""Who stands where."""

NOWHERE = -1
FAR = 1_000
"""Further than any two squares are apart."""
LEAVING, ENTERING = 1, 2
CARRIED = 2
"""A step that is forced, and no push."""
DISENGAGED, WITHDRAWING = 1, 2
"""Ways to move that give no free attack. One who withdraws has half its speed."""


class Field:
    """Each list has an entry for each creature, but for the last three."""

    size: int
    length: int
    width: int
    ceiling: int
    cone: int
    """How far a cone spreads to one side for each square of its length, in hundredths."""
    may_withdraw: int
    is_watched: int
    """Whether anyone answers a foe's moves."""
    turn: int
    clock: int
    """It moves on whenever anything here changes, so that an answer can be kept until then."""

    by_name: list[int]
    """Everyone in order of name. Where a search takes the first, this keeps the roster's order from mattering."""
    foes: list[list[int]]
    friends: list[list[int]]
    """Itself included. These too are in order of name, and leave out scenery."""
    side: list[int]
    scenery: list[int]
    x: list[int]
    y: list[int]
    z: list[int]
    standing: list[int]
    able: list[int]
    alive: list[int]
    speed: list[int]
    flies: list[int]
    moves_or_acts: list[int]
    provokes: list[int]
    shut_away: list[int]
    status: list[int]
    """Those eight in one number, to tell when any of them changes."""
    reach: list[int]
    watches: list[int]
    """Whether it answers a foe's LEAVING its reach, or ENTERING it."""
    keeps_within: list[int]
    """The usual range of the attack that it relies on, or 0 if that is melee."""

    # The turn under way
    moved: int
    dashes: int
    careful: int
    """DISENGAGED, WITHDRAWING or 0."""
    feared: int
    """Whom the creature will not step nearer to, plus 1."""
    heading_for: int
    in_the_way: int
    attacks: int
    """How many have been made in the whole fight."""
    attacks_before: int
    threatened: int
    threatened_at: int
    looked_at: int
    foe_is_near: int
    asked: list[int]
    """What was last asked about getting within range of each creature, and when."""
    can_be_reached: list[int]
    goal_x: int
    goal_y: int
    goal_z: int
    goal_near: int
    """Any free square so near to whom it is `heading_for` will do as well as the goal."""
    safe_x: int
    safe_y: int
    safe_z: int
    route_length: int
    route_at: int
    walking: int
    walked: int
    provoked: list[int]
    has_answered: list[int]

    # The area that is being aimed, and the best aim so far
    shape: int
    extent: int
    treats_friends: int
    at_stake: list[int]
    """The friends that it could catch, and after them the foes."""
    friends_at_stake: int
    all_at_stake: int
    from_x: int
    from_y: int
    from_z: int
    aim_x: int
    aim_y: int
    aim_z: int
    best_worth: int
    best_from_x: int
    best_from_y: int
    best_from_z: int
    best_x: int
    best_y: int
    best_z: int
    aimed_at: int
    aimed_with: int

    route: list[int]
    """Three numbers for each step."""
    gaps: list[int]
    """Between each two creatures."""
    ground: list[int]
    """For each square, who stands there, plus 1."""

    def note_step(self, who: int, forced: int) -> None:
        """A creature has entered a square."""


def note_status(field: Field, who: int) -> None:
    """Move the clock on if anything that matters here has changed."""
    status = field.speed[who] * 128 + field.shut_away[who] * 64 + field.moves_or_acts[who] * 32 + field.flies[who] * 16
    status += field.provokes[who] * 8 + field.alive[who] * 4 + field.able[who] * 2 + field.standing[who]
    field.clock += status != field.status[who]
    field.status[who] = status


def gap(field: Field, who: int, other: int) -> int:
    return field.gaps[who * field.size + other]


def gap_to(field: Field, who: int, x: int, y: int, z: int) -> int:
    return max(abs(field.x[who] - x), abs(field.y[who] - y), abs(field.z[who] - z))


def is_inside(field: Field, x: int, y: int) -> bool:
    return 0 <= x < field.length and 0 <= y < field.width


def occupant(field: Field, x: int, y: int, z: int) -> int:
    return _flyer_at(field, x, y, z) if z else field.ground[x * field.width + y] - 1


def _flyer_at(field: Field, x: int, y: int, z: int) -> int:
    for who in range(field.size):
        if field.z[who] == z and field.x[who] == x and field.y[who] == y and field.alive[who]:
            return who
    return NOWHERE


def is_free(field: Field, who: int, x: int, y: int, z: int) -> bool:
    """Whether it may stop there. The fallen may get up again, so only the dead can be stood on."""
    if not is_inside(field, x, y):
        return False
    other = occupant(field, x, y, z)
    return other < 0 or other == who or not field.alive[other]


def is_standing_foe(field: Field, who: int, other: int) -> bool:
    return field.side[other] != field.side[who] and field.standing[other] > 0


def leave_square(field: Field, who: int) -> None:
    if field.x[who] != NOWHERE and occupant(field, field.x[who], field.y[who], 0) == who:
        field.ground[field.x[who] * field.width + field.y[who]] = 0


def stop_at(field: Field, who: int, x: int, y: int, z: int) -> None:
    leave_square(field, who)
    field.x[who], field.y[who], field.z[who] = x, y, z
    if z == 0 and not field.scenery[who]:
        field.ground[x * field.width + y] = who + 1
    size = field.size
    for other in range(size):
        away = 1 if field.scenery[who] | field.scenery[other] else gap_to(field, other, x, y, z)  # It is everywhere.
        field.gaps[who * size + other], field.gaps[other * size + who] = away, away
    field.clock += 1


def sign(field: Field, number: int) -> int:
    return (number > 0) - (number < 0)


def has_foe_within(field: Field, who: int, squares: int) -> bool:
    for foe in field.foes[who]:
        if gap(field, who, foe) <= squares and field.able[foe]:
            return True
    return False


def has_ally_near(field: Field, who: int, target: int) -> bool:
    for friend in field.friends[who]:
        if gap(field, friend, target) <= 1 and friend != who and field.able[friend]:
            return True
    return False


def moved(field: Field, who: int) -> int:
    return field.moved if field.turn == who else 0
