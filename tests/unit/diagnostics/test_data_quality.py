import numpy as np
import pandas as pd
from numpy.testing import assert_allclose

from pca_core import Recipe, analyze
from tests.support.columns import (
    COLUMN_LENGTH,
    apply_note_action,
)
from tests.support.tables import has_note, make_factors, make_noise


def test_skew_note_action_applies_log_or_log1p():
    table = np.exp(2 * make_noise(200, 3))
    table.iloc[0, 1] = 0
    result = analyze(table)
    assert_allclose(result.prepared(), table)
    logged = apply_note_action(result, "Strongly skewed")
    assert_allclose(logged.prepared(), np.log(table + np.array([0, 1, 0])))
    assert_allclose(logged.with_recipe(Recipe(log=["*"], variance=1)).rebuilt(), table, atol=1e-9)


def test_wide_count_table_is_fully_logged_without_false_duplicates():
    generator = np.random.default_rng(0)
    table = pd.DataFrame(
        generator.poisson(generator.choice([0.2, 500], 400) * generator.lognormal(size=(12, 400)))
    ).add_prefix("gene")
    result = analyze(table)
    logged = apply_note_action(result, "Strongly skewed")
    fitted_columns = table[list(logged.columns)]
    assert_allclose(logged.prepared(), np.log(fitted_columns + (fitted_columns.min() == 0)))
    assert not has_note(result.notes, "repeat")
    highest_mean_column = table.mean().idxmax()
    assert has_note(
        analyze(table.assign(twice=2 * table[highest_mean_column])).notes, f"“twice” repeats “{highest_mean_column}”"
    )


def test_data_quality_notes_do_not_modify_analysis():
    table = make_noise(COLUMN_LENGTH, 4)
    copied = analyze(table.assign(inches=table["x2"] / -2.54 + 1))
    assert "inches" in copied.columns
    assert "inches" not in apply_note_action(copied, "“inches” repeats “x2”").columns
    assert has_note(analyze(table.assign(total=table["x1"] + table["x3"])).notes, "collinear: “x1”, “x3” and “total”")
    repeated = analyze(pd.concat([table, table.iloc[:2]], ignore_index=True))
    assert len(repeated.scores) == COLUMN_LENGTH + 2
    assert len(apply_note_action(repeated, "2 rows repeat").scores) == COLUMN_LENGTH
    assert has_note(analyze(table * [1, 1, 1000, 1], Recipe(scaling="none")).notes, "“x3” holds 100%")
    assert analyze(table).notes == []


def test_log_is_suggested_only_if_it_reduces_skew():
    table = make_noise(200, 3) + 1000
    table.iloc[0, 0] = 1040
    assert not has_note(analyze(table).notes, "skewed")
    skewed = np.exp(2 * make_factors(200, 4) / 3).mask(make_noise(200, 4, 5) > 1)
    assert has_note(analyze(skewed).notes, "Strongly skewed")


def test_chance_duplicates_of_discrete_rows_produce_no_note():
    answers = make_noise(300, 4).round().clip(-2, 2)
    assert answers.duplicated().any() and not has_note(analyze(answers).notes, "repeat an earlier row")
    assert has_note(analyze(pd.concat([make_noise(30, 2)] * 2)).notes, "30 rows repeat")


def test_few_distinct_rows_produce_no_collinearity_note():
    assert not has_note(analyze(pd.concat([make_noise(5, 8)] * 3)).notes, "collinear")


def test_rare_indicators_equal_in_sample_are_not_duplicates(monkeypatch):
    monkeypatch.setattr("pca_core.diagnostics.data_quality.SAMPLE_CELLS", 1000)
    levels = np.minimum(np.arange(20_000), 2)
    notes = analyze(make_noise(20_000, 2).join(pd.get_dummies(levels, prefix="is", dtype=int))).notes
    assert has_note(notes, "Exactly collinear") and not has_note(notes, "perhaps in another unit")
