"""The pages, used in Chromium as a person would use them."""

import csv
import re

import pytest
from playwright.sync_api import expect
from web.browsing import aim_at, begin, card, downloaded, field, fits_the_screen, open_file, press, roll_at_the_table
from web.saved_rosters import Saved
from web.serving import SYSTEMS

HTML = '<img src=x onerror=alert(1)> & <b>"Bo"</b>'


@pytest.mark.parametrize("system", SYSTEMS)
def test_a_newcomer_plays_a_fight(server, open_page, system):
    page = open_page(f"{server.link}#/new", meter=True)
    newest = page.locator(".entry.newest")
    page.click(f"[data-system={system}]")
    begin(page)
    if not page.locator(".card.targeted").count():
        page.locator(".likely button").first.click()
    expect(page.locator(".figures")).to_contain_text(re.compile(r"To hit.*%"))
    fight = f"/api/fights/{server.get('/api/fights')['current']}"
    at_first = server.get(fight)

    press(page, "Roll")
    expect(newest).to_contain_text(f"{at_first['turn']} attacks")
    event = next(one for one in server.get(f"{fight}/log")["entries"][-1]["events"] if one["steps"])
    expect(newest).to_contain_text(event["headline"])
    newest.locator("button.rule").first.click()
    rules = {rule["id"]: rule["text"] for rule in server.get(f"/api/systems/{system}")["rules"]}
    expect(page.get_by_role("dialog")).to_contain_text(rules[event["steps"][0]["rule"]].partition("`")[0])
    page.keyboard.press("Escape")

    victim = at_first["order"][-1]
    press(page, f"Damage {victim}")
    field(page, "Amount").fill("500")
    page.keyboard.press("Enter")
    expect(card(page, victim)).to_have_class(re.compile(r"\bout\b"))
    expect(page.get_by_role("dialog")).to_have_count(0)
    page.keyboard.type("n\n")
    expect(newest).to_contain_text("ends its turn")
    expect(page.locator("h1")).to_have_text(f"{server.get(fight)['turn']}\u2019s turn")
    at_last = server.get(fight)

    page.keyboard.type("z\n" * 3)
    expect(newest).to_contain_text("The turn order")
    assert server.get(fight)["creatures"] == at_first["creatures"]
    page.keyboard.type("y\n" * 3)
    expect(newest).to_contain_text("ends its turn")
    assert server.get(fight)["creatures"] == at_last["creatures"]


def test_options_typed_dice_and_several_targets(server, open_page):
    fight = server.start("sagas", initiative={"knight": 99, "trooper": 98, "droid": 97})
    page = open_page(server.link)
    aim_at(page, "trooper")
    expect(page.locator(".figures")).to_contain_text("75.00%")
    page.get_by_text("Options for this attack").click()
    field(page, "Bonus").fill("much")
    expect(page.locator("[data-field=bonus]")).to_contain_text("is not a whole number")
    field(page, "Bonus").fill("12")
    expect(page.locator(".figures")).to_contain_text("85.00%")
    press(page, "Also target droid")
    expect(page.locator(".odds tbody tr")).to_have_count(2)
    expect(page.locator(".outlook p")).to_contain_text(["trooper drops in", "droid drops in"])

    field(page, "Ask for the table\u2019s dice").check()
    page.get_by_role("button", name="Roll", exact=True).dblclick()
    roll_at_the_table(page, "trooper: 1d20", "4")
    roll_at_the_table(page, "Damage.*: 2d8", "4 9")
    expect(page.get_by_role("alert")).to_contain_text("is not a roll of 2d8")
    roll_at_the_table(page, "Damage.*: 2d8", "11")
    expect(page.locator(".entry.newest .event")).to_contain_text(["Hit: 17 damage", "Miss"])
    expect(card(page, "trooper")).to_contain_text("16/40")
    expect(field(page, "Bonus")).to_have_value("10")
    assert server.get(fight)["revision"] == 2


def test_quick_presses_follow_from_each_other(server, open_page):
    fight = server.start("rise")
    page = open_page(server.link)
    expect(page.locator(".card.turn")).to_be_visible()
    page.keyboard.type("n\nn\np\n")
    expect(page.locator(".entry.newest")).to_contain_text(f"{server.get(fight)['order'][2]} plays its turn")
    assert server.get(fight)["revision"] == 4


def test_a_systems_own_actions_and_arranging_the_fight(server, open_page):
    fight = server.start("elemental")
    hit = {"attack": [5] * 8, "defense": [1] * 4, "damage": [2, 2, 2]}
    server.act(fight, "attack", attacker="pyromancer", targets=["bandit"], dice=hit)
    page = open_page(server.link)
    press(page, "Make it nonlethal")
    expect(card(page, "bandit")).to_contain_text("nonlethal")
    press(page, "More for monk")
    field(page, "HP").fill("20")
    press(page, "Save")
    expect(card(page, "monk")).to_contain_text("20/48")
    press(page, "More for pyromancer")
    field(page, "More to do").select_option("Heal with talent")
    page.get_by_role("dialog").get_by_role("combobox").last.select_option("monk")
    field(page.get_by_role("dialog"), "Ask for the table\u2019s dice").check()
    press(page, "Heal with talent")
    roll_at_the_table(page, "Heal.*: 2d", "3 4")
    expect(card(page, "monk")).to_contain_text("29/48")
    press(page, "Add creatures")
    page.get_by_role("dialog").get_by_label("Creature").select_option("bandit")
    field(page, "How many").fill("2")
    press(page, "Add")
    expect(card(page, "bandit-3")).to_contain_text("31/31")
    press(page, "More")
    assert "Enter bandit-2 and bandit-3" in downloaded(page, "Download the log")


def test_a_dying_creatures_turn_offers_its_own_dice_and_no_attack(server, open_page):
    fight = server.start("elemental", initiative={"pyromancer": 99, "monk": 98})
    server.act(fight, "damage", name="monk", amount=50, dice={"segments": [6, 6]})
    page = open_page(server.link)
    press(page, "Next turn")
    expect(page.locator(".odds")).to_contain_text("monk is out")
    expect(page.get_by_role("button", name="Roll", exact=True)).to_be_disabled()
    press(page, "More")
    press(page, "Next turn, with the table\u2019s dice…")
    roll_at_the_table(page, "Dying.*: 3d6", "1 2 3")
    for _ in range(2):  # A round has three segments.
        roll_at_the_table(page, "Dying.*: 3d6", "1 1 1")
    expect(card(page, "monk")).to_contain_text("-14/48")


def test_any_of_an_army_is_chosen_from_a_list_and_the_keys_work_at_once(server, open_page):
    server.start("rise", creatures=["fighter", "wolf x60"], initiative={"fighter": 99})
    page = open_page(server.link)
    expect(page.locator(".entry.newest")).to_contain_text("and 11 more")
    field(page, "Target").focus()
    field(page, "Target").select_option("wolf-60")
    page.keyboard.type("r\n")
    expect(page.locator(".entry.newest")).to_contain_text("fighter attacks wolf-60")


def test_a_stale_page_is_refused_and_catches_up(server, open_page):
    fight = server.start("rise", initiative={"fighter": 99, "wizard": 98})
    page = open_page("about:blank")
    page.route("**/page/news*", lambda route: route.abort())
    page.goto(server.link)
    expect(page.get_by_role("alert")).to_contain_text("Not connected")
    server.act(fight, "next")
    press(page, "Next turn")
    expect(page.locator(".notice")).to_contain_text("has changed since you last saw it")
    expect(page.locator("h1")).to_contain_text("wizard")
    assert server.get(fight)["revision"] == 2


def test_a_players_phone_and_the_game_master_follow_the_command_line(shared, open_page):
    shared.start("rise", initiative={"fighter": 99, "wizard": 98})
    master = open_page(shared.link, phone=True)
    press(master, "Players")
    expect(master.get_by_alt_text("QR code")).to_be_visible()
    link = master.get_by_role("dialog").get_by_role("link").get_attribute("href")
    assert shared.token not in master.url + link
    assert link.endswith(shared.players_path)
    master.keyboard.press("Escape")

    player = open_page(shared.url + shared.players_path, phone=True)
    expect(card(player, "fighter")).to_contain_text("34/34")
    shared.command_line("fight", "damage", "fighter", "4")
    for page in (player, master):
        expect(card(page, "fighter")).to_contain_text("30/34")
        assert fits_the_screen(page)
    press(master, "Next turn")
    expect(player.locator("h1")).to_contain_text("wizard")
    assert not re.search(r"\d", card(player, "ogre").inner_text())
    shared.start("hero")
    for page in (player, master):
        expect(card(page, "wyvern")).to_be_visible()


def test_names_appear_as_typed_on_every_screen(server, open_page):
    fighter = '{ side = "%s", max_hp = 20, ac = 10, attacks = { \'%s\' = { damage = "1d6" } } }'
    names = (HTML, "__proto__")
    lines = [
        f"creatures.'{name}' = {fighter % (side, name)}" for name, side in zip(names, ("party", "<i>"), strict=True)
    ]
    page = open_page(f"{server.link}#/new")
    open_file(page, "odd.toml", "\n".join(['system = "d20"', *lines]))
    expect(page.locator(".index li")).to_contain_text(names)
    editor = page.url
    press(page, "Try in the lab")
    press(page, "Simulate")
    expect(page.locator(".answer")).to_contain_text(HTML)
    assert HTML in [row["of"] for row in csv.DictReader(downloaded(page, "Download CSV").splitlines())]
    page.goto(editor)
    press(page, "Start a fight")
    press(page, "Start the fight")
    begin(page)
    expect(page.locator(".figures")).to_be_visible()
    press(page, "Roll")
    for one in (page, open_page(server.url + server.players_path)):
        expect(one.locator(".card h3")).to_have_text(names)
        expect(one.locator(".entry.newest")).to_contain_text(f"{HTML} attacks __proto__ with {HTML}")
        expect(one.locator("main img, main i")).to_have_count(0)


def test_a_screen_that_is_being_left_cannot_put_its_address_back(server, open_page):
    page = open_page(f"{server.link}#/new")
    left_at = page.evaluate(
        """async (script) => {
        const { rewriteAddress } = await import(new URL("common/address.js", script));
        location.hash = "#/lab/dice";
        rewriteAddress("#/new?late");
        return location.hash;
    }""",
        page.locator("script[type=module]").evaluate("(script) => script.src"),
    )
    assert left_at == "#/lab/dice"


def test_the_api_page_works_offline(server, open_page):
    page = open_page(f"{server.url}/docs")
    page.get_by_text("/api/roll", exact=True).click()
    press(page, "Execute")
    expect(page.locator(".live-responses-table")).to_contain_text('"total"')


def test_no_screen_speaks_in_keys(server, open_page):
    def keys_on(page):
        text = page.evaluate(
            "document.body.textContent + [...document.querySelectorAll('[placeholder]')].map((box) => box.placeholder)"
        )
        return re.findall(r".{0,30}(?:[a-z]_[a-z]|[a-z]=|`|--[a-z]).{0,30}", text)

    creatures = server.get("/api/systems/5e", starter="party-5")["starter"]["creatures"]
    creatures["lich"] = {"like": "bestiary: lich", "side": "foes"}
    fight = server.start({"system": "5e", "creatures": creatures}, initiative={"wizard": 99})
    server.act(fight, "edit", names=["lich"], changes={"max_hp": 400})
    page = open_page(server.link)
    field(page, "Advantage").check()
    page.keyboard.type("27 to hit, 9 damage\n")
    expect(page.locator(".entry.newest")).to_contain_text("advantage, 27 to hit, 9 damage")
    press(page, "More for wizard")
    expect(field(page, "HP")).to_be_visible()
    assert keys_on(page) == []
    page.goto(f"{Saved(server, creatures, system='5e').link}?open=cleric")
    expect(page.locator(".inherited").first).to_be_visible()
    assert keys_on(page) == []
