import numpy as np
import pytest
from numpy.testing import assert_allclose

from pca_core import Recipe, analyze
from pca_core.decomposition import retention
from tests.support.tables import (
    make_factors,
    make_noise,
)


def test_retention_rules_on_known_eigenvalues():
    eigenvalues = np.array([2.4, 1.2, 0.3, 0.1])
    assert retention.count_by_kaiser(eigenvalues) == retention.count_by_kaiser(eigenvalues * 1000) == 2
    # The broken-stick proportions are 0.521, 0.271, 0.146 and 0.063.
    assert retention.count_by_broken_stick(eigenvalues) == 2
    assert retention.count_by_broken_stick(np.array([2.0, 1.9, 0.05, 0.05])) == 0


@pytest.mark.parametrize("rule", ["kaiser", "broken-stick", "parallel"])
@pytest.mark.parametrize(
    ("shape", "scaling"), [((400, 12), "standard"), ((400, 30), "none"), ((40, 900), "standard"), ((40, 900), "none")]
)
def test_retention_rules_recover_three_simulated_factors(rule, shape, scaling):
    assert analyze(make_factors(*shape, strengths=(3, 2.8, 2.6)) * 50, Recipe(keep=rule, scaling=scaling)).kept == 3


@pytest.mark.parametrize(
    ("row_count", "column_count", "scaling"),
    [(80, 8, "standard"), (80, 8, "none"), (15, 60, "standard"), (700, 350, "standard")],
)
def test_noise_line_matches_direct_simulation(row_count, column_count, scaling):
    table = make_noise(row_count, column_count) * np.linspace(1, 3, column_count)
    result = analyze(table, Recipe(scaling=scaling))
    std_dev = table.std().to_numpy() if scaling == "none" else np.ones(column_count)
    draws = [
        np.corrcoef(make_noise(row_count, column_count, seed).T) * np.outer(std_dev, std_dev)
        for seed in range(600 if row_count < 100 else 40)
    ]
    expected = np.quantile(np.linalg.eigvalsh(draws)[:, ::-1], 0.95, axis=0)
    assert_allclose(result.noise_line[:8], expected[:8], rtol=0.03)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("shape", "scaling"), [((100, 10), "standard"), ((20, 80), "standard"), ((300, 25), "standard")]
)
def test_parallel_analysis_false_positive_rate_is_5_percent(shape, scaling):
    is_significant = [
        analyze(make_noise(*shape, seed), Recipe(scaling=scaling)).above_noise > 0 for seed in range(2000)
    ]
    assert 0.035 <= np.mean(is_significant) <= 0.065


def test_clustered_missing_values_do_not_inflate_false_positive_rate():
    def make_incomplete_noise(seed):
        generator = np.random.default_rng(seed)
        return make_noise(200, 10, seed).mask(generator.random((200, 10)) < 0.8 * (generator.random((200, 1)) < 0.4))

    assert sum(analyze(make_incomplete_noise(seed)).above_noise > 0 for seed in range(200)) <= 20
