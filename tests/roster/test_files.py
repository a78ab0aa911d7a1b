from pathlib import Path

import pytest
from click.testing import CliRunner
from starters import SYSTEMS

import thwack
from thwack.cli import main
from thwack.roster.files import LARGEST_FILE, read_bytes
from thwack.roster.writing import write_roster
from thwack.systems import find_system


@pytest.mark.parametrize("ending", [".toml", ".json", ".csv"])
@pytest.mark.parametrize("system", SYSTEMS)
def test_a_written_roster_reads_back_the_same(system, ending, tmp_path):
    starter, path = find_system(system).starter, tmp_path / f"out{ending}"
    assert CliRunner().invoke(main, ["convert", str(starter), str(path)]).exit_code == 0
    assert thwack.load(path).to_dict() == thwack.load(starter).to_dict()


@pytest.mark.parametrize("ending", [".toml", ".json", ".csv"])
def test_house_rules_and_awkward_names_are_written(ending, tmp_path):
    house = {"stun_steps": "usual", "injury_table": {"1": "Bruise", "50": 'Lost "arm", left'}}
    creatures = {'=Zoë; "the.Bold", 1st': {"strength": -1, "attacks": {"@x": {"damage": "-1d4+9", "stun": True}}}}
    roster = thwack.load({"system": "sagas", "house": house, "creatures": creatures})
    write_roster(roster, tmp_path / f"out{ending}")
    assert thwack.load(tmp_path / f"out{ending}").to_dict() == roster.to_dict()


def test_what_a_spreadsheet_would_change_is_not_written(tmp_path):
    roster = thwack.load({"system": "rise", "creatures": {"#a": {"max_hp": 3}, "b": {"max_hp": 3}}})
    with pytest.raises(thwack.RosterError, match="Save it as TOML"):
        write_roster(roster, tmp_path / "out.csv")
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize(
    ("name", "text"), [("a.toml", 'system = "rise"\r\n'), ("A.JSON", '{"$schema": "x",\r\n"system": "rise"}')]
)
def test_a_byte_order_mark_and_crlf_change_nothing(name, text):
    assert read_bytes(text.encode("utf-8-sig"), name)["system"] == "rise"


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.toml", b"system = rise", "line 1"),
        ("a.toml", b"[a]\r\ndamage = 2d6 + 3  # axe\r\n", 'line 2.*Put quotes round text and dice: "2d6 . 3"'),
        ("a.toml", b"x = { bonus = 1, damage = d8 }", 'Put quotes round text and dice: "d8"'),
        ("a.toml", b"types = [energy, slashing]", 'Put quotes round text and dice: "energy"'),
        ("a.toml", b"damage = 2d6", 'Put quotes round text and dice: "2d6"'),
        ("a.toml", 'system = "é"'.encode("cp1252"), "not UTF-8"),
        ("a.toml", 'system = "rise"'.encode("utf-16"), "PowerShell.*-o FILE"),
        ("a.toml", b"a = " + b"[" * 100_000, "nested"),
        ("a.toml", b"a = " + b"9" * 10_000, "cannot be read"),
        ("a.json", b'{"system": "rise", "system": "d6"}', "given twice"),
        ("a.json", b"[" * 100_000, "nested"),
        ("a.csv", "name,hp\nZoë,3".encode("cp1252"), "CSV UTF-8"),
        ("a.csv", "name,hp\nZoe,3".encode("utf-16-le"), "CSV UTF-8"),
        ("a.csv", "name,hp\nZoe,3".encode("utf-16"), "CSV UTF-8"),
        ("a.csv", b"", "no header"),
        ("a.xlsx", b"name,hp", "not an XLSX or ODS workbook"),
        ("a.numbers", b"", "Save it as .xlsx"),
    ],
    ids=lambda value: "" if isinstance(value, bytes) else value,
)
def test_an_unreadable_file_is_named_with_the_cause(name, content, message, tmp_path):
    Path(tmp_path, name).write_bytes(content)
    with pytest.raises(thwack.ThwackError, match=message) as caught:
        thwack.load(tmp_path / name)
    assert name in str(caught.value)


def test_a_file_past_the_limit_is_refused():
    with pytest.raises(thwack.LimitError, match="20 MB"):
        read_bytes(bytes(LARGEST_FILE + 1), "a.toml")


@pytest.mark.parametrize(
    ("line", "cause"), [('system =\xa0"sagas"', "no-break space"), ("system = “sagas”", "left double quotation mark")]
)
def test_a_character_that_came_with_pasted_toml_is_named(tmp_path, line, cause):
    (tmp_path / "a.toml").write_text(line, "utf-8")
    with pytest.raises(thwack.RosterError, match=f"line 1, .* It has a {cause} there"):
        thwack.load(tmp_path / "a.toml")
