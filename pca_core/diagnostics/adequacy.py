"""Whether the columns share enough variance to be summarized: KMO and Bartlett's test."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from pca_core.analysis import Analysis
from pca_core.stats.moments import Moments
from pca_core.stats.psychometrics import compute_kmo, run_bartlett_test
from pca_core.utils.text import join_quoted

# An eigenvalue of the correlation matrix below this share of the largest is rounding error.
SINGULAR_RATIO = 1e-12


@dataclass(frozen=True, eq=False)
class Adequacy:
    """If the correlation matrix is singular, `reason` gives the cause and every other field is None."""

    kmo: float | None = None
    kmo_by_column: pd.Series | None = None
    bartlett_chi2: float | None = None
    bartlett_df: int | None = None
    bartlett_p_value: float | None = None
    reason: str | None = None


def assess_adequacy(analysis: Analysis) -> Adequacy:
    """Use the correlations of all prepared rows, whatever the scaling. No row is read again."""
    row_count, column_count = analysis.components.row_count, len(analysis.columns)
    if analysis.components.pipeline.category_blocks:
        return Adequacy(reason="KMO and Bartlett’s test do not apply to categories.")
    if row_count <= column_count or not (moments := get_fitted_moments(analysis)):
        return Adequacy(
            reason=f"KMO and Bartlett’s test need more rows than columns, and there are {row_count:,} rows "
            f"for {column_count:,} columns."
        )
    covariance = moments.compute_covariance()
    std_devs = np.sqrt(covariance.diagonal())
    correlations = covariance / std_devs / std_devs[:, None]
    eigenvalues, vectors = np.linalg.eigh(correlations)
    if (is_null := eigenvalues <= SINGULAR_RATIO * eigenvalues[-1]).any():
        involved = np.flatnonzero(np.linalg.norm(vectors[:, is_null], axis=1) > 1e-4)
        return Adequacy(
            reason=f"KMO and Bartlett’s test cannot be computed, as a column follows exactly from others, among "
            f"{join_quoted(analysis.columns[index] for index in involved)}. Leave out any total or copy."
        )
    kmo, by_column = compute_kmo(correlations, vectors / eigenvalues @ vectors.T)
    bartlett = run_bartlett_test(eigenvalues, moments.row_count)
    return Adequacy(kmo, pd.Series(by_column, analysis.column_labels), *bartlett)


def get_fitted_moments(analysis: Analysis) -> Moments | None:
    """Return the moments that the fit decomposed, which a wide table in memory does not have."""
    if not (cache := analysis.fit.solution.cache):
        return None
    indices = pd.Index(cache.columns).get_indexer(pd.Index(analysis.fit.preparation.columns))
    return cache.moments.take(indices)
