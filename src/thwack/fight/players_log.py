"""A fight's log, retold for players.

It has its own numbers, because an action that nobody at the table could notice leaves no entry and no gap.
"""

from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from typing import Any

from thwack.fight.entries import Entry
from thwack.fight.retelling import Retelling
from thwack.fight.state import FightState, slot_of
from thwack.fight.store import Store
from thwack.fight.views import Span, View

COUNT_SLOT = "players_log"


class PlayersLog:
    """A creature is hidden or unseen throughout it if it is so now, or was when it left."""

    def __init__(self, state: FightState, store: Store) -> None:
        self._state, self._store = state, store

    @cached_property
    def total(self) -> int:
        """How many entries it has. Each action stores the count, so that a long log need not be read through."""
        counted = self._store.get(COUNT_SLOT)
        return counted["told"] if counted and counted["of"] == self._store.done else self._count()

    @property
    def undone(self) -> int:
        """How many of its entries the game master has just taken back."""
        counted = self._store.undone and self._store.change(self._store.done + self._store.undone, COUNT_SLOT)
        return max(counted[1]["told"] - self.total, 0) if counted else 0

    def count_in(self, entry: Entry) -> None:
        """Store the count with the entry that was just logged."""
        counted = self._store.get(COUNT_SLOT)
        if counted and counted["of"] == entry.number - 1 and not self._rewrites_the_past(entry):
            told = counted["told"] + len(Retelling(self._state, self._store, entry, only_to_count=True).entries())
        else:
            told = self._count()
        self._store.amend(COUNT_SLOT, {"told": told, "of": entry.number})

    def view(self, span: Span) -> View:
        first, end = span.ends(self.total)
        latest_first = zip(range(self.total, first - 1, -1), self._latest_first(), strict=False)
        entries = [replace(told, number=number) for number, told in latest_first if number <= end]
        return {"revision": self.total, "total": self.total, "entries": [entry.to_dict() for entry in entries[::-1]]}

    def _rewrites_the_past(self, entry: Entry) -> bool:
        def secrecy(packed: Any) -> tuple[object, ...]:
            return packed["joined"], packed["fields"].get("hidden"), packed["fields"].get("side")

        changes = (self._store.change(entry.number, slot_of(name)) for name in self._state.touched)
        has_new_side = self._state.has_changed("players") and self._store.change(entry.number, "players") is not None
        return has_new_side or any(was and secrecy(was) != secrecy(now) for was, now in filter(None, changes))

    def _count(self) -> int:
        return sum(1 for _ in self._latest_first(only_to_count=True))

    def _latest_first(self, *, only_to_count: bool = False) -> Iterator[Entry]:
        for number in range(self._store.done, 0, -1):
            entry = Entry(**self._store.entries(number, number)[0])
            yield from reversed(Retelling(self._state, self._store, entry, only_to_count=only_to_count).entries())
