"""One small battle for each rule of the turn that is easy to break unnoticed."""

import pytest

import thwack
from thwack.engine import Table
from thwack.engine.turn.rests import leave_fight
from thwack.simulation.battle import BattlePlan
from thwack.simulation.lineup import Lineup
from thwack.simulation.replay import Replay

pytestmark = pytest.mark.usefixtures("moments")

FULL = 100


def sure(damage, **fields):
    return {"sure": True, "damage": damage, **fields}


def striking(damage, times=1, **fields):
    """A creature that makes this attack so many times in each of its turns."""
    return {"attacks": {"it": sure(damage, **fields)}, "actions": {"all": {"does": ["it"] * times}}, "tactics": ["all"]}


def having(**features):
    return {"features": features}


def roster(creatures, effects=None, system="moments"):
    """Those whose names start with `f` are the foes. Each attacks the first of the other side who is standing."""
    usual = {"ac": 10, "max_hp": FULL, "tactics": [], "targeting": "focus"}
    tables = {name: usual | {"side": "foes" if name[0] == "f" else "party"} | one for name, one in creatures.items()}
    return thwack.load({"system": system, "effects": effects or {}, "creatures": tables})


def fought(rounds=1, effects=None, system="moments", **creatures):
    """Everyone after these rounds, taken in the order given. Nothing is compiled, which keeps it quick."""
    loaded, options = roster(creatures, effects, system), {"rounds": rounds, "order": "listed", "field": "none"}
    plan = BattlePlan(Lineup(loaded.system, loaded.house, loaded.creatures, None, None, options).battle(None))
    return Replay(plan, 1, 1).creatures


def lost(creature):
    return FULL - creature.hp


def legend(uses, **fields):
    return {"legendary": uses, "tactics": ["tail"], "attacks": {"tail": sure(1, cost="legendary", **fields)}}


# Legendary actions


@pytest.mark.parametrize(("state", "tails"), [({"hp": 0}, 2), ({"hp": 0, "dead": True}, 1)], ids=["fallen", "dead"])
def test_a_legendary_action_follows_the_turn_of_the_fallen_but_not_of_the_dead(state, tails):
    dragon = {"legendary": 9, "tactics": ["tail"], "attacks": {"tail": {"bonus": 0, "damage": 1, "cost": "legendary"}}}
    after = fought(system="5e", f=dragon, a={}, b={"character": True} | state)
    assert after["f"].turn_state()["uses"]["legendary"] == 9 - tails


def test_no_legendary_action_follows_its_own_turn():
    assert lost(fought(f=legend(9), a={})["a"]) == 1


def test_a_legendary_action_takes_as_many_uses_as_it_says():
    assert lost(fought(f=legend(5, legendary_uses=2), a={}, b={}, c={})["a"]) == 2


def test_legendary_uses_do_not_return_to_one_that_is_out():
    after = fought(b={}, a=striking(FULL), f=legend(3), f2={})
    assert after["f"].turn_state()["uses"]["legendary"] == 2


# The start and end of a turn


@pytest.mark.parametrize("limit", [{"cost": "reaction"}, {"once": "round"}], ids=str)
def test_a_reaction_or_a_use_for_the_round_returns_as_its_owners_turn_starts(limit):
    guarded = having(guard={"when": "taking_damage", "reduces": "half"} | limit)
    assert lost(fought(2, a=striking(10), b=striking(10), f=guarded)["f"]) == 2 * (5 + 10)


def test_an_effect_deals_its_damage_before_it_heals():
    assert lost(fought(effects={"x": {"damage": 3, "heal": 5}}, a={"effects": ["x"]}, f={})["a"]) == 0


def test_an_effect_acts_at_the_end_of_its_last_turn():
    effects = {"x": {"lasts": 1, "when": "turn_end", "heal": 5}}
    assert fought(2, effects, a={"effects": ["x"], "hp": 1}, f={})["a"].hp == 6


def test_the_dead_use_no_features():
    warded = having(ward={"when": "turn_start", "uses": 1, "grants": "x"})
    after = fought(1, {"x": {}}, "5e", a=warded | {"hp": 0, "dead": True}, b=warded, f={})
    assert [after[name].turn_state()["uses"]["ward"] for name in "ab"] == [1, 0]


def test_an_effect_ends_when_its_source_loses_its_actions():
    effects = {"held": {"ends_with_source": True}, "stun": {"loses_action": True}}
    holder = striking(1, inflicts="held")
    assert fought(1, effects, a=holder, f=striking(1))["f"].bears("held")
    assert not fought(1, effects, a=holder, f=striking(1, inflicts="stun"))["f"].bears("held")


def test_effects_end_on_the_dead():
    after = fought(1, {"x": {}, "doom": {"damage": 999}}, "5e", f={"effects": ["x", "doom"]}, f2={}, a={})
    assert (after["f"].is_dead, after["f"].active_effects) == (True, {})


# Using something


def test_an_attack_waits_for_the_effect_that_it_needs():
    after = fought(effects={"x": {}}, a=striking(1, needs="x"), b=striking(10, needs="x") | {"effects": ["x"]}, f={})
    assert lost(after["f"]) == 10


def test_it_does_not_give_up_one_sustained_effect_for_another():
    effects = {name: {"concentration": True} for name in "xy"}
    caster = {"actions": {name: {"grants": name, "on": "self"} for name in "xy"}, "tactics": ["x", "y"]}
    assert list(fought(2, effects, "5e", a=caster, f={})["a"].active_effects) == ["x"]


def test_a_use_that_is_stopped_costs_one_foe_its_feature_and_the_next_use_goes_ahead():
    stopping = having(stop={"when": "foe_uses", "cancels": True, "uses": 1})
    after = fought(1, a=striking(10), f=stopping, f2=stopping)
    assert sum(after[name].turn_state()["uses"]["stop"] for name in ("f", "f2")) == 1
    assert lost(fought(2, a=striking(10), f=stopping)["f"]) == 10


def test_one_that_is_stunned_as_it_starts_something_does_not_finish():
    stunning = having(glare={"when": "foe_uses", "inflicts": "stun"})
    after = fought(1, {"stun": {"loses_action": True}}, a={"attacks": {"it": sure(9)}, "tactics": ["it"]}, f=stunning)
    assert (after["a"].bears("stun"), lost(after["f"])) == (True, 0)


def test_nothing_is_spent_to_stop_one_who_has_been_dropped():
    strike_first = {"when": "foe_uses", "attack": sure(FULL)}
    stop = {"when": "foe_uses", "cancels": True, "uses": 1}
    after = fought(a=striking(1), b={}, f1=having(first=strike_first), f2=having(stop=stop))
    assert (after["a"].out, after["f2"].left_of("stop")) == (True, 1)


# Features


def test_free_features_go_first():
    halve = {"when": "taking_damage", "reduces": "half", "cost": "reaction"}
    after = fought(a=striking(20), f=having(halve=halve, soak={"when": "taking_damage", "reduces": 4}))
    assert lost(after["f"]) == (20 - 4) // 2


def test_of_auras_with_one_name_only_the_strongest_counts():
    weak, strong = (having(banner={"aura": 10, "add": {"attack.damage": more}}) for more in (1, 5))
    assert lost(fought(a=striking(10), b=weak, c=strong, f={})["f"]) == 15


def test_a_feature_that_costs_the_extra_is_used_once_in_a_turn():
    pressing = having(press={"when": "hits", "cost": "extra", "add": {"attack.damage": 5}})
    assert lost(fought(a=striking(1, times=2) | pressing, f={})["f"]) == 7


def test_thwack_never_uses_a_feature_that_is_by_hand():
    pressing = having(press={"when": "hits", "by_hand": True, "add": {"attack.damage": 5}})
    assert lost(fought(a=striking(1) | pressing, f={})["f"]) == 1


@pytest.mark.parametrize(("damage", "answer"), [(3, 0), (4, 2)])
def test_a_hit_that_comes_to_no_damage_does_not_count_as_damaged(damage, answer):
    spiky = having(soak={"when": "taking_damage", "reduces": 3}, thorns={"when": "damaged", "attack": sure(2)})
    assert lost(fought(a=striking(damage), f=spiky)["a"]) == answer


@pytest.mark.parametrize(("hp", "healed"), [(1, 5), (0, 0)])
def test_a_foe_that_is_already_out_is_not_dropped_again(hp, healed):
    feeding = striking(1) | having(feed={"when": "drops_foe", "heal": 5}) | {"hp": 10}
    fight = thwack.Fight.start(roster({"a": feeding, "f": {"hp": hp}}), ":memory:")
    fight.attack("a", "f", using="it")
    assert fight.creature("a").hp == 10 + healed


def test_an_attack_by_reaction_starts_no_other():
    mine, its = (having(**{name: {"when": "damaged", "cost": "reaction", "attack": sure(2)}}) for name in "xy")
    after = fought(a=striking(10) | mine, f=its)
    assert (lost(after["a"]), lost(after["f"])) == (2, 10)


def test_a_features_attack_opens_no_moments_for_its_maker():
    spiky = having(thorns={"when": "damaged", "attack": sure(2)}, press={"when": "hits", "add": {"attack.damage": 5}})
    assert lost(fought(a=striking(1), f=spiky)["a"]) == 2


def test_no_healing_is_spent_on_the_unhurt():
    mending = having(mend={"when": "turn_start", "uses": 1, "heal": 5})
    assert lost(fought(2, a=mending, f=striking(10))["a"]) == 15


@pytest.mark.parametrize(("damage", "left"), [(0, 1), (4, 0)])
def test_no_reduction_is_spent_on_no_damage(damage, left):
    after = fought(a=striking(damage), f=having(ward={"when": "taking_damage", "reduces": "half", "uses": 1}))
    assert after["f"].left_of("ward") == left


def test_an_effect_can_end_once_it_is_used():
    effects = {"x": {"when": "hits", "add": {"attack.damage": 5}, "ends_after": "used"}}
    assert lost(fought(1, effects, a=striking(1, times=2) | {"effects": ["x"]}, f={})["f"]) == 7


def test_from_source_holds_only_for_whoever_put_it_on():
    effects = {"mark": {"when": "taking_damage", "if": "from source", "reduces": "half"}}
    assert lost(fought(2, effects, a=striking(10, inflicts="mark"), b=striking(2), f={})["f"]) == 10 + 2 + 5 + 2


def test_target_has_my_effect_holds_only_for_whoever_put_it_on():
    hunting = having(hunt={"if": "target has my mark", "add": {"attack.damage": 10}})
    after = fought(2, {"mark": {}}, a=striking(1, inflicts="mark") | hunting, b=striking(1) | hunting, f={})
    assert lost(after["f"]) == 4 + 10


# The battle


def test_a_battle_ends_at_once_when_a_side_is_out():
    loaded = roster({"a": striking(FULL), "b": {"effects": ["x"]}, "f": {}}, {"x": {"damage": 5}})
    result = loaded.simulate(trials=1, order="listed", field="none")
    assert [one.hp for one in result.creatures] == [FULL, FULL, 0]


def test_a_turn_that_is_under_way_in_a_fight_does_not_start_again():
    loaded = roster({"a": striking(FULL) | {"effects": ["x"]}, "f": {}}, {"x": {"damage": 5}})
    fight = thwack.Fight.start(loaded, ":memory:", initiative={"a": 2, "f": 1})
    assert lost(fight.creature("a")) == 5
    assert thwack.simulate(fight, trials=1, field="none").creatures[0].hp == FULL - 5


def test_a_side_that_is_wiped_out_has_lost_someone_although_nobody_died():
    result = roster({"a": {}, "f": striking(FULL)}).simulate(trials=1, field="none")
    assert [side.loses_someone for side in result.sides] == [1, 0]


@pytest.mark.parametrize(("uses", "quiet"), [(1, 1), (9, 0)])
def test_a_draw_is_quiet_only_if_the_attacks_have_stopped(uses, quiet):
    result = roster({"a": striking(1, uses=uses), "f": {}}).simulate(trials=1, rounds=8, field="none")
    assert (result.draw, result.quiet_draws) == (1, quiet)


def test_ties_in_initiative_fall_by_lot():
    quick = striking(FULL) | {"initiative": 5}
    assert 0.3 < roster({"a": quick, "f": quick}).simulate(trials=200, seed=1, field="none").sides[0].win < 0.7


def test_the_dying_go_on_rolling_after_a_battle_that_is_won():
    winner = {"attacks": {"it": {"save": "dex", "dc": 99, "damage": FULL}}, "tactics": ["it"]}
    loaded = roster({"a": winner, "b": {"hp": 0, "character": True, "failures": 2}, "f": {}}, system="5e")
    result = loaded.simulate(trials=100, seed=1, order="listed", field="none")
    party, fallen = result.sides[0], result.creatures[1]
    assert (party.win, 0 < party.loses_someone < 1) == (1, True)
    assert (fallen.dead, fallen.dead_once_tended) == (0, pytest.approx(party.loses_someone))


def test_what_depends_on_its_source_ends_with_the_battle():
    loaded = roster({"a": {"effects": ["held", "curse"]}}, {"held": {"ends_with_source": True}, "curse": {}})
    table = Table()
    table.system, table.house = loaded.system, loaded.house
    assert list(leave_fight(table, loaded.creature("a")).active_effects) == ["curse"]


def test_an_effects_damage_is_dealt_by_its_source():
    creatures = {"a": striking(1, inflicts="burn", uses=1), "b": {"effects": ["burn"]}, "f": {}}
    loaded = roster(creatures, {"burn": {"damage": 10, "lasts": 3}})
    result = loaded.simulate(trials=1, rounds=5, order="listed", field="none")
    assert [(one.dealt, one.taken) for one in result.creatures] == [(31, 0), (0, 30), (0, 31)]
