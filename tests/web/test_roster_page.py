"""The roster screens, used in Chromium."""

import json
import re
import tomllib
from pathlib import Path

import pytest
from playwright.sync_api import expect
from stat_blocks import OLD_LAYOUT
from web.browsing import begin, card, downloaded, field, fits_the_screen, open_file, press
from web.saved_rosters import Saved, fighter
from web.serving import eventually

import thwack

SAVING = "**/page/rosters/*"


@pytest.fixture
def saved(server):
    return Saved(server)


def wait_until_saved(page):
    expect(page.locator(".whose [role=status]")).to_have_text("Saved")


def listed(page):
    return page.locator(".index ul:not(.sections) .name")


def choose(page, name):
    page.locator(".index li button").filter(has=page.get_by_text(name, exact=True)).click()


def part(page, kind, place=-1):
    return page.locator(f"[data-kind={kind}]").nth(place)


def test_a_roster_is_edited_reloaded_exported_and_played(server, open_page):
    page = open_page(f"{server.link}#/roster")
    page.click("[data-system=sagas]")
    press(page, "Add a creature")
    page.keyboard.type("ogre king")
    field(page, "Max HP").fill("plenty")
    field(page, "Defense").fill("12")
    press(page, "Add an attack")
    page.keyboard.type("maul")
    field(page, "Damage").fill("2d")
    field(page, "Damage").press_sequentially("10+x")
    page.reload()  # At once, before the server has heard.
    expect(field(page, "Damage")).to_have_value("2d10+x")
    expect(page.locator("[data-field=max_hp]")).to_contain_text("'plenty' is not a whole number")
    expect(field(page, "Damage")).to_have_attribute("aria-invalid", "true")
    expect(page.locator(".field.blank > .label")).to_have_text(["Threshold"])
    field(page, "Max HP").fill("90")
    field(page, "Damage").fill("2d10+4")
    expect(page.get_by_role("alert")).to_have_count(0)
    choose(page, "House rules")
    field(page, "Stun steps").select_option("usual")
    wait_until_saved(page)

    elsewhere = open_page(page.url.replace(f"{server.url}/", server.link))
    press(elsewhere, "More")
    exported = tomllib.loads(downloaded(elsewhere, "Export as TOML"))
    assert exported["house"] == {"stun_steps": "usual"}
    assert exported["creatures"]["ogre king"] == {
        "side": "foes",
        "initiative": "+0",
        "max_hp": 90,
        "defense": 12,
        "attacks": {"maul": {"damage": "2d10+4"}},
    }

    press(page, "Start a fight")
    field(page.get_by_role("dialog"), "ogre king").fill("2")
    press(page, "Start the fight")
    expect(card(page, "ogre king-2")).to_contain_text("90/90")


@pytest.mark.parametrize("kind", ["character", "creature"])
def test_each_of_several_new_creatures_keeps_its_own_sheet(saved, open_page, kind):
    page, at_first = open_page(saved.link), saved.creatures
    for name, key, hp in (("Bron", "Tab", "41"), ("Mira", "Enter", "42"), ("Oops", None, "43")):
        press(page, f"Add a {kind}")
        page.keyboard.type(name)
        if key:
            page.keyboard.press(key)
        field(page, "Max HP").click()
        expect(page.locator(".index [aria-current] .name")).to_have_text(name)
        page.keyboard.type(hp)
    press(page, "Undo")
    press(page, "Undo")
    expect(field(page, "Creature\u2019s name")).to_have_value(f"new {kind}")
    field(page, "Creature\u2019s name").fill("Zed")
    page.keyboard.press("Tab")
    expect(page).to_have_url(re.compile("open=Zed$"))
    press(page, "Delete this creature")
    wait_until_saved(page)
    added = {name: one["max_hp"] for name, one in saved.creatures.items() if one != at_first.get(name)}
    assert added == {"Bron": "41", "Mira": "42"}


def test_two_tabs_edit_during_an_outage_and_both_keep_their_work(saved, open_page):
    first = open_page(saved.link)
    second = first.context.new_page()
    second.goto(f"{saved.link}?open=trooper")
    expect(field(second, "Max HP")).to_be_visible()
    first.context.route("**/page/**", lambda route: route.abort())
    field(first, "Max HP").fill("41")
    field(second, "Max HP").fill("42")
    for page in (first, second):
        expect(page.locator(".whose")).to_contain_text("Kept in this browser only")
        page.goto("about:blank")
    first.context.unroute("**/page/**")
    first.goto(f"{saved.server.link}#/lab")  # Any screen sends them.
    eventually(lambda: [one["max_hp"] for one in saved.creatures.values()] == ["41", "42", 30])


def test_two_offline_browsers_keep_each_score_and_follow_a_rename_and_a_deletion_is_taken_back(server, open_page):
    ana = {"side": "party", "class": "fighter", "level": 5, "ac": 18}
    saved = Saved(server, {"ana": ana, "bo": ana}, system="5e")
    pages = first, second = open_page(saved.link), open_page(saved.link)
    for page, weapon in zip(pages, ("longbow", "mace"), strict=True):
        expect(field(page, "Level")).to_have_value("5")
        page.route("**/page/**", lambda route: route.abort())
        field(page, "Weapons").press_sequentially(f"{weapon}\n")
    field(first, "Creature\u2019s name").fill("anna")
    for page, ability in zip(pages, ("str", "dex"), strict=True):
        field(page, ability).first.fill("16")
    for page in pages:
        page.unroute("**/page/**")
        wait_until_saved(page)
    expect(field(second, "Creature\u2019s name")).to_have_value("anna")
    press(second, "Delete this creature")
    field(second, "Level").fill("6")
    second.get_by_text("Deleted creatures", exact=True).click()
    press(second, "Bring back anna")
    wait_until_saved(second)
    assert saved.creatures == {
        "bo": ana | {"level": "6"},
        "anna": ana | {"weapons": ["longbow", "mace"], "scores": {"str": "16", "dex": "16"}},
    }


def test_two_browsers_edit_one_roster_without_a_copy_or_a_scrambled_name(saved, open_page):
    first, second = open_page(saved.link), open_page(saved.link)
    expect(field(second, "Max HP")).to_be_visible()
    field(first, "Max HP").fill("41")
    wait_until_saved(first)
    field(second, "Roster\u2019s name").fill("T")
    expect(field(second, "Max HP")).to_have_value("41")
    second.keyboard.type("he bandits")
    wait_until_saved(second)
    assert saved.server.get(f"/page/rosters/{saved.id}")["name"] == "The bandits"
    assert saved.creatures["knight"]["max_hp"] == "41"


def test_what_is_half_typed_follows_another_tabs_rename_and_a_mistake_holds_up_only_its_own_creature(server, open_page):
    ana = {"side": "party", "class": "fighter", "level": 5, "ac": 18}
    saved = Saved(server, {"ana": ana, "bo": {"max_hp": "lots"}}, system="5e")
    first = open_page(saved.link)
    second = first.context.new_page()
    second.goto(saved.link)
    field(second, "Weapons").press_sequentially("long")
    field(first, "Creature\u2019s name").fill("anna")
    first.keyboard.press("Tab")
    expect(field(second, "Creature\u2019s name")).to_have_value("anna")
    second.keyboard.type("bow\n")
    eventually(lambda: saved.creatures == {"anna": ana | {"weapons": ["longbow"]}, "bo": {"max_hp": "lots"}})
    press(second, "Start a fight")
    press(second, "Start the fight")
    expect(second.get_by_role("dialog").get_by_role("alert")).to_contain_text("lots")
    field(second.get_by_role("dialog"), "bo").fill("0")
    press(second, "Start the fight")
    expect(second.locator(".card h3")).to_have_text(["anna"])


def test_a_double_click_deletes_one_and_undo_goes_back_any_depth_after_a_reload(saved, open_page):
    at_first = saved.creatures
    page = open_page(saved.link)
    field(page, "Max HP").press_sequentially("00", delay=400)  # Saved twice, and still one step.
    press(page, "Copy this attack")
    press(page, "Copy this attack")
    part(page, "attack", 0).get_by_role("button", name="Delete this attack").dblclick()
    expect(page.locator("[data-kind=attack]")).to_have_count(2)
    page.get_by_role("button", name="Delete this creature").dblclick()
    expect(listed(page)).to_have_text(["trooper", "droid"])
    wait_until_saved(page)
    at_last = saved.creatures

    page.reload()
    press(page, "Undo")
    expect(field(page, "Creature\u2019s name")).to_have_value("knight")
    for _ in range(4):
        press(page, "Undo")
    expect(page.get_by_role("button", name="Undo")).to_be_disabled()
    assert json.dumps(saved.creatures) == json.dumps(at_first)
    expect(field(page, "Max HP")).to_have_value("30")
    for _ in range(5):
        page.keyboard.press("Control+Shift+Z")
    expect(page.get_by_role("button", name="Redo")).to_be_disabled()
    assert saved.creatures == at_last


def test_a_deletion_during_an_outage_can_be_undone_there_and_then(saved, open_page):
    page = open_page(saved.link)
    expect(field(page, "Max HP")).to_be_visible()
    page.route(SAVING, lambda route: route.abort())
    press(page, "Delete this creature")
    press(page, "Undo")
    expect(listed(page)).to_have_text(["knight", "trooper", "droid"])
    press(page, "Redo")
    page.unroute(SAVING)
    wait_until_saved(page)
    assert list(saved.creatures) == ["trooper", "droid"]


@pytest.mark.parametrize("failure", ["refused", "hangs", "answer lost"])
def test_a_failed_save_is_tried_again_and_counts_once(saved, open_page, failure):
    page = open_page("about:blank")
    page.add_init_script(
        "const wait = AbortSignal.timeout; AbortSignal.timeout = (ms) => wait.call(AbortSignal, ms / 8)"
    )
    page.goto(saved.link)
    expect(field(page, "Max HP")).to_be_visible()
    fail = {
        "refused": lambda route: route.fulfill(status=500, json={"error": "The disk is full."}),
        "hangs": lambda route: None,
        "answer lost": lambda route: (route.fetch(), route.abort()),
    }
    page.route(SAVING, fail[failure])
    press(page, "Copy this creature")
    expect(page.locator(".whose")).to_contain_text("Kept in this browser only")
    page.unroute_all(behavior="ignoreErrors")
    wait_until_saved(page)
    assert list(saved.creatures) == ["knight", "knight 2", "trooper", "droid"]


def test_rosters_are_copied_binned_restored_and_erased(saved, open_page):
    page = open_page(saved.link)
    expect(field(page, "Max HP")).to_be_visible()
    page.route(SAVING, lambda route: route.abort())
    field(page, "Max HP").fill("77")
    page.get_by_role("link", name="All rosters").click()
    press(page, f"Delete {saved.name}")
    expect(page.locator(".notice")).to_contain_text("cannot be reached")
    page.unroute(SAVING)
    press(page, f"Copy {saved.name}")
    page.get_by_role("button", name=f"Delete {saved.name} (copy)").dblclick()
    links = page.get_by_role("link", name=saved.name)
    expect(links).to_have_text([saved.name])
    press(page, f"Delete {saved.name}")
    expect(links).to_have_count(0)

    page.reload()
    page.get_by_text(re.compile(r"Bin \(\d+\)")).click()
    press(page, f"Erase {saved.name} (copy)")
    press(page, "Erase for good")
    expect(page.get_by_text(f"{saved.name} (copy)")).to_have_count(0)
    press(page, f"Restore {saved.name}")
    links.click()
    expect(field(page, "Max HP")).to_have_value("77")


def test_a_taken_name_changes_nothing_and_a_new_one_is_followed_everywhere(server, open_page):
    knight = fighter("party", tactics=["rifle if foes >= 2", "volley"], actions={"volley": {"does": "rifle, rifle"}})
    knight["attacks"]["rifle"]["inflicts"] = "shaken"
    saved = Saved(server, {"knight": knight, "trooper": {"like": "knight"}}, effects={"shaken": {}})
    page = open_page(saved.link)
    name = field(page, "Creature\u2019s name")
    name.fill("")
    name.press_sequentially("Trooper\n")
    expect(page.get_by_role("alert")).to_have_text("Another has this name. It is still called knight.")
    expect(listed(page)).to_have_text(["knight", "trooper"])
    name.fill("paladin")
    field(page, "Attack\u2019s name").fill("bow")
    page.keyboard.press("Enter")
    expect(field(page, "Does").locator(":checked")).to_have_text(["bow", "bow"])
    choose(page, "Effects")
    field(page, "Effect\u2019s name").fill("rattled")
    page.reload()  # The name is not even finished.
    expect(field(page, "Effect\u2019s name")).to_have_value("rattled")
    wait_until_saved(page)
    assert saved.creatures["trooper"] == {"like": "paladin"}
    assert saved.creatures["paladin"]["tactics"] == ["bow if foes >= 2", "volley"]
    assert saved.creatures["paladin"]["attacks"] == {"bow": {"damage": "3d8", "inflicts": "rattled"}}


def test_the_editor_reaches_a_whole_turn(saved, open_page):
    page = open_page(f"{saved.link}?section=effects", phone=True)
    press(page, "Add an effect")
    page.keyboard.type("ducked")
    press(page, "Add a stat")
    field(page, "Stat").select_option(label="Defense")
    field(page, "Value").fill("5")
    field(page, "Lasts").fill("1")
    choose(page, "trooper")
    expect(page.get_by_text("Counters", exact=True)).to_be_hidden()
    own = page.locator(".record").first
    own.get_by_text("More fields").click()
    field(own, "Count").fill("4")
    field(own, "Notes").fill("They flee.\nOr not.")
    own.get_by_text("Counters and tactics").click()
    press(field(own, "Counters"), "Add one")
    page.keyboard.type("shells")
    field(own, "How many").fill("2")
    press(page, "Add an action")
    page.keyboard.type("volley")
    for _ in range(2):
        press(page, "Add a part")
        field(page, "Part").last.select_option("rifle")
    press(page, "Add an action")
    page.keyboard.type("duck")
    field(part(page, "action"), "Grants").fill("ducked")
    press(page, "Start from Thwack\u2019s own")
    expect(field(page, "It uses").locator(":checked").filter(has_text="volley")).to_have_count(1)
    while field(own, "It uses").count() > 1:
        press(field(own, "Tactics"), "Remove")
    field(own, "It uses").focus()
    field(own, "It uses").select_option("volley")
    press(own, "Add a tactic")
    field(own, "It uses").last.select_option("duck")
    press(own, "Add a condition")
    field(own, "How it counts").select_option(label="unless")
    field(field(own, "Tactics"), "Condition").select_option(label="standing foes are at most…")
    field(own, "Number or name").fill("2")
    press(field(own, "Tactics"), "Move up")
    press(own, "Go for someone first")
    field(own, "First").select_option("knight")
    field(own, "It picks").select_option(label="the weakest")
    part(page, "attack").get_by_text("Cost and limits").click()
    press(field(part(page, "attack"), "Spends"), "Add one")
    page.keyboard.type("shell")
    expect(part(page, "attack").locator("[data-field=spends]")).to_contain_text("Did you mean 'shells'?")
    page.keyboard.type("s")
    assert fits_the_screen(page)

    press(page, "Add a creature")
    page.keyboard.type("sergeant\n")
    own.get_by_text("More fields").click()
    field(own, "Like").fill("trooper")
    expect(field(own, "Max HP")).to_have_attribute("placeholder", "30")
    page.locator(".inherited").get_by_text("3d8").click()
    field(part(page, "attack"), "Damage").fill("4d8")
    expect(page.locator(".field.blank, [role=alert]")).to_have_count(0)
    press(page, "More")
    exported = json.loads(downloaded(page, "Export as JSON"))
    assert exported["effects"] == {"ducked": {"add": {"defense": "5"}, "lasts": 1}}
    assert exported["creatures"]["sergeant"] == {
        "side": "foes",
        "initiative": "+0",
        "like": "trooper",
        "attacks": {"rifle": {"damage": "4d8"}},
    }
    trooper = exported["creatures"]["trooper"]
    assert (trooper["count"], trooper["notes"], trooper["counters"]) == (4, "They flee.\nOr not.", {"shells": 2})
    assert (trooper["tactics"], trooper["targeting"]) == (["duck if not foes <= 2", "volley"], ["knight", "weakest"])
    assert trooper["attacks"]["rifle"]["spends"] == {"shells": 1}
    assert trooper["actions"] == {"volley": {"does": ["rifle", "rifle"]}, "duck": {"grants": "ducked"}}


MISTAKEN = {
    "bad.csv": "system,sagas\nname,max hp,defense,attack,damage,kind\nana,lots,15,axe,#REF!,mellee\nbo,20,high,,,",
    "bad.toml": """system = "sagas"
        creatures.ana = {max_hp = "lots", Defense = 15, attacks.axe = {damage = "big", kind = "mellee"}}
        creatures.bo = {max_hp = 20, defense = 1979-05-27}""",
}


@pytest.mark.parametrize("name", MISTAKEN)
def test_a_file_with_mistakes_opens_with_each_beside_its_field(server, open_page, name):
    page = open_page(f"{server.link}#/roster")
    open_file(page, name, MISTAKEN[name])
    expect(page.locator(".field:has([aria-invalid=true]) > .label")).to_have_text(["Max HP", "Damage", "Kind"])
    expect(field(page, "Kind")).to_have_value("mellee")
    expect(field(page, "Defense")).to_have_value("15")
    expect(page.locator(".index .wrong")).to_have_count(2)


def test_a_stray_key_can_be_removed_and_an_unreadable_file_says_why_until_dismissed(server, open_page):
    page = open_page(f"{server.link}#/roster")
    open_file(page, "broken.toml", 'system = "sagas"\nx = 2d6')
    expect(page.get_by_role("dialog")).to_contain_text("line 2")
    press(page, "Close")
    open_file(page, "stray.toml", 'system = "sagas"\ncreatures.ana = {max_hp = 9, defnse = 15}')
    expect(page.locator(".stray")).to_contain_text("defnse = 15: There is no field 'defnse'. Did you mean 'defense'?")
    press(page, "Remove it")
    expect(page.get_by_role("alert")).to_have_count(0)


def test_a_long_roster_is_searched_and_lends_its_creatures(server, open_page, saved):
    creatures = {f"wolf {number}": fighter("foes") for number in range(12)} | {"Ægir Élan": {"like": "wolf 3"}}
    long = Saved(server, creatures)
    page = open_page(long.link)
    field(page, "Search the creatures").fill("elan")
    expect(listed(page)).to_have_text(["Ægir Élan"])
    page.goto(saved.link)
    expect(listed(page)).to_have_count(3)
    expect(field(page, "Search the creatures")).to_be_hidden()
    press(page, "Add from a roster")
    page.get_by_role("dialog").get_by_role("combobox").select_option(label=long.name)
    field(page, "Ægir Élan").check()
    press(page, "Add")
    expect(field(page, "Creature\u2019s name")).to_have_value("Ægir Élan")
    expect(field(page, "Max HP")).to_have_value("30")


def test_edits_that_the_first_release_left_in_the_browser_are_sent(saved, open_page):
    page = open_page(f"{saved.server.link}#/roster")
    left = {"id": saved.id, "name": "Old", "roster": {"system": "sagas", "creatures": {"ana": {}}}, "version": "a"}
    page.evaluate("([key, text]) => localStorage.setItem(key, text)", [f"unsent roster {saved.id}", json.dumps(left)])
    page.reload()
    eventually(lambda: saved.creatures == {"ana": {}})


def test_a_character_in_shorthand_shows_what_that_stands_for(server, open_page):
    ana = {"class": "fighter", "level": 5, "ac": 18, "modifiers": {"str": 4, "con": 3}, "weapons": ["greatsword"]}
    page = open_page(Saved(server, {"ana": ana}, system="5e").link)
    expect(field(page, "Max HP")).to_have_attribute("placeholder", "49")
    expect(part(page, "attack").locator("summary").first).to_have_text("greatsword2d6+4 slashing")
    field(page, "Level").fill("6")
    expect(field(page, "Max HP")).to_have_attribute("placeholder", "58")
    expect(page.locator(".field.blank, [role=alert]")).to_have_count(0)


def test_monsters_come_from_the_bestiary_or_a_pasted_stat_block(server, open_page):
    saved = Saved(server, {"ana": {"side": "party", "ac": 10, "max_hp": 9}}, system="5e")
    page = open_page(saved.link)
    press(page, "Add a monster")
    field(page, "Search the bestiary").fill("undead 1/4")
    expect(page.locator(".choices strong")).to_have_text(["skeleton", "zombie"])
    page.get_by_role("button", name="zombie").dblclick()
    expect(field(page, "Max HP")).to_have_attribute("placeholder", "15")
    field(page, "Max HP").fill("99")
    press(page, "Add a monster")
    field(page, "Search the bestiary").press_sequentially("zombie\n")
    expect(listed(page)).to_have_text(["ana", "zombie", "zombie 2"])

    press(page, "Add a monster")
    field(page, "Paste a stat block").check()
    field(page, "Stat blocks").fill("A shopping list")
    expect(page.get_by_role("alert")).to_contain_text("no stat block")
    field(page, "Stat blocks").fill(OLD_LAYOUT)
    field(page, "Bestiary").check()
    field(page, "Paste a stat block").check()
    expect(page.locator(".choices")).to_contain_text("68 HP")
    press(page, "Add")
    expect(field(page, "Max HP")).to_have_value("68")
    wait_until_saved(page)
    roster = server.get(f"/page/rosters/{saved.id}")["roster"]
    assert thwack.load(roster).creature("marsh lurker").attacks["bite"].rider.dc == 13
    assert [thwack.load(roster).creature(name).max_hp for name in ("zombie", "zombie 2")] == [99, 15]
    press(page, "Undo")
    eventually(lambda: "effects" not in server.get(f"/page/rosters/{saved.id}")["roster"])


def test_a_sheets_other_columns_are_reported(server, open_page):
    page = open_page(f"{server.link}#/roster")
    open_file(page, "book.csv", "system,sagas\nname,max hp,page\nana,9,p. 12")
    expect(page.get_by_role("dialog")).to_contain_text("kept as notes: 'page'")
    press(page, "Close")
    expect(field(page, "Notes")).to_have_value("page: p. 12")


def test_an_elemental_survivor_is_healed_without_a_word_about_its_conditions(server, open_page):
    monk = {"max_hp": 30, "defense": "2d6", "lethal": 27, "conditions": ["staggered"]}
    fight = server.start({"system": "elemental", "creatures": {"monk": monk}})
    assert len(server.get(fight)["creatures"]["monk"]["conditions"]) > 1
    page = open_page(Saved(server, server.get(f"{fight}/roster")["creatures"], system="elemental").link)
    field(page, "Lethal").fill("0")
    field(page, "Max HP").fill("0")
    expect(page.locator(".field:has([aria-invalid=true]) > .label")).to_have_text(["Max HP"])
    field(page, "Max HP").fill("30")
    expect(page.get_by_role("alert")).to_have_count(0)


def test_a_feature_starts_from_a_recipe_and_is_offered_on_a_result(server, open_page):
    sword = {"sword": {"damage": "1d8", "kind": "melee"}}
    saved = Saved(server, {"ana": fighter("party", defense=15), "orc": fighter("foes", attacks=sword)})
    page = open_page(saved.link)
    press(page, "Add a feature")
    page.get_by_role("button", name="Raise a defense").click()
    page.keyboard.type("sidestep\n")
    field(part(page, "feature"), "Value").fill("4")
    wait_until_saved(page)
    assert saved.creatures["ana"]["features"] == ["sidestep"]
    press(page, "Start a fight")
    press(page, "Start the fight")
    field(page.locator(".initiatives"), "orc").fill("99")
    begin(page)
    page.keyboard.type("18 to hit, 9 damage\n")
    expect(card(page, "ana")).to_contain_text("21/30")
    press(page, "Sidestep")
    expect(card(page, "ana")).to_contain_text("30/30")


def test_a_dropped_stat_block_joins_the_roster(server, open_page):
    page = open_page(Saved(server, {"ana": {"side": "party", "ac": 10, "max_hp": 9}}, system="5e").link)
    expect(field(page, "Max HP")).to_have_value("9")
    page.evaluate(
        """(text) => {
        const dataTransfer = new DataTransfer();
        dataTransfer.items.add(new File([text], "lurker.txt"));
        document.body.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true }));
    }""",
        OLD_LAYOUT,
    )
    expect(listed(page)).to_have_text(["ana", "marsh lurker"])


def test_a_workbook_as_a_spreadsheet_program_saves_it_opens_as_in_the_terminal(server, open_page):
    workbook = Path(__file__).parents[1] / "roster" / "samples" / "party.xlsx"
    page = open_page(f"{server.link}#/roster")
    with page.expect_file_chooser() as chooser:
        press(page, "Open a roster file")
    chooser.value.set_files(workbook)
    expect(listed(page)).to_have_text(list(thwack.load(workbook).creatures))
    roster = server.get(f"/page/rosters/{re.search(r'roster/([a-z0-9]+)', page.url)[1]}")["roster"]
    assert thwack.load(roster).to_dict() == thwack.load(workbook).to_dict()


def test_the_field_has_a_form_that_shows_its_mistakes(server, open_page):
    saved = Saved(server, field={"setting": "open"})
    page = open_page(saved.link)
    press(page, "The field")
    field(page, "Apart").fill("far")
    expect(page.locator(".record .verdict").filter(has_text="far")).to_be_visible()
    field(page, "Apart").fill("12")
    eventually(lambda: server.get(f"/page/rosters/{saved.id}")["roster"]["field"] == {"setting": "open", "apart": "12"})


def test_a_laptop_lists_ten_creatures_without_hiding_any(server, open_page):
    page = open_page(Saved(server, {f"trooper {letter}": fighter("foes") for letter in "abcdefghij"}).link)
    page.set_viewport_size({"width": 1366, "height": 650})
    expect(page.get_by_role("button", name="trooper j")).to_be_in_viewport(ratio=1)


def test_a_copy_is_one_creature_and_a_wound_at_the_start_is_said_beside_the_maximum(server, open_page):
    saved = Saved(server, {"thug": fighter("foes", count=2, hp=20), "heavy": {"like": "thug", "max_hp": 40}})
    page = open_page(saved.link)
    press(page, "Copy this creature")
    expect(listed(page)).to_have_text(["thug", "thug 2", "heavy"])
    wait_until_saved(page)
    assert "count" not in saved.creatures["thug 2"]
    maximum = page.locator("[data-field=max_hp]")
    field(page, "Max HP").fill("50")
    for name, most in (("thug 2", 50), ("heavy", 40)):
        choose(page, name)
        expect(maximum).to_contain_text(f"It starts hurt, at 20 of {most}.")
        press(page, "Start it unhurt")
        expect(maximum).not_to_contain_text("hurt")
    wait_until_saved(page)
    fight = server.start({"system": "sagas", "creatures": saved.creatures})
    hit_points = {name: one["hp"] for name, one in server.get(fight)["creatures"].items()}
    assert hit_points == {"thug-1": 20, "thug-3": 20, "thug 2": 50, "heavy": 40}
