import pytest
from duels import Game, Skirmish, rules_in

import thwack
from thwack import RosterError, RuleError
from thwack.engine.turn import phases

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


def test_damage_extra_may_be_dice_and_is_never_multiplied():
    sneak = {"damage": "1d8", "extra": "2d6+1", "special": "super"}
    assert GAME.attack(x=sneak, attack=[20], damage=[5, 3, 4]).damage == 5 * 3 * 2 + 3 + 4 + 1
    assert GAME.odds(x=sneak).damage.mean == pytest.approx(0.5 * (13.5 + 8) + 0.05 * (27 + 8))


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


def test_mixed_only_type_passes_resistance_by_type():
    sword, target = {"types": ["piercing", "slashing"]}, {"resistance": {"piercing": 4}}
    assert hit(10, x=sword, b=target).damage == 6
    assert hit(10, x=sword | {"only_type": "slashing"}, b=target).damage == 10
    thrust = sword | {"only_type": "piercing"}
    assert hit(10, x=thrust, b=target).damage == 10
    assert hit(10, x=thrust, b=target, house={"chosen_type": "resisted"}).damage == 6
    assert hit(10, x=thrust, b={"resistance": {"piercing": 4, "all": 1}}).damage == 9
    assert hit(10, x=thrust | {"types": ["piercing"]}, b=target).damage == 6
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


AREA, FAR = {"area": True}, {"defense": 30}
DYING = {"character": True, "max_hp": 40, "hp": -3}


def test_area_miss_deals_half_from_a_total_of_ten():
    caught = hit(21, x=AREA | {"bonus": 1}, b=FAR, face=9)
    assert (caught.hit, caught.damage, caught.target.hp) == (False, 10, 390)
    assert GAME.attack(x=AREA, b=FAR, attack=[9]).damage == 0
    assert GAME.attack(x=AREA | {"bonus": 20}, b=FAR, attack=[1]).damage == 0
    assert GAME.attack({"condition": 1}, AREA, FAR, attack=[11]).damage == 0


def test_area_halves_before_the_shield_and_inflicts_nothing_on_a_miss():
    caught = hit(30, x=AREA | {"inflicts": "prone"}, b=FAR | {"shield": 10})
    assert (caught.damage, caught.target.shield, caught.target.active_effects) == (5, 0, {})


def test_area_critical_face_hits_and_multiplies_nothing():
    result = hit(10, x=AREA, b=FAR | {"criticals": "resistant"}, face=20)
    assert (result.hit, result.critical, result.damage) == (True, False, 10)


@pytest.mark.parametrize("cover", ["cover", "improved_cover"])
def test_area_miss_deals_nothing_through_cover(cover):
    covered = FAR | {"effects": [cover]}
    assert GAME.attack(x=AREA, b=covered, attack=[15]).damage == 0
    assert GAME.odds(x=AREA | {"damage": "8"}, b=covered).damage.pmf == pytest.approx({0: 19 / 20, 8: 1 / 20})


def test_area_odds():
    odds = GAME.odds(x=AREA | {"damage": "8"}, b={"defense": 16})
    assert odds.damage.pmf == pytest.approx({0: 9 / 20, 4: 6 / 20, 8: 5 / 20})


def test_critical_resistance_halves_the_final_damage_and_the_injury_roll():
    resistant = {"criticals": "resistant", "resistance": {"all": 5}}
    assert hit(10, b=resistant, face=20).damage == (20 - 5) // 2
    assert hit(10, b=resistant).damage == 5
    hurt = hit(25, b=resistant | {"max_hp": 40}, face=20, endurance=[2], injury=[50])
    assert (hurt.damage, hurt.injury_roll) == (22, (50 + 11) // 2)


def test_critical_resistance_immune_takes_an_ordinary_hit():
    result = hit(10, x={"special": "heavy"}, b=FAR | {"criticals": "immune"}, face=20)
    assert (result.hit, result.critical, result.damage, result.target.injuries) == (True, False, 20, 0)
    assert GAME.called({"critical": True, "damage": 23}, {"level": 6}, b={"criticals": "immune"}).damage == 13


@pytest.mark.parametrize(
    ("before", "face", "after"),
    [((0, 0), 13, (1, 0)), ((0, 0), 12, (0, 1)), ((0, 2), 13, (0, 1)), ((2, 0), 12, (1, 0)), ((0, 0), 4, (0, 1))],
)
def test_dying_saves_cancel_each_other(before, face, after):
    saved = GAME.turn(DYING | {"death_successes": before[0], "death_failures": before[1]}, endurance=[face])
    assert (saved.death_successes, saved.death_failures, saved.injuries) == (*after, 0)


def test_dying_natural_one_fails_twice_and_failing_by_ten_injures():
    fumbled = GAME.turn(DYING | {"endurance": 30, "death_successes": 1}, endurance=[1], injury=[7])
    assert (fumbled.death_successes, fumbled.death_failures, fumbled.injuries) == (0, 1, 1)
    assert GAME.turn(DYING, endurance=[3], injury=[7]).injuries == 1


def test_dying_starts_at_zero_for_characters_alone_and_is_harder_each_time():
    assert GAME.turn(DYING | {"hp": 0}, endurance=[10]).death_successes == 1
    assert GAME.turn(DYING | {"hp": 1}).death_successes == GAME.turn(DYING | {"character": False}).death_failures == 0
    assert GAME.turn(DYING | {"times_dying": 1}, endurance=[17]).death_failures == 1
    assert GAME.turn(DYING | {"times_dying": 1}, endurance=[18]).death_successes == 1


def test_dying_ends_in_death_at_five_failures_or_massive_damage():
    assert not GAME.turn(DYING | {"death_failures": 3}, endurance=[5]).dead
    assert GAME.turn(DYING | {"death_failures": 4}, endurance=[5]).dead
    assert (hit(19, b=DYING).target.dead, hit(20, b=DYING).target.dead) == (False, True)
    assert not hit(20, b=DYING | {"hp": 1, "endurance": 30}, endurance=[9]).target.dead
    assert [GAME.act("damage", DYING, {"amount": amount}).dead for amount in (19, 20)] == [False, True]


def test_dying_ends_when_healed_above_zero():
    fallen = DYING | {"condition": 2, "death_failures": 3}
    assert GAME.act("heal", fallen, {"amount": 3}).death_failures == 3
    up = GAME.act("heal", fallen, {"amount": 4})
    assert (up.hp, up.condition, up.death_failures, up.times_dying, up.out) == (1, 1, 0, 1, False)


def test_turn_stun_check_is_the_action_and_leaves_what_is_extra():
    stunned = {"side": "foes", "stunned": True, "attacks": {"rifle": {"damage": 5}}}
    roster = GAME.roster(GAME.target, b=stunned | {"actions": {"duck": {"grants": "cover", "cost": "extra"}}})
    passed, failed = Skirmish(roster), Skirmish(roster)
    passed.play(phases.take_turn, "b", endurance=[10])
    assert (passed["b"].stunned, list(passed["b"].active_effects), passed["a"].hp) == (False, ["cover"], 400)
    failed.play(phases.take_turn, "b", endurance=[9])
    assert (failed["b"].stun_failures, failed["b"].active_effects) == (1, {})
    failed.play(phases.end_turn, "b", endurance=[9])
    assert failed["b"].stun_failures == 2


def test_turn_makes_no_second_check_after_the_action():
    assert GAME.then("turn", GAME.act("stun_check", {"stunned": True}, endurance=[9])).stun_failures == 1
    with pytest.raises(RuleError, match="not stunned"):
        GAME.act("stun_check", {})


def test_prone():
    prone = {"effects": ["prone"]}
    assert hit(1, b=prone, face=5).hit
    assert not GAME.attack(x={"kind": "ranged"}, b=prone, attack=[14]).hit
    assert not GAME.attack(prone, attack=[14]).hit
    assert hit(1, prone, {"kind": "ranged"}).hit


def test_hazard_goes_through_shield_resistance_and_threshold():
    target = {"threshold": 10, "shield": 5, "resistance": {"fire": 4}, "negates": ["cold"]}
    burned = GAME.hazard("2d10+2 fire", target, rolled=[9, 9])
    assert (burned.hp, burned.shield, burned.condition) == (400 - 11, 0, 1)
    assert GAME.hazard("20 cold", target).hp == 400
    assert (GAME.hazard("7 stun").stun, GAME.hazard("7 stun").hp) == (7, 400)
    assert GAME.hazard("200", endurance=[2], injury=[1]).injuries == 1


def test_rest():
    worn = {"hp": 9, "condition": 11, "stun": 9, "stunned": True, "stun_failures": 3, "injuries": 1, "times_dying": 2}
    short, long = GAME.rest(worn, long=False), GAME.rest(worn, long=True)
    assert (short.summary(), short.times_dying) == ("9/400 hp, 1 injury", 2)
    assert (long.summary(), long.times_dying) == ("400/400 hp, 1 injury", 0)
    assert (GAME.rest(DYING, long=False).out, GAME.rest(DYING, long=True).out) == (True, False)


@pytest.mark.parametrize(("hp", "condition"), [(0, 2), (1, 0)])
def test_a_short_rest_does_nothing_for_one_with_no_hit_points(hp, condition):
    assert GAME.rest({"hp": hp, "condition": 2}, long=False).condition == condition


def test_called_totals_have_their_modifiers_in_them():
    strong = {"a": {"level": 8, "strength": 3, "condition": 2}, "x": {"bonus": 5}, "b": {"resistance": {"all": 2}}}
    assert GAME.called({"to_hit": 10, "damage": 26}, **strong).damage == 24
    assert not GAME.called({"to_hit": 9}, **strong).hit
    assert GAME.called({"critical": True}, **strong, damage=[5]).damage == 10 + 4 + 3 - 2
    assert GAME.called({"to_hit": 10, "damage": 9}, x=AREA, b=FAR).damage == 4


@pytest.mark.parametrize(
    ("damage", "dealt"),
    [
        ("15 (3d8 + 2)", 14),
        ("3d8+2 fire", 4),
        ("15 (3d8 + 2) Fire damage", 4),
        ("3d8+2 fire and slashing", 7),
        ("3d8+2 fire/slashing", 7),
        ("3d8[rifle]+2", 14),
    ],
)
def test_damage_as_stat_blocks_print_it(damage, dealt):
    roster = GAME.roster(x={"damage": damage}, b={"resistance": {"fire": 10}})
    for one in (roster, thwack.load(roster.to_dict())):
        assert one.attack("a", "b", dice={"attack": [10], "damage": [4, 4, 4]}).damage == dealt


def test_damage_with_a_type_for_only_some_dice_is_refused_where_that_matters():
    mixed = {"damage": "1d100 slashing + 3 fire"}
    assert hit(9, x=mixed).damage == 12
    with pytest.raises(RuleError, match="resistance has fire"):
        hit(9, x={"damage": "1d100 slashing + 1d6 fire"}, b={"resistance": {"fire": 2}})


def test_damage_printed_as_stun_stuns():
    assert hit(9, x={"damage": "1d100 stun"}).target.stun == 9


JEDI = {"use_the_force": 2, "features": ["block", "deflect"]}
SABER = {"types": ["energy", "slashing"]}


def test_block_negates_a_melee_hit_whose_total_it_reaches():
    assert not GAME.attack(x={"bonus": 3}, b=JEDI, attack=[12], use_the_force=[13]).hit
    assert hit(5, x={"bonus": 3}, b=JEDI, face=12, use_the_force=[12]).damage == 5
    stopped = GAME.attack(b=JEDI, attack=[20], use_the_force=[18])
    assert (stopped.hit, stopped.critical, stopped.target.has_paid("reaction")) == (False, False, False)
    assert not GAME.called({"to_hit": 15}, x={"bonus": 3}, b=JEDI, use_the_force=[13]).hit


@pytest.mark.parametrize(
    ("attack", "feature"),
    [
        ({"kind": "unarmed"}, "block"),
        ({"kind": "ranged"}, "deflect"),
        ({"kind": "thrown"}, "deflect"),
        ({"kind": "force"}, None),
        ({"kind": "ranged", "area": True}, None),
        ({"shape": "cone 6"}, None),
    ],
)
def test_block_and_deflect_each_meet_their_own_attacks(attack, feature):
    for name in ("block", "deflect"):
        result = GAME.roster(x=attack, b={"features": [name]}).attack("a", "b", dice={"attack": [12]})
        assert ("use_the_force" in result.rolls) == (name == feature)


def test_block_is_five_harder_for_each_try_since_its_turn_started():
    fight = Skirmish(GAME.roster(x={"damage": 1}, b=JEDI | {"condition": 1}))
    for face in (10, 15, 20):
        fight.play(phases.take_turn, "a", attack=[10], use_the_force=[face])
    fight.play(phases.take_turn, "a", attack=[10])
    assert fight["b"].hp == 399
    fight.play(phases.start_turn, "b")
    fight.play(phases.take_turn, "a", attack=[10], use_the_force=[10])
    assert fight["b"].hp == 399


def test_block_odds_of_two_swings():
    def gets_through(penalty):
        return [min((face - 3 + penalty) / 20, 1) if face >= 10 else 0 for face in range(1, 21)]

    roster = GAME.roster({"actions": {"twice": {"does": ["x", "x"]}}}, {"damage": 1, "multiplier": 1}, JEDI)
    first, second = (sum(gets_through(penalty)) / 20 for penalty in (0, 5))
    assert roster.odds("a", "b", using="x").hit == pytest.approx(first)
    assert roster.odds("a", "b", using="twice").damage.mean == pytest.approx(first + 0.45 * first + 0.55 * second)


def negating(**more):
    return {"use_the_force": 2, "features": {"negate_energy": {"unasked": True}}, **more}


def test_negate_energy_takes_its_share_if_the_check_reaches_the_damage():
    passed, failed = (hit(15, x=SABER, b=negating(), use_the_force=[face]) for face in (13, 12))
    assert (passed.damage, failed.damage) == (7, 15)
    assert (failed.target.has_paid("reaction"), failed.target.state()["uses"]) == (True, {"negate_energy": 0})
    assert hit(15, x=SABER, b=negating(resistance={"slashing": 2}), use_the_force=[13]).damage == 5
    assert GAME.then("rest", passed.target, False).state()["uses"] == {"negate_energy": 1}


def test_negate_energy_is_not_spent_where_it_could_do_nothing():
    assert hit(23, x=SABER, b=negating()).damage == 23
    assert hit(15, x=SABER | {"only_type": "slashing"}, b=negating()).damage == 15
    assert hit(15, x=SABER, b={"features": ["negate_energy"]}).damage == 15


def test_negate_energy_odds():
    odds = GAME.odds(x={"damage": "12 energy", "threat": 21}, b=negating())
    assert odds.damage.pmf[12] == pytest.approx(0.55 * 0.45)


@pytest.mark.parametrize(("distance", "penalty"), [(None, 0), (20, 0), (21, 2), (40, 2), (41, 5), (61, 10), (80, 10)])
def test_range(distance, penalty):
    pistol = {"kind": "ranged", "range": "20/40/60/80", "bonus": 5, "distance": distance}
    assert GAME.odds(x=pistol).hit == pytest.approx((16 - penalty) / 20)


def test_opportunity_is_for_melee_attacks_alone():
    attacks = [{}, {"kind": "unarmed"}, {"kind": "thrown"}, {"kind": "force"}, {"area": True}, {"range": 6}]
    assert [GAME.roster(x=x).creature("a").attacks["x"].is_melee for x in attacks] == [True] * 2 + [False] * 4
