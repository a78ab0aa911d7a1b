"""Heavy work neither holds up the fight nor outlives whoever asked for it."""

import asyncio
import json
import os
import signal
import socket
import sys
import time
from contextlib import ExitStack, contextmanager

import pytest
from web.serving import eventually, serving

from thwack import LimitError
from thwack.web import limits
from thwack.web.work import lab
from thwack.web.workers import BusyError, Task, Workers


@contextmanager
def endless_question(server, name, accept="*/*"):
    """Ask for a simulation that never ends. Gives a test of whether it is running; leaving hangs up."""
    creatures = {name: {"side": "a", "attacks": {"stare": {}}}, "wall": {"side": "b"}}
    body = json.dumps({"roster": {"system": "endless", "creatures": creatures}})
    head = f"Host: localhost\r\nAccept: {accept}\r\nContent-Type: application/json\r\nContent-Length: {len(body)}"
    (server.folder / "data").mkdir(exist_ok=True)
    pulse = server.folder / "data" / f"{name}.pulse"

    def running():
        size = pulse.stat().st_size
        time.sleep(0.3)
        return pulse.stat().st_size > size

    with socket.create_connection(("127.0.0.1", int(server.port))) as connection:
        connection.sendall(f"POST /api/simulate HTTP/1.1\r\n{head}\r\n\r\n{body}".encode())
        yield lambda: pulse.exists() and running()


def test_a_full_lab_leaves_the_fight_alone_and_hanging_up_stops_it(server):
    fight = server.start("rise")
    with ExitStack() as questions:
        kinds = {"plain": "*/*", "following": "application/x-ndjson"}
        running = [questions.enter_context(endless_question(server, *kind)) for kind in kinds.items()]
        eventually(lambda: all(one() for one in running), 60)
        assert server.act(fight, "attack", attacker="fighter", targets=["ogre"])["revision"] == 2
        assert server.post(f"{fight}/odds", attacker="fighter", target="ogre")["hit"] > 0
    eventually(lambda: not any(one() for one in running))
    assert server.post("/api/simulate", roster=server.starter("rise"), trials=10)["trials"] == 10


@pytest.mark.skipif(sys.platform == "win32", reason="needs signals")
@pytest.mark.parametrize("name", ["SIGINT", "SIGTERM", "SIGKILL"])
def test_work_and_live_connections_end_with_the_server(tmp_path, name):
    ending = signal.Signals[name]
    with serving(tmp_path) as server, endless_question(server, "last") as running, server.listening("/page/news"):
        eventually(running, 60)
        server.process.send_signal(ending)
        assert server.process.wait(30) == (0 if ending == signal.SIGINT else -ending)
        eventually(lambda: not running())
        assert server.errors() == "" or name == "SIGKILL"


def test_a_question_past_the_time_limit_or_the_queue_is_refused(server, monkeypatch):
    monkeypatch.setattr(limits, "MOST_WAITING", 1)
    endless = Task(lab.as_json, {"kind": "simulate", "roster": server.starter("rise"), "trials": 10**9}, True)

    async def main():
        lane = Workers(dict, workers=1, seconds=0.3, niceness=0)

        async def ask():
            return [report async for report in lane.run(endless)]

        try:
            return await asyncio.gather(ask(), ask(), ask(), return_exceptions=True)
        finally:
            lane.close()

    refusals = asyncio.run(main())
    assert list(map(type, refusals)) == [LimitError, LimitError, BusyError]
    assert "0.3 seconds" in str(refusals[0])


@pytest.mark.skipif(sys.platform == "win32", reason="needs signals")
def test_a_lane_goes_on_after_its_idle_worker_is_killed():
    async def main():
        lane = Workers(dict, workers=1, seconds=60, niceness=0)

        async def worker():
            return int([text async for _, text in lane.run(Task(os.getpid, {}))][-1])

        try:
            os.kill(first := await worker(), signal.SIGKILL)
            await asyncio.sleep(0.5)
            return first, await worker()
        finally:
            lane.close()

    assert len(set(asyncio.run(main()))) == 2
