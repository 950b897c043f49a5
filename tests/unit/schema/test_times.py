import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from pca_core import DataError, Recipe, analyze, apply_model, load_model
from pca_core.exploration.labels import get_row_names, search_rows
from pca_core.reporting.datasets import ExportOptions, build_dataset
from tests.support.tables import has_note, make_factors, make_panel

DIFFERENCE = Recipe(difference="absolute")
DAYS = pd.date_range("1999-11-20", periods=80)


def make_series():
    return make_factors(80, 4).cumsum()


@pytest.mark.parametrize(
    "pattern", ["%Y-%m-%d", "%Y.%m.%d", "%d/%m/%Y", "%m/%d/%y", "%d.%m.%Y %H:%M", "%b %d, %Y", None]
)
def test_differences_follow_dates_in_any_row_order(pattern):
    values = make_series()
    table = values.assign(day=DAYS.strftime(pattern) if pattern else DAYS).sample(frac=1, random_state=0)
    result = analyze(table, DIFFERENCE)
    assert_allclose(result.prepared().sort_index(), values.diff().dropna())
    assert has_note(result.notes, "in the order of “day”") and has_note(result.notes, "1 row with no change")


def test_differences_follow_datetime_index():
    values = make_series().set_axis(DAYS)
    assert_allclose(analyze(values.iloc[::-1], DIFFERENCE).prepared().sort_index(), values.diff().dropna())


def test_ambiguous_dates_are_refused_unless_one_reading_is_sorted():
    dates = [f"{day:02}/{month:02}/2020" for month in range(1, 9) for day in range(1, 11)]
    table = (values := make_series()).assign(day=dates)
    assert_allclose(analyze(table, DIFFERENCE).prepared(), values.diff().dropna())
    with pytest.raises(DataError, match="could have the day or the month first"):
        analyze(table.sample(frac=1, random_state=0), DIFFERENCE)


def test_differences_stay_within_each_unit_of_panel():
    table = make_panel().sample(frac=1, random_state=0)
    expected = table.sort_values("year").groupby("country")[["x1", "x2", "x3", "x4"]].diff().dropna()
    result = analyze(table, DIFFERENCE)
    assert_allclose(result.prepared().sort_index(), expected.sort_index())
    model = load_model(result.model.to_json())
    assert_allclose(apply_model(model, table.sort_index()).scores, result.scores.sort_index())
    with pytest.raises(DataError, match="lacks 1 column that the model needs: “year”"):
        apply_model(model, table.drop(columns="year"))


def test_excluding_a_row_keeps_its_neighbors_differences():
    values = make_series()
    assert_allclose(analyze(values, Recipe(difference="absolute", exclude=[9])).prepared(), values.diff().drop([0, 9]))


def test_hours_of_one_date_are_one_series():
    values = make_series()
    table = values.assign(Date=DAYS[:20].repeat(4).strftime("%d/%m/%Y"), Time=["00.00", "06.00", "12.00", "18.00"] * 20)
    assert_allclose(analyze(table, DIFFERENCE).prepared(), values.diff().dropna())


def test_repeated_time_without_unit_is_refused_by_name():
    with pytest.raises(DataError, match="Rows 1 and 9 are both for 2001"):
        analyze(make_panel().drop(columns="country"), DIFFERENCE)


def test_panel_rows_are_named_by_unit_and_time():
    result = analyze(table := make_panel())
    assert get_row_names(result, [9]) == ["Country 1, 2002"]
    assert search_rows(result, "country 1, 2002").tolist() == [9]
    assert get_row_names(analyze(table, Recipe(where=[("year", "==", 2002)])), [1]) == ["Country 1"]
    assert get_row_names(analyze(table, Recipe(row_names=["continent", "country"])), [9]) == ["Europe, Country 1"]
    assert get_row_names(analyze(table, Recipe(row_names=[])), [9]) == ["Row 10"]


def test_assigned_roles_leave_the_fit_and_only_ignored_columns_leave_exports():
    table = make_panel().assign(t=np.linspace(0, 1, 240), serial=np.arange(240) / 7)
    result = analyze(table, Recipe(time="t", row_names=["serial"], ignore=["x4", "continent"], keep=1))
    assert result.columns == ("x1", "x2", "x3") and "continent" not in result.schema.label_roles.labels
    for scored in (result, apply_model(load_model(result.model.to_json()), table)):
        assert build_dataset(scored, ExportOptions()).columns.tolist() == ["country", "year", "t", "serial", "PC1"]
