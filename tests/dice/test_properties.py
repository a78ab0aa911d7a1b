"""What must hold for any expression."""

import json
from collections import Counter, defaultdict
from fractions import Fraction
from math import sqrt
from unittest import mock

import d20
import pytest
from dice.grammar import (
    AVRAE_MODIFIER,
    EXPRESSION,
    POOL,
    ROLL20_MODIFIER,
    enumerate_rolls,
    joined,
    one_of,
    readable,
    seeded,
    several,
)
from hypothesis import given, reject
from hypothesis import strategies as st

from thwack import LimitError, NotationError, ThwackError, odds, roll, roll_many
from thwack.dice import bulk
from thwack.dice.parser import DIALECTS, parse
from thwack.dice.program import Program
from thwack.dice.rolling import Roll, random_throw, rolls, uniform
from thwack.dice.wording import spell_expression

ANY = st.one_of(POOL, EXPRESSION)
ANY_DIALECT = st.sampled_from([None, *DIALECTS])


def solved(text, dialect=None, cutoff=1e-6):
    """Skips the few expressions that stack explosions deep enough to slow the tests."""
    try:
        with mock.patch("thwack.dice.distribution.MAX_WORK", 3e8):
            return odds(text, dialect=dialect, cutoff=cutoff)
    except NotationError as error:
        assert any(reason in str(error) for reason in ("divide by zero", "never end"))
    except LimitError:
        assert any(explosion in text for explosion in "!xe")
    return reject()


def assert_matches_enumeration(text, dialect=None):
    tree = readable(text, dialect)
    fast = solved(text, dialect)
    slow, unreached = enumerate_rolls(tree)
    assert sum(fast.pmf.values()) + fast.truncated == pytest.approx(1, abs=1e-12)
    assert fast.truncated <= 1e-6
    for total in {*slow, *fast.pmf}:
        ways, outcomes, is_exact = fast.ways(total, total)
        assert Fraction(ways, outcomes) <= slow[total] + unreached
        assert Fraction(ways, outcomes) >= slow[total] - (0 if is_exact else fast.truncated * 1.000001)
    assert fast.min is None or all(total >= fast.min for total in slow)
    assert fast.max is None or all(total <= fast.max for total in slow)
    if not unreached:
        assert (fast.min, fast.max) == (min(slow), max(slow))


@seeded(80)
@given(POOL)
def test_odds_of_any_modifiers_equal_enumeration(text):
    assert_matches_enumeration(text)


@seeded(80)
@given(EXPRESSION)
def test_odds_of_any_arithmetic_equal_enumeration(text):
    assert_matches_enumeration(text)


@seeded(60)
@given(joined(one_of("2d4 3d3 3d4"), several(AVRAE_MODIFIER, 1, 3)))
def test_odds_of_avrae_modifiers_equal_enumeration(text):
    assert_matches_enumeration(text, "avrae")


@seeded(30)
@given(joined(one_of("1d4 2d4"), several(ROLL20_MODIFIER, 2, 3), one_of("+0 =4 kh1 dl1")))
def test_odds_of_roll20_modifiers_equal_enumeration(text):
    assert_matches_enumeration(text, "roll20")


@seeded(80)
@given(ANY)
def test_bounds_do_not_depend_on_where_explosions_are_cut(text):
    readable(text)
    near, far = solved(text, cutoff=1e-4), solved(text, cutoff=1e-7)
    assert (near.min, near.max) == (far.min, far.max)
    assert max(far.pmf) > max(near.pmf) if far.max is None else far.max in far.pmf
    assert min(far.pmf) < min(near.pmf) if far.min is None else far.min in far.pmf


def assert_drawn_from(distribution, totals):
    """By the largest gap between the two cumulative shares, which chance passes once in a million."""
    seen, so_far = Counter(map(int, totals)), 0
    for total in sorted(seen):
        so_far += seen[total]
        assert total in distribution.pmf or not distribution.is_exact(total)
        assert abs(so_far / len(totals) - distribution.at_most(total)) < 2.7 / sqrt(len(totals))


@seeded(40)
@given(ANY)
def test_rolls_and_bulk_rolls_follow_the_odds(text):
    readable(text)
    distribution = solved(text)
    assert_drawn_from(distribution, [made.total for made in rolls(text, 1000, seed=1)])
    assert_drawn_from(distribution, roll_many(text, 3000, seed=1))


@pytest.mark.parametrize(
    "text",
    [
        "3d6 + 2",
        "5d8kh2 - 4d6dl1[a]",
        "max(4d6kl1, 4d6dh3) * -1d4",
        "3d6kh5 >= 3d6kl0 + 10",
        "min(3d6!, 9) != 9",
        "4d6ro1 / 2",
    ],
)
def test_bulk_rolls_follow_the_odds_when_made_without_them(text):
    with mock.patch.object(bulk, "solve", side_effect=LimitError):
        totals = roll_many(text, 5000, seed=1)
    assert_drawn_from(odds(text), totals)


@seeded(200)
@given(st.one_of(ANY, joined("3d6", several(AVRAE_MODIFIER | ROLL20_MODIFIER, 1, 3))), ANY_DIALECT)
def test_printing_then_parsing_gives_the_same_tree(text, dialect):
    tree = readable(text + " for luck", dialect)
    assert parse(spell_expression(tree), dialect) == tree


@seeded(60)
@given(ANY, st.integers(0, 99))
def test_the_faces_of_a_roll_give_the_same_roll(text, seed):
    readable(text)
    solved(text)
    made = roll(text, seed=seed)
    assert roll(text, dice=made.faces).to_dict() == made.to_dict()
    assert sorted(made.faces) == sorted(face for pool in made.pools for die in pool["dice"] for face in die["faces"])


PIECES = one_of("d d6 2d4 1 0 99 F % ! x k h l p r o e cs f min max ( ) { } [ ] , + - * / < > = . # é \x1b ٣ −")


@seeded(400)
@given(st.one_of(st.text(max_size=12), several(st.one_of(PIECES, st.just(" ")), 1, 8)), ANY_DIALECT)
def test_any_text_gives_a_result_or_a_clear_error(text, dialect):
    try:
        made = roll(text, dialect=dialect, seed=1)
    except ThwackError as error:
        assert "\x1b" not in str(error)
    else:
        assert json.loads(json.dumps(made.to_dict()))["total"] == made.total
        assert "\x1b" not in str(made) + made.reading


def avrae_pool(sides):
    return joined(st.integers(1, 5), f"d{sides}", several(AVRAE_MODIFIER, 0, 3))


@seeded(200)
@given(
    st.one_of(
        joined(avrae_pool(6), one_of("+ - * >= < =="), avrae_pool(4), one_of("+1 /2 //2 *-3/2")),
        joined("(", avrae_pool(6), ", ", avrae_pool(4), ", 3)", one_of("kh1 pl1 k3 p>4 kh1kl1"), " - 1d%"),
    ),
    st.integers(0, 999),
)
def test_the_same_faces_give_the_same_total_as_d20(text, seed):
    tree, by_sides, at_random = readable(text, "avrae"), defaultdict(list), random_throw(uniform(seed), [])

    def throw(sides, amount):
        faces = at_random(sides, amount)
        by_sides[sides] += faces
        return faces

    def randrange(start, *percentile):
        # d20 finishes each set of dice before it starts the next, so the faces are matched up by kind of die.
        return by_sides[-10].pop(0) if percentile else by_sides[start].pop(0) - 1

    ours = Roll(Program(tree), throw, []).total
    with mock.patch("random.randrange", randrange):
        assert d20.roll(text).total == ours
    assert not any(by_sides.values())
