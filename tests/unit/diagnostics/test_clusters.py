import numpy as np
import pytest
from sklearn.cluster import KMeans
from sklearn.metrics import adjusted_rand_score, silhouette_score

from pca_core import Recipe, analyze
from pca_core.diagnostics.clusters import suggest_clusters
from pca_core.exploration import grouping
from pca_core.exploration.labels import build_labels
from pca_core.reporting.groups import describe_clusters
from tests.support.tables import make_noise


def test_describe_clusters_reports_separation_only_with_gap():
    table = make_noise(500, 4) + make_noise(500, 1, 1).to_numpy()
    assert "no clear gap" in describe_clusters(suggest_clusters(analyze(table, Recipe(keep=1))))
    table[:200] += 8
    assert "form distinct clumps" in describe_clusters(suggest_clusters(analyze(table, Recipe(keep=1))))


def test_suggested_clusters_match_sklearn():
    kind = np.arange(400) % 4
    result = analyze((make_noise(400, 6) + 6 * np.eye(6)[kind]).assign(kind=kind.astype(str)))
    suggestion = suggest_clusters(result)
    clusters = grouping.find_clusters(result, suggestion.count)
    assert adjusted_rand_score(clusters.codes, KMeans(4, random_state=0, n_init=5).fit_predict(result.scores)) == 1
    assert suggestion.silhouette == pytest.approx(silhouette_score(result.scores, clusters.codes))
    assert grouping.compute_cross_table(clusters, build_labels(result, "kind")).max(axis=1).tolist() == [100] * 4
