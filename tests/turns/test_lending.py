"""A feature with an `aura` and a moment is used for allies, and its owner pays."""

import pytest
from random_battles import both_ways, stage_of

import thwack
from thwack.systems import find_system

GUARD = {"when": "hit_by", "aura": 10, "cost": "reaction", "uses": 2, "cancels": True}
ONCE_A_ROUND = {"when": "hit_by", "aura": 10, "once": "round", "cancels": True}
CLUB = {"club": {"bonus": 5, "damage": "1d6+2"}}


def roster(guard=GUARD, **fields):
    anyone = {"side": "party", "ac": 10, "max_hp": 30, "attacks": CLUB}
    creatures = {
        "guard": anyone | {"features": {"interpose": guard}} | fields,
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


def test_its_owner_does_not_also_borrow_it_from_itself():
    brace = {"when": "taking_damage", "aura": 10, "reduces": 2}
    fight = thwack.Fight.start(roster(brace), ":memory:", seed=1)
    entry = fight.attack("ogre-1", "guard", to_hit=15, damage=5)
    assert (fight.creature("guard").hp, entry.offers) == (27, [])


def test_its_owner_can_use_it_only_once_in_a_round():
    fight = thwack.Fight.start(roster(ONCE_A_ROUND), ":memory:", seed=1)
    fight.attack("ogre-1", "ward", to_hit=15, damage=5)
    fight.react("guard", "interpose")
    assert (fight.creature("ward").hp, fight.attack("ogre-2", "ward", to_hit=15, damage=5).offers) == (30, [])


@pytest.mark.parametrize(("effects", "offers"), [([], 0), (["deafened"], 1)])
def test_the_effect_that_it_needs_is_its_owners(effects, offers):
    fight = thwack.Fight.start(roster(GUARD | {"needs": "deafened"}, effects=effects), ":memory:", seed=1)
    assert len(fight.attack("ogre-1", "ward", to_hit=15, damage=5).offers) == offers


@pytest.mark.parametrize(("field", "guard"), [("none", GUARD), ("room", GUARD), ("none", ONCE_A_ROUND)])
def test_it_is_compiled_as_it_is_played(field, guard):
    assert both_ways([stage_of(roster(guard), field=field)], 10) == ([], {})


@pytest.mark.parametrize("system", ["sagas", "rise", "d6", "hero", "elemental"])
def test_it_is_offered_in_every_game_for_an_ally_with_no_features(system):
    table = thwack.load(find_system(system).starter).to_dict()
    name, model = next((name, one) for name, one in table["creatures"].items() if one.get("attacks"))
    plain = {key: value for key, value in model.items() if key not in ("features", "tactics", "counters", "keystones")}
    attack = {key: value for key, value in next(iter(model["attacks"].values())).items() if key != "spends"}
    plain |= {"attacks": {"blow": attack}, "actions": {}, "short_rest": [], "side": "party"}
    shield = {"when": "taking_damage", "aura": 10, "cost": "reaction", "reduces": "half"}
    creatures = {"guard": plain | {"features": {"shield": shield}}, "ward": plain, name: plain | {"side": "foes"}}
    fight = thwack.Fight.start(thwack.load(table | {"creatures": creatures}), ":memory:", seed=1)
    offers = fight.attack(name, "ward", hit=True, damage=8).offers
    assert ("guard", "shield") in [(offer["name"], offer["feature"]) for offer in offers]


def test_an_aura_is_mentioned_only_where_it_matters():
    foes = thwack.load("5e").with_monsters(["hobgoblin captain", "ogre"]).with_monsters(["knight"], "party")
    fight = thwack.Fight.start(foes, ":memory:", seed=1)
    assert "aura" not in str(fight.attack("knight", "ogre", using="greatsword"))
    told = str(fight.attack("ogre", "knight", using="greatclub"))
    assert "ogre has aura of authority: attack advantage, advantage on str, dex, con, int, wis and cha." in told
