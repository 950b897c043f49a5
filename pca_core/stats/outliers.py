"""Hotelling's T² (distance along the kept components), Q (distance from them) and their limits."""

from dataclasses import dataclass, replace
from functools import cache, reduce
from operator import add

import numpy as np
lazy from scipy.special import chdtri, fdtri

from pca_core.stats import tails
from pca_core.stats.arrays import Floats, compute_squared_norms, create_generator
from pca_core.stats.eigen import Spectrum, decompose_moments, decompose_rows
from pca_core.stats.moments import compute_moments
from pca_core.stats.scaling import ScaleRule, Scaling
from pca_core.utils.threads import map_threads

UNUSUAL_LEVEL = 0.95
CLEAN_TABLE_LEVEL = 0.99
FOLD_COUNT = 10
HEAVY_TAIL_RATIO = 1.3


@dataclass(frozen=True)
class ScaledChiSquared:
    """The limit factor·χ²(freedom) at any level. Far in the tail, the freedom is at most `tail_freedom`."""

    median: float
    freedom: float
    tail_freedom: float

    def get_limits(self, row_count: int) -> tuple[float, float]:
        unusual = self._compute_quantile(UNUSUAL_LEVEL, self.freedom)
        outlier = self._compute_quantile(compute_outlier_level(row_count), min(self.freedom, self.tail_freedom))
        return unusual, max(unusual, outlier)

    def _compute_quantile(self, level: float, freedom: float) -> float:
        return self.median * float(chdtri(freedom, 1 - level)) / float(chdtri(freedom, 0.5))


@dataclass(frozen=True)
class Limits:
    """The (unusual, outlier) limits of each distance. They are infinite if no row can be flagged."""

    t2: tuple[float, float]
    q: tuple[float, float]


NO_LIMIT = (np.inf, np.inf)


def compute_outlier_level(row_count: int) -> float:
    """Return the per-row quantile level that no row exceeds in 99% of clean tables of `row_count` rows."""
    return float(CLEAN_TABLE_LEVEL ** (1 / row_count))


def compute_t2_and_q(table: Floats, weights: Floats, eigenvalues: Floats) -> Floats:
    """Return shape (n, 2): T² = Σ t²/λ and Q = ‖z - V·t‖², for rows of Z and the kept V and λ."""
    scores = table @ weights
    # From the residual itself: ‖z‖² - ‖t‖² cancels for a row far along the pattern.
    q = compute_squared_norms(table - scores @ weights.T)
    return np.column_stack([compute_squared_norms(scores / np.sqrt(eigenvalues)), q])


def compute_f_limits(row_count: int, kept: int, new_row_count: int) -> tuple[float, float]:
    """Return the unusual and outlier quantiles of k(n²-1)/(n(n-k)) · F(k, n-k)."""
    factor = _compute_f_factor(row_count, kept)
    unusual, outlier = fdtri(kept, row_count - kept, [UNUSUAL_LEVEL, compute_outlier_level(new_row_count)])
    return float(factor * unusual), float(factor * outlier)


def fit_t2_distribution(held_out: Floats, row_count: int, column_count: int, kept: int) -> ScaledChiSquared | None:
    """Fit a scaled χ² to the `held_out` T², or return None if the F limit is valid.

    F assumes that the components were not chosen to suit the fitted rows. On a wide table, or where noise
    components are kept, they were: new rows score lower on them, and almost none would reach that limit.
    It also assumes normal rows, and too many from a heavy-tailed distribution would exceed it.
    """
    is_wide = row_count <= 2 * column_count
    # On a wide table the few signal components determine the tail.
    tail_freedom = min(kept, 2) if is_wide else kept
    fitted = adjust_for_tail(fit_chi_squared(held_out, tail_freedom, 1e-12), held_out, row_count)
    f_median = _compute_f_factor(row_count, kept) * fdtri(kept, row_count - kept, 0.5)
    has_noise_components = kept > 3 and fitted.median < 0.95 * f_median
    f_limit = compute_f_limits(row_count, kept, row_count)[1]
    has_heavy_tail = fitted.get_limits(row_count)[1] > HEAVY_TAIL_RATIO * f_limit
    return fitted if is_wide or has_noise_components or has_heavy_tail else None


def fit_q_distribution(
    held_out: Floats, eigenvalues: Floats, row_count: int, column_count: int, kept: int
) -> ScaledChiSquared:
    """Fit the Q of new rows to `held_out`. The largest residual component determines the far tail."""
    residual = eigenvalues[kept:]
    tail_freedom = residual.sum() / residual.max() if residual.any() else column_count - kept
    return adjust_for_tail(fit_chi_squared(held_out, tail_freedom, 1e-20 * eigenvalues.sum()), held_out, row_count)


def adjust_for_tail(distribution: ScaledChiSquared, held_out: Floats, row_count: int) -> ScaledChiSquared:
    """Raise the outlier limit of `distribution` to that of the Pareto tail of `held_out`, if that is higher."""
    ordered = np.sort(np.maximum(held_out, 1e-12 * distribution.median))
    if len(ordered) < 2 * tails.MIN_TAIL_LENGTH:
        return distribution
    (limit,) = tails.compute_tail_limits(ordered, np.array([tails.count_inliers(ordered)]), row_count / len(ordered))
    freedoms = _tabulate_quantile_ratios()[1]
    ratios = chdtri(freedoms, 1 - compute_outlier_level(row_count)) / chdtri(freedoms, 0.5)
    tail_freedom = float(np.interp(limit / distribution.median, ratios, freedoms))
    return replace(distribution, tail_freedom=min(tail_freedom, distribution.tail_freedom))


def _compute_f_factor(row_count: int, kept: int) -> float:
    return kept * (row_count**2 - 1) / (row_count * (row_count - kept))


def fit_chi_squared(values: Floats, tail_freedom: float, floor: float) -> ScaledChiSquared:
    """Match a scaled χ² to the median and 0.9 quantile, which a few gross outliers cannot move.

    `tail_freedom` caps the freedom in the far tail. Values below `floor` are rounding error.
    """
    median, upper = np.quantile(values, [0.5, 0.9]).tolist()
    # If most rows are identical the median is zero, and the 0.9 quantile sets the scale.
    median = max(median, 1e-3 * upper, floor)
    freedom = np.interp(upper / median, *_tabulate_quantile_ratios())
    return ScaledChiSquared(float(median), float(freedom), float(tail_freedom))


@cache
def _tabulate_quantile_ratios() -> tuple[Floats, Floats]:
    """Return the ascending ratios of χ²'s 0.9 quantile to its median, and their degrees of freedom."""
    freedoms = np.geomspace(1e6, 0.05, 600)
    return chdtri(freedoms, 0.1) / chdtri(freedoms, 0.5), freedoms


def compute_held_out_distances(values: Floats, kept: int, scale_rule: ScaleRule) -> Floats:
    """Return each row's cross-validated T² and Q. In-sample distances underestimate those of new rows."""
    row_count, column_count = values.shape
    folds = np.array_split(create_generator().permutation(row_count), min(FOLD_COUNT, row_count))
    shift = values.mean(axis=0)
    moments = [compute_moments(values[fold], shift) for fold in folds] if row_count > 2 * column_count else []

    def fit_without_fold(fold_index: int) -> tuple[Scaling, Spectrum]:
        if moments:
            return decompose_moments(reduce(add, moments[:fold_index] + moments[fold_index + 1 :]), scale_rule)
        return decompose_rows(values, scale_rule, 1 - np.bincount(folds[fold_index], minlength=row_count))

    def compute_fold_distances(fold_index: int) -> Floats:
        scaling, spectrum = fit_without_fold(fold_index)
        count = min(kept, spectrum.rank)
        table = scaling.transform(values[folds[fold_index]])
        return compute_t2_and_q(table, spectrum.get_weights(count), spectrum.eigenvalues[:count])

    return np.vstack(map_threads(compute_fold_distances, range(len(folds))))
