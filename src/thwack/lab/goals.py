"""Goals such as `rounds=4` and `death<=5%`."""

import math
import re
from collections.abc import Callable
from typing import NamedTuple

from thwack.display.shapes import shaped
from thwack.errors import FieldError, quoted
from thwack.lab.question import Measure, Reading
from thwack.lab.shapes import Condition

ROUNDING = 1e-9
CAUTION = 1.5
"""A 95% interval made this much wider misses about once in 300 times."""
NUMBER = r"(\d{1,12}(?:\.\d*)?|\.\d+)\s*(%?)"


class Goal(NamedTuple):
    measure: Measure
    relation: str
    number: float

    def side(self, value: float) -> int:
        """-1, 0 or 1, as the value is below, at or above the goal's number."""
        return 0 if math.isclose(value, self.number, rel_tol=ROUNDING) else 1 if value > self.number else -1

    def holds(self, value: float) -> bool:
        return {-1: "<", 0: "=", 1: ">"}[self.side(value)] in self.relation

    def parts(self, a: float, b: float) -> bool:
        """Whether the answer lies between values that measure `a` and `b`."""
        return self.side(a) != self.side(b) if self.relation == "=" else self.holds(a) != self.holds(b)

    def miss(self, value: float) -> float:
        return abs(value - self.number)

    @property
    def wipe(self) -> Measure | None:
        """For a limit on deaths, that side's wipes. A fight stops at a wipe, when the fallen may not be dead yet."""
        kind, dot, side = self.measure.name.partition(".")
        is_a_limit = kind == "death" and "<" in self.relation
        return Measure(f"wipe{dot}{side}", "Wiped out", sampled=True) if is_a_limit else None

    def is_settled_by(self, reading: Reading) -> bool:
        """Whether more fights could hardly carry the measure to the other side of the goal."""
        value, interval = reading.value, reading.interval
        if interval is None:
            return False
        low, high = (value + CAUTION * (end - value) for end in interval)
        return not low <= self.number <= high

    def to_dict(self) -> dict[str, object]:
        return shaped(Condition, self, measure=self.measure.name)

    @property
    def amount(self) -> str:
        return f"{self.number * 100:g}%" if self.measure.is_chance else f"{self.number:g}"

    def __str__(self) -> str:
        return f"{self.measure.name} {self.relation} {self.amount}"


def read_goal(text: object, measure_named: Callable[[str], Measure]) -> Goal:
    written = str(text)[:300].replace("≥", ">=").replace("≤", "<=").replace("==", "=")
    if not (parts := re.fullmatch(rf"([^<>=]+)(>=|<=|[<>=])\s*{NUMBER}\s*", written)):
        raise FieldError(f"{quoted(text)} is not a goal. Write one such as rounds=4 or win>=70%.", ("goal",))
    measure, number = measure_named(parts[1].strip()), float(parts[3]) / (100 if parts[4] else 1)
    if measure.is_chance and number > 1:
        advice = f"Did you mean {parts[3]}%?" if float(parts[3]) <= 100 else "The highest is 100%."
        raise FieldError(f"{measure.name} is a chance, so it cannot be {parts[3]}{parts[4]}. {advice}", ("goal",))
    if parts[4] and not measure.is_chance:
        raise FieldError(f"{measure.name} is not a chance, so leave out the %.", ("goal",))
    return Goal(measure, parts[2], number)
