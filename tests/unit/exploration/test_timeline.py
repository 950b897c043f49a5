import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from pca_core import Recipe, analyze
from pca_core.exploration.labels import build_labels
from pca_core.exploration.timeline import build_timeline, build_trajectories, has_timeline
from tests.support.tables import make_factors, make_panel


def trace_scores(result, label=None, highlighted=()):
    labels = label and build_labels(result, label)
    return build_trajectories(result, build_timeline(result), [1, 2], labels, highlighted)


def test_has_timeline_needs_two_times():
    table = make_factors(50, 4)
    assert not has_timeline(analyze(table))
    assert has_timeline(analyze(table, Recipe(difference="absolute")))
    assert has_timeline(analyze(make_panel()))
    assert not has_timeline(analyze(make_panel(), Recipe(where=[("year", "==", 2003)])))


@pytest.mark.parametrize("create_range", [pd.date_range, pd.period_range])
def test_build_trajectories_sorts_by_index(create_range):
    table = (
        make_factors(50, 4).set_axis(create_range("2024-01-01", periods=50, freq="D")).sample(frac=1, random_state=0)
    )
    result = analyze(table)
    (series,) = trace_scores(result).colored
    assert_allclose(series.points, result.project([1, 2]).sort_index())


def test_build_timeline_adds_parts_of_time():
    times, table = pd.date_range("2024-01-13", periods=72, freq="h"), make_factors(72, 4)
    hourly = table.assign(Date=times.strftime("%d/%m/%Y"), Time=times.strftime("%H.%M.%S"))
    assert (build_timeline(analyze(hourly)).times == times).all()
    months = pd.date_range("2010-01-01", periods=72, freq="MS")
    assert (build_timeline(analyze(table.assign(year=months.year, month=months.month))).times == months).all()


def test_build_trajectories_matches_groupby():
    table = make_panel().sample(frac=0.9, random_state=0)
    result = analyze(table)
    scores = result.project([1, 2])
    means = trace_scores(result, "continent")
    assert (means.kind, len(means.colored), len(means.background)) == ("group means", 3, 30)
    for series in means.colored:
        assert_allclose(series.points, scores[table["continent"] == series.name].groupby(table["year"]).mean())
    chosen = trace_scores(result, "continent", ["Country 7", "Unknown"])
    (series,), rows = chosen.colored, table[table["country"] == "Country 7"].sort_values("year")
    assert (series.name, series.times.tolist(), len(chosen.background)) == ("Country 7", rows["year"].tolist(), 29)
    assert_allclose(series.points, scores.loc[rows.index])
    assert trace_scores(result, "year").kind == "mean"
    assert trace_scores(analyze(make_panel(4))).kind == "units"
    assert trace_scores(analyze(table, Recipe(where=[("country", "==", "Country 7")]))).kind == "rows"


def test_build_trajectories_keeps_peak_of_long_series():
    table = make_factors(50_000, 3).set_axis(pd.date_range("2024-01-01", periods=50_000, freq="min"))
    result = analyze(table)
    (series,), scores = trace_scores(result).colored, result.project([1, 2])
    assert series.is_decimated and len(series.times) < 7000
    assert series.times[np.argmax(series.points, axis=0)].tolist() == scores.idxmax().tolist()
