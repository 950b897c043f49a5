import numpy as np
import pandas as pd
import pytest

from pca_core import Recipe, analyze
from tests.support.columns import (
    COLUMN_LENGTH,
    CONTINUOUS_VALUES,
    DISCRETE_VALUES,
    SHUFFLED_INTEGERS,
    apply_note_action,
    make_table_with_column,
)
from tests.support.tables import has_note, make_factors


@pytest.mark.parametrize(
    ("name", "values", "reason"),
    [
        ("track_id", SHUFFLED_INTEGERS, "ID"),
        ("customerID", DISCRETE_VALUES, "ID"),
        ("Case #", SHUFFLED_INTEGERS, "ID"),
        ("Unnamed: 0", SHUFFLED_INTEGERS, "ID"),
        ("n", np.arange(COLUMN_LENGTH) + 100, "ID"),
        ("Class", DISCRETE_VALUES, "label"),
        ("target", CONTINUOUS_VALUES, "label"),
        ("day", 20240100 + DISCRETE_VALUES, "date"),
        ("sparse", np.where(np.arange(COLUMN_LENGTH) < 29, SHUFFLED_INTEGERS, np.nan), "mostly empty"),
    ],
)
def test_non_measurement_column_is_omitted_with_reversible_note(name, values, reason):
    result = analyze(make_table_with_column(name, values))
    assert name not in result.columns
    assert apply_note_action(result, name, f"({reason})").columns == ("x1", "x2", "x3", name)


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("population", SHUFFLED_INTEGERS * 1001),
        ("acid", SHUFFLED_INTEGERS),
        ("ID", CONTINUOUS_VALUES),
        ("number of rooms", DISCRETE_VALUES),
        ("NO", DISCRETE_VALUES),
        ("price index", SHUFFLED_INTEGERS),
        ("cylinders", DISCRETE_VALUES),
        ("half", np.where(np.arange(COLUMN_LENGTH) < 30, SHUFFLED_INTEGERS, np.nan)),
    ],
)
def test_measurement_column_is_included(name, values):
    assert name in analyze(make_table_with_column(name, values)).columns


def test_counter_is_included_in_two_column_table():
    assert analyze(pd.DataFrame({"x": [1, 2, 3, 4, 5], "y": [2, 4, 5, 4, 5]})).columns == ("x", "y")


def test_id_detection_ignores_row_exclusions():
    assert "n" not in analyze(make_table_with_column("n", np.arange(COLUMN_LENGTH)), Recipe(exclude=[4])).columns


def test_constant_detection_tolerates_rounding_error():
    result = analyze(make_table_with_column("c", np.where(DISCRETE_VALUES > 2, 0.1 + 0.2, 0.3)))
    assert result.columns == ("x1", "x2", "x3")
    assert has_note(result.notes, "“c”", "constant")


def test_decimal_row_name_column_is_omitted():
    result = analyze(make_factors(40, 3).assign(**{"Row name": 1962 + np.arange(40) / 4}))
    assert result.columns == ("x1", "x2", "x3")


def test_monotonic_column_note_action_omits_columns():
    table = make_factors(60, 3).assign(
        subject=np.arange(60) // 5, old_row=np.arange(60) * 3 // 2, year=np.arange(60) ** 2, late=np.arange(60) // 30
    )
    result = analyze(table)
    (note,) = [note for note in result.notes if "only ever count up" in note]
    assert len(result.columns) == 7
    assert note.actions[0].changes == {"without": ("subject", "old_row")}
    assert not has_note(analyze(table, Recipe(columns=list(table))).notes, "only ever count up")


def test_rank_column_with_missing_value_is_detected_as_id():
    assert analyze(make_factors(20, 3).assign(Rk=[*range(1, 20), np.nan])).columns == ("x1", "x2", "x3")
