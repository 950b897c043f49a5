"""The offer of the robust fit, the way back, and the cross-validation rule."""

import pytest

from tests.support.tables import make_factors


def test_robust_fit_is_offered_only_for_distorted_table_and_can_be_left(open_tab, save_csv):
    table, tab = make_factors(200, 6), open_tab("outliers", width=1366, height=768)
    tab.upload(save_csv(table, "clean.csv"))
    tab.wait_for_text("No row is an outlier")
    assert "Use robust fit" not in tab.text and "Use classical fit" not in tab.text
    table[:10] += 100
    tab.upload(save_csv(table))
    tab.wait_for_text("Far rows bend the components")
    tab.click("Use robust fit")
    tab.wait_for_text("Robust fit: 10 outliers are scored")
    assert "10 rows are outliers" in tab.text and "Use robust fit" not in tab.text
    tab.open_page("Overview")
    tab.wait_for_text("in 6 columns and 190 rows")
    assert sum(tab.get_trace_sizes("scatter").values()) == 200
    tab.click("Use classical fit")
    tab.wait_for_text("in 6 columns and 200 rows")


@pytest.mark.parametrize(("width", "line_count"), [(1366, 1), (390, 3)])
def test_cross_validation_card_and_curve(open_tab, save_csv, width, line_count):
    tab = open_tab("variance", width=1366, height=768)
    tab.upload(save_csv(make_factors(400, 12)))
    tab.wait_for_text("3 components rise")
    tab.page.locator(".st-key-rule-cross-validation button").click()
    tab.wait_for_text("You keep 3.")
    tab.click("Cross-validation")
    tab.wait_for_text("3 components remove")
    assert tab.get_trace_sizes("cross_validation") == {"Error": 12, "Chosen": 1}
    tab.page.set_viewport_size({"width": width, "height": 768})
    tab.wait_until_idle()
    boxes = [card.bounding_box() for card in tab.page.locator(".st-key-rules .stColumn").all()]
    assert len(boxes) == 6 and len({round(box["y"]) for box in boxes}) == line_count
    assert max(box["x"] + box["width"] for box in boxes) <= width
