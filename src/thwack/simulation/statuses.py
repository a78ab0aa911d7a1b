"""What the turn and the rules read of creatures in many fights at once."""

from collections.abc import Callable, Sequence
from functools import cached_property, reduce
from operator import or_
from typing import TYPE_CHECKING, Any

import numpy as np

from thwack.engine.batch.column import Array
from thwack.engine.batch.states import ABSENT
from thwack.engine.rules.table import Identity, Sign, is_sustained
from thwack.engine.turn.status import Status, Test, WhichEffects
from thwack.simulation.fights import SIGNS, Kind

if TYPE_CHECKING:
    from thwack.simulation.scene import Batch

Places = int | Array
"""A creature's place in each of some fights, or one for all."""


class Copies(Status):
    """One creature of some kind in each of some fights."""

    has_foe = is_actor = True  # A fight with no foe standing is over.

    def __init__(
        self, batch: "Batch", kind: Kind, places: Places, fights: Array, *, has_turn: bool = False, rounds: Any = None
    ) -> None:
        self.batch, self.kind, self.places, self.fights = batch, kind, places, fights
        self.has_turn, self._rounds = has_turn, rounds

    @cached_property
    def cells(self) -> Array:
        cells: Array = self.fights + self.places * self.batch.count
        return cells

    def only(self, rows: Array) -> "Copies":
        return Copies(self.batch, self.kind, take(self.places, rows), self.fights.take(rows))

    def __getattr__(self, name: str) -> Any:
        if name not in SIGNS:
            raise AttributeError(name)
        return self.batch.sign(name).ravel().take(self.cells)

    @property
    def identity(self) -> Any:
        return self.places

    @property
    def round(self) -> Any:
        return self._rounds + self.batch.plan.battle.first_round

    def used(self, key: str) -> Any:
        slot = self.kind.layout.used.get(key)
        return 0 if slot is None else self.kind.read(slot, self.cells)

    def bears(self, which: WhichEffects, source: Identity | None = None) -> Any:
        kind = self.kind
        slots = [
            slots.source for slots in kind.layout.effects if kind.sources.get(slots.source) and which(slots.effect)
        ]
        if source is None:
            return _any(kind.read(slot, self.cells) != ABSENT for slot in slots)
        return _any(kind.read(slot, self.cells) == source for slot in slots)

    def group(self, name: str, *, by_name: bool = False) -> "Group":
        plan = self.batch.plan
        side = plan.side_of[self.kind.first]
        members = plan.battle.foes(side) if name == "foes" else plan.battle.sides[side].members
        places = plan.legendary if name == "legendary" else list(members)
        return Group(self, sorted(places, key=lambda place: plan.creatures[place].name) if by_name else places)

    def count(self, group: str, sign: Sign) -> Any:
        counted = getattr(self.group(group), sign).sum(axis=0, dtype=np.uint8).astype(np.int64)
        return counted if group == "foes" else counted - getattr(self, sign)

    def any_of(self, group: str, test: Test) -> Any:
        return test(self.group(group)).any(axis=0)

    def bearers(self, which: WhichEffects, *, as_source: bool) -> dict[int, Any]:
        """For each place that may have such an effect, whether it has, from anyone or from this creature."""
        found: dict[int, Any] = {}
        for kind, slot in self.batch.effect_slots(which):
            if as_source and kind.sources[slot].isdisjoint(self.kind.places):
                continue
            for place in kind.places:
                source = kind.read(slot, self.fights + place * self.batch.count)
                found[place] = found.get(place, False) | (source == self.places if as_source else source != ABSENT)
        return found

    def ask(self, question: Callable[..., Any], *args: Any) -> Any:
        """As it was when the battle began."""
        return question(self.batch.plan.creatures[self.kind.first], *args)

    def says(self, word: str, used: Any, other: Status | None) -> Any:
        own = self.batch.plan.creatures[self.kind.first]
        if not isinstance(other, Group):
            return own.meets(word, used, None)
        return other._each(lambda one: bool(own.meets(word, used, self.batch.plan.creatures[int(one.places)])))

    @property
    def this_turn(self) -> Any:
        return self.places + 2

    def holds_up(self, which: WhichEffects) -> Any:
        return _any(self.bearers(which, as_source=True).values())

    @property
    def sustaining(self) -> Any:
        return _any(self.bearers(is_sustained, as_source=True).values())


class Group(Status):
    """Several creatures in each of some fights. Each part has a row for each creature."""

    def __init__(self, actor: Copies, places: Sequence[int]) -> None:
        self._actor, self.places = actor, places

    def __getattr__(self, name: str) -> Any:
        if name not in SIGNS:
            raise AttributeError(name)
        sign, fights = self._actor.batch.sign(name), self._actor.fights
        vars(self)[name] = rows = np.empty((len(self.places), len(fights)), dtype=sign.dtype)
        for row, place in zip(rows, self.places, strict=True):
            sign[place].take(fights, out=row, mode="clip")
        return rows

    @property
    def is_actor(self) -> Any:
        return np.array(self.places)[:, None] == self._actor.places

    def bears(self, which: WhichEffects, source: Identity | None = None) -> Any:
        return self._each(lambda one: one.bears(which, source))

    @property
    def chooser(self) -> Status:
        return self._actor

    def ask(self, question: Callable[..., Any], *args: Any) -> Any:
        return self._each(lambda one: one.ask(question, *args))

    def _each(self, read: Callable[[Copies], Any]) -> Array:
        batch, fights = self._actor.batch, self._actor.fights
        each = (read(Copies(batch, batch.kinds[batch.plan.kinds[place]], place, fights)) for place in self.places)
        return np.array([np.broadcast_to(flags, len(fights)) for flags in each])


def take(values: Any, rows: Array) -> Any:
    """Those rows of an array, or the one value that stands for all."""
    return values.take(rows) if isinstance(values, np.ndarray) else values


def _any(flags: Any) -> Any:
    return reduce(or_, flags, False)
