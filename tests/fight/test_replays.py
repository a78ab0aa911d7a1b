"""The simulator and the tracker play one turn: a replayed fight is `auto` with the same dice."""

import pytest
from starters import starter

import thwack
from thwack.fight import Fight
from thwack.simulation.compiled import program
from thwack.simulation.copies import original_name
from thwack.systems import BUILT_IN


def entered(turns):
    """The tracker passes over the fallen, so one `auto` may take the dice of several turns."""
    rolls = {"dice": {}, "totals": {}}
    for turn in turns:
        for kind, by_name in rolls.items():
            for name, numbers in getattr(turn, kind).items():
                by_name.setdefault(name, []).extend(numbers)
    return rolls


def play_as_replayed(roster, replay):
    scores = {name: -place for place, name in enumerate(replay.order)}
    fight, turns = Fight.start(roster, initiative=scores, **entered([replay.opening])), replay.turns
    while turns:
        assert fight.turn == turns[0].actor
        spans = range(1, len(turns) + 1)
        span = next(
            (span for span in spans if not fight.next_roll("auto", everyone=True, **entered(turns[:span]))), len(turns)
        )
        entry = fight.auto(everyone=True, **entered(turns[:span]))
        assert not [note for note in entry.notes if "roll" in note]
        turns = turns[span:]
        while turns and turns[0].actor != fight.turn:
            assert not (turns[0].dice or turns[0].totals)
            turns = turns[1:]
    return fight


@pytest.mark.parametrize("system", BUILT_IN)
def test_a_replayed_fight_is_the_same_as_auto_with_its_dice(system):
    table = starter(system).to_dict(defaults=False)
    for found in thwack.simulate(table, field="none", trials=2, seed=1).creatures:
        table["creatures"][found.name if found.name in table["creatures"] else original_name(found.name)] |= {
            # At the table everyone counts as having moved, which with no field they have only in the first round.
            "tactics": [entry for entry in found.tactics if not entry.startswith("steady aim")],
            "targeting": found.targeting,
        }
    roster = thwack.load(table)
    simulation = thwack.simulate(roster, field="none", trials=2, seed=1)
    for replay in map(simulation.replay, (1, 2)):
        fight = play_as_replayed(roster, replay)
        assert {name: fight.creature(name).state() for name in replay.order} == replay.to_dict()["creatures"]
        assert fight.round == replay.rounds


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
    compiled, new_program = [], program._new_program
    monkeypatch.setattr(program, "_new_program", lambda *given: compiled.append(1) or new_program(*given))
    fight = Fight.start(starter("sagas"), ":memory:", seed=1)
    fight.chances(trials=20)
    compiled.clear()
    for turn in range(3):
        fight.auto(seed=turn)
        fight.chances(trials=20)
    assert not compiled
