"""A roster's own features work at each moment of Sagas, Rise and D6."""

import pytest
from duels import Game
from generic import assert_likely, check_attack

from thwack.fight import Fight

SAGAS = Game("sagas", {}, {"damage": 4}, {"max_hp": 20, "defense": 11, "threshold": 50})
RISE = Game("rise", {}, {"damage": 4}, {"max_hp": 20, "defenses": {"armor": 6}})
D6 = Game("d6", {}, {"damage": "2D", "skill": "2D", "difficulty": 8}, {"strength": "1D"})
TAME = {"wild_die": False}


def having(**feature):
    return {"features": {"it": feature}}


@pytest.mark.parametrize(
    ("game", "a", "b", "hit"),
    [
        (SAGAS, having(when="misses", rerolls=True), {}, 0.75),
        (SAGAS, having(when="misses", adds_to_roll="1d4"), {}, 0.5 + 2.5 / 20),
        (SAGAS, {}, having(when="hit_by", cost="reaction", add={"defense": 2}), 0.4),
        (SAGAS, {}, having(when="hit_by", cost="reaction", add={"defense": 50}), 0.05),
        (RISE, having(when="misses", add={"accuracy": 1}), {}, 0.6),
        (RISE, {}, having(when="hit_by", cost="reaction", add={"defenses.armor": 2}), 0.3),
        (D6, having(when="misses", rerolls=True), {}, 1 - (21 / 36) ** 2),
        (D6, having(when="misses", add={"attack.skill": "1D"}), {}, 181 / 216),
        (D6, having(when="misses", add={"attack.difficulty": -1}), {}, 21 / 36),
        (D6, {}, having(when="hit_by", cost="reaction", add={"cover": "1D"}), 20 / 216),
    ],
)
def test_a_roll_is_judged_again(game, a, b, hit):
    roster = game.roster(a, None, b, TAME if game is D6 else None)
    assert roster.odds("a", "b").hit == pytest.approx(hit)


@pytest.mark.parametrize(("game", "more", "added"), [(SAGAS, "1d6", 3.5 * 0.55), (D6, "1D", 3.5 * 15 / 36)])
def test_damage_is_added_once_a_hit_stands(game, more, added):
    house = TAME if game is D6 else None
    plain, keen = (game.odds(a, house=house) for a in ({}, having(when="hits", add={"attack.damage": more})))
    assert keen.damage.mean - plain.damage.mean == pytest.approx(added)


def test_damage_added_on_a_hit_is_multiplied_by_a_critical_in_rise():
    assert RISE.attack(having(when="hits", add={"attack.extra": 3}), attack=[10, 6]).damage == 2 * (4 + 3)


def test_damage_is_lessened_before_defences():
    rolls_with_it = having(when="taking_damage", reduces="half")
    assert SAGAS.attack(x={"damage": 9}, b=rolls_with_it | {"resistance": {"all": 1}}, attack=[11]).damage == 3
    assert RISE.attack(x={"damage": 9}, b=rolls_with_it | {"hardness": 1}, attack=[6]).damage == 3
    assert D6.attack(b=rolls_with_it, attack=[4, 4], damage=[5, 4], resist=[1]).margin == 3
    assert (SAGAS.hazard("8", rolls_with_it).hp, RISE.hazard("8", rolls_with_it).hp) == (16, 16)


@pytest.mark.parametrize(
    ("game", "b", "dice", "left"),
    [
        (SAGAS, {"hp": 3}, {}, "1/20 hp"),
        (SAGAS, {"condition": 10, "threshold": 1, "max_hp": 500}, {}, "470/500 hp, condition 10"),
        (RISE, {}, {}, "1/20 hp"),
        (
            RISE,
            {"character": True, "max_hp": 99, "hp": 20, "vital_wounds": 4},
            {"vital": [3]},
            "-10/99 hp, 4 vital wounds",
        ),
        (D6, {}, {"resist": [2]}, "wounded twice"),
    ],
)
def test_a_feature_keeps_it_from_dropping(game, b, dice, left):
    called = {"hit": True, "damage": 30 if b != {"hp": 3} else 5}
    stubborn = having(when="dropping", cancels=True, uses=1, unasked=True)
    assert game.called(called, b=b, **dice).target.out
    after = game.called(called, b=b | stubborn, **dice).target
    assert (after.summary(), after.state()["uses"]) == (left, {"it": 0})


@pytest.mark.parametrize("game", [SAGAS, RISE, D6], ids=lambda game: game.system)
def test_play_and_odds_agree_with_a_feature_at_every_moment(game):
    more = {"attack.damage": "1D" if game is D6 else "1d4"}
    a = {"again": {"when": "misses", "rerolls": True}, "harder": {"when": "hits", "once": "turn", "add": more}}
    b = {
        "flinch": {"when": "hit_by", "cost": "reaction", "adds_to_roll": "-1d2"},
        "roll": {"when": "taking_damage", "reduces": 1},
        "cling": {"when": "dropping", "cancels": True, "uses": 1, "unasked": True},
    }
    weak = {} if game is D6 else {"hp": 9}
    check_attack(game.roster({"features": a}, None, weak | {"features": b}), "a", "b", "x")


@pytest.mark.parametrize(
    ("roster", "first", "offer", "further", "damage"),
    [
        (
            SAGAS.roster(x={"damage": "4 energy"}, b={"features": ["negate_energy"]}),
            {"attack": [11]},
            ("b", "negate_energy", "Negate energy could take away the energy damage"),
            {"use_the_force": [4]},
            0,
        ),
        (
            RISE.roster({"counters": {"stamina": 2}, "features": ["desperate_exertion"]}),
            {"attack": [1]},
            ("a", "desperate_exertion", "Desperate exertion could turn the miss into a hit"),
            {"attack": [4]},
            4,
        ),
        (
            D6.roster({"counters": {"character_points": 1}}),
            {"attack": [2, 2]},
            ("a", "character_point", "Character point could turn the miss into a hit"),
            {"feature": [4], "damage": [2, 3]},
            5,
        ),
    ],
    ids=["sagas", "rise", "d6"],
)
def test_what_runs_out_is_offered_at_the_table(roster, first, offer, further, damage, tmp_path):
    fight = Fight.start(roster, tmp_path / "the.fight")
    (offered,) = fight.attack("a", "b", dice=first).offers
    assert (offered["name"], offered["feature"], offered["text"]) == offer
    events = fight.react(*offer[:2], dice=further).events
    assert [event["damage"] for event in events if "hit" in event] == [damage]


TWICE = {"actions": {"twice": {"does": ["x", "x"]}}, "tactics": ["twice"], "initiative": 2}


@pytest.mark.parametrize(
    ("roster", "features"),
    [
        (
            SAGAS.roster(TWICE, {"damage": "2d6 energy"}, {"features": ["block", "negate_energy"], "initiative": 1}),
            ["b.negate_energy"],
        ),
        (
            RISE.roster(
                TWICE | {"counters": {"stamina": 4}, "features": ["desperate_exertion"]},
                {"half_on_miss": True},
                {"effects": ["concealed", "cover"], "initiative": 1},
            ),
            ["a.desperate_exertion"],
        ),
        (
            D6.roster(
                TWICE | {"counters": {"character_points": 2}},
                {"skill": "4D", "damage": "3D"},
                {"dodge": "3D", "strength": "3D", "initiative": 1},
                TAME,
            ),
            ["a.character_point"],
        ),
    ],
    ids=["sagas", "rise", "d6"],
)
def test_the_games_own_features_give_the_same_in_odds_and_simulation(roster, features):
    exact = roster.odds("a", "b", using="twice", features=features).rounds_to_drop
    fought = roster.simulate([["a"], ["b"]], trials=4000, seed=1, workers=1).rounds.pmf
    for last in (2, 3, 5):
        times = round(4000 * sum(share for rounds, share in fought.items() if rounds <= last))
        assert_likely(times, 4000, exact.cdf[last - 1], f"by round {last}")
