"""KMO, Bartlett's test of sphericity and Cronbach's alpha."""

import numpy as np
lazy from scipy.special import chdtrc

from pca_core.stats.arrays import Floats, Indices, compute_squared_norms

# Squared correlations that sum to less than this are rounding error.
MIN_SQUARE_SUM = 1e-24


def compute_kmo(correlations: Floats, inverse: Floats) -> tuple[float, Floats]:
    """Return Σr² / (Σr² + Σq²) overall and by column, for the off-diagonal correlations r and partial ones q.

    Uncorrelated columns get the limit, 0.5.
    """
    scales = np.sqrt(inverse.diagonal())
    plain, partial = (
        compute_squared_norms(matrix - np.diag(matrix.diagonal())) + MIN_SQUARE_SUM
        for matrix in (correlations, inverse / scales / scales[:, None])
    )
    return float(plain.sum() / (plain + partial).sum()), plain / (plain + partial)


def run_bartlett_test(eigenvalues: Floats, row_count: int) -> tuple[float, int, float]:
    """Return χ² = -(n - 1 - (2p + 5)/6)·log|R|, its degrees of freedom and its p-value, from R's `eigenvalues`."""
    column_count = len(eigenvalues)
    chi2 = max(float(-(row_count - 1 - (2 * column_count + 5) / 6) * np.log(eigenvalues).sum()), 0.0)
    freedom = column_count * (column_count - 1) // 2
    return chi2, freedom, float(chdtrc(freedom, chi2))


def compute_alpha(item_counts: Indices, variance_sums: Floats, total_variances: Floats) -> Floats:
    """Return m/(m - 1)·(1 - Σ item variances / variance of the total) for each scale.

    It is NaN for fewer than two items, or a constant total.
    """
    is_defined = (item_counts > 1) & (total_variances > 1e-12 * variance_sums)
    with np.errstate(divide="ignore", invalid="ignore"):
        return np.where(is_defined, item_counts / (item_counts - 1) * (1 - variance_sums / total_variances), np.nan)
