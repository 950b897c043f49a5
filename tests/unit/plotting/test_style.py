import numpy as np

from pca_core.plotting.style import spread_labels


def test_spread_labels_enforces_gap_and_preserves_order():
    requested = np.array([0.5, 0.51, -0.9, 0.49, 0.5])
    positions = spread_labels(requested, 0.1)
    assert np.diff(np.sort(positions)).min() > 0.0999
    assert positions[2] == -0.9 and positions[3] < positions[0] < positions[1]
