import numpy as np
import pytest

from pca_core import analyze
from pca_core.exploration.labels import build_labels
from pca_core.exploration.maps import ScoreMap
from pca_core.plotting.map_layout import compute_responsive_layouts
from pca_core.plotting.row_figures import plot_scatter
from pca_core.plotting.text_metrics import wrap_text
from tests.support.figures import make_regions


def get_texts(figure):
    return [annotation["text"] for annotation in figure.layout.to_plotly_json()["annotations"]]


def test_small_table_has_every_name_once():
    score_map = ScoreMap(analyze(make_regions(24)), [1, 2])
    figure = plot_scatter(score_map, 430, equal_scale=False, names=True, notable=[score_map.locate_row(2)])
    assert sorted(get_texts(figure)) == sorted(f"Station {index}" for index in range(24))


def test_ranges_contain_ellipses():
    result = analyze(make_regions(300))
    score_map = ScoreMap(result, [1, 2], build_labels(result, "region"))
    vertices = np.vstack([outline.points for outline in score_map.outlines.values()])
    assert (vertices.min(axis=0) < score_map.bounds[0]).any()
    for *_, layout in compute_responsive_layouts(plot_scatter(score_map, ellipses=True), min_height=330):
        low, high = np.transpose([layout["xaxis"]["range"], layout["yaxis"]["range"]])
        assert (vertices > low).all() and (vertices < high).all()


@pytest.mark.parametrize(("text", "expected"), [("aa aa aa", "aa aa<br>aa"), ("&amp;" * 5, "&amp;" * 4 + "<br>&amp;")])
def test_wrap_text_breaks_at_spaces_and_keeps_entities(text, expected):
    assert wrap_text(text, 30, 10) == expected
