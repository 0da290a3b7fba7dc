"""An ordered map over this machine's cores or a Dask cluster, which can keep its results."""

import math
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path
from typing import Any, TypeVar

import joblib
from joblib.externals.loky.process_executor import TerminatedWorkerError
from threadpoolctl import threadpool_limits

from edge_agent.errors import InputError
from trainer.cache import Cache
from trainer.progress import progress

R = TypeVar("R")
Task = tuple[Any, ...]

_WORTH_WORKERS_S = 2.0  # of work: less is done before other processes have started and been fed
_ONE_AT_A_TIME = threading.RLock()  # a Dask worker may have threads, and the limit below is the process's


@dataclass(frozen=True)
class Workers:
    """The default does everything in this process, and keeps nothing."""

    jobs: int = 1
    cluster: Any = None  # a joblib backend
    cache: Cache | None = None

    def map(
        self,
        function: Callable[..., R],
        tasks: Sequence[Task],
        *,
        seconds_each: float = math.inf,
        cache_as: type[R] | None = None,
        title: str | None = None,
    ) -> Iterator[R]:
        """`function(*task)` for each task, in their order, and the same wherever it is computed.

        `function` is at the top of a module, and depends on its arguments alone: pass what a file holds, not
        its path. `seconds_each` is a rough guess, by which a small job stays in this process. `cache_as` is
        the dataclass that `function` returns, with its arrays as `edge_agent.plain.Array`; without it,
        nothing is kept. A `title` shows a progress bar.
        """
        if self.cache and cache_as:
            results = self._recall(function, tasks, seconds_each, self.cache, cache_as)
        else:
            results = self._compute(function, tasks, seconds_each)
        return (each for _, each in zip(progress(tasks, title) if title else tasks, results, strict=True))

    def _recall(
        self,
        function: Callable[..., R],
        tasks: Sequence[Task],
        seconds_each: float,
        cache: Cache,
        kind: type[R],
    ) -> Iterator[R]:
        entries = [cache.entry(function, task) for task in tasks]
        known = [cache.load(entry, kind) for entry in entries]
        missing = [task for task, result in zip(tasks, known, strict=True) if result is None]
        computed = self._compute(function, missing, seconds_each)
        for entry, result in zip(entries, known, strict=True):
            if result is None:
                result = next(computed)
                cache.save(entry, result)
            yield result
        next(computed, None)  # lets joblib see that nothing was abandoned

    def _compute(self, function: Callable[..., R], tasks: Sequence[Task], seconds_each: float) -> Iterator[R]:
        small = not tasks or len(tasks) * seconds_each < _WORTH_WORKERS_S
        if small or (self.cluster is None and min(self.jobs, len(tasks)) == 1):
            yield from (_on_one_thread(function, task) for task in tasks)
            return
        # Without max_nbytes=None, joblib passes large arrays as pickles on disk.
        parallel = joblib.Parallel(
            -1 if self.cluster else self.jobs, self.cluster, "generator", max_nbytes=None, batch_size=1
        )
        try:
            yield from parallel(joblib.delayed(_on_one_thread)(function, task) for task in tasks)
        except TerminatedWorkerError:
            raise InputError(
                "A worker process was ended, most likely for lack of memory. Lower --jobs."
            ) from None


HERE = Workers()


@contextmanager
def open_workers(jobs: int | None, cluster: str | None, cache: Path | None) -> Iterator[Workers]:
    """From the options in `trainer.commands.workers`. Open it first, so that a wrong one is refused early."""
    with ExitStack() as stack:
        kept, backend = Cache(cache) if cache else None, None
        if cluster:
            if not find_spec("distributed"):
                raise InputError('--cluster needs Dask. In the checkout: pip install ".[trainer,dask]"')
            from trainer.cluster import connect

            backend = stack.enter_context(connect(cluster))
        yield Workers(jobs or joblib.cpu_count(), backend, kept)


def _on_one_thread(function: Callable[..., R], task: Task) -> R:
    """The last bit of a sum depends on the number of threads, and UMAP magnifies it."""
    with _ONE_AT_A_TIME, threadpool_limits(1):
        return function(*task)
