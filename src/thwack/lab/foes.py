"""The creatures that an encounter may be built from, and the mixes of them that are worth trying."""

import math
import random
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import cycle, islice
from typing import Any, NamedTuple, TypedDict

from thwack.engine import Creature
from thwack.engine.fields.names import fold, named
from thwack.errors import FieldError, RosterError, inside
from thwack.lab.party import Names, checked_names
from thwack.lab.question import table_of
from thwack.roster import Roster
from thwack.roster.bestiary import find_monsters
from thwack.simulation.copies import read_members, singular
from thwack.simulation.lineup import Members


class Filters(TypedDict, total=False):
    """Which creatures may be used."""

    foes: Names | None
    """Only these."""
    without: Names | None
    type: Names | None
    habitat: Names | None
    cr: str | int | None
    """A rating or a range of them, in a bestiary."""
    where: Mapping[str, Any] | None
    """Fields, and the values that they must have."""


class Foe(NamedTuple):
    name: str
    type: str
    rank: object
    """Foes of one rank are worth the same to the rulebook."""
    not_played: int
    habitats: frozenset[str] = frozenset()

    def goes_with(self, other: "Foe") -> bool:
        return bool(self.habitats & other.habitats) if self.habitats or other.habitats else self.type == other.type


class Mix(NamedTuple):
    """Some leaders, and a creature whose number is still to be found."""

    leaders: tuple[tuple[str, int], ...]
    follower: str
    guess: int
    most: int
    least: int = 1
    is_topped_up: bool = False

    def members(self, copies: int) -> Members:
        return [*self.leaders, (self.follower, copies)]


class Makeup(NamedTuple):
    leaders: int
    followers: float
    """For each member of the party."""


MAKEUPS = (Makeup(0, 0), Makeup(1, 1), Makeup(0, 1), Makeup(2, 1), Makeup(0, 2), Makeup(1, 0.5), Makeup(0, 0.5))
LEADERS_SHARE = 0.55
LESSER_FOES = 3


class Foes:
    def __init__(self, roster: Roster, party: Members, from_bestiary: bool, filters: Filters) -> None:
        self._roster, self._party, self._from_bestiary = roster, party, from_bestiary
        self._characters = [roster.creatures[name] for name, copies in party for _ in range(copies)]
        found = {one.name: one for one in (self._of_bestiary if from_bestiary else self._of_roster)(filters)}
        if (only := filters.get("foes")) is not None:
            found = {name: found[name] for name in self._named(only) if name in found}
        unwanted = {*map(fold, [*dict(party), *self._named(filters.get("without") or ())])}
        wanted = table_of(filters.get("where"), "where")
        self.all = [one for one in found.values() if fold(one.name) not in unwanted and self._has(one.name, wanted)]
        if not self.all:
            place = "the bestiary" if from_bestiary else "the roster, outside the party,"
            raise RosterError(f"No creature of {place} is left to build from.")
        self.are_handpicked = only is not None
        self._worths: dict[object, int | None] = {}

    def _of_bestiary(self, filters: Filters) -> Iterator[Foe]:
        assert self._roster.system.bestiary
        rating = None if filters.get("cr") is None else str(filters["cr"])
        found = find_monsters(self._roster.system.bestiary, "", _words(filters.get("type")), rating)
        known = {place: place for one in self._roster.system.bestiary.index() for place in sorted(one.habitats)}
        places = {named(known, singular(word, known), "There is no habitat") for word in _words(filters.get("habitat"))}
        if places:
            found = [one._replace(habitats=one.habitats & places) for one in found if one.habitats & places]
        elif not filters.get("foes"):
            found = [one for one in found if one.is_a_usual_foe] or found
        for one in found:
            not_played = one.figures.get("not_played")
            unplayed = len(not_played) if isinstance(not_played, list) else 0
            yield Foe(one.name, one.type, one.challenge, unplayed, one.habitats)

    def _of_roster(self, filters: Filters) -> Iterator[Foe]:
        for key in ("cr", "habitat"):
            if filters.get(key) not in (None, (), []):
                raise FieldError("It picks from a bestiary. For your own roster, use --where or --foe.", (key,))
        types = _words(filters.get("type"))
        for name, one in self._roster.creatures.items():
            if one.usable() and not one.out and (not types or any(self._has(name, {"type": its}) for its in types)):
                yield Foe(name, "", name, 0)

    def _named(self, names: Names) -> list[str]:
        if not names:
            return []
        if not self._from_bestiary:
            return [name for name, _ in read_members(checked_names(names), self._roster.creatures)]
        assert self._roster.system.bestiary
        known = {name: name for name in self._roster.system.bestiary.names()}
        return [named(known, word, "The bestiary has no creature") for word in _words(names)]

    def _has(self, name: str, wanted: Mapping[str, Any]) -> bool:
        for key, raw in wanted.items():
            creature = self._creature(name)
            field = creature.field(str(key))
            with inside(field.name):
                value, its = field.kind.parse(raw), getattr(creature, field.name) if creature.has(field.name) else None
            if not (value <= its if isinstance(its, frozenset) else value == its or fold(value) == fold(its)):
                return False
        return True

    def roster_with(self, names: Sequence[str]) -> Roster:
        return with_bestiary(self._roster, names) if self._from_bestiary else self._roster

    def _creature(self, name: str) -> Creature:
        return self.roster_with([name]).creatures[name]

    def worth(self, foe: Foe) -> int | None:
        """What the rulebook says that one costs, if it says."""
        if foe.rank not in self._worths:
            rate = self._roster.system.rate_encounter
            rating = rate and rate(self._characters, [self._creature(foe.name)])
            self._worths[foe.rank] = max(rating.cost, 1) if rating else None
        return self._worths[foe.rank]

    def highest_budget(self) -> int | None:
        rate = self._roster.system.rate_encounter
        rating = rate and all(map(self.worth, self.all)) and rate(self._characters, [])
        return max(rating.budgets.values()) if rating else None


def _words(given: Names | None) -> list[str]:
    texts = [] if not given else [given] if isinstance(given, str) else checked_names(given)
    return [word.strip() for text in texts for word in text.split(",")]


class Mixes:
    """Deals out mixes of every makeup in turn, never the same twice, and of creatures that have been least used."""

    def __init__(self, foes: Foes, party_size: int, most: int, seed: int) -> None:
        self._foes, self._party_size, self._most = foes, party_size, most
        lots = random.Random(seed)
        self._lots = {one.name: lots.random() for one in sorted(foes.all, key=lambda one: one.name)}
        self._makeups = cycle([makeup for makeup in MAKEUPS if makeup.leaders < most])
        self._dealt: set[tuple[object, ...]] = set()
        self._uses = Counter[str]()

    def deal(self, budget: float | None) -> Mix | None:
        """`budget` is what the foes should be worth together, if the rulebook prices them."""
        for makeup in islice(self._makeups, len(MAKEUPS)):
            for mix in self._of_makeup(makeup, budget):
                if mix[:2] not in self._dealt:
                    self._dealt.add(mix[:2])
                    self._uses.update([mix.follower, *dict(mix.leaders)])
                    return mix
        return None

    def joining(self, members: Members, worth: float) -> Iterator[Mix]:
        """Mixes of all of these with a few lesser creatures, which together are worth about so much."""
        by_name, most = {one.name: one for one in self._foes.all}, self._most - sum(dict(members).values())
        present = [by_name[name] for name, _ in members]
        for lesser in self._ranked(max(worth, 1) / LESSER_FOES, present[0]) if most > 0 else ():
            each = self._foes.worth(lesser) or 1
            if lesser not in present and each <= worth and (self._foes.are_handpicked or present[-1].goes_with(lesser)):
                yield Mix(tuple(members), lesser.name, min(round(worth / each), most), most, is_topped_up=True)

    def _of_makeup(self, makeup: Makeup, budget: float | None) -> Iterator[Mix]:
        most = self._most - makeup.leaders
        usual = min(max(round(makeup.followers * self._party_size), 1), most)
        for leader in self._ranked(budget and budget * LEADERS_SHARE / makeup.leaders) if makeup.leaders else [None]:
            spent = makeup.leaders * (self._foes.worth(leader) or 0) if leader and budget else 0
            left = budget and max(budget - spent, budget / 10)
            for follower in self._ranked(left and left / usual, leader):
                guess = round(left / (self._foes.worth(follower) or 1)) if left else usual
                leaders = ((leader.name, makeup.leaders),) if leader else ()
                yield Mix(leaders, follower.name, min(max(guess, 1), most), most)

    def _ranked(self, worth: float | None, leader: Foe | None = None) -> list[Foe]:
        """Those that would be met with the leader, nearest that worth first, favouring those played most fully."""

        def badness(one: Foe) -> float:
            off = abs(math.log((self._foes.worth(one) or 1) / worth)) if worth else 0
            stranger = leader is not None and one.type != leader.type
            return 2 * off + self._lots[one.name] + 0.15 * one.not_played + stranger / 2 + 2 * self._uses[one.name]

        others = [one for one in self._foes.all if one != leader]
        if leader and not self._foes.are_handpicked:
            others = list(filter(leader.goes_with, others))
        return sorted(others, key=badness)


def with_bestiary(roster: Roster, names: Iterable[str]) -> Roster:
    """With these foes from the system's bestiary, in place of any of its own that have their names."""
    monsters = Roster(roster.system, roster.house, {}).with_monsters(names, "foes")
    return Roster(roster.system, monsters.house, {**roster.creatures, **monsters.creatures})
