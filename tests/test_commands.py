"""`thwack attack`, `new` and `rules`, as typed."""

import json
import os
import subprocess
import sys

import pytest
from click.testing import CliRunner

import thwack
from thwack.cli import main


def run(line, status=0):
    result = CliRunner().invoke(main, line.split(), catch_exceptions=False)
    assert result.exit_code == status, result.output
    assert not (result.stdout if status else result.stderr)
    return result.stderr if status else result.stdout


@pytest.fixture(autouse=True)
def party(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    run("new sagas -o party.toml")


def test_json_is_the_python_result_with_a_line_for_each_target():
    lines = run("attack party.toml knight trooper droid --dice attack=14 --total damage=11 --json").splitlines()
    results = thwack.load("party.toml").attack_each(
        "knight", ["trooper", "droid"], dice={"attack": [14]}, totals={"damage": 11}
    )
    assert list(map(json.loads, lines)) == [result.to_dict() for result in results]


def test_odds_of_the_documented_knight():
    odds = json.loads(run("attack party.toml knight trooper --odds --json"))
    assert (odds["hit"], odds["critical"], odds["out"]) == pytest.approx((0.75, 0.05, 0.0047), abs=5e-5)
    assert (odds["damage"]["mean"], odds["damage"]["pmf"]["8"]) == pytest.approx((11.7, 0.0109), abs=5e-5)
    assert (odds["rounds_to_drop"]["mean"], odds["rounds_to_drop"]["median"]) == (pytest.approx(3.4263, abs=5e-5), 3)


def test_odds_fit_a_narrow_terminal(monkeypatch):
    monkeypatch.setenv("COLUMNS", "40")
    assert max(map(len, run("attack party.toml knight trooper --odds").splitlines()[1:])) <= 40


def test_odds_can_be_plotted(tmp_path):
    run("attack party.toml knight trooper --odds --plot odds.svg")
    assert "Chance to be out by then" in (tmp_path / "odds.svg").read_text("utf-8")


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("atack", "Did you mean 'attack'"),
        ("attack party.tml knight trooper", "Did you mean 'party.toml'"),
        ("attack . knight trooper", "cannot be read"),
        ("attack party.toml knight trooper --dice attack", "--dice takes ROLL=FACES"),
        ("attack party.toml knight trooper --dice attack=1 --dice attack=2", "twice"),
        ("attack party.toml knight trooper --dice attack=15 --dice damage=4", "needs 2 faces"),
        ("attack party.toml knight trooper --set specal=heavy", "Did you mean 'special'"),
        ("attack party.toml knight trooper --odds --dice attack=3", "leave out --dice"),
        ("attack party.toml knight trooper nobody --odds", "no creature 'nobody'"),
        ("new", "Choose from"),
        ("new sagas -o party.toml", "File exists"),
        ("rules sagas.stnu", "Did you mean 'sagas.stun'"),
        ("rules herro", "Did you mean 'hero'"),
    ],
)
def test_bad_input_gets_one_message_and_status_two(line, message):
    (only,) = run(line, status=2).splitlines()
    assert message in only


def test_rules_lists_systems_fields_and_single_rules():
    assert "Elemental D6" in run("rules")
    assert all(words in run("rules hero") for words in ("hero.knockback", "resistant_pd", "perfectlynormal"))
    assert run("rules SAGAS.Grip").startswith("sagas.grip (basis: page)")


def test_play_starts_without_numpy_and_prints_in_any_encoding():
    script = "import sys; from thwack.cli import main\ntry: main()\nfinally: assert 'numpy' not in sys.modules"
    command = [sys.executable, "-c", script, "attack", "party.toml", "knight", "trooper", "--dice", "attack=15"]
    done = subprocess.run(command, capture_output=True, env=os.environ | {"PYTHONIOENCODING": "cp1252"})
    assert (done.returncode, done.stderr) == (0, b"")
    assert "33 → " in done.stdout.decode()
