"""The tables for simulation: a roll is one random result in each row."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from thwack.engine.batch.column import Array, Column, array_of
from thwack.engine.batch.following import Following, Unfollowed
from thwack.engine.batch.luck import Where, luck, sampler_of
from thwack.engine.batch.paths import ROWS, Option, Path, Paths
from thwack.engine.batch.stages import End, sort_ends
from thwack.engine.rules.house import House
from thwack.engine.rules.rolls import RollRequest
from thwack.engine.rules.table import Table
from thwack.errors import RuleError

MOST_TELLING = 20


class Sampled(Paths):
    """Each row has a key of its own for the turn."""

    def __init__(
        self, house: House, following: Following, keys: Array, where: Where, *, keep_books: bool = False
    ) -> None:
        super().__init__(house, following, len(keys), keep_books=keep_books, room=max(len(keys), 2_000_000))
        self._keys, self._where = keys, where
        self._results: list[Column] = []

    def __exit__(self, *error: object) -> None:
        super().__exit__(*error)
        self._results.clear()
        self.around = Table.around  # It holds columns too.

    def telling_rows(self, *numbers: Array) -> Array:
        """A few rows that between them span each roll's results, and each of these numbers, ends included."""
        rows = [np.linspace(0, self.rows - 1, MOST_TELLING, dtype=np.intp)]
        for values in (*(result.array() for result in self._results), *numbers):
            firsts = np.unique(values, return_index=True)[1]
            rows.append(firsts[np.linspace(0, len(firsts) - 1, MOST_TELLING, dtype=np.intp)])
        return np.unique(np.concatenate(rows))

    def run(self, rule: Callable[[], Sequence[Any]]) -> Array:
        """The numbers that `rule` returns, as a matrix with a row for each and a column for each key."""
        ends = [(list(numbers), path) for numbers, path in self.explore(rule)]
        matrix = np.empty((len(ends[0][0]), self.rows), dtype=np.int64)
        for row, number in zip(matrix, self.gather(ends), strict=True):
            row[:] = array_of(number)
        return matrix

    def roll_options(self, name: str, dice: RollRequest[Any]) -> list[Option]:
        path, counted = self.path, self.within + name
        key = (counted, path.rolled.count(counted), dice)
        if key not in self.memo:
            sampler, text = sampler_of(dice), self._where.roll_text(name, self.within, key[1], dice)
            bits = Column(self, ROWS, 0, 1, False, (luck, self._keys, text))
            places = Column(self, ROWS, 0, 1, False, (sampler.places, bits, None))
            columns = [
                Column(self, ROWS, low, high, part.dtype == bool, (np.ndarray.take, part, places))
                if low < high
                else part[0].item()
                for part, (low, high) in zip(sampler.parts, sampler.bounds, strict=True)
            ]
            self._results += (column for column in columns if type(column) is Column)
            self.memo[key] = sampler.pack(columns) if sampler.pack else columns[0]
        return [(self.memo[key], Path(path.masks, rolled=(*path.rolled, counted)))]

    def stage_options(self, rule: Callable[..., Any], args: tuple[Any, ...], kwargs: dict[str, Any]) -> list[Option]:
        groups, options = sort_ends(self, args, self.explore(lambda: rule(self, *args, **kwargs)))
        for shape, group in groups:
            # A later roll of the same name is told apart by how many came before it, so that must agree.
            by_rolls: dict[tuple[str, ...], list[End]] = {}
            for end in group:
                by_rolls.setdefault(end[1].rolled, []).append(end)
            for rolled, ends in by_rolls.items():
                masks = ends[0][1].masks
                if len(ends) > 1:
                    masks = ((ROWS, np.logical_or.reduce([path.masks[0][1] for _, path in ends])),)
                options.append((shape.filled(self.gather(ends)), Path(masks, rolled=rolled)))
        return options

    def gather(self, ends: list[End]) -> list[Any]:
        """Each number that the paths return, taken in every row from the path which that row took."""
        if len(ends) == 1:
            return ends[0][0]
        rows = [path.masks[0][1].nonzero()[0] for _, path in ends]
        order = sorted(range(len(ends)), key=lambda end: -len(rows[end]))
        gathered = []
        for numbers in zip(*(numbers for numbers, _ in ends), strict=True):
            commonest = numbers[order[0]]
            others = [end for end in order if not is_same(numbers[end], commonest)]
            if not others:
                gathered.append(commonest)
                continue
            values = np.empty(self.rows, dtype=np.int64)
            values[:] = array_of(commonest)
            for end in others:
                number = numbers[end]
                values[rows[end]] = number.array()[rows[end]] if type(number) is Column else number
            low = min(number.low if type(number) is Column else number for number in numbers)
            high = max(number.high if type(number) is Column else number for number in numbers)
            gathered.append(self.column(values, int(low), int(high)))
        return gathered


def is_same(a: Any, b: Any) -> bool:
    return a is b or (type(a) is not Column and type(b) is not Column and a == b)


class OneByOne(Table[House]):
    """The same results as `Sampled`, with plain numbers, a row at a time. For a few rows this is quicker."""

    def __init__(
        self, house: House, following: Following, keys: Array, where: Where, *, keep_books: bool = False
    ) -> None:
        self.house, self._following, self._keys, self._where = house, following, keys, where
        self.keep_books, self._within, self.system = keep_books, "", following.system
        self._results: dict[tuple[str, int, RollRequest[Any]], list[Any]] = {}

    def as_rules_need(self, value: Any) -> Any:
        return value

    def turn_to(self, row: int) -> None:
        self.row = row
        self._rolled: list[str] = []

    def _roll(self, name: str, dice: RollRequest[Any]) -> Any:
        counted = self._within + name
        key = (counted, self._rolled.count(counted), dice)
        if (results := self._results.get(key)) is None:
            text = self._where.roll_text(name, self._within, key[1], dice)
            results = self._results[key] = sampler_of(dice).results(luck(self._keys, text))
        self._rolled.append(counted)
        return results[self.row]

    def _bookkeeping(self, rule: Callable[..., Any], args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
        if not (self.keep_books or rule.__qualname__ in self._following.needed):
            return Unfollowed(rule.__qualname__, self._following)
        outer, self._within = self._within, rule.__qualname__
        try:
            return rule(self, *args, **kwargs)
        finally:
            self._within = outer


class Disagreement(RuleError):
    """A rule that gives one result in play and another in a batch. It is then played one world at a time."""
