"""The time from the command to the first picture in a new browser, against a Streamlit app with one small chart."""

import time
from functools import partial
from pathlib import Path
from statistics import median

from playwright.sync_api import Page

from benchmarks.commands import EXECUTABLE
from benchmarks.inputs import Inputs
from benchmarks.measure import format_duration, print_header, print_row
from tests.support.browser import build_streamlit_command, launch_chromium, run_server

ROUND_COUNT = 7
COMMANDS = (
    [EXECUTABLE, "--no-browser", "--port", "{port}"],
    build_streamlit_command(Path(__file__).with_name("chart_app.py")),
)
HAS_POINTS = "() => document.querySelector('.js-plotly-plot .scatterlayer .point')"


def run_suite(inputs: Inputs) -> None:
    rounds = [[_measure_first_picture(command) for command in COMMANDS] for _ in range(ROUND_COUNT)]
    print_header("To the first picture", "PCA Lens", "One chart", "Our time over its")
    for index, title in enumerate(["From the command", "A new visit to the running server"]):
        seconds, baseline_seconds = (median(times[index] for times in column) for column in zip(*rounds, strict=True))
        print_row(title, *map(format_duration, (seconds, baseline_seconds)), f"{seconds / baseline_seconds:.2f}x")


def _measure_first_picture(command: list[object]) -> tuple[float, float]:
    """Return the seconds from the start of the server, and from a second visit. Each visit has an empty cache."""
    with launch_chromium() as browser:
        first_page, second_page = (browser.new_page(viewport={"width": 1366, "height": 768}) for _ in range(2))
        start = time.perf_counter()
        with run_server(command) as server:
            visit = partial(_wait_for_picture, server.url)
            cold_seconds = visit(first_page) - start
            first_page.close()
            time.sleep(2)
            start = time.perf_counter()
            return cold_seconds, visit(second_page) - start


def _wait_for_picture(url: str, page: Page) -> float:
    page.goto(url, wait_until="commit")
    page.wait_for_function(HAS_POINTS, polling=20)
    return time.perf_counter()
