import numpy as np
import pytest
from numpy.testing import assert_allclose

from pca_core import Recipe, analyze
from pca_core.exploration.rows import compute_contrast, compute_score_terms
from pca_core.reporting.groups import describe_contrast
from tests.support.tables import make_factors, make_noise


def test_compute_contrast_compares_selection_with_remaining_rows():
    table = make_factors(200, 5)
    row_indices = np.flatnonzero(table["x3"] > 2)
    contrast = compute_contrast(analyze(table), row_indices)
    assert_allclose(
        contrast.sort_index(), (table.iloc[row_indices].mean() - table.drop(row_indices).mean()) / table.std()
    )
    assert "higher x3" in describe_contrast("These rows", contrast)


@pytest.mark.parametrize("recipe", [Recipe(), Recipe(keep=3, rotation="varimax", flip=[2], scaling="none")])
def test_score_terms_sum_to_score(recipe):
    result = analyze(make_factors(50, 40).mask(make_noise(50, 40) > 2), recipe)
    terms = compute_score_terms(result, 7, 2)
    assert len(terms) == 13
    assert terms["term"].sum() == pytest.approx(result.scores.iloc[7, 1], abs=1e-12)
