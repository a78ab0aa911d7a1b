"""Text, spreadsheets and plots."""

import csv
from xml.etree import ElementTree

import pytest

from thwack import ThwackError
from thwack.display.plot import plot_distributions
from thwack.display.sheet import csv_text
from thwack.display.text import fitted_table, histogram, percent, plain, table


def test_only_a_certainty_is_0_or_100_percent():
    chances = (0, 1e-300, 0.00009, 0.125, 0.99996, 1)
    assert list(map(percent, chances)) == ["0%", "<0.01%", "<0.01%", "12.50%", ">99.99%", "100%"]
    assert (percent(0.0, certain=False), percent(1.0, certain=False)) == ("<0.01%", ">99.99%")


def test_plain_disarms_control_characters_and_leaves_words():
    assert plain("a\x1b[2J\n\x9b\u202e\udcff") == r"a\x1b[2J\n\x9b\u202e\udcff"
    assert plain("Zoë 龍") == "Zoë 龍"


def test_table_aligns_numbers_right_and_allows_for_wide_letters():
    assert table(["name", "hp"], [["龍", 5], ["goblin", 120]]) == "name     hp\n龍        5\ngoblin  120"


def test_a_table_wraps_and_then_parts_to_fit_but_not_in_a_pipe(monkeypatch):
    header, rows = ["Name", "Mean damage", "Out in one"], [["a very old troll", "1.50", "20.00%"], ["龍", "∞", "0%"]]
    monkeypatch.delenv("COLUMNS", raising=False)
    assert fitted_table(header, rows) == table(header, rows)
    monkeypatch.setenv("COLUMNS", "30")
    assert fitted_table(header, rows).splitlines() == [
        "              Mean  Out in",
        "Name        damage     one",
        "a very old    1.50  20.00%",
        "troll",
        "龍               ∞      0%",
    ]
    monkeypatch.setenv("COLUMNS", "22")
    first, second = fitted_table(header, rows).split("\n\n")
    assert "1.50" in first and "20.00%" in second and "troll" in second


def test_histogram():
    assert histogram({1: 0.25, 10: 0.75}, width=26) == " 1   25.00%  ████\n10   75.00%  ████████████"


def test_a_wide_histogram_is_binned_and_loses_nothing():
    lines = histogram(dict.fromkeys(range(-500, 500), 0.001), width=40).splitlines()
    assert len(lines) <= 43
    assert max(map(len, lines)) <= 40
    assert sum(float(line.split("%")[0].split()[-1]) for line in lines) == pytest.approx(100)


def test_text_stays_text_in_a_spreadsheet():
    rows = [["=1+1", " @x", "-2", 'a,"b"', -2]]
    assert list(csv.reader(csv_text(["+h"], rows).splitlines())) == [["'+h"], ["'=1+1", "' @x", "'-2", 'a,"b"', "-2"]]


def test_names_stay_text_in_a_plot(tmp_path):
    names = ["_$\\bad{$ <b>", "龍\x00"]
    series = {name: {1: 0.5, 2: 0.5} for name in names}
    plot_distributions(series, tmp_path / "a.SVG", title="$5 & $6", x_label="Damage")
    texts = {text.strip() for text in ElementTree.parse(tmp_path / "a.SVG").getroot().itertext()}
    assert {names[0], r"龍\x00", "$5 & $6", "Damage", "Chance"} <= texts


def test_png(tmp_path):
    plot_distributions({"a": {3: 1.0}}, tmp_path / "a.png", title="", x_label="")
    assert (tmp_path / "a.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize("name", ["a.gif", "missing/a.png"])
def test_a_plot_that_cannot_be_written(tmp_path, name):
    with pytest.raises(ThwackError, match="Cannot"):
        plot_distributions({"a": {3: 1.0}}, tmp_path / name, title="", x_label="")
