"""The same numbers on one core, on several and on a Dask cluster, and stopping cleanly."""

import os
import signal
import socket
import subprocess
import sys
import threading
from functools import cache
from pathlib import Path

import psutil
import pytest
from distributed import Client, LocalCluster
from starters import starter

import thwack
from thwack.lab import duels
from thwack.simulation import totals, workers

EXAMPLES = Path(__file__).parents[2] / "examples"


@pytest.fixture(autouse=True)
def small_jobs(monkeypatch):
    monkeypatch.setattr(totals, "MOST_IN_A_PART", 3000)
    monkeypatch.setattr(duels, "BLOCK", 8)


def answers(**running):
    thwack.load_system(EXAMPLES / "d20.py")
    own, rise, duel = EXAMPLES / "d20.toml", starter("rise"), {"sides": ["fighter", "wolf"], "seed": 1}
    results = (
        rise.simulate(trials=3500, targeting="random", rounds=3, **duel, **running),
        thwack.sweep(rise, vary={"wolf.max_hp": "5..7"}, trials=50, rounds=2, **duel, **running),
        thwack.sweep(starter("sagas"), "knight", "trooper", vary={"bonus": "1..20"}, **running),
        thwack.simulate(own, trials=7000, seed=1, **running),
        thwack.day(own, times=2, rest="short", trials=3500, seed=1, **running),
        thwack.build(own, "wipe<=60%", proposals=1, most=2, trials=300, seed=1, **running),
        thwack.tune(rise, field="wolf.count", within="1..3", goal="wipe<=30%", trials=1200, **duel, **running),
        thwack.compare(rise, vary={"wolf.max_hp": [5, 9]}, trials=100, **duel, **running),
    )
    return [result.to_dict() for result in results]


def duel(**options):
    return starter("rise").simulate(["fighter", "wolf"], **{"seed": 1, "rounds": 3} | options)


@cache
def answers_on_one_core():
    return answers(workers=1)


def test_any_number_of_workers_gives_the_same():
    assert answers(workers=2) == answers_on_one_core()


def test_the_size_of_a_part_changes_nothing(monkeypatch):
    whole = duel(trials=100).to_dict()
    monkeypatch.setattr(totals, "MOST_IN_A_PART", 7)
    assert duel(trials=100, workers=1).to_dict() == whole


@pytest.mark.parametrize("threads", [1, 2])
def test_progress_rises_to_the_total(threads):
    reports = []
    duel(trials=30_000, workers=threads, progress=lambda *report: reports.append(report))
    assert [done for done, _ in reports] == sorted(done for done, _ in reports)
    assert all(done <= total for done, total in reports)
    assert any(0 < done < total for done, total in reports)
    assert reports[-1][0] == reports[-1][1] >= 30_000


@pytest.mark.parametrize("threads", [1, 2])
def test_an_error_from_progress_stops_the_work_on_every_thread(monkeypatch, threads):
    def cancel(done, total):
        if done > 100_000:
            raise ZeroDivisionError

    thwack.load_system(EXAMPLES / "d20.py")  # With a user's system loaded, it must not pass for a slip in a rule.
    monkeypatch.setattr(totals, "MOST_IN_A_PART", 10**9)
    before = set(threading.enumerate())
    with pytest.raises(ZeroDivisionError):
        duel(trials=10**9, workers=threads, progress=cancel)
    for thread in set(threading.enumerate()) - before:
        thread.join(30)
        assert not thread.is_alive()


def test_a_script_needs_no_main_guard_and_starts_no_process(tmp_path):
    script = tmp_path / "script.py"
    script.write_text(
        f"import psutil, thwack\nroster = thwack.load({str(starter('rise').system.starter)!r})\n"
        "print(roster.simulate(['fighter', 'wolf'], trials=12000, workers=2).trials, psutil.Process().children())"
    )
    done = subprocess.run(
        [sys.executable, script], capture_output=True, text=True, timeout=120, env=os.environ | {"PATH": ""}
    )
    assert (done.stdout, done.stderr) == ("12000 []\n", "")


@pytest.mark.skipif(sys.platform == "win32", reason="needs a terminal and process groups")
def test_a_terminal_shows_progress_and_ctrl_c_stops_it():
    screen, terminal = os.openpty()
    command = ["-m", "thwack", "simulate", starter("rise").system.starter, "--trials", "900000000", "--workers", "2"]
    command += ["--side", "fighter", "--side", "wolf"]
    with subprocess.Popen(
        [sys.executable, *command],
        stderr=terminal,
        start_new_session=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.default_int_handler),
    ) as process:
        os.close(terminal)
        first = os.read(screen, 1000)
        os.killpg(process.pid, signal.SIGINT)
        assert process.wait(30) == 130
    rest = os.read(screen, 100_000)
    os.close(screen)
    assert b"% of 900," in first
    assert rest.endswith(b"Stopped.\r\n")
    assert b"Traceback" not in rest


@pytest.fixture(scope="module")
def cluster():
    loopback = {"host": "127.0.0.1", "protocol": "tcp", "dashboard_address": "127.0.0.1:0"}
    with LocalCluster(n_workers=2, threads_per_worker=1, silence_logs="CRITICAL", **loopback) as running:
        yield running


def test_a_dask_cluster_gives_the_same(cluster):
    assert answers(scheduler=cluster.scheduler_address) == answers_on_one_core()


def test_a_dask_cluster_gives_the_same_when_a_worker_is_killed(cluster):
    with Client(cluster, set_as_default=False) as client:
        victim = next(iter(client.run(os.getpid).values()))
    killed_at = []

    def kill_one(done, total):
        if done and not killed_at:
            psutil.Process(victim).kill()
            killed_at.append(done)

    options = {"trials": 90_000, "seed": 1, "sides": ["fighter", "ogre"], "rounds": 2}
    survived = starter("rise").simulate(scheduler=cluster.scheduler_address, progress=kill_one, **options)
    assert killed_at[0] < 45_000
    assert survived.to_dict() == starter("rise").simulate(workers=1, **options).to_dict()


def test_a_dask_cluster_with_another_version_is_refused(cluster, monkeypatch):
    monkeypatch.setattr(Client, "run", lambda *asked: {"worker": "0.0.1"})
    with pytest.raises(thwack.ThwackError, match=r"has Thwack 0\.0\.1"):
        starter("rise").simulate(scheduler=cluster.scheduler_address)


def test_a_scheduler_that_does_not_answer(monkeypatch):
    monkeypatch.setattr(workers, "SECONDS_TO_CONNECT", 0.2)
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        with pytest.raises(thwack.ThwackError, match="No Dask scheduler answers at"):
            starter("rise").simulate(scheduler=f"127.0.0.1:{deaf.getsockname()[1]}")


def test_without_the_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    with pytest.raises(thwack.ThwackError, match="the dask extra"):
        starter("rise").simulate(scheduler="unused")
