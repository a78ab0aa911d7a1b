"""The simulator and the tracker play one turn: a replayed fight is `auto` with the same dice."""

from collections import deque
from random import Random
from unittest import mock

import pytest
from random_battles import RandomRoster
from starters import starter

import thwack
from thwack.engine.play.roller import Roller
from thwack.fight import Fight
from thwack.fight.dice import KeepingRoller
from thwack.simulation.compiled import kept
from thwack.simulation.copies import original_name
from thwack.simulation.luck import StreamRoller
from thwack.systems import BUILT_IN


def check_auto_agrees(roster, **options):
    simulation = thwack.simulate(roster, field="none", trials=2, seed=1, **options)
    for number in (1, 2):
        rolls, own_roll = deque(), StreamRoller.roll

        def noted(roller, name, roll, rolls=rolls, own_roll=own_roll):
            rolled = own_roll(roller, name, roll)
            rolls += [rolled] * (name != "initiative")
            return rolled

        def the_same(roller, name, roll, rolls=rolls):
            if roller._waits_for:  # It only looks to see whether a roll would come.
                return Roller.roll(roller, name, roll)
            assert (name, str(roll)) == (rolls[0].name, str(rolls[0].roll))
            return rolls.popleft()._replace(roll=roll)

        with mock.patch.object(StreamRoller, "roll", noted):
            replay = simulation.replay(number)
        if replay.winner is None:
            continue
        with mock.patch.object(KeepingRoller, "roll", the_same):
            fight = Fight.start(roster, ":memory:", initiative={name: -at for at, name in enumerate(replay.order)})
            while not fight.show()["over"]:
                last = fight.auto(everyone=True)
        # A battle stops with the last blow, before the effects that it undoes have ended.
        for name, state in replay.to_dict()["creatures"].items():
            assert fight.creature(name).state() | {"effects": None} == state | {"effects": None}
        # If the last blow falls as a turn ends, the tracker has started the next.
        blow = [event for event in last.events if fight.creature(event["target_name"]).out][-1]
        assert (blow.get("part", {"round": last.round})["round"], fight.show()["winner"], rolls) == (
            replay.rounds,
            replay.winner,
            deque(),
        )


@pytest.mark.parametrize("system", BUILT_IN)
def test_a_replayed_fight_is_the_same_as_auto_with_its_dice(system):
    table = starter(system).to_dict(defaults=False)
    for found in thwack.simulate(table, field="none", trials=2, seed=1).creatures:
        table["creatures"][found.name if found.name in table["creatures"] else original_name(found.name)] |= {
            "tactics": found.tactics,
            "targeting": found.targeting,
        }
    check_auto_agrees(thwack.load(table))


@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize("system", BUILT_IN)
def test_so_is_one_of_a_random_roster(system, seed):
    table = RandomRoster(system, chance := Random(seed)).load(party=1, foes=1, others=seed % 2).to_dict(defaults=False)
    for creature in table["creatures"].values():  # A simulation would search for a better one than `auto` takes.
        creature["targeting"] = chance.choice(["focus", "weakest", "random"])
    check_auto_agrees(thwack.load(table), rounds=30)


def test_chances_go_on_from_the_stored_turn(squad_fight, run):
    sure = {"hp": 1, "attacks": {"jab": {"damage": 5, "bonus": 30}}, "actions": {}, "tactics": ["jab"]}
    fight = squad_fight({"creatures": ["ana", "lurker"]}, ana=sure, lurker=sure)
    revision = fight.revision
    assert [side.win for side in fight.chances(trials=20).sides] == [1, 0]
    assert "party" in run("chances", "--trials", 20) and fight.revision == revision
    fight.attack("ana", "lurker", to_hit=1)
    assert [side.win for side in fight.chances(trials=20).sides] == [0, 1]
    fight.next()
    fight.initiative({"lurker": 99})
    assert [side.win for side in fight.chances(trials=20).sides] == [0, 1]


def test_chances_compile_a_fight_once_however_it_goes(monkeypatch):
    compiled, new_program = [], kept._new_program
    monkeypatch.setattr(kept, "_new_program", lambda *given: compiled.append(1) or new_program(*given))
    fight = Fight.start(starter("sagas"), ":memory:", seed=1)
    fight.chances(trials=20)
    compiled.clear()
    for turn in range(3):
        fight.auto(seed=turn)
        fight.chances(trials=20)
    assert not compiled


def test_chances_count_the_rest_of_a_multiattack(squad_fight):
    jabs = {"attacks": {"jab": {"damage": 5, "bonus": 30}}, "actions": {"jabs": {"does": ["jab"] * 3}}}
    sure = jabs | {"tactics": ["jabs"]}
    for hp, wins in ((10, [1, 0]), (11, [0, 1])):
        fight = squad_fight({"creatures": ["ana", "lurker"]}, ana=sure | {"hp": 1}, lurker=sure | {"hp": hp})
        fight.attack("ana", "lurker", using="jab", to_hit=1)
        simulation = fight.chances(trials=20)
        assert [side.win for side in simulation.sides] == wins
        assert (simulation.replay().winner == "party") == wins[0]


def test_scenery_that_stands_keeps_no_fight_going(squad_fight):
    fight = squad_fight(lurker={"scenery": True})
    fight.damage("rat", 99)
    assert (fight.show()["over"], fight.show()["winner"]) == (True, "party")
