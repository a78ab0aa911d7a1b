"""The budget for one odds query. Each step is paid for before it is taken."""

from math import ceil, inf
from typing import NamedTuple

from thwack.errors import LimitError

MAX_OUTCOMES = 2_000_000
MAX_MEMORY_BITS = 12_800_000_000  # 1.6 GB
MAX_WORK = 20_000_000_000  # a unit is about a nanosecond, but is counted and never timed

# How many times its own size a table takes while FLINT multiplies it out.
PRODUCT_COPIES = 12

_PER_BIT = 3
_PER_ENTRY = 400


class Size(NamedTuple):
    """At least how many values a table has, and how many bits a count."""

    values: int = 1
    bits: float = 0


class Postponed(Exception):
    """A long step was paid for and not taken, so that any later one that must be refused is refused first."""

    def __init__(self, size: Size) -> None:
        self.size = size


class Work:
    def __init__(self, budget: float = MAX_WORK) -> None:
        self.left = budget
        self.postpone_below = -inf

    def begin(self, values: int = 1, bits: float = 0) -> None:
        """Called between paying for a step that may be long and taking it, with the size of what it will make."""
        if self.left < self.postpone_below:
            raise Postponed(Size(values, bits))

    def spend(self, units: float) -> None:
        self.left -= units
        if self.left < 0:
            raise _too_much("more work than the limit allows")

    def table(self, outcomes: int, bits: float, times: float = 1, copies: float = 4) -> None:
        """Pay for a table of `outcomes` counts, each of about `bits` bits, of which `copies` are held at once."""
        if outcomes > MAX_OUTCOMES:
            raise _too_much(f"a table of more than the limit of {MAX_OUTCOMES:,} totals")
        if outcomes * bits * copies > MAX_MEMORY_BITS:
            raise _too_much(f"more than the limit of {MAX_MEMORY_BITS / 8e9} GB of memory")
        self.spend(times * outcomes * (_PER_ENTRY + _PER_BIT * bits))

    def pairs(self, pairs: int, bits: float, *, fractions: bool = False) -> None:
        """Pay for multiplying `pairs` pairs of counts one by one."""
        self.spend(pairs * ((15_000 if fractions else 1_500) + bits + bits * bits / 3_000))

    def every_pair(self, left: Size, right: Size, *, fractions: bool) -> None:
        """Pay for an operator that takes each value of one table with each of another."""
        if min(left.values, right.values) > 1:
            self.table(left.values * right.values // 4, left.bits + right.bits)  # about a quarter of products differ
            self.pairs(left.values * right.values, left.bits + right.bits, fractions=fractions)
        else:
            self.pairs(left.values * right.values, min(left.bits, right.bits), fractions=fractions)

    def in_order(self, left: Size, right: Size) -> None:
        """Pay for one pass up the values of two tables."""
        self.pairs(2 * min(left.values, right.values), left.bits + right.bits)
        self.table(max(left.values, right.values), left.bits + right.bits)

    def ranking(self, values: int, different: int) -> None:
        """Pay for cutting a die with so many values at each different value in its pool."""
        self.spend(values * different * 4_000)

    def product(self, outcomes: int, bits: float, shorter: int) -> int:
        """Pay for multiplying two tables into one this large. Gives how many pieces the longer must be cut into."""
        pieces = 1 + int(outcomes * bits * PRODUCT_COPIES / (MAX_MEMORY_BITS * 0.75))  # the tables take the rest
        self.table(outcomes, bits, times=ceil(pieces * shorter / (outcomes - shorter + 1)))
        return pieces


def _too_much(what: str) -> LimitError:
    return LimitError(f"The exact odds would take {what}. Use fewer or smaller dice, or roll it many times.")
