"""Dice beside their peers: odds, single rolls, bulk rolls and start-up, as Markdown tables of ratios.

Needs Python 3.12 with `pip install . icepool dyce dicetables d20 dicelet`.
Run `python benchmarks/dice.py`, or name some of: odds rolls bulk startup.
"""

import gc
import multiprocessing
import subprocess
import sys
import time
import timeit
import warnings
from functools import partial
from math import ceil, inf, log, sqrt
from pathlib import Path
from statistics import fmean, geometric_mean
from typing import NamedTuple

import d20
import dicelet
import dicetables
import dyce
import icepool
from timing import best_time, duration, print_table

import thwack
from thwack import odds, roll, roll_many

TIMEOUT = 10  # seconds; a peer that takes longer is counted as taking this long
MILLION = 1_000_000


class Case(NamedTuple):
    amount: int
    sides: int
    kind: str = ""
    number: int | str = ""

    def __str__(self):
        return f"{self.amount}d{self.sides}{self.kind}{self.number}"

    @property
    def depth(self):
        """The peers follow explosions until 1e-12 is left; Thwack goes on to its default of 1e-24."""
        return ceil(log(self.amount * 1e12, self.sides)) - 1


ODDS = {
    "Small odds": [Case(3, 6), Case(4, 6, "kh", 3), Case(2, 20, "kh", 1), Case(5, 10, "cs>=", 7)],
    "Large odds": [
        Case(100, 6),
        Case(567, 6),
        Case(20, 10, "kh", 10),
        Case(100, 20, "kh", 50),
        Case(20, 6, "!"),
        Case(40, 10, "cs>=", 8),
    ],
    "Large odds, not tuned on": [
        Case(73, 14),
        Case(31, 100),
        Case(1300, 4),
        Case(37, 12, "kh", 19),
        Case(55, 8, "kl", 23),
        Case(33, 8, "!"),
        Case(270, 12, "cs>=", 9),
    ],
}


def by_icepool(case):
    amount, sides, kind, number = case
    die = icepool.d(sides)
    if kind in ("kh", "kl"):
        return die.highest(amount, number) if kind == "kh" else die.lowest(amount, number)
    if kind == "!":
        die = die.explode(depth=case.depth)
    return amount @ (die.map(lambda face: int(face >= number)).simplify() if kind == "cs>=" else die)


def by_dyce(case):
    amount, sides, kind, number = case
    die = dyce.H(sides)
    if kind in ("kh", "kl"):
        return (amount @ dyce.P(die)).at(slice(-number, None) if kind == "kh" else slice(number))
    if kind == "!":
        die = dyce.explode_n(die, n=case.depth)
    return amount @ (die.ge(number).lowest_terms() if kind == "cs>=" else die)


def by_dicetables(case):
    amount, sides, kind, number = case
    die = dicetables.Die(sides)
    if kind in ("kh", "kl"):
        best = dicetables.BestOfDicePool if kind == "kh" else dicetables.WorstOfDicePool
        return best(dicetables.DicePool(die, amount), number)
    if kind == "!":
        die = dicetables.Exploding(die, explosions=case.depth)
    if kind == "cs>=":
        die = dicetables.AdditiveEvents({0: number - 1, 1: sides - number + 1})
    return dicetables.AdditiveEvents.new().combine(die, amount)


def chances_of(counts):
    total = sum(counts.values())
    return {int(value): count / total for value, count in counts.items()}


# How each works out a case, and how its answer is read afterwards, off the clock.
SOLVERS = {
    "thwack": (lambda case: odds(str(case)), lambda answer: answer.pmf),
    "icepool": (by_icepool, chances_of),
    "dyce": (by_dyce, lambda answer: chances_of(answer.h() if isinstance(answer, dyce.P) else answer)),
    "dicetables": (by_dicetables, lambda answer: chances_of(answer.get_dict())),
}


def solve_once(name, case, pipe):
    """In a process of its own, so that no cache is warm. Other dice go first, so that the code is."""
    solve, read = SOLVERS[name]
    warnings.simplefilter("ignore")
    sys.setrecursionlimit(100_000)  # icepool recurses once for each die
    gc.freeze()
    solve(Case(45, 3))  # FLINT sets itself up at its first large number, which is as much start-up as an import
    for sides in (3, 5, 7, 9, 11, 13, 15):
        solve(Case(3, sides, case.kind, case.number and 2))
    start = time.perf_counter()
    answer = solve(case)
    pipe.send((time.perf_counter() - start, read(answer)))


def cold_time(name, case):
    context, times, chances = multiprocessing.get_context("fork"), [], None
    while len(times) < 9 and sum(times) < 1:
        ours, theirs = context.Pipe()
        process = context.Process(target=solve_once, args=(name, case, theirs))
        process.start()
        theirs.close()  # so that a crash is an error here, and not a timeout
        seconds, chances = ours.recv() if ours.poll(TIMEOUT) else (inf, None)
        process.kill()
        process.join()
        times.append(seconds)
    return min(times), chances


def odds_tables():
    for title, cases in ODDS.items():
        rows, ratios = [], []
        for case in cases:
            results = {name: cold_time(name, case) for name in SOLVERS}
            seconds, ours = results.pop("thwack")
            for name, (_, theirs) in results.items():
                gap = max(abs(ours.get(total, 0) - theirs.get(total, 0)) for total in ours | theirs) if theirs else 0
                assert gap < 1e-11, f"{name} disagrees on {case}"
            peers = [peer for peer, _ in results.values()]
            ratios.append(min(*peers, TIMEOUT) / seconds)
            shown = [f"over {TIMEOUT} s" if peer == inf else duration(peer) for peer in peers]
            rows.append([f"`{case}`", duration(seconds), *shown, f"{ratios[-1]:,.1f}x"])
        print_table([title, *SOLVERS, "ratio to the fastest"], rows)
        print(f"\nGeometric mean {geometric_mean(ratios):.1f}x, lowest {min(ratios):.1f}x.\n")


def each_call(*calls, number=2000):
    """The best time for each, taking turns so that a busy moment falls on all alike."""
    rounds = [[timeit.timeit(call, number=number) / number for call in calls] for _ in range(9)]
    return [min(times) for times in zip(*rounds, strict=True)]


def assert_same_mean(text, totals):
    expected = odds(text)
    assert abs(fmean(totals) - expected.mean) < 6 * expected.sd / sqrt(len(totals)), f"the rolls of {text} are off"


def rolls_table():
    rows = []
    for text in ("1d20", "1d20+5", "8d6", "4d6kh3", "2d20kh1+7", "2d6ro1+1d8+4", "3d6e6", "(3d12mi2+1d4)*2"):
        ours, theirs = partial(roll, text), partial(d20.roll, text)
        for call in (ours, theirs):
            assert_same_mean(text, [call().total for _ in range(3000)])
        times = each_call(
            *(lambda call=call: call().total for call in (ours, theirs)),
            *(lambda call=call: str(call()) for call in (ours, theirs)),
        )
        cells = [[f"{a * 1e6:.1f} µs", f"{b * 1e6:.1f} µs", f"{b / a:.1f}x"] for a, b in (times[:2], times[2:])]
        rows.append([f"`{text}`", *cells[0], *cells[1]])
    print_table(["One roll", "thwack", "d20", "ratio", "thwack with text", "d20 with text", "ratio"], rows)
    print()


def bulk_table():
    """The peers are timed on fewer rolls and scaled up. Dicelet is at its best rolling ten a call."""
    rows = []
    for text in ("1d20+5", "8d6", "4d6k3", "8d6e6", "17d14k5+3d7", "50d6", "3d1000*2d10"):
        seconds, totals = best_time(partial(roll_many, text, MILLION), "thwack")
        assert_same_mean(text, totals)
        tree = d20.parse(text.replace("k", "kh"))
        assert_same_mean(text, [d20.roll(tree).total for _ in range(1000)])
        by_d20 = each_call(partial(d20.roll, tree), number=300)[0] * MILLION
        rows.append([f"`{text}`", duration(seconds), duration(by_d20), f"{by_d20 / seconds:,.0f}x", "-", "-"])
        ten = partial(dicelet.roll, f"10#{text}", show_detail=False)
        if not ten().tail:  # it has no explosions
            assert_same_mean(text, [total for _ in range(300) for total in ten().values])
            by_dicelet = each_call(lambda ten=ten: ten().values, number=300)[0] * MILLION / 10
            rows[-1][-2:] = duration(by_dicelet), f"{by_dicelet / seconds:,.0f}x"
    print_table(["A million rolls", "thwack", "d20", "ratio", "dicelet", "ratio"], rows)
    print()


def startup_table():
    subprocess.run([sys.executable, "-m", "compileall", "-q", *thwack.__path__], check=True)  # as an installer does
    commands = (
        [Path(sys.executable).with_name("thwack"), "roll", "4d6kh3"],
        [sys.executable, "-c", "import d20; print(d20.roll('4d6kh3'))"],
    )
    ours, theirs = each_call(*(partial(subprocess.run, c, check=True, capture_output=True) for c in commands), number=2)
    row = ["`thwack roll 4d6kh3`", duration(ours), duration(theirs), f"{theirs / ours:.1f}x"]
    print_table(["A whole process", "thwack", "a d20 script", "ratio"], [row])


if __name__ == "__main__":
    tables = {"odds": odds_tables, "rolls": rolls_table, "bulk": bulk_table, "startup": startup_table}
    for chosen in sys.argv[1:] or tables:
        tables[chosen]()
