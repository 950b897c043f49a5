"""PERMANOVA on Euclidean distances, and a test of equal dispersion. `codes` holds zero-based group indices."""

import numpy as np
lazy from scipy import sparse
lazy from scipy.special import fdtrc

from pca_core.stats.arrays import Floats, Indices, compute_squared_norms, create_generator

PERMUTATION_COUNT = 999
MAX_BATCH_CELLS = 2_000_000
# The two rows of a smaller group are always equally far from its centroid.
MIN_DISPERSION_GROUP_SIZE = 3


def sum_by_group(table: Floats, codes: Indices, group_count: int) -> Floats:
    """Return the (group_count, p) column sums. `codes` may have shape (n, m), to add each row to m groups."""
    codes = codes.reshape(len(table), -1)
    column_pointers = np.arange(0, codes.size + 1, codes.shape[1])
    return sparse.csc_array((np.ones(codes.size), codes.ravel(), column_pointers), (group_count, len(table))) @ table


def compute_pseudo_f(r_squared: Floats | float, row_count: int, group_count: int) -> Floats:
    """Return (R²/(g - 1)) / ((1 - R²)/(n - g))."""
    return r_squared * (row_count - group_count) / ((group_count - 1) * np.maximum(1 - r_squared, 1e-15))


def simulate_null_pseudo_f(table: Floats, group_sizes: Indices) -> Floats:
    """Return the pseudo-F of each seeded permutation of the rows into groups of `group_sizes`."""
    table = table - table.mean(axis=0)
    if table.shape[1] > len(table):
        table = np.linalg.qr(table.T, mode="r").T
    table, group_count, generator = np.ascontiguousarray(table), len(group_sizes), create_generator()
    codes = np.repeat(np.arange(group_count), group_sizes)
    batch_size = max(MAX_BATCH_CELLS // max(group_count * table.shape[1], len(table)), 1)
    between = []
    for start in range(0, PERMUTATION_COUNT, batch_size):
        size = min(batch_size, PERMUTATION_COUNT - start)
        permuted = generator.permuted(np.tile(codes, (size, 1)), axis=1).T + group_count * np.arange(size)
        sums = sum_by_group(table, permuted, size * group_count)
        between.append(compute_squared_norms(sums).reshape(size, group_count) @ (1 / group_sizes))
    total = max(compute_squared_norms(table).sum(), np.finfo(float).tiny)
    return compute_pseudo_f(np.concatenate(between) / total, len(table), group_count)


def compute_permutation_p_value(observed: float, null_statistics: Floats) -> float:
    return (1 + np.count_nonzero(null_statistics >= observed * (1 - 1e-9))) / (1 + len(null_statistics))


def compute_unequal_variance_f(between: float, squared_distances: Floats, codes: Indices) -> float:
    """Return the between-group sum of squares over its expectation when each group has its own variance."""
    sizes, within = np.bincount(codes), np.bincount(codes, squared_distances)
    pooled = within.sum() / (len(codes) - len(sizes))
    variances = np.where(sizes > 1, within / np.maximum(sizes - 1, 1), pooled)
    return between / max(float((1 - sizes / len(codes)) @ variances), 1e-15 * between, np.finfo(float).tiny)


def compute_dispersion_p_value(squared_distances: Floats, codes: Indices) -> float:
    """Run an ANOVA of the bias-adjusted distances to the centroids. Return NaN unless two groups are large enough."""
    sizes = np.bincount(codes)[codes]
    is_tested = sizes >= MIN_DISPERSION_GROUP_SIZE
    _, codes, counts = np.unique(codes[is_tested], return_inverse=True, return_counts=True)
    if len(counts) < 2:
        return np.nan
    distances = np.sqrt(squared_distances[is_tested] * sizes[is_tested] / (sizes[is_tested] - 1))
    if np.ptp(distances) <= 1e-9 * distances.max():
        return 1.0
    deviations = distances - distances.mean()
    r_squared = (np.bincount(codes, deviations) ** 2 / counts).sum() / (deviations @ deviations)
    return float(fdtrc(len(counts) - 1, len(codes) - len(counts), compute_pseudo_f(r_squared, len(codes), len(counts))))
