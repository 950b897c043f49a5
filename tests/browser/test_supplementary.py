"""The rows and columns outside the fit, on the Scores and Loadings pages."""

from tests.support.tables import make_factors, make_tracks


def test_columns_and_rows_outside_the_fit_are_shown(open_tab, save_csv):
    table = make_tracks()
    table["target"] = table["energy"] + table["tempo"]
    table.loc[5, "liveness"] = 300
    tab = open_tab()
    tab.load_table(save_csv(table))
    tab.open_page("Outliers")
    tab.click("Exclude 1 outlier and refit")
    tab.open_page("Scores")
    tab.choose_options("Colour by", "genre")
    tab.click("Options")
    tab.toggle("Rows outside the fit")
    tab.toggle("Group centres")
    sizes = tab.get_trace_sizes("scores")
    assert (sizes["Not fitted"], sizes["Centres"]) == (1, 5)
    tab.page.keyboard.press("Escape")
    tab.click("Groups")
    tab.wait_for_text("Of the 10 pairs of groups compared")
    assert "Dispersion p" in tab.text
    tab.click("Other columns")
    assert tab.get_plot("associations").evaluate("plot => plot.layout.yaxis.ticktext") == ["genre (η²)", "target (r)"]
    assert "PC1 and PC2 follow genre and target" in tab.text
    tab.open_page("Loadings")
    tab.click("Correlation circle")
    tab.toggle("Columns outside the fit")
    assert "target" in tab.get_plot("correlation_circle").locator(".annotation-text").all_text_contents()


def test_plain_numeric_table_offers_nothing_that_does_not_apply(open_tab, save_csv):
    tab = open_tab()
    tab.load_table(save_csv(make_factors(100, 5)))
    tab.open_page("Scores")
    assert "Other columns" not in tab.text and "Groups" not in tab.text
    tab.click("Options")
    options = tab.page.get_by_test_id("stPopoverBody").inner_text()
    assert "Point names" in options and "outside the fit" not in options and "centres" not in options
    tab.page.keyboard.press("Escape")
    tab.open_page("Loadings")
    tab.click("Correlation circle")
    assert "outside the fit" not in tab.text
