"""Tuning and building, against simulating every value or candidate in full. Times are CPU time on one core.

Simulating them all would take a quarter of an hour, so a few of each question's candidates are timed, evenly spaced,
and their mean stands for the rest. `--all` times every one.

Usage: python benchmarks/lab.py [tune] [build] [--all]
"""

import sys
import time
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from statistics import fmean, geometric_mean
from typing import Any

from timing import clear_caches, duration, print_table

import thwack
from thwack.lab.foes import with_bestiary
from thwack.lab.party import facing, read_party
from thwack.systems import find_system

ONE_CORE: dict[str, Any] = {"seed": 1, "workers": 1}
TUNINGS = (
    ("rise", "ogre.max_hp", range(20, 81), "win=70%"),
    ("rise", "ogre.max_hp", range(40, 101), "win=90%"),  # No value meets it.
    ("sagas", "droid.max_hp", range(40, 161, 4), "win=50%"),
    ("5e", "wyrm.max_hp", range(80, 241, 5), "death<=10%"),
    ("5e", "skeleton.count", range(21), "win>=40%"),
    ("elemental", "bandit.count", range(1, 13), "wipe<=50%"),
)
BUILDS = (("5e", "hard, but under 10% to lose anyone"), ("sagas", "medium"), ("rise", "hard"), ("elemental", "deadly"))
MOST_FOES = 12
TIMED = 3

Row = tuple[str, int, float, float]


def cpu_time(work: Callable[[], Any]) -> tuple[float, Any]:
    clear_caches("thwack")
    start = time.process_time()
    result = work()
    return time.process_time() - start, result


def each_in_full(candidates: Sequence[Callable[[], Any]]) -> float:
    size = len(candidates)
    places = range(size) if "--all" in sys.argv else [(2 * at + 1) * size // (2 * TIMED) for at in range(TIMED)]
    return size * fmean(cpu_time(candidates[place])[0] for place in places)


def tuning(system: str, field: str, values: range, goal: str) -> Row:
    roster = thwack.load(find_system(system).starter)
    ours, tuned = cpu_time(lambda: thwack.tune(roster, field=field, within=values, goal=goal, **ONE_CORE))
    in_full = each_in_full([partial(roster.simulate, set={field: value}, **ONE_CORE) for value in values])
    answer = f"is {tuned.value}" if tuned.met else "has no answer"
    return f"{system}: {field} for {goal} {answer}", len(values), ours, in_full


def building(system: str, goal: str) -> Row:
    """The candidates are every head count of only those mixes that the build tried, which flatters the peer."""
    roster = thwack.load(find_system(system).starter)
    ours, built = cpu_time(lambda: thwack.build(roster, goal, most=MOST_FOES, **ONE_CORE))
    party, mixes = read_party(roster, None), dict.fromkeys((tuple(foes[:-1]), foes[-1][0]) for foes in built.tried)
    if roster.system.bestiary:
        roster = with_bestiary(roster, {name for foes in built.tried for name, _ in foes})
    candidates = [
        partial(facing(roster, party, [*leaders, (follower, copies)]).simulate, **ONE_CORE)
        for copies in range(1, MOST_FOES + 1)
        for leaders, follower in mixes
        if copies + sum(number for _, number in leaders) <= MOST_FOES
    ]
    return f"{system}: {goal}", len(candidates), ours, each_in_full(candidates)


def report(work: Callable[..., Row], cases: Sequence[tuple[Any, ...]]) -> None:
    ratios = []

    def rows() -> Iterator[tuple[object, ...]]:
        for name, size, ours, in_full in (work(*case) for case in cases):
            ratios.append(in_full / ours)
            yield name, size, duration(ours), duration(in_full), f"{ratios[-1]:.1f}x"

    print_table(["Question", "Candidates", "Thwack", "Each in full", "Ratio"], rows())
    print(f"\nGeometric mean: {geometric_mean(ratios):.1f}x\n")


if __name__ == "__main__":
    thwack.simulate(find_system("rise").starter, trials=10)  # Imports are not timed.
    kinds = {"tune": (tuning, TUNINGS), "build": (building, BUILDS)}
    for word in [word for word in kinds if word in sys.argv] or kinds:
        report(*kinds[word])
