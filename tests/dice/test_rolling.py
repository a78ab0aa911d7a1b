"""Single rolls, bulk rolls and formulas."""

import pickle
import subprocess
import sys

import numpy as np
import pytest

from thwack import DiceError, LimitError, NotationError, ThwackError, roll, roll_many
from thwack.dice.formula import parse_formula
from thwack.dice.rolling import rolls
from thwack.dice.tree import FUDGE


@pytest.mark.parametrize(
    ("text", "faces", "shown"),
    [
        ("4d6k3+2", [3, 1, 5, 6], "4d6kh3 (3, ~1~, 5, 6) + 2 = 16"),
        ("2d6ro1!", [1, 2, 6, 3], "2d6ro1! (1->6!, 2, 3) = 11"),
        ("1d6!!", [6, 6, 2], "1d6!! (6!+6!+2) = 14"),
        ("1d6!p", [6, 3], "1d6!p (6!, 3-1) = 8"),
        ("2d6min2", [1, 4], "2d6min2 (1 as 2, 4) = 6"),
        ("3d6>=5f1", [5, 1, 3], "3d6cs>=5f1 (5*, 1f, 3) = 0"),
        ("2d6[100% Fire] Big Hit", [1, 2], "Big Hit: 2d6[100% Fire] (1, 2) = 3"),
        ("{1d6, 1d6}kh1", [2, 5], "{~1d6 (2)~, 1d6 (5)}kh1 = 5"),
        ("(1d4)d6", [2, 6, 1], "(1d4 (2))d6 (6, 1) = 7"),
        ("1d20+5>=15", [10], "(1d20 (10) + 5 >= 15) = 1"),
        ("1d4[\x1b[2J] + 1[\0]", [1], r"1d4[\x1b[2J] (1) + 1[\x00] = 2"),
    ],
)
def test_every_die_is_shown(text, faces, shown):
    assert str(roll(text, dice=faces)) == shown


def test_all_the_dice_come_first_then_each_added_die_as_it_became_due():
    assert str(roll("1d6! + 1d8! + 1d4", dice=[6, 8, 2, 6, 7, 1])) == "1d6! (6!, 6!, 1) + 1d8! (8!, 7) + 1d4 (2) = 30"


def test_the_dice_as_data():
    assert roll("2d6ro1kh1[fire]", dice=[1, 2, 5]).pools == [
        {
            "notation": "2d6ro1kh1",
            "label": "fire",
            "dice": [
                {"faces": [1, 5], "value": 5, "kept": True, "marks": ["rerolled"]},
                {"faces": [2], "value": 2, "kept": False, "marks": []},
            ],
        }
    ]


def test_the_reading_says_what_the_dialect_made_of_it():
    assert roll("2d6r<2", dialect="roll20").reading == "2 dice of 6 sides, reroll any of 2 or less until clear."
    assert roll("2d6r<2", dialect="foundry").reading == "2 dice of 6 sides, reroll any of 1 or less once."


@pytest.mark.parametrize(
    ("faces", "message"),
    [
        ([1], "1d6 is still to be rolled"),
        ([6, 1], "1d6 is still to be rolled"),
        ([1, 2, 3], "3 were given, and the roll takes 2"),
        ([1, 7], "Face 2 is 7"),
        ([0, 1], "shows 1 to 6"),
        ([1.5, 2], "whole number"),
        ([True, 2], "whole number"),
        ("1,two", "'two' is not a face"),
        (3, "a list"),
    ],
)
def test_wrong_faces_say_what_was_needed(faces, message):
    with pytest.raises(DiceError, match=message):
        roll("2d6!", dice=faces)


def test_faces_as_typed():
    assert roll("4dF", dice="+, - 0,−1").faces == [1, -1, 0, -1]
    assert [made.total for made in rolls("2d6", 2, dice=np.array([1, 2, 3, 4]))] == [3, 7]


def test_seeds_repeat():
    assert roll("20d20", seed=0).faces == roll("20d20", seed=0).faces != roll("20d20", seed=1).faces
    assert list(roll_many("8d6!", 50, seed=0)) == list(roll_many("8d6!", 50, seed=0)) != list(roll_many("8d6!", 50))


def test_a_roll_can_be_pickled():
    made = roll("4d6!kh3")
    assert str(pickle.loads(pickle.dumps(made))) == str(made)


def test_a_pool_of_ten_thousand_dice():
    assert len(roll("10000d6!kh5000").faces) > 10_000
    totals = roll_many("10000d100", 200, seed=1)
    assert (totals.dtype, totals.shape) == (np.int64, (200,))
    assert totals.mean() == pytest.approx(505_000, abs=1000)


def test_bulk_rolls_reach_rare_totals_as_often_as_they_should():
    assert 5 <= (roll_many("7d6", 5_000_000, seed=1) == 42).sum() <= 35  # 17.9 are expected


@pytest.mark.parametrize("times", [-1, 10**9, 2.5, "3"])
def test_a_bad_number_of_rolls_is_refused(times):
    with pytest.raises(ThwackError):
        roll_many("1d6", times)


def test_too_many_dice_in_bulk_are_refused():
    with pytest.raises(LimitError, match="Ask for"):
        roll_many("100000d1000", 1_000_000)


def test_bulk_totals_never_wrap_round():
    with pytest.raises(LimitError):
        roll_many("1d2!! * 499999999999999 * 1000", 1000, seed=1)


def test_rolling_imports_nothing_heavy():
    script = (
        "import sys, thwack.cli.dice, thwack.dice.formula; str(thwack.roll('4d6!kh3'));"
        "print({'numpy', 'flint', 'matplotlib', 'fractions', 'dataclasses'} & set(sys.modules))"
    )
    assert subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stdout == "set()\n"


@pytest.mark.parametrize(
    ("text", "spelled", "plain", "count", "bounds"),
    [
        ("2D8 - 1", "2d8-1", ((2, 8),), 2, (1, 15)),
        ("+3", "3", (), 0, (3, 3)),
        ("0D+2", "2", (), 0, (2, 2)),
        ("4D+2", "4d6+2", ((4, 6),), 4, (6, 26)),
        ("1 + 2d6[fire] + d4", "2d6[fire]+1d4+1", ((2, 6), (1, 4)), 3, (4, 17)),
        ("1d8+1d6-1d4", "1d8+1d6-1d4", None, 3, (-2, 13)),
        ("4d6k3+2", "4d6kh3+2", None, 4, (5, 20)),
        ("1d6!+1", "1d6!+1", None, 1, (2, None)),
        ("-1d6!", "-1d6!", None, 1, (None, -1)),
        ("2d6!kl1", "2d6!kl1", None, 2, (1, 5)),
        ("4dF", "4dF", None, 4, (-4, 4)),
    ],
)
def test_formula(text, spelled, plain, count, bounds):
    formula = parse_formula(text)
    assert (str(formula), formula.plain, formula.count) == (spelled, plain, count)
    assert (formula.minimum, formula.maximum) == bounds
    assert len({formula, parse_formula(spelled), pickle.loads(pickle.dumps(formula))}) == 1


@pytest.mark.parametrize("text", ["2d6*2", "2d6 fire", "(1d4)d6", "1.5", "{1d6, 1d8}kh1", "1d6 >= 2", ""])
def test_a_formula_is_only_a_sum(text):
    with pytest.raises(NotationError):
        parse_formula(text)


def test_formula_arithmetic():
    formula = parse_formula("1d8+2") + parse_formula("2d6kh1-1")
    assert [str(f) for f in (formula, formula.dice, formula.times(0))] == ["1d8+2d6kh1+1", "1d8+2d6kh1", "1"]
    assert str(formula.times(2)) == "1d8+2d6kh1+1d8+2d6kh1+1"
    assert parse_formula("2d6+1").times(5000) == parse_formula("10000d6+1")
    with pytest.raises(LimitError):
        formula.times(10**12)
    with pytest.raises(AttributeError):
        formula.flat = 2


def test_a_formula_draws_faces_in_the_order_they_are_typed():
    asked, faces = [], iter([6, 3, -1, 2])
    assert parse_formula("1d6!+1d8+1dF+1").roll(lambda sides: asked.append(sides) or next(faces)) == 11
    assert asked == [6, 8, FUDGE, 6]


def test_formula_chances():
    assert parse_formula("1d2+1").chances(1e-12) == ([2, 3], [0.5, 0.5], 0.0)
    totals, chances, lost = parse_formula("1d6!+1").times(20).chances(1e-250)
    assert (totals[0], chances[0]) == (21, 1 / 6**20)
    assert 0 < lost <= 1e-250
