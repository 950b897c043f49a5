"""Tests of k-means clusters against unimodal distributions, which k-means also partitions."""

from itertools import combinations

import numpy as np
lazy from scipy.sparse.csgraph import connected_components
lazy from scipy.special import bdtr

from pca_core.stats.arrays import Floats, Indices, create_generator, sample_indices
from pca_core.stats.groups import compute_group_means, compute_silhouettes

WINDOW_HALF_WIDTH = 1 / 6  # of the distance between two centroids
MAX_VALLEY_RATIO = 0.6
SIGNIFICANCE_LEVEL = 0.02
MIN_CLUSTER_SIZE = 5
REFERENCE_COUNT = 19  # a null table exceeds all references with probability 5%
MAX_REFERENCE_ROWS = 300


def count_modes(points: Floats, codes: Indices) -> int:
    """Count the connected components after linking each pair of clusters with no density valley between them.

    A unimodal density is never lower between two points than at both, so the null hypothesis is a uniform density.
    """
    sizes = np.bincount(codes)
    # A smaller cluster has no power to detect a gap, and would link its neighbors.
    clusters = np.flatnonzero(sizes >= MIN_CLUSTER_SIZE)
    centroids = compute_group_means(points, codes, len(sizes))
    is_linked = np.zeros((len(clusters), len(clusters)), bool)
    for (row, first), (column, second) in combinations(enumerate(clusters), 2):
        axis = centroids[second] - centroids[first]
        lower, upper = ((points[codes == code] - centroids[first]) @ axis / (axis @ axis) for code in (first, second))
        p_value = 2 * min(_compute_valley_p_value(np.concatenate([lower, upper])), _compute_gap_p_value(lower, upper))
        is_linked[row, column] = p_value * (len(sizes) - 1) > SIGNIFICANCE_LEVEL
    return max(int(connected_components(is_linked, directed=False)[0]), 1)


def _compute_valley_p_value(offsets: Floats) -> float:
    """Compare the row counts in equal windows at the centroids, 0 and 1, and halfway between them."""
    start, middle, end = (np.abs(offsets[:, None] - [0, 0.5, 1]) <= WINDOW_HALF_WIDTH).sum(axis=0).tolist()
    peak = min(start, end)
    return float(bdtr(middle, middle + peak, 0.5)) if middle < MAX_VALLEY_RATIO * peak else 1


def _compute_gap_p_value(lower: Floats, upper: Floats) -> float:
    """Return the probability of a gap this wide at the density of the sparser side. It has power in small clusters."""
    if (gap := upper.min() - lower.max()) <= 0:
        return 1
    return max(float((np.ptp(side) / (np.ptp(side) + gap)) ** (len(side) - 1)) for side in (lower, upper))


def exceeds_normal_reference(scores: Floats, cluster_count: int) -> bool:
    """Return whether the silhouette exceeds those of seeded normal tables with the same column variances.

    k-means selects the direction of any random gap, which `count_modes` alone would count as a valley.
    """
    sample, generator = scores[sample_indices(len(scores), MAX_REFERENCE_ROWS)], create_generator()
    cluster_counts = range(cluster_count, cluster_count + 1)
    (observed,) = compute_silhouettes(sample, cluster_counts)
    references = (generator.standard_normal(sample.shape) * sample.std(axis=0) for _ in range(REFERENCE_COUNT))
    return all(observed > compute_silhouettes(reference, cluster_counts)[0] for reference in references)
