from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from pca_core import DataError, Recipe, analyze
from tests.support.tables import compute_svd_pca, has_note, make_factors, make_noise


def test_variance_threshold_selects_smallest_sufficient_count():
    result = analyze(make_factors(100, 8))
    for count, share in enumerate(result.variance["cumulative"], 1):
        assert result.with_recipe(Recipe(variance=share)).kept == count
        assert result.with_recipe(Recipe(variance=min(share + 1e-9, 1))).kept == min(count + 1, 8)
    assert has_note(result.with_recipe(Recipe(keep=20)).notes, "only 8 components")


def test_with_recipe_reuses_fit_for_retention_flip_and_name_changes():
    result = analyze(make_factors(100, 8))
    for recipe_fields in ({"variance": 0.5}, {"keep": "parallel"}, {"keep": 2}, {"flip": [1]}, {"names": {1: "Size"}}):
        assert result.with_recipe(Recipe(**recipe_fields)).fit is result.fit
    renamed = result.with_recipe(Recipe(flip=[1], names={1: "Size"}))
    assert_allclose(renamed.scores["Size"], -result.scores["PC1"])
    assert_allclose(renamed.loadings["Size"], -result.loadings["PC1"])


@pytest.mark.parametrize("missing", ["mean", "drop", "iterative"])
def test_with_recipe_matches_new_analysis(missing):
    table = (make_factors(80, 6) + 30).mask(make_noise(80, 6, 3) > 1.3)
    result = analyze(table, Recipe(missing=missing))
    for recipe_fields in (
        {"columns": ["x2", "x1"]},
        {"columns": None},
        {"without": ["x6"]},
        {"log": ["x1"]},
        {"exclude": [3]},
    ):
        result = result.with_recipe(replace(result.recipe, **recipe_fields))
        pd.testing.assert_frame_equal(result.scores, analyze(table, result.recipe).scores, rtol=0, atol=1e-10)


def test_excluded_outlier_does_not_affect_eigenvalues():
    table = make_factors(200, 5)
    table.iloc[7] = 1e9
    result = analyze(table).with_recipe(Recipe(exclude=[7]))
    assert_allclose(result.variance["eigenvalue"], compute_svd_pca(table.drop(7))[0], rtol=1e-10)
    assert 7 not in result.scores.index


def test_analyze_accepts_mixed_dtypes_and_ignores_later_mutation():
    float_table = pd.DataFrame(make_noise(20, 3).to_numpy().round(2), index=list("abcdefghijklmnopqrst"))
    mixed_table = float_table.astype({0: "Float64", 1: object}).assign(when=pd.Timestamp("2020"), tags=[[1]] * 20)
    result = analyze(mixed_table)
    mixed_table.iloc[0, 2] = 1e6
    assert_allclose(result.scores, compute_svd_pca(float_table)[2][:, : result.kept], atol=1e-10)
    assert list(result.weights.index) == [0, 1, 2]
    assert list(result.scores.index) == list(float_table.index)
    assert analyze(float_table.set_axis(["a", "a", "b"], axis=1)).columns == ("a", "a (2)", "b")


@pytest.mark.parametrize(
    ("table", "recipe", "message_pattern"),
    [
        (make_noise(2, 3), {}, "at least 3 rows"),
        (make_noise(0, 3), {}, "0 rows"),
        (make_noise(9, 1), {}, "at least 2 numeric columns"),
        (pd.DataFrame({"a": list("xyz"), "b": list("pqr")}), {}, "no numeric columns"),
        (make_noise(9, 2).assign(x2=0.3), {}, "x2.*constant"),
        (make_noise(9, 3), {"columns": ["x1", "x33"]}, "x33.*Did you mean “x3”"),
        (make_noise(9, 3).assign(name="a"), {"columns": ["x1", "name"]}, "name.*not numbers"),
        (make_noise(9, 3), {"log": ["x2"]}, "Row 1 has .* in “x2”, whose log cannot be taken"),
        (make_noise(9, 3) * [1, 1e200, 1], {}, "x2.*too large"),
        (make_noise(9, 3), {"exclude": range(8)}, "not excluded"),
        (make_noise(9, 3), {"exclude": [9]}, "Row 10"),
        (make_noise(9, 9).mask(np.eye(9, dtype=bool)), {"missing": "drop"}, "without blanks"),
        (make_noise(9, 3), {"variance": 95}, "0.9 for 90%"),
        (make_noise(9, 3), {"keep": 0}, "at least 1"),
        (make_noise(9, 3), {"scaling": "zscore"}, "standard"),
        (make_noise(9, 3), {"names": {1: "PC2"}}, "Two components"),
        ([[1, 2]], {}, "DataFrame"),
    ],
)
def test_analyze_rejects_invalid_input(table, recipe, message_pattern):
    with pytest.raises(DataError, match=message_pattern):
        analyze(table, Recipe(**recipe))


@pytest.mark.parametrize("component_number", [0, 4, 1.5, "PC1"])
def test_project_rejects_invalid_component_number(component_number):
    with pytest.raises(DataError, match="1 to 3"):
        analyze(make_noise(9, 3)).project([1, component_number])
