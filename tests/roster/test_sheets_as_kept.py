"""Sheets that hold whole turns, and the columns and damage of printed stat blocks."""

import datetime
import subprocess
import sys

import openpyxl
import pytest

import thwack
from thwack.roster.files import read_bytes


@pytest.fixture
def load(tmp_path):
    def load(text, system="sagas"):
        (tmp_path / "a.csv").write_text(f"system,{system}\n{text}", "utf-8")
        return thwack.load(tmp_path / "a.csv")

    return load


def attacks(creature):
    return {name: attack.to_dict(defaults=False) for name, attack in creature.attacks.items()}


WHOLE = """\
Name,Like,Count,Character,HP,Counters,Tactics,Effects,Attack,Action,Damage,Spends,Does,Heal,Grants,Uses,Notes
Trooper,,4,,10,grenades=1,"medpac if ally_down, volley",,Rifle,,3d8,,,,,,"They flee.
Mostly."
,,,,,,,,Grenade,,4d6,grenades,,,,,Loud.
,,,,,,,,Volley,,,,"rifle, rifle"
,,,,,,,,,Medpac,,,,2d6,cover,1
Sergeant,trooper,,yes,30,,,cover,,Medpac,,,,,,2

Effect,Add defense,Add attack.damage,Set,Damage,Lasts,Ends
Cover,+5,,,,1,Turn start
Rage,,1d6,"attack.kind=melee, level=2",1 fire
Marked
"""


def test_a_sheet_holds_all_that_toml_does(load):
    trooper = {
        "count": 4,
        "hp": 10,
        "counters": {"grenades": 1},
        "tactics": ["medpac if ally_down", "volley"],
        "notes": "They flee.\nMostly.",
        "attacks": {"Rifle": {"damage": "3d8"}, "Grenade": {"damage": "4d6", "spends": "grenades", "notes": "Loud."}},
        "actions": {"Volley": {"does": ["rifle", "rifle"]}, "Medpac": {"heal": "2d6", "grants": "cover", "uses": 1}},
    }
    sergeant = {
        "like": "trooper",
        "character": True,
        "hp": 30,
        "effects": ["cover"],
        "actions": {"medpac": {"uses": 2}},
    }
    effects = {
        "cover": {"add": {"defense": 5}, "lasts": 1, "ends": "turn_start"},
        "rage": {"add": {"attack.damage": "1d6"}, "set": {"attack.kind": "melee", "level": 2}, "damage": "1 fire"},
        "marked": {},
    }
    toml = thwack.load({"system": "sagas", "effects": effects, "creatures": {"Trooper": trooper, "Sergeant": sergeant}})
    assert (load(WHOLE).to_dict(), load(WHOLE).notices) == (toml.to_dict(), [])


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        (",trooper,", ",troper,", "row 7, column 'Like': There is no creature 'troper'. Did you mean 'Trooper'?"),
        ("down, volley", "down, voley", "row 3, column 'Tactics': There is no attack or action 'voley'. Did you mean"),
        ("rifle, rifle", "rifle, volley", "row 5, column 'Does': It loops: Volley → Volley."),
        (",grenades,", ",grenade,", "row 4, column 'Spends': Trooper has no counter 'grenade'. Did you mean"),
        ("2d6,cover", "2d6,covr", "row 6, column 'Grants': There is no effect 'covr'. Did you mean 'cover'?"),
        ("Add defense", "Add defence", "row 10, column 'Add defence': There is no field 'defence'. Did you mean"),
        ("Lasts", "Last", "row 9: An effect has no field 'Last'. Did you mean 'lasts'?"),
        ("Add defense", "Defense", "row 9: An effect has no field 'Defense'. Did you mean 'add.defense'?"),
        ("Marked", "cover", "row 12: The effect cover is already in row 10."),
        ("Volley,,,", "Volley,,1d6,", "row 5, column 'Does': This is for an action, and row 5, column 'Damage' for an"),
        (",,Medpac,,,,2d6", ",Bow,Medpac,,,,2d6", "row 6, column 'Uses': This row has both an attack and an action."),
    ],
)
def test_a_mistake_is_named_with_its_cell(load, old, new, message):
    with pytest.raises(thwack.RosterError) as caught:
        load(WHOLE.replace(old, new))
    assert f"a.csv: {message}" in str(caught.value)


def test_a_sheet_includes_and_is_included(load, tmp_path):
    (tmp_path / "effects.csv").write_text("system;sagas\nName;Add;Lasts\ncover;defense=5;1")
    (tmp_path / "party.toml").write_text('include = ["effects.csv"]\ncreatures.ana.defense = 10')
    assert load("include,party.toml\nname,like,effects\nbo,ana,cover").creature("bo").defense == 15


def test_character_is_the_name_when_no_other_column_is(load):
    assert load("Character,HP\nyes,3").creature("yes").character is None


@pytest.mark.parametrize(
    "header",
    [
        "Attack 1,Attack 1 damage,Attack 1 bonus,Attack 2,Attack 2 damage,Attack 2 bonus",
        "Weapon #1 name,Weapon1 Damage,attack_1.bonus,Weapon #2 name,Weapon2 Damage,attack_2.bonus",
        "Attack 1,Damage 1,Attack bonus 1,Attack 2,Damage (attack 2),Bonus2",
        "Attack,Damage,Bonus,Attack 2,Damage 2,Bonus 2",
        "Attack 1,Damage,Bonus,Attack 2,Damage,Bonus",
    ],
)
def test_a_column_for_each_attack(load, header):
    roster = load(f"Name,HP,{header}\nwolf,9,Bite,1d6,+4,Claw,1d4,2\nrat,1,Bite,1,,-,,\nmouse,1")
    assert attacks(roster.creature("wolf")) == {
        "Bite": {"damage": "1d6", "bonus": 4},
        "Claw": {"damage": "1d4", "bonus": 2},
    }
    assert [attacks(roster.creature(name)) for name in ("rat", "mouse")] == [{"Bite": {"damage": "1"}}, {}]


def test_numbered_columns_hold_actions_and_notes_too(load):
    header = "Name,Attack 1,Attack 1 damage,Attack 1 range,Attack 1 notes,Action 1,Action 1 does,Action 1 uses"
    wolf = load(f'{header}\nwolf,Bite,1,5 ft,Trips.,Maul,"bite, bite",2').creature("wolf")
    assert wolf.attacks["Bite"].notes == "Trips.\nAttack 1 range: 5 ft"
    assert wolf.roster_actions["Maul"].to_dict() == {"does": ["bite", "bite"], "uses": 2}


def test_one_damage_column_for_two_attacks_is_refused(load):
    with pytest.raises(thwack.RosterError, match="Say which attack 'Damage' is for"):
        load("Name,Attack 1,Attack 2,Damage\nwolf,Bite,Claw,1d6")


@pytest.mark.parametrize(
    ("printed", "fields"),
    [
        ("15 (3d8 + 2)", {"damage": "3d8+2"}),
        ("2d6+4 fire", {"damage": "2d6+4", "type": "fire"}),
        ("11 (2d6 + 4) Fire damage.", {"damage": "2d6+4", "type": "fire"}),
        ("3 (1d8 – 1) cold", {"damage": "1d8-1", "type": "cold"}),
        ("1 + venom", {"damage": "1", "notes": "Damage: 1 + venom"}),
        ("1d4 + poison", {"damage": "1d4", "notes": "Damage: 1d4 + poison"}),
        (
            "1d6 acid plus grab and trip",
            {"damage": "1d6", "type": "acid", "notes": "Damage: 1d6 acid plus grab and trip"},
        ),
        ("4 (1d8) piercing plus 1d6+1 fire", {"damage": "1d8[piercing]+1d6[fire]+1[fire]"}),
    ],
)
def test_damage_as_printed(load, d20, printed, fields):
    d20()
    roster = load(f"name,damage\na,{printed}", "d20")
    assert attacks(roster.creature("a")) == {"attack": fields}
    assert len(roster.notices) == ("notes" in fields)


def test_a_printed_type_joins_those_in_the_column(load):
    attack = load("name,damage,types\na,2d8 energy/slashing,ion").creature("a").attacks["attack"]
    assert attack.types == {"energy", "slashing", "ion"}


@pytest.mark.parametrize(
    ("printed", "message"),
    [
        ("25 (3d8 + 2)", "averages 15.5, not 25"),
        ("1d8 + STR", "write the number in place of 'STR'"),
        ("2d6 twice", "'twice' is not understood"),
        ("1d8 or 1d10", "an attack of its own"),
        ("2d6 fire,cold", "'fire' differs from 'cold'"),
        ("venom", "no dice or number"),
    ],
)
def test_damage_that_could_be_misread_is_refused(load, d20, printed, message):
    d20()
    with pytest.raises(thwack.RosterError, match=f"row 3, column 'damage': .*{message}"):
        load(f"name,damage,type\na,{printed}", "d20")


def test_other_columns_are_kept_as_notes_and_reported(load, tmp_path):
    roster = load("Name,Size,Speed,HP,Page,Actions,Comments,Attack,Damage\nwolf,M,40 ft.,9,341,Howls.,Shy,Bite,1")
    wolf = roster.creature("wolf")
    assert (wolf.side, wolf.notes) == (None, "Shy\nSize: M\nSpeed: 40 ft.\nPage: 341\nActions: Howls.")
    done = subprocess.run([sys.executable, "-m", "thwack", "convert", "a.csv"], cwd=tmp_path, capture_output=True)
    said = "Note: a.csv: Columns that are not fields of sagas were kept as notes: 'Size', 'Speed', 'Page', 'Actions'."
    assert (done.stderr.decode().strip(), done.stdout[:6]) == (said, b"system")


@pytest.mark.parametrize(
    ("heading", "meant"),
    [
        ("Reflex Defense", "defense"),
        ("Treshold", "threshold"),
        ("Init", "initiative"),
        ("Attack 1 damge", "damage"),
        ("Stun steps", "house.stun_steps"),
    ],
)
def test_a_column_that_is_nearly_a_field_is_an_error(load, heading, meant):
    with pytest.raises(
        thwack.RosterError, match=f"row 2: There is no field '{heading}' in sagas. Did you mean '{meant}'"
    ):
        load(f"Name,Level,{heading}\nwolf,1,3")


def test_the_usual_names_of_fields_are_understood(load):
    wolf = load("Name,Hit Points,Defence,Qty,Attack 1,Attack 1 to hit,Attack 1 dmg\nwolf,9,13,4,bite,+3,1d6")
    written = {"hp": 9, "defense": 13, "count": 4, "attacks": {"bite": {"bonus": 3, "damage": "1d6"}}}
    assert wolf.creatures == thwack.load({"system": "sagas", "creatures": {"wolf": written}}).creatures
    assert load("Name,Hit Points,HP max\nwolf,3,9").creature("wolf").gauges() == {"hp": (3, 9)}


def test_a_bad_cell_is_handed_to_an_editor_as_it_was_typed():
    table = read_bytes(b"system,sagas\nname,attack,damage\nwolf,bite,3d8+x", "a.csv", for_editing=True)
    assert table["creatures"]["wolf"]["attacks"]["bite"]["damage"] == "3d8+x"
    assert "row 3, column 'damage'" in table.notices[0]


@pytest.mark.parametrize("system", ["d20", "sagas", "elemental"])
@pytest.mark.parametrize(
    "table",
    [
        "Name,Type,Attack,Damage\nwolf,Beast,Bite,1d6",
        "Name,Attack,Damage,Type\nwolf,Bite,1d6,Beast",
        "Name,Attack 1,Attack 1 damage,Type\nwolf,Bite,1d6,Fire elemental",
        "Name,Type,HP,Attack,Damage\nwolf,Canine,3,Bite,1d6",
    ],
)
def test_a_kind_of_creature_is_never_a_damage_type(load, d20, system, table):
    d20()
    wolf = load(table, system).creature("wolf")
    assert (attacks(wolf), wolf.notes[:6]) == ({"Bite": {"damage": "1d6"}}, "Type: ")


@pytest.mark.parametrize(
    ("table", "type"),
    [
        ("Name,Type,Attack,Damage\nwolf,Fire,Bite,1", "fire"),
        ("Name,Attack,Damage,Type\nwolf,Bite,1,goo", "goo"),
        ("Name,Type,Attack,Damage,Damage type\nwolf,Beast,Bite,1,goo", "goo"),
    ],
)
def test_a_damage_type_still_is_one(load, d20, table, type):
    d20()
    assert load(table, "d20").creature("wolf").attacks["Bite"].type == type


def test_a_column_of_both_is_refused(load, d20):
    d20()
    with pytest.raises(thwack.RosterError, match="'Type' holds both 'beast' and 'fire'"):
        load("Name,Attack,Damage,Type\nwolf,Bite,1,Beast\nimp,Sting,1,fire", "d20")


def test_no_cell_of_notes_keeps_a_workbook_from_opening(tmp_path):
    book = openpyxl.Workbook()
    rows = [["system", "sagas"], ["name", "hp", "notes", "met", "loot"]]
    for row in [*rows, ["a", 1, "x\x85y\x9b", datetime.date(2026, 1, 2), "#REF!"], ["b", 1, "z" * 30_000]]:
        book.active.append(row)
    book.save(tmp_path / "a.xlsx")
    first, second = thwack.load(tmp_path / "a.xlsx").creatures.values()
    assert first.notes.startswith("x\ny \nmet: 2026-01-02")
    assert len(second.notes) == 20_000


@pytest.mark.parametrize(
    "table",
    [
        "Name,Type,STR,Temp HP,Attack,To hit,Damage,Damage type\nwolf,Beast,12,2,Bite,+4,7 (2d4 + 2) + trip,Piercing",
        "Name,Type,Temp HP,Attack 1,Attack 1 to hit,Attack 1 damage,Attack 1 type\nwolf,Beast,2,Bite,4,2d4+2,piercing",
        "Name,Creature.type,Temp HP,Attack,Bonus,Damage,Type\nwolf,Beast,2,Bite,4,2d4+2,piercing",
        "Name,Type,Temp HP,Attack,Bonus,Damage\nwolf,Beast,2,Bite,4,7 (2d4 + 2) piercing damage",
    ],
)
def test_a_system_whose_damage_holds_its_types_and_whose_creatures_have_one(load, table):
    wolf = load(table, "5e").creature("wolf")
    bite = wolf.attacks["Bite"]
    assert (wolf.type, wolf.temp_hp, bite.bonus, str(bite.damage)) == ("Beast", 2, 4, "2d4+2 piercing")


def test_a_table_of_effects_takes_any_order_and_other_columns(load):
    roster = load("Name,Type,HP\nwolf,,3\nLasts,Effect,Page\n2,dazed,14")
    assert roster.own_effects() == {"dazed": {"lasts": 2, "notes": "Page: 14"}}


@pytest.mark.parametrize(
    ("column", "cell", "advice"),
    [
        ("Damage", "1d8+2 slashing or 1d10+2 slashing", "an attack of its own"),
        ("Damage", "2-12", "as dice"),
        ("Resistances", "bludgeoning, piercing, and slashing from nonmagical attacks", "slashing unless magical"),
        ("Resistances", "Fire (half)", "slashing unless magical"),
    ],
)
def test_printed_words_that_would_be_misread_are_refused(load, column, cell, advice):
    with pytest.raises(thwack.ThwackError, match=advice):
        load(f'Name,AC,HP,{column}\nA,12,50,"{cell}"\n', "5e")


@pytest.mark.parametrize(("cells", "is_doubted"), [([2, -1], True), ([17, 3], False), (["+2", "-1"], False)])
def test_a_bonus_to_initiative_that_has_lost_its_sign_is_pointed_out(tmp_path, cells, is_doubted):
    book = openpyxl.Workbook()
    for row in [
        ["system", "sagas"],
        ["name", "hp", "initiative"],
        *([name, 9, n] for name, n in zip("ab", cells, strict=True)),
    ]:
        book.active.append(row)
    book.save(tmp_path / "a.xlsx")
    assert ("1d20+2" in " ".join(thwack.load(tmp_path / "a.xlsx").notices)) == is_doubted
