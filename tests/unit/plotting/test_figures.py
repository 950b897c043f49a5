import numpy as np
import plotly.graph_objects as go
import pytest

from pca_core import Recipe, analyze
from pca_core.diagnostics.outliers import OutlierReport
from pca_core.exploration.labels import build_labels
from pca_core.exploration.maps import ScoreMap
from pca_core.exploration.rows import compute_score_terms
from pca_core.plotting import column_figures, row_figures, variance_figures
from pca_core.plotting.distance_figures import plot_distances
from tests.support.tables import make_noise
from tests.support.unsafe_text import UNSAFE_NAME, analyze_unsafe_table


@pytest.fixture(scope="module")
def result():
    return analyze_unsafe_table()


def build_report(table, **recipe):
    return OutlierReport(analyze(table, Recipe(**recipe)))


@pytest.mark.parametrize("label", ["genre", "energy", None])
def test_all_figures_pass_plotly_validation(result, label):
    labels = label and build_labels(result, label)
    map_2d, map_3d, outlier_report = (
        ScoreMap(result, [1, 2], labels),
        ScoreMap(result, [1, 2, 3], labels),
        OutlierReport(result),
    )
    stability = result.stability
    figures = [
        row_figures.plot_scatter(
            map_2d,
            arrows=map_2d.compute_arrows(3),
            ellipses=True,
            names=True,
            marked=map_2d.locate_row(0),
            selectable=True,
        ),
        row_figures.plot_scatter(map_2d, density=True),
        row_figures.plot_scatter_3d(map_3d, True),
        row_figures.plot_scatter_matrix(map_3d),
        plot_distances(outlier_report.select_plotted_rows(labels), outlier_report.rule.limits),
        row_figures.plot_new_rows(map_2d, ScoreMap(result, [1, 2], outlier_report.to_groups())),
        variance_figures.plot_scree(result),
        variance_figures.plot_scree(result, first=2, noise=True, intervals=stability.intervals),
        column_figures.plot_bars(result.loadings["PC1"], "Loading", stability.get_loading_interval(result, 1)),
        column_figures.plot_heatmap(result.loadings, "Loading"),
        column_figures.plot_correlation_circle(result.loadings.iloc[:, :2], ["a", "b"]),
        column_figures.plot_waterfall(compute_score_terms(result, 0, 2), UNSAFE_NAME),
    ]
    for figure in figures:
        assert "script>" not in str(go.Figure(figure.to_dict()).to_dict())


def test_plot_distances_draws_only_outliers_beyond_limits():
    table = make_noise(75, 6)
    table[:14] += 1000
    report = build_report(table)
    figure = plot_distances(report.select_plotted_rows(None), report.rule.limits)
    (points,), (_, t2_line, _, q_line) = figure.data, figure.layout.shapes
    assert np.flatnonzero((points.x > t2_line.x0) | (points.y > q_line.y0)).tolist() == list(range(14))
    assert t2_line.x0 > 0.1 * figure.layout.xaxis.range[1]


def test_3d_axis_titles_use_webgl_escaping_and_hover_labels_use_entities():
    result = analyze(make_noise(30, 4), Recipe(keep=3, names={1: "5% $ R&D <b>"}))
    figure = row_figures.plot_scatter_3d(ScoreMap(result, [1, 2, 3], None), True).to_dict()
    title = figure["layout"]["scene"]["xaxis"]["title"]["text"]
    assert "<b>" not in title and "5% $ R&D <b>" in title.replace("\N{ZERO WIDTH SPACE}", "")
    assert "5&#37; &#36; R&amp;D &lt;b&gt;" in figure["data"][0]["hovertemplate"]
