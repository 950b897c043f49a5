"""A workspace persists in its own browser tab and is inaccessible from other tabs."""

import time

import pandas as pd
import pytest
from playwright.sync_api import expect

from pages.ui.server import SWEEP_INTERVAL_SECONDS
from pages.ui.store import GRACE_SECONDS
from tests.support.browser import build_streamlit_command, find_free_port, run_server
from tests.support.proxy import Proxy
from tests.support.tables import make_tracks

READ_TOKEN_SCRIPT = "sessionStorage.getItem('pca-lens-token')"


def configure_workspace(tab, path):
    tab.load_table(path)
    tab.click("Columns:", exact=False)
    tab.click("By range")
    tab.page.get_by_label("From column").fill("5")
    tab.click("Apply")
    tab.open_page("Scores")
    tab.choose_options("Up", "PC3")
    tab.choose_options("Show only", "Rock")
    assert_workspace_is_displayed(tab)


def assert_workspace_is_displayed(tab):
    expect(tab.get_plot("scores").locator(".ytitle")).to_contain_text("PC3", timeout=30_000)
    tab.wait_until_idle()
    assert list(tab.get_trace_sizes("scores")) == ["Rock"]
    assert "Columns: 5 of 7" in tab.page.get_by_test_id("stSidebar").inner_text()
    assert not tab.page.get_by_role("alert").count()


def wait_for_connection(tab, is_connected):
    condition = "(document.querySelector('.stApp').dataset.testConnectionState === 'CONNECTED')"
    tab.page.wait_for_function(f"expected => {condition} === expected", arg=is_connected)


def test_reload_back_and_forward_restore_workspace(open_tab, save_csv, server):
    configure_workspace(tab := open_tab(), save_csv(make_tracks()))
    tab.page.reload()
    assert_workspace_is_displayed(tab)
    tab.page.goto(f"{server.url}/_stcore/health")
    tab.page.go_back()
    assert_workspace_is_displayed(tab)
    tab.page.go_back()
    tab.wait_for_text("5 columns and 300 rows")
    tab.page.go_forward()
    assert_workspace_is_displayed(tab)
    tab.click("Undo", exact=False)
    tab.wait_for_text("Columns: 6 of 7")


def test_workspace_is_restored_after_session_expires(open_tab, save_csv):
    with run_server([*build_streamlit_command(), "--server.disconnectedSessionTTL=1"]) as server:
        proxy = Proxy(server.port)
        configure_workspace(tab := open_tab(url=proxy.url), save_csv(make_tracks()))
        proxy.disconnect()
        wait_for_connection(tab, False)
        time.sleep(GRACE_SECONDS + 2 * SWEEP_INTERVAL_SECONDS)
        expect(tab.page.get_by_test_id("stMain")).to_have_css("opacity", "0.4")
        proxy.restore()
        wait_for_connection(tab, True)
        assert_workspace_is_displayed(tab)
        tab.ignore_network_errors()
        # The first click after reconnection must take effect.
        tab.toggle("Standardise")
        tab.wait_for_text("Refitted after the scaling changed")
        assert_workspace_is_displayed(tab)
        tab.close()
        proxy.close()


def test_server_restart_is_reported_without_interaction(open_tab, save_csv):
    with run_server(port=(port := find_free_port())) as server:
        (tab := open_tab(url=server.url)).load_table(save_csv(make_tracks()))
        tab.press_threshold_keys("Home")
        tab.wait_for_text("50% threshold")
        tab.wait_for_text("This map shows")
    with run_server(port=port):
        tab.wait_for_text("earlier table and choices are gone")
        assert "Penguins" in tab.text and "90% threshold" in tab.text
        assert tab.page.get_by_test_id("stSliderThumbValue").inner_text() == "90%"
        tab.close()
    tab.ignore_network_errors()


def test_copied_url_does_not_expose_workspace(open_tab, save_csv, server):
    configure_workspace(tab := open_tab(), save_csv(make_tracks()))
    token = tab.page.evaluate(READ_TOKEN_SCRIPT)
    assert len(token) >= 43 and not any(token in url for url in [tab.page.url, *tab.requests])
    other_browser_tab = open_tab(tab.page.url.removeprefix(f"{server.url}/"))
    other_browser_tab.open_page("Overview")
    assert "Penguins" in other_browser_tab.text and "gone" not in other_browser_tab.text
    second_tab = tab.context.new_page()
    second_tab.goto(server.url)
    expect(second_tab.locator(".lens-title")).to_have_text("Penguins", timeout=30_000)


def test_close_table_discards_workspace_and_downloads(open_tab, save_csv):
    (tab := open_tab()).load_table(save_csv(make_tracks()))
    token = tab.page.evaluate(READ_TOKEN_SCRIPT)
    tab.open_page("Export")
    assert len(pd.read_csv(tab.download("CSV").path())) == 300
    # This second download is built, but never fetched.
    tab.page.route("**/download/*", lambda route: route.fulfill(body=""))
    tab.download("CSV")
    fetched_url, pending_url = (url for url in tab.requests if "/download/" in url)

    def request_download(url, token):
        return tab.context.request.post(url, headers={"X-Workspace-Token": token}).status

    assert request_download(fetched_url, token) == request_download(pending_url, "other") == 404
    tab.click("Close this table", exact=False)
    tab.wait_for_text("has forgotten it")
    assert request_download(pending_url, token) == 404
    assert tab.page.get_by_test_id("stSidebar").get_by_role("button", name="Undo").is_disabled()
    tab.page.evaluate("token => sessionStorage.setItem('pca-lens-token', token)", token)
    tab.page.reload()
    tab.wait_for_text("earlier table and choices are gone")


def test_sample_and_threshold_changes_are_history_steps(open_tab, save_csv):
    (tab := open_tab()).load_table(save_csv(make_tracks()))
    tab.press_threshold_keys("Home")
    tab.wait_for_text("50% threshold")
    tab.choose_options("Or try a sample", "Wine")
    tab.click("Undo", exact=False)
    tab.wait_for_text("6 columns and 300 rows")
    assert "50% threshold" in tab.text
    tab.click("Undo", exact=False)
    tab.wait_for_text("90% threshold")
    for _ in range(2):
        tab.click("Redo", exact=False)
    tab.wait_for_text("178 rows")
    tab.choose_options("Or try a sample", "Back to tracks.csv")
    tab.wait_for_text("6 columns and 300 rows")


@pytest.mark.parametrize("is_single_upload", [True, False])
def test_uploader_reopens_model_with_color_and_axes(open_tab, save_csv, tmp_path, is_single_upload):
    (tab := open_tab("scores")).upload(table_path := save_csv(make_tracks()))
    tab.wait_for_text("Columns: 6 of 7")
    tab.choose_options("Up", "PC3")
    tab.choose_options("Colour by", "tempo")
    tab.toggle("Standardise")
    tab.open_page("Export")
    tab.click("Model")
    tab.download("Download model").save_as(model_path := tmp_path / "model.json")

    tab = open_tab("scores")
    if is_single_upload:
        tab.upload([table_path, model_path])
    else:
        tab.upload(model_path)
        tab.wait_for_text("Upload the table that it was fitted on")
        tab.upload(table_path)
    tab.wait_for_text("Reopened the analysis of “tracks.csv” from “model.json”")
    expect(tab.get_plot("scores").locator(".ytitle")).to_contain_text("PC3")
    expect(tab.get_plot("scores").locator(".colorbar")).to_contain_text("tempo")
    assert not tab.page.get_by_role("switch", name="Standardise").is_checked()


def test_typed_name_persists_after_immediate_page_switch(open_tab):
    tab = open_tab("loadings")
    for number in range(4):
        tab.page.get_by_label("Give it a name").fill(f"Name {number}")
        tab.open_page("Overview", wait=False)
        tab.wait_for_text("alone holds")
        assert f"Name {number} alone holds" in tab.text
        tab.open_page("Loadings")
