"""Reading the key that any command changes a field by: `[WHO.][ATTACK.]FIELD[.ENTRY]`.

WHO is a creature, a side, `house`, or a role that the command adds, such as `target`. A key that ends in `+` or `-`,
as `defense+=2` leaves it, adds to the field or takes from it. `hp=max` fills a pool.
"""

from collections.abc import Container, Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from typing import Any, NamedTuple

from thwack.engine.fields.containers import TableOf
from thwack.engine.fields.kinds import LONGEST_TEXT
from thwack.engine.fields.names import fold, in_full
from thwack.engine.fields.records import Record
from thwack.engine.rules.creature import Creature
from thwack.engine.rules.edits import CreatureEdit, Edits, FieldChange
from thwack.engine.rules.system import House, System
from thwack.errors import FieldError, nearest, quoted

SIGNS = {"+": 1, "-": -1}


class Address(NamedTuple):
    """Where a key leads."""

    places: tuple[int, ...] | None
    """The creatures, by their places in the list that `Keys` was given. None means the house rules."""
    attack: str | None = None
    """The folded name of an attack that each of them has."""
    field: str = ""
    """The rest of the key: `FIELD` or `FIELD.ENTRY`."""
    who: str = ""
    """The folded name in the key, if it also reaches creatures that are `like` the one of that name."""

    def record(self, house: House, creatures: Sequence[Creature]) -> Record:
        """The first record that it leads to."""
        if self.places is None:
            return house
        creature = creatures[self.places[0]]
        return creature.usable_named(self.attack) if self.attack else creature


class Keys:
    """Reads keys for one command.

    `roles` are the words that it adds for WHO, and `subject` is what a key with no WHO reaches. `groups` are
    further folded names for several creatures. Keys may also name `absent` creatures, and then change nothing.
    A creature's name also reaches those that are `like` it, as an edit of the roster does, unless they stand `apart`.
    """

    def __init__(
        self,
        system: System,
        creatures: Sequence[Creature],
        *,
        subject: Address | None = None,
        roles: Mapping[str, Address] | None = None,
        groups: Mapping[str, Sequence[int]] | None = None,
        absent: Sequence[Creature] = (),
        apart: bool = False,
    ) -> None:
        self._system, self._creatures, self._subject, self._absent = system, creatures, subject, absent
        self._roles, self._groups, self._apart = roles or {}, groups or {}, apart
        self.made: dict[tuple[int, str], CreatureEdit] = {}

    def edits(self, *tables: Mapping[str, Any] | None) -> Edits:
        """The changes in these tables of keys to values. Each builds on those before it."""
        edits = Edits(self._system, self._creatures, self.made)
        for table in tables:
            if not isinstance(table, Mapping | None):
                raise FieldError(f"Changes are a table of fields to values, not {quoted(table)}.")
            for key, value in (table or {}).items():
                written, sign = split_sign(key)
                places, attack, field, who = self.locate(written)
                edits.add(places, FieldChange(field, sign, value, written, attack, who))
        return edits

    def locate(self, key: str) -> Address:
        """Where a key with no sign leads."""
        if found := _starting_with(key, self._roles):
            return self._field_or_error(self._roles[found[0]], found[1])
        if self._subject and (address := self._field_of(self._subject, key)):
            return address
        if (found := _starting_with(key, self._named_or_copied)) and fold(found[1]) != "count":  # It is not inherited.
            return self._field_or_error(self._named_or_copied[found[0]], found[1])
        if found := _starting_with(key, self._named):
            return self._field_or_error(self._named[found[0]], found[1])
        names = [one.name for one in (*self._creatures, *self._absent)]
        if whole := _with_name_in_full(key, [*names, *(self._usables_of(self._subject) if self._subject else ())]):
            return self.locate(whole)
        raise self._unknown(key)

    def _usables_of(self, owner: Address) -> Iterator[str]:
        each = (self._creatures[place] for place in owner.places or ())
        return (name for one in each for name in (*one.attacks, *one.roster_actions))

    @cached_property
    def _named(self) -> dict[str, Address]:
        """Whom each name means. A creature's name comes before a side's."""
        sides: dict[str, list[int]] = {fold(one.side): [] for one in self._absent if one.side}
        names: dict[str, list[int]] = {fold(one.name): [] for one in self._absent}
        for place, creature in enumerate(self._creatures):
            names.setdefault(fold(creature.name), []).append(place)
            if creature.side:
                sides.setdefault(fold(creature.side), []).append(place)
        everyone = {**sides, **self._groups, **names}
        return {"house": Address(None)} | {name: Address(tuple(places)) for name, places in everyone.items()}

    @cached_property
    def _named_or_copied(self) -> dict[str, Address]:
        everyone = dict(self._named)
        for place, creature in enumerate(() if self._apart else self._creatures):
            for name in creature.as_written.originals if creature.as_written else ():
                places = everyone[name].places if name in everyone else ()
                if places is not None:
                    everyone[name] = Address(places if place in places else (*places, place), who=name)
        return everyone

    def _field_or_error(self, owner: Address, key: str) -> Address:
        if not owner.places or owner.attack:
            return owner._replace(field=key)
        if address := self._field_of(owner, key):
            return address
        if whole := _with_name_in_full(key, self._usables_of(owner)):
            return self._field_or_error(owner, whole)
        raise self._not_of_creature(self._creatures[owner.places[0]], key)

    def _field_of(self, owner: Address, key: str) -> Address | None:
        """Where a key leads from the house, some creatures or an attack of theirs. None if it names nothing there."""
        if owner.places is None:
            return None if _starting_with(key, ["house"]) else owner._replace(field=key)
        if not owner.places:
            return None
        system = self._system
        records = (system.attack, system.creature_action) if owner.attack else (system.creature,)
        if any(_is_field(record, key) for record in records):
            return owner._replace(field=key)
        armed: dict[str, list[int]] = {}
        for place in owner.places:
            for name in (*self._creatures[place].attacks, *self._creatures[place].roster_actions):
                armed.setdefault(fold(name), []).append(place)
        first, _, rest = key.partition(".")
        found = _starting_with(rest if fold(first) in ("attacks", "actions") else key, armed)
        if found and owner.attack in (None, found[0]):
            return Address(tuple(armed[found[0]]), *found, owner.who)
        return None

    def _unknown(self, key: str) -> FieldError:
        first, dot, rest = key.partition(".")
        owners = [*self._roles, *self._named]
        if self._subject is None or not self._subject.places:
            advice = nearest(first, owners)
            return FieldError(f"{quoted(key)} must start with a creature or side, or house, and then a dot. {advice}")
        if not self._subject.attack:
            return self._not_of_creature(self._creatures[self._subject.places[0]], key, owners)
        creature, house = self._system.creature, self._system.house
        if dot and fold(first) in self._system.attack.spellings:
            return FieldError(f"It is not a table, so it has no entry {quoted(rest)}.", ("attack", fold(first)))
        if dot and fold(first) not in (*creature.spellings, *house.spellings):
            advice = nearest(first, [self._subject.attack, *owners])
            return FieldError(
                f"In {quoted(key)}, {quoted(first)} is not the attack in use, a creature in it or a prefix. {advice}"
            )
        records: dict[str, type[Record]] = {"target": creature, "attacker": creature, "house": house}
        others = [f"{owner}.{name}" for owner, record in records.items() for name in record.spellings]
        meant = [other + dot + rest for other in others if other.partition(".")[2] == fold(first)]
        known = [*self._system.attack.spellings, *others]
        advice = f"Did you mean {' or '.join(meant)}?" if meant else nearest(key, known)
        return FieldError(f"An attack has no field {quoted(key)}. {advice}")

    def _not_of_creature(self, creature: Creature, key: str, owners: Sequence[str] = ()) -> FieldError:
        first, dot, rest = key.partition(".")
        if fold(first) in ("attacks", "actions") and fold(first) not in creature.spellings:
            name = rest.partition(".")[0]
            advice = nearest(name, creature.usable())
            problem = f"There is no {fold(first)[:-1]} {quoted(name)} with a field after it. {advice}"
        elif fold(first) in creature.spellings:
            return FieldError(f"It is not a table, so it has no entry {quoted(rest)}.", (creature.name, fold(first)))
        elif creature.attacks and fold(first) in self._system.attack.spellings:
            problem = f"There is no field {quoted(key)}. Did you mean '{next(iter(creature.attacks))}.{key}'?"
        elif dot:
            advice = nearest(first, [*creature.usable(), *creature.spellings, *owners])
            problem = f"There is no attack or field {quoted(first)}. {advice}"
        else:
            advice = creature.entry_advice(key) or nearest(fold(key), creature.spellings)
            problem = f"There is no field {quoted(key)}. {advice}"
        return FieldError(problem, (creature.name,))


def split_sign(key: object) -> tuple[str, int]:
    """`defense` and 1 from `defense+`. The sign is 0 if the key has none."""
    text = str(key).strip()
    return (text[:-1].rstrip(), SIGNS[text[-1]]) if text[-1:] in SIGNS else (text, 0)


def _is_field(record: type[Record], key: str) -> bool:
    name, dot, _ = key.partition(".")
    field = record.spellings.get(name) or record.spellings.get(fold(name))
    return field is not None and (not dot or isinstance(field.kind, TableOf))


def _starting_with(key: str, names: Container[str]) -> tuple[str, str] | None:
    """The longest of the folded `names` that stands before a dot, and what follows. A name may hold dots itself."""
    return next(((name, rest) for name, rest in _splits_at_dots(key) if name in names), None)


def _with_name_in_full(key: str, names: Iterable[str]) -> str:
    """`kira_voss.hp` for `kira.hp`. Empty unless the key starts with part of just one of the names."""
    first, dot, rest = key.partition(".")
    whole = in_full(fold(first), {*map(fold, names)})
    return f"{whole}.{rest}" if dot and whole != fold(first) and not whole.startswith(f"{fold(first)}.") else ""


def _splits_at_dots(key: str) -> Iterator[tuple[str, str]]:
    dot = min(len(key), 2 * LONGEST_TEXT)
    while (dot := key.rfind(".", 0, dot)) > 0:
        yield fold(key[:dot]), key[dot + 1 :]
