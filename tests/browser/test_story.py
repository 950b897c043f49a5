import numpy as np
from playwright.sync_api import expect

from pca_core import analyze
from tests.support.tables import make_correlated_blocks, make_factors

MARKUP = "<b>*x*</b> $a$ %{y}"


def make_skewed_table():
    table = np.exp(1.5 * make_correlated_blocks(150, [3, 2])).rename(columns={"x1": MARKUP})
    return table.assign(name=[f"<i>Land {number}" for number in range(150)])


def test_card_names_similar_rows_and_markup_stays_literal(open_tab, save_csv):
    tab, result = open_tab(), analyze(table := make_skewed_table())
    tab.load_table(save_csv(table))
    row = int(result.scores["PC1"].argmax())
    tab.wait_for_text("far out on the map")
    assert f"<i>Land {row}" in tab.text and f"<i>Land {row}" in tab.get_plot("scatter").text_content()
    tab.click_point("scatter", *result.project([1, 2]).iloc[row])
    tab.wait_for_text("Most like it")
    card = tab.page.locator(".st-key-story").inner_text()
    assert "; ".join(result.find_neighbors(row)["name"]) in card and MARKUP in card
    assert 10 in tab.get_plot("scatter").evaluate("plot => plot._fullData.map(trace => trace.x.length)")
    tab.click("Back to the findings")
    tab.wait_for_text("far out on the map")


def test_log_is_offered_beside_a_squeezed_map_only(open_tab, save_csv):
    tab = open_tab()
    tab.wait_for_text("This map shows")
    assert "Take logs" not in tab.text
    tab.load_table(save_csv(make_skewed_table()))
    tab.click("Take logs")
    tab.wait_for_text("took the log of")
    expect(tab.page.get_by_role("button", name="Take logs")).to_have_count(0)


def test_later_sentences_move_nothing(open_tab, save_csv):
    tab = open_tab(width=1366, height=768)
    tab.upload(save_csv(make_factors(12_000, 20).assign(kind=list("abc") * 4000)))
    tab.page.get_by_text("Looking for what stands out").wait_for()
    elements = [tab.page.locator(selector).first for selector in (".st-key-scatter", ".lens-summary")]
    before = [element.bounding_box() for element in elements]
    tab.wait_for_text("This map shows")
    assert [element.bounding_box() for element in elements] == before


def test_categories_are_offered_and_every_view_takes_them(open_tab, save_csv):
    values = make_correlated_blocks(120, [2, 2])
    table = values.assign(
        x1=np.where(values["x1"] > 0, "yes", "no"), x3=np.array(list("abc"))[np.digitize(values["x3"], [-0.5, 0.5])]
    )
    tab = open_tab()
    tab.load_table(save_csv(table))
    tab.click("Fit the categories")
    tab.wait_for_text("5 levels of 2 columns")
    for page in ("Data", "Variance", "Loadings", "Scores", "Export"):
        tab.open_page(page)
        for view in tab.page.get_by_role("radiogroup", name="View").get_by_role("radio").all_inner_texts():
            tab.click(view)
            expect(tab.page.locator(".lens-error")).to_have_count(0)
    tab.open_page("Outliers")
    tab.wait_for_text("Outlier limits do not apply")
