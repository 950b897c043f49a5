import numpy as np
import pytest

from pca_core.stats.dispersion import estimate_stabilizing_offset


@pytest.mark.parametrize(("dispersion", "multiplier"), [(0.1, 1), (0.05, 6), (0.01, 1)])
def test_offset_matches_simulated_variance_function(dispersion, multiplier):
    """k times a negative binomial has variance/mean² = dispersion + k/mean."""
    generator = np.random.default_rng(0)
    means = generator.lognormal(3.5, 2, 5000) * np.geomspace(0.8, 1.25, 12)[:, None]
    counts = multiplier * generator.poisson(means * generator.gamma(1 / dispersion, dispersion, means.shape))
    assert estimate_stabilizing_offset(counts.astype(float)) == pytest.approx(multiplier / dispersion / 2, rel=0.1)


def test_offset_is_none_without_enough_positive_columns():
    assert estimate_stabilizing_offset(np.eye(50) * 1000) is None
