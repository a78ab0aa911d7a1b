"""Letting pages from the sites that `--allow-origin` names call the API."""

from collections.abc import Collection
from contextlib import suppress

from pydantic import AnyUrl, ValidationError
from starlette.datastructures import Headers
from starlette.middleware.cors import CORSMiddleware
from starlette.types import ASGIApp, Receive, Scope, Send

from thwack.engine.fields.refusing import quoted
from thwack.errors import ThwackError

_ADDED_BY_BROWSERS = (b"origin", b"sec-fetch-site")


def read_origin(text: str) -> str:
    """As a browser writes it: in lower case, with no final slash and no port that is the usual one."""
    with suppress(ValidationError):
        url = AnyUrl(text)
        has_more = url.username or url.password or url.query or url.fragment or url.path not in (None, "/")
        if url.host and "*" not in url.host and "," not in url.host and not has_more:
            return f"{url.scheme}://{str(url).split('/')[2]}".rstrip("?#").lower()
    raise ThwackError(
        f"--allow-origin: {quoted(text)} is not an origin. Give one site's scheme, host and any port,"
        " with no path and no wildcard, such as http://localhost:30000."
    )


class AllowedOrigins:
    """Passes on such a page's request as a program's, which has only the token or key that it sends itself.

    Every other request goes on as it is, and the guard refuses one from another site.
    """

    def __init__(self, app: ASGIApp, origins: Collection[str]) -> None:
        self._app, self._origins = app, origins
        self._for_other_sites = CORSMiddleware(
            self._as_a_programs,
            allow_origins=list(origins),
            allow_methods=("GET", "POST", "PUT", "DELETE"),
            allow_headers=("authorization", "last-event-id"),
            allow_private_network=True,  # Chrome asks this before a site on the internet may call this computer.
        )

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        await (self._for_other_sites if self._is_allowed(scope) else self._app)(scope, receive, send)

    def _is_allowed(self, scope: Scope) -> bool:
        if scope["type"] != "http" or not scope["path"].startswith("/api/"):
            return False
        headers = Headers(scope=scope)
        origin = headers.get("origin")
        return origin in self._origins

    async def _as_a_programs(self, scope: Scope, receive: Receive, send: Send) -> None:
        headers = [(name, value) for name, value in scope["headers"] if name not in _ADDED_BY_BROWSERS]
        await self._app({**scope, "headers": headers}, receive, send)
