from sklearn.decomposition import PCA

from pca_core import Recipe, analyze
from pca_core.exploration.tradeoff import compute_tradeoff
from tests.support.tables import (
    make_factors,
)


def test_compute_tradeoff_matches_sklearn():
    table = make_factors(200, 30)
    tradeoff = compute_tradeoff(analyze(table, Recipe(scaling="none")))
    assert tradeoff["components"].tolist() == [
        PCA(target, svd_solver="full").fit(table).n_components_ for target in tradeoff["target"]
    ]
