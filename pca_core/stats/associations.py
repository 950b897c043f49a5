"""The association of a covariate with scores, and its p-value when the rows are skewed or dependent."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from pca_core.stats.arrays import Floats, Indices, create_generator
from pca_core.stats.beta import compute_beta_tail
from pca_core.stats.groups import compute_group_means

# The ranks of fewer rows cannot reach a small p-value, and a spectrum of fewer rows is too noisy.
MIN_RANKED_ROWS, MIN_SPECTRUM_ROWS = 12, 20
MAX_CONTRASTS, TREND_FREQUENCY_COUNT, SMOOTHING_WINDOW = 8, 8, 15


class RowOrder(NamedTuple):
    indices: Indices
    is_serial: bool  # whether the rows are known to be autocorrelated in this order
    sorted_groups: Indices  # for each row, the code of its group if independent rows are sorted by one, or else 0


@np.errstate(invalid="ignore", divide="ignore")
def compute_correlations(values: Floats, scores: Floats) -> Floats:
    """Return the (m, k) Pearson correlations of `values` with `scores`, over the rows where each column is not NaN."""
    is_observed = ~np.isnan(values)
    counts, weights = is_observed.sum(axis=0)[:, None], is_observed.T.astype(float)
    centered = np.where(is_observed, values - np.nanmean(values, axis=0), 0)
    centered /= np.abs(centered).max(axis=0)
    scores = scores - scores.mean(axis=0)
    total = weights @ scores**2
    squares = total - (weights @ scores) ** 2 / counts
    norms = np.sqrt((centered**2).sum(axis=0)[:, None] * np.where(squares > 1e-12 * total, squares, np.inf))
    return np.clip(centered.T @ scores / norms, -1, 1)


def compute_eta_squared(codes: Indices, scores: Floats) -> Floats:
    """Return the between-group share of each score's sum of squares. Rows with code -1 are skipped."""
    codes, scores = codes[codes >= 0], scores[codes >= 0]
    centered, sizes = scores - scores.mean(axis=0), np.bincount(codes)
    between, total = sizes @ compute_group_means(centered, codes, len(sizes)) ** 2, (centered**2).sum(axis=0)
    return np.minimum(between / np.where(total > 1e-20 * (scores**2).sum(axis=0), total, np.inf), 1)


def compute_p_values(r_squared: Floats | float, row_count: Floats | float, model_df: Indices | int) -> Floats:
    """Run the F test of R², which is Beta(df/2, (n - df - 1)/2) under the null. Without residual df, p is 1."""
    residual_df = row_count - model_df - 1
    tail = compute_beta_tail(*np.broadcast_arrays(r_squared, model_df / 2, np.maximum(residual_df, 1) / 2))
    return np.where(residual_df >= 1, tail, 1.0)


def adjust_p_values(p_values: Floats) -> Floats:
    """Benjamini-Hochberg. scipy.stats has it too, but takes longer to import than a small fit takes."""
    order, adjusted = np.argsort(-p_values, kind="stable"), np.empty(len(p_values))
    adjusted[order] = np.minimum.accumulate(p_values[order] * len(order) / np.arange(len(order), 0, -1))
    return adjusted


def compute_robust_p_value(
    covariate: Floats | Indices, scores: Floats, clusterings: Sequence[Indices] = (), orders: Sequence[RowOrder] = ()
) -> float:
    """Run the F test on ranks, and return the largest p-value that any of the dependence structures gives.

    `covariate` holds floats with NaN for a blank, or integer codes with -1. Each of `clusterings` holds a code for
    each row. For unit vectors a and b, flipping the signs of independent units gives r = a·b the variance
    Σ(a·b within a unit)², whose inverse is the effective row count. The units are clusters, or DCT coefficients.
    """
    is_observed = covariate >= 0 if covariate.dtype.kind == "i" else ~np.isnan(covariate)
    covariate, scores = covariate[is_observed], scores[is_observed]
    response = _normalize(_limit_extremes(scores))
    limited = _limit_extremes(covariate.astype(float)) if covariate.dtype.kind == "f" else covariate
    model_df, basis, fitted = _fit_covariate(limited, response)
    # A real effect of a sorted or periodic covariate looks like dependence in `response`, but not in `residuals`.
    residuals, r_squared = _normalize(response - fitted), min(fitted @ fitted, 1)
    variances, p_values, is_between_clusters = [1 / len(response)], [], False
    for codes in clusterings:
        _, first_rows, codes = np.unique(codes[is_observed], return_index=True, return_inverse=True)
        if len(first_rows) < 2:
            continue
        if (covariate[first_rows][codes] == covariate).all():
            p_values.append(_test_cluster_means(covariate[first_rows], scores, codes))
            is_between_clusters = True
            continue
        # A few drifting series can share a trend by chance, which their residuals would hide.
        deviations = response if any(order.is_serial for order in orders) else residuals
        variance = np.mean([(np.bincount(codes, column * deviations) ** 2).sum() for column in basis.T])
        if variance > 1 / len(response):
            # A variance from few clusters has few degrees of freedom.
            residual_df = len(first_rows) - 1
            share = r_squared / (r_squared + (1 - r_squared) * variance * residual_df)
            p_values.append(float(compute_p_values(share, residual_df + model_df + 1, model_df)))
    for order in orders if len(response) >= MIN_SPECTRUM_ROWS else ():
        rows = (np.cumsum(is_observed) - 1)[order.indices[is_observed[order.indices]]]
        # Sorting by a group must not turn that group's effect into dependence.
        groups, group_count = order.sorted_groups[is_observed], int(order.sorted_groups.max()) + 1
        within = _normalize(residuals - compute_group_means(residuals[:, None], groups, group_count)[groups, 0])
        spectra = _compute_cosine_spectra(np.column_stack([response, within, basis])[rows])
        power = spectra[:, 2:].mean(axis=1)
        # The fit empties the residuals' spectrum where the covariate's is strong, and smoothing restores it.
        smoothed = pd.Series(spectra[:, 1]).rolling(SMOOTHING_WINDOW, center=True, min_periods=1).mean().to_numpy()
        variances += [power @ spectra[:, 1], power @ smoothed]
        if order.is_serial and not is_between_clusters:
            # Unrelated random walks share their slowest waves, and leave small residuals.
            variances.append(power[:TREND_FREQUENCY_COUNT] @ spectra[:TREND_FREQUENCY_COUNT, 0])
            # A run of equal values may be one subject that no column names.
            is_run_start = np.append(True, np.diff(covariate[rows]) != 0)
            runs = np.cumsum(is_run_start) - 1
            p_values.append(_test_cluster_means(covariate[rows][is_run_start], scores[rows], runs))
    return max([float(compute_p_values(r_squared, 1 / max(variances), model_df)), *p_values])


def _test_cluster_means(cluster_covariate: Floats | Indices, scores: Floats, codes: Indices) -> float:
    means = compute_group_means(scores[:, None], codes, len(cluster_covariate))[:, 0]
    model_df, _, fitted = _fit_covariate(cluster_covariate, _normalize(means))
    p_value = float(compute_p_values(min(fitted @ fitted, 1), len(means), model_df))
    return max(p_value, compute_robust_p_value(cluster_covariate, means))


def _fit_covariate(covariate: Floats | Indices, response: Floats) -> tuple[int, Floats, Floats]:
    """Return the model's degrees of freedom, orthonormal contrasts, and the fitted values of `response`."""
    if covariate.dtype.kind == "f":
        basis = _normalize(covariate.astype(float))[:, None]
        return 1, basis, basis @ (response @ basis)
    codes, model_df = covariate.astype(np.intp), int(covariate.max())
    # Random contrasts stand in for the indicators of many levels.
    contrasts = create_generator().normal(size=(model_df + 1, min(model_df, MAX_CONTRASTS)))[codes]
    fitted = compute_group_means(response[:, None], codes, model_df + 1)[codes, 0]
    return model_df, np.linalg.qr(contrasts - contrasts.mean(axis=0))[0], fitted


def _compute_cosine_spectra(values: Floats) -> Floats:
    """Return the squares of each column's orthonormal DCT-II coefficients, without the constant."""
    return np.abs(np.fft.rfft(np.vstack([values, values[::-1]]), axis=0)[1:-1]) ** 2 / (2 * len(values))


def _limit_extremes(values: Floats) -> Floats:
    """Return the ranks, or for a few rows the values with the lowest and the highest winsorized."""
    if len(values) >= MIN_RANKED_ROWS:
        return pd.Series(values).rank().to_numpy()
    return np.clip(values, *np.sort(values)[[1, -2]])


def _normalize(values: Floats) -> Floats:
    """Return the centered `values` with unit norm, or zeros if they are constant."""
    centered = values - values.mean()
    return centered / np.linalg.norm(centered) if np.ptp(values) else np.zeros(len(values))
