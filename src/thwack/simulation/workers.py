"""Long work, shared out: in this thread, on a thread for each core, or on a Dask cluster."""

import os
import threading
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from queue import Empty, SimpleQueue
from typing import TYPE_CHECKING, Any, NamedTuple, Self, TypedDict

from thwack.engine import Whole
from thwack.engine.rules.plugins import call, call_back
from thwack.errors import ThwackError, inside

if TYPE_CHECKING:
    from concurrent.futures import Executor

Progress = Callable[[int, int], object]
"""Called with the work done and the work in all. An error that it raises stops the work."""

MOST_WORKERS = 256
SECONDS_TO_CONNECT = 10
SECONDS_BETWEEN_REPORTS = 0.1


class Running(TypedDict, total=False):
    """Where work is done. No result depends on these."""

    workers: int | None
    """Threads to use. By default, one for each core."""
    scheduler: str | None
    """The address of a Dask scheduler."""
    progress: Progress | None


class Job(NamedTuple):
    work: Callable[[Callable[[int], None]], Any]
    """Takes a function to tell how much of `size` is done. That raises an error if the work is to stop."""
    size: int


class _Stopped(Exception):
    pass


class Workers:
    """A compiled battle frees the interpreter while it is fought, so threads can use every core."""

    def __init__(
        self, workers: int | None = None, scheduler: str | None = None, progress: Progress | None = None
    ) -> None:
        with inside("workers"):
            self.at_once = _cores() if workers is None else Whole(1, MOST_WORKERS).parse(workers)
            """How many jobs are sure to run at once."""
        self._scheduler, self._progress = scheduler, progress
        self._cluster: Executor | None = None
        self._leaving = ExitStack()
        self.done = self.total = 0

    def __enter__(self) -> Self:
        if self._scheduler is not None:
            try:
                self._connect(self._scheduler)
            except BaseException:
                self._leaving.close()
                raise
        return self

    def __exit__(self, *error: Any) -> None:
        self._leaving.close()

    def here(self) -> "Workers":
        """For small jobs that are not worth sending anywhere."""
        if self._cluster is None:
            return self
        return Workers(progress=lambda done, total: self.report())

    @property
    def is_a_cluster(self) -> bool:
        return self._cluster is not None

    def run(self, jobs: Sequence[Job]) -> list[Any]:
        """Each job's result, in order."""
        self.total = max(self.total, self.done + sum(job.size for job in jobs))
        self.report()
        if self._cluster is not None:  # Each thread waits for one job, so there are enough to keep a cluster busy.
            sent = [job._replace(work=partial(_on_the_cluster, self._cluster, job)) for job in jobs]
            results = self._on_threads(sent, max(4 * self.at_once, 64))
        elif self.at_once > 1 and jobs[1:]:
            results = self._on_threads(jobs, self.at_once)
        else:
            results = []
            for job in jobs:
                results.append(call(job.work, self.report))
                self.done += job.size
        self.report()
        return results

    def expect(self, more: int) -> None:
        """Say how much work is still to come, over however many runs."""
        self.total = self.done + more
        self.report()

    def report(self, under_way: int = 0) -> None:
        if self._progress and self.total:
            call_back(self._progress, self.done + under_way, self.total)

    def _on_threads(self, jobs: Sequence[Job], threads: int) -> list[Any]:
        """Not with futures: a Ctrl-C can leave their locks held, and the threads would then never end."""
        waiting, under_way, is_stopping = deque(range(len(jobs))), dict[int, int](), False
        finished: SimpleQueue[tuple[int, Any, BaseException | None]] = SimpleQueue()

        def tell(place: int, done: int) -> None:
            if is_stopping:
                raise _Stopped
            under_way[place] = done

        def work() -> None:
            with suppress(IndexError):
                while not is_stopping:
                    place = waiting.popleft()
                    try:
                        finished.put((place, call(jobs[place].work, partial(tell, place)), None))
                    except BaseException as error:
                        finished.put((place, None, error))

        results: dict[int, Any] = {}
        try:
            for _ in range(min(threads, len(jobs))):
                threading.Thread(target=work, daemon=self.is_a_cluster).start()
            while len(results) < len(jobs):
                with suppress(Empty):
                    place, result, error = finished.get(timeout=SECONDS_BETWEEN_REPORTS)
                    if error:
                        raise error
                    results[place] = result
                    under_way.pop(place, None)
                    self.done += jobs[place].size
                self.report(sum(list(under_way.values())))
        finally:
            is_stopping = True
        return [results[place] for place in range(len(jobs))]

    def _connect(self, address: str) -> None:
        from importlib.metadata import version

        try:
            from distributed import Client
        except ImportError:
            raise ThwackError("A Dask cluster needs the dask extra: pip install distributed.") from None
        try:
            client = Client(address, timeout=SECONDS_TO_CONNECT, set_as_default=False)
        except (OSError, ValueError, TypeError) as error:
            raise ThwackError(f"No Dask scheduler answers at {address!r}: {error}") from None
        self._leaving.callback(client.close)
        # A worker without Thwack would crash on the first job, and the cluster would wait for it for ever.
        with _blaming_the_cluster():
            theirs = set(client.run(version, "thwack").values())
        if others := theirs - {version("thwack")}:
            raise ThwackError(f"A Dask worker has Thwack {min(others)}, and needs {version('thwack')}, as here.")
        self._cluster, self.at_once = client.get_executor(pure=False), max(sum(client.nthreads().values()), 1)


def workers_for(options: Running) -> Workers:
    return Workers(options.get("workers"), options.get("scheduler"), options.get("progress"))


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _on_the_cluster(cluster: "Executor", job: Job, report: Callable[[int], None]) -> Any:
    import cloudpickle

    with _blaming_the_cluster():
        return cluster.submit(_work_on, cloudpickle.dumps(job.work)).result()


@contextmanager
def _blaming_the_cluster() -> Iterator[None]:
    try:
        yield
    except ThwackError:
        raise
    except Exception as error:
        failure = "The Dask cluster failed. Each of its workers needs the same Thwack and Python as here."
        cause = str(error).strip().partition("\n")[0]
        raise ThwackError(f"{failure} {type(error).__name__}{': ' * bool(cause)}{cause}") from error


def _work_on(pickled: bytes) -> Any:
    """Dask's own pickling would send a user's system by the name of its module, which no worker can import."""
    import pickle

    return call(pickle.loads(pickled), lambda done: None)  # Another process's work counts when it is finished.
