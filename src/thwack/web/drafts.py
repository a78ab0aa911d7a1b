"""The rosters made in the browser. They are kept as typed, mistakes and all, with every step that led there."""

import json
import os
import sqlite3
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from types import SimpleNamespace
from typing import Annotated, Any, Literal, NamedTuple, NotRequired, Self, TypedDict, TypeVar, cast

from pydantic import Field, StringConstraints

from thwack.display.shapes import shaped
from thwack.errors import LimitError, RosterError, StaleError
from thwack.fight.folder import writable_folder
from thwack.saving import OWNER_ONLY
from thwack.web import limits
from thwack.web.arguments import Name, RosterTable
from thwack.web.refusals import MissingError

# The statements that take the file from each format to the next. The first release's file is format 0.
_MIGRATIONS = [
    [
        "CREATE TABLE IF NOT EXISTS drafts (id TEXT PRIMARY KEY, version TEXT, name TEXT, roster TEXT, changed REAL)",
        """CREATE TABLE rosters (
            id TEXT PRIMARY KEY, name TEXT, roster TEXT, changed REAL, deleted REAL,
            revision INTEGER DEFAULT 1, step INTEGER DEFAULT 0, heard TEXT DEFAULT '{}')""",
        "INSERT INTO rosters (id, name, roster, changed) SELECT id, name, roster, changed FROM drafts",
        "DROP TABLE drafts",
        """CREATE TABLE steps (
            roster TEXT, number INTEGER, label TEXT, start INTEGER, removed TEXT, inserted TEXT,
            PRIMARY KEY (roster, number))""",
    ],
    ["ALTER TABLE rosters ADD COLUMN past TEXT DEFAULT '{}'"],
]
MOST_PAGES_REMEMBERED = 200

T = TypeVar("T")
Key = Annotated[str, StringConstraints(pattern=r"^[a-z0-9]{1,32}$")]


class ListedDraft(TypedDict):
    id: str
    name: str
    system: str
    changed: float
    deleted: float | None


class SavedDraft(TypedDict):
    id: str
    name: str
    revision: int
    deleted: float | None
    roster: dict[str, Any]
    heard: dict[str, int]
    """The number of each page's last saved edit, so that a page never sends one twice."""
    past: dict[str, Any]
    undo: NotRequired[str]
    """The label of the step that can be undone."""
    redo: NotRequired[str]


class Edit(NamedTuple):
    """Which page made an edit, and which of that page's edits it is."""

    page: Key
    number: Annotated[int, Field(ge=1, lt=2**53)]
    label: Annotated[str, Field(max_length=1_000)]
    continues: bool = False
    """Whether it is more typing in the field of that page's last edit, so that one Undo takes back both."""


class Splice(NamedTuple):
    """The part of a roster's text that a step changed. A long history of a large roster then takes little room."""

    start: int
    removed: str
    inserted: str

    @classmethod
    def between(cls, old: str, new: str) -> Self:
        start = _shared_length(old, new)
        end = _shared_length(old[start:][::-1], new[start:][::-1])
        return cls(start, old[start : len(old) - end], new[start : len(new) - end])

    def done(self, text: str) -> str:
        return text[: self.start] + self.inserted + text[self.start + len(self.removed) :]

    def undone(self, text: str) -> str:
        return Splice(self.start, self.inserted, self.removed).done(text)


def _shared_length(one: str, other: str) -> int:
    return len(os.path.commonprefix([one, other]))  # noqa: RUF071 - by character is what is wanted


def list_drafts(*, deleted: bool = False) -> list[ListedDraft]:
    """Those in use, or else those in the bin."""
    with _opened() as database:
        query = """SELECT id, name, json_extract(roster, '$.system') AS system, changed, deleted FROM rosters
            WHERE (deleted IS NOT NULL) = ? ORDER BY coalesce(deleted, changed) DESC"""
        return [_from_row(ListedDraft, row) for row in database.execute(query, (deleted,))]


def read_draft(key: Key) -> SavedDraft:
    with _opened() as database:
        return _described(database, key)


def save_draft(
    key: Key,
    name: Name,
    roster: RosterTable,
    revision: int = 0,
    edit: Edit | None = None,
    past: dict[str, Any] | None = None,
) -> SavedDraft:
    """Make a roster, or keep the result of an `edit` that was made to its latest `revision`.

    `past` is what pages remember of renaming and deleting in this roster. Undo leaves it alone.
    """
    with _opened() as database:
        if not database.execute("SELECT 1 FROM rosters WHERE id = ?", (key,)).fetchone():
            _check_room(database)
            database.execute("INSERT INTO rosters (id) VALUES (?)", (key,))
            _write(database, key, json.dumps([name, roster]), step=0)
        elif edit:
            _add_step(database, _latest(database, key, revision), json.dumps([name, roster]), edit)
        if edit:
            heard = json.loads(_row(database, key)["heard"])
            heard.pop(edit.page, None)
            latest = [*heard.items(), (edit.page, edit.number)][-MOST_PAGES_REMEMBERED:]
            query = "UPDATE rosters SET heard = ?, past = coalesce(?, past) WHERE id = ?"
            database.execute(query, (json.dumps(dict(latest)), json.dumps(past) if past else None, key))
        return _described(database, key)


def step_draft(key: Key, step: Literal["undo", "redo"], revision: int) -> SavedDraft:
    """Undo one step, or redo one."""
    with _opened() as database:
        row, back = _latest(database, key, revision), step == "undo"
        splice = _splice(database, key, row["step"] + (not back))
        if splice is None:
            raise RosterError(f"There is nothing to {step}.")
        text = (splice.undone if back else splice.done)(_text(row))
        _write(database, key, text, step=row["step"] + (-1 if back else 1))
        return _described(database, key)


def bin_draft(key: Key) -> SavedDraft:
    with _opened() as database:
        database.execute("UPDATE rosters SET deleted = ? WHERE id = ?", (time.time(), key))
        return _described(database, key)


def restore_draft(key: Key) -> SavedDraft:
    with _opened() as database:
        if _row(database, key)["deleted"]:
            _check_room(database)
        database.execute("UPDATE rosters SET deleted = NULL WHERE id = ?", (key,))
        return _described(database, key)


def erase_draft(key: Key) -> object:
    """For good, with its history. Only a roster in the bin can be erased."""
    with _opened() as database:
        if database.execute("SELECT 1 FROM rosters WHERE id = ? AND deleted IS NULL", (key,)).fetchone():
            raise StaleError("That roster is not in the bin, so it was not erased.")
        database.execute("DELETE FROM rosters WHERE id = ?", (key,))
        database.execute("DELETE FROM steps WHERE roster = ?", (key,))
    return {}


def _add_step(database: sqlite3.Connection, row: sqlite3.Row, text: str, edit: Edit) -> None:
    key, step, before = row["id"], row["step"], _text(row)
    was_last = [*json.loads(row["heard"])][-1:] == [edit.page] and not _splice(database, key, step + 1)
    if edit.continues and was_last and (last := _splice(database, key, step)):
        step, before = step - 1, last.undone(before)
    database.execute("DELETE FROM steps WHERE roster = ? AND number > ?", (key, step))
    values = (key, step + 1, json.dumps(edit.label), *Splice.between(before, text))
    database.execute("INSERT INTO steps VALUES (?, ?, ?, ?, ?, ?)", values)
    _write(database, key, text, step=step + 1)


def _text(row: sqlite3.Row) -> str:
    """What a splice applies to."""
    return json.dumps([row["name"], json.loads(row["roster"])])


def _write(database: sqlite3.Connection, key: str, text: str, *, step: int) -> None:
    name, roster = json.loads(text)
    query = "UPDATE rosters SET name = ?, roster = ?, changed = ?, step = ?, revision = revision + 1 WHERE id = ?"
    database.execute(query, (name, json.dumps(roster), time.time(), step, key))


def _splice(database: sqlite3.Connection, key: str, number: int) -> Splice | None:
    query = "SELECT start, removed, inserted FROM steps WHERE roster = ? AND number = ?"
    found = database.execute(query, (key, number)).fetchone()
    return Splice(*found) if found else None


def _row(database: sqlite3.Connection, key: str) -> sqlite3.Row:
    row: sqlite3.Row | None = database.execute("SELECT * FROM rosters WHERE id = ?", (key,)).fetchone()
    if row is None:
        raise MissingError("That roster is not on this computer. It may have been erased.")
    return row


def _latest(database: sqlite3.Connection, key: str, revision: int) -> sqlite3.Row:
    if (row := _row(database, key))["revision"] != revision:
        raise StaleError("This roster has been changed in another page. Look at it again first.")
    return row


def _described(database: sqlite3.Connection, key: str) -> SavedDraft:
    row = _row(database, key)
    query = "SELECT number - ?1, label FROM steps WHERE roster = ?2 AND number IN (?1, ?1 + 1)"
    labels = {("undo", "redo")[ahead]: json.loads(text) for ahead, text in database.execute(query, (row["step"], key))}
    tables = {column: json.loads(row[column]) for column in ("roster", "heard", "past")}
    return _from_row(SavedDraft, row, **tables, **labels)


def _from_row(shape: type[T], row: sqlite3.Row, **given: Any) -> T:
    return cast(T, shaped(shape, SimpleNamespace(**row), **given))


def _check_room(database: sqlite3.Connection) -> None:
    (saved,) = database.execute("SELECT count(*) FROM rosters WHERE deleted IS NULL").fetchone()
    if saved >= limits.MOST_SAVED_ROSTERS:
        raise LimitError(f"{limits.MOST_SAVED_ROSTERS} rosters are saved, which is the limit. Delete one first.")


@contextmanager
def _opened() -> Iterator[sqlite3.Connection]:
    """One transaction, any migration included, so that a crash leaves the file as it was."""
    path = writable_folder() / "rosters.sqlite"
    try:
        with suppress(FileExistsError):
            path.touch(OWNER_ONLY, exist_ok=False)
        with closing(sqlite3.connect(path)) as database, database:
            database.row_factory = sqlite3.Row
            database.execute("BEGIN IMMEDIATE")
            found = database.execute("PRAGMA user_version").fetchone()[0]
            if found > len(_MIGRATIONS):
                raise RosterError(f"The rosters in {path} were saved by a newer Thwack. Upgrade to open them.")
            for reached, statements in enumerate(_MIGRATIONS[found:], found + 1):
                for statement in [*statements, f"PRAGMA user_version = {reached}"]:
                    database.execute(statement)
            yield database
    except (OSError, sqlite3.Error) as error:
        raise RosterError(f"Cannot use the saved rosters in {path}: {error}.") from None
