import numpy as np
import pytest
from numpy.testing import assert_allclose

from pca_core.stats.eigen import decompose_rows
from pca_core.stats.scaling import get_identity_scale, scale_to_unit_variance
from tests.support.tables import (
    compute_svd_pca,
    make_factors,
    to_frame,
)


@pytest.mark.parametrize("standardize", [True, False])
@pytest.mark.parametrize("shape", [(9000, 300), (30, 25), (20, 60)])
def test_decompose_rows_with_counts_matches_repeated_rows(shape, standardize):
    values = make_factors(*shape).to_numpy() + 1e6
    sampled_indices = np.random.default_rng(0).integers(1, len(values), size=len(values))
    # The last column is constant except in row 0, which is never sampled.
    values = np.column_stack([values, np.where(np.arange(len(values)), 0.1, 5)])
    eigenvalues, weights, _ = compute_svd_pca(to_frame(values[sampled_indices, :-1]), standardize)
    _, spectrum = decompose_rows(
        values,
        scale_to_unit_variance if standardize else get_identity_scale,
        np.bincount(sampled_indices, minlength=len(values)),
    )
    assert_allclose(spectrum.eigenvalues[:5], eigenvalues[:5], rtol=1e-8)
    assert spectrum.eigenvalues.sum() == pytest.approx(eigenvalues.sum())
    assert_allclose(spectrum.get_weights(3)[:-1], weights[:, :3], atol=1e-7)
