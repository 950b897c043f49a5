import plotly.graph_objects as go
import pytest

from pca_core import analyze
from pca_core.plotting.variance_figures import plot_scree
from tests.support.tables import make_factors, make_noise


@pytest.mark.parametrize(("table", "axis"), [(make_noise(300, 30), "y2"), (make_factors(300, 4), "y")])
def test_scree_bars_are_readable_and_threshold_is_on_the_cumulative_axis(table, axis):
    figure = plot_scree(analyze(table))
    go.Figure(figure.to_dict())  # the constructor validates
    assert figure.data[0].y[0] / figure.layout.yaxis.range[1] > 0.3
    threshold_line = figure.layout.shapes[1]
    assert (figure.data[-1].yaxis or "y", threshold_line.yref, threshold_line.y0) == (axis, axis, 0.9)
