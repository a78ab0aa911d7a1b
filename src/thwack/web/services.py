"""What one server's routes share."""

from collections.abc import Callable
from typing import Annotated

from fastapi import Depends, Request

from thwack.web import limits, live
from thwack.web.access import Access
from thwack.web.workers import Lane


class Services:
    def __init__(self, access: Access, prepare_worker: Callable[[], None]) -> None:
        self.access = access
        self.quick = Lane(prepare_worker, seconds=limits.QUICK_SECONDS, niceness=5)
        # Apart from `quick`, so that a tough target's rounds to drop never hold up the odds of the next attack.
        self.outlooks = Lane(prepare_worker, seconds=limits.QUICK_SECONDS, niceness=10)
        self.lab = Lane(prepare_worker, seconds=limits.LAB_SECONDS, niceness=19)
        self.masters_news = live.Broadcast(live.for_master)
        self.players_news = live.Broadcast(live.for_players)

    def close(self) -> None:
        """End everything that would keep a connection open."""
        for service in (self.masters_news, self.players_news, self.quick, self.outlooks, self.lab):
            service.close()


async def _services(request: Request) -> Services:
    services: Services = request.app.state.services
    return services


Shared = Annotated[Services, Depends(_services)]
