"""Select the columns whose scatter plot is an elongated cloud, rather than a single cluster, a line or a grid."""

import numpy as np

from pca_core.analysis import Analysis
from pca_core.stats.arrays import Floats, Indices
from pca_core.tutorial.data.datasets import (
    MAX_PLOTTED_ROWS,
    compute_correlation,
    find_top_loading_columns,
    get_spaced_indices,
    sample_dataset,
)

MAX_CANDIDATES = 30  # by loading, and as many again by position
GRID_RADIUS = 10  # in cells, from the center of the plot to the farthest point
# The knots of a piecewise linear score of |r|: a weak correlation gives a round cloud, and a very strong one a line.
CORRELATION_KNOTS, CORRELATION_SCORES = (0, 0.55, 0.8, 0.9, 0.97), (0.1, 0.35, 1, 1, 0.01)


def find_cloud_columns(analysis: Analysis, count: int) -> list[str]:
    """Return the best pair of columns, extended greedily to at most `count`."""
    # The top-loading columns of a wide table are often collinear, so evenly spaced columns are candidates too.
    spaced = [analysis.columns[index] for index in get_spaced_indices(len(analysis.columns), MAX_CANDIDATES)]
    names = list(dict.fromkeys([*find_top_loading_columns(analysis, MAX_CANDIDATES), *spaced]))
    frame = sample_dataset(analysis, names, MAX_PLOTTED_ROWS).frame
    correlation, coverage = compute_correlation(frame).to_numpy(), _count_occupied_cells(frame.to_numpy())

    pair_scores = _score_correlation(correlation) * coverage**2
    np.fill_diagonal(pair_scores, -np.inf)
    selected = sorted(int(index) for index in np.unravel_index(pair_scores.argmax(), pair_scores.shape))
    while len(selected) < min(count, len(names)):
        # The multiple correlation with `selected` also detects a column that is the sum of two others.
        cross = correlation[selected]
        r_squared = (cross * (np.linalg.pinv(cross[:, selected]) @ cross)).sum(axis=0)
        scores = _score_correlation(np.sqrt(np.abs(r_squared))) * coverage[selected].prod(axis=0)
        scores[selected] = -np.inf
        selected.append(int(scores.argmax()))
    return [names[index] for index in selected]


def _score_correlation(correlation: Floats) -> Floats:
    return np.interp(np.abs(correlation), CORRELATION_KNOTS, CORRELATION_SCORES)


def _count_occupied_cells(values: Floats) -> Indices:
    """For each pair of standardized columns, count the grid cells of their scatter plot that contain a point."""
    centered = (values - values.mean(axis=0)) / np.ptp(values, axis=0)
    z_scores = centered / centered.std(axis=0)
    points = z_scores[:, :, None] + 1j * z_scores[:, None, :]
    cells = np.sort((GRID_RADIUS * points / np.abs(points).max(axis=0)).round(), axis=0)
    return 1 + np.count_nonzero(np.diff(cells, axis=0), axis=0)
