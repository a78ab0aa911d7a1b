"""The creatures of many fights, held as arrays."""

from collections.abc import Callable, Iterable
from typing import Any

import numpy as np

from thwack.engine import Creature, is_false
from thwack.engine.batch.column import Array, Column
from thwack.engine.batch.states import ABSENT, Layout
from thwack.engine.rules.table import NOBODY
from thwack.simulation.battle import BattlePlan

SIGNS: dict[str, tuple[type, Callable[[Creature], Any]]] = {
    "standing": (bool, lambda creature: is_false(creature.out)),
    "able": (bool, lambda creature: creature.common.can_act),
    "alive": (bool, lambda creature: is_false(creature.is_dead)),
    "left": (np.int64, lambda creature: creature.common.health()[0]),
    "full": (np.int64, lambda creature: creature.common.health()[1]),
    "hurt_at": (np.int64, lambda creature: creature.common.health()[2]),
}
"""What the turn reads of any creature, whatever its kind."""


class Kind:
    """Creatures that are alike, in every fight. A slot that has never changed is a plain number, and costs nothing."""

    def __init__(self, plan: BattlePlan, first: int, fights: int) -> None:
        self.first, self._fights = first, fights
        self.places = [place for place, kind in enumerate(plan.kinds) if kind == first]
        places = {creature.name: place for place, creature in enumerate(plan.creatures)}
        sample = plan.samples[first]
        effects = {name: active.with_sources(places) for name, active in sample.active_effects.items()}
        self.sample = sample.but(active_effects=effects)
        self.layout = Layout(self.sample, plan.following)
        self.lows: list[int] = []
        self.highs: list[int] = []
        self._arrays: dict[int, Array] = {}
        self.sources: dict[int, set[int]] = {
            slots.source: {self.layout.start[slots.source]} for slots in self.layout.effects
        }
        """For each effect's `source` slot, the places that may have put it on."""
        self.take_new_slots()

    def take_new_slots(self) -> None:
        new = self.layout.start[len(self.lows) :]
        self.lows += new
        self.highs += new
        for slots in self.layout.effects:
            self.sources.setdefault(slots.source, set())

    def read(self, slot: int, cells: Array) -> Any:
        if slot >= len(self.lows) or self.lows[slot] == self.highs[slot]:
            return self.layout.start[slot]
        return self._arrays[slot].take(cells)

    def columns(self, table: Any, cells: Array) -> list[Any]:
        """Each slot in these cells, to be fetched only if a rule reads it."""
        return [
            Column(table, 1, low, high, flag, (np.ndarray.take, self._arrays[slot], cells))
            if low < high
            else (bool(low) if flag else low)
            for slot, (flag, low, high) in enumerate(zip(self.layout.flags, self.lows, self.highs, strict=False))
        ]

    def write(self, slot: int, cells: Array, values: Any, low: int, high: int) -> None:
        """`low` and `high` bound the values, and need not be tight."""
        if slot >= len(self.lows):
            self.take_new_slots()
        if low < self.lows[slot] or high > self.highs[slot]:
            low, high = (int(values.min()), int(values.max())) if low < high else (low, high)
            self.lows[slot], self.highs[slot] = min(low, self.lows[slot]), max(high, self.highs[slot])
        if slot in self.sources and high > ABSENT:
            self.sources[slot].update(range(max(low, NOBODY), high + 1))
        if self.lows[slot] < self.highs[slot]:
            if slot not in self._arrays:
                self._arrays[slot] = self._filled(slot)
            self._arrays[slot][cells] = values

    def _filled(self, slot: int) -> Array:
        # Cells are numbered across all creatures. Memory that is never touched is never really taken.
        array: Array = np.empty((self.places[-1] + 1, self._fights), bool if self.layout.flags[slot] else np.int64)
        array[self.places] = self.layout.start[slot]
        return array.ravel()


class Fights:
    """A creature's cell in a fight is its place × the number of fights + the fight's."""

    def __init__(self, plan: BattlePlan, count: int) -> None:
        self.plan, self.count, self.size = plan, count, len(plan.kinds)
        self.kinds = {first: Kind(plan, first, count) for first in plan.samples}
        self.kind_at = np.array(plan.kinds, dtype=np.uint8)
        self.signs: dict[str, Array] = {}
        """Those of SIGNS that are kept up to date, each with a row for each creature. One is added when first read."""
        self.over = np.zeros(count, dtype=bool)
        self.endings = 0
        """How many times some fights have ended, so that a scene knows when to drop them."""
        self.runs = 0
        self.dealt, self.taken = np.zeros((2, self.size), dtype=np.int64)
        self.times_used: dict[str, Array] = {}
        """For each thing with `uses` or `recharge`, by creature."""

    def sides_standing(self, fights: Array) -> Array:
        standing = self.signs["standing"].take(fights, axis=1)
        return np.array(
            [standing[side.members.start : side.members.stop].any(axis=0) for side in self.plan.battle.sides]
        )

    def end_those_won(self, fights: Array) -> None:
        ended = fights[self.sides_standing(fights).sum(axis=0) <= 1]
        if len(ended):
            self.over[ended] = True
            self.endings += 1

    def effect_slots(self, which: Callable[[Any], bool]) -> Iterable[tuple[Kind, int]]:
        """The `source` slot of each such effect that some kind has had."""
        for kind in self.kinds.values():
            for effect, _, source in kind.layout.effects:
                if kind.sources.get(source) and which(effect):
                    yield kind, source
