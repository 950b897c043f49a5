"""End-to-end tests of the dashboard pages."""

import re

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from pca_core import Recipe, analyze, load_model
from tests.support.browser import CONDITIONAL_VIEWS, VIEWS
from tests.support.tables import compute_svd_pca, make_factors, make_noise, make_tracks


@pytest.fixture
def tab(open_tab, save_csv):
    tab = open_tab(height=1300)
    tab.load_table(save_csv(make_tracks()))
    return tab


def format_pc1_share(values, standardize=True):
    eigenvalues = compute_svd_pca(values, standardize)[0]
    return f"{eigenvalues[0] / eigenvalues.sum():.1%}"


def visit_all_views(tab):
    """Open each view of each page in `tab`, and yield (page, view)."""
    for page, views in VIEWS.items():
        tab.open_page(page)
        for view in views or [None]:
            if view in CONDITIONAL_VIEWS and not tab.has_view(view):
                continue
            if view:
                tab.click(view)
            assert not tab.page.get_by_role("alert").count(), (page, view, tab.text)
            yield page, view


def test_initial_page_shows_sample_analysis(open_tab):
    tab = open_tab()
    tab.wait_for_text("PC1 is solid")
    assert "Penguins" in tab.text
    assert {"Adelie", "Gentoo", "Chinstrap"} <= set(tab.get_trace_sizes("scatter"))
    sidebar = tab.page.get_by_test_id("stSidebar")
    assert sidebar.get_by_test_id("stFileUploader").is_visible() and sidebar.get_by_test_id("stSlider").is_visible()


def test_upload_column_threshold_and_color_controls_update_analysis(tab):
    table = make_tracks()
    assert (
        f"PC1 alone holds {format_pc1_share(table.iloc[:, 3:])}" in tab.text
        and "Left out track_id (ID) and 2 text columns" in tab.text
    )
    assert tab.get_trace_sizes("scatter") == table["genre"].value_counts().to_dict() | {"Centres": 5}

    tab.click("Columns: 6 of 7", exact=False)
    tab.click("By range")
    tab.page.get_by_label("From column").fill("6")
    tab.click("Apply")
    tab.wait_for_text(f"PC1 alone holds {format_pc1_share(table.iloc[:, 5:])}")
    tab.click("Columns:", exact=False)
    tab.click("By pattern")
    tab.page.get_by_role("textbox", name="Names that contain").fill("ness, ener*")
    tab.click("Apply")
    tab.wait_for_text("in 3 columns")
    tab.click("Columns:", exact=False)
    tab.click("By name")
    tab.choose_options("Use these columns", "tempo")
    tab.click("Apply")
    selected_columns = table[["loudness", "liveness", "energy", "tempo"]]
    tab.wait_for_text(f"PC1 alone holds {format_pc1_share(selected_columns)}")
    tab.page.keyboard.press("Escape")

    tab.press_threshold_keys("End")
    tab.wait_for_text("4 components hold 100.0%")
    tab.toggle("Standardise")
    tab.wait_for_text(f"PC1 alone holds {format_pc1_share(selected_columns, standardize=False)}")
    tab.choose_options("Colour by", "speech")
    tab.get_plot("scatter").locator(".colorbar").wait_for()


def test_threshold_change_does_not_resend_or_redraw_scatter(tab):
    tab.wait_for_text("This map shows")
    tab.get_plot("scatter").evaluate("plot => plot.untouched = true")
    tab.received.clear()
    tab.press_threshold_keys("Home")
    tab.wait_for_text("50% threshold")
    payload = b"".join(tab.received)
    assert b"Cumulative" in payload and b"Song 1" not in payload
    assert tab.get_plot("scatter").evaluate("plot => plot.untouched")


def test_slider_shows_threshold_on_every_page(tab):
    tab.press_threshold_keys("ArrowLeft")
    tab.wait_for_text("89% threshold")
    for page in VIEWS:
        tab.open_page(page)
        assert tab.page.get_by_test_id("stSliderThumbValue").first.inner_text() == "89%", page


def test_late_loading_slider_initializes_to_threshold(open_tab):
    tab, pending = open_tab(), []
    tab.page.route("**/Slider.*.js", lambda route: pending.append(route))
    tab.page.reload()
    tab.toggle("Standardise", wait=False)
    tab.page.get_by_text("Refitted").wait_for()
    assert pending and not tab.page.get_by_test_id("stSliderThumbValue").count()
    pending[0].continue_()
    assert tab.page.get_by_test_id("stSliderThumbValue").first.inner_text() == "90%"


def test_click_on_stale_page_does_not_restore_sample(open_tab, save_csv):
    tab, pending, relay_state = open_tab(), [], {"is_delayed": False}

    def relay_frames(socket):
        relay_state["socket"] = socket
        socket.connect_to_server().on_message(
            lambda frame: (pending.append if relay_state["is_delayed"] else socket.send)(frame)
        )

    tab.page.route_web_socket("**/stream", relay_frames)
    tab.page.reload()
    tab.wait_for_text("This map shows")
    with tab.page.expect_request("**/upload_file/**"):
        tab.upload(save_csv(make_tracks()))
    relay_state["is_delayed"] = True
    while not any(b"300 rows" in frame for frame in pending):
        tab.page.wait_for_timeout(100)
    tab.toggle("Standardise", wait=False)
    tab.page.wait_for_timeout(1000)
    relay_state["is_delayed"] = False
    for frame in pending:
        relay_state["socket"].send(frame)
    tab.wait_until_idle()
    assert "tracks.csv" in tab.text and "Refitted" in tab.text


def test_failed_upload_keeps_previous_table_and_allows_new_read_options(tab, tmp_path):
    (tmp_path / "vague.csv").write_text('a,b\n"1,234",1\n"2,500",5\n"7,125",4\n')
    tab.upload(tmp_path / "vague.csv")
    tab.wait_for_text("could be 1234 or 1.234")
    assert "6 columns and 300 rows" in tab.text
    tab.click("Reading options", exact=False)
    tab.choose_options("Decimal mark", "comma")
    tab.click("Read again")
    tab.wait_for_text("2 columns and 3 rows")


def test_data_page_supports_note_actions_transpose_and_log(open_tab, save_csv):
    counts = np.exp(make_factors(40, 8) / 2 + 4).round().astype(int)
    tab = open_tab("data")
    tab.upload(save_csv(counts.rename_axis("gene_id").reset_index()))
    tab.wait_for_text("The analysis uses 40 rows and 8 columns")
    tab.click("Use anyway")
    tab.wait_for_text("The analysis uses 40 rows and 9 columns")
    tab.toggle("My samples are in columns")
    tab.wait_for_text("The analysis uses 8 rows and 40 columns")
    tab.toggle("Every column")
    tab.wait_for_text(f"to {format_pc1_share(np.log(counts.T + (counts.T.min() == 0)))}")


def test_rule_name_flip_and_rotation_apply_to_all_pages(tab):
    tab.open_page("Variance")
    tab.page.locator(".st-key-rule-kaiser button").click()
    tab.wait_for_text(f"You keep {(compute_svd_pca(make_tracks().iloc[:, 3:])[0] > 1).sum()}")
    tab.open_page("Loadings")
    tab.click("Varimax")
    tab.page.get_by_label("Give it a name").fill("Drive")
    tab.page.keyboard.press("Enter")
    tab.wait_for_text("High Drive means")
    tab.toggle("Flip its sign")
    tab.open_page("Overview")
    tab.wait_for_text("Drive alone holds")
    tab.open_page("Export")
    expected = analyze(make_tracks(), Recipe(keep="kaiser", rotation="varimax", flip=[1])).scores["RC1"]
    assert_allclose(pd.read_csv(tab.download("CSV").path())["Drive"], expected)


def test_scores_page_supports_filter_lasso_click_exclude_and_undo(tab, save_csv):
    table, scores = make_tracks(), analyze(make_tracks()).scores
    tab.open_page("Scores")
    initial_ranges = tab.get_ranges("scores")
    genres = ["Rock", "Electronic", "Classical"]
    tab.choose_options("Show only", *genres)
    assert set(tab.get_trace_sizes("scores")) == set(genres)
    assert_allclose(tab.get_ranges("scores"), initial_ranges, atol=0.05)

    visible_scores = scores[table["genre"].isin(genres)]
    top_row = visible_scores["PC2"].idxmax()
    tab.click_point("scores", *visible_scores.loc[top_row, ["PC1", "PC2"]])
    tab.wait_for_text(f"Why Song {top_row} sits there")

    # The lasso's left edge is in the widest gap, so a one-pixel error cannot change the selection.
    x_values = np.sort(visible_scores["PC1"][visible_scores["PC1"].abs() < 1.5])
    edge = x_values[np.diff(x_values).argmax() :][:2].mean()
    right, (low, high) = (
        visible_scores["PC1"].max() + 0.1,
        visible_scores["PC2"].agg(["min", "max"]) + np.array([-0.1, 0.1]),
    )
    tab.draw_lasso("scores", [(edge, low), (right, low), (right, high), (edge, high)])
    selected_rows = visible_scores.index[visible_scores["PC1"] > edge]
    tab.wait_for_text(f"{len(selected_rows)} rows selected")
    assert "against the rest" in tab.text
    assert (pd.read_csv(tab.download("Download rows").path())["Row"] - 1).tolist() == selected_rows.tolist()

    tab.open_page("Loadings")
    tab.open_page("Scores")
    assert set(tab.get_trace_sizes("scores")) == set(genres) and f"{len(selected_rows)} rows selected" in tab.text

    tab.click("Exclude and refit")
    tab.wait_for_text(
        f"went from {format_pc1_share(table.iloc[:, 3:])} to {format_pc1_share(table.iloc[:, 3:].drop(selected_rows))}"
    )
    tab.open_page("Variance")
    assert f"{len(selected_rows)} rows excluded" in tab.text
    tab.click("Undo", exact=False)
    tab.open_page("Overview")
    assert "excluded" not in tab.text and "300 rows" in tab.text

    tab.load_table(save_csv(make_tracks(seed=1), "other.csv"))
    tab.open_page("Scores")
    assert len(tab.get_trace_sizes("scores")) == 5 and "selected" not in tab.text


def test_scores_page_supports_overlays_search_and_cluster_colors(tab):
    tab.open_page("Scores")
    tab.click("Options", exact=False)
    for label in ("Arrows for columns", "Group outlines", "Point names"):
        tab.toggle(label)
    tab.page.keyboard.press("Escape")
    assert all(part in tab.text for part in ("weights times", "about 95%", "energy", "Song "))
    tab.page.get_by_label("Find a row").fill("song 217")
    tab.page.keyboard.press("Enter")
    tab.wait_for_text("Why Song 217 sits there")
    tab.click("Clusters")
    tab.toggle("Colour every page by cluster")
    tab.open_page("Overview")
    assert "Cluster 1" in tab.get_trace_sizes("scatter")


def test_outlier_is_explained_and_excluded_only_on_request(open_tab, save_csv):
    table = make_factors(200, 6).assign(name=[f"item {row}" for row in range(200)])
    table.loc[12, "x4"] = 60
    tab = open_tab("outliers", height=1300)
    tab.upload(save_csv(table))
    tab.wait_for_text("What puts item 12 (row 13) there")
    assert "excluded" not in tab.text
    tab.click("Exclude 1 outlier and refit")
    tab.wait_for_text("No row is an outlier")
    tab.click("Restore all rows")
    tab.wait_for_text("1 row is an outlier")


def test_downloads_are_valid_and_model_round_trips(tab, save_csv, tmp_path):
    tab.press_threshold_keys("Home")
    tab.wait_for_text("50% threshold")
    tab.open_page("Export")
    assert not any("/download/" in url for url in tab.requests)
    assert "Findings" in tab.download("Download report").path().read_text(encoding="utf-8")
    assert len(pd.read_excel(tab.download("Download workbook").path(), "Scores")) == 300
    assert len(pd.read_parquet(tab.download("Parquet").path())) == 300
    tab.click("Model")
    tab.download("Download model").save_as(tmp_path / "model.json")
    assert load_model(tmp_path / "model.json").recipe.variance == 0.5

    new_rows = make_tracks(50, seed=4)
    new_rows.loc[0, "tempo"] = 300
    tab.open_page("Scores")
    tab.click("Score new rows")
    tab.upload(save_csv(new_rows, "new.csv"), "stMain")
    tab.wait_for_text("50 rows on the model’s axes. 1 row is an outlier")
    assert tab.get_trace_sizes("new_rows")["Fitted rows"] == 300
    tab.press_threshold_keys("End")
    tab.wait_until_idle()
    tab.upload(tmp_path / "model.json", "stMain", 1)
    tab.click("Apply to the loaded table")
    tab.wait_for_text("300 rows on the model’s axes")
    tab.open_page("Export")
    tab.click("Reopen its analysis")
    tab.open_page("Overview")
    tab.wait_for_text("50% threshold")


def test_user_text_is_escaped_on_every_page_and_triggers_no_request(open_tab, save_csv, server):
    injected_url = f"{server.url}/injected"
    texts = ["**b** :smile: %{x}", f"![i]({injected_url})", "<b>t</b>&amp;$a$", f"<img src={injected_url}>"]
    table = make_factors(60, 4).set_axis(texts, axis=1)
    table[":red[kind] <i>k</i>"], table["name"] = texts * 15, [f"{text} {row}" for row, text in enumerate(texts * 15)]
    tab = open_tab()
    tab.load_table(save_csv(table, ":smile: **x**.csv"))
    legend = tab.get_plot("scatter").locator(".legendtext").all_text_contents()
    assert texts[0] in legend and texts[2] in legend
    view_texts = {view: tab.text for _, view in visit_all_views(tab)}
    for view in ("Correlations", "One component", "Heatmap", "Correlation circle", "Groups", None):
        assert texts[0] in view_texts[view] and texts[2] in view_texts[view], view
    assert not any("😄" in text for text in view_texts.values())
    assert not any("injected" in url for url in tab.requests)


EDGE_CASE_TABLES = {
    "wide": lambda: make_factors(200, 20_000).round(2),
    "tiny": lambda: make_noise(3, 2).assign(kind=list("aab")),
    "collinear": lambda: make_noise(30, 1).assign(twice=lambda table: 2 * table["x1"], kind=["a", None, "b"] * 10),
}


@pytest.mark.parametrize("table_kind", EDGE_CASE_TABLES)
def test_all_views_open_on_edge_case_tables(open_tab, save_csv, table_kind):
    tab = open_tab()
    tab.load_table(save_csv(EDGE_CASE_TABLES[table_kind]()))
    assert re.search(r"PC1 alone holds \d", tab.text)
    assert sum(view not in CONDITIONAL_VIEWS for _, view in visit_all_views(tab)) == 24


def test_large_table_is_sampled_for_plot_but_selection_uses_all_rows(open_tab, save_csv):
    tab = open_tab(height=1300)
    tab.load_table(save_csv(make_noise(60_000, 3).round(3)))
    tab.open_page("Scores")
    assert "of 60,000 rows" in tab.text
    tab.click("Options", exact=False)
    tab.toggle("Density of all rows")
    tab.page.keyboard.press("Escape")
    tab.wait_for_text("counts all 60,000 rows")
    tab.draw_lasso("scores", [(-3, -3), (3, -3), (3, 3), (-3, 3)])
    tab.wait_for_text(re.compile(r"59,\d{3} rows selected"))


def test_loadings_table_sorts_by_column(tab):
    table, expected = (
        tab.page.get_by_role("table", name="loadings"),
        analyze(make_tracks()).loadings["PC2"].sort_values(),
    )
    for order in (expected.index[::-1], expected.index):
        table.get_by_role("button", name="PC2").click()
        assert table.get_by_role("rowheader").all_inner_texts() == order.tolist()
    assert_allclose(list(map(float, table.locator("td:nth-child(3)").all_inner_texts())), expected, atol=0.0051)


def test_overview_shows_each_reading_assumption_with_control(open_tab, tmp_path):
    table = make_tracks(60).rename(columns={"energy": "энергия"}).assign(mood=[1, 2, 3, 4, 5, 9] * 10)
    table.to_csv(tmp_path / "legacy.csv", index=False, encoding="cp1251")
    tab = open_tab()
    tab.load_table(tmp_path / "legacy.csv")
    assert "Windows-1252 was assumed" in tab.text and "энергия" not in tab.text
    tab.page.get_by_role("combobox", name="Encoding").click()
    tab.page.get_by_role("option", name=re.compile("Cyrillic: .*энергия")).click()
    tab.wait_for_text("энергия")
    assert "was assumed" not in tab.text and "Does 9 mean “missing” in “mood”?" in tab.text
    tab.click("Read as blank")
    tab.wait_for_text("9 was read as blank")
    assert "Does 9 mean" not in tab.text

    make_tracks(30).iloc[:, 3:].rename("ENSG{:011}".format).to_csv(tmp_path / "genes.csv")
    tab.load_table(tmp_path / "genes.csv")
    assert "30 columns and 6 rows" in tab.text
    tab.click("Do not transpose")
    tab.wait_for_text("6 columns and 30 rows")


def test_pareto_scaling_is_offered_and_shown_in_sidebar(tab):
    values = make_tracks().iloc[:, 3:]
    tab.open_page("Data")
    tab.choose_options("Scaling", "Pareto")
    eigenvalues = compute_svd_pca(values / np.sqrt(values.std()), standardize=False)[0]
    tab.wait_for_text(f"to {eigenvalues[0] / eigenvalues.sum():.1%}")
    assert "Pareto is in use" in tab.page.get_by_test_id("stSidebar").inner_text()
