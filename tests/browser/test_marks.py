"""Shapes, sizes, group colors, the Ranking view and the scree plot's labels."""

from itertools import combinations

import numpy as np
import pandas as pd
import pytest

from pca_core import Recipe, analyze
from tests.support.tables import make_factors, make_noise, make_tracks

COLORS_SCRIPT = "plot => Object.fromEntries(plot._fullData.map(trace => [trace.name, trace.marker.color]))"
TEXT_BOXES_SCRIPT = """plot => [...plot.querySelectorAll('.main-svg text')].filter(text => text.textContent)
    .map(text => [text.textContent, text.getBoundingClientRect().toJSON()])"""


@pytest.mark.parametrize("row_count", [120, 3600], ids=["svg", "webgl"])
def test_shaped_and_sized_points_can_be_hovered_clicked_and_lassoed(open_tab, save_csv, row_count):
    table = make_factors(row_count, 5)
    table = table.assign(group=list("abc") * (row_count // 3), side=["<b>left</b>", "%{x}"] * (row_count // 2))
    scores = analyze(table, Recipe(keep=2)).scores.to_numpy()
    tab = open_tab(height=1100)
    tab.load_table(save_csv(table))
    tab.open_page("Scores")
    tab.click("Options")
    tab.choose_options("Shape by", "side")
    tab.choose_options("Size by", "x3")
    tab.page.keyboard.press("Escape")
    legend = tab.get_plot("scores").locator(".legendtext").all_text_contents()
    assert legend[:7] == [*"abc", "side", "%{x}", "<b>left</b>", "x3"] and len(legend) == 10

    row = scores[:, 0].argmax()
    tab.page.mouse.move(*tab.to_pixel("scores", *scores[row]), steps=3)
    hover_text = tab.get_plot("scores").locator(".hovertext").text_content()
    assert f"side: {table['side'][row]}" in hover_text and f"x3: {table['x3'][row]:.4g}" in hover_text
    tab.click_point("scores", *scores[row])
    tab.wait_for_text(f"Row {row + 1:,}")
    tab.click("Clear")
    tab.draw_lasso("scores", [(0, 0), (2, 0), (2, 2), (0, 2)])
    tab.wait_for_text("rows selected")
    selected_count = int(tab.page.get_by_text("rows selected").inner_text().split()[0])
    assert selected_count == pytest.approx(((scores > 0) & (scores < 2)).all(axis=1).sum(), rel=0.1)


def test_group_keeps_its_color_in_the_next_file(open_tab, save_csv):
    tab = open_tab()
    tab.load_table(save_csv(make_factors(60, 4).assign(group=list("bcd") * 20), "first.csv"))
    before = tab.get_plot("scatter").evaluate(COLORS_SCRIPT)
    tab.load_table(save_csv(make_factors(60, 4).assign(group=list("aad") * 20), "second.csv"))
    tab.open_page("Scores")
    after = tab.get_plot("scores").evaluate(COLORS_SCRIPT)
    assert after["d"] == before["d"] and after["a"] not in before.values()


def test_ranking_downloads_all_rows_and_views_fit_a_phone(open_tab, save_csv):
    table = make_tracks(1200)
    table.loc[0, "title"] = "=1+1"
    tab = open_tab(width=1366, height=768)
    tab.load_table(save_csv(table))
    tab.open_page("Scores")
    tab.click("Ranking")
    tab.choose_options("Rank on", "PC2")
    tab.click("Lowest first")
    assert "lowest on PC2" in tab.text and "The 1,000 lowest of 1,200 rows" in tab.text
    ranked = pd.read_csv(tab.download("Download all rows").path())
    assert (ranked["Row"] - 1).tolist() == np.argsort(analyze(table).project([2]).to_numpy()[:, 0]).tolist()
    assert "'=1+1" in ranked["Name"].tolist()
    for width in (1366, 390):
        tab.page.set_viewport_size({"width": width, "height": 768})
        tab.wait_until_idle()
        boxes = [view.bounding_box() for view in tab.page.get_by_test_id("stMain").get_by_role("radio").all()]
        assert max(box["x"] + box["width"] for box in boxes) <= width


def test_scree_text_does_not_overlap_when_bars_are_small(open_tab, save_csv):
    tab = open_tab(width=1366, height=768)
    tab.load_table(save_csv(pd.DataFrame(make_noise(300, 30)).add_prefix("x")))
    for key in ("Tab", "Home", "End"):
        tab.press_threshold_keys(key)
        tab.wait_until_idle()
        plot = tab.get_plot("scree_plot")
        assert plot.locator(".bars .point").first.bounding_box()["height"] > 100
        texts = plot.evaluate(TEXT_BOXES_SCRIPT)
        assert sum(text.endswith((" kept", " threshold")) for text, _ in texts) == 2
        for (first_text, first), (second_text, second) in combinations(texts, 2):
            is_apart = any(
                first[high] <= second[low] or second[high] <= first[low]
                for low, high in (("left", "right"), ("top", "bottom"))
            )
            assert is_apart, (first_text, second_text)
