"""Each step and method from a CSV file to its scores, through Python, the command line and the dashboard."""

import sys
from functools import partial
from pathlib import Path

import polars as pl

from benchmarks.commands import EXECUTABLE
from benchmarks.dashboard import PCA_LENS_APP, open_app
from benchmarks.inputs import DECIMALS, Inputs, format_shape
from benchmarks.measure import format_duration, measure_command, measure_medians, print_header, print_row
from benchmarks.recipes import JOBS, Job
from benchmarks.stopwatch import measure_upload, wait_for_background_work
from pca_core import Recipe, analyze_file
from tests.support.browser import Tab, launch_chromium

# No other suite uses these shapes.
SHAPES = ((300, 24), (120_000, 45))
PEER_SCRIPT = "import sys; from benchmarks.recipes import JOBS; JOBS[sys.argv[1]].run_peer(sys.argv[2])"


def run_suite(inputs: Inputs) -> None:
    inputs.directory.mkdir(parents=True, exist_ok=True)
    with launch_chromium() as browser, open_app(browser, PCA_LENS_APP) as (tab, _):
        for shape in SHAPES:
            print_header(format_shape(shape), "Python", "Speed-up", "Command", "Speed-up", "Dashboard")
            for index, (name, job) in enumerate(JOBS.items()):
                path = inputs.directory / f"job_{index}_{shape[0]}.csv"
                pl.from_pandas(job.generate_table(shape)).write_csv(path, float_precision=DECIMALS)
                cells = [*_compare_calls(job, path), *_compare_commands(name, path), _measure_reopening(tab, job, path)]
                print_row(name, *cells)
                path.unlink()


def _format_speedup(seconds: float, baseline_seconds: float) -> list[str]:
    return [format_duration(seconds), f"{baseline_seconds / seconds:.1f}x"]


def _compare_calls(job: Job, path: Path) -> list[str]:
    tasks = (lambda: analyze_file(path, Recipe(**job.fields)).scores), partial(job.run_peer, path)
    return _format_speedup(*measure_medians(*tasks, round_count=1))


def _compare_commands(name: str, path: Path) -> list[str]:
    commands = (EXECUTABLE, "fit", path, *JOBS[name].flags), (sys.executable, "-c", PEER_SCRIPT, name, path)
    return _format_speedup(*(measure_command(*command)[0] for command in commands))


def _measure_reopening(tab: Tab, job: Job, path: Path) -> str:
    """Uploading a table with its model refits it under the model's Recipe."""
    analyze_file(path, Recipe(**job.fields)).model.save(model_path := path.with_suffix(".json"))
    seconds = measure_upload(tab, [path, model_path])
    wait_for_background_work(tab)
    return format_duration(seconds)
