"""The tutorial's systems."""

import re
from dataclasses import fields
from pathlib import Path

import pytest
from generic import check_system

import thwack
from thwack import engine, systems

ROOT = Path(__file__).parents[1]


@pytest.fixture
def example(monkeypatch):
    monkeypatch.setattr(systems, "_registered", {})
    monkeypatch.setattr(systems, "loaded_files", [])

    def load(name):
        thwack.load_system(ROOT / "examples" / f"{name}.py")
        return thwack.load(ROOT / "examples" / f"{name}.toml")

    return load


def test_the_tutorial_shows_the_example_file():
    name = "d20.py"
    page = (ROOT / "docs" / "your-own-system.md").read_text("utf-8")
    pieces = re.findall(rf'^```\w+ title="{name}"\n(.*?)^```$', page, re.M | re.S)
    assert pieces == [(ROOT / "examples" / name).read_text("utf-8")]


@pytest.mark.parametrize("name", ["d20", "delve", "noir"])
def test_it_passes_the_generic_test(example, name):
    check_system(example(name))


def test_the_tutorial_names_all_that_a_system_can_be_written_with():
    page = (ROOT / "docs" / "your-own-system.md").read_text("utf-8")
    options = {field.name for field in fields(engine.System)} - {"spot_checked"}  # Thwack sets that itself.
    assert {*engine.__all__, *options} - set(re.findall(r"\w+", page)) == set()


def test_a_change_to_the_attacker_is_told_once_in_a_fight(example):
    told = thwack.Fight.start(example("delve"), ":memory:").attack("paladin", "troll", hit=True, damage=9)
    assert "Hit: 9 damage. troll 60 → 51 hp" in str(told)
    assert str(told).count("paladin zeal 2 → 1") == 1


def test_each_type_of_damage_meets_resistance_by_itself(example):
    changes = {"damage": "1d8[piercing]+1d6[fire]", "target.resists": "fire"}
    result = example("d20").attack("paladin", "wight", using="sword", set=changes, hit=True, dice={"damage": [7, 5]})
    assert result.damage == 9


@pytest.mark.parametrize(("options", "hp"), [({}, 37), ({"type": "fire"}, 43), ({"type": "cold"}, 37)])
def test_direct_damage_and_hazards_go_through_temporary_hit_points(example, tmp_path, options, hp):
    fight = thwack.Fight.start(example("d20"), tmp_path / "a.fight")
    fight.edit("paladin", {"resists": "fire"})
    fight.damage("paladin", 12, **options)
    assert (fight.creature("paladin").temp_hp, fight.creature("paladin").hp) == (0, hp)
