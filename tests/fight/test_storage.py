"""A fight's file under bad input, other processes, kills and a full disk."""

import json
import os
import pickle
import signal
import sqlite3
import stat
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path, PureWindowsPath

import pytest

from thwack import RosterError
from thwack.fight import Fight, FightError, StaleError, current_fight, list_fights, store
from thwack.fight.store import FORMAT
from thwack.fight.stored_records import pack, unpack
from thwack.systems import BUILT_IN, find_system

GIANT = {"system": "rise", "creatures": {"giant": {"max_hp": 1_000_000}}}
posix_only = pytest.mark.skipif(os.name != "posix", reason="needs signals, resource limits or POSIX files")


def python(code, *args):
    command = [sys.executable, "-c", f"import sys; from thwack.fight import *\n{code}", *map(str, args)]
    return subprocess.Popen(command, stdout=subprocess.PIPE, text=True)


def sql(path, statement):
    with closing(sqlite3.connect(path, isolation_level=None)) as database:
        return database.execute(statement).fetchall()


def lost(fight):
    return 1_000_000 - fight.creature("giant").hp


def test_a_fight_does_not_depend_on_its_roster():
    roster = Path("a.toml")
    roster.write_text('system = "rise"\nhouse.multiply = "dice"\ncreatures.imp.max_hp = 9')
    Fight.start(roster)
    roster.unlink()
    Fight().add("imp")
    assert Fight().show()["creatures"]["imp-2"]["hp"] == 9
    assert Fight().roster().house.multiply == "dice"


def test_a_number_that_rules_took_out_of_range_still_opens():
    fight = Fight.start(GIANT)
    for _ in range(3):
        fight.damage("giant", 1_000_000)
    assert Fight().creature("giant").hp == -2_000_000
    fight.edit("giant", {"side": "party"})
    assert fight.show(players=True)["creatures"]["giant"]["hp"] == -2_000_000


def test_starting_never_overwrites():
    first, second = Fight.start(GIANT), Fight.start(GIANT)
    assert (first.name, second.name) == ("rise", "rise-2")
    assert current_fight() == second.path
    assert set(list_fights()) == {first.path, second.path}
    first.damage("giant", 3)
    with pytest.raises(FightError, match="never overwrites"):
        Fight.start(GIANT, first.path)
    assert lost(first) == 3


def test_a_fight_in_a_file_of_its_own_does_not_become_current():
    Path("odd ?#%name").touch()
    assert Fight.start(GIANT, "odd ?#%name").round == 1
    assert current_fight() is None


@pytest.mark.parametrize("content", [b"x", b'system = "rise"\n' * 100, b"SQLite format 3\0" + bytes(5000), None])
def test_a_file_that_is_not_a_fight_is_refused_and_left_alone(content):
    path = Path("other")
    sql(path, "CREATE TABLE recipes (name)") if content is None else path.write_bytes(content)
    before = path.read_bytes()
    with pytest.raises(FightError, match="not a fight"):
        Fight(path)
    with pytest.raises(FightError, match="never overwrites"):
        Fight.start(GIANT, path)
    assert path.read_bytes() == before
    assert list(Path().iterdir()) == [path]


def test_a_missing_file_is_not_made_by_opening_or_by_a_refused_start():
    with pytest.raises(FightError, match="no fight at"):
        Fight("gone.fight")
    with pytest.raises(RosterError, match="Did you mean 'giant'"):
        Fight.start(GIANT, "gone.fight", creatures=["gaint"])
    assert list(Path().iterdir()) == []


@pytest.mark.parametrize("name", ["Con", "nul", "AUX.", " prn", "com1", "LPT9", "COM²"])
def test_a_fight_is_never_given_a_name_that_windows_reserves(name):
    assert Fight.start(GIANT, name=name).name == f"{name.strip(' .')}-fight"
    assert Fight.start(GIANT, name="Conan").name == "Conan"


@posix_only
@pytest.mark.parametrize("path", [r"\\nas\games\a b.fight", r"\\?\UNC\nas\games\a.fight", r"C:\Zoë\#1 100%.fight"])
def test_sqlite_is_given_a_windows_path_unchanged(path):
    # Here the whole path is one file's name, which shows what SQLite took it to be.
    Fight.start(GIANT, path)
    with closing(sqlite3.connect(store._address(PureWindowsPath(path), "rw"), uri=True)) as database:
        assert database.execute("SELECT system FROM fight").fetchall() == [("rise",)]


def test_a_fight_starts_on_a_macs_fat_drive(monkeypatch):
    connect, opened = sqlite3.connect, []

    def connect_and_write_a_byte(*arguments, **options):
        database = connect(*arguments, **options)
        if arguments[0] == ":memory:":
            return database
        opened.append(path := Path(database.execute("PRAGMA database_list").fetchone()[2]))
        assert len(set(opened)) <= 2, "It is making file after file."
        if not path.stat().st_size:
            path.write_bytes(b"S")
            assert path not in list_fights()
        return database

    monkeypatch.setattr(sqlite3, "connect", connect_and_write_a_byte)
    assert Fight.start(GIANT).name == "rise"
    assert Fight.start(GIANT, "own.fight").round == 1


@posix_only
def test_fights_are_for_their_owner_alone(monkeypatch):
    def modes(*paths):
        return [stat.S_IMODE(Path(path).stat().st_mode) for path in paths]

    fights = Fight.start(GIANT).path, Fight.start(GIANT, "own.fight").path
    assert modes("data", "data/current", *fights) == [0o700, 0o600, 0o600, 0o600]
    Path("data").chmod(0o755)
    Fight.start(GIANT)
    assert modes("data") == [0o755]  # The user chose this folder.
    monkeypatch.setattr("platformdirs.user_data_path", lambda *names, **options: Path("data").absolute())
    monkeypatch.delenv("THWACK_DATA_DIR")
    Fight.start(GIANT)
    assert modes("data") == [0o700]


def test_a_newer_format_is_refused_and_left_alone():
    fight = Fight.start(GIANT)
    sql(fight.path, f"PRAGMA user_version = {FORMAT + 1}")
    before = fight.path.read_bytes()
    with pytest.raises(FightError, match="Upgrade Thwack"):
        fight.damage("giant", 1)
    assert fight.path.read_bytes() == before


def test_a_truncated_fight_is_reported_as_damaged():
    fight = Fight.start(GIANT)
    os.truncate(fight.path, 5000)
    with pytest.raises(FightError, match="damaged"):
        Fight().show()


def test_an_action_for_an_old_revision_is_refused():
    fight = Fight.start(GIANT)
    seen = fight.revision
    fight.damage("giant", 1, revision=seen)
    fight.undo(revision=seen + 1)
    for action in (lambda: fight.damage("giant", 1, revision=seen), lambda: fight.redo(revision=seen + 1)):
        with pytest.raises(StaleError):
            action()
    assert (lost(fight), fight.revision) == (0, seen + 2)


def test_threads_share_a_fight():
    fight = Fight.start(GIANT)
    with ThreadPoolExecutor(4) as threads:
        numbers = list(threads.map(lambda amount: fight.damage("giant", amount).number, range(1, 41)))
    assert sorted(numbers) == list(range(2, 42))
    assert lost(pickle.loads(pickle.dumps(fight))) == sum(range(1, 41))


def test_parallel_processes_all_land():
    fight = Fight.start(GIANT)
    code = "for _ in range(25): Fight().damage('giant', int(sys.argv[1]))"
    writers = [python(code, amount) for amount in (1, 10, 100, 1000)]
    assert [(writer.communicate(), writer.returncode)[1] for writer in writers] == [0] * 4
    assert (lost(fight), fight.log(last=0)["total"]) == (25 * 1111, 101)


def test_parallel_starts_each_get_a_fight_of_their_own():
    starters = [python(f"for _ in range(5): print(Fight.start({GIANT}).name)") for _ in range(3)]
    names = [name for starter in starters for name in starter.communicate()[0].split()]
    assert len(set(names)) == len(list_fights()) == 15


@posix_only
def test_a_process_killed_at_any_moment_leaves_whole_actions():
    fight = Fight.start(GIANT)
    for delay in (0, 0.003, 0.007, 0.013, 0.02):
        writer = python("while True: print(Fight().damage('giant', 1).number, flush=True)")
        first = writer.stdout.readline()
        time.sleep(delay)
        writer.kill()
        acknowledged = int((first + writer.communicate()[0]).split()[-1])
        assert lost(fight) + 1 == fight.log(last=0)["total"] >= acknowledged


@posix_only
def test_a_process_killed_with_the_file_half_written_leaves_the_fight_as_it_was():
    fight = Fight.start(GIANT)
    before, size = fight.show(), fight.path.stat().st_size
    # The kernel kills the process at the write that takes the file past this size.
    writer = python(
        "import resource, signal\n"
        "signal.signal(signal.SIGXFSZ, signal.SIG_DFL)\n"
        "resource.setrlimit(resource.RLIMIT_CORE, (0, 0))\n"
        f"resource.setrlimit(resource.RLIMIT_FSIZE, ({size + 20_000},) * 2)\n"
        "Fight().add('giant', 200)"
    )
    writer.communicate()
    assert writer.returncode == -signal.SIGXFSZ
    assert fight.path.stat().st_size > size
    assert fight.show() == before
    assert sql(fight.path, "PRAGMA integrity_check") == [("ok",)]


@posix_only
@pytest.mark.parametrize("room", [-30_000, 20_000])
def test_a_full_disk_refuses_the_action_and_keeps_the_fight(room):
    fight = Fight.start(GIANT)
    before = fight.show()
    writer = python(
        "import resource\n"
        f"resource.setrlimit(resource.RLIMIT_FSIZE, ({max(fight.path.stat().st_size + room, 0)},) * 2)\n"
        "try: Fight().add('giant', 200)\n"
        "except FightError as error: print(error)"
    )
    assert "Nothing was changed" in writer.communicate()[0]
    assert fight.show() == before
    assert fight.damage("giant", 1).number == 2


@pytest.mark.parametrize("name", BUILT_IN)
def test_every_feature_and_effect_of_a_game_is_stored_as_it_is(name):
    system = find_system(name)
    for effect in (*system.effects_by_name.values(), *map(system.feature_named, system.features_as_written)):
        assert unpack(system.effect, json.loads(json.dumps(pack(effect))), name=effect.name) == effect
