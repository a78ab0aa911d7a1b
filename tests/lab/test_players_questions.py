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
    fought = game.simulate(rounds=4, trials=4_000, seed=1)
    assert row.readings["damage_over_4"].value == pytest.approx(fought.creatures[0].dealt / 4, rel=0.02)
