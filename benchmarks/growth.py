"""How the time and the memory of each call and method grow with ten times the rows, and ten times the columns."""

import tracemalloc
from functools import partial

from benchmarks.calls import build_calls
from benchmarks.inputs import Inputs, Shape, format_shape
from benchmarks.measure import Task, format_duration, measure_seconds, print_header, print_row
from benchmarks.recipes import JOBS
from pca_core import Recipe, analyze

# Each pair keeps its short side, so the job itself grows tenfold.
SHAPE_PAIRS = (((50_000, 25), (500_000, 25)), ((150, 1500), (150, 15_000)))
WARM_UP_SHAPE = (200, 25)


def run_suite(inputs: Inputs) -> None:
    _measure_tasks(inputs, WARM_UP_SHAPE)
    for shapes in SHAPE_PAIRS:
        small, large = (_measure_tasks(inputs, shape) for shape in shapes)
        print_header(" to ".join(map(format_shape, shapes)), "The larger", "Time", "Memory held by Python and numpy")
        for name in filter(small.__contains__, large):
            ratios = (f"{after / before:.1f}x" for before, after in zip(small[name], large[name], strict=True))
            print_row(name, format_duration(large[name][0]), *ratios)


def _measure_tasks(inputs: Inputs, shape: Shape) -> dict[str, tuple[float, int]]:
    """Return the seconds and the peak bytes of each task, from separate runs."""
    times, peaks = (
        {name: measure(task) for name, task in build_calls(inputs.ensure_file(shape), inputs.directory).items()}
        for measure in (measure_seconds, _measure_peak_bytes)
    )
    for name, job in JOBS.items():
        task = partial(analyze, job.generate_table(shape), Recipe(**job.fields))
        times[name], peaks[name] = measure_seconds(task), _measure_peak_bytes(task)
    return {name: (times[name], peaks[name]) for name in times}


def _measure_peak_bytes(task: Task) -> int:
    tracemalloc.start()
    task()
    peak_bytes = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak_bytes
