"""The page's route for files reads other tools' as `thwack import` does."""

import json

import pytest
from monster_files import FIVETOOLS, FOUNDRY

import thwack


def sent(server, content):
    return server.client.post("/page/import", params={"name": "lurker.json"}, content=json.dumps(content))


@pytest.mark.parametrize("content", [FOUNDRY, FIVETOOLS])
def test_another_tools_file_becomes_a_roster(server, content):
    answer = sent(server, content).json()
    assert answer["creatures"] == thwack.import_stat_blocks(text=json.dumps(content), side="foes").table["creatures"]
    assert "Mud Skin" in answer["notices"][0]


def test_a_file_that_is_not_read_is_named_for_what_it_is(server):
    assert "Improved Initiative" in sent(server, {"Name": "Imp", "HP": {}, "AC": {}, "Abilities": {}}).text
