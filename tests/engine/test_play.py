"""Dice typed in from the table, several targets, and what a result holds."""

import pickle
import re

import pytest
from duels import duel

import thwack
from thwack import DiceError
from thwack.systems import find_system

SAGAS, ELEMENTAL, RISE, HERO, D6 = (
    thwack.load(find_system(name).starter) for name in ("sagas", "elemental", "rise", "hero", "d6")
)


def test_a_result_leads_with_one_line_and_leaves_out_idle_steps():
    result = SAGAS.attack("knight", "trooper", dice={"attack": [20], "damage": [6, 7], "endurance": [1]}, seed=1)
    first, *steps = str(result).splitlines()
    assert first == "Critical hit: 32 damage. trooper 33 → 1 hp, two steps down the track, injured"
    assert all(re.search(r" \[sagas\.\w+(, ruling)?\]$", step) for step in steps)
    assert not {"sagas.shield", "sagas.condition", "sagas.special"} & {step.rule for step in result.steps}


def test_a_result_has_its_keys_as_attributes_and_can_be_pickled():
    result = SAGAS.attack("KNIGHT", "Trooper", using="Saber", dice={"attack": [14], "damage": [4, 7]})
    assert (result.hit, result.damage, result.severity, result.target.hp) == (True, 17, "none", 16)
    assert pickle.loads(pickle.dumps(result)).to_dict() == result.to_dict()
    with pytest.raises(AttributeError, match="knockback"):
        _ = result.knockback


def test_a_seed_repeats_and_no_seed_varies():
    def rolls(**seed):
        return str([SAGAS.attack("knight", "trooper", **seed).rolls for _ in range(20)])

    assert rolls(seed=0) == rolls(seed=0) != rolls(seed=1)
    assert rolls() != rolls()


def test_a_total_stands_for_the_dice_alone_and_replays():
    roster = duel("rise", {}, {"damage": "2d6+3"}, {"max_hp": 50, "defenses": {"armor": 0}})
    result = roster.attack("a", "b", totals={"damage": 11, "attack": 13})
    assert (result.damage, result.rolls, result.totals) == (28, {}, {"attack": 13, "damage": 11})
    assert roster.attack("a", "b", dice=result.rolls, totals=result.totals).to_dict() == result.to_dict()


@pytest.mark.parametrize(
    ("entered", "message"),
    [
        ({"dice": {"attack": [14], "damage": [4]}}, "Too few faces for the damage roll, 2d8: it needs 2 faces, not 1"),
        ({"dice": {"attack": [14, 3]}}, "Too many faces for the attack roll, 1d20: it needs 1 face, not 2"),
        ({"dice": {"attack": [21]}}, "cannot be 21: that die shows 1 to 20"),
        ({"dice": {"attack": [0]}}, "cannot be 0"),
        ({"dice": {"attack": [1.5]}}, "must be a whole number"),
        ({"dice": {"attack": [True]}}, "must be a whole number"),
        ({"dice": {"attack": []}}, "Too few faces"),
        ({"dice": {"dammage": [1]}}, "Did you mean 'damage'"),
        ({"dice": [14]}, "table of roll names"),
        ({"dice": {"attack": [14]}, "totals": {"damage": 17}}, "cannot total 17: its dice come to from 2 to 16"),
        ({"dice": {"attack": [14]}, "totals": {"Attack": 14}}, "entered twice"),
        ({"seed": "x"}, "A seed is a whole number"),
    ],
)
def test_wrong_dice_say_what_was_needed(entered, message):
    with pytest.raises(DiceError, match=message):
        SAGAS.attack("knight", "trooper", **entered)


def test_totals_that_the_rules_cannot_use():
    with pytest.raises(DiceError, match="needs each face of 3d6"):
        HERO.attack("ninja", "wyvern", totals={"attack": 11})
    with pytest.raises(DiceError, match=r"cannot total 10. The nearest it can is"):
        RISE.attack("fighter", "ogre", totals={"attack": 10})
    with pytest.raises(DiceError, match="it needs at least 2 faces, not 1"):
        RISE.attack("fighter", "ogre", dice={"attack": [10]})


def test_dice_for_a_roll_that_never_comes_up_get_a_note():
    result = SAGAS.attack("knight", "trooper", dice={"attack": [1], "damage": [99]})
    assert result.rolls == {"attack": [1]}
    assert "The damage roll never came up" in str(result)


def test_the_rest_of_an_entered_roll_is_asked_for():
    asked = []

    def ask(prompt, faces):
        asked.append((prompt, faces))
        return 8

    (result,) = SAGAS.attack_each("knight", ["droid"], dice={"attack": [15], "damage": [4]}, ask=ask)
    assert (result.rolls["damage"], asked) == ([4, 8], [("damage roll, 2d8: die 2", range(1, 9))])


def test_several_targets_share_the_attackers_rolls_and_make_their_own():
    defenses = set()
    for seed in range(10):
        first, second = ELEMENTAL.attack_each("chief", ["monk", "chief"], set={"offense": "1d6+9"}, seed=seed)
        assert (first.rolls["attack"], first.rolls["damage"]) == (second.rolls["attack"], second.rolls["damage"])
        defenses.add(first.rolls["defense"] == second.rolls["defense"])
    assert False in defenses


def test_one_targets_roll_can_be_entered():
    dice = {"attack": [1] * 8, "Bandit.defense": [6] * 4, "chief.defense": [1] * 6}
    assert [result.hit for result in ELEMENTAL.attack_each("pyromancer", ["bandit", "chief"], dice=dice)] == [
        False,
        True,
    ]
    with pytest.raises(thwack.RosterError, match="there is no target 'monk'"):
        ELEMENTAL.attack("pyromancer", "bandit", dice={"monk.defense": [1]})


def test_targets_whose_dice_differ_get_their_own_roll():
    trooper, walker = D6.attack_each("gunner", ["trooper", "walker"], using="carbine", dice={"attack": [2] * 5}, seed=1)
    assert (trooper.rolls["attack"], len(walker.rolls["attack"]) >= 9) == ([2] * 5, True)
    assert "walker.attack" in walker.notes[0]


def test_a_creature_cannot_be_changed_in_place():
    with pytest.raises(AttributeError, match="frozen"):
        SAGAS.creature("trooper").hp = 1


def test_a_lone_attack_that_is_cancelled_is_a_miss_and_an_answer_is_a_note():
    def attacked(feature):
        each = {"ac": 9, "max_hp": 99, "attacks": {"jab": {"bonus": 3, "damage": "1d6"}}}
        creatures = {"a": each, "b": each | {"features": {"own": feature | {"cost": "reaction"}}}}
        (result,) = thwack.load({"system": "5e", "creatures": creatures}).attack_each("a", ["b"], hit=True)
        return result

    stopped, answered = attacked({"when": "foe_uses", "cancels": True}), attacked({"when": "damaged", "does": ["jab"]})
    assert (stopped.hit, "a's jab is stopped" in str(stopped)) == (False, True)
    assert answered.notes[0].startswith("b answers with jab.")


def test_the_dice_of_an_answer_are_among_the_rolls_under_the_attackers_name():
    result = ELEMENTAL.attack("chief", "monk", set={"offense": "1d6", "target.features": "counterattack"}, seed=1)
    assert (len(result.rolls["attack"]), "chief.attack" in result.rolls) == (1, True)


def test_an_effect_of_a_stat_block_is_explained_by_its_condition():
    told = str(thwack.load("5e").attack("ghoul", "ogre", using="claw", hit=True, set={"target.saves": {"con": -20}}))
    assert "Paralyzed is put on ogre until the end of ogre's next turn." in told
