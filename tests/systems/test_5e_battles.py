"""Whole battles, against what a separate, model-written implementation of the rules gave for them."""

import json
from pathlib import Path

import pytest

import thwack
from thwack.systems import find_system

TRIALS = 2_000
DEVIATIONS = 4
LINES = (Path(__file__).parents[1] / "cases" / "5e-battles.jsonl").read_text(encoding="utf-8").splitlines()


@pytest.mark.parametrize("case", list(map(json.loads, LINES)), ids=lambda case: case["name"])
def test_battle(case):
    roster, expected = thwack.load(case["roster"]), case["expect"]
    result = roster.simulate(trials=TRIALS, seed=1, workers=1, field="none").to_dict()

    def near(mean, variance):
        room = DEVIATIONS * (variance * (1 / TRIALS + 1 / expected["trials"])) ** 0.5
        return pytest.approx(mean, abs=room + 2 / TRIALS)

    def near_share(share):
        return near(share, share * (1 - share))

    party, rounds = result["sides"][0], result["rounds"]
    assert party["win"] == near_share(expected["win"])
    assert party["death"] == near_share(expected["death"])
    variance = sum(chance * (int(length) - rounds["mean"]) ** 2 for length, chance in rounds["pmf"].items())
    assert rounds["mean"] == near(expected["rounds"], variance)
    assert [one["name"] for one in result["creatures"]] == list(expected["creatures"])
    for one, wanted in zip(result["creatures"], expected["creatures"].values(), strict=True):
        assert (one["down"], one["dead"]) == (near_share(wanted["down"]), near_share(wanted["dead"])), one["name"]
        most = roster.creature(one["name"].partition("-")[0]).max_hp
        # Nothing between 0 and its maximum, with this mean, can vary more than this.
        assert one["hp"] == near(wanted["hp"], wanted["hp"] * (most - wanted["hp"])), one["name"]


def test_the_starter_is_a_close_fight_that_the_party_should_win():
    result = thwack.load(find_system("5e").starter).simulate(trials=1_000, seed=1, workers=1).to_dict()
    assert 0.55 < result["sides"][0]["win"] < 0.8
