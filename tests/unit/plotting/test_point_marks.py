import numpy as np
import plotly.graph_objects as go
import pytest
from numpy.testing import assert_allclose

from pca_core import DataError, Recipe, analyze
from pca_core.exploration.labels import build_labels
from pca_core.exploration.maps import MAX_POINTS, ScoreMap
from pca_core.plotting.row_figures import plot_scatter
from tests.support.tables import make_factors
from tests.support.unsafe_text import UNSAFE_LABELS

FITTED_COLUMNS = list(make_factors(10, 4))


def make_table(row_count=40, **columns):
    rows = np.arange(row_count)
    defaults = {
        "kind": np.array(list("abc"))[rows % 3],
        "side": np.where(rows % 2, "left", "right"),
        "mass": rows + 0.5,
    }
    return make_factors(row_count, 4).assign(**defaults | columns)


def plot_table(table, color="kind", only_groups=(), exclude=(), **marks):
    result = analyze(table, Recipe(columns=FITTED_COLUMNS, exclude=exclude))
    score_map = ScoreMap(result, [1, 2], color and build_labels(result, color), only_groups, **marks)
    figure = plot_scatter(score_map, selectable=True, names=True, centroids=True)
    go.Figure(figure.to_dict())  # the constructor validates
    return figure


def get_markers(figure, name):
    """Return the marker property `name` by 0-based table row."""
    return {
        int(number) - 1: value
        for trace in figure.data
        if trace.customdata is not None
        for number, value in zip(trace.customdata, np.broadcast_to(trace.marker[name], len(trace.x)), strict=True)
    }


def get_legend(figure):
    return {trace.name: trace.marker for trace in figure.data if trace.showlegend is not False}


@pytest.mark.parametrize(("row_count", "trace_type"), [(40, "scatter"), (3500, "scattergl")])
@pytest.mark.parametrize("color", ["kind", "mass", None])
def test_each_point_has_the_symbol_of_its_legend_entry(row_count, trace_type, color):
    table = make_table(row_count)
    table.loc[7, "side"] = None
    figure = plot_table(table, color, exclude=[0, 3], shape="side", size="mass")
    legend = get_legend(figure)
    expected = {row: legend[side].symbol for row, side in table["side"].fillna("(blank)").drop([0, 3]).items()}
    assert get_markers(figure, "symbol") == expected and len(set(expected.values())) == 3
    assert figure.layout.showlegend and {trace.type for trace in figure.data} == {trace_type}


def test_area_is_linear_in_value_and_blank_is_hollow():
    table = make_table()
    table.loc[4, "mass"] = np.nan
    figure = plot_table(table, only_groups=["a", "b"], size="mass")
    diameters, legend = get_markers(figure, "size"), get_legend(figure)
    rows = [row for row in range(40) if row % 3 < 2 and row != 4]
    assert_allclose([diameters[row] for row in rows], np.sqrt(25 + 231 * np.array(rows) / 39), atol=0.051)
    assert (legend["0.5"].size, legend["39.5"].size) == (diameters[0], diameters[39])
    assert [row for row, symbol in get_markers(figure, "symbol").items() if symbol == legend["(blank)"].symbol] == [4]


def test_legend_says_when_sizes_are_clipped():
    names = get_legend(plot_table(make_table(301, mass=[*range(300), 1e9]), size="mass"))
    assert list(names)[-3:] == ["3 or less", "150", "297 or more"]


@pytest.mark.parametrize(("value", "entry"), [(2.5, "2.5"), (np.nan, "(blank)")])
def test_constant_or_empty_size_column_has_one_entry(value, entry):
    figure = plot_table(make_table(mass=value), None, size="mass")
    assert list(get_legend(figure)) == ["<b>mass</b>", entry]
    assert len(set(get_markers(figure, "size").values())) == 1


def test_levels_beyond_six_shapes_are_merged():
    legend = get_legend(plot_table(make_table(side=[*"zyxwvu" * 6, *"abcd"]), None, shape="side"))
    assert list(legend) == ["<b>side</b>", *"uvwxyz", "(other)"]
    assert len({marker.symbol for marker in legend.values()}) == 8


def test_sample_keeps_rare_shape():
    table = make_table(10 * MAX_POINTS, side="common")
    table.loc[:9, "side"] = "rare"
    assert set(range(10)) <= get_markers(plot_table(table, shape="side"), "symbol").keys()


def test_markup_is_escaped():
    table = make_table(42, side=UNSAFE_LABELS * 7).rename(columns={"side": "<i>%{x}", "mass": "<a>m"})
    text = str(plot_table(table, shape="<i>%{x}", size="<a>m").to_dict())
    assert "&lt;i&gt;&#37;{x}" in text and not any(tag in text for tag in ("<i>", "<a>", "<script>"))


@pytest.mark.parametrize(
    ("marks", "message"),
    [({"shape": "mass"}, "need categories"), ({"size": "side"}, "numbers"), ({"size": "no"}, "no")],
)
def test_unsuitable_column_raises(marks, message):
    with pytest.raises(DataError, match=message):
        plot_table(make_table(), **marks)
