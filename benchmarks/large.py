"""Time and memory for the largest targets of rounds.py, and for ten times their size. Each has its own process."""

import copy
import json
import subprocess
import sys
from collections.abc import Iterator

from rounds import cases
from timing import duration, print_table

SCRIPT = """
import json, resource, sys, time, thwack, thwack.engine.odds
roster, start = thwack.load(json.load(sys.stdin)), time.perf_counter()
try:
    roster.odds("a", "b").to_dict()
except thwack.LimitError:
    sys.exit()
print(time.perf_counter() - start, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss)
"""


def cost(roster: dict, times: int) -> str:
    roster = copy.deepcopy(roster)
    target = roster["creatures"]["b"]
    target |= {field: value * times for field, value in target.items() if field.startswith("max_")}
    printed = subprocess.check_output([sys.executable, "-c", SCRIPT], input=json.dumps(roster), text=True)
    if not printed:
        return "refused"
    seconds, peak = map(float, printed.split())
    return f"{duration(seconds)}, {peak * (1 if sys.platform == 'darwin' else 1024) / 1e6:.0f} MB"


def rows() -> Iterator[list[str]]:
    for name, roster in cases():
        title, _, size = name.rpartition(", ")
        if size.startswith("400"):
            yield [title, cost(roster, 1), cost(roster, 10)]


if __name__ == "__main__":
    print_table(["A process's first odds", "400 hit points", "4,000"], rows())
