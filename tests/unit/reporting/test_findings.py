import numpy as np
import pandas as pd

from pca_core import Recipe, analyze, analyze_stream, read_table
from pca_core.reporting.findings import describe_omitted_rows
from tests.support.tables import (
    has_note,
    make_noise,
    make_tracks,
)


def test_one_component_is_kept_and_reported_when_none_passes():
    result = analyze(make_noise(200, 6), Recipe(keep="parallel"))
    assert (result.kept, result.above_noise) == (1, 0)
    assert has_note(result.notes, "No component passes")
    assert "No clear pattern" in result.findings[0] and "No component beats noise" in result.findings[-4]


def test_findings_mention_log_only_when_applied():
    table = np.exp(make_noise(50, 4))
    assert analyze(table, Recipe(log=["x1", "x3"])).findings[-1] == "Took the log of 2 columns."
    assert "log" not in " ".join(analyze(table).findings)


def test_findings_count_all_omitted_rows_and_columns(tmp_path):
    table = make_tracks(60)
    table.loc[4, "energy"] = np.nan
    lines = pd.concat([table, table.iloc[:, 3:].agg(["mean", "std"]).assign(title=["Mean", "SD"])]).to_csv(index=False)
    (tmp_path / "t.csv").write_text(f"My tracks\n{lines}Source: simulated\n")
    recipe = Recipe(without=["tempo", "speech"], missing="drop")
    expected = "Left out track_id (ID), 2 columns by choice and 2 text columns; 1 row with blanks was dropped; "
    expected += "4 lines of the file were skipped."
    assert analyze(read_table(tmp_path / "t.csv").frame, recipe).findings[-1] == expected
    assert analyze_stream(tmp_path / "t.csv", recipe).findings[-1] == expected
    assert analyze(make_noise(30, 4), Recipe(columns=["x1", "x2"])).findings[-1] == "Left out 2 columns by choice."
    assert analyze(make_noise(30, 4)).findings[-1] == "Nothing was left out or filled."


def test_describe_omitted_rows_lists_row_names():
    table = make_tracks(30)
    table.loc[4, "energy"] = np.nan
    assert describe_omitted_rows(analyze(table, Recipe(exclude=[0, 9], missing="drop"))) == [
        "Excluded: Song 0 (row 1) and Song 9 (row 10).",
        "Dropped for blanks: Song 4 (row 5).",
    ]
    assert describe_omitted_rows(analyze(table)) == []
