"""A simulated fight's dice are fair, and tell nothing of each other."""

import re
from collections import Counter
from itertools import combinations
from types import SimpleNamespace

from generic import assert_likely
from starters import starter

from thwack.simulation import streams
from thwack.simulation.streams import FIRST_SHARED, FOR_THE_RECORD, OWN

TURNS, SIDES = 8_000, 4


def dice_of_a_turn(number):
    arena = SimpleNamespace(streams=[0] * 4, salt=[7], sharing=0, shared_streams=2)
    arena.key = streams.scrambled(arena, 1, number)
    streams.start_streams(arena, 0, 33)
    dice = [streams.roll_die(arena, stream, SIDES) for stream in (OWN, OWN, OWN, FOR_THE_RECORD, FOR_THE_RECORD)]
    streams.start_sharing(arena)
    streams.next_target(arena)
    shared = (FIRST_SHARED, FIRST_SHARED, FIRST_SHARED + 1, FIRST_SHARED + 1, OWN)
    return dice + [streams.roll_die(arena, stream, SIDES) for stream in shared]


def test_any_two_dice_of_a_turn_fall_independently_in_one_stream_or_in_two():
    dice = list(zip(*map(dice_of_a_turn, range(TURNS)), strict=True))
    for first, second in combinations(range(len(dice)), 2):
        pairs = Counter(zip(dice[first], dice[second], strict=True))
        assert len(pairs) == SIDES**2
        for faces, times in pairs.items():
            assert_likely(times, TURNS, 1 / SIDES**2, f"dice {first} and {second} showing {faces}")


def test_a_replay_shows_a_scored_pool_with_any_faces_that_score_the_same():
    replay = str(starter("elemental").simulate(trials=1, seed=1, choose="first", targeting="focus").replay(1))
    assert set("".join(re.findall(r"Defense \d+d6 \[(.+?)\]", replay))) == set("123456, ")
