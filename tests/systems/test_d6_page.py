"""Each rule, table and example of the published page on scale in Star Wars D6, in the page's order."""

from fractions import Fraction

import pytest
from duels import Game

from thwack.systems.d6.fields import SCALES

GAME = Game("d6", {}, {"skill": "4D", "difficulty": 15}, {"strength": "3D"})
FRACTIONS = """
    1   1/3 1/9 1/27 1/81 1/792
    3   1   1/3 1/9  1/27 1/243
    9   3   1   1/3  1/9  1/81
    27  9   3   1    1/3  1/27
    81  27  9   3    1    1/9
    792 81  27  9    3    1
"""
PERCENTAGES = """
    100   33   11   3.7 1.23 0.126
    300   100  33   11  3.7  0.411
    900   300  100  33  11   1.23
    2700  900  300  100 33   3.7
    8100  2700 900  300 100  11
    79200 8100 2700 900 300  100
"""


def cells(table):
    for weapon, line in zip(SCALES, table.strip().splitlines(), strict=True):
        yield from ((weapon, target, Fraction(cell)) for target, cell in zip(SCALES, line.split(), strict=True))


def scaled(damage, weapon, target):
    roster = GAME.roster(x={"damage": damage, "scale": weapon, "difficulty": 1000}, b={"scale": target})
    return roster.attack("a", "b", seed=1).scaled_damage


def test_some_ammunition_does_a_higher_scale_of_damage_than_its_wielder():
    assert (scaled("5D", None, "speeder"), scaled("5D", "speeder", "speeder")) == ("1D+2", "5D")


def test_table_of_fractions():
    for weapon, target, factor in cells(FRACTIONS):
        assert scaled(f"{factor.denominator}D", weapon, target) == f"{factor.numerator}D"


def test_table_of_percentages_is_the_same_rounded():
    for (weapon, target, percent), (_, _, factor) in zip(cells(PERCENTAGES), cells(FRACTIONS), strict=True):
        dice = int(scaled(f"{factor.denominator}D", weapon, target).removesuffix("D"))
        assert 100 * dice / factor.denominator == pytest.approx(float(percent), rel=0.011)


def test_example_of_shooting_at_a_higher_scale():
    assert scaled("6D", "character", "speeder") == "2D"


def test_example_of_shooting_at_a_lower_scale():
    assert scaled("7D", "speeder", "character") == "21D"


def test_multiple_scales_of_difference():
    assert (scaled("9D", "character", "walker"), scaled("7D", "Death Star", "character")) == ("1D", "5544D")


def test_smaller_targets_are_harder_to_hit_and_larger_ones_easier():
    shot = {"damage": "0D", "scale": "speeder"}
    smaller, same, larger = (GAME.odds(x=shot, b={"scale": scale}).hit for scale in SCALES[:3])
    assert smaller < same < larger
    assert larger == pytest.approx(GAME.odds(x={"damage": "0D", "skill": "6D"}).hit)
