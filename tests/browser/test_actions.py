"""Each action applies to the displayed state, and its result appears in the viewport."""

import re

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect

from pca_core import analyze
from tests.support.tables import make_factors, make_noise, make_tracks

LASSO_CORNERS = [(-1.5, -1.5), (1.5, -1.5), (1.5, 1.5), (-1.5, 1.5)]

HIGHLIGHTED_ROWS_SCRIPT = """plot => plot._fullData.flatMap(
    trace => [...trace.selectedpoints ?? []].map(index => trace.customdata[index])).sort((a, b) => a - b)"""


@pytest.fixture
def tab(open_tab, save_csv):
    tab = open_tab(width=1366, height=768)
    tab.load_table(save_csv(make_tracks()))
    return tab


@pytest.fixture
def outlier_tab(open_tab, save_csv):
    table = make_factors(200, 6).assign(name=[f"item {row}" for row in range(200)])
    table.loc[12, "x4"], table.loc[40, "x2"], table.loc[90, "x5"] = -90, 60, 40
    tab = open_tab("outliers", width=1366, height=768)
    tab.upload(save_csv(table))
    tab.wait_for_text("3 rows are outliers")
    return tab


def download_rows(tab):
    return pd.read_csv(tab.download("Download rows").path())


def assert_in_viewport(tab, text):
    expect(tab.page.get_by_text(text).first).to_be_in_viewport(ratio=1)


def test_click_after_lasso_selects_single_row(tab):
    tab.open_page("Scores")
    tab.draw_lasso("scores", LASSO_CORNERS)
    tab.wait_for_text("rows selected")
    assert_in_viewport(tab, "against the rest")
    scores = analyze(make_tracks()).scores
    row = scores["PC2"].idxmax()
    tab.click_point("scores", *scores.loc[row, ["PC1", "PC2"]])
    tab.wait_for_text("1 row selected")
    assert download_rows(tab)["Row"].tolist() == tab.get_plot("scores").evaluate(HIGHLIGHTED_ROWS_SCRIPT) == [row + 1]
    assert not tab.page.locator(".selectionlayer path").count()
    tab.click("Exclude and refit")
    tab.wait_for_text("1 row excluded")


def test_group_filter_removes_hidden_rows_from_selection(tab):
    tab.open_page("Scores")
    tab.draw_lasso("scores", LASSO_CORNERS)
    tab.wait_for_text("rows selected")
    rows = download_rows(tab)
    expected = rows.loc[rows["genre"] == "Rock", "Row"].tolist()
    tab.choose_options("Show only", "Rock")
    tab.wait_for_text(f"{len(expected)} rows selected")
    assert download_rows(tab)["Row"].tolist() == tab.get_plot("scores").evaluate(HIGHLIGHTED_ROWS_SCRIPT) == expected
    assert len(expected) < len(rows)


@pytest.mark.parametrize("waits_for_refit", [False, True])
def test_double_click_excludes_one_row(outlier_tab, waits_for_refit):
    tab, mouse = outlier_tab, outlier_tab.page.mouse
    button = tab.page.get_by_role("button", name="Exclude this row and refit")
    button.click()
    if waits_for_refit:
        tab.wait_for_text("1 row excluded")
        button.hover()
    mouse.down(click_count=2)
    mouse.up(click_count=2)
    tab.wait_for_text("excluded from the fit")
    assert "1 row excluded" in tab.text


def test_outlier_selection_is_synchronized_across_grid_plot_and_explanation(outlier_tab):
    tab = outlier_tab
    grid = tab.page.get_by_test_id("stDataFrame")

    def get_selected_names():
        return [row.locator("td").nth(0).text_content() for row in grid.locator("tr[aria-selected=true]").all()]

    grid.click(position={"x": 16, "y": 33 * 2.5}, delay=50)
    tab.wait_for_text("What puts item 40 (row 41) there")
    assert tab.get_plot("outliers").evaluate(HIGHLIGHTED_ROWS_SCRIPT) == [41] and get_selected_names() == ["item 40"]
    assert_in_viewport(tab, "What puts item 40")
    point = tab.get_plot("outliers").evaluate("({_fullData: [trace]}) => [trace.x[90], trace.y[90]]")
    tab.click_point("outliers", *point)
    tab.wait_for_text("What puts item 90 (row 91) there")
    assert tab.get_plot("outliers").evaluate(HIGHLIGHTED_ROWS_SCRIPT) == [91] and get_selected_names() == ["item 90"]


def test_outlier_bars_show_direction_and_value(outlier_tab):
    label, deviation = outlier_tab.get_plot("t2_by_column").evaluate(
        "({_fullData: [bar]}) => [bar.hovertext[0], bar.x[0]]"
    )
    inliers = make_factors(200, 6)["x4"].drop([12, 40, 90])
    assert label == "x4 = -90" and deviation == pytest.approx((-90 - inliers.mean()) / inliers.std(), rel=0.15)


def test_refit_on_one_cluster_shows_all_cluster_rows(tab):
    tab.open_page("Scores")
    tab.click("Clusters")
    tab.toggle("Colour every page by cluster")
    tab.click("Map")
    tab.choose_options("Show only", "Cluster 2")
    row_count = tab.get_trace_sizes("scores")["Cluster 2"]
    tab.click("Refit on these rows")
    tab.wait_for_text(f"{300 - row_count} rows excluded")
    assert sum(tab.get_trace_sizes("scores").values()) == row_count


def test_column_picker_shows_current_selection(open_tab, save_csv):
    tab = open_tab()
    tab.load_table(save_csv(make_factors(100, 70)))
    tab.click("Columns:", exact=False)
    tab.choose_options("Or leave these out", "x12")
    tab.click("Apply")
    tab.click("Columns: 69 of 70", exact=False)
    expect(dialog := tab.page.get_by_role("dialog")).to_contain_text("x12")
    tab.click("By pattern")
    tab.page.get_by_role("textbox", name="Names that contain").fill("x1?")
    tab.click("Apply")
    tab.click("Columns: 10 of 70", exact=False)
    expect(dialog.get_by_role("textbox")).to_have_value("x1?")
    tab.click("By range")
    assert [dialog.get_by_role("spinbutton", name=name).input_value() for name in ("From", "To")] == ["10", "19"]


def test_sentinel_in_unfitted_color_column_is_missing(open_tab, save_csv):
    table = make_factors(200, 4).assign(temperature=np.linspace(5, 30, 200).round(1)[::-1] + make_noise(200, 1)["x1"])
    table.loc[::10, "temperature"] = -200
    tab = open_tab()
    tab.load_table(save_csv(table))
    tab.click("Columns:", exact=False)
    tab.click("By pattern")
    tab.page.get_by_role("textbox", name="Names that contain").fill("x")
    tab.click("Apply")
    tab.wait_for_text("in 4 columns")
    tab.choose_options("Colour by", "temperature")
    assert tab.get_trace_sizes("scatter")["(blank)"] == 20


def test_report_download_uses_latest_toggle_state(tab):
    tab.open_page("Export")
    tab.page.evaluate("""window.clickBoth = () => {
        document.querySelector('[class*=report_includes_rows] input').click();
        setTimeout(() => document.querySelector('[class*=download-Download-report] button').click());
    }; 0""")
    for includes_rows in (False, True, False):
        with tab.page.expect_download() as download:
            tab.page.evaluate("clickBoth()")
        assert ("Song 1" in download.value.path().read_text(encoding="utf-8")) == includes_rows
        tab.wait_until_idle()


def test_failed_download_shows_cause(open_tab, save_csv):
    tab = open_tab()
    tab.load_table(save_csv(make_factors(20, 3).assign(text=["x" * 40_000, *"abcdefghijklmnopqrs"])))
    tab.open_page("Export")
    tab.click("Download workbook", exact=False)
    tab.wait_for_text("more text in one cell than Excel allows")


def test_scatter_matrix_renders_with_two_columns(open_tab, save_csv):
    tab = open_tab("scores")
    tab.upload(save_csv(make_noise(30, 2)))
    tab.wait_for_text("Columns: 2 of 2")
    tab.click("Matrix")
    assert list(tab.get_trace_sizes("scores_matrix").values()) == [30]


def test_varimax_leaves_flip_toggles_unchecked(open_tab):
    tab = open_tab("loadings")
    tab.choose_options("Or try a sample", "Music (simulated)")
    tab.press_threshold_keys("ArrowLeft")
    tab.wait_until_idle()
    tab.click("Varimax")
    for name in ("RC1", "RC2", "RC3", "RC4"):
        tab.choose_options("Component", name)
        assert not tab.page.get_by_role("switch", name="Flip its sign").is_checked()


def test_rejected_workbook_error_is_visible_and_lists_sheets(tab, tmp_path):
    with pd.ExcelWriter(path := tmp_path / "book.xlsx") as writer:
        make_noise(90, 1).to_excel(writer, sheet_name="One column", index=False)
        make_noise(10, 3).to_excel(writer, sheet_name="Table", index=False)
    tab.page.get_by_role("table", name="loadings").scroll_into_view_if_needed()
    tab.upload(path)
    tab.wait_for_text("“book.xlsx” was not loaded")
    assert tab.page.get_by_test_id("stMain").evaluate("main => main.scrollTop") > 100
    assert_in_viewport(tab, "was not loaded")
    tab.click("Reading options")
    tab.page.get_by_role("combobox", name="Sheet").click()
    assert tab.page.get_by_role("option").all_inner_texts() == ["One column", "Table"]
    tab.page.get_by_role("option", name="Table").click()
    tab.click("Read again")
    tab.wait_for_text("3 columns and 10 rows")


def test_chart_render_failure_is_logged(tab):
    tab.page.evaluate("Plotly.react = async () => { throw new Error('broken'); }; 0")
    tab.open_page("Variance")
    assert "could not be drawn" in tab.text and any("broken" in error for error in tab.errors)
    tab.errors.clear()


@pytest.mark.parametrize(("width", "height"), [(390, 720), (1366, 625)])
def test_main_workflow_fits_small_viewport(open_tab, save_csv, width, height):
    tab = open_tab(width=width, height=height)

    def open_sidebar():
        if width < 768:
            tab.page.get_by_test_id("stExpandSidebarButton").click()

    open_sidebar()
    tab.load_table(save_csv(make_tracks()))
    assert tab.page.get_by_test_id("stSidebar").get_attribute("data-collapsed") == str(width < 768).lower()
    open_sidebar()
    for name in ("Upload a table", "Variance threshold", "Colour by", "Columns: 6 of 7", "Standardise"):
        assert_in_viewport(tab, name)
    tab.click("Columns:", exact=False)
    for name in ("Use these columns", "Apply"):
        assert_in_viewport(tab, name)
    tab.click("By range")
    tab.page.get_by_label("From column").fill("6")
    tab.click("Apply")
    tab.wait_for_text("in 4 columns")
    assert tab.page.get_by_test_id("stMain").evaluate("main => main.scrollWidth <= main.clientWidth")


def test_learn_page_has_navigation_in_mobile_viewport(open_tab):
    tab = open_tab("learn", width=390, height=720)
    tab.page.get_by_test_id("stExpandSidebarButton").click()
    tab.page.get_by_role("link", name="Overview").click()
    tab.wait_for_text("PC1 alone holds")
    expect(tab.page.get_by_test_id("stSidebar")).to_have_attribute("data-collapsed", "true")


def test_main_workflow_is_keyboard_accessible(open_tab, save_csv):
    tab = open_tab()
    keyboard, path = tab.page.keyboard, save_csv(make_tracks())
    tab.page.on("filechooser", lambda chooser: chooser.set_files(path))

    def press_tab_until_focused(pattern, max_presses):
        for _ in range(max_presses):
            keyboard.press("Tab")
            if re.search(pattern, tab.page.evaluate("(e => e.ariaLabel ?? e.innerText)(document.activeElement)")):
                return
        pytest.fail(f"{pattern} is more than {max_presses} presses away")

    press_tab_until_focused("Upload$", 8)
    keyboard.press("Enter")
    tab.wait_for_text("300 rows")
    press_tab_until_focused("^Variance threshold", 10)
    keyboard.press("Home")
    tab.wait_for_text("50% threshold")
    press_tab_until_focused("^Columns:", 6)
    keyboard.press("Enter")
    tab.wait_for_text("Use these columns")
    press_tab_until_focused("^Use these columns", 6)
    keyboard.press("Backspace")
    press_tab_until_focused("^Apply", 4)
    keyboard.press("Enter")
    tab.wait_for_text("in 5 columns")
