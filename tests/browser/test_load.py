"""Concurrent sessions, repeated uploads and race conditions. `make bench ONLY=load` runs longer versions."""

import sys
import time

import psutil
import pytest
from websockets.exceptions import InvalidStatus
from websockets.sync.client import connect

from pages.ui.navigation import PAGES
from pages.ui.server import SWEEP_INTERVAL_SECONDS
from tests.support.browser import VIEWS, run_server
from tests.support.tables import make_noise


def test_tabs_have_isolated_data_and_settings(open_tab, tmp_path):
    tabs = [open_tab() for _ in range(3)]
    for index, tab in enumerate(tabs):
        (upload_directory := tmp_path / str(index)).mkdir()
        make_noise(100 + index, 4).add_prefix(f"tab{index}").to_csv(upload_directory / "same_name.csv", index=False)
        tab.upload(upload_directory / "same_name.csv")
    for index, tab in enumerate(tabs):
        tab.wait_for_text(f"{100 + index} rows")
    tabs[0].press_threshold_keys("Home")
    tabs[0].wait_for_text("50% threshold")
    for index, tab in enumerate(tabs):
        assert ("50% threshold" in tab.text) == (index == 0)
        tab.open_page("Loadings")
        assert [f"tab{other_index}" in tab.text for other_index in range(3)] == [
            other_index == index for other_index in range(3)
        ]


@pytest.mark.parametrize("page", ["Data", "Learn"])
def test_upload_completes_across_page_switch(open_tab, tmp_path, page):
    make_noise(123, 4).to_csv(tmp_path / "slow.csv", index=False)
    tab, pending_routes = open_tab(), []
    tab.page.route("**/upload_file/**", lambda route: pending_routes.append(route), times=1)
    tab.upload(tmp_path / "slow.csv")
    tab.wait_until_idle()
    tab.open_page(page)
    pending_routes[0].continue_()
    tab.wait_until_idle()
    tab.open_page("Overview")
    tab.wait_for_text("123 rows")


@pytest.fixture
def single_malloc_arena(monkeypatch):
    """Use one malloc arena: with several, reserved memory varies by more than the size of a table."""
    monkeypatch.setenv("MALLOC_ARENA_MAX", "1")


def measure_memory(server):
    time.sleep(SWEEP_INTERVAL_SECONDS + 1)
    return psutil.Process(server.pid).memory_info().rss


def test_repeated_uploads_do_not_increase_memory(open_tab, tmp_path, single_malloc_arena):
    data = make_noise(2500, 400).to_csv(index=False).encode()
    with run_server() as server:
        tab, rss_samples = open_tab(url=server.url), []
        for index in range(9):
            (path := tmp_path / f"upload{index}.csv").write_bytes(data)
            tab.load_table(path)
            # Their widgets have callbacks, which Streamlit retains.
            for page in ("Scores", "Loadings", "Overview"):
                tab.open_page(page)
            if index in (2, 8):
                tab.wait_for_text("noise")
                rss_samples.append(measure_memory(server))
        tab.close()
    # Leaking files and tables would add over 8 * len(data) bytes, and leaking only tables over 2 * len(data).
    assert rss_samples[-1] - rss_samples[0] < 2 * len(data)


@pytest.mark.parametrize(("budget_mb", "freed_file_sizes"), [(1000, 0.7), (10, 1.5)])
def test_closed_tab_releases_table_and_file_over_budget(
    open_tab, tmp_path, single_malloc_arena, monkeypatch, budget_mb, freed_file_sizes
):
    monkeypatch.setenv("PCA_LENS_STORE_MB", str(budget_mb))
    make_noise(400_000, 20).to_parquet(path := tmp_path / "large.parquet")
    with run_server() as server:
        tab = open_tab(url=server.url)
        tab.load_table(path)
        for page in [*VIEWS, "Learn", "Overview"]:
            tab.open_page(page)
        tab.wait_for_text("noise")
        # The uploaded bytes and the parsed table each occupy about the file's size.
        max_rss_bytes, deadline = measure_memory(server) - freed_file_sizes * path.stat().st_size, time.monotonic() + 40
        tab.close()
        while (rss_bytes := measure_memory(server)) > max_rss_bytes:
            assert time.monotonic() < deadline, rss_bytes - max_rss_bytes


STUBBED_SERVER_SCRIPT = """
import sys, tempfile
from pathlib import Path
from streamlit import net_util
from streamlit.web import cli

log_path = Path(sys.argv[1])

def record(event):
    with log_path.open("a") as log:
        print(event, file=log)

net_util.get_internal_ip = net_util.get_external_ip = lambda: record("address lookup")
tempfile.SpooledTemporaryFile.rollover = lambda _: record("temporary file")
# The wildcard address is what starts the lookup. The socket itself stays on loopback.
from streamlit.web.server.starlette import starlette_server
starlette_server._get_bind_address = lambda _: "127.0.0.1"
cli.main(["run", "app.py", "--server.headless=true", "--server.address=0.0.0.0", f"--server.port={sys.argv[2]}"])
"""


def test_container_server_skips_address_lookup_and_upload_spooling(open_tab, tmp_path, save_csv):
    (script := tmp_path / "server.py").write_text(STUBBED_SERVER_SCRIPT)
    (log := tmp_path / "events.txt").touch()
    with run_server([sys.executable, script, log, "{port}"]) as server:
        with pytest.raises(InvalidStatus, match="403"):
            connect(f"ws://127.0.0.1:{server.port}/_stcore/stream", origin="http://elsewhere.invalid", proxy=None)
        tab = open_tab(url=server.url)
        tab.load_table(path := save_csv(make_noise(30_000, 4)))
        tab.close()
    assert path.stat().st_size > 2**20
    assert log.read_text() == ""


def test_rapid_inputs_and_reload_produce_consistent_state(open_tab):
    tab = open_tab()
    tab.press_threshold_keys("Home", *["ArrowRight"] * 7)
    for _ in range(3):
        tab.page.get_by_test_id("stCheckbox").locator("label").first.click()
    tab.wait_for_text("57% threshold")
    tab.wait_for_text("PC1 alone holds over 99.9%")
    assert not tab.page.get_by_role("switch").or_(tab.page.get_by_role("checkbox")).first.is_checked()
    tab.page.reload()
    tab.wait_for_text("57% threshold")


@pytest.mark.parametrize("name", PAGES)
def test_page_url_opens_on_cold_server(open_tab, name):
    with run_server() as server:
        tab = open_tab(name, url=server.url)
        assert tab.page.get_by_test_id("stTopNavLink").count() == len(PAGES)
        assert tab.page.url.endswith(f"/{name}") and not tab.page.get_by_role("dialog").count()
        expected = {"overview": "PC1 alone holds", "learn": "best line"}.get(name, PAGES[name])
        assert expected in tab.text
        tab.close()
