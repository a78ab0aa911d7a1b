"""What the benchmarks share: cold timings and Markdown tables."""

import gc
import sys
import time
from collections.abc import Callable, Iterable, Sequence
from typing import Any


def clear_caches(*packages: str) -> None:
    """Empty every `functools` cache in these packages' modules."""
    for name, module in list(sys.modules.items()):
        if name.partition(".")[0] in packages:
            for value in list(vars(module).values()):
                if callable(getattr(value, "cache_clear", None)):
                    value.cache_clear()


def best_time(work: Callable[[], Any], *packages: str, budget: float = 1.0, most: int = 7) -> tuple[float, Any]:
    """The least processor time of a few runs, each with cold caches, and the result. Slow work is run only once."""
    times: list[float] = []
    while len(times) < most and sum(times) < budget:
        clear_caches(*packages)
        gc.collect()
        start = time.process_time()
        result = work()
        times.append(time.process_time() - start)
    return min(times), result


def duration(seconds: float) -> str:
    return f"{seconds:,.2f} s" if seconds >= 1 else f"{seconds * 1000:.3g} ms"


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    for row in (header, ["---"] * len(header)):
        print("| " + " | ".join(row) + " |")
    for cells in rows:
        print("| " + " | ".join(map(str, cells)) + " |", flush=True)
