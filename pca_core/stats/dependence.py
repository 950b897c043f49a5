"""Dependence among rows: how to detect it, and the eigenvalues that it gives to unrelated columns."""

from collections.abc import Callable
from statistics import NormalDist

import numpy as np
lazy from scipy.fft import dct

from pca_core.stats.arrays import SEED, Floats, Indices
from pca_core.stats.eigen import decompose_rows
from pca_core.stats.permanova import sum_by_group
from pca_core.stats.scaling import ScaleRule
from pca_core.utils.threads import map_threads

# A sorted table is piecewise linear in its ranks, with at most this many pieces.
MAX_SEGMENTS, MIN_MEAN_SEGMENT_LENGTH = 13, 10
MIN_MEAN_CORRELATION, MIN_COLUMN_CORRELATION = 0.2, 0.5
MIN_Z_SCORE, COLUMN_ERROR_RATE = 3.5, 2e-4
SURROGATE_COUNT = 39  # a new draw exceeds the second largest of 39 with probability 5%


def has_serial_dependence(ranks: Floats, boundaries: Indices) -> bool:
    """Whether neighboring rows are correlated in two columns or more, beyond what sorting explains.

    `ranks` holds each column's ranks. `boundaries` are the indices of rows that are known to start a group.
    """
    differences = np.diff(ranks, axis=0)
    ranks = ranks[:, ~((differences >= 0).all(axis=0) | (differences <= 0).all(axis=0))]
    if ranks.shape[1] < 2:
        return False
    starts = _find_segment_starts(ranks, boundaries)
    residuals = _detrend_segments(ranks, starts)
    squares = (residuals**2).sum(axis=0)
    residuals = residuals / np.sqrt(np.where(squares > 1e-9, squares, np.inf))
    products = residuals[1:] * residuals[:-1]
    # Fitting a line to each segment lowers the autocorrelation of independent rows by about this much.
    correlations = products.sum(axis=0) + 2 * len(starts) / len(ranks)
    # The strongest column may be the key of a sort within groups, and cannot correlate by itself.
    others = np.argsort(correlations)[:-1]
    mean, second = correlations[others].mean(), correlations[others[-1]]
    mean_error = np.linalg.norm(products[:, others].mean(axis=1))
    z_score = -NormalDist().inv_cdf(COLUMN_ERROR_RATE / len(correlations))
    column_limit = max(MIN_COLUMN_CORRELATION, z_score / np.sqrt(len(ranks)))
    return bool(mean > max(MIN_MEAN_CORRELATION, MIN_Z_SCORE * mean_error) or second > column_limit)


def _find_segment_starts(ranks: Floats, boundaries: Indices) -> Indices:
    """Binary segmentation: add the change points of the mean that remove the most variance."""
    starts = np.union1d([0], boundaries).tolist()
    cumulative = np.vstack([np.zeros(ranks.shape[1]), np.cumsum(ranks, axis=0)])

    def find_best_split(start: int, stop: int) -> tuple[float, int, int, int]:
        lengths, size = np.arange(1, stop - start), stop - start
        if size < 2:
            return 0, start, start, stop
        excess = cumulative[start + 1 : stop] - cumulative[start]
        excess -= np.outer(lengths / size, cumulative[stop] - cumulative[start])
        gains = np.einsum("ij,ij->i", excess, excess) * size / (lengths * (size - lengths))
        return float(gains.max()), start, start + int(gains.argmax()) + 1, stop

    candidates = list(map(find_best_split, starts, [*starts[1:], len(ranks)], strict=True))
    for _ in range(min(MAX_SEGMENTS, len(ranks) // MIN_MEAN_SEGMENT_LENGTH) - len(starts)):
        candidates.remove(best := max(candidates))
        _, start, split, stop = best
        starts.append(split)
        candidates += [find_best_split(start, split), find_best_split(split, stop)]
    return np.unique(starts)


def _detrend_segments(values: Floats, starts: Indices) -> Floats:
    segments = []
    for segment in np.split(values, starts[1:]):
        times = np.arange(len(segment)) - (len(segment) - 1) / 2
        slopes = times @ segment / max(times @ times, 1e-9)
        segments.append(segment - segment.mean(axis=0) - np.outer(times, slopes))
    return np.vstack(segments)


def estimate_design_effect(ranks: Floats, codes: Indices) -> float:
    """Return the factor by which the subjects in `codes` inflate a correlation's variance; 1 unless significant."""
    sizes, row_count = np.bincount(codes), len(codes)
    centered = ranks - ranks.mean(axis=0)
    centered /= np.maximum(centered.std(axis=0), 1e-9)
    pair_count = float(sizes @ (sizes - 1))
    # For each subject and column, the sum of products over all pairs of its rows.
    products = sum_by_group(centered, codes, len(sizes)) ** 2 - sum_by_group(centered**2, codes, len(sizes))
    correlations = products.sum(axis=0) / pair_count
    others = np.argsort(correlations)[:-1]
    standardized = centered[:, others]
    mean_squared_correlation = ((standardized.T @ standardized / row_count) ** 2).mean()
    null_error = np.sqrt(2 * mean_squared_correlation / pair_count)
    if correlations[others].mean() < MIN_Z_SCORE * null_error:
        return 1.0
    return 1 + pair_count / row_count * float((np.maximum(correlations[others], 0) ** 2).mean())


def compute_serial_noise_line(table: Floats, scale_rule: ScaleRule) -> Floats:
    """Flipping the signs of the DCT coefficients preserves a column's autocorrelation and decorrelates the columns."""
    coefficients = dct(table, axis=0, norm="ortho")
    return _simulate_noise_line(lambda signs: coefficients * signs, table.shape, scale_rule)


def compute_subject_noise_line(table: Floats, codes: Indices, scale_rule: ScaleRule) -> Floats:
    """Flipping signs per subject and column preserves within-subject correlation and decorrelates the columns."""
    return _simulate_noise_line(lambda signs: table * signs[codes], (int(codes.max()) + 1, table.shape[1]), scale_rule)


def _simulate_noise_line(
    apply_signs: Callable[[np.ndarray], Floats], shape: tuple[int, ...], scale_rule: ScaleRule
) -> Floats:
    """Return the 95th percentile of each eigenvalue among surrogate tables, padded with zeros to p values."""

    def simulate_eigenvalues(index: int) -> Floats:
        signs = np.random.default_rng([SEED, index]).integers(2, size=shape, dtype=np.int8) * 2 - 1
        eigenvalues = decompose_rows(apply_signs(signs), scale_rule)[1].eigenvalues
        return np.pad(eigenvalues, (0, shape[1] - len(eigenvalues)))

    return np.sort(map_threads(simulate_eigenvalues, range(SURROGATE_COUNT)), axis=0)[-2]
