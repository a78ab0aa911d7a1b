"""A creature's table as its roster has it. A changed field is written there, and the table is read again.

So `--set` gives what editing the file would, whatever follows from `like`, from shorthand or from a game's own rules.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from thwack.engine import Creature, Record, System
from thwack.engine.fields.names import fold
from thwack.engine.rules.keys import FieldChange, Given, values_from
from thwack.errors import FieldError, inside
from thwack.roster.creatures import parse_creature

Fields = Mapping[Any, Any]

_LINED_UP = ("side", "count")
"""A battle sets these for itself, and also names each copy."""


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
        table = _written_over(system.creature, self.table, own)
        for part, name in filter(None, given):
            record = system.attack if part == "attacks" else system.creature_action
            usables = table.get(key_in(table, part)) or {}
            fields = _written_over(record, usables.get(key_in(usables, name), {}), given[part, name])
            table = {**table, key_in(table, part): {**usables, key_in(usables, name): fields}}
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


def _written_over(record: type[Record], table: Fields, values: Fields) -> Fields:
    """A field that is given whole replaces the table's, with any entries. An entry goes last, so that it stands."""
    kept = {
        key: raw
        for key, raw in table.items()
        if key not in values and _field_of(record, str(key).partition(".")[0]) not in values
    }
    return {**kept, **values}
