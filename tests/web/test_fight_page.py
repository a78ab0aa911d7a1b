"""The game master's fight screen, used in Chromium as a person would use it."""

import re

import pytest
from playwright.sync_api import expect
from web.browsing import aim_at, begin, card, field, fits_the_screen, open_file, press, roll_at_the_table
from web.saved_rosters import Saved
from web.serving import eventually, serving

ASK = "Ask for the table\u2019s dice"
DRAKE = {
    "side": "foes",
    "initiative": 20,
    "ac": 15,
    "max_hp": 60,
    "notes": "Flees at half its hit points.",
    "counters": {"roars": 2},
    "attacks": {
        "claw": {"bonus": 5, "damage": "2d6+3 slashing"},
        "breath": {"save": "dex", "dc": 30, "damage": "4d6 fire", "recharge": 5, "targets": 5},
    },
    "actions": {"multiattack": {"does": ["claw", "claw"]}, "roar": {"grants": "dodging", "spends": "roars"}},
}
HERO = {"side": "party", "ac": 14, "max_hp": 40, "attacks": {"sword": {"bonus": 5, "damage": "1d8+3 slashing"}}}
LAIR = {"system": "5e", "creatures": {"drake": DRAKE, "hero": HERO | {"count": 5}}}


def state(server, fight, name):
    return server.get(fight)["creatures"][name]


def opened(server, open_page, roster=LAIR, **options):
    fight = server.start(roster, **options)
    page = open_page(server.link)
    expect(page.locator(".card.turn")).to_be_visible()
    return fight, page


def newest(page):
    return page.locator(".entry.newest")


def closed(page):
    expect(page.get_by_role("dialog")).to_have_count(0)


def test_a_blast_on_five_is_one_undo_and_its_recharge_is_asked_for(server, open_page):
    fight, page = opened(server, open_page)
    expect(card(page, "drake")).to_contain_text(re.compile("roars 2/2.*breath 1/1.*Flees at half"))
    field(page, "Attack").last.select_option("breath")
    field(page, "Target").select_option(label="All of party")
    page.keyboard.type("12 fire\n")
    expect(page.locator(".card", has_text="28/40")).to_have_count(5)
    expect(field(page, "Attack").last).to_contain_text("breath · recharges on 5+")
    page.keyboard.press("Control+z")
    expect(page.locator(".card", has_text="40/40")).to_have_count(5)
    expect(field(page, "Target")).to_contain_text("5 targets")
    page.keyboard.type("y\n" + "n\n" * 5)
    expect(page.locator("h1")).to_contain_text("hero-5")
    page.keyboard.type("N\n")
    roll_at_the_table(page, "Recharge.*: 1d6", "6")
    expect(card(page, "drake")).to_contain_text("breath 1/1")
    assert server.get(fight)["turn"] == "drake"


def test_an_afterthought_is_offered_only_where_it_could_matter(server, open_page):
    hero = {"attacks": HERO["attacks"] | {"blast": {"save": "dex", "dc": 30, "damage": "2"}}, "initiative": 30}
    creatures = {"hero": HERO | hero, "drake": DRAKE | {"legendary_resistance": 1}}
    _, page = opened(server, open_page, {"system": "5e", "creatures": creatures})
    for attack, call, offered in (
        ("sword", "hit 5", []),
        ("blast", "2", ["unresisted"]),
        ("sword", "hit 99", ["knock"]),
    ):
        field(page, "Attack").last.select_option(attack)
        field(page, "Called out").fill(call)
        page.keyboard.press("Enter")
        expect(newest(page)).to_contain_text(f"{call.split()[-1]} damage)")
        expect(page.locator(".afterthoughts button")).to_have_text(list(map(re.compile, offered)))
    press(page, "Undo")
    expect(card(page, "drake")).not_to_contain_text("dead")
    field(page, "Attack").last.select_option("blast")
    field(page, "Called out").fill("99")
    page.keyboard.press("Enter")
    expect(card(page, "drake")).to_contain_text("dead")
    expect(page.locator(".afterthoughts button")).to_have_count(0)


def test_a_multiattack_is_split_and_asks_only_for_the_dice_that_it_needs(server, open_page):
    fight, page = opened(server, open_page)
    expect(field(page, "Attack").last).to_have_value("multiattack")
    aim_at(page, "hero-1", "hero-2")
    expect(page.get_by_label("2. claw")).to_have_value("hero-2")
    expect(page.locator(".odds tbody tr")).to_have_text([re.compile(rf"hero-{n}60.00%6.[34]0%") for n in (1, 2)])
    page.keyboard.type("t\n")
    roll_at_the_table(page, "claw on hero-1.*: 1d20", "2")
    roll_at_the_table(page, "claw on hero-2.*: 1d20", "20")
    roll_at_the_table(page, "Damage.*: 4d6", "14")
    expect(card(page, "hero-2")).to_contain_text("23/40")
    assert (state(server, fight, "hero-1")["hp"], server.get(fight)["undoable"]) == (40, 1)
    page.keyboard.type("n\n")
    expect(newest(page)).to_contain_text("drake ends its turn")


def test_attacks_are_called_one_at_a_time_and_what_has_run_out_can_be_used(server, open_page):
    fight, page = opened(server, open_page)
    page.keyboard.type("17 to hit, 9 slashing\n")
    expect(page.get_by_role("alert")).to_contain_text("Choose whom")
    card(page, "hero-1").get_by_role("heading").click()
    page.keyboard.press("Enter")
    expect(card(page, "hero-1")).to_contain_text("31/40")
    page.reload()
    expect(page.locator(".left")).to_contain_text("1 more attack")
    expect(field(page, "Target")).to_have_value("hero-1")
    field(page, "Called out").focus()
    page.keyboard.type("crit 15 on hero 3\n")
    expect(card(page, "hero-3")).to_contain_text("25/40")
    expect(page.locator(".left s")).to_contain_text("action")
    page.keyboard.type("13 9 on hero 4; crit 12 on hero 5\n")
    expect(page.locator(".card .amount b")).to_have_text(["60", "31", "40", "25", "40", "28"])
    card(page, "drake").get_by_text("roars").click()
    page.get_by_role("dialog").get_by_label("Roars").fill("0")
    press(page, "Save")
    closed(page)
    field(page, "Attack").last.select_option("roar")
    aim_at(page, "drake")
    press(page, "Use anyway")
    expect(card(page, "drake")).to_contain_text("dodging")
    assert state(server, fight, "drake")["counters"] == {"roars": 0}


def test_calls_typed_ahead_of_the_server_or_across_a_turn_lose_no_digit(server, open_page):
    fight, page = opened(server, open_page)
    held = []
    page.route("**/play/do*", lambda route: held.append(route), times=1)
    aim_at(page, "hero-1")
    with page.expect_request("**/play/do*"):
        page.keyboard.type("17 9\n")
    page.keyboard.type("21 7\n2")
    held.pop().continue_()
    expect(card(page, "hero-1")).to_contain_text("24/40")
    server.act(fight, "next")
    expect(page.locator("h1")).to_contain_text("hero")
    page.keyboard.type("5 11\n")
    expect(page.get_by_role("alert")).to_contain_text("The turn has passed")
    page.keyboard.press("Enter")
    expect(card(page, "drake")).to_contain_text("49/60")


def test_a_mistyped_call_neither_undoes_nor_harms_nor_jams_the_keys(server, open_page):
    fight, page = opened(server, open_page, LAIR | {"creatures": {"drake": DRAKE, "Zara Quell": HERO}})
    server.act(fight, "damage", name="drake", amount=5)
    expect(card(page, "drake")).to_contain_text("55/60")
    for typed, refusal in (("zara 17 9", "not understood"), ("heal 25 on zara", "does not heal")):
        page.keyboard.type(f"{typed}\n")
        expect(page.get_by_role("alert")).to_contain_text(refusal)
        page.keyboard.press("Escape")
    page.keyboard.type("25 7 on zara\n")
    expect(card(page, "Zara Quell")).to_contain_text("33/40")
    expect(card(page, "drake")).to_contain_text("55/60")


def test_a_smite_can_go_on_the_second_of_two_hits(server, open_page):
    paladin = {"side": "party", "class": "paladin", "level": 5, "ac": 18, "weapons": ["mace"], "initiative": 30}
    paladin |= {"spells": ["divine smite"], "actions": {"two": {"does": ["mace", "mace"]}}}
    fight, page = opened(server, open_page, {"system": "5e", "creatures": {"ana": paladin, "drake": DRAKE}})
    server.act(fight, "do", name="ana", action="two", targets=["drake"], dice={"attack": [15, 20]})
    press(page, "Level 1, attack 2")
    expect(card(page, "ana")).to_contain_text("1st slots 3/4")
    assert "4d8" in str(server.get(f"{fight}/log")["entries"][-1])  # A critical doubles its two dice.


def test_a_smite_is_one_offer_with_its_levels_and_a_legendary_action_is_a_press_away(server, open_page):
    paladin = {"side": "party", "class": "paladin", "level": 5, "ac": 18, "weapons": ["mace"], "initiative": 30}
    drake = DRAKE | {"legendary": 1, "actions": {"snap": {"does": ["claw"], "cost": "legendary"}}}
    creatures = {"ana": paladin | {"spells": ["divine smite"]}, "drake": drake}
    _, page = opened(server, open_page, {"system": "5e", "creatures": creatures})
    page.keyboard.type("25 9\n")
    expect(page.locator(".questions li", has_text="Divine smite")).to_have_count(1)
    press(page, "Level 2")
    expect(card(page, "ana")).to_contain_text("2nd slots 1/2")
    press(page, "Legendary action: drake")
    page.keyboard.type("25 7\n")
    expect(newest(page)).to_contain_text("snap")
    expect(field(page, "Attacker")).to_have_value("ana")
    expect(page.get_by_role("button", name="Legendary action")).to_have_count(0)


def test_typed_dice_count_for_a_heal_and_for_each_scale(server, open_page):
    fight, page = opened(server, open_page)
    server.act(fight, "damage", name="hero-1", amount=20)
    expect(card(page, "hero-1")).to_contain_text("20/40")
    press(page, "Heal hero-1")
    field(page, "Amount").fill("2d4+2")
    field(page.get_by_role("dialog"), ASK).check()
    press(page, "Heal")
    roll_at_the_table(page, "Heal.*: 2d4", "1 3")
    expect(card(page, "hero-1")).to_contain_text("26/40")

    gunner = {"side": "party", "strength": "3D", "attacks": {"gun": {"damage": "3D", "skill": "2D"}}}
    foes = {"man": {"strength": "2D"}, "tank": {"hull": "2D", "scale": "walker"}}
    fight = server.start({"system": "d6", "creatures": {"gunner": gunner, **foes}})
    aim_at(page, "man", "tank")
    press(page, "Roll")
    typed = []
    expect(page.locator(".roll-prompt")).to_be_visible()
    while roll := next(iter(server.get(fight)["questions"]), None):
        typed.append((roll["roll"], sum(map(int, re.findall(r"(\d+)d", roll["dice"])))))
        assert len(typed) < 8
        roll_at_the_table(page, re.escape(roll["text"]), "5 " * typed[-1][1])
    events = server.get(f"{fight}/log")["entries"][-1]["events"]
    assert len({dice for name, dice in typed if name == "attack"}) == 2
    assert {face for event in events for faces in event["rolls"].values() for face in faces} == {5}


def test_a_double_click_counts_once_and_a_dialog_belongs_to_its_turn(server, open_page):
    page = open_page(f"{server.link}#/new")
    before = len(server.get("/api/fights")["fights"])
    page.dblclick("[data-system=rise]")
    begin(page)
    page.get_by_role("button", name="Next turn").dblclick()
    expect(newest(page)).to_contain_text("ends its turn")
    listed = server.get("/api/fights")
    fight = f"/api/fights/{listed['current']}"
    assert (len(listed["fights"]), server.get(fight)["revision"]) == (before + 1, 3)

    press(page, "More")
    press(page, "Delay this turn…")
    server.act(fight, "next")
    expect(page.locator("h1")).to_contain_text(server.get(fight)["turn"])
    press(page, "Delay")
    expect(page.get_by_role("alert")).to_contain_text("has changed")
    assert server.get(fight)["revision"] == 4


def test_a_prompt_outlasts_an_edit_and_a_restart_and_takes_a_total(tmp_path, open_page, monkeypatch):
    monkeypatch.setenv("THWACK_TOKEN", "the-same")
    with serving(tmp_path) as server:
        fight, page = opened(server, open_page)
        field(page, "Attack").last.select_option("breath")
        aim_at(page, "hero-1", "hero-2")
        page.keyboard.type("t\n")
        answers = {"damage": "20", "save": "1"}
        for _ in range(2):
            [asked] = eventually(lambda: server.get(fight)["questions"])
            roll_at_the_table(page, re.escape(asked["text"]), answers[asked["roll"]])
        server.act(fight, "edit", names=["hero-5"], changes={"hp": 7})
    expect(page.get_by_role("alert").filter(has_text="Not connected")).to_be_visible()
    with serving(tmp_path, "--port", server.port):
        expect(page.get_by_role("alert")).to_have_count(0)
        roll_at_the_table(page, "hero-2.*against drake's breath", "1")
        expect(page.locator(".card .amount b")).to_have_text(["60", "20", "20", "40", "40", "7"])


def test_initiative_is_typed_first_and_twelve_creatures_fit_a_laptop(server, open_page):
    saved = Saved(server, {"drake": DRAKE | {"count": 7}, "hero": HERO | {"count": 5}}, system="5e")
    page = open_page(saved.link)
    page.set_viewport_size({"width": 1366, "height": 650})
    press(page, "Start a fight")
    press(page, "Start the fight")
    expect(page.locator("h1")).to_have_text("Roll initiative")
    phone = open_page(server.url + server.players_path, phone=True)
    expect(phone.locator("h1")).to_have_text("Roll initiative")
    page.keyboard.type("3\n25")
    page.reload()
    press(page, "Next turn")  # It begins the fight, and skips nobody.
    for one in (page, phone):
        expect(one.locator("h1")).to_have_text("hero-2\u2019s turn")
    expect(page.locator(".card.targeted")).to_have_count(0)
    expect(page.locator(".card .defenses")).to_have_text(["AC14", *["AC15"] * 7, *["AC14"] * 4])
    for part in (page.locator(".card").last, field(page, "Called out")):
        expect(part).to_be_in_viewport(ratio=1)


def test_a_dialog_keeps_what_was_typed_across_tabs_and_changes(server, open_page):
    fight, page = opened(server, open_page)
    press(page, "More for drake")
    expect(field(page, "HP")).to_be_focused()
    field(page, "HP").fill("33")
    field(page, "What to edit").select_option(label="claw")
    field(page.get_by_role("dialog"), "Bonus").fill("9")
    field(page, "Counters").first.check()
    server.act(fight, "next")
    press(page, "Save")
    expect(page.get_by_role("alert")).to_contain_text("changed while this was open")
    press(page, "Save")
    closed(page)
    drake = server.get(f"{fight}/roster")["creatures"]["drake"]
    assert (drake["hp"], drake["attacks"]["claw"]["bonus"], server.get(fight)["revision"]) == (33, 9, 3)

    press(page, "More for drake")
    field(page, "AC").fill("11")
    field(page, "Heal").first.check()
    field(page, "Amount").fill("2")
    press(page, "Heal")
    press(page, "Save")
    expect(card(page, "drake")).to_contain_text(re.compile("AC11.*35/60"))


def test_an_elemental_edit_is_judged_by_what_was_touched(server, open_page):
    fight, page = opened(server, open_page, "elemental")
    server.act(fight, "damage", name="monk", amount=50)
    expect(card(page, "monk")).to_contain_text("dying")
    press(page, "More for monk")
    field(page, "HP").fill("lots")
    press(page, "Save")
    expect(page.locator("[data-field=hp]")).to_contain_text("is not a whole number")
    field(page, "HP").fill("20")
    press(page, "Save")
    expect(card(page, "monk")).to_contain_text("20/48")
    expect(card(page, "monk")).not_to_contain_text("dying")


def test_effects_hazards_delay_and_rest(server, open_page):
    fight, page = opened(server, open_page)
    page.keyboard.press("Shift+Digit2")
    page.keyboard.press("Shift+Digit3")
    page.keyboard.press("Shift+Digit4")
    page.keyboard.type("f\n")
    page.keyboard.type("on fire")
    field(page, "Turns").fill("2")
    page.get_by_text("What it changes").click()
    press(page, "Add a stat")
    field(page, "Stat").focus()
    field(page, "Stat").select_option(label="AC")
    field(page, "Value").fill("-2")
    field(page.locator(".fold"), "Damage").last.fill("1 fire")
    press(page, "Put it on")
    expect(page.locator(".tag.effect")).to_have_text(["on fire 2 turns"] * 3)
    closed(page)
    server.act(fight, "edit", names=["hero-2"], changes={"resists": ["cold"]})
    expect(newest(page)).to_contain_text("Edit hero-2")
    expect(card(page, "hero-1")).to_contain_text("AC12")
    expect(page.locator(".card.targeted")).to_have_count(0)  # The next attack is not for them.
    aim_at(page, "hero-1", "hero-2", "hero-3")
    page.keyboard.type("d\n")
    page.keyboard.type("10")
    field(page, "Type").fill("cold")
    page.keyboard.press("Enter")
    expect(page.locator(".card .amount b")).to_have_text(["60", "30", "35", "30", "40", "40"])
    closed(page)

    card(page, "hero-3").get_by_text("on fire").click()
    press(page, "Take off on fire")
    expect(page.locator(".tag.effect")).to_have_count(2)
    page.keyboard.press("Escape")
    press(page, "More")
    press(page, "Delay this turn…")
    page.get_by_label("Until after").select_option("hero-1")
    press(page, "Delay")
    expect(page.locator(".card h3").nth(1)).to_have_text("drake")
    closed(page)
    server.act(fight, "edit", names=["drake"], changes={"hidden": False})
    expect(newest(page)).to_contain_text("drake")
    expect(field(page, "Hide drake")).to_have_count(0)
    press(page, "More")
    press(page, "Rest…")
    expect(field(page.get_by_role("dialog"), "drake")).not_to_be_checked()
    field(page, "Long").check()
    press(page, "Rest")
    expect(page.locator(".card", has_text="40/40")).to_have_count(5)


def test_monsters_from_the_bestiary_and_a_paste_can_be_unseen(server, open_page):
    fight, page = opened(server, open_page)
    page.keyboard.type("a\n")
    field(page, "How many").fill("2")
    field(page, "Unseen").check()
    field(page, "Bestiary").check()
    field(page, "Search the bestiary").fill("owlbear")
    page.keyboard.press("Enter")
    expect(card(page, "owlbear-2")).to_contain_text("Unseen")
    closed(page)
    assert "owlbear" not in str(server.get(fight, players=True))
    press(page, "More for owlbear-1")
    field(page, "More to do").select_option("Hide or reveal")
    field(page, "No numbers").check()
    press(page, "Save")
    closed(page)
    assert "owlbear-1" in server.get(fight, players=True)["order"]

    page.keyboard.type("a\n")
    field(page, "Surprised").check()
    field(page, "Paste a stat block").check()
    field(page, "Stat blocks").fill(
        "Bog Lurker\nMedium monstrosity, unaligned\nArmor Class 13\nHit Points 22 (4d8 + 4)\nSpeed 30 ft.\n"
        "STR DEX CON INT WIS CHA\n14 (+2) 12 (+1) 12 (+1) 3 (-4) 10 (+0) 5 (-3)\nChallenge 1 (200 XP)\nActions\n"
        "Bite. Melee Weapon Attack: +4 to hit, reach 5 ft., one target. Hit: 6 (1d8 + 2) piercing damage."
    )
    press(page, "Add")
    expect(page.locator(".card", has_text=re.compile("bog.lurker", re.I))).to_contain_text(
        re.compile("foes.*22/22.*surprised")
    )


def test_the_meter_follows_the_fight_delays_nothing_and_gives_way_to_the_winner(server, open_page):
    fight, page = server.start(LAIR), open_page(server.link, meter=True)
    expect(page.locator(".chances")).to_contain_text(re.compile(r"Likely to win:.*party (>9|[6-9])\d%"))
    server.act(fight, "edit", names=["drake"], changes={"max_hp": 900, "hp": 900, "claw.damage": "70 slashing"})
    expect(page.locator(".chances")).to_contain_text(re.compile(r"foes >99%.*May die: hero"))
    held = []
    page.route("**/meter", lambda route: held.append(route))
    with page.expect_request("**/meter"):
        page.keyboard.type("p\n")
    expect(newest(page)).to_contain_text("drake plays its turn")
    page.keyboard.press("Control+z")
    expect(page.locator(".notice")).to_contain_text("Undone: drake plays its turn")
    server.act(fight, "damage", name="drake", amount=900)
    expect(page.locator(".winner")).to_contain_text("Victory for party")
    expect(page.locator(".chances")).to_be_hidden()
    held.pop().abort()


def test_the_first_attack_offered_is_one_that_can_hurt_the_target(server, open_page):
    attacks = {"torch": {"bonus": 9, "damage": "2d6 fire"}, "club": {"bonus": 2, "damage": "1d4 bludgeoning"}}
    creatures = {"hero": HERO | {"attacks": attacks, "initiative": 30}, "drake": DRAKE | {"immune": ["fire"]}}
    _, page = opened(server, open_page, {"system": "5e", "creatures": creatures})
    expect(field(page, "Attack").last).to_have_value("club")


def test_an_attack_that_runs_out_is_offered_only_where_little_else_hurts(server, open_page):
    server.start("d6", initiative={"gunner": 99})
    page = open_page(server.link)
    field(page, "Target").select_option("walker")
    expect(field(page, "Attack").last).to_have_value("rocket")
    field(page, "Target").select_option("trooper")
    expect(field(page, "Attack").last).to_have_value(re.compile("carbine|heavy_rifle"))


def test_a_card_shows_a_number_that_equals_another(server, open_page):
    fight, page = opened(server, open_page, "sagas")
    failures = next(name for name in state(server, fight, "knight") if "fail" in name)
    server.act(fight, "edit", names=["knight"], changes={"stun": 2, failures: 2})
    expect(card(page, "knight")).to_contain_text(re.compile(r"stun 2|2 stun\b(?! check)"))


def test_the_muster_speaks_plainly_and_remembers_the_players_side(server, open_page):
    lines = ['system = "d20"']
    for name, side, more in (("kit", "rebels", ""), ("guard", "empire", ", count = 3")):
        lines.append(f'creatures.{name} = {{ side = "{side}", max_hp = 9, ac = 10{more} }}')
    page = open_page(f"{server.link}#/new")
    open_file(page, "base.toml", "\n".join(lines))
    expect(page.locator(".index")).to_contain_text("kit")
    press(page, "Start a fight")
    expect(field(page.get_by_role("dialog"), "guard")).to_have_value("3")
    field(page.get_by_role("dialog"), "guard").fill("two")
    press(page, "Start the fight")
    expect(page.get_by_role("alert").last).to_have_text("How many of guard? \u201ctwo\u201d is not a whole number.")
    field(page.get_by_role("dialog"), "guard").fill("1")
    page.get_by_label("The players\u2019 side").select_option("rebels")
    page.get_by_label("Surprised").select_option("empire")
    page.get_by_role("button", name="Start the fight").dblclick()
    expect(page.locator(".card h3")).to_have_text(["kit", "guard"])
    expect(card(page, "guard")).to_contain_text("surprised")
    assert server.get("/api/fights")["current"] == "base"

    begin(page)
    press(page, "More")
    press(page, "Turn order…")
    press(page, "Roll for everyone")
    expect(page.locator(".notice")).to_contain_text("Give each a score")
    press(page, "More")
    press(page, "Save survivors as a roster")
    press(page, "Start a fight")
    expect(page.get_by_label("The players\u2019 side")).to_have_value("rebels")


def test_fights_are_renamed_deleted_and_brought_back(server, open_page):
    server.start("hero", name="older")
    _, page = opened(server, open_page)
    press(page, "More")
    press(page, "Rename the fight…")
    page.keyboard.type("The lair\n")
    expect(page.locator(".whose")).to_contain_text("The-lair")
    page.get_by_role("link", name="Other fights").click()
    page.get_by_role("button", name="Delete The-lair").dblclick()
    expect(page.locator(".notice")).to_contain_text("The-lair is in the bin")
    page.reload()
    expect(page.get_by_role("button", name="Delete older")).to_be_visible()
    page.get_by_text(re.compile(r"Bin \(")).click()
    press(page, "Restore The-lair")
    expect(page.get_by_role("button", name="Delete The-lair")).to_be_visible()


@pytest.mark.parametrize("text_size", ["100%", "150%"])
def test_long_names_leave_room_on_a_phone(server, open_page, text_size):
    name = "Ser Bartholomew Featherstonehaugh of the Everlasting Northern Marches, Warden of the Ninth Gate"
    server.start({"system": "5e", "creatures": {name: HERO, "drake": DRAKE}}, initiative={name: 30})
    for link in (server.link, server.url + server.players_path):
        page = open_page(link, phone=True)
        heading = card(page, name).get_by_role("heading")
        expect(heading).to_be_visible()
        page.evaluate("size => document.documentElement.style.fontSize = size", text_size)
        assert fits_the_screen(page)
        assert heading.bounding_box()["height"] + page.locator("h1").bounding_box()["height"] < 700 / 6


def test_undo_and_next_turn_work_from_the_box_for_calls(server, open_page):
    _, page = opened(server, open_page)
    box, turn = field(page, "Called out"), page.locator("h1")
    expect(box).to_be_visible()
    first = turn.inner_text()
    box.press_sequentially("nat 20")
    expect(box).to_have_value("nat 20")
    box.fill("n")
    box.press("Enter")
    expect(turn).not_to_have_text(first)
    box.press("Control+z")
    expect(turn).to_have_text(first)
    expect(box).to_have_value("")


def test_a_call_that_starts_with_a_word_fires_no_shortcut(server, open_page):
    drake = DRAKE | {"actions": {"roar": {"grants": "dodging"}}}
    fight, page = opened(server, open_page, {"system": "5e", "creatures": {"drake": drake, "hero": HERO}})
    field(page, "Attack").last.select_option("claw")
    calls = {"hit 1": 1, "crit 2": 2, "miss": 0, "nat 1": 0, "Nat 20, 3": 3, "a hit for 4": 4, "to hit 19, plus 5": 5}
    hp = 40
    for done, (call, damage) in enumerate(calls.items(), 1):
        if done % 2:  # The target also stays from the last attack.
            card(page, "hero").get_by_role("heading").click()
        page.keyboard.type(f"{call}\n")
        expect(page.locator(".entry")).to_have_count(1 + done)
        hp -= damage
        expect(card(page, "hero")).to_contain_text(f"{hp}/40")
    field(page, "Attack").last.select_option("roar")  # It takes no call.
    page.get_by_role("button", name="Next turn", exact=True).focus()
    page.keyboard.type("nat 20\n")
    expect(page.locator(".notice")).to_have_text("There is nothing to call just now.")
    page.keyboard.type("n")
    expect(page.locator(".notice")).to_have_text("Press Enter: Next turn.")
    page.keyboard.press("Enter")
    expect(page.locator("h1")).to_contain_text("hero")
    assert [server.get(fight)[key] for key in ("undoable", "order")] == [len(calls) + 1, ["drake", "hero"]]


def test_an_ambusher_starts_unseen_and_the_start_outlasts_mending_the_roster(server, open_page):
    creatures = {"drake": DRAKE | {"max_hp": "lots"}, "whelp": {"like": "drake"}, "hero": HERO}
    page = open_page(Saved(server, creatures, system="5e").link)
    press(page, "Start a fight")
    field(page.get_by_role("dialog"), "drake").fill("2")
    field(page, "drake is unseen").check()
    press(page, "Start the fight")
    expect(page.get_by_role("dialog").get_by_role("alert")).to_contain_text("lots")
    press(page, "Close")
    field(page, "Max HP").fill("60")
    press(page, "Start a fight")
    press(page, "Start the fight")
    expect(card(page, "drake-2")).to_contain_text("Unseen")
    phone = open_page(server.url + server.players_path, phone=True)
    expect(card(phone, "whelp")).to_be_visible()
    expect(phone.locator(".card")).to_have_count(2)
    press(page, "Reveal drake-1")
    expect(card(phone, "drake-1")).to_be_visible()
    press(page, "Hide whelp")
    expect(card(phone, "whelp")).to_have_count(0)


def test_back_closes_a_dialog_and_otherwise_leaves_in_one_press(server, open_page):
    page = open_page(Saved(server).link)
    press(page, "Start a fight")
    press(page, "Close")
    page.locator(".index").get_by_text("droid").click()
    press(page, "Start a fight")
    expect(page.get_by_role("dialog")).to_be_visible()
    page.go_back()
    closed(page)
    expect(page).to_have_url(re.compile("open=droid$"))
    press(page, "Start a fight")
    press(page, "Start the fight")
    press(page, "More for droid")
    page.go_back()
    closed(page)
    press(page, "More for droid")
    press(page, "Close")
    page.go_back()
    expect(field(page, "Creature\u2019s name")).to_have_value("droid")

    phone = open_page(server.url + server.players_path, phone=True)
    press(phone, "Claim a character")
    phone.go_back()
    closed(phone)
    expect(card(phone, "knight")).to_be_visible()


def test_the_odds_of_two_attacks_say_so_and_a_laptop_shows_the_whole_meter(server, open_page):
    drake = DRAKE | {"max_hp": 150}
    server.start({"system": "5e", "creatures": {"The Secret Assassin": drake, "Kira Vos": HERO | {"count": 3}}})
    page = open_page(server.link, meter=True)
    aim_at(page, "Kira Vos-1")
    expect(page.locator(".odds")).to_contain_text(re.compile("84.00%.*at least one of its attacks"))
    field(page, "Attack").last.select_option("claw")
    expect(page.locator(".odds")).to_contain_text("60.00%")
    expect(page.locator(".odds")).not_to_contain_text("at least one")
    expect(page.locator(".risks")).to_contain_text("Kira Vos")
    for part in (".winners", ".risks"):
        assert page.locator(part).evaluate("one => one.scrollWidth <= one.clientWidth")


def test_a_typed_number_goes_when_another_action_would_read_it_otherwise(server, open_page):
    attacks = HERO["attacks"] | {"axe": {"bonus": 5, "damage": "1d12"}, "blast": {"save": "dex", "dc": 9, "damage": 2}}
    hero = HERO | {"initiative": 30, "attacks": attacks, "actions": {"mend": {"heal": "1d8"}}}
    fight, page = opened(server, open_page, {"system": "5e", "creatures": {"hero": hero, "drake": DRAKE}})
    picker, box = field(page, "Attack").last, field(page, "Called out")
    for first, second, left in (
        ("sword", "axe", "9"),
        ("mend", "sword", ""),
        ("axe", "blast", ""),
        ("blast", "mend", ""),
    ):
        picker.select_option(first)
        box.fill("9")
        picker.focus()
        picker.select_option(second)
        expect(box).to_have_value(left)
    box.fill("9")
    picker.select_option("sword")  # Under the fingers, it stays and is questioned.
    expect(page.locator(".odds")).to_contain_text("55.00%")
    page.keyboard.press("Enter")
    expect(page.get_by_role("alert")).to_contain_text("If that is for sword")
    assert server.get(fight)["undoable"] == 0


def test_odds_that_come_late_leave_a_refusal_in_view(server, open_page):
    _, page = opened(server, open_page)
    held = []
    page.route("**/preview", lambda route: held.append(route))
    with page.expect_request("**/preview"):
        aim_at(page, "hero-1")
    page.keyboard.type("17 to hit, 18 to hit, 19 to hit, 20 to hit\n")
    expect(page.get_by_role("alert")).to_be_visible()
    with page.expect_response("**/preview"):
        held.pop().continue_()
    expect(page.locator(".odds")).to_have_attribute("aria-busy", "false")
    expect(page.get_by_role("alert")).to_be_visible()
