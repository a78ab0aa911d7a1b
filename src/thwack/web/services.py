"""What one server's routes share."""

from collections.abc import Callable
from functools import partial
from typing import Annotated

from fastapi import Depends, Request

from thwack.fight import Fight
from thwack.web import limits, live
from thwack.web.access import Access
from thwack.web.log_events import Followers
from thwack.web.saved_fights import fight_id
from thwack.web.seats import Seats
from thwack.web.table import PlayersTable
from thwack.web.workers import Lane


class Services:
    def __init__(self, access: Access, prepare_worker: Callable[[], None]) -> None:
        self.access = access
        self.followers = Followers()
        lane = partial(Lane, prepare_worker, seconds=limits.QUICK_SECONDS)
        self.quick = lane(workers=2, niceness=5)
        # Apart from `quick`, so that a tough target's rounds to drop never hold up the odds of the next attack.
        self.outlooks = lane(workers=1, niceness=10)
        self.lab = lane(workers=2, niceness=19, seconds=limits.LAB_SECONDS)
        # Its worker keeps the battle that it has compiled, so it may finish although the fight has moved on.
        self.meter = lane(workers=1, niceness=19, grace=limits.QUICK_SECONDS)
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
        self.followers.close()
        for service in (self.masters_news, self.players_news, self.quick, self.outlooks, self.lab, self.meter):
            service.close()


async def _services(request: Request) -> Services:
    services: Services = request.app.state.services
    return services


Shared = Annotated[Services, Depends(_services)]
