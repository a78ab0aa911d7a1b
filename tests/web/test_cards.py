"""What a page shows on a creature's card."""

import pytest

import thwack
from thwack.fight import Fight
from thwack.systems import find_system
from thwack.web.cards import details, offers, own_card
from thwack.web.views import PlayersTable


@pytest.mark.parametrize(
    ("system", "fields", "shown"),
    [
        ("sagas", {"defense": 20, "threshold": 15, "condition": 2}, [18, 15]),
        ("hero", {"dcv": 7, "effects": ["prone"]}, [4]),
        ("5e", {"ac": 12, "modifiers": {"dex": 2}, "magic_armor": 13, "cover": 2}, [17]),
        ("rise", {"defenses": {"armor": 9, "mental": 5}, "side": "party", "vital_rolls": [9]}, [9, 3]),
    ],
)
def test_a_card_gives_each_defence_as_an_attack_now_meets_it(system, fields, shown):
    roster = thwack.load({"system": system, "creatures": {"ana": fields}})
    assert list(details(roster.system, roster.house, roster.creature("ana"), (), [])["defenses"].values()) == shown


def table_of(tmp_path, roster, first):
    fight = Fight.start(roster, tmp_path / f"{first}.fight", initiative={first: 99}, seed=1)
    return fight, PlayersTable(fight)


@pytest.mark.parametrize("system", ["5e", "d6", "elemental", "hero", "rise", "sagas"])
def test_every_option_that_a_phone_is_shown_is_within_its_means_and_can_be_played(tmp_path, system):
    roster, seen = thwack.load(find_system(system).starter), set()
    party = [name for name, one in roster.creatures.items() if one.side == "party"]
    for name in party:
        fight, table = table_of(tmp_path, roster, name)
        what_is_left, foe = table.left_to(name), next(one for one in fight.order if one not in party)
        for offer in (one for one in own_card(what_is_left)["offers"] if not one["beyond"]):
            for option, value in ((one["name"], value) for one in offer["choices"] for value in one["values"]):
                assert what_is_left.lacking_for(what_is_left.creature.usable()[offer["name"]], 1, {option: value}) == ""
                fight.do(name, offer["name"], foe, set={option: value}, seed=1)
                fight.undo()
                seen.add(option)
    wanted = {
        "5e": {"advantage", "disadvantage", "knock_out"},
        "d6": {"difficulty", "stun"},
        "elemental": {"advantage", "disadvantage", "nonlethal"},
        "hero": {"effect"},
        "rise": {"hands", "subdual"},
        "sagas": {"special", "grip", "stun"},
    }
    assert seen >= wanted[system]


def test_what_is_not_its_players_to_choose_goes_to_the_game_master(tmp_path):
    what_is_left = table_of(tmp_path, find_system("sagas").starter, "knight")[1].left_to("knight")
    saber = what_is_left.creature.usable()["saber"]
    assert what_is_left.lacking_for(saber, 1, {"special": "heavy", "bonus": 40}) == "It changes bonus=40"


def test_a_paladins_phone_has_no_variants_and_heals_any_amount(tmp_path):
    paladin = {"side": "party", "class": "paladin", "level": 5, "weapons": ["longsword"]}
    roster = {"system": "5e", "creatures": {"ana": paladin, "ogre": {"like": "ogre", "side": "foes"}}}
    fight, table = table_of(tmp_path, roster, "ana")
    shown = {one["name"]: one for one in own_card(table.left_to("ana"))["offers"] if not one["part"]}
    assert set(shown) == {"longsword", "longsword x2", "lay on hands", "cure poison", "dodge"}
    fight.do("ana", "lay on hands", "ana", set={"heal": 22})
    for _ in range(2):
        fight.next()
    [hands] = [one for one in own_card(PlayersTable(fight).left_to("ana"))["offers"] if one["name"] == "lay on hands"]
    assert (hands["pool"], hands["beyond"]) == (3, False)


def test_what_spends_anothers_uses_says_how_many_are_left():
    roster = thwack.load(find_system("5e").starter)
    shown = {one["name"]: one["left"] for one in offers(roster.creature("fighter"), roster.house)}
    assert shown["action surge thrown javelin"] == "action surge: 1 left"


@pytest.mark.parametrize(("effects", "defense"), [([], "7d6+1"), (["ki_blocked"], "6d6+1")])
def test_a_card_counts_a_keystone_while_it_works(effects, defense):
    fight = Fight.start(find_system("elemental").starter, seed=1)
    fight.edit("monk", {"effects": effects})
    assert details(fight.system, fight.roster().house, fight.creature("monk"), (), [])["defenses"] == {
        "defense": defense
    }
