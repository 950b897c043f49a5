import pytest

from pca_core import analyze, export
from pca_core.exploration.grouping import find_clusters
from pca_core.reporting.report import render_report
from tests.support.tables import make_tracks
from tests.support.unsafe_text import analyze_unsafe_table


@pytest.fixture(scope="module")
def result():
    return analyze_unsafe_table()


def test_report_names_extreme_rows_and_outliers(tmp_path):
    table = make_tracks()
    table.loc[7, "energy"] += 40 * table["energy"].std()
    result = analyze(table)
    export.save_report(result, tmp_path / "report.html")
    text, order = (tmp_path / "report.html").read_text(encoding="utf-8"), result.scores["PC1"].argsort().to_numpy()
    assert f"Highest on PC1: {table['title'][order[-1]]}, " in text and f"Lowest: {table['title'][order[0]]}, " in text
    assert f"1 row lies far from the rest: {table['title'][7]}." in text


def test_report_without_rows_omits_row_data(result, tmp_path):
    export.save_report(result, tmp_path / "report.html", rows=False)
    text = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert "no row-level data" in text and "Song 1" not in text


def test_report_colors_by_cluster_without_group_test():
    result = analyze(make_tracks())
    text = render_report(result, "Clusters", label=find_clusters(result, 3)).decode().partition("<body>")[2]
    assert '"Cluster 3"' in text and "The colour shows “Cluster”" in text and "separated" not in text
