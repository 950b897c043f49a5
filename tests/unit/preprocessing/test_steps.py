"""The optional steps, each against its definition and through every interface."""

import io
import pickle

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from pca_core import DataError, Recipe, analyze, analyze_stream, apply_model, load_model, reopen
from pca_core.cli.main import main
from pca_core.reporting.datasets import ExportOptions, build_dataset
from pca_core.reporting.scripts import render_pca_core_script, render_r_script, render_sklearn_script
from pca_core.reporting.sentences import describe_methods
from tests.support.paths import FIXTURE_DIRECTORY
from tests.support.tables import compute_svd_pca, has_note, make_factors


def make_amounts(row_count=60, column_count=14, seed=0):
    return np.exp(make_factors(row_count, column_count, seed=seed) / 4 + 3)


def differentiate(table, order, window):
    """Fit a parabola to each window by least squares. The first and last windows also serve the edges."""
    result, positions = table.copy(), np.arange(table.shape[1])
    for column in positions:
        start = min(max(column - window // 2, 0), table.shape[1] - window)
        span = positions[start : start + window]
        coefficients = np.polyfit(span - column, table.iloc[:, span].T, 2)
        result.iloc[:, column] = coefficients[2 - order] * (2 if order == 2 else 1)
    return result


def divide_by_median_ratio(table, fitted):
    return table.div(np.exp((np.log(table) - np.log(fitted).mean()).median(axis=1)), axis=0)


def keep_most_variable(table, fitted, count):
    return table[[name for name in table if name in fitted.var().nlargest(count)]]


def center_rows(table):
    return table.sub(table.mean(axis=1), axis=0)


# The Recipe's fields, their flags, a phrase of the methods, and the expected values given the fitted table.
STREAMING_CASES = {
    "total": (
        {"normalization": "total"},
        "--normalization total",
        "median total",
        lambda table, fitted: table.div(table.sum(axis=1), axis=0) * fitted.sum(axis=1).median(),
    ),
    "median-ratio": (
        {"normalization": "median-ratio"},
        "--normalization median-ratio",
        "DESeq2",
        divide_by_median_ratio,
    ),
    "clr": (
        {"normalization": "clr", "pseudocount": 0.5},
        "--normalization clr --pseudocount 0.5",
        "pseudocount of 0.5",
        lambda table, _: center_rows(np.log(table + 0.5)),
    ),
    "snv": (
        {"normalization": "snv"},
        "--normalization snv",
        "SNV",
        lambda table, _: center_rows(table).div(table.std(axis=1), axis=0),
    ),
    "pseudocount": (
        {"log": ["*"], "pseudocount": 5},
        "--log * --pseudocount 5",
        "log(x + 5)",
        lambda table, _: np.log(table + 5),
    ),
    "smoothing": ({"smoothing_window": 5}, "--smoothing-window 5", "window 5", lambda t, _: differentiate(t, 0, 5)),
    "derivative": ({"derivative": 1}, "--derivative 1", "first derivative", lambda t, _: differentiate(t, 1, 11)),
    "second": (
        {"derivative": 2, "smoothing_window": 7},
        "--derivative 2 --smoothing-window 7",
        "second derivative",
        lambda table, _: differentiate(table, 2, 7),
    ),
}
WHOLE_TABLE_CASES = {
    "absolute": ({"difference": "absolute"}, "--difference absolute", "difference", lambda t, _: t.diff().dropna()),
    "returns": ({"difference": "log"}, "--difference log", "log return", lambda t, _: np.log(t).diff().dropna()),
    "selection": (
        {"normalization": "median-ratio", "log": ["*"], "max_features": 5},
        "--normalization median-ratio --log * --max-features 5",
        "the 5 of largest variance",
        lambda table, fitted: keep_most_variable(
            np.log(divide_by_median_ratio(table, fitted)), np.log(divide_by_median_ratio(fitted, fitted)), 5
        ),
    ),
    "selected returns": (
        {"difference": "log", "max_features": 4},
        "--difference log --max-features 4",
        "the 4 of largest variance",
        lambda table, fitted: keep_most_variable(np.log(table).diff().dropna(), np.log(fitted).diff(), 4),
    ),
}
CASES = STREAMING_CASES | WHOLE_TABLE_CASES


@pytest.mark.parametrize("case", CASES)
def test_step_matches_definition_for_fitted_and_new_rows(case):
    fields, _, phrase, prepare = CASES[case]
    table, new_rows = make_amounts(), make_amounts(20, seed=1) * 3
    result, expected = analyze(table, Recipe(keep=3, **fields)), prepare(table, table)
    pd.testing.assert_frame_equal(result.prepared(), expected, rtol=1e-8, check_index_type=False)
    _, weights, scores = compute_svd_pca(expected)
    assert_allclose(result.scores, scores[:, :3], atol=1e-7)
    model = load_model(result.model.to_json())
    new_scores = (prepare(new_rows, table) - expected.mean()) / expected.std() @ weights[:, :3]
    assert_allclose(apply_model(model, new_rows.iloc[:, ::-1]).scores, new_scores, atol=1e-7)
    for copy in (reopen(model, table), pickle.loads(pickle.dumps(result)), analyze(table).with_recipe(result.recipe)):
        assert_allclose(copy.scores, result.scores, atol=1e-9)
    assert_allclose(result.with_recipe(Recipe(keep=3)).scores, compute_svd_pca(table)[2][:, :3], atol=1e-8)
    scripts = (render_r_script(result), render_sklearn_script(result))
    assert all(phrase in text.replace("\n# ", " ") for text in (describe_methods(result), *scripts))
    assert all(f"{name}=" in render_pca_core_script(result, "table.csv", {}) for name in fields)
    assert not has_note(result.notes, "collinear")


@pytest.mark.parametrize("case", CASES)
def test_step_has_flags_and_streams_or_is_refused(case, working_directory, small_chunks):
    fields, flags, *_ = CASES[case]
    (table := make_amounts(400)).to_csv("table.csv", index=False)
    expected = analyze(table, recipe := Recipe(keep=3, **fields)).scores
    assert main(["fit", "table.csv", "--keep", "3", "--scores", "fit.csv", "--model", "m.json", *flags.split()]) == 0
    assert_allclose(pd.read_csv("fit.csv")[expected.columns].dropna(), expected, atol=1e-7)
    if case in STREAMING_CASES:
        assert_allclose(analyze_stream("table.csv", recipe).scores, expected, atol=1e-7)
    else:
        with pytest.raises(DataError, match=r"(differences|most variable columns) needs all rows in memory"):
            analyze_stream("table.csv", recipe)
    exit_code = main(["apply", "m.json", "table.csv", "--stream", "--scores", "applied.csv"])
    assert exit_code == (2 if recipe.difference else 0)
    if not recipe.difference:
        assert_allclose(pd.read_csv("applied.csv")[expected.columns], expected, atol=1e-7)


def test_median_ratio_matches_deseq2_size_factors():
    counts = pd.read_csv(FIXTURE_DIRECTORY / "oracles" / "preparation_counts.csv", index_col=0).T
    expected = pd.read_csv(FIXTURE_DIRECTORY / "oracles" / "preparation_expected.csv")["size_factor"]
    prepared = analyze(counts, Recipe(normalization="median-ratio")).prepared()
    assert_allclose(counts[prepared.columns].sum(axis=1) / prepared.sum(axis=1), expected, rtol=1e-10)


@pytest.mark.parametrize("case", ["total", "median-ratio", "clr", "snv"])
def test_normalization_uses_observed_cells(case):
    fields, *_, prepare = CASES[case]
    table = make_amounts().mask(np.random.default_rng(0).random((60, 14)) < 0.05)
    assert_allclose(analyze(table, Recipe(**fields)).read_observed(), prepare(table, table), rtol=1e-9)


def test_derivative_bridges_blank_and_keeps_it_blank():
    table = make_amounts()
    table.iloc[4, 6] = np.nan
    expected = differentiate(table.interpolate(axis=1), 1, 5).mask(table.isna())
    assert_allclose(analyze(table, Recipe(derivative=1, smoothing_window=5)).read_observed(), expected, atol=1e-9)


@pytest.mark.parametrize(
    ("fields", "cells", "message"),
    [
        ({"normalization": "clr"}, {"x3": 0}, "has 0 in “x3”.*Set a pseudocount, or exclude the row"),
        ({"normalization": "clr", "max_features": 4}, {"x3": 0}, "has 0 in “x3”.*Set a pseudocount"),
        ({"normalization": "total"}, {"x3": -2}, "has -2 in “x3”.*exclude the row"),
        ({"normalization": "median-ratio"}, {"x3": -2}, "has -2 in “x3”.*exclude the row"),
        ({"normalization": "total"}, 0, "has only zeros.*Exclude the row"),
        ({"normalization": "snv"}, 0.1, "has the same value in every column.*Exclude the row"),
        ({"difference": "log"}, {"x5": 0}, "has 0 in “x5”.*Take absolute differences"),
        ({"log": ["*"], "pseudocount": 0}, {"x5": 0}, "has 0 in “x5”.*Set a pseudocount"),
    ],
)
def test_invalid_value_names_row_column_and_remedy(fields, cells, message):
    clean = make_amounts(5000).set_axis([f"S{number}" for number in range(5000)])
    table = clean.copy()
    table.loc["S4321", list(cells) if isinstance(cells, dict) else table.columns] = (
        list(cells.values()) if isinstance(cells, dict) else cells
    )
    with pytest.raises(DataError, match=rf"Row 4,322 \(“S4321”\) {message}"):
        analyze(table, Recipe(exclude=[7], **fields))
    with pytest.raises(DataError, match=rf"Row 4,322 \(“S4321”\) {message}"):
        apply_model(analyze(clean, Recipe(**fields)).model, table)
    assert np.isfinite(analyze(table, Recipe(exclude=[4321], **fields)).scores).all(axis=None)


def test_invalid_value_in_stream_names_its_row_in_the_whole_file(working_directory, small_chunks, capsys):
    table = make_amounts(900)
    analyze(table, Recipe(normalization="clr")).model.save("model.json")
    table.loc[777, "x2"] = 0
    table.to_csv("table.csv", index=False)
    assert main(["fit", "table.csv", "--stream", "--normalization", "clr"]) == 2
    assert main(["apply", "model.json", "table.csv", "--stream", "--scores", "scores.csv"]) == 2
    assert capsys.readouterr().err.count("Row 778 has 0 in “x2”") == 2


def test_median_ratio_without_positive_column_names_the_alternative():
    with pytest.raises(DataError, match="Normalise by the total instead"):
        analyze(make_amounts(14).mask(np.eye(14, dtype=bool), 0), Recipe(normalization="median-ratio"))


def test_rebuilt_inverts_pseudocount_and_stays_prepared_after_normalization():
    table = make_amounts()
    assert_allclose(analyze(table, Recipe(log=["x1", "x2"], pseudocount=3, variance=1)).rebuilt(), table, rtol=1e-9)
    result = analyze(table, Recipe(normalization="total", log=["*"], variance=1))
    assert_allclose(result.rebuilt(), result.prepared(), rtol=1e-9)


def test_scores_of_new_rows_carry_labels_but_no_unused_features():
    table = make_amounts().assign(x14=0.0, kind=["a", "b"] * 30)
    applied = apply_model(analyze(table, Recipe(max_features=4, keep=2)).model, table)
    assert build_dataset(applied, ExportOptions()).columns.tolist() == ["kind", "PC1", "PC2"]


def test_user_text_cannot_leave_script_comment():
    name = "a\nimport os\rb\u2028c"
    result = analyze(make_amounts().rename(columns={"x1": name}), Recipe(log=[name]))
    for script in (render_sklearn_script(result), render_r_script(result)):
        assert [line[0] for line in io.StringIO(script, newline=None) if "import os" in line] == ["#"]


@pytest.mark.parametrize(
    "fields",
    [
        {"normalization": "tmm"},
        {"difference": "percent"},
        {"derivative": 3},
        {"smoothing_window": 4},
        {"max_features": 1},
        {"pseudocount": -1},
        {"where": "year == 2007"},
        {"where": [("year", "~", 1)]},
        {"ordinal": {"q": ["Yes", "yes"]}},
        {"ordinal": ["q"]},
    ],
)
def test_recipe_rejects_invalid_field_by_name(fields):
    with pytest.raises(DataError, match=next(iter(fields))):
        Recipe(**fields)
