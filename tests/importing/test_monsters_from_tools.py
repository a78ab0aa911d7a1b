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


def test_a_limited_spell_from_5etools_is_never_at_will():
    casting = {
        "headerEntries": [
            "Its spell save is {@dc 13}.",
            "It regains its expended spell slots when it finishes a short or long rest.",
        ],
        "will": ["{@spell fire bolt}", {"entry": "{@spell shatter}", "hidden": True}],
        "rest": {"1e": ["{@spell fireball}"]},
        "recharge": {"5": ["{@spell lightning bolt}"]},
        "spells": {"2": {"lower": 1, "slots": 2, "spells": ["{@spell burning hands}"]}},
    }
    innate = {"name": "Innate", "headerEntries": ["It casts (spell save {@dc 11}):"], "will": ["{@spell sleep}"]}
    creature, _ = imported(json.dumps(FIVETOOLS | {"spellcasting": [innate, casting], "legendaryGroup": {}}))
    assert creature["spells"] == {"fire bolt": {}, "fireball": {"uses": 1}, "burning hands": {}}
    assert (creature["spell_dc"], creature["slots"], creature["short_rest"]) == (13, [0, 2], ["2nd_slots"])
    assert {"Innate", "Lair", "Spells by recharge"} <= set(creature["not_played"])


def test_a_foundry_save_uses_its_own_ability_and_a_deleted_activity_fills_no_gap():
    save = {"_id": "a", "type": "save", "activation": {"type": "action"}}
    save["save"] = {"ability": ["wis"], "dc": {"formula": "8 + @mod + @prof"}}
    save["damage"] = {"parts": [{"number": 2, "denomination": 6, "types": ["psychic"]}]}
    text = "[[/save]], one creature. Failure: [[/damage]] damage plus [[/damage activity=gone]] damage."
    monster = npc({"name": "Stare", "type": "feat", "system": {"activities": [save], "description": {"value": text}}})
    monster["system"]["abilities"]["wis"]["value"] = 6
    stare = imported(json.dumps(monster))[0]["attacks"]["stare"]
    assert (stare["dc"], stare["damage"]) == (8, "2d6 psychic")


def test_a_condition_with_an_exception_is_left_out():
    creature, _ = lurker(
        "Stare. Wisdom Saving Throw: DC 12, one creature. Failure: 7 (2d6) Cold damage, and the target has the "
        "Stunned condition until the end of its next turn unless the target wears a hat."
    )
    assert "inflicts" not in creature["attacks"]["stare"]
    assert creature["not_played"] == ["Stare (an exception)"]


def test_a_number_too_long_to_read_is_refused_in_plain_words():
    with pytest.raises(thwack.ThwackError, match="has a number far longer than any in a stat block"):
        thwack.import_stat_blocks(text=f'{{"name": "x", "armor_class": {"9" * 5000}}}')
