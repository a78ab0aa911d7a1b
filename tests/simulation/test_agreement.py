"""Simulation against exact odds, against ordinary play, and against symmetry."""

from collections import Counter
from pathlib import Path
from random import Random

import numpy as np
import pytest
from duels import duel
from generic import assert_likely
from random_battles import GAMES, both_ways, random_stages, stage_of
from starters import SYSTEMS, starter

import thwack
from thwack import systems
from thwack.simulation.intervals import wilson
from thwack.simulation.rounds import TAKEN
from thwack.simulation.setting_out import Stage
from thwack.simulation.simulator import Simulator
from thwack.simulation.totals import Figures

EXAMPLES = Path(__file__).parents[2] / "examples"
TRIALS = 20_000

ONE_SIDED = {
    "sagas": duel("sagas", {"level": 6}, {"damage": "2d8", "bonus": 8}, {"max_hp": 50, "defense": 16, "threshold": 12}),
    "sagas stun": duel(
        "sagas", {}, {"damage": "3d8", "stun": True}, {"max_hp": 30, "defense": 9, "threshold": 15, "shield": 10}
    ),
    "elemental": duel(
        "elemental",
        {},
        {"offense": "12d6", "damage": "2d6+1", "type": "slashing", "advantage": True},
        {"max_hp": 50, "defense": "6d6+2"},
    ),
    "rise": duel(
        "rise", {}, {"damage": "1d8", "repeats": True}, {"max_hp": 40, "defenses": {"armor": 5}}, multiply="dice"
    ),
    "hero": duel("hero", {}, {"dc": 4}, {"max_stun": 40, "max_body": 12, "pd": 4, "con": 10}, damage="dice"),
    "d6": duel("d6", {}, {"damage": "4D", "skill": "4D"}, {"strength": "3D+1", "dodge": "4D"}),
}


@pytest.mark.parametrize("name", ONE_SIDED)
def test_a_duel_lasts_as_long_as_the_exact_odds_say(name):
    exact = ONE_SIDED[name].odds("a", "b").rounds_to_drop
    result = ONE_SIDED[name].simulate([["a"], ["b"]], trials=TRIALS, seed=1, order="listed", rounds=1000, field="none")
    low, high = result.rounds.interval
    assert abs(result.rounds.mean - exact.mean) < high - low
    for round, chance in enumerate(np.diff([0, *exact.cdf[:15]]), 1):
        assert_likely(result.rounds.pmf.get(round, 0) * TRIALS, TRIALS, chance or 1e-15, f"round {round}")


def test_about_95_in_100_intervals_hold_the_exact_answer():
    roster = ONE_SIDED["sagas"]
    exact = roster.odds("a", "b").rounds_to_drop.cdf[4]
    results = (roster.simulate([["a"], ["b"]], trials=400, seed=seed, rounds=5, field="none") for seed in range(200))
    assert 180 <= sum(low <= exact <= high for low, high in (result.sides[0].interval for result in results)) <= 198


def test_a_race_is_won_as_often_as_the_exact_odds_say():
    """Rise's monsters take no penalties, so each creature's rounds to drop are independent of the other's."""
    game = starter("rise").to_dict()
    game["creatures"]["fighter"]["character"] = False
    roster = thwack.load(game)
    ours, theirs = (roster.odds(*pair).rounds_to_drop.cdf for pair in (("fighter", "ogre"), ("ogre", "fighter")))
    ties_won = [(1 - before + 1 - by_then) / 2 for before, by_then in zip([0, *theirs], theirs, strict=False)]
    exact = sum(p * alive for p, alive in zip(np.diff([0, *ours]), ties_won, strict=False))
    result = roster.simulate([["fighter"], ["ogre"]], trials=TRIALS, seed=1, field="none")
    assert_likely(result.sides[0].win * TRIALS, TRIALS, exact, "wins")


@pytest.mark.parametrize("system", SYSTEMS)
@pytest.mark.parametrize(("size", "targeting"), [(1, "focus"), (2, "random"), (2, "weakest")])
def test_a_mirror_match_is_even(system, size, targeting):
    roster = starter(system)
    side = list(roster.creatures)[:size]
    first, second = roster.simulate(
        [side, side], trials=4000, seed=2, targeting=targeting, choose="first", field="none"
    ).sides
    decided = (first.win + second.win) * 4000
    assert decided > 3000
    assert_likely(first.win * 4000, decided, 0.5, "wins")


def test_three_like_sides_are_even():
    result = starter("rise").simulate(["wolf", "wolf", "wolf"], trials=9000, seed=1, field="none")
    for side in result.sides:
        assert_likely(side.win * 9000, 9000, 1 / 3, side.name)


@pytest.mark.parametrize("system", SYSTEMS)
def test_replays_add_up_to_the_answer(system):
    result = starter(system).simulate(
        trials=10, seed=3, targeting=["weakest", "random"], rounds=8, choose="first", field="none"
    )
    replays = [result.replay(number) for number in range(1, 11)]
    wins = Counter(replay.winner for replay in replays)
    assert [side.win for side in result.sides] == [wins[side.name] / 10 for side in result.sides]
    assert result.rounds.pmf == {rounds: n / 10 for rounds, n in Counter(one.rounds for one in replays).items()}
    for creature in result.creatures:
        assert creature.down == sum(replay.creatures[creature.name].out for replay in replays) / 10
    for side in result.sides:
        assert side.example == next((one.number for one in replays if one.winner == side.name), None)


def test_rolled_hit_points_differ_from_fight_to_fight():
    game = starter("elemental").to_dict()
    game["creatures"]["chief"] = {"hit_point_formula": "3d6", "level": 2, "defense": "2d6"}
    result = thwack.load(game).simulate(["pyromancer", "chief"], trials=30, seed=1)
    replays = [result.replay(number) for number in range(1, 31)]
    assert len({replay.creatures["chief"].max_hp for replay in replays}) > 8
    assert result.rounds.mean == sum(replay.rounds for replay in replays) / 30


def test_rolled_hit_points_of_monsters_are_the_same_compiled_and_in_play():
    creatures = {"ogre": {"like": "ogre", "side": "foes", "count": 2}, "knight": {"like": "knight", "side": "guards"}}
    roster = thwack.load({"system": "5e", "house": {"monster_hp": "rolled"}, "creatures": creatures})
    assert both_ways([stage_of(roster, field="none")], 8) == ([], {})


def damage_in_fights(roster, fights):
    """What `a` and `b` take in each fight of one round."""
    stage, slow = stage_of(roster, [["a"], ["b"]], field="none", rounds=1), Counter()
    batches = Simulator([stage]).rows(1, range(fights), slow)
    taken = np.concatenate([Figures(stage.plan, rows[:, 0]).of_creatures(TAKEN).copy() for rows in batches])
    assert not slow
    return taken.T


def trading_blows(damage):
    one = {"max_hp": 9000, "attacks": {"x": {"sure": True, "damage": damage}}}
    return thwack.load({"system": "moments", "creatures": {"a": one, "b": one}})


@pytest.mark.parametrize(
    "dice", ["1d7", "9d3", "1d100", "2d6+1d4+3", "4d6kh3", "2d20kl1", "2d6!", "2d6ro<=2", "1d8-1d4+4"]
)
def test_compiled_dice_have_their_exact_chances(moments, dice):
    roster = trading_blows(dice)
    exact, seen = roster.odds("a", "b").damage.pmf, Counter(damage_in_fights(roster, TRIALS)[1].tolist())
    assert seen.keys() <= exact.keys()
    for total, chance in exact.items():
        assert_likely(seen[total], TRIALS, chance, f"a total of {total}")


def test_compiled_dice_are_independent_between_creatures_and_between_fights(moments):
    ours, theirs = damage_in_fights(trading_blows("1d6"), 72_000)
    for pairs in (6 * ours + theirs, 6 * ours[1:] + ours[:-1], 6 * ours[1:] + theirs[:-1]):
        for times in np.bincount(pairs - 7, minlength=36):
            assert_likely(times, len(pairs), 1 / 36, "a pair")


@pytest.mark.parametrize("game", GAMES)
@pytest.mark.parametrize("field", ["none", "room", "open"])
def test_compiled_fights_are_those_of_ordinary_play(moments, monkeypatch, game, field):
    monkeypatch.setattr(systems, "loaded_files", [])
    if (EXAMPLES / f"{game}.py").exists():
        thwack.load_system(EXAMPLES / f"{game}.py")
    is_a_day = field == ("none", "room", "open")[list(GAMES).index(game) % 3]
    setting = field if systems.find_system(game).grid else "none"
    assert both_ways(random_stages(game, Random(f"{game} {field}"), setting, is_a_day=is_a_day), 3) == ([], {})


def test_every_copy_of_a_legendary_creature_acts_between_turns(moments):
    lich = {"max_hp": 9, "count": 3, "legendary": 1, "attacks": {"x": {"sure": True, "damage": 1, "cost": "legendary"}}}
    roster = thwack.load({"system": "moments", "creatures": {"hero": {"max_hp": 3}, "lich": lich}})
    assert both_ways([stage_of(roster, ["hero", "lich"], field="none", order="listed")], 3) == ([], {})


def test_damage_dealt_in_answer_to_an_aura_is_counted_once(moments):
    aura = {"aura": 5, "on": "foes", "attack": {"sure": True, "damage": 1}}
    thorns = {"when": "damaged", "attack": {"sure": True, "damage": 10}}
    creatures = {name: {"max_hp": 99, "features": {"it": it}} for name, it in (("a", aura), ("b", thorns))}
    roster = thwack.load({"system": "moments", "creatures": creatures})
    result = roster.simulate(["a", "b"], trials=2, seed=1, rounds=3, field="none")
    assert [(one.taken, one.hp) for one in result.creatures] == [(30, 69), (3, 96)]
    assert both_ways([Stage(result.plan)], 2) == ([], {})


def test_after_the_fight_a_healer_gets_to_the_fallen_however_far_off():
    healer = {"at": [0, 0], "speed": 0, "actions": {"mend": {"heal": 5, "uses": 1, "reach": 5}}}
    sling = {"damage": 9, "save": "dex", "dc": 50, "range": 500}
    creatures = {
        "healer": healer | {"side": "party", "max_hp": 9, "attacks": {"sling": sling}},
        "fallen": {"side": "party", "max_hp": 9, "hp": 0, "at": [50, 50]},
        "rat": {"side": "foes", "max_hp": 1},
    }
    stage = stage_of(thwack.load({"system": "5e", "creatures": creatures}))
    assert both_ways([stage], 6) == ([], {})


def test_wilson_intervals():
    assert wilson(81, 263) == pytest.approx((0.2553, 0.3662), abs=5e-5)
    assert wilson(0, 20) == pytest.approx((0, 0.1611), abs=5e-5)
    assert wilson(20, 20)[1] == 1


@pytest.mark.parametrize("borne", [{"damage": 9, "lasts": 2}, {"damage": 1, "lasts": 9}, {"add": {"ac": -3}}], ids=str)
def test_two_versions_of_an_effect_count_alike_in_play_the_odds_and_a_simulation(borne):
    torch = {"bonus": 0, "damage": 1, "inflicts": "burn"}
    creatures = {
        "a": {"side": "party", "ac": 10, "max_hp": 9, "attacks": {"torch": torch}},
        "b": {"side": "foes", "ac": 12, "max_hp": 30, "effects": {"burn": borne}},
    }
    roster = thwack.load({"system": "5e", "effects": {"burn": {"damage": 4, "lasts": 1}}, "creatures": creatures})
    assert both_ways([stage_of(roster, field="none")], 60) == ([], {})
    result = roster.simulate(trials=TRIALS, seed=1, order="listed", rounds=1000, field="none")
    low, high = result.rounds.interval
    assert abs(result.rounds.mean - roster.odds("a", "b").rounds_to_drop.mean) < high - low
