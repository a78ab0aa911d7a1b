"""Sides, turn order, targeting and the choice of attack."""

import json

import pytest
from starters import starter

import thwack


def sure(hp, damage=None, **fields):
    """A Rise creature whose attack always deals `damage`: its miss deals half of twice that."""
    attacks = {"x": {"damage": 2 * damage, "half_on_miss": True}} if damage else {}
    return {"max_hp": hp, "defenses": {"armor": 1000}, "attacks": attacks, **fields}


def rise(**creatures):
    return thwack.load({"system": "rise", "creatures": creatures})


def blows(replay):
    return [tuple(one.headline.split()[0:3:2]) for one in replay.log if " attacks " in one.headline]


def test_the_result_has_the_fixed_keys_and_is_json():
    result = starter("sagas").simulate([["trooper"], ["knight"]], trials=500, seed=1).to_dict()
    assert json.loads(json.dumps(result, allow_nan=False)) == result
    assert result["trials"] == 500
    assert [side["name"] for side in result["sides"]] == ["trooper", "knight"]
    assert result["sides"][0]["win"] + result["sides"][1]["win"] == pytest.approx(1)
    assert result["creatures"][0]["down"] == result["sides"][1]["win"]


def test_a_seed_is_repeatable_and_a_new_one_is_reported():
    roster = starter("rise")
    first = roster.simulate(trials=300)
    assert roster.simulate(trials=300, seed=first.seed).to_dict() == first.to_dict()
    assert len({str(roster.simulate(trials=300, seed=seed).rounds) for seed in (1, -1, 2)}) == 3


def test_copies_are_numbered_across_sides_and_round_taken_names():
    roster = rise(orc=sure(5, 1), **{"orc-2": sure(5, 1)})
    result = roster.simulate([["ORC x2"], "orc, orc-2"], trials=1)
    assert [side.creatures for side in result.sides] == [["orc-1", "orc-3"], ["orc-4", "orc-2"]]


def test_side_fields_decide_by_default_and_a_side_can_be_named():
    assert [side.creatures for side in starter("rise").simulate(trials=1).sides] == [
        ["fighter", "wizard"],
        ["ogre", "wolf"],
    ]
    assert starter("rise").simulate(["foes", "fighter"], trials=1).sides[0].creatures == ["ogre", "wolf"]


@pytest.mark.parametrize(
    ("first", "second", "wins"),
    [("1d6+6", "1d6", 1), ("1d4", "1d4+1", 3 / 16 + 3 / 32), (-50, None, 1), (None, None, 0.5), (3, 3, 0.5)],
)
def test_whoever_wins_initiative_strikes_first(first, second, wins):
    roster = rise(a=sure(1, 1, initiative=first), b=sure(1, 1, initiative=second))
    assert roster.simulate(["a", "b"], seed=1).sides[0].win == pytest.approx(wins, abs=0.02 * (wins < 1))
    assert roster.simulate(["b", "a"], trials=50, order="listed").sides[0].win == 1


def test_targeting():
    roster = rise(hero=sure(9, 2), big=sure(4), small=sure(2), middle=sure(3))
    sides = [["hero"], ["big", "small", "middle"]]

    def targets(targeting):
        return [target for _, target in blows(roster.simulate(sides, trials=1, targeting=targeting).replay())]

    assert targets("focus") == ["big", "big", "small", "middle", "middle"]
    assert targets("weakest") == ["small", "middle", "middle", "big", "big"]
    at_random = roster.simulate(sides, targeting="random", rounds=1, seed=1)
    assert [one.down for one in at_random.creatures] == pytest.approx([0, 0, 1 / 3, 0], abs=0.02)
    assert roster.simulate(sides, targeting="random", trials=200, field="none").rounds.pmf == {5: 1}


def test_without_hit_points_the_weakest_is_the_most_wounded():
    result = starter("d6").simulate(
        ["scout", "trooper*3"], set={"trooper-2.status": "wounded"}, targeting="weakest", trials=1, order="listed"
    )
    assert blows(result.replay())[0] == ("scout", "trooper-2")


def test_the_choice_of_attack():
    def used(**options):
        return starter("rise").simulate(trials=1, field="none", **options).creatures[1].attacks

    assert used()["ogre"] == "fireball"
    assert used(choose="first") == {"ogre": "acid", "wolf": "acid"}
    assert used(using={"Wizard": "fireball"}) == {"ogre": "fireball", "wolf": "fireball"}


def test_an_attack_that_cannot_drop_or_be_resolved_is_not_the_best():
    game = starter("hero").to_dict()
    del game["creatures"]["thug"]["mental_threshold"]
    attacks = game["creatures"]["psychic"]["attacks"]
    game["creatures"]["psychic"]["attacks"] = dict(reversed(attacks.items()))
    assert thwack.load(game).simulate(trials=1).creatures[1].attacks == {"wyvern": "blast", "thug": "blast"}


def test_a_stunned_creature_loses_its_attack():
    result = starter("hero").simulate(["ninja", "thug"], set={"ninja.stunned": True}, order="listed", trials=1)
    assert result.replay().log[0].headline.startswith("ninja loses its action")
    assert blows(result.replay())[0] == ("thug", "ninja")


def test_sides_that_cannot_hurt_each_other_draw():
    result = rise(a=sure(5, 1, hardness=9), b=sure(5)).simulate(
        ["a", "b"], set={"b.hardness": 9}, trials=100, rounds=30
    )
    assert (result.draw, result.rounds.pmf, result.replay().winner) == (1, {30: 1}, None)
    assert result.headline == "Nobody wins in 30 rounds: all of 100 fights are draws"


def test_a_win_in_the_last_round_counts_and_a_side_that_starts_out_has_lost():
    roster = rise(a=sure(5, 1), b=sure(3))
    assert [roster.simulate(["a", "b"], trials=20, rounds=rounds).draw for rounds in (2, 3)] == [1, 0]
    result = roster.simulate(["a", "b"], set={"a.hp": 0}, trials=20)
    assert (result.sides[1].win, result.rounds.mean) == (1, 0)


def test_changes_reach_sides_copies_and_attacks():
    roster = rise(a=sure(5, 1), b=sure(3, side="foes"))
    changes = {"foes.max_hp": 4, "b-2.hardness": 1, "a.attacks.x.damage": 4}
    assert roster.simulate(["a", "b*2"], set=changes, trials=20).rounds.pmf == {2 + 4: 1}


def test_precision_fights_on_until_it_is_met():
    roster = starter("elemental")
    result = roster.simulate(precision="1.2%", seed=1)
    assert 0.010 < result.margin <= 0.012
    assert result.to_dict() == roster.simulate(trials=result.trials, seed=1).to_dict()
    assert roster.simulate(precision=0.001, trials=3000).trials == 3000


def test_a_fight_in_progress_goes_on_from_its_turn(tmp_path):
    fight = thwack.Fight.start(rise(a=sure(2, 1, side="x"), b=sure(2, 1, side="y")), tmp_path / "one.fight")
    for act in (lambda: None, lambda: fight.attack("a", "b"), fight.next, lambda: fight.attack("b", "a")):
        act()
        assert thwack.simulate(fight, trials=20).sides[0].win == 1
    assert blows(thwack.simulate(fight, trials=1).replay()) == [("a", "b")]
    fight.undo(2)
    assert blows(thwack.simulate(fight, trials=1).replay()) == [("b", "a"), ("a", "b")]
    fight.damage("a", 1)
    assert thwack.simulate(fight, trials=20).sides[1].win == 1


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"sides": [["knight"]]}, "two sides or more"),
        ({"sides": "knight"}, "a list of lists"),
        ({"sides": [["knight"], []]}, "at least one creature"),
        ({"sides": [["knigt"], ["droid"]]}, "Did you mean 'knight'"),
        ({"sides": ["knight*150", "droid*150"]}, "at most 200"),
        ({"sides": ["knight*999999999", "droid"]}, "at most 200"),
        ({"trials": 0}, "trials: 0 is too low"),
        ({"trials": 10**30}, "too high"),
        ({"seed": "x"}, "seed: 'x' is not"),
        ({"rounds": -1}, "rounds: -1 is too low"),
        ({"precision": float("nan")}, "precision: nan is not a margin"),
        ({"targeting": "wekest"}, "Did you mean 'weakest'"),
        ({"targeting": ["focus"] * 3}, "each of the 2 sides"),
        ({"workers": 0}, "workers: 0 is too low"),
        ({"trails": 5}, "Did you mean 'trials'"),
        ({"using": {"knight": "sabre"}}, "Did you mean 'saber'"),
        ({"using": "saber"}, "CREATURE=ATTACK"),
        ({"set": {"knight.damage": 1}}, "Did you mean 'saber.damage'"),
        ({"set": {"max_hp": 1}}, "must start with a creature or side"),
        ({"set": {"house.stun_steps": "x"}}, "house.stun_steps"),
    ],
)
def test_bad_input(options, message):
    with pytest.raises(thwack.ThwackError, match=message):
        starter("sagas").simulate(**options)


def test_a_missing_field_names_the_creature_and_the_rule():
    with pytest.raises(thwack.RosterError, match=r"b has no defenses\.armor, which the rule rise\.attack needs"):
        rise(a=sure(5, 1), b={"max_hp": 3}).simulate(["a", "b"])


@pytest.mark.parametrize("written", ["trooper x3", "trooper*3", "3 trooper", "3 × trooper", "3x trooper"])
def test_copies_are_counted_before_or_after_the_name(written):
    result = starter("sagas").simulate(["knight", written], trials=1, choose="first", targeting="focus", field="none")
    assert result.sides[1].creatures == ["trooper-1", "trooper-2", "trooper-3"]
