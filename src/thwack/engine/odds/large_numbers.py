"""Numbers of rounds that are too large for a float, as when a troll heals faster than it is hurt."""

import math
from sys import float_info
from typing import Self

ASTRONOMIC = 1e9
LARGE_NUMBERS = {3: "billion", 4: "trillion"}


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


def amount(number: float) -> str:
    """A mean or a count, to as many figures as are worth reading: `3.4`, `1,250`, `2.3 billion`, `1.5 × 10^37`."""
    if 0 < number < 0.1:
        return f"{number:.2g}"
    if number < ASTRONOMIC:
        return f"{number:,.0f}" if number >= 1000 else f"{number:.1f}"
    power, part = divmod(log10_of(number), 1)
    if (digits := round(10**part, 1)) == 10:
        digits, power = 1, power + 1
    if word := LARGE_NUMBERS.get(int(power) // 3):
        return f"{digits * 10 ** (power % 3):.3g} {word}"
    return f"{digits:.1f} × 10^{power:.0f}"
