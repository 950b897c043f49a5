import numpy as np
import openpyxl
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from pca_core import DataError, Recipe, analyze, export
from pca_core.reporting import workbook
from tests.support.tables import make_tracks
from tests.support.unsafe_text import UNSAFE_LABELS, UNSAFE_NAME, analyze_unsafe_table


@pytest.fixture(scope="module")
def result():
    return analyze_unsafe_table()


@pytest.mark.parametrize(("suffix", "read"), [("csv", pd.read_csv), ("parquet", pd.read_parquet)])
def test_save_scores_preserves_row_order_and_writes_status(result, tmp_path, suffix, read):
    export.save_scores(result, tmp_path / f"out.{suffix}", clusters=3, flags=True)
    saved = read(tmp_path / f"out.{suffix}")
    assert list(saved) == [
        "track_id",
        "title",
        "genre",
        "PC1",
        UNSAFE_NAME,
        "PC3",
        "cluster",
        "t2",
        "q",
        "unusual",
        "outlier",
        "status",
    ]
    assert saved["title"].tolist() == make_tracks(90)["title"].tolist()
    assert saved["status"][:5].tolist() == ["used", "used", "dropped", "used", "excluded"]
    assert_allclose(
        saved[["PC1", UNSAFE_NAME, "PC3"]], pd.concat([result.scores, result.supplementary_scores]).reindex(range(90))
    )
    escaped = ["'=1+1", UNSAFE_LABELS[1], "'@SUM(A1)", *UNSAFE_LABELS[3:]]
    assert saved["genre"][:6].tolist() == (escaped if suffix == "csv" else UNSAFE_LABELS)


def test_save_rebuilt_uses_original_units(result, tmp_path):
    export.save_rebuilt(result.with_recipe(Recipe(variance=1)), tmp_path / "out.csv")
    assert_allclose(pd.read_csv(tmp_path / "out.csv")["'=cmd|x"], make_tracks(90)["tempo"])


def test_save_scores_preserves_index_and_renames_conflicting_column(tmp_path):
    export.save_scores(
        analyze(make_tracks(20).set_index("title").rename(columns={"genre": "PC1"}), Recipe(keep=1)),
        tmp_path / "out.csv",
    )
    assert list(pd.read_csv(tmp_path / "out.csv")) == ["title", "track_id", "PC1 (2)", "PC1"]


def test_save_workbook_writes_all_sheets_without_formulas(result, tmp_path):
    export.save_workbook(result, tmp_path / "out.xlsx")
    saved_workbook = openpyxl.load_workbook(tmp_path / "out.xlsx")
    assert saved_workbook.sheetnames[:6] == ["Summary", "Loadings", "Weights", "Scores", "Notes", "Settings"]
    assert saved_workbook.sheetnames[6:] == ["Associations", "Group test", "Group pairs"]
    cells = [cell for sheet in saved_workbook for row in sheet for cell in row]
    assert not any(cell.data_type == "f" or cell.hyperlink for cell in cells)
    assert {*UNSAFE_LABELS, "=cmd|x", "row 5", "1 row is excluded from the fit."} <= {cell.value for cell in cells}
    sheets = pd.read_excel(tmp_path / "out.xlsx", sheet_name=None)
    assert_allclose(sheets["Scores"].query("status == 'used'")["PC1"], result.scores["PC1"])
    assert_allclose(sheets["Loadings"].iloc[:, 1:], result.loadings)


def test_save_workbook_rejects_excess_rows_and_preserves_existing_file(result, tmp_path, monkeypatch):
    monkeypatch.setattr(workbook, "MAX_SHEET_ROWS", 90)
    (tmp_path / "out.xlsx").write_text("old")
    with pytest.raises(DataError, match=r"89 rows.*CSV"):
        export.save_workbook(result, tmp_path / "out.xlsx")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


@pytest.mark.parametrize(("suffix", "read"), [("csv", pd.read_csv), ("parquet", pd.read_parquet)])
def test_save_scores_supports_all_label_dtypes(tmp_path, suffix, read):
    table = make_tracks(12).set_axis(pd.period_range("2024-01", periods=12, freq="M"))
    table = table.assign(band=pd.cut(np.arange(12), [-1, 5, 11]), took=pd.to_timedelta(np.arange(12), "D"), z=1j)
    export.save_scores(analyze(table), tmp_path / f"out.{suffix}")
    last_row = read(tmp_path / f"out.{suffix}").iloc[-1]
    assert (last_row["index"], last_row["band"], pd.Timedelta(last_row["took"]).days) == ("2024-12", "(5, 11]", 11)


def test_save_workbook_supports_multiindex_columns(tmp_path):
    table = make_tracks(12).iloc[:, 3:7].set_axis(pd.MultiIndex.from_product([["x", "y"], [1, 2]]), axis=1)
    export.save_workbook(result := analyze(table), tmp_path / "out.xlsx")
    assert_allclose(pd.read_excel(tmp_path / "out.xlsx", "Loadings", index_col=0), result.loadings)
