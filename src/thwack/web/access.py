"""Who may reach the server: which hosts and origins, and with which token."""

import os
import re
import secrets
from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass, field
from urllib.parse import quote

from pydantic import AnyUrl, ValidationError
from starlette.datastructures import Headers, MutableHeaders
from starlette.middleware.cors import CORSMiddleware
from starlette.requests import HTTPConnection
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from thwack.errors import ThwackError, quoted
from thwack.web import limits
from thwack.web.refusals import NEEDS_SEAT, NEEDS_TOKEN, TOO_LARGE, refusal
from thwack.web.seats import Seat, Seats

LOOPBACK = "127.0.0.1"
LOOPBACK_NAMES = (LOOPBACK, "localhost", "[::1]")
PLAYERS_PATH = "/players/"
SEAT_PATHS = re.compile(r"/api/seat(/.*)?")
ASSETS_PATH = "/static/"
TOKEN_KEY = "token"

BARE_PAGES = re.compile(r"/|(/api)?/(docs|openapi\.json)|/players/[^/]+")
"""These are the same for everyone. A browser loads them with no token, and their scripts then send it."""
OPEN_PATHS = re.compile(
    r"/api/(roll|odds|attack|attack/odds|systems|systems/[^/]+)"
    r"|/page/(dice|dice/csv|check|import|export|extract|tactics|bestiary|recipes|monster|stat-blocks|lab|lab/subject|lab/replay)"
    r"|/(api|page/lab)/(simulate|day|build|compare|sweep|tune)"
)
"""These touch nothing stored, so they need no token until the server is shared. The lab asks for it for a fight."""

HEADERS = {
    "content-security-policy": (
        "default-src 'self'; img-src 'self' data:; object-src 'none'; base-uri 'none'; form-action 'none';"
        " frame-ancestors 'none'"
    ),
    "cross-origin-opener-policy": "same-origin",
    "cross-origin-resource-policy": "same-origin",
    "referrer-policy": "same-origin",
    "x-content-type-options": "nosniff",
}


def new_token() -> str:
    return secrets.token_urlsafe(16)


def chosen_token() -> str:
    """THWACK_TOKEN if it is set, or else a new one."""
    token = os.environ.get("THWACK_TOKEN") or new_token()
    if not re.fullmatch(r"[!-~]{1,200}", token):
        raise ThwackError("THWACK_TOKEN must be up to 200 ASCII letters, digits and punctuation marks, with no spaces.")
    return token


@dataclass(frozen=True)
class Access:
    """One run of the server. It is shared once it has network `addresses`."""

    port: int
    addresses: tuple[str, ...] = ()
    master_token: str = field(default_factory=new_token)
    players_token: str = field(default_factory=new_token)
    origins: Collection[str] = ()
    """The other sites whose pages may call the API."""

    @property
    def shared(self) -> bool:
        return bool(self.addresses)

    @property
    def master_link(self) -> str:
        return f"http://{LOOPBACK}:{self.port}/?{TOKEN_KEY}={quote(self.master_token, safe='')}"

    @property
    def players_links(self) -> list[str]:
        """A link for each network that this computer is on, the likeliest first."""
        return [f"http://{host}:{self.port}{PLAYERS_PATH}{self.players_token}" for host in self.addresses or [LOOPBACK]]

    def is_master(self, request: HTTPConnection) -> bool:
        return _same(_token(request), self.master_token)

    def is_player(self, request: HTTPConnection, seats: Seats) -> bool:
        """The players' link changes with each run of the server, but an old one still works for whoever has a seat."""
        token = request.scope["path"].removeprefix(PLAYERS_PATH).partition("/")[0]
        return _same(token, self.players_token) or seat_of(request, seats) is not None


def seat_of(request: HTTPConnection, seats: Seats) -> Seat | None:
    return seats.with_key(_token(request))


class Guard:
    """Checks every request, live connections included, before anything else sees it."""

    def __init__(self, app: ASGIApp, access: Access, seats: Seats) -> None:
        self.app, self.access, self.seats = app, access, seats
        self._for_allowed_sites = CORSMiddleware(
            self._guard,
            allow_origins=list(access.origins),
            allow_methods=("GET", "POST", "PUT", "DELETE"),
            allow_headers=("authorization", "last-event-id"),
            allow_private_network=True,  # Chrome asks this before a site on the internet may call this computer.
        )

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        await (self._for_allowed_sites if self._is_from_an_allowed_site(scope) else self._guard)(scope, receive, send)

    def _is_from_an_allowed_site(self, scope: Scope) -> bool:
        """Such a page is like any program: it has only the token or key that it sends itself."""
        return scope["path"].startswith("/api/") and Headers(scope=scope).get("origin") in self.access.origins

    async def _guard(self, scope: Scope, receive: Receive, send: Send) -> None:
        request = HTTPConnection(scope)
        refused = self._foreign(request) or self._locked(request) or _oversized(request)

        async def send_guarded(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                headers.update(HEADERS)
                headers["cache-control"] = "no-cache" if scope["path"].startswith(ASSETS_PATH) else "no-store"
            await send(message)

        await (refusal(*refused) if refused else self.app)(scope, receive, send_guarded)

    def _foreign(self, request: HTTPConnection) -> tuple[int, str] | None:
        host = request.headers.get("host", "").lower()
        name, colon, port = host.rpartition(":")
        # Any other name could be a site that has pointed itself at this computer.
        if (name if colon and port.isdigit() else host) not in (*LOOPBACK_NAMES, *self.access.addresses):
            return 403, "This server answers only at the address that `thwack serve` printed."
        if self._is_from_an_allowed_site(request.scope):
            return None
        # A browser sends no Origin for an image or a script, but it does say that another site asked.
        embedded = request.headers.get("sec-fetch-site") in ("cross-site", "same-site")
        embedded = embedded and request.headers.get("sec-fetch-mode") != "navigate"
        if embedded or request.headers.get("origin", f"http://{host}").lower() != f"http://{host}":
            return 403, "Pages from other sites cannot use this server."
        return None

    def _locked(self, request: HTTPConnection) -> tuple[int, str] | None:
        path: str = request.scope["path"]
        if BARE_PAGES.fullmatch(path):
            return None
        if path.startswith(PLAYERS_PATH):
            if self.access.is_player(request, self.seats):
                return None
            return 403, "This link is out of date. Ask the game master for the new one."
        if SEAT_PATHS.fullmatch(path):
            return None if seat_of(request, self.seats) else (401, NEEDS_SEAT)
        is_open = path.startswith(ASSETS_PATH) or (not self.access.shared and OPEN_PATHS.fullmatch(path))
        return None if is_open or self.access.is_master(request) else (401, NEEDS_TOKEN)


def _oversized(request: HTTPConnection) -> tuple[int, str] | None:
    return (413, TOO_LARGE) if int(request.headers.get("content-length", 0)) > limits.LARGEST_BODY else None


def _token(request: HTTPConnection) -> str:
    """Never from a cookie, which a browser would send to every port of the host."""
    scheme, _, token = request.headers.get("authorization", "").partition(" ")
    return token if scheme.lower() == "bearer" else request.query_params.get(TOKEN_KEY, "")


def _same(offered: str, token: str) -> bool:
    return secrets.compare_digest(offered.encode(errors="replace"), token.encode())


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
