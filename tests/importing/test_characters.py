"""Characters from Foundry and D&D Beyond, whose files hold choices and no totals."""

import copy
import json
import random
import tomllib

import pytest
from click.testing import CliRunner
from monster_files import FIVETOOLS, FOUNDRY

import thwack
from thwack.cli import main

SCORES = {"str": 16, "dex": 14, "con": 14, "int": 8, "wis": 10, "cha": 16}


def item(name, kind, *effects, **system):
    return {"_id": name, "name": name, "type": kind, "system": system, "effects": list(effects)}


def effect(*changes, **how):
    return {"transfer": True, "changes": [{"key": key, "mode": mode, "value": to} for key, mode, to in changes]} | how


def enchantment(*changes):
    return effect(*changes, type="enchantment", origin="Compendium.dnd5e.equipment24.Item.magic")


def spell(name, level, prepared):
    return item(name, "spell", level=level, method="spell", prepared=prepared)


MAGIC = {"properties": ["mgc"], "attunement": "required", "equipped": True}
PROTECTION = effect(("system.attributes.ac.bonus", 2, "+1"), ("system.bonuses.abilities.save", 2, "1"))
FOUNDRY_PALADIN = {
    "name": "Paladin",
    "type": "character",
    "system": {
        "abilities": {key: {"value": score, "proficient": int(key in ("wis", "cha"))} for key, score in SCORES.items()},
        "attributes": {"ac": {"calc": "default"}, "hp": {"value": 30, "max": None, "temp": 4}},
        "spells": {"spell1": {"value": 1}, "spell2": {"value": 2}},
    },
    "items": [
        item(
            "Paladin", "class", levels=6, hd={"denomination": "d10", "spent": 2},
            advancement=[{"type": "HitPoints", "value": {"1": "max", "2": 9, "3": "avg", "4": 3, "5": 6, "6": 6}}],
        ),
        item("Oath of Devotion", "subclass"),
        item("Human", "race"),
        item("Defense", "feat", effect(("system.attributes.ac.bonus", 2, "1")), type={"subtype": "fightingStyle"}),
        item("Alert", "feat", type={"value": "feat"}),
        item("Lay on Hands", "feat", type={"value": "class"}, uses={"spent": 12}),
        item(
            "Aura of Protection", "feat", effect(("system.bonuses.abilities.save", 2, "@abilities.cha.mod")),
            type={"value": "class"},
        ),
        item("Plate", "equipment", type={"value": "heavy"}, armor={"value": 18}, equipped=False),
        item("Half Plate", "equipment", type={"value": "medium"}, armor={"value": 15, "dex": 2}, equipped=True),
        item(
            "Shield", "equipment", enchantment(("name", 5, "{} +1"), ("system.armor.magicalBonus", 4, "1")),
            type={"value": "shield"}, armor={"value": 2}, equipped=True,
        ),
        item(
            "Longsword", "weapon", enchantment(("name", 5, "{} +1"), ("system.magicalBonus", 4, "1")),
            type={"baseItem": "longsword"}, equipped=True,
        ),
        item("Cloak", "equipment", PROTECTION, **MAGIC, attuned=True),
        item("Ring", "equipment", PROTECTION, **MAGIC, attuned=False),
        item("Amulet", "equipment", effect(("system.abilities.con.value", 4, "19")), **MAGIC, attuned=True),
        item("Humming Helm", "equipment", **MAGIC, attuned=True),
        item("Potion of Healing", "consumable", properties=["mgc"], quantity=2),
        spell("Bless", 1, 1),
        spell("Cure Wounds", 1, 0),
    ],
}  # fmt: skip


def modifier(kind, subtype, value=None):
    return {"type": kind, "subType": subtype, "value": value}


def gear(name, *modifiers, equipped=True, attuned=False, quantity=1, **definition):
    definition |= {"name": name, "grantedModifiers": list(modifiers)}
    return {"definition": definition, "equipped": equipped, "isAttuned": attuned, "quantity": quantity}


WARD = modifier("bonus", "armor-class", 1), modifier("bonus", "saving-throws", 1)
BEYOND_PALADIN = {
    "name": "Paladin",
    "stats": [{"id": number, "value": score - (number == 1)} for number, score in enumerate(SCORES.values(), 1)],
    "baseHitPoints": 40,
    "removedHitPoints": 34,
    "temporaryHitPoints": 4,
    "race": {"fullName": "Human"},
    "classes": [
        {
            "level": 6, "hitDiceUsed": 2, "definition": {"name": "Paladin"},
            "subclassDefinition": {"name": "Oath of Devotion"},
            "classFeatures": [{"definition": {"id": 7, "name": "Fighting Style"}}],
        }
    ],
    "options": {"class": [{"componentId": 7, "definition": {"name": "Defense"}}]},
    "feats": [{"definition": {"name": "Alert"}}],
    "modifiers": {
        "race": [modifier("bonus", "strength-score", 1)],
        "class": [
            modifier("proficiency", "wisdom-saving-throws"), modifier("proficiency", "charisma-saving-throws"),
            modifier("bonus", "armored-armor-class", 1), modifier("bonus", "saving-throws") | {"statId": 6},
        ],
        "item": [*WARD, *WARD],
    },
    "inventory": [
        gear("Plate", armorTypeId=3, armorClass=18, equipped=False),
        gear("Half Plate", armorTypeId=2, armorClass=15),
        gear("Shield, +1", modifier("bonus", "armor-class", 1), armorTypeId=4, armorClass=2, magic=True),
        gear("Longsword, +1", modifier("bonus", "magic", 1), filterType="Weapon", type="Longsword", magic=True),
        gear("Cloak", *WARD, magic=True, canAttune=True, attuned=True),
        gear("Amulet", modifier("set", "constitution-score", 19), magic=True, canAttune=True, attuned=True),
        gear("Humming Helm", magic=True),
        gear("Ring", *WARD, magic=True, canAttune=True),
        gear("Potion of Healing", magic=True, isConsumable=True, quantity=2),
    ],
    "actions": {"class": [{"name": "Lay on Hands Pool", "limitedUse": {"numberUsed": 12}}]},
    "spellSlots": [{"level": 1, "used": 3}],
    "classSpells": [
        {
            "spells": [
                {"definition": {"name": "Bless", "level": 1}, "prepared": True},
                {"definition": {"name": "Cure Wounds", "level": 1}, "prepared": False},
            ]
        }
    ],
}  # fmt: skip


def read(content):
    [creature] = thwack.import_stat_blocks(text=json.dumps(content)).roster.creatures.values()
    return creature


def with_items(*items):
    return FOUNDRY_PALADIN | {"items": [*FOUNDRY_PALADIN["items"], *items]}


@pytest.mark.parametrize("content", [FOUNDRY_PALADIN, BEYOND_PALADIN, {"success": True, "data": BEYOND_PALADIN}])
def test_the_totals_are_worked_out(content):
    paladin = read(content)
    assert paladin.ac == 15 + 2 + 3 + 1 + 1  # Half plate, Dexterity, a magic shield, Defense and the cloak.
    assert (paladin.hp, paladin.max_hp, paladin.temp_hp) == (30, 40 + 6 * 4, 4)
    assert paladin.scores == SCORES | {"con": 19}
    assert (paladin.saves["con"], paladin.saves["cha"]) == (4, 6)
    assert paladin.attacks["longsword +1"].bonus == 7
    assert paladin.used_up == {"1st_slots": 3, "healing_pool": 12, "hit_dice": 2}
    assert list(paladin.spells) == ["bless"]
    assert paladin.roster_actions["healing potion"].uses == 2
    assert [name for name in paladin.not_played if name[0].isupper()] == ["Humming Helm", "Ring"]


def test_both_tools_give_one_character():
    tables = [thwack.import_stat_blocks(text=json.dumps(one)).table for one in (FOUNDRY_PALADIN, BEYOND_PALADIN)]
    assert tables[0] == tables[1]
    assert tables[0]["creatures"]["paladin"]["save_rolls"] == 1  # The aura is the class's, and is not added twice.


def test_what_is_from_other_books_is_listed_ahead_of_items_and_refuses_nothing():
    others = item("Alart", "feat", type={"value": "feat"}), spell("Blass", 1, 1), item("Chakram", "weapon")
    listed = read(with_items(*others)).not_played
    assert {"alart", "blass", "Chakram (unknown weapon)"} <= set(listed[: listed.index("Humming Helm")])


def test_a_weapon_keeps_the_dice_that_its_magic_adds():
    bow = item("Longbow", "weapon", enchantment(("system.damage.base.bonus", 2, "2d6")), type={"baseItem": "longbow"})
    roster = thwack.import_stat_blocks(text=json.dumps([with_items(bow), FIVETOOLS | {"resist": []}])).roster
    dice = {"attack": [15], "damage": [8, 6, 6]}
    assert roster.attack("paladin", "marsh lurker", using="longbow", dice=dice).damage == 8 + 2 + 12


def test_unarmored_defense():
    monk = effect(("system.attributes.ac.calc", 5, "unarmoredMonk"), ("system.abilities.wis.value", 2, "6"))
    items = [item("Monk", "class", levels=2), item("Unarmored Defense", "feat", monk, type={"value": "class"})]
    assert read(FOUNDRY_PALADIN | {"items": items}).ac == 10 + 2 + 3


def test_the_command_puts_characters_in_the_party():
    result = CliRunner().invoke(main, ["import", "-"], input=json.dumps([FOUNDRY_PALADIN, FOUNDRY]))
    assert [one["side"] for one in tomllib.loads(result.stdout)["creatures"].values()] == ["party", "foes"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (json.dumps(FOUNDRY_PALADIN)[:400], "cut short"),
        (json.dumps(FOUNDRY_PALADIN | {"items": []}), "It has no class"),
        ('{"success": false, "message": "Unauthorized", "data": null}', "Make the character public"),
    ],
    ids=["cut short", "no class", "private"],
)
def test_what_cannot_be_read_says_why(text, message):
    with pytest.raises(thwack.RosterError, match=message):
        thwack.import_stat_blocks(text=text)


def places(value):
    for key, inner in value.items() if isinstance(value, dict) else enumerate(value) if isinstance(value, list) else ():
        yield value, key
        yield from places(inner)


@pytest.mark.parametrize("content", [FOUNDRY_PALADIN, BEYOND_PALADIN, FOUNDRY, FIVETOOLS])
def test_a_damaged_file_gives_a_roster_or_a_message(content):
    chance, loaded = random.Random(1), 0
    for _ in range(25):
        damaged = copy.deepcopy(content)
        for holder, key in chance.sample(list(places(damaged)), 4):
            holder[key] = chance.choice([None, "x", -1, 1e30, [], [[]], {}, [{}], True])
        try:
            loaded += len(thwack.import_stat_blocks(text=json.dumps(damaged)).roster.creatures)
        except thwack.RosterError as error:
            assert "Skipped" in str(error)
    assert loaded


def test_the_uses_of_a_feature_stay_spent():
    items = [
        item("Fighter", "class", levels=9),
        item("Indomitable", "feat", type={"value": "class"}, uses={"spent": 1}),
    ]
    assert read(FOUNDRY_PALADIN | {"items": items}).used_up == {"indomitable": 1}


def test_a_lineage_is_found_among_the_traits():
    def of_species(name, *traits, **system):
        items = [one for one in FOUNDRY_PALADIN["items"] if one["type"] != "race"]
        items += [item(name, "race"), *(item(trait, "feat", type={"value": "race"}) for trait in traits)]
        return read(FOUNDRY_PALADIN | {"items": items, "system": FOUNDRY_PALADIN["system"] | system})

    assert of_species("Goliath", "Cloud's Jaunt").species == "cloud goliath"
    breath = of_species("Dragonborn", traits={"dr": {"value": ["cold"]}}).attacks["breath weapon"]
    assert breath.to_dict()["damage"] == "2d10 cold"
    wood = {"race": {"fullName": "Elf"}, "options": {"race": [{"definition": {"name": "Wood Elf Lineage"}}]}}
    assert read(BEYOND_PALADIN | wood).speed == 35


def with_modifiers(**groups):
    return BEYOND_PALADIN | {"modifiers": BEYOND_PALADIN["modifiers"] | groups}


def test_a_background_raises_scores_in_place_of_a_species():
    background = {"definition": {"grantedFeats": [{"name": "Sailor Ability Score Improvements"}]}}
    scores = read(with_modifiers(feat=[modifier("bonus", "wisdom-score", 2)]) | {"background": background}).scores
    assert (scores["str"], scores["wis"]) == (15, 12)


def test_a_remark_on_a_modifier_is_no_condition():
    belt = modifier("set", "strength-score", 21) | {"restriction": "if not already higher"}
    at_night = modifier("bonus", "armor-class", 5) | {"restriction": "in darkness"}
    paladin = read(with_modifiers(feat=[belt, at_night]))
    assert (paladin.scores["str"], paladin.ac) == (21, 22)


def test_a_weapon_that_it_is_not_trained_with_has_no_proficiency():
    paladin = read(with_modifiers(feat=[modifier("proficiency", "simple-weapons")]))
    assert paladin.attacks["longsword +1"].bonus == 4


def test_what_a_player_typed_in_counts():
    sword = gear("Longsword", filterType="Weapon", type="Longsword") | {"id": 9}
    typed = [(4, None, 12), (2, None, 1), (3, None, 1), (41, "2", 3), (39, "2", 1), (12, "9", 2), (20, "9", True)]
    values = [{"typeId": kind, "valueId": owner, "value": value} for kind, owner, value in typed]
    paladin = read(BEYOND_PALADIN | {"characterValues": values, "inventory": [sword]})
    assert (paladin.ac, paladin.saves["dex"]) == (14, 6)
    assert paladin.attacks["silvered longsword two handed"].bonus == 8


def test_hidden_feats_are_left_out_and_a_fighting_style_is_one():
    feats = [{"name": "Archery"}, {"name": "Secret Pact", "categories": [{"tagName": "__DISGUISE_FEAT"}]}]
    paladin = read(BEYOND_PALADIN | {"feats": [{"definition": one} for one in feats], "options": {}})
    assert (paladin.feats, paladin.fighting_style) == ((), ("archery",))


def test_a_slow_species_keeps_its_speed():
    race = {"fullName": "Hill Dwarf", "weightSpeeds": {"normal": {"walk": 25}}}
    assert read(BEYOND_PALADIN | {"race": race}).speed == 25


def test_a_hoard_is_cut_short_and_a_list_past_the_limit_is_refused():
    def hoarder(items):
        return BEYOND_PALADIN | {"inventory": [gear(f"Trinket {number}", magic=True) for number in range(items)]}

    assert "Trinket 0" in read(hoarder(1_000)).not_played
    with pytest.raises(thwack.RosterError, match="1,001 items or the like, and the limit is 1,000"):
        read(hoarder(1_001))
