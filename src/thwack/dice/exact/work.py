"""The budget for one odds query. Each step is paid for before it is taken."""

from thwack.errors import LimitError

MAX_OUTCOMES = 2_000_000
MAX_TABLE_BITS = 3_200_000_000  # 400 MB
MAX_WORK = 20_000_000_000  # a unit is about a nanosecond, but is counted and never timed

_PER_BIT = 3
_PER_ENTRY = 400


class Work:
    def __init__(self, budget: float = MAX_WORK) -> None:
        self.left = budget

    def spend(self, units: float) -> None:
        self.left -= units
        if self.left < 0:
            raise _too_much("more work than the limit allows")

    def table(self, outcomes: int, bits: float, times: float = 1) -> None:
        """Pay for working out a table of `outcomes` counts, each of about `bits` bits."""
        if outcomes > MAX_OUTCOMES:
            raise _too_much(f"a table of more than the limit of {MAX_OUTCOMES:,} totals")
        if outcomes * bits > MAX_TABLE_BITS:
            raise _too_much(f"a table larger than the limit of {MAX_TABLE_BITS // 8_000_000} MB")
        self.spend(times * outcomes * (_PER_ENTRY + _PER_BIT * bits))

    def pairs(self, pairs: int, bits: float, *, fractions: bool = False) -> None:
        """Pay for multiplying `pairs` pairs of counts one by one."""
        self.spend(pairs * ((15_000 if fractions else 1_500) + bits + bits * bits / 3_000))

    def keeping(self, faces: int, spread: int, kept: int, bits: float) -> None:
        """Pay for the sum of the best `kept` dice, whose `faces` values differ by up to `spread`."""
        self.table(kept * spread + 1, bits)
        self.spend(faces * kept * (3_000 + 2 * bits))
        self.spend(faces * (kept - 1) * spread * (20 + bits * min(kept, 40) / 40))


def _too_much(what: str) -> LimitError:
    return LimitError(f"The exact odds would take {what}. Use fewer or smaller dice, or roll it many times.")
