import numpy as np
import pandas as pd

from tests.support.paths import FIXTURE_DIRECTORY
from tests.support.tables import compute_svd_pca, make_answers, make_factors, make_panel

COUNTS_PATH = FIXTURE_DIRECTORY / "oracles" / "preparation_counts.csv"
SAMPLE_NAMES = [f"S{number}" for number in range(1, 11)]
SHEET = pd.DataFrame({"id": SAMPLE_NAMES, "dex": ["control"] * 5 + ["<b>treated</b>"] * 5}).iloc[::-1]


def format_share(values, standardize=True):
    eigenvalues = compute_svd_pca(values, standardize)[0]
    return f"{eigenvalues[0] / eigenvalues.sum():.1%}"


def test_counts_and_sheet_give_named_colored_map_and_one_click_back(open_tab, save_csv):
    tab = open_tab()
    tab.upload([save_csv(SHEET, "sheet.csv"), COUNTS_PATH])
    tab.wait_for_text("This file holds counts")
    assert sorted(tab.get_trace_sizes("scatter").values()) == [5, 5]
    texts = tab.get_plot("scatter").locator("text").all_text_contents()
    assert {*SAMPLE_NAMES, "control", "<b>treated</b>"} <= set(texts)
    tab.page.reload()
    tab.wait_for_text("This file holds counts")
    tab.click("Use the plain table")
    tab.wait_for_text("These look like counts")
    assert "This file holds counts" not in tab.text


def test_sheet_uploaded_after_its_table_is_joined_and_can_be_removed(open_tab, save_csv):
    tab = open_tab()
    tab.load_table(COUNTS_PATH)
    tab.upload(save_csv(SHEET, "sheet.csv"))
    tab.wait_for_text("Joined the sample sheet")
    assert "control" in tab.get_trace_sizes("scatter")
    tab.open_page("Data")
    tab.click("Remove the sheet")
    tab.wait_for_text("Adds labels from a second file")
    tab.upload(save_csv(pd.concat([SHEET, SHEET.iloc[:1]]), "twice.csv"), "stMain")
    tab.wait_for_text("more than one row for “S10”")


def test_offered_preset_is_applied_in_one_click(open_tab):
    tab = open_tab()
    assert "preset" not in tab.text
    tab.choose_options("Or try a sample", "Spectra (simulated)")
    tab.click("Apply the preset")
    tab.wait_for_text("each row was standardised (SNV)")
    tab.open_page("Data")
    assert tab.text.index("Normalise rows") < tab.text.index("Other steps") < tab.text.index("Derivative")
    tab.choose_options("Derivative", "First")
    tab.wait_for_text("replaced by its first derivative")
    assert tab.text.index("Derivative") < tab.text.index("Other steps")


def test_condition_and_steps_are_set_on_data_page(open_tab, save_csv):
    tab, table = open_tab("data"), make_panel()
    tab.upload(save_csv(table))
    tab.wait_for_text("240 rows and 4 columns")
    tab.choose_options("Changes over time", "Differences")
    tab.wait_for_text(f"to {format_share(table.groupby('country')[['x1', 'x2', 'x3', 'x4']].diff().dropna())}")
    tab.click("Undo")
    tab.click("Add a condition")
    tab.choose_options("Value", "2007")
    tab.click("Apply")
    tab.wait_for_text(f"to {format_share(table.query('year == 2007').iloc[:, 3:])}")
    tab.open_page("Export")
    assert "only rows where year is 2007" in tab.download("Download report").path().read_text().lower()


def test_zero_under_clr_is_refused_until_pseudocount_is_set(open_tab, save_csv):
    tab, table = open_tab("data"), np.exp(make_factors(40, 5) / 3).round(3)
    table.loc[6, "x2"] = 0
    tab.upload(save_csv(table))
    tab.wait_for_text("40 rows and 5 columns")
    tab.choose_options("Normalisation", "Log-ratio (CLR)")
    tab.wait_for_text("Row 7 has 0 in “x2”")
    tab.page.get_by_label("Pseudocount").fill("0.5")
    tab.page.keyboard.press("Enter")
    tab.wait_for_text("Refitted")
    tab.choose_options("Normalisation", "Log-ratio (CLR)")
    logs = np.log(table + 0.5)
    tab.wait_for_text(f"to {format_share(logs.sub(logs.mean(axis=1), axis=0))}")


def test_long_table_is_made_wide_in_one_click(open_tab, save_csv):
    tab, wide = open_tab(), make_factors(20, 4)
    tab.upload(save_csv(wide.assign(site=list("abcdefghijklmnopqrst")).melt("site")))
    tab.click("Make it wide")
    tab.wait_for_text("4 columns and 20 rows")
    tab.open_page("Data")
    assert tab.text.index("Long to wide") < tab.text.index("Other steps")


def test_user_orders_answers_that_are_not_standard(open_tab, save_csv):
    tab, scores, sizes = open_tab("data"), make_answers()[0].clip(2, 4), ["Mouse", "Dog", "Horse"]
    tab.upload(save_csv(scores.assign(x1=np.array(sizes)[scores["x1"] - 2])))
    tab.wait_for_text("150 rows and 5 columns")
    tab.click("Order answers")
    tab.choose_options("Columns that share a scale", "x1")
    tab.choose_options("Their answers", *sizes)
    tab.click("Apply")
    tab.wait_for_text(f"to {format_share(scores)}")
    assert "from “Mouse” to “Horse”" in tab.text


def test_role_is_changed_in_the_table_of_columns_and_undone(open_tab, save_csv):
    tab = open_tab("data")
    tab.upload(save_csv(make_panel()))
    tab.wait_for_text("240 rows and 4 columns")
    tab.click("Columns")
    for _ in range(2):
        # The Role cell of the fourth row, x1. The grid is a canvas.
        tab.page.get_by_test_id("stDataFrame").dblclick(position={"x": 260, "y": 35 * 4 + 17}, delay=50)
        tab.page.get_by_role("option", name="label").click()
        tab.wait_for_text("240 rows and 3 columns")
        tab.click("Undo")
        tab.wait_for_text("240 rows and 4 columns")
