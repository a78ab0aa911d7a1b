"""A battle from start to end, and a day of them. Play runs these as they stand, and a compiled battle translates them.

They know no rules. Each encounter leaves a row of figures, which `simulation/totals.py` reads.
"""

from thwack.engine.field.squares import leave_square
from thwack.engine.rules.table import NOBODY
from thwack.engine.turn.rounds import begin_round, change_standing, is_over, next_to_go, rank
from thwack.simulation.arena import Arena
from thwack.simulation.placing import form_up
from thwack.simulation.streams import OWN, next_bits, scrambled, start_streams

UPDATE, PREPARE, INITIATIVE, TAKE_TURN, FINISH_TURN, LEAVE, TEND, SHORT_REST, LONG_REST, START_TURN = range(10)
"""The parts that an arena plays for a creature."""
ROUNDS_OF_TENDING = 10
QUIET_ROUNDS = 5
"""A draw in which nobody has attacked for so long is one in which nobody could."""

# What a creature's dice follow from, besides its name. Rounds count up from the last.
PREPARING, ORDERING, FORMING_UP, RESTING, TENDING, FIGHTING = 0, 1, 2, 3, 8, 32

REACHED, WINNER, ROUNDS, IS_QUIET, OF_SIDES = range(5)
SIDE_STANDS, DEATH, LOSES_SOMEONE, BEFORE, AFTER, PER_SIDE = range(6)
STANDS, LIVES, LIVES_ONCE_TENDED, LEFT, LEFT_AT_START, DEALT, TAKEN, PER_CREATURE = range(8)
WHOLE = 10_000
"""Strength is counted in these parts of a side's full strength, so that sums are exact in any order."""
MOST_ROUNDS_CHARTED = 40


def play_fights(arena: Arena) -> None:
    for number in range(arena.number, arena.stop):
        arena.number, goes_on = number, True
        for stage in range(arena.stages):
            arena.figures[arena.row + REACHED] = goes_on
            if goes_on:
                arena.stage, arena.sharing, arena.picks = stage, 0, 0
                arena.key = scrambled(arena, scrambled(arena, arena.seed, number), stage)
                _play_encounter(arena)
                goes_on = arena.figures[arena.row + WINNER] == 0
            arena.row += arena.row_width


def _play_encounter(arena: Arena) -> None:
    for who in range(arena.size if arena.has_field else 0):  # They are still where the last encounter left them.
        leave_square(arena, who)
    arena.draw_up(arena.stage)
    for who in range(arena.size):
        if arena.lacks_something[who] and (arena.stage == 0 or arena.side[who] > 0):
            start_streams(arena, who, PREPARING)
            arena.play(PREPARE, who)
        arena.play(UPDATE, who)
        arena.figures[_of_creature(arena, who) + LEFT_AT_START] = max(arena.left[who], 0)
    for side in range(arena.sides):
        arena.figures[_of_side(arena, side) + BEFORE] = _strength(arena, side)
    if not arena.has_order:
        _roll_for_order(arena)
    if arena.has_field:
        start_streams(arena, arena.by_name[0], FORMING_UP)
        form_up(arena)
    _chart(arena, 0)
    rounds = _fight(arena)
    _chart(arena, rounds)
    _note_the_end(arena, rounds)
    _note_creatures(arena)
    rounds_left = _tend(arena, 1, ROUNDS_OF_TENDING)
    for who in range(arena.size):
        arena.figures[_of_creature(arena, who) + LIVES_ONCE_TENDED] = arena.alive[who]
    for side in range(arena.sides):
        at = _of_side(arena, side)
        arena.figures[at + LOSES_SOMEONE] = not arena.figures[at + SIDE_STANDS] or _has_a_death(arena, side)
    if arena.is_a_day:
        _recover(arena, rounds_left)


def _roll_for_order(arena: Arena) -> None:
    for number in range(arena.size):
        who = arena.by_name[number]
        start_streams(arena, who, ORDERING)
        lot = next_bits(arena, OWN) >> 10
        its, at = rank(arena, arena.play(INITIATIVE, who), lot), number
        while at > 0 and arena.ranks[at - 1] < its:
            arena.ranks[at], arena.order[at] = arena.ranks[at - 1], arena.order[at - 1]
            at -= 1
        arena.ranks[at], arena.order[at] = its, who


def _fight(arena: Arena) -> int:
    """How many rounds it takes, counting the one in which it ends."""
    if arena.is_over:
        return 0
    for rounds in range(1, arena.round_limit + 1):
        attacks, who, part = arena.attacks, arena.first_turn, FINISH_TURN
        if rounds > 1:
            begin_round(arena)
        if rounds > 1 or who == NOBODY:
            who, part = next_to_go(arena), TAKE_TURN
        while who != NOBODY:
            arena.turn = who
            start_streams(arena, who, FIGHTING + rounds)
            arena.play(part, who)
            if arena.is_over:
                return rounds
            who, part = next_to_go(arena), TAKE_TURN
        if arena.attacks > attacks:
            arena.last_attack = rounds
        _chart(arena, rounds)
    return arena.round_limit


def note_standing(arena: Arena, who: int, stands: int) -> None:
    if stands != arena.standing[who]:
        _note_a_change(arena, who, stands)


def _note_a_change(arena: Arena, who: int, stands: int) -> None:
    change_standing(arena, who, stands)
    arena.is_over = is_over(arena) and not arena.is_tending


def _tend(arena: Arena, only_the_dying: int, most: int) -> int:
    """Rounds go on without the foes: the fallen make their rolls, and their friends heal them or give first aid.

    It gives the number of rounds that were not needed.
    """
    for rounds in range(most):
        anyone = False
        for who in range(arena.size):
            side = arena.side[who]
            is_down = arena.dying[who] and arena.character[who]
            if not only_the_dying:
                is_down = arena.alive[who] and not arena.standing[who] and side == 0
            if is_down and arena.figures[_of_side(arena, side) + SIDE_STANDS]:
                if not arena.tending[side]:
                    _leave(arena, side)
                anyone = True
        if not anyone:
            return most - rounds
        for number in range(arena.size):
            who = arena.by_name[number]
            if arena.tending[arena.side[who]] and not arena.scenery[who]:
                arena.turn = who
                start_streams(arena, who, TENDING + ROUNDS_OF_TENDING * only_the_dying + rounds)
                arena.play(TEND, who)
    return 0


def _leave(arena: Arena, side: int) -> None:
    arena.tending[side], arena.is_tending, arena.is_over = 1, 1, 0
    arena.turn, arena.sharing, arena.picks, arena.walking = NOBODY, 0, 0, 0
    for number in range(arena.size):
        who = arena.by_name[number]
        if arena.side[who] == side:
            start_streams(arena, who, RESTING)
            arena.play(LEAVE, who)


def _recover(arena: Arena, rounds_left: int) -> None:
    """On a day, a party that has won lifts whom it can, has its figures noted, and then takes any rests."""
    has_won = arena.figures[arena.row + WINNER] == 0
    if has_won:
        _leave(arena, 0)
        _tend(arena, 0, rounds_left)
        _leave(arena, 0)
    _note_creatures(arena)
    arena.figures[_of_side(arena, 0) + DEATH] = _has_a_death(arena, 0)
    arena.figures[_of_side(arena, 0) + AFTER] = _strength(arena, 0)
    for number in range(2 if has_won else 0):
        rest = arena.second_rest if number else arena.first_rest
        for who in range(arena.size if rest else 0):
            if arena.side[who] == 0:
                start_streams(arena, who, RESTING + 1 + number)
                arena.play(rest, who)


def _note_the_end(arena: Arena, rounds: int) -> None:
    arena.figures[arena.row + WINNER], arena.figures[arena.row + ROUNDS] = NOBODY, rounds
    arena.figures[arena.row + IS_QUIET] = not arena.is_over and arena.last_attack <= max(rounds - QUIET_ROUNDS, 0)
    for side in range(arena.sides):
        at, stands = _of_side(arena, side), arena.standing_on_side[side] > 0
        arena.figures[at + SIDE_STANDS], arena.figures[at + DEATH] = stands, _has_a_death(arena, side)
        arena.figures[at + AFTER] = _strength(arena, side)
        if stands and arena.sides_standing == 1:
            arena.figures[arena.row + WINNER] = side


def _note_creatures(arena: Arena) -> None:
    for who in range(arena.size):
        at = _of_creature(arena, who)
        arena.figures[at + STANDS], arena.figures[at + LIVES] = arena.standing[who], arena.alive[who]
        arena.figures[at + LEFT] = max(arena.left[who], 0)
        arena.figures[at + DEALT], arena.figures[at + TAKEN] = arena.dealt[who], arena.taken[who]
    at = _of_creature(arena, arena.size)
    for number in range(arena.tallies):
        arena.figures[at + number] = arena.tally(number)


def _chart(arena: Arena, rounds: int) -> None:
    if arena.charts and rounds <= MOST_ROUNDS_CHARTED:
        at = _of_creature(arena, arena.size) + arena.tallies + rounds * arena.sides
        for side in range(arena.sides):
            arena.figures[at + side] = _strength(arena, side)


def _has_a_death(arena: Arena, side: int) -> bool:
    deaths = 0
    for who in arena.members[side]:
        deaths += arena.character[who] > arena.alive[who]
    return deaths > 0


def _strength(arena: Arena, side: int) -> int:
    """What those who are standing have left. A creature with no pool counts for one."""
    have, most = 0, 0
    for who in arena.members[side]:
        have += max(arena.left[who], 1) * arena.standing[who]
        most += max(arena.full[who], 1)
    return min((2 * have * WHOLE + most) // max(2 * most, 1), WHOLE)


def _of_side(arena: Arena, side: int) -> int:
    return arena.row + OF_SIDES + side * PER_SIDE


def _of_creature(arena: Arena, who: int) -> int:
    return arena.row + OF_SIDES + arena.sides * PER_SIDE + who * PER_CREATURE
