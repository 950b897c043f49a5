import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy.stats import rankdata
from sklearn.decomposition import PCA
from sklearn.preprocessing import minmax_scale, scale

from pca_core import Recipe, analyze
from pca_core.exploration.labels import build_labels
from pca_core.exploration.ranking import Ranking
from tests.support.tables import make_factors


@pytest.mark.parametrize("number", [1, 4])
def test_ranking_matches_scikit_learn_and_scipy(number):
    table = make_factors(80, 5)
    table = pd.concat([table, table[:20]], ignore_index=True)
    named = table.assign(name=[f"item {row}" for row in range(100)], Rank=list("ab") * 50)
    result = analyze(named, Recipe(keep=2, exclude=[30]))
    scores = PCA().fit_transform(scale(table.drop(30)))[:, number - 1]
    ranked = Ranking(result, number).tabulate(build_labels(result, "Rank"))
    assert ranked["Rank"].is_monotonic_increasing and ranked["Rank"].nunique() == 79
    ranked = ranked.sort_values("Row")
    assert_allclose(ranked["Index"], 100 * minmax_scale(scores), atol=1e-6)
    assert ranked["Rank"].tolist() == rankdata(-scores.round(9), "min").tolist()
    assert ranked[["Name", "Rank (2)"]].to_numpy().tolist() == named.drop(30)[["name", "Rank"]].to_numpy().tolist()


@pytest.mark.parametrize("ascending", [False, True])
def test_excerpt_is_the_head_of_the_full_table(ascending):
    ranking = Ranking(analyze(pd.concat([make_factors(20, 4)] * 3, ignore_index=True)), 1)
    excerpt = ranking.tabulate(count=7, ascending=ascending)
    pd.testing.assert_frame_equal(excerpt, ranking.tabulate(ascending=ascending).head(7))
    assert excerpt.loc[0, ["Rank", "Index"]].tolist() == ([58, 0] if ascending else [1, 100])
    assert "Name" not in excerpt


def test_component_beyond_the_rank_has_no_variance():
    table = make_factors(30, 3)
    result = analyze(table.assign(combined=table.iloc[:, 0] - 2 * table.iloc[:, 1]))
    assert [Ranking(result, number).has_variance for number in (3, 4)] == [True, False]
