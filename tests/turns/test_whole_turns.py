"""The one turn gives the same in play, in odds and in simulation, in every system."""

import pytest
from generic import assert_likely
from plain_odds import assert_odds_are_right
from turn_rosters import GAMES, battle, fighter, roster

import thwack
from thwack.engine.odds import phase_moves


def duel(system, using, *, tactics=("jab",), a=None, b=None):
    attacker = fighter(system, side="party", tactics=list(tactics), **a or {})
    return roster(system, a=attacker, b=GAMES[system][0] | {"side": "foes"} | (b or {})).odds("a", "b", using=using)


@pytest.mark.parametrize("system", GAMES)
@pytest.mark.parametrize(
    ("using", "options"),
    [
        ("flurry", {}),
        ("slam", {"tactics": ["focus if round >= 3", "jab"]}),
        ("blast", {}),
        ("trip", {"a": {"effects": ["inspired"]}, "b": {"effects": ["mending"]}}),
    ],
    ids=["two attacks", "recharge", "counter and burning", "clocks"],
)
def test_the_odds_of_a_whole_turn_equal_plain_enumeration(system, using, options):
    assert_odds_are_right(duel(system, using, **options), rounds=4)


@pytest.mark.parametrize(
    ("using", "tactics"), [("combo", ["jab"]), ("slam", ["rally", "flurry"]), ("surge", ["mend if hurt", "trip"])]
)
def test_nested_and_limited_actions_equal_plain_enumeration(using, tactics):
    assert_odds_are_right(duel("d20", using, tactics=tactics, a={"hp": 5}), rounds=5)


def test_a_turn_with_more_states_than_fit_in_a_batch_has_the_same_odds(monkeypatch):
    def cdf():
        return duel("d20", "combo", b={"effects": ["mending"]}).rounds_to_drop.cdf[:6]

    expected = cdf()
    monkeypatch.setattr(phase_moves, "ROOM", 100)
    assert cdf() == pytest.approx(expected, abs=1e-9)


@pytest.mark.parametrize("system", GAMES)
def test_a_simulated_duel_ends_when_the_odds_say(system):
    game = roster(
        system, a=fighter(system, side="party", tactics=["slam", "combo"]), b=GAMES[system][0] | {"side": "foes"}
    )
    cdf = game.odds("a", "b", using="slam", set={"attacker.tactics": "combo"}).rounds_to_drop.cdf
    lengths = game.simulate(trials=20_000, seed=1, order="listed", workers=1, field="none").rounds.pmf
    for rounds in (1, 2, 4):
        ended = round(20_000 * sum(share for length, share in lengths.items() if length <= rounds))
        assert_likely(ended, 20_000, cdf[:rounds][-1], f"by round {rounds}")


@pytest.mark.parametrize("system", GAMES)
def test_a_batch_ends_as_its_fights_do_when_played_alone(system):
    result = battle(system).simulate(trials=24, seed=2, workers=1)
    replays = [result.replay(number) for number in range(1, 25)]
    assert result.rounds.mean == sum(replay.rounds for replay in replays) / 24
    assert [side.win for side in result.sides] == [
        sum(one.winner == side.name for one in replays) / 24 for side in result.sides
    ]
    for creature in result.creatures:
        ends = [replay.creatures[creature.name] for replay in replays]
        assert creature.down == sum(bool(end.out) for end in ends) / 24
        assert creature.dead == pytest.approx(sum(bool(end.is_dead) for end in ends) / 24)
        assert creature.hp == sum(max(end.health()[0], 0) for end in ends) / 24
        assert creature.spent["charges"] == sum(2 - end.left_of("charges") for end in ends) / 24


def test_with_no_targeting_the_order_of_listing_changes_nothing():
    creatures = {
        "ana": fighter("sagas", side="party"),
        "bo": fighter("sagas", side="party", max_hp=20, legendary=1),
        "cy": fighter("sagas", side="foes", defense=13, legendary=1),
        "di": fighter("sagas", side="foes", count=2, max_hp=9),
    }
    results = [
        roster("sagas", **{name: creatures[name] for name in names}).simulate(trials=400, seed=1, workers=1)
        for names in (creatures, reversed(creatures))
    ]
    first, second = ({one.name: (one.down, one.hp, one.dealt) for one in result.creatures} for result in results)
    assert first == second
    assert 0 < first["ana"][0] < 1


def written_for(attacker, *foes, system="d20"):
    others = {f"foe{number}": GAMES[system][0] | {"side": "foes"} | foe for number, foe in enumerate(foes)}
    result = roster(system, a=attacker | {"side": "party"}, **others).simulate(trials=1, seed=1)
    assert result.creatures[0].tactics_from == "thwack"
    return result.creatures[0].tactics


def test_written_tactics_lift_the_fallen_use_the_best_and_fall_back():
    attacker = fighter("d20", tactics=None)
    attacker["attacks"]["blast"] = {"damage": "1d3+2", "bonus": 2, "targets": 3, "spends": "charges"}
    attacker["actions"] = {name: attacker["actions"][name] for name in ("flurry", "mend")}
    written = written_for(attacker, {}, {}, {})
    written.remove("lash")  # It is no action, so it may go anywhere.
    assert written == ["mend if ally_down", "blast if catches >= 2", "slam", "flurry"]


def test_written_tactics_pick_the_attack_that_each_foe_does_not_resist():
    attacks = {type: {"damage": "2d6", "bonus": 5, "type": type} for type in ("fire", "cold")}
    attacker = GAMES["d20"][0] | {"attacks": attacks}
    assert written_for(attacker, {"resists": ["fire"]}) == ["cold"]
    assert written_for(attacker, {"resists": ["fire"]}, {"resists": ["cold"]}) == ["fire or cold"]


def test_a_head_count_can_be_set_and_swept():
    game = battle("sagas")
    assert len(game.simulate(trials=1, set={"mook.count": 5}).creatures) == 8
    assert len(game.simulate(trials=1, set={"mook.count": 0}).creatures) == 3
    assert len(game.simulate([["ana"], ["mook x4"]], trials=1).creatures) == 5
    wins = [
        cell["measures"]["win"]
        for cell in thwack.sweep(game, vary={"mook.count": "0,3"}, trials=200, seed=1).to_dict()["cells"]
    ]
    assert wins[0] > wins[1]


def test_many_attacks_in_a_turn_add_up():
    ten = duel("sagas", "many", a={"actions": {"many": {"does": ["jab"] * 10}}}, b={"max_hp": 400, "threshold": 99})
    one = duel("sagas", "jab", b={"max_hp": 400, "threshold": 99})
    assert ten.damage.mean == pytest.approx(10 * one.damage.mean)
    assert ten.hit == pytest.approx(1 - (1 - one.hit) ** 10)
    assert ten.rounds_to_drop.cdf[:25] == pytest.approx(one.rounds_to_drop.cdf[9::10][:25], abs=1e-10)


def test_an_effect_that_ends_in_the_middle_of_an_area_attack_leaves_the_replays_dice_alone():
    sturdy = {"ac": 10, "max_hp": 500}
    ward = {"grants": "ward", "targets": 4}
    caster = sturdy | {"side": "party", "initiative": 20, "actions": {"ward": ward}, "tactics": ["ward"]}
    blast = {"save": "dex", "dc": 11, "damage": "60", "targets": 4}
    creatures = {
        "caster": caster | {"max_hp": 400},
        "ally": sturdy | {"side": "party", "count": 3},
        "dragon": sturdy | {"side": "foes", "targeting": "random", "attacks": {"blast": blast}},
    }
    game = thwack.load({"system": "5e", "effects": {"ward": {"concentration": True}}, "creatures": creatures})
    result = game.simulate(trials=8, seed=1, rounds=2, workers=1)
    replays = [result.replay(number) for number in range(1, 9)]
    for creature in result.creatures:
        assert creature.hp == sum(replay.creatures[creature.name].hp for replay in replays) / 8
