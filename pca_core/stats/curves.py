"""Test whether rows are smooth curves, find the ranges where a curve is high, and decimate one for drawing."""

import numpy as np

from pca_core.stats.arrays import Floats, Indices

MIN_CURVE_ROWS, MIN_CURVE_COLUMNS = 5, 12
# The distance, 1 - r, between adjacent columns, relative to that between distant ones. It is 1 in a random order.
MAX_ROUGHNESS = 0.35
# How the distance grows when the lag doubles: 4 on a smooth curve, 2 on a random walk, and 1 among blocks.
MIN_GROWTH = 1.4
# In a flattened image, the columns one image row apart are about as close as adjacent ones.
MAX_GRID_RATIO, MIN_GRID_DIP = 3, 2
MIN_BRIDGED_RATIO = 2 / 3


def are_rows_smooth(values: Floats) -> bool:
    """Whether columns grow apart gradually with their lag. The cost is quadratic in the columns. NaN is a blank."""
    distances = _compute_column_distances(values)
    if len(values) < MIN_CURVE_ROWS or (count := len(distances)) < MIN_CURVE_COLUMNS:
        return False
    variogram = np.array([distances.diagonal(lag).mean() for lag in range(1, count // 2 + 1)])
    if variogram[0] >= MAX_ROUGHNESS * variogram[len(variogram) // 2 :].mean():
        return False
    is_dip = MIN_GRID_DIP * variogram < np.maximum.accumulate(variogram)
    if (is_dip & (variogram < MAX_GRID_RATIO * variogram[0])).any():
        return False
    return any(_compute_growth(distances, 2**power) >= MIN_GROWTH for power in range((count // 8).bit_length()))


def _compute_column_distances(values: Floats) -> Floats:
    """Return 1 - r between the columns that vary, each pair over the rows that both have."""
    values = values[:, np.fmax.reduce(values, initial=-np.inf) > np.fmin.reduce(values, initial=np.inf)]
    is_observed = np.isfinite(values)
    centered, weights = np.where(is_observed, values - np.nanmean(values, axis=0), 0), is_observed.astype(float)
    counts, sums = np.maximum(weights.T @ weights, 1), centered.T @ weights
    squares = np.maximum((centered**2).T @ weights - sums**2 / counts, 0)
    norms = np.sqrt(squares) * np.sqrt(squares.T)
    return 1 - (centered.T @ centered - sums * sums.T / counts) / np.where(norms > 0, norms, np.inf)


def _compute_growth(distances: Floats, lag: int) -> float:
    """Return the median ratio of the distance at twice `lag` to the larger of the two that it spans."""
    single = distances.diagonal(lag)
    return float(np.median(distances.diagonal(2 * lag) / np.maximum(np.maximum(single[lag:], single[:-lag]), 1e-12)))


def find_high_ranges(values: Floats, ranks: Indices, threshold: float) -> Indices:
    """Return the first and last index of each range whose ends reach `threshold`, as an (n, 2) array.

    A range may dip to MIN_BRIDGED_RATIO of `threshold`. It never crosses a gap in the ascending integers `ranks`.
    """
    segments = np.cumsum((values < MIN_BRIDGED_RATIO * threshold) | (np.diff(ranks, prepend=ranks[0]) > 1))
    high = np.flatnonzero(values >= threshold)
    _, starts, counts = np.unique(segments[high], return_index=True, return_counts=True)
    return np.column_stack([high[starts], high[starts + counts - 1]])


def decimate_curves(values: Floats, max_count: int) -> Indices:
    """Return about `max_count` sorted row indices: both ends, and each column's extremes in each of equal buckets."""
    row_count, column_count = values.shape
    if row_count <= max_count:
        return np.arange(row_count)
    size = -(-row_count // max(max_count // (2 * column_count), 1))
    starts, indices = np.arange(0, row_count, size), [np.array([0, row_count - 1])]
    for column in values.T:
        buckets = np.pad(column, (0, -row_count % size), constant_values=np.nan).reshape(-1, size)
        for signed in (buckets, -buckets):
            indices.append(starts + np.where(np.isnan(signed), -np.inf, signed).argmax(axis=1))
    return np.unique(np.concatenate(indices))
