"""The Hero System's dodge and block, its moments and its ranges."""

import pytest
from duels import Skirmish
from simulation.test_field import replays

import thwack
from thwack import Fight
from thwack.engine.turn import phases

PUNCH = {"dc": 4, "adds_strength": True, "knockback": False}
TEN = [2, 3, 5]


def roster(a=None, x=None, b=None):
    usual = {"max_stun": 30, "max_body": 10, "mental_threshold": 9, "attacks": {"x": PUNCH}}
    a = usual | {"side": "party", "initiative": 2, "attacks": {"x": PUNCH | (x or {})}} | (a or {})
    b = usual | {"side": "foes", "initiative": 1} | (b or {})
    return thwack.load({"system": "hero", "creatures": {"a": a, "b": b}})


def at_least(total):
    return sum(a + b + c >= total for a in range(1, 7) for b in range(1, 7) for c in range(1, 7)) / 216


def aborting(feature, **changes):
    fight = Skirmish(roster(**changes | {"b": {"features": [feature]} | changes.get("b", {})}))
    fight.encounter.named_features = {("b", feature)}
    return fight


def test_abort_to_dodge_is_three_dcv_until_its_turn_and_costs_that_action():
    fight = aborting("dodge")
    fight.play(phases.take_turn, "a", attack=[4, 4, 4])
    fight.play(phases.take_turn, "a", attack=[4, 4, 5])
    assert (fight["b"].stun, fight["b"].dcv) == (26, 3)
    fight.play(phases.take_turn, "b")
    assert (fight["b"].dcv, fight["b"].effects, fight["a"].stun) == (0, {}, 30)
    fight.play(phases.take_turn, "b", attack=TEN)
    assert fight["a"].stun == 26


def test_abort_to_block_goes_on_at_two_less_each_time_until_it_fails():
    fight = aborting("block", a={"ocv": 2}, b={"ocv": 3})
    fight.play(phases.take_turn, "a", block=[3, 3, 3])
    fight.play(phases.take_turn, "a", block=[3, 4, 4])
    assert fight["b"].stun == 30
    fight.play(phases.take_turn, "a", block=[4, 4, 4], attack=TEN)
    fight.play(phases.take_turn, "a", attack=TEN)
    assert fight["b"].stun == 22
    fight.play(phases.take_turn, "b")
    fight.play(phases.take_turn, "a", block=[3, 3, 3])
    assert (fight["a"].stun, fight["b"].stun) == (30, 22)


def test_abort_to_block_starts_afresh_after_its_turn():
    fight = aborting("block")
    for _ in range(2):
        fight.play(phases.take_turn, "a", block=TEN)
        fight.play(phases.take_turn, "b")
    assert (fight["a"].stun, fight["b"].stun) == (30, 30)


@pytest.mark.parametrize(
    ("feature", "changes"),
    [
        ("block", {"x": {"adds_strength": False}}),
        ("block", {"x": {"range": 20}}),
        ("dodge", {"x": {"kind": "mental"}, "a": {"tactics": ["x"]}}),
        ("dodge", {"b": {"stunned": True}}),
        ("block", {"b": {"effects": ["aborted"]}}),
    ],
)
def test_abort_needs_an_action_to_give_up_and_an_attack_that_it_could_stop(feature, changes):
    fight = aborting(feature, **changes)
    assert "turn.feature" not in fight.play(phases.take_turn, "a", attack=TEN)


@pytest.mark.parametrize(("b", "dcv"), [({"features": ["dodge"]}, 0), ({"tactics": ["dodge", "x"]}, 3)])
def test_abort_is_used_by_thwack_only_where_tactics_name_it(b, dcv):
    result = roster(b=b).simulate(trials=2000, rounds=1, seed=1, workers=1, field="none")
    a, b = result.creatures
    assert b.taken == pytest.approx(roster(b={"dcv": dcv}).odds("a", "b").damage.mean, abs=0.15)
    assert (a.taken == 0) == bool(dcv)


@pytest.mark.parametrize("listed", [True, False])
def test_abort_is_open_to_anyone_and_offered_to_those_who_list_it(listed):
    game = roster(b={"features": ["dodge", "block"] * listed})
    assert game.odds("a", "b").hit == pytest.approx(at_least(10))
    assert game.odds("a", "b", features=["b.dodge"]).hit == pytest.approx(at_least(13))
    assert game.odds("a", "b", features=["b.block"]).hit == pytest.approx(at_least(10) * (1 - at_least(10)))
    fight = Fight.start(game, ":memory:")
    entry = fight.attack("a", "b", dice={"attack": TEN})
    assert [offer["feature"] for offer in entry.to_dict()["offers"]] == ["dodge", "block"] * listed
    fight.react("b", "dodge")
    assert (fight.creature("b").stun, list(fight.creature("b").effects)) == (30, ["aborted", "dodging"])
    assert list(fight.creature("b").held_features) == ["dodge", "block"] * listed


@pytest.mark.parametrize(("distance", "penalty"), [(2, 0), (8, 0), (9, 2), (16, 2), (17, 4), (32, 4), (64, 6), (65, 8)])
def test_range_is_two_off_beyond_eight_metres_and_for_each_doubling(distance, penalty):
    def hit(**x):
        return roster(x={"adds_strength": False} | x).odds("a", "b", set={"distance": distance}).hit

    assert hit() == pytest.approx(at_least(10 + penalty))
    assert hit(kind="mental") == pytest.approx(at_least(10))


def test_a_called_total_has_its_range_in_it():
    assert roster(x={"distance": 40, "range": 90}).attack("a", "b", to_hit=10).hit


@pytest.mark.parametrize(
    ("a", "b", "stun"),
    [
        ({"when": "hits", "add": {"attack.added_dc": 2}}, None, 24),
        (None, {"when": "hit_by", "add": {"dcv": 1}}, 30),
        ({"when": "misses", "add": {"ocv": 1}}, {"add": {"dcv": 1}}, 26),
        (None, {"when": "taking_damage", "reduces": "half"}, 28),
        ({"when": "hits", "add": {"attack.dc": 90}}, {"when": "dropping", "cancels": True}, 1),
    ],
)
@pytest.mark.parametrize("roll", [{"dice": {"attack": TEN}}, {"to_hit": 10}])
def test_moments(a, b, stun, roll):
    game = roster({"features": {"f": a} if a else []}, None, {"features": {"g": b} if b else []})
    after = game.attack("a", "b", **roll).target
    assert (after.stun, after.out) == (stun, False)


def test_called_damage_leaves_out_a_feature_that_needs_its_owners_word():
    game = roster({"strength": 5, "features": {"push": {"when": "hits", "uses": 1, "add": {"attack.dc": 2}}}})
    assert game.attack("a", "b", hit=True, damage=5, features=["a.push"]).damage == 7


def test_what_is_added_to_the_roll_makes_no_eighteen():
    a = {"features": {"luck": {"when": "misses", "adds_to_roll": "8"}}}
    assert not roster(a, b={"dcv": 9}).attack("a", "b", dice={"attack": TEN}).hit


def on_a_field(x, a, b, rounds=1):
    """The logs of some fights in a long room."""
    game = roster({"at": [0, 0], "ocv": 30} | a, x, {"at": [2, 0], "tactics": [], "speed": 0} | b)
    return [replay["log"] for replay in replays(game, 12, rounds=rounds, field="open")]


def test_knockback_moves_the_target_on_a_field():
    for log in on_a_field({"dc": 18, "knockback": True}, {}, {"max_stun": 99, "max_body": 99}):
        (blow,), (push,) = ([entry for entry in log if entry.get(key)] for key in ("attack", "forced"))
        assert f"knocked back {2 * len(push['path'])} m" in blow["headline"]


@pytest.mark.parametrize(("squares", "clinging", "braces"), [(3, False, True), (4, False, False), (4, True, True)])
def test_knockback_bracing_takes_half_of_a_turns_movement_or_none_with_clinging(squares, clinging, braces):
    for log in on_a_field({}, {"strength": 3, "clinging": clinging}, {"at": [2 * squares + 2, 0]}):
        assert ("a braces" in [entry["headline"] for entry in log]) == braces


@pytest.mark.parametrize(("squares", "braced"), [(1, True), (7, False)])
def test_knockback_bracing_lasts_until_it_moves(squares, braced):
    b = {"at": [2 * squares, 0], "initiative": 9, "speed": 12, "tactics": ["x"], "strength": 1, "braced": True}
    for log in on_a_field({"dc": 25, "knockback": True}, {"max_stun": 99, "knockback_resistance": 99}, b):
        (blow,) = (entry for entry in log if entry.get("target") == "b")
        assert ("bracing" in str(blow["steps"])) == braced


def test_range_follows_from_the_field():
    for log in on_a_field({"adds_strength": False}, {"speed": 0}, {"at": [20, 0]}):
        assert "- 4 for range" in str(next(entry for entry in log if "attack" in entry)["steps"])
