"""Two fights that differ only in what is secret must look the same to players."""

import json

import pytest

import thwack
from thwack.fight import Fight


def seen(fight):
    return json.dumps([fight.show(players=True), fight.log(players=True)], ensure_ascii=False)


def test_the_dying_countdown_leaves_no_trace(start):
    def play(segments, edited):
        fight = start("elemental", creatures=["monk", "chief"])
        fight.edit("chief", {"hidden": False})
        fight.edit("monk", {"hp": 1}, dice={"segments": segments})
        fight.damage("monk", 2, totals={"segments": sum(segments)})
        fight.heal("monk", 2)
        fight.attack("chief", "monk", dice={"attack": [6] * 9, "segments": segments}, seed=1)
        fight.next(seed=1)
        fight.edit("monk", {"segments_left": edited})
        fight.add("monk", set={"hp": -5, "segments_left": edited})
        return fight

    short, long = play([2, 2], 5), play([6, 5], 9)
    assert short.log() != long.log()
    assert seen(short) == seen(long)
    assert "segment" not in seen(short)
    assert short.show(players=True)["creatures"]["monk"]["conditions"] == ["bleeding", "bloodied", "dying"]


def test_a_foes_numbers_leave_no_trace(roster_of):
    def play(**numbers):
        table = thwack.load(roster_of("sagas")).to_dict()
        trooper = table["creatures"]["trooper"]
        trooper |= numbers
        trooper["attacks"]["rifle"] |= {"bonus": numbers["defense"], "damage": f"{numbers['endurance']}d8"}
        fight = Fight.start(table, creatures=["knight", "trooper"], initiative={"knight": 99}, seed=1)
        fight.attack("knight", "trooper", dice={"attack": [15], "damage": [4, 7]}, set={"target.defense": 5}, seed=1)
        fight.attack("trooper", "knight", dice={"attack": [1]})
        fight.damage("trooper", numbers["endurance"], steps=1)
        fight.edit("trooper", {"threshold": numbers["defense"]})
        fight.initiative({"trooper": numbers["defense"]})
        fight.add("trooper", set={"shield": numbers["defense"]}, seed=1)
        fight.remove("trooper")
        return fight

    weak = play(max_hp=38, hp=38, defense=11, endurance=1, resistance={}, initiative="1d4")
    strong = play(max_hp=90, hp=77, defense=19, endurance=3, resistance={"all": 4}, initiative="2d4")
    assert seen(weak) == seen(strong)
    assert "Hit on trooper" in seen(weak)


def test_bloodied_is_always_visible(start):
    fight = start("elemental")
    fight.damage("bandit", 25)
    assert fight.show(players=True)["creatures"]["bandit"] == {"conditions": ["bloodied"], "out": False}
    assert fight.log(players=True, last=1)["entries"][0]["events"][0]["headline"] == "bandit is bloodied"


def test_hiding_and_revealing_apply_to_the_whole_log(start):
    fight = start("rise")
    fight.damage("ogre", 7)
    fight.damage("wizard", 7)
    assert ("52 → 45" in seen(fight), "22 → 15" in seen(fight)) == (False, True)
    fight.edit("ogre", {"hidden": False})
    fight.edit("wizard", {"hidden": True})
    fight.remove("wizard")
    assert ("52 → 45" in seen(fight), "22 → 15" in seen(fight)) == (True, False)


def test_a_newcomer_does_not_reveal_an_earlier_creature_of_its_name(start):
    fight = start("rise")
    fight.damage("ogre", 7)
    fight.remove("ogre")
    fight.add("wizard", called="ogre")
    assert "52" not in seen(fight)


@pytest.mark.parametrize(
    ("sides", "players", "visible"),
    [({}, None, []), ({"PCs": "a", "foes": "b"}, None, ["a"]), ({"red": "a", "blue": "b"}, "Blue", ["b"])],
)
def test_only_the_players_side_is_visible(sides, players, visible):
    roster = {"system": "rise", "creatures": {"a": {"max_hp": 5}, "b": {"max_hp": 6}}}
    creatures = Fight.start(roster, sides=sides, players=players).show(players=True)["creatures"]
    assert [name for name, state in creatures.items() if "hp" in state] == visible


def test_dice_that_a_hidden_creature_shares_are_not_shown(start):
    def play(faces):
        fight = start("sagas")
        fight.damage(["knight", "trooper"], "2d6+1", dice={"damage": faces})
        fight.attack("smuggler", ["knight", "trooper"], using="vibroknife", dice={"attack": [18], "damage": faces})
        return fight

    assert seen(play([3, 4])) == seen(play([4, 3]))
