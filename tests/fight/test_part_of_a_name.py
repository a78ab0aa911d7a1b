"""Words that belong to just one name stand for it."""

import pytest

import thwack

STATS = {"max_hp": 30, "defense": 10, "threshold": 30}
ATTACKS = {"heavy blaster": {"damage": 5}, "light saber": {"damage": 7}, "light whip": {"damage": 1}}
CREATURES = {
    "Kira Voss": STATS | {"side": "party", "attacks": ATTACKS, "features": ["lucky star"]},
    "Dr. Mind": STATS | {"side": "foes"},
    "Tam Voss": STATS | {"side": "foes"},
    "Tam": STATS | {"side": "foes"},
    "party wagon": STATS | {"side": "foes"},
    "house guard": STATS | {"side": "foes", "count": 2},
}
LUCKY = {"when": "hits", "optional": True, "add": {"attack.damage": 3}}
ROSTER = thwack.load({"system": "sagas", "features": {"lucky star": LUCKY}, "creatures": CREATURES})


@pytest.fixture
def fight():
    return thwack.Fight.start(ROSTER, ":memory:", seed=1, initiative={"kira": 22, "mind": 9, "foes": 3})


def test_a_creature_an_attack_and_a_feature_in_a_fight(fight):
    assert list(fight.order)[:2] == ["Kira Voss", "Dr. Mind"]
    entry = fight.attack("kira", "dr mind", using="blaster", hit=True)
    assert entry.title == "Kira Voss attacks Dr. Mind with heavy blaster"
    fight.react("kira", "lucky")
    assert fight.creature("mind").hp == 22


def test_the_start_of_a_key(fight):
    fight.edit([], {"mind.hp-": 4, "kira.saber.bonus": 2, "house.stun_steps": "usual"})
    fight.edit("kira", {"whip.bonus": 3})
    assert [one.bonus for one in fight.creature("kira").attacks.values()] == [0, 2, 3]
    assert fight.creature("Dr. Mind").hp == 26
    assert ROSTER.attack("kira", "mind", using="saber", hit=True, set={"mind.hp": 9}).target.hp == 2


def test_it_never_chooses_between_two(fight):
    with pytest.raises(thwack.RosterError, match="Did you mean 'Kira Voss' or 'Tam Voss'"):
        fight.damage("voss", 1)
    with pytest.raises(thwack.RosterError, match="Did you mean 'light saber' or 'light whip'"):
        fight.attack("kira", "mind", using="light")


@pytest.mark.parametrize("typed", ["kir", "2", "guard", "party", "tam", "."])
def test_part_of_a_word_a_number_copies_a_side_and_one_who_has_left_are_nobody(fight, typed):
    fight.remove("tam")
    with pytest.raises(thwack.RosterError, match="There is no creature"):
        fight.creature(typed)


def test_a_whole_name_and_a_side_come_first(fight):
    assert [[event["target_name"] for event in fight.damage(name, 1).events] for name in ("tam", "party")] == [
        ["Tam"],
        ["Kira Voss"],
    ]
    with pytest.raises(thwack.RosterError, match="There is no creature"):
        ROSTER.creature("party")


def test_the_sides_of_a_battle_and_a_newcomer(fight):
    result = ROSTER.simulate(["kira", "guard"], trials=1, rounds=1, seed=1, field="none")
    assert [one.name for one in result.creatures] == ["Kira Voss", "house guard-1", "house guard-2"]
    assert fight.add("mind").title == "Enter Dr. Mind-2"


def test_a_name_in_the_bestiary_comes_first():
    hero = {"side": "party", "ac": 10, "max_hp": 9, "attacks": {"axe": {"damage": 1}}}
    roster = thwack.load({"system": "5e", "creatures": {"Ana Wolf": hero}})
    assert roster.attack("ana", "wolf").target.name == "wolf"
    assert thwack.Fight.start(roster, ":memory:").add("wolf").title == "Enter wolf"


def test_a_feature_that_is_named_for_a_lone_attack():
    assert ROSTER.attack("kira", "mind", using="blaster", hit=True, features=["kira.lucky"]).damage == 8
