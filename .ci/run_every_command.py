"""Run every command of the Thwack that is installed beside this Python, in the current folder.

It fails if a command has no line in LINES, exits with an error or warns, or does not print what is expected.
"""

import json
import os
import shlex
import shutil
import subprocess
import sys
import urllib.request
from collections.abc import Iterator
from pathlib import Path

import click

from thwack.cli import main

SAMPLES = Path(__file__).parents[1] / "tests" / "roster" / "samples"
EXAMPLES = Path(__file__).parents[1] / "examples"
SECONDS_FOR_A_COMMAND = 120
TOKEN = "install-check"
SERVE = "serve --port 0 --no-browser"
NEAR_MISS = "fight attack wyrm wizard --with rend --to-hit 16 --dice damage=1,1,1"
RAT = """Cellar Rat
Small Beast, Unaligned
AC 12
HP 7 (2d6)
CR 1/8 (XP 25; PB +2)
Actions
Bite. Melee Attack Roll: +4, reach 5 ft. Hit: 4 (1d4 + 2) Piercing damage.
"""

LINES = [
    ("new sagas -o party.toml", "Wrote"),
    ("schema sagas", "max_hp"),
    ("rules", "Elemental"),
    ("convert party.toml party.csv", "Wrote"),
    ("convert party.xlsx", "max_hp = 55"),
    ("convert party.ods", "max_hp = 55"),
    ("roll 4d6kh3 --dice 3,3,5,6", "14"),
    ("odds 100d6 4d6kh3 --exact --plot odds.png", "350"),
    ("attack party.csv knight trooper --dice attack=14 --dice damage=4,7", "Hit: 17 damage"),
    ("attack party.toml knight trooper --odds --plot attack.svg", "75.00% to hit"),
    ("compare party.toml knight trooper --try special=heavy --plot compare.svg", "heavy"),
    ("sweep party.toml knight trooper --vary bonus=1..3 --vary target.defense=9..11 --plot sweep.png", "bonus"),
    ("tune party.toml knight droid --vary target.max_hp --goal rounds=4", "max_hp"),
    ("simulate party.toml --trials 12000 --workers 2 --plot battle.svg", "12,000"),
    ("day party.toml trooper short droid --trials 200 --plot day.svg", "both encounters"),
    ("build party.toml --goal medium --proposals 1 --trials 500 --seed 1 --save 1 built.toml", "Wrote"),
    ("simulate --system-file d20.py d20.toml --trials 100 --csv", "win"),
    ("bestiary goblin", "goblin warrior"),
    ("import rat.txt", "bite"),
    ("attack party-5 ogre fighter --with greatclub --to-hit 3", "Miss"),
    ("fight start party.toml --seed 1", "Started"),
    ("fight attack knight trooper --dice attack=14 --dice damage=4,7", "Hit: 17 damage"),
    ("fight damage droid 3", "droid"),
    ("fight heal droid 3", "droid"),
    ("fight next", "turn"),
    ("fight do knight saber trooper --to-hit 3", "Miss"),
    ("fight effect knight marked --lasts 1", "marked"),
    ("fight delay", "delays"),
    ("fight chances --trials 50", "party"),
    ("fight auto --seed 1", "plays its turn"),
    ("fight rest long party", "long rest"),
    ("fight undo", "Undid"),
    ("fight redo", "Redid"),
    ("fight add trooper --as captain", "captain"),
    ("fight set captain max_hp=60", "60"),
    ("fight hide knight", "knight"),
    ("fight reveal knight", "knight"),
    ("fight initiative captain=30", "captain"),
    ("fight order knight captain", "knight"),
    ("fight remove captain", "captain"),
    ("fight house stun_steps=usual", "usual"),
    ("fight show --players", "knight"),
    ("fight log --markdown", "Round 1"),
    ("fight save after.toml", "Saved"),
    ("new 5e -o lair.toml", "Wrote"),
    ("fight start lair.toml --seed 1", "Started"),
    (NEAR_MISS, "Shield would"),
    ("fight cancel QUESTION", "Shield"),
    (NEAR_MISS, "Shield would"),
    ("fight react wizard shield", "Miss"),
    ("fight undo 2", "Undid"),
    (NEAR_MISS, "Shield would"),
    ("fight answer QUESTION", "Miss"),
    ("fight list", "party"),
    ("fight use party", "knight"),
]


def commands(group: click.Group, *before: str) -> Iterator[tuple[str, ...]]:
    """The words that name each command. With no fight open, this leaves out the actions that one system declares."""
    ctx = click.Context(group)
    for name in group.list_commands(ctx):
        command = group.get_command(ctx, name)
        yield from commands(command, *before, name) if isinstance(command, click.Group) else [(*before, name)]


def check_none_is_missed() -> None:
    typed = [tuple(shlex.split(line)) for line in (SERVE, *dict(LINES))]
    missed = [" ".join(words) for words in commands(main) if all(line[: len(words)] != words for line in typed)]
    if missed:
        sys.exit(f"Add a line to {Path(__file__).name} for: {', '.join(missed)}.")


def run(line: str, expected: str, **environment: str) -> None:
    done = subprocess.run(
        ["thwack", *shlex.split(line)],
        env=os.environ | environment,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        encoding="utf-8",
        timeout=SECONDS_FOR_A_COMMAND,
    )
    if done.returncode or "Traceback" in done.stderr or "Warning" in done.stderr or expected not in done.stdout:
        typed = environment.get("COMP_WORDS", f"thwack {line}")
        sys.exit(f"`{typed}` should print {expected!r}. Status {done.returncode}:\n{done.stdout}{done.stderr}")


def waiting_question() -> str:
    shown = json.loads(subprocess.check_output(["thwack", "fight", "show", "--json"]))
    return str(shown["questions"][0]["id"])


def check_completion() -> None:
    for typed, expected in (
        ("fig", "fight"),
        ("attack party.toml kn", "knight"),
        ("attack party.toml smuggler droid --with ", "blaster"),
        ("fight damage tr", "trooper"),
    ):
        words = f"thwack {typed}"
        run("", expected, _THWACK_COMPLETE="bash_complete", COMP_WORDS=words, COMP_CWORD=str(words.count(" ")))


def check_server() -> None:
    opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    headers = {"authorization": f"Bearer {TOKEN}", "content-type": "application/json"}
    with subprocess.Popen(["thwack", *shlex.split(SERVE)], stdout=subprocess.PIPE, text=True) as server:
        try:
            address = server.stdout.readline().split()[-1].partition("/?")[0]
            for path, body, expected in (
                ("/", None, "Thwack"),
                ("/static/swagger/swagger-ui.css", None, "swagger"),
                ("/api/openapi.json", None, "/api/roll"),
                ("/page/invitation", None, "image/svg"),
                ("/page/rosters", None, "[]"),
                ("/api/odds", {"expression": "2d6"}, '"mean": 7'),
                ("/api/simulate", {"fight": "party", "trials": 10}, '"trials": 10'),
                ("/api/fights/party/log?last=1", None, "entries"),
            ):
                request = urllib.request.Request(address + path, body and json.dumps(body).encode(), headers)
                with opener.open(request, timeout=SECONDS_FOR_A_COMMAND) as response:
                    if expected not in response.read().decode():
                        sys.exit(f"The answer from {path} should hold {expected!r}.")
        finally:
            server.terminate()


if __name__ == "__main__":
    # No other program is on the path, as in a small container.
    os.environ.update(PATH=str(Path(sys.executable).parent), THWACK_DATA_DIR="data", THWACK_TOKEN=TOKEN)
    for file in (*SAMPLES.iterdir(), *EXAMPLES.glob("d20.*")):
        shutil.copy(file, ".")
    Path("rat.txt").write_text(RAT, "utf-8")
    check_none_is_missed()
    for line, expected in LINES:
        run(line.replace("QUESTION", waiting_question()) if "QUESTION" in line else line, expected)
    check_completion()
    check_server()
