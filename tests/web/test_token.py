"""Who gets at saved fights and rosters on a computer with several accounts."""

import os
import queue
import stat
import sys
from pathlib import Path

import httpx
import pytest
from click.testing import CliRunner
from playwright.sync_api import expect
from web.serving import eventually, every_route, serving, status

from thwack.cli import main
from thwack.web import browser as web_browser

posix_only = pytest.mark.skipif(os.name != "posix", reason="needs file modes and a script for a browser")


def test_whatever_is_stored_needs_the_token_on_loopback_and_nothing_else_does(server):
    stored = (
        "/api/fights",
        "/page/fights",
        "/page/rosters",
        "/page/lab/fights",
        "/page/table",
        "/page/news",
        "/page/invitation",
    )
    stored += ("/api/bin", "/api/seat")
    wrong = {"authorization": f"Bearer {server.token[:-1]}"}
    for method, path in every_route():
        if not path.startswith("/players/"):
            for headers in ({}, wrong):
                assert (status(server.stranger, path, method, headers=headers) == 401) == path.startswith(stored), path


@pytest.mark.parametrize(
    ("question", "more"),
    [
        ("simulate", {"trials": 5}),
        ("compare", {"attacker": "fighter", "targets": ["ogre"]}),
        ("sweep", {"trials": 5, "vary": {"ogre.max_hp": [50]}}),
        ("tune", {"trials": 5, "field": "ogre.max_hp", "goal": "win=50%", "within": [50, 60]}),
    ],
)
def test_the_lab_needs_the_token_only_to_ask_about_a_fight(server, question, more):
    fight = server.start("rise").split("/")[-1]
    for path in (f"/api/{question}", f"/page/lab/{question}"):
        assert status(server.stranger, path, "POST", json={"roster": server.starter("rise"), **more}) == 200
        assert status(server.client, path, "POST", json={"fight": fight, **more}) == 200
        for name in (fight, fight + "x", ""):  # The advice for a wrong name would list the fights.
            refused = server.stranger.post(path, json={"fight": name, **more})
            assert refused.status_code == 401
            assert "Bearer TOKEN" in refused.json()["error"]


def test_the_specification_says_which_operations_need_the_token(server):
    for path, methods in server.get("/api/openapi.json")["paths"].items():
        assert {"security" in operation for operation in methods.values()} == {
            path.startswith(("/api/fights", "/api/bin", "/api/seat"))
        }


def test_a_chosen_token_works_in_a_header_and_the_link(tmp_path, monkeypatch):
    token = 'a+b/c=;"&%41'
    monkeypatch.setenv("THWACK_TOKEN", token)
    with serving(tmp_path) as server, httpx.Client(base_url=server.url, trust_env=False) as visitor:
        assert status(visitor, "/api/fights", headers={"authorization": f"Bearer {token}"}) == 200
        assert status(visitor, "/api/fights") == 401
        assert status(visitor, server.link.replace("/?", "/api/fights?")) == 200


@pytest.mark.parametrize("token", ["two words", "Zoë", "line\n"])
def test_a_token_that_no_header_can_carry_is_refused(token):
    result = CliRunner().invoke(main, ["serve", "--port", "0", "--no-browser"], env={"THWACK_TOKEN": token})
    assert result.exit_code == 2
    assert "THWACK_TOKEN must be" in result.stderr


@posix_only
@pytest.mark.parametrize("share", [False, True])
def test_the_page_opens_in_one_step_with_no_token_in_any_argument(tmp_path, monkeypatch, open_page, share):
    program, heard = tmp_path / "browser", tmp_path / "arguments"
    program.write_text(f'#!/bin/sh\nprintf %s "$*" > "{heard}"\n')
    program.chmod(0o755)
    monkeypatch.setenv("BROWSER", str(program))
    monkeypatch.setenv("HOME", str(tmp_path))
    with serving(tmp_path, share=share, in_browser=True) as server:
        server.start("rise")
        eventually(lambda: heard.exists() and heard.read_text())
        [forwarder] = tmp_path.glob("*.html")
        assert heard.read_text() == forwarder.as_uri()
        assert server.token not in heard.read_text()
        assert stat.S_IMODE(forwarder.stat().st_mode) == 0o600
        page = open_page(forwarder.as_uri())
        expect(page.locator("h1")).to_contain_text("turn")
        assert server.token not in page.url
        page.reload()
        expect(page.locator("h1")).to_contain_text("turn")
    assert not forwarder.exists()


@pytest.mark.parametrize(
    ("platform", "chosen", "directly"),
    [("win32", False, True), ("darwin", False, True), ("darwin", True, False), ("linux", False, False)],
)
def test_a_file_forwards_the_browser_only_where_arguments_are_public(tmp_path, monkeypatch, platform, chosen, directly):
    opened, link = queue.Queue(), "http://127.0.0.1:1/?token=secret"
    monkeypatch.setattr(web_browser.webbrowser, "open", opened.put)
    monkeypatch.setattr(web_browser, "SECONDS_TO_OPEN", 0.01)
    monkeypatch.setattr(Path, "home", lambda: tmp_path)
    monkeypatch.setattr(os, "environ", {"BROWSER": "lynx"} if chosen else {})
    monkeypatch.setattr(sys, "platform", platform)
    with web_browser.opening(link):
        assert ("secret" in opened.get(timeout=30)) == directly
        eventually(lambda: not list(tmp_path.iterdir()))


def test_a_page_opened_without_the_token_says_what_to_do(server, open_page):
    expect(open_page(server.url).locator("main")).to_contain_text("Open the link that")


@posix_only
def test_what_the_server_stores_is_for_its_owner_alone(server):
    server.start("rise")
    server.get("/page/rosters")
    folder = server.folder / "data"
    stored = [folder / "current", folder / "rosters.sqlite", *folder.glob("*.fight")]
    assert {stat.S_IMODE(path.stat().st_mode) for path in stored} == {0o600}
