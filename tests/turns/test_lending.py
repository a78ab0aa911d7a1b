"""A feature with an `aura` and a moment is used for allies, and its owner pays."""

import pytest
from random_battles import both_ways, stage_of

import thwack

GUARD = {"when": "hit_by", "aura": 10, "cost": "reaction", "uses": 2, "cancels": True}
CLUB = {"club": {"bonus": 5, "damage": "1d6+2"}}


def roster():
    anyone = {"side": "party", "ac": 10, "max_hp": 30, "attacks": CLUB}
    creatures = {
        "guard": anyone | {"features": {"interpose": GUARD}},
        "ward": anyone,
        "ogre": anyone | {"side": "foes", "count": 2},
    }
    return thwack.load({"system": "5e", "creatures": creatures})


def test_it_is_offered_to_its_owner_who_pays():
    fight = thwack.Fight.start(roster(), ":memory:", seed=1)
    (offer,) = fight.attack("ogre-1", "ward", to_hit=15, damage=5).offers
    assert (offer["name"], offer["feature"], fight.creature("ward").hp) == ("guard", "interpose", 25)
    fight.react("guard", "interpose")
    assert (fight.creature("ward").hp, fight.show()["creatures"]["guard"]["uses"]) == (30, {"interpose": 1})
    assert not fight.attack("ogre-2", "ward", to_hit=15, damage=5).offers  # Its reaction is spent.


@pytest.mark.parametrize("field", ["none", "room"])
def test_it_is_compiled_as_it_is_played(field):
    assert both_ways([stage_of(roster(), field=field)], 10) == ([], {})
