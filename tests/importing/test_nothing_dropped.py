"""A limit, a restriction or a figure is either played or named, and a file that is not read is named for what it is."""

import json

import pytest
from stat_blocks import CLAW, CON_SAVE, HEADER, HIT, MELEE, NEW_LAYOUT, OLD_LAYOUT, by_hand, imported, lurker

import thwack

SAVE = f"must make {CON_SAVE}, taking 35 (10d6) psychic damage on a failed save, or half as much on a success."
LANCE = f"The lurker targets one creature it can see within 30 feet. The target {SAVE}"


@pytest.mark.parametrize(
    ("start", "limit"),
    [
        ("Lance. (3/Day).", {"uses": 3}),
        ("Lance. (3/Day)", {"uses": 3}),
        ("Lance. (Recharge 5-6).", {"recharge": 5}),
        ("Lance [Recharge 5-6].", {"recharge": 5}),
        ("Lance. Recharge 5-6.", {"recharge": 5}),
        ("Lance 2/Day.", {"uses": 2}),
        ("Lance - Recharge 6.", {"recharge": 6}),
        ("**Lance.** *(1/Long Rest)*", {"uses": 1}),
        ("Lance. Recharges after a Long Rest.", {"uses": 1}),
    ],
)
def test_a_limit_is_read_wherever_it_stands(start, limit):
    creature, _ = lurker(CLAW, f"{start} {LANCE}")
    assert creature["attacks"]["lance"].items() >= limit.items()
    assert "not_played" not in creature


@pytest.mark.parametrize(
    "entry",
    [
        f"Lance (Once a Moon). {LANCE}",
        f"Lance. (Costs 3 Souls). {LANCE}",
        f"Lance (In Lair Only). {LANCE}",
        f"Lance (Requires Staff). {LANCE}",
        f"Lance. The lurker expends a soul. {LANCE}",
        f"Lance. The lurker must be underwater. {LANCE}",
        f"Lance. {LANCE} The lurker can't use this action again for a week.",
        f"Lance. {LANCE} It can use this only after it has fed.",
        f"Lance. Each creature within 60 feet of it who is being overgrown by its Kiss {SAVE}",
        f"Lance. Each creature in a 30-foot cone that it has tasted {SAVE}",
        f"Lance. Each marked creature within 60 feet {SAVE}",
        f"Lance. Each creature within 60 feet standing in mud {SAVE}",
        f"Lance. The lurker targets one creature in dim light within 60 feet. The target {SAVE}",
        "Lance. Wisdom Saving Throw: DC 13, each creature (Evil only) in a 30-foot Cone. Failure: 10d6 Cold damage.",
        f"Lance. {MELEE.replace('one target', 'one creature under its spell')}35 (10d6) cold damage.",
    ],
)
def test_what_restricts_an_attack_is_named_and_tactics_leave_it_alone(entry):
    creature, _ = lurker(CLAW, entry)
    assert [name.partition(" (")[0] for name in creature["not_played"]] == ["Lance"]
    assert by_hand(creature) == ["lance"]


def test_a_trait_with_a_limit_is_not_played_as_if_it_had_none():
    creature, _ = lurker(CLAW, traits="Mending (1/Day). The lurker regains 5 hit points at the start of its turn.")
    assert ("regeneration" in creature, creature["not_played"]) == (False, ["Mending"])


def test_a_limit_after_the_stop_of_a_trait():
    trait = "Stubborn. (3/Day). If the lurker fails a saving throw, it can choose to succeed instead."
    assert lurker(CLAW, traits=trait)[0]["legendary_resistance"] == 3


def test_a_limit_in_a_heading():
    assert lurker(CLAW, "Legendary Actions (2/Round)", f"Jab. {MELEE}{HIT}.")[0]["legendary"] == 2


def test_a_limit_that_an_api_words_in_a_new_way():
    lance = {"name": "Lance", "desc": LANCE, "usage": {"type": "once a moon"}}
    creature, _ = imported(json.dumps({"name": "Lurker", "armor_class": 9, "hit_points": 9, "actions": [lance]}))
    assert "Lance (limit on use)" in creature["not_played"]


def test_a_challenge_under_the_block():
    creature, _ = imported(f"{HEADER}Actions\n{CLAW}\nCR 5 Controller\n1,800 XP")
    assert (creature["cr"], creature["xp"], "not_played" in creature) == (5, 1800, False)


@pytest.mark.parametrize(
    ("printed", "ac", "named"),
    [
        ("12 (15 with mage armor)", 15, ["Armor Class (12 without mage armor)"]),
        ("14 (natural armor), 11 while prone", 14, ["Armor Class (in some cases)"]),
        ("19 (+1 plate)", 19, None),
    ],
)
def test_a_second_armor_class(printed, ac, named):
    creature, _ = imported(HEADER.replace("14 (natural armor)", printed))
    assert (creature["ac"], creature.get("not_played")) == (ac, named)


@pytest.mark.parametrize(
    ("line", "senses"),
    [
        ("blindsight 30 ft., darkvision 120 ft., passive Perception 11", {"blindsight": 30}),
        ("Darkvision 60 ft., Truesight 120 ft.; Passive Perception 11", {"truesight": 120}),
        ("blindsight, passive Perception 11", {"not_played": ["Senses"]}),
    ],
)
def test_senses(line, senses):
    assert lurker(CLAW, header=f"Senses {line}")[0] == lurker(CLAW)[0] | senses


def test_lines_that_have_run_together():
    header, rest = OLD_LAYOUT.split("Mud Skin")
    name, kind, *lines = header.splitlines()
    scores = "STR18 (+4) | DEX12 (+1) | CON16 (+3) | INT5 (-3) | WIS13 (+1) | CHA6 (-2)"
    figures = "".join(lines[:3] + lines[5:]).replace("and slashing", "andslashing").replace("1,100", "1.100")
    assert imported(f"{name}\n{kind}\n{scores}\n{figures}\nMud Skin{rest}") == imported(OLD_LAYOUT)


@pytest.mark.parametrize(
    "beside",
    [
        "{{footnote PART 2 | Beasts that bite}}",
        "{{pageNumber,auto}}\n{{footnote\nBeasts that bite\n}}",
        "<div class='footnote'>beasts that bite</div>",
        "{{note\nA hungry one makes two attacks.\n}}",
    ],
)
def test_what_a_page_has_beside_a_block_is_no_part_of_it(beside):
    assert imported("{{monster,frame\n" + NEW_LAYOUT + "}}\n" + beside) == imported(NEW_LAYOUT)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (
            {"Name": "Imp", "HP": {"Value": 9}, "AC": {"Value": 9}, "Abilities": {}},
            "Improved Initiative.* copy its text",
        ),
        ({"Creatures.a1": "{}"}, "Improved Initiative"),
        ("```statblock\nname: Imp\nac: 13\nhp: 10\n```", "Obsidian.* copy its text"),
        ("<?xml version='1.0'?>\n<compendium version='5'>\n<monster><name>Imp</name>", "Fight Club.* copy its text"),
        ({"name": "Imp", "hpText": "9", "strPoints": 6}, "Tetra-cube"),
        ([{"model": "api_v2.creature", "fields": {"name": "Imp", "armor_class": 9, "hit_points": 9}}], "other files"),
        ({"system": "5e", "creatures": {}}, "roster already"),
        ('system = "5e"\n', "roster already"),
        ("https://example.com/monsters/imp\n", "fetches nothing"),
        ({"shopping": ["eggs"]}, "no creature in a form that Thwack reads"),
    ],
)
def test_a_file_that_is_not_read_is_named_for_what_it_is(content, message):
    with pytest.raises(thwack.RosterError, match=message):
        thwack.import_stat_blocks(text=content if isinstance(content, str) else json.dumps(content))
