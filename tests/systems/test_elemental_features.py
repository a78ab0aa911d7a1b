"""Elemental D6's keystones, counter-attacks and moments."""

import pytest
from duels import Skirmish
from plain_odds import assert_odds_are_right
from simulation.test_field import replays

import thwack
from thwack import Fight, RuleError
from thwack.engine.turn import phases
from thwack.systems.elemental.fields import CHAKRAS

POKE = {"offense": "2d6", "damage": "1d6 piercing", "reach": 5}
HITS = {"attack": [4, 4], "defense": [4], "damage": [3]}


def roster(a=None, b=None, **more):
    usual = {"max_hp": 12, "defense": "1d6"}
    a = usual | {"side": "party", "initiative": 2, "attacks": {"x": POKE}} | (a or {})
    b = usual | {"side": "foes", "initiative": 1} | (b or {})
    return thwack.load({"system": "elemental", "creatures": {"a": a, "b": b}, **more})


def attack(game, **dice):
    result = game.attack("a", "b", using="x", dice=dice)
    assert result.rolls == dice
    return result


@pytest.mark.parametrize("sort", ["effects", "features"])
@pytest.mark.parametrize(
    ("state", "works"),
    [
        ({}, True),
        ({"blocked_chakras": ["root"]}, True),
        ({"blocked_chakras": ["heart"]}, False),
        ({"conditions": ["ki_blocked"]}, False),
    ],
)
def test_keystone_does_nothing_while_its_chakra_or_its_ki_is_blocked(sort, state, works):
    b = {sort: ["stone"], "keystones": {"heart": "Stone"}} | state
    game = roster(b=b, **{sort: {"stone": {"add": {"defense": 2}}}})
    assert game.odds("a", "b").hit == pytest.approx(1 / 8 if works else 7 / 8)
    assert game.attack("a", "b", dice=HITS).hit != works


def test_keystone_stops_counting_in_the_odds_once_a_hit_blocks_it():
    palm = {"offense": "2d6", "damage": "4 ki", "chakra": "heart"}
    b = {"features": {"stone": {"add": {"defense": 2}}}, "keystones": {"heart": "stone"}}
    odds = roster({"attacks": {"x": palm}}, b).odds("a", "b")
    assert odds.rounds_to_drop.mean == pytest.approx(8 + 8 / 7 + 8 / 7)


def test_keystone_that_heals_does_nothing_while_blocked():
    def after(**state):
        b = {"hp": 5, "features": {"mend": {"heal": "2"}}, "keystones": {"root": "mend"}} | state
        fight = Skirmish(roster(b=b))
        fight.play(phases.start_turn, "b")
        return fight["b"].hp

    assert (after(), after(blocked_chakras=["root"])) == (7, 5)


def test_keystone_may_give_hit_points_and_healing():
    b = {"healing": "1", "features": {"stone": {"add": {"max_hp": 8, "healing": 3}}}, "keystones": {"root": "stone"}}
    creature = roster(b=b).creature("b")
    assert (creature.max_hp, creature.healing.flat) == (20, 4)


def test_keystone_attack_is_refused_at_the_table_until_its_chakra_is_opened():
    fight = Fight.start(roster({"keystones": {"heart": "x"}, "blocked_chakras": ["heart"]}), ":memory:")
    with pytest.raises(RuleError, match="x does nothing"):
        fight.attack("a", "b")
    fight.act("open_chakra", "a")
    fight.attack("a", "b", dice=HITS)
    assert fight.creature("b").hp == 9


@pytest.mark.parametrize("blocked", [["heart", "root"], CHAKRAS])
def test_keystone_is_opened_by_one_who_has_no_other_attack(blocked):
    fight = Skirmish(roster({"keystones": {"root": "A label", "heart": "x"}, "blocked_chakras": blocked}))
    assert fight.play(phases.take_turn, "a") == ["elemental.chakra"]
    assert set(blocked) - fight["a"].blocked_chakras == {"heart"}
    assert "elemental.hit" in fight.play(phases.take_turn, "a", **HITS)


@pytest.mark.parametrize(("keystone", "opens"), [("stone", True), ("A label", False)])
def test_keystone_is_opened_by_tactics_only_if_it_does_something(keystone, opens):
    a = {"features": {"stone": {"add": {"defense": 2}}}, "keystones": {"heart": keystone}, "blocked_chakras": ["heart"]}
    fight = Skirmish(roster(a | {"tactics": ["open_chakra", "x"]}))
    fight.play(phases.take_turn, "a", **{} if opens else HITS)
    assert (not fight["a"].blocked_chakras, fight["b"].hp) == (opens, 12 if opens else 9)


def test_counterattack_answers_once_a_round_with_the_attack_that_costs_a_reaction():
    sure = {"offense": "9", "reach": 5}
    attacks = {"slow": sure | {"damage": "5 piercing"}, "riposte": sure | {"damage": "1 piercing", "cost": "reaction"}}
    a = {"attacks": {"x": sure | {"damage": "1 piercing"}}, "actions": {"twice": {"does": ["x", "x"]}}}
    game = roster(a | {"tactics": ["twice"]}, {"attacks": attacks, "features": ["counterattack"], "tactics": []})
    fight = Skirmish(game)
    fight.play(phases.take_turn, "a", defense=[1, 1, 1])
    assert (fight["a"].hp, fight["b"].hp) == (11, 10)


def test_dice_added_to_a_defense_after_the_roll_are_rolled_for_successes():
    game = roster(b={"features": {"parry": {"when": "hit_by", "cost": "reaction", "add": {"defense": "2d6"}}}})
    assert not attack(game, attack=[4, 4], defense=[4], feature=[4, 6]).hit
    assert attack(game, **HITS, feature=[3, 6]).hit
    assert game.odds("a", "b").hit == pytest.approx(roster(b={"defense": "3d6"}).odds("a", "b").hit)


def test_dice_added_to_an_attack_after_the_roll_are_rolled_for_successes():
    game = roster({"features": {"surge": {"when": "misses", "add": {"attack.offense": "1d6"}}}})
    assert attack(game, attack=[1, 1], defense=[4], feature=[4], damage=[3]).hit
    assert game.odds("a", "b").hit == pytest.approx(15 / 16)


def test_a_critical_cannot_be_parried():
    b = {"features": {"parry": {"when": "hit_by", "add": {"defense": "9d6+9"}}}}
    game = roster({"attacks": {"x": POKE | {"offense": "4d6"}}}, b)
    assert attack(game, attack=[6] * 4, damage=[2, 2]).critical


@pytest.mark.parametrize(
    ("a", "b", "hp"),
    [
        ({"when": "hits", "add": {"attack.damage": 2}}, None, 7),
        ({"when": "hits", "if": "advantage", "add": {"attack.damage": 2}}, None, 9),
        ({"when": "hits", "if": "not target has bloodied", "add": {"attack.damage": 2}}, None, 7),
        (None, {"when": "taking_damage", "if": "piercing", "reduces": "half"}, 11),
        ({"when": "hits", "add": {"attack.damage": 20}}, {"when": "dropping", "cancels": True}, 1),
    ],
)
def test_moments(a, b, hp):
    game = roster({"features": {"f": a} if a else []}, {"features": {"g": b} if b else []})
    assert attack(game, **HITS).target.hp == hp


@pytest.mark.parametrize(("condition", "hp"), [("burning", 8), ("attack_roll", 4), ("melee", 4)])
def test_a_hazard_offers_taking_damage(condition, hp):
    b = {"features": {"ward": {"when": "taking_damage", "if": condition, "reduces": "half"}}}
    fight = Fight.start(roster(b=b), ":memory:")
    fight.damage("b", 8, type="burning")
    assert fight.creature("b").hp == hp


def test_called_damage_leaves_out_only_a_feature_that_needs_its_owners_word():
    features = {
        "heavy": {"when": "hits", "add": {"attack.damage": 4}},
        "surge": {"when": "hits", "uses": 1, "add": {"attack.damage": "1d6"}},
    }
    game = roster({"features": features})
    assert game.attack("a", "b", hit=True, damage=5, features=["a.surge"], dice={"damage": [2]}).damage == 7


@pytest.mark.parametrize("listed", [True, False])
def test_nonlethal_is_a_feature_for_anyone_and_is_offered_to_those_who_list_it(listed):
    fight = Fight.start(roster({"features": ["nonlethal"] * listed}), ":memory:")
    entry = fight.attack("a", "b", dice=HITS)
    assert [offer["feature"] for offer in entry.to_dict()["offers"]] == ["nonlethal"] * listed
    fight.react("a", "nonlethal")
    assert (fight.creature("b").lethal, fight.creature("b").nonlethal) == (0, 3)
    fight.attack("a", "b", dice=HITS)
    assert (fight.creature("b").lethal, fight.creature("b").nonlethal) == (3, 3)


def test_odds_with_features_are_those_of_plain_play():
    b = {"max_hp": 5, "features": {"parry": {"when": "hit_by", "cost": "reaction", "add": {"defense": "1d6"}}}}
    palm = {"offense": "1d6", "damage": "2 ki", "chakra": "heart"}
    assert_odds_are_right(roster({"attacks": {"x": palm}}, b | {"keystones": {"heart": "parry"}}).odds("a", "b"))


@pytest.mark.parametrize("state", [{}, {"conditions": ["disoriented"]}, {"effects": ["disoriented"]}])
def test_disoriented_moves_or_acts(state):
    assert roster(state).creature("a").moves_or_acts == bool(state)


def test_an_attack_is_melee_only_with_a_reach():
    attacks = roster({"attacks": {"x": POKE, "y": {"offense": "1d6", "damage": "1 ki"}}}).creature("a").attacks
    assert [one.is_melee for one in attacks.values()] == [True, False]


def first_round(a, feet, b=None):
    game = roster({"at": [0, 0]} | a, {"at": [feet, 0], "speed": 0, "max_hp": 99} | (b or {}))
    return replays(game, 1, rounds=1)[0]["log"]


@pytest.mark.parametrize(("feet", "hp"), [(10, 12), (15, 9), (60, 9)])
def test_burned_comes_by_itself_once_a_round_on_moving_more_than_a_square(feet, hp):
    game = roster({"at": [0, 0], "burn": 3}, {"at": [feet, 0], "speed": 0, "max_hp": 99})
    assert game.simulate(trials=20, rounds=1, seed=1, workers=1).creatures[0].hp == hp


@pytest.mark.parametrize(("feet", "moves"), [(5, False), (15, True)])
def test_disoriented_does_not_both_move_and_attack_on_a_field(feet, moves):
    log = first_round({"conditions": ["disoriented"]}, feet)
    assert (any("path" in entry for entry in log), any("attack" in entry for entry in log)) == (moves, not moves)


@pytest.mark.parametrize(("reach", "answers"), [(5, True), (10, False)])
def test_counterattack_needs_its_attacker_within_reach(reach, answers):
    b = {"attacks": {"y": POKE}, "features": ["counterattack"], "tactics": []}
    log = first_round({"attacks": {"x": POKE | {"reach": reach}}}, reach, b)
    assert any(entry.get("attack") == "y" for entry in log) == answers


def test_keystone_is_opened_when_that_is_worth_it():
    def tactics(damage):
        attacks = {"x": POKE, "stone": POKE | {"damage": f"{damage} piercing"}}
        a = {"attacks": attacks, "keystones": {"heart": "stone"}, "blocked_chakras": ["heart"], "max_hp": 25}
        game = roster(a, {"attacks": {"x": POKE}, "max_hp": 25})
        return game.simulate(trials=1, seed=1, workers=1, field="none").creatures[0].tactics

    assert any(text.startswith("open_chakra") for text in tactics("4d6"))
    assert not any(text.startswith("open_chakra") for text in tactics("1d6"))
