"""Laying the ends of several paths side by side, as arrays with a line for each row of the batch."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from thwack.engine.batch.column import Array
from thwack.engine.batch.paths import Paths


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
