"""How a fight's costs grow with its log and with its roster. Each action is a real, synced transaction."""

import tempfile
import time
from collections.abc import Callable
from itertools import count
from pathlib import Path
from statistics import median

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


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
