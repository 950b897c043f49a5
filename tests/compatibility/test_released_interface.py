"""The names, flags, output columns, URLs and saved keys documented in 0.2.2. These lists are append-only."""

import inspect
import json
from dataclasses import fields

import pandas as pd
import pytest

import pca_core
from pages.ui.navigation import PAGES
from pca_core import DataError, Recipe, analyze, analyze_stream, apply_model, export, load_model, read_table
from pca_core.cli.main import main
from tests.support.tables import make_tracks

READING_FLAGS = "--sheet --separator --decimal --header-row --encoding --transpose"
OUTPUT_FLAGS = "--stream --scheduler --scores --flags --rebuilt"
FIT_FLAGS = (
    "--columns --without --label --variance --keep --scaling --missing --log --keep-codes --exclude --rotation --flip "
    "--name --reopen --clusters --prepared --workbook --report --no-rows --model --json"
)
READING_KEYWORDS = "sheet separator decimal header_row encoding transpose"
OUTLIER_COLUMNS = ["t2", "q", "unusual", "outlier"]


@pytest.fixture
def table_path(tmp_path):
    table = make_tracks(60)
    table.loc[:5, "energy"], table.loc[9, "tempo"] = -999, None
    table.to_csv(tmp_path / "tracks.csv", index=False)
    return tmp_path / "tracks.csv"


@pytest.mark.parametrize(
    ("owner", "name", "positional", "keywords"),
    [
        (pca_core, "analyze", "frame recipe", ""),
        (pca_core, "analyze_stream", "files recipe", "scheduler progress"),
        (pca_core, "apply_model", "model frame", ""),
        (pca_core, "reopen", "model frame", ""),
        (pca_core, "load_model", "source", ""),
        (pca_core, "read_table", "source", READING_KEYWORDS),
        (export, "save_scores", "result path", "clusters flags"),
        (export, "save_rebuilt", "result path", ""),
        (export, "save_prepared", "result path", ""),
        (export, "save_workbook", "result path", "clusters flags"),
        (export, "save_report", "result path", "title label rows"),
    ],
)
def test_function_parameters_are_unchanged(owner, name, positional, keywords):
    parameters = list(inspect.signature(getattr(owner, name)).parameters)
    assert parameters[: len(positional.split())] == positional.split()
    assert set(keywords.split()) <= set(parameters)


def test_recipe_field_order_and_values_are_unchanged():
    expected = "columns scaling missing keep variance rotation without log keep_codes exclude flip names"
    assert " ".join(field.name for field in fields(Recipe)).startswith(expected)
    values = {
        "scaling": ["standard", "none"],
        "missing": ["mean", "drop", "iterative"],
        "keep": ["variance", "kaiser", "broken-stick", "parallel", 3],
        "rotation": [None, "varimax"],
    }
    for field, options in values.items():
        assert [getattr(Recipe(**{field: value}), field) for value in options] == options
    assert issubclass(DataError, ValueError)


def test_result_attributes_are_unchanged(table_path):
    table = read_table(table_path)
    result = analyze(table.frame, Recipe(keep=2))
    assert isinstance(table.notes, list) and all(isinstance(note, str) for note in result.notes)
    assert result.kept == 2 and result.above_noise >= 1 and result.with_recipe(Recipe(keep=3)).kept == 3
    assert list(result.variance) == ["eigenvalue", "std_dev", "share", "cumulative"]
    assert list(result.weights) == list(result.loadings) == list(result.scores) == ["PC1", "PC2"]
    assert list(result.project([1, 5])) == ["PC1", "PC5"] and list(result.outliers()) == OUTLIER_COLUMNS
    assert result.prepared().shape == result.rebuilt().shape == (60, 6)
    applied, streamed = apply_model(result.model, table.frame), analyze_stream(table_path, Recipe(keep=2))
    assert applied.scores.shape == streamed.scores.shape == (60, 2) and list(applied.outliers()) == OUTLIER_COLUMNS
    assert streamed.variance.shape == (6, 4) and streamed.loadings.shape == (6, 2)


@pytest.mark.parametrize(
    ("command", "flags"),
    [
        ([], f"--port --no-browser {READING_FLAGS}"),
        (["fit"], f"{FIT_FLAGS} {READING_FLAGS} {OUTPUT_FLAGS}"),
        (["apply"], f"{READING_FLAGS} {OUTPUT_FLAGS}"),
    ],
)
def test_command_flags_are_unchanged(command, flags, capsys):
    with pytest.raises(SystemExit):
        main([*command, "--help"])
    assert set(flags.split()) <= set(capsys.readouterr().out.replace(",", " ").split())


def test_output_columns_and_keys_are_unchanged(table_path, tmp_path, capsys):
    flags = f"--keep 2 --exclude 1 --flags --clusters 2 --json --scores {tmp_path}/s.csv --workbook {tmp_path}/w.xlsx"
    assert main(["fit", str(table_path), *flags.split()]) == 0
    keys = {"rows", "columns", "kept", "eigenvalues", "shares", "weights", "loadings", "notes"}
    assert keys <= set(json.loads(capsys.readouterr().out))
    expected = ["track_id", "title", "genre", "PC1", "PC2", "cluster", *OUTLIER_COLUMNS, "status"]
    assert list(pd.read_csv(tmp_path / "s.csv")) == expected
    sheets = ["Summary", "Loadings", "Weights", "Scores", "Notes", "Settings"]
    assert list(pd.read_excel(tmp_path / "w.xlsx", sheet_name=None))[: len(sheets)] == sheets


def test_page_urls_are_unchanged():
    assert {"overview", "data", "variance", "loadings", "scores", "outliers", "export", "learn"} <= set(PAGES)


def test_default_model_has_format_1_keys(table_path, tmp_path):
    analyze(read_table(table_path).frame, Recipe(keep=2)).model.save(path := tmp_path / "model.json")
    document = json.loads(path.read_text(encoding="utf-8"))
    keys = (
        "kind format recipe reading additions table_digest rows kept columns codes log log1p fills imputer centre "
        "remainder std_dev eigenvalues rotation limits weights"
    )
    assert set(document) == set(keys.split()) and (document["kind"], document["format"]) == ("pca-lens model", 1)
    assert list(document["recipe"]) == [field.name for field in fields(Recipe)][:12]
    assert set(document["codes"][0]) == {"value", "columns"}
    assert set(document["imputer"]) == {"centre", "scale", "pattern", "noise"}
    assert set(document["limits"]["q"]) == {"median", "freedom", "tail_freedom"}
    assert load_model(path).kept == 2
