"""Processes that do the heavy work, so that it never holds up the fight and can always be stopped."""

import asyncio
import json
import multiprocessing
import os
import signal
import threading
import time
import traceback
from collections.abc import AsyncGenerator, Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from multiprocessing.connection import Connection
from typing import Literal, NamedTuple

from thwack.errors import LimitError, ThwackError
from thwack.web import limits

Progress = Callable[[int, int], None]
"""Told how much is done, and of how much."""

GRACE_SECONDS = 0.2
"""A cancelled question that ends this soon keeps its worker. Most odds asked while typing do."""
SECONDS_BETWEEN_PROGRESS = 0.1


class BusyError(LimitError):
    """More is being asked at once than the server takes on."""


class Task(NamedTuple):
    """A function that a worker can import, with its arguments. It returns something that JSON can hold."""

    function: Callable[..., object]
    arguments: dict[str, object]
    reports_progress: bool = False


class WorkerMessage(NamedTuple):
    kind: Literal["progress", "result"]
    json: str


_STOPPED = "Thwack was stopped before the answer was ready. Start it again, and ask again."
_KILLED = "The work was stopped from outside, perhaps for lack of memory."


class _Worker:
    _is_dismissed = False

    def __init__(self, prepare: Callable[[], None], niceness: int) -> None:
        # A forked copy of a server would inherit its sockets and its threads' locks.
        context = multiprocessing.get_context("spawn")
        self._connection, theirs = context.Pipe()
        self._process = context.Process(target=_serve, args=(theirs, prepare, niceness), daemon=True)
        self._process.start()
        theirs.close()
        self._thread = ThreadPoolExecutor(1)
        self._finished = threading.Event()

    @property
    def alive(self) -> bool:
        return self._process.is_alive()

    def start(self, task: Task) -> asyncio.Queue[WorkerMessage | Exception]:
        """Hand over a task. Its reports arrive on the queue, ending with its result or an exception."""
        loop = asyncio.get_running_loop()
        queue: asyncio.Queue[WorkerMessage | Exception] = asyncio.Queue()
        self._finished.clear()

        def relay() -> None:
            try:
                self._connection.send(task)
                while isinstance(report := self._connection.recv(), WorkerMessage) and report.kind == "progress":
                    loop.call_soon_threadsafe(queue.put_nowait, report)
            except (EOFError, OSError):
                report = LimitError(_STOPPED if self._is_dismissed else _KILLED)
            except RecursionError as error:
                report = error
            self._finished.set()
            loop.call_soon_threadsafe(queue.put_nowait, report)

        self._thread.submit(relay)
        return queue

    @property
    def finished(self) -> bool:
        return self._finished.is_set()

    def kill(self) -> None:
        self._is_dismissed = True
        self._process.kill()
        self._process.join()
        self._thread.shutdown(wait=False)


class Lane:
    """A few workers and the queue for them. Each lane has its own, so that the lab never delays a fight's odds."""

    def __init__(
        self, prepare: Callable[[], None], *, seconds: float, niceness: int, grace: float = GRACE_SECONDS
    ) -> None:
        self._prepare, self._seconds, self._niceness, self._grace = prepare, seconds, niceness, grace
        self._places = asyncio.Semaphore(limits.WORKERS_IN_A_LANE)
        self._idle: list[_Worker] = []
        self._busy: set[_Worker] = set()
        self._waiting = 0

    def warm_up(self) -> None:
        """Start a worker ahead of the next question, as it takes a moment to load the library."""
        if not self._idle and len(self._busy) < limits.WORKERS_IN_A_LANE:
            self._idle.append(_Worker(self._prepare, self._niceness))

    async def run(self, task: Task) -> AsyncGenerator[WorkerMessage]:
        """The task's progress, then its result. Closing this early stops the work."""
        worker = await self._take()
        deadline = asyncio.get_running_loop().time() + self._seconds
        try:
            reports = worker.start(task)
            while True:
                try:
                    async with asyncio.timeout_at(deadline):
                        report = await reports.get()
                except TimeoutError:
                    raise LimitError(f"This took longer than the limit of {self._seconds:g} seconds.") from None
                if isinstance(report, Exception):
                    raise report
                yield report
                if report.kind == "result":
                    return
        finally:
            self._give_back_soon(worker, self._grace)

    def _give_back_soon(self, worker: _Worker, seconds: float) -> None:
        if worker.finished or seconds <= 0:
            self._give_back(worker)
        else:
            later = seconds - SECONDS_BETWEEN_PROGRESS
            asyncio.get_running_loop().call_later(SECONDS_BETWEEN_PROGRESS, self._give_back_soon, worker, later)

    async def _take(self) -> _Worker:
        if self._waiting >= limits.MOST_WAITING:
            raise BusyError(f"{limits.MOST_WAITING} questions are already waiting. Try again in a moment.")
        self._waiting += 1
        try:
            await self._places.acquire()
        finally:
            self._waiting -= 1
        self._idle = [worker for worker in self._idle if worker.alive]
        self.warm_up()
        worker = self._idle.pop()
        self._busy.add(worker)
        return worker

    def _give_back(self, worker: _Worker) -> None:
        if worker not in self._busy:  # The lane has closed.
            return
        self._busy.remove(worker)
        if worker.finished and worker.alive:
            self._idle.append(worker)
        else:
            worker.kill()
            self.warm_up()
        self._places.release()

    def close(self) -> None:
        for worker in (*self._idle, *self._busy):
            worker.kill()
        self._idle, self._busy = [], set()


def _serve(connection: Connection, prepare: Callable[[], None], niceness: int) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C reaches every process, and the server ends its own.
    threading.Thread(target=_end_with_server, daemon=True).start()
    if hasattr(os, "nice"):
        os.nice(niceness)
    prepare()
    with suppress(EOFError, BrokenPipeError):
        while True:
            connection.send(_perform(connection.recv(), connection))


def _end_with_server() -> None:
    if server := multiprocessing.parent_process():
        server.join()
        os._exit(0)


def _perform(task: Task, connection: Connection) -> WorkerMessage | Exception:
    reported = 0.0

    def progress(done: int, total: int) -> None:
        nonlocal reported
        if time.monotonic() - reported > SECONDS_BETWEEN_PROGRESS:
            reported = time.monotonic()
            connection.send(WorkerMessage("progress", json.dumps({"done": done, "total": total})))

    try:
        result = task.function(**task.arguments, **({"progress": progress} if task.reports_progress else {}))
        return WorkerMessage("result", json.dumps(result))
    except ThwackError as error:
        return error
    except Exception:  # A fault in a rule, perhaps a user's own. The server logs it, and this worker carries on.
        return RuntimeError(traceback.format_exc())
