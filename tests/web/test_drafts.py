"""The store of rosters made in the browser, and the check of one."""

import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from thwack.errors import LimitError, RosterError, StaleError
from thwack.fight.folder import writable_folder
from thwack.systems import find_system
from thwack.web import drafts, limits
from thwack.web.routes.systems import starter
from thwack.web.work.editor import check_roster
from thwack.web.work.mistakes import RosterCheck

RELEASED = Path(__file__).with_name("stored") / "rosters-format-0.sqlite"
BANDITS = {
    "system": "sagas",
    "house": {"stun_steps": "usual"},
    "creatures": {
        "chief": {"max_hp": "plenty", "attacks": {"axe": {"damage": "2d8+3"}}},
        "ana": {"side": "party", "max_hp": 30},
    },
}


@pytest.fixture
def released():
    return shutil.copy(RELEASED, writable_folder() / "rosters.sqlite")


def edit(key, name, number, *, page="a", continues=False):
    now = drafts.read_draft(key)
    return drafts.save_draft(key, name, now["roster"], now["revision"], drafts.Edit(page, number, name, continues))


def step(key, *, back):
    return drafts.step_draft(key, "undo" if back else "redo", drafts.read_draft(key)["revision"])


def test_the_first_releases_rosters_open_whole_and_gain_undo(released):
    assert [(one["id"], one["system"]) for one in drafts.list_drafts()] == [("empty", "d6"), ("bandits", "sagas")]
    assert "undo" not in drafts.read_draft("bandits")
    edit("bandits", "Robbers", 1)
    back = step("bandits", back=True)
    assert (back["name"], back["roster"], back["redo"]) == ("Bandits «Ærø»", BANDITS, "Robbers")


def test_the_second_releases_rosters_open_with_their_undo_and_gain_a_past():
    shutil.copy(RELEASED.with_name("rosters-format-1.sqlite"), writable_folder() / "rosters.sqlite")
    back = step("camp", back=True)
    assert (back["name"], back["roster"]["creatures"], back["past"]) == ("Camp", {"ana": {"max_hp": 30}}, {})
    past = {"renamed": [{"part": "creatures", "from": "bo", "to": "ana"}]}
    drafts.save_draft("camp", "Camp", back["roster"], back["revision"], drafts.Edit("b", 1, "Rename"), past)
    assert step("camp", back=True)["past"] == past


def test_a_migration_that_fails_half_way_leaves_the_file_as_it_was(released, monkeypatch):
    with monkeypatch.context() as broken:
        broken.setattr(drafts, "_MIGRATIONS", [[*drafts._MIGRATIONS[0], "NOT SQL"]])
        with pytest.raises(RosterError):
            drafts.list_drafts()
    assert released.read_bytes() == RELEASED.read_bytes()
    assert drafts.read_draft("bandits")["roster"] == BANDITS


def test_a_newer_file_is_refused(released):
    with closing(sqlite3.connect(released)) as database:
        database.execute("PRAGMA user_version = 99")
    with pytest.raises(RosterError, match="newer Thwack"):
        drafts.list_drafts()


@settings(derandomize=True, max_examples=200, deadline=None)
@given(st.text("ab", max_size=8), st.text("ab", max_size=8))
def test_a_splice_goes_both_ways(old, new):
    splice = drafts.Splice.between(old, new)
    assert (splice.done(old), splice.undone(new)) == (new, old)


def test_typing_on_is_one_step_unless_another_page_or_an_undo_came_between():
    drafts.save_draft("k", "0", BANDITS, 0, None)
    edit("k", "1", 1)
    edit("k", "12", 2, continues=True)
    edit("k", "other", 1, page="b")
    edit("k", "123", 3, continues=True)
    edit("k", "undone", 4)
    step("k", back=True)
    assert edit("k", "1234", 5, continues=True)["heard"] == {"a": 5, "b": 1}
    assert [step("k", back=True)["name"] for _ in range(4)] == ["123", "other", "12", "0"]
    with pytest.raises(RosterError, match="nothing to undo"):
        step("k", back=True)


def test_a_repeated_request_does_no_harm():
    drafts.save_draft("k", "0", BANDITS, 0, None)
    edit("k", "1", 1)
    seen = edit("k", "2", 2)["revision"]
    assert drafts.save_draft("k", "0", BANDITS, 0, None)["name"] == "2"
    drafts.step_draft("k", "undo", seen)
    with pytest.raises(StaleError):
        drafts.step_draft("k", "undo", seen)
    with pytest.raises(StaleError, match="not in the bin"):
        drafts.erase_draft("k")
    assert drafts.read_draft("k")["name"] == "1"


def test_the_bin_keeps_history_and_takes_no_room_from_the_limit(monkeypatch):
    monkeypatch.setattr(limits, "MOST_SAVED_ROSTERS", 1)
    drafts.save_draft("k", "0", BANDITS, 0, None)
    edit("k", "1", 1)
    drafts.bin_draft("k")
    drafts.save_draft("other", "0", BANDITS, 0, None)
    with pytest.raises(LimitError):
        drafts.restore_draft("k")
    drafts.bin_draft("other")
    assert drafts.restore_draft("k")["undo"] == "1"


def paths(roster):
    return [".".join(problem["path"]) for problem in check_roster(roster, None)["problems"]]


def test_a_mistake_is_not_blamed_on_the_fields_that_refer_to_it():
    ana = {
        "counters": "slots=many",
        "attacks": {"bolt": {"damage": "1d6", "spends": "slots"}},
        "actions": {"mend": {"heal": "lots"}},
        "tactics": ["mend", "bolt"],
    }
    creatures = {"ana": ana, "bo": {"like": "ana", "tactics": "flee"}, "cy": {"like": "nobody", "tactics": "bolt"}}
    assert paths({"system": "sagas", "creatures": creatures, "effects": {"slow": {"add": {"pace": 1}}}}) == [
        "creatures.ana.counters.slots",
        "creatures.ana.actions.mend.heal",
        "effects.slow.add.pace",
        "creatures.cy.like",
        "creatures.bo.tactics",
    ]


@pytest.mark.parametrize("system", ["5e", "d6", "elemental", "hero", "rise", "sagas"])
def test_a_starter_has_no_mistakes_or_blanks(system):
    assert check_roster(starter(find_system(system)), None) == {"problems": [], "blanks": [], "inherited": {}}


def test_hit_points_that_will_be_rolled_are_no_blank():
    creatures = {"rolled": {"defense": "2d6", "hit_point_formula": "3d6"}, "blank": {"defense": "2d6"}}
    assert check_roster({"system": "elemental", "creatures": creatures}, None)["blanks"] == [
        ("creatures", "blank", "max_hp")
    ]


@pytest.mark.parametrize(
    ("system", "damage"), [("sagas", "3d8 energy"), ("elemental", "2d6 burning"), ("rise", "1d6 damage + half power")]
)
def test_the_editor_takes_a_damage_as_a_file_may_write_it(system, damage):
    def read(damage):
        return RosterCheck({"system": system, "creatures": {"ana": {"attacks": {"zap": {"damage": damage}}}}})

    check = read(damage)
    assert check.loaded() and not check.mistakes
    assert check.tidy["creatures"]["ana"]["attacks"]["zap"] == {"damage": damage}
    assert [one.path for one in read("3d8 +").mistakes] == [("creatures", "ana", "attacks", "zap", "damage")]
