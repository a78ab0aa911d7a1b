"""Features through every kind of file, and naming them in a question."""

import tomllib

import pytest
from starters import SYSTEMS

import thwack
from thwack.roster.saving_back.layout import as_section
from thwack.roster.writing import write_roster
from thwack.systems import find_system

pytestmark = pytest.mark.usefixtures("moments")

FEATURES = {
    "smite": {"when": "hits", "spends": "slots", "add": {"attack.damage": "1d8"}},
    "guard": {"when": ["hit_by"], "if": ["melee and hurt", "heavy"], "cost": "reaction", "uses": 2, "add": {"ac": 2}},
    "rebuke": {"when": "damaged", "attack": {"save": 12, "damage": "2d10"}, "inflicts": "shaken"},
    "flanking": {"if": "ally near target", "set": {"attack.advantage": True}},
    "banner": {"aura": 10, "add": {"ac": 1}, "against": {"advantage": False}},
}
SWORD = {"sword": {"damage": "1d6", "tags": ["heavy"]}}
TABLE = {
    "system": "moments",
    "effects": {"shaken": {"add": {"ac": -1}, "lasts": 1}},
    "features": FEATURES,
    "creatures": {
        "a": {"side": "x", "hp": 30, "counters": {"slots": 2}, "features": ["smite", "flanking"], "attacks": SWORD},
        "b": {"side": "y", "hp": 30, "ac": 11, "features": {"guard": {"add": {"ac": 4}}, "rebuke": {}}},
        "c": {"side": "y", "hp": 30, "ac": 11, "features": ["banner"]},
    },
}


@pytest.mark.parametrize("ending", ["toml", "json", "csv"])
def test_features_survive_each_format_and_being_included(tmp_path, ending):
    roster = thwack.load(TABLE)
    write_roster(roster, tmp_path / f"a.{ending}")
    (tmp_path / "b.toml").write_text(f'system = "moments"\ninclude = ["a.{ending}"]\n')
    for again in (thwack.load(tmp_path / f"a.{ending}"), thwack.load(tmp_path / "b.toml")):
        assert (again.creatures, again.house) == (roster.creatures, roster.house)


def test_a_sheets_prose_stays_notes(tmp_path):
    rows = 'Name,HP,Speed,Features,Range\nwolf,9,"30 ft., fly 60 ft.",Keen smell,60\nhound,9,40 ft.,,'
    (tmp_path / "a.csv").write_text(f"system,moments\n{rows}")
    wolf, hound = thwack.load(tmp_path / "a.csv").creatures.values()
    assert (wolf.notes, wolf.attacks) == ("Speed: 30 ft., fly 60 ft.\nFeatures: Keen smell\nRange: 60", {})
    assert (hound.speed, hound.notes) == (40, "")


def test_what_runs_out_counts_only_when_it_is_named():
    roster, both = thwack.load(TABLE), ["a.smite", "target.guard"]
    assert roster.odds("a", "b").damage.mean == pytest.approx(0.5 * 3.5)
    assert roster.odds("a", "b", features=both).damage.mean == pytest.approx(0.3 * 8)
    assert roster.attack("a", "b", dice={"attack": [14]}, features="guard").hit is False
    assert roster.attack("a", "b", dice={"attack": [14]}).hit is True
    ranked = thwack.compare(roster, "a", ["b", "c"], by="damage", features=["a.smite", "b.guard"])
    assert [row.readings["damage"].value for row in ranked.rows] == pytest.approx([0.3 * 8, 0.45 * 8])
    swept = thwack.sweep(roster, "a", "b", vary={"bonus": range(5)}, measures="hit", features=both)
    assert [cell.readings["hit"].value for cell in swept.cells] == pytest.approx([0.3, 0.35, 0.4, 0.45, 0.5])
    assert thwack.tune(roster, "a", "b", field="bonus", goal="hit>=50%", features=both).value == 4


def test_the_odds_say_what_they_left_out():
    odds = thwack.load(TABLE).odds("a", "b", features=["b.guard"])
    assert str(odds).splitlines()[-3:] == [
        "Left out, unless named with --feature: a.smite.",
        "Left out, as the target does not strike back: b's rebuke.",
        "Left out, as that takes a third creature: a's flanking and c's banner.",
    ]
    assert odds.to_dict()["left_out"][0] == {"name": "a", "feature": "smite", "reason": "not_named"}
    assert "a.smite" in str(thwack.compare(TABLE, "a", "b"))
    assert "smite" not in str(thwack.compare(TABLE, "a", "b", using="tactics"))


@pytest.mark.parametrize(
    ("feature", "message"),
    [("a.smit", "no feature 'smit' among those of a. Did you mean 'smite'"), ("c.banner", "attacker or a target")],
)
def test_a_wrong_feature_is_refused(feature, message):
    with pytest.raises(thwack.RosterError, match=message):
        thwack.load(TABLE).odds("a", "b", features=[feature])


@pytest.mark.parametrize("name", SYSTEMS)
def test_a_games_features_are_printed_as_a_roster_would_hold_them(name):
    system = find_system(name)
    for feature, fields in system.features_as_written.items():
        printed = tomllib.loads(as_section("features", feature, fields))["features"][feature]
        assert system.read_effect(feature, printed) == system.feature_named(feature)
