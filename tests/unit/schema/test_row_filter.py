import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from pca_core import DataError, Recipe, analyze, analyze_stream, apply_model, load_model, reopen
from pca_core.cli.main import main
from pca_core.preprocessing.conditions import parse_condition
from pca_core.reporting.datasets import ExportOptions, build_dataset
from pca_core.reporting.findings import describe_omitted_rows
from pca_core.reporting.report import render_report
from pca_core.reporting.sentences import describe_methods
from tests.support.tables import compute_svd_pca, make_panel

MEASUREMENTS = ["x1", "x2", "x3", "x4"]


def test_condition_fits_matching_rows_and_is_stated_everywhere():
    table = make_panel()
    result = analyze(table, Recipe(where=[("year", "==", 2007)], keep=2, exclude=[6, 7]))
    expected = table.drop(6).query("year == 2007")
    assert_allclose(result.scores, compute_svd_pca(expected[MEASUREMENTS])[2][:, :2], atol=1e-9)
    assert result.scores.index.equals(expected.index)
    texts = (" ".join(result.findings), describe_methods(result), render_report(result, "Panel").decode())
    assert all("year is 2007" in text for text in texts)
    assert describe_omitted_rows(result) == ["Excluded: Country 0, 2007 (row 7) and Country 0, 2008 (row 8)."]
    exported = build_dataset(result, ExportOptions())
    assert exported.columns.tolist() == ["country", "year", "continent", "PC1", "PC2", "status"]
    assert exported["status"].value_counts().to_dict() == {"filtered": 209, "used": 29, "excluded": 2}
    model = load_model(result.model.to_json())
    assert_allclose(reopen(model, table).scores, result.scores)
    assert len(apply_model(model, table).scores) == len(table)


@pytest.mark.parametrize(
    ("text", "query"),
    [
        ("year=2007", "year == 2007"),
        ("year != 2007", "year != 2007"),
        ("year>=2005", "year >= 2005"),
        ("x1 < -0.5", "x1 < -0.5"),
        ("continent in Asia, 'Africa'", "continent != 'Europe'"),
        ("continent not in Asia,Africa", "continent == 'Europe'"),
        ("date <= 2004-03-15", "year <= 2004"),
        ("stamp == 2004-03-15", "year == 2004"),
        ("is_recent = true", "year > 2004"),
        ("share in % == 0.1", "year == 2001"),
        ("remark =", "year != 2003"),
        ("remark != late", "year == 2003"),
    ],
)
def test_condition_matches_pandas_query(text, query):
    table = make_panel()
    table = table.assign(
        date="15/03/" + table["year"].astype("str"),
        stamp=pd.to_datetime(table["year"].astype("str") + "-03-15"),
        is_recent=table["year"] > 2004,
        remark=pd.Series("early", table.index).where(table["year"] == 2003),
        **{"share in %": ((table["year"] - 2000) / 10).astype(np.float32)},
    )
    recipe = Recipe(columns=MEASUREMENTS, where=[parse_condition(text, table.columns)])
    assert analyze(table, recipe).scores.index.equals(table.query(query).index)


def test_sentinel_does_not_meet_comparison():
    table = make_panel()
    table.loc[::20, "x1"] = -999
    assert analyze(table, Recipe(where=[("x1", "<", 0)])).scores.index.equals(table.query("-999 < x1 < 0").index)


def test_emptiness_of_column_is_measured_in_matching_rows():
    table = make_panel()
    table["x3"], table["x4"] = table["x3"].where(table["year"] == 2008), table["x4"].where(table["year"] < 2008)
    assert analyze(table).columns == ("x1", "x2", "x4")
    assert analyze(table, Recipe(where=[("year", "==", 2008)])).columns == ("x1", "x2", "x3")


@pytest.mark.parametrize(
    ("condition", "message"),
    [
        (("yaer", "==", 2007), "Did you mean “year”"),
        (("year", "==", 1999), "In no row year is 1999. Its values are “2001”"),
        (("year", "==", "__import__('os')"), "holds numbers"),
        (("continent", ">", "Asia"), "holds text, which has no order"),
        (("x*", ">", 1), "must name one column"),
    ],
)
def test_invalid_condition_names_its_cause(condition, message):
    with pytest.raises(DataError, match=message):
        analyze(make_panel(), Recipe(where=[condition]))


def test_too_few_matching_rows_names_the_conditions():
    with pytest.raises(DataError, match="has 1 row where year is 2007 and country is Country 1"):
        analyze(make_panel(), Recipe(where=[("year", "==", 2007), ("country", "==", "Country 1")]))


def test_condition_has_flag_and_is_refused_for_stream(working_directory, capsys):
    make_panel().to_csv("panel.csv", index=False)
    assert main(["fit", "panel.csv", "--where", "year=2007"]) == 0
    assert "30 rows" in capsys.readouterr().out
    with pytest.raises(DataError, match="Choosing rows by a condition needs all rows"):
        analyze_stream("panel.csv", Recipe(where=[("year", "==", 2007)]))
