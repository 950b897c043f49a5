import numpy as np

from pca_core.stats.geometry import is_inside_polygon


def test_is_inside_polygon_handles_points_at_vertex_height():
    diamond = np.array([(0, -1), (1, 0), (0, 1), (-1, 0)], float)
    assert is_inside_polygon(np.array([(0, 0), (-0.9, 0), (-0.9, 1), (-0.9, -1)], float), diamond).tolist() == [
        True,
        True,
        False,
        False,
    ]
