import tracemalloc

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from sklearn.decomposition import PCA

from pca_core import Recipe, analyze
from tests.support.tables import compute_svd_pca, make_factors, make_noise, to_frame


def make_rank_deficient_table(row_count, column_count, rank):
    return to_frame(make_noise(row_count, rank).to_numpy() @ make_noise(rank, column_count, 1).to_numpy())


def make_nearly_collinear_table():
    table = make_factors(400, 6)
    return table.assign(near=table["x1"] + table["x2"] + 1e-5 * make_noise(400, 1, 5)["x1"])


TABLE_FACTORIES = {
    "tall": lambda: make_factors(9000, 80),
    "square": lambda: make_factors(30, 30),
    "wide": lambda: make_factors(25, 400),
    "many columns": lambda: make_factors(900, 520),
    "wide with many rows": lambda: make_factors(510, 700),
    "rank-deficient": lambda: make_rank_deficient_table(200, 12, 5),
    "wide and rank-deficient": lambda: make_rank_deficient_table(20, 90, 6),
    "nearly collinear": make_nearly_collinear_table,
    "badly scaled": lambda: make_factors(500, 40) * np.random.default_rng(0).permutation(np.logspace(-4, 4, 40)),
    "wide and badly scaled": lambda: make_factors(12, 30) * np.logspace(-4, 4, 30),
    "far from zero": lambda: make_factors(5000, 10) + 1e9,
    "wide and far from zero": lambda: make_factors(15, 60) + 1e9,
}


@pytest.mark.parametrize("scaling", ["standard", "none"])
@pytest.mark.parametrize("table_kind", TABLE_FACTORIES)
def test_analyze_matches_full_svd(table_kind, scaling):
    table = TABLE_FACTORIES[table_kind]()
    eigenvalues, weights, scores = compute_svd_pca(table, scaling == "standard")
    rank = {"rank-deficient": 5, "wide and rank-deficient": 6}.get(table_kind, len(eigenvalues))
    result = analyze(table, Recipe(scaling=scaling, keep=10_000))
    assert result.kept == rank
    assert_allclose(result.variance["eigenvalue"][:rank], eigenvalues[:rank], rtol=1e-8)
    assert (result.variance["eigenvalue"][rank:] == 0).all()
    assert_allclose(result.weights, weights[:, :rank], rtol=0, atol=1e-8)
    assert_allclose(result.scores, scores[:, :rank], rtol=0, atol=1e-8 * max(1, eigenvalues[0] ** 0.5))


def test_project_computes_components_beyond_partial_decomposition():
    table = make_factors(900, 520)
    _, weights, scores = compute_svd_pca(table)
    result = analyze(table, Recipe(keep=3))
    assert_allclose(result.weights, weights[:, :3], atol=1e-9)
    assert_allclose(result.project([1, 300]), scores[:, [0, 299]], atol=1e-8)
    assert list(result.project([1, 300])) == ["PC1", "PC300"]


def test_analyze_matches_sklearn_and_loadings_equal_correlations():
    table = make_factors(200, 7) * [1, 5, 10, 0.1, 3, 2, 1]
    result, reference = analyze(table, Recipe(scaling="none", keep=3)), PCA(3, svd_solver="full").fit(table)
    assert_allclose(result.weights.T, reference.components_, atol=1e-10)
    assert_allclose(result.variance["share"][:3], reference.explained_variance_ratio_)
    assert_allclose(result.rebuilt(), reference.inverse_transform(reference.transform(table)), atol=1e-9)
    assert_allclose(result.loadings, np.corrcoef(table.T, result.scores.T)[:7, 7:], atol=1e-10)
    assert_allclose(result.communalities, result.rebuilt().var() / table.var())
    assert_allclose(result.get_measure("contributions"), reference.components_.T**2, atol=1e-10)


SHAPE_STRATEGY = st.tuples(st.integers(4, 40), st.integers(3, 25), st.integers(0, 10**6))


@given(SHAPE_STRATEGY, st.sampled_from(["standard", "none"]))
def test_weights_are_orthonormal_and_scores_are_uncorrelated(shape, scaling):
    table = make_noise(*shape)
    result = analyze(table, Recipe(scaling=scaling, variance=1))
    eigenvalues = result.variance["eigenvalue"]
    assert_allclose(result.weights.T @ result.weights, np.eye(result.kept), atol=1e-9)
    assert_allclose(result.scores.cov(), np.diag(eigenvalues[: result.kept]), atol=1e-9)
    assert eigenvalues.sum() == pytest.approx(shape[1] if scaling == "standard" else table.var().sum())


@given(SHAPE_STRATEGY)
def test_fit_is_invariant_to_row_order_column_order_and_units(shape):
    table, generator = make_noise(*shape), np.random.default_rng(shape[2])
    transformed = table * 10 ** generator.uniform(-3, 3, shape[1]) + generator.normal(size=shape[1])
    transformed = transformed.sample(frac=1, random_state=generator).sample(frac=1, axis=1, random_state=generator)
    expected, actual = (analyze(frame, Recipe(keep=2)) for frame in (table, transformed))
    assert_allclose(actual.weights.loc[table.columns], expected.weights, atol=1e-7)
    assert_allclose(actual.scores.loc[table.index], expected.scores, atol=1e-7)


@pytest.mark.parametrize("seed", range(8))
def test_sign_convention_breaks_ties_by_first_column(seed):
    weights = analyze(make_noise(50, 2).sample(frac=1, random_state=seed), Recipe(keep=2)).weights
    assert (weights.iloc[0] > 0).all()


def test_with_recipe_reuses_moments_for_column_and_scaling_changes(monkeypatch):
    table = make_factors(300, 6)
    table.iloc[5, 2] = np.nan
    result = analyze(table, Recipe(missing="mean"))
    recipe = Recipe(columns=["x5", "x1", "x3"], scaling="none", missing="mean")
    expected = analyze(table, recipe)
    monkeypatch.setattr("pca_core.fitting.solvers._compute_prepared_moments", None)
    assert_allclose(result.with_recipe(recipe).scores, expected.scores, atol=1e-12)


@pytest.mark.parametrize("has_mixed_dtypes", [False, True])
def test_analyze_does_not_copy_tall_table(has_mixed_dtypes):
    table = make_noise(1_000_000, 30)
    if has_mixed_dtypes:
        table.insert(3, "count", np.arange(len(table)) % 7)
        table.insert(9, "flag", table["x1"] > 0)
    tracemalloc.start()
    analyze(table).project([1, 2])
    peak_bytes = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak_bytes < table.memory_usage().sum() / 2
