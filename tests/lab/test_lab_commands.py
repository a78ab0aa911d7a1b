"""The lab's commands, as typed."""

import json
import shlex
from pathlib import Path

import pytest
from click.testing import CliRunner
from starters import starter

import thwack
from thwack.cli import main

SAGAS = starter("sagas")


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("THWACK_DATA_DIR", str(tmp_path / "data"))
    Path("p.toml").write_bytes(SAGAS.system.starter.read_bytes())


def run(line, status=0):
    result = CliRunner().invoke(main, shlex.split(line), catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result.stderr if status else result.stdout


SAME = {
    "simulate p.toml --side knight,smuggler --side droid --trials 1,000 --seed 1 --with smuggler=vibroknife": lambda: (
        SAGAS.simulate([["knight", "smuggler"], ["droid"]], trials=1000, seed=1, using={"smuggler": "vibroknife"})
    ),
    "compare p.toml knight droid --try types=ion,fire,bonus=2 --by damage": lambda: thwack.compare(
        SAGAS, "knight", "droid", variants=[{"types": "ion,fire", "bonus": "2"}], by="damage"
    ),
    "sweep p.toml knight trooper --vary grip --vary bonus=1..3 --measure hit,out": lambda: thwack.sweep(
        SAGAS, "knight", "trooper", vary={"grip": None, "bonus": [1, 2, 3]}, measures=["hit", "out"]
    ),
    "tune p.toml --vary droid.defense=10..20 --goal win=70% --trials 200 --seed 1": lambda: thwack.tune(
        SAGAS, field="droid.defense", within=range(10, 21), goal="win=70%", trials=200, seed=1
    ),
}


@pytest.mark.parametrize("line", SAME)
def test_commands_print_what_the_library_gives(line):
    result = SAME[line]()
    assert json.loads(run(f"{line} --json")) == result.to_dict()
    assert run(f"{line} --csv") == result.to_csv()
    assert run(line) == f"{result}\n"


def test_replay_and_the_current_fight():
    assert run("simulate p.toml --seed 5 --replay 9") == f"{SAGAS.simulate(trials=10, seed=5).replay(9)}\n"
    thwack.Fight.start(SAGAS).damage("droid", 70)
    assert json.loads(run("simulate --fight --trials 50 --json"))["creatures"][0]["name"] in SAGAS.creatures
    assert "droid: 0/70 hp, out" in run("simulate --fight --replay 1")


@pytest.mark.parametrize(
    ("line", "texts"),
    [
        ("simulate p.toml --trials 100", ["won by party", "droid goes down"]),
        ("compare p.toml smuggler trooper droid", ["vibroknife", "droid", "5.25"]),
        ("sweep p.toml --vary droid.max_hp=40,60 --trials 100", ["Wins for party", "droid.max_hp"]),
        ("sweep p.toml knight trooper --vary bonus=9..10 --vary grip", ["Rounds to drop", "single", "3.43"]),
        ("sweep p.toml knight trooper --vary bonus=9..10 --vary target.negates=[energy,slashing],ion", ["∞"]),
        (
            "sweep p.toml knight trooper droid --vary bonus=9..10 --measure hit,damage",
            ["target = droid", "Mean damage"],
        ),
    ],
)
def test_plots(line, texts):
    run(f"{line} --plot out.svg")
    drawn = Path("out.svg").read_text("utf-8")
    assert [text for text in texts if f">{text}<" not in drawn] == []


def test_a_grid_too_wide_for_the_terminal_becomes_a_list(monkeypatch):
    monkeypatch.setenv("COLUMNS", "50")
    printed = run("sweep p.toml knight trooper --vary grip --vary bonus=1..20 --measure hit")
    assert len(printed.splitlines()) == 63
    assert max(map(len, printed.splitlines())) <= 50


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("simulate", "Name a roster file"),
        ("simulate p.toml --json --csv", "Choose one"),
        ("simulate p.toml --with saber", "CREATURE=saber"),
        ("simulate p.toml --replay 0", "replay: 0 is too low"),
        ("simulate p.toml --trials 999999999 --plot x.pdf", ".png or .svg"),
        ("sweep p.toml knight droid --vary grip --vary special --vary bonus=1,2 --plot x.png", "one field or two"),
        ("sweep p.toml knight --vary grip", "Name an attacker and a target"),
        ("compare p.toml knight droid --try heavy", "--try takes KEY=VALUE"),
    ],
)
def test_bad_input(line, message):
    assert message in run(line, 2)
