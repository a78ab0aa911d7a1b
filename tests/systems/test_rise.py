import pytest
from duels import Game

from thwack import RosterError

GAME = Game("rise", {}, {"damage": "1d8"}, {"max_hp": 50, "defenses": {"armor": 6}})
DICE = {"multiply": "dice"}


def test_attack_hits_on_reaching_the_defense():
    accurate = {"a": {"accuracy": 3}, "x": {"accuracy": -1}}
    assert GAME.attack(**accurate, attack=[4], damage=[1]).hit
    assert GAME.attack(**accurate, attack=[3]).multiple == 0
    assert GAME.attack(b={"defenses": {"armor": 23}}, attack=[10, 10, 3], damage=[1]).multiple == 1


def test_attack_names_the_missing_defense():
    with pytest.raises(RosterError, match=r"b has no defenses.reflex, which the rule rise.attack needs"):
        GAME.attack(x={"against": "reflex"})


def test_attack_odds_match_the_games_own_calculator():
    assert GAME.odds().hit == pytest.approx(0.5)
    assert GAME.odds(b={"defenses": {"armor": 16}}).hit == pytest.approx(0.05)
    assert round(GAME.odds(x={"damage": "1d6"}, b={"defenses": {"armor": 0}}).damage.mean, 3) == 3.889


@pytest.mark.parametrize(
    ("faces", "tags", "multiple"),
    [([10, 5], [], 1), ([10, 6], [], 2), ([10, 10, 6], [], 3), ([10, 3], ["keen"], 1), ([10, 4], ["keen"], 2)],
)
def test_critical_for_each_full_ten(faces, tags, multiple):
    result = GAME.attack(x={"tags": tags}, attack=faces, damage=[4])
    assert (result.multiple, result.critical, result.damage) == (multiple, multiple > 1, 4 * multiple)


def test_critical_keen_does_not_help_to_hit():
    assert not GAME.attack(x={"tags": ["keen"]}, attack=[5]).hit


@pytest.mark.parametrize(
    ("attack", "added"),
    [
        ({}, 2),
        ({"magical": True}, -2),
        ({"tags": ["heavy"]}, 2),
        ({"hands": 2}, 2),
        ({"hands": 2, "tags": ["heavy"]}, 5),
        ({"hands": 2, "tags": ["Versatile Grip", "shiny"]}, 5),
        ({"hands": 2, "tags": ["heavy"], "power": "half"}, 2),
        ({"power": "full"}, 5),
        ({"power": "none"}, 0),
    ],
)
def test_strike_power(attack, added):
    assert GAME.attack({"mundane_power": 5, "magical_power": -3}, attack, attack=[6], damage=[8]).damage == 8 + added


def test_weapon_multiplier_multiplies_the_dice_alone():
    attack = {"damage": "1d8+1", "weapon_multiplier": 3, "extra": "2"}
    assert GAME.attack({"mundane_power": 4}, attack, attack=[6], damage=[5]).damage == 15 + 1 + 2 + 2


def test_extra_is_multiplied_with_the_rest_and_skips_indirect_damage():
    empowered, attack = {"extra_damage": "1d4+1"}, {"extra": "1d6", "extra_multiplier": 2}
    assert GAME.attack(empowered, attack, attack=[10, 6], damage=[1], extra=[6, 4]).damage == (1 + 11 * 2) * 2
    assert GAME.attack(empowered, attack | {"indirect": True}, attack=[6], damage=[1]).damage == 1


def test_multiply_total_or_dice():
    attack = {"damage": "1d8+1", "multiplier": 2}
    assert GAME.attack(x=attack, attack=[10, 6], damage=[3]).damage == 16
    assert GAME.attack(x=attack, house=DICE, attack=[10, 6], damage=[1, 2, 3, 4]).damage == 14
    both = GAME.attack(
        {"extra_damage": "1d4"}, {"extra": "1d6"}, house=DICE, attack=[10, 6], damage=[1, 1], extra=[6, 5, 4, 3]
    )
    assert both.damage == 20


def test_miss_deals_half():
    result = GAME.attack(x={"half_on_miss": True, "multiplier": 3, "repeats": True}, attack=[1], damage=[5])
    assert (result.hit, result.damage, result.target.hp, result.target.pending_damage) == (False, 7, 43, 0)
    assert GAME.attack(x={"tags": ["impact"]}, attack=[2], damage=[5]).damage == 2
    assert GAME.attack(x={"tags": ["impact"]}, attack=[1]).damage == 0


def test_minimum_of_the_pages_cat():
    assert GAME.attack(x={"damage": "1d8-4"}, attack=[6], damage=[2]).damage == 1


def test_minimum_comes_after_multiplying_and_before_hardness():
    assert GAME.attack(x={"damage": "1d8-4", "multiplier": 3}, attack=[6], damage=[2]).damage == 1
    assert GAME.attack(x={"half_on_miss": True}, attack=[1], damage=[1]).damage == 1
    assert GAME.attack(x={"damage": "1d8-4"}, b={"hardness": 2}, attack=[6], damage=[2]).damage == 0


def test_repeat_has_its_own_dice_and_no_extra_damage():
    attack, target = {"repeats": True, "extra": "5"}, {"hardness": 1, "pending_damage": 2}
    after = GAME.attack(x=attack, b=target, attack=[10, 6], damage=[1], repeat=[4]).target
    assert (after.hp, after.pending_damage) == (50 - 11, 2 + 7)


def test_turn_takes_pending_damage():
    after = GAME.turn({"hp": 4, "pending_damage": 4, "hardness": 9})
    assert (after.hp, after.pending_damage, after.out) == (0, 0, True)
    assert not GAME.turn({"hp": 5, "pending_damage": 4}).out


def test_direct_damage_and_healing():
    assert GAME.act("damage", {"hardness": 5}, {"amount": 60}).hp == -10
    assert GAME.act("heal", {"hp": 45}, {"amount": 9}).hp == 50
