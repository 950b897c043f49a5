"""Run independent array computations in parallel threads."""

import os
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from functools import cache

from threadpoolctl import ThreadpoolController

WORKER_COUNT = min(os.cpu_count() or 1, 8)

_lock = threading.Lock()
_limit_stack = ExitStack()
_reference_count = 0


@cache
def _get_controller(is_scipy_loaded: bool) -> ThreadpoolController:
    """Library discovery is slow. `is_scipy_loaded` is the cache key, because scipy loads a second BLAS."""
    return ThreadpoolController()


@contextmanager
def _limit_from_dedicated_thread() -> Iterator[None]:
    """threadpoolctl lets only the thread that set a limit restore it, and the last caller may be another thread."""
    stack, controller = ExitStack(), _get_controller("scipy.linalg" in sys.modules)
    with ThreadPoolExecutor(1) as executor:
        try:
            executor.submit(lambda: stack.enter_context(controller.limit(limits=1, user_api="blas"))).result()
            yield
        finally:
            executor.submit(stack.close).result()


@contextmanager
def limit_blas_threads() -> Iterator[None]:
    """Limit BLAS to one thread. The setting is process-wide, so it is reference-counted."""
    global _reference_count
    with _lock:
        if not _reference_count:
            _limit_stack.enter_context(_limit_from_dedicated_thread())
        _reference_count += 1
    try:
        yield
    finally:
        with _lock:
            _reference_count -= 1
            if not _reference_count:
                _limit_stack.close()


def map_threads[Item, Result](function: Callable[[Item], Result], items: Sequence[Item]) -> list[Result]:
    """Map `function` over `items` in a thread pool. On narrow blocks this is nearly 3x faster than threaded BLAS."""
    if len(items) < 2:
        return [function(item) for item in items]
    with limit_blas_threads(), ThreadPoolExecutor(WORKER_COUNT) as pool:
        return list(pool.map(function, items))
