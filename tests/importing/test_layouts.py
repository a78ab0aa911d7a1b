"""One monster in every layout that people paste, and in the APIs' JSON."""

import json
import re
import textwrap
import time

import pytest
from stat_blocks import HEADER, MELEE, NEW_LAYOUT, OLD_LAYOUT, imported, lurker

import thwack

POISONED = "poisoned for 10 rounds save con 13"
LURKER = {
    "type": "monstrosity",
    "size": "large",
    "cr": 4,
    "xp": 1100,
    "ac": 14,
    "max_hp": 68,
    "hit_dice": "8d10",
    "speed": 30,
    "initiative": "+1",
    "saves": {"str": 4, "dex": 1, "con": 5, "int": -3, "wis": 3, "cha": -2},
    "con_modifier": 3,
    "resists": ["cold", *(f"{kind} unless magical or silvered" for kind in ("bludgeoning", "piercing", "slashing"))],
    "immune": ["poison", "poisoned"],
    "legendary_resistance": 2,
    "legendary": 2,
    "not_played": ["Mud Skin"],
    "attacks": {
        "bite": {"bonus": 6, "damage": "2d8+4 piercing", "rider": {"save": "con", "dc": 13, "inflicts": POISONED}}
        | {"reach": 5},
        "claw": {"bonus": 6, "damage": "1d6+4 slashing + 1d4 fire", "reach": 5},
        "mud throw": {"save": "dex", "dc": 13, "damage": "6d6 bludgeoning", "half": True, "targets": 3, "recharge": 5}
        | {"shape": "cone 30"},
    },
    "actions": {
        "multiattack": {"does": ["bite", "claw", "claw"]},
        "swipe": {"does": ["claw"], "cost": "legendary", "legendary_uses": 2},
    },
}
EXPECTED = LURKER, {POISONED: {"conditions": ["poisoned"], "lasts": 10, "save_ends": "con 13"}}


def from_pdf(text, width):
    lines = [part for line in re.sub(r"[*_#|]", " ", text).splitlines() for part in textwrap.wrap(line, width)]
    text = "\n".join(" ".join(line.split()) for line in lines)
    text = text.replace("Constitution", "Consti-\ntution").replace("slashing damage", "slash\u00ad\ning damage")
    text = text.replace("fl", "ﬂ").replace("fi", "ﬁ ").replace("Actions\n", "ACTIONS\n").replace("'", "\u2019")
    return text.replace("piercing damage", "piercing\n\n41\n\f\nBOOK OF BOGS\n\ndamage")


def quoted_markdown(text):
    text = re.sub(r"^(Armor Class|Hit Points|Speed|Challenge|Saving Throws)", r"- **\1**", text, flags=re.M)
    text = re.sub(r"^([\w ]{4,20}(?: \(.{3,20}\))?\.) ", r"***\1*** ", text, flags=re.M)
    text = re.sub(r"^((?:Legendary )?Actions|Marsh Lurker)$", r"### \1", text, flags=re.M)
    return "___\n" + textwrap.indent(text, "> ")


ONE_TO_A_LINE = "STR\n18 (+4)\nDEX\n12 (+1)\nCON\n16 (+3)\nINT\n5 (-3)\nWIS\n13 (+1)\nCHA\n6 (-2)\n"
LAYOUTS = {
    "2014": OLD_LAYOUT,
    "2024": NEW_LAYOUT,
    "2024 plain": re.sub(r"[*_#]", "", NEW_LAYOUT),
    "windows": "\ufeff" + OLD_LAYOUT.replace("\n", "\r\n").replace(" ft", "\u00a0ft"),
    "web page": re.sub(r"STR .*\n.*\n", ONE_TO_A_LINE, OLD_LAYOUT).replace("\n", "\n\n"),
    "quoted markdown": quoted_markdown(OLD_LAYOUT),
    "homebrewery": "{{monster,frame\n" + NEW_LAYOUT.replace("**HP**", "**HP** ::") + "}}\n\\page",
    "html": "".join(f"<p>{line}</p>" for line in OLD_LAYOUT.replace("Bite.", "<b>Bite.</b>").splitlines()),
    "one line": " ".join(OLD_LAYOUT.split()),
    "among lore": f"# Bogs\n\nFew come back.\n\n{NEW_LAYOUT}\nOld folk say that it sings.\n\n## Habits\n\nIt "
    f"takes 1d4 naps.",
    **{f"2014 pdf {width}": from_pdf(OLD_LAYOUT, width) for width in (38, 47, 55, 63)},
    **{f"2024 pdf {width}": from_pdf(NEW_LAYOUT, width) for width in (41, 52, 60)},
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_every_layout_gives_the_same_creature(layout):
    assert imported(LAYOUTS[layout]) == EXPECTED


def entries(*names):
    found = (re.search(rf"^({name}[^.]*)\. (.*)", OLD_LAYOUT, re.M) for name in names)
    return [{"name": entry[1], "desc": entry[2]} for entry in found]


def bare(name, **extra):
    return entries(name)[0] | {"name": name} | extra


SCORES = {"strength": 18, "dexterity": 12, "constitution": 16, "intelligence": 5, "wisdom": 13, "charisma": 6}
RESISTS = ["cold", "bludgeoning, piercing, and slashing from nonmagical weapons that aren't silvered"]
COMMON = {
    "name": "Marsh Lurker",
    "hit_points": 68,
    "hit_dice": "8d10",
    "xp": 1100,
    "speed": {"walk": "30 ft.", "swim": 40, "hover": False},
    "legendary_desc": "It has 2 legendary actions.",
}
OPEN5E = COMMON | SCORES | {
    "size": "Large", "type": "Monstrosity", "armor_class": "14", "challenge_rating": "4", "strength_save": None,
    "constitution_save": 5, "wisdom_save": 3, "damage_resistances": "; ".join(RESISTS), "damage_immunities": "poison",
    "condition_immunities": "poisoned", "special_abilities": entries("Mud Skin", "Legendary Resistance"),
    "actions": entries("Multiattack", "Bite", "Claw", "Mud Throw"), "reactions": "",
    "legendary_actions": entries("Swipe"),
}  # fmt: skip
DND5EAPI = COMMON | SCORES | {
    "size": "Large", "type": "monstrosity", "armor_class": [{"type": "natural", "value": 14}], "challenge_rating": 4,
    "damage_resistances": RESISTS, "damage_immunities": ["poison"], "legendary_actions": entries("Swipe"),
    "condition_immunities": [{"index": "poisoned", "name": "Poisoned"}],
    "proficiencies": [
        {"value": value, "proficiency": {"name": name}}
        for name, value in (("Saving Throw: CON", 5), ("Saving Throw: WIS", 3), ("Skill: Stealth", 9))
    ],
    "special_abilities": [bare("Mud Skin"), bare("Legendary Resistance", usage={"type": "per day", "times": 2})],
    "actions": [
        *entries("Multiattack", "Bite", "Claw"), bare("Mud Throw", usage={"type": "recharge on roll", "min_value": 5})
    ],
}  # fmt: skip
OPEN5E_2 = COMMON | {
    "size": {"name": "Large"}, "type": {"name": "Monstrosity"}, "armor_class": 14, "challenge_rating_decimal": "4.000",
    "ability_scores": SCORES, "saving_throws": {"constitution": 5, "wisdom": 3}, "initiative_bonus": 1,
    "resistances_and_immunities": {
        "damage_resistances_display": "; ".join(RESISTS), "damage_immunities": [{"name": "Poison"}],
        "condition_immunities_display": "poisoned",
    },
    "traits": entries("Mud Skin", "Legendary Resistance"),
    "actions": [
        bare("Swipe", action_type="LEGENDARY_ACTION", legendary_action_cost=2),
        bare("Mud Throw", action_type="ACTION", usage_limits={"type": "RECHARGE_ON_ROLL", "param": 5}),
        *(bare(name, action_type="ACTION", legendary_action_cost=1) for name in ("Multiattack", "Bite", "Claw")),
    ],
}  # fmt: skip
IN_STRINGS = {f"{key}_json": json.dumps(value) for key, value in OPEN5E.items() if isinstance(value, list)}
FIXTURE = [{"fields": {key: value for key, value in OPEN5E.items() if not isinstance(value, list)} | IN_STRINGS}]


@pytest.mark.parametrize(
    "content", [DND5EAPI, [DND5EAPI | {"xp": 1100.0}], {"results": [OPEN5E]}, {"results": [OPEN5E_2]}, FIXTURE]
)
def test_every_api_gives_the_same_creature(content):
    assert imported(json.dumps(content)) == EXPECTED


def test_a_rating_beside_the_name_and_modifiers_in_place_of_scores():
    creature, _ = imported(
        "Reed Rat CR 1/8\nTiny Beast\nAC 12\nHP 5\nSpeed 20 ft.\nSTR DEX CON INT WIS CHA\n-3 +2 +0 -4 +1 -3"
    )
    assert (creature["cr"], creature["initiative"], creature["saves"]["str"]) == ("1/8", "+2", -3)


def test_missing_abilities_are_named():
    creature, _ = imported("Reed Rat\nTiny beast, unaligned\nAC 12\nHP 5\nSpeed 20 ft.")
    assert creature["not_played"] == ["Ability scores"]


def test_an_object_inside_a_block_does_not_start_another():
    creature, _ = lurker(f"Net. {MELEE}The target is restrained until the net is destroyed (it has\nAC 10, and\nHP 5).")
    assert creature["attacks"]["net"]["inflicts"] == "restrained"


def test_bad_blocks_do_not_stop_the_others():
    no_hit_points = HEADER.replace("Marsh", "Pale").replace("68 (8d10 + 24)", "as many as its maker")
    no_armor = HEADER.replace("Marsh", "Bare").replace("Armor Class 14 (natural armor)\n", "")
    result = thwack.import_stat_blocks(text="\n".join([OLD_LAYOUT, no_hit_points, no_armor, NEW_LAYOUT]))
    assert list(result.roster.creatures) == ["marsh lurker", "marsh lurker (2)"]
    assert [(name, problem) for name, _, problem in result.skipped] == [
        ("pale lurker", "It has no figure for its hit points."),
        ("bare lurker", "It has no figure for its armor class."),
    ]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("Dear diary, no monsters today.", "It has no stat block"),
        ('{"name": "Lurker",', "is not JSON"),
        ('{"results": [{"name": "Lurker", "url": "/lurker"}]}', "list of names, with no figures"),
        ("[{" + '"a": [{' * 100_000, "nested far more deeply"),
        (HEADER.partition("\n")[2], "It has no name"),
        (HEADER + "Challenge 1\n" + "Trick. It waits.\n" * 101, "limit of 100 traits and actions"),
        (" " * 10_000_001, "limit of 10 MB"),
    ],
    ids=lambda value: value[:20],
)
def test_what_cannot_be_read_says_why(text, message):
    with pytest.raises(thwack.RosterError, match=message):
        thwack.import_stat_blocks(text=text)


@pytest.mark.parametrize("unit", [" ", "(a", "<a ", "A ", "a-\n", "1 ", "Ab. C", "or bite ", "+1 to hit "])
def test_long_runs_take_time_in_proportion(unit):
    started = time.process_time()
    text = f"{OLD_LAYOUT}Actions\nFlurry. The lurker makes {unit * (100_000 // len(unit))}\n{NEW_LAYOUT}"
    assert thwack.import_stat_blocks(text=text).table["creatures"]
    assert time.process_time() - started < 5


def test_too_many_blocks_are_refused_before_any_is_read(monkeypatch):
    monkeypatch.delattr("thwack.systems._5e.statblocks.add_header")
    with pytest.raises(thwack.ThwackError, match="limit of 5,000 stat blocks"):
        thwack.import_stat_blocks(text=json.dumps([{"name": "rat", "armor_class": 9, "hit_points": 1}] * 5001))


def test_a_speed_needs_no_space_before_its_unit():
    creature, _ = imported("Reed Bat\nTiny beast, unaligned\nAC 12\nHP 5\nSpeed 50ft., fly 80ft.")
    assert (creature["speed"], creature["fly"]) == (50, 80)
