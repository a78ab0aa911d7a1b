"""One question, timed in a process of its own, so that nothing is left from another. Any release can run it."""

import importlib
import json
import pkgutil
import resource
import subprocess
import sys
import time
from typing import Any, NamedTuple


class Timed(NamedTuple):
    seconds: float
    """Of the processor on one core, and by the clock on more."""
    megabytes: float
    win: float | None


def timed(python: str, roster: dict[str, Any], question: str = "simulate", *, runs: int = 1, **options: Any) -> Timed:
    """The quickest of some runs. With `shown`, the answer is put into words too, what-ifs and all."""
    asked = json.dumps([roster, question, {"seed": 1, "workers": 1} | options])
    answers = (subprocess.check_output([python, __file__], input=asked, text=True) for _ in range(runs))
    return min(Timed(*json.loads(answer)) for answer in answers)


def main() -> None:
    import thwack

    for package in ("thwack.simulation", "thwack.lab"):  # Imports are not timed.
        for module in pkgutil.walk_packages(importlib.import_module(package).__path__, package + "."):
            importlib.import_module(module.name)
    given, question, options = json.load(sys.stdin)
    roster, is_shown = thwack.load(given), options.pop("shown", False)
    clock = time.process_time if options["workers"] == 1 else time.perf_counter
    began = clock()
    result = getattr(thwack, question)(roster, **options)
    if is_shown:
        str(result)
    seconds, peak = clock() - began, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    win = result.sides[0].win if question == "simulate" else None
    print(json.dumps([seconds, peak * (1 if sys.platform == "darwin" else 1024) / 1e6, win]))


if __name__ == "__main__":
    main()
