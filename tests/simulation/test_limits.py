"""What compiling cannot do is played the ordinary way or refused, and never comes out wrong."""

import re
import subprocess
import sys

import pytest
import wasmtime
from random_battles import both_ways, stage_of

import thwack
from thwack import LimitError
from thwack.engine.recording import paths
from thwack.simulation.compiled import kept

MILLION = 1_000_000
SOAKING = "soaked = lower(damage, target.temp_hp)"
"""A line of the d20 system, which these tests change."""


def d20_duel(damage="1d6", **fields):
    one = {"ac": 5, "max_hp": 30, "attacks": {"x": {"damage": damage}}} | fields
    return thwack.load({"system": "d20", "creatures": {"a": one | {"side": "x"}, "b": one | {"side": "y"}}})


def assert_replays_add_up(result):
    replays = [result.replay(number) for number in range(1, result.trials + 1)]
    assert result.rounds.mean == pytest.approx(sum(one.rounds for one in replays) / result.trials)
    for creature in result.creatures:
        left = [max(one.creatures[creature.name].hp, 0) for one in replays]
        assert creature.hp == pytest.approx(sum(left) / result.trials)


def test_a_rule_that_cannot_be_recorded_is_played_and_its_line_is_named(d20, tmp_path):
    odd = "soaked = len(str(damage))"
    d20(SOAKING, odd, "temp_hp=target.temp_hp - soaked, ", "")
    line = (tmp_path / "d20.py").read_text("utf-8").splitlines().index(f"    {odd}") + 1
    result = d20_duel("1d1000", max_hp=2000).simulate(trials=10, seed=1)
    assert sum(result.slow.values()) == 10
    assert all(reason.startswith(f"{tmp_path / 'd20.py'}, line {line}") for reason in result.slow)
    assert re.search(rf"could\s+not\s+be\s+compiled.*line\s+{line}", str(result), re.S)
    assert_replays_add_up(result)


def test_a_rule_with_too_many_paths_is_played_and_its_line_is_named(d20, tmp_path, monkeypatch):
    monkeypatch.setattr(paths, "MOST_PATHS_IN_A_STEP", 100)
    odd = 'soaked = sum(1 for _ in range(40) if table.roll("attack", D20) > 19)'
    d20(SOAKING, odd, "temp_hp=target.temp_hp - soaked, ", "")
    line = (tmp_path / "d20.py").read_text("utf-8").splitlines().index(f"    {odd}") + 1
    result = d20_duel(max_hp=5).simulate(trials=5, seed=1, rounds=5)
    assert result.slow
    for reason in result.slow:
        assert re.search(f"d20.py, line {line}.*more than 100 paths", reason)
    assert_replays_add_up(result)


def test_a_rule_that_tells_a_recorded_flag_from_a_plain_one_is_played_and_its_line_is_named(d20, tmp_path):
    d20("if not hit:", "if (face > 10) is not True:")
    line = (tmp_path / "d20.py").read_text("utf-8").splitlines().index("    if (face > 10) is not True:") + 1
    result = d20_duel().simulate(trials=10, seed=1)
    ((reason, fights),) = result.slow.items()
    assert (f"d20.py, line {line}:" in reason, fights) == (True, 10)
    assert_replays_add_up(result)


@pytest.mark.parametrize(
    ("system", "stats", "attack", "changed"),
    [
        ("5e", {"max_hp": MILLION, "ac": 0}, {"damage": f"9d{MILLION}", "bonus": MILLION}, "attack.damage"),
        ("sagas", {"max_hp": MILLION, "defense": 9, "threshold": MILLION}, {"damage": "1000d1000"}, "attack.bonus"),
        ("rise", {"max_hp": MILLION, "defenses": {"armor": -MILLION}}, {"damage": f"1d{MILLION}"}, "accuracy"),
        ("moments", {"max_hp": MILLION}, {"damage": f"1000d{MILLION}", "bonus": -MILLION}, "attack.bonus"),
    ],
)
def test_the_largest_numbers_give_what_play_does(moments, system, stats, attack, changed):
    one = stats | {"attacks": {"x": attack}, "effects": ["big", "bigger"]}
    effects = {name: {"add": {changed: MILLION}} for name in one["effects"]}
    roster = thwack.load({"system": system, "effects": effects, "creatures": {"a": one, "b": one}})
    differing, _ = both_ways([stage_of(roster, ["a", "b"], field="none", rounds=5)], 4)
    assert differing == []


def test_a_number_that_outgrows_its_place_is_played_the_ordinary_way(d20):
    d20("hp=target.hp - (damage - soaked)", "hp=target.hp * 3 + damage")
    result = d20_duel().simulate(trials=3, seed=1, rounds=22)
    assert any("hp goes outside" in reason for reason in result.slow)
    assert result.creatures[0].hp > 2**30
    assert_replays_add_up(result)


def test_a_number_on_the_way_to_a_result_does_not_wrap_round(d20):
    d20(SOAKING, "soaked = 0\n    damage = damage * 2**61 * 8 // 2**64")
    result = d20_duel().simulate(trials=3, seed=1)
    assert result.draw == 0
    assert_replays_add_up(result)


def test_a_figure_too_large_to_add_up_is_refused(d20):
    d20("hp=target.hp - (damage - soaked)", "hp=target.hp * 10")
    with pytest.raises(LimitError, match="too large"):
        d20_duel().simulate(seed=1, rounds=30)


@pytest.mark.parametrize("name", ['zzq") (unreachable) ("', "zzq $a \\00", "zzq{0}%s' é龍"])
def test_names_stay_out_of_the_generated_code(moments, monkeypatch, name):
    texts, compile_module = [], wasmtime.Module
    monkeypatch.setattr(kept, "_kept", [])
    monkeypatch.setattr(wasmtime, "Module", lambda engine, text: texts.append(text) or compile_module(engine, text))
    attack = {"damage": "1d6", "bonus": 5, "inflicts": name, "spends": {name: 1}, "recharge": 2}
    one = {"max_hp": 12, "counters": {name: 9}, "attacks": {name: attack}, "features": [f"{name} f"], "notes": name}
    roster = thwack.load(
        {
            "system": "moments",
            "effects": {name: {"damage": 1, "lasts": 1}},
            "features": {f"{name} f": {"when": "taking_damage", "reduces": "half", "uses": 1}},
            "creatures": {f"{name} a": one | {"side": "x"}, f"{name} b": one | {"side": "y"}},
        }
    )
    result = roster.simulate(trials=4, seed=1, field="none")
    assert texts
    assert not any("zzq" in text for text in texts)
    assert ([one.name for one in result.creatures], result.slow) == ([f"{name} a", f"{name} b"], {})
    assert_replays_add_up(result)


@pytest.fixture
def nothing_is_compiled(monkeypatch):
    monkeypatch.setattr(kept, "_kept", [])
    monkeypatch.setattr(wasmtime, "Module", lambda *_: pytest.fail("It should have been refused by now."))


def test_too_many_creatures_are_refused(d20, nothing_is_compiled):
    d20()
    with pytest.raises(LimitError, match="at most 200"):
        d20_duel().simulate(["a*100", "b*101"])


def test_too_many_effects_are_refused(d20, nothing_is_compiled):
    d20()
    names = [[f"e{kind}_{number}" for number in range(45)] for kind in range(7)]
    foes = {
        f"foe {kind}": {
            "side": "y",
            "ac": 5,
            "max_hp": 9,
            "attacks": {one: {"damage": 1, "inflicts": one} for one in own},
            "tactics": own,
        }
        for kind, own in enumerate(names)
    }
    effects = {name: {} for own in names for name in own}
    roster = thwack.load(
        {"system": "d20", "effects": effects, "creatures": foes | {"a": {"side": "x", "ac": 5, "max_hp": 9}}}
    )
    with pytest.raises(LimitError, match="at most 300 different effects"):
        roster.simulate()


def test_a_battle_with_too_many_paths_in_all_is_refused(d20, nothing_is_compiled, monkeypatch):
    d20()
    monkeypatch.setattr(paths, "MOST_PATHS", 5)
    with pytest.raises(LimitError, match="rules take more than 5 paths"):
        d20_duel().simulate()


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces this limit")
def test_a_battle_gives_the_same_answer_with_two_gigabytes_of_address_space():
    asked = "print(thwack.simulate('party-1', [['party'], ['wolf*3']], trials=4000, seed=1, workers=2).headline)"
    capped = "import resource; resource.setrlimit(resource.RLIMIT_AS, (2**31, 2**31)); "
    free, limited = (
        subprocess.check_output([sys.executable, "-c", f"{first}import thwack; {asked}"], text=True)
        for first in ("", capped)
    )
    assert limited == free != ""
