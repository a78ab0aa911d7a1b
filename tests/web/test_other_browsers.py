"""A short visit in Firefox, and in WebKit, which is what an iPhone has."""

import csv
import os
import shutil

import pytest
from web.other_browsers import CONTROL, ENTER, NO_KEY, SECONDS, firefox, webkit
from web.serving import eventually

pytestmark = pytest.mark.browser

NEEDS = {firefox: ["firefox-esr"], webkit: ["WebKitWebDriver", "Xvfb"]}
HERO = {"side": "party", "ac": 14, "max_hp": 20, "attacks": {"sword": {"bonus": 5, "damage": "2d6+3 slashing"}}}
ROSTER = {"system": "5e", "creatures": {"ana": HERO, "ogre": HERO | {"side": "foes"}}}


@pytest.fixture(scope="module", params=NEEDS, ids=lambda start: start.__name__)
def other(request, tmp_path_factory):
    if missing := [program for program in NEEDS[request.param] if not shutil.which(program)]:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"This needs {' and '.join(missing)} on PATH.")
    with request.param(tmp_path_factory.mktemp("home")) as browser:
        yield browser


def test_a_player_claims_a_character_and_plays_a_turn(shared, other):
    fight = shared.start(ROSTER, initiative={"ana": 20, "ogre": 10})
    other.open(shared.url + shared.players_path)
    other.press("Claim a character")
    other.type("dialog input[type=text]", "Kim")
    other.click("dialog input[type=radio]")
    other.press("Ask the game master")
    other.wait_for(".own", "Waiting for the game master")
    seat = shared.get("/api/seats")["seats"][-1]["id"]
    shared.client.put(f"/api/seats/{seat}", json={"creatures": ["ana"]})
    other.wait_for("h1", "Your turn: ana")

    other.open(shared.url + shared.players_path)  # The seat is kept.
    other.click(".own input[type=checkbox]")
    eventually(lambda: shared.get("/api/seats")["seats"][-1]["own_dice"])
    other.click(".offers button")
    other.press("Attack")
    for asked, faces in ((": 1d20", "15"), (": 2d6", "4 5")):
        other.wait_for(".roll-prompt", asked)
        other.type(".roll-prompt input", faces + ENTER)
    other.wait_for(".latest", "Hit on ogre")
    other.press("End turn")
    other.wait_for("h1", "ogre")
    assert shared.get(fight)["creatures"]["ogre"]["hp"] == 8
    shared.revoke_seats()


def test_a_copied_link_gives_the_same_answer_and_it_can_be_downloaded(server, other):
    other.open(f"{server.link}#/lab/sweep?roster=starter:sagas")
    other.click(".lab .go button")
    other.wait_for(".answer [aria-busy=false] .headline", ", by ")
    answer = other.text(".answer .chart")
    other.press("Copy a link")
    other.wait_for(".notice", "copied")
    other.open(f"{server.link}#/lab/dice")
    other.type("main input[type=text]", f"{CONTROL}av{NO_KEY}")
    pasted = "return document.querySelector('main input[type=text]').value"
    eventually(lambda: other.run(pasted).startswith(server.url), SECONDS)
    other.open(other.run(pasted))
    other.click(".lab .go button")
    other.wait_for(".answer .chart", answer)

    other.press("Download CSV")
    [sheet] = eventually(lambda: [one for one in other.downloads.glob("*.csv") if one.stat().st_size], SECONDS)
    assert len(list(csv.DictReader(sheet.read_text("utf-8-sig").splitlines()))) > 5
    other.press("Save as a picture")
    [picture] = eventually(lambda: [one for one in other.downloads.glob("*.png") if one.stat().st_size], SECONDS)
    assert picture.read_bytes().startswith(b"\x89PNG")
