import pickle

import dask.dataframe as dd
import numpy as np
import pandas as pd
import polars as pl
import pytest
from numpy.testing import assert_allclose
from pandas.testing import assert_frame_equal

from pca_core import DataError, Recipe, analyze, analyze_file, analyze_stream, apply_model, export, limits, reopen
from pca_core.analysis import Analysis
from pca_core.recipe import Stage
from tests.support.tables import compute_svd_pca, has_note, make_factors, make_tracks


@pytest.fixture
def csv_path(tmp_path):
    make_tracks().to_csv(tmp_path / "tracks.csv", index=False)
    return tmp_path / "tracks.csv"


def test_analyze_accepts_polars_frame_and_array():
    table = make_tracks()
    assert_frame_equal(analyze(pl.from_pandas(table)).scores, analyze(table).scores)
    result = analyze(values := table.iloc[:, 3:].to_numpy(), Recipe(keep=2))
    assert_allclose(result.scores, compute_svd_pca(values)[2][:, :2], atol=1e-10)
    assert_allclose(apply_model(result.model, values[:5]).scores, result.scores[:5])


@pytest.mark.parametrize("data", [np.arange(5), [[1, 2], [3, 4]], "tracks.csv"])
def test_analyze_rejects_other_types_by_name(data):
    with pytest.raises(DataError, match=f"got {type(data).__name__}"):
        analyze(data)


@pytest.mark.parametrize("shape", [(80, 6), (20, 90), (700, 520)])
def test_analysis_survives_pickling(shape):
    table = make_factors(*shape)
    table.iloc[3, 1] = np.nan
    result = analyze(table, Recipe(keep=3, rotation="varimax", exclude=[1], scaling="none"))
    expected_notes = result.notes
    restored = pickle.loads(pickle.dumps(result))
    last = result.available_count
    assert_frame_equal(restored.project([1, last]), result.project([1, last]))
    assert [(note, note.kind) for note in restored.notes] == [(note, note.kind) for note in expected_notes]
    assert_frame_equal(restored.with_recipe(Recipe()).scores, analyze(table).scores, atol=1e-8)


def test_streamed_analysis_survives_pickling(csv_path):
    result = analyze_stream(csv_path)
    assert_frame_equal(pickle.loads(pickle.dumps(result)).scores, result.scores)


def test_frame_stream_and_dask_give_one_result_class_with_equal_rows(csv_path):
    recipe, table = Recipe(keep=2), pd.read_csv(csv_path)
    expected = analyze(table, recipe)
    for result in (analyze_stream(csv_path, recipe), analyze(dd.from_pandas(table, npartitions=3), recipe)):
        assert type(result) is type(expected) is Analysis
        assert_allclose(result.project([1, 5]), expected.project([1, 5]), atol=1e-9)
        assert_allclose(result.rebuilt(), expected.rebuilt(), atol=1e-9)
        assert_allclose(result.outliers()[["t2", "q"]], expected.outliers()[["t2", "q"]], atol=1e-9)
        assert_allclose(result.with_recipe(Recipe(keep=2, without=["tempo"])).loadings.shape, (5, 2))


@pytest.mark.parametrize(
    ("operation", "run"),
    [
        ("The workbook", lambda result, path: export.save_workbook(result, path / "w.xlsx")),
        ("Finding clusters", lambda result, path: export.save_scores(result, path / "s.csv", clusters=2)),
        ("Choosing rows to exclude", lambda result, _: result.with_recipe(Recipe(exclude=[0]))),
        ("Reopening", lambda result, _: reopen(result.model, result.source)),
    ],
)
def test_stream_rejects_operation_by_name(csv_path, operation, run):
    with pytest.raises(DataError, match=f"{operation}.* needs all rows in memory"):
        run(analyze_stream(csv_path), csv_path.parent)
    assert list(csv_path.parent.iterdir()) == [csv_path]


def test_report_of_applied_model_is_rejected(tmp_path):
    with pytest.raises(DataError, match="needs the analysis that the model was fitted in"):
        export.save_report(apply_model(analyze(make_tracks()).model, make_tracks()), tmp_path / "r.html")


def test_analyze_file_carries_reading_notes_and_options_to_every_output(tmp_path):
    (path := tmp_path / "titled.csv").write_text("Survey of 2020\n" + make_tracks().to_csv(index=False, sep=";"))
    result = analyze_file(path, separator="semicolon")
    export.save_report(result, tmp_path / "r.html")
    export.save_workbook(result, tmp_path / "w.xlsx")
    assert has_note(result.notes, "Survey of 2020") and result.model.reading == {"separator": ";"}
    assert "Survey of 2020" in (tmp_path / "r.html").read_text(encoding="utf-8")
    assert has_note(pd.read_excel(tmp_path / "w.xlsx", "Notes")["Note"], "Survey of 2020")


def test_analyze_file_streams_past_the_limits(csv_path, monkeypatch):
    expected = analyze_file(csv_path)
    monkeypatch.setattr(limits, "MAX_ROWS", 100)
    result = analyze_file(csv_path)
    assert expected.source.is_in_memory and not result.source.is_in_memory
    assert_allclose(result.scores, expected.scores, atol=1e-9)


@pytest.mark.parametrize(
    ("changes", "changed_stages"),
    [
        ({"log": ["x1"]}, "FIT RETENTION ORIENTATION"),
        ({"keep": 2}, "RETENTION"),
        ({"variance": 0.5}, ""),
        ({"flip": [1]}, "ORIENTATION"),
        ({"rotation": "varimax"}, "ORIENTATION"),
    ],
)
def test_cache_key_changes_only_with_its_stage(changes, changed_stages):
    before = analyze(make_factors(50, 5) + 100, Recipe(keep=3))
    after = before.with_recipe(Recipe(**{"keep": 3, **changes}))
    stages = (Stage.FIT, Stage.RETENTION, Stage.ORIENTATION)
    changed = [stage.name for stage in stages if before.get_cache_key(stage) != after.get_cache_key(stage)]
    assert changed == changed_stages.split()


def test_schema_gives_each_column_one_type_role_and_reason():
    schema = analyze(make_tracks().assign(constant=1), Recipe(without=["tempo"], exclude=[0])).schema
    assert [schema[name] for name in ("track_id", "genre", "tempo", "constant")] == [
        ("number", "ID", "ID"),
        ("text", "label", None),
        ("number", "measurement", None),
        ("number", "measurement", "constant"),
    ]
