import pytest
from duels import Game, Skirmish

import thwack
from thwack import RosterError, RuleError
from thwack.engine.turn import phases
from thwack.systems.hero.fields import Creature

GAME = Game("hero", {}, {"dc": 9, "knockback": False}, {"max_stun": 30, "max_body": 10, "mental_threshold": 5})
TEN = [2, 3, 5]
MENTAL, PRESENCE = {"kind": "mental"}, {"kind": "presence"}


def taken(x=None, b=None):
    result = GAME.attack(x=x, b=b, attack=TEN)
    return result.damage, result.body_damage


def test_attack_hits_on_reaching_ten_plus_dcv():
    assert GAME.attack({"ocv": 2}, {"bonus": 1}, {"dcv": 3}, attack=TEN).hit
    assert not GAME.attack({"ocv": 2}, {"bonus": 1}, {"dcv": 4}, attack=TEN).hit
    assert not GAME.attack({"ocv": 9}, MENTAL, {"dmcv": 1}, attack=TEN).hit


def test_attack_of_eighteen_hits_and_three_misses():
    assert GAME.attack(b={"dcv": 99}, attack=[6, 6, 6]).hit
    missed = GAME.attack({"ocv": 99}, attack=[1, 1, 1])
    assert (missed.hit, missed.total_dc) == (False, 9)


def test_added_dc_of_the_pages_black_ninja():
    sword = {"kind": "killing", "dc": 4, "armor_piercing": True, "adds_strength": True, "added_dc": 4}
    assert GAME.attack({"strength": 4}, sword, attack=TEN).total_dc == 8
    assert GAME.attack({"strength": 4}, sword | {"advantages": 1}, attack=TEN).total_dc == 8


@pytest.mark.parametrize(
    ("changes", "total"),
    [({}, 15), ({"kind": "killing"}, 13), ({"armor_piercing": True}, 13), ({"kind": "killing", "advantages": 0}, 15)],
)
def test_added_dc_pays_a_half_each_for_killing_and_armor_piercing_unless_advantages_are_given(changes, total):
    assert GAME.attack(x=changes | {"added_dc": 6}, attack=TEN).total_dc == total
    assert GAME.roster(x={"added_dc": 6}).attack("a", "b", set=changes).total_dc == total


@pytest.mark.parametrize(
    ("advantages", "added", "total"),
    [(0, 5, 14), ("1/2", 3, 11), (0.5, 2, 10), ("+1 1/4", 9, 13), ("¼", 5, 13), (0.1, 11, 19), (1, -1, 8)],
)
def test_added_dc_rounds_down(advantages, added, total):
    assert GAME.attack(x={"advantages": advantages, "added_dc": added}, attack=TEN).total_dc == total


def test_damage_is_flat_or_by_house_rule_rolled():
    assert taken() == (9, 3)
    assert GAME.attack(x={"dc": 2}, house={"damage": "dice"}, attack=TEN, damage=[6, 5]).damage == 11


@pytest.mark.parametrize(("faces", "damage"), [([6, 6, 2], 11), ([6, 1, 5], 9), ([1, 5, 5], 8)])
def test_variables_add_one_for_each_six_and_take_one_for_each_one(faces, damage):
    assert GAME.attack(attack=faces).damage == damage


def test_variables_never_heal():
    assert GAME.attack(x={"dc": 0}, attack=[1, 5, 5]).target.stun == 30


def test_normal_damage_less_the_matching_defence():
    assert taken({"dc": 11}, {"pd": 2, "ed": 9}) == (9, 1)
    assert taken({"energy": True}, {"pd": 2, "ed": 10}) == (0, 0)


@pytest.mark.parametrize("kind", ["normal", "killing"])
def test_body_is_a_third_of_the_damage_rounded_down(kind):
    assert [taken({"kind": kind, "dc": dc}) for dc in (2, 8, 9)] == [(2, 0), (8, 2), (9, 3)]


def test_killing_energy_is_resisted_by_ed():
    assert taken({"kind": "killing", "energy": True}, {"ed": 5, "resistant_ed": 1, "resistant_pd": 9}) == (4, 2)


def test_killing_ignores_defence_unless_some_is_resistant():
    assert taken({"kind": "killing"}, {"pd": 5, "ed": 2, "resistant_ed": 2}) == (9, 3)
    assert taken({"kind": "killing"}, {"pd": 5, "resistant_pd": 1}) == (4, 2)


def test_armor_piercing_halves_rounding_up():
    assert taken({"armor_piercing": True}, {"pd": 5}) == (6, 0)
    assert taken({"armor_piercing": True, "kind": "killing"}, {"pd": 4, "resistant_pd": 1}) == (7, 2)
    assert taken({"armor_piercing": True, "kind": "mental"}, {"md": 9, "mental_threshold": 9}) == (4, 0)


@pytest.mark.parametrize("kind", ["normal", "killing"])
@pytest.mark.parametrize(
    ("dc", "target", "down", "metres"),
    [
        (9, {}, False, 0),
        (10, {"pd": 99}, True, 0),
        (13, {"knockback_resistance": 1}, True, 4),
        (13, {"strength": 3, "braced": True}, True, 0),
        (13, {"strength": 3, "clinging": True}, True, 6),
    ],
)
def test_knockback_is_down_at_the_tn_and_two_metres_a_point_above(kind, dc, target, down, metres):
    result = GAME.attack(x={"kind": kind, "dc": dc, "knockback": True}, b=target, attack=TEN)
    assert (result.knocked_down, result.knockback) == (down, metres)


def test_knockback_needs_a_hit_with_an_attack_that_does_it():
    assert not GAME.attack(x={"dc": 20}, attack=TEN).knocked_down
    assert not GAME.attack(x={"dc": 20, "knockback": True}, b={"dcv": 1}, attack=TEN).knocked_down


@pytest.mark.parametrize(("clinging", "cost"), [(True, "free action"), (False, "move action")])
def test_knockback_bracing_is_free_with_clinging(clinging, cost):
    assert cost in str(thwack.Fight.start(GAME.roster(b={"clinging": clinging}), ":memory:").act("brace", "b"))


def test_knockback_bracing_is_an_action():
    assert GAME.act("brace", {}).braced
    assert not GAME.act("brace", {"braced": True}, {"release": True}).braced
    with pytest.raises(RuleError, match="already braced"):
        GAME.act("brace", {"braced": True})


def test_mental_damage_must_reach_the_threshold():
    power = MENTAL | {"effect": 1, "threshold_modifier": -1}
    assert not GAME.attack(x=power, b={"md": 3}, attack=TEN).affected
    exactly = GAME.attack(x=power, b={"md": 2}, attack=TEN, breakout=[1, 1, 1])
    assert (exactly.affected, exactly.target.breakout_tn, exactly.target.stun) == (True, 15, 30)
    assert GAME.attack(x=power, attack=TEN, breakout=[1, 1, 1]).target.breakout_tn == 17


@pytest.mark.parametrize(("effect", "threshold"), [(0, 5), (1, 8), (2, 11), (3, 14)])
def test_mental_threshold_table(effect, threshold):
    assert not GAME.attack(x=MENTAL | {"effect": effect, "dc": threshold - 1}, attack=TEN).affected
    assert GAME.attack(x=MENTAL | {"effect": effect, "dc": threshold}, attack=TEN, breakout=[1, 1, 1]).affected


@pytest.mark.parametrize(("pre", "degree", "tn"), [(5, 1, 15), (7, 1, 16), (8, 2, 16), (14, 4, 19), (30, 4, 27)])
def test_presence_degrees(pre, degree, tn):
    result = GAME.attack({"pre": pre}, PRESENCE, {"md": 9, "dcv": 99}, attack=TEN, breakout=[1, 1, 1])
    assert (result.hit, result.degree, result.target.breakout_tn, result.total_dc) == (True, degree, tn, 0)


def test_presence_gains_one_from_the_skill_roll():
    assert [GAME.attack({"pre": 2}, PRESENCE | {"bonus": bonus}, attack=TEN).damage for bonus in (4, 5)] == [2, 3]
    with pytest.raises(RosterError, match=r"a has no mental_threshold, which the rule hero.presence"):
        GAME.roster(x=PRESENCE).attack("a", "a")


def test_presence_takes_its_variables_from_the_skill_roll():
    assert [GAME.attack({"pre": 2}, PRESENCE, attack=faces).damage for faces in ([6, 2, 2], [1, 2, 2])] == [3, 1]


def test_presence_below_the_threshold_does_nothing():
    result = GAME.attack({"pre": 4}, PRESENCE, attack=TEN)
    assert (result.affected, result.degree, result.target) == (False, 0, result.before)


def held(pre, b=None, x=None):
    return GAME.attack({"pre": pre}, PRESENCE | (x or {}), b, attack=TEN, breakout=[1, 1, 1]).target


@pytest.mark.parametrize(
    ("pre", "effect", "acts", "dcv"),
    [(5, "impressed", True, 5), (8, "hesitant", True, 5), (11, "awed", False, 3), (14, "cowed", False, 0)],
)
def test_held_by_presence_goes_by_its_degree(pre, effect, acts, dcv):
    target = held(pre, {"dcv": 5})
    assert (list(target.effects), target.can_act) == ([effect], acts)
    assert [GAME.attack({"ocv": ocv}, b=target.to_dict(), attack=TEN).hit for ocv in (dcv - 1, dcv)] == [False, True]


def test_held_keeps_the_greater_degree():
    assert list(held(5, held(14).to_dict()).effects) == list(held(14, held(5).to_dict()).effects) == ["cowed"]


@pytest.mark.parametrize("kind", [MENTAL, PRESENCE])
def test_held_bears_what_is_inflicted_only_if_it_is_affected_and_stays_so(kind):
    def effects(b, **dice):
        return list(GAME.attack({"pre": 9}, kind | {"inflicts": "entangled"}, b, attack=TEN, **dice).target.effects)

    assert effects({}, breakout=[1, 1, 1]) == ["entangled"]
    assert effects({"breakout": 9}, breakout=[6, 6, 6]) == effects({"mental_threshold": 10}) == []


@pytest.mark.parametrize("inflicts", [{}, {"inflicts": "entangled"}])
def test_held_lasts_until_it_breaks_out_by_any_route(inflicts):
    target = held(11, {"effects": ["set"]}, inflicts)
    assert len(GAME.then("turn", target, breakout=[6, 6, 5]).effects) == 2
    freed = [
        GAME.then("turn", target, breakout=[6, 6, 6]),
        GAME.act("break_out", target.to_dict(), breakout=[6, 6, 6]),
        GAME.then("rest", target, False),
        target.edit({"breakout_tn": 0}),
    ]
    assert [(list(one.effects), one.breakout_tn) for one in freed] == [(["set"], 0)] * 4


def test_held_brute_stops_fighting_and_no_damage_is_counted():
    mentalist = {"pre": 20, "max_stun": 9, "max_body": 5, "initiative": 2}
    mentalist["attacks"] = {"control": MENTAL | {"dc": 20}, "glare": PRESENCE}
    brute = {"max_stun": 9, "max_body": 5, "mental_threshold": 5, "initiative": 1, "attacks": {"punch": {"dc": 9}}}
    roster = thwack.load({"system": "hero", "creatures": {"mentalist": mentalist, "brute": brute}})
    result = roster.simulate([["mentalist"], ["brute"]], trials=200, rounds=5, seed=1, workers=1)
    assert [(one.dealt, one.hp) for one in result.creatures] == [(0, 9), (0, 9)]


def test_held_mental_power_that_inflicts_nothing_is_never_chosen():
    fight = Skirmish(GAME.roster(x=MENTAL))
    assert fight.play(phases.take_turn, "a") == []


@pytest.mark.parametrize(
    ("state", "stun"),
    [
        ({"stun": -2}, 3),
        ({"stun": 0}, 5),
        ({"stun": -3, "rec": 2}, -1),
        ({"stun": -4}, -4),
        ({"stun": 1}, 1),
        ({"stun": -2, "body": 0}, -2),
        ({"stun": -2, "rec": 0}, -2),
        ({"stun": 0, "rec": 99}, 30),
    ],
)
def test_knocked_out_creature_recovers_as_its_turn_ends(state, stun):
    after = GAME.turn({"rec": 5} | state)
    assert (after.stun, after.out) == (stun, stun <= 0)


def test_breakout_on_reaching_the_tn_and_the_higher_tn_stays():
    freed = GAME.attack(x=MENTAL, b={"breakout": 1}, attack=TEN, breakout=[6, 6, 6])
    assert (freed.affected, freed.broke_free, freed.target.breakout_tn) == (True, True, 0)
    assert GAME.attack(x=MENTAL, b={"breakout_tn": 25}, attack=TEN, breakout=[6, 6, 6]).target.breakout_tn == 25
    assert GAME.act("break_out", {"breakout_tn": 15}, breakout=[5, 5, 5]).breakout_tn == 0


def test_stunned_by_more_stun_than_con():
    assert [GAME.attack(b=b, attack=TEN).target.stunned for b in ({}, {"con": 9}, {"con": 8})] == [False, False, True]
    with pytest.raises(RuleError, match="cannot attack this turn"):
        GAME.attack({"stunned": True})


def test_turn_ends_being_stunned_and_tries_to_break_out():
    assert not GAME.turn({"stunned": True}).stunned
    held = {"breakout_tn": 16, "breakout": 1}
    assert [GAME.turn(held, breakout=[5, 5, last]).breakout_tn for last in (4, 5)] == [16, 0]


@pytest.mark.parametrize(
    ("state", "out", "dead"),
    [
        ({"stun": 10, "body": 4}, False, False),
        ({"stun": 9}, True, False),
        ({"body": 3}, True, False),
        ({"body": -6}, True, False),
        ({"body": -7}, True, True),
    ],
)
def test_out_and_dead(state, out, dead):
    after = GAME.attack(b=state, attack=TEN).target
    assert (after.out, after.dead) == (out, dead)


def test_direct_damage_and_healing_default_to_stun():
    assert GAME.act("damage", {}, {"amount": 4}).gauges() == {"stun": (26, 30), "body": (10, 10)}
    assert GAME.act("damage", {}, {"amount": 20, "body": True}).dead
    assert GAME.act("heal", {"body": 8}, {"amount": 5, "body": True}).body == 10


def test_a_defence_is_never_less_than_its_resistant_part():
    armoured = Creature.parse({"resistant_pd": 3, "ed": 5, "resistant_ed": 4})
    assert (armoured.pd, armoured.resistant_pd) == (3, 3)
    assert armoured.edit({"ed": 2}).resistant_ed == 2
    with pytest.raises(RosterError, match="resistant_pd: 3 is above pd, which is 2"):
        Creature.parse({"pd": 2, "resistant_pd": 3})


def test_turn_of_the_dead_is_nothing():
    dead = {"body": -10, "breakout_tn": 3}
    assert GAME.turn(dead).breakout_tn == 3
    with pytest.raises(RuleError, match="is dead"):
        GAME.act("break_out", dead)


KNOCKS = {"dc": 10, "knockback": True}


@pytest.mark.parametrize(("dcv", "halved"), [(5, 3), (4, 2), (0, 0), (-3, -3)])
def test_prone_halves_dcv_rounding_up(dcv, halved):
    prone = {"dcv": dcv, "effects": ["prone"]}
    assert GAME.attack({"ocv": halved}, b=prone, attack=TEN).hit
    assert not GAME.attack({"ocv": halved - 1}, b=prone, attack=TEN).hit


def test_prone_lasts_from_a_knockdown_to_the_start_of_its_turn():
    assert not GAME.attack(x=KNOCKS | {"dc": 9}, attack=TEN).target.active_effects
    fight = Skirmish(GAME.roster(x=KNOCKS))
    fight.play(phases.take_turn, "a", attack=TEN)
    assert list(fight["b"].active_effects) == ["prone"]
    fight.play(phases.start_turn, "b")
    assert not fight["b"].active_effects


@pytest.mark.parametrize(("stun", "after"), [(10, 14), (28, 30)])
def test_recovery_is_an_action(stun, after):
    fight = Skirmish(GAME.roster(b={"rec": 4, "stun": stun, "body": 3, "tactics": ["recovery"]}))
    fight.play(phases.act, "b")
    assert (fight["b"].stun, fight["b"].body, fight["b"].has_paid("action")) == (after, 3, True)
    assert not GAME.roster().creature("b").usable()


@pytest.mark.parametrize("long", [False, True])
def test_recovery_in_a_rest_is_all_stun_and_no_body(long):
    assert GAME.rest({"stun": -4, "body": 3, "stunned": True}, long=long).summary() == "30/30 stun, 3/10 body"


@pytest.mark.parametrize(
    ("type", "left"), [("", (22, 10)), ("fire", (20, 8)), ("killing", (22, 7)), ("killing energy", (18, 6))]
)
def test_hazard(type, left):
    after = GAME.hazard(f"12 {type}", {"pd": 4, "resistant_pd": 1, "ed": 2, "con": 8})
    assert (after.stun, after.body, after.stunned) == (*left, left[0] < 22)


def test_hazard_of_an_unknown_type_is_refused():
    with pytest.raises(thwack.ThwackError, match="psychic"):
        GAME.hazard("3 psychic")


def test_called_totals():
    skilled = {"a": {"ocv": 3}, "x": KNOCKS, "b": {"dcv": 2, "pd": 4}}
    assert not GAME.called({"to_hit": 11}, **skilled).hit
    assert [GAME.called({"to_hit": total}, **skilled).knocked_down for total in (12, 13)] == [False, True]
    called = GAME.called({"critical": True, "damage": 15}, **skilled)
    assert (called.critical, called.damage, called.body_damage, called.knockback) == (False, 11, 1, 8)
    assert [GAME.called({"to_hit": total}, {"pre": 3}, PRESENCE).damage for total in (14, 15)] == [3, 4]
