"""Columns outside the fit against the components, and the sentences on them."""

import json
import pickle

import numpy as np
import pandas as pd
import plotly.graph_objects as go
import pytest
from numpy.testing import assert_allclose

from pca_core import Recipe, analyze, analyze_file, export
from pca_core.cli.main import main
from pca_core.diagnostics import associations
from pca_core.plotting.column_figures import plot_associations, plot_correlation_circle
from pca_core.reporting.associations import describe_association_sampling, describe_followed_columns
from pca_core.reporting.report import render_report
from tests.support.paths import FIXTURE_DIRECTORY
from tests.support.tables import make_correlated_blocks, make_noise, make_panel, make_tracks
from tests.support.unsafe_text import UNSAFE_NAME

FITTED = Recipe(columns=["x*"])
SENTENCE = "PC1 follows treatment; PC2 follows batch."


def make_experiment(row_count=120):
    treatment, batch = np.arange(row_count) % 2, np.arange(row_count) // 2 % 3
    table = make_noise(row_count, 8) + np.repeat(np.column_stack([5 * treatment, 3 * (batch == 1)]), [5, 3], axis=1)
    return table.assign(treatment=np.array(["placebo", "drug"])[treatment], batch=[f"run {code}" for code in batch])


def test_compute_associations_matches_factominer():
    table, expected = (
        pd.read_csv(FIXTURE_DIRECTORY / f"oracles/associations_{name}.csv") for name in ("table", "expected")
    )
    actual = analyze(table, Recipe(without=["age", "income"])).compute_associations()
    assert list(actual) == ["column", "component", "statistic", "value", "p_value", "adjusted_p_value"]
    actual, expected = (frame.set_index(["column", "component"]).sort_index() for frame in (actual, expected))
    assert actual.index.equals(expected.index)
    assert_allclose(actual[list(expected)].abs(), expected.abs(), rtol=1e-7)


def test_blanks_and_sentinels_are_left_out_pairwise():
    table = make_correlated_blocks(200, (3, 2))
    age, kind = (40 + 5 * table["x1"]).mask(table.index % 7 == 0), (table["x4"] > 0).map(str).mask(table.index % 5 == 0)
    result = analyze(table.assign(age=age.fillna(-999).mask(table.index == 0), kind=kind), FITTED)
    values, scores = result.compute_associations([2, 1]).set_index(["column", "component"])["value"], result.scores
    assert values["age", "PC1"] == pytest.approx(age.corr(scores["PC1"]))
    observed = scores["PC2"][kind.notna()]
    assert values["kind", "PC2"] == pytest.approx(observed.groupby(kind).transform("mean").var() / observed.var())


def test_only_informative_columns_outside_the_fit_are_compared():
    table = make_tracks(60).assign(
        secret=["a", "b"] * 30,
        same="a",
        zero=0,
        comment=[f"Remark {row % 50}" for row in range(60)],
        day=pd.date_range("2020", periods=60).strftime("%Y-%m-%d"),
        batch=[1, 2, 3] * 20,
        is_live=[True, False] * 30,
    )
    result = analyze(table, Recipe(without=["tempo", "batch"], ignore=["secret"], max_features=3))
    statistics = dict(result.compute_associations()[["column", "statistic"]].to_numpy())
    assert statistics == {"genre": "eta2", "batch": "eta2", "is_live": "eta2", "tempo": "r", "day": "r"}
    assert analyze(make_panel()).associations.columns == ["continent", "year"]


def test_plain_numeric_table_has_no_associations():
    result = analyze(make_noise(30, 3))
    assert result.compute_associations().empty and not describe_followed_columns(result)
    assert "What the components follow" not in render_report(result, "Plain").decode()


def test_sentence_names_planted_columns_but_no_weak_one():
    table = make_experiment(3000)
    result = analyze(table.assign(weak=table["x1"] + 8 * make_noise(3000, 1, 5)["x1"]), FITTED)
    assert result.compute_associations().query("column == 'weak'")["adjusted_p_value"].min() < 1e-10
    assert describe_followed_columns(result) == result.describe_associations() == SENTENCE
    assert pickle.loads(pickle.dumps(result)).describe_associations() == SENTENCE


@pytest.mark.parametrize("cause", ["extreme row", "trend"])
def test_spurious_link_is_not_confirmed(cause):
    table = make_noise(200, 7).rename(columns={"x7": "other"})
    if cause == "trend":
        table = table.cumsum().assign(other=np.arange(200) / 10)
    else:
        table.iloc[0] = 50
    result = analyze(table, FITTED)
    assert result.compute_associations()["adjusted_p_value"].iloc[0] < 1e-10
    assert not describe_followed_columns(result)
    assert "Not confirmed" in result.describe_associations() and "PC1" in result.describe_associations()


def test_component_can_follow_a_date_and_a_paired_treatment():
    trend = make_noise(200, 5) + np.linspace(0, 4, 200)[:, None]
    assert (
        describe_followed_columns(analyze(trend.assign(day=pd.date_range("2020", periods=200)))) == "PC1 follows day."
    )
    donors, is_after = np.repeat(np.arange(15), 2), np.arange(30) % 2
    paired = 0.3 * make_noise(30, 6) + make_noise(15, 6, 1).to_numpy()[donors] + 3 * is_after[:, None]
    result = analyze(paired.assign(donor=[f"D{donor}" for donor in donors], visit=is_after.astype(str)))
    assert ("PC1", "visit", True) in result.associations.links


def test_samples_are_reported(monkeypatch, tmp_path):
    make_experiment(1200).to_csv(tmp_path / "table.csv", index=False)
    exact = analyze_file(tmp_path / "table.csv")
    assert not describe_association_sampling(exact.associations)
    monkeypatch.setattr(associations, "MAX_TABLE_ROWS", 600)
    monkeypatch.setattr(associations, "MAX_CHECKED_ROWS", 300)
    for stream in (False, True):
        result = analyze_file(tmp_path / "table.csv", stream=stream)
        assert result.describe_associations() == SENTENCE
        assert "600 of the 1,200 rows" in describe_association_sampling(result.associations)
        assert result.compute_associations()["value"][0] == pytest.approx(0.96, abs=0.02)
        assert result.supplementary_scores.empty


def test_figures_are_valid_and_escape_names():
    report = analyze(make_tracks().rename(columns={"tempo": UNSAFE_NAME}), Recipe(without=[UNSAFE_NAME])).associations
    heatmap = plot_associations(report)
    circle = plot_correlation_circle(
        report.analysis.loadings.iloc[:, :2], ["a", "b"], report.get_values("r").iloc[:, :2]
    )
    assert heatmap.data[0].text[0][0] == f"{report.table['value'][0]:.2f}*"
    assert pytest.approx(report.get_values("r").iloc[0, 0]) in [arrow.x for arrow in circle.layout.annotations]
    for figure in (heatmap, circle):
        assert "script>" not in str(go.Figure(figure.to_dict()).to_dict())


def test_tests_reach_command_line_report_and_workbook(tmp_path, capsys):
    make_experiment().to_csv(path := tmp_path / "table.csv", index=False)
    result = analyze_file(path)
    assert main(["fit", str(path)]) == 0 and SENTENCE in capsys.readouterr().out
    assert main(["fit", str(path), "--associations", "--compare-groups", "batch"]) == 0
    assert capsys.readouterr().out.count("Adjusted p") == 2
    assert main(["fit", str(path), "--associations", "--compare-groups", "batch", "--json"]) == 0
    document = json.loads(capsys.readouterr().out)
    assert document["associations"]["table"] == result.compute_associations().to_dict("records")
    assert document["groups"]["pairwise"] == result.compare_groups("batch").pairwise.to_dict("records")

    for with_rows in (True, False):
        page = render_report(result, "Trial", label="batch", with_rows=with_rows).decode().partition("<body>")[2]
        assert SENTENCE in page and "Pseudo-F" in page and ("run 1" in page) == with_rows
    export.save_workbook(result, tmp_path / "book.xlsx")
    sheets = pd.read_excel(tmp_path / "book.xlsx", None)
    assert_allclose(sheets["Associations"]["value"], result.compute_associations()["value"])
    assert SENTENCE in sheets["Notes"]["Note"].tolist() and len(sheets["Group pairs"]) == 3
