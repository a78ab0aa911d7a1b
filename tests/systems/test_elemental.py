import pytest
from duels import Game, Skirmish

import thwack
from thwack import Fight, RosterError, RuleError
from thwack.engine import Die, Pool, Tally, Twice
from thwack.engine.batch.outcomes import Depth, outcomes_of
from thwack.engine.turn import phases
from thwack.systems.elemental.attack import SUCCESSES
from thwack.systems.elemental.fields import CHAKRAS

GAME = Game(
    "elemental",
    {"max_hp": 30},
    {"offense": "4d6", "damage": "2d6+1", "type": "bludgeoning"},
    {"max_hp": 30, "defense": "1d6"},
)
HITS = {"attack": [4, 4, 1, 1], "defense": [1]}
CRITS = {"attack": [6, 6, 6, 6], "damage": [2, 2, 2, 2]}


def test_hit_goes_to_the_attacker_on_a_tie():
    pools = {"x": {"offense": "2d6+1"}, "b": {"defense": "2d6+1"}}
    assert GAME.attack(**pools, attack=[4, 3], defense=[6, 3], damage=[1, 1]).hit
    assert not GAME.attack(**pools, attack=[4, 3], defense=[4, 5]).hit


def test_hit_scores_one_for_each_four_five_or_six():
    def hits(defense):
        roster = GAME.roster(x={"offense": "6d6"}, b={"defense": defense})
        return roster.attack("a", "b", dice={"attack": [1, 2, 3, 4, 5, 6]}).hit

    assert (hits("3"), hits("4")) == (True, False)


def test_hit_formulas_are_d6s():
    with pytest.raises(RosterError, match="d6s and a flat part"):
        GAME.roster(x={"offense": "2d8"})


def test_damage_is_the_sum_and_never_negative():
    assert GAME.attack(**HITS, damage=[6, 1]).damage == 8
    assert GAME.attack(x={"damage": "1d6-3"}, **HITS, damage=[1]).damage == 0


def test_advantage_keeps_the_better_pool_and_a_critical_beats_any():
    assert GAME.attack(x={"advantage": True}, attack=[1] * 4 + [4] * 4, defense=[6], damage=[1, 1]).hit
    assert not GAME.attack(x={"disadvantage": True}, attack=[1] * 4 + [4] * 4, defense=[6]).hit
    five = {"offense": "5d6", "advantage": True}
    assert GAME.attack(x=five, attack=[5, 5, 5, 5, 5, 6, 6, 6, 6, 1], damage=[2] * 4).critical


def test_advantage_and_disadvantage_cancel():
    assert GAME.attack(x={"advantage": True, "disadvantage": True}, **HITS, damage=[1, 1]).hit
    assert GAME.attack(a={"hp": 1}, attack=[6] * 8, damage=[2, 3]).damage == 7


@pytest.mark.parametrize(
    ("roll", "means"),
    [
        (Tally(3, (SUCCESSES,), int), (1.0, 1.5, 2.0)),
        (Tally(12, (SUCCESSES,), int), (5.0, 6.0, 7.0)),
        (Pool((3, Die(6))), (8.8, 10.5, 12.2)),
        (Pool((6, Die(6))), (18.6, 21.0, 23.4)),
    ],
)
def test_advantage_matches_the_means_on_the_games_wiki(roll, means):
    tables = [outcomes_of(each, Depth()) for each in (Twice(roll, better=False), roll, Twice(roll, better=True))]
    assert tuple(round(float(table.parts[0] @ table.chances), 1) for table in tables) == means


def test_bloodied_is_below_exactly_a_third():
    def conditions(**state):
        return GAME.roster(b=state).creature("b").conditions

    assert conditions(max_hp=30, hp=10) == []
    assert conditions(max_hp=31, hp=10) == conditions(max_hp=30, nonlethal=21) == ["bloodied"]


def test_bloodied_has_disadvantage_on_its_rolls():
    result = GAME.attack(a={"hp": 9}, b={"hp": 9}, attack=[4] * 4 + [1] * 4, defense=[6, 1], damage=[6, 6, 1, 2])
    assert (result.hit, result.damage) == (True, 4)
    assert GAME.act("heal_with_talent", {"hp": 9}, a={"hp": 9, "healing": "1d6"}, healing=[6, 2]).hp == 11


def test_bloodied_is_obvious_although_its_numbers_are_hidden():
    fight = Fight.start(GAME.roster(b={"nonlethal": 21, "hidden": True}), ":memory:")
    seen = str(fight.show(players=True)["creatures"]["b"])
    assert "bloodied" in seen
    assert "21" not in seen


def test_critical_takes_four_sixes():
    assert not GAME.attack(attack=[6, 6, 6, 5], defense=[1], damage=[1, 1]).critical
    assert GAME.attack(**CRITS).critical


def test_critical_hits_automatically():
    assert GAME.attack(b={"defense": "9d6+9"}, **CRITS).hit


def test_critical_damage_has_advantage():
    assert GAME.attack(x={"damage": "2d6"}, attack=[6] * 4, damage=[2, 2, 5, 4]).damage == 9


def test_critical_doubles_the_flat_part_only():
    assert GAME.attack(x={"damage": "2d6+5"}, **CRITS).damage == 4 + 10


def test_critical_explodes_and_rerolls_in_the_order_due():
    # The 1 is rerolled to a 6; the first 6 adds a 1, rerolled to a 1 that stands; the new 6 adds a 3.
    assert GAME.attack(attack=[6] * 4, damage=[1, 6, 6, 1, 3, 1, 2, 2]).damage == 6 + 6 + 3 + 1 + 2
    assert GAME.attack(house={"reroll_ones": "always"}, attack=[6] * 4, damage=[1, 2, 1, 1, 5, 2, 2]).damage == 9


@pytest.mark.parametrize(
    ("attack", "conditions"),
    [
        ({"type": "bludgeoning"}, ["staggered"]),
        ({"type": "burning"}, ["burned"]),
        ({"type": "cold"}, ["burned"]),
        ({"type": "electricity"}, ["disoriented"]),
        ({"type": "piercing"}, ["bleeding"]),
        ({"type": "slashing"}, ["bleeding"]),
        ({"type": "slashing", "nonlethal": True}, ["staggered"]),
        ({"type": "ki", "nonlethal": True}, ["ki_blocked"]),
    ],
)
def test_critical_effect_table(attack, conditions):
    after = GAME.attack(x=attack, **CRITS).target.state()
    assert after["conditions"] == conditions
    assert after["expiring"] == (conditions if attack["type"] == "ki" else [])


@pytest.mark.parametrize("type", ["bludgeoning", "burning", "cold", "electricity", "piercing", "slashing"])
def test_critical_effect_of_a_wound_lasts_until_healing(type):
    wounded = GAME.attack(x={"type": type}, **CRITS).target
    assert (wounded.lethal, wounded.nonlethal) == (6, 0)
    later = GAME.then("turn", wounded)
    assert later.conditions == wounded.conditions != []
    assert GAME.act("heal", later.to_dict(), {"amount": 1}).conditions == []


def test_critical_effect_of_ki_lasts_one_round():
    assert GAME.then("turn", GAME.attack(x={"type": "ki"}, **CRITS).target).conditions == []


def test_bleeding_is_the_number_of_damage_dice():
    bleeding = GAME.attack(x={"type": "slashing", "damage": "3d6+9"}, attack=[6] * 4, damage=[2] * 6).target
    assert GAME.then("turn", bleeding).lethal == bleeding.lethal + 3


def test_critical_effect_keeps_the_higher_bleed_and_outlasts_a_passing_one():
    assert [GAME.attack(x={"type": "piercing"}, b={"bleed": was}, **CRITS).target.bleed for was in (1, 5)] == [2, 5]
    after = GAME.attack(b={"conditions": ["staggered"], "expiring": ["staggered"]}, **CRITS).target
    assert (after.conditions, after.expiring) == (["staggered"], frozenset())


def test_nonlethal_knocks_out_at_exactly_zero():
    def after(hp, **attack):
        return GAME.attack(x=attack, b={"hp": hp}, **HITS, damage=[5, 5]).target

    assert not after(12, nonlethal=True).out
    assert after(11, nonlethal=True).conditions == after(11, type="ki").conditions == ["bloodied", "unconscious"]
    assert GAME.attack(b={"lethal": 18, "nonlethal": 1}, **HITS, damage=[5, 5]).target.out


def test_nonlethal_may_be_declared_after_the_attack():
    fight = Fight.start(GAME.roster(b={"hp": 10}), ":memory:")
    fight.attack("a", "b", dice={**HITS, "damage": [5, 5]})
    assert "dying" in fight.creature("b").conditions
    fight.afterthought("nonlethal")
    assert (fight.creature("b").nonlethal, fight.creature("b").conditions) == (11, ["bloodied", "unconscious"])


def test_nonlethal_unconscious_creature_starts_dying_once_lethal_damage_exceeds_its_hit_points():
    def after(lethal, **dice):
        return GAME.attack(b={"lethal": lethal, "nonlethal": 20}, attack=[1] * 4, damage=[5, 5], **dice).target

    assert after(19).conditions == ["bloodied", "unconscious"]
    assert after(20, segments=[1, 1]).conditions == ["bloodied", "dying"]


def test_ki_deals_no_physical_damage_and_need_not_block_a_chakra():
    after = GAME.attack(x={"type": "ki"}, **HITS, damage=[5, 5]).target
    assert (after.lethal, after.nonlethal, after.blocked_chakras) == (0, 11, frozenset())


def test_chakra_takes_a_standard_action_to_open():
    roster = GAME.roster(a={"blocked_chakras": ["heart"], "side": "party", "initiative": 9}, b={"side": "foes"})
    fight = Fight.start(roster, ":memory:")
    fight.act("open_chakra", "a")
    assert not any("hit" in event for event in fight.auto().events)
    assert not fight.creature("a").blocked_chakras


def test_chakra_is_blocked_by_a_ki_hit_and_seven_block_ki():
    ki = {"type": "ki", "chakra": "Third Eye"}
    result = GAME.attack(x=ki, b={"keystones": {"third_eye": "Far Sight"}}, **HITS, damage=[1, 1])
    assert result.target.state()["blocked_chakras"] == ["third_eye"]
    assert "silences Far Sight" in str(result)
    six = {"blocked_chakras": [chakra for chakra in CHAKRAS if chakra != "third_eye"]}
    assert GAME.attack(x=ki, b=six, **HITS, damage=[1, 1]).target.conditions == ["ki_blocked"]
    assert GAME.act("open_chakra", {"blocked_chakras": CHAKRAS}, {"chakra": "root"}).conditions == []
    with pytest.raises(RuleError, match="Choose from crown, root"):
        GAME.act("open_chakra", {"blocked_chakras": ["root", "crown"]})


def test_dying_starts_past_zero_and_only_once():
    assert not GAME.attack(b={"hp": 11}, **HITS, damage=[5, 5]).target.out
    result = GAME.attack(b={"hp": 10}, **HITS, damage=[5, 5], segments=[3, 4])
    assert (result.target.conditions, result.target.segments_left) == (["bloodied", "dying"], 7)
    assert [step.secret for step in result.steps if "7 segments" in step.text] == [True]
    assert GAME.attack(b={"hp": -1, "segments_left": 4}, attack=[1] * 4, damage=[1, 1]).target.segments_left == 4


@pytest.mark.parametrize("state", [{"hp": -1, "segments_left": 4}, {"nonlethal": 30}])
def test_dying_and_unconscious_creatures_roll_no_defense_and_take_damage(state):
    helpless = state | {"defense": "9d6+9"}
    result = GAME.attack(b=helpless, attack=[1] * 4, damage=[1, 1])
    assert (result.hit, result.target.hp) == (True, result.before.hp - 3)
    assert GAME.called({"to_hit": 0, "damage": 1}, b=helpless).hit
    odds = GAME.odds(b=helpless)
    assert (odds.hit, odds.critical) == pytest.approx((1, 1 / 6**4))


def test_dying_creature_takes_no_actions():
    dying = {"hp": -1, "segments_left": 4}
    with pytest.raises(RuleError, match="cannot attack"):
        GAME.attack(a=dying)
    with pytest.raises(RuleError, match="can take no actions"):
        GAME.act("open_chakra", dying | {"blocked_chakras": ["root"]})


def test_dying_without_a_countdown_rolls_one_on_joining_a_fight():
    assert GAME.prepare({"max_hp": 10, "lethal": 11}, segments=[1, 2]).segments_left == 3


def test_turn_bleeds_and_may_start_dying_without_losing_a_segment():
    assert GAME.turn({"bleed": 3}).hp == 27
    after = GAME.turn({"hp": 2, "bleed": 3}, segments=[1, 1])
    assert (after.hp, after.segments_left) == (-1, 2)


def test_dying_costs_3d6_in_each_of_a_rounds_three_segments():
    after = GAME.turn({"hp": -1, "bleed": 1, "segments_left": 4}, dying=[1, 2, 3] * 3)
    assert (after.hp, after.segments_left, after.dead) == (-20, 1, False)


@pytest.mark.parametrize(("rounds", "dead"), [(1, 3 / 36), (2, 15 / 36), (3, 30 / 36), (4, 1)])
def test_dying_lasts_a_third_of_2d6_rounds_in_a_simulation(rounds, dead):
    statue = {"max_hp": 10, "defense": "0", "initiative": 1}
    creatures = {
        "killer": statue | {"initiative": 3, "targeting": "focus"},
        "victim": statue | {"initiative": 2},
        "bystander": statue,
    }
    creatures["killer"]["attacks"] = {"stab": {"offense": "1", "damage": "11 piercing", "uses": 1}}
    roster = thwack.load({"system": "elemental", "creatures": creatures})
    result = roster.simulate([["killer"], ["victim", "bystander"]], trials=2000, rounds=rounds, seed=1, workers=1)
    assert result.creatures[1].dead == pytest.approx(dead, abs=0.035)


@pytest.mark.parametrize("segments", [1, 2, 3])
def test_dying_ends_in_death_as_soon_as_no_segment_is_left(segments):
    after = GAME.turn({"hp": -1, "segments_left": segments}, dying=[1, 1, 1] * segments)
    assert (after.conditions, after.out) == (["bloodied", "dead"], True)
    assert GAME.turn({"hp": -1, "bleed": 2, "conditions": ["dead"]}).hp == -1


def test_turn_ends_passing_conditions_only():
    assert GAME.turn({"conditions": ["burned", "ki_blocked"], "expiring": ["ki_blocked"]}).conditions == ["burned"]


def test_healing_repairs_lethal_damage_first():
    hurt = {"lethal": 5, "nonlethal": 4, "bleed": 2, "conditions": ["burned", "ki_blocked", "staggered"]}
    after = GAME.act("heal", hurt, {"amount": 7})
    assert (after.lethal, after.nonlethal, after.conditions) == (0, 2, ["ki_blocked"])
    assert GAME.act("heal", hurt, {"amount": 99}).hp == 30
    stanched = GAME.act("stanch", hurt)
    assert (stanched.bleed, stanched.hp) == (0, 21)


def test_healing_talent_restores_its_formula_to_another_or_to_itself():
    healer = {"healing": "2d6+1"}
    assert GAME.act("heal_with_talent", {"hp": 15}, a=healer, healing=[3, 4]).hp == 23
    assert GAME.act("heal_with_talent", {"hp": 15} | healer, healing=[3, 4]).hp == 23


def test_healing_does_not_cure_disease_or_poison():
    assert "poisoned" in GAME.act("heal", {"hp": 15, "effects": {"poisoned": {"damage": "1"}}}, {"amount": 15}).effects


def test_healing_must_pass_zero_to_stop_dying():
    dying = {"hp": -3, "segments_left": 5}
    still = GAME.act("heal", dying, {"amount": 3})
    assert (still.conditions, still.segments_left) == (["bloodied", "dying"], 5)
    assert GAME.roster(b=still.to_dict()).creature("b") == still
    saved = GAME.act("heal", dying, {"amount": 4}).state()
    assert (saved["expiring"], saved["segments_left"], saved["out"]) == (["disoriented", "staggered"], 0, False)
    with pytest.raises(RuleError, match="dead"):
        GAME.act("heal", {"conditions": ["dead"]}, {"amount": 4})


def test_hit_points_of_the_pages_example_are_31_then_42():
    carragh = {"hit_point_formula": "3d6+3"}
    first = GAME.prepare(carragh, hit_points=[3, 2, 6], bonus_hit_points=[1, 4, 2, 6, 3, 1])
    assert first.max_hp == first.hp == 31
    assert GAME.act("level_up", first.to_dict(), hit_points=[1, 4, 3]).max_hp == 42


def test_hit_points_stop_at_level_twelve():
    old = GAME.prepare({"hit_point_formula": "1d6+1", "level": 15}, hit_points=[1] * 12, bonus_hit_points=[1] * 6)
    assert old.max_hp == 30
    assert GAME.act("level_up", {"level": 11, "hit_point_formula": "1d6"}, hit_points=[4]).max_hp == 34
    assert GAME.act("level_up", {"level": 12, "hit_point_formula": "1d6"}).max_hp == 30


@pytest.mark.parametrize(
    ("state", "message"),
    [
        ({"hp": 31}, "does not fit max_hp 30"),
        ({"hp": 10, "lethal": 5}, "does not fit"),
        ({"conditions": ["bleeding"]}, "follows from a creature's numbers"),
        ({"segments_left": 3}, "Only a dying creature"),
    ],
)
def test_a_state_that_contradicts_itself_is_refused(state, message):
    with pytest.raises(RosterError, match=message):
        GAME.roster(b=state)


BLINDED = {"effects": ["blinded"]}


def test_burned_keeps_the_number_of_dice():
    assert GAME.attack(x={"type": "burning"}, **CRITS).target.burn == 2
    assert GAME.attack(x={"type": "burning"}, b={"burn": 3}, **CRITS).target.burn == 3
    assert GAME.roster(b={"burn": 2}).creature("b").conditions == ["burned"]
    assert GAME.act("heal", {"burn": 2}, {"amount": 1}).summary() == "30/30 hp"
    with pytest.raises(RuleError, match="not burned"):
        GAME.act("move", {})


def test_burned_hurts_once_a_round():
    fight = Skirmish(GAME.roster(b={"burn": 3}))

    def move(scene):
        scene.play(fight.roster.system.actions_by_name["move"].run, scene.actor, None)

    for fight.encounter.round, lethal in [(1, 3), (1, 3), (2, 6)]:
        fight.play(move, "b")
        assert fight["b"].lethal == lethal


def test_blinded():
    good_then_bad = {"attack": [4, 4, 4, 1, 1, 1, 1, 1], "defense": [4]}
    assert not GAME.attack(a=BLINDED, **good_then_bad).hit
    assert GAME.attack(b=BLINDED, **good_then_bad, damage=[1, 1]).hit
    assert GAME.attack(a=BLINDED, b=BLINDED, **HITS, damage=[1, 1]).hit


def test_healing_talent_is_an_action_that_being_bloodied_hinders():
    fight = Skirmish(GAME.roster(b={"healing": "2d6+1", "hp": 9, "effects": ["staggered"]}))
    fight.play(phases.take_turn, "b", healing=[6, 6, 1, 2])
    assert fight["b"].summary() == "13/30 hp"


def test_hazard():
    assert (GAME.hazard("2d6 fire", rolled=[3, 4]).lethal, GAME.hazard("5 ki").nonlethal) == (7, 5)
    assert GAME.hazard("31", segments=[1, 2]).segments_left == 3


def test_rest():
    worn = {"lethal": 5, "nonlethal": 30, "bleed": 2, "burn": 2, "blocked_chakras": ["heart"]}
    assert GAME.rest(worn, long=False).summary() == "25/30 hp, burned 2"
    assert GAME.rest(worn, long=True).summary() == "30/30 hp"
    assert [GAME.rest({"lethal": 31, "segments_left": 4}, long=long).out for long in (False, True)] == [True, False]


def test_called_totals_leave_the_defense_to_be_rolled():
    assert GAME.called({"to_hit": 1, "damage": 9}, defense=[4]).damage == 9
    assert not GAME.called({"to_hit": 0}, defense=[4]).hit
    assert GAME.called({"critical": True, "damage": 9}).target.conditions == ["staggered"]
    assert GAME.called({"hit": True}, damage=[2, 2]).damage == 5


@pytest.mark.parametrize("damage", ["2d6+1 fire", "8 (2d6 + 1) burning damage", "2d6+1 [Burning]"])
def test_damage_may_name_its_type(damage):
    roster = GAME.roster()
    assert roster.attack("a", "b", dice=CRITS, set={"damage": damage}).target.conditions == ["burned"]
    with pytest.raises(RosterError, match="one damage type, and this has burning and bludgeoning"):
        GAME.roster(x={"damage": damage})
