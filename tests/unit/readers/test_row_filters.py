import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from pca_core import DataError, Recipe, analyze, analyze_stream
from pca_core.readers import chunks
from tests.support.reading import make_measurements, read_content
from tests.support.tables import has_note, make_factors


def build_subtotals(group_count, group_size):
    values = (make_factors(group_count * group_size, 3) + 50).round(2)
    groups = np.arange(len(values)) // group_size
    totals = values.groupby(groups).sum().round(2)
    table = pd.concat(
        [values.assign(name="item").set_axis(groups), totals.assign(name=totals.index.map("G{} Total".format))]
    )
    return values, table.sort_index(kind="stable")


def append_summary_rows(table, decimals=2, **statistics):
    return pd.concat([table, table.agg(list(statistics.values())).round(decimals).set_axis(list(statistics))])


def test_rows_equal_to_numeric_header_are_kept():
    assert len(read_content("1,2\n2,1\n1,2\n", header_row=1).frame) == 2


def test_subtotals_are_skipped_unless_keep_all_rows():
    values, table = build_subtotals(3000, 4)
    assert_allclose(read_content(table.to_csv(index=False)).frame.iloc[:, :3], values)
    assert len(read_content(table.to_csv(index=False) + "Source: none\n", keep_all_rows=True).frame) == 15_001


def test_total_of_counts_beside_rates_is_skipped():
    table = (make_factors(9, 8) + 50).round(1).set_axis(list("abcdefghi"))
    total = pd.concat([table.iloc[:, :3].sum(), table.iloc[:, 3:].mean() + 0.3]).to_frame("Land insgesamt").T
    assert len(read_content(pd.concat([table, total]).to_csv()).frame) == 9


def test_footer_of_long_file_does_not_affect_values():
    text = make_factors(1000, 3).to_csv(index=False)
    table = read_content(text + "\nSource: simulated, by hand, twice, at least\n")
    pd.testing.assert_frame_equal(table.frame, read_content(text).frame, check_flags=False)
    assert has_note(table.notes, "1 line under the table")


def test_streamed_subtotals_spanning_chunks_are_skipped(tmp_path, monkeypatch):
    monkeypatch.setattr(chunks, "CHUNK_BYTES", 1500)
    monkeypatch.setattr(chunks, "HEAD_BYTES", 500)
    values, table = build_subtotals(6, 100)
    table.to_csv(tmp_path / "t.csv", index=False)
    result = analyze_stream(tmp_path / "t.csv", Recipe(keep=2))
    assert_allclose(result.scores, analyze(values, Recipe(keep=2)).scores, atol=1e-9)
    assert "6 lines of the file were skipped" in result.findings[-1]


@pytest.mark.parametrize(
    "input_table",
    [
        append_summary_rows(make_measurements(), Mean="mean", SD="std"),
        append_summary_rows(make_measurements(), 1, n="count", Average="mean", SEM="sem", Median="median", Max="max"),
        append_summary_rows(append_summary_rows(make_measurements(), Mean="mean"), Total="sum"),
        pd.concat([make_measurements(), make_measurements().describe()]),
        pd.concat(
            [append_summary_rows(make_measurements()[start : start + 6], Mean="mean", SD="std") for start in (0, 6, 12)]
        ),
        pd.concat(
            [
                *(
                    append_summary_rows(make_measurements()[start : start + 9], **{f"{start} Total": "sum"})
                    for start in (0, 9)
                ),
                append_summary_rows(make_measurements(), **{"Grand Total": "sum"})[-1:],
            ]
        ),
        append_summary_rows(make_measurements(), Total="sum").iloc[np.roll(range(19), 1)],
    ],
)
def test_summary_rows_are_skipped(input_table):
    table = read_content(input_table.to_csv())
    pd.testing.assert_frame_equal(table.frame, make_measurements().reset_index(names="Row name"))
    assert has_note(table.notes, "only summed up others")


def test_rows_only_named_like_summaries_are_kept():
    named = make_measurements().rename(
        {"S3": "Mean Girls", "S4": "SD", "S9": "Total Recall", "S16": "Max", "S17": "Total"}
    )
    graded = append_summary_rows(make_measurements(), Average="mean").rename({"S2": "Average", "S7": "Average"})
    for table in (named, graded):
        assert len(read_content(table.to_csv()).frame) == len(table)


def test_notes_cite_original_line_after_summary_removal():
    text = (
        append_summary_rows(make_measurements(), Total="sum")
        .iloc[np.roll(range(19), 1)]
        .assign(x5=[*"1" * 18, "oops"])
        .to_csv()
    )
    assert has_note(read_content(text).notes, "“oops” on line 20")


def test_stacked_second_table_is_rejected():
    with pytest.raises(DataError, match=r"second table .* line 21"):
        read_content(f"{make_measurements().to_csv()}\nSite,pH,depth,,\nx,7.1,20,,\ny,6.5,22,,\n")


@pytest.mark.parametrize("text_row", ["Blank,<0.01,<0.005,<0.1,<1", "Al,absent,excused,absent,", "Name,X1,X2,X3,X4"])
def test_text_row_after_empty_line_is_not_second_table(text_row):
    assert (
        len(
            read_content(
                f"{make_measurements().to_csv()}\n{text_row}\n{make_measurements().to_csv(header=False)}"
            ).frame
        )
        == 37
    )
