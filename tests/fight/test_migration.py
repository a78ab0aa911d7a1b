"""Fights of format 1. `test_transcripts` undoes and redoes one of each system."""

import shutil
from contextlib import closing
from sqlite3 import connect

import pytest
from fight.test_storage import posix_only, python, sql
from fight.transcripts import STORED

from thwack import ThwackError
from thwack.fight import Fight


@pytest.fixture
def old(tmp_path):
    return lambda system: Fight(shutil.copy(STORED / f"{system}-format-1.fight", tmp_path))


def test_the_file_changes_only_with_a_command_that_succeeds(old):
    fight = old("sagas")
    before, shown = fight.path.read_bytes(), fight.show()
    fight.log(players=True)
    with pytest.raises(ThwackError):
        fight.damage("nobody", 1)
    assert fight.path.read_bytes() == before
    fight.undo(revision=shown["revision"])
    fight.redo()
    assert sql(fight.path, "PRAGMA user_version") == [(3,)]
    assert fight.show() == shown | {"revision": shown["revision"] + 2}


def test_what_was_undone_in_format_1_can_be_redone(old):
    fight = old("sagas")
    shown = fight.show()
    sql(fight.path, "REPLACE INTO slots SELECT key, old FROM changes WHERE number > 3 ORDER BY number DESC")
    sql(fight.path, "UPDATE fight SET done = 3")
    assert (fight.turn, fight.snapshot().had_turn) == ("smuggler", ("knight",))
    fight.initiative({"knight": 1})
    assert [(fight.next(seed=1), fight.turn)[1] for _ in range(3)] == ["trooper-1", "trooper-2", "smuggler"]

    fight = old("sagas")
    sql(fight.path, "REPLACE INTO slots SELECT key, old FROM changes WHERE number > 3 ORDER BY number DESC")
    sql(fight.path, "UPDATE fight SET done = 3")
    fight.redo(fight.show()["redoable"])
    assert fight.show() | {"revision": 0} == shown | {"revision": 0}


def test_its_creatures_are_not_characters_and_a_negative_score_stays_fixed(old):
    fight = old("sagas")
    with closing(connect(fight.path, isolation_level=None)) as database:
        for table, column in (("slots", "value"), ("changes", "new")):
            change = f"json_set({column}, '$.fields.initiative', '-1')"
            database.execute(f"UPDATE {table} SET {column} = {change} WHERE key LIKE '%:knight'")
    fight.add("knight")
    fight.initiative(seed=1)
    for name in ("knight", "knight-2"):
        assert (fight.creature(name).is_character, fight.show()["cards"][name]["initiative"]) == (False, -1)


def test_an_attack_made_in_format_1_takes_an_afterthought(old):
    fight = old("elemental")
    entries = fight.log()["entries"]
    thought = next(entry for entry in entries if entry["kind"] == "afterthought")
    fight.undo(len(entries) - thought["number"] + 1)
    assert [event["rolls"] for event in fight.afterthought("nonlethal").events] == [
        event["rolls"] for event in thought["events"]
    ]


@posix_only
def test_a_crash_while_migrating_leaves_the_old_fight_whole(old):
    fight = old("sagas")
    shown = fight.show()
    writer = python(
        "import os; from thwack.fight.store import Store\n"
        "def rewrite(store, history, whole=Store.rewrite):\n"
        "    store._run('PRAGMA cache_size = 1'); whole(store, history); os._exit(9)\n"
        "Store.rewrite = rewrite; Fight(sys.argv[1]).next()",
        fight.path,
    )
    writer.communicate()
    assert writer.returncode == 9
    assert fight.show() == shown
    assert sql(fight.path, "PRAGMA user_version") == [(1,)]


def test_an_attack_made_in_format_2_is_played_again_with_what_was_set_for_it(tmp_path):
    """Its last entry is `attack ana ogre --with twice --set damage=6 --set target.ac=5 --dice attack=7,7`."""
    fight = Fight(shutil.copy(STORED / "changed" / "5e-format-2.fight", tmp_path))
    assert fight.creature("ogre").is_dead
    assert fight.afterthought("knock_out").events[0]["rolls"] == {"attack": [7, 7]}
    ogre = fight.creature("ogre")
    assert (ogre.hp, ogre.is_dead, ogre.ac) == (1, False, 20)
