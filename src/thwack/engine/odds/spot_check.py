"""Checking that a system's rules give the same in a batch as in play, before its odds are trusted."""

from collections import Counter
from collections.abc import Callable
from typing import Any

import numpy as np

from thwack.engine.batch.column import Array, array_of
from thwack.engine.batch.outcomes import Depth, outcomes_of
from thwack.engine.batch.paths import Option, Paths
from thwack.engine.batch.rule_needs import SkippedBookkeeping, StartOver, Unrepeatable
from thwack.engine.odds.phases import End
from thwack.engine.odds.similar_duels import SimilarDuels
from thwack.engine.rules.rolls import RollRequest
from thwack.engine.rules.table import UNREPEATABLE, is_false

WORLDS = 120


class _SomeWorlds(Paths):
    """Each row is one world. In a table of one row, every number is plain."""

    def __init__(self, similar: SimilarDuels, worlds: Array, places: dict[object, Array]) -> None:
        super().__init__(similar.duel.house, similar.rule_needs, len(worlds))
        self._worlds, self._places, self._random = worlds, places, np.random.default_rng(0)

    def roll_options(self, name: str, dice: RollRequest[Any]) -> list[Option]:
        parts, chances, _, pack = outcomes_of(dice, Depth())
        key = (self.within + name, Counter(self.path.rolled)[self.within + name], dice)
        if key not in self._places:
            # Half are as the dice fall. The rest run evenly from end to end, so that rare results are met too.
            usual = self._random.choice(len(chances), WORLDS // 2, p=chances / chances.sum())
            even = np.linspace(0, len(chances) - 1, WORLDS // 2).round().astype(np.intp)
            self._places[key] = self._random.permutation(np.concatenate([usual, even]))
        if key not in self.memo:
            columns = [self.column(part.take(self._places[key].take(self._worlds))) for part in parts]
            self.memo[key] = pack(columns) if pack else columns[0]
        return [(self.memo[key], self.path._replace(rolled=(*self.path.rolled, key[0])))]

    def _stage(self, rule: Callable[..., Any], args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
        return rule(self, *args, **kwargs)


def spot_check(similar: SimilarDuels, states: Array, run: Callable[[Any, Any], End]) -> None:
    """Play a phase in some worlds at once, and in each of them again with plain numbers."""
    states = states.take(np.linspace(0, states.shape[1] - 1, WORLDS).round().astype(np.intp), axis=1)
    places: dict[object, Array] = {}

    def played(worlds: Array) -> Array:
        results = np.zeros((3 + len(states), len(worlds)), dtype=np.int64)
        with _SomeWorlds(similar, worlds, places) as table:
            columns = similar.columns(table, states.take(worlds, axis=1))
            for numbers, path in table.explore(lambda: _as_numbers(run(table, columns), len(states))):
                for row, number in zip(results, numbers, strict=True):
                    if isinstance(number, SkippedBookkeeping):  # NumPy would swallow the signal to start over.
                        number.is_needed()
                    np.copyto(row, array_of(number), where=path.masks[0][1] if path.masks else True)
        return results

    together = played(np.arange(WORLDS))
    for world in range(WORLDS):
        if not np.array_equal(alone := played(np.array([world])), together[:, world : world + 1]):
            if not all(np.array_equal(alone, played(np.array([world]))) for _ in range(8)):
                raise Unrepeatable(UNREPEATABLE)
            similar.rule_needs.one_world_at_a_time = True
            raise StartOver


def _as_numbers(end: End, height: int) -> list[Any]:
    """A target that is out has no state worth comparing. A slot found on the way is checked next time."""
    standing = is_false(end.out)
    damage, events = end.report or (0, {})
    happened = sum(event * 2 ** (place % 40) for place, event in enumerate(events.values()))
    return [standing, damage, happened, *(number * standing for number in (end.numbers or [0] * height)[:height])]
