"""Measure whether outliers change the leading classical components enough to call for a robust fit."""

from dataclasses import dataclass

import numpy as np

from pca_core.decomposition.robust import MAD_TO_STD_DEV, estimate_marginals
from pca_core.fitting.inliers import split_rows
from pca_core.fitting.preparation import Preparation
from pca_core.fitting.solvers import Solution
from pca_core.sources.frame import FrameSource
from pca_core.stats.arrays import Floats, sample_indices
from pca_core.stats.eigen import decompose_rows
from pca_core.stats.noise import compute_noise_edge

COMPARED_COMPONENTS = 2
SCREEN_ROWS, SCREEN_COLUMNS, MAX_COMPARED_CELLS = 2000, 50, 1_000_000
# The screen fires if robust standard deviations fall short of the classical ones by more than this share.
MAX_SPREAD_DEFICIT = 0.12
# A share changes by this difference or by this ratio, and a direction if this much of its variance is lost.
MIN_SHARE_DIFFERENCE, MIN_SHARE_RATIO, MIN_DIRECTION_LOSS = 0.1, 1.5, 0.1
# A long tail also has a row or two just beyond a limit, so the product of the outliers' ratios to it must reach this.
MIN_EXCESS_PRODUCT = 30


@dataclass(frozen=True)
class Distortion:
    """Variance shares of the first `component_count` components."""

    component_count: int
    classical_share: float
    robust_share: float  # of the inliers' variance, from a sample if they are many

    @property
    def changes_share(self) -> bool:
        low, high = sorted((self.classical_share, self.robust_share))
        return high >= min(low + MIN_SHARE_DIFFERENCE, low * MIN_SHARE_RATIO)


def find_distortion(preparation: Preparation, used_rows: FrameSource, solution: Solution) -> Distortion | None:
    """`solution` is the classical fit of `used_rows`."""
    scaling, eigenvalues = solution.scaling, solution.spectrum.eigenvalues
    weights = solution.spectrum.get_weights(min(COMPARED_COMPONENTS, solution.spectrum.rank))
    if not has_inflated_spread(preparation, used_rows, solution, weights):
        return None
    split = split_rows(preparation, used_rows, scaling.rule)
    if not len(split.outlier_rows):
        return None
    fit, columns = split.rule.robust_fit, preparation.columns
    assert fit

    def read_sample(rows: FrameSource) -> Floats:
        return preparation.pipeline.clean(rows.sample(len(columns), MAX_COMPARED_CELLS).read_values(columns))

    outliers = used_rows.take_rows(np.searchsorted(used_rows.row_indices, split.outlier_rows))
    ratios = (fit.compute_distances(read_sample(outliers)) / fit.limits).max(axis=1)
    if np.log(ratios).sum() < np.log(MIN_EXCESS_PRODUCT):
        return None
    values = fit.transform(read_sample(split.inliers)) * fit.scale + fit.center
    inlier_scaling, spectrum = decompose_rows(values, scaling.rule)
    table, total = inlier_scaling.transform(values), spectrum.eigenvalues.sum()
    basis = np.linalg.qr((values - inlier_scaling.center) / scaling.scale @ weights)[0]
    reproduced = ((basis.T @ table) ** 2).sum(axis=1) / (len(table) - 1)
    for count in range(1, min(len(reproduced), spectrum.rank) + 1):
        robust = spectrum.eigenvalues[:count]
        noise_edge = compute_noise_edge(*table.shape) * (total - robust[:-1].sum()) / (len(columns) - count + 1)
        # A noise component has no direction to lose.
        loss = (robust.sum() - reproduced[:count].sum()) / robust[-1] if robust[-1] > noise_edge else 0
        distortion = Distortion(count, eigenvalues[:count].sum() / eigenvalues.sum(), robust.sum() / total)
        if distortion.changes_share or loss >= MIN_DIRECTION_LOSS:
            return distortion
    return None


def has_inflated_spread(preparation: Preparation, used_rows: FrameSource, solution: Solution, weights: Floats) -> bool:
    """The cheap screen. Outliers that matter inflate a leading component's or the columns' standard deviations.

    Those are known for all rows, so a small sample's robust ones also reveal an outlier outside the sample.
    """
    column_count, scaling = len(preparation.columns), solution.scaling
    sample = used_rows.sample(column_count, min(SCREEN_ROWS * column_count, MAX_COMPARED_CELLS))
    values = preparation.pipeline.transform(sample.read_values(preparation.columns))
    scores = scaling.project(values, weights)
    score_std_devs = MAD_TO_STD_DEV * np.median(np.abs(scores - np.median(scores, axis=0)), axis=0)
    score_deficits = 1 - score_std_devs / np.sqrt(solution.spectrum.eigenvalues[: weights.shape[1]])
    columns = sample_indices(column_count, SCREEN_COLUMNS)
    column_deficits = np.maximum(1 - estimate_marginals(values[:, columns])[1] / scaling.std_dev[columns], 0)
    return bool(max(score_deficits.max(), np.sqrt(np.mean(column_deficits**2))) > MAX_SPREAD_DEFICIT)
