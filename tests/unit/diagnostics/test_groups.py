"""The group test, contrasts and their descriptions."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from pca_core import DataError, Recipe, analyze
from pca_core.diagnostics import groups
from pca_core.exploration.rows import compute_contrast
from pca_core.reporting.groups import describe_comparison, describe_contrast, describe_group_test
from tests.support.paths import FIXTURE_DIRECTORY
from tests.support.tables import make_noise

ORACLE_DIRECTORY = FIXTURE_DIRECTORY / "oracles"


def compare_labeled_groups(table, labels):
    return analyze(table.assign(kind=np.asarray(labels).astype(str))).compare_groups("kind")


def test_compare_groups_matches_vegan():
    table, expected = (
        pd.read_csv(ORACLE_DIRECTORY / "groups_table.csv"),
        pd.read_csv(ORACLE_DIRECTORY / "groups_expected.csv").iloc[0],
    )
    comparison = analyze(table).compare_groups("kind")
    for name in ("r_squared", "pseudo_f", "dispersion_p_value"):
        assert getattr(comparison, name) == pytest.approx(expected[name])
    assert comparison.p_value == pytest.approx(expected["p_value"], abs=0.03)
    assert analyze(table).compare_groups("kind").p_value == comparison.p_value


def test_compare_groups_finds_best_pair_and_explained_shares():
    kind = np.arange(600) % 3
    table = (
        make_noise(600, 5) * [9, 0.3, 4, 0.3, 0.5]
        + np.array([[0, 8, 0, 0, 0], [0, -8, 0, 0, 0], [0, 0, 0, 4, 0]])[kind]
    )
    result = analyze(table.assign(kind=kind.astype(str)), Recipe(scaling="none"))
    comparison, scores = result.compare_groups("kind"), result.project(range(1, 6))
    assert_allclose(comparison.explained, scores.groupby(kind).transform("mean").var() / scores.var())
    assert comparison.best_pair == (2, 4)
    assert "are separated" in describe_comparison(comparison) and "PC2 and PC4" in describe_comparison(comparison)


@pytest.mark.parametrize(
    ("row_count", "shift", "scale", "expected"),
    [
        (600, 0, 1, "differ no more than random groups would"),
        (2000, 0.2, 1, "small difference, beyond chance"),
        (600, 0.6, 1, "differ beyond chance, but overlap"),
        (600, 0, 3, "Some groups spread more widely"),
        (6, 50, 1, "too few rows"),
    ],
)
def test_describe_comparison_reports_unseparated_groups(row_count, shift, scale, expected):
    is_second = np.arange(row_count) % 2 == 1
    table = make_noise(row_count, 4)
    table[is_second] = table[is_second] * scale + shift
    comparison = compare_labeled_groups(table, is_second)
    assert not comparison.is_separated
    assert expected in describe_comparison(comparison)
    assert comparison.has_unequal_dispersion == (scale > 1)


def test_compare_groups_includes_groups_beyond_twelve_largest():
    labels = np.repeat(np.arange(20), [30] * 12 + [10] * 8)
    table = make_noise(len(labels), 4) + 6 * (labels[:, None] >= 12)
    comparison = compare_labeled_groups(table, labels)
    standardized = (table - table.mean()) / table.std()
    assert comparison.group_count == 20
    assert comparison.r_squared == pytest.approx(standardized.groupby(labels).transform("mean").var().mean())


def test_sampled_permutation_test_retains_power(monkeypatch):
    monkeypatch.setattr(groups, "MAX_PERMUTED_ROWS", 500)
    is_rare = np.arange(40_000) < 15
    shuffled = np.random.default_rng(0).permutation(40_000)
    assert not compare_labeled_groups(make_noise(40_000, 4), is_rare[shuffled]).test.is_significant
    comparison = compare_labeled_groups(make_noise(40_000, 4) + 0.05 * (shuffled % 2)[:, None], shuffled % 2)
    assert comparison.p_value == 0.001
    assert "sample of 500 of the 40,000" in describe_group_test(comparison)
    assert (
        compare_labeled_groups(make_noise(40_000, 4) + 2 * is_rare[shuffled, None], is_rare[shuffled]).p_value == 0.001
    )


def test_compare_groups_counts_each_subject_once():
    subjects = np.repeat(np.arange(8), 10)
    table = (0.1 * make_noise(80, 10) + make_noise(8, 10, 1).to_numpy()[subjects]).assign(
        patient=[f"P{n}" for n in subjects]
    )
    comparison = compare_labeled_groups(table, subjects % 2)
    assert comparison.test.unit_count == 8 and not comparison.is_separated
    assert "counts each “patient” once" in describe_comparison(comparison)


def test_compare_groups_skips_missing_labels_and_rejects_single_group():
    table = make_noise(30, 3).assign(kind=["a", "b", None] * 10, same="a")
    assert analyze(table).compare_groups("kind").test.unit_count == 20
    with pytest.raises(DataError, match="“same” must have at least two distinct values"):
        analyze(table).compare_groups("same")


def test_describe_contrast_rarely_reports_column_for_random_group():
    chance_difference = groups.compute_chance_difference(5, 20, 8)
    sentences = [
        describe_contrast("A", compute_contrast(analyze(make_noise(20, 8, seed)), np.arange(5)), chance_difference)
        for seed in range(200)
    ]
    assert 2 <= sum("against the rest" in sentence for sentence in sentences) <= 18
