from pca_core import analyze, export
from tests.support.curves import WAVELENGTHS, make_spectra, make_yields
from tests.support.tables import make_factors, make_panel


def test_spectra_get_curves_and_plain_table_does_not(open_tab, save_csv):
    tab = open_tab()
    tab.load_table(save_csv(make_spectra(), "spectra.csv"))
    tab.open_page("Loadings")
    tab.wait_for_text("95% bootstrap interval")
    assert tab.get_trace_sizes("loading_curve")["PC1"] == len(WAVELENGTHS)
    tab.click("Curves")
    assert len(tab.get_trace_sizes("row_curves")) == 80
    tab.open_page("Overview")
    tab.load_table(save_csv(make_factors(100, 20), "plain.csv"))
    for page, view in (("Loadings", "Curves"), ("Scores", "Time")):
        tab.open_page(page)
        assert tab.page.get_by_role("radio").count() > 2
        assert not tab.page.get_by_role("radio", name=view, exact=True).count()


def test_time_view_names_highlighted_unit(open_tab, save_csv):
    tab = open_tab()
    tab.load_table(save_csv(make_panel(), "panel.csv"))
    tab.open_page("Scores")
    tab.click("Time")
    names = tab.get_plot("paths").locator(".annotation-text")
    assert set(names.all_text_contents()) == {"Asia", "Europe", "Africa"}
    tab.choose_options("Highlight", "Country 17")
    assert names.all_text_contents() == ["Country 17"]
    assert "Country 17" in tab.get_trace_sizes("over_time")


def test_report_draws_curves_and_scores_over_time(tmp_path, browser):
    export.save_report(analyze(make_yields()), tmp_path / "report.html")
    page = browser.new_page()
    page.goto((tmp_path / "report.html").as_uri())
    page.wait_for_selector("#scores_over_time .js-line", state="attached")
    names = ("loadings", "loading_curves", "row_curves", "scores_over_time")
    assert [page.locator(f"#{name} .scatterlayer .trace").count() for name in names] == [0, 3, 100, 2]
    assert "the values of those drawn as curves" in page.inner_text("body")
    page.close()
