"""Assign each column to a component, and measure how consistently each component's columns agree."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from pca_core.analysis import Analysis
from pca_core.diagnostics.adequacy import get_fitted_moments
from pca_core.errors import DataError
from pca_core.exploration.composition import NOTABLE_LOADING
from pca_core.stats.arrays import Floats
from pca_core.stats.psychometrics import compute_alpha


@dataclass(frozen=True, eq=False)
class Reliability:
    """`keys` is 1 where a column belongs to a component, -1 where it does so reversed, and 0 elsewhere."""

    cutoff: float
    keys: pd.DataFrame  # used columns by kept components
    alpha: pd.Series  # by component; NaN for fewer than two columns
    standardized_alpha: pd.Series


def assess_reliability(analysis: Analysis, cutoff: float = NOTABLE_LOADING) -> Reliability:
    """A column belongs to the component of its largest absolute pattern coefficient, if that reaches `cutoff`."""
    if not 0 <= cutoff <= 1:
        raise DataError(f"cutoff is {cutoff!r}, but must be from 0 to 1.")
    pattern = analysis.pattern
    magnitudes = np.abs(pattern.to_numpy())
    is_member = (np.arange(analysis.kept) == magnitudes.argmax(axis=1)[:, None]) & (magnitudes >= cutoff)
    keys = np.where(is_member, np.where(pattern < 0, -1, 1), 0)
    item_counts, std_devs = is_member.sum(axis=0), analysis.components.scaling.std_dev
    raw_totals, standardized_totals = np.split(
        _compute_total_variances(analysis, np.hstack([keys, keys / std_devs[:, None]])), 2
    )
    return Reliability(
        cutoff,
        pd.DataFrame(keys, pattern.index, pattern.columns),
        pd.Series(compute_alpha(item_counts, std_devs**2 @ is_member, raw_totals), pattern.columns),
        pd.Series(compute_alpha(item_counts, item_counts, standardized_totals), pattern.columns),
    )


def _compute_total_variances(analysis: Analysis, weights: Floats) -> Floats:
    """Return the variance of the prepared rows times each column of `weights`."""
    if moments := get_fitted_moments(analysis):
        return np.vecdot(weights, moments.compute_covariance() @ weights, axis=0)
    center = analysis.components.scaling.center
    return analysis.map_values(lambda block: (block - center) @ weights, weights.shape[1]).var(axis=0, ddof=1)
