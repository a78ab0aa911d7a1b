"""Changing fields by key, in every command, with the result that editing the roster would give:
`[WHO.][ATTACK.]FIELD[.ENTRY]`.

WHO is a creature, a side, `house`, or a role that the command adds, such as `target`. A key that ends in `+` or `-`,
as `defense+=2` leaves it, adds to the field or takes from it. `hp=max` fills a pool.
"""

from collections.abc import Callable, Container, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import cached_property, partial
from typing import Any, NamedTuple, TypeVar

from thwack.dice.formula import Formula
from thwack.engine.fields.containers import TableOf, so_far
from thwack.engine.fields.damage import Damage
from thwack.engine.fields.kinds import LONGEST_TEXT, Kind, is_a_number
from thwack.engine.fields.names import fold
from thwack.engine.fields.records import Field, Record
from thwack.engine.rules.actions import Usable
from thwack.engine.rules.checks import checked
from thwack.engine.rules.creature import Creature
from thwack.engine.rules.shorthand import Expansion, expanded
from thwack.engine.rules.system import House, System
from thwack.errors import FieldError, NoSuchAttack, RosterError, ThwackError, inside, nearest, quoted

R = TypeVar("R", bound=Record)

Given = dict[tuple[str, str] | None, dict[str, Any]]
"""Fields and their new values: a creature's own under None, and the others under `("attacks", "bite")` and the like."""


class FieldChange(NamedTuple):
    field: str
    sign: int
    """1 to add the value, -1 to take it away, and 0 to set it."""
    value: Any
    written: str
    """The whole key without its sign, for advice."""
    attack: str | None = None
    who: str = ""
    """As in its `Address`."""


class CreatureEdit:
    """Some changes to one creature."""

    def __init__(self, before: Creature, changes: Sequence[FieldChange]) -> None:
        self.before, self.changes = before, changes
        self.checked_with: tuple[House, Creature] | None = None

    @cached_property
    def unchecked(self) -> Creature:
        before = self.before
        changes = [change for change in self.changes if not _fills_a_pool(before, change)]
        if before.as_written and before.as_written.still_describes(before):
            try:
                after: Creature = before.as_written.edit(before, changes)
                return after
            except FieldError as error:  # A pool that no longer fits, or a type beside new damage, gives way below.
                if not (error.path and error.path[-1] in (*before.gauges(), "damage")):
                    raise
        stored = before.as_stored().but(as_written=None)
        return _edited_without_table(stored, values_from(stored, changes, partial(_edited_without_table, stored)))

    def after(self, system: System, house: House) -> Creature:
        if self.checked_with is None or self.checked_with[0] is not house:
            after = checked(system, house, self.unchecked.with_effects(self.unchecked.active_effects))
            after = after.as_written.attached_to(after) if after.as_written else after
            for change in self.changes:  # Last, since the other changes may move the maximum.
                after = _filled(after, after.field(change.field)) if _fills_a_pool(after, change) else after
            self.checked_with = house, after
        return self.checked_with[1]


class Edits:
    """Changes sorted by whom each reaches. Those already `made`, as in a sweep's earlier rows, are not made again."""

    def __init__(
        self, system: System, creatures: Sequence[Creature], made: dict[tuple[int, str], CreatureEdit]
    ) -> None:
        self._system, self._creatures, self._made = system, creatures, made
        self._by_place: dict[int | None, list[FieldChange]] = {}

    def add(self, places: Sequence[int] | None, change: FieldChange) -> None:
        for place in (None,) if places is None else places:
            self._by_place.setdefault(place, []).append(change)

    def take(self, place: int, attack: str) -> list[FieldChange]:
        """Remove and return the changes to one attack, for a caller that makes them after the others."""
        changes = self._by_place.pop(place, [])
        if others := [change for change in changes if change.attack != attack]:
            self._by_place[place] = others
        return [change for change in changes if change.attack == attack]

    @property
    def places(self) -> list[int]:
        """The creatures that any change reaches."""
        return sorted(place for place in self._by_place if place is not None)

    def sets(self, place: int, field: str) -> bool:
        return any(not one.attack and fold(one.field) == field for one in self._by_place.get(place, ()))

    def house(self, house: House) -> House:
        """With its changes, and with any effect that a change to a creature's shorthand brings, as a spell does."""
        with inside("house"):
            house = changed(house, self._by_place.get(None, ()))
        needed = self._effects_of_shorthand() if self._system.creature.has_shorthand else {}
        new = {
            name: self._system.read_effect(name, needed[name]) for name in needed if name not in house.defined_effects
        }
        return house.but(defined_effects={**house.defined_effects, **new}) if new else house

    def _effects_of_shorthand(self) -> dict[str, Mapping[str, Any]]:
        effects: dict[str, Mapping[str, Any]] = {}
        for place in self.places:
            with suppress(ThwackError):  # `creature` reports it, with the creature's name.
                effects |= (self._edit(place).unchecked.expand_shorthand() or Expansion()).effects
        return effects

    def creature(self, house: House, place: int, creature: Creature, called: str = "") -> Creature:
        """The creature at `place` with its changes. Errors name it, or say what it is `called`."""
        if place not in self._by_place:
            return creature
        with inside(called or creature.name):
            return self._edit(place).after(self._system, house)

    def _edit(self, place: int) -> CreatureEdit:
        creature, changes = self._creatures[place], self._by_place[place]
        return self._made.setdefault((id(creature), repr(changes)), CreatureEdit(creature, changes))


def _edited_without_table(creature: Creature, given: Given) -> Creature:
    """A creature that has no table to edit, as in a fight. Whatever differs from its shorthand counts as written."""
    if own := given.get(None):
        creature = expanded(creature, creature.edit(own), own)
    parts: dict[str, dict[str, Any]] = {"attacks": {**creature.attacks}, "actions": {**creature.roster_actions}}
    for part, name in filter(None, given):
        with inside(name):
            parts[part][name] = creature.usable_named(name).edit(given[part, name])
    return creature.but(attacks=parts["attacks"], roster_actions=parts["actions"])


def values_from(creature: Creature, changes: Sequence[FieldChange], read: Callable[[Given], Creature]) -> Given:
    """The values that changes come to. `read` gives the creature with some values, for a later change to build on."""
    own: dict[str, Any] = {}
    given: Given = {None: own}
    for change in (change for change in changes if not change.attack):
        if change.sign and own:
            with suppress(FieldError):  # A higher `hp` may have to wait for its `max_hp`.
                creature = read(given)
        _note_value(own, creature, change)
    if of_attacks := [change for change in changes if change.attack]:
        creature = read(given) if own else creature  # A new level may bring other attacks, or other numbers.
        for change in of_attacks:
            usable = creature.usable_named(change.attack)
            part = "attacks" if usable.name in creature.attacks else "actions"
            with inside(usable.name):
                _note_value(given.setdefault((part, usable.name), {}), usable, change)
    return given


def changed(record: R, changes: Sequence[FieldChange]) -> R:
    """A record with changes made in order, and then checked together."""
    given: dict[str, Any] = {}
    for change in changes:
        _note_value(given, record, change)
    return record.edit(given) if given else record


def _note_value(given: dict[str, Any], record: Record, change: FieldChange) -> None:
    name, dot, entry = change.field.partition(".")
    field = record.field(name)
    key, value = field.name + dot + entry, change.value
    with inside(field.name):
        if not change.sign:
            kind = field.kind.value if dot and isinstance(field.kind, TableOf) else field.kind
            refuse_leading_plus(kind, change.written, value)
        else:
            total = field.kind.added(
                so_far(_value_now(record, field, given)), {entry: value} if dot else value, change.sign
            )
            if dot and isinstance(field.kind, TableOf):
                value = field.kind.value.dump(total[field.kind.key.parse(entry)])
            else:
                value = field.dump(total)
    # What replaces a whole table also replaces its entries that were given before.
    for other in [other for other in given if other == key or other.startswith(f"{key}.")]:
        del given[other]
    given[key] = value


def _fills_a_pool(creature: Creature, change: FieldChange) -> bool:
    field = None if change.attack or change.sign else creature.spellings.get(fold(change.field))
    return bool(field and field.out_of) and fold(change.value) == "max"


def _filled(creature: Creature, pool: Field) -> Creature:
    """A derived pool is stored as what is missing, which effects do not change."""
    return creature.edit({pool.name: getattr(creature.as_stored() if pool.derive else creature, pool.out_of)})


def refuse_leading_plus(kind: Kind, key: str, raw: object) -> None:
    """People write `defense=+2` both for "2 more" and for "2"."""
    if not (isinstance(raw, str) and raw.lstrip().startswith("+")):
        return
    amount = None
    with suppress(ThwackError):
        amount = kind.parse(raw)
    if is_a_number(amount) or isinstance(amount, Formula | Damage) or (amount is None and raw.strip()[1:].isdecimal()):
        shown = raw.strip()[1:] if amount is None else kind.dump(amount)
        raise FieldError(
            f"{quoted(raw)} can be read in two ways. To add {shown}, write {key}+={shown}."
            f" To make it {shown}, write {key}={shown}."
        )


def _value_now(record: Record, field: Field, given: Mapping[str, Any]) -> Any:
    """A field's value once the changes noted for it are made, or None if it has none."""
    dumped = given.get(field.name, record.dump(field.name))
    if field.name in vars(record) and field.name not in given:
        value = vars(record)[field.name]  # Not read back from its dump, since a rule may have taken it out of range.
    else:
        value = None if dumped in (None, "none") else field.kind.parse(dumped)
    for key, raw in given.items():
        if key.startswith(f"{field.name}.") and isinstance(field.kind, TableOf):
            value = (value or {}) | field.kind.parse({key.partition(".")[2]: raw})
    return value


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
        raise self._unknown(key)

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


def usable_to_use(edited: Creature, name: str | None) -> Usable:
    """It is looked up once the changes are made, since they may bring it or take it away."""
    try:
        return edited.usable_named(name)
    except RosterError as error:
        raise NoSuchAttack(str(error)) from None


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


def _splits_at_dots(key: str) -> Iterator[tuple[str, str]]:
    dot = min(len(key), 2 * LONGEST_TEXT)
    while (dot := key.rfind(".", 0, dot)) > 0:
        yield fold(key[:dot]), key[dot + 1 :]
