"""The kinds of value that hold other values: sets, lists and tables."""

import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Any

from thwack.engine.fields.kinds import JOINER, AsWritten, Choice, Kind, Text, Word
from thwack.engine.fields.names import named
from thwack.errors import FieldError, inside, quoted

MOST_ENTRIES = 200


class ListOf(Kind):
    """A list whose order matters, and whose items may repeat. As text, commas part them."""

    def __init__(self, item: Kind) -> None:
        self.item, self.names_effects = item, item.names_effects
        self.description = f"a list in order, each {item.description}"

    def parse(self, raw: object) -> tuple[Any, ...]:
        return tuple(map(self.item.parse, _listed(self, raw)))

    def dump(self, value: tuple[Any, ...]) -> object:
        return [self.item.dump(item) for item in value]

    def restore(self, dumped: Any) -> tuple[Any, ...]:
        return tuple(map(self.item.restore, dumped))

    def added(self, value: Any, raw: object, sign: int) -> Any:
        if not isinstance(self.item, Text):
            return super().added(value, raw, sign)
        return (*value, *self.parse(raw)) if sign > 0 else tuple(_without(value, self.parse(raw)))

    def effects_named(self, value: Iterable[Any]) -> Iterable[str]:
        return [name for item in value for name in self.item.effects_named(item)]

    def schema(self) -> dict[str, Any]:
        return {"type": "array", "items": self.item.schema()}


class SetOf(Kind):
    """A list whose order does not matter. Commas part its items, and `/`, `+` or `and` part words too."""

    def __init__(self, item: Kind) -> None:
        self.item, self.names_effects, self._in_order = item, item.names_effects, ListOf(item)
        self.description = f"a list, each {item.description}"

    def parse(self, raw: object) -> frozenset[Any]:
        items = _listed(self, list(raw) if isinstance(raw, set | frozenset) else raw)
        if isinstance(self.item, Word):
            items = [word for item in items for word in re.split(JOINER, Text.parse(self.item, item))]
        return frozenset(self._in_order.parse(items))

    def dump(self, value: frozenset[Any]) -> object:
        return [self.item.dump(item) for item in sorted(value)]

    def restore(self, dumped: Any) -> frozenset[Any]:
        return frozenset(map(self.item.restore, dumped))

    def added(self, value: Any, raw: object, sign: int) -> Any:
        return value | self.parse(raw) if sign > 0 else value - self.parse(raw)

    def effects_named(self, value: Iterable[Any]) -> Iterable[str]:
        return self._in_order.effects_named(sorted(value))

    def schema(self) -> dict[str, Any]:
        return self._in_order.schema() | {"uniqueItems": True}


class TableOf(Kind):
    """A table of keys to values. As text: `energy=3, all=2`.

    `absent` is what a missing entry counts as when something is added to it. Where any word may be a key, as for
    resistances, that is 0. Among fixed keys, a missing entry has by default not been given.
    """

    is_replaced_whole = False
    """Whether a creature's own table replaces that of the one it is `like`, and does not just add entries."""

    def __init__(self, key: Kind, value: Kind, *, absent: object = None) -> None:
        self.key, self.value = key, value
        self.absent = value.zero if absent is None and not isinstance(key, Choice) else absent
        self.description = f"a table; each key is {key.description}, and each value {value.description}"

    def as_table(self, raw: object) -> object:
        """Override to read a game's own way of writing the table. The values are left as written."""
        return raw

    def entries(self, raw: object) -> dict[Any, Any]:
        """With its keys read, and its values still as written."""
        if isinstance(raw := self.as_table(raw), str):
            items = _items(raw.strip().removeprefix("{").removesuffix("}"))
            split = [re.split(r"(?<!\s)(?:\s*+[=:]\s*|\s++(?=[-+]?\d+$))", item, maxsplit=1) for item in items]
            if any(len(pair) != 2 for pair in split):
                raise FieldError(f"{quoted(raw)} is not a table. Write it as key=value, key=value.")
            pairs = [(key.strip("\"'"), value.strip("\"'")) for key, value in split]
        elif isinstance(raw, Mapping):
            pairs = list(raw.items())
        else:
            raise self.refuse(raw)
        _limit_entries(len(pairs))
        table = {}
        for written, value in pairs:
            if (key := self.key.parse(written)) in table:
                raise FieldError("It is given twice.", (str(key),))
            table[key] = value
        return table

    def parse(self, raw: object) -> dict[Any, Any]:
        table = self.entries(raw)
        for key, value in table.items():
            with inside(str(key)):
                table[key] = self.value.parse(value)
        return table

    def added(self, value: Any, raw: object, sign: int) -> Any:
        summed = dict(value)
        for key, amount in self.entries(raw).items():
            with inside(str(key)):
                summed[key] = self.value.added(so_far(value.get(key, self.absent)), amount, sign)
        return summed

    def dump(self, value: Mapping[Any, Any]) -> object:
        return {str(key): self.value.dump(item) for key, item in value.items()}

    def restore(self, dumped: Any) -> dict[Any, Any]:
        return {self.key.restore(key): self.value.restore(item) for key, item in dumped.items()}

    def schema(self) -> dict[str, Any]:
        keys = {"propertyNames": self.key.schema()} if isinstance(self.key, Choice) else {}
        return {"type": "object", **keys, "additionalProperties": self.value.schema()}


class FieldsAsWritten(TableOf):
    """A table of the fields of a record that is not yet known."""

    def __init__(self, description: str = "a table of fields") -> None:
        super().__init__(Text(), AsWritten())
        self.description = description

    def schema(self) -> dict[str, Any]:
        return {"type": "object"}


class NamesOrTable(TableOf):
    """A list of names, or a table of them to what differs in each."""

    def __init__(self, name: Kind, details: Kind, description: str) -> None:
        super().__init__(name, details)
        self.description = description

    def as_table(self, raw: object) -> object:
        return raw if isinstance(raw, Mapping) else {name: {} for name in _listed(self, raw) if name != ""}

    def dump(self, value: Mapping[str, Any]) -> object:
        table = {name: self.value.dump(details) for name, details in value.items()}
        return table if any(table.values()) else list(table)

    def restore(self, dumped: Any) -> dict[Any, Any]:
        return self.parse(dumped)

    def added(self, value: Any, raw: object, sign: int) -> Any:
        given = self.parse(raw)
        return value | given if sign > 0 else {name: value[name] for name in _without(value, given)}

    def schema(self) -> dict[str, Any]:
        return super().schema() | {"type": ["array", "object"], "items": {"type": "string"}}


def so_far(value: Any) -> Any:
    """A value that is about to be added to."""
    if value is None:
        raise FieldError("It has no value yet to add to or take from. Set it with = first.")
    return value


def _without(names: Collection[str], others: Iterable[str]) -> list[str]:
    lost = {named({name: name for name in names}, other, "It has no") for other in others}
    return [name for name in names if name not in lost]


def _listed(kind: Kind, raw: object) -> Sequence[Any]:
    if isinstance(raw, str):
        raw = _items(raw.strip().removeprefix("[").removesuffix("]"))
    if not isinstance(raw, list | tuple):
        raise kind.refuse(raw)
    _limit_entries(len(raw))
    return raw


def _items(text: str) -> list[str]:
    return [item for part in re.split(r"[,;](?:\s*and\s)?|\n", text) if (item := part.strip().strip("\"'"))]


def _limit_entries(count: int) -> None:
    if count > MOST_ENTRIES:
        raise FieldError(f"It has {count:,} entries, and the limit is {MOST_ENTRIES}.")
