"""Seats: who may act through one, and what it is told."""

import json
import os
import re
import stat

import httpx
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from web.serving import every_route, serving, status

from thwack.web import limits
from thwack.web.access import BARE_PAGES
from thwack.web.seat_commands import ARGUMENTS

ORDER = {"ana": 20, "bo": 15, "ogre": 10}


def roster(ac=15, max_hp=73_519, lurker="lurker", secret="hexed"):
    """Everything in the arguments is a secret."""
    hero = {"side": "party", "ac": 14, "max_hp": 30, "notes": f"Traitor {max_hp}"}
    sword = {"bonus": 5, "damage": "2d6+3 slashing", "notes": f"Cursed {max_hp}"}
    spells = {"blast": {"save": "dex", "dc": 13, "damage": "2d6 fire", "targets": 3, "uses": 1}}
    actions = {"flurry": {"does": ["sword", "sword"]}, "mend": {"heal": "1d8+2"}}
    foe = {"side": "foes", "ac": ac, "max_hp": max_hp, "attacks": {"sword": sword, **spells}}
    return {
        "system": "5e",
        "effects": {secret: {"secret": True, "add": {"ac": -1}}},
        "creatures": {
            "ana": hero | {"attacks": {"sword": sword, **spells}, "actions": actions, "effects": [secret]},
            "bo": hero | {"attacks": {"sword": sword}},
            "ogre": foe,
            lurker: foe | {"hidden": "unseen", "initiative": 1},
        },
    }


class Seat:
    """A bot in a seat. It keeps every byte that it is sent."""

    def __init__(self, server, *creatures, own_dice=False):
        made = server.post("/api/seats", player=f"Player of {creatures[0]}", creatures=creatures)
        self.server, self.id, self.heard = server, made["id"], []
        self.headers = {"authorization": f"Bearer {made['key']}"}
        self.post("dice", own_dice=own_dice)

    def _send(self, method, path, **options):
        response = self.server.stranger.request(method, f"/api/seat{path}", headers=self.headers, **options)
        self.heard.append(f"{response.status_code} {response.text}")
        return response

    def view(self):
        return self._send("GET", "").json()

    def post(self, what, **body):
        return self._send("POST", f"/{what}", json=body)

    def act(self, command, /, **body):
        return self.post(command, **{"revision": self.view()["revision"], **body})

    def asked(self):
        roll = self.view()["seat"]["roll"]
        return roll and (roll["roll"], roll["dice"])

    def roll(self, faces, **more):
        return self.post("answer", id=self.view()["seat"]["roll"]["id"], faces=faces, **more)

    def questions(self):
        return self.view()["seat"]["questions"]


@pytest.fixture(autouse=True)
def empty_table(shared):
    yield
    shared.revoke_seats()


@pytest.fixture
def fight(shared):
    return shared.start(roster(), initiative=ORDER)


def hp(server, fight, name):
    return server.get(fight)["creatures"][name]["hp"]


def test_a_bot_plays_its_turn_and_the_game_master_undoes_it(shared, fight):
    ana = Seat(shared, "ana")
    card = ana.view()["seat"]["cards"]["ana"]
    assert (card["stats"]["ac"], [offer["name"] for offer in card["offers"]]) == (
        14,
        ["sword", "blast", "flurry", "mend", "dodge"],
    )
    shared.act(fight, "damage", name=["ana", "bo"], amount=20)
    before, told = shared.get(fight)["creatures"], len(ana.view()["entries"])
    for command, body in [
        ("do", {"name": "ana", "action": "flurry", "targets": ["sword:ogre", "sword:bo"], "set": {"advantage": True}}),
        ("act", {"action": "saving_throw", "name": "ana", "options": {"ability": "wis", "dc": 10}}),
    ]:
        assert not ana.act(command, **body).json()["seat"]["questions"]
    assert ana.act("next").json()["turn"] == "bo"
    since = len(ana.view()["entries"]) - told
    shared.act(fight, "undo", steps=3)
    assert (shared.get(fight)["creatures"], ana.view()["undone"]) == (before, since)


@pytest.mark.parametrize(("user", "told"), [("ogre", "The game master is rolling for ogre's sword."), ("lurker", None)])
def test_a_seat_hears_that_the_game_master_is_rolling_only_for_a_creature_in_sight(shared, fight, user, told):
    ana, body = Seat(shared, "ana"), {"name": user, "action": "sword", "targets": ["bo"]}
    before = ana.view()
    shared.post(f"{fight.replace('api', 'page')}/play/do?ask=true", revision=shared.get(fight)["revision"], **body)
    assert ana.view() == before | {"seat": before["seat"] | {"rolling": told}}


def test_a_seat_makes_its_attacks_one_at_a_time_and_no_more(shared, fight):
    ana, swing = Seat(shared, "ana"), {"attacker": "ana", "targets": ["ogre"], "using": "sword"}
    views = [ana.act("attack", **swing).json() for _ in range(3)]
    left = [view["creatures"]["ana"]["left"]["attacks"] for view in views]
    assert [view["cards"]["ana"]["next_attack"] for view in views] == ["sword", None, None]
    assert not views[0]["seat"]["cards"]["ana"]["offers"][0]["beyond"]
    assert (left, shared.get(fight)["revision"]) == ([1, 0, 0], 3)
    assert all(offer["beyond"] for offer in ana.view()["seat"]["cards"]["ana"]["offers"])
    (asked,) = shared.get(fight)["questions"]
    assert asked["text"] == "Player of ana asks: ana uses sword on ogre. ana has no attacks left this turn."
    assert ana.post("answer", id=asked["id"]).status_code == 403
    assert shared.post(f"{fight}/answer", id=asked["id"])["entries"][0]["title"] == "ana attacks ogre with sword"
    assert ana.questions() == []


@pytest.mark.parametrize(
    ("command", "body"),
    [
        ("heal", {"name": "ana", "amount": 999}),
        ("act", {"action": "heal", "name": "ana", "options": {"amount": 999}}),
        ("heal", {"name": "bo", "amount": 5}),
        ("do", {"name": "ana", "action": "sword", "targets": ["ogre", "bo"]}),
        ("do", {"name": "ana", "action": "sword", "targets": ["ogre"], "set": {"damage": 500}}),
    ],
)
def test_what_is_beyond_its_means_waits_for_the_game_master_who_may_refuse(shared, fight, command, body):
    ana = Seat(shared, "ana")
    (asked,) = ana.act(command, **body).json()["seat"]["questions"]
    assert (asked["kind"], shared.get(fight)["revision"]) == ("approval", 1)
    shared.post(f"{fight}/cancel", id=asked["id"])
    assert ([one["refused"] for one in ana.questions()], shared.get(fight)["questions"]) == ([True], [])
    assert ana.post("cancel", id=asked["id"]).json()["seat"]["questions"] == []


def test_a_seat_chooses_among_the_slots_that_it_has(shared):
    cleric = {"side": "party", "class": "cleric", "level": 3, "spells": ["cure wounds"], "hp": 1}
    fight = shared.start({"system": "5e", "creatures": {"ana": cleric}})
    ana = Seat(shared, "ana")
    for slot in (3, 2):
        ana.act("do", name="ana", action="cure wounds", set={"slot": slot})
        assert shared.get(fight)["revision"] == 4 - slot
    assert shared.get(fight)["creatures"]["ana"]["counters"]["2nd_slots"] == 1


def test_a_seat_gets_its_own_offers_out_of_turn_and_nobody_elses(shared):
    given = roster() | {"features": {"guard": {"when": "attacked", "cost": "reaction", "cancels": True}}}
    given["creatures"]["bo"]["features"] = ["guard"]
    fight = shared.start(given, initiative=ORDER)
    ana, bo = Seat(shared, "ana"), Seat(shared, "bo")
    shared.act(fight, "attack", attacker="ogre", targets=["bo"], using="sword", to_hit=17, damage=9)
    (offer,) = bo.questions()
    assert (offer["feature"], ana.questions(), ana.post("answer", id=offer["id"]).status_code) == ("guard", [], 409)
    assert bo.post("answer", id=offer["id"]).json()["creatures"]["bo"]["hp"] == 30


def test_a_seat_can_cancel_its_own_prompt_and_ask_for_an_undo(shared, fight):
    ana, swing = Seat(shared, "ana", own_dice=True), {"attacker": "ana", "targets": ["ogre"], "using": "sword"}
    ana.act("attack", **swing)
    ana.post("cancel", id=ana.questions()[0]["id"])
    assert (ana.asked(), shared.get(fight)["revision"]) == (None, 1)
    ana.act("attack", **swing)
    ana.roll("19", rest=True)
    shared.act(fight, "damage", name="lurker", amount=1)
    (asked,) = ana.post("undo").json()["seat"]["questions"]
    shared.post(f"{fight}/answer", id=asked["id"])
    assert (hp(shared, fight, "ogre"), ana.view()["undone"], ana.questions()) == (73_519, 1, [])


@pytest.mark.parametrize("face", ["3", "19"])
def test_once_a_seat_has_rolled_its_action_counts(shared, fight, face):
    ana, flurry = Seat(shared, "ana", own_dice=True), {"name": "ana", "action": "flurry", "targets": ["ogre"]}
    assert ana.act("do", **flurry).json()["seat"]["roll"]["may_cancel"]
    asked = ana.roll(face).json()["seat"]["roll"]
    ways_out = [ana.post("cancel", id=asked["id"]), ana.act("do", **flurry), ana.act("next")]
    assert ([one.status_code for one in ways_out], asked["may_cancel"]) == ([403] * 3, False)
    ana.roll("", rest=True)
    assert shared.get(f"{fight}/log")["entries"][-1]["events"][0]["rolls"]["attack"][0] == int(face)


@pytest.mark.parametrize("rolled", [[], [[19]]])
@pytest.mark.parametrize(("edit", "body"), [("remove", {"names": "ogre"}), ("damage", {"name": "ana", "amount": 30})])
def test_an_action_that_an_edit_has_made_impossible_ends_at_its_next_roll(shared, fight, rolled, edit, body):
    ana = Seat(shared, "ana", own_dice=True)
    ana.act("attack", attacker="ana", targets=["ogre"], using="sword")
    for faces in rolled:
        ana.roll(faces)
    shared.act(fight, edit, **body)
    seat = ana.roll("").json()["seat"]
    assert ([one["refused"] for one in seat["questions"]], seat["roll"], seat["waiting"]) == ([True], None, False)
    assert (shared.get(fight)["questions"], shared.get(fight)["revision"]) == ([], 2)
    assert ana.act("next").json()["turn"] == "bo"


@pytest.mark.parametrize("faces", [[4, 6], ["4", "6"], "4 6"])
def test_an_answer_takes_faces_as_numbers_or_as_text(shared, fight, faces):
    ana = Seat(shared, "ana", own_dice=True)
    ana.act("attack", attacker="ana", targets=["ogre"], using="sword")
    shared.post(f"{fight}/answer", id=ana.questions()[0]["id"], faces=[19])
    assert "is not a roll of 2d6" in ana.roll([4, 7]).json()["error"]
    ana.roll(faces)
    assert shared.get(f"{fight}/log")["entries"][-1]["events"][0]["rolls"] == {"attack": [19], "damage": [4, 6]}


def test_what_a_seat_is_told_while_it_may_still_cancel_depends_on_no_secret(shared):
    heard = []
    for is_plain in (True, False):
        given = roster()
        given["creatures"]["ana"]["attacks"]["word"] = {"damage": "4d6 psychic", "kills_up_to": 20}
        if not is_plain:
            given["creatures"]["ogre"] |= {"hp": 9, "features": {"blur": {"against": {"disadvantage": True}}}}
            given["creatures"]["lurker"]["features"] = {
                "dread": {"aura": 30, "on": "foes", "add": {"attack.bonus": -2}}
            }
        fight = shared.start(given, initiative=ORDER | {"ana": 1, "lurker": 0 if is_plain else 5})
        shared.act(fight, "effect", names="ana", effect="marked" if is_plain else "stunned", secret=True)
        while shared.get(f"{fight}?players=true")["turn"] != "ana":
            shared.act(fight, "next")
        ana = Seat(shared, "ana", own_dice=True)
        ana.heard.clear()
        for using in ("sword", "blast", "word"):
            ana.act("attack", attacker="ana", targets=["ogre"], using=using)
            assert ana.post("cancel", id=ana.questions()[0]["id"]).is_success
        assert ana.act("delay").status_code == 422
        heard.append(re.sub(r'"(id|by)": "\w+"', "", "\n".join(ana.heard)))
    assert heard[0] == heard[1]


def test_what_only_a_secret_forbids_goes_to_the_game_master_and_cannot_be_withdrawn(shared, fight):
    shared.act(fight, "effect", names="ana", effect="stunned", secret=True)
    ana = Seat(shared, "ana")
    (asked,) = ana.act("attack", attacker="ana", targets=["ogre"], using="sword").json()["seat"]["questions"]
    assert ana.post("cancel", id=asked["id"]).status_code == 403
    assert "stunned" in shared.get(fight)["questions"][0]["text"] and "stunned" not in str(ana.heard)


def test_a_seat_waits_for_the_fight_to_begin_and_may_cancel_what_was_approved(shared):
    fight, ana = shared.start(roster(), initiative=ORDER, begun=False), Seat(shared, "ana", own_dice=True)
    assert ana.act("next").status_code == 403
    shared.act(fight, "next")
    (asked,) = ana.act("attack", attacker="ana", targets=["ogre"], using="sword").json()["seat"]["questions"]
    shared.post(f"{fight}/answer", id=asked["id"])
    assert ana.asked() == ("attack", "1d20")
    assert ana.post("cancel", id=ana.questions()[0]["id"]).json()["seat"]["questions"] == []


def test_a_request_that_is_sent_again_lands_once_and_is_told_so(shared, fight):
    ana = Seat(shared, "ana")
    swing = {"attacker": "ana", "targets": ["ogre"], "using": "sword", "request": "one"}
    seen = ana.view()["revision"]
    answers = [ana.post("attack", revision=seen, **swing).json(), ana.post("attack", revision=seen, **swing).json()]
    answers.append(ana.act("attack", **swing).json())
    assert [one.get("repeated", False) for one in answers] == [False, True, True]
    answers = [shared.post(f"{fight}/damage", revision=2, name="bo", amount=1, request="one") for _ in range(2)]
    assert ([one.get("repeated", False) for one in answers], hp(shared, fight, "bo")) == ([False, True], 29)


def test_an_action_sent_twice_or_into_another_fight_is_refused(shared, fight):
    both = Seat(shared, "ana", "bo")
    seen = both.view()["revision"]
    assert [both.post("next", revision=seen).status_code for _ in range(2)] == [200, 409]
    shared.start(roster(), initiative={"bo": 30, "ana": 20})
    assert both.post("next", revision=seen).status_code == 409


def test_a_seats_key_opens_nothing_of_the_game_masters(shared, fight):
    key = Seat(shared, "ana").headers["authorization"].split()[1]
    headers = {"authorization": f"Bearer {key}"}
    for method, path in every_route():
        if not re.match(r"/players/|/api/seat(/|$)", path) and not BARE_PAGES.fullmatch(path):
            assert status(shared.stranger, path, method, headers=headers) == 401, path
    for way_out in ("/%2e%2e/fights", "/..%2fseats", "/redo", "/edit", "/auto", "/damage"):
        assert status(shared.stranger, f"/api/seat{way_out}", "POST", headers=headers) == 404


def test_it_acts_only_as_its_own_creature_and_on_its_turn(shared, fight):
    ana, bo = Seat(shared, "ana"), Seat(shared, "bo", "ogre", "lurker")
    assert list(bo.view()["seat"]["cards"]) == ["bo"]  # It cannot play what players may not see.
    sword = {"targets": ["ogre"], "using": "sword"}
    refused = [
        bo.act("attack", attacker="ana", **sword),
        bo.act("next"),
        bo.act("delay"),
        *(ana.act("attack", attacker=name, **sword) for name in ("bo", "ogre", "lurker", "party", "*")),
        *(ana.act("heal", name=name, amount=5) for name in ("ogre", ["ana", "bo"], "party", [])),
        ana.act("act", action="Damage", name="ana", options={"amount": 5}),
        ana.act("act", action="stabilize", name="ana", target="ogre"),
        *(
            ana.act("attack", attacker="ana", **sword, **extra)
            for extra in ({"dice": {"attack": [20]}}, {"seed": 1}, {"hit": True})
        ),
        ana.act("attack", attacker="ana", **sword, next_roll=True),
        ana.act("attack", attacker="ana", **sword, override=True),
    ]
    assert all(response.is_client_error for response in refused)
    assert "It is not bo's turn" in bo.act("attack", attacker="bo", **sword).json()["seat"]["questions"][0]["text"]
    assert shared.get(fight)["revision"] == 1


def test_an_unseen_creature_is_refused_like_one_that_is_not_there(shared):
    answers = []
    for lurker in ("lurker", "other"):
        fight = shared.start(roster(lurker=lurker), initiative=ORDER)
        ana = Seat(shared, "ana")
        ana.heard.clear()
        for word in ("lurker", "lurke", "LURKER", "foes", "*", "lur*", "sword:lurker", "sword:foes"):
            assert ana.act("do", name="ana", action="flurry", targets=[word]).status_code == 422
            assert ana.act("delay", after=word).status_code == 422
            assert ana.act("act", action="stabilize", name="ana", target=word).status_code == 422
            claim = shared.stranger.post(f"{shared.players_path}/claim", json={"player": "Eve", "creature": word})
            ana.heard.append(claim.text)
        assert shared.get(fight)["revision"] == 1
        answers.append("\n".join(ana.heard).replace(ana.id, ""))
    assert answers[0] == answers[1]


@pytest.mark.parametrize("score", [30, 17, 1])
def test_a_seat_plays_on_through_an_unseen_creatures_turn_as_if_it_were_not_there(shared, score):
    heard = []
    for creatures in (["ana", "bo"], ["ana", "bo", "lurker"]):
        scores = {"ana": 20, "bo": 15, "lurker": score}
        fight = shared.start(roster(), creatures=creatures, initiative={name: scores[name] for name in creatures})
        both = Seat(shared, "ana", "bo", own_dice=True)
        both.heard.clear()
        for name in ("ana", "bo", "ana"):
            both.act("attack", attacker=name, targets=["ana"], using="sword")
            both.roll("1")
            assert both.act("next").is_success
        heard.append(re.sub(r'"(id|by)": "\w+"', "", "\n".join(both.heard)))
    assert heard[0] == heard[1]
    assert "A player has taken the next turn" in str(shared.get(f"{fight}/log"))


def test_a_seat_is_asked_for_its_dice_as_if_it_had_no_secret_effect(shared):
    asked = []
    for secrets in ([], ["bane", "poisoned"]):
        fight = shared.start(roster(), initiative=ORDER)
        for name in secrets:
            shared.act(fight, "effect", names="ana", effect=name, secret=True)
        ana = Seat(shared, "ana", own_dice=True)
        ana.act("attack", attacker="ana", targets=["ogre"], using="sword")
        asked.append(ana.questions()[0] | {"id": "", "by": ""})
        ana.roll("1")
        assert ana.asked() is None
    assert asked[0] == asked[1]
    assert len(shared.get(f"{fight}/log")["entries"][-1]["events"][0]["rolls"]["attack"]) == 2


def test_its_own_dice_are_asked_for_one_by_one_and_a_foes_never_are(shared, fight):
    ana = Seat(shared, "ana", own_dice=True)
    ana.act("do", name="ana", action="flurry", targets=["ogre"])
    for asked, faces in [("attack", "2"), ("attack", "15"), ("damage", "9")]:
        assert ana.asked()[0] == asked
        ana.roll(faces)
    assert (ana.asked(), hp(shared, fight, "ogre")) == (None, 73_519 - 12)
    shared.act(fight, "undo")
    ana.act("do", name="ana", action="blast", targets=["ogre"])
    assert ana.asked() == ("damage", "2d6")
    ana.roll("4 4")
    assert 73_519 - hp(shared, fight, "ogre") in (4, 8)


def test_a_roll_that_is_entered_stands_and_a_wrong_one_tells_nothing(shared, fight):
    ana = Seat(shared, "ana", own_dice=True)
    attack = {"attacker": "ana", "targets": ["ogre"], "using": "sword"}
    ana.act("attack", **attack)
    first = ana.view()["seat"]["roll"]["id"]
    # With a spare face, a hit and a miss are refused alike.
    assert len({ana.roll(f"{face} 3").text.replace(str(face), "", 1) for face in (4, 19)}) == 1
    ana.roll("15")
    assert ana.post("roll", id=first, faces="9").status_code == 409
    ana.post("dice", own_dice=False)
    shared.act(fight, "edit", names=["ogre"], changes={"notes": "Nothing that players notice."})
    ana.roll("", rest=True)
    assert shared.get(f"{fight}/log")["entries"][-1]["events"][0]["rolls"]["attack"] == [15]


def test_a_player_makes_their_own_saves_and_nobody_elses(shared, fight):
    ana, bo = Seat(shared, "ana"), Seat(shared, "bo", own_dice=True)
    blast = {"name": "ogre", "action": "blast", "targets": ["ana", "bo"], "damage": 10}
    assert not shared.post(fight.replace("/api/", "/page/") + "/play/do", revision=1, **blast)["played"]
    assert (ana.asked(), bo.asked()) == (None, ("save", "1d20"))
    assert ana.post("roll", id=bo.view()["seat"]["roll"]["id"], faces="1").status_code == 409
    assert bo.post("cancel", id=bo.questions()[0]["id"]).status_code == 403
    shared.act(fight, "edit", names=["ogre"], changes={"ac": 3})
    bo.roll("20")
    assert hp(shared, fight, "bo") == 25

    shared.act(fight, "damage", name="bo", amount=25)
    assert ana.act("next").json()["seat"]["waiting"]
    assert bo.asked() == ("death", "1d20")
    assert bo.roll("20").json()["turn"] == "bo"
    assert hp(shared, fight, "bo") == 1


def all_that_a_seat_is_sent(shared, **secrets):
    fight = shared.start(roster(**secrets), initiative=ORDER, name=f"Ambush {secrets['max_hp']}")
    ana = Seat(shared, "ana", own_dice=True)
    with shared.stranger.stream("GET", "/api/seat/news", headers=ana.headers) as news:
        ana.heard.append(next(line for line in news.iter_lines() if ana.id in line))
    for _ in range(secrets["ac"] - 13):
        shared.act(fight, "damage", name=secrets["lurker"], amount=1)
    for faces in (["1"], ["19", "3 4"]):
        ana.act("attack", attacker="ana", targets=["ogre"], using="sword")
        for one in faces:
            ana.roll(one)
    ana.act("attack", attacker="ana", targets=["ogre", "ogre"], using="sword")
    ana.act("attack", attacker="ana", targets=["ogre"], using="mend")
    ana.act("act", action="legendary_resistance", name="ana", options={"effect": "hexed"})
    ana.act("next")
    shared.revoke_seats()
    return re.sub(r'"(id|by)": "\w+"', "", "\n".join(ana.heard))


def test_no_byte_sent_to_a_seat_depends_on_a_secret(shared):
    sent = all_that_a_seat_is_sent(shared, ac=15, max_hp=73_519, lurker="lurker", secret="hexed")
    assert "Hit on ogre" in sent
    assert not re.search("73519|lurker|hexed|Traitor|Cursed|Ambush", sent)
    assert sent == all_that_a_seat_is_sent(shared, ac=18, max_hp=86_243, lurker="stalker", secret="marked")


WORDS = st.sampled_from(
    ["ana", "bo", "ogre", "lurke", "foes", "party", "*", "l*", "sword:*", "sword:ogre", "", "1d6", "hexe", "heal"]
)
NAMES = st.just("ana") | WORDS
VALUES = {
    "attacker": NAMES,
    "name": NAMES | st.lists(WORDS, max_size=2),
    "targets": st.lists(st.just("ogre") | WORDS, max_size=2),
    "using": st.sampled_from(["sword", "flurry", "mend", "swor"]),
    "action": st.sampled_from(["sword", "flurry", "mend", "heal", "damage", "hit_dice", "legendary_resistance"]),
    "amount": WORDS | st.integers(-2, 2),
    "options": st.none() | st.dictionaries(st.sampled_from(["effect", "amount", "ogre.hp", "type"]), WORDS, max_size=1),
    "target": st.none() | WORDS,
    "set": st.none() | st.dictionaries(st.sampled_from(["advantage", "lurke.ac"]), st.booleans(), max_size=1),
    "features": st.none() | st.lists(WORDS | st.just("ogre.hexe"), max_size=1),
    "after": st.none() | WORDS,
}


def test_whatever_a_seat_sends_it_learns_no_secret_and_acts_for_nobody_else(shared, fight):
    ana, statuses = Seat(shared, "ana"), set()
    requests = st.one_of(
        st.tuples(st.just(command), st.fixed_dictionaries({key: VALUES[key] for key in keys}))
        for command, keys in ARGUMENTS.items()
    )

    @settings(max_examples=80, derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck))
    @given(requests)
    def send(request):
        response = ana.act(request[0], **request[1])
        statuses.add(response.status_code)
        assert not re.search(r"7351\d|7350\d|lurker|hexed|Traitor|Cursed|\.fight", response.text)
        *_, entry = entries = shared.get(f"{fight}/log")["entries"]
        is_played = len(entries) > 1
        assert len(entries) <= 1 + response.is_success
        if is_played:
            assert entry["actor"] == "ana"
            assert "lurker" not in json.dumps(entry["events"])
            shared.act(fight, "undo")
        assert all(one["may_cancel"] for one in ana.questions())

    send()
    assert statuses == {200, 403, 422}


def test_claiming_approving_moving_and_revoking_across_a_restart(tmp_path):
    with serving(tmp_path, share=True) as server, httpx.Client(trust_env=False) as phone:
        server.start(roster(), initiative=ORDER)
        old_link = server.players_path
        claimed = phone.post(f"{server.url}{old_link}/claim", json={"player": " Kim ", "creature": "ana"})
        key = claimed.json()["key"]
        phone.headers = held_key = {"authorization": f"Bearer {key}"}
        assert not phone.cookies
        view = phone.get(f"{server.url}/api/seat").json()
        assert (view["seat"]["player"], view["seat"]["claim"], view["seat"]["cards"]) == ("Kim", "ana", {})
        assert phone.post(f"{server.url}/api/seat/next", json={"revision": view["revision"]}).status_code == 403
        seat = f"/api/seats/{claimed.json()['id']}"
        server.client.put(seat, json={"creatures": ["ana"]})
    stored = tmp_path / "data" / "seats.json"
    assert key not in stored.read_text()
    assert os.name != "posix" or stat.S_IMODE(stored.stat().st_mode) == 0o600

    with serving(tmp_path, share=True) as server:

        def held():
            return list(server.stranger.get(f"{old_link}/table", headers=held_key).json()["seat"]["cards"])

        assert (held(), status(server.stranger, f"{old_link}/table")) == (["ana"], 403)
        server.client.put(seat, json={"creatures": ["bo", "ana"]})
        Seat(server, "ana")
        assert held() == ["bo"]
        with server.stranger.stream("GET", f"{old_link}/news", headers=held_key) as news:
            server.client.delete(seat)
            news.read()  # The server ends it.
        assert [status(server.stranger, path, headers=held_key) for path in (f"{old_link}/table", "/api/seat")] == [
            403,
            401,
        ]


def test_strangers_claims_cannot_fill_the_table(shared, fight):
    claim = {"player": "Eve", "creature": "ana"}
    statuses = []
    for _ in range(limits.MOST_WAITING_SEATS + 1):
        statuses.append(status(shared.stranger, f"{shared.players_path}/claim", "POST", json=claim))
    assert statuses == [200] * limits.MOST_WAITING_SEATS + [422]
    assert Seat(shared, "ana").act("next").is_success
