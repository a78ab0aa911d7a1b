"""Two fights that differ only in what is secret must look the same to players."""

import json
from contextlib import suppress
from random import Random

import pytest
from starters import SYSTEMS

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


@pytest.mark.parametrize(
    ("system", "foe", "dying", "dead"),
    [
        ("elemental", "bandit", {"hp": -1}, {"hp": -1, "conditions": ["dead"]}),
        ("d6", "trooper", {"status": "mortally_wounded"}, {"status": "dead"}),
    ],
)
def test_the_turn_does_not_show_whether_a_fallen_foe_is_dead(start, system, foe, dying, dead):
    def play(state):
        fight = start(system)
        fight.edit(foe, state, seed=1)
        return [(fight.next(seed=turn), seen(fight))[1] for turn in range(12)]

    assert play(dying) == play(dead)


def test_a_shared_amount_reads_as_if_it_were_not_shared(start):
    shared, apart = start("sagas"), start("sagas")
    shared.damage(["trooper", "knight"], "2d6+1", dice={"damage": [3, 4]})
    apart.damage("knight", 8)
    assert seen(shared) == seen(apart)
    shared.damage(["trooper", "knight"], 40)
    apart.damage("knight", 40)
    apart.edit("trooper", {"hp": -50})
    assert seen(shared) == seen(apart)
    assert "trooper is out" in seen(shared)


def test_the_players_log_is_paged_by_its_own_numbers(start):
    fight = start("rise")
    for _ in range(3):
        fight.edit("ogre", {"hardness+": 1})
        fight.damage("wizard", 1)
    fight.damage(["ogre", "wolf", "wizard"], 100)
    whole = fight.log(players=True)["entries"]
    assert [entry["number"] for entry in whole] == list(range(1, 8))
    for before in range(10):
        assert fight.log(players=True, last=2, before=before)["entries"] == whole[: max(before - 1, 0)][-2:]


def test_the_players_log_is_counted_afresh_when_a_creature_is_revealed_or_replaced(start):
    fight = start("rise")
    totals = []
    for step in (
        lambda: fight.damage("ogre", 1),
        lambda: fight.edit("ogre", {"hidden": False}),
        lambda: fight.remove("ogre"),
        lambda: fight.add("wizard", called="ogre"),
        lambda: fight.undo(3),
        lambda: fight.next(),
    ):
        step()
        told = fight.log(players=True)
        assert (told["entries"][0]["kind"], told["entries"][0]["number"]) == ("start", 1)
        totals.append(told["total"])
    assert totals == [1, 3, 4, 3, 1, 2]


def test_players_are_told_how_many_of_their_entries_were_taken_back(start):
    fight = start("rise")
    fight.damage("wizard", 1)
    fight.edit("ogre", {"hardness+": 1})
    fight.damage(["ogre", "wolf", "wizard"], 100)
    fight.edit("ogre", {"hardness+": 1})
    fight.damage("wizard", 1)
    counts = []
    for _ in range(5):
        fight.undo()
        view = fight.show(players=True)
        counts.append((view["revision"], view["undone"]))
    assert counts == [(5, 1), (5, 1), (2, 4), (2, 4), (1, 5)]


def noticed(fight):
    """What people at the table know without any tracker: the party's state, and how the foes look."""
    cards = fight.show()["cards"]
    return [
        (name, bool(one.out), one.obvious()) if cards[name]["hidden"] else one.state() | {"segments_left": None}
        for name, one in fight.roster().creatures.items()
    ]


def secret_action(chance, fight, foes):
    foe = fight.creature(chance.choice(foes))
    numbers = [name for name, value in foe.to_dict().items() if type(value) is int]
    nudge = {chance.choice([*numbers, "initiative"]) + chance.choice("+-"): 1}
    return chance.choice(
        [
            lambda: fight.edit(foe.name, nudge, seed=1),
            lambda: fight.damage(foe.name, chance.randint(0, 2), seed=1),
            lambda: fight.heal(foe.name, chance.randint(0, 2), seed=1),
            lambda: fight.initiative({foe.name + "+": 1}),
        ]
    )


def open_action(chance, party, foes):
    """An action to take in both fights. It returns whatever the table is told of it."""
    seed, amount = chance.randrange(1000), chance.randint(1, 25)
    ally, foe = chance.choice(party), chance.choice(foes)
    attacker, target = chance.choice([(ally, foe), (foe, ally)])

    def attack(fight):
        using = next(iter(fight.creature(attacker).attacks), None)
        events = fight.attack(attacker, target, using=using, seed=seed).events
        return [(one["hit"], one["critical"], target == ally and (one["damage"], one["effects"])) for one in events]

    return chance.choice(
        [
            attack,
            attack,
            lambda fight: fight.next(seed=seed).kind,
            lambda fight: fight.next(seed=seed).kind,
            lambda fight: fight.damage([ally, foe], amount, seed=seed).kind,
            lambda fight: fight.heal([ally, foe], amount, seed=seed).kind,
        ]
    )


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("system", SYSTEMS)
def test_fights_that_look_alike_at_the_table_send_players_the_same_bytes(start, system, seed):
    """One fight also gets secret actions. A step that the table could tell apart is taken back in both."""
    chance, fights = Random(seed), [start(system, path=":memory:") for _ in range(2)]
    cards = fights[0].show()["cards"]
    foes, party = ([name for name in cards if cards[name]["hidden"] is hidden] for hidden in (True, False))
    compared = 0
    for _ in range(30):
        done, told = [fight.log(last=0)["total"] for fight in fights], []
        with suppress(thwack.ThwackError):
            secret_action(chance, fights[1], foes)()
        alike, action = noticed(fights[0]) == noticed(fights[1]), open_action(chance, party, foes)
        with suppress(thwack.ThwackError):
            told = [(action(fight), noticed(fight)) for fight in fights]
        if alike and told and told[0] == told[1]:
            assert seen(fights[0]) == seen(fights[1])
            compared += 1
            continue
        for fight, total in zip(fights, done, strict=True):
            if steps := fight.log(last=0)["total"] - total:
                fight.undo(steps)
    assert compared >= 8
    assert fights[0].log() != fights[1].log()
