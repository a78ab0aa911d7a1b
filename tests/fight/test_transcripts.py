"""A scripted fight of each system, and the files that those fights left in each format."""

import json
import shutil

import pytest
from fight.transcripts import CAMPAIGNS, SCRIPTS, STORED, SYSTEMS, play, play_campaign

from thwack.fight import Fight
from thwack.fight.store import FORMAT

# Worked out from the dice in the scripts, so that rewriting a transcript cannot hide a wrong number.
ENDINGS = {
    "sagas": {"knight": {"hp": 68 - 21 + 10, "condition": 0}, "trooper-1": {"hp": 33 - 17 - 36, "stun_failures": 1}},
    "elemental": {"monk": {"hp": 48 - 12 - 2 - 36 - (4 + 3 + 3) + 14}, "bandit": {"lethal": 17, "nonlethal": 4 + 18}},
    "hero": {"ninja": {"stun": 20 - 8 + 3, "stunned": False}, "wyvern": {"stun": 26 - 6 - 8, "body": 9 - 2 - 9}},
    "d6": {"scout": {"status": "wounded"}, "trooper": {"status": "dead"}, "walker": {"status": "severe"}},
    "5e": {"wyrm": {"hp": 90 - (7 + 4 + 14) - (7 + 4) - 24}, "paladin": {"hp": 44 - 15}, "guard": {"hp": 30 - 24}},
    "rise": {"wizard": {"hp": 22 - 14}, "Élan the-Bold": {"hp": 12 - 15, "out": True}},
}


@pytest.mark.parametrize("system", ENDINGS)
def test_a_scripted_fight_goes_as_its_transcript_says(system, tmp_path):
    transcript, fight = play(system, tmp_path)
    assert transcript == (SCRIPTS / f"{system}.txt").read_text(encoding="utf-8")
    for name, ending in ENDINGS[system].items():
        assert ending.items() <= fight.show()["creatures"][name].items()


CAMPAIGN_ENDINGS = {
    "sagas": {"smuggler": {"hp": 30, "times_dying": 0}, "droid": {"hp": 40 - (41 - 10) // 2 - 25, "injuries": 1}},
    "rise": {"wizard": {"vital_rolls": [5, 9 - 2], "out": False}, "troll": {"hp": 30 - 10 - 9 - 20}},
    "hero": {"ninja": {"stun": 30, "body": 12 - (18 // 3 - 4)}, "thug": {"stun": 20 - (15 - 3) - (11 - 3)}},
    "elemental": {"carragh": {"hp": 31 - 17 - 3 + 11, "conditions": []}, "bandit": {"lethal": 5 + 16}},
    "d6": {"scout": {"status": "healthy", "stuns": 1, "uses": {"medpac": 0}}, "guard": {"status": "incapacitated"}},
}


@pytest.mark.parametrize("system", CAMPAIGN_ENDINGS)
def test_two_fights_with_a_rest_between_go_as_their_transcript_says(system, tmp_path):
    transcript, fight = play_campaign(system, tmp_path)
    assert transcript == (CAMPAIGNS / system / "transcript.txt").read_text(encoding="utf-8")
    for name, ending in CAMPAIGN_ENDINGS[system].items():
        assert ending.items() <= fight.show()["creatures"][name].items()
    assert "# Saving the party keeps this comment." in (tmp_path / "party.toml").read_text(encoding="utf-8")


def test_every_system_has_a_stored_fight_in_the_current_format():
    assert sorted(ENDINGS) == SYSTEMS
    assert all((STORED / f"{system}-format-{FORMAT}.fight").exists() for system in SYSTEMS)


@pytest.mark.parametrize("stored", sorted(STORED.glob("*.fight")), ids=lambda path: path.stem)
def test_a_stored_fight_still_opens_undoes_and_plays(stored, tmp_path):
    fight = Fight(shutil.copy(stored, tmp_path))
    expected = json.loads(stored.with_suffix(".json").read_text())
    shown = fight.show()
    assert [shown[key] for key in ("round", "turn", "order")] == [expected[key] for key in ("round", "turn", "order")]
    for name, state in expected["creatures"].items():
        assert state.items() <= shown["creatures"][name].items()
    assert [event["headline"] for entry in fight.log()["entries"] for event in entry["events"]] == expected["headlines"]
    told = fight.log(players=True)
    assert [entry["number"] for entry in told["entries"]] == list(range(1, told["total"] + 1))

    fight.undo(shown["undoable"])
    assert not any(state["out"] for state in fight.show()["creatures"].values())
    fight.redo(shown["undoable"])
    assert fight.show()["creatures"] == shown["creatures"]
    assert fight.next().number == shown["undoable"] + 2
