"""The lab, used in Chromium."""

import base64
import csv
import json
import re
import zlib
from urllib.parse import urlencode

import pytest
from playwright.sync_api import expect
from web.browsing import card, downloaded, field, fits_the_screen, press
from web.saved_rosters import Saved, fighter
from web.serving import eventually, serving

ANA = {"side": "party", "class": "fighter", "level": 3, "ac": 16, "weapons": ["greatsword"]}
MELEE = {"damage": "3d8", "kind": "melee"}


def lab(server, tab, source, **chosen):
    source = f"saved:{source.id}" if isinstance(source, Saved) else source
    return f"{server.link}#/lab/{tab}?" + urlencode({"roster": source} | ({"q": json.dumps(chosen)} if chosen else {}))


def ask(page):
    page.locator(".lab .go button").click()
    return page


def headline(page):
    return page.locator(".answer [aria-busy=false] .headline").first


def fighting(page):
    return page.locator(".fighters .name")


def copied_link(page):
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    press(page, "Copy a link")
    expect(page.locator(".notice")).to_contain_text("copied")
    return page.evaluate("navigator.clipboard.readText()")


def sheet(page):
    return list(csv.DictReader(downloaded(page, "Download CSV").splitlines()))


def test_dice_odds_as_you_type(server, open_page):
    page = open_page(f"{server.link}#/lab/dice", phone=True)
    field(page, "Dice expression").fill("2d6+")
    expect(page.get_by_role("alert")).to_contain_text("column", ignore_case=True)
    page.keyboard.type("1")
    expect(page.locator(".figures")).to_contain_text("Mean8")
    page.locator(".plot").press("End")
    expect(page.locator(".tip")).to_have_text("Total 132.78%")
    assert fits_the_screen(page)
    page.reload()
    expect(field(page, "Dice expression")).to_have_value("2d6+1")
    assert len(downloaded(page, "Download CSV").splitlines()) == 12


def test_a_sweep_its_chart_its_table_and_its_link(server, open_page):
    page = open_page(f"{server.link}#/lab/sweep?roster=starter:sagas")
    field(page, "Field").select_option("target.defense")
    field(page, "Values").fill("12..16")
    press(page, "Vary a second field")
    field(page, "Field").last.select_option("attack.bonus")
    field(page, "Values").last.fill("4..10")
    page.get_by_label("Measure").select_option("hit")
    press(page, "Sweep")
    expect(page.locator(".cell")).to_have_count(35)
    page.locator(".cell").last.hover(force=True)
    expect(page.locator(".tip")).to_have_text("75.00%target's defense 16bonus 10")
    rows = list(csv.DictReader(downloaded(page, "Download CSV").splitlines()))
    assert (len(rows), float(rows[-1]["hit"])) == (35, pytest.approx(0.75))

    reopened = ask(open_page(copied_link(page)))
    expect(reopened.locator(".chart text.value")).to_have_text(page.locator(".chart text.value").all_text_contents())


@pytest.mark.parametrize("system", ["d6", "hero", "d20"])  # No hit points; two pools; a user's own.
def test_each_lab_tab_is_ready_to_ask_and_waits_to_be_asked(server, open_page, system):
    page = open_page(f"{server.link}#/lab/party?roster=starter:{system}", phone=True)
    asked = []
    page.on("request", lambda request: request.headers.get("accept") == "application/x-ndjson" and asked.append(1))
    answers = {
        "Compare": "[bB]est|equally|No option",
        "Sweep": ", by ",
        "Tune": "4",
        "How it goes": "10,000 fights",
        "The day": "5,000 days",
    }
    for number, (tab, words) in enumerate(answers.items()):
        page.get_by_role("link", name=tab, exact=True).click()
        expect(page.locator(".answer")).to_contain_text("for the answer")
        assert len(asked) == number
        ask(page)
        expect(page.locator(".answer .headline")).to_contain_text(re.compile(words))
        assert fits_the_screen(page)


def test_a_long_simulation_shows_progress_goes_on_behind_another_step_and_is_cancelled(server, open_page):
    page = open_page(f"{server.link}#/lab/simulate?roster=starter:rise")
    field(page, "Fights").fill("900,000,000")
    page.keyboard.press("Enter")
    expect(page.locator("progress")).to_have_attribute("value", re.compile(r"\d"))
    page.get_by_role("link", name="The day", exact=True).click()
    page.locator(".tabs .at-work").click()
    expect(page.locator("progress")).to_have_attribute("value", re.compile(r"\d"))
    press(page, "Cancel")
    expect(page.locator(".answer > div:visible:not(.tools)")).to_have_text("Cancelled.")
    field(page, "Fights").fill("123")
    page.keyboard.press("Enter")
    expect(page.locator(".answer .headline")).to_contain_text("123 fights")


def test_simulate_follows_the_roster_and_keeps_only_what_was_chosen(server, open_page):
    saved = Saved(server, {"knight": fighter("party"), "trooper": fighter("foes")})
    page = open_page(lab(server, "simulate", saved, trials="200"))
    field(page, "Number of knight").fill("2")
    page.keyboard.press("Enter")
    expect(headline(page)).to_contain_text("party")
    wolves = {f"wolf {number}": {"like": "trooper"} for number in range(12)} | {"pack": {"like": "trooper", "count": 3}}
    saved.change(saved.creatures | wolves)
    page.get_by_role("link", name="Dice").click()
    page.get_by_role("link", name="How it goes").click()
    expect(fighting(page)).to_have_count(15)
    expect(field(page, "Number of knight")).to_have_value("2")
    expect(field(page, "Number of pack")).to_have_value("3")
    names = [row["of"] for row in sheet(page) if row["measure"] == "down"]
    assert (len(names), names[-1]) == (18, "pack-3")


def test_a_plan_outlasts_a_hasty_click_another_screen_and_its_tab(server, open_page):
    saved = Saved(server)
    page = open_page("about:blank")
    page.route("**/page/lab/subject", lambda route: None)  # The roster is slow to come.
    page.goto(lab(server, "build", saved, counts=[["droid", "7"]]))
    page.get_by_role("link", name="How it goes").click()
    page.unroute_all(behavior="ignoreErrors")
    page.get_by_role("link", name="Party").click()
    page.get_by_role("link", name="Next: Encounter").click()
    page.get_by_role("link", name="Next: How it goes").click()
    expect(page.locator(".so-far")).to_contain_text("droid x7")
    page.get_by_label("Where").select_option(label="Open ground")
    page.get_by_role("link", name="Make it harder or easier").click()
    expect(field(page, "A simulated battle")).to_be_checked()
    expect(page.get_by_label("Where")).to_have_value("open")

    page.get_by_role("link", name="Roster", exact=True).click()
    page.get_by_role("link", name=saved.name).click()
    press(page, "droid foes")
    page.get_by_role("link", name="Lab", exact=True).click()
    expect(page.locator(".tabs [aria-current]")).to_have_text("Tune")
    page.get_by_role("link", name="Roster", exact=True).click()
    expect(field(page, "Creature\u2019s name")).to_have_value("droid")

    other = page.context.new_page()
    other.goto(f"{server.url}/#/lab/simulate")
    expect(field(other, "Number of droid")).to_have_value("7")
    field(other, "Number of droid").fill("8")
    page.get_by_role("link", name="Lab", exact=True).click()
    expect(page.locator(".so-far")).to_contain_text("droid x7")


def test_sides_are_never_guessed_and_slips_are_told_in_the_pages_own_words(server, open_page):
    page = open_page(lab(server, "simulate", Saved(server, {"ana": fighter(None), "bo": fighter(None)}), trials="20"))
    ask(page)
    expect(page.get_by_role("alert")).to_have_text("Type a side for ana, bo, or 0 to leave one out.")
    field(page, "Side of ana").fill("red")
    field(page, "Side of bo").fill("blue")
    for label, words in [("Number of bo", "The number of bo"), ("Seed", "The seed"), ("Fights", "Fights")]:
        field(page, label).fill("two")
        page.keyboard.press("Enter")
        expect(page.get_by_role("alert")).to_contain_text(f"{words} must be a whole number")
        field(page, label).fill("2")
    page.keyboard.press("Enter")
    expect(headline(page)).to_contain_text("blue")


def test_a_link_to_a_fight_holds_its_turn_its_seed_and_its_latest_change(server, open_page):
    # Whoever strikes first wins, so the answer shows whose turn it is.
    duellist = {"max_hp": 1, "attacks": {"blade": {"damage": "9d6", "bonus": 99}}}
    creatures = {"ana": fighter("party", **duellist), "bo": fighter("foes", **duellist)}
    fight = server.start({"system": "sagas", "creatures": creatures}, initiative={"ana": 2, "bo": 1})
    page = open_page(lab(server, "simulate", f"fight:{fight.split('/')[-1]}", trials="400", seed=""))
    expect(headline(ask(page))).to_be_visible()
    server.act(fight, "next")
    link = copied_link(page)
    rows = sheet(page)
    assert float(next(row["value"] for row in rows if (row["measure"], row["of"]) == ("win", "foes"))) > 0.85
    server.act(fight, "next")
    assert sheet(open_page(link)) == rows


def test_a_sheet_or_link_taken_straight_after_typing_is_of_the_new_question(server, open_page):
    page = open_page(lab(server, "sweep", "starter:sagas", vary=[["target.defense", "10..12"]], measure="hit"))
    expect(headline(ask(page))).to_be_visible()
    field(page, "Values").fill("10..14")
    assert len(sheet(page)) == 5
    field(page, "Values").fill("10..15")
    expect(field(open_page(copied_link(page)), "Values")).to_have_value("10..15")


def test_a_damaged_link_answers_nothing(server, open_page):
    page = open_page(lab(server, "simulate", "starter:rise", trials="10"))
    link = copied_link(page)
    address = link.partition("?")[0]
    for damaged in (link[:-9], f"{address}?li", f"{address}?q=%7B%22tri", f"{address}?q=%7B%22again%22:[7]%7D"):
        page.goto("about:blank")
        page.goto(damaged)
        expect(page.get_by_role("alert")).to_contain_text("This link is damaged")
        expect(page.locator(".headline")).to_have_count(0)


def test_a_link_from_the_first_release_asks_the_same(server, open_page):
    roster = {"system": "sagas", "creatures": {name: fighter(None) for name in ("ana", "bo", "cy")}}
    packed = base64.b64encode(zlib.compress(json.dumps(roster).encode())).decode()
    fighters = [["ana", "red", "1"], ["bo", "blue", "1"], ["bo", "red", "1"]]
    page = open_page(lab(server, "simulate", f"packed:{packed}", fighters=fighters, trials="10", targeting="focus"))
    assert [row["of"] for row in sheet(page) if row["measure"] == "down"] == ["ana", "bo-1", "bo-2"]


def test_tune_aims_for_the_players_and_its_value_is_applied_and_undone(server, open_page):
    trooper = fighter("foes", hp=30)
    del trooper["max_hp"]
    saved = Saved(server, {"trooper": trooper, "knight": fighter("party")})
    page = open_page(lab(server, "tune", saved, about="battle", trials="300"))
    expect(field(page, "Measure").locator(":checked")).to_have_text("Wins for party")
    expect(field(page, "Field")).to_have_value("trooper.max_hp")
    offer = ask(page).get_by_role("button", name="for good")
    value = int(offer.inner_text().split()[1])
    assert value < 30
    offer.click()
    eventually(lambda: saved.creatures["trooper"].get("max_hp") == value)
    assert "hp" not in saved.creatures["trooper"]
    page.goto(saved.link)
    press(page, "Undo")
    eventually(lambda: saved.creatures["trooper"] == trooper)


def test_a_value_tuned_on_a_fight_is_applied_there_and_one_on_a_starter_to_a_new_roster(server, open_page):
    fight = server.start({"system": "sagas", "creatures": {"knight": fighter("party"), "trooper": fighter("foes")}})
    question = {"attacker": "knight", "target": "trooper", "field": ["target.defense", ""], "goal": ["hit", "=", "50%"]}
    page = open_page(lab(server, "tune", f"fight:{fight.split('/')[-1]}", **question))
    press(ask(page), "Save 11 for good")
    eventually(lambda: server.get(f"{fight}/roster")["creatures"]["trooper"]["defense"] == 11)
    page.goto(lab(server, "tune", "starter:sagas", **question))
    press(ask(page), "Save 21 for good")
    expect(page.get_by_label("Roster").locator(":checked")).to_have_text("Tuned sagas roster")


@pytest.mark.parametrize("tab", ["sweep", "tune"])
def test_the_reason_for_a_hurt_creatures_flat_line_is_shown(server, open_page, tab):
    saved = Saved(server, {"knight": fighter("party"), "trooper": fighter("foes", hp=5)})
    expect(ask(open_page(lab(server, tab, saved))).locator(".answer")).to_contain_text("trooper starts hurt")


def test_compare_goes_on_when_a_foe_is_renamed(server, open_page):
    saved = Saved(server, {"knight": fighter("party"), "trooper": fighter("foes")})
    page = ask(open_page(lab(server, "compare", saved)))
    expect(page.locator(".answer")).to_contain_text("against trooper")
    saved.change({"knight": fighter("party"), "guard": fighter("foes")})
    press(page, "Compare")
    expect(page.locator(".answer")).to_contain_text("against guard")


def test_whole_turns_and_tactics_are_compared_and_swept(server, open_page):
    attacks = {"bow": {"bonus": 5, "damage": "1d4"}, "bomb": {"bonus": 5, "damage": "6d6", "uses": 1}}
    saved = Saved(server, {"knight": fighter("party", attacks=attacks, tactics=["bow"]), "trooper": fighter("foes")})
    page = open_page(lab(server, "compare", saved, trials="200"))
    press(page, "Try a list of tactics")
    for name in ("bomb", "bow"):
        press(page, "Add a tactic")
        field(page, "It uses").last.select_option(name)
    ranked = [row["option"] for row in sheet(page)]
    assert ranked.index("tactics: bomb, bow") < ranked.index("bow")
    field(page, "A simulated battle").check()
    assert [row["option"] for row in sheet(page)] == ["knight: bomb first", "as written"]
    press(page, "Add a tactic")
    field(page, "It uses").select_option("bomb")
    assert "knight: bomb" in [row["option"] for row in sheet(page)]

    page.get_by_role("link", name="Sweep").click()
    page.get_by_role("combobox", name=re.compile(r"^Attack\b")).select_option(label="its whole turn")
    expect(headline(ask(page))).to_contain_text(re.compile("tactics|whole turn"))


def test_a_ready_made_party_is_offered(server, open_page):
    page = open_page(lab(server, "compare", "starter:sagas"))
    page.get_by_label("Roster").select_option(label="Starter: 5e party-11")
    party = server.get("/api/systems/5e", starter="party-11")["starter"]["creatures"]
    assert {one["level"] for one in party.values()} == {11}
    expect(page.get_by_role("group", name="Against", exact=True).locator(".chip")).to_have_text(list(party))


def test_each_total_of_a_d100_has_its_bar_and_any_total_can_be_looked_up(server, open_page):
    page = open_page(f"{server.link}#/lab/dice")
    field(page, "Dice expression").fill("1d100")
    expect(page.locator(".bar")).to_have_count(100)
    field(page, "Dice expression").fill("1d1000")
    field(page, "Look up one total").fill("37")
    expect(page.get_by_role("group", name="A total of 37").locator("td")).to_have_text(
        ["1d1000", "0.10%", "96.40%", "3.70%"]
    )
    assert len({bar.get_attribute("height") for bar in page.locator(".bar").all()[::20]}) == 1


def test_a_sweep_is_drawn_in_order_either_way_and_saved_as_a_picture(server, open_page):
    vary = [["target.defense", "20,10,30"], ["attack.bonus", "9,5"]]
    page = ask(open_page(lab(server, "sweep", "starter:sagas", vary=vary, measure="hit")))
    page.locator(".plot").press("Home")
    expect(page.locator(".tip")).to_have_text("target's defense 10bonus = 5: 80.00%bonus = 9: 95.00%")
    field(page, "Heat map").check()
    expect(page.locator(".chart text.value")).to_have_count(6)
    with page.expect_download() as started:
        press(page, "Save as a picture")
    from matplotlib.image import imread

    pixels = imread(started.value.path(), format="png")
    assert len({tuple(pixel) for pixel in pixels[::8, ::8].reshape(-1, 4)}) > 6


def test_every_measure_that_a_sweep_offers_works(server, open_page):
    saved = Saved(server, {"knight": fighter("party"), "trooper": fighter("foes"), "droid": fighter("foes")})
    page = open_page(lab(server, "sweep", saved, about="battle", trials="10", vary=[["knight.defense", "10"]]))
    page.get_by_text("Who fights, where").click()
    field(page, "Number of trooper").fill("2")
    field(page, "Number of droid").fill("0")
    page.keyboard.press("Enter")
    measures = page.get_by_label("Measure").locator("option")
    expect(measures.filter(has_text="goes down")).to_have_text(["knight goes down", "trooper goes down"])
    for measure in measures.all()[1:]:
        page.get_by_label("Measure").select_option(measure.get_attribute("value"))
        assert measure.get_attribute("value") in sheet(page)[0]


def test_a_stopped_server_is_not_blamed_on_memory(tmp_path, open_page):
    with serving(tmp_path) as server:
        page = ask(open_page(lab(server, "simulate", "starter:rise", trials="900000000")))
        expect(page.locator("progress")).to_have_attribute("value", re.compile(r"\d"))
    expect(page.get_by_role("alert")).to_contain_text(re.compile("Thwack (was stopped|cannot be reached)"))


def test_a_simulation_shows_its_cost_and_each_sides_strength(server, open_page):
    page = ask(open_page(lab(server, "simulate", Saved(server), trials="200")))
    expect(headline(page)).to_contain_text("of its hit points")
    expect(page.locator("figure", has_text="Health left").locator(".band")).to_have_count(2)
    expect(page.locator(".answer")).not_to_contain_text("--")


def test_a_head_count_is_tuned_for_a_wipe_and_applied(server, open_page):
    saved = Saved(server, {"knight": fighter("party", max_hp=200, threshold=99), "trooper": fighter("foes", max_hp=5)})
    page = open_page(lab(server, "tune", saved, about="battle", trials="200", counts=[["trooper", "2"]]))
    field(page, "Field").select_option("trooper.count")
    field(page, "Among").fill("1..20")
    field(page, "Measure").select_option(label="party wiped out")
    field(page, "Goal").fill("50%")
    page.keyboard.press("Enter")
    offer = page.locator("[aria-busy=false]").get_by_role("button", name="for good")
    expect(headline(page)).to_contain_text("50%")
    number = offer.inner_text().split()[1]
    offer.click()
    expect(field(page, "Number of trooper")).to_have_value(number)
    eventually(lambda: saved.creatures["trooper"].get("count") == int(number) > 2)


def test_monsters_from_the_bestiary_are_tuned_and_all_join_the_roster_or_the_fight(server, open_page):
    roster = {"system": "5e", "creatures": {"ana": ANA, "wolf": {"side": "foes", "ac": 1, "max_hp": 1}}}
    saved, fight = Saved(server, roster["creatures"], system="5e"), server.start(roster)
    page = open_page("about:blank")
    for source in (saved, f"fight:{fight.split('/')[-1]}"):
        page.goto(lab(server, "build", source))
        for monster in ("wolf", "giant rat"):
            press(page, "Add from the bestiary")
            field(page, "Search the bestiary").press_sequentially(f"{monster}\n")
        expect(page.locator(".so-far")).to_contain_text("wolf, wolf 2, giant rat")
        page.get_by_role("link", name="Next: How it goes").click()
        page.get_by_role("link", name="Make it harder or easier").click()
        page.get_by_text("Who fights, where").click()
        field(page, "Fights").fill("100")
        field(page, "Whose").select_option("giant rat")
        field(page, "Field").select_option("giant rat.count")
        field(page, "Among").fill("0..8")
        field(page, "Goal").fill("20%")
        offer = ask(page).get_by_role("button", name="for good")
        number = int(offer.inner_text().split()[1])
        offer.click()
        expect(page.get_by_role("button", name="Remove giant rat")).to_have_count(0)
        if source is saved:
            eventually(lambda: len(saved.creatures) == 4)
            assert saved.creatures["wolf 2"] == {"like": "bestiary: wolf", "side": "foes", "count": 1}
            assert saved.creatures["giant rat"]["count"] == number
    assert len(server.get(fight)["order"]) == 3 + number


def test_a_day_has_the_encounters_and_rests_that_were_typed(server, open_page):
    page = open_page(lab(server, "party", Saved(server)), phone=True)
    field(page, "trooper").check()
    page.get_by_role("link", name="The day").click()
    field(page, "Days").fill("100")
    field(page, "Foes").first.fill("droid x2")
    press(page, "Add an encounter")
    field(page, "Then").nth(1).select_option("long")
    field(page, "Foes").last.fill("droid")
    rows = [(row["foes"], row["rests"]) for row in sheet(page)]
    assert rows == [("droid*2", "short"), ("droid", "long"), ("droid", "")]
    expect(page.get_by_role("group", name="What is left")).to_contain_text("trooper")
    expect(page.locator(".answer")).to_contain_text("all attack the weakest")
    assert fits_the_screen(page)
    page.get_by_role("link", name="Next: Start it").click()
    press(page, "Or, from the day: droid x2")
    expect(page.locator(".card")).to_have_count(4)
    expect(card(page, "droid-2")).to_be_visible()


def test_a_day_is_started_from_its_first_encounter_and_monsters_are_counted_as_typed(server, open_page):
    page = open_page(lab(server, "build", Saved(server, {"ana": ANA}, system="5e")))
    press(page, "Add from the bestiary")
    field(page, "Search the bestiary").fill("2 ogres")
    page.keyboard.press("Enter")
    expect(page.locator(".so-far")).to_contain_text("ogre x2")
    page.get_by_role("link", name="The day", exact=True).click()
    field(page, "Foes").first.fill("three wolves, ogre")
    press(page, "Start the first encounter")
    expect(page.locator(".card h3")).to_have_count(5)
    expect(card(page, "ogre")).to_be_visible()
    press(page, "Add creatures")
    field(page, "Bestiary").check()
    field(page, "Search the bestiary").fill("2 harpies")
    page.keyboard.press("Enter")
    expect(card(page, "harpy-2")).to_contain_text("foes")


def test_a_proposal_and_a_tuned_value_carry_from_step_to_step_and_survive_back(server, open_page):
    wanted = {"level": "", "also": "over 50% to win", "type": "beast", "cr": "0-1", "proposals": "2", "trials": "100"}
    page = ask(open_page(lab(server, "build", Saved(server, {"ana": ANA}, system="5e"), **wanted)))
    proposals = page.locator(".answer [aria-busy=false] .offered h3")
    expect(proposals.first).to_be_visible()
    proposed = proposals.all_text_contents()
    press(page, "Choose it")
    expect(page.locator(".tabs [aria-current]")).to_have_text("How it goes")
    page.go_back()
    expect(proposals).to_have_text(proposed)
    foes = proposed[-1].partition(" ")[2]
    expect(page.locator(".so-far")).to_contain_text(foes.split(",")[0])

    page.get_by_role("link", name="Tune").click()
    field(page, "A simulated battle").check()
    page.get_by_text("Who fights, where").click()
    field(page, "Fights").fill("100")
    foe = field(page, "Whose").input_value()
    offer = ask(page).get_by_role("button", name="Use ")
    value = offer.inner_text().split()[1]
    offer.click()
    field(page, "Fights").fill("100")
    press(ask(page), "Watch it")
    press(page, "Next turn")
    expect(page.locator(".told")).to_contain_text(re.compile("ana|" + re.escape(foe)))
    press(page, "Close")
    page.go_back()
    expect(page.locator(".answer [aria-busy=false]").get_by_role("button", name="for good")).to_be_visible()
    page.get_by_role("link", name="The day", exact=True).click()
    expect(field(page, "Foes").first).to_have_attribute("placeholder", re.compile(re.escape(foe)))
    page.get_by_role("link", name="Next: Start it").click()
    press(page, "Start a fight")
    before = len(server.get("/api/fights")["fights"])
    page.get_by_role("button", name="Start the fight").dblclick()
    expect(card(page, "ana")).to_be_visible()
    expect(page.locator(".card", has_text=foe).first).to_contain_text(f"{value}/{value}")
    assert len(server.get("/api/fights")["fights"]) == before + 1


def test_a_named_fight_is_watched_on_the_field_that_was_chosen(server, open_page):
    saved = Saved(server, {"knight": fighter("party"), "trooper": fighter("foes", attacks={"club": MELEE})})
    page = open_page(lab(server, "simulate", saved, trials="200"))
    page.get_by_label("Where").select_option(label="Close quarters")
    press(ask(page), "A win for foes")
    expect(page.locator(".map")).to_have_attribute("viewBox", re.compile(r" 8\.2 8\.2$"))
    expect(page.locator(".replay .tag")).to_contain_text(["30/30", "30/30"])
    press(page, "Play")
    expect(page.locator(".trail")).to_have_count(1)
    press(page, "Pause")
    field(page, "Step").last.press("End")
    expect(page.locator(".told")).to_contain_text("won by foes")
    expect(page.locator(".token.out")).to_have_attribute("data-name", "knight")
    page.go_back()
    expect(page.get_by_role("dialog")).to_have_count(0)
    expect(headline(page)).to_be_visible()


def test_a_long_form_hides_neither_its_last_foe_nor_its_answer(server, open_page):
    saved = Saved(server, {f"ana {letter}": ANA for letter in "abcdefghijkl"}, system="5e")
    page = open_page(lab(server, "simulate", saved))
    page.set_viewport_size({"width": 1366, "height": 650})
    field(page, "Fights").fill("many")
    expect(fighting(page).last).to_be_in_viewport()
    expect(ask(page).locator(".answer .problem")).to_be_in_viewport()


def test_the_habitat_reaches_the_builder(server, open_page):
    page = open_page(lab(server, "build", Saved(server, {"ana": ANA}, system="5e")))
    field(page, "Habitat").fill("crypt, swampp")
    expect(ask(page).locator(".answer .problem")).to_contain_text("There is no habitat 'swampp'")


def test_the_tools_start_from_the_encounter_and_an_answer_says_who_starts_hurt(server, open_page):
    creatures = {"knight": fighter("party"), "wyrm": fighter("foes"), "boss": fighter("foes", hp=10)}
    page = open_page(lab(server, "compare", Saved(server, creatures)))
    expect(field(page, "wyrm")).to_be_checked()
    page.click("[data-tab=sweep]")
    expect(page.locator("[data-focus=target]")).to_have_value("wyrm")
    page.click("[data-tab=simulate]")
    field(page, "Number of wyrm").fill("0")
    field(page, "Fights").fill("50")
    expect(ask(page).locator(".answer")).to_contain_text("Hurt from the start: boss (10/30 hp).")
    page.click("[data-tab=compare]")
    expect(field(page, "boss")).to_be_checked()
    expect(field(page, "wyrm")).not_to_be_checked()
    for tab in ("sweep", "tune"):
        page.click(f"[data-tab={tab}]")
        expect(page.locator(".lab .go")).to_have_text(tab.title())
        expect(page.locator("[data-focus=target]")).to_have_value("boss")
