"""The group test for each pair of groups."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from pca_core import analyze
from pca_core.reporting.groups import describe_pairs, format_pairs
from tests.support.paths import FIXTURE_DIRECTORY
from tests.support.tables import make_noise


def test_pairwise_matches_vegan():
    actual = analyze(pd.read_csv(FIXTURE_DIRECTORY / "oracles/groups_table.csv")).compare_groups("kind").pairwise
    actual.index = ["".join(sorted(pair)) for pair in zip(actual["first"], actual["second"], strict=True)]
    expected = pd.read_csv(FIXTURE_DIRECTORY / "oracles/group_pairs_expected.csv", index_col="pair")
    for names, tolerance in ((["r_squared", "pseudo_f"], 1e-9), (["p_value", "adjusted_p_value"], 0.025)):
        assert_allclose(actual.loc[expected.index, names], expected[names], atol=tolerance)
    assert actual.index[actual["is_significant"]].tolist() == ["bc"]


@pytest.mark.parametrize(
    ("shifts", "size", "expected"),
    [
        ((0, 0, 0), 30, "none differs clearly"),
        ((0, 0, 3), 30, "2 differ beyond chance. No clear difference was found between “0” and “1”."),
        ((0, 6, 8), 30, "all differ beyond chance. The label explains least between “1” and “2”."),
        ((0, 20, 40), 3, "too small to compare in pairs"),
    ],
)
def test_describe_pairs(shifts, size, expected):
    codes = np.repeat(np.arange(3), size)
    table = (make_noise(len(codes), 4) + np.array(shifts)[codes, None]).assign(kind=codes.astype(str))
    assert expected in describe_pairs(analyze(table).compare_groups("kind"))


@pytest.mark.parametrize("group_count", [2, 9])
def test_two_or_many_groups_have_no_pairs(group_count):
    comparison = analyze(make_noise(90, 3).assign(kind=(np.arange(90) % group_count).astype(str))).compare_groups(
        "kind"
    )
    assert format_pairs(comparison).empty and not describe_pairs(comparison)


def test_pairs_count_each_subject_once():
    subjects = np.repeat(np.arange(12), 10)
    table = 0.1 * make_noise(120, 10) + make_noise(12, 10, 1).to_numpy()[subjects]
    table = table.assign(patient=[f"P{subject}" for subject in subjects], kind=(subjects % 3).astype(str))
    comparison = analyze(table).compare_groups("kind")
    assert [test.unit_count for test in comparison.pair_tests.values()] == [8, 8, 8]
    assert not comparison.pairwise["is_significant"].any()
