"""Time and memory measurement, and Markdown output."""

import gc
import shutil
import subprocess
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from statistics import median
from threading import Event, Thread

import psutil

type Task = Callable[[], object]

# BLAS threads busy-wait after a call, which would slow the next task.
COOLDOWN_SECONDS = 0.15


def measure_seconds(task: Task) -> float:
    gc.collect()
    time.sleep(COOLDOWN_SECONDS)
    start = time.perf_counter()
    task()
    return time.perf_counter() - start


def measure_medians(*tasks: Task, round_count: int = 7, warm_up: bool = True) -> list[float]:
    """Return the median time of each task. Runs are interleaved, so that system load affects all tasks equally."""
    if warm_up:
        for task in tasks:
            measure_seconds(task)
    times = [[measure_seconds(task) for task in tasks] for _ in range(round_count)]
    return [median(column) for column in zip(*times, strict=True)]


def get_resident_bytes(pid: int) -> int:
    return psutil.Process(pid).memory_info().rss


@contextmanager
def track_peak_memory(pid: int) -> Iterator[list[int]]:
    """Yield a one-item list that holds the peak resident size of process `pid`, in bytes."""
    peak, stop_event = [0], Event()

    def poll_memory() -> None:
        with suppress(psutil.NoSuchProcess):
            while not stop_event.wait(0.02):
                peak[0] = max(peak[0], get_resident_bytes(pid))

    (poller := Thread(target=poll_memory)).start()
    try:
        yield peak
    finally:
        stop_event.set()
        poller.join()


def measure_command(*command: object) -> tuple[float, int]:
    """Run `command`, and return its wall time in seconds and its peak resident size in bytes."""
    start = time.perf_counter()
    process = subprocess.Popen(list(map(str, command)), stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True)
    with track_peak_memory(process.pid) as peak:
        stderr = process.communicate()[1]
        elapsed = time.perf_counter() - start
    if process.returncode:
        raise RuntimeError(stderr)
    return elapsed, peak[0]


def measure_r_seconds(script: str, path: object) -> float | None:
    """Return the time that the R `script` prints for the file at `path`, or None without R or its packages."""
    if not shutil.which("Rscript"):
        return None
    process = subprocess.run(["Rscript", "-e", script, str(path)], capture_output=True, text=True, check=False)
    return None if process.returncode else float(process.stdout)


def print_header(*names: str) -> None:
    print()
    print_row(*names)
    print_row(*["---"] * len(names))


def print_row(*cells: object) -> None:
    print(f"| {' | '.join(map(str, cells))} |", flush=True)


def print_timing_table(first_heading: str, times_by_input: dict[str, dict[str, float]]) -> None:
    """Print a row for each action and a column for each input."""
    print_header(first_heading, *times_by_input)
    for action in dict.fromkeys(action for times in times_by_input.values() for action in times):
        print_row(
            action, *(format_duration(times[action]) if action in times else "" for times in times_by_input.values())
        )


def format_duration(seconds: float) -> str:
    return f"{seconds * 1000:.0f} ms" if seconds < 1 else f"{seconds:.1f} s"


def format_megabytes(byte_count: float) -> str:
    return f"{byte_count / 1e6:,.0f} MB"


def format_comparison(times: Sequence[float]) -> list[str]:
    """Format `times[0]`, the fastest baseline in `times[1:]`, and the speedup."""
    seconds, baseline_seconds = times[0], min(times[1:])
    return [format_duration(seconds), format_duration(baseline_seconds), f"{baseline_seconds / seconds:.1f}x"]
