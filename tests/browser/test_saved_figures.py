import json
import re
from dataclasses import replace

import pytest
from PIL import Image
from plotly.offline import get_plotlyjs

from pca_core import DataError, analyze, export
from pca_core.cli.main import main
from pca_core.diagnostics.outliers import OutlierReport
from pca_core.exploration.labels import build_labels
from pca_core.exploration.maps import ScoreMap
from pca_core.plotting import column_figures, plot_loadings, plot_scores, plot_scree
from pca_core.plotting.distance_figures import plot_distances
from pca_core.plotting.figure_style import SIZE_PRESETS
from pca_core.plotting.print_layout import build_print_figure
from pca_core.plotting.row_figures import plot_scatter, plot_scatter_matrix
from tests.support.figures import (
    AXIS_ENDS,
    GROUP_NAMES,
    MARKUP_NAME,
    MEASURE_TEXTS,
    find_text_faults,
    get_texts,
    make_regions,
    measure_svg,
)

PIXELS_PER_MM = 96 / 25.4


@pytest.fixture(scope="module")
def result():
    return analyze(make_regions(300))


@pytest.fixture(scope="module")
def plotly_page(browser):
    page = browser.new_page(offline=True)
    page.add_script_tag(content=get_plotlyjs())
    yield page
    page.close()


def plot_story(result, **options):
    score_map = ScoreMap(result, [1, 2], build_labels(result, "region"))
    notable = [score_map.locate_row(row) for row in (3, 4)]
    labels = {"names": True, "centroids": True, "notable": notable, "axis_ends": AXIS_ENDS}
    return plot_scatter(score_map, 430, equal_scale=False, **labels, **options)


def plot_outliers(result):
    report = OutlierReport(result)
    return plot_distances(report.select_plotted_rows(build_labels(result, "region")), report.rule.limits)


FIGURES = {
    "biplot": lambda result: plot_scores(result, color="region", names=True, arrows=True, ellipses=True),
    "story": plot_story,
    "marks": lambda result: plot_scores(result, color="Household measure A", shape="coast", size="Household measure B"),
    "matrix": lambda result: plot_scatter_matrix(ScoreMap(result, [1, 2, 3], build_labels(result, "coast"))),
    "distances": plot_outliers,
    "scree": plot_scree,
    "bars": plot_loadings,
    "heatmap": lambda result: column_figures.plot_heatmap(result.loadings, "Loading"),
    "circle": lambda result: column_figures.plot_correlation_circle(result.loadings.iloc[:, :2], ["PC1", "PC2"]),
}


def draw_figure(page, figure, **layout):
    page.evaluate(
        """async ([{data, layout}, overrides]) => {
            document.body.innerHTML = '<div id="plot" style="display: inline-block"></div>';
            await Plotly.newPlot('plot', data, {...layout, ...overrides}, {displayModeBar: false});
        }""",
        [json.loads(figure.to_json()), layout],
    )
    return page.locator("#plot").evaluate(MEASURE_TEXTS)


@pytest.mark.parametrize("preset", SIZE_PRESETS)
@pytest.mark.parametrize("name", FIGURES)
def test_print_figure_has_no_clipped_or_overlapping_text(plotly_page, result, name, preset):
    style = replace(SIZE_PRESETS[preset], title="A title that needs more than one line in one column of a journal")
    measurement = draw_figure(plotly_page, build_print_figure(FIGURES[name](result), style).figure)
    assert find_text_faults(measurement) == []
    assert plotly_page.locator(".scrollbar").evaluate_all("bars => bars.every(bar => !bar.height.baseVal.value)")
    if name in ("biplot", "story"):
        assert set(get_texts(measurement, "legendtext")) == set(GROUP_NAMES)
    if name in ("biplot", "circle"):
        arrow_names = [text for text in get_texts(measurement, "annotation-text") if not text.startswith("Station")]
        assert len(arrow_names) == {"biplot": 8, "circle": 9}[name]


@pytest.mark.parametrize(("layout_width", "shown_width"), [(320, 320), (320, 439), (540, 560), (540, 719)])
def test_map_labels_do_not_overlap_at_or_above_layout_width(plotly_page, result, layout_width, shown_width):
    figure = plot_story(result, width=layout_width, ellipses=True)
    measurement = draw_figure(plotly_page, figure, width=shown_width, showlegend=False, font={"family": "Arial"})
    assert find_text_faults(measurement) == []
    texts = set(get_texts(measurement, "annotation-text"))
    assert {"Station 3", "Station 4"} <= texts and sum(text[0] in "←↑↓" or text[-1] == "→" for text in texts) == 4
    assert len(texts & set(GROUP_NAMES)) >= (10 if layout_width > 500 else 4)


def test_dialog_saves_one_column_svg_and_png(open_tab, browser, save_csv, tmp_path):
    tab = open_tab(width=1366, height=768, scheme="dark")
    tab.load_table(save_csv(make_regions(), "regions.csv"))
    tab.open_page("Scores")
    tab.click("Options")
    tab.toggle("Point names")
    tab.toggle("Arrows for columns")
    tab.page.keyboard.press("Escape")
    tab.wait_until_idle()
    assert find_text_faults(tab.get_plot("scores").evaluate(MEASURE_TEXTS)) == []
    tab.click_tool("scores", "Save figure")
    tab.click("One column")
    tab.page.get_by_label("Title").fill(MARKUP_NAME)
    tab.page.get_by_label("Title").press("Enter")
    tab.wait_until_idle()
    tab.page.locator(".lens-preview[aria-busy=false]").wait_for()
    height_mm = int(re.search(r"85 × (\d+) mm, with 7 pt", tab.page.locator(".lens-preview p").inner_text())[1])
    for suffix in ("svg", "png"):
        download = tab.download(f"Download {suffix.upper()}")
        assert download.suggested_filename == f"regions_scores.{suffix}"
        download.save_as(tmp_path / f"map.{suffix}")

    measurement = measure_svg(browser, tmp_path / "map.svg")
    assert measurement["width"] / PIXELS_PER_MM == pytest.approx(85, abs=0.01)
    assert measurement["height"] / PIXELS_PER_MM == pytest.approx(height_mm, abs=0.01)
    assert 7 <= min(text["points"] for text in measurement["texts"]) < 7.1
    assert find_text_faults(measurement) == []
    assert set(get_texts(measurement, "legendtext")) == set(GROUP_NAMES)
    assert get_texts(measurement, "gtitle") == [MARKUP_NAME]
    assert "Source Sans" not in (tmp_path / "map.svg").read_text()
    with Image.open(tmp_path / "map.png") as image:
        assert image.size == (1004, round(height_mm / 25.4 * 300))
        assert image.info["dpi"] == pytest.approx((300, 300), abs=0.01)
        assert image.convert("RGB").getpixel((1, 1)) == (255, 255, 255)
        assert image.convert("L").getextrema()[0] < 60

    tab.page.get_by_label("Height (mm)").fill("30")
    tab.page.get_by_label("Height (mm)").press("Enter")
    tab.wait_for_text("this figure must be at least")
    tab.page.keyboard.press("Escape")
    tab.wait_until_idle()
    assert not tab.page.get_by_role("dialog").count()
    tab.click_tool("scores", "Save figure")
    tab.page.locator(".lens-preview[aria-busy=false]").wait_for()


def test_report_button_saves_whole_legend(browser, result, tmp_path):
    export.save_report(result, tmp_path / "report.html", label="region")
    page = browser.new_page(offline=True, color_scheme="dark")
    page.goto((tmp_path / "report.html").as_uri())
    page.hover("#scatter")
    with page.expect_download() as download:
        page.click('#scatter [data-title="Save as SVG"]')
    download.value.save_as(tmp_path / "map.svg")
    page.close()
    measurement = measure_svg(browser, tmp_path / "map.svg")
    assert find_text_faults(measurement) == []
    assert set(get_texts(measurement, "legendtext")) == set(GROUP_NAMES)


def test_map_is_laid_out_again_for_phone_width(open_tab, save_csv):
    tab = open_tab(width=1366, height=768)
    tab.load_table(save_csv(make_regions(24), "regions.csv"))
    tab.page.set_viewport_size({"width": 375, "height": 700})
    tab.page.wait_for_function("document.querySelector('.st-key-scatter .js-plotly-plot').layout.width < 375")
    tab.wait_until_idle()
    measurement = tab.get_plot("scatter").evaluate(MEASURE_TEXTS)
    # A long legend scrolls on a screen.
    measurement["texts"] = [text for text in measurement["texts"] if text["kind"] != "legendtext"]
    assert len(get_texts(measurement, "annotation-text")) >= 4
    assert find_text_faults(measurement) == []


def test_save_figure_writes_svg_at_stated_size(browser, result, tmp_path):
    figure = plot_scores(result, color="region", names=True, arrows=9)
    export.save_figure(figure, tmp_path / "map.svg", width_mm=85, height_mm=110, font_size_pt=7)
    measurement = measure_svg(browser, tmp_path / "map.svg")
    assert (measurement["width"], measurement["height"]) == pytest.approx((321.26, 415.75), abs=0.05)
    assert min(text["points"] for text in measurement["texts"]) >= 7
    assert find_text_faults(measurement) == []
    assert MARKUP_NAME in get_texts(measurement, "annotation-text")


def test_save_figure_writes_png_and_pdf_at_stated_size(browser, result, tmp_path):
    for suffix in ("png", "pdf"):
        export.save_figure(plot_scores(result), tmp_path / f"map.{suffix}", width_mm=85, height_mm=60, dpi=600)
    with Image.open(tmp_path / "map.png") as image:
        assert image.width == 2008 and image.height == pytest.approx(1417, abs=5)
        assert image.info["dpi"] == pytest.approx((600, 600), abs=0.01)
    media_box = re.search(rb"/MediaBox \[0 0 ([\d.]+) ([\d.]+)\]", (tmp_path / "map.pdf").read_bytes())
    assert [float(length) / 72 * 25.4 for length in media_box.groups()] == pytest.approx([85, 60], abs=0.4)


def test_save_figure_without_browser_keeps_existing_file(result, tmp_path, monkeypatch):
    monkeypatch.setenv("BROWSER_PATH", str(tmp_path / "missing"))
    (tmp_path / "map.svg").write_text("earlier")
    with pytest.raises(DataError, match="needs Chrome or Chromium"):
        export.save_figure(plot_scree(result), tmp_path / "map.svg")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["earlier"]


def test_fit_command_writes_figure(browser, save_csv, tmp_path):
    main(["fit", str(save_csv(make_regions())), "--label", "coast", "--figure", str(tmp_path / "map.svg")])
    assert set(get_texts(measure_svg(browser, tmp_path / "map.svg"), "legendtext")) == {"inland", "coastal"}
