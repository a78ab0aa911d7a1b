"""Numbers of rounds that are too large for a float, as when a troll heals faster than it is hurt."""

import math
from sys import float_info
from typing import Self


class Huge(float):
    """Infinity to arithmetic. It keeps its power of ten, so that it can still be shown and ranked."""

    log10: float

    def __new__(cls, log10: float) -> Self:
        number = super().__new__(cls, math.inf)
        number.log10 = log10
        return number

    def __reduce__(self) -> tuple[type[Self], tuple[float]]:
        return type(self), (self.log10,)

    def __repr__(self) -> str:
        return f"Huge(log10={self.log10!r})"


def from_log10(power: float) -> float:
    return 10.0**power if power < float_info.max_10_exp else Huge(power)


def log10_of(number: float) -> float:
    """It puts every `Huge` in order, below true infinity."""
    if isinstance(number, Huge):
        return number.log10
    return math.log10(number) if number > 0 else -math.inf
