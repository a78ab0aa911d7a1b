"""Each rule and example of the published page on damage in Star Wars Sagas, in the page's order."""

import pytest
from duels import Game

from thwack import RosterError

# Each modifier is told apart in the total: half level 3, Strength 7, upgrade 20 and other modifiers 100.
ATTACKER = {"level": 7, "strength": 7}
WEAPON = {"damage": "1d10", "upgrade": 20, "extra": 100}
FORMULAS = Game("sagas", ATTACKER, WEAPON, {"max_hp": 1000, "defense": 10, "threshold": 1000})
PLAIN = Game("sagas", {}, {"damage": "1d100"}, {"max_hp": 400, "defense": 10, "threshold": 10})
STUN = {"stun": True}


def calculated(face=10, **attack):
    """The damage when the weapon's die shows 5."""
    return FORMULAS.attack(x=attack, attack=[face], damage=[5]).damage


def hit(rolled, x=None, b=None, **dice):
    return PLAIN.attack(x=x, b=b, attack=[10], damage=[rolled], **dice)


def test_only_a_hit_deals_damage():
    assert (PLAIN.attack(attack=[9]).target.hp, hit(4).target.hp) == (400, 396)


@pytest.mark.parametrize("kind", ["melee", "maneuver", "improvised", "thrown", "unarmed"])
def test_formula_for_melee_maneuvers_improvised_thrown_and_unarmed(kind):
    assert calculated(kind=kind) == 5 + 3 + 7 + 20 + 100


def test_formula_for_ranged_weapons_has_no_strength():
    assert calculated(kind="ranged") == 5 + 3 + 20 + 100


def test_formula_for_force_powers_has_no_strength_or_upgrade():
    assert calculated(kind="force") == 5 + 3 + 100


def test_further_modifiers_may_be_rolled():
    assert FORMULAS.attack(x={"extra": "2d6"}, attack=[20], damage=[5, 6, 6]).damage == 2 * 5 + 3 + 7 + 20 + 12


def test_threat_range_multiplies_the_dice_before_modifiers():
    assert [calculated(face, threat=19) for face in (18, 19)] == [5 + 130, 2 * 5 + 130]


def test_double_grip_in_melee_doubles_strength():
    assert calculated(grip="double") == 5 + 3 + 14 + 20 + 100


def test_single_grip_in_melee_divides_strength_by_two_and_a_half():
    assert calculated(grip="single") == 5 + 3 + 2 + 20 + 100


@pytest.mark.parametrize("grip", ["double", "single"])
def test_grip_changes_nothing_at_range(grip):
    assert calculated(kind="ranged", grip=grip) == 5 + 3 + 20 + 100


@pytest.mark.parametrize(("special", "times"), [("heavy", 2), ("super", 3), ("ultimate", 4)])
def test_special_attacks_multiply_the_dice_and_add_strength_where_it_applies(special, times):
    assert calculated(special=special) == times * 5 + 130
    assert calculated(special=special, kind="ranged") == times * 5 + 123


def test_heavy_attack_has_no_critical_damage_and_injures_on_3d20():
    result = FORMULAS.attack(x={"special": "heavy"}, attack=[20], damage=[5], injury=[20, 19, 18])
    assert (result.damage, result.injury_roll) == (2 * 5 + 130, 57)


def test_damage_dealt_is_what_passes_resistance():
    result = hit(14, b={"resistance": {"all": 5}})
    assert (result.damage, result.target.hp, result.target.condition) == (9, 391, 0)


def test_mixed_types_each_carry_their_fraction():
    assert hit(30, {"types": ["energy", "slashing", "fire"]}, {"negates": ["fire"]}).damage == 20


@pytest.mark.parametrize(
    ("types", "left"), [(["energy"], 0), (["energy", "slashing"], 9), (["energy", "piercing"], 9)], ids=str
)
def test_example_of_negating_the_energy_of_a_blaster_a_lightsaber_and_a_bowcaster(types, left):
    assert hit(18, {"types": types, "simultaneous": True}, {"negates": ["energy"]}).damage == left


def test_example_of_a_sword_that_chooses_a_type_and_passes_typed_resistance():
    sword, armored = {"types": ["piercing", "slashing"]}, {"resistance": {"piercing": 5, "slashing": 2}}
    assert hit(10, sword, armored).damage == 3
    assert hit(10, sword | {"only_type": "piercing"}, armored).damage == 10


def test_stun_setting_is_switched_either_way_and_leaves_the_action():
    for setting in (False, True):
        after = PLAIN.act("switch_stun", {"attacks": {"gun": {"damage": "1d6", "stun": setting}}})
        assert (after.attacks["gun"].stun, after.has_paid("action")) == (not setting, False)


def test_some_weapons_only_stun_and_some_cannot():
    assert hit(9, {"stun_setting": "only"}).target.stun == 9
    with pytest.raises(RosterError, match="no stun setting"):
        PLAIN.roster(x=STUN | {"stun_setting": "none"})


def test_droids_vehicles_and_objects_take_stun_damage():
    assert hit(9, STUN, {"character": False, "criticals": "immune"}).target.stun == 9


def test_stun_attack_rolls_to_hit_and_for_damage_as_usual():
    assert FORMULAS.odds(x=STUN).damage.pmf == pytest.approx(FORMULAS.odds().damage.pmf)


@pytest.mark.parametrize(("rolled", "steps"), [(9, 0), (10, 1), (11, 2), (20, 2), (21, 3)])
def test_stun_that_meets_the_threshold_is_a_step_besides_those_for_each_multiple(rolled, steps):
    assert hit(rolled, STUN).target.condition == steps


def test_stun_is_tracked_whatever_the_threshold():
    assert [hit(rolled, STUN, {"stun": 2}).target.stun for rolled in (1, 30)] == [3, 32]


def test_stun_that_meets_remaining_hit_points_stuns():
    assert [hit(rolled, STUN, {"hp": 8, "stun": 2}).target.stunned for rolled in (5, 6)] == [False, True]


def test_stunned_spends_its_action_on_endurance_against_ten_plus_the_difference():
    stunned = {"hp": 8, "stun": 12, "stunned": True}
    failed, passed = (PLAIN.act("stun_check", stunned, endurance=[face]) for face in (13, 14))
    assert (failed.stunned, passed.stunned, passed.has_paid("action")) == (True, False, True)


def test_three_failures_in_a_row_or_not_stun_past_the_encounter():
    recovered = PLAIN.turn({"hp": 8, "stun": 8, "stunned": True, "stun_failures": 2}, endurance=[10])
    assert (recovered.out, PLAIN.then("turn", recovered.but(stunned=True), endurance=[9]).out) == (False, True)


def test_damage_beyond_the_threshold_is_a_step_and_five_off_apparel():
    at, beyond = (hit(rolled, b={"apparel_hp": 20}).target for rolled in (10, 11))
    assert (at.condition, at.apparel_hp, beyond.condition, beyond.apparel_hp, beyond.hp) == (0, 20, 1, 15, 389)


@pytest.mark.parametrize(("rolled", "steps"), [(20, 1), (21, 2), (31, 3)])
def test_each_further_multiple_of_the_threshold_stacks(rolled, steps):
    after = hit(rolled, b={"apparel_hp": 20}).target
    assert (after.condition, after.apparel_hp) == (steps, 20 - 5 * steps)


@pytest.mark.parametrize(("severity", "least", "below"), [("massive", 12, "none"), ("catastrophic", 18, "massive")])
class TestMassiveAndCatastrophicDamage:
    def test_starts_at_its_share_of_total_hit_points(self, severity, least, below):
        roster = PLAIN.roster(b={"max_hp": 24, "hp": 20})
        results = (roster.attack("a", "b", hit=True, damage=damage) for damage in (least - 1, least))
        assert [result.severity for result in results] == [below, severity]

    def test_meeting_the_damage_with_endurance_takes_it_as_usual(self, severity, least, below):
        after = hit(least, b={"max_hp": 24}, endurance=[least]).target
        assert (after.hp, after.injuries) == (24 - least, 0)

    def test_failing_injures_with_half_the_damage_added(self, severity, least, below):
        result = hit(least, b={"max_hp": 24}, endurance=[least - 1], injury=[70])
        assert (result.target.injuries, result.injury_roll) == (1, 70 + least // 2)


def test_fatal_damage_is_twice_total_hit_points_and_names_its_injury():
    assert hit(19, b={"max_hp": 10}, endurance=[19]).injury is None
    assert hit(20, b={"max_hp": 10}).injury == "Nothing Personel Kid"
