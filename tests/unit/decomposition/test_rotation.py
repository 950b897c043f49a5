import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy.linalg import expm
from scipy.optimize import minimize

from pca_core import DataError, Recipe, analyze
from pca_core.decomposition.rotation import fit_varimax
from tests.support.tables import (
    assert_equal_up_to_sign,
    make_correlated_blocks,
    make_factors,
    make_noise,
)


def compute_reference_varimax(pattern):
    """Rotate `pattern` by the exp(A - A') that maximizes the varimax criterion, using a multi-start optimizer."""
    normalized, component_count = pattern / np.linalg.norm(pattern, axis=1, keepdims=True), pattern.shape[1]

    def build_rotation(angles):
        skew = np.zeros((component_count, component_count))
        skew[np.triu_indices(component_count, 1)] = angles
        return expm(skew - skew.T)

    initial_angles = np.random.default_rng(0).normal(size=(4, component_count * (component_count - 1) // 2))
    solutions = [
        minimize(
            lambda angles: -((normalized @ build_rotation(angles)) ** 2).var(axis=0).sum(),
            start,
            jac="3-point",
            tol=1e-12,
        )
        for start in initial_angles
    ]
    rotated = pattern @ build_rotation(min(solutions, key=lambda solution: solution.fun).x)
    return rotated[:, np.argsort(-(rotated**2).sum(axis=0))]


@pytest.mark.parametrize("table", [make_correlated_blocks(300, (5, 4, 3)), make_factors(200, 9), make_factors(15, 40)])
def test_varimax_matches_optimizer_and_preserves_reconstruction(table):
    unrotated, rotated = (analyze(table, Recipe(keep=3, rotation=rotation)) for rotation in (None, "varimax"))
    assert_equal_up_to_sign(rotated.loadings, compute_reference_varimax(unrotated.loadings.to_numpy()), 1e-5)
    assert list(rotated.scores) == ["RC1", "RC2", "RC3"]
    assert_allclose(rotated.scores.cov(), np.eye(3), atol=1e-9)
    assert_allclose(rotated.scores @ rotated.loadings.T * table.std() + table.mean(), unrotated.rebuilt(), atol=1e-9)
    assert_allclose(rotated.rebuilt(), unrotated.rebuilt(), atol=1e-9)
    assert_allclose(rotated.components.get_shares([1, 2, 3]), (rotated.loadings**2).mean())
    pd.testing.assert_frame_equal(rotated.variance, unrotated.variance)
    pd.testing.assert_frame_equal(rotated.outliers(), unrotated.outliers())


def test_fit_varimax_converges_on_balanced_blocks():
    pattern = np.array([[0.6, 0.6]] * 3 + [[0.6, -0.6]] * 3)
    assert_allclose(np.sort(np.abs(pattern @ fit_varimax(pattern))), [[0, 0.72**0.5]] * 6, atol=1e-9)


def test_varimax_rejects_excessive_component_count():
    with pytest.raises(DataError, match="at most 22 components"):
        analyze(make_noise(40, 10_000), Recipe(rotation="varimax"))
