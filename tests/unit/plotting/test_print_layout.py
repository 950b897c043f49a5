import subprocess
import sys

import plotly.graph_objects as go
import pytest

from pca_core import DataError, analyze, export
from pca_core.diagnostics.outliers import OutlierReport
from pca_core.exploration.maps import ScoreMap
from pca_core.plotting import plot_loadings, plot_scores, plot_scree, row_figures
from pca_core.plotting.distance_figures import plot_distances
from pca_core.plotting.figure_style import PALETTES, FigureStyle
from pca_core.plotting.print_layout import build_print_figure
from tests.support.figures import make_regions


@pytest.fixture(scope="module")
def result():
    return analyze(make_regions())


def test_print_figure_is_valid_and_leaves_input_unchanged(result):
    report, map_3d = OutlierReport(result), ScoreMap(result, [1, 2, 3])
    for figure in (
        plot_scores(result, color="region", names=True, arrows=True),
        row_figures.plot_scatter(ScoreMap(result, [1, 2]), density=True),
        row_figures.plot_scatter_3d(map_3d, True),
        row_figures.plot_scatter_matrix(map_3d),
        plot_distances(report.select_plotted_rows(None), report.rule.limits),
        plot_scree(result),
        plot_loadings(result, 2),
    ):
        original = figure.to_json()
        go.Figure(build_print_figure(figure, FigureStyle(85, None, 7, title="A")).figure.to_dict())
        assert figure.to_json() == original


def test_print_figure_applies_palette_and_legend(result):
    figure = build_print_figure(plot_scores(result, color="coast"), FigureStyle(palette="dark", legend=False)).figure
    assert {trace.marker.color for trace in figure.data} == set(PALETTES["dark"][:2])
    assert not figure.layout.showlegend


def test_print_figure_draws_many_points_as_vectors():
    figure = plot_scores(analyze(make_regions(3100)))
    assert [trace.type for trace in figure.data] == ["scattergl"]
    assert [trace.type for trace in build_print_figure(figure, FigureStyle()).figure.data] == ["scatter"]


def test_size_error_states_sufficient_height(result):
    figure = plot_scores(result, color="region")
    with pytest.raises(DataError, match=r"at least \d+ mm high") as error:
        build_print_figure(figure, FigureStyle(85, 40, 7))
    height_mm = int(str(error.value).split("at least ")[1].split()[0])
    assert build_print_figure(figure, FigureStyle(85, height_mm, 7)).height_mm == height_mm


def test_plot_scores_draws_requested_components(result):
    (trace,) = plot_scores(result, components=(3, 1)).data
    assert trace.x == pytest.approx(result.project([3]).iloc[:, 0].to_numpy(), abs=1e-5)
    assert trace.y == pytest.approx(result.scores["PC1"].to_numpy(), abs=1e-5)


@pytest.mark.parametrize(
    "options", [{"components": (1, 1)}, {"components": (0, 1)}, {"components": 2}, {"ellipses": True}, {"color": "no"}]
)
def test_plot_scores_rejects_invalid_options(result, options):
    with pytest.raises(DataError):
        plot_scores(result, **options)


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [("a.jpg", {}, ".svg, .png"), ("a.svg", {"width_mm": 0}, "width_mm"), ("a.png", {"palette": "red"}, "palette")],
)
def test_save_figure_rejects_invalid_options(result, tmp_path, name, options, message):
    with pytest.raises(DataError, match=message):
        export.save_figure(plot_scree(result), tmp_path / name, **options)
    assert not list(tmp_path.iterdir())


def test_save_figure_without_kaleido_names_package(result, tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "kaleido", None)
    with pytest.raises(DataError, match='pip install "kaleido"'):
        export.save_figure(plot_scree(result), tmp_path / "a.svg")


def test_importing_package_does_not_import_plotly():
    code = "import sys, pca_core.plotting, pca_core.export; sys.exit('plotly' in sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)
