"""Plot elements are reused across figures and must retain no state from the previous figure."""

import pytest
from numpy.testing import assert_allclose
from playwright.sync_api import expect

from benchmarks.stopwatch import wait_for_background_work
from tests.support.tables import make_factors

LASSO_CORNERS = [(0, 0), (2, 0), (2, 2), (0, 2)]


@pytest.fixture
def webgl_tab(open_tab, tmp_path):
    """A tab on the Scores page, with enough rows to enable WebGL."""
    make_factors(4000, 6).assign(kind=list("ab") * 2000).to_csv(tmp_path / "large.csv", index=False)
    tab = open_tab(height=1300)
    tab.load_table(tmp_path / "large.csv")
    tab.wait_for_text("This map shows")
    tab.get_plot("scatter").evaluate("plot => plot.querySelector('canvas').started = true")
    tab.open_page("Scores")
    return tab


def test_webgl_context_is_reused_across_pages_and_axes(webgl_tab):
    webgl_tab.choose_options("Up", "PC3")
    expect(webgl_tab.get_plot("scores").locator(".ytitle")).to_contain_text("PC3")
    assert webgl_tab.get_plot("scores").evaluate("plot => plot.querySelector('canvas').started")
    assert webgl_tab.errors == []


@pytest.mark.parametrize("trigger", ["button", "double click"])
def test_reset_axes_restores_ranges_of_current_figure(webgl_tab, trigger):
    webgl_tab.choose_options("Across", "PC5")
    initial_ranges = webgl_tab.get_ranges("scores")
    webgl_tab.get_plot("scores").evaluate(
        "plot => Plotly.relayout(plot, {'xaxis.range': [50, 51], 'yaxis.range': [50, 51]})"
    )
    if trigger == "button":
        webgl_tab.click_tool("scores", "Reset axes")
    else:
        webgl_tab.get_plot("scores").dblclick(delay=30)
        webgl_tab.wait_until_idle()
    assert_allclose(webgl_tab.get_ranges("scores"), initial_ranges, atol=0.05)


def test_lasso_outline_is_removed_on_clear_and_page_change(webgl_tab):
    outline = webgl_tab.page.locator(".selectionlayer path")
    webgl_tab.draw_lasso("scores", LASSO_CORNERS)
    webgl_tab.wait_for_text("rows selected")
    assert outline.count()
    webgl_tab.click("Clear")
    assert not outline.count() and "rows selected" not in webgl_tab.text

    webgl_tab.draw_lasso("scores", LASSO_CORNERS)
    webgl_tab.wait_for_text("rows selected")
    webgl_tab.open_page("Overview")
    assert not outline.count()
    assert webgl_tab.get_plot("scatter").evaluate("plot => plot._fullData.every(trace => !trace.selectedpoints)")


def test_box_selects_rows_and_double_click_clears_selection(webgl_tab):
    webgl_tab.draw_lasso("scores", LASSO_CORNERS)
    webgl_tab.wait_for_text("rows selected")
    lasso_text = webgl_tab.page.get_by_text("rows selected").inner_text()
    webgl_tab.click("Clear")
    webgl_tab.click_tool("scores", "Box Select")
    webgl_tab.page.mouse.move(*webgl_tab.to_pixel("scores", *LASSO_CORNERS[0]))
    webgl_tab.page.mouse.down()
    webgl_tab.page.mouse.move(*webgl_tab.to_pixel("scores", *LASSO_CORNERS[2]), steps=4)
    webgl_tab.page.mouse.up()
    webgl_tab.wait_for_text(lasso_text)
    webgl_tab.page.mouse.dblclick(*webgl_tab.to_pixel("scores", -3, 0), delay=30)
    expect(webgl_tab.page.get_by_text("rows selected")).to_have_count(0, timeout=30_000)


def test_selected_rows_remain_highlighted_after_axis_change(webgl_tab):
    highlighted_rows_script = """plot => plot._fullData.flatMap(
        trace => [...trace.selectedpoints ?? []].map(index => trace.customdata[index])).sort()"""
    webgl_tab.draw_lasso("scores", LASSO_CORNERS)
    webgl_tab.wait_for_text("rows selected")
    rows = webgl_tab.get_plot("scores").evaluate(highlighted_rows_script)
    webgl_tab.choose_options("Up", "PC3")
    assert rows and webgl_tab.get_plot("scores").evaluate(highlighted_rows_script) == rows
    webgl_tab.click("Clear")
    assert webgl_tab.get_plot("scores").evaluate(highlighted_rows_script) == []


@pytest.mark.parametrize("is_zoomed", [False, True])
def test_viewport_resize_round_trip_restores_ranges(open_tab, is_zoomed):
    tab = open_tab()
    if is_zoomed:
        tab.click_tool("scatter", "Zoom")
        tab.page.mouse.move(*tab.to_pixel("scatter", -1, 1))
        tab.page.mouse.down()
        tab.page.mouse.move(*tab.to_pixel("scatter", 1, -1), steps=4)
        tab.page.mouse.up()
        tab.wait_until_idle()
    initial_ranges = tab.get_ranges("scatter")
    assert (initial_ranges[1][1] < 2) == is_zoomed
    for width in (800, 1900, 1280):
        tab.page.set_viewport_size({"width": width, "height": 900})
        tab.wait_until_idle()
    assert_allclose(tab.get_ranges("scatter"), initial_ranges, rtol=0.03)


def test_plot_responds_to_viewport_theme_and_full_screen(open_tab):
    tab = open_tab("scores")

    def wait_for_layout(condition):
        tab.page.wait_for_function(
            f"({{_fullLayout: layout}}) => {condition}", arg=tab.get_plot("scores").element_handle()
        )

    tab.page.set_viewport_size({"width": 1000, "height": 900})
    wait_for_layout("layout.width < 700")
    tab.page.emulate_media(color_scheme="dark")
    wait_for_layout("layout.paper_bgcolor === '#11161d'")
    tab.click_tool("scores", "Full screen")
    wait_for_layout("layout.width === innerWidth && layout.height === innerHeight")
    tab.click_tool("scores", "Full screen")
    wait_for_layout("layout.height === 500")


def test_plots_keep_minimum_width_in_narrow_viewport(open_tab):
    tab = open_tab(width=940)
    for page in ("Overview", "Loadings", "Outliers"):
        tab.open_page(page)
        widths = tab.page.locator(".js-plotly-plot").evaluate_all("plots => plots.map(plot => plot._fullLayout.width)")
        assert min(widths) >= 310, page


# Returns the text positions in each plot, paired with those in a new plot of the same figure.
TEXT_POSITIONS_SCRIPT = """async () => {
    const texts = (plot) => [...plot.querySelectorAll('.main-svg text')].map((text) => {
        const [box, plotBox] = [text, plot].map((element) => element.getBoundingClientRect());
        return [text.textContent, box.x - plotBox.x, box.y - plotBox.y];
    });
    const pairs = [];
    for (const plot of document.querySelectorAll('.js-plotly-plot')) {
        const other = document.body.appendChild(document.createElement('div'));
        await Plotly.newPlot(other, plot.chart.figure());
        pairs.push([texts(plot), texts(other)]);
        Plotly.purge(other);
        other.remove();
    }
    return pairs;
}"""


def test_reused_plot_layout_matches_new_plot(webgl_tab):
    steps = [
        lambda: webgl_tab.choose_options("Colour by", "x3"),
        lambda: webgl_tab.open_page("Outliers"),
        lambda: webgl_tab.choose_options("Colour by", "kind"),
        lambda: webgl_tab.open_page("Overview"),
        lambda: webgl_tab.press_threshold_keys("End"),
        lambda: webgl_tab.choose_options("Or try a sample", "Wine"),
        lambda: webgl_tab.open_page("Loadings"),
        lambda: webgl_tab.choose_options("Or try a sample", "Penguins"),
    ]
    for step_index, step in enumerate(steps):
        step()
        wait_for_background_work(webgl_tab)
        pairs = webgl_tab.page.evaluate(TEXT_POSITIONS_SCRIPT)
        assert pairs
        for reused, new in pairs:
            texts, *positions = zip(*sorted(reused), strict=True)
            new_texts, *new_positions = zip(*sorted(new), strict=True)
            assert texts == new_texts, step_index
            # Plotly's automatic margins have a tolerance of about 2 pixels.
            assert_allclose(positions, new_positions, atol=3, err_msg=str(step_index))


def test_progress_bar_runs_only_while_page_is_busy(open_tab):
    tab = open_tab()
    get_animation = "() => getComputedStyle(document.querySelector('.stApp'), '::before').animationName"
    tab.page.wait_for_function(f"() => ({get_animation})() === 'none'")
    tab.page.evaluate(
        """() => {
            const {react} = Plotly, released = new Promise((resolve) => (window.releaseDrawing = resolve));
            Plotly.react = async (...parameters) => (await released, react(...parameters));
        }"""
    )
    tab.open_page("Variance", wait=False)
    tab.page.wait_for_selector(".lens-chart[aria-busy=true]")
    assert tab.page.evaluate(get_animation) == "lens-busy"
    tab.page.evaluate("releaseDrawing()")
    tab.page.wait_for_function(f"() => ({get_animation})() === 'none'")
