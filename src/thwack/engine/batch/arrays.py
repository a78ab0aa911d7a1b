"""Work on whole arrays of worlds: finding equal ones by a code, and laying the ends of paths side by side."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from thwack.engine.batch.column import LARGEST, Array, Column
from thwack.engine.batch.paths import Paths
from thwack.errors import LimitError


class Numbering:
    """The numbers that vary are the digits of the code, each with a base as large as its range."""

    def __init__(self, rows: Sequence[Sequence[Any]]) -> None:
        self._lows, self.size = list(rows[0]), 1
        self._digits: list[tuple[int, int, int]] = []
        """The place of each in a row, its lowest value, and what 1 more adds to the code."""
        for place, digit in enumerate(zip(*rows, strict=True)):
            if Column not in map(type, digit) and digit.count(digit[0]) == len(digit):
                continue
            low = self._lows[place] = int(min([one.low if type(one) is Column else one for one in digit]))
            self._digits.append((place, low, self.size))
            self.size *= max([one.high if type(one) is Column else one for one in digit]) - low + 1
        if max(map(abs, self._lows), default=0) > LARGEST:
            raise LimitError("A number in this attack could pass 2^62, the limit for odds and simulation.")
        if self.size > LARGEST:
            raise LimitError(
                "This attack changes too many numbers at once for exact odds. Leave out some effects, or simulate it."
            )

    def code(self, numbers: Sequence[Any], make_room: Any) -> tuple[int, Any]:
        """The axes that the code spans, and the code: an array, or an int if it spans none."""
        code, terms = 0, []
        for place, low, stride in self._digits:
            if type(number := numbers[place]) is Column:
                terms.append((number.array().size, stride, place, number))
            code += (-low if type(number) is Column else number - low) * stride
        # NumPy's sums wrap round, so one that passes its limit on the way still ends right.
        axes, code = 0, (code + 2**63) % 2**64 - 2**63
        for _, stride, _, number in sorted(terms):  # Smallest first, so that few additions are on the full array.
            digit = number.array() * stride if stride > 1 else number.array()
            if axes and axes != number.axes:
                make_room(code, digit)
            axes, code = axes | number.axes, code + digit
        return axes, code

    def distinct(self, codes: Array) -> tuple[Array, Array]:
        """The combinations among these codes, a row for each number, and which of them each code is."""
        if self.size > 64 * len(codes) + 20_000:
            found, which = np.unique(codes, return_inverse=True)
        else:
            seen = np.zeros(self.size, dtype=bool)
            seen[codes] = True
            (found,) = seen.nonzero()
            places = np.empty(self.size, dtype=np.intp)
            places[found] = np.arange(len(found))
            which = places.take(codes)
        numbers = np.array(self._lows, dtype=np.int64).reshape(-1, 1).repeat(len(found), axis=1)
        for place, _, stride in reversed(self._digits):
            numbers[place] += (digit := found // stride)
            found = found - digit * stride
        return numbers, which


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
