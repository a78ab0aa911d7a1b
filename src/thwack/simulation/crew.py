"""Long work, shared out: in this process, on every core, or on a Dask cluster."""

import signal
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack
from itertools import islice
from typing import TYPE_CHECKING, Any, NamedTuple, Self, TypedDict

from thwack.engine import Whole
from thwack.engine.kinds import inside
from thwack.errors import ThwackError
from thwack.systems.foreign import call

if TYPE_CHECKING:
    from concurrent.futures import Executor, Future

Progress = Callable[[int, int], object]
"""Called with the work done and the work in all. An error that it raises stops the work."""

MOST_WORKERS = 256
SECONDS_WORTH_SHARING = 1.5
"""With less than this left to do, other processes take longer to start than they save."""
SECONDS_TO_CONNECT = 10
SECONDS_BETWEEN_REPORTS = 0.25


class Running(TypedDict, total=False):
    """Where work is done. No result depends on these."""

    workers: int | None
    """Processes to use. By default, one for each core once that is quicker."""
    scheduler: str | None
    """The address of a Dask scheduler."""
    progress: Progress | None


class Job(NamedTuple):
    work: Callable[[Callable[[int], None]], Any]
    """Takes a function to tell how much of `size` is done."""
    size: int


class Crew:
    def __init__(
        self, workers: int | None = None, scheduler: str | None = None, progress: Progress | None = None
    ) -> None:
        with inside("workers"):
            self._workers = None if workers is None else Whole(1, MOST_WORKERS).parse(workers)
        self._scheduler, self._progress = scheduler, progress
        self._executor: Executor | None = None
        self._leaving = ExitStack()
        self.hands = self._workers or 1
        """How many jobs are sure to run at once."""
        self.done = self.total = 0
        """The work so far, and all that is expected. Raise `total` before `run` if more runs will follow."""

    def __enter__(self) -> Self:
        if self._scheduler is not None:
            self._connect(self._scheduler)
        return self

    def __exit__(self, *error: Any) -> None:
        self._leaving.close()

    def run(self, jobs: Sequence[Job]) -> list[Any]:
        """Each job's result, in order."""
        end = self.done + sum(job.size for job in jobs)
        self.total, began, first = max(self.total, end), time.perf_counter(), self.done
        results: list[Any] = []
        for place, job in enumerate(jobs):
            if self._executor is None and len(jobs) - place > 1:
                seconds_left = (time.perf_counter() - began) / max(self.done - first, 1) * (end - self.done)
                if self._workers or (place and seconds_left > SECONDS_WORTH_SHARING):
                    self._start_processes(len(jobs) - place)
            if self._executor is not None:
                return results + self._share(self._executor, jobs[place:])
            results.append(call(job.work, self._report))
            self.done += job.size
            self._report(0)
        return results

    def _report(self, under_way: int) -> None:
        if self._progress:
            self._progress(self.done + under_way, self.total)

    def _share(self, executor: "Executor", jobs: Sequence[Job]) -> list[Any]:
        from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, CancelledError, wait

        results: list[Any] = [None] * len(jobs)
        waiting: Iterator[tuple[int, Job]] = enumerate(jobs)
        running: dict[Future[Any], int] = {}
        try:
            while True:
                for place, job in islice(waiting, max(4 * self.hands, 64) - len(running)):
                    running[executor.submit(call, job.work, _unheard)] = place
                if not running:
                    return results
                for future in wait(running, SECONDS_BETWEEN_REPORTS, FIRST_COMPLETED).done:
                    place = running.pop(future)
                    results[place] = future.result()
                    self.done += jobs[place].size
                self._report(0)
        except (BrokenExecutor, CancelledError):
            lost = "The Dask cluster" if self._scheduler else "A worker process, perhaps short of memory,"
            raise ThwackError(f"{lost} stopped before the work was done.") from None

    def _start_processes(self, jobs: int) -> None:
        # Unlike multiprocessing's, these workers neither fork a threaded program nor run its script again.
        import loky

        if (hands := min(self._workers or loky.cpu_count(), jobs)) > 1:
            one_thread = {"OPENBLAS_NUM_THREADS": "1", "OMP_NUM_THREADS": "1"}
            pool = loky.ProcessPoolExecutor(hands, initializer=_leave_ctrl_c_to_parent, env=one_thread)
            self._leaving.callback(pool.shutdown, kill_workers=True)
            self._executor, self.hands = pool, hands

    def _connect(self, address: str) -> None:
        try:
            from distributed import Client
        except ImportError:
            raise ThwackError("A Dask cluster needs the extra: pip install 'thwack[dask]'.") from None
        try:
            client = Client(address, timeout=SECONDS_TO_CONNECT, set_as_default=False)
        except (OSError, ValueError, TypeError) as error:
            raise ThwackError(f"No Dask scheduler answers at {address!r}: {error}") from None
        self._leaving.callback(client.close)
        self._executor, self.hands = client.get_executor(pure=False), max(sum(client.nthreads().values()), 1)


def crew_for(options: Running) -> Crew:
    return Crew(options.get("workers"), options.get("scheduler"), options.get("progress"))


def _unheard(done: int) -> None:
    """Another process's work counts when it is finished."""


def _leave_ctrl_c_to_parent() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
