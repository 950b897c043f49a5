"""Sampling variability of components: a seeded bootstrap, mixing angles and dominant rows."""

from dataclasses import dataclass

import numpy as np
lazy from scipy.optimize import linear_sum_assignment

from pca_core.stats.arrays import SEED, Floats, Indices
from pca_core.stats.eigen import decompose_rows
from pca_core.stats.scaling import ScaleRule
from pca_core.utils.threads import map_threads

INTERVAL_QUANTILES = (0.025, 0.975)
# Extra components to match against, as the last one assessed may swap with those after it.
SPARE_COMPONENT_COUNT = 2


@dataclass(frozen=True)
class Bootstrap:
    """Intervals have the lower bound first."""

    shares: Floats  # (2, k)
    loadings: Floats  # (2, p, k)
    agreement: Floats  # (k,): the 10th percentile of the absolute cosine with the fitted weights
    neighbor_agreement: Floats  # (k,): the same for the subspace spanned with the adjacent components


def run_bootstrap(
    values: Floats, scale_rule: ScaleRule, weights: Floats, count: int, resample_count: int, units: Indices
) -> Bootstrap:
    """Refit resamples of the rows from scratch, and match their components one to one with the first `count`.

    `weights` holds the fitted V, with spare components after `count` where there are any. Resamples are not
    rotated toward it, since that would hide the instability being measured. Rows with equal `units` are resampled
    together.
    """
    unit_count = int(units.max()) + 1
    values = np.ascontiguousarray(values)
    is_adjacent = np.abs(np.subtract.outer(np.arange(weights.shape[1]), np.arange(count))) <= 1

    def fit_resample(index: int) -> tuple[Floats, Floats, Floats, Floats]:
        sample = np.random.default_rng([SEED, index]).integers(unit_count, size=unit_count)
        scaling, spectrum = decompose_rows(values, scale_rule, np.bincount(sample, minlength=unit_count)[units])
        # Repeated rows lower the rank, and components beyond the rank get zero weights, hence zero cosines.
        vectors, eigenvalues = np.zeros(weights.shape), np.zeros(weights.shape[1])
        rank = min(spectrum.rank, weights.shape[1])
        vectors[:, :rank], eigenvalues[:rank] = spectrum.get_weights(rank), spectrum.eigenvalues[:rank]
        cosines = weights.T @ vectors
        match = linear_sum_assignment(np.abs(cosines[:count]), maximize=True)[1]
        cosine = cosines[np.arange(count), match]
        pattern = vectors[:, match] * np.sign(cosine) * np.sqrt(eigenvalues[match])
        loadings = pattern / np.where(scaling.scaled_std_dev > 0, scaling.scaled_std_dev, np.inf)[:, None]
        subspace_cosines = np.sqrt((cosines[:, match] ** 2 * is_adjacent).sum(axis=0))
        shares = eigenvalues[match] / max(spectrum.eigenvalues.sum(), np.finfo(float).tiny)
        return shares, loadings.astype(np.float32), np.abs(cosine), subspace_cosines

    results = map_threads(fit_resample, range(resample_count))
    shares, loadings, cosines, subspace_cosines = map(np.array, zip(*results, strict=True))
    agreement, neighbor_agreement = np.quantile([cosines, subspace_cosines], 0.1, axis=1)
    share_bounds, loading_bounds = (np.quantile(samples, INTERVAL_QUANTILES, axis=0) for samples in (shares, loadings))
    return Bootstrap(share_bounds, loading_bounds, agreement, neighbor_agreement)


def count_dominant_rows(scores: Floats) -> Indices:
    """Return the minimum row count that holds half of each component's variance: about 12% of normal rows."""
    counts = []
    for column in scores.T:
        cumulative = np.cumsum(np.sort(column**2)[::-1])
        counts.append(np.searchsorted(cumulative, cumulative[-1] / 2) + 1)
    return np.array(counts)


def compute_mixing_angles(eigenvalues: Floats, row_count: int) -> Floats:
    """Return the standard error, in radians, of the rotation of adjacent components: √(λ₁λ₂/(n-1)) / (λ₁ - λ₂)."""
    shares = eigenvalues / eigenvalues[0]
    return np.sqrt(shares[:-1] * shares[1:] / (row_count - 1)) / np.maximum(shares[:-1] - shares[1:], 1e-300)
