import numpy as np
import pytest

from pca_core import analyze, export
from tests.support.tables import make_tracks
from tests.support.unsafe_text import UNSAFE_LABELS, UNSAFE_NAME, analyze_unsafe_table


@pytest.fixture(scope="module")
def result():
    return analyze_unsafe_table()


def test_report_renders_offline_and_escapes_user_text(result, tmp_path, browser):
    export.save_report(result, tmp_path / "report.html", title="<img src=x>")
    page, requests, errors = browser.new_page(offline=True), [], []
    page.on("request", lambda request: requests.append(request.url))
    page.on("dialog", lambda dialog: errors.append(dialog.dismiss()))
    page.on("pageerror", lambda error: errors.append(error))
    page.goto((tmp_path / "report.html").as_uri())
    page.wait_for_selector("#scatter .scatterlayer .point")
    assert page.get_by_role("table", name="loadings").is_visible()
    row_count, center_count = 88, len(UNSAFE_LABELS)
    assert page.locator("#scatter .scatterlayer .point").count() == row_count + center_count
    assert set(page.locator("#scatter .legendtext").all_text_contents()) == set(UNSAFE_LABELS)
    text = page.inner_text("body")
    for part in ("<img src=x>", UNSAFE_NAME, "contains row-level data", "1 row is excluded", "Methods", "Verdict"):
        assert part in text
    page.hover("#scree_plot")
    with page.expect_download() as download:
        page.click('#scree_plot [data-title="Save as SVG"]')
    assert download.value.suggested_filename == "scree_plot.svg"
    assert [url for url in requests if not url.startswith(("file:", "data:", "blob:"))] == errors == []
    page.close()


def test_report_point_labels_do_not_overlap(tmp_path, browser):
    export.save_report(analyze(make_tracks().head(40)), tmp_path / "report.html")
    page = browser.new_page()
    page.goto((tmp_path / "report.html").as_uri())
    page.wait_for_selector("#scatter .annotation-text")
    bounding_box_script = (
        "nodes => nodes.map(node => ['left', 'top', 'right', 'bottom'].map(side => node.getBoundingClientRect()[side]))"
    )
    label_boxes, point_boxes = (
        np.array(page.locator(selector).evaluate_all(bounding_box_script))
        for selector in ("#scatter .annotation-text", "#scatter .scatterlayer .point")
    )
    page.close()
    boxes = np.vstack([label_boxes, point_boxes])
    overlap = np.minimum(label_boxes[:, None, 2:], boxes[:, 2:]) - np.maximum(label_boxes[:, None, :2], boxes[:, :2])
    # Each label overlaps only itself, with a tolerance of 2 pixels for padding.
    assert len(label_boxes) >= 15 and (overlap.min(axis=2) > 2).sum() == len(label_boxes)
