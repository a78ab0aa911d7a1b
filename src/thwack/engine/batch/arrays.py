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
        constant, stride = 0, 1
        terms: list[tuple[int, int, Column, int, int]] = []
        for number, low, span in zip(numbers, self.lows, self.spans, strict=True):
            if type(number) is Column:
                terms.append((number.array().size, len(terms), number, low, stride))
            else:
                constant += (number - low) * stride
            stride *= span
        # Smallest first, so that few of the additions are on the full array.
        axes, code = 0, constant
        for _, _, number, low, stride in sorted(terms):
            digit = number.array() - low if low else number.array()
            if axes and axes != number.axes:
                make_room(code, digit)
            axes, code = axes | number.axes, code + (digit * stride if stride > 1 else digit)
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
        matrix: Array = np.empty((sum(widths), rows), dtype=kind)
        top = 0
        for block, width in zip(blocks, widths, strict=True):
            lines = matrix[top : top + width]
            (lines if block[0].ndim <= 2 else lines.reshape(*block[0].shape[:-1], rows))[...] = block[part]
            top += width
        matrices.append(np.ascontiguousarray(matrix.T))
    return matrices


def spans(starts: Array, lengths: Array) -> Array:
    """Every index in each of some ranges, one range after another."""
    offsets: Array = (starts - lengths.cumsum() + lengths).repeat(lengths)
    offsets += np.arange(len(offsets))
    return offsets
