"""Live connections: pages follow the current fight, and a bot any fight's log, wherever a change is made."""

import asyncio
import json
from collections.abc import AsyncIterator, Callable, Mapping
from contextlib import suppress
from itertools import takewhile
from operator import eq
from time import monotonic
from typing import Any

from fastapi.responses import JSONResponse, StreamingResponse

from thwack.errors import ThwackError
from thwack.fight import Fight
from thwack.fight.views import View
from thwack.web import limits
from thwack.web.saved_fights import current_path
from thwack.web.shapes import FightView, Log
from thwack.web.workers import BusyError

SECONDS_BETWEEN_LOOKS = 0.2
SECONDS_AFTER_A_CHANGE = 0.3
"""A burst of changes is sent as a few, since every phone draws each one."""
SECONDS_BETWEEN_HEARTBEATS = 2
HEARTBEAT = "event: heartbeat\ndata:\n\n"
"""A page that misses these knows that its connection has stalled. Writing one also finds a phone that has left."""

News = Mapping[str | None, object]
"""What to tell each seat, by its id. Everyone else is told what is under None."""


class _Events(JSONResponse):
    """Only for the specification, where FastAPI calls the answer of any other class a string."""

    media_type = "text/event-stream"


def events_of(schema: Any) -> dict[str, Any]:
    """The options of a route whose events each hold this."""
    about = "Server-sent events. The `data` of each is this, as JSON. Those named `heartbeat` hold nothing."
    return {"response_class": _Events, "responses": {200: {"model": schema, "description": about}}}


class Broadcast:
    """News of the current fight, worked out once for each change however many are listening."""

    def __init__(self, describe: Callable[[Fight], News], other_changes: Callable[[], int]) -> None:
        """`other_changes` counts the changes to whatever `describe` reads besides the fight."""
        self._describe, self._other_changes = describe, other_changes
        self._seen: object = None
        self._messages: Mapping[str | None, str] = {None: ""}
        self._changed = asyncio.Event()
        self._listeners = 0
        self._looking: asyncio.Task[None] | None = None
        self._closed = False

    def response(self, seat: str | None = None, *, may_listen: Callable[[], bool] = lambda: True) -> StreamingResponse:
        if self._listeners >= limits.MOST_WATCHERS:
            raise BusyError(f"{limits.MOST_WATCHERS} pages are already watching, which is the limit.")
        return StreamingResponse(self._events(seat, may_listen), media_type="text/event-stream")

    def close(self) -> None:
        self._closed = True
        self._changed.set()

    async def _events(self, seat: str | None, may_listen: Callable[[], bool]) -> AsyncIterator[str]:
        self._listeners += 1
        if self._looking is None or self._looking.done():
            self._seen, self._messages = None, {None: ""}
            self._looking = asyncio.create_task(self._keep_looking())
        try:
            sent, clock = "", asyncio.get_running_loop()
            # Heartbeats keep their own time, or they would show when other listeners were told something.
            due = clock.time() + SECONDS_BETWEEN_HEARTBEATS
            while not self._closed and may_listen():
                if sent != (message := self._messages.get(seat, self._messages[None])):
                    sent = message  # A slow phone skips to the newest, so nothing piles up for it.
                    yield sent
                elif clock.time() >= due:
                    due = clock.time() + SECONDS_BETWEEN_HEARTBEATS
                    yield HEARTBEAT
                else:
                    with suppress(TimeoutError):
                        async with asyncio.timeout_at(due):
                            await self._changed.wait()
        finally:
            self._listeners -= 1

    async def _keep_looking(self) -> None:
        while self._listeners and not self._closed:
            if (messages := await asyncio.to_thread(self._look)) != self._messages:
                self._messages = messages
                self._changed.set()
                self._changed.clear()
                await asyncio.sleep(SECONDS_AFTER_A_CHANGE)
            await asyncio.sleep(SECONDS_BETWEEN_LOOKS)

    def _look(self) -> Mapping[str | None, str]:
        try:
            if path := current_path():
                fight = Fight(path)
                if (now := (path, fight.changes, self._other_changes())) == self._seen:
                    return self._messages
                self._seen = now
                return {seat: f"data: {json.dumps(news)}\n\n" for seat, news in self._describe(fight).items()}
        except ThwackError:
            pass  # Its message may name a path. The game master's page asks for the fight, and gets it then.
        self._seen = None
        return {None: "data: null\n\n"}


class LogChange(Log):
    """Keep your entries up to the number `after`, drop any later ones, and add these."""

    after: int
    fight: FightView


class LogFollower:
    """What one listener has been told.

    It keeps the whole log to compare. Between two looks an entry can be undone and another made with its number, and
    revealing a creature retells the players' past.
    """

    def __init__(self, fight: Fight, players: bool, after: int | None) -> None:
        self._fight, self._players, self._after = fight, players, after
        self._revision: int | None = None
        self._view: View | None = None
        self._entries: list[View] = []

    def change(self) -> LogChange | None:
        """What it has not been told yet, if anything."""
        if (revision := self._fight.changes) == self._revision:
            return None
        _, view, log = self._fight.at_one_moment(players=self._players, last=None)
        entries = log["entries"]
        had = entries[: self._after] if self._view is None else self._entries
        is_news = (view, entries) != (self._view, self._entries)  # A secret action is none to players.
        self._revision, self._view, self._entries = revision, view, entries
        after = sum(takewhile(bool, map(eq, had, entries)))
        change = LogChange(
            revision=log["revision"], total=log["total"], entries=entries[after:], after=after, fight=view
        )
        return change if is_news else None


class LogFollowers:
    def __init__(self) -> None:
        self._count = 0
        self._closed = False

    def response(self, follower: LogFollower) -> StreamingResponse:
        if self._count >= limits.MOST_WATCHERS:
            raise BusyError(f"{limits.MOST_WATCHERS} programs are already following fights, which is the limit.")
        return StreamingResponse(self._events(follower), media_type="text/event-stream")

    def close(self) -> None:
        self._closed = True

    async def _events(self, follower: LogFollower) -> AsyncIterator[str]:
        self._count += 1
        try:
            last_heartbeat = monotonic()
            while not self._closed:
                if change := await asyncio.to_thread(follower.change):
                    yield f"id: {change['total']}\ndata: {json.dumps(change)}\n\n"
                if monotonic() - last_heartbeat >= SECONDS_BETWEEN_HEARTBEATS:
                    last_heartbeat = monotonic()
                    yield HEARTBEAT
                await asyncio.sleep(SECONDS_BETWEEN_LOOKS)
        except ThwackError:  # Its message may name a path.
            yield "event: gone\ndata: null\n\n"
        finally:
            self._count -= 1
