"""Excluded and filtered rows on the fitted axes."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go
import pytest
from numpy.testing import assert_allclose

from pca_core import Recipe, analyze, apply_model
from pca_core.exploration import maps
from pca_core.exploration.labels import build_labels
from pca_core.plotting.row_figures import plot_scatter
from pca_core.reporting.datasets import ExportOptions, build_dataset
from pca_core.reporting.supplementary import describe_supplementary_points
from tests.support.paths import FIXTURE_DIRECTORY
from tests.support.tables import assert_equal_up_to_sign, make_factors, make_tracks


def test_supplementary_scores_match_factominer():
    table = pd.read_csv(FIXTURE_DIRECTORY / "oracles/associations_table.csv").iloc[:, :6]
    expected = pd.read_csv(FIXTURE_DIRECTORY / "oracles/supplementary_expected.csv")
    assert_equal_up_to_sign(analyze(table, Recipe(exclude=range(5), keep=3)).supplementary_scores, expected, 1e-9)


@pytest.mark.parametrize("options", [{}, {"max_features": 4}, {"rotation": "varimax", "flip": [1]}])
def test_unusable_rows_get_nan_and_others_the_models_scores(options):
    table = np.exp(make_factors(80, 5) / 4).rename(index="R{}".format)
    table.iloc[1, 0], table.iloc[2], table.iloc[3, 1] = -2.5, np.nan, np.nan
    result = analyze(table, Recipe(exclude=range(4), log=["*"], keep=2, **options))
    scores = result.supplementary_scores
    assert scores["R1":"R2"].isna().all(axis=None)
    pd.testing.assert_frame_equal(scores.dropna(), apply_model(result.model, table.iloc[[0, 3]]).scores)
    caption = describe_supplementary_points(maps.ScoreMap(result, [1, 2]).supplementary)
    assert "2 such rows could not be scored" in caption


def test_export_has_scores_beside_status():
    table = make_tracks(60)
    result = analyze(table, Recipe(exclude=[0, 1], where=[("genre", "!=", "Rock")], keep=2))
    exported = build_dataset(result, ExportOptions(flags=True))
    assert set(exported["status"]) == {"used", "excluded", "filtered"}
    assert_allclose(exported[["PC1", "PC2"]], apply_model(result.model, table).scores)
    assert exported["t2"].notna().equals(exported["status"] == "used")


def test_map_samples_filtered_rows_and_draws_centroids(monkeypatch):
    monkeypatch.setattr(maps, "MAX_SUPPLEMENTARY_POINTS", 10)
    table = make_tracks()
    result = analyze(table, Recipe(exclude=[7], where=[("genre", "!=", "Rock")]))
    score_map = maps.ScoreMap(result, [1, 6], labels := build_labels(result, "genre"))
    *_, hollow, centroids = go.Figure(plot_scatter(score_map, centroids=True, supplementary=True).to_dict()).data
    assert len(hollow.hovertext) == 11 and "<b>Song 7 (row 8)</b><br>Excluded" in hollow.hovertext
    assert "a sample of 11 of" in describe_supplementary_points(score_map.supplementary)
    expected = result.project([1, 6]).groupby(table["genre"]).mean().loc[labels.names]
    assert centroids.name == "Centres"
    assert_allclose(list(score_map.centroids.values()), expected)
