import pytest
from numpy.testing import assert_allclose
from sklearn.decomposition import PCA
from sklearn.preprocessing import StandardScaler

from pca_core import analyze
from pca_core.exploration.composition import compare_conventions
from tests.support.tables import (
    make_factors,
)


def test_compare_conventions_matches_sklearn():
    table = make_factors(20, 4)
    reference = PCA(svd_solver="full")
    scores = reference.fit_transform(StandardScaler().fit_transform(table))
    conventions = compare_conventions(analyze(table))
    assert_allclose(
        conventions.loc["scikit-learn"].dropna(),
        [reference.explained_variance_[0], reference.components_[0, 0], scores[0, 0]],
    )
    assert conventions.loc["FactoMineR", "Eigenvalue"] == pytest.approx(scores[:, 0].var())
    assert abs(conventions.loc["SPSS", "Score"]) == pytest.approx(abs(scores[0, 0]) / scores[:, 0].std(ddof=1))
