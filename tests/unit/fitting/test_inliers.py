"""The robust fit, and the numbers and sentences that depend on which rows it decomposes."""

import json
import pickle
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from pca_core import DataError, Recipe, analyze, analyze_stream, apply_model, load_model, reopen
from pca_core.diagnostics.outliers import OutlierReport
from pca_core.exploration.columns import compute_correlations, tabulate_columns
from pca_core.exploration.rows import compute_contrast
from pca_core.reporting.outliers import describe_outliers
from pca_core.reporting.sentences import describe_methods
from pca_core.reporting.verdicts import describe_resampling
from tests.support.tables import compute_svd_pca, has_note, make_factors, make_noise

ORACLES = Path(__file__).parents[2] / "fixtures/oracles"
ROBUST = Recipe(method="robust")


def make_contaminated(row_count=200, column_count=6):
    table = make_factors(row_count, column_count)
    table[: row_count // 4] += 80 * make_noise(1, column_count, 3).to_numpy()
    return table


@pytest.mark.parametrize("scaling", ["none", "standard", "pareto"])
def test_flags_match_pca_hubert(scaling):
    table, flags = (pd.read_csv(ORACLES / f"robust_{name}.csv") for name in ("table", "flags"))
    result = analyze(table, replace(ROBUST, scaling=scaling))
    assert result.outliers()["outlier"].tolist() == flags["outlier"].tolist() == (~result.is_inlier).tolist()
    assert flags["default_outlier"][~result.is_inlier].all()


def test_weights_match_pca_hubert_only_if_robust():
    table, expected = (pd.read_csv(ORACLES / f"robust_{name}.csv") for name in ("table", "weights"))
    for method, is_match in (("robust", True), ("classical", False)):
        weights = analyze(table, Recipe(method=method, scaling="none", keep=2)).weights.to_numpy()
        assert (np.abs((weights * expected.to_numpy()).sum(axis=0)).min() > 0.99) == is_match


@pytest.mark.parametrize("shape", [(200, 6), (40, 300)])
@pytest.mark.parametrize("scaling", ["standard", "none"])
def test_all_rows_are_scored_on_svd_of_clean_rows(shape, scaling):
    table = make_contaminated(*shape)
    result, clean = analyze(table, replace(ROBUST, scaling=scaling, keep=3)), table[shape[0] // 4 :]
    eigenvalues, weights, _ = compute_svd_pca(clean, scaling == "standard")
    assert_allclose(result.variance["eigenvalue"], eigenvalues)
    scaled = (table - clean.mean()) / (clean.std() if scaling == "standard" else 1)
    assert_allclose(result.scores, scaled @ weights[:, :3], atol=1e-8)


@pytest.mark.parametrize("missing", ["iterative", "mean", "drop"])
def test_fills_noise_line_intervals_and_limits_equal_those_without_outliers(missing):
    table = make_contaminated().mask(make_noise(200, 6, 5) > 1.7)
    result, clean = analyze(table, replace(ROBUST, missing=missing)), analyze(table[50:], Recipe(missing=missing))
    assert_allclose(result.scores.loc[50:], clean.scores, atol=1e-8)
    assert_allclose(result.noise_line, clean.noise_line)
    assert_allclose(result.stability.intervals.shares, clean.stability.intervals.shares)
    assert_allclose(result.cross_validation.errors, clean.cross_validation.errors)
    assert_allclose(result.model.get_limits(99).q, clean.model.get_limits(99).q)
    assert result.verdicts.equals(clean.verdicts)


@pytest.mark.parametrize(("row_count", "phrase"), [(300, "found no outlier"), (6, "too few rows")])
def test_fit_without_outliers_is_classical(row_count, phrase):
    table = make_factors(row_count, 4)
    result = analyze(table, ROBUST)
    assert_allclose(result.scores, analyze(table).scores, atol=1e-9)
    assert has_note(result.notes, phrase)


def test_switching_method_reuses_no_moments_of_other_rows():
    table = make_contaminated()
    robust = analyze(table).with_recipe(ROBUST)
    assert_allclose(robust.variance, analyze(table[50:]).variance)
    assert_allclose(robust.with_recipe(Recipe(without=["x1"])).variance, analyze(table.iloc[:, 1:]).variance)


def test_exclusions_keep_table_indices():
    result = analyze(make_contaminated(), replace(ROBUST, exclude=[0, 1, 100]))
    assert result.fit.split.outlier_rows.tolist() == list(range(2, 50))
    assert result.inliers.index.tolist() == [row for row in range(50, 200) if row != 100]


def test_column_that_varies_only_in_outliers_is_left_out():
    table = make_contaminated().assign(alarm=np.where(np.arange(200) < 3, 2.5, 0))
    result = analyze(table, ROBUST)
    assert "alarm" in analyze(table).columns and "alarm" not in result.columns
    assert has_note(result.notes, "alarm", "constant but for outliers")
    assert_allclose(reopen(load_model(result.model.to_json()), table).scores, result.scores)


def test_model_uses_format_2_and_applies_and_reopens():
    table = make_contaminated().mask(make_noise(200, 6, 5) > 2)
    result = analyze(table, ROBUST)
    data = result.model.to_json()
    assert json.loads(data)["format"] == 2
    applied = apply_model(load_model(data), table)
    for other in (applied, reopen(load_model(data), table), pickle.loads(pickle.dumps(result))):
        assert_allclose(other.scores, result.scores)
    assert np.flatnonzero(applied.outliers()["outlier"]).tolist() == list(range(50))


def test_large_table_tests_every_row_and_reports_sample():
    result = analyze(make_contaminated(30_000, 4), ROBUST)
    assert not result.is_inlier[:7500].any() and result.is_inlier[7500:].mean() > 0.999
    assert has_note(result.notes, "sample of 20,000") and "sample of 20,000" in describe_methods(result)


def test_stream_is_refused_by_name(tmp_path):
    make_contaminated().to_csv(tmp_path / "table.csv", index=False)
    with pytest.raises(DataError, match="The robust fit needs all rows in memory"):
        analyze_stream(tmp_path / "table.csv", ROBUST)


def test_unknown_method_is_refused():
    with pytest.raises(DataError, match=r"classical.*robust"):
        Recipe(method="mcd")


def test_contrast_covers_all_used_rows():
    table, rows = make_contaminated(), np.arange(40, 90)
    expected = (table.iloc[rows].mean() - table.drop(rows).mean()) / table.std()
    assert_allclose(compute_contrast(analyze(table, ROBUST), rows)[table.columns], expected)


def test_column_summaries_cover_inliers():
    table = make_contaminated()
    result = analyze(table, ROBUST)
    assert_allclose(tabulate_columns(result)[["scaled_mean", "scaled_std_dev"]], [[0, 1]] * 6, atol=1e-9)
    correlations = compute_correlations(result)
    assert_allclose(correlations, table[50:][correlations.columns].corr())


def test_sentences_name_the_rows_that_they_cover():
    result = analyze(make_contaminated(), ROBUST)
    findings, methods = " ".join(result.findings), describe_methods(result)
    assert "150 rows" in findings and "set aside 50 outliers" in findings and "without the outliers" in findings
    assert "on 200 observations" in methods and "the other 150 observations" in methods
    assert "includes them" not in describe_outliers(OutlierReport(result), with_names=False)
    assert "stay out of every resample" in describe_resampling(result, result.stability)
    assert "robust" not in describe_methods(result.with_recipe(Recipe()))
