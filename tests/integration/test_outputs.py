"""The contents of output files, and rollback when a write fails."""

import errno
import json
from pathlib import Path

import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from pca_core import Recipe, analyze, analyze_stream, apply_model, export
from pca_core.cli.main import main
from tests.support.tables import make_factors, make_tracks

pytestmark = pytest.mark.usefixtures("working_directory")


def run_command(arguments):
    return main(arguments.split())


def test_apply_uses_decimal_mark_of_model():
    (make_factors(40, 3).abs() + 1).to_csv("t.csv", index=False, sep="\t", decimal=",", float_format="%.3f")
    assert run_command("fit t.csv --decimal comma --model m.json --scores fitted.csv") == 0
    assert run_command("apply m.json t.csv --scores applied.csv") == 0
    assert_allclose(pd.read_csv("applied.csv"), pd.read_csv("fitted.csv"))


def test_apply_uses_sheet_of_model_unless_overridden(capsys):
    with pd.ExcelWriter("t.xlsx") as writer:
        make_factors(90, 3, seed=1).to_excel(writer, sheet_name="raw", index=False)
        make_factors(40, 3).to_excel(writer, sheet_name="clean", index=False)
    make_factors(7, 3).to_excel("single.xlsx", index=False)
    run_command("fit t.xlsx --sheet clean --model m.json")
    for arguments, row_count in (("t.xlsx", 40), ("t.xlsx --sheet raw", 90), ("single.xlsx", 7)):
        assert run_command(f"apply m.json {arguments} --scores out.csv") == 0
        assert len(pd.read_csv("out.csv")) == row_count
    assert run_command("apply m.json single.xlsx --sheet clean --scores out.csv") == 2


def test_apply_no_transpose_overrides_model():
    table = make_factors(12, 30).set_axis([f"s{number}" for number in range(12)])
    table.T.to_csv("turned.csv")
    table.to_csv("plain.csv")
    run_command("fit turned.csv --transpose --model m.json")
    assert run_command("apply m.json turned.csv --scores first.csv") == 0
    assert run_command("apply m.json plain.csv --no-transpose --scores second.csv") == 0
    pd.testing.assert_frame_equal(pd.read_csv("first.csv"), pd.read_csv("second.csv"))


@pytest.mark.parametrize("flags", ["", "--stream"])
def test_report_without_rows_quotes_no_cell(flags):
    table = make_tracks(60).astype({"energy": object})
    table.loc[3, "energy"], table.loc[5, "genre"] = "secret cell", "rock"
    Path("t.csv").write_text(f"secret title\n{table.to_csv(index=False)}Note: secret footnote\n")
    excluded = "" if flags else "--exclude 8"
    run_command(f"fit t.csv {flags} {excluded} --report with.html")
    run_command(f"fit t.csv {flags} {excluded} --report without.html --no-rows")
    with_rows, without_rows = (
        Path(name).read_text("utf-8").partition("<body>")[2] for name in ("with.html", "without.html")
    )
    assert with_rows.count("secret") == 3 and ("Excluded: Song 7 (row 8)" in with_rows) == bool(excluded)
    assert not any(text in without_rows for text in ("secret", "Song", "Rock", "rock"))
    assert "2 lines of the file were skipped" in without_rows


def test_all_outputs_include_rotated_shares(capsys):
    make_tracks().to_csv("t.csv", index=False)
    shares = (analyze(make_tracks(), Recipe(keep=3, rotation="varimax")).loadings ** 2).mean()
    run_command("fit t.csv --keep 3 --rotation varimax --report r.html --workbook w.xlsx")
    assert f"{shares['RC3']:.2%}" in capsys.readouterr().out.partition("RC3")[2]
    assert f"<td>RC3</td><td>{shares['RC3']:.1%}</td>" in Path("r.html").read_text("utf-8")
    assert_allclose(pd.read_excel("w.xlsx", "Rotated")["Share of variance"], shares)
    run_command("fit t.csv --keep 3 --rotation varimax --json")
    assert_allclose(json.loads(capsys.readouterr().out)["rotated_shares"], shares)


@pytest.mark.parametrize("suffix", ["csv", "parquet"])
def test_row_names_are_preserved_by_apply_model_and_dask(suffix):
    table = make_tracks(40).set_index("title").sort_index()
    from_dask = analyze(dd.from_pandas(table, npartitions=3))
    assert from_dask.scores.index.tolist() == table.index.tolist()
    for result in (apply_model(analyze(table).model, table), from_dask):
        export.save_scores(result, f"out.{suffix}")
        assert getattr(pd, f"read_{suffix}")(f"out.{suffix}")["title"].tolist() == table.index.tolist()


@pytest.mark.parametrize("analyze_file", [lambda path: analyze(pd.read_csv(path)), analyze_stream])
def test_integer_labels_are_written_as_integers(analyze_file):
    labels = pd.array([598, None] * 20, "Int64")
    make_factors(40, 3).assign(label=labels, track_id=np.arange(40) * 7).to_csv("t.csv", index=False)
    export.save_scores(analyze_file("t.csv"), "out.csv")
    export.save_scores(analyze_file("t.csv"), "out.parquet")
    assert Path("out.csv").read_text().splitlines()[1].startswith("598,0,")
    assert pd.read_parquet("out.parquet", dtype_backend="numpy_nullable").dtypes[:2].tolist() == ["Int64"] * 2


def test_read_only_output_is_not_replaced(capsys):
    make_tracks().to_csv("t.csv", index=False)
    Path("out.csv").write_text("old")
    Path("out.csv").chmod(0o444)
    assert run_command("fit t.csv --scores out.csv") == 2
    assert "read-only" in capsys.readouterr().err and Path("out.csv").read_text() == "old"


@pytest.mark.parametrize("failing_name", ["scores.csv", "rebuilt.csv", "model.json"])
def test_failed_output_rolls_back_all_outputs(failing_name, monkeypatch, capsys):
    make_tracks().to_csv("t.csv", index=False)
    Path("scores.csv").write_text("old")
    Path("model.json").write_text("old")
    original_replace, failures = Path.replace, iter([True])

    def replace_or_fail_once(source, target):
        if Path(target).name == failing_name and next(failures, False):
            raise OSError(errno.EBUSY, "Device or resource busy")
        return original_replace(source, target)

    monkeypatch.setattr(Path, "replace", replace_or_fail_once)
    assert run_command("fit t.csv --scores scores.csv --rebuilt rebuilt.csv --model model.json") == 2
    assert f"Cannot write {failing_name}" in capsys.readouterr().err
    contents = {path.name: path.read_text() for path in Path().iterdir() if path.name != "t.csv"}
    assert contents == {"scores.csv": "old", "model.json": "old"}
