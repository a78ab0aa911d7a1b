"""Reading one creature from its table. It keeps the table: a changed field is written there, and it is read again.

So `--set` gives what editing the file would, whatever follows from `like`, from shorthand or from a game's own rules.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Final, TypeVar

from thwack.engine import Creature, Record, RecordOf, System, TableOf, Text
from thwack.engine.fields.names import fold
from thwack.engine.rules.edits import FieldChange, Given, values_from
from thwack.engine.rules.shorthand import expanded
from thwack.errors import FieldError, inside, quoted

R = TypeVar("R", bound=Record)

Fields = Mapping[Any, Any]
Values = dict[tuple[str, ...], Any]
"""Fields as a roster would hold them, by their paths: `("hp",)`, `("attacks", "bite", "damage")`."""
REMOVED: Final = object()

MOST_ATTACKS = 200
_LINED_UP = ("side", "count")
"""A battle sets these for itself, and also names each copy."""


def parse_creature(system: System, name: str, given: object, like: Creature | None = None) -> Creature:
    """One creature, from a table shaped like `Creature.to_dict()`. The names that it refers to are not checked."""
    fields = dict(as_table(given, "fields"))
    if singular := [key for key in fields if fold(key) == "attack" and "attack" not in system.creature.fields]:
        raise FieldError("Put all of a creature's attacks under the one key 'attacks'.", (singular[0],))
    attacks, actions = (pop_part(system, fields, part) or {} for part in ("attacks", "actions"))
    base = system.creature(name=name) if like is None else like.but(name=name)
    base = base.but(count=1) if base.common.count != 1 else base
    if base.has_shorthand:  # It comes first, since the roster's own attacks and actions may change those that it gives.
        base = _with_shorthand(base, fields)
    with inside("attacks"):
        attacks = _usables(system.attack, attacks, base.attacks)
    with inside("actions"):
        actions = _usables(system.creature_action, actions, base.roster_actions)
    armed = base.but(attacks=attacks, roster_actions=actions)
    return armed if base.has_shorthand else armed.edit(fields) if like is None else _merged(armed, fields)


def _with_shorthand(base: Creature, fields: Fields) -> Creature:
    """Its state is read last, so that wounds count against a maximum that the shorthand gives."""
    state = {key: raw for key, raw in fields.items() if (field := base.spellings.get(fold(key))) and field.state}
    stats = {key: raw for key, raw in fields.items() if key not in state}
    creature = expanded(base, _merged(base, stats), stats)
    return _merged(creature, state) if state else creature


def pop_part(system: System, fields: dict[Any, Any], part: str) -> Any:
    """Take out a key that is not one of the creature's fields, unless its system has made it one."""
    keys = [key for key in fields if fold(key) == part] if part not in system.creature.spellings else []
    if keys[1:]:
        raise FieldError(f"It is given twice. Put it all under the one key {part!r}.", (keys[-1],))
    return fields.pop(keys[0]) if keys else None


def _usables(record: type[R], given: object, inherited: Mapping[str, R]) -> dict[str, R]:
    usables, names = dict(inherited), {fold(name): name for name in inherited}
    for name, fields in by_name(given, MOST_ATTACKS).items():
        with inside(name):
            if fold(name) in names:
                usables[names[fold(name)]] = _merged(usables[names[fold(name)]], fields)
            else:
                usables[name] = record.parse(fields, name=name)
    check_total(len(usables), MOST_ATTACKS)
    return usables


def _merged(record: R, given: object) -> R:
    """With a user's fields. A table keeps the entries that they do not give."""
    fields = dict(as_table(given, "fields"))
    for key, raw in fields.items():
        field = record.spellings.get(fold(key))
        if field is None or not (inherited := vars(record).get(field.name)) or raw in (None, "", "none"):
            continue
        with inside(field.name):
            if isinstance(field.kind, TableOf) and not field.kind.is_replaced_whole:
                fields[key] = field.dump(inherited | field.kind.parse(raw))
            elif isinstance(field.kind, RecordOf) and isinstance(raw, Mapping):
                fields[key] = _merged(inherited, raw)
    return record.edit(fields)


def as_table(given: object, of: str) -> Mapping[Any, Any]:
    if not isinstance(given, Mapping):
        raise FieldError(f"It must be a table of {of}, not {quoted(given)}.")
    return given


def by_name(given: object, most: int) -> dict[str, Any]:
    table = as_table(given, "names")
    if len(table) > most:
        raise FieldError(f"There are {len(table):,}, and the limit is {most:,}.")
    named: dict[str, Any] = {}
    seen: dict[str, str] = {}
    for written, value in table.items():
        name = Text().parse(written)
        if fold(name) in seen:
            raise FieldError(f"{seen[fold(name)]!r} and {name!r} count as the same name. Rename one.")
        seen[fold(name)], named[name] = name, value
    return named


def check_total(total: int, most: int) -> None:
    if total > most:
        raise FieldError(f"With those that it takes from elsewhere there are {total:,}, and the limit is {most:,}.")


@dataclass(frozen=True, eq=False, repr=False)
class Written:
    system: System
    table: Fields
    """Without its `like`."""
    like: "Written | None"
    creature: Creature
    """As the table reads, before the names in it are looked up."""
    in_roster: bool = True
    maximums_from_pools: frozenset[str] = frozenset()
    """Those that nobody gives, such as `max_hp` where there is only `hp`."""
    finished: Creature | None = None

    def __eq__(self, other: object) -> bool:
        """Creatures that are alike are equal, however they were written."""
        return other is None or isinstance(other, Written)

    def __hash__(self) -> int:
        return hash(None)

    @classmethod
    def read(
        cls, system: System, name: str, table: Fields, like: "Written | None", *, in_roster: bool = True
    ) -> "Written":
        given = _fields_in(system.creature, table)
        pools = {most: table[key] for field, key in given.items() if (most := system.creature.fields[field].out_of)}
        from_pools = {most: raw for most, raw in pools.items() if most not in given and not (like and like.gives(most))}
        if like is None:
            creature = parse_creature(system, name, table)
        else:  # Where `hp` has stood for `max_hp` too, it goes on doing so.
            creature = parse_creature(system, name, {**table, **from_pools}, like.creature)
        written = cls(system, table, like, creature, in_roster)
        implied = [most for most in from_pools if creature.has(most) and not written.gives(most)]
        return replace(written, maximums_from_pools=frozenset(implied)) if implied else written

    def gives(self, field: str) -> bool:
        """Whether it has a field from its table, from its shorthand or from a creature that it is like."""
        if field in _fields_in(self.system.creature, self.table) and field not in self.maximums_from_pools:
            return True
        expansion = self.creature.expand_shorthand()
        return bool(expansion and field in expansion.stats) or bool(self.like and self.like.gives(field))

    @property
    def chain(self) -> "list[Written]":
        """Itself, what it is like, what that is like, and so on."""
        return [self, *(self.like.chain if self.like else ())]

    @property
    def originals(self) -> list[str]:
        """The folded names of the roster's other creatures that it takes fields from."""
        return [fold(one.creature.name) for one in self.chain[1:] if one.in_roster]

    def attached_to(self, creature: Creature) -> Creature:
        """The finished creature, carrying its table."""
        return creature.but(as_written=replace(self, finished=creature.but(as_written=None)))

    def still_describes(self, creature: Creature) -> bool:
        """Whether nothing has happened to a creature since it was read, but being lined up."""
        return creature.but(**{key: vars(self.finished)[key] for key in self._lined_up(creature)}) == self.finished

    def _lined_up(self, creature: Creature) -> dict[str, Any]:
        now, was = vars(creature), vars(self.finished)
        return {key: now[key] for key in ("name", *_LINED_UP) if key in now and key in was and now[key] != was[key]}

    def edit(self, creature: Creature, changes: Sequence[FieldChange]) -> Creature:
        """A creature that it `still_describes`, with changes. The names in it are not checked."""
        lined_up = [FieldChange(key, 0, value, key) for key, value in self._lined_up(creature).items() if key != "name"]
        written = self._with_changes([*lined_up, *changes])
        return written.creature.but(name=creature.name, as_written=written)

    def _with_changes(self, changes: Sequence[FieldChange]) -> "Written":
        originals, written = self.originals, self
        if self.like and (inherited := [change for change in changes if change.who in originals]):
            written = replace(self, like=self.like._with_changes(inherited))._with_values({})
        if own := [change for change in changes if change.who not in originals]:
            values = values_from(written.creature, own, lambda given: written._with_values(given).creature)
            return written._with_values(values)
        return written

    def _with_values(self, given: Given) -> "Written":
        system, creature = self.system, self.creature
        own, implied = self._with_pools_in_step(given.get(None, {}))
        values: Values = {(key,): value for key, value in own.items()}
        values |= {(*usable, key): value for usable in filter(None, given) for key, value in given[usable].items()}
        table = written_over(system, self.table, values)
        try:
            written = Written.read(system, creature.name, table, self.like, in_roster=self.in_roster)
        except FieldError as error:  # A key names an attack with nothing before it.
            is_of_a_usable = error.path[1:] and error.path[0] in ("attacks", "actions")
            raise FieldError(error.problem, error.path[1:] if is_of_a_usable else error.path) from None
        return replace(written, maximums_from_pools=written.maximums_from_pools | implied) if implied else written

    def _with_pools_in_step(self, given: Fields) -> tuple[Fields, frozenset[str]]:
        """`hp` means what is left and `max_hp` the most, even in a table that has only one of them.

        An unhurt creature stays unhurt.
        """
        creature, values, implied = self.creature, dict(given), set[str]()
        for name in _fields_in(type(creature), self.table):
            pool = creature.fields[name]
            most = pool.out_of
            if not most or (name in given) == (most in given) or not creature.has(most):
                continue
            maximum = getattr(creature, most)
            if most in given and getattr(creature, name) == maximum:
                values[name] = given[most]
            elif name in given and most in self.maximums_from_pools:
                with inside(name):
                    if pool.kind.parse(given[name]) < maximum:
                        values[most] = maximum
                        implied.add(most)
        return values, frozenset(implied)


def key_in(table: Fields, name: str) -> Any:
    """The key as the table spells it, if it has it."""
    return name if name in table else next((key for key in table if fold(key) == fold(name)), name)


def _field_of(record: type[Record], key: object) -> str | None:
    field = record.spellings.get(str(key)) or record.spellings.get(fold(key))
    return field.name if field else None


def _fields_in(record: type[Record], table: Fields) -> dict[str, Any]:
    """The fields that a table gives whole, each with its key there."""
    return {name: key for key, raw in table.items() if raw is not None and (name := _field_of(record, key))}


def spelling_in(record: type[Record], table: Fields, name: str) -> Any:
    """The key that a table gives a field under, if it has it."""
    return next((key for key in table if _field_of(record, key) == name), name)


def written_over(system: System, table: Fields, values: Values) -> Fields:
    """A copy of a creature's table with these values, in the table's own spellings and order.

    A field that is given whole replaces any entries of it, such as `resistance.fire`. An entry goes last, to stand.
    """
    changed = dict(table)
    for (*within, name), value in values.items():
        inner = changed
        for key in within:
            key = key_in(inner, key)
            inner[key] = dict(inner[key]) if isinstance(inner.get(key), Mapping) else {}
            inner = inner[key]
        record = system.creature if not within else system.attack if within[0] == "attacks" else system.creature_action
        key = spelling_in(record, inner, name)
        for entry in [one for one in inner if "." in str(one) and name in (one, _field_of(record, one.split(".")[0]))]:
            del inner[entry]
        if value is REMOVED:
            del inner[key]
        elif isinstance(value, Mapping) and isinstance(inner.get(key), Mapping):
            inner[key] = {key_in(inner[key], entry): its for entry, its in value.items()}
        else:
            inner[key] = value
    return changed
