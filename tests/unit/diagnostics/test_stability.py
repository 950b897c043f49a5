import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from pca_core import Recipe, analyze
from pca_core.diagnostics.stability import assess_stability
from pca_core.reporting import tables
from pca_core.reporting.verdicts import describe_resampling, summarize_noise
from tests.support.tables import (
    make_correlated_blocks,
    make_factors,
    make_noise,
    make_tracks,
)


def get_verdicts(table):
    return analyze(table).verdicts["verdict"].tolist()


def test_verdicts_match_simulated_structure():
    assert get_verdicts(make_correlated_blocks(500, (9, 5, 3)))[:4] == ["solid"] * 3 + ["noise"]
    assert set(get_verdicts(make_noise(300, 8))) == {"noise"}
    for seed in range(5):
        assert get_verdicts(make_correlated_blocks(400, (9, 4, 4), seed))[:3] == ["solid", *["mixed"] * 2]
    with_outlier = pd.concat([make_correlated_blocks(300, (8,)), make_noise(300, 4, 9).add_prefix("other ")], axis=1)
    with_outlier.iloc[17, 8:] = 40
    assert get_verdicts(with_outlier)[:2] == ["solid", "few-rows"]


def test_weak_component_of_wide_table_is_unstable():
    assert get_verdicts(make_factors(200, 1000, strengths=(0.16,)))[0] == "unstable"


def test_bootstrap_intervals_are_deterministic_cover_population_and_follow_flip():
    population = analyze(make_correlated_blocks(200_000, (6, 3)))
    result = analyze(make_correlated_blocks(300, (6, 3), seed=4))
    report = assess_stability(result)
    low, high = report.intervals.shares[:, 0]
    assert low < population.variance["share"].iloc[0] < high < low + 0.12
    interval = report.get_loading_interval(result, 1)
    assert population.loadings["PC1"].between(interval["low"], interval["high"]).mean() > 0.75
    assert_allclose(report.get_loading_interval(result.with_recipe(Recipe(flip=[1])), 1)["low"], -interval["high"])
    assert_allclose(assess_stability(result).intervals.loadings, report.intervals.loadings)


def test_describe_resampling_reports_sample_size():
    result = analyze(make_factors(120_000, 12))
    assert "sample of 100,000 of the 120,000 rows" in (text := describe_resampling(result, result.stability))
    assert "first 10 components" in text


def test_verdicts_have_one_row_per_component():
    result = analyze(make_factors(300, 12), Recipe(names={1: "Drive"}))
    assert list(result.verdicts) == ["verdict", "reason"]
    assert result.verdicts.index.tolist() == ["Drive", *(f"PC{number}" for number in range(2, 11))]
    assert result.findings[-4].endswith("; Drive and PC2 are solid.")


def test_reproducible_components_after_dominant_component_are_small():
    shapes = np.cos(np.outer(np.arange(3), np.linspace(0, np.pi, 40)))
    result = analyze((make_noise(200, 3, 1) * [1, 0.15, 0.07]).dot(shapes) + 0.01 * make_noise(200, 40).to_numpy())
    assert result.verdicts["verdict"].tolist()[:4] == ["solid", "small", "small", "noise"]
    assert "PC2 and PC3 are small but reproducible" in summarize_noise(result, result.stability)


def test_component_after_high_variance_column_is_solid():
    table = (make_noise(300, 6) + 2 * make_noise(300, 1, 1).to_numpy()).assign(wide=1000 * make_noise(300, 1, 2)["x1"])
    result = analyze(table, Recipe(scaling="none"))
    assert result.verdicts["verdict"]["PC2"] == "solid"
    assert summarize_noise(result) == "PC2 rises above the noise line."


def test_random_walks_are_dependent_without_strong_common_factor():
    walks = make_noise(400, 10).cumsum()
    result = analyze(walks)
    assert result.verdicts["verdict"]["PC1"] == "dependent-rows"
    assert "too low for such rows" in summarize_noise(result, result.stability)
    assert "drawn together" in describe_resampling(result, result.stability)
    assert analyze(walks + 5 * make_noise(400, 1, 1).cumsum().to_numpy()).verdicts["verdict"]["PC1"] == "solid"


def test_intervals_of_repeated_rows_match_subject_level_width():
    subjects = make_factors(40, 6)
    repeated = subjects.loc[np.repeat(subjects.index, 10)].assign(subject=lambda table: "S" + table.index.astype(str))
    widths = [
        np.ptp(analyze(table).stability.intervals.shares[:, 0])
        for table in (subjects, repeated.sample(frac=1, random_state=0))
    ]
    assert widths[1] == pytest.approx(widths[0], rel=0.3)


@pytest.mark.parametrize("key", ["genre", "energy", ["genre", "tempo"]])
def test_verdicts_are_invariant_to_sorting(key):
    table = make_tracks(600)
    assert analyze(table.sort_values(key)).verdicts["verdict"].equals(analyze(table).verdicts["verdict"])


def test_intervals_are_omitted_below_twenty_rows():
    result = analyze(make_factors(12, 5))
    assert set(result.verdicts["verdict"]) == {"few-rows"}
    assert "too few rows" in result.findings[-4] and result.verdicts["reason"].str.contains("too few rows").all()
    assert "interval" not in "".join(tables.format_verdicts(result, result.stability))
