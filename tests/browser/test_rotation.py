import pytest

from pca_core import Recipe, analyze
from tests.support.questionnaire import PSYCH_RESULTS, read_questionnaire

# Mock an insecure context, which has no asynchronous clipboard.
REMOVE_CLIPBOARD_API = "() => { delete Navigator.prototype.clipboard; delete window.ClipboardItem; }"
ADD_PASTE_TARGET = """() => {
    const target = Object.assign(document.createElement('div'), {id: 'paste-target', contentEditable: true});
    target.onpaste = (event) => (target.dataset.text = event.clipboardData.getData('text/plain'));
    document.body.append(target);
    target.focus();
}"""
MARKUP_NAME = "=1+1 <i>é</i>"


@pytest.fixture
def tab(open_tab, save_csv):
    tab = open_tab()
    tab.load_table(save_csv(read_questionnaire().rename(columns={"a1": MARKUP_NAME})))
    tab.open_page("Loadings")
    return tab


def test_rotation_takes_parallel_count_and_shows_only_applicable_controls(tab):
    tab.click("Table")
    assert "Sorted table" not in tab.text and "Pattern" not in tab.text
    tab.click("Varimax")
    threshold_count = analyze(read_questionnaire()).kept
    assert f"Parallel analysis keeps 3 components to turn, not the threshold’s {threshold_count}." in tab.text
    assert "Pattern" not in tab.text
    tab.click("Sorted table")
    tab.wait_for_text("KMO is 0.856")
    assert "Correlations between the components" not in tab.text
    tab.click("Promax")
    assert "Correlations between the components" in tab.text
    tab.click("Table")
    tab.click("Pattern")
    assert "Pattern: how much" in tab.text
    tab.click("Varimax")
    assert "Loadings: the correlation" in tab.text
    tab.click("Sorted table")
    tab.click("No rotation")
    assert "Sorted table" not in tab.text and "Give it a name" in tab.text


def test_copy_button_pastes_as_table_without_clipboard_api(tab):
    tab.click("Oblimin")
    tab.click("Sorted table")
    tab.page.evaluate(REMOVE_CLIPBOARD_API)
    tab.click("Copy for Word", wait=False)
    tab.page.get_by_text("Copied.").wait_for()
    tab.page.evaluate(ADD_PASTE_TARGET)
    tab.page.keyboard.press("ControlOrMeta+V")
    target = tab.page.locator("#paste-target")
    target.locator("table").wait_for()
    rows = target.locator("tr").evaluate_all("rows => rows.map(row => [...row.cells].map(cell => cell.textContent))")
    cells = {label: values for label, *values in rows}
    assert len(rows) == 17 and cells["Column"] == ["RC1", "RC2", "RC3", "Communality"]
    coefficient = analyze(read_questionnaire(), Recipe(keep=3, rotation="oblimin")).pattern.loc["a1", "RC1"]
    assert cells[MARKUP_NAME][:3] == [f"{coefficient:.2f}", "", ""]
    assert cells["Cronbach’s alpha"][:3] == [f"{alpha:.2f}" for alpha in PSYCH_RESULTS["alphas"][0]]
    text = target.get_attribute("data-text")
    assert f"\n'{MARKUP_NAME}\t" in text and "\t-0." in text
