"""`thwack serve --allow-origin`."""

import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest
from web.serving import serving, status

from thwack import ThwackError
from thwack.web.access import read_origin

TABLETOP = "https://tabletop.example"
FROM_TABLETOP = {"origin": TABLETOP, "sec-fetch-site": "cross-site", "sec-fetch-mode": "cors"}


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    """Another site on this computer, with an empty page."""
    handler = partial(SimpleHTTPRequestHandler, directory=tmp_path_factory.mktemp("site"))
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as other:
        threading.Thread(target=other.serve_forever).start()
        yield f"http://127.0.0.1:{other.server_port}"
        other.shutdown()


@pytest.fixture(scope="module")
def allowing(tmp_path_factory, site):
    with serving(tmp_path_factory.mktemp("allowing"), "--allow-origin", TABLETOP, "--allow-origin", site) as served:
        yield served
        assert served.errors() == ""


@pytest.mark.parametrize(
    ("typed", "origin"),
    [
        ("HTTPS://Tabletop.Example:443/", TABLETOP),
        ("http://localhost:30000", "http://localhost:30000"),
        ("http://[::1]:80", "http://[::1]"),
        ("https://würfel.example", "https://xn--wrfel-kva.example"),
        ("chrome-extension://abcdef", "chrome-extension://abcdef"),
    ],
)
def test_an_origin_is_read_as_a_browser_sends_it(typed, origin):
    assert read_origin(typed) == origin


@pytest.mark.parametrize(
    "typed",
    [
        "*",
        "null",
        "",
        "localhost:30000",
        "https://*.example",
        f"{TABLETOP}/game",
        "file:///a",
        "http://a@b",
        "http://a:x",
    ],
)
def test_anything_but_one_origin_is_refused(typed):
    with pytest.raises(ThwackError, match="is not an origin"):
        read_origin(typed)


def test_only_a_named_origin_passes_the_preflight(allowing):
    asking = {"access-control-request-method": "DELETE", "access-control-request-headers": "authorization,content-type"}
    allowed = allowing.stranger.options("/api/fights/any", headers=FROM_TABLETOP | asking)
    assert (allowed.status_code, allowed.headers["access-control-allow-origin"]) == (200, TABLETOP)
    assert "access-control-allow-credentials" not in allowed.headers
    for origin in ("http://tabletop.example", f"{TABLETOP}:8", f"{TABLETOP}.example", "null"):
        refused = allowing.client.options("/api/fights/any", headers=asking | {"origin": origin})
        assert refused.status_code == 403
        assert "access-control-allow-origin" not in refused.headers


def test_it_needs_the_token(allowing):
    refused = allowing.stranger.get("/api/fights", headers=FROM_TABLETOP)
    assert (refused.status_code, refused.headers["access-control-allow-origin"]) == (401, TABLETOP)
    answered = allowing.stranger.get("/api/fights", headers=FROM_TABLETOP, params={"token": allowing.token})
    assert answered.status_code == 200


def test_it_opens_nothing_but_the_api_at_the_servers_own_address(allowing):
    for path in ("/", "/page/rosters", "/page/invitation", allowing.players_path):
        assert status(allowing.client, path, headers=FROM_TABLETOP) == 403
    assert status(allowing.client, "/api/fights", headers=FROM_TABLETOP | {"host": "tabletop.example"}) == 403


def test_a_browser_on_a_named_site_can_call_the_api(allowing, server, site, open_page):
    page = open_page(site)
    start = """async ([url, token, roster]) => {
        const headers = { authorization: `Bearer ${token}`, "content-type": "application/json" };
        const sent = fetch(`${url}/api/fights`, { method: "POST", headers, body: JSON.stringify({ roster }) });
        return sent.then((answer) => answer.json(), () => null);
    }"""
    roster = allowing.starter("sagas")
    assert page.evaluate(start, [server.url, server.token, roster]) is None
    fight = page.evaluate(start, [allowing.url, allowing.token, roster])
    assert fight["round"] == 1
