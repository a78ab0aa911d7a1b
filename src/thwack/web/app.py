"""The web application: its routes, inside the guard."""

import mimetypes
from importlib.metadata import version
from typing import Any

from fastapi import Depends, FastAPI
from fastapi.security import HTTPBearer
from fastapi.staticfiles import StaticFiles
from starlette.middleware.body_limit import RequestBodyLimitMiddleware
from starlette.types import ASGIApp

from thwack.web import limits
from thwack.web.access import ASSETS_PATH, Guard
from thwack.web.problems import explain_problems
from thwack.web.routes import actions, fights, filing, lab, pages, questions, rosters, seats, systems, table
from thwack.web.routes.bodies import REFUSALS
from thwack.web.routes.examples import HOW_TO_SEND, add_address_examples
from thwack.web.services import Services
from thwack.web.strict_requests import refuse_unknown_parts

ABOUT = "Rolls, exact odds, explained attacks, simulations and tracked fights. The answers are those of `--json`."

# Python takes these from the Windows registry, where any program may have changed them, and browsers obey them.
MEDIA_TYPES = {
    ".css": "text/css",
    ".html": "text/html",
    ".js": "text/javascript",
    ".png": "image/png",
    ".svg": "image/svg+xml",
}


class Described(FastAPI):
    def openapi(self) -> dict[str, Any]:
        return add_address_examples(super().openapi())


def create_app(services: Services) -> ASGIApp:
    for ending, media_type in MEDIA_TYPES.items():
        mimetypes.add_type(media_type, ending)
    app = Described(
        title="Thwack",
        description=f"{ABOUT} {HOW_TO_SEND}",
        version=version("thwack"),
        openapi_url="/api/openapi.json",
        docs_url=None,  # FastAPI's own pages load their scripts from the internet.
        redoc_url=None,
        generate_unique_id_function=lambda route: route.name,
    )
    app.state.services = services
    explain_problems(app)
    checked = [Depends(refuse_unknown_parts)]
    # The guard checks the token. This only tells the API's readers of it.
    locked = [*checked, Depends(HTTPBearer(auto_error=False))]
    stored = (fights.api, actions.api, filing.api, seats.api, seats.seated)
    for router in (questions.api, lab.api, *stored, systems.api):
        needs_token = services.access.shared or any(router is one for one in stored)
        app.include_router(router, prefix="/api", responses=REFUSALS, dependencies=locked if needs_token else checked)
    for router in (questions.page, lab.page, table.page, rosters.page):
        app.include_router(router, prefix="/page", include_in_schema=False, dependencies=checked)
    app.include_router(seats.players, include_in_schema=False, dependencies=checked)
    app.include_router(pages.site, include_in_schema=False)
    # Only the package's copy of Swagger UI is used, so that the API's page works offline.
    app.mount(ASSETS_PATH + "swagger", StaticFiles(packages=[("fastapi_swagger", "resources")]))
    app.mount(ASSETS_PATH.rstrip("/"), StaticFiles(directory=pages.ASSETS))
    app.add_middleware(RequestBodyLimitMiddleware, max_body_size=limits.LARGEST_BODY)  # For one of unstated length.
    return Guard(app, services.access, services.seats)
