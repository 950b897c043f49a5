"""Upload and threshold latency in Chromium, against the tutorial app. Each session has a new server and tab."""

import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from statistics import median
from typing import NamedTuple

from playwright.sync_api import Browser

from benchmarks.inputs import Inputs
from benchmarks.measure import format_comparison, format_megabytes, print_header, print_row, track_peak_memory
from benchmarks.stopwatch import TutorialTab, measure_threshold_change, measure_upload, wait_for_background_work
from tests.support.browser import Tab, build_streamlit_command, launch_chromium, run_server

PCA_LENS_APP, TUTORIAL_APP = "app.py", Path(__file__).with_name("tutorial_app.py")
ROUND_COUNT = 3
FILE_SELECTION_SECONDS = 2
SLIDER_FRACTIONS = (0.2, 0.9, 0.5, 0.7, 0.35)


class SessionMetrics(NamedTuple):
    first_upload: float
    second_upload: float
    threshold: float
    memory: float


def run_suite(inputs: Inputs) -> None:
    with launch_chromium() as browser:
        results = {name: _compare_apps(browser, path) for name, path in inputs.ensure_csv_files().items()}
    print_header("Table", "First upload", "Tutorial", "Ratio", "Second upload", "Tutorial", "Ratio")
    for name, (pca_lens, baseline) in results.items():
        first_upload = format_comparison([pca_lens.first_upload, baseline.first_upload])
        print_row(name, *first_upload, *format_comparison([pca_lens.second_upload, baseline.second_upload]))
    print_header("Table", "Threshold moved", "Tutorial", "Ratio", "Peak memory", "Tutorial", "Ratio")
    for name, (pca_lens, baseline) in results.items():
        memory = *map(format_megabytes, (pca_lens.memory, baseline.memory)), f"{pca_lens.memory / baseline.memory:.2f}"
        print_row(name, *format_comparison([pca_lens.threshold, baseline.threshold]), *memory)


@contextmanager
def open_app(browser: Browser, app: str | Path) -> Iterator[tuple[Tab, int]]:
    """Yield an idle tab of `app`, and the process ID of its server."""
    with run_server(build_streamlit_command(app)) as server:
        tab = (TutorialTab if app == TUTORIAL_APP else Tab)(browser, server.url, guard=False)
        wait_for_background_work(tab)
        time.sleep(FILE_SELECTION_SECONDS)
        yield tab, server.pid
        tab.close()


def measure_threshold_median(tab: Tab) -> float:
    """Return the median latency of a threshold change over SLIDER_FRACTIONS."""
    times = []
    for fraction in SLIDER_FRACTIONS:
        wait_for_background_work(tab)
        times.append(measure_threshold_change(tab, fraction))
    wait_for_background_work(tab)
    return median(times)


def _compare_apps(browser: Browser, path: Path) -> list[SessionMetrics]:
    rounds = [
        [_measure_session(browser, app, path) for app in (PCA_LENS_APP, TUTORIAL_APP)] for _ in range(ROUND_COUNT)
    ]
    return [SessionMetrics(*map(median, zip(*sessions, strict=True))) for sessions in zip(*rounds, strict=True)]


def _measure_session(browser: Browser, app: str | Path, path: Path) -> SessionMetrics:
    with tempfile.TemporaryDirectory() as directory:
        # A different name prevents cache hits, and without its last row the table gives a new figure.
        renamed_path = Path(directory) / f"other_{path.name}"
        renamed_path.write_bytes(path.read_bytes().rstrip().rpartition(b"\n")[0])
        with open_app(browser, app) as (tab, pid):
            with track_peak_memory(pid) as peak:
                upload_seconds, threshold_seconds = measure_upload(tab, path), measure_threshold_median(tab)
            return SessionMetrics(upload_seconds, measure_upload(tab, renamed_path), threshold_seconds, peak[0])
