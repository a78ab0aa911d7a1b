"""The web application, with its routes inside the guard, and running it until it is told to stop."""

import mimetypes
import socket
from contextlib import AbstractContextManager, ExitStack
from functools import partial
from importlib.metadata import version
from typing import Any

import uvicorn
from fastapi import Depends, FastAPI
from fastapi.security import HTTPBearer
from fastapi.staticfiles import StaticFiles
from starlette.middleware.body_limit import RequestBodyLimitMiddleware
from starlette.types import ASGIApp

from thwack.systems import loaded_files
from thwack.web import limits, work
from thwack.web.access import ASSETS_PATH, Access, Guard
from thwack.web.refusals import explain_refusals
from thwack.web.routes import fights, lab, pages, questions, seats, systems
from thwack.web.routes.bodies import REFUSALS, refuse_unknown_parts
from thwack.web.routes.examples import HOW_TO_SEND, add_address_examples
from thwack.web.services import Services

ABOUT = "Rolls, exact odds, explained attacks, simulations and tracked fights. The answers are those of `--json`."

# Python takes these from the Windows registry, where any program may have changed them, and browsers obey them.
MEDIA_TYPES = {
    ".css": "text/css",
    ".html": "text/html",
    ".js": "text/javascript",
    ".png": "image/png",
    ".svg": "image/svg+xml",
}


class _WithExamples(FastAPI):
    def openapi(self) -> dict[str, Any]:
        return add_address_examples(super().openapi())


def create_app(services: Services) -> ASGIApp:
    for ending, media_type in MEDIA_TYPES.items():
        mimetypes.add_type(media_type, ending)
    app = _WithExamples(
        title="Thwack",
        description=f"{ABOUT} {HOW_TO_SEND}",
        version=version("thwack"),
        openapi_url="/api/openapi.json",
        docs_url=None,  # FastAPI's own pages load their scripts from the internet.
        redoc_url=None,
        generate_unique_id_function=lambda route: route.name,
    )
    app.state.services = services
    explain_refusals(app)
    checked = [Depends(refuse_unknown_parts)]
    # The guard checks the token. This only tells the API's readers of it.
    locked = [*checked, Depends(HTTPBearer(auto_error=False))]
    stored = (fights.api, fights.acting, seats.api, seats.seated)
    for router in (questions.api, lab.api, *stored, systems.api):
        needs_token = services.access.shared or any(router is one for one in stored)
        app.include_router(router, prefix="/api", responses=REFUSALS, dependencies=locked if needs_token else checked)
    for router in (questions.page, lab.page, pages.page):
        app.include_router(router, prefix="/page", include_in_schema=False, dependencies=checked)
    app.include_router(seats.players, include_in_schema=False, dependencies=checked)
    app.include_router(pages.site, include_in_schema=False)
    # Only the package's copy of Swagger UI is used, so that the API's page works offline.
    app.mount(ASSETS_PATH + "swagger", StaticFiles(packages=[("fastapi_swagger", "resources")]))
    app.mount(ASSETS_PATH.rstrip("/"), StaticFiles(directory=pages.ASSETS))
    app.add_middleware(RequestBodyLimitMiddleware, max_body_size=limits.LARGEST_BODY)  # For one of unstated length.
    return Guard(app, services.access, services.seats)


SECONDS_TO_FINISH = 5


class Server(uvicorn.Server):
    """Enters `while_serving` once it answers, and leaves it on stopping: after a signal, `run` may not return."""

    def __init__(self, access: Access, while_serving: AbstractContextManager[None]) -> None:
        self.services = Services(access, partial(work.prepare, tuple(loaded_files)))
        self._while_serving, self._leaving = while_serving, ExitStack()
        super().__init__(
            uvicorn.Config(
                create_app(self.services),
                log_level="warning",
                access_log=False,  # It would print the tokens.
                proxy_headers=False,
                server_header=False,
                lifespan="off",
                ws="none",
                timeout_graceful_shutdown=SECONDS_TO_FINISH,
            )
        )

    async def startup(self, sockets: list[socket.socket] | None = None) -> None:
        await super().startup(sockets)
        self.services.quick.warm_up()
        self.services.outlooks.warm_up()
        self._leaving.enter_context(self._while_serving)

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        self._leaving.close()
        self.services.close()
        await super().shutdown(sockets)
