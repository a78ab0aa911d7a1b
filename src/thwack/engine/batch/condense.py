"""Merging the rolls that do the same thing to every row, before they are spread across the rows.

Two blows of 3 and 5 leave hit points where blows of 4 and 4 do. That shows once `hp - first - second` is
rewritten as `hp - (first + second)`: the dice then meet the rows only through a few numbers, and worlds that
agree on those numbers are one world.
"""

from typing import Any

import numpy as np

from thwack.engine.batch.arrays import Numbering
from thwack.engine.batch.column import ADD, SUBTRACT, Array, Column
from thwack.engine.batch.paths import ROWS, Paths
from thwack.engine.rules.table import higher

FEWEST_TO_CONDENSE = 300
"""Ways that the dice fall, if they have the same chances in every row. If not, it takes many rows to pay."""
FEWEST_WORLDS = 20_000


def condense(table: Paths, values: list[Any], weight: Array) -> tuple[list[Any], Array]:
    """The same values over fewer worlds, and those worlds' chances, if that is likely to be worth the work."""
    ways = weight.size // weight.shape[-1]
    if table.rows == 1 or ways == 1 or (ways < FEWEST_TO_CONDENSE and ways * table.rows < FEWEST_WORLDS):
        return values, weight
    regrouped = [_regrouped(value) for value in values]
    of_dice: dict[int, Column] = {}
    for value in regrouped:
        _find_dice(value, of_dice)
    by_way = weight.reshape(ways, -1)
    if not of_dice:
        return regrouped, by_way.sum(axis=0)
    numbering = Numbering([list(of_dice.values())])
    _, code = numbering.code(list(of_dice.values()), table.make_room)
    distinct, which = numbering.distinct(np.broadcast_to(code, (*weight.shape[:-1], 1)).ravel())
    if 4 * distinct.shape[1] > 3 * ways:
        return values, weight
    merged = {
        key: Column(table, 2, old.low, old.high, old.flag, (row != 0 if old.flag else row).reshape(-1, 1))
        for (key, old), row in zip(of_dice.items(), distinct, strict=True)
    }
    places = which[:, None] * by_way.shape[1] + np.arange(by_way.shape[1])
    chances = np.bincount(places.ravel(), by_way.ravel()).reshape(-1, by_way.shape[1])
    return [_rebuilt(value, merged) for value in regrouped], chances


def _on_rows(value: Any) -> bool:
    return type(value) is Column and bool(value.axes & ROWS)


def as_shift(value: Any) -> tuple[Any, Any]:
    """It as a part that depends on the rows, plus a part that does not."""
    if _on_rows(value) and value.recipe:
        function, a, b = value.recipe
        if function is ADD and not _on_rows(a):
            a, b = b, a
        if function in (ADD, SUBTRACT) and not _on_rows(b):
            base, shift = as_shift(a)
            return base, shift + b if function is ADD else shift - b
    return value, 0


def _as_limit(flag: Any) -> tuple[Any, Any] | None:
    """It as `base <= limit`, where only the base depends on the rows."""
    if not _on_rows(flag) or not flag.recipe:
        return None
    function, a, b = flag.recipe
    if function in (np.less, np.less_equal) and not _on_rows(b):
        base, shift = as_shift(a)
        return base, b - shift - (function is np.less)
    if function is np.logical_or and (first := _as_limit(a)) and (second := _as_limit(b)) and first[0] is second[0]:
        return first[0], higher(first[1], second[1])
    return None


def _regrouped(value: Any) -> Any:
    if limit := _as_limit(value):
        return limit[0] <= limit[1]
    base, shift = as_shift(value)
    return base + shift if base is not value else value


def _find_dice(value: Any, found: dict[int, Column]) -> None:
    """Collect the largest parts of a value that depend on the dice alone."""
    if type(value) is Column and value.axes != ROWS:
        if not _on_rows(value):
            found[id(value)] = value
        else:
            _find_dice(value.recipe[1], found)
            _find_dice(value.recipe[2], found)


def _rebuilt(value: Any, merged: dict[int, Column]) -> Any:
    if type(value) is not Column or value.axes == ROWS:
        return value
    if id(value) not in merged:
        function, a, b = value.recipe
        recipe = (function, _rebuilt(a, merged), _rebuilt(b, merged))
        merged[id(value)] = Column(value.context, ROWS | 2, value.low, value.high, value.flag, recipe)
    return merged[id(value)]
