"""Effects: named changes to a creature, which may last for a time."""

import re
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, Final, NamedTuple, TypeVar

from thwack.dice.formula import Formula
from thwack.engine.fields.adding import AsWritten, added
from thwack.engine.fields.containers import MOST_ENTRIES, ListOf, SetOf, TableOf
from thwack.engine.fields.damage import Damage, TypedDamage
from thwack.engine.fields.declaring import Field, stat
from thwack.engine.fields.kinds import Choice, DiceFormula, EffectName, Flag, Kind, Notes, Text, Whole
from thwack.engine.fields.names import fold
from thwack.engine.fields.records import Record
from thwack.engine.fields.refusing import inside
from thwack.engine.rules.table import NOBODY, Identity, Table, higher, lower
from thwack.errors import FieldError

R = TypeVar("R", bound=Record)

MOMENTS = ("turn_end", "turn_start", "source_turn_end", "source_turn_start")
LONGEST_CLOCK = 100_000
ATTACK_PREFIX: Final = "attack."


class Changes(Kind):
    """Values by dotted key, kept as written. Only the fields that they change can read them."""

    description = "a table of stats to values, with `attack.` before a field of every attack"

    def parse(self, raw: object) -> dict[str, Any]:
        table = TableOf(Text(), AsWritten()).parse(raw)
        changes = dict(self._dotted(table, ""))
        if len(changes) > MOST_ENTRIES:
            raise FieldError(f"It has {len(changes):,} entries, and the limit is {MOST_ENTRIES}.")
        return changes

    def _dotted(self, table: Mapping[Any, Any], prefix: str) -> Iterator[tuple[str, Any]]:
        for written, value in table.items():
            key = prefix + ".".join(map(fold, str(written).split(".")))
            key = re.sub(r"^attacks\b", "attack", key)
            if key == "attack" and isinstance(value, Mapping):
                yield from self._dotted(value, ATTACK_PREFIX)
            else:
                yield key, {str(entry): its for entry, its in value.items()} if isinstance(value, Mapping) else value

    def schema(self) -> dict[str, Any]:
        return {"type": "object"}


class Effect(Record):
    """A system's subclass adds fields of its own, such as conditions."""

    name: str = ""
    adjustments: Mapping[str, Any] | None = None
    """For an effect made up or changed on the spot, the fields that were given."""

    set: Mapping[str, Any] = stat(Changes(), "Stats that it replaces.", default={})
    add: Mapping[str, Any] = stat(Changes(), "Stats that it adds to, after every `set`.", default={})
    damage: Damage | None = stat(TypedDamage(), "Dealt as each of the bearer's turns starts.", default=None)
    heal: Formula | None = stat(DiceFormula(), "Healed as each of the bearer's turns starts.", default=None)
    loses_action: bool = stat(Flag(), "Whether the bearer takes no actions.", default=False)
    lasts: int | None = stat(
        Whole(0, LONGEST_CLOCK),
        "How many `ends` moments it lasts, after the turn in which it is put on. 0 ends with that turn.",
        default=None,
    )
    ends: str = stat(Choice(*MOMENTS), "The moment that its clock counts.", default="turn_end")
    secret: bool = stat(Flag(), "Whether it is kept from players.", default=False)
    notes: str = stat(Notes(), "For the game master.", default="")

    @property
    def sustained(self) -> bool:
        """Whether its source must keep it up. A creature keeps up one such effect, and only while it can act."""
        return False

    @property
    def counts_source_turns(self) -> bool:
        return bool(self.lasts) and self.ends.startswith("source")

    def when_put_on(self, table: Table[Any], before: R, bearer: R) -> R:
        """The bearer after whatever its game makes follow from gaining this."""
        return bearer

    def when_taken_off(self, table: Table[Any], bearer: R) -> R:
        """The bearer after whatever its game makes follow from losing this."""
        return bearer

    def changes_to(self, *, attacks: bool) -> Iterator[tuple[str, str, Any]]:
        """`set` or `add`, the key and the value of each change to the bearer, or else to its attacks."""
        for verb, changes in (("set", self.set), ("add", self.add)):
            for key, raw in changes.items():
                if key.startswith(ATTACK_PREFIX) == attacks:
                    yield verb, key.removeprefix(ATTACK_PREFIX), raw


class ActiveEffect(NamedTuple):
    """An effect on one creature."""

    effect: Effect
    clock: int = 0
    """The moments until it ends, with one more if the turn under way will not count. 0 if it has no end."""
    source: Identity = NOBODY

    @property
    def left(self) -> int | None:
        """The moments left as players count them."""
        return None if self.effect.lasts is None else min(self.clock, self.effect.lasts)

    def details(self) -> dict[str, Any]:
        source = self.source if isinstance(self.source, str) else None
        return {"left": self.left, "source": source, **self.effect.to_dict(defaults=False), "ends": self.effect.ends}


class StartingEffects(Kind):
    """Names, or a table of names to the fields that differ for this creature. `left` is what remains of a clock."""

    description = "a list of effects, or a table of effects to what differs in each"

    def parse(self, raw: object) -> dict[str, Mapping[str, Any] | None]:
        if not isinstance(raw, Mapping):
            return dict.fromkeys(ListOf(EffectName()).parse(raw))
        return TableOf(EffectName(), AsWritten()).parse(raw)

    def dump(self, value: Mapping[str, Any]) -> object:
        if all(given is None for given in value.values()):
            return list(value)
        return {name: given or {} for name, given in value.items()}

    def schema(self) -> dict[str, Any]:
        return {"type": ["array", "object"], "items": {"type": "string"}, "additionalProperties": {"type": "object"}}


def changed_values(record: Record, effects: Iterable[Effect], *, attacks: bool) -> dict[str, Any]:
    """The new value of each field that these effects change. Every `set` comes before any `add`."""
    values: dict[str, Any] = {}
    changes = [change for effect in effects for change in effect.changes_to(attacks=attacks)]
    for verb, key, raw in sorted(changes, key=lambda change: change[0] == "add"):
        name, _, entry = key.partition(".")
        field = record.field(name)
        now = values.get(field.name, vars(record).get(field.name))
        raw = {entry: raw} if entry else raw
        if verb == "set":
            given = field.kind.parse(raw)
            values[field.name] = (now or {}) | given if isinstance(field.kind, TableOf) else given
        elif now is not None:  # A bonus to dodge gives nothing to a creature that cannot dodge.
            values[field.name] = _added_in_range(field.kind, now, raw)
    return values


def _added_in_range(kind: Kind, now: Any, raw: object) -> Any:
    """A penalty takes a stat as low as it can go, and no further."""
    if isinstance(kind, TableOf):
        amounts = TableOf(kind.key, AsWritten()).parse(kind.as_table(raw)).items()
        given = ((key, now.get(key, kind.absent), amount) for key, amount in amounts)
        return now | {key: _added_in_range(kind.value, was, amount) for key, was, amount in given if was is not None}
    if isinstance(kind, Whole):
        return higher(lower(added(kind, now, raw), kind.maximum), kind.minimum)
    if not isinstance(now, Formula | Damage | frozenset) and str(raw).startswith("-"):  # Such as -1D.
        return higher(now - kind.parse(str(raw)[1:]), 0)
    return added(kind, now, raw)


def check_changes(effect: Effect, creature: type[Record], attack: type[Record]) -> None:
    """Refuse a change that no bearer could take."""
    for record in (creature, attack):
        for verb, key, raw in effect.changes_to(attacks=record is attack):
            name, _, entry = key.partition(".")
            with inside(verb, ATTACK_PREFIX * (record is attack) + key):
                if record is creature and name not in creature.spellings and name in attack.spellings:
                    raise FieldError(f"It is a field of attacks. Did you mean '{ATTACK_PREFIX}{key}'?")
                _check_change(record.field(name), verb, entry, raw)


def _check_change(field: Field, verb: str, entry: str, raw: object) -> None:
    if field.state:
        raise FieldError("An effect changes stats, and this is state. For hit points, use `damage` or `heal`.")
    if field.in_every_system and field.name != "inflicts":
        raise FieldError("An effect changes the game's own stats, and this is not one of them.")
    if entry and not isinstance(field.kind, TableOf):
        raise FieldError(f"{field.name} is not a table, so it has no entry {entry!r}.")
    kind, raw = field.kind, {entry: raw} if entry else raw
    if verb == "set":
        kind.parse(raw)
    elif isinstance(kind, TableOf):
        for amount in TableOf(kind.key, AsWritten()).parse(kind.as_table(raw)).values():
            _check_addition(kind.value, amount)
    else:
        _check_addition(kind, raw)


def _check_addition(kind: Kind, raw: object) -> None:
    if isinstance(kind, Flag | Choice | Text | ListOf):
        raise FieldError(f"It is {kind.description}, so nothing can be added to it. Put it under `set`.")
    if isinstance(kind, Whole | SetOf):
        added(kind, 0 if isinstance(kind, Whole) else frozenset(), raw)
    else:
        _added_in_range(kind, kind.parse(str(raw).removeprefix("-")), raw)
