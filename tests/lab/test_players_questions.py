"""A player's questions each take one command, and their exact and simulated answers agree."""

import pytest
from plain_battles import blow, roster

import thwack


def test_damage_over_some_rounds_counts_what_runs_out_and_what_lingers():
    attacks = {"sword": blow(10), "bomb": blow(30, uses=2, inflicts="burning")}
    game = roster(
        hero={"attacks": attacks, "tactics": ["bomb", "sword"]}, effects={"burning": {"damage": "4 fire", "lasts": 2}}
    )
    (row,) = thwack.compare(game, "hero", "thug", using="tactics", by="damage_over_1", measures="damage_over_5").rows
    assert row.readings["damage_over_1"].value == pytest.approx(34)
    assert row.readings["damage_over_5"].value == pytest.approx((34 + 34 + 14 + 10 + 10) / 5)


@pytest.mark.parametrize(
    ("who", "tactics"), [("wizard", ["fireball", "scorching ray"]), ("rogue", ["shortsword", "dagger off hand"])]
)
def test_damage_over_some_rounds_is_what_a_simulation_deals(who, tactics):
    hero = thwack.load("party-5").to_dict(defaults=False)["creatures"][who] | {"tactics": tactics, "initiative": 20}
    post = {"side": "foes", "ac": 14, "max_hp": 5_000, "saves": {"dex": 1, "con": 1, "str": 1}, "initiative": 1}
    game = thwack.load({"system": "5e", "creatures": {who: hero, "post": post}})
    (row,) = thwack.compare(game, who, "post", using="tactics", by="damage_over_4", measures="damage").rows
    fought = game.simulate(field="none", rounds=4, trials=4_000, seed=1)
    assert row.readings["damage_over_4"].value == pytest.approx(fought.creatures[0].dealt / 4, rel=0.02)


def character(**fields):
    scores = {"str": 16, "dex": 18, "con": 14, "int": 10, "wis": 18, "cha": 18}
    me = {"side": "party", "level": 5, "ac": 16, "scores": scores, "initiative": 30, **fields}
    post = {"side": "foes", "ac": 13, "max_hp": 300, "saves": {"dex": 1, "con": 1, "str": 1}, "initiative": 1}
    return thwack.load({"system": "5e", "creatures": {"me": me, "post": post}})


@pytest.mark.parametrize(
    ("fields", "by_hand"),
    [
        ({"class": "warlock", "spells": ["eldritch blast", "hex"]}, "hex, eldritch blast"),
        ({"class": "druid", "spells": ["shillelagh", "call lightning"]}, "call lightning, call lightning again"),
        ({"class": "monk"}, "unarmed strike x2, flurry of blows"),
    ],
)
def test_a_whole_turn_deals_as_much_as_a_players_own_list(fields, by_hand):
    ranked = thwack.compare(
        character(**fields), "me", "post", using="tactics", tactics=by_hand, by="damage_over_3", measures="hit"
    )
    found = {row.option: row.readings["damage_over_3"].value for row in ranked.rows}
    assert found["tactics"] >= found[f"tactics: {by_hand}"] - 1e-9


def test_a_spell_in_tactics_is_cast_although_a_feature_has_its_name():
    warlock = character(**{"class": "warlock", "spells": ["eldritch blast", "hex"], "tactics": "hex, eldritch blast"})
    (row,) = thwack.compare(warlock, "me", "post", using="tactics", by="damage", measures="damage").rows
    assert row.readings["damage"].value == pytest.approx(2 * (0.75 + 0.05) * (5.5 + 3.5))
