"""Processes that do the heavy work, so that it never holds up the fight and can always be stopped."""

import asyncio
import json
import multiprocessing
import os
import pickle
import threading
import traceback
from collections.abc import AsyncGenerator, Callable, MutableSequence
from concurrent.futures import BrokenExecutor, Future
from contextlib import suppress
from functools import partial
from typing import NamedTuple

from pebble import ProcessExpired, ProcessPool

from thwack.errors import LimitError, ThwackError
from thwack.web import limits

GRACE_SECONDS = 0.2
"""A cancelled question that ends this soon keeps its worker. Most odds asked while typing do."""
SECONDS_BETWEEN_PROGRESS = 0.1
NICEST = 19
# A forked copy of a server would inherit its sockets and its threads' locks.
_SPAWN = multiprocessing.get_context("spawn")
_STOPPED = "Thwack was stopped before the answer was ready. Start it again, and ask again."
_KILLED = "The work was stopped from outside, perhaps for lack of memory."


class BusyError(LimitError):
    """More is being asked at once than the server takes on."""


class Task(NamedTuple):
    """A function that a worker can import, with its arguments. It returns something that JSON can hold."""

    function: Callable[..., object]
    arguments: dict[str, object]
    reports_progress: bool = False


class Workers:
    """A few processes and their queue. Each kind of work has its own, so the lab never delays a fight's odds."""

    def __init__(
        self, prepare: Callable[[], None], *, workers: int, seconds: float, niceness: int, grace: float = GRACE_SECONDS
    ) -> None:
        self._seconds, self._grace = seconds, grace
        self._progress = _SPAWN.RawArray("q", 2 * workers)
        """For each question under way, how much is done and of how much."""
        self._places, self._waiting = asyncio.Queue[int](), 0
        for place in range(workers):
            self._places.put_nowait(2 * place)
        self._new_pool = partial(ProcessPool, workers, 0, _get_ready, (prepare, niceness, self._progress), _SPAWN)
        self._pool: ProcessPool | None = None

    def warm_up(self) -> ProcessPool:
        """Start the workers ahead of the next question, as it takes a moment to load the library."""
        while not (self._pool and self._pool.active):  # Asking starts it. It breaks if an idle worker is killed.
            self.close()
            self._pool = self._new_pool()
        return self._pool

    async def run(self, task: Task) -> AsyncGenerator[tuple[str, str]]:
        """The task's `progress` and then its `result`, as JSON. Closing this early stops the work."""
        pickled = pickle.dumps(task)  # The pool's own thread would not survive one that is nested too deeply.
        place, loop = await self._take_a_place(), asyncio.get_running_loop()
        self._progress[place : place + 2] = told = [0, 0]
        work: Future[str] = self.warm_up().schedule(_perform, (pickled, place), timeout=self._seconds)
        ended = asyncio.wrap_future(work)
        ended.add_done_callback(lambda _: self._places.put_nowait(place))
        ended.add_done_callback(lambda _: ended.cancelled() or ended.exception())  # Nobody may be left to read it.
        try:
            while not (await asyncio.wait([ended], timeout=SECONDS_BETWEEN_PROGRESS))[0]:
                if self._pool is None:
                    raise LimitError(_STOPPED)
                if told != (told := self._progress[place : place + 2]):
                    yield "progress", json.dumps({"done": told[0], "total": told[1]})
            yield "result", ended.result()
        except TimeoutError:
            raise LimitError(f"This took longer than the limit of {self._seconds:g} seconds.") from None
        except (ProcessExpired, BrokenExecutor):
            raise LimitError(_KILLED if self._pool else _STOPPED) from None
        finally:
            if not ended.done():
                loop.call_later(self._grace, ended.cancel)

    async def _take_a_place(self) -> int:
        if self._waiting >= limits.MOST_WAITING:
            raise BusyError(f"{limits.MOST_WAITING} questions are already waiting. Try again in a moment.")
        self._waiting += 1
        try:
            return await self._places.get()
        finally:
            self._waiting -= 1

    def close(self) -> None:
        if pool := self._pool:
            self._pool = None
            pool.stop()
            pool.join()


_progress: MutableSequence[int] = []


def _get_ready(prepare: Callable[[], None], niceness: int, progress: MutableSequence[int]) -> None:
    global _progress
    _progress = progress
    threading.Thread(target=_end_with_server, daemon=True).start()
    if hasattr(os, "nice"):
        os.nice(niceness)
    if niceness == NICEST and hasattr(os, "SCHED_IDLE"):
        # Linux lets even the nicest process finish its time slice, and an attack would wait for several of those.
        with suppress(OSError):  # Some sandboxes refuse it.
            os.sched_setscheduler(0, os.SCHED_IDLE, os.sched_param(0))
    prepare()


def _end_with_server() -> None:
    if server := multiprocessing.parent_process():
        server.join()
        os._exit(0)


def _perform(pickled: bytes, place: int) -> str:
    def progress(done: int, total: int) -> None:
        _progress[place : place + 2] = int(done), int(total)

    task: Task = pickle.loads(pickled)
    try:
        return json.dumps(task.function(**task.arguments, **({"progress": progress} if task.reports_progress else {})))
    except ThwackError:
        raise
    except Exception:  # A fault in a user's own rule may be of a class that the server cannot load.
        raise RuntimeError(traceback.format_exc()) from None
