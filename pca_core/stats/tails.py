"""Outlier limits that adapt to the upper tail of the observed distances."""

import numpy as np

from pca_core.stats.arrays import Floats

MIN_INLIER_SHARE = 0.7
MIN_TAIL_LENGTH = 8
# The expected number of rows beyond one limit in an outlier-free table whose distances have a Pareto tail.
EXPECTED_EXCEEDANCES = 0.4


def count_inliers(sorted_distances: Floats, start: int = 0) -> int:
    """Forward search: from `start`, admit ascending distances until one exceeds the tail limit of those before it."""
    row_count = len(sorted_distances)
    counts = np.arange(max(get_min_inlier_count(row_count), start), row_count)
    exceeds = sorted_distances[counts] > compute_tail_limits(sorted_distances, counts)
    return int(counts[exceeds.argmax()]) if exceeds.any() else row_count


def get_min_inlier_count(row_count: int) -> int:
    return int(np.ceil(MIN_INLIER_SHARE * row_count))


def compute_tail_limits(sorted_distances: Floats, counts: np.ndarray, population_ratio: float = 1) -> Floats:
    """For each prefix length in `counts`, extrapolate a Pareto tail from the prefix's largest values.

    With tail length k, threshold u and Hill's estimate γ, the limit is u·(k·population_ratio/EXPECTED_EXCEEDANCES)^γ.
    `population_ratio` is the number of rows that the limit applies to, for each row of the sample.
    """
    log_distances = np.log(sorted_distances)
    cumulative = np.concatenate([[0], np.cumsum(log_distances)])
    tail_lengths = np.minimum(np.maximum(2 * np.sqrt(counts), MIN_TAIL_LENGTH), counts // 2).astype(int)
    thresholds = log_distances[counts - tail_lengths - 1]
    tail_indices = (cumulative[counts] - cumulative[counts - tail_lengths]) / tail_lengths - thresholds
    with np.errstate(over="ignore"):
        return np.exp(thresholds + tail_indices * np.log(tail_lengths * population_ratio / EXPECTED_EXCEEDANCES))
