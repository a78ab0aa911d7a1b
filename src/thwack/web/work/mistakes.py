"""Every mistake in a roster and not only the first, so that the editor can show each beside its field."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from copy import deepcopy
from typing import Any

from thwack.engine import Record, RecordOf, TableOf
from thwack.engine.fields.names import fold
from thwack.engine.rules.system import Ground
from thwack.errors import FieldError, ThwackError, inside
from thwack.roster import Roster, load
from thwack.systems import find_system

Table = dict[str, Any]
Path = tuple[str, ...]

MOST_RELOADS = 50
"""A mistake between fields is found only by loading the whole roster, which stops at the first."""
_NAMING = {"spends", "short_rest", "does", "tactics", "features", "used_up"}
"""These name a creature's counters, attacks or actions."""


class RosterCheck:
    """A roster's table, read one field at a time."""

    def __init__(self, given: Mapping[str, Any]) -> None:
        with inside("system"):
            self.system = find_system(given.get("system", ""))
        self.mistakes: list[FieldError] = []
        self.tidy: Table = dict(given) | {"system": self.system.name}
        """With each key and value in its usual spelling, and the wrong ones as they were."""
        system = self.system
        for section, fields in (("house", system.house), ("field", Ground)):
            if section in given:
                self.tidy[section] = self._record(fields, given[section], (section,))
        for part, record in (("effects", system.effect), ("features", system.effect), ("creatures", system.creature)):
            if part in given:
                self.tidy[part] = self._each(record, given[part], (part,))

    def loaded(self) -> Roster | None:
        """The roster without its mistakes. This finds those that no field shows by itself."""
        table = deepcopy(self.tidy)
        removed = [_remove(table, mistake.path) for mistake in self.mistakes]
        for _ in range(MOST_RELOADS):
            try:
                return load(table)
            except FieldError as mistake:
                if not any(_follows_from(mistake.path, gone) for gone in removed):
                    self.mistakes.append(mistake)
                removed.append(_remove(table, mistake.path))
                if not removed[-1]:
                    break
        return None

    def _each(self, record: type[Record], given: object, path: Path) -> object:
        if not isinstance(given, Mapping):
            return given
        return {name: self._record(record, one, (*path, name)) for name, one in given.items()}

    def _record(self, record: type[Record], given: object, path: Path) -> object:
        if not isinstance(given, Mapping):
            return given
        system, tidy = self.system, dict[str, Any]()
        parts = {"attacks": system.attack, "actions": system.creature_action} if record is system.creature else {}
        for key, raw in given.items():
            word = fold(key)
            if parts and word not in record.spellings and word in (*parts, "like") and word not in tidy:
                tidy[word] = self._each(parts[word], raw, (*path, word)) if word in parts else raw
            elif raw is not None:
                self._field(record, key, raw, tidy, path)
        return tidy

    def _field(self, record: type[Record], key: str, raw: object, tidy: Table, path: Path) -> None:
        name, _, entry = key.partition(".")
        try:
            with inside(*path, key):
                field = record.field(name)
                has_entries = isinstance(field.kind, TableOf | RecordOf) and isinstance(tidy.get(field.name, {}), dict)
                if entry and not has_entries:
                    raise FieldError(f"{field.name} is not a table that this can be added to.")
                if field.name in tidy and not entry:
                    raise FieldError(f"It means the same as {field.name}, which is also given.")
            key, raw = field.name, tidy.get(field.name, {}) | {entry: raw} if entry else raw
            if isinstance(field.kind, RecordOf) and isinstance(raw, Mapping):
                raw = self._record(field.kind.record, raw, (*path, key))  # The rest of it may come from `like`.
            elif field.default is not None or raw not in ("", "none"):
                with inside(*path):
                    raw = _tidied(record, key, raw)
        except FieldError as mistake:
            if mistake.path not in [
                known.path for known in self.mistakes[-20:]
            ]:  # A table is read again for each entry.
                self.mistakes.append(mistake)
        tidy[key] = raw


def _tidied(record: type[Record], key: str, raw: object) -> object:
    """A record may read more than its field does, as in `3d8 energy`. That stays as it was typed."""
    field = record.field(key)
    with suppress(ThwackError):
        return field.dump(field.kind.parse(raw))
    try:
        record().edit({key: raw})
    except FieldError as mistake:
        if mistake.path[:1] == (key,):  # Any other is for `loaded` to find, with the other fields in place.
            raise
    return raw


def _remove(table: Table, path: Path) -> Path:
    """Take out the value at `path`, or the typed text that the path leads into. Returns where that was."""
    if not (path and path[0] in table):
        return ()
    inner = table[path[0]]
    if isinstance(inner, dict) and (deeper := _remove(inner, path[1:])):
        return path[0], *deeper
    del table[path[0]]
    return path[:1]


def _follows_from(path: Path, gone: Path) -> bool:
    """Whether a mistake may be only the gap that was left by taking out another."""
    if gone[:1] == ("features",) and path[:1] == ("creatures",):
        return "features" in path[2:]
    if path[:2] != gone[:2]:
        return False
    named_things = gone[2:3] in [("like",), ("counters",)] or (
        gone[2:3] in [("attacks",), ("actions",)] and not gone[4:]
    )
    return gone[: len(path)] == path or (named_things and not _NAMING.isdisjoint(path[2:]))


def blanks(roster: Roster) -> Iterator[Path]:
    """Each field that a fight will need, and that has no value of its own or from `like`."""
    for name, creature in roster.creatures.items():
        yield from (("creatures", name, field) for field in sorted(creature.blanks()))
        for key, attack in creature.attacks.items():
            yield from (("creatures", name, "attacks", key, field) for field in sorted(attack.blanks()))
