"""A fight's SQLite file: named slots of JSON, and a log whose entries keep each slot's value before and after.

The store knows nothing of creatures. Undo writes the old values back and redo the new, so neither runs a rule.
"""

import json
import os
import sqlite3
import threading
import weakref
from collections.abc import Iterable, Iterator, Mapping, Set
from contextlib import AbstractContextManager, closing, contextmanager, suppress
from functools import lru_cache
from pathlib import Path, PurePath
from typing import Any
from urllib.parse import quote

from thwack.errors import FightError
from thwack.saving import OWNER_ONLY

APPLICATION_ID = int.from_bytes(b"Thwk")
FORMAT = 3
SECONDS_TO_WAIT = 60
IN_MEMORY = ":memory:"

_TABLES = (
    "CREATE TABLE fight (system TEXT NOT NULL, revision INTEGER NOT NULL, done INTEGER NOT NULL)",
    "CREATE TABLE slots (key TEXT PRIMARY KEY, value TEXT NOT NULL)",
    "CREATE TABLE entries (number INTEGER PRIMARY KEY, entry TEXT NOT NULL)",
    "CREATE TABLE changes (number INTEGER, key TEXT, old TEXT NOT NULL, new TEXT NOT NULL, PRIMARY KEY (number, key))",
)
_SINCE_FORMAT_1 = (
    "CREATE INDEX IF NOT EXISTS changes_by_key ON changes (key, number)",
    # Undo touches neither of these.
    "CREATE TABLE questions (id TEXT UNIQUE, entry INTEGER, is_offer INTEGER, question TEXT NOT NULL)",
    "CREATE TABLE requests (key TEXT PRIMARY KEY)",
)
_QUESTIONS_CHANGED = "questions_changed"
_EMPTY = "null"


def _as_written(value: object) -> object:
    """A command's argument from Python, such as a set or a formula, as a user would write it."""
    return dict(value) if isinstance(value, Mapping) else list(value) if isinstance(value, Set) else str(value)


_encode = json.JSONEncoder(separators=(",", ":"), default=_as_written, check_circular=False).encode
_decode = lru_cache(maxsize=256)(json.loads)
"""From one command to the next, most slots are the same."""

Logged = tuple[dict[str, Any], dict[str, Any]]
"""An entry, and the values that it gave to slots."""


class Store:
    """One transaction on a fight's file. Entries up to `done` stand; any after it were undone."""

    system: str
    revision: int
    done: int
    _newest: int

    def __init__(self, database: sqlite3.Connection, format: int = FORMAT) -> None:
        self._database, self._run, self.format = database, database.execute, format
        self._texts: dict[str, str] = {}
        """The slots that this transaction has read."""
        query = "SELECT system, revision, done, (SELECT coalesce(max(number), 0) FROM entries) FROM fight"
        self.system, self.revision, self.done, self._newest = self._run(query).fetchone()

    @property
    def undone(self) -> int:
        """How many entries can be redone."""
        return self._newest - self.done

    def get(self, key: str) -> Any:
        """A slot's value, or None if it is empty. It is shared, so it must not be changed."""
        return _decode(self._text(key))

    def get_before(self, number: int, key: str) -> Any:
        """A slot's value as it was just before an entry."""
        query = "SELECT old FROM changes WHERE number BETWEEN ? AND ? AND key = ? ORDER BY number LIMIT 1"
        row = self._run(query, (number, self.done, key)).fetchone()
        return _decode(row[0]) if row else self.get(key)

    def get_when_redone(self, key: str) -> Any:
        """A slot's value as it was before anything was undone."""
        query = "SELECT new FROM changes WHERE number > ? AND key = ? ORDER BY number DESC LIMIT 1"
        row = self._run(query, (self.done, key)).fetchone()
        return _decode(row[0]) if row else self.get(key)

    def change(self, number: int, key: str) -> tuple[Any, Any] | None:
        """A slot's values before and after an entry, if the entry changed it."""
        row = self._run("SELECT old, new FROM changes WHERE number = ? AND key = ?", (number, key)).fetchone()
        return (_decode(row[0]), _decode(row[1])) if row else None

    def entries(self, first: int, last: int) -> list[dict[str, Any]]:
        rows = self._run("SELECT entry FROM entries WHERE number BETWEEN ? AND ? ORDER BY number", (first, last))
        return [json.loads(entry) for (entry,) in rows]

    def append(self, entry: Mapping[str, Any], values: Mapping[str, object]) -> None:
        """Log an entry that gives slots new values. Whatever was undone can no longer be redone."""
        if self.undone > 0:
            for table, column in (("entries", "number"), ("changes", "number"), ("questions", "entry")):
                self._run(f"DELETE FROM {table} WHERE {column} > ?", (self.done,))
        number = self._newest = self.done + 1
        self._run("INSERT INTO entries VALUES (?, ?)", (number, _encode(entry)))
        self._stand_at(number)
        self.record(values)

    def record(self, values: Mapping[str, object]) -> None:
        """Give slots new values, as part of the entry that was just logged."""
        for key, value in values.items():
            if (old := self._text(key)) != (new := _encode(value)):
                self._run("INSERT INTO changes VALUES (?, ?, ?, ?)", (self.done, key, old, new))
                self._set(key, new)

    def has_questions(self) -> bool:
        return self._run("SELECT 1 FROM questions LIMIT 1").fetchone() is not None

    def questions(self, offers_of: int) -> list[dict[str, Any]]:
        """Of the offers, only those of one entry. Earlier ones are kept for an undo to come back to."""
        query = "SELECT question FROM questions WHERE NOT is_offer OR entry = ? ORDER BY rowid"
        return [json.loads(question) for (question,) in self._run(query, (offers_of,))]

    def put_question(self, id: str, entry: int, is_offer: bool, question: Mapping[str, Any]) -> None:
        self._run("REPLACE INTO questions VALUES (?, ?, ?, ?)", (id, entry, is_offer, _encode(question)))
        self._count_question()

    def drop_question(self, id: str) -> None:
        self._run("DELETE FROM questions WHERE id = ?", (id,))
        self._count_question()

    @property
    def questions_changed(self) -> int:
        """How often they have. The revision does not count that, or a player's request would hold up the table."""
        return self.get(_QUESTIONS_CHANGED) or 0

    def _count_question(self) -> None:
        self._set(_QUESTIONS_CHANGED, str(self.questions_changed + 1))

    def note(self, key: str, value: object) -> None:
        """Keep something that undo leaves alone, unless the file is read-only."""
        with suppress(sqlite3.OperationalError):
            self._set(key, _encode(value))

    def has_request(self, key: str) -> bool:
        return self._run("SELECT 1 FROM requests WHERE key = ?", (_encode(key),)).fetchone() is not None

    def add_request(self, key: str) -> None:
        self._run("INSERT INTO requests VALUES (?)", (_encode(key),))

    def history(self) -> list[Logged]:
        """Every entry, undone ones included, with the values that it gave to slots."""
        history = [(entry, dict[str, Any]()) for entry in self.entries(1, self.done + self.undone)]
        for number, key, new in self._run("SELECT number, key, new FROM changes"):
            history[number - 1][1][key] = json.loads(new)
        return history

    def rewrite(self, history: Iterable[Logged]) -> None:
        """Replace a fight of an older format with this history. What was undone stays undone."""
        done, revision = self.done, self.revision
        for table in ("slots", "entries", "changes"):
            self._run(f"DELETE FROM {table}")
        for statement in _SINCE_FORMAT_1:
            self._run(statement)
        self.done, self._newest, self._texts = 0, 0, {}
        for entry, values in history:
            self.append(entry, values)
        self.revision = revision - 1
        self.move_to(done)
        self._run(f"PRAGMA user_version = {FORMAT}")
        self.format = FORMAT

    @contextmanager
    def copied(self) -> Iterator["Store"]:
        """A copy in memory, which can be changed while the file is only read."""
        with closing(sqlite3.connect(":memory:")) as copy:
            self._database.backup(copy)
            yield Store(copy, self.format)

    def move_to(self, number: int) -> None:
        """Make `number` the last entry that stands."""
        value, order = ("new", "ASC") if number > self.done else ("old", "DESC")
        self._run(
            f"REPLACE INTO slots SELECT key, {value} FROM changes WHERE number > ? AND number <= ?"
            f" ORDER BY number {order}",
            sorted((self.done, number)),
        )
        self._texts.clear()
        self._stand_at(number)

    def _stand_at(self, number: int) -> None:
        self.done, self.revision = number, self.revision + 1
        self._run("UPDATE fight SET done = ?, revision = ?", (self.done, self.revision))

    def _text(self, key: str) -> str:
        if key not in self._texts:
            row = self._run("SELECT value FROM slots WHERE key = ?", (key,)).fetchone()
            self._texts[key] = row[0] if row else _EMPTY
        return self._texts[key]

    def _set(self, key: str, text: str) -> None:
        self._texts[key] = text
        # REPLACE would give the row a new place, and so write the index too.
        self._run("INSERT INTO slots VALUES (?, ?) ON CONFLICT (key) DO UPDATE SET value = excluded.value", (key, text))


class Memory:
    """What stands for the file of a fight that has none. Threads take turns with it."""

    def __init__(self, content: bytes = b"") -> None:
        self._database = sqlite3.connect(":memory:", isolation_level=None, check_same_thread=False)
        self._lock = threading.RLock()
        weakref.finalize(self, self._database.close)
        if content:
            self._database.deserialize(content)

    def __reduce__(self) -> tuple[type["Memory"], tuple[bytes]]:
        with self._lock:
            return Memory, (self._database.serialize(),)

    def __str__(self) -> str:
        return IN_MEMORY

    @contextmanager
    def transaction(self) -> Iterator[sqlite3.Connection]:
        with self._lock:
            self._database.execute("BEGIN")
            with self._database:
                yield self._database


class TakenError(FightError):
    """A new fight's path already holds something."""

    def __init__(self, path: Path | Memory) -> None:
        super().__init__(f"{path} already exists, and starting a fight never overwrites a file. Choose another name.")


@contextmanager
def opened(path: Path | Memory, *, write: bool = False) -> Iterator[Store]:
    """A transaction on a fight. It is committed unless an error leaves the block."""
    with _transaction(path, "rw", "IMMEDIATE" if write else "DEFERRED") as database:
        if database.execute("PRAGMA application_id").fetchone()[0] != APPLICATION_ID:
            raise _not_a_fight(path)
        if (version := database.execute("PRAGMA user_version").fetchone()[0]) > FORMAT:
            raise FightError(
                f"{path} is in fight format {version}, and this Thwack reads up to {FORMAT}. Upgrade Thwack to open it."
            )
        yield Store(database, version)


@contextmanager
def created(path: Path | Memory, system: str) -> Iterator[Store]:
    """The transaction that makes a new fight, where there is no file or an empty one."""
    if isinstance(path, Path):
        with suppress(OSError):  # If it exists it is checked next, and SQLite reports any other cause.
            path.touch(OWNER_ONLY, exist_ok=False)
        # The size is read before SQLite opens the file: on a Mac's FAT drive, that writes a byte to an empty one.
        if os.path.isfile(path) and path.stat().st_size:  # noqa: PTH113 - Path.is_file raises for too long a name
            raise TakenError(path)
    with _transaction(path, "rwc", "IMMEDIATE") as database:
        if database.execute("SELECT 1 FROM sqlite_master").fetchone():  # Another process has just started one here.
            raise TakenError(path)
        database.execute(f"PRAGMA application_id = {APPLICATION_ID}")
        database.execute(f"PRAGMA user_version = {FORMAT}")
        for table in (*_TABLES, *_SINCE_FORMAT_1):
            database.execute(table)
        database.execute("INSERT INTO fight VALUES (?, 0, 0)", (system,))
        yield Store(database)


def _transaction(path: Path | Memory, mode: str, lock: str) -> AbstractContextManager[sqlite3.Connection]:
    return path.transaction() if isinstance(path, Memory) else _on_file(path, mode, lock)


@contextmanager
def _on_file(path: Path, mode: str, lock: str) -> Iterator[sqlite3.Connection]:
    # A connection for each transaction costs little, and leaves nothing to share between threads or to close.
    address = _address(path.absolute(), mode)
    try:
        with closing(sqlite3.connect(address, uri=True, timeout=SECONDS_TO_WAIT, isolation_level=None)) as database:
            database.execute(f"BEGIN {lock}")
            yield database
            database.commit()
    except json.JSONDecodeError:
        raise _damaged(path) from None
    except sqlite3.Error as error:
        raise _explained(path, error, creating=mode == "rwc") from None


def _address(path: PurePath, mode: str) -> str:
    # Not `as_uri`, which makes a network share's server the URI's host, and SQLite refuses any host.
    return f"file:{quote(os.fsencode(path), safe='')}?mode={mode}"


def _explained(path: Path, error: sqlite3.Error, *, creating: bool) -> FightError:
    match getattr(error, "sqlite_errorcode", sqlite3.SQLITE_CORRUPT) & 0xFF:
        case sqlite3.SQLITE_NOTADB:
            return TakenError(path) if creating else _not_a_fight(path)
        case sqlite3.SQLITE_CORRUPT | sqlite3.SQLITE_ERROR:
            return _damaged(path)
        case sqlite3.SQLITE_CANTOPEN if creating:
            return FightError(f"Cannot make a fight at {path}. It must be a file in a folder that you can write to.")
        case sqlite3.SQLITE_CANTOPEN:
            return FightError(f"There is no fight at {path} that can be opened.")
        case sqlite3.SQLITE_BUSY:
            return FightError(f"Another program has held {path} for {SECONDS_TO_WAIT} seconds. Nothing was changed.")
    return FightError(f"Cannot use {path}: {error}. Nothing was changed.")


def _not_a_fight(path: Path | Memory) -> FightError:
    return FightError(f"{path} is not a fight, and was left as it is. `thwack fight start ROSTER` makes one.")


def _damaged(path: Path) -> FightError:
    return FightError(f"{path} is damaged, and was left as it is.")
