"""Odds against icepool and known answers, and the distribution object."""

import subprocess
import sys
import time
from fractions import Fraction
from math import comb

import icepool
import numpy as np
import pytest
from icepool import d

from thwack import LimitError, ThwackError, odds


def exploding_pool(amount, sides):
    """Added dice stay separate, which icepool models as a die of pools."""
    return d(sides).explode_to_pool(amount, depth=18)


@pytest.mark.parametrize(
    ("text", "theirs"),
    [
        ("37d11", lambda: 37 @ d(11)),
        ("13d12kh5", lambda: d(12).highest(13, 5)),
        ("9d20dh2", lambda: d(20).lowest(9, 7)),
        ("9d8dl2dh2", lambda: d(8).middle(9, 5)),
        ("5d8!", lambda: 5 @ d(8).explode(depth=16)),
        ("4d10!!kh2", lambda: d(10).explode(depth=14).highest(4, 2)),
        ("4d6!kh3", lambda: exploding_pool(4, 6).highest(3).sum()),
        ("3d8!dl1", lambda: exploding_pool(3, 8)[1:].sum()),
        ("6d6rr<=2kl4", lambda: d(6).reroll([1, 2], depth="inf").lowest(6, 4)),
        ("8d6ro1min3", lambda: 8 @ d(6).reroll([1], depth=1).clip(3, None)),
        ("30d10cs>=8f1", lambda: 30 @ d(10).map(lambda face: (face >= 8) - (face == 1))),
        ("9d10kh4cs<=6", lambda: d(10).map(lambda face: -(face <= 6)).highest(9, 4).map(abs)),
        ("14d6dl1dh2", lambda: d(6).pool(14)[1:-2].sum()),
        ("12d8ro<=2dh1dl2", lambda: d(8).reroll([1, 2], depth=1).pool(12)[2:-1].sum()),
        ("9d8min3dl3dh2", lambda: d(8).clip(3, None).pool(9)[3:-2].sum()),
        ("11d10dl1dh3cs<=6", lambda: d(10).map(lambda face: int(face <= 6)).pool(11)[3:-1].sum()),
        ("10dFdl1dh1", lambda: (d(3) - 2).middle(10, 8)),
        ("6d6dl2dh2cs>=1", lambda: icepool.Die([2])),
        ("5d6!!kl3", lambda: d(6).explode(depth=18).lowest(5, 3)),
        ("5d6!!>=5dl1", lambda: d(6).explode([5, 6], depth=30).highest(5, 4)),
        ("(20d2)d(1d2+4)", lambda: (d(2) + 4).map(lambda sides: (20 @ d(2)) @ d(sides))),
        ("7d12dl3dh3", lambda: d(12).middle(7, 1)),
        ("6d8kh4kl1cs>=4", lambda: d(8).pool(6)[2:3].sum().map(lambda face: int(face >= 4))),
        ("7d8kh5dl2", lambda: d(8).highest(7, 3)),
        ("(3d4-3)d(2d3)", lambda: (2 @ d(3)).map(lambda sides: (3 @ d(4) - 3) @ d(sides))),
        ("(2d4)d6", lambda: (2 @ d(4)) @ d(6)),
        ("{2d6, 1d12, 3d4}kh2", lambda: icepool.highest(2 @ d(6), d(12), 3 @ d(4), keep=2)),
        ("3d6 * 1d4 // 3 - 2d8", lambda: (3 @ d(6)) * d(4) // 3 - 2 @ d(8)),
    ],
)
def test_odds_agree_with_icepool(text, theirs):
    ours, die = odds(text), theirs()
    for total in {*ours.pmf, *die.outcomes()}:
        assert ours.probability(total) == pytest.approx(float(die.probability(total)), abs=1e-12)


def test_tails_keep_their_relative_accuracy():
    assert odds("200d6").fraction(200) == Fraction(1, 6**200)
    assert odds("200d6").at_least(1199) == 201 / 6**200
    assert odds("100d20kh50").fraction(50) == Fraction(1, 20**100)
    assert odds("1d6!").fraction(61) == Fraction(1, 6**11)
    assert odds("1d6!", cutoff=1e-200).fraction(601) == Fraction(1, 6**101)


def test_a_large_pool_with_both_ends_dropped_is_exact():
    middle = odds("100d20dl10dh10")
    assert (middle.exact_mean, middle.min, middle.max, middle.ways(0, 1600)[0]) == (840, 80, 1600, 20**100)
    assert middle.fraction(80) == Fraction(sum(comb(100, n) * 19**n for n in range(11)), 20**100)


@pytest.mark.parametrize("text", ["5d4!!kh3", "5d4!!kl3", "6d6!!dh1", "4d6!!>=5dl1", "4dF!!kl2"])
def test_a_chance_called_exact_does_not_depend_on_where_explosions_are_cut(text):
    near, far = odds(text, cutoff=1e-4), odds(text, cutoff=1e-60)
    exact = [total for total in range(near.min, max(near.pmf) + 2) if near.is_exact(total)]
    assert len(exact) > 5
    assert near.truncated <= 1e-4
    assert [near.fraction(total) for total in exact] == [far.fraction(total) for total in exact]


def test_the_mean_and_variance_of_a_large_sum_are_those_of_its_table():
    dice = odds("300d6 + 250d8ro1 - 1d4 + 3")
    mean = sum(total * dice.fraction(total) for total in dice.pmf)
    assert dice.exact_mean == mean
    assert dice.variance == pytest.approx(sum((total - mean) ** 2 * chance for total, chance in dice.pmf.items()))


def test_a_pool_of_ten_thousand_dice():
    assert odds("10000d10cs>=8").exact_mean == 3000
    assert odds("10000d6kh3").fraction(3) == Fraction(1, 6**10000)


@pytest.mark.parametrize(
    "text",
    [
        *("9d6", "5d20", "8d6ro1", "6d8min3", "9d10cs>=8f1", "4d6xo", "7dF"),
        *("9d6kh4", "9d20kl7", "8d6dl1", "7d8ro<=2kh3", "6d10min4dh2", "9d10kh5cs>=6f1", "6dFkh2", "5d4!!kh2"),
        *("5d6!", "4d10!>=8", "6d10!cs>=8", "3d6!min3", "3d4!!", "4d6!p", "3dF!"),
    ],
)
def test_the_methods_for_large_pools_agree_with_those_for_small(text, monkeypatch):
    small = odds(text, cutoff=1e-12)
    for name in ("weights.LARGE", "ranked._MANY", "independent._MANY"):
        monkeypatch.setattr(f"thwack.dice.exact.{name}", 2)
    large = odds(text, cutoff=1e-12)
    assert (large.min, large.max, large.truncated <= 1e-12) == (small.min, small.max, True)
    for total in {*small.pmf, *large.pmf}:
        if small.is_exact(total) and large.is_exact(total):
            assert large.fraction(total) == small.fraction(total)
        assert large.pmf.get(total, 0) == pytest.approx(small.pmf.get(total, 0), abs=1e-12)


def test_a_table_made_in_pieces_and_summed_in_strides_is_the_same(monkeypatch):
    whole = odds("9d6 + 7d10")
    expected = [whole.ways(20, total) for total in range(130)]
    monkeypatch.setattr("thwack.dice.exact.work.Work.product", lambda *_: 3)
    monkeypatch.setattr("thwack.dice.distribution._RUNNING_BITS", 700)
    pieced = odds("9d6 + 7d10")
    assert [pieced.ways(20, total) for total in range(130)] == expected


@pytest.mark.skipif(sys.platform != "linux", reason="caps the address space")
@pytest.mark.parametrize(
    ("text", "mean"), [("10000d20", 105000), ("10000d6!", 42000), ("10000d6dl1", 34999), ("100d6kh50!", 318.0096)]
)
def test_large_pools_fit_in_a_gigabyte(text, mean):
    program = (
        "import resource, sys, thwack; resource.setrlimit(resource.RLIMIT_AS, (10**9, 10**9));"
        "print(thwack.odds(sys.argv[1]))"
    )
    done = subprocess.run([sys.executable, "-c", program, text], capture_output=True, text=True, check=True)
    assert done.stdout.startswith(f"{text}: mean {mean},")


def test_a_total_past_the_cut_is_followed_further():
    die = odds("1d6!")
    assert (die.fraction(199), die.fraction(600)) == (Fraction(1, 6**34), 0)
    assert (die.probability(601), die.at_least(601), die.between(601, 605)) == (1 / 6**101, 1 / 6**100, 5 / 6**101)
    assert odds("-1d6!").at_most(-601) == 1 / 6**100
    assert odds("1d6! >= 601").fraction(1) == Fraction(1, 6**100)
    assert odds("1d6!", cutoff=1e-3).quantile(1 - 1e-9) == die.quantile(1 - 1e-9) == 70
    assert odds("-1d6!").quantile(1e-40) == -310


@pytest.mark.parametrize(
    "ask",
    [
        lambda: odds("1d6!").fraction(10**6 + 1),
        lambda: odds("1d6! - 1d6!").fraction(0),
        lambda: (odds("1d6!") + 1).fraction(500),
        lambda: (-odds("1d6!")).quantile(1e-40),
    ],
)
def test_an_exact_answer_that_the_cut_hides_is_refused(ask):
    with pytest.raises(LimitError, match="not followed far enough"):
        ask()


@pytest.mark.parametrize(
    ("text", "low", "high"),
    [
        ("1d6!", 1, None),
        ("-1d6!", None, -1),
        ("1d6! - 1d6!", None, None),
        ("1d6!1", 2, None),
        ("3d6!kh2", 2, 12),
        ("3d6!kl1", 1, 5),
        ("3d6!dl1", 2, None),
        ("3d6!!kl1", 1, None),
        ("3d6!!max20", 3, 60),
        ("3d6!cs=1", 0, 3),
        ("3d6!cs=1f6", None, 3),
        ("1d6! >= 1000", 0, 1),
        ("min(1d6!, 1000)", 1, 1000),
        ("ceil(12 / 1d6!)", 1, 12),
        ("(1d4!)d6", 1, None),
        ("(1d4!)d6kh1", 1, 6),
        ("{1d6!, 1d4, 2}dh1", 2, 6),
    ],
)
def test_true_bounds(text, low, high):
    assert (odds(text).min, odds(text).max) == (low, high)


def test_explosions_leave_out_too_little_to_show_in_the_mean():
    assert (odds("1d6!").mean, odds("3d10!cs>=8").mean, odds("1d6!p").mean) == (4.2, 1, 4)
    assert 0 < odds("20d6!").truncated < 1e-12
    assert odds("1d6!").exact_mean is None


def test_nothing_is_left_out_when_it_makes_no_difference():
    assert odds("1d6! >= 8").exact_mean == Fraction(5, 36)
    assert odds("4d6!kh3").truncated == odds("3d6!cs=1").truncated == odds("2d6!!cs>=13").truncated == 0


@pytest.mark.parametrize("text", ["2dF!!", "3dF!!kh2"])
def test_a_compounded_fudge_die_can_fall_back(text):
    near, far = odds(text, cutoff=1e-4), odds(text)
    assert all(near.fraction(total) == far.fraction(total) for total in near.pmf if near.is_exact(total))


@pytest.mark.parametrize(
    "text",
    [
        "100000d6",
        "5000d100kh2500",
        "100d100 * 100d100",
        "1d6 + 1000d1000",
        "10000d6! + 10000d20!",
        "(10d10)d(1d100) * 10000d20min2ro1dh1",
        "10000d10! / 100d20dl10dh10",
        "{10000d20ro1, 300d20kh150, 1d6}kh2",
        "100d1000dh50kh50!p",
        "10000d6!dh5000!",
        "9000d6dl1 + 9000d8",
        "+".join(["300d20kh150"] * 99),
    ],
    ids=len,
)
def test_too_much_work_is_refused_before_any_large_table_is_made(text):
    began = time.process_time()
    with pytest.raises(LimitError):
        odds(text)
    assert time.process_time() - began < 1


def test_a_large_group_is_refused():
    with pytest.raises(LimitError):
        odds("{50d100, 51d100, 52d100}kh2")


def test_summary():
    dice = odds("2d6")
    assert (dice.mean, dice.median, dice.min, dice.max, dice.variance) == (7, 7, 2, 12, 35 / 6)
    assert (dice.at_least(11), dice.at_most(1), dice.between(6, 8), dice.probability(13)) == (1 / 12, 0, 4 / 9, 0)
    assert [odds("1d6").quantile(share) for share in (0, 1 / 3, 0.34, 0.5, 1)] == [1, 2, 3, 3, 6]
    assert odds("1d6!").median == odds("1d6! + 0 * 1d6!").median == 3
    for share in (1, 90, float("nan")):
        with pytest.raises(ThwackError):
            odds("1d6!").quantile(share)


def test_arithmetic_between_distributions():
    six, four = odds("1d6"), odds("1d4")
    assert six + six == 2 @ six == sum([six, six]) == odds("2d6") != 2 * six
    assert abs(10 - six * four) // 2 == odds("abs(10 - 1d6 * 1d4) // 2")
    assert -six / 2 == odds("-1d6 / 2")
    assert np.int64(3) + odds("1d10") * 0.1 == odds("3 + 1d10 * 0.1")
    assert odds("1d6!") + odds("1d6!") == odds("2d6!")
    assert ((six > four).exact_mean, (six <= 2).exact_mean) == (Fraction(7, 12), Fraction(1, 3))
    assert six.beats(six, six).exact_mean == Fraction(55, 216)
    with pytest.raises(TypeError, match="mean"):
        bool(six > four)
    with pytest.raises(ThwackError):
        six * float("nan")
    with pytest.raises(LimitError):
        six * 10**18


def test_arrays_and_rich_display():
    totals, chances = odds("1d2[<b>]").to_arrays()
    assert (totals.tolist(), chances.tolist()) == ([1, 2], [0.5, 0.5])
    assert "1d2[&lt;b&gt;]: mean 1.5" in odds("1d2[<b>]")._repr_html_()


@pytest.mark.parametrize("text", ["5d6 >= 6", "200d6 > 200", "500d6 > 500", "1d6! < 1000"])
def test_a_near_certainty_is_never_printed_as_one(text):
    total, exactly, at_least, *_ = str(odds(text)).splitlines()[-1].split()
    assert total == "1"
    assert exactly == at_least
    assert exactly in ("99.99%", ">99.99%")
