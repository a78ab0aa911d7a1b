"""Each promise that docs/browser.md makes under "Safety"."""

import json
import socket
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import httpx
import pytest
from web.serving import NETWORK_ADDRESS, eventually, every_route, serving, status

from thwack import ThwackError
from thwack.web import limits, network
from thwack.web.access import BARE_PAGES, Access
from thwack.web.routes import pages


def test_it_listens_on_loopback_unless_shared(server):
    assert server.url.startswith("http://127.0.0.1:")
    for everywhere, address in ((False, "127.0.0.1"), (True, "0.0.0.0")):
        with network.listen(0, everywhere=everywhere) as listener:
            assert listener.getsockname()[0] == address


def test_a_taken_port_is_named(server):
    with pytest.raises(ThwackError, match=f"Port {server.port} is in use"):
        network.listen(int(server.port), everywhere=False)


@pytest.mark.parametrize(
    "headers",
    [
        {"host": "evil.example"},
        {"host": "localhost.evil.example:80"},
        {"host": "localhost:80@evil.example"},
        {"host": "192.0.2.8"},
        {"origin": "http://evil.example"},
        {"origin": "http://127.0.0.1:1"},
        {"origin": "null"},
        {"sec-fetch-site": "cross-site", "sec-fetch-mode": "no-cors"},
    ],
    ids=str,
)
def test_a_foreign_host_or_origin_is_refused_everywhere(server, shared, headers):
    for one in (server, shared):
        for path in ("/", "/api/fights", "/page/news", f"{one.players_path}/news", "/static/master.js"):
            assert status(one.client, path, headers={"origin": one.url}) == 200
            assert status(one.client, path, headers=headers) == 403
        assert status(one.client, "/api/roll", "POST", json={"expression": "d6"}, headers=headers) == 403


def test_the_network_address_is_a_host_only_when_shared(server, shared):
    for one, expected in ((server, 403), (shared, 200)):
        assert status(one.stranger, one.players_path, headers={"host": f"{NETWORK_ADDRESS}:{one.port}"}) == expected


def test_when_shared_every_other_route_needs_the_game_masters_token(shared):
    players_token = shared.players_path.split("/")[-1]
    assert f"http://{NETWORK_ADDRESS}:{shared.port}{shared.players_path}" in shared.printed
    routes = [(method, path) for method, path in every_route() if not path.startswith("/players/")]
    routes = [(method, path) for method, path in routes if not BARE_PAGES.fullmatch(path)]
    assert len(routes) > 40
    wrong = {"authorization": f"Bearer {players_token}"}
    for method, path in routes:
        assert status(shared.stranger, path, method) == 401, path
        assert status(shared.stranger, path, method, headers=wrong, params={"token": players_token}) == 401, path


def test_the_players_token_opens_only_their_view_and_a_claim(shared):
    opened = {(method, path.removeprefix("/players/{token}")) for method, path in every_route() if "{token}" in path}
    assert opened == {("GET", ""), ("GET", "/news"), ("GET", "/table"), ("GET", "/system"), ("POST", "/claim")}
    shared.start("rise")
    for method, path in opened:
        assert status(shared.stranger, shared.players_path + path, method) == (200 if method == "GET" else 422)
        assert status(shared.stranger, shared.players_path[:-1] + path, method) == (403 if path else 200)
    for start in (shared.players_path, "/static"):
        for way_out in ("/%2e%2e/%2e%2e/api/fights", "/..%2f..%2fapi/fights", "/%2e%2e/access.py"):
            assert status(shared.stranger, start + way_out) == 404


def test_a_link_that_is_out_of_date_says_so(shared):
    assert "Ask the game master for the new one" in shared.stranger.get("/players/old/table").json()["error"]


def test_tokens_are_long_and_new_each_time():
    tokens = [token for one in (Access(1), Access(1)) for token in (one.master_token, one.players_token)]
    assert len(set(tokens)) == 4
    assert min(map(len, tokens)) >= 22


def test_no_cookie_carries_the_token_to_other_ports(shared):
    with httpx.Client(base_url=shared.url, trust_env=False) as browser:
        assert "set-cookie" not in browser.get("/", params={"token": shared.token}).headers
        assert browser.get("/api/fights").status_code == 401


def all_that_a_player_is_sent(shared, max_hp, damage, segments):
    """The bytes of a fight in which a hidden foe is hurt and a hero starts to die."""
    roster = shared.starter("elemental")
    for creature in roster["creatures"].values():
        del creature["initiative"]  # So that they go as listed.
    roster["creatures"]["chief"] |= {"max_hp": max_hp, "keystones": {"crown": f"Stone {max_hp}"}}
    fight = shared.start(roster, name=f"Ambush {max_hp}")
    hit = {"attack": [5] * 8, "defense": [1] * 6, "damage": [damage] * 3}
    steps = [
        ("attack", {"attacker": "pyromancer", "targets": ["chief"], "dice": hit}),
        ("damage", {"name": "chief", "amount": damage * 1111}),
        ("damage", {"name": "monk", "amount": 50, "dice": {"segments": segments}}),
        ("next", {}),
        ("next", {"dice": {"dying": [1] * 9}}),
        ("add", {"name": "bandit", "set": {"max_hp": max_hp}}),
        ("edit", {"names": ["bandit"], "changes": {"max_hp": max_hp}}),
        ("undo", {"steps": 4}),
        ("redo", {"steps": 4}),
    ]
    sent = [shared.stranger.get(shared.players_path + path).text for path in ("", "/system", "/table")]
    with shared.listening(f"{shared.players_path}/news") as news:
        next(text for text in news if '"revision": 1,' in text)  # Until then it may tell of the fight before.
        for action, body in steps:
            was = shared.get(fight, players=True)["revision"]
            shared.act(fight, action, **body)
            if (revision := shared.get(fight, players=True)["revision"]) == was:
                continue  # Players are not told of it at all.
            sent.append(next(text for text in news if json.loads(text)["revision"] == revision))
    assert shared.get(fight)["creatures"]["monk"]["segments_left"] == sum(segments) - 3
    return "\n".join(sent)


def test_no_byte_sent_to_a_player_holds_a_secret(shared):
    sent = all_that_a_player_is_sent(shared, max_hp=73_519, damage=3, segments=[6, 5])
    assert "Hit on chief" in sent
    assert '"hp": -2' in sent
    for secret in ("73519", "3333", '"segments_left":', "segments left 1", "Ambush", shared.token, str(shared.folder)):
        assert secret not in sent
    # If other secrets give the very same bytes, the bytes can tell nothing of them.
    assert sent == all_that_a_player_is_sent(shared, max_hp=86_243, damage=4, segments=[2, 3])


def test_a_player_is_not_told_where_a_broken_fight_is(shared):
    name = shared.start("rise").split("/")[-1]
    (shared.folder / "data" / f"{name}.fight").write_text("Not a fight.")
    with shared.listening(f"{shared.players_path}/news") as news:
        assert "null" in news
    for path in ("/system", "/table"):
        assert shared.stranger.get(shared.players_path + path).json()["error"] == "There is no fight at the moment."
    assert "is not a fight" in shared.client.get("/page/table").json()["error"]


def test_no_request_can_name_a_path_or_load_code(server, tmp_path):
    roster, code, outside = tmp_path / "private.json", tmp_path / "code.py", tmp_path / "outside.fight"
    roster.write_text(json.dumps(server.starter("rise")))
    code.write_text("open(__file__ + '.ran', 'w')")
    server.command_line("fight", "--file", outside, "start", roster)
    fight, table = server.start("rise", name=f"../../{tmp_path}/made"), server.starter("rise")
    attack = {"attacker": "fighter", "target": "ogre"}
    for path, body in [
        ("/api/attack", {"roster": str(roster), **attack}),
        ("/api/attack", {"roster": {"system": str(code)}, **attack}),
        ("/api/attack", {"roster": {"system": "..cli"}, **attack}),
        ("/api/simulate", {"roster": str(roster)}),
        ("/api/simulate", {"fight": str(outside.with_suffix(""))}),
        ("/api/simulate", {"roster": table, "scheduler": server.url}),
        ("/api/fights", {"roster": table, "path": str(tmp_path / "made.fight")}),
        (f"{fight}/add", {"revision": 1, "name": "ogre", "source": str(roster)}),
        (f"/page/import?name={roster}", str(roster)),
    ]:
        assert server.client.post(path, json=body).is_client_error, body
    assert status(server.client, f"/api/fights/{str(outside.with_suffix('')).replace('/', '%2F')}") == 404
    assert sorted(tmp_path.iterdir()) == [code, outside, roster]
    assert (server.folder / "data" / f"{fight.split('/')[-1]}.fight").exists()


def test_a_fight_named_at_start_up_is_the_current_one(server, tmp_path):
    (tmp_path / "party.json").write_text(json.dumps(server.starter("rise")))
    server.command_line("fight", "--file", tmp_path / "far.fight", "start", tmp_path / "party.json")
    with serving(tmp_path, "--file", tmp_path / "far.fight") as other:
        current = other.get("/api/fights")["current"]
        assert other.act(f"/api/fights/{current}", "next")["revision"] == 2


def test_a_spreadsheet_does_not_take_a_name_for_a_formula(server):
    roster = server.starter("rise")
    roster["creatures"]["=1+1"] = roster["creatures"].pop("ogre")
    sheets = [
        server.post("/page/export", roster=roster, ending="csv")["text"],
        server.post("/page/lab/simulate", roster=roster, trials=10)["csv"],
        server.post("/page/lab/compare", roster=roster, attacker="fighter", targets=["=1+1"])["csv"],
    ]
    assert all(sheet.count("=1+1") == sheet.count("'=1+1") > 0 for sheet in sheets)


def test_a_body_past_the_limit_is_refused_whether_or_not_it_states_its_length(server):
    chunk = b" " * (limits.LARGEST_BODY // 5 + 1)
    for content in (chunk * 5, iter([chunk] * 5)):
        response = server.client.post("/api/roll", content=content, headers={"content-type": "application/json"})
        assert (response.status_code, response.json()["error"][-5:]) == (413, "5 MB.")


def test_players_cannot_use_up_the_game_masters_live_connections(shared):
    request = f"GET {shared.players_path}/news HTTP/1.1\r\nHost: localhost\r\n\r\n".encode()
    with ExitStack() as connections:
        for _ in range(limits.MOST_WATCHERS):
            connection = connections.enter_context(socket.create_connection(("127.0.0.1", int(shared.port))))
            connection.sendall(request)
            connection.recv(1)
        assert status(shared.stranger, f"{shared.players_path}/news") == 429
        assert status(shared.client, "/page/news") == 200
    eventually(lambda: status(shared.stranger, f"{shared.players_path}/news") == 200)


def test_an_action_sent_twice_or_from_a_stale_page_is_applied_once(server):
    fight = server.start("rise")
    body = {"name": "ogre", "amount": 5, "revision": server.get(fight)["revision"]}
    before = server.get(fight)["creatures"]["ogre"]["hp"]
    with ThreadPoolExecutor(6) as threads:
        statuses = threads.map(lambda _: status(server.client, f"{fight}/damage", "POST", json=body), range(6))
    assert sorted(statuses) == [200] + [409] * 5
    assert server.get(fight)["creatures"]["ogre"]["hp"] == before - 5
    server.act(fight, "undo")
    assert status(server.client, f"{fight}/damage", "POST", json=body) == 409
    assert status(server.client, f"{fight}/damage", "POST", json={"name": "ogre", "amount": 5}) == 422


def test_pages_run_only_their_own_scripts_and_never_build_html_from_text(server):
    for path in ("/", server.players_path, "/api/docs"):
        policy = server.client.get(path).headers["content-security-policy"]
        assert "default-src 'self'" in policy
        assert "unsafe" not in policy
    scripts = "".join(path.read_text("utf-8") for path in pages.ASSETS.rglob("*.js"))
    assert "createElement" in scripts
    assert not any(word in scripts for word in ("innerHTML", "outerHTML", "insertAdjacentHTML", "document.write"))
