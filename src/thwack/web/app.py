"""The web application: its routes, inside the guard."""

import mimetypes
from importlib.metadata import version

from fastapi import Depends, FastAPI
from fastapi.security import HTTPBearer
from fastapi.staticfiles import StaticFiles
from starlette.middleware.body_limit import RequestBodyLimitMiddleware
from starlette.types import ASGIApp

from thwack.web import limits
from thwack.web.access import ASSETS_PATH, Guard
from thwack.web.problems import explain_problems
from thwack.web.routes import actions, fights, lab, pages, questions, rosters, systems
from thwack.web.routes.bodies import REFUSALS
from thwack.web.services import Services

ABOUT = "Rolls, exact odds, explained attacks, simulations and tracked fights. The answers are those of `--json`."

# Some Windows registries call scripts plain text, and a browser will not run a module served as that.
mimetypes.add_type("text/javascript", ".js")


def create_app(services: Services) -> ASGIApp:
    app = FastAPI(
        title="Thwack",
        description=ABOUT,
        version=version("thwack"),
        openapi_url="/api/openapi.json",
        docs_url=None,  # FastAPI's own pages load their scripts from the internet.
        redoc_url=None,
        generate_unique_id_function=lambda route: route.name,
    )
    app.state.services = services
    explain_problems(app)
    # The guard checks the token. This only tells the API's readers of it.
    token = [Depends(HTTPBearer(auto_error=False))] if services.access.shared else []
    for router in (questions.api, lab.api, fights.api, actions.api, systems.api):
        app.include_router(router, prefix="/api", responses=REFUSALS, dependencies=token)
    for router in (questions.page, lab.page, fights.page, rosters.page):
        app.include_router(router, prefix="/page", include_in_schema=False)
    app.include_router(pages.site, include_in_schema=False)
    app.mount(ASSETS_PATH + "swagger", StaticFiles(packages=[("fastapi_swagger", "resources")]))
    app.mount(ASSETS_PATH.rstrip("/"), StaticFiles(directory=pages.ASSETS))
    app.add_middleware(RequestBodyLimitMiddleware, max_body_size=limits.LARGEST_BODY)  # For one of unstated length.
    return Guard(app, services.access)
