"""Run chunk tasks on a local thread pool or a Dask cluster."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial
from typing import Any

from pca_core.errors import DataError, make_missing_package_error
from pca_core.utils.threads import WORKER_COUNT, limit_blas_threads

# Each thread holds one chunk, so the thread count bounds memory use.
MAX_THREADS = 3
CONNECT_TIMEOUT_SECONDS, WORKER_TIMEOUT_SECONDS = 4, 10


def map_in_order[Item, Result](
    task: Callable[[Item], Result], items: Iterable[Item], scheduler: str | None
) -> Iterator[Result]:
    """Yield `task(item)` for each item in order, with a bounded number of pending tasks."""
    with _open_cluster(scheduler) if scheduler else _open_thread_pool() as (submit, max_pending):
        pending: deque[Any] = deque()
        for item in items:
            pending.append(submit(task, item))
            if len(pending) > max_pending:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()


@contextmanager
def _open_thread_pool() -> Iterator[tuple[Callable[..., Any], int]]:
    thread_count = min(WORKER_COUNT, MAX_THREADS)
    with limit_blas_threads(), ThreadPoolExecutor(thread_count) as pool:
        yield pool.submit, thread_count


@contextmanager
def _open_cluster(address: str) -> Iterator[tuple[Callable[..., Any], int]]:
    try:
        import distributed
    except ImportError as error:
        raise make_missing_package_error("A Dask cluster", "dask[dataframe,distributed]") from error
    try:
        client = distributed.Client(address, timeout=CONNECT_TIMEOUT_SECONDS, set_as_default=False)
    except (OSError, ValueError, AssertionError) as error:
        message = f"No Dask scheduler answers at {address}. Check the address, such as tcp://host:8786."
        raise DataError(message) from error
    with client:
        try:
            client.wait_for_workers(1, timeout=WORKER_TIMEOUT_SECONDS)
        except TimeoutError as error:
            message = f"The Dask scheduler at {address} has no workers. Start one with: dask worker {address}"
            raise DataError(message) from error
        try:
            yield partial(client.submit, pure=False), 4 * sum(client.nthreads().values())
        except (distributed.KilledWorker, distributed.client.FutureCancelledError) as error:
            raise DataError(f"The Dask cluster at {address} could not finish the job: {error}") from error
