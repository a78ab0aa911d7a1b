"""The three pages, and what the game master's fight screen asks for beyond the API."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, TypedDict

import segno
from fastapi import APIRouter, Request, Response
from fastapi.responses import FileResponse, RedirectResponse

from thwack.fight import Fight
from thwack.fight.commands import DECLARED
from thwack.fight.text import log_markdown
from thwack.web import saved_fights
from thwack.web.access import PLAYERS_PATH
from thwack.web.refusals import json_response
from thwack.web.routes.bodies import arguments_in, body_of, route
from thwack.web.routes.fights import Count, FightId, Found, Players, done
from thwack.web.seat_commands import own_rollers_in
from thwack.web.services import WithServices
from thwack.web.views import masters_table
from thwack.web.work import attacks

ASSETS = Path(__file__).parent.parent / "static"

site = APIRouter()


@site.get("/")
async def masters_page() -> Response:
    return FileResponse(ASSETS / "master.html")


@site.get("/api/docs")
async def api_page() -> Response:
    return FileResponse(ASSETS / "api.html")


@site.get("/docs")
@site.get("/openapi.json")
async def where_people_look_first(request: Request) -> Response:
    return RedirectResponse(f"/api{request.url.path}")


class Link(TypedDict):
    link: str
    code: str
    """The same as a picture of a QR code."""


class Invitation(TypedDict):
    shared: bool
    links: list[Link]


@site.get("/page/invitation")
def invitation(services: WithServices) -> Response:
    links = [
        Link(link=link, code=segno.make_qr(link).svg_data_uri(light="white")) for link in services.access.players_links
    ]
    return json_response(Invitation(shared=services.access.shared, links=links))


@site.get(PLAYERS_PATH + "{token}")
async def players_page() -> Response:
    return FileResponse(ASSETS / "players.html")


page = APIRouter()

ASKING = ("attack", "do", "act", "damage", "heal", "next", "auto", "delay", "rest")
"""The commands whose dice can be asked for."""


@page.get("/table")
def table(services: WithServices, last: Count = None) -> Response:
    """The current fight and the end of its log, or null if there is none."""
    if (path := saved_fights.current_path()) is None:
        return json_response(None)
    fight = Fight(path)
    changes = services.changes(fight)  # Read first: if it changes meanwhile, the page asks again.
    return json_response(masters_table(fight, last, services.seats, changes))


@page.get("/news")
async def news(services: WithServices) -> Response:
    services.meter.warm_up()  # A page is open, and will ask for it as soon as there is a fight.
    return services.masters_news.response()


@page.get("/fights/{fight}/creature")
def creature(fight: Found, name: str) -> Response:
    return json_response(fight.creature(name).to_dict())


@page.get("/fights/{fight}/markdown")
def markdown(fight: Found, players: Players) -> Response:
    return Response(log_markdown(fight.log(players=players), fight.system.title), media_type="text/markdown")


route(page, "POST /fights/{fight}/preview", attacks.preview, "quick")
route(page, "POST /fights/{fight}/outlooks", attacks.outlooks, "outlooks")
route(page, "POST /fights/{fight}/usual-attack", attacks.usual_attack, "outlooks")
route(page, "GET /fights/{fight}/meter", attacks.meter, "meter")


def _endpoint(name: str) -> Callable[..., Response]:
    def play(id: FightId, body: Any, services: WithServices, ask: bool = False) -> Response:
        """As in the API, but it waits for any roll that a player makes, and with `ask` for every other too."""
        fight = saved_fights.find_fight(id)
        rollers = own_rollers_in(fight, services.seats)
        if ask and name == "auto":  # Thwack plays the foes, but the table still rolls the party's dice.
            rollers = [name for name, card in fight.show()["cards"].items() if not card["hidden"]]
            ask = False
        return done(fight, lambda: fight.begin(name, own_dice=rollers, ask_all=ask, **arguments_in(body)))

    play.__annotations__["body"] = body_of(DECLARED[name], without=("dice", "totals", "seed", "roll_rest", "next_roll"))
    return play


for _name in ASKING:
    page.post(f"/fights/{{fight}}/play/{_name}")(_endpoint(_name))
