"""What stands out on a map: far rows, the most distinct group, and a cloud that is squeezed."""

import numpy as np

from pca_core.exploration.labels import Groups
from pca_core.exploration.maps import ScoreMap
from pca_core.stats.arrays import Indices, compute_squared_norms, find_largest

FAR_ROW_LEVEL = 0.05  # the chance that a normal cloud has a far row
MIN_DISTINCT_GROUP_SIZE = 3
CENTRAL_QUANTILES, MAX_SQUEEZED_SHARE = (0.05, 0.95), 0.25


def find_far_rows(score_map: ScoreMap, max_count: int) -> tuple[Indices, int]:
    """Return the used rows that lie furthest beyond the χ² limit of the cloud's spread, and how many lie beyond it."""
    centered = score_map.points - score_map.points.mean(axis=0)
    variances, vectors = np.linalg.eigh(np.cov((centered := centered / np.abs(centered).max()).T))
    # An axis without variance shows only rounding error.
    is_real = variances > 1e-20 * variances[-1]
    distances = compute_squared_norms(centered @ (vectors[:, is_real] / np.sqrt(variances[is_real])))
    far_count = int(np.count_nonzero(distances > -2 * np.log(FAR_ROW_LEVEL / len(distances))))
    return score_map.rows[find_largest(distances, min(far_count, max_count))], far_count


def find_distinct_group(score_map: ScoreMap) -> str | None:
    """Return the group that accounts for most of the spread on the map, by its size and its distance from the rest."""
    if not isinstance(groups := score_map.labels, Groups):
        return None
    sizes, center = np.bincount(groups.codes), score_map.points.mean(axis=0)
    spreads = {
        code: sizes[code] / (len(groups.codes) - sizes[code]) * np.linalg.norm(centroid - center) ** 2
        for code, centroid in score_map.centroids.items()
        if MIN_DISTINCT_GROUP_SIZE <= sizes[code] < len(groups.codes)
    }
    # Two groups tie, up to rounding error.
    return next(
        (groups.names[code] for code, value in spreads.items() if value >= max(spreads.values()) * (1 - 1e-9)), None
    )


def is_squeezed(score_map: ScoreMap) -> bool:
    """Whether nine in ten plotted rows take up a small part of an axis."""
    low, high = np.quantile(score_map.plotted.points, CENTRAL_QUANTILES, axis=0)
    return bool((high - low < MAX_SQUEEZED_SHARE * np.ptp(score_map.bounds, axis=0)).any())
