import pytest

from tests.support.browser import CHROMIUM, Tab, launch_chromium, run_server
from tests.support.programs import require_program


@pytest.fixture(scope="session")
def browser():
    require_program(CHROMIUM, "No Chromium on PATH. Install it with: apt install chromium, or brew install chromium")
    with launch_chromium() as chromium:
        yield chromium


@pytest.fixture(scope="session")
def server(browser):
    with run_server() as process:
        yield process


@pytest.fixture
def save_csv(tmp_path):
    def write_csv(table, name="tracks.csv"):
        table.to_csv(tmp_path / name, index=False)
        return tmp_path / name

    return write_csv


@pytest.fixture
def open_tab(browser, server):
    """A factory of tabs. Teardown asserts that no tab displayed or logged an error, or made an external request."""
    tabs = []

    def create_tab(path="", url=None, **options):
        tabs.append(Tab(browser, url or server.url, path, **options))
        return tabs[-1]

    yield create_tab
    for tab in tabs:
        tab.close()
        assert "Something went wrong" not in tab.last_text
        assert "encountered an error" not in tab.last_text
        assert tab.blocked_requests == []
        assert tab.errors == []
