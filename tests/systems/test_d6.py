from fractions import Fraction

import pytest
from duels import Game

from thwack import RosterError, RuleError
from thwack.systems.d6.fields import SCALES

GAME = Game("d6", {}, {"damage": "5D", "skill": "1D", "difficulty": 1}, {"strength": "3D"})
PRINTED = """
    1   1/3 1/9 1/27 1/81 1/792
    3   1   1/3 1/9  1/27 1/243
    9   3   1   1/3  1/9  1/81
    27  9   3   1    1/3  1/27
    81  27  9   3    1    1/9
    792 81  27  9    3    1
"""


def scaled(damage, weapon, target, **house):
    roster = GAME.roster(x={"damage": damage, "scale": weapon}, b={"scale": target}, house=house)
    return roster.attack("a", "b", seed=1).scaled_damage


def by_margin(margin, **target):
    roster = GAME.roster(x={"damage": "6D"}, b=target, house={"wild_die": False})
    result = roster.attack("a", "b", totals={"damage": 10 + margin, "resist": 10})
    assert (result.margin, bool(str(result))) == (margin, True)
    return result.target


def test_scale_of_the_pages_examples():
    assert scaled("6D", "character", "speeder") == "2D"
    assert scaled("7D", "speeder", "character") == "21D"
    assert scaled("7D", "Death Star", "character") == "5544D"


def test_scale_works_in_pips():
    assert [scaled(code, "character", "speeder") for code in ("4D", "2D+2", "0D+2")] == ["1D+1", "0D+2", "0D"]
    assert scaled("2d6+4", "speeder", "speeder") == "3D+1"
    result = GAME.attack(x={"damage": "2D"}, b={"scale": "walker"}, house={"scale_to_hit": False}, attack=[3])
    assert (result.hit, result.damage, result.margin) == (True, 0, None)


def test_scale_table_as_printed_and_consistent():
    sizes = dict(zip(SCALES, (1, 3, 9, 27, 81, 729), strict=True))
    for weapon, line in zip(SCALES, PRINTED.strip().splitlines(), strict=True):
        for target, printed in zip(SCALES, line.split(), strict=True):
            for table, factor in ("printed", Fraction(printed)), ("consistent", Fraction(sizes[weapon], sizes[target])):
                assert scaled(f"{factor.denominator}D", weapon, target, scale_table=table) == f"{factor.numerator}D"


def test_wild_die_explodes_and_flags_a_one():
    result = GAME.attack(x={"damage": "2D"}, attack=[2], damage=[6, 6, 6, 1], resist=[5, 6, 6])
    assert (result.damage, result.complication) == (19, False)
    result = GAME.attack(x={"damage": "2D"}, attack=[2], damage=[1, 6], resist=[5, 6, 6])
    assert (result.damage, result.complication) == (7, True)
    tame = GAME.attack(x={"damage": "1D"}, house={"wild_die": False}, attack=[1], damage=[6], resist=[6, 6, 6])
    assert (tame.damage, tame.complication) == (6, False)


def test_attack_hits_on_reaching_the_dodge_or_difficulty():
    harmless = {"damage": "0D", "skill": "2D+1"}
    assert [GAME.attack(x=harmless | {"difficulty": "short"}, attack=[4, last]).hit for last in (4, 5)] == [False, True]
    dodging = [GAME.attack(x=harmless, b={"dodge": "1D+2"}, attack=[2, 2], dodge=[face]).hit for face in (3, 4)]
    assert dodging == [True, False]


def test_to_hit_follows_the_weapons_scale():
    harmless = {"damage": "0D", "difficulty": 5}
    assert GAME.attack(x=harmless, b={"scale": "speeder"}, attack=[2, 2, 1]).hit
    rifle = harmless | {"scale": "speeder", "skill": "2D"}
    assert [GAME.attack(x=rifle, attack=[4, 4], dodge=[2, last]).hit for last in (1, 2)] == [True, False]
    assert GAME.attack(x=rifle, b={"dodge": "1D"}, attack=[3, 3], dodge=[2, 2, 2]).hit
    assert GAME.attack(x=rifle, house={"scale_to_hit": False}, attack=[3, 2]).hit


@pytest.mark.parametrize(
    ("state", "dice"),
    [
        ({"status": "wounded"}, 3),
        ({"status": "wounded_twice", "stunned": True}, 1),
        ({"vehicle": True, "status": "heavy"}, 4),
    ],
)
def test_penalty(state, dice):
    harmless = {"damage": "0D", "skill": "4D"}
    assert GAME.attack(state, harmless, state | {"dodge": "4D"}, attack=[2] * dice, dodge=[2] * dice).hit


def test_penalty_stops_at_no_pips_before_scale_dice():
    hurt, harmless = {"status": "wounded_twice"}, {"damage": "0D", "skill": "1D+2"}
    assert not GAME.attack(hurt, harmless).hit
    assert GAME.attack(hurt, harmless, {"scale": "speeder"}, attack=[1, 1]).hit


@pytest.mark.parametrize(
    ("margins", "status", "vehicle"),
    [
        ((-1, 0, 3), "healthy", "undamaged"),
        ((4, 8), "wounded", "light"),
        ((9, 12), "incapacitated", "heavy"),
        ((13, 15), "mortally_wounded", "severe"),
        ((16,), "dead", "destroyed"),
    ],
)
def test_wound_by_margin(margins, status, vehicle):
    for margin in margins:
        person, speeder = by_margin(margin), by_margin(margin, vehicle=True)
        assert (person.status, speeder.status) == (status, vehicle)
        assert person.stunned == speeder.stunned == (0 <= margin <= 3)
        assert (person.stuns, speeder.stuns) == (0 <= margin <= 3, 0)


def test_wound_stuns_put_out_at_one_for_each_die_of_strength():
    assert [by_margin(0, stuns=stuns, strength="2D+3").out for stuns in (1, 2)] == [False, True]
    assert GAME.roster(b={"strength": "2D+2", "armor": "2D", "stuns": 2}).creature("b").out
    assert not GAME.roster(b={"strength": "0D+2"}).creature("b").out


@pytest.mark.parametrize(
    ("was", "after_a_wound", "after_incapacitating", "after_mortal"),
    [
        ("wounded", "wounded_twice", "incapacitated", "mortally_wounded"),
        ("wounded_twice", "incapacitated", "incapacitated", "mortally_wounded"),
        ("incapacitated", "mortally_wounded", "mortally_wounded", "mortally_wounded"),
        ("mortally_wounded", "mortally_wounded", "dead", "dead"),
        ("dead", "dead", "dead", "dead"),
    ],
)
def test_accumulate(was, after_a_wound, after_incapacitating, after_mortal):
    expected = [after_a_wound, after_incapacitating, after_mortal]
    assert [by_margin(margin, status=was).status for margin in (4, 9, 13)] == expected


@pytest.mark.parametrize(
    ("was", "expected"),
    [
        ("light", ["light", "light", "heavy", "severe"]),
        ("heavy", ["heavy", "severe", "severe", "severe"]),
        ("severe", ["severe", "destroyed", "destroyed", "destroyed"]),
    ],
)
def test_vehicle(was, expected):
    assert [by_margin(margin, vehicle=True, status=was).status for margin in (0, 4, 9, 13)] == expected


def test_turn_ends_being_stunned_and_counts_towards_death():
    after = GAME.turn({"stunned": True, "stuns": 1})
    assert (after.stunned, after.stuns) == (False, 1)
    dying = {"status": "mortally_wounded", "rounds_dying": 6}
    held_on, died = GAME.turn(dying, survival=[6, 1]), GAME.turn(dying, survival=[5, 1])
    assert (held_on.status, held_on.rounds_dying, died.status) == ("mortally_wounded", 7, "dead")
    assert GAME.turn({"vehicle": True, "status": "destroyed"}).rounds_dying == 0


def test_direct_damage_and_healing_move_the_status():
    assert GAME.act("damage", {}, {"amount": 2}).status == "wounded_twice"
    assert GAME.act("damage", {}, {"amount": 9, "margin": True}).status == "incapacitated"
    assert GAME.act("damage", {"scale": "walker"}, {"amount": 25}).status == "destroyed"
    healed = GAME.act("heal", {"status": "mortally_wounded", "rounds_dying": 3}, {"amount": 1})
    assert (healed.status, healed.rounds_dying) == ("incapacitated", 0)
    assert GAME.act("heal", {"status": "dead"}, {"status": "wounded"}).status == "wounded"
    with pytest.raises(RuleError, match="dead"):
        GAME.act("heal", {"status": "dead"}, {"amount": 1})


@pytest.mark.parametrize(
    ("target", "message"),
    [
        ({"strength": 4}, r"Write 4D for dice, or 0D\+4 for pips"),
        ({"strength": "2d8"}, "not a die code"),
        ({"hull": "2D"}, "given twice"),
        ({"status": "light"}, "A character cannot be 'light'"),
    ],
)
def test_a_wrong_code_or_status_is_refused(target, message):
    with pytest.raises(RosterError, match=message):
        GAME.roster(b=target)
