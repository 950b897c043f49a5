"""The relation between the mean and the variance of counts."""

import numpy as np

from pca_core.stats.arrays import Floats

MIN_MEAN, MIN_COLUMNS = 5, 20
ITERATION_COUNT, MAX_RESIDUAL_RATIO, MIN_COEFFICIENT = 8, 15, 1e-4


def estimate_stabilizing_offset(counts: Floats) -> float | None:
    """Return the c for which log(x + c) best stabilizes the variance of the columns, or None if too few can tell.

    Fits variance/mean² = a + b/mean to the normalized counts by gamma regression. The transformation that stabilizes
    this variance, which is DESeq2's `vst`, approaches log(x + b/2a) as x grows.
    """
    logs = np.log(counts[:, (counts > 0).all(axis=0)])
    if len(logs) < 2 or logs.shape[1] < MIN_COLUMNS:
        return None
    normalized = counts / np.exp(np.median(logs - logs.mean(axis=0), axis=1, keepdims=True))
    means, variances = normalized.mean(axis=0), normalized.var(axis=0, ddof=1)
    if np.count_nonzero(is_used := means > MIN_MEAN) < MIN_COLUMNS:
        return None
    dispersions = variances[is_used] / means[is_used] ** 2
    design, coefficients = np.column_stack([np.ones(len(dispersions)), 1 / means[is_used]]), np.array([0.1, 1])
    for _ in range(ITERATION_COUNT):
        weights = 1 / (design @ coefficients)
        weights[dispersions * weights > MAX_RESIDUAL_RATIO] = 0
        solution = np.linalg.lstsq(design * weights[:, None], dispersions * weights)[0]
        coefficients = np.maximum(solution, MIN_COEFFICIENT)
    return float(coefficients[1] / coefficients[0] / 2)
