"""A bot's live events: each change to one fight's log, whether or not that is the current fight."""

import asyncio
import json
from collections.abc import AsyncIterator
from itertools import takewhile
from operator import eq
from time import monotonic

from fastapi.responses import StreamingResponse

from thwack.errors import ThwackError
from thwack.fight import Fight
from thwack.fight.views import View
from thwack.web import limits
from thwack.web.live import HEARTBEAT, SECONDS_BETWEEN_HEARTBEATS, SECONDS_BETWEEN_LOOKS
from thwack.web.workers import BusyError


class Follower:
    """What one listener has been told.

    It keeps the whole log to compare. Between two looks an entry can be undone and another made with its number, and
    revealing a creature retells the players' past.
    """

    def __init__(self, fight: Fight, players: bool, after: int | None) -> None:
        self._fight, self._players, self._after = fight, players, after
        self._revision: int | None = None
        self._view: View | None = None
        self._entries: list[View] = []

    def change(self) -> View | None:
        """What it has not been told yet, if anything."""
        if (revision := self._fight.changes) == self._revision:
            return None
        view, log = self._fight.show(players=self._players), self._fight.log(players=self._players)
        if self._fight.changes != revision:  # It moved on while it was read, so the next look tells it.
            return None
        entries = log["entries"]
        had = entries[: self._after] if self._view is None else self._entries
        is_news = (view, entries) != (self._view, self._entries)  # A secret action is none to players.
        self._revision, self._view, self._entries = revision, view, entries
        after = sum(takewhile(bool, map(eq, had, entries)))
        return log | {"after": after, "entries": entries[after:], "fight": view} if is_news else None


class Followers:
    def __init__(self) -> None:
        self._count = 0
        self._closed = False

    def response(self, follower: Follower) -> StreamingResponse:
        if self._count >= limits.MOST_WATCHERS:
            raise BusyError(f"{limits.MOST_WATCHERS} programs are already following fights, which is the limit.")
        return StreamingResponse(self._events(follower), media_type="text/event-stream")

    def close(self) -> None:
        self._closed = True

    async def _events(self, follower: Follower) -> AsyncIterator[str]:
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
