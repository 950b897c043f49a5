"""keep="cross-validation", from the Recipe to the outputs."""

import json

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from pca_core import Recipe, analyze, analyze_stream, export, load_model, reopen
from pca_core.reporting.cross_validation import describe_cross_validation
from pca_core.reporting.report import render_report
from pca_core.reporting.sentences import describe_methods
from tests.support.tables import has_note, make_factors, make_noise

RECIPE = Recipe(keep="cross-validation")


@pytest.mark.parametrize("shape", [(400, 12), (40, 300)])
@pytest.mark.parametrize("scaling", ["standard", "none", "pareto"])
def test_planted_rank_is_kept(shape, scaling):
    result = analyze(make_factors(*shape) * 1e100, Recipe(keep="cross-validation", scaling=scaling))
    assert result.kept == 3 and result.cross_validation.errors[0] == 1
    assert "sample" not in describe_methods(result)


def test_noise_with_blanks_keeps_one_component_for_display():
    result = analyze(make_noise(200, 8).mask(make_noise(200, 8, 1) > 0.8), RECIPE)
    assert (result.cross_validation.count, result.kept) == (0, 1)
    assert has_note(result.notes, "No component passes") and "No component" in describe_cross_validation(result)


@pytest.mark.parametrize("shape", [(3, 2), (3, 40), (4, 3), (11, 2)])
def test_smallest_tables_give_finite_errors(shape):
    assert np.isfinite(analyze(make_noise(*shape), RECIPE).cross_validation.errors).all()


@pytest.mark.parametrize(
    ("shape", "phrase"), [((30_000, 10), "20,000 of the 30,000 rows"), ((20, 6000), "5,000 of the 6,000 columns")]
)
def test_sample_is_reported(shape, phrase):
    result = analyze(make_factors(*shape), RECIPE)
    assert result.kept == 3 and phrase in describe_methods(result) and phrase in describe_cross_validation(result)


def test_stream_matches_table_in_memory(tmp_path):
    table = make_factors(500, 8).mask(make_noise(500, 8, 1) > 2)
    table.to_parquet(tmp_path / "table.parquet", row_group_size=120)
    recipe = Recipe(keep="cross-validation", missing="drop")
    actual, expected = analyze_stream(tmp_path / "table.parquet", recipe), analyze(table.dropna(), recipe)
    assert_allclose(actual.cross_validation.errors, expected.cross_validation.errors)


def test_model_uses_format_2_and_reopens():
    data = analyze(table := make_factors(400, 12), RECIPE).model.to_json()
    assert json.loads(data)["format"] == 2 and reopen(load_model(data), table).kept == 3


@pytest.mark.parametrize("keep", ["cross-validation", "variance"])
def test_curve_is_computed_and_exported_only_under_its_rule(keep, tmp_path):
    result, is_rule = analyze(make_factors(100, 8), Recipe(keep=keep)), keep == "cross-validation"
    export.save_workbook(result, tmp_path / "book.xlsx")
    sheets = pd.read_excel(tmp_path / "book.xlsx", sheet_name=None)
    assert (b'id="cross_validation"' in render_report(result, "Report")) == is_rule
    assert ("Cross-validation" in sheets) == ("cross_validation" in vars(result.fit)) == is_rule
    if is_rule:
        assert_allclose(sheets["Cross-validation"]["Relative error"], result.cross_validation.errors)
