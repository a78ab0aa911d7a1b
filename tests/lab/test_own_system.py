"""The tutorial's system as the first release printed it, and what happens when a user's own goes wrong."""

import random
import re
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner
from generic import assert_likely, check_system
from plain_odds import assert_odds_are_right

import thwack
from thwack import systems
from thwack.cli import main

RELEASED = Path(__file__).parents[1] / "released"
CODE, ROSTER = ((RELEASED / name).read_text("utf-8") for name in ("d20.py", "d20.toml"))
DUEL = "d20.toml paladin wight --with sword"
BATCHED = (f"attack {DUEL} --odds", f"sweep {DUEL} --vary bonus=1..9", "simulate d20.toml --choose first --seed 1")


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("THWACK_DATA_DIR", str(tmp_path / "data"))
    monkeypatch.setattr(systems, "_registered", {})
    monkeypatch.setattr(systems, "loaded_files", [])
    Path("d20.py").write_text(CODE, "utf-8")
    Path("d20.toml").write_text(ROSTER, "utf-8")


def run(line, status=0, **environment):
    systems._registered.clear()
    result = CliRunner().invoke(main, line.split(), env=environment, catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result.output


def rewrite(old, new):
    assert old in CODE
    Path("d20.py").write_text(CODE.replace(old, new), "utf-8")


def test_it_passes_the_generic_test_and_has_the_odds_worked_by_hand():
    thwack.load_system("d20.py")
    roster = thwack.load("d20.toml")
    check_system(roster)
    assert roster.odds("wight", "paladin").damage.mean == pytest.approx(0.3 * 9 + 0.05 * 16)
    hurt = roster.attack("wight", "paladin", dice={"attack": [14], "damage": [3, 4]}).target
    assert (hurt.temp_hp, hurt.hp) == (0, 40)


@pytest.mark.parametrize(
    "line",
    ["new d20", "rules d20", "schema d20", f"attack {DUEL}", *BATCHED, f"compare {DUEL}", "fight start d20.toml"],
)
def test_every_command_takes_the_file(line):
    assert "--system-file FILE" in run(line, 2)
    assert run(f"--system-file d20.py {line}")


def test_the_option_may_follow_the_command_or_come_from_the_environment():
    assert run("rules d20 --system-file d20.py") == run("rules d20", THWACK_SYSTEM_FILE="d20.py")
    run("fight start d20.toml", THWACK_SYSTEM_FILE="d20.py")
    assert "45 → 40" in run("fight damage wight 5", THWACK_SYSTEM_FILE="d20.py")
    assert "40 → 42" in run("fight heal wight 2 --system-file d20.py")
    assert "42/45" in run("fight show --system-file=d20.py")


def test_a_fraction_of_a_hit_point_never_reaches_a_fight():
    rewrite("rolled // 2", "rolled / 2")
    run("--system-file d20.py fight start d20.toml")
    blow = "fight attack paladin wight --with sword --dice attack=15 --dice damage=3"
    assert "must be a whole number" in run(f"--system-file d20.py {blow}", 2)
    assert "45/45" in run("--system-file d20.py fight show")


@pytest.mark.parametrize("name", ["d20", "d20.py", "./d20.py", "d20:SYSTEM", "foreign"])
def test_a_roster_alone_runs_no_code(name, monkeypatch):
    monkeypatch.syspath_prepend(".")
    Path("d20.py").write_text("open('ran', 'w')")
    with pytest.raises(thwack.RosterError, match="There is no system"):
        thwack.load({"system": name})
    assert not Path("ran").exists()


def test_an_entry_point(tmp_path, monkeypatch):
    Path("d20.py").rename("my_game.py")
    Path("my_game-1.dist-info").mkdir()
    Path("my_game-1.dist-info/METADATA").write_text("Name: my_game\nVersion: 1\n")
    Path("my_game-1.dist-info/entry_points.txt").write_text("[thwack.systems]\nd20 = my_game:SYSTEM\nbad = my_game:NO")
    monkeypatch.syspath_prepend(tmp_path)
    assert "party wins" in run("simulate d20.toml --trials 500 --seed 1")
    assert "my_game:NO cannot be loaded" in run("rules bad", 2)
    del sys.modules["my_game"]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("def resolve(", "def resolve((", r"d20.py, line \d+ is not valid Python"),
        ('parse_formula("1d20")', 'parse_formula("1dd")', r"d20.py, line \d+: "),
        ("import Path", "import Pth", r"d20.py, line 3: ImportError"),
        ("import Path", "import Path\nfrom random import randint", "imports a source of chance"),
        ("SYSTEM =", "GAME =", "must end with SYSTEM ="),
        ('name="d20"', 'name="Rise"', "already a system named"),
        ("def out(", "def down(", "need an `out` property"),
        ("    soaked = lower(", "    soaked = lowr(", r"d20.py, line \d+, in resolve: NameError"),
        ("self.hp <= 0", "self.hp <= self.nothing", r"d20.py, line \d+, in out: AttributeError"),
        ("    return engine.Outcome(hit=True", "    engine.Outcome(hit=True", "must return an Outcome"),
    ],
)
def test_a_broken_file_gets_a_message(old, new, message):
    rewrite(old, new)
    for line in (f"attack {DUEL} --dice attack=15", *BATCHED):
        assert re.search(message, run(f"--system-file d20.py {line}", 2))


def test_a_missing_file():
    assert "nothing.py cannot be read" in run("--system-file nothing.py rules", 2)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("(1, 1) if not critical", "(1, 1) if critical is not True"),
        ("    if not hit:", "    if not hit or not isinstance(face, int):"),
        ("    soaked =", "    damage += 50 * ((rolled == 20) is True)\n    soaked ="),
        ("    soaked =", "    damage += (target.hp < 9) is True\n    soaked ="),
        ("    soaked =", "    damage = __import__('json').loads(__import__('json').dumps(damage))\n    soaked ="),
    ],
)
def test_a_rule_that_needs_plain_numbers_is_played_one_world_at_a_time(old, new):
    rewrite(old, new)
    thwack.load_system("d20.py")
    roster = thwack.load("d20.toml")
    odds = roster.odds("paladin", "wight", using="torch", set={"damage": "1d2+4", "target.hp": 14})
    assert_odds_are_right(odds)
    result = roster.simulate(trials=12, seed=1, choose="first")
    assert result.rounds.mean == sum(result.replay(number).rounds for number in range(1, 13)) / 12


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("    soaked =", "    damage += __import__('random').randint(0, 3)\n    soaked ="),
        (
            "    soaked =",
            "    resolve.n = n = getattr(resolve, 'n', 0) + 1\n    damage += n % 2\n    soaked =",
        ),
    ],
)
def test_a_rule_with_chance_or_memory_of_its_own_is_refused_and_still_plays(old, new):
    rewrite(old, new)
    random.seed(1)  # A rule's own dice can fall alike in every run that is compared.
    for line in BATCHED:
        assert re.search("run again with the same dice", run(f"--system-file d20.py {line}", 2))
    assert "Critical hit" in run(f"--system-file d20.py attack {DUEL} --dice attack=20")


def test_a_rule_with_loops_look_ups_and_labels_is_batched_rightly():
    code = CODE.replace(
        "    temp_hp: int", '    mood: str = state(Word(), "Its mood.", default="calm")\n    temp_hp: int'
    )
    code = code.replace(
        "    soaked =", "    damage = max(int(damage * 1.5), {'calm': 0, 'angry': 7}[target.mood])\n    soaked ="
    )
    Path("d20.py").write_text(code.replace("target.but(", "target.but(mood='angry' if face % 2 else 'calm', "), "utf-8")
    thwack.load_system("d20.py")
    roster = thwack.load("d20.toml")
    check_system(roster)
    result = roster.simulate(using={"paladin": "sword"}, set={"paladin.max_hp": 999}, rounds=8, seed=1)
    exact = roster.odds("paladin", "wight", using="sword").rounds_to_drop.cdf[7]
    assert_likely(result.sides[0].win * result.trials, result.trials, exact, "wins")
