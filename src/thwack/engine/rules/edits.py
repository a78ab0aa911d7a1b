"""Making changes to a creature or the house rules, with the result that editing the roster would give."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from functools import cached_property, partial
from typing import Any, NamedTuple, TypeVar, cast

from thwack.dice.formula import Formula
from thwack.engine.fields.containers import TableOf, so_far
from thwack.engine.fields.damage import Damage
from thwack.engine.fields.kinds import Kind, is_a_number
from thwack.engine.fields.names import fold
from thwack.engine.fields.records import Field, Record
from thwack.engine.rules.actions import Usable
from thwack.engine.rules.checks import checked
from thwack.engine.rules.creature import Creature
from thwack.engine.rules.shorthand import Expansion, expanded
from thwack.engine.rules.system import House, System
from thwack.errors import FieldError, NoSuchAttack, RosterError, ThwackError, inside, quoted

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
        self._of_fields = [change for change in changes if not _fills_a_pool(before, change)]
        self.checked_with: tuple[House, Creature] | None = None

    @cached_property
    def unchecked(self) -> Creature:
        before = self.before
        if before.as_written and before.as_written.still_describes(before):
            try:
                return cast(Creature, before.as_written.edit(before, self._of_fields))
            except FieldError as error:
                if not self._gives_way(error):
                    raise
        return self._without_table()

    def _gives_way(self, error: FieldError) -> bool:
        """A pool that no longer fits, or a type beside new damage, does so once the table is set aside."""
        return bool(error.path) and error.path[-1] in (*self.before.gauges(), "damage")

    def _without_table(self) -> Creature:
        stored = self.before.as_stored().but(as_written=None)
        given = values_from(stored, self._of_fields, partial(_edited_without_table, stored))
        return _edited_without_table(stored, given)

    def after(self, system: System, house: House) -> Creature:
        def check(edited: Creature) -> Creature:
            return checked(system, house, edited.with_effects(edited.active_effects))

        if self.checked_with is None or self.checked_with[0] is not house:
            try:
                after = check(self.unchecked)
            except FieldError as error:  # With effects or features, only now is a pool known not to fit.
                if not self._gives_way(error):
                    raise
                after = check(self._without_table())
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


def usable_to_use(edited: Creature, name: str | None) -> Usable:
    """It is looked up once the changes are made, since they may bring it or take it away."""
    try:
        return edited.usable_named(name)
    except RosterError as error:
        raise NoSuchAttack(str(error)) from None
