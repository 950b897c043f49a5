import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from pca_core import DataError, Recipe, analyze, apply_model, load_model, reopen
from pca_core.cli.main import main
from tests.support.columns import (
    COLUMN_LENGTH,
    DISCRETE_VALUES,
    apply_note_action,
    make_table_with_column,
)
from tests.support.tables import has_note, make_factors, make_noise

ROW_COUNT = 200
GENERATOR = np.random.default_rng(0)


def insert_sentinel(values, sentinel, occurrence_count):
    values = np.array(values, float)
    values[3 : 3 + occurrence_count] = sentinel
    return values


def make_likert_items(column_count=5):
    return (3 + 1.3 * make_noise(ROW_COUNT, column_count)).round().clip(1, 5)


def insert_sentinels(table, values, columns=slice(None)):
    table = table.copy()
    for index, value in enumerate(values):
        table.iloc[5 * index : 5 * index + 4, columns] = value
    return table


def find_masked_values(table, **recipe):
    is_missing = np.isnan(
        analyze(table.assign(anchor=make_noise(len(table), 1, 9)), Recipe(**recipe)).read_observed()[:, :-1]
    )
    return sorted(set(table.to_numpy()[is_missing].tolist()))


def get_questions(result):
    return [note for note in result.notes if note.kind == "question"]


@pytest.mark.parametrize(
    ("values", "sentinel", "occurrence_count"),
    [
        (GENERATOR.normal(20, 5, COLUMN_LENGTH), -999, 1),
        (GENERATOR.normal(0, 5, COLUMN_LENGTH), -200, 3),
        (GENERATOR.normal(50_000, 9000, COLUMN_LENGTH), -999, 2),
        (DISCRETE_VALUES, 99, 4),
        (GENERATOR.uniform(18, 90, COLUMN_LENGTH), 999.9, 1),
        (GENERATOR.uniform(1, 3, 10), 9999, 1),
    ],
)
def test_sentinel_is_masked_until_note_action_restores_it(values, sentinel, occurrence_count):
    result = analyze(make_table_with_column("v", insert_sentinel(values, sentinel, occurrence_count)))
    assert_allclose(
        result.scores,
        analyze(make_table_with_column("v", insert_sentinel(values, np.nan, occurrence_count))).scores,
        atol=1e-10,
    )
    assert apply_note_action(result, f"Read {sentinel} as a code").prepared()["v"][3] == sentinel


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("price", insert_sentinel(GENERATOR.uniform(5, 60, COLUMN_LENGTH), 999, 2)),
        ("v", insert_sentinel(GENERATOR.uniform(200, 900, COLUMN_LENGTH), 999, 5)),
        ("v", insert_sentinel(GENERATOR.normal(500, 3, COLUMN_LENGTH), 0, 9)),
        ("v", insert_sentinel(GENERATOR.normal(0, 5, COLUMN_LENGTH), -200, 1)),
        ("v", insert_sentinel(GENERATOR.integers(0, 2, COLUMN_LENGTH), -1, 9)),
        ("v", insert_sentinel(np.zeros(COLUMN_LENGTH), 999, 9)),
        ("v", insert_sentinel([0, 1, 0, 2, 0, 1, 3, 0, 0, 1, 0, 2], 99, 1)),
    ],
)
def test_valid_values_are_not_detected_as_sentinels(name, values):
    assert_allclose(analyze(make_table_with_column(name, values)).prepared()[name], values)


def test_confirmed_sentinel_propagates_to_other_columns():
    generator = np.random.default_rng(0)
    table = make_table_with_column("near", insert_sentinel(generator.uniform(2, 1500, COLUMN_LENGTH), -200, 1))
    table = table.assign(
        far=insert_sentinel(generator.uniform(0, 9, COLUMN_LENGTH), -200, 40),
        signed=np.linspace(-200, 300, COLUMN_LENGTH),
    )
    result = analyze(table)
    assert result.prepared()["near"].min() > 0
    assert result.prepared()["signed"].min() == -200
    assert has_note(result.notes, "“far”", "mostly empty")


@pytest.mark.parametrize("values", [[-99, -98], [888, 999], [97, 98, 99], [-9, -8, -7], [-32768], [9], [-1], [8, 9]])
def test_sentinels_are_detected_in_likert_items(values):
    assert find_masked_values(insert_sentinels(make_likert_items(), values)) == sorted(values)


def test_float32_sentinel_is_detected_and_applied_to_float64_rows():
    table = insert_sentinels(make_factors(ROW_COUNT, 3), [-99.9], [0]).astype("float32")
    result = analyze(table)
    assert "-99.9 was read as blank" in result.findings[-1]
    assert np.isnan(apply_model(result.model, make_factors(5, 3).assign(x1=-99.9)).read_observed()[:, 0]).all()


def test_monetary_name_matches_whole_words_only():
    assert find_masked_values(insert_sentinels(20 + make_noise(ROW_COUNT, 2), [999], [0]).add_suffix("_feet")) == [999]
    assert find_masked_values(insert_sentinels(20 + make_noise(ROW_COUNT, 2), [999], [0]).add_suffix("_fee")) == []


def test_minus_one_is_kept_as_level_or_return():
    signs = np.sign(make_noise(ROW_COUNT, 2))
    table = insert_sentinels(make_likert_items(3), [-1]).assign(
        treated=signs["x1"], vote=signs["x2"] * (np.arange(ROW_COUNT) % 3 > 0)
    )
    assert np.isnan(analyze(table).read_observed()).any(axis=0).tolist() == [True] * 3 + [False] * 2
    returns = insert_sentinels(0.03 * make_noise(ROW_COUNT, 3), [-1])
    assert find_masked_values(returns) == [] and not get_questions(analyze(returns))


@pytest.mark.parametrize(
    "table",
    [
        (5 + 2.2 * make_noise(ROW_COUNT, 6)).round().clip(1, 9),
        (70 + 15 * make_noise(ROW_COUNT, 6)).round().clip(0, 99),
        pd.DataFrame(np.random.default_rng(0).poisson(np.geomspace(0.2, 150, 5000), (8, 5000))),
        pd.DataFrame(np.random.default_rng(0).poisson(np.geomspace(0.5, 5, 40), (ROW_COUNT, 40))),
    ],
)
def test_rating_scales_scores_and_counts_are_not_masked(table):
    result = analyze(table)
    assert not np.isnan(result.read_observed()).any() and not get_questions(result)


def test_suspected_sentinel_produces_question_and_answer_is_saved(tmp_path):
    table = make_noise(ROW_COUNT, 2).assign(mood=insert_sentinels(make_likert_items(1), [9])["x1"])
    result = analyze(table)
    (question,) = get_questions(result)
    assert "Does 9 mean “missing” in “mood”?" in question and result.prepared()["mood"].max() == 9
    masked, kept = (result.with_recipe(Recipe(**action.changes)) for action in question.actions)
    assert masked.prepared()["mood"].max() == 5 and kept.prepared()["mood"].max() == 9
    assert not get_questions(masked) and not get_questions(kept)
    masked.model.save(tmp_path / "m.json")
    assert reopen(load_model(tmp_path / "m.json"), table).recipe == masked.recipe
    table.to_csv(tmp_path / "t.csv", index=False)
    assert main(["fit", str(tmp_path / "t.csv"), "--missing-codes", "mood=9", "--model", str(tmp_path / "n.json")]) == 0
    assert load_model(tmp_path / "n.json").recipe == masked.recipe == Recipe(missing_codes={"mood": 9})
    with pytest.raises(DataError, match="missing_codes"):
        Recipe(missing_codes={"mood": "often"})


@pytest.mark.parametrize("value", [10.0**power for power in range(4, 11)])
def test_power_of_ten_is_not_sentinel(value):
    table = make_noise(ROW_COUNT, 3) + 20
    table.iloc[5, 0] = value
    assert find_masked_values(table) == []


@pytest.mark.parametrize("levels", [[1, 3, 5, 7, 9], [0, 3, 6, 9], [0, 1, 3, 9], [1, 3, 9]])
def test_scale_with_gaps_keeps_highest_levels(levels):
    assert (
        find_masked_values(pd.DataFrame(np.random.default_rng(0).choice(levels, (ROW_COUNT, 6))).add_prefix("q")) == []
    )
