"""`thwack attack`, `new` and `rules`, as typed, and what the shell completes."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner
from starters import starter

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
    monkeypatch.setenv("THWACK_DATA_DIR", str(tmp_path / "data"))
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
        ("new sagas -o party.toml", "already exists"),
        ("rules sagas.stnu", "Did you mean 'sagas.stun'"),
        ("rules hero zebra", "Nothing in hero mentions 'zebra'"),
        ("rules hero.knockback down", "give only the system and the word"),
        ("fight status", "Did you mean 'show'?"),
        ("fight start party.toml foes.toml", "name them in one with `include`"),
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


def test_rules_finds_a_word_in_names_and_else_in_text():
    def names(line):
        return re.findall(r"^  (\S[^(\n]*?)(?: \(.*)?$", run(line), re.M)

    assert names("rules 5e spells") == ["spells", "spells that are played", "spells that are not played"]
    assert names("rules 5e mage armor") == ["spells that are played"]
    assert names("rules sagas tactics") == ["tactics"]


def test_play_starts_without_numpy_and_prints_in_any_encoding():
    unneeded = "{'numpy', 'thwack.cli.completion'}"
    script = f"import sys; from thwack.cli import main\ntry: main()\nfinally: assert not {unneeded} & set(sys.modules)"
    command = [sys.executable, "-c", script, "attack", "party.toml", "knight", "trooper", "--dice", "attack=15"]
    done = subprocess.run(command, capture_output=True, env=os.environ | {"PYTHONIOENCODING": "cp1252"})
    assert (done.returncode, done.stderr) == (0, b"")
    assert "33 → " in done.stdout.decode()


@pytest.mark.skipif(sys.platform == "win32", reason="It needs a pseudo-terminal.")
@pytest.mark.parametrize(("setting", "styled"), [({}, True), ({"NO_COLOR": "1"}, False), ({"TERM": "dumb"}, False)])
def test_a_terminal_gets_styles_unless_it_asks_for_none(setting, styled):
    screen, terminal = os.openpty()
    command = [sys.executable, "-m", "thwack", "attack", "party.toml", "knight", "trooper", "--dice", "attack=1"]
    subprocess.run(command, stdout=terminal, env=os.environ | {"NO_COLOR": "", "TERM": "xterm"} | setting, check=True)
    printed = os.read(screen, 10_000)
    os.close(screen)
    os.close(terminal)
    assert b"Miss" in printed
    assert (b"\x1b[" in printed) == styled


def complete(line):
    """What a shell is offered at the end of the line."""
    words = f"thwack {line}"
    typed = {"_THWACK_COMPLETE": "bash_complete", "COMP_WORDS": words, "COMP_CWORD": str(words.count(" "))}
    result = CliRunner().invoke(main, prog_name="thwack", env=typed, catch_exceptions=False)
    assert not result.stderr
    return " ".join(item.removeprefix("plain,") for item in result.stdout.split())


@pytest.mark.parametrize(
    ("line", "offered"),
    [
        ("simulate pa", "file,pa"),
        ("sweep party.toml --plot ", "file,"),
        ("attack party.toml ", "knight smuggler trooper droid medic sergeant"),
        ("attack party.toml knight T", "trooper"),
        ("attack party.toml smuggler droid --with ", "blaster vibroknife"),
        ("attack party.toml knight droid --set target.max", "target.max_hp="),
        ("compare party.toml knight d", "droid"),
        ("compare party.toml knight droid --try spec", "special="),
        ("tune party.toml knight droid --vary gr", "grip"),
        ("sweep party.toml --vary droid.level = 1..9 : 2 --vary knight.saber.gr", "knight.saber.grip"),
        ("simulate party.toml --side knight,s", "knight,smuggler knight,sergeant"),
        ("simulate party.toml --with sm", "smuggler=blaster smuggler=vibroknife"),
        ("new h", "hero"),
        ("rules hero.knockb", "hero.knockback"),
        ("fight br", "brace break-out"),
        ("fight start party.toml k", "knight"),
        ("fight damage ninja t", "thug-1 thug-2"),
        ("fight attack psychic ninja --with ", "blast command glare"),
        ("fight add w", "wyvern"),
        ("fight add --from party.toml d", "droid"),
        ("fight set ninja max_", "max_stun= max_body="),
        ("fight house dam", "damage="),
        ("fight use ", "hero"),
        ("compare --fight ninja t", "thug-1 thug-2"),
        ("attack missing.toml ", ""),
        ("attack . ", ""),
        ("attack party.toml nobody droid --set oops --with ", ""),
        ("fight --file party.toml damage ", ""),
        ("rules nothing.", ""),
    ],
)
def test_completion(line, offered):
    thwack.Fight.start(starter("hero"), creatures=["ninja", "psychic", "thug x2"])
    assert complete(line) == offered


def test_completion_offers_only_names_that_are_safe_to_type():
    creatures = {name: {} for name in ("Old Troll", "$(x)", "a;b")}
    Path("odd.json").write_text(json.dumps({"system": "rise", "creatures": creatures}))
    assert complete("attack odd.json ") == "Old-Troll"


def test_completion_runs_no_other_system(monkeypatch):
    Path("own.py").write_text("open('ran', 'w').close()")
    Path("own.toml").write_text("system = 'own'\n[creatures.imp]")
    Path("own.csv").write_text("system,name\nown,imp")
    Path("own-1.dist-info").mkdir()
    Path("own-1.dist-info/METADATA").write_text("Name: own\nVersion: 1")
    Path("own-1.dist-info/entry_points.txt").write_text("[thwack.systems]\nown = own:SYSTEM")
    monkeypatch.syspath_prepend(Path.cwd())
    monkeypatch.setenv("THWACK_SYSTEM_FILE", "own.py")
    assert complete("new o") == "own"
    assert complete("attack --system-file own.py own.toml ") == "imp"
    assert complete("attack own.toml imp imp --set ") == complete("attack own.csv ") == complete("rules own.") == ""
    assert not Path("ran").exists()
