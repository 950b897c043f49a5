import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import stats

from pca_core.stats.associations import adjust_p_values, compute_robust_p_value
from pca_core.stats.beta import compute_beta_tail


def test_compute_beta_tail_matches_scipy():
    shares = np.array([0, 1e-9, 1e-5, 0.001, 0.1, 0.4999, 0.5, 0.9, 1 - 1e-9, 1])
    x, a, b = np.meshgrid(shares, [0.5, 1, 3.5, 400, 50_000], [0.5, 1, 2.3, 250, 50_000, 100_000])
    assert_allclose(compute_beta_tail(x, a, b), stats.beta.sf(x, a, b), rtol=1e-6, atol=1e-280)


def test_adjust_p_values_matches_scipy():
    p_values = np.random.default_rng(0).random(40).round(1) ** 3
    assert_allclose(adjust_p_values(p_values), stats.false_discovery_control(p_values))


def test_robust_p_value_of_independent_rows_is_spearmans():
    x, y = np.random.default_rng(0).lognormal(size=(2, 50))
    assert compute_robust_p_value(x, x * y) == pytest.approx(stats.spearmanr(x, x * y).pvalue)
