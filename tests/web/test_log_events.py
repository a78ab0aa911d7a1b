"""A bot keeps fights of its own, reads their logs from where it left off, and follows their events."""

import json

import pytest
from web.serving import status


@pytest.fixture
def fight(server):
    return server.start("sagas", current=False, initiative={"knight": 99})


def test_a_bots_fights_leave_the_current_one_alone(server):
    current = server.start("rise").split("/")[-1]
    first, second = (server.start("sagas", current=False, name="channel") for _ in range(2))
    server.act(first, "damage", name=["knight", "trooper"], amount="2d6", dice={"damage": [1, 2]})
    hurt, whole = (server.get(one)["creatures"] for one in (first, second))
    assert [whole[name]["hp"] - hurt[name]["hp"] for name in ("knight", "trooper")] == [3, 3]
    server.client.delete(first).raise_for_status()
    assert (status(server.client, first), status(server.client, second)) == (404, 200)
    assert server.get("/api/fights")["current"] == current


def test_the_log_is_read_after_an_entry(server, fight):
    made = [server.act(fight, "damage", name="trooper", amount=amount)["entries"][0] for amount in (1, 2, 3)]
    assert server.get(f"{fight}/log", after=made[0]["number"])["entries"] == made[1:]
    assert server.get(f"{fight}/log", after=made[-1]["number"])["entries"] == []


def test_events_keep_a_copy_of_the_log_true_through_undo(server, fight):
    copy = []

    def catch_up():
        log = server.get(f"{fight}/log")
        for change in map(json.loads, events):
            copy[change["after"] :] = change["entries"]
            if change["revision"] == log["revision"]:
                assert (copy, change["fight"]) == (log["entries"], server.get(fight))
                return change
        pytest.fail("The stream ended.")

    with server.listening(f"{fight}/events?after=0") as events:
        catch_up()
        done = server.act(fight, "damage", name="trooper", amount=1)
        assert catch_up()["entries"] == done["entries"]
        server.act(fight, "undo")
        server.act(fight, "damage", name="knight", amount=2)
        catch_up()
        server.act(fight, "undo")
        assert catch_up()["entries"] == []


def test_a_stream_resumes_after_its_last_event(server, fight):
    had = server.get(f"{fight}/log")["total"]
    missed = server.act(fight, "next")["entries"]
    with server.client.stream("GET", f"{fight}/events?after=0", headers={"last-event-id": str(had)}) as response:
        lines = response.iter_lines()
        assert next(lines) == f"id: {had + 1}"
        assert json.loads(next(lines).removeprefix("data: "))["entries"] == missed


def test_the_players_events_hold_only_the_players_version(server, fight):
    with server.listening(f"{fight}/events?players=true&after=0") as events:
        assert json.loads(next(events))["fight"] == server.get(fight, players=True)
        server.act(fight, "edit", names=["trooper"], changes={"notes": "Has the key."})
        server.act(fight, "damage", name="knight", amount=2)
        change = json.loads(next(events))
    assert change["entries"] == server.get(f"{fight}/log", players=True, last=1)["entries"]
    assert change["fight"] == server.get(fight, players=True)


def test_a_stream_ends_when_its_fight_is_deleted(server, fight):
    with server.client.stream("GET", f"{fight}/events") as response:
        lines = (line for line in response.iter_lines() if line.startswith(("id:", "event:")))
        next(lines)
        server.client.delete(fight).raise_for_status()
        assert next(lines) == "event: gone"
        assert list(lines) == []
