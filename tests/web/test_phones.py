"""Players' phones, in Chromium."""

import re
import select
import socket
import threading
from contextlib import contextmanager, suppress

import pytest
from playwright.sync_api import expect
from web.browsing import card, field, fits_the_screen, press, roll_at_the_table
from web.serving import eventually, serving

HERO = {"side": "party", "ac": 14, "max_hp": 20, "attacks": {"sword": {"bonus": 5, "damage": "2d6+3 slashing"}}}
BREATH = {"save": "dex", "dc": 12, "damage": "4d6 fire", "targets": 2}
ROSTER = {
    "system": "5e",
    "creatures": {
        "ana": HERO | {"initiative": 20, "notes": "A traitor."},
        "bo": HERO | {"initiative": 15, "actions": {"mend": {"heal": "5", "uses": 1}}},
        "drake": {"side": "foes", "initiative": 10, "ac": 15, "max_hp": 25, "attacks": {"breath": BREATH}},
        "lurker": {"side": "foes", "initiative": 5, "ac": 10, "max_hp": 5, "hidden": "unseen"},
    },
}


@pytest.fixture(autouse=True)
def empty_table(shared):
    yield
    shared.revoke_seats()


def claim(page, player, creature):
    press(page, "Claim a character")
    field(page, "Your name").fill(player)
    field(page, creature).check()
    press(page, "Ask the game master")
    expect(page.locator(".own")).to_contain_text("Waiting for the game master")


def use(page, name, target, verb="Attack"):
    page.locator(".offers").get_by_role("button", name=name).click()
    field(page.get_by_role("dialog"), target).check()
    press(page, verb)


def test_a_whole_fight_with_a_game_master_and_two_phones(shared, open_page):
    fight = shared.start(ROSTER)
    master = open_page(shared.link)
    kim, lee = (open_page(shared.url + shared.players_path, phone=True) for _ in range(2))
    for phone, player, creature in ((kim, "Kim", "ana"), (lee, "Lee", "bo")):
        claim(phone, player, creature)
        press(master, f"Approve {player}")
        expect(card(master, creature)).to_contain_text(player)
    expect(kim.locator("h1")).to_have_text("Your turn: ana")
    assert kim.title().startswith("Your turn")
    expect(lee.locator(".own .card")).to_contain_text("20/20")
    expect(lee.get_by_role("button", name="End turn")).to_have_count(0)
    press(lee, "Stats")
    expect(lee.get_by_role("dialog")).to_contain_text("AC14")
    lee.keyboard.press("Escape")

    with kim.expect_response("**/api/seat/dice"):
        field(kim, "I roll my own dice").check()
    use(kim, "sword", "drake")
    roll_at_the_table(kim, "sword on drake: 1d20", "15")
    kim.reload()  # As a locked phone may.
    roll_at_the_table(kim, "Damage.*: 2d6", "4 5")
    expect(card(master, "drake")).to_contain_text("13/25")
    expect(lee.locator(".latest")).to_contain_text("Hit on drake")
    kim.get_by_role("button", name="End turn").dblclick()

    use(lee, "sword", "drake")
    expect(master.locator(".entry.newest")).to_contain_text("bo attacks drake")
    master.keyboard.press("Control+z")
    expect(lee.locator(".latest")).to_contain_text(re.compile("taken something back.*ana ends its turn"))
    press(lee, "End turn")

    expect(master.locator("h1")).to_contain_text("drake")
    master.keyboard.type("24 fire on ana\n")
    expect(master.locator(".roll-prompt")).to_contain_text("Kim is asked on their phone")
    roll_at_the_table(kim, "save.*: 1d20", "3")
    expect(card(master, "ana")).to_contain_text("unconscious")
    master.keyboard.type("n\nn\n")
    roll_at_the_table(kim, "Death.*: 1d20", "12")
    expect(kim.locator("h1")).to_have_text("Your turn: ana")
    press(kim, "End turn")
    use(lee, "mend", "ana (out)", "Use")
    expect(kim.locator(".own .card")).to_contain_text("5/20")
    expect(lee.locator(".offers").get_by_role("button", name="mend")).to_have_class("spent")
    for phone in (kim, lee):
        assert fits_the_screen(phone)
        assert not any(secret in phone.content() for secret in ("lurker", "traitor", "13/25"))

    shared.act(fight, "damage", name="foes", amount=50)
    expect(master.locator(".winner")).to_contain_text("Victory for party")
    expect(kim.locator(".latest")).to_contain_text("Left standing: party")


def seated(shared, open_page, roster, creature):
    fight = shared.start(roster)
    master, phone = open_page(shared.link), open_page(shared.url + shared.players_path, phone=True)
    claim(phone, "Kim", creature)
    press(master, "Approve Kim")
    expect(phone.locator(".own .card")).to_be_visible()
    return fight, master, phone


def test_a_lost_reply_lands_once_and_more_than_a_turn_holds_is_put_to_the_game_master(shared, open_page):
    wizard = {"side": "party", "class": "wizard", "level": 7, "ac": 12, "spells": ["fireball"], "initiative": 20}
    foe = {"side": "foes", "initiative": 1, "ac": 10, "max_hp": 900, "effects": ["prone"]}
    fight, master, phone = seated(shared, open_page, {"system": "5e", "creatures": {"ana": wizard, "ogre": foe}}, "ana")
    press(phone, "prone")
    expect(phone.get_by_role("dialog")).to_contain_text("disadvantage")
    press(phone, "Close")

    phone.route("**/api/seat/do", lambda route: (route.fetch(), route.abort()))
    phone.locator(".offers").get_by_role("button", name="fireball").first.click()
    field(phone, "Slot").select_option("4")
    press(phone, "Attack")
    expect(phone.get_by_role("alert")).to_contain_text("only count once")
    phone.unroute("**/api/seat/do")
    press(phone, "Attack")
    expect(phone.locator(".notice")).to_contain_text("It counted once")
    counters = shared.get(fight)["creatures"]["ana"]["counters"]
    assert (shared.get(fight)["undoable"], counters["3rd_slots"], counters["4th_slots"]) == (1, 3, 0)

    phone.locator(".offers").get_by_role("button", name="fireball").first.click()
    press(phone, "Ask the game master")
    press(master, "Refuse")
    press(phone, "Dismiss")
    press(phone, "Ask for an undo")
    press(master, "Allow")
    expect(card(master, "ogre")).to_contain_text("900/900")


def test_the_game_masters_prompts_go_on_round_a_seated_player_who_has_offers_out_of_turn(shared, open_page):
    wizard = {"side": "party", "class": "wizard", "level": 3, "ac": 12, "max_hp": 30, "spells": ["shield"]}
    attacks = {"claw": {"bonus": 5, "damage": "2d6 slashing"}, "breath": BREATH}
    creatures = {
        "ana": wizard,
        "bo": HERO,
        "drake": ROSTER["creatures"]["drake"] | {"attacks": attacks, "initiative": 40},
    }
    fight, master, phone = seated(shared, open_page, {"system": "5e", "creatures": creatures}, "ana")
    with phone.expect_response("**/api/seat/dice"):
        field(phone, "I roll my own dice").check()
    field(master, "Attack").last.select_option("breath")
    field(master, "Target").select_option(label="All of party")
    master.keyboard.type("t\n")
    for _ in range(3):
        [asked] = eventually(lambda: shared.get(fight)["questions"])
        who = phone if asked["name"] == "ana" else master
        faces = "10" if asked["roll"] == "damage" else "20" if who is phone else "1"
        expect(phone.locator(".roll-prompt:visible")).to_have_count(int(who is phone))
        if who is phone:
            press(master, "Next turn")
            expect(master.locator(".notice")).to_contain_text("this roll first")
        roll_at_the_table(who, re.escape(asked["text"]), faces)
    expect(card(master, "bo")).to_contain_text("10/20")
    field(master, "Attack").last.select_option("claw")
    master.keyboard.type("14 9 on ana\n")
    expect(phone.locator(".own .card")).to_contain_text("16/30")
    expect(phone.locator(".latest")).to_contain_text("9 damage")
    master.clock.set_fixed_time(1000)
    master.keyboard.type("1 on bo\n\n")
    expect(master.get_by_role("alert")).to_contain_text("Kim may still use shield")
    assert shared.get(fight)["undoable"] == 2
    master.clock.set_fixed_time(1002)
    master.keyboard.press("Enter")
    expect(phone.locator(".notice")).to_contain_text("The chance to use shield has passed")
    master.keyboard.press("Control+z")
    press(phone, "Shield")
    expect(card(master, "ana")).to_contain_text("25/30")


def test_a_phone_has_its_games_options_and_hears_who_is_rolling_and_what_failed(shared, open_page):
    knight = {"side": "party", "initiative": 30, "features": ["deflect"], "use_the_force": 5}
    numbers = {"defense": 15, "threshold": 40, "max_hp": 200}
    creatures = {
        "ana": knight | numbers | {"attacks": {"saber": {"bonus": 30, "damage": "2d8"}}},
        "guard": numbers | {"side": "foes", "attacks": {"rifle": {"kind": "ranged", "damage": "3d8 energy"}}},
    }
    _, master, phone = seated(shared, open_page, {"system": "sagas", "creatures": creatures}, "ana")
    phone.locator(".offers").get_by_role("button", name="saber").click()
    field(phone, "Special").select_option("heavy")
    field(phone, "Grip").select_option("double")
    press(phone, "Attack")
    expect(master.locator(".entry.newest")).to_contain_text("special heavy, grip double")
    with phone.expect_response("**/api/seat/dice"):
        field(phone, "I roll my own dice").check()
    press(phone, "End turn")
    expect(field(master, "Called out")).to_have_attribute("placeholder", "22 to hit, 18 energy")
    master.keyboard.type("t\n")
    expect(phone.locator(".rolling")).to_have_text("The game master is rolling for guard's rifle.")
    roll_at_the_table(master, "rifle on ana", "16")
    roll_at_the_table(phone, "to deflect", "1")
    roll_at_the_table(master, "Damage", "8")
    expect(phone.locator(".latest")).to_contain_text("ana's deflect fails")
    expect(phone.locator(".rolling")).to_be_hidden()


def test_a_paladin_heals_any_amount_and_a_double_enter_loses_no_smite(shared, open_page):
    paladin = {"side": "party", "class": "paladin", "level": 5, "ac": 18, "weapons": ["longsword"], "initiative": 30}
    creatures = {"ana": paladin, "bo": HERO | {"hp": 1}, "ogre": {"like": "ogre", "side": "foes"}}
    fight, master, phone = seated(shared, open_page, {"system": "5e", "creatures": creatures}, "bo")
    field(master, "Called out").fill("19 9")
    master.keyboard.press("Enter")
    expect(master.locator(".questions li").first).to_contain_text("smite")
    master.keyboard.press("Enter")
    expect(master.get_by_role("alert")).to_contain_text("Press Roll")
    assert shared.get(fight)["undoable"] == 1

    shared.client.put(f"/api/seats/{shared.get('/api/seats')['seats'][0]['id']}", json={"creatures": ["ana"]})
    names = ["longsword", "longsword x2", "dodge", "lay on hands", "cure poison"]
    expect(phone.locator(".offers button strong")).to_have_text(names)
    press(phone, "Other actions")
    expect(phone.get_by_role("dialog")).to_contain_text("Hit dice")
    expect(phone.get_by_role("dialog")).not_to_contain_text("Legendary")
    press(phone, "Close")
    use(phone, "lay on hands", "bo", "Use")
    expect(phone.get_by_role("alert")).to_contain_text("from 1 to 25")
    field(phone, "Amount").fill("8")
    press(phone, "Use")
    expect(card(master, "bo")).to_contain_text("9/20")
    expect(card(master, "ana")).to_contain_text("17/25")


def test_the_game_master_declines_moves_and_revokes(shared, open_page):
    shared.start(ROSTER)
    master, phone = open_page(shared.link), open_page(shared.url + shared.players_path, phone=True)
    claim(phone, "Kim", "ana")
    press(master, "Decline Kim")
    claim(phone, "Kim", "bo")
    press(master, "Players")
    press(master.get_by_role("dialog"), "Approve Kim")
    plays = master.get_by_role("group", name="Kim plays")
    field(plays, "ana").check()
    expect(phone.locator(".own .card h3")).to_have_text(["bo", "ana"])
    field(plays, "bo").uncheck()
    expect(phone.locator(".own .card h3")).to_have_text(["ana"])
    press(master, "Revoke Kim\u2019s seat")
    expect(phone.get_by_role("button", name="Claim a character")).to_be_visible()
    expect(phone.locator("h1")).to_have_text("ana\u2019s turn")


def test_a_phone_gets_over_a_change_that_was_undone_before_it_became_news(shared, open_page):
    shared.start(ROSTER)
    phone = open_page(shared.url + shared.players_path, phone=True)
    claim(phone, "Kim", "ana")
    shared.client.put(f"/api/seats/{shared.get('/api/seats')['seats'][0]['id']}", json={"creatures": ["ana"]})
    expect(phone.locator("h1")).to_have_text("Your turn: ana")
    passed = phone.request.get(f"{phone.url}/table").json() | {"turn": "bo", "revision": 1}

    def end_the_turn_for_a_moment(route):
        phone.route("**/table", lambda reading: reading.fulfill(json=passed), times=1)
        route.fulfill(json=passed)

    phone.route("**/api/seat/next", end_the_turn_for_a_moment)
    phone.evaluate(
        "new MutationObserver(() => (window.moved ||= document.title.startsWith('The fight')))"
        ".observe(document.head, { childList: true, subtree: true })"
    )
    press(phone, "End turn")
    eventually(lambda: phone.evaluate("window.moved"))
    expect(phone.locator("h1")).to_have_text("Your turn: ana")


def test_a_seat_outlasts_the_server(tmp_path, open_page):
    with serving(tmp_path, share=True) as server:
        server.start(ROSTER)
        phone = open_page(server.url + server.players_path, phone=True)
        claim(phone, "Kim", "ana")
        server.client.put(f"/api/seats/{server.get('/api/seats')['seats'][0]['id']}", json={"creatures": ["ana"]})
    expect(phone.get_by_role("alert")).to_contain_text("Not connected")
    with serving(tmp_path, "--port", server.port, share=True):
        expect(phone.get_by_role("alert")).to_have_count(0)
        press(phone, "End turn")
        expect(phone.locator("h1")).to_have_text("bo\u2019s turn")


@contextmanager
def relay(port):
    """A port that passes everything on to the server. While `stalled` is set it goes quiet, but closes nothing."""
    stalled, done, other_end = threading.Event(), threading.Event(), {}

    def run():
        while not done.is_set():
            for ready in select.select([listener, *other_end], [], [], 0.05)[0]:
                if ready is listener:
                    near, far = listener.accept()[0], socket.create_connection(("127.0.0.1", port))
                    other_end.update({near: far, far: near})
                    continue
                with suppress(OSError):
                    if data := ready.recv(65536):
                        if not stalled.is_set():
                            other_end[ready].sendall(data)
                        continue
                with suppress(OSError):
                    other_end.pop(ready).shutdown(socket.SHUT_RDWR)
                ready.close()

    with socket.create_server(("127.0.0.1", 0)) as listener:
        thread = threading.Thread(target=run)
        thread.start()
        try:
            yield listener.getsockname()[1], stalled
        finally:
            done.set()
            thread.join()
            for end in other_end:
                end.close()


def test_a_stalled_connection_is_noticed_within_seconds_and_mended(shared, open_page):
    fight = shared.start(ROSTER)
    with relay(int(shared.port)) as (port, stalled):
        phone = open_page(f"http://127.0.0.1:{port}{shared.players_path}", phone=True)
        phone.clock.install(time=0)
        phone.clock.pause_at(3600)
        phone.reload()
        expect(phone.locator("h1")).to_contain_text("ana")
        stalled.set()
        shared.act(fight, "next")
        expect(phone.get_by_role("alert")).to_have_count(0)
        phone.clock.run_for(5500)  # Its clock stands still otherwise.
        expect(phone.get_by_role("alert")).to_contain_text("may be out of date")
        stalled.clear()
        phone.clock.resume()
        expect(phone.locator("h1")).to_contain_text("bo")
        expect(phone.get_by_role("alert")).to_have_count(0)


def test_a_smite_says_which_hit_it_is_for_and_why_it_asks_twice(shared, open_page):
    paladin = {"side": "party", "class": "paladin", "level": 5, "ac": 18, "weapons": ["longsword"], "initiative": 20}
    foe = {"side": "foes", "initiative": 1, "ac": 10, "max_hp": 90}
    creatures = {"ana": paladin, "ogre": foe, "bones": foe | {"type": "undead"}}
    fight, _, phone = seated(shared, open_page, {"system": "5e", "creatures": creatures}, "ana")
    with phone.expect_response("**/api/seat/dice"):
        field(phone, "I roll my own dice").check()
    aimed = ["longsword:ogre", "longsword:bones"]
    shared.act(fight, "do", name="ana", action="longsword x2", targets=aimed, dice={"attack": [1, 15]})
    expect(phone.locator(".questions li", has_text="Free smite would")).to_contain_text("(longsword on bones)")
    press(phone, "Free smite")
    roll_at_the_table(phone, "Radiant damage for longsword on bones.*: 2d8", "4 4")
    expect(phone.locator(".roll-prompt")).to_contain_text("Radiant damage (more against its type) for longsword")
    expect(phone.locator(".questions li")).to_have_count(0)


def test_a_miss_on_a_player_who_could_dodge_does_not_hold_up_the_game_master(shared, open_page):
    fight, master, phone = seated(shared, open_page, "hero", "ninja")
    shared.act(fight, "do", name="thug", action="club", targets=["ninja"], dice={"attack": [4, 4, 4]})
    expect(phone.locator(".questions li")).to_have_count(2)
    shared.act(fight, "do", name="thug", action="club", targets=["ninja"], dice={"attack": [1, 1, 1]})
    expect(master.locator(".entry.newest")).to_contain_text("Miss")
    expect(phone.locator(".questions li")).to_have_count(0)
    press(master, "Next turn")
    expect(master.locator(".entry.newest")).to_contain_text("ends its turn")


def test_a_player_whose_target_leaves_in_mid_roll_plays_on(shared, open_page):
    fight = shared.start(ROSTER)
    master, kim = open_page(shared.link), open_page(shared.url + shared.players_path, phone=True)
    claim(kim, "Kim", "ana")
    press(master, "Approve Kim")
    with kim.expect_response("**/api/seat/dice"):
        field(kim, "I roll my own dice").check()
    use(kim, "sword", "drake")
    roll_at_the_table(kim, "sword on drake: 1d20", "15")
    shared.act(fight, "remove", names="drake")
    roll_at_the_table(kim, "Damage.*: 2d6", "4 5")
    press(kim, "Dismiss")
    press(kim, "End turn")
    expect(kim.locator("h1")).to_contain_text("bo")
