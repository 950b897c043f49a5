"""The latency of every page and action in Chromium, from the click until the page is idle."""

from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from statistics import median

from playwright.sync_api import Browser

from benchmarks.dashboard import PCA_LENS_APP, TUTORIAL_APP, measure_threshold_median, open_app
from benchmarks.inputs import SHAPES, TALL, Inputs
from benchmarks.measure import print_timing_table
from benchmarks.stopwatch import measure_action, measure_upload, wait_for_background_work
from tests.support.browser import CONDITIONAL_VIEWS, VIEWS, Tab, launch_chromium

# The maximum number of plotted rows, for comparison with TALL.
MAX_PLOTTED_SHAPE = (20_000, TALL[1])

type Action = tuple[str, Callable[[], object]]


def run_suite(inputs: Inputs) -> None:
    with launch_chromium() as browser:
        files = inputs.ensure_csv_files((*SHAPES, MAX_PLOTTED_SHAPE))
        print_timing_table("Click", {name: _measure_actions(browser, path) for name, path in files.items()})


def _measure_actions(browser: Browser, path: Path) -> dict[str, float]:
    with open_app(browser, TUTORIAL_APP) as (tab, _):
        measure_upload(tab, path)
        times = {"The tutorial app’s threshold": [measure_threshold_median(tab)]}
    with open_app(browser, PCA_LENS_APP) as (tab, _):
        measure_upload(tab, path)
        for name, action in _iter_actions(tab):
            wait_for_background_work(tab)
            times.setdefault(name, []).append(measure_action(tab, action))
    return {name: median(samples) for name, samples in times.items()}


def _iter_actions(tab: Tab) -> Iterator[Action]:
    for page, views in VIEWS.items():
        yield page, partial(tab.open_page, page, wait=False)
        for view in views[1:]:
            if view not in CONDITIONAL_VIEWS or tab.has_view(view):
                yield f"{page}: {view}", partial(tab.click, view, wait=False)
    yield "Learn", partial(tab.open_page, "Learn", wait=False)
    for step in "234567":
        yield "Learn: another step", partial(tab.click, step, wait=False)
    tab.open_page("Scores")
    tab.click("Map")
    for axis in ("PC3", "PC4", "PC2"):
        yield "Another axis", partial(tab.click_option, "Up", axis)
    color_selector = tab.page.get_by_role("combobox", name="Colour by")
    initial_option = color_selector.input_value()
    color_selector.click()
    other_options = [name for name in tab.page.get_by_role("option").all_inner_texts() if name != initial_option]
    tab.page.keyboard.press("Escape")
    for name in [*other_options[-2:], *filter(None, [initial_option])]:
        yield "Another colour", partial(tab.click_option, "Colour by", name)
    (_, right), (_, top) = tab.get_ranges("scores")
    vertices = [(0, 0), (right / 2, 0), (right / 2, top / 2), (0, top / 2)]
    yield "Lasso", partial(tab.draw_lasso, "scores", vertices, wait=False)
    yield "Exclude and refit", partial(tab.click, "Exclude and refit", wait=False)
    yield "Undo", partial(tab.click, "Undo", exact=False, wait=False)
    tab.open_page("Overview")
    for _ in range(2):
        yield "Standardise", partial(tab.toggle, "Standardise", wait=False)
