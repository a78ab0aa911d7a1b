"""Large tables, one count at a time.

FLINT multiplies polynomials by Fourier transform, which takes about twelve times the memory of the result. The
polynomials of a large pool obey a differential equation, which gives each count from a few of those before it.
"""

from collections.abc import Sequence
from typing import Any

from flint import fmpz_poly

# The bits in a table from which this is the quicker way.
LARGE = 20_000_000


class Recurrence:
    """The polynomial f for which `lead * f' = slope * f + drive`. `lead` needs a constant term."""

    def __init__(self, lead: fmpz_poly, slope: fmpz_poly) -> None:
        # Most faces are as likely as their neighbours, so taking differences twice leaves few terms.
        self._factor = min(fmpz_poly([1]), fmpz_poly([1, -2, 1]), key=lambda f: len(_terms(f * lead, f * slope)))
        self._terms = _terms(self._factor * lead, self._factor * slope)
        self._constant = int(lead[0])

    @classmethod
    def of_power(cls, numerator: Sequence[int], denominator: Sequence[int], times: int) -> "Recurrence":
        above, below = fmpz_poly(list(numerator)), fmpz_poly(list(denominator))
        return cls(above * below, (above.derivative() * below - above * below.derivative()) * times)

    @property
    def effort(self) -> float:
        """The work for each count, as a multiple of that for an ordinary table."""
        return (len(self._terms) + 3) / 25

    def counts(self, first: Any, length: int, drive: fmpz_poly | None = None) -> list[Any]:
        """The first `length` coefficients, as the same type of whole number as `first`."""
        driven = None if drive is None else drive * self._factor
        counts = [first]
        for at in range(1, length):
            total: Any = 0 if driven is None else driven[at - 1]
            for back, lead, slope in self._terms:
                if back > at:
                    break
                total += (slope - lead * (at - back)) * counts[-back]
            counts.append(total // (at * self._constant))
        return counts


def _terms(lead: fmpz_poly, slope: fmpz_poly) -> list[tuple[int, int, int]]:
    """How far back each count that matters lies, and its coefficients in the equation."""
    reach = range(1, max(len(lead), len(slope) + 1))
    return [(back, int(lead[back]), int(slope[back - 1])) for back in reach if lead[back] or slope[back - 1]]
