import pytest
from duels import Game, rules_in

from thwack import RosterError, RuleError

# The damage is whatever the d100 shows.
GAME = Game("sagas", {}, {"damage": "1d100"}, {"max_hp": 400, "defense": 10, "threshold": 100})


def hit(dealt, a=None, x=None, b=None, house=None, face=10, **dice):
    return GAME.attack(a, x, b, house, attack=[face], damage=[dealt], **dice)


def test_condition_takes_two_a_step_off_attacks_and_one_off_defense():
    assert not GAME.attack(a={"condition": 2}, attack=[13]).hit
    assert hit(1, a={"condition": 2}, face=14).hit
    assert hit(1, b={"condition": 3}, face=7).hit
    assert not GAME.attack(b={"condition": 3}, attack=[6]).hit


def test_condition_from_step_five_keeps_the_lower_d20():
    assert hit(1, a={"condition": 4}, face=18).hit
    assert not GAME.attack(a={"condition": 5}, attack=[20, 19]).hit
    result = hit(20, b={"max_hp": 40, "condition": 5, "endurance": 20}, endurance=[20, 9], injury=[1])
    assert result.target.injuries == 1


def test_condition_ends_at_eleven_and_knocks_out():
    after = hit(50, b={"condition": 10, "threshold": 10}).target
    assert (after.condition, after.out) == (11, True)
    assert not hit(11, b={"condition": 9, "threshold": 10}).target.out


def test_attack_hits_on_reaching_defense():
    assert hit(1, x={"bonus": 3}, face=7).hit
    assert not GAME.attack(x={"bonus": 3}, attack=[6]).hit


def test_attack_natural_one_misses_and_threat_always_hits():
    assert not GAME.attack(x={"bonus": 50, "threat": 1}, attack=[1]).hit
    assert hit(1, x={"threat": 19}, b={"defense": 99}, face=19).critical
    assert not GAME.attack(x={"threat": 19}, b={"defense": 99}, attack=[18]).hit


@pytest.mark.parametrize(("kind", "damage"), [("melee", 20), ("thrown", 20), ("ranged", 16), ("force", 14)])
def test_damage_modifiers_by_kind(kind, damage):
    assert hit(10, {"level": 7, "strength": 4}, {"kind": kind, "upgrade": 2, "extra": 1}).damage == damage


def test_damage_never_heals():
    result = hit(1, {"strength": -5}, b={"hp": 10, "shield": 5})
    assert (result.hit, result.damage, result.target.hp, result.target.shield) == (True, 0, 10, 5)


@pytest.mark.parametrize(
    ("grip", "kind", "strength", "added"),
    [
        ("double", "melee", 3, 6),
        ("double", "improvised", -2, -4),
        ("single", "melee", 5, 2),
        ("single", "melee", 4, 1),
        ("single", "melee", -1, -1),
        ("double", "unarmed", 3, 3),
        ("single", "thrown", 3, 3),
    ],
)
def test_grip(grip, kind, strength, added):
    assert hit(10, {"strength": strength}, {"grip": grip, "kind": kind}).damage == 10 + added


@pytest.mark.parametrize(("special", "damage"), [("none", 8), ("heavy", 13), ("super", 18), ("ultimate", 23)])
def test_special_multiplies_the_dice_and_not_the_flat_part(special, damage):
    assert hit(5, x={"damage": "1d8+3", "special": special}).damage == damage


def test_critical_stacks_with_super():
    assert hit(5, x={"damage": "1d8+3", "special": "super", "multiplier": 3}, face=20).damage == 48


def test_critical_heavy_injures_in_place_of_multiplying():
    result = hit(5, x={"special": "heavy"}, face=20, injury=[1, 2, 3])
    assert (result.damage, result.injury_roll, result.target.injuries) == (10, 6, 1)
    assert hit(5, x={"special": "heavy"}, b={"resistance": {"all": 10}}, face=20).target.injuries == 0


def test_critical_house_rule_injures_on_every_heavy_hit():
    assert hit(5, x={"special": "heavy"}).injury_roll is None
    result = hit(5, x={"special": "heavy"}, house={"heavy_injury": "always"}, injury=[1, 1, 1])
    assert result.injury_roll == 3
    assert "house rule heavy_injury = always" in str(result)


def test_mixed_damage_loses_negated_shares():
    assert hit(11, x={"types": ["energy", "slashing"]}, b={"negates": ["energy"]}).damage == 5
    assert hit(11, x={"types": ["energy"]}, b={"negates": ["energy"]}).damage == 0


def test_mixed_only_type_avoids_resistance_to_the_others():
    sword, target = {"types": ["piercing", "slashing"]}, {"resistance": {"piercing": 4}}
    assert hit(10, x=sword, b=target).damage == 6
    assert hit(10, x=sword | {"only_type": "slashing"}, b=target).damage == 10
    assert hit(10, x=sword | {"only_type": "piercing"}, b=target).damage == 6
    with pytest.raises(RosterError, match="simultaneous"):
        GAME.roster(x=sword | {"only_type": "slashing", "simultaneous": True})
    with pytest.raises(RosterError, match="Did you mean 'slashing'"):
        GAME.roster(x=sword | {"only_type": "slash"})


@pytest.mark.parametrize(("rating", "rolled", "dealt", "left"), [(15, 15, 0, 10), (15, 16, 1, 5), (5, 9, 4, 0)])
def test_shield(rating, rolled, dealt, left):
    result = hit(rolled, b={"shield": rating})
    assert (result.damage, result.target.shield) == (dealt, left)


def test_resistance_keeps_shares_exact():
    three = {"types": ["a", "b", "c"]}
    assert hit(10, x=three, b={"resistance": {"a": 9}}).damage == 6
    assert hit(10, x=three, b={"resistance": {"a": 1, "b": 1, "c": 1}}).damage == 7
    assert hit(9, x=three, b={"resistance": {"all": 20}, "bypassed_by": ["a"]}).damage == 3


@pytest.mark.parametrize(("dealt", "steps"), [(10, 0), (11, 1), (20, 1), (21, 2), (31, 3)])
def test_threshold_must_be_exceeded(dealt, steps):
    after = hit(dealt, b={"threshold": 10, "apparel_hp": 12}).target
    assert (after.hp, after.condition, after.apparel_hp) == (400 - dealt, steps, max(12 - 5 * steps, 0))


def test_threshold_hit_points_go_negative_and_zero_is_out():
    assert [hit(dealt, b={"hp": 5}).target.state()["out"] for dealt in (4, 5)] == [False, True]
    assert hit(9, b={"hp": 5}).target.hp == -4


def test_massive_starts_at_exactly_half():
    assert hit(16, b={"max_hp": 33}).severity == "none"
    assert hit(16, b={"max_hp": 32}, endurance=[16]).severity == "massive"
    assert hit(23, b={"max_hp": 32, "endurance": 9}, endurance=[14]).severity == "massive"
    assert hit(24, b={"max_hp": 32, "endurance": 9}, endurance=[15]).severity == "catastrophic"


def test_massive_failure_adds_half_the_damage_or_by_house_rule_all():
    full = {"catastrophic_modifier": "full"}
    assert hit(25, b={"max_hp": 32}, endurance=[20], injury=[40]).injury_roll == 52
    assert hit(25, b={"max_hp": 32}, house=full, endurance=[20], injury=[40]).injury_roll == 65
    assert hit(17, b={"max_hp": 32}, house=full, endurance=[16], injury=[40]).injury_roll == 48


def test_fatal_starts_at_exactly_twice():
    assert hit(19, b={"max_hp": 10}, endurance=[19]).severity == "catastrophic"
    result = hit(20, b={"max_hp": 10})
    assert (result.severity, result.injury_roll, result.injury) == ("fatal", None, "Nothing Personel Kid")
    assert (result.target.dead, result.target.injuries) == (True, 1)


def test_injury_of_a_massive_heavy_critical_is_one():
    heavy, target = {"special": "heavy"}, {"max_hp": 20}
    passed = hit(5, x=heavy, b=target, face=20, endurance=[10], injury=[1, 1, 1])
    failed = hit(5, x=heavy, b=target, face=20, endurance=[9], injury=[1, 1, 1])
    assert (passed.injury_roll, failed.injury_roll, failed.target.injuries) == (3, 8, 1)


def test_injury_is_named_by_the_house_table():
    house = {"injury_table": {"10": "Scar", "60": "Lost hand"}}
    names = [hit(10, b={"max_hp": 20}, house=house, endurance=[1], injury=[face]).injury for face in (4, 54, 55)]
    assert names == [None, "Scar", "Lost hand"]


@pytest.mark.parametrize(("dealt", "extra", "usual"), [(9, 0, 0), (10, 1, 1), (11, 2, 1), (21, 3, 2)])
def test_stun_steps(dealt, extra, usual):
    target = {"threshold": 10, "max_hp": 10, "apparel_hp": 9}
    result = hit(dealt, x={"stun": True}, b=target)
    after = result.target
    assert (after.condition, after.stun, after.hp, after.apparel_hp, result.severity) == (extra, dealt, 10, 9, "none")
    assert hit(dealt, x={"stun_setting": "only"}, b=target, house={"stun_steps": "usual"}).target.condition == usual


def test_stun_setting():
    with pytest.raises(RosterError, match="no stun setting"):
        GAME.roster(x={"stun": True, "stun_setting": "none"})
    armed = {"attacks": {"gun": {"damage": "1d6"}}}
    assert GAME.act("switch_stun", armed).attacks["gun"].stun
    with pytest.raises(RuleError, match="can only stun"):
        GAME.act("switch_stun", {"attacks": {"gun": {"stun_setting": "only"}}})


def test_stunned_when_the_tracker_reaches_hit_points():
    assert not hit(9, x={"stun": True}, b={"hp": 10}).target.stunned
    assert hit(10, x={"stun": True}, b={"hp": 10}).target.stunned
    assert "sagas.stunned" in rules_in(hit(4, b={"hp": 10, "stun": 6}))
    assert not hit(10, b={"hp": 10, "stun": 6}).target.stunned
    assert not hit(4, b={"hp": 10, "stun": 20, "resistance": {"all": 4}}).target.stunned


def test_turn_passes_on_a_tie_and_keeps_the_tracker():
    stunned = {"hp": 10, "stun": 14, "stunned": True, "endurance": 3, "condition": 1}
    passed, failed = GAME.turn(stunned, endurance=[13]), GAME.turn(stunned, endurance=[12])
    assert (passed.stunned, passed.stun, passed.stun_failures) == (False, 14, 0)
    assert (failed.stunned, failed.stun_failures, failed.out) == (True, 1, False)


def test_turn_difficulty_is_at_least_ten_and_the_third_failure_is_out():
    assert not GAME.turn({"stun": 1, "stunned": True}, endurance=[10]).stunned
    assert GAME.turn({"stun": 1, "stunned": True, "stun_failures": 2}, endurance=[9]).out
    assert GAME.turn({"hp": 0, "stunned": True}).stunned


@pytest.mark.parametrize("state", [{"stunned": True}, {"condition": 11}, {"max_hp": 5, "hp": 0}])
def test_a_stunned_or_downed_creature_cannot_attack(state):
    with pytest.raises(RuleError, match="cannot attack"):
        GAME.attack(a=state)


def test_healing_stops_at_the_maximum_and_the_top_of_the_track():
    after = GAME.act("heal", {"hp": 390, "condition": 1}, {"amount": 50, "steps": 3})
    assert (after.hp, after.condition) == (400, 0)
    assert GAME.act("heal", {"stun": 5}, {"amount": 9, "stun": True}).stun == 0
    assert GAME.act("recover", {"condition": 3}).condition == 2
    with pytest.raises(RuleError, match="dead"):
        GAME.act("heal", {"dead": True}, {"amount": 1})


def test_direct_damage_skips_the_threshold():
    after = GAME.act("damage", {"threshold": 2}, {"amount": 50})
    assert (after.hp, after.condition) == (350, 0)
    assert GAME.act("damage", {"hp": 5}, {"amount": 5, "stun": True}).stunned
