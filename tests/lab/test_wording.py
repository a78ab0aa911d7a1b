"""The page's answers name no keys, and any command takes a monster by name."""

import json
import re

import pytest
from plain_battles import roster

import thwack


def test_the_page_is_told_in_words():
    battle, few = roster(), {"trials": 20, "seed": 1}
    results = [
        thwack.tune(battle, field="thug.max_hp", goal="win.party>=70%", **few),
        thwack.tune(battle, field="thug.max_hp", goal="win.party<=70%", within="1..5", **few),
        thwack.sweep(battle, vary={"thug.max_hp": [5, 9], "thug.count": [1, 2]}, **few),
        thwack.compare(battle, variants=[{"thug.max_hp+": 30}], **few),
        thwack.compare(battle, "hero", "thug", using="tactics", variants=[{"target.max_hp": 30}]),
    ]
    for result in results:
        assert "max_hp" in str(result)
        assert not re.search(r"max_hp|win\.party|\.count|tactics is", json.dumps(result.for_the_page()))
    headline = results[0].for_the_page()[0]["text"]
    assert headline == "With thug's max HP 30: wins for party 100%. That meets the goal of at least 70%"


def test_an_attack_takes_monsters_by_name():
    written = thwack.load({"system": "5e", "creatures": {name: {"like": name} for name in ("ogre", "giant crab")}})
    for game in (thwack.load("5e"), thwack.load("party-5")):
        by_name = game.odds("Ogre", "giant-crab", using="greatclub", set={"giant crab.ac": 12})
        assert by_name.damage == written.odds("ogre", "giant crab", using="greatclub", set={"target.ac": 12}).damage
        assert game.attack("ogre", "Giant Crab", using="greatclub", hit=True, damage=50).target.out
    with pytest.raises(thwack.RosterError, match=r"'ogr' in the roster or the bestiary. Did you mean 'ogre'"):
        thwack.load("party-5").odds("fighter", "ogr", using="greatsword")
