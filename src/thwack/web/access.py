"""Who may reach the server: which hosts and origins, and with which token."""

import secrets
from dataclasses import dataclass, field

from starlette.datastructures import MutableHeaders
from starlette.requests import HTTPConnection
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from thwack.web import limits
from thwack.web.problems import TOO_LARGE, refusal, refusal_page

LOOPBACK = "127.0.0.1"
LOOPBACK_NAMES = (LOOPBACK, "localhost", "[::1]")
PLAYERS_PATH = "/players/"
ASSETS_PATH = "/static/"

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


@dataclass(frozen=True)
class Access:
    """One run of the server. It is shared once it has network `addresses`, and then the game master needs a token."""

    port: int
    addresses: tuple[str, ...] = ()
    master_token: str = field(default_factory=new_token)
    players_token: str = field(default_factory=new_token)

    @property
    def shared(self) -> bool:
        return bool(self.addresses)

    @property
    def master_link(self) -> str:
        return f"http://{LOOPBACK}:{self.port}/" + (f"?token={self.master_token}" if self.shared else "")

    @property
    def players_links(self) -> list[str]:
        """A link for each network that this computer is on, the likeliest first."""
        return [f"http://{host}:{self.port}{PLAYERS_PATH}{self.players_token}" for host in self.addresses or [LOOPBACK]]

    @property
    def cookie(self) -> str:
        # Browsers do not keep cookies apart by port, so two servers would overwrite each other's.
        return f"thwack-{self.port}"


class Guard:
    """Checks every request, live connections included, before anything else sees it."""

    def __init__(self, app: ASGIApp, access: Access) -> None:
        self.app, self.access = app, access

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            await self.app(scope, receive, send)
            return
        request = HTTPConnection(scope)
        refused = self._foreign(request) or self._locked(request) or _oversized(request)

        async def send_guarded(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                headers.update(HEADERS)
                headers["cache-control"] = "no-cache" if scope["path"].startswith(ASSETS_PATH) else "no-store"
                if not refused and _same(request.query_params.get("token", ""), self.access.master_token):
                    cookie = f"{self.access.cookie}={self.access.master_token}; Path=/; HttpOnly; SameSite=Strict"
                    headers.append("set-cookie", cookie)
            await send(message)

        told = refusal_page if "text/html" in request.headers.get("accept", "") else refusal
        await (told(*refused) if refused else self.app)(scope, receive, send_guarded)

    def _foreign(self, request: HTTPConnection) -> tuple[int, str] | None:
        host = request.headers.get("host", "").lower()
        name, colon, port = host.rpartition(":")
        # Any other name could be a site that has pointed itself at this computer.
        if (name if colon and port.isdigit() else host) not in (*LOOPBACK_NAMES, *self.access.addresses):
            return 403, "This server answers only at the address that `thwack serve` printed."
        # A browser sends no Origin for an image or a script, but it does say that another site asked.
        embedded = request.headers.get("sec-fetch-site") in ("cross-site", "same-site")
        embedded = embedded and request.headers.get("sec-fetch-mode") != "navigate"
        if embedded or request.headers.get("origin", f"http://{host}").lower() != f"http://{host}":
            return 403, "Pages from other sites cannot use this server."
        return None

    def _locked(self, request: HTTPConnection) -> tuple[int, str] | None:
        path: str = request.scope["path"]
        if path.startswith(PLAYERS_PATH):
            if _same(path.removeprefix(PLAYERS_PATH).partition("/")[0], self.access.players_token):
                return None
            return 403, "This link is out of date. Ask the game master for the new one."
        if not self.access.shared or path.startswith(ASSETS_PATH):
            return None
        scheme, _, bearer = request.headers.get("authorization", "").partition(" ")
        offered = (
            bearer if scheme.lower() == "bearer" else "",
            request.query_params.get("token", ""),
            request.cookies.get(self.access.cookie, ""),
        )
        if any(_same(token, self.access.master_token) for token in offered):
            return None
        return 401, "This needs the game master's token. Open the link that `thwack serve --share` printed."


def _oversized(request: HTTPConnection) -> tuple[int, str] | None:
    return (413, TOO_LARGE) if int(request.headers.get("content-length", 0)) > limits.LARGEST_BODY else None


def _same(offered: str, token: str) -> bool:
    return secrets.compare_digest(offered.encode(errors="replace"), token.encode())
