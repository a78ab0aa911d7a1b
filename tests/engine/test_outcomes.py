"""A roll's table of outcomes against the faces that `play` reads."""

from collections import defaultdict

import pytest
from plain_odds import results_of

from thwack import LimitError, RuleError
from thwack.engine import Die, Pool, Tally, Total, Twice, parse_formula
from thwack.engine.batch.outcomes import Depth, outcomes_of


class Unfinished(Exception):
    pass


def by_every_face(roll, smallest=1e-7):
    """Each result's chance, and the chance of the rolls too long to follow."""
    chances, waiting, unfollowed = defaultdict(float), [((), 1.0)], 0.0
    while waiting:
        faces, chance = waiting.pop()
        left = list(faces)

        def draw(sides, left=left):
            if not left:
                raise Unfinished(sides)
            return left.pop(0)

        try:
            chances[roll.play(draw)] += chance
        except Unfinished as stop:
            (sides,) = stop.args
            if chance < smallest:
                unfollowed += chance
            else:
                waiting += [((*faces, face), chance / sides) for face in range(1, sides + 1)]
    return chances, unfollowed


@pytest.mark.parametrize(
    "roll",
    [
        Total(parse_formula("2d4+1d6")),
        Total(parse_formula("3d4kh2-1d3")),
        Pool(),
        Pool((1, Die(6, explodes=6)), (2, Die(6))),
        Pool((1, Die(6, explodes=6, rerolls=1))),
        Pool((1, Die(8, explodes=3, rerolls=1, until_clear=True))),
        Pool((2, Die(4, rerolls=2))),
        Pool((1, Die(4, explodes=4, rerolls=4))),
        Tally(4, ((0, 0, 0, 1, 1, 1), (-1, 0, 0, 0, 0, 1)), lambda a, b: (b > 0, a)),
        Tally(0, ((1, 2),), int),
        Twice(Tally(2, ((0, 1, 1), (0, 0, 1)), lambda a, b: (b, a)), better=True),
        Twice(Pool((2, Die(4))), better=False),
    ],
    ids=str,
)
def test_outcomes_match_play(roll):
    played, unfollowed = by_every_face(roll)
    table = dict(results_of(roll))
    assert unfollowed < 1e-4
    assert {result: played.get(result, 0) for result in table} == pytest.approx(table, abs=unfollowed + 1e-12)
    assert sum(table.values()) == pytest.approx(1, abs=1e-12)


def test_tails_keep_their_relative_accuracy():
    assert outcomes_of(Pool((100, Die(6))), Depth()).chances[0] == pytest.approx(6.0**-100, rel=1e-12, abs=0)
    worse = outcomes_of(Twice(Pool((30, Die(6))), better=False), Depth())
    assert worse.chances[-1] == pytest.approx(6.0**-60, rel=1e-12, abs=0)


def test_a_huge_pool_reports_what_it_cuts():
    (totals,), chances, left_out, _ = outcomes_of(Pool((1, Die(6, explodes=6)), (5543, Die(6))), Depth())
    assert totals @ chances == pytest.approx(5543 * 3.5 + 4.2, rel=1e-12)
    assert 0 < left_out < 1e-13


def test_impossible_and_oversized_pools_are_refused():
    with pytest.raises(RuleError, match="never come to rest"):
        Pool((1, Die(1, explodes=1)))
    with pytest.raises(LimitError, match="limit is 100,000"):
        Pool((100_001, Die(6)))
    with pytest.raises(LimitError):
        outcomes_of(Pool((1000, Die(10_000))), Depth())
