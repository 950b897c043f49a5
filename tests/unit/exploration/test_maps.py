import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.spatial import Delaunay

from pca_core import Recipe, analyze
from pca_core.exploration.labels import build_labels
from pca_core.exploration.maps import ScoreMap
from pca_core.exploration.rows import exclude_rows
from pca_core.reporting import sentences
from pca_core.reporting.sentences import describe_map_overlays
from pca_core.stats.geometry import is_inside_polygon
from tests.support.tables import make_noise, make_tracks


@pytest.fixture(scope="module")
def million_row_result():
    table = make_noise(1_000_000, 20)
    return analyze(
        table.assign(kind=np.where(np.arange(len(table)) % 100_000 == 5, "rare", "usual")), Recipe(exclude=[2])
    )


def test_small_groups_use_convex_hull_with_matching_caption():
    def build_map_and_caption(sizes):
        result = analyze(make_noise(sum(sizes), 3).assign(kind=np.repeat(list("abc"), sizes)))
        score_map = ScoreMap(result, [1, 2], build_labels(result, "kind"))
        return score_map, describe_map_overlays(
            score_map.plotted, None, list(score_map.outlines.values()), False, False
        )

    score_map, caption = build_map_and_caption([4, 3, 1])
    assert "too few rows for an ellipse" in caption and "95%" not in caption
    assert list(score_map.outlines) == [0, 1]
    assert set(map(tuple, score_map.outlines[1].points)) == set(map(tuple, score_map.points[4:7]))
    assert "95%" in (caption := build_map_and_caption([30, 30, 30])[1]) and "too few" not in caption


def test_find_rows_inside_includes_unplotted_rows(million_row_result):
    score_map = ScoreMap(million_row_result, [1, 7])
    polygon = [(-1, -1), (2, -0.5), (0.1, 0.1), (-0.4, 2)]
    triangles = [Delaunay(np.array(polygon)[corners]) for corners in ([0, 1, 2], [0, 2, 3])]
    points = million_row_result.project([1, 7])
    expected = points.index[np.logical_or(*(triangle.find_simplex(points) >= 0 for triangle in triangles))]
    assert score_map.find_rows_inside([polygon]).tolist() == expected.tolist()
    assert len(expected) > 10 * len(score_map.plotted.points)


def test_plotted_sample_includes_rare_groups_and_extremes(million_row_result):
    score_map = ScoreMap(million_row_result, [1, 2], build_labels(million_row_result, "kind"))
    plotted = score_map.plotted
    assert (plotted.labels.codes == plotted.labels.names.index("rare")).sum() == 10
    assert_allclose([plotted.points.min(axis=0), plotted.points.max(axis=0)], score_map.bounds)
    assert sentences.describe_sampling(plotted).startswith(f"Showing {len(plotted.points):,} of 999,999 rows")
    assert score_map.compute_density()[2].sum() == 999_999


def test_group_filter_preserves_bounds_and_colors_and_restricts_selection():
    table = make_tracks()
    result = analyze(table)
    unfiltered, filtered = (
        ScoreMap(result, [1, 2], build_labels(result, "genre"), visible_groups)
        for visible_groups in ([], ["Jazz", "Rock"])
    )
    assert_allclose(filtered.bounds, unfiltered.bounds)
    assert filtered.labels.colors == unfiltered.labels.colors
    enclosing_polygon = [(-99, -99), (99, -99), (0, 99)]
    assert (
        filtered.find_rows_inside([enclosing_polygon]).tolist()
        == table.index[table["genre"].isin(["Jazz", "Rock"])].tolist()
    )
    assert set(table["genre"][result.with_recipe(exclude_rows(result, filtered.rows, invert=True)).index]) == {
        "Jazz",
        "Rock",
    }


def test_ellipses_cover_95_percent_and_arrows_are_scaled_weights():
    result = analyze(make_tracks(3000))
    score_map = ScoreMap(result, [1, 2], build_labels(result, "genre"))
    for code, outline in score_map.outlines.items():
        assert is_inside_polygon(
            score_map.points[score_map.labels.codes == code], outline.points
        ).mean() == pytest.approx(0.95, abs=0.01)
    arrows = score_map.compute_arrows(3)
    assert_allclose(arrows.tips, result.weights.loc[arrows.tips.index, ["PC1", "PC2"]] * arrows.multiplier)
