import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from pca_core import DataError, Recipe, analyze, apply_model, load_model, reopen
from tests.support.tables import has_note, make_factors, make_noise, make_tracks


def make_incomplete_table(row_count=120, seed=0):
    table = make_tracks(row_count, seed).assign(
        plays=np.exp(make_noise(row_count, 1, seed)["x1"] + 3), skips=np.arange(row_count) % 9 * 1.5
    )
    table.loc[[3, 9], "energy"], table.loc[[4, 20, 21], "tempo"], table.loc[7, "plays"] = np.nan, -999, np.nan
    return table


def save_and_load_model(result, output_directory):
    result.model.save(output_directory / "model.json")
    return load_model(output_directory / "model.json")


RECIPES = [
    Recipe(),
    Recipe(log=["plays", "skips"], rotation="varimax", keep=3, flip=[2], names={1: "Drive"}),
    Recipe(missing="iterative", scaling="none", log=["plays"]),
    Recipe(missing="drop", variance=1, columns=["tempo", "energy", "speech"]),
]


@pytest.mark.parametrize("recipe", RECIPES)
def test_saved_model_reproduces_fitted_scores(recipe, tmp_path):
    result = analyze(make_incomplete_table(), recipe)
    applied = apply_model(save_and_load_model(result, tmp_path), make_incomplete_table().iloc[:, ::-1])
    pd.testing.assert_frame_equal(applied.scores, result.scores, rtol=0, atol=1e-10)
    pd.testing.assert_frame_equal(applied.loadings, result.loadings)
    assert applied.above_noise == result.above_noise
    assert "Song" not in (tmp_path / "model.json").read_text()


@pytest.mark.parametrize("shape", [(40, 3), (12, 300)])
def test_saved_weights_round_trip_exactly(shape, tmp_path):
    result = analyze(make_factors(*shape) * np.logspace(-9, 9, shape[1]), Recipe(scaling="none", keep=1))
    assert np.array_equal(save_and_load_model(result, tmp_path).components.vectors, result.model.components.vectors)


def test_apply_model_uses_stored_centers_scales_fills_and_sentinels():
    training_rows, new_rows = make_factors(200, 4) + 20, make_factors(3, 4, seed=5) * 3 + 25
    training_rows.iloc[0, 0] = -999
    result = analyze(training_rows, Recipe(missing="mean"))
    training_rows = training_rows.replace(-999, np.nan).pipe(lambda table: table.fillna(table.mean()))
    expected = (
        (new_rows.assign(x2=training_rows["x2"].mean(), x3=training_rows["x3"].mean()) - training_rows.mean())
        / training_rows.std()
        @ result.weights
    )
    applied = apply_model(result.model, new_rows.assign(x2=-999, x3=None))
    assert_allclose(applied.scores, expected)
    assert_allclose(apply_model(result.model, new_rows.assign(x2=np.nan, x3=np.nan).iloc[:1]).scores, expected[:1])
    assert has_note(applied.notes, "6 blank cells")


@pytest.mark.parametrize(
    ("modify_table", "message_pattern"),
    [
        (lambda table: table.drop(columns="valence"), "lacks 1 column.*“valence”"),
        (lambda table: table.assign(valence="high"), "numbers in “valence”"),
        (lambda table: table.assign(plays=-1), "Row 1 has -1 in “plays”, whose log cannot be taken"),
    ],
)
def test_apply_model_rejects_incompatible_table(modify_table, message_pattern):
    with pytest.raises(DataError, match=message_pattern):
        apply_model(analyze(make_incomplete_table(), RECIPES[1]).model, modify_table(make_incomplete_table()))


def test_reopen_restores_names_and_exclusions_only_for_original_table(tmp_path):
    result = analyze(make_incomplete_table(), Recipe(exclude=[0, 5], names={2: "Mood"}, flip=[1]))
    model = save_and_load_model(result, tmp_path)
    reopened = reopen(model, make_incomplete_table())
    assert reopened.recipe == result.recipe
    pd.testing.assert_frame_equal(reopened.scores, result.scores)
    assert reopen(model, make_incomplete_table().assign(extra=make_noise(120, 1, 8)["x1"])).columns == result.columns
    with pytest.raises(DataError, match="not the table"):
        reopen(model, make_incomplete_table(seed=1))
    assert len(apply_model(model, make_incomplete_table(seed=1)).scores) == 120


def test_reopen_keeps_column_that_current_rules_omit():
    table = make_factors(40, 3).assign(**{"Row name": 1962 + np.arange(40) / 4})
    result = analyze(table, Recipe(columns=list(table), log=["Row name"]))
    model = replace(result.model, components=replace(result.components, recipe=Recipe(log=["Row name"])))
    pd.testing.assert_frame_equal(reopen(model, table).scores, result.scores)


def test_apply_model_imputes_conditional_mean(tmp_path):
    table = make_factors(400, 12)
    model, new_rows = save_and_load_model(analyze(table), tmp_path), table[:200].mask(make_noise(200, 12, 3) > 0.6)
    imputer = model.components.pipeline.imputation.imputer
    covariance = imputer.pattern @ imputer.pattern.T + imputer.noise * np.eye(12)
    expected = ((new_rows - imputer.center) / imputer.scale).to_numpy(copy=True)
    for row in expected:
        is_missing = np.isnan(row)
        row[is_missing] = covariance[is_missing][:, ~is_missing] @ np.linalg.solve(
            covariance[~is_missing][:, ~is_missing], row[~is_missing]
        )
    assert_allclose(apply_model(model, new_rows).prepared(), expected * imputer.scale + imputer.center)


def test_reopen_uses_stored_imputer_and_sentinels(tmp_path):
    table = make_noise(80, 4).mask(make_noise(80, 4, 1) > 1)
    table.iloc[:3, 0], table.iloc[3:6, 1] = -999, 7
    analyze(table).model.save(tmp_path / "model.json")
    document = json.loads((tmp_path / "model.json").read_text())
    # Simulate another release's model: -999 is valid, 7 is a sentinel, and the imputer has one component.
    document["codes"] = [{"value": 7, "columns": [1]}]
    document["imputer"] = {"centre": [0] * 4, "scale": [1000, 1, 1, 1], "pattern": [[0.5]] * 4, "noise": 0.7}
    model = load_model(json.dumps(document).encode())
    prepared = reopen(model, table).prepared()
    pd.testing.assert_frame_equal(prepared, apply_model(model, table).prepared())
    assert prepared["x1"].min() == -999 and prepared["x2"].max() < 7
