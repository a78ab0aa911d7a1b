"""Work on whole arrays of worlds: finding equal ones by a code, and laying the ends of paths side by side."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from thwack.engine.batch.column import LARGEST, Array, Column
from thwack.engine.batch.paths import Paths
from thwack.errors import LimitError


class Numbering:
    """The numbers are the digits of the code, each with a base as large as its range."""

    def __init__(self, rows: Sequence[Sequence[Any]]) -> None:
        self.lows, self.spans = [], []
        for digit in zip(*rows, strict=True):
            low = min([number.low if type(number) is Column else number for number in digit])
            high = max([number.high if type(number) is Column else number for number in digit])
            if low < -LARGEST or high > LARGEST:
                raise LimitError("A number in this attack could pass 2^62, the limit for odds and simulation.")
            self.lows.append(int(low))
            self.spans.append(high - low + 1)
        self.size = math.prod(self.spans)
        if self.size > LARGEST:
            raise LimitError(
                "This attack changes too many numbers at once for exact odds. Leave out some effects, or simulate it."
            )

    def code(self, numbers: Sequence[Any], make_room: Any) -> tuple[int, Any]:
        """The axes that the code spans, and the code: an array, or an int if it spans none."""
        code, stride = 0, 1
        terms: list[tuple[int, int, Column, int]] = []
        for number, low, span in zip(numbers, self.lows, self.spans, strict=True):
            if type(number) is Column:
                terms.append((number.array().size, len(terms), number, stride))
            code += (-low if type(number) is Column else number - low) * stride
            stride *= span
        # NumPy's sums wrap round, so one that passes its limit on the way still ends right.
        axes, code = 0, (code + 2**63) % 2**64 - 2**63
        for _, _, number, stride in sorted(terms):  # Smallest first, so that few additions are on the full array.
            digit = number.array() * stride if stride > 1 else number.array()
            if axes and axes != number.axes:
                make_room(code, digit)
            axes, code = axes | number.axes, code + digit
        return axes, code

    def distinct(self, codes: Array) -> tuple[Array, Array]:
        """The combinations among these codes, a row for each digit, and which of them each code is."""
        if self.size > 64 * len(codes) + 20_000:
            found, which = np.unique(codes, return_inverse=True)
        else:
            seen = np.zeros(self.size, dtype=bool)
            seen[codes] = True
            (found,) = seen.nonzero()
            places = np.empty(self.size, dtype=np.intp)
            places[found] = np.arange(len(found))
            which = places.take(codes)
        digits = np.empty((len(self.spans), len(found)), dtype=np.int64)
        for row, (low, span) in enumerate(zip(self.lows, self.spans, strict=True)):
            if span == 1:
                digits[row] = low
            else:
                rest = found // span
                digits[row], found = found - rest * span + low, rest
        return digits, which


def side_by_side(table: Paths, blocks: Sequence[Sequence[Any]], *types: type) -> list[Array]:
    """Each block is an array of chances, then values that broadcast to it. One matrix is made for each."""
    rows = table.rows
    widths = [block[0].size // block[0].shape[-1] for block in blocks]
    table.check_room(sum(widths) * rows // 2)
    matrices = []
    for part, kind in enumerate(types):
        matrix: Array = np.empty((rows, sum(widths)), dtype=kind)
        left = 0
        for block, width in zip(blocks, widths, strict=True):
            matrix.T[left : left + width].reshape(*block[0].shape[:-1], rows)[...] = block[part]
            left += width
        matrices.append(matrix)
    return matrices


def spans(starts: Array, lengths: Array) -> Array:
    """Every index in each of some ranges, one range after another."""
    offsets: Array = (starts - lengths.cumsum() + lengths).repeat(lengths)
    offsets += np.arange(len(offsets))
    return offsets


def added_up(codes: Array, chances: Array) -> tuple[Array, Array]:
    """Each distinct code, from the lowest, and the sum of its chances."""
    if len(codes) and np.ptp(codes) < 8 * len(codes) + 20_000:
        sums = np.bincount(codes - (lowest := codes.min()), chances)
        (found,) = sums.nonzero()
        return found + lowest, sums[found]
    found, which = np.unique(codes, return_inverse=True)
    return found, np.bincount(which, chances).astype(float, copy=False)
