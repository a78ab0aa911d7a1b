"""What a fight's actions cost, and how that grows with its log, its roster and its effects.

Usage: python benchmarks/fight.py [OLDER_PYTHON]...

Each action is a real, synced transaction. An OLDER_PYTHON is the interpreter of an environment with an earlier release.
"""

import json
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from itertools import count
from pathlib import Path
from statistics import median
from timeit import repeat

from timing import duration, print_table

from thwack import Fight

LOGGED = 10_000
SOLDIER = {
    "max_hp": 1_000_000,
    "defense": 15,
    "threshold": 100,
    "initiative": "1d20",
    "attacks": {"rifle": {"damage": "3d8", "bonus": 6}},
}
ACTIONS: dict[str, Callable[[Fight], object]] = {
    "attack": lambda fight: fight.attack("soldier 1", "soldier 2"),
    "damage": lambda fight: fight.damage("soldier 1", 1),
    "next": lambda fight: fight.next(),
    "undo and redo": lambda fight: (fight.undo(), fight.redo()),
    "last 20 of the players' log": lambda fight: fight.log(players=True, last=20),
    "show": lambda fight: fight.show(),
}


def army(size: int) -> dict:
    return {"system": "sagas", "creatures": {f"soldier {number}": SOLDIER for number in range(1, size + 1)}}


def with_effects(effects: int) -> dict:
    """Four soldiers share them out."""
    kinds = ({"add": {"defense": -1}}, {"add": {"attack.bonus": 1}}, {"damage": 1}, {"lasts": 999}, {})
    defined = {f"effect {number}": kinds[number % len(kinds)] for number in range(effects)}
    soldiers = {
        f"soldier {number}": SOLDIER | {"side": ("party", "foes")[number % 2], "effects": list(defined)[number::4]}
        for number in range(4)
    }
    return {"system": "sagas", "effects": defined, "creatures": soldiers}


def seconds_for_each_action(folder: Path) -> dict[str, float]:
    fight, taken = Fight.start(army(8), folder / "timed.fight", seed=1), {}
    for name, work in ACTIONS.items():
        taken[name] = median(repeat(partial(work, fight), number=1, repeat=101))
    return taken


def beside_older(pythons: list[str]) -> None:
    """The best of five runs each, taken in turns."""
    runs = [
        [json.loads(subprocess.check_output([python, __file__, "--one-run"])) for python in (sys.executable, *pythons)]
        for _ in range(5)
    ]
    rows = []
    for name in ACTIONS:
        now, *older = (min(run[name] for run in each) for each in zip(*runs, strict=True))
        rows.append([name, duration(now), *(f"{duration(one)} ({now / one:.2f}x)" for one in older)])
    print_table(["Work", "Now", *pythons], rows)
    print()


def compare(name: str, work: Callable, small: object, large: object, limit: float, runs: int = 101) -> list[str]:
    """Median times, taken in turns so that a busy disk slows both alike."""
    times: tuple[list[float], list[float]] = ([], [])
    for _ in range(runs):
        for taken, subject in zip(times, (small, large), strict=True):
            start = time.perf_counter()
            work(subject)
            taken.append(time.perf_counter() - start)
    low, high = map(median, times)
    verdict = "met" if high <= limit * low else "MISSED"
    return [name, duration(low), duration(high), f"{high / low:.2f}x", f"at most {limit}x: {verdict}"]


def main(folder: Path) -> None:
    numbers = count()

    def start(roster: dict) -> Fight:
        return Fight.start(roster, folder / f"{next(numbers)}.fight", seed=1)

    new, old = start(army(8)), start(army(8))
    for _ in range(LOGGED // 2):
        ACTIONS["attack"](old)
        old.next()
    header = ["Work", "New fight", f"{LOGGED:,} actions logged", "Ratio", "Target"]
    print_table(header, (compare(name, work, new, old, 1.5) for name, work in ACTIONS.items()))

    print()
    small, large = start(army(100)), start(army(1000))
    rows = [compare("start", start, army(100), army(1000), 10, runs=11)]
    rows += [compare(name, work, small, large, 10) for name, work in ACTIONS.items()]
    print_table(["Work", "100 creatures", "1,000 creatures", "Ratio", "Target"], rows)

    print()
    few, many = start(with_effects(20)), start(with_effects(200))
    print_table(
        ["Work", "20 effects", "200 effects", "Ratio", "Target"], [compare("auto", Fight.auto, few, many, 12, 21)]
    )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        if sys.argv[1:] == ["--one-run"]:
            print(json.dumps(seconds_for_each_action(Path(scratch))))
        else:
            beside_older(sys.argv[1:])
            main(Path(scratch))
