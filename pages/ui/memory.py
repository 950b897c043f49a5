"""Return freed memory to the operating system."""

import ctypes
import gc
import platform
import threading

M_TRIM_THRESHOLD, M_MMAP_THRESHOLD = -1, -3  # from glibc's malloc.h

_glibc = ctypes.CDLL(None) if platform.libc_ver()[0] == "glibc" else None
_collection_requested = threading.Event()


def configure_allocator() -> None:
    if _glibc:
        # Script threads use many arenas, and each would retain up to 64 MB that `malloc_trim` cannot reach.
        _glibc.mallopt(M_TRIM_THRESHOLD, 16 * 2**20)
        # Setting one threshold freezes the other. With lower values, no block could reuse the last one's memory.
        _glibc.mallopt(M_MMAP_THRESHOLD, 32 * 2**20)


def request_collection() -> None:
    """A run leaves reference cycles that may hold a replaced table. Collecting during the run would cost 50 ms."""
    _collection_requested.set()


def collect_if_requested() -> None:
    if _collection_requested.is_set():
        _collection_requested.clear()
        gc.collect()
        if _glibc:
            # Without this, glibc retains 600 MB after twenty uploads of 27 MB.
            _glibc.malloc_trim(0)
