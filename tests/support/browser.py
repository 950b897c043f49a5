"""Start the dashboard on loopback, and drive it in Chromium. The benchmarks use this too."""

import os
import re
import shutil
import socket
import subprocess
import sys
import time
import urllib.request
from contextlib import contextmanager
from pathlib import Path

from playwright.sync_api import sync_playwright

ROOT = Path(__file__).parents[2]
CHROMIUM = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
CHROMIUM_FLAGS = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-quic",
    "--no-first-run",
]
IS_IDLE = """() => document.querySelector('[data-testid=stApp]')?.dataset.testScriptState === 'notRunning'
    && document.querySelector('.st-key-commands')
    && !document.querySelector('[data-stale=true], [data-testid=stSkeleton], .lens-chart[aria-busy=true]')
    && [...document.querySelectorAll('.stBidiComponent:not([class*=st-key-script-] *)')]
        .every((chart) => chart.querySelector('.lens-chart'))"""

VIEWS = {
    "Data": ["Prepare", "Columns", "Preview", "Histogram", "Correlations"],
    "Variance": ["Verdicts", "Summary table", "Trade-off", "Cross-validation"],
    "Loadings": ["One component", "Table", "Heatmap", "Correlation circle", "R, scikit-learn and SPSS"],
    "Scores": ["Map", "3D", "Matrix", "Ranking", "Groups", "Clusters", "Other columns", "Score new rows"],
    "Outliers": [],
    "Export": ["Files", "Model", "Code"],
}
CONDITIONAL_VIEWS = {"Groups", "Other columns"}  # offered only for the tables that they apply to


def find_free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def build_streamlit_command(app="app.py"):
    return [sys.executable, "-m", "streamlit", "run", app, "--server.headless=true", "--server.port={port}"]


@contextmanager
def run_server(command=None, cwd=ROOT, log=subprocess.DEVNULL, port=None):
    """Run a server, by default `streamlit run app.py`; "{port}" in `command` is replaced by the port number."""
    port, command = port or find_free_port(), command or build_streamlit_command()
    environment = {**os.environ, "PYTHONUNBUFFERED": "1"}
    process = subprocess.Popen(
        [str(part).format(port=port) for part in command], cwd=cwd, stdout=log, stderr=log, env=environment
    )
    process.url, process.port = f"http://127.0.0.1:{port}", port
    try:
        _wait_until_healthy(process)
        yield process
    finally:
        process.kill()
        process.wait()


def _wait_until_healthy(process):
    opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    for _ in range(600):
        try:
            opener.open(f"{process.url}/_stcore/health", timeout=1).close()
            return
        except OSError:
            assert process.poll() is None, f"The server exited with status {process.returncode}."
            time.sleep(0.1)
    raise TimeoutError(f"The server at {process.url} did not pass its health check.")


@contextmanager
def launch_chromium():
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=CHROMIUM, args=CHROMIUM_FLAGS)
        yield browser
        browser.close()


class Tab:
    """A page in its own browser context. With `guard`, requests outside `url` go to `blocked_requests` and abort."""

    def __init__(self, browser, url, path="", width=1280, height=900, scheme="light", guard=True):
        self.context = browser.new_context(viewport={"width": width, "height": height}, color_scheme=scheme)
        self.page = self.context.new_page()
        self.page.set_default_timeout(float(os.environ.get("BROWSER_TIMEOUT_MS", 60_000)))
        self.blocked_requests, self.requests, self.received, self.sent, self.errors = [], [], [], [], []
        if guard:
            self.context.route(lambda request_url: not request_url.startswith(url), self._abort_request)
            self.page.on("request", lambda request: self.requests.append(request.url))
            self.page.on("websocket", self._record_frames)
            self.page.on("pageerror", lambda error: self.errors.append(str(error)))
            self.page.on("console", self._record_console_error)
        self.page.goto(f"{url}/{path}")
        self.wait_until_idle()

    def _abort_request(self, route):
        self.blocked_requests.append(route.request.url)
        route.abort()

    def _record_console_error(self, message):
        # Under a page's URL, Streamlit probes for its endpoints there before it tries the root.
        is_probe = "404" in message.text and "/_stcore/" in message.location["url"]
        if message.type == "error" and not is_probe:
            self.errors.append(message.text)

    def ignore_network_errors(self):
        """Remove from `errors` the network errors that a deliberate disconnection causes."""
        self.errors[:] = [error for error in self.errors if not re.search("net::|WebSocket|ping|Client Error", error)]

    def _record_frames(self, websocket):
        websocket.on("framereceived", lambda frame: self.received.append(frame))
        websocket.on("framesent", lambda frame: self.sent.append(frame))

    def wait_until_idle(self):
        """Wait for IS_IDLE twice, because a script run starts with a delay after a click."""
        for _ in range(2):
            self.page.wait_for_timeout(200)
            self.page.wait_for_function(IS_IDLE)

    def wait_for_text(self, text):
        self.page.get_by_text(text).first.wait_for()
        self.wait_until_idle()

    @property
    def text(self):
        return self.page.get_by_test_id("stMain").inner_text()

    def upload(self, path, area="stSidebar", nth=0):
        self.page.get_by_test_id(area).locator("input[type=file]").nth(nth).set_input_files(path)

    def load_table(self, path):
        self.upload(path)
        self.page.wait_for_function(
            "name => document.querySelector('.lens-title')?.textContent.includes(name)", arg=Path(path).name
        )
        self.wait_until_idle()

    def open_page(self, title, wait=True):
        self._press(self.page.get_by_test_id("stTopNavLink").filter(has_text=title), wait)

    def click(self, name, exact=True, wait=True):
        button, radio = (self.page.get_by_role(role, name=name, exact=exact) for role in ("button", "radio"))
        self._press(button.or_(radio).filter(visible=True), wait)

    def has_view(self, title):
        return bool(self.page.get_by_role("radio", name=title, exact=True).count())

    def toggle(self, label, wait=True):
        self._press(self.page.get_by_test_id("stCheckbox").filter(has_text=label).locator("label"), wait)

    def _press(self, target, wait):
        target.first.click()
        if wait:
            self.wait_until_idle()

    def click_option(self, label, option):
        combobox = self.page.get_by_role("combobox", name=label).first
        combobox.click()
        combobox.fill(option)
        self.page.get_by_role("option", name=option, exact=True).first.click()

    def choose_options(self, label, *options):
        for option in options:
            self.click_option(label, option)
            self.wait_until_idle()
        if self.page.get_by_role("listbox").count():
            self.page.keyboard.press("Escape")
            self.page.get_by_role("listbox").wait_for(state="detached")

    def press_threshold_keys(self, *keys):
        slider = self.page.get_by_test_id("stSidebar").get_by_role("slider")
        for key in keys:
            slider.press(key)

    def get_plot(self, key):
        return self.page.locator(f'[class*="st-key-{key}"] .js-plotly-plot').first

    def get_trace_sizes(self, key):
        """Return the point count of each trace of plot `key`, by trace name."""
        return dict(self.get_plot(key).evaluate("plot => plot._fullData.map(trace => [trace.name, trace.x?.length])"))

    def to_pixel(self, key, x, y):
        """Convert the data coordinates (`x`, `y`) of plot `key` to viewport pixels."""
        self.get_plot(key).scroll_into_view_if_needed()
        return self.get_plot(key).evaluate(
            """(plot, [x, y]) => {
                const box = plot.getBoundingClientRect(), {xaxis, yaxis} = plot._fullLayout;
                return [box.left + xaxis._offset + xaxis.l2p(x), box.top + yaxis._offset + yaxis.l2p(y)];
            }""",
            [x, y],
        )

    def click_point(self, key, x, y):
        """Hover over (`x`, `y`), then click: Plotly attributes a click to the hovered point."""
        self.page.mouse.move(*self.to_pixel(key, x, y), steps=3)
        self.get_plot(key).locator(".hovertext").wait_for()
        self.page.mouse.click(*self.to_pixel(key, x, y), delay=100)

    def click_tool(self, key, title):
        """Click the toolbar button `title` of plot `key`."""
        self.get_plot(key).hover()
        self.get_plot(key).locator(f'[data-title="{title}"]').click()
        self.wait_until_idle()

    def get_ranges(self, key):
        return self.get_plot(key).evaluate("({_fullLayout: {xaxis, yaxis}}) => [xaxis.range, yaxis.range]")

    def draw_lasso(self, key, corners, wait=True):
        self.click_tool(key, "Lasso Select")
        first_corner, *other_corners = [self.to_pixel(key, *corner) for corner in corners]
        self.page.mouse.move(*first_corner)
        self.page.mouse.down()
        for corner in [*other_corners, first_corner]:
            self.page.mouse.move(*corner, steps=4)
        self.page.mouse.up()
        if wait:
            self.wait_until_idle()

    def download(self, name):
        with self.page.expect_download() as download_info:
            self.page.get_by_role("button", name=name).first.click()
        self.wait_until_idle()
        return download_info.value

    def close(self):
        if not self.page.is_closed():
            self.last_text = self.text
        self.context.close()
