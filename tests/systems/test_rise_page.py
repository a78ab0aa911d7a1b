"""Each rule and example of Rise's section on calculating damage, in the page's order."""

import pytest
from duels import Game, Skirmish

import thwack
from thwack.engine.turn import phases

GAME = Game(
    "rise", {"mundane_power": 7, "magical_power": 20}, {"damage": "1d6"}, {"max_hp": 200, "defenses": {"armor": 6}}
)
EMPOWERED = {"extra_damage": 10}
HIT, CRITICAL = [6], [10, 6]


def dealt(a=None, attack=HIT, **x):
    """The damage when the weapon's die shows 4."""
    return GAME.attack(a, x, attack=attack, damage=[4]).damage


def test_example_of_an_ability_that_states_its_damage():
    assert dealt(damage="1d6 damage + half power ", magical=True) == 4 + 10


def test_strike_deals_weapon_damage_and_half_power():
    assert dealt() == 4 + 3


def test_strike_from_a_magical_ability_uses_magical_power():
    assert dealt(magical=True) == 4 + 10


@pytest.mark.parametrize("tag", ["Heavy", "Versatile Grip"])
def test_heavy_or_versatile_grip_weapon_in_two_hands_adds_full_power(tag):
    assert [dealt(tags=[tag], hands=hands) for hands in (1, 2)] == [4 + 3, 4 + 7]


def test_weapon_damage_is_the_weapons_die_or_dice():
    assert GAME.attack(x={"damage": "2d6"}, attack=HIT, damage=[4, 5]).damage == 9 + 3


def test_multiplied_weapon_damage_leaves_power_and_extra_damage_alone():
    assert dealt(EMPOWERED, weapon_multiplier=3) == 3 * 4 + 3 + 10


def test_extra_damage_is_added_to_damaging_attacks():
    assert (dealt(EMPOWERED), dealt(EMPOWERED, extra=1)) == (4 + 3 + 10, 4 + 3 + 11)


def test_extra_damage_is_doubled_on_a_critical_hit():
    assert dealt(EMPOWERED, CRITICAL) == 2 * (4 + 3 + 10)


def test_double_damage_doubles_extra_damage():
    assert dealt(EMPOWERED, multiplier=2) == 2 * (4 + 3 + 10)


def test_some_attacks_double_extra_damage_alone():
    assert dealt(EMPOWERED, extra_multiplier=2) == 4 + 3 + 2 * 10


def test_extra_damage_applies_once_to_each_creature_that_one_roll_attacks():
    roster = GAME.roster(EMPOWERED).to_dict()
    roster["creatures"]["c"] = {"like": "b"}
    results = thwack.load(roster).attack_each("a", ["b", "c"], dice={"attack": HIT, "damage": [4]})
    assert [result.damage for result in results] == [4 + 3 + 10] * 2


def test_example_of_caustic_grasp_whose_second_damage_has_no_extra():
    burned = GAME.attack(EMPOWERED, {"repeats": True}, attack=HIT, damage=[4], repeat=[4]).target
    assert (burned.hp, GAME.then("turn", burned).hp) == (200 - 17, 200 - 17 - 7)


def test_example_of_a_wall_of_fire_that_adds_extra_damage_each_time():
    roster = GAME.roster(EMPOWERED | {"actions": {"crossed_twice": {"does": ["x", "x"]}}})
    assert roster.attack("a", "b", using="crossed_twice", dice={"attack": [6, 6], "damage": [4, 4]}).damage == 2 * 17


def test_extra_damage_is_not_added_to_conditions_or_poisons():
    roster = GAME.roster(EMPOWERED).to_dict() | {"effects": {"poisoned": {"damage": 3}}}
    roster["creatures"]["a"]["attacks"]["x"]["inflicts"] = "poisoned"
    fight = Skirmish(thwack.load(roster))
    fight.play(phases.take_turn, "a", attack=HIT, damage=[4])
    fight.play(phases.start_turn, "b")
    assert fight["b"].hp == 200 - 17 - 3


def test_example_of_a_fling_whose_impact_has_no_extra_damage():
    assert dealt(EMPOWERED, indirect=True, power="none") == 4


def test_minimum_damage_is_one_before_the_defenders_effects():
    feeble = {"damage": "1d6-20"}
    assert [GAME.attack(x=feeble, b={"hardness": n}, attack=HIT, damage=[4]).damage for n in (0, 1)] == [1, 0]


def test_example_of_the_cats_bite():
    assert GAME.attack({"mundane_power": 0}, {"damage": "1d8-4 damage"}, attack=HIT, damage=[2]).damage == 1
