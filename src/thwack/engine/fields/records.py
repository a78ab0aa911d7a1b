"""Frozen records whose fields are declared once, for validation, `--set`, forms, schemas and the reference."""

from collections.abc import Callable, Iterable, Mapping
from functools import partial
from numbers import Integral, Real
from types import FunctionType
from typing import Any, ClassVar, Final, NoReturn, Self, TypeVar, cast, dataclass_transform

from thwack.engine.fields.containers import SetOf, TableOf
from thwack.engine.fields.kinds import Choice, Flag, Kind, Text, Whole
from thwack.engine.fields.names import fold
from thwack.errors import FieldError, RosterError, inside, nearest, quoted

T = TypeVar("T")

NO_DEFAULT: Final = ...  # Unlike a new object, it is still itself when a field is sent to another process.


class Field:
    """One declared field. A record holds its own values, so this is reached only for one that it lacks."""

    name: str

    def __init__(
        self,
        kind: Kind,
        about: str,
        *,
        default: object = NO_DEFAULT,  # Without one, it is needed only once a rule reads it.
        needed_by: str = "",  # The id of that rule, for the message.
        spelled: tuple[str, ...] = (),  # Other keys that a roster may use for it.
        group: str = "",  # Its heading in a form.
        on_card: bool = False,  # If no stat is, a fight's cards show those that have no default.
        state: bool = False,
        out_of: str = "",  # The stat that is its maximum. Giving only one of the two sets both.
        secret: bool = False,  # Whether it is kept from players.
        bookkeeping: bool = False,  # If so, odds and simulation follow it only if a rule turns out to depend on it.
        internal: bool = False,  # Whether it is stored, but never shown or given.
        each_turn: bool = False,  # Whether it goes back to its default when any turn ends.
        derive: Callable[[Any], object] | None = None,
    ) -> None:
        self.kind, self.about, self.needed_by, self.spelled = kind, about, needed_by, spelled
        self.group, self.on_card, self.state, self.out_of, self.secret = group, on_card, state, out_of, secret
        self.bookkeeping, self.internal, self.each_turn, self.derive = bookkeeping, internal, each_turn, derive
        self.default = default if default is None or default is NO_DEFAULT else kind.parse(default)

    def __set_name__(self, owner: type, name: str) -> None:
        self.name = name
        self.in_every_system = owner.__module__.startswith("thwack.engine.")

    def __get__(self, record: Any, owner: type) -> Any:
        if record is None:
            return self
        if self.derive:
            return self.derive(record)
        if self.name in (later := record.__dict__.get("worked_out_later", ())):
            return later[self.name](record)
        raise record.lacks(f"{self.out_of} or {self.name}" if self.out_of else self.name, self.needed_by)

    @property
    def has_default(self) -> bool:
        return self.default is not None and self.default is not NO_DEFAULT

    def dump(self, value: object) -> object:
        return None if value is None else self.kind.dump(value)

    def schema(self) -> dict[str, Any]:
        default = {"default": self.dump(self.default)} if self.has_default else {}
        return {**self.kind.schema(), "description": self.about, **default}


stat: Callable[..., Any] = Field
"""Declares a field that attacks and turns leave alone."""
state: Callable[..., Any] = partial(Field, state=True)
"""Declares a field that they change."""


def derived(kind: Kind, about: str, *, out_of: str = "") -> Callable[[Callable[[Any], T]], T]:
    """Make a method a state field that follows from the others. `settle` stores a value given for it."""

    def declare(method: Callable[[Any], T]) -> Any:
        return Field(kind, about, state=True, out_of=out_of, derive=method)

    return declare


@dataclass_transform(kw_only_default=True, frozen_default=True)
class Record:
    """A frozen set of named values. `but` changes some for a rule; `parse` and `edit` check a user's."""

    fields: ClassVar[dict[str, Field]] = {}
    """The fields that a user may give, in the order declared."""
    stored: ClassVar[dict[str, Field]] = {}
    """The fields that hold a value of their own."""
    _defaults: ClassVar[dict[str, Any]] = {}
    _pools: ClassVar[dict[str, str]] = {}
    """Each stored field that has a maximum, and the stat that is that."""
    _naming_effects: ClassVar[tuple[Field, ...]] = ()
    spellings: ClassVar[dict[str, Field]] = {}
    """The fields by each spelling of their names."""

    _attributes: ClassVar[frozenset[str]] = frozenset()
    """Every name that it may hold a value for."""
    _replaced: ClassVar[frozenset[str]] = frozenset()
    """The engine's own names that a system has taken for something else."""
    _read_through_common: ClassVar[tuple[str, ...]] = ()
    """Besides its fields, the engine's names that a system may take. A method of the same name overrides as usual."""
    _reserved: ClassVar[tuple[str, ...]] = ()
    _checks_rules: ClassVar[bool] = False

    def __init_subclass__(cls) -> None:
        own = {name: value for name, value in vars(cls).items() if isinstance(value, Field)}
        bases = [base for base in reversed(cls.__bases__) if issubclass(base, Record)]
        each = (item for base in bases for item in (base.fields | base.stored).items())
        inherited = {name: field for name, field in each if name not in vars(cls)}
        if not cls.__module__.startswith("thwack."):
            taken = cls._names_taken_from_the_engine(own)
            inherited = {name: field for name, field in inherited.items() if name not in taken}
            cls._replaced |= taken
            cls._checks_rules = True
        declared = own | inherited
        cls.fields = {name: field for name, field in declared.items() if not field.internal}
        cls.stored = {name: field for name, field in declared.items() if not field.derive}
        cls._defaults = {name: f.default for name, f in cls.stored.items() if f.default is not NO_DEFAULT}
        cls._pools = {name: field.out_of for name, field in cls.stored.items() if field.out_of}
        cls._naming_effects = tuple(field for field in cls.stored.values() if field.kind.names_effects)
        cls.spellings = {key: field for field in cls.fields.values() for key in (field.name, *field.spelled)}
        plain = (name for name in cls.__annotations__ if not isinstance(vars(cls).get(name), Field))
        cls._attributes = frozenset(plain).union(cls.stored, *(base._attributes for base in bases))

    @classmethod
    def _names_taken_from_the_engine(cls, own: Mapping[str, Field]) -> set[str]:
        if reserved := [name for name in cls._reserved if name in vars(cls)]:
            advice = f'Rename it. A stat keeps its name in rosters with spelled=("{reserved[0]}",).'
            raise TypeError(f"Thwack needs the name {reserved[0]!r} for itself. {advice}")
        names = {*vars(cls), *(spelling for field in own.values() for spelling in field.spelled)}
        fields = {name for name, field in cls.fields.items() if field.in_every_system and name in names}
        others = (name for name in cls._read_through_common if name in vars(cls))
        return fields | {name for name in others if not isinstance(vars(cls)[name], FunctionType)}

    def __init__(self, **values: Any) -> None:
        if self._checks_rules or not self._attributes.issuperset(values):
            values = self._checked(values)
        object.__setattr__(self, "__dict__", self._defaults | values)

    def __setattr__(self, name: str, value: object) -> NoReturn:
        raise AttributeError(f"{type(self).__name__} is frozen: use .but({name}=...) for a changed copy")

    def __eq__(self, other: object) -> bool:
        if type(other) is not type(self):
            return False
        mine, theirs = self.__dict__, other.__dict__
        if mine.keys() == theirs.keys():
            return mine == theirs
        # An attribute that is not a field has its default on the class.
        usual = {name: getattr(type(self), name, None) for name in mine.keys() ^ theirs.keys()}
        return usual | mine == usual | theirs

    def __repr__(self) -> str:
        values = (f"{name}={value!r}" for name, value in self.__dict__.items())
        return f"{type(self).__name__}({', '.join(values)})"

    def but(self, **changes: Any) -> Self:
        """A copy with some values changed. Their ranges are not checked."""
        if self._checks_rules or not self._attributes.issuperset(changes):
            changes = self._checked(changes)
        copy = object.__new__(type(self))
        object.__setattr__(copy, "__dict__", self.__dict__ | changes)
        return copy

    @classmethod
    def _checked(cls, values: dict[str, Any]) -> dict[str, Any]:
        """Catch a rule's slip on the line that makes it, before it is lost or saved."""
        for name, value in values.items():
            if name not in cls._attributes:
                advice = "It follows from the others." if name in cls.fields else nearest(name, cls.stored)
                raise AttributeError(f"{cls.__name__} has no field {name!r} to set. {advice}")
            kind = cls.stored[name].kind if name in cls.stored else None
            if isinstance(kind, Flag) and value is not None and type(value) is not bool:
                values[name] = value.as_flag() if hasattr(value, "as_flag") else bool(value)
            elif isinstance(kind, Whole) and isinstance(value, Real | str) and not isinstance(value, Integral):
                raise TypeError(f"{name} must be a whole number, not {value!r}. Divide with // and not /.")
            elif isinstance(kind, SetOf) and isinstance(value, set | list | tuple):
                values[name] = frozenset(value)
        return values

    @property
    def common(self) -> Self:
        """The record as the engine reads its own fields, even where a system has taken one's name for its own use."""
        return cast(Self, _AsTheEngineMeansIt(self)) if self._replaced else self

    @classmethod
    def from_older_store(cls, packed: Mapping[str, Any]) -> Mapping[str, Any]:
        """A stored fight's values, with any that were once kept in another form as they are kept now."""
        return packed

    def effects_named(self) -> dict[str, str]:
        """Each effect that its fields refer to, and the field that does."""
        return {
            effect: field.name
            for field in self._naming_effects
            if (value := self.__dict__.get(field.name))
            for effect in field.kind.effects_named(value)
        }

    def has(self, name: str) -> bool:
        """Whether a field with no default was given."""
        return name in self.__dict__

    def blanks(self) -> set[str]:
        """The stats that a fight will need and that were not given. Override to leave out one that few rules read."""
        return {name for name, field in self.stored.items() if not (field.state or self.has(name))}

    def lacks(self, field: str, rule: str) -> RosterError:
        """The error for a field that a rule reads and the roster left out."""
        owner = self.__dict__.get("name", "This")
        return RosterError(f"{owner} has no {field}" + (f", which the rule {rule} needs." if rule else "."))

    @classmethod
    def field(cls, key: object) -> Field:
        """The field that a user means by `key`."""
        if found := cls.spellings.get(str(key)) or cls.spellings.get(fold(key)):
            return found
        raise FieldError(
            f"There is no field {quoted(key)}. {cls.entry_advice(key) or nearest(fold(key), cls.spellings)}"
        )

    @classmethod
    def entry_advice(cls, key: object) -> str:
        """A sentence that offers `defenses.armor` for `Armor`. Empty unless `key` names an entry of a table."""
        for name, field in cls.fields.items():
            if isinstance(field.kind, TableOf) and isinstance(field.kind.key, Choice):
                for entry in field.kind.key.choices:
                    if f"_{entry}_" in f"_{fold(key)}_":
                        return f"Did you mean '{name}.{entry}'?"
        return ""

    @classmethod
    def parse(cls, given: object, **fixed: Any) -> Self:
        """A record from a user's table of keys to values."""
        return cls(**fixed).edit(given)

    def edit(self, given: object) -> Self:
        """A copy with a user's changes, checked. A dotted key reaches one entry of a table."""
        if not isinstance(given, Mapping):
            raise FieldError(f"{quoted(given)} is not a table of fields.")
        changes: dict[str, Any] = {}
        for key, raw in given.items():
            name, _, entry = str(key).partition(".")
            field = self.field(name)
            with inside(field.name):
                if entry and isinstance(field.kind, TableOf):
                    table = changes.get(field.name, self.__dict__.get(field.name, {}))
                    changes[field.name] = table | field.kind.parse({entry: raw})
                elif entry:
                    raise FieldError(f"It is not a table, so it has no entry {quoted(entry)}.")
                elif field.name in changes:
                    raise FieldError(f"It is given twice, once as {quoted(key)}.")
                elif field.default is None and (raw is None or raw in ("", "none")):
                    changes[field.name] = None
                elif raw is not None:
                    changes[field.name] = field.kind.parse(raw)
        return self.with_values(changes)

    def with_values(self, changes: Mapping[str, Any]) -> Self:
        """As `edit`, for values that have been read already."""
        return self._with_given(changes)._fill_maximums(self, changes).settle(changes)

    def _with_given(self, changes: Mapping[str, Any]) -> Self:
        return self.but(**{name: value for name, value in changes.items() if name in self.stored})

    def _fill_maximums(self, before: Self, changes: Mapping[str, Any]) -> Self:
        """Giving only one of a pool and its maximum sets both, and an unhurt creature stays unhurt."""
        record = self
        for pool, most in self._pools.items():
            if self.has(pool) and not self.has(most):
                try:
                    record = record.but(**{most: self.stored[most].kind.parse(vars(self)[pool])})
                except FieldError:
                    problem = f"{vars(self)[pool]} cannot also be its maximum, so give {most} too."
                    raise FieldError(problem, (pool,)) from None
            if not record.has(most):
                continue
            maximum, was, was_most = vars(record)[most], vars(before).get(pool), vars(before).get(most)
            if self._may_be_above_its_maximum() and (pool in changes or (was is not None and maximum == was_most)):
                continue
            if pool not in changes:
                record = record.but(**{pool: maximum if was in (None, was_most) else min(vars(self)[pool], maximum)})
            elif changes[pool] > maximum:
                raise FieldError(f"{changes[pool]} is above {most}, which is {maximum}.", (pool,))
        return record

    def _may_be_above_its_maximum(self) -> bool:
        return False

    def settle(self, given: Mapping[str, Any]) -> Self:
        """Override to check fields against each other and to store `derived` ones that were `given`."""
        return self

    def dump(self, name: str) -> object:
        """One field as JSON holds it, or None if it cannot be known."""
        try:
            return self.fields[name].dump(getattr(self, name))
        except RosterError:
            return None

    def to_dict(self, *, defaults: bool = True) -> dict[str, Any]:
        """The record as a roster holds it, which `parse` reads back.

        The fields that every system has are left out at their defaults. With `defaults=False`, all are.
        """
        table, own = {}, vars(self)
        for name, field in self.fields.items():
            is_always_given = defaults and not field.in_every_system
            if not is_always_given and name in own and own[name] is field.default:  # Most are, and need no dumping.
                continue
            value = self.dump(name)
            if value is not None and (is_always_given or not field.has_default or value != field.dump(field.default)):
                table[name] = value
        return table

    @classmethod
    def schema(cls) -> dict[str, Any]:
        properties = {key: field.schema() for key, field in cls.spellings.items()}
        return {"type": "object", "properties": properties, "additionalProperties": False}


class _AsTheEngineMeansIt:
    def __init__(self, record: Record) -> None:
        self._record = record

    def __getattr__(self, name: str) -> Any:
        record = self._record
        if name not in record._replaced:
            return getattr(record, name)
        first = next(vars(base)[name] for base in reversed(type(record).__mro__) if name in vars(base))
        if isinstance(first, Field):
            return first.default
        return first.__get__(record) if isinstance(first, property | FunctionType) else first


class RecordOf(Kind):
    """A table of another record's fields."""

    def __init__(self, record: type[Record]) -> None:
        self.record = record
        self.description = f"a table of {', '.join(record.fields)}"
        self.names_effects = any(field.kind.names_effects for field in record.stored.values())

    def parse(self, raw: object) -> Record:
        if isinstance(raw, str) and "=" in raw:
            raw = TableOf(Text(), Text()).parse(raw)
        return raw if isinstance(raw, self.record) else self.record.parse(raw)

    def dump(self, value: Record) -> object:
        return value.to_dict(defaults=False)

    def effects_named(self, value: Record) -> Iterable[str]:
        return value.effects_named()

    def schema(self) -> dict[str, Any]:
        return self.record.schema()
