"""Server memory with ten concurrent tabs, over fifty sequential uploads, and after the tabs are closed."""

import time

from playwright.sync_api import Browser

from benchmarks.inputs import TRACKS, Inputs, format_shape
from benchmarks.measure import format_duration, format_megabytes, get_resident_bytes, print_header, print_row
from benchmarks.stopwatch import measure_upload, wait_for_background_work
from pages.ui.server import SWEEP_INTERVAL_SECONDS
from pages.ui.store import GRACE_SECONDS
from tests.support.browser import Tab, launch_chromium, run_server

TAB_COUNT, UPLOAD_COUNT = 10, 50


def run_suite(inputs: Inputs) -> None:
    print_header(f"With tables of about {format_shape(TRACKS)}", "Result")
    with launch_chromium() as browser:
        _measure_sequential_uploads(browser, inputs)
        _measure_concurrent_tabs(browser, inputs)


def _measure_sequential_uploads(browser: Browser, inputs: Inputs) -> None:
    with run_server() as server:
        tab = Tab(browser, server.url, guard=False)
        for upload_number in range(1, UPLOAD_COUNT + 1):
            measure_upload(tab, inputs.ensure_file((TRACKS[0] + upload_number % TAB_COUNT, TRACKS[1])))
            tab.wait_until_idle()
            if upload_number == 1 or upload_number % 10 == 0:
                wait_for_background_work(tab)
                time.sleep(SWEEP_INTERVAL_SECONDS + 1)
                print_row(f"Memory after upload {upload_number}", format_megabytes(get_resident_bytes(server.pid)))
        tab.close()


def _measure_concurrent_tabs(browser: Browser, inputs: Inputs) -> None:
    row_counts = range(TRACKS[0], TRACKS[0] + TAB_COUNT)
    files = [inputs.ensure_file((row_count, TRACKS[1])) for row_count in row_counts]
    with run_server() as server:
        tabs = [Tab(browser, server.url, guard=False) for _ in row_counts]
        print_row(f"Memory with {TAB_COUNT} tabs on the sample", format_megabytes(get_resident_bytes(server.pid)))
        start = time.perf_counter()
        for tab, path in zip(tabs, files, strict=True):
            tab.upload(path)
        for tab, row_count in zip(tabs, row_counts, strict=True):
            tab.page.get_by_text(f"and {row_count:,} rows").wait_for()
        print_row(
            f"{TAB_COUNT} uploads at once, until each tab shows its own table",
            format_duration(time.perf_counter() - start),
        )
        for tab in tabs:
            wait_for_background_work(tab)
        print_row(f"Memory with {TAB_COUNT} tables", format_megabytes(get_resident_bytes(server.pid)))
        for tab in tabs:
            tab.close()
        time.sleep(delay_seconds := GRACE_SECONDS + 3 * SWEEP_INTERVAL_SECONDS)
        print_row(f"Memory {delay_seconds} s after closing them", format_megabytes(get_resident_bytes(server.pid)))
