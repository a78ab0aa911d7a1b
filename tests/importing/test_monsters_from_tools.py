"""Monsters from 5etools and Foundry give what their printed blocks give."""

import json

import pytest
from monster_files import FIVETOOLS, FOUNDRY, npc
from stat_blocks import OLD_LAYOUT, imported, lurker

import thwack


@pytest.mark.parametrize("content", [FIVETOOLS, {"_meta": {}, "monster": [FIVETOOLS]}, FOUNDRY, [FOUNDRY]])
def test_each_tool_gives_the_printed_creature(content):
    creature, effects = imported(OLD_LAYOUT)
    del creature["xp"]  # It follows from the challenge.
    assert imported(json.dumps(content)) == (creature, effects)


def test_a_foundry_monster_from_before_activities():
    figures = {"actionType": "mwak", "activation": {"type": "action"}, "range": {"value": 10}, "recharge": {"value": 5}}
    figures["damage"] = {"parts": [["1d6 + @mod", "slashing"], ["1d4", "fire"]]}
    creature, _ = imported(json.dumps(npc({"name": "Claw", "type": "weapon", "system": figures})))
    printed = (
        "Claw (Recharge 5-6). Melee Attack Roll: +6, reach 10 ft. Hit: 1d6 + 4 slashing damage plus 1d4 fire damage."
    )
    assert creature["attacks"] == lurker(printed)[0]["attacks"]


def test_spells_and_options_from_5etools():
    casting = {
        "name": "Spellcasting",
        "headerEntries": ["The lurker casts these spells (spell save {@dc 13}):"],
        "will": ["{@spell fire bolt}"],
        "daily": {"2e": ["{@spell Fireball|XPHB}", "{@spell shatter}"]},
    }
    breath = (
        "Each creature in a 15-foot cone must succeed on a {@dc 13} Dexterity saving throw or take 6d6 fire damage."
    )
    options = {"type": "list", "items": [{"type": "item", "name": "Hot Breath.", "entry": breath}]}
    action = {"name": "Breath Weapons {@recharge}", "entries": ["The lurker uses one of the following.", options]}
    creature, _ = imported(json.dumps(FIVETOOLS | {"spellcasting": [casting], "action": [action], "legendary": []}))
    assert creature["spells"] == {"fire bolt": {}, "fireball": {"uses": 2}, "shatter": {"uses": 2}}
    assert creature["attacks"]["hot breath"]["recharge"] == 6


def test_a_formula_is_only_ever_arithmetic(tmp_path):
    formula = f"open({str(tmp_path / 'x')!r},'w')"
    monster = npc()
    monster["system"]["attributes"]["init"] = {"bonus": formula}
    creature, _ = imported(json.dumps(monster))
    assert (creature["initiative"], list(tmp_path.iterdir())) == ("+1", [])
    assert "attributes.init.bonus" in creature["not_played"][0]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ({"name": "Elder", "_copy": {"name": "Marsh Lurker"}}, "only lists changes to Marsh Lurker"),
        (FOUNDRY | {"_stats": {"systemId": "pf2e"}}, "system pf2e"),
        (FOUNDRY | {"type": "vehicle"}, "neither a character nor a monster"),
        (FOUNDRY | {"system": {}}, "ability scores are missing"),
        (FIVETOOLS | {"hp": {"special": "as many as its maker"}}, "no figure for its hit points"),
    ],
)
def test_what_cannot_be_read_says_why(content, message):
    with pytest.raises(thwack.RosterError, match=message):
        thwack.import_stat_blocks(text=json.dumps(content))
