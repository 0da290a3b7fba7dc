"""A Dask cluster as a joblib backend."""

import warnings
from collections.abc import Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager
from typing import Any

from distributed import Client, KilledWorker
from joblib._dask import DaskDistributedBackend

from edge_agent.errors import InputError
from trainer.cache import code_version

PATIENCE_S = 10


class _Backend(DaskDistributedBackend):  # type: ignore[misc]
    def effective_n_jobs(self, n_jobs: int) -> int:
        """With one job, joblib would do the work here instead of on the cluster's only worker."""
        return max(2, int(super().effective_n_jobs(n_jobs)))


@contextmanager
def connect(address: str) -> Iterator[Any]:
    try:
        client = Client(address, timeout=PATIENCE_S, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(
            f"No Dask scheduler answers at {address} ({error}). An address is like tcp://HOST:8786."
        ) from None
    with client, warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Sending large graph")  # strokes travel with their task
        _check_workers(client, address)
        try:
            yield _Backend(client=client)
        except (CancelledError, KilledWorker) as error:
            raise InputError(
                f"The Dask cluster at {address} went away, or its workers keep dying "
                f"({type(error).__name__}). With --cache, a second run goes on from what was done."
            ) from None


def _check_workers(client: Any, address: str) -> None:
    """Other code would give other results, and the cache would keep them as this code's."""
    try:
        client.wait_for_workers(1, timeout=PATIENCE_S)
    except TimeoutError:
        raise InputError(f"The Dask cluster at {address} has no worker.") from None

    def their_version() -> str:  # travels by value, so that a worker without presswear can answer
        from trainer import cache

        return cache.code_version()

    for worker, found in client.run(their_version, on_error="return").items():
        if found != code_version():
            raise InputError(
                f"The Dask worker {worker} lacks presswear, or has another version of it or of its "
                "libraries. Install the same as here."
            )
