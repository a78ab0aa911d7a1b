"""What one server's routes share, and answering a request from a worker."""

import asyncio
import json
from collections.abc import AsyncGenerator, AsyncIterator, Callable
from contextlib import aclosing
from functools import partial
from typing import Annotated

from fastapi import Depends, Request, Response
from fastapi.responses import StreamingResponse

from thwack.errors import ThwackError
from thwack.fight import Fight
from thwack.web import limits, live
from thwack.web.access import Access
from thwack.web.live import LogFollowers
from thwack.web.refusals import refusal, refusal_for
from thwack.web.saved_fights import fight_id
from thwack.web.seats import Seats
from thwack.web.views import PlayersTable
from thwack.web.workers import NICEST, Task, Workers


class Services:
    def __init__(self, access: Access, prepare_worker: Callable[[], None]) -> None:
        self.access = access
        self.log_followers = LogFollowers()
        pool = partial(Workers, prepare_worker, seconds=limits.QUICK_SECONDS)
        self.quick = pool(workers=2, niceness=5)
        # Apart from `quick`, so that a tough target's rounds to drop never hold up the odds of the next attack.
        self.outlooks = pool(workers=1, niceness=10)
        self.lab = pool(workers=2, niceness=NICEST, seconds=limits.LAB_SECONDS)
        # Its worker keeps the battle that it has compiled, so it may finish although the fight has moved on.
        self.meter = pool(workers=1, niceness=NICEST, grace=limits.QUICK_SECONDS)
        self.seats = Seats()
        self.masters_news = live.Broadcast(self._for_master, lambda: self.seats.changes)
        self.players_news = live.Broadcast(self._for_players, lambda: self.seats.changes)

    def changes(self, fight: Fight) -> int:
        """Rises with each change at the table: in the fight, its questions or the seats."""
        return self.seats.changes + fight.changes

    def _for_master(self, fight: Fight) -> live.News:
        return {None: {"id": fight_id(fight.path), "revision": fight.revision, "changes": self.changes(fight)}}

    def _for_players(self, fight: Fight) -> live.News:
        table = PlayersTable(fight)
        return {None: table.view, **{seat.id: table.for_seat(seat) for seat in self.seats}}

    def close(self) -> None:
        """End everything that would keep a connection open."""
        self.log_followers.close()
        for service in (self.masters_news, self.players_news, self.quick, self.outlooks, self.lab, self.meter):
            service.close()


async def _services(request: Request) -> Services:
    services: Services = request.app.state.services
    return services


WithServices = Annotated[Services, Depends(_services)]


LINES = "application/x-ndjson"


async def ask_worker(request: Request, workers: Workers, task: Task) -> Response:
    """The task's result. A client that accepts `LINES` gets a line for each report of progress first.

    The work lasts only as long as the client is there to hear the answer.
    """
    if LINES in request.headers.get("accept", ""):
        return StreamingResponse(_lines(workers.run(task)), media_type=LINES)
    result = asyncio.create_task(_result(workers.run(task)))
    gone = asyncio.create_task(_until_gone(request))
    try:
        await asyncio.wait((result, gone), return_when=asyncio.FIRST_COMPLETED)
        return result.result() if result.done() else refusal(400, "The client left before the answer was ready.")
    finally:
        result.cancel()
        gone.cancel()


async def _result(reports: AsyncGenerator[tuple[str, str]]) -> Response:
    results = [text async for kind, text in reports if kind == "result"]
    return Response(results[0], media_type="application/json")


async def _until_gone(request: Request) -> None:
    while (await request.receive())["type"] != "http.disconnect":
        pass


async def _lines(reports: AsyncGenerator[tuple[str, str]]) -> AsyncIterator[str]:
    try:
        async with aclosing(reports):
            async for kind, text in reports:
                yield f'{{"{kind}": {text}}}\n'
    except ThwackError as error:
        yield json.dumps(refusal_for(error)) + "\n"
