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


WEAK, STRONG = {"source": "ana"}, {"changes": {"damage": 20}, "lasts": 1, "source": "bo"}


def burning_fight(*burns):
    creatures = {"ana": HERO, "bo": HERO, "orc": HERO | {"side": "foes", "max_hp": 100}}
    fight = thwack.Fight.start(five_e(creatures, effects={"burn": {"damage": 1, "lasts": 3}}), ":memory:", seed=1)
    return fight, [fight.effect("orc", "burn", **burn) for burn in burns]


@pytest.mark.parametrize(
    ("burns", "hit_points"),
    [
        ([WEAK, STRONG], [80, 79, 78, 78]),
        ([STRONG, WEAK], [80, 79, 78, 78]),
        ([{}, STRONG | {"source": None}], [80, 79, 78, 78]),
        ([STRONG | {"lasts": 2}, WEAK | {"lasts": 1}], [80, 60, 60, 60]),
        ([STRONG | {"source": "ana"}, WEAK], [99, 98, 97, 97]),
        ([WEAK, STRONG | {"source": "ana"}, WEAK | {"changes": {"damage": 0}}], [100, 100, 100, 100]),
        ([WEAK, WEAK | {"lasts": 1}], [99, 98, 97, 97]),
    ],
    ids=["later", "earlier", "no source", "shorter and weaker", "replaced", "both replaced", "the longer clock"],
)
def test_the_strongest_version_of_an_effect_counts_while_it_lasts(burns, hit_points):
    (fight, _), left = burning_fight(*burns), []
    for _ in range(4):
        for _ in range(3):
            fight.next()
        left.append(fight.creature("orc").hp)
    assert left == hit_points


def test_the_game_master_is_told_when_an_effect_put_on_again_does_not_count():
    _, (_, weaker, shorter) = burning_fight(STRONG, WEAK, WEAK | {"lasts": 1})
    assert "orc has an earlier burn that is no weaker" in str(weaker) and not weaker.notes
    assert shorter.notes == ["To shorten an effect, take it off first with --remove."]


def test_hit_points_fit_the_maximum_that_a_weaker_version_leaves():
    fight, _ = burning_fight()
    fight.effect("ana", "aid", {"max_hp+": 5})
    fight.effect("ana", "aid", {"max_hp+": 10}, lasts=0)
    assert fight.creature("ana").gauges()["hp"] == (30, 30)
    fight.next()
    assert fight.creature("ana").gauges()["hp"] == (25, 25)
