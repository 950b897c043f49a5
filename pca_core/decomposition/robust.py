"""A seeded principal component fit that up to 25% of contaminated rows cannot distort, and its outlier limits."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from pca_core.decomposition.retention import count_by_threshold
from pca_core.stats import tails
from pca_core.stats.arrays import Floats, Mask, compute_squared_norms, create_generator
from pca_core.stats.eigen import Spectrum, decompose_rows
from pca_core.stats.imputation import Imputer
from pca_core.stats.outliers import compute_t2_and_q, fit_chi_squared
from pca_core.stats.scaling import ScaleRule, get_identity_scale

MAD_TO_STD_DEV = 1.4826
REWEIGHTING_CUTOFF = 7  # in robust standard deviations
MAX_COMPONENTS, MIN_ROWS_PER_COMPONENT = 20, 5
MIN_ROWS = 8
MAX_SAMPLE_CELLS, MAX_SAMPLE_ROWS = 2_000_000, 20_000
SPHERICAL_THRESHOLD = 0.9  # the share of the spherical variance that an automatic component count reaches
FOLD_COUNT, MAX_REFITS = 5, 3
# A limit's ratio to the median distance is raised to the power 1 + (9/n)^1.5, calibrated on normal tables.
SMALL_SAMPLE_ROWS, SMALL_SAMPLE_POWER = 9, 1.5
# Variances below this share of the total are rounding error.
RELATIVE_VARIANCE_FLOOR = 1e-12
MAX_MAGNITUDE = 1e140  # of Z, whose squares must not overflow


@dataclass(frozen=True, eq=False)
class RobustFit:
    """Components of the inliers, in the space Z = (X - center) / scale."""

    center: Floats  # (p,)
    scale: Floats  # (p,)
    vectors: Floats  # (p, k)
    eigenvalues: Floats  # (k,)
    residual_variance: float  # the mean of the other p - k eigenvalues
    residual_freedom: float  # of the scaled χ² that Q follows in normal data
    limits: tuple[float, float] = (np.inf, np.inf)  # of T² and Q

    @property
    def total_variance(self) -> float:
        return float(self.eigenvalues.sum() + self.residual_variance * (len(self.vectors) - len(self.eigenvalues)))

    def transform(self, values: Floats) -> Floats:
        """Return Z. A NaN becomes its expected value under this fit, so that no fill can make a row an outlier."""
        if np.isnan(values).any():
            values = self._imputer.fill(values)
        return ((values - self.center) / self.scale).clip(-MAX_MAGNITUDE, MAX_MAGNITUDE)

    @cached_property
    def _imputer(self) -> Imputer:
        noise = self.residual_variance
        return Imputer(self.center, self.scale, self.vectors * np.sqrt(np.maximum(self.eigenvalues - noise, 0)), noise)

    def compute_distances(self, values: Floats) -> Floats:
        """Return the robust T² and Q of each row, with shape (n, 2)."""
        return compute_t2_and_q(self.transform(values), self.vectors, self.eigenvalues)


def get_max_sample_cells(column_count: int) -> int:
    return min(MAX_SAMPLE_CELLS, MAX_SAMPLE_ROWS * column_count)


def fit_robust(values: Floats, component_count: int | None, scale_rule: ScaleRule, population_size: int) -> RobustFit:
    """Fit the inliers of `values`, which may hold NaN, and set limits for a table of `population_size` rows.

    If `component_count` is None, it follows from the spherical components, and leaves a residual for Q.
    """
    row_count = len(values)
    medians, std_devs, resolutions = estimate_marginals(values)
    scale = scale_rule(std_devs)
    # Dithering keeps the rare level of a discrete column from being infinitely far from the constant majority.
    table = (values - medians + resolutions * create_generator().uniform(-0.5, 0.5, values.shape)) / scale
    table = table.clip(-MAX_MAGNITUDE, MAX_MAGNITUDE)
    if row_count < MIN_ROWS:
        return _to_original_units(_fit_inliers(np.nan_to_num(table), np.ones(row_count, bool), 1), medians, scale)

    filled = np.nan_to_num(table)
    standardized = (filled * (scale / std_devs)).clip(-MAX_MAGNITUDE, MAX_MAGNITUDE)
    spherical = _decompose_spherically(standardized)
    if component_count is None:
        component_count = min(count_by_threshold(spherical.eigenvalues, SPHERICAL_THRESHOLD), values.shape[1] - 1)
    component_count = max(min(component_count, MAX_COMPONENTS, row_count // MIN_ROWS_PER_COMPONENT), 1)
    inliers = _select_initial_inliers(standardized, spherical, component_count)
    if np.isnan(table).any():
        for _ in range(MAX_REFITS):
            fit = _fit_inliers(filled, inliers, component_count)
            filled = fit.transform(table) + fit.center
    coordinates = _reduce_columns(filled)
    fit = _fit_inliers(filled, inliers, component_count)
    for _ in range(MAX_REFITS):
        held_out = _cross_validate_distances(coordinates, inliers, component_count)
        limits = _estimate_limits(held_out, fit, row_count)
        previous, inliers = inliers, (held_out <= limits).all(axis=1)
        if (previous == inliers).all():
            break
    fit = _fit_inliers(filled, inliers, component_count)
    # Components that fit noise give fitted rows the larger T², and held-out rows the larger Q.
    distances = held_out, _compute_floored_distances(fit, filled)
    candidates = [_estimate_limits(part, fit, population_size) for part in distances]
    t2_limit, q_limit = np.max(candidates, axis=0).tolist()
    return _to_original_units(replace(fit, limits=(t2_limit, q_limit)), medians, scale)


def _to_original_units(fit: RobustFit, medians: Floats, scale: Floats) -> RobustFit:
    return replace(fit, center=medians + fit.center * scale, scale=scale)


def estimate_marginals(values: Floats) -> tuple[Floats, Floats, Floats]:
    """Return each column's median, robust standard deviation and resolution.

    The resolution is the typical step away from the median times the share of values tied at the median: about 0 for
    a continuous column, and about 1 for a binary column with one rare level.
    """
    counts = np.maximum(np.count_nonzero(~np.isnan(values), axis=0), 1)
    columns = np.arange(values.shape[1])

    def get_median(ordered: Floats, start: np.ndarray | int) -> Floats:
        lower, upper = ((start + counts - offset) // 2 for offset in (1, 0))
        return np.nan_to_num((ordered[lower, columns] + ordered[np.minimum(upper, counts - 1), columns]) / 2)

    ordered = np.sort(values, axis=0)
    # An observed value rather than a midpoint, so that a balanced binary column has ties at its median.
    medians = np.nan_to_num(ordered[(counts - 1) // 2, columns])
    deviations = np.sort(np.abs(ordered - medians), axis=0)
    tie_counts = np.count_nonzero(deviations == 0, axis=0)
    resolutions = get_median(deviations, tie_counts) * np.maximum(tie_counts - 1, 0) / counts
    initial = np.hypot(MAD_TO_STD_DEV * get_median(deviations, 0), resolutions / np.sqrt(12))
    # The median absolute deviation is noisy, and contamination inflates it, so one reweighting step follows.
    is_regular = deviations <= REWEIGHTING_CUTOFF * initial
    variances = (np.where(is_regular, deviations, 0) ** 2).sum(axis=0) / np.maximum(is_regular.sum(axis=0), 1)
    std_devs = np.sqrt(variances + resolutions**2 / 12)
    return medians, np.where(std_devs > 0, std_devs, 1), resolutions


def _decompose_spherically(standardized: Floats) -> Spectrum:
    """Decompose the rows at unit length, so that each has the same influence."""
    norms = np.sqrt(compute_squared_norms(standardized))
    return decompose_rows(standardized / np.where(norms > 0, norms, 1)[:, None], get_identity_scale)[1]


def _select_initial_inliers(standardized: Floats, spectrum: Spectrum, component_count: int) -> Mask:
    """Select the rows with the smallest robust z-scores on the columns, the spherical components and the residual."""
    vectors = spectrum.get_weights(min(max(component_count, MAX_COMPONENTS), max(spectrum.rank, 1)))
    scores = standardized @ vectors
    leading = scores[:, :component_count] @ vectors[:, :component_count].T
    projections = np.column_stack([scores, np.sqrt(compute_squared_norms(standardized - leading))])
    deviations = np.abs(projections - np.median(projections, axis=0))
    deviations /= np.maximum(MAD_TO_STD_DEV * np.median(deviations, axis=0), np.sqrt(RELATIVE_VARIANCE_FLOOR))
    outlyingness = np.maximum(np.abs(standardized).max(axis=1), deviations.max(axis=1))
    return outlyingness <= np.sort(outlyingness)[tails.get_min_inlier_count(len(outlyingness)) - 1]


def _reduce_columns(table: Floats) -> Floats:
    """Return coordinates with the same distances among rows, in at most as many columns as rows."""
    return table if len(table) >= table.shape[1] else np.linalg.qr(table.T, mode="r").T


def _fit_inliers(table: Floats, inliers: Mask, component_count: int) -> RobustFit:
    scaling, spectrum = decompose_rows(table, get_identity_scale, inliers.astype(np.intp))
    component_count = min(component_count, len(spectrum.eigenvalues))
    floor = max(RELATIVE_VARIANCE_FLOOR * spectrum.eigenvalues.sum(), 1e-300)
    eigenvalues = np.maximum(spectrum.eigenvalues[:component_count], floor)
    residual, residual_count = spectrum.eigenvalues[component_count:], table.shape[1] - component_count
    total = max(residual.sum(), floor)
    variance = total / residual_count if residual_count else eigenvalues[-1]
    # Box's (Σλ)²/Σλ², less the part of Σλ² that sampling adds.
    inverse_freedom = max(((residual / total) ** 2).sum() - 1 / inliers.sum(), 1 / max(residual_count, 1))
    vectors = spectrum.get_weights(component_count)
    return RobustFit(scaling.center, np.ones(table.shape[1]), vectors, eigenvalues, variance, 1 / inverse_freedom)


def _cross_validate_distances(table: Floats, inliers: Mask, component_count: int) -> Floats:
    """Return each row's T² and Q from a fit of the inliers in the other folds."""
    folds = np.empty(len(table), np.intp)
    order = create_generator().permutation(len(table))
    folds[order[np.argsort(inliers[order], kind="stable")]] = np.arange(len(table)) % FOLD_COUNT
    result = np.empty((len(table), 2))
    for fold in range(FOLD_COUNT):
        fit = _fit_inliers(table, inliers & (folds != fold), component_count)
        result[folds == fold] = _compute_floored_distances(fit, table[folds == fold])
    return result


def _compute_floored_distances(fit: RobustFit, table: Floats) -> Floats:
    """Return T² and Q of complete rows, raised to the level of rounding error so that their logs exist."""
    floors = RELATIVE_VARIANCE_FLOOR * np.array([1, fit.eigenvalues.sum()])
    return np.maximum(compute_t2_and_q(table - fit.center, fit.vectors, fit.eigenvalues), floors)


def _estimate_limits(row_distances: Floats, fit: RobustFit, population_size: int) -> tuple[float, float]:
    t2, q = np.sort(row_distances, axis=0).T
    t2_limit = _estimate_limit(t2, len(fit.eigenvalues), population_size)
    return t2_limit, _estimate_limit(q, fit.residual_freedom, population_size)


def _estimate_limit(sorted_distances: Floats, max_freedom: float, population_size: int) -> float:
    """Return the larger of the inliers' χ² limit and Pareto tail limit, widened for a small sample."""
    population_ratio = population_size / len(sorted_distances)
    exponent, admitted_count = 1 + (SMALL_SAMPLE_ROWS / len(sorted_distances)) ** SMALL_SAMPLE_POWER, 0
    while True:
        inlier_count = tails.count_inliers(sorted_distances, admitted_count)
        distribution = fit_chi_squared(sorted_distances[:inlier_count], max_freedom, sorted_distances[0])
        (tail_limit,) = tails.compute_tail_limits(sorted_distances, np.array([inlier_count]), population_ratio)
        limit = max(distribution.get_limits(population_size)[1], tail_limit)
        # The search stops early after a run of nearly equal distances, and resumes from the limit.
        if (admitted_count := int(np.searchsorted(sorted_distances, limit, "right"))) <= inlier_count:
            return float(distribution.median * (limit / distribution.median) ** exponent)
