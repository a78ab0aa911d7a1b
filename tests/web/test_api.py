"""The JSON API gives what the library and the command line give."""

import json

import pytest
from web.serving import every_route, lines_of

import thwack
from thwack import lab


@pytest.fixture
def roster(server):
    return server.starter("sagas")


def as_json(result):
    return json.loads(json.dumps(result.to_dict()))


def test_dice_match_the_command_line(server):
    rolled = server.post("/api/roll", expression="4d6kh3", dice=[3, 3, 5, 6])
    assert rolled["total"] == 14
    assert [rolled] == lines_of(server.command_line("roll", "4d6kh3", "--dice", "3,3,5,6", "--json"))
    odds = server.post("/api/odds", expression="2d6", exact=True)
    assert odds["fractions"]["7"] == "1/6"
    assert [odds] == lines_of(server.command_line("odds", "2d6", "--exact", "--json"))


def test_attacks_match_the_library(server, roster):
    game, question = thwack.load(roster), {"attacker": "knight", "target": "trooper"}
    dice = {"attack": [14], "damage": "4,7"}
    result = server.post("/api/attack", roster=roster, dice=dice, **question)
    assert result["damage"] == 17
    assert result == as_json(game.attack(dice=dice, **question))
    several = server.post("/api/attack", roster=roster, attacker="knight", target=["trooper", "droid"], seed=3)
    assert several == list(map(as_json, game.attack_each("knight", ["trooper", "droid"], seed=3)))
    called = {"to_hit": 17, "damage": 9, **question}
    assert server.post("/api/attack", roster=roster, **called) == as_json(game.attack(**called))
    changes = {"special": "heavy"}
    odds = server.post("/api/attack/odds", roster=roster, set=changes, **question)
    assert odds == as_json(game.odds(set=changes, **question))


@pytest.mark.parametrize(
    ("kind", "question"),
    [
        ("simulate", {"sides": [["knight"], ["trooper x2"]], "trials": 500, "seed": 4}),
        ("sweep", {"sides": ["knight", "trooper*2"], "vary": {"knight.hp": [9]}, "measures": "win", "seed": 4}),
        ("day", {"encounters": ["trooper", "short", "trooper"], "trials": 50, "seed": 4}),
        ("compare", {"attacker": "smuggler", "targets": ["trooper", "droid"], "vary": {"special": None}}),
        ("sweep", {"attacker": "knight", "target": "trooper", "vary": {"target.defense": "14..16"}}),
        ("tune", {"attacker": "knight", "target": "droid", "field": "target.max_hp", "goal": "rounds=4"}),
    ],
)
def test_the_lab_matches_the_library(server, roster, kind, question):
    assert server.post(f"/api/{kind}", roster=roster, **question) == as_json(getattr(lab, kind)(roster, **question))


def test_progress_comes_before_the_result_for_a_client_that_asks(server, roster):
    headers = {"accept": "application/x-ndjson"}
    sent = server.client.post("/api/simulate", json={"roster": roster, "trials": 300}, headers=headers)
    *reports, last = lines_of(sent.text)
    assert reports[0]["progress"]["total"] == last["result"]["trials"] == 300
    refused = server.client.post("/api/simulate", json={"roster": roster, "trials": 0}, headers=headers)
    assert lines_of(refused.text)[0]["path"] == ["trials"]


def test_a_fight_is_the_command_lines_fight(server):
    fight = server.start("sagas", initiative={"knight": 99})
    done = server.act(fight, "attack", attacker="knight", targets=["trooper"], dice={"attack": [14], "damage": [4, 7]})
    assert done["entries"][0]["events"][0]["target"]["hp"] == 16
    assert lines_of(server.command_line("fight", "show", "--json"))[0]["creatures"]["trooper"]["hp"] == 16
    with server.listening("/page/news") as news:
        assert json.loads(next(news))["revision"] == done["revision"]
        server.command_line("fight", "heal", "trooper", "5")
        assert json.loads(next(news))["revision"] == done["revision"] + 1
    assert server.get(fight)["creatures"]["trooper"]["hp"] == 21
    assert server.post(f"{fight}/odds", attacker="knight", target="trooper")["hit"] == pytest.approx(
        0.8
    )  # A step down.
    assert server.post("/api/simulate", fight=fight.split("/")[-1], trials=50)["trials"] == 50


def test_every_action(server):
    roster = server.starter("elemental")
    for creature in roster["creatures"].values():
        del creature["initiative"]  # So that they go as listed.
    fight = server.start(roster)
    at_first = server.get(fight)["creatures"]
    hit = {"attack": [5] * 8, "defense": [1] * 4}
    actions = [
        ("attack", {"attacker": "pyromancer", "targets": ["bandit"], "dice": hit}),
        ("afterthought", {"name": "nonlethal"}),
        ("damage", {"name": "monk", "amount": 9, "options": {"nonlethal": True}}),
        ("heal", {"name": "monk", "amount": 2}),
        ("act", {"action": "heal_with_talent", "name": "pyromancer", "target": "monk", "totals": {"healing": 2}}),
        ("next", {}),
        ("add", {"name": "bandit", "copies": 2}),
        ("remove", {"names": ["bandit-3"]}),
        ("edit", {"names": ["chief"], "changes": {"max_hp": 70}}),
        ("edit_house", {"changes": {"reroll_ones": "always"}}),
        ("initiative", {"scores": {"chief": 9}}),
        ("reorder", {"names": ["monk"]}),
        ("effect", {"names": "bandit*", "effect": "marked", "lasts": 2}),
        ("hide", {"names": ["bandit-2"]}),
        ("reveal", {"names": ["bandit-2"]}),
        ("damage", {"name": ["chief", "bandit-2"], "amount": "1d2", "type": "fire"}),
        ("do", {"name": "monk", "action": "staff", "targets": ["chief"], "seed": 1}),
    ]
    for action, body in actions:
        assert server.act(fight, action, **body)["revision"] == server.get(fight)["revision"]
    at_last = server.get(fight)
    assert at_last["order"] == ["monk", "chief", "pyromancer", "bandit", "bandit-2"]
    assert at_last["creatures"]["monk"]["nonlethal"] == 3
    assert at_last["creatures"]["bandit"]["lethal"] == 0 < at_last["creatures"]["bandit"]["nonlethal"]
    assert len(server.act(fight, "undo", steps=len(actions))["entries"]) == len(actions)
    assert server.get(fight)["creatures"] == at_first
    server.act(fight, "redo", steps=len(actions))
    assert server.get(fight)["creatures"] == at_last["creatures"]


@pytest.mark.parametrize(
    ("body", "words"),
    [
        ('{"expresion": "d6"}', "Did you mean 'expression'?"),
        ('{"expression": "2d6+"}', "column"),
        ('{"expression": "900000d900000"}', "limit"),
        ('{"expression": "d6", "seed": -1}', "seed"),
        ('{"expression": ', "not JSON"),
        ("[]", "JSON object"),
        ('{"\\ud800": 1}', ""),
        ("[" * 100_000, "cannot be read"),
    ],
)
def test_a_bad_request_gets_one_message(server, body, words):
    response = server.client.post("/api/odds", content=body, headers={"content-type": "application/json"})
    assert response.is_client_error
    assert words.lower() in response.json()["error"].lower()


@pytest.mark.parametrize(
    ("address", "body", "error"),
    [
        ("roll", {"expression": "d6", "dice": [2, 1.5]}, "dice.1: 1.5 is not a whole number."),
        ("roll", {}, "expression: It must be given."),
        ("simulate", {"trials": [1]}, "trials: a list is not a whole number."),
        ("simulate", {"sides": ["a", [3]]}, "sides.1.0: 3 is not text."),
        ("fights/any/answer", {"id": "a", "faces": 14}, "faces: 14 is not a list."),
        ("fights/any/next", {"revision": 1, "dice": {"attack": 14}}, "dice.attack: 14 is not a list."),
    ],
)
def test_the_path_of_a_wrong_value_holds_only_the_bodys_own_keys(server, address, body, error):
    refusal = server.client.post(f"/api/{address}", json=body).json()
    assert (refusal["error"], refusal["path"]) == (error, error.partition(":")[0].split("."))


@pytest.mark.parametrize("depth", [300, 600, 900])
def test_a_deeply_nested_roster_is_refused(server, depth):
    body = '{"attacker": "a", "target": "b", "roster": ' + '{"creatures":' * depth + "1" + "}" * (depth + 1)
    assert server.client.post("/api/attack", content=body, headers={"content-type": "application/json"}).is_client_error


def test_no_route_ignores_a_query_key(server):
    fight, seat = server.start("rise"), server.post("/api/seats", player="Bot", creatures=[])
    for method, path in every_route():
        if path.startswith(("/api/", "/page/")) and not path.endswith(("docs", "openapi.json", "invitation")):
            address = path.format(fight=fight.split("/")[-1], name="rise", key="a", seat="a", deleted="a", step="undo")
            headers = {"authorization": f"Bearer {seat['key']}"} if path.split("/")[2] == "seat" else {}
            response = server.client.request(method, address, params={"secrets": "no"}, headers=headers)
            assert (response.status_code, response.json().get("path")) == (422, ["secrets"]), path
    server.revoke_seats()


@pytest.mark.parametrize(
    ("method", "ending", "body", "words"),
    [
        ("POST", "/attack?players=true", '{"revision": 1, "attacker": "fighter", "targets": ["ogre"]}', "for players"),
        ("POST", "/next?seed=1", '{"revision": 1}', "go in the JSON body"),
        ("POST", "/next", '{"revision": 1, "players": true}', "no such key"),
        ("POST", "/next", '{"revision": 7, "revision": 1}', "given twice"),
        ("POST", "/heal", '{"revision": 1, "name": "ogre", "amount": 1, "options": {"amount": 2}}', "amount once"),
        ("POST", "/current", '{"players": true}', "takes no body"),
        ("GET", "", '{"players": true}', "takes no body"),
        ("GET", "?player=true", None, "Did you mean 'players'?"),
        ("GET", "/log?players=true&players=false", None, "given twice"),
        ("GET", "/roster?players=true", None, "for players"),
    ],
)
def test_a_part_of_a_request_that_would_go_unread_is_refused(server, method, ending, body, words):
    fight = server.start("rise")
    response = server.client.request(method, fight + ending, content=body, headers={"content-type": "application/json"})
    assert response.status_code == 422
    assert words in response.json()["error"]
    assert server.get(fight, token=server.token)["revision"] == 1


def test_a_roster_check_finds_every_problem(server, roster):
    roster["house"] = {"stun_steps": "odd"}
    roster["creatures"]["knight"] |= {"level": "x", "resistance": "fire=lots"}
    roster["creatures"]["droid"]["attacks"]["cannons"]["damage"] = "lots"
    assert [problem["path"] for problem in server.post("/page/check", roster=roster)["problems"]] == [
        ["house", "stun_steps"],
        ["creatures", "knight", "level"],
        ["creatures", "knight", "resistance", "fire"],
        ["creatures", "droid", "attacks", "cannons", "damage"],
    ]


@pytest.mark.parametrize("ending", ["toml", "json", "csv"])
def test_an_exported_roster_imports_the_same(server, roster, ending):
    text = server.post("/page/export", roster=roster, ending=ending)["text"]
    assert server.client.post("/page/import", params={"name": f"a.{ending}"}, content=text).json() == roster


def test_initials_are_capitals_in_labels(server):
    labels = {field["name"]: field["label"] for field in server.get("/api/systems/hero")["creature"]}
    wanted = {"ocv": "OCV", "resistant_ed": "Resistant ED", "breakout_tn": "Breakout TN", "max_stun": "Max stun"}
    assert wanted.items() <= labels.items()


def test_a_measure_that_reads_the_same_throughout_a_sweep_gets_no_chart(server):
    question = {"attacker": "scout", "target": "trooper", "vary": {"target.strength": "1D..5D"}}
    answer = server.post("/page/lab/sweep", roster=server.starter("d6"), measures=["rounds", "damage"], **question)
    assert [block["type"] for block in answer["blocks"][:4]] == ["headline", "lines", "remark", "table"]


def test_a_fight_gives_its_chances_and_the_next_roll_without_changing(server):
    fight = server.start("sagas", initiative={"knight": 99})
    assert server.post(f"{fight}/chances", trials=20, seed=1)["trials"] == 20
    asked = server.act(fight, "attack", attacker="knight", targets="trooper", next_roll=True)
    assert (asked["next_roll"]["key"], asked["next_roll"]["dice"], asked["entries"]) == ("attack", "1d20", [])
    assert server.get(fight)["revision"] == asked["revision"] == 1


def test_the_meter_gives_the_figures_of_chances(server):
    fight = server.start("sagas")
    meter = server.get(f"{fight.replace('/api/', '/page/')}/meter")
    chances = server.post(f"{fight}/chances", trials=meter["fights"], seed=0)
    party = next(side for side in chances["sides"] if side["name"] == chances["party"])
    assert 0 < meter["loses_someone"] == party["loses_someone"]
    assert [side["win"] for side in meter["sides"]] == [side["win"] for side in chances["sides"]]
