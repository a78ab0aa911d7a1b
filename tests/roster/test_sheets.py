import csv
import datetime
import io
import re
import zipfile
from pathlib import Path

import openpyxl
import pytest

import thwack
from thwack.roster.files import read_bytes
from thwack.roster.writing import roster_text

CLEAN = """\
system,sagas
house.stun_steps,usual
name,level,max_hp,resistance.energy,stunned,attack,damage,bonus,types
Zoë,7,68,,,saber,2d8,10,"energy, slashing"
Zoë,,,,,knife,1d4+1,-1,
trooper,,40,3,yes,,,,
"""
EXPECTED = thwack.load(
    {
        "system": "sagas",
        "house": {"stun_steps": "usual"},
        "creatures": {
            "Zoë": {
                "level": 7,
                "max_hp": 68,
                "attacks": {
                    "saber": {"damage": "2d8", "bonus": 10, "types": ["energy", "slashing"]},
                    "knife": {"damage": "1d4+1", "bonus": -1},
                },
            },
            "trooper": {"max_hp": 40, "resistance": {"energy": 3}, "stunned": True},
        },
    }
).to_dict()
ROWS = list(csv.reader(io.StringIO(CLEAN)))


def written(rows, **dialect):
    out = io.StringIO()
    csv.writer(out, **dialect).writerows(rows)
    return out.getvalue()


@pytest.fixture
def load_csv(tmp_path):
    def load(text):
        (tmp_path / "party.csv").write_bytes(text.encode())
        return thwack.load(tmp_path / "party.csv")

    return load


@pytest.fixture
def load_workbook(tmp_path):
    def load(edit=lambda book: None, **sheets):
        book = openpyxl.Workbook()
        book.remove(book.active)
        for title, rows in sheets.items():
            sheet = book.create_sheet(title)
            for row in rows:
                sheet.append([None if cell == "" else cell for cell in row])
        edit(book)
        book.save(tmp_path / "party.xlsx")
        return thwack.load(tmp_path / "party.xlsx")

    return load


SAME = {
    "clean": CLEAN,
    "byte-order mark and CRLF": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "old Mac line ends": CLEAN.replace("\n", "\r"),
    "semicolons": written(ROWS, delimiter=";"),
    "Excel's sep line": "sep=;\n" + written(ROWS, delimiter=";"),
    "tabs, all quoted": written(ROWS, delimiter="\t", quoting=csv.QUOTE_ALL),
    "a title": "The Keep: session 3, part 2; draft,,\nName,My campaign\nHouse of Cards: guards\n\n" + CLEAN,
    "empty rows and columns": written([row for cells in ROWS for row in (["", *cells, ""], [], [""] * 5)]),
    "stray spaces": CLEAN.replace(",", " ,\xa0").replace('\xa0"', ' "').replace("\n", " \n"),
    "letter case": CLEAN.replace("name,level,max_hp,resistance.energy", "Name,LEVEL,Max HP,Resistance (Energy)")
    .replace("system,sagas", "System:,SAGAS")
    .replace("2d8", "2D8")
    .replace("yes", "TRUE"),
    "signs and decimals": CLEAN.replace(",10,", ",+10,").replace(",-1,", ",−1,").replace(",68,", ",68.0,"),
    "exponents": CLEAN.replace(",7,", ",7E+00,").replace(",68,", ',"6,80E+01",').replace(",3,", ",30e-01,"),
    "rounding errors": CLEAN.replace(",68,", ",68.00000000000001,").replace(",-1,", ",-0.999999999999982,"),
    "dashes for blanks": CLEAN.replace("trooper,,", "trooper,-,").replace("yes,,", "yes,—,"),
    "a merged name": CLEAN.replace("Zoë,,", ",,"),
    "repeated values": CLEAN.replace("Zoë,,,", "zoë,+7,68,"),
    "settings in one cell": CLEAN.replace("system,", "# system = ").replace("house.stun_steps,", "Stun steps: "),
    "settings as columns": written(
        [["system", "house.stun_steps", *ROWS[2]], *(["sagas", "usual", *row] for row in ROWS[3:])]
    ),
    "the system told by its columns": CLEAN.replace("system,sagas\n", ""),
    "remarks": written([*ROWS[:2], [*ROWS[2], "# Notes", "#xp"], ["# Heroes"], *([*r, "a\nb", "9"] for r in ROWS[3:])]),
    "a creature commented out": CLEAN.replace("trooper,", "#B,,9,,,axe,1d6\n,,,,,bow,1d8\n-,,,,,dart,1d4\ntrooper,"),
    "attacks commented out": CLEAN.replace(
        "Zoë,,,,,knife", "#Zoë,,,,,axe,1d6\n#,,,,,bow,1d8\n,,,,,#dart,1\n,,,,,knife"
    ),
    "a name commented out in a later column": written(
        [*ROWS[:2], ["#id", *ROWS[2]], *(["1", *row] for row in [*ROWS[3:], ["#B", 1], ["", "", "", "", "", "bow"]])]
    ),
    "a repeated header": written([*ROWS[:5], ROWS[2], ROWS[5]]),
    "a table in one cell": CLEAN.replace("resistance.energy", "resistance").replace(",3,", ",energy: 3,"),
    "an unticked box": written([*ROWS[:2], [*ROWS[2], "simultaneous"], *([*row, "FALSE"] for row in ROWS[3:])]),
}


@pytest.mark.parametrize("text", SAME.values(), ids=SAME)
def test_a_file_as_people_keep_it_reads_like_a_clean_one(load_csv, text):
    assert load_csv(text).to_dict() == EXPECTED


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("max_hp", "maxhp", "row 3: There is no field 'maxhp' in sagas. Did you mean 'max_hp'?"),
        ("level", "Max HP", "row 3: The columns 'Max HP' and 'max_hp' mean the same."),
        (",40,", ",forty,", "row 6, column 'max_hp': 'forty' is not a whole number"),
        (",40,", ',"1,000",', "row 6, column 'max_hp': '1,000' is not a whole number"),
        (",40,", ",4.05E+01,", "row 6, column 'max_hp': '40.5' is not a whole number"),
        (",40,", ",40.0001,", "row 6, column 'max_hp': '40.0001' is not a whole number"),
        ("1d4+1", "1e4", "row 5, column 'damage'"),
        (",3,", ",-3,", "row 6, column 'resistance.energy': -3 is too low"),
        ("1d4+1", "1d4+", "row 5, column 'damage'"),
        ("Zoë,,,", "Zoë,,60,", "row 5, column 'max_hp': '60' differs from '68' in row 4"),
        ("knife", "Saber", "row 5: Zoë already has the attack 'Saber', in row 4"),
        ("Zoë,,,", "#B\n,,,", "row 6: This attack may belong to row 5, which starts with #"),
        ("trooper,,40", ",,40", "row 6: It has no name"),
        ("yes,,,,\n", "yes\ntrooper,,40\n", "row 7: trooper already has row 6"),
        ("yes,,,,\n", "yes\nPrinted on Monday\n", "row 7: It holds only the name"),
        ("yes,,,,\n", "yes\nTotal,7,108\n", "row 7: 'Total' looks like a row of sums"),
        ("house.stun_steps", "house.fumbles", "row 2: There is no house rule 'house.fumbles'"),
        ('"energy, slashing"', "energy, slashing", "row 4: 'slashing' is in column 10, which has no heading"),
        ('slashing"', "slashing", "row 4: Check its quotation marks"),
        ("house.stun_steps", "stun_step", "row 2: There is no house rule 'stun_step'. Did you mean 'stun_steps'?"),
        ("usual", "unusual", "row 2: 'unusual' is not a choice here"),
        ("sagas", "saga", "row 1: There is no system 'saga'. Did you mean 'sagas'?"),
        ("name,", "who,", "no header"),
    ],
)
def test_a_fault_is_named_with_its_row(load_csv, old, new, message):
    with pytest.raises(thwack.RosterError) as caught:
        load_csv(CLEAN.replace(old, new))
    assert message in str(caught.value)
    assert "party.csv" in str(caught.value)


def test_a_system_is_not_guessed_between_two(load_csv):
    with pytest.raises(thwack.RosterError, match="Choose from elemental, sagas"):
        load_csv("name,max_hp,defense\na,5,3")


@pytest.mark.parametrize(
    "table",
    [
        "name,accuracy,attack,damage\na,3,,\na,1,x,1d6",
        "name,accuracy,attack,damage,Attack accuracy\na,3,x,1d6,1",
        "name,creature.accuracy,attack,damage,accuracy\na,3,x,1d6,1",
    ],
)
def test_a_field_of_both_creatures_and_attacks(load_csv, table):
    creature = load_csv(f"system,rise\n{table}").creature("a")
    assert (creature.accuracy, creature.attacks["x"].accuracy) == (3, 1)


def test_such_a_field_on_a_row_of_both_is_ambiguous(load_csv):
    with pytest.raises(thwack.RosterError, match=r"row 3, column 'accuracy'.*'creature.accuracy' or 'attack.accuracy'"):
        load_csv("system,rise\nname,accuracy,attack,damage\na,3,x,1d6")


def test_one_attack_needs_no_name(load_csv):
    assert str(load_csv("system,rise\nname,damage\na,1D6").creature("a").attack_named(None).damage) == "1d6"


def test_a_workbook_with_numbers_and_ticks(load_workbook):
    typed = {"7": 7, "68": 68.0, "40": 40, "10": 10, "-1": -1, "3": 3, "yes": True}
    rows = [["The Keep"], [], *(["", *(typed.get(cell, cell) for cell in row)] for row in ROWS)]
    assert load_workbook(party=rows).to_dict() == EXPECTED


def test_a_workbook_with_a_sheet_for_each_thing(load_workbook):
    sheets = {
        "creatures": [row[:5] for row in (ROWS[2], ROWS[3], ROWS[5])],
        "attacks": [row[:1] + row[5:] for row in ROWS[2:5]],
        "rules": ROWS[:2],
        "#loot": [["name", "price"], ["ring", 5]],
    }
    assert load_workbook(**sheets).to_dict() == EXPECTED
    with pytest.raises(thwack.RosterError, match="sheet 'more', row 1: This looks like a header"):
        load_workbook(**sheets, more=[["who", "max_hp", "level"], ["droid", 5, 1]])


def test_a_cell_merged_down_holds_for_each_of_its_rows(load_workbook):
    rows = [["system", "rise"], ["name", "side", "hp"], ["#1", "foes", 3], ["#2", "", 3], ["c", "", 3]]
    roster = load_workbook(lambda book: book["party"].merge_cells("B3:B4"), party=rows)
    assert {name: one.side for name, one in roster.creatures.items()} == {"#1": "foes", "#2": "foes", "c": None}


@pytest.mark.parametrize(("cell", "message"), [(datetime.date(2026, 1, 2), "date"), ("#DIV/0!", "error #DIV/0!")])
def test_a_cell_that_the_spreadsheet_changed_is_refused(load_workbook, cell, message):
    with pytest.raises(thwack.RosterError, match=f"row 3, column 'advantages': .*{message}"):
        load_workbook(party=[["system", "hero"], ["name", "dc", "advantages"], ["a", 4, cell]])


@pytest.mark.parametrize("far_off", [(1_048_576, 16_384, "x"), (6_000, 16_384, 1), (1_000_000, 6, "=1+1")])
def test_a_workbook_that_would_fill_memory_is_refused_before_it_is_laid_out(load_workbook, monkeypatch, far_off):
    monkeypatch.delattr("python_calamine.CalamineWorkbook")
    with pytest.raises(thwack.LimitError, match="5,000,000 cells"):
        load_workbook(lambda book: book["party"].cell(*far_off), party=ROWS)


def test_a_far_off_cell_that_is_only_formatted_does_not_count(load_workbook):
    roster = load_workbook(lambda book: setattr(book["party"].cell(6_000, 16_384), "number_format", "0.0"), party=ROWS)
    assert roster.to_dict() == EXPECTED


def edited_workbook(rows, pattern, replacement):
    """A workbook with its sheet's XML changed, as other programs write it."""
    book, saved, edited = openpyxl.Workbook(), io.BytesIO(), io.BytesIO()
    for row in rows:
        book.active.append(row)
    book.save(saved)
    with zipfile.ZipFile(saved) as source, zipfile.ZipFile(edited, "w") as target:
        for name in source.namelist():
            xml = source.read(name).decode()
            target.writestr(name, re.sub(pattern, replacement, xml) if "worksheets/" in name else xml)
    return edited.getvalue()


FORMULAS = [["system", "rise"], ["name", "max_hp", "hardness", "notes"], ["a", 5, "=1+1", "=2+2"]]
EMPTY_VALUE = r"<v\s*/>|<v></v>"


@pytest.mark.parametrize("value", ["", "<v/>", "<v></v>"])
def test_a_formula_with_no_saved_value_is_refused(value):
    with pytest.raises(thwack.RosterError, match="row 3, column 'hardness': This formula has no saved value"):
        read_bytes(edited_workbook(FORMULAS, EMPTY_VALUE, value), "a.xlsx")


@pytest.mark.parametrize(
    ("cell", "more"), [("><f>1+1</f><v>2</v>", {"hardness": "2"}), (' t="str"><f>""</f><v></v>', {})]
)
def test_a_formula_gives_its_saved_value_and_needs_none_in_a_remark(cell, more):
    content = edited_workbook(FORMULAS, rf"><f>1\+1</f>({EMPTY_VALUE})", cell)
    assert read_bytes(content, "a.xlsx")["creatures"] == {"a": {"max_hp": "5", **more}}


def test_cells_without_addresses_are_read_and_counted(monkeypatch):
    assert thwack.load(read_bytes(edited_workbook(ROWS, r' r="\w+"', ""), "a.xlsx")).to_dict() == EXPECTED
    monkeypatch.delattr("python_calamine.CalamineWorkbook")
    with pytest.raises(thwack.LimitError, match="5,000,000 cells"):
        read_bytes(edited_workbook([[1] * 2_500, *[[1]] * 2_500], r' r="\w+"', ""), "a.xlsx")


def test_a_column_for_an_entry_of_a_table_is_offered_its_heading(load_csv):
    with pytest.raises(thwack.RosterError, match=r"'Armor' in rise. Did you mean 'defenses.armor'"):
        load_csv("system,rise\nname,Armor\na,5")


def test_a_formulas_rounding_error_is_dropped_and_a_name_is_never_a_number(load_workbook):
    rows = [["system", "rise"], ["name", "max_hp", "hardness"], ["2E+1", 50 * 1.1, 100 * 1.1 - 110]]
    creature = load_workbook(party=[*rows, ["b", (4.35 - 4.3) * 100]]).creatures
    assert (creature["2E+1"].max_hp, creature["2E+1"].hardness, creature["b"].max_hp) == (55, 0, 5)


SAMPLES = Path(__file__).with_name("samples")
"""One workbook, saved by LibreOffice in both formats: a merged cell, formulas, a comment and a hidden sheet."""


@pytest.mark.parametrize("name", ["party.xlsx", "party.ods"])
def test_a_workbook_saved_by_libreoffice(name):
    found = {name: (one.side, one.max_hp, one.hardness) for name, one in thwack.load(SAMPLES / name).creatures.items()}
    assert found == {"ogre": ("foes", 55, 0), "wolf": ("foes", 3, 3), "Zoë": ("party", 7, 0)}


def edited_ods(pattern, replacement):
    edited = io.BytesIO()
    with zipfile.ZipFile(SAMPLES / "party.ods") as source, zipfile.ZipFile(edited, "w") as target:
        for name in source.namelist():
            part = source.read(name)
            target.writestr(name, re.sub(pattern, replacement, part.decode()) if name == "content.xml" else part)
    return edited.getvalue()


def test_an_ods_cell_with_text_but_no_type_is_read_without_its_comment():
    untyped = edited_ods(r' office:value-type="\w+"( office:value="\d+")? calcext:value-type="(string|float)"', "")
    assert read_bytes(untyped, "a.ods") == read_bytes((SAMPLES / "party.ods").read_bytes(), "a.ods")


def test_a_drawing_in_an_ods_cell_is_not_read():
    drawing = "<draw:custom-shape><text:p>Boss here</text:p></draw:custom-shape>"
    row = f"<table:table-row><table:table-cell>{drawing}</table:table-cell></table:table-row>"
    plain = read_bytes((SAMPLES / "party.ods").read_bytes(), "a.ods")
    assert read_bytes(edited_ods("</table:table>", f"{row}\\g<0>"), "a.ods") == plain
    beside_a_name = edited_ods("<text:p>wolf</text:p>", f"\\g<0>{drawing}")
    assert read_bytes(beside_a_name, "a.ods") == plain


FILLED = '<table:table-cell office:value-type="float" office:value="1" table:number-columns-repeated="9000"/>'


@pytest.mark.parametrize(
    ("pattern", "replacement", "message"),
    [
        (r'(?<=50\*1\.1").*?</table:table-cell>', "/>", "row 4, column 'max_hp': This formula has no saved value"),
        (r'(?<=50\*1\.1").*?</', ' office:value-type="error"><text:p>#REF!</', "row 4, column 'max_hp': .*#REF!"),
        (
            "</table:table>",
            '<table:table-row><table:table-cell table:formula="of:=1"/></table:table-row>\\g<0>',
            "5,000",
        ),
        (
            "<table:table-row ",
            f'<table:table-row table:number-rows-repeated="900">{FILLED}</table:table-row>\\g<0>',
            "5,000",
        ),
        ("</office:body>", "", "damaged"),
    ],
    ids=["no saved value", "an error", "a far-off formula", "repeated cells", "cut short"],
)
def test_a_fault_in_an_ods_file_is_named(pattern, replacement, message):
    with pytest.raises(thwack.ThwackError, match=message):
        thwack.load(read_bytes(edited_ods(pattern, replacement), "a.ods"))


def test_a_code_fence_round_a_sheet_is_no_row(tmp_path):
    path = tmp_path / "fenced.csv"
    path.write_text("```csv\nsystem,sagas\nname,max_hp\nguard,9\n\neffect,lasts\nsick,2\n```\n")
    roster = thwack.load(path)
    assert (list(roster.creatures), list(roster.own_effects())) == (["guard"], ["sick"])


def test_a_heading_that_starts_with_spells_names_no_spell(tmp_path):
    (tmp_path / "a.csv").write_text("system,5e\nname,ac,hp,class,level,spells known\na,12,30,wizard,5,fireball\n")
    with pytest.raises(thwack.ThwackError, match="Did you mean 'spells'"):
        thwack.load(tmp_path / "a.csv")


@pytest.mark.parametrize("shown_as", ["+0;-0", r"\+0;\-0;0", '"+"0', "[Blue]+#;[Red]-#"])
def test_a_number_that_is_shown_with_a_plus_is_a_bonus(load_workbook, shown_as):
    def show(book):
        book["party"]["C3"].number_format = book["party"]["B3"].number_format = shown_as
        book["party"]["C4"].number_format = "0.0E+00"

    rows = [["system", "sagas"], ["name", "hp", "initiative"], ["a", 9, 12], ["b", 9, 17]]
    creatures = {"a": {"hp": 9, "initiative": "+12"}, "b": {"hp": 9, "initiative": 17}}
    assert (
        load_workbook(show, party=rows).creatures == thwack.load({"system": "sagas", "creatures": creatures}).creatures
    )


def test_an_ods_number_keeps_the_plus_that_it_is_shown_with():
    assert read_bytes(edited_ods("<text:p>55<", "<text:p>+55<"), "a.ods")["creatures"]["ogre"]["max_hp"] == "+55"


@pytest.mark.parametrize(
    ("header", "row", "hit_points"),
    [
        ("Like,HP", "ogre,30", (30, 30)),
        ("Like,Hit Points", "ogre,100", (100, 100)),
        ("Class,Level,HP", "wizard,5,20", (20, 20)),
        ("Like,Current HP", "ogre,30", (30, 68)),
        ("Like,HP,Max HP", "ogre,30,", (30, 68)),
    ],
)
def test_a_lone_column_of_hit_points_is_the_maximum_whatever_a_creature_is_like(load_csv, header, row, hit_points):
    creature = load_csv(f"system,5e\nName,{header}\na,{row}").creature("a")
    assert (creature.hp, creature.max_hp) == hit_points


def test_a_wounded_character_is_still_wounded_in_a_sheet(load_csv):
    roster = thwack.load({"system": "5e", "creatures": {"a": {"class": "wizard", "level": 5, "hp": 3}}})
    creature = load_csv(roster_text(roster, ".csv")).creature("a")
    assert (creature.hp, creature.max_hp) == (3, roster.creature("a").max_hp)


@pytest.mark.parametrize("error", ["#REF!", "#N/A", "#DIV/0!", "#NAME?", "#VALUE!"])
def test_an_error_that_was_saved_in_a_csv_file_is_no_name(load_csv, error):
    with pytest.raises(thwack.RosterError, match=f"row 3, column 'side': The cell shows the error {re.escape(error)}"):
        load_csv(f"system,sagas\nname,side,hp\na,{error},5")


def test_initiative_may_have_a_decimal_comma(load_csv):
    assert load_csv("system;sagas\nname;initiative\na;12,5").creature("a").dump("initiative") == 12.5


def test_a_games_title_and_its_own_abbreviations_are_understood(load_csv):
    one = load_csv("System,Hero System\nName,STR,PD,rPD,ED,rED,Attack,DC,AP\na,4,6,3,5,2,claw,4,yes").creature("a")
    assert (one.strength, one.resistant_pd, one.resistant_ed, one.attacks["claw"].armor_piercing) == (4, 3, 2, True)


def test_every_misspelt_heading_is_reported_at_once(load_csv):
    with pytest.raises(thwack.RosterError, match=r"'Defnse'.*'defense'\? There is no field 'Treshold'.*start its"):
        load_csv("system,sagas\nname,Defnse,Treshold\na,1,2")
