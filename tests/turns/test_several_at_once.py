"""Several sources of one effect, several targets of one use, and scenery."""

import pytest

import thwack

HERO = {"side": "party", "ac": 10, "max_hp": 20}


def five_e(creatures, **sections):
    return thwack.load({"system": "5e", "creatures": creatures, **sections})


def test_each_source_keeps_its_own_effect_up():
    caster = HERO | {"actions": {"ward": {"grants": "warded"}}}
    game = five_e(
        {"ana": caster, "bo": caster, "cy": HERO, "orc": HERO | {"side": "foes"}},
        effects={"warded": {"add": {"ac": 2}, "concentration": True}},
    )
    fight = thwack.Fight.start(game, ":memory:", seed=1)
    for name in ("ana", "bo"):
        fight.do(name, "ward", ["cy"])
    armor = [fight.creature("cy").ac]
    for name in ("bo", "ana"):
        fight.damage(name, 20)
        armor.append(fight.creature("cy").ac)
    assert armor == [12, 12, 10]


@pytest.mark.parametrize("order", [["ana", "cy"], ["cy", "ana"]])
def test_targets_are_judged_as_they_were_before_the_use(order):
    orc = HERO | {"side": "foes", "attacks": {"blast": {"save": "dex", "dc": 12, "damage": 20, "targets": 2}}}
    game = five_e(
        {"ana": HERO | {"actions": {"ward": {"grants": "warded"}}}, "cy": HERO, "orc": orc},
        effects={"warded": {"add": {"saves": {"dex": 5}}, "concentration": True}},
    )
    fight = thwack.Fight.start(game, ":memory:", seed=1)
    fight.do("ana", "ward", ["cy"])
    fight.do("orc", "blast", order, dice={"ana.save": [1], "cy.save": [10]})
    assert [fight.creature(name).hp for name in ("ana", "cy")] == [0, 10]
    assert not fight.creature("cy").bears("warded")


@pytest.mark.parametrize("field", ["none", "room"])
def test_scenery_acts_is_never_attacked_and_wins_no_fight(field):
    sure = {"damage": 5, "range": 500}
    hero, orc = HERO | {"attacks": {"x": sure}}, HERO | {"side": "foes", "max_hp": 10}
    lair = {"side": "foes", "scenery": True, "attacks": {"rocks": sure}}
    result = five_e({"lair": lair, "hero": hero, "orc": orc}).simulate(
        ["lair,orc", "hero"], order="listed", field=field
    )
    assert (result.sides[1].win, result.rounds.mean, result.slow) == (1, 2, {})
    assert [(one.dealt, one.taken) for one in result.creatures] == [(10, 0), (0, 10), (10, 10)]
