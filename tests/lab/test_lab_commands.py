"""The lab's commands, as typed."""

import csv
import json
import re
import shlex
from pathlib import Path
from unittest.mock import Mock

import pytest
from click.testing import CliRunner
from starters import RELEASED, starter

import thwack
from thwack.cli import main

SAGAS = starter("sagas")


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("THWACK_DATA_DIR", str(tmp_path / "data"))
    Path("p.toml").write_bytes((RELEASED / "sagas.toml").read_bytes())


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
    "tune p.toml --vary droid.defense=10..20 --goal win=70% --trials 20 --seed 1": lambda: thwack.tune(
        SAGAS, field="droid.defense", within=range(10, 21), goal="win=70%", trials=20, seed=1
    ),
    "day p.toml trooper short droid,trooper*2 --trials 100 --seed 1": lambda: thwack.day(
        SAGAS, ["trooper", "short", ["droid", "trooper*2"]], trials=100, seed=1
    ),
    "compare p.toml --tactics smuggler:vibroknife --trials 100 --seed 1": lambda: thwack.compare(
        SAGAS, tactics="smuggler:vibroknife", trials=100, seed=1
    ),
    "sweep p.toml knight droid --vary bonus=1..2 --along damage=1d8..2d8": lambda: thwack.sweep(
        SAGAS, "knight", "droid", vary={"bonus": [1, 2]}, along={"damage": ["1d8", "2d8"]}
    ),
}


@pytest.mark.parametrize("line", SAME)
def test_commands_print_what_the_library_gives(line):
    result = SAME[line]()
    assert json.loads(run(f"{line} --json")) == result.to_dict()
    assert run(f"{line} --csv") == "\ufeff" + result.to_csv()
    assert len({len(row) for row in csv.reader(result.to_csv().splitlines())}) == 1
    assert run(line) == f"{result}\n"


def test_a_proposal_can_be_saved_and_started():
    line = "build p.toml --foe trooper --goal win>=50% --proposals 1 --trials 200 --seed 1"
    (proposal,) = json.loads(run(f"{line} --json --save 1 built.toml --start 1"))["proposals"]
    again = thwack.simulate("built.toml", trials=200, seed=proposal["seed"])
    assert again.party.win == proposal["measures"]["win"]
    assert len(thwack.Fight().roster().creatures) == 2 + proposal["foes"]["trooper"]
    assert "There is no encounter 2" in run(f"{line} --start 2", 2)


def test_replay_and_the_current_fight():
    assert run("simulate p.toml --seed 5 --replay 9") == f"{SAGAS.simulate(trials=10, seed=5).replay(9)}\n"
    thwack.Fight.start(SAGAS).damage("droid", 70)
    assert json.loads(run("simulate --fight --trials 50 --json"))["creatures"][0]["name"] in SAGAS.creatures
    assert "droid: 0/70 hp, out" in run("simulate --fight --replay 1")


@pytest.mark.parametrize(
    ("line", "texts"),
    [
        ("simulate p.toml --trials 100", ["won by party", "droid goes down"]),
        ("day p.toml trooper droid --trials 50", ["Through", "Before"]),
        ("build p.toml --foe trooper --goal win>=50% --proposals 1 --trials 50", ["Health lost"]),
        ("tune p.toml knight droid --vary bonus --goal hit=50%", ["Goal"]),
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


@pytest.mark.parametrize(
    "line",
    [
        "compare {} smuggler droid",
        "sweep {} knight droid --vary bonus=1..2",
        "tune {} knight droid --vary bonus --goal rounds=5",
    ],
)
def test_a_question_about_the_current_fight_needs_no_file(line):
    fight = thwack.Fight.start(SAGAS)
    fight.damage("droid", 30)
    hurt = run(line.format("p.toml --set target.hp=40"))
    assert run(line.format("--fight")) == run(line.format(f"--fight '{fight.path}'")) == hurt


def test_sides_can_be_named_and_trials_written_as_a_power():
    result = json.loads(run("simulate p.toml --side 'Our lot=knight,smuggler' --side droid --trials 1.5e2 --json"))
    assert (result["trials"], [side["name"] for side in result["sides"]]) == (150, ["Our lot", "droid"])


def test_several_attacks_are_called_that():
    printed = run("sweep p.toml smuggler droid --with blaster --with vibroknife --vary bonus=1..2 --measure hit")
    assert "by bonus and attack" in printed and "Hit, with attack across" in printed


@pytest.mark.parametrize(
    "line",
    [
        "compare p.toml smuggler trooper --try stun=true,bonus=12",
        "sweep p.toml knight droid --vary target.defense=10..12",
        "sweep p.toml --vary droid.max_hp=40,60 --vary knight.level=1,2 --trials 50 --seed 1",
        "tune p.toml --vary droid.max_hp=20..80:20 --goal win=70% --trials 50 --seed 1",
        "simulate p.toml --trials 50 --seed 1 --rounds 7",
    ],
)
def test_tables_fit_a_narrow_terminal_and_lose_no_number(line, monkeypatch):
    numbers = set(re.findall(r"\d[\d.]*%?", run(line)))
    monkeypatch.setenv("COLUMNS", "40")
    narrow = run(line)
    assert [row for row in narrow.splitlines() if "  " in row and len(row) > 40] == []
    assert set(re.findall(r"\d[\d.]*%?", narrow)) == numbers


def test_running_out_of_memory_is_a_message(monkeypatch):
    monkeypatch.setattr("thwack.simulation.trials.Simulator", Mock(side_effect=MemoryError))
    assert "not enough memory" in run("simulate p.toml", 2)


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
        ("simulate p.toml --trials 999999999 --plot missing/x.png", "no folder 'missing'"),
        ("simulate p.toml knight droid", "Creatures go after --side"),
        ("simulate p.toml --side a=knight --side A=droid", "Two sides are called"),
        ("simulate p.toml --side knight*0 --side droid", "has nobody"),
        ("simulate --fight nowhere", "nowhere"),
        ("compare p.toml knight", "at least one target"),
        ("tune p.toml --vary droid.max_hp --vary droid.shield --goal win=70%", "takes one --vary"),
        ("tune p.toml --vary droid.max_hp --goal win=70% --goal rounds=3", "takes one --goal"),
        ("tune p.toml knight droid trooper --vary bonus --goal rounds=3", "one target"),
        ("compare p.toml", "something to try"),
        ("compare p.toml --tactics knigt:saber", "Did you mean 'knight'"),
        ("compare p.toml knight droid --tactics sabre", "Did you mean 'saber'"),
        ("sweep p.toml knight droid --vary bonus=1..3 --along damage=1d8..2d8", "has 2 values, and bonus has 3"),
        ("tune p.toml knight droid --vary bonus --along damage=1d8..2d8 --goal hit=50%", "give its values too"),
        ("sweep p.toml --vary trooper.count=3,2 --measure down.trooper-3", "no measure 'down.trooper-3'"),
        ("sweep p.toml --vary trooper.count=1,2 --measure death.foes", "that side has none"),
        ("day p.toml short trooper", "must follow an encounter"),
        ("day p.toml troper", "Did you mean 'trooper'"),
        ("day p.toml knight", "is in the party"),
        ("day p.toml trooper*0", "has nobody"),
        ("day p.toml trooper*500", "at most 200"),
        ("day p.toml trooper droid --times 11", "at most 20 encounters"),
        ("day p.toml --times 2 --trials 1e9", "the limit is 1,000,000,000"),
        ("build p.toml hard", "after --goal"),
        ("build p.toml --goal spicy", "'spicy' is not a goal"),
        ("build p.toml --goal easy --goal deadly", "Nothing can have"),
        ("build p.toml --goal dealt.knight>=3", "An encounter is built for"),
        ("build p.toml --from bestiary", "has no bestiary"),
        ("build p.toml --without foes", "is left to build from"),
        ("build p.toml --save 1 p.toml", "already exists"),
        ("compare p.toml knight droid --try heavy", "--try takes KEY=VALUE"),
    ],
)
def test_bad_input(line, message):
    assert message in run(line, 2)
