"""T², Q, the robust outlier flags and their descriptions."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy import stats

from pca_core import Recipe, analyze, apply_model
from pca_core.diagnostics.outliers import OutlierReport
from pca_core.reporting.outliers import describe_outliers, summarize_outliers
from tests.support.tables import compute_svd_pca, make_factors, make_noise


def build_report(table, **recipe):
    return OutlierReport(analyze(table, Recipe(**recipe)))


def get_unusual_shares(result):
    rule = result.outlier_rule
    distances = result.measure_distances(rule.robust_fit)
    return (distances > [rule.limits.t2[0], rule.limits.q[0]]).mean(axis=0)


def test_t2_q_and_new_row_limit_match_formulas():
    table = make_factors(60, 7)
    result, (eigenvalues, _, scores) = analyze(table, Recipe(keep=3)), compute_svd_pca(table)
    assert_allclose(result.outliers()["t2"], (scores[:, :3] ** 2 / eigenvalues[:3]).sum(axis=1))
    assert_allclose(result.outliers()["q"], (scores[:, 3:] ** 2).sum(axis=1))
    expected_limit = 3 * 3599 / (60 * 57) * stats.f.ppf(0.95, 3, 57)
    assert result.model.get_limits(60).t2[0] == pytest.approx(expected_limit)


def test_robust_distances_match_fit_on_inliers():
    table = make_factors(200, 6)
    table[:30] += 500
    report = build_report(table, keep=3, scaling="none")
    eigenvalues, weights, _ = compute_svd_pca(table[30:], standardize=False)
    scores = (table - table[30:].mean()).to_numpy() @ weights
    assert_allclose(report.distances[:, 0], (scores[:, :3] ** 2 / eigenvalues[:3]).sum(axis=1))
    assert_allclose(report.distances[:, 1], (scores[:, 3:] ** 2).sum(axis=1))
    score_terms, residual = report.compute_distance_terms(5)
    assert_allclose([score_terms.sum(), (residual**2).sum()], report.distances[5])


@pytest.mark.slow
@pytest.mark.parametrize(
    ("shape", "keep"), [((400, 10), 3), ((400, 60), "variance"), ((60, 300), 3), ((60, 300), "variance")]
)
def test_unusual_limits_have_5_percent_false_positive_rate(shape, keep):
    results = [analyze(make_factors(*shape, seed=seed), Recipe(keep=keep)) for seed in range(40)]
    assert_allclose(np.mean(list(map(get_unusual_shares, results)), axis=0), 0.05, atol=0.02)
    assert sum(result.outliers()["outlier"].any() for result in results) <= 4
    applied = [
        apply_model(result.model, make_factors(500, shape[1], seed=99 + seed)) for seed, result in enumerate(results)
    ]
    assert_allclose(np.mean(list(map(get_unusual_shares, applied)), axis=0), 0.05, atol=0.025)


def test_score_outlier_and_residual_outlier_are_distinguished():
    table = make_factors(500, 10)
    weights = analyze(table, Recipe(scaling="none", keep=10)).weights
    table.iloc[10], table.iloc[20] = 40 * weights["PC1"], 12 * weights["PC8"]
    ranked = build_report(table, keep=3).ranked
    assert set(ranked.index[ranked["outlier"]]) == {10, 20}
    assert ranked.loc[[10, 20], ["along", "across"]].to_numpy().tolist() == [[True, False], [False, True]]


@pytest.mark.parametrize("keep", [3, "variance"])
@pytest.mark.parametrize("columns", [slice(None), slice(1)])
def test_gross_outlier_ranks_first_and_flags_no_other_row(keep, columns):
    table = make_factors(500, 10)
    table.iloc[33, columns] = 1e6 + 1
    report = build_report(table, keep=keep)
    assert report.ranked.index[0] == 33
    assert report.outlier_rows.tolist() == [33]
    assert report.is_unusual.mean() < 0.13


@pytest.mark.parametrize("missing", ["iterative", "mean"])
def test_contaminated_imputation_flags_no_inlier(missing):
    table = make_noise(100, 5)
    table.iloc[:15, 0] += 1000
    table.iloc[50:60, 0] = np.nan
    assert build_report(table, missing=missing).outlier_rows.tolist() == list(range(15))


def test_multivariate_outlier_block_is_detected():
    table = 0.02 * make_noise(300, 6) + make_noise(300, 1, 1).to_numpy()
    table[:50] += np.array([0.4, -0.4, 0, 0, 0, 0])
    assert build_report(table).outlier_rows.tolist() == list(range(50))


def test_summarize_outliers_reports_group_only_if_clustered():
    clustered, scattered = make_noise(75, 6), make_noise(75, 6)
    clustered[:14] += 1000
    scattered[:14] *= 1000
    assert "14 rows are outliers. They lie together, as a separate group." in summarize_outliers(
        build_report(clustered)
    )
    assert "14 rows are outliers. By chance" in summarize_outliers(build_report(scattered))


def test_heavy_tail_is_reported_instead_of_flagged():
    counts = np.random.default_rng(0).poisson(np.exp(3 * make_noise(5000, 1).to_numpy() - 2), (5000, 6))
    report = build_report(pd.DataFrame(counts), keep_codes=["*"])
    assert len(report.outlier_rows) <= 2
    assert "long tail" in describe_outliers(report, with_names=True)
    assert "long tail" not in describe_outliers(build_report(make_noise(5000, 6)), with_names=True)


def test_summarize_outliers_reports_insufficient_rows():
    assert "too few rows" in summarize_outliers(build_report(make_noise(6, 3)))


@pytest.mark.parametrize("shape", [(100, 5), (10, 50)])
def test_q_is_zero_when_all_components_are_kept(shape):
    flags = analyze(make_factors(*shape), Recipe(variance=1)).outliers()
    assert (flags["q"] == 0).all() and not flags["outlier"].any()


def test_compute_deviations_omits_blanks_and_sentinels():
    table = make_factors(200, 6)
    table.loc[7, ["x1", "x2"]], table.loc[7:10, "x3"] = [80, np.nan], -999
    deviations = build_report(table).compute_deviations(7, ["x3", "x2", "x1", "x4"])
    assert deviations["value"].to_dict() == {"x1": 80, "x4": table.loc[7, "x4"]}
