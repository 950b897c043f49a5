import errno
import gzip
import json
import os
from pathlib import Path

import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from pca_core import DataError, Recipe, analyze, analyze_stream, apply_model, export, limits, load_model, read_table
from pca_core.cli.main import main
from pca_core.reporting import datasets
from tests.support.streaming import STREAMED_ROW_COUNT, assert_fits_equal, make_streamed_table, write_partitions
from tests.support.tables import compute_svd_pca, has_note, make_factors

pytestmark = pytest.mark.usefixtures("working_directory", "small_chunks")


@pytest.fixture(scope="module")
def table():
    return make_streamed_table()


WRITERS = {
    "csv": lambda table: table.to_csv("t", index=False),
    "csv in cp1252 with decimal commas": lambda table: table.to_csv(
        "t", index=False, sep=";", decimal=",", encoding="cp1252"
    ),
    "csv in utf-16": lambda table: table.to_csv("t", index=False, sep="\t", encoding="utf-16"),
    "gz": lambda table: Path("t").write_bytes(gzip.compress(table.to_csv(index=False).encode())),
    "zip": lambda table: table.to_csv("t", index=False, compression="zip"),
    "parquet": lambda table: table.to_parquet("t", row_group_size=2500),
}


def test_in_memory_reference_fit_matches_svd(table):
    clean = table.iloc[:, :7].replace(-999, np.nan).dropna(how="all")
    assert_allclose(
        analyze(table, Recipe(missing="mean")).variance["eigenvalue"],
        compute_svd_pca(clean.fillna(clean.mean()))[0],
        rtol=1e-9,
    )


@pytest.mark.parametrize("kind", WRITERS)
def test_analyze_stream_matches_in_memory_fit(table, kind):
    WRITERS[kind](table)
    streamed, in_memory = analyze_stream("t"), analyze(table)
    assert_fits_equal(streamed, in_memory)
    assert streamed.preparation_notes == in_memory.preparation_notes
    assert_allclose(streamed.scores, in_memory.scores, atol=1e-8)


@pytest.mark.parametrize(
    "recipe",
    [Recipe(missing="drop", scaling="none"), Recipe(log=["x2"], columns=["x7", "x2", "x4"], rotation="varimax")],
)
@pytest.mark.parametrize("suffix", ["csv", "parquet"])
def test_glob_accepts_uneven_files_in_any_column_order(table, suffix, recipe):
    assert_fits_equal(analyze_stream(write_partitions(table, suffix), recipe), analyze(table, recipe))


def test_streamed_imputer_uses_same_sample_as_in_memory(table, monkeypatch):
    monkeypatch.setattr("pca_core.fitting.preparation.IMPUTER_CELLS", 1000)
    expected = analyze(table)
    assert expected.components.pipeline.imputation.imputer
    assert_fits_equal(analyze_stream(write_partitions(table, "csv")), expected)
    assert_fits_equal(analyze(dd.from_pandas(table, npartitions=4)), expected)


def test_streamed_title_invalid_cell_footnote_and_total_match_in_memory():
    values = (make_factors(3000, 3) + 50).round(2)
    lines = values.assign(name="a").to_csv(index=False).splitlines()
    total = ",".join(f"{value:.2f}" for value in values.sum()) + ",Total"
    Path("t.csv").write_text(
        "\n".join(["Readings", *lines[:2500], ",oops,,", *lines[2500:], total, "Source: simulated", ""])
    )
    streamed = analyze_stream("t.csv")
    assert_fits_equal(streamed, analyze(values))
    assert set(streamed.notes) >= set(read_table("t.csv").notes)
    assert has_note(streamed.notes, "“oops” on line 2,502") and has_note(
        streamed.notes, "summed up others, starting on line 3,004"
    )


@pytest.mark.parametrize("suffix", ["csv", "parquet"])
def test_streamed_outputs_match_in_memory_outputs(table, suffix, monkeypatch, capsys):
    monkeypatch.setattr("pca_core.sources.stream.MAX_SAMPLE_ROWS", 2500)
    table.to_csv("t.csv", index=False)
    read = getattr(pd, f"read_{suffix}")
    assert (
        main(
            [
                "fit",
                "t.csv",
                "--stream",
                "--scores",
                f"s.{suffix}",
                "--model",
                "m.json",
                "--report",
                "r.html",
                "--flags",
            ]
        )
        == 0
    )
    assert "Pass 1" in (stderr := capsys.readouterr().err) and "rest on a sample" in stderr
    assert "rest on a sample" in Path("r.html").read_text(encoding="utf-8")
    export.save_scores(analyze(table), f"whole.{suffix}", flags=True)
    actual, expected = read(f"s.{suffix}"), read(f"whole.{suffix}")
    flags = ["unusual", "outlier"]
    pd.testing.assert_frame_equal(
        actual.drop(columns=flags), expected.drop(columns=flags), check_dtype=False, atol=1e-7
    )
    assert (actual["unusual"] == expected["unusual"]).mean() > 0.97
    assert main(["apply", "m.json", "t.csv", "--stream", "--scores", f"a.{suffix}"]) == 0
    assert_allclose(
        read(f"a.{suffix}")["PC1"].dropna(), apply_model(load_model("m.json"), table).scores["PC1"], atol=1e-8
    )


@pytest.mark.parametrize("limit", ["MAX_ROWS", "MAX_CELLS", "MAX_BYTES"])
def test_file_over_limit_is_streamed_automatically(table, limit, monkeypatch, capsys):
    table.to_parquet("t.parquet")
    monkeypatch.setattr(limits, limit, 1000)
    assert main(["fit", "t.parquet", "--json"]) == 0
    stdout, stderr = capsys.readouterr()
    assert json.loads(stdout)["rows"] == STREAMED_ROW_COUNT - 1 and "Streaming it instead" in stderr


@pytest.mark.parametrize(
    ("flags", "expected_message"),
    [
        ("--transpose", "Transposing"),
        ("--exclude 3", "exclude"),
        ("--workbook b.xlsx", "--workbook"),
        ("--clusters 3", "--clusters"),
    ],
)
def test_stream_rejects_flags_requiring_all_rows(table, flags, expected_message, capsys):
    table.to_parquet("t")
    assert main(["fit", "t", "--stream", *flags.split()]) == 2
    assert expected_message in capsys.readouterr().err


def test_stream_rejects_excess_columns_and_mismatched_files(table, monkeypatch):
    pattern = write_partitions(table, "csv")
    with monkeypatch.context() as patch, pytest.raises(DataError, match="every pair of columns"):
        patch.setattr(limits, "MAX_SMALLER_SIDE", 5)
        analyze_stream(pattern)
    table.drop(columns="x7").to_csv("part3.csv", index=False)
    with pytest.raises(DataError, match=r"part3\.csv.*“x7”"):
        analyze_stream(pattern)


@pytest.mark.parametrize(
    ("fault", "exit_status", "expected_message"),
    [
        ("bad line", 2, "t.csv: Line 5,002 has 4 fields"),
        ("full disk", 2, "Cannot write out.csv: No space"),
        ("Ctrl-C", 130, "Interrupted"),
    ],
)
def test_failure_during_stream_leaves_no_partial_output(fault, exit_status, expected_message, monkeypatch, capsys):
    lines = make_factors(STREAMED_ROW_COUNT, 3).to_csv(index=False).splitlines()
    analyze(make_factors(50, 3)).model.save("m.json")
    Path("t.csv").write_text("\n".join(lines[:5001] + ["1,2,3,4"] * (fault == "bad line") + lines[5001:]))
    escape_csv_formulas, calls = datasets.escape_csv_formulas, iter(range(99))

    def escape_or_fail(frame):
        if next(calls) == 3 and fault != "bad line":
            raise KeyboardInterrupt if fault == "Ctrl-C" else OSError(errno.ENOSPC, "No space left on device")
        return escape_csv_formulas(frame)

    monkeypatch.setattr(datasets, "escape_csv_formulas", escape_or_fail)
    assert main(["apply", "m.json", "t.csv", "--stream", "--scores", "out.csv"]) == exit_status
    assert expected_message in capsys.readouterr().err
    assert sorted(os.listdir()) == ["m.json", "t.csv"]  # noqa: PTH208


def test_csv_partitions_are_aligned_by_name_and_summary_rows_skipped():
    values = make_factors(200, 4)
    values[:100].assign(name="a").to_csv("part0.csv", index=False)
    values[100:150].assign(name="b").iloc[:, ::-1].to_csv("part1.csv", index=False)
    last_partition = pd.concat([values[150:], values[150:].agg(["mean", "std"])])
    last_partition.assign(name=["c"] * 50 + ["Mean", "SD"]).to_csv("part2.csv", index=False)
    assert_fits_equal(analyze_stream("part*.csv"), analyze(values))


def test_unlabeled_total_is_kept_with_note():
    values = make_factors(3000, 3).round(2)
    pd.concat([values, values.agg(["sum"])]).to_csv("t.csv", index=False)
    assert has_note(analyze_stream("t.csv").notes, "Line 3,002 is the sum")


def test_streamed_apply_reports_imputed_cells(capsys):
    values = make_factors(3000, 4)
    analyze(values).model.save("model.json")
    values.iloc[::500, 1:3] = np.nan
    values.to_csv("new.csv", index=False)
    assert main(["apply", "model.json", "new.csv", "--stream", "--scores", "out.csv"]) == 0
    assert "12 blank cells in 6 rows" in capsys.readouterr().err
