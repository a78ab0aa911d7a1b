"""A fight at one moment, read from its slots only as far as a command needs."""

from collections.abc import Callable, Container, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from fnmatch import fnmatchcase
from functools import lru_cache
from itertools import takewhile
from typing import Any, NamedTuple

from thwack.display.text import plain
from thwack.engine import Creature, House, System
from thwack.engine.fields.names import fold, fold_case, in_full, which_is_meant
from thwack.engine.rules.creature import MARK, PAID, UNSEEN
from thwack.engine.rules.table import NOBODY
from thwack.engine.turn import rounds
from thwack.engine.turn.features import features_of, is_for_others
from thwack.errors import RepeatedError, RosterError, StaleError, nearest, quoted
from thwack.fight.store import Store
from thwack.fight.stored_records import pack_creature, pack_house, unpack_creature, unpack_house
from thwack.roster import Roster

Score = int | float | None
Names = str | Sequence[str]
"""A name or a list of them. A side's name, or a pattern such as `trooper-*`, stands for its creatures."""


class Turn(NamedTuple):
    """Whose turn it is. Its start has always run."""

    round: int = 1
    name: str | None = None
    acted: bool = False
    """Until it has done something, it gives way if the order changes."""
    attacks: Sequence[str] = ()
    """Those that it has made one at a time, for its action."""


TURN_SLOTS = ("turn", "order", "had_turn", "started", "waiting", "departed", "delayed", "start", "taken_back")


def slot_of(name: object, kind: str = "creature") -> str:
    return f"{kind}:{_as_key(str(name))}"


@lru_cache(maxsize=1024)
def _as_key(name: str) -> str:
    return plain(fold_case(name))


def _bears_what_others_end(creature: Creature) -> bool:
    return creature.bears(lambda effect: effect.lasts == 0 or effect.minds_its_source)


def _has_used_part_of_a_turn(creature: Creature) -> bool:
    once_a_turn = (field for field in creature.stored.values() if field.each_turn)
    has_paid = any(key in PAID.values() or key.startswith(f"{MARK}turn_") for key in creature.used_up)
    return has_paid or any(vars(creature)[one.name] != one.default for one in once_a_turn)


INDEXES: dict[str, Callable[[Creature], object]] = {
    "bearers": _bears_what_others_end,
    "features_for_others": lambda creature: any(features_of(creature, is_for_others)),
    "legendary": lambda creature: creature.common.legendary,
    "mid_turn": _has_used_part_of_a_turn,
}
"""Slots that list the creatures that pass a test, so that a turn need not read everyone to find them."""


@dataclass
class _Order:
    size: int
    order: list[int]
    had_turn: list[int]
    round: int
    place: int = 0


class FightState:
    """Changes gather here, and reach the file only if the whole command succeeds.

    These slots are lists of names:

    - `listed`: everyone, in the order that they joined.
    - `had_turn`: those whose turn has ended this round.
    - `started`: those whose start has run this round, and not yet their end.
    - `waiting`: newcomers whose first turn is in the next round.
    - `departed`: those who have left, but whose places in the order still run their effects' clocks.
    - `delayed`: those whose score is another creature's.
    - `gone`: everyone who has left.
    """

    def __init__(self, system: System, store: Store, before: int | None = None) -> None:
        """As it is now, or as it was just `before` an entry."""
        self.system, self.store, self._before = system, store, before
        self.number = store.done + 1 if before is None else before
        """The number that the command under way will have in the log."""
        self.touched: dict[str, Creature] = {}
        """The creatures that it has changed."""
        self.has_changed_secrecy = False
        """Whether it may have changed what players know of a creature's past."""
        self._slots: dict[str, Any] = {}
        self._changed: set[str] = set()
        self._creatures: dict[str, Creature] = {}
        self._as_read: dict[str, Creature] = {}
        self._lists: dict[str, dict[str, None]] = {}
        self._watched: dict[str, Creature] | None = None
        self._house: House | None = None

    def __getitem__(self, key: str) -> Any:
        if key not in self._slots:
            self._slots[key] = self.store.get(key) if self._before is None else self.store.get_before(self._before, key)
        return self._slots[key]

    def __setitem__(self, key: str, value: object) -> None:
        self._slots[key] = value
        self._lists.pop(key, None)
        self._changed.add(key)

    def before(self, number: int | None = None) -> "FightState":
        """The fight just before an entry, or else before the command under way."""
        return FightState(self.system, self.store, number)

    def check_request(self, request: str | None, revision: int | None = None) -> None:
        """Refuse one that has been done already, or that was made for the fight as it no longer is."""
        if request is not None:
            if self.store.has_request(request):
                raise RepeatedError("That has already been done, so it was not done again.")
            self.store.add_request(request)
        if revision is not None and revision != self.store.revision:
            raise StaleError("The fight has changed since you last saw it, so nothing was done. Look again.")

    def has_changed(self, key: str) -> bool:
        return key in self._changed

    def changes(self) -> dict[str, Any]:
        """The new value of each slot that may have changed."""
        for name, creature in self.touched.items():
            stay = self[slot_of(name)]
            if creature is self._as_read.get(name):  # As an attacker usually is.
                continue
            self[slot_of(name)] = now = pack_creature(creature) | {"joined": stay["joined"], "left": stay["left"]}
            self.has_changed_secrecy |= "fields" in stay and _secrecy(stay) != _secrecy(now)
        return {key: list(self._lists[key]) if key in self._lists else self[key] for key in sorted(self._changed)}

    def names_in(self, key: str) -> dict[str, None]:
        """A slot that lists names. Only `mark` may change it."""
        if key not in self._lists:
            self._lists[key] = dict.fromkeys(self[key] or ())
        return self._lists[key]

    def mark(self, key: str, name: str, belongs: object = True) -> None:
        """Add a name to a list, or take it out."""
        names = self.names_in(key)
        if bool(belongs) != (name in names):
            self._changed.add(key)
            if belongs:
                names[name] = None
            else:
                del names[name]

    # The table

    @property
    def house(self) -> House:
        if self._house is None:
            self._house = unpack_house(self.system, self.__getitem__)
        return self._house

    @house.setter
    def house(self, house: House) -> None:
        self._house = None
        for key, packed in pack_house(self.system, house).items():
            self[key] = packed

    @property
    def turn(self) -> Turn:
        return Turn(**self["turn"] or {})

    @turn.setter
    def turn(self, turn: Turn) -> None:
        self["turn"] = turn._asdict()

    @property
    def places(self) -> dict[str, Score]:
        """The order, with the places of those who have `departed`."""
        return dict(self["order"] or {})

    @places.setter
    def places(self, places: dict[str, Score]) -> None:
        self["order"] = places

    @property
    def order(self) -> dict[str, Score]:
        """Each creature's initiative, in turn order."""
        departed = self.names_in("departed")
        return {name: score for name, score in self.places.items() if name not in departed}

    def turns_to_come(self, last: Container[str] = ()) -> Iterator[tuple[int, str]]:
        """The round and place of each turn that has not ended, with no end. Some may be put `last`."""
        names = sorted(self.places, key=last.__contains__)
        had_turn = self.names_in("had_turn") | self.names_in("waiting")
        order = _Order(len(names), list(range(len(names))), [name in had_turn for name in names], self.turn.round)
        while names:
            while (who := rounds.next_to_go(order)) != NOBODY:
                yield order.round, names[who]
            rounds.begin_round(order)

    def still_to_go(self) -> list[str]:
        """The places whose turn has not ended this round, highest first."""
        this_round = self.turn.round
        return [name for _, name in takewhile(lambda turn: turn[0] == this_round, self.turns_to_come())]

    def begin_round(self) -> None:
        for key in ("had_turn", "waiting", "taken_back"):
            self[key] = None

    @property
    def players_side(self) -> str | None:
        """The folded name of the players' side. Until one has entered, the slot lists every name that it may have."""
        possible: list[str] = self["players"]
        return None if possible[1:] else possible[0]

    # Creatures

    def has(self, name: object) -> bool:
        packed = self[slot_of(name)]
        return packed is not None and not packed["left"]

    def get(self, name: str) -> Creature:
        """The creature of exactly this name, even if it has left."""
        if name not in self._creatures:
            self._creatures[name] = self._as_read[name] = unpack_creature(self.system, self[slot_of(name)])
        return self._creatures[name]

    def creature(self, name: object) -> Creature:
        """The one that a user means."""
        if not self.has(name := self.name_in_full(name)):
            advice = which_is_meant(name, self.names_in("listed"))
            raise RosterError(f"There is no creature {quoted(name)} in the fight. {advice}")
        return self.get(self[slot_of(name)]["name"])

    def name_in_full(self, typed: Any) -> Any:
        """`Kira Voss` for `kira`, unless that is a side, or the name of one who has left or has yet to join."""
        if self[slot_of(typed)] or self[slot_of(typed, "template")] or self.group(typed):
            return typed
        return in_full(typed, self.names_in("listed"))

    def everyone(self) -> Iterator[Creature]:
        return map(self.get, list(self.names_in("listed")))

    def group(self, word: object) -> list[Creature]:
        """Those that a side's name, or a pattern such as `trooper-*`, stands for. A creature's own name comes first."""
        if self.has(word) or not isinstance(word, str):
            return []
        if "*" not in (wanted := fold(word)):
            return [one for one in self.everyone() if one.side and fold(one.side) == wanted]
        pattern = wanted.replace("[", "[[]").replace("?", "[?]")
        return [self.get(name) for name in self.names_in("listed") if fnmatchcase(fold(name), pattern)]

    def creatures(self, words: str | Iterable[str]) -> list[Creature]:
        """Those that a user means by some names, sides and patterns."""
        found: dict[str, Creature] = {}
        by_name: set[str] = set()
        for word in several(words):
            if not (meant := self.group(word)):
                meant = [self.creature(word)]
                if meant[0].name in by_name:
                    raise RosterError(f"{meant[0].name} is named twice.")
                by_name.add(meant[0].name)
            found |= {creature.name: creature for creature in meant}
        if not found:
            raise RosterError(f"Name at least one creature. {nearest('', self.order)}")
        return list(found.values())

    def roster(self, names: Iterable[str]) -> Roster:
        return Roster(self.system, self.house, {creature.name: creature for creature in map(self.creature, names)})

    @contextmanager
    def watching(self) -> Iterator[dict[str, Creature]]:
        """Gathers each creature that is changed in this block, as it was before."""
        self._watched = {}
        yield self._watched
        self._watched = None

    def put(self, creature: Creature) -> None:
        name, present = creature.name, self.has(creature.name)
        if self._watched is not None:
            self._watched.setdefault(name, self.get(name))
        self._creatures[name] = self.touched[name] = creature
        for key, test in INDEXES.items():
            self.mark(key, name, present and test(creature))
        self.mark("unseen", name, is_unseen(creature))

    def enter(self, creature: Creature) -> None:
        if (earlier := self[slot_of(creature.name)]) and earlier["name"] in self.names_in("unseen"):
            # Players must not learn of the unseen creature that had this name before.
            self["unseen_until"] = (self["unseen_until"] or {}) | {earlier["name"]: self.number}
            self.mark("unseen", earlier["name"], False)
        self.has_changed_secrecy |= bool(earlier)
        self._as_read.pop(creature.name, None)
        self[slot_of(creature.name)] = {"name": creature.name, "joined": self.number, "left": False}
        self.mark("listed", creature.name)
        self.put(creature)

    def leave(self, name: str) -> None:
        """It stays stored, because the players' log must know if it was hidden."""
        creature = self.get(name)
        self[slot_of(name)] = self[slot_of(name)] | {"left": True}
        self.mark("listed", name, False)
        self.mark("departed", name)
        self.mark("gone", name)
        self.put(creature.with_effects({}))

    def is_on_players_side(self, creature: Creature) -> bool:
        return creature.side is not None and fold(creature.side) == self.players_side

    def hides(self, creature: Creature) -> bool:
        """Whether its numbers are kept from players: as it is marked, or else unless it is on their side."""
        return not self.is_on_players_side(creature) if creature.hidden is None else bool(creature.hidden)


def _secrecy(packed: dict[str, Any]) -> tuple[object, object]:
    return packed["fields"].get("hidden"), packed["fields"].get("side")


def is_unseen(creature: Creature) -> bool:
    return creature.common.hidden == UNSEEN


def several(words: str | Iterable[str]) -> list[str]:
    """One name, or a list of them, as a list."""
    return list(words) if isinstance(words, Iterable) and not isinstance(words, str) else [words]
