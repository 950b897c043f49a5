"""The eigenvalues of pure noise, for parallel analysis."""

from functools import lru_cache, partial

import numpy as np
lazy from scipy.linalg import lapack

from pca_core.stats.arrays import SEED, Floats
from pca_core.stats.scaling import Scaling
from pca_core.utils.threads import map_threads

NULL_QUANTILE = 0.95
# Roughly a second of arithmetic, shared among the draws.
FLOP_BUDGET = 2e10
MIN_DRAWS, DEFAULT_DRAWS, MAX_DRAWS = 20, 100, 1000
BATCH_COUNT = 10
TRACY_WIDOM_QUANTILE = 0.9793  # at 0.95


def count_above(values: Floats, thresholds: Floats) -> int:
    """Count the leading `values` that exceed their `thresholds`, up to the first that does not."""
    return int(np.logical_and.accumulate(values > thresholds * (1 + 1e-12)).sum())


def get_effective_row_count(cell_count: int, pair_count: int, column_count: int) -> int:
    """Return the size of a complete table whose chance correlations are as large as those of a mean-filled one.

    It is the row count if cells are missing at random, and lower if they gather in some rows. `cell_count` counts the
    observed cells, and `pair_count` the ordered pairs of them that share a row.
    """
    return max(round(cell_count**2 * (column_count - 1) / (max(pair_count, 1) * column_count)), 3)


def compute_noise_edge(row_count: int, column_count: int) -> float:
    """Return Tracy and Widom's 95th percentile of the first eigenvalue of standardized noise, without simulation."""
    roots = np.sqrt([row_count - 1.5, column_count - 0.5])
    quantile = roots.sum() ** 2 + TRACY_WIDOM_QUANTILE * roots.sum() * (1 / roots).sum() ** (1 / 3)
    return float(quantile / (row_count - 1))


def simulate_null_eigenvalues(row_count: int, scaling: Scaling) -> Floats:
    """Return the 95th percentile of each eigenvalue for independent normal columns with the variances of Z."""
    if scaling.has_unit_variance:
        return _simulate_quantiles(row_count, np.ones(len(scaling.center)).tobytes(), True)
    return _simulate_quantiles(row_count, np.sort(scaling.scaled_std_dev)[::-1].tobytes(), False)


@lru_cache(maxsize=32)
def _simulate_quantiles(row_count: int, std_dev_bytes: bytes, has_unit_variance: bool) -> Floats:
    std_devs = np.frombuffer(std_dev_bytes)
    column_count = len(std_devs)
    rank = min(row_count - 1, column_count)
    max_draw_count = FLOP_BUDGET / (6 * rank**3 + rank * column_count * (rank + 600))
    if has_unit_variance and max_draw_count < DEFAULT_DRAWS:
        sample = partial(_sample_tridiagonal, row_count, column_count)
        draw_count = DEFAULT_DRAWS if rank < 1000 else 2 * MIN_DRAWS
    else:
        sample = partial(_sample_wishart, row_count, std_devs)
        draw_count = int(np.clip(max_draw_count, MIN_DRAWS, MAX_DRAWS))
    generators = [np.random.default_rng([SEED, batch]) for batch in range(BATCH_COUNT)]
    eigenvalues = np.vstack(map_threads(partial(sample, draw_count // BATCH_COUNT), generators))
    # With this method a new draw exceeds the line 5% of the time, however few the draws.
    return np.quantile(eigenvalues, NULL_QUANTILE, axis=0, method="weibull")


def _sample_wishart(row_count: int, std_devs: Floats, draw_count: int, generator: np.random.Generator) -> Floats:
    """Bartlett's decomposition: a triangular matrix of p rows has the cross-products of n - 1 rows of noise."""
    column_count = len(std_devs)
    rank = min(row_count - 1, column_count)
    result = np.empty((draw_count, rank))
    batch_size = max(1, 200_000 // (rank * column_count))
    diagonal = np.arange(rank)
    for start in range(0, draw_count, batch_size):
        size = min(batch_size, draw_count - start)
        factor = np.triu(generator.standard_normal((size, rank, column_count)))
        factor[:, diagonal, diagonal] = np.sqrt(generator.chisquare(row_count - 1 - diagonal, (size, rank)))
        factor *= std_devs / np.linalg.norm(factor, axis=1, keepdims=True)
        result[start : start + size] = np.linalg.eigvalsh(factor @ factor.mT)[:, ::-1]
    return np.maximum(result, 0)


def _sample_tridiagonal(row_count: int, column_count: int, draw_count: int, generator: np.random.Generator) -> Floats:
    """Dumitriu and Edelman's bidiagonal model: the eigenvalues of equal-variance noise from 2·min(n, p) numbers."""
    rank, long_dimension = sorted((row_count - 1, column_count))
    result = np.empty((draw_count, rank))
    for draw in result:
        diagonal = generator.chisquare(long_dimension - np.arange(rank))
        subdiagonal = generator.chisquare(np.arange(rank - 1, 0, -1))
        draw[:] = lapack.dsterf(diagonal + np.append(0, subdiagonal), np.sqrt(diagonal[:-1] * subdiagonal))[0][::-1]
    return result * column_count / result.sum(axis=1, keepdims=True)
