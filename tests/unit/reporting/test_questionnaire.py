import numpy as np
import pytest
from numpy.testing import assert_allclose

from pca_core import Recipe, analyze
from pca_core.diagnostics.adequacy import assess_adequacy
from pca_core.diagnostics.reliability import assess_reliability
from pca_core.reporting import questionnaire
from pca_core.reporting.component_table import build_component_table
from tests.support.questionnaire import PSYCH_RESULTS, analyze_questionnaire, read_questionnaire
from tests.support.tables import make_correlated_blocks, make_noise


def describe_table_adequacy(table):
    result = analyze(table)
    return " ".join(questionnaire.describe_adequacy(result, assess_adequacy(result)))


@pytest.mark.parametrize(
    ("table", "present", "absent"),
    [
        (
            read_questionnaire(),
            ["0.856 of 1, which is good", "finds more", "χ²(66) = 1,337.0"],
            ["below", "filled", "too"],
        ),
        (make_noise(200, 6), ["which is low", "finds no more"], ["good"]),
        (read_questionnaire().assign(d=make_noise(200, 1)), ["It is below 0.5 for “d”."], []),
        (make_noise(30, 20), ["p may be too low"], []),
        (make_correlated_blocks(50, [2]), ["any two columns"], ["which is"]),
        (read_questionnaire().eval("a1 = a1.where(index > 2)"), ["filled cells of 3 rows"], []),
        (make_noise(5, 9), ["need more rows"], ["χ²"]),
    ],
)
def test_adequacy_sentences_follow_table(table, present, absent):
    text = describe_table_adequacy(table)
    assert [part for part in present + absent if part in text] == present


def test_component_table_sorts_columns_and_hides_small_values():
    shuffled = read_questionnaire().join(make_noise(200, 1)).sample(frac=1, axis=1, random_state=1)
    result = analyze(shuffled, Recipe(keep=3, rotation="oblimin"))
    body = build_component_table(result, assess_reliability(result, 0.5)).body
    assert "".join(name[0] for name in body.index) == "aaaaabbbbcccx"
    assert body.iloc[:, :3].count(axis=1).tolist() == [1] * 12 + [0]
    assert body["RC1"].dropna().abs().is_monotonic_decreasing
    assert_allclose(body["Communality"], result.communalities[body.index])


def test_truncated_table_says_so_and_keeps_full_alphas():
    result = analyze_questionnaire()
    table = build_component_table(result, assess_reliability(result), max_column_count=4)
    assert "the 4 strongest of 12 columns" in table.format_text()
    assert_allclose(table.footer.loc["Cronbach’s alpha"], PSYCH_RESULTS["alphas"][0])


def test_tables_keep_names_as_text_even_if_they_repeat_headings():
    table = read_questionnaire().rename(columns={"a1": "<i>a</i>", "a2": "Share of variance"})
    result = analyze(table, Recipe(keep=3, rotation="promax", names={1: "Communality", 2: "<u>", 3: "Column"}))
    sorted_table = build_component_table(result, assess_reliability(result))
    html = sorted_table.format_html() + questionnaire.format_correlations_html(result)
    assert "<i>" not in html and "<u>" not in html and "&lt;i&gt;a" in html
    assert html.count("%<") == 3 and html.count("<b>") == 12 + 2
    assert questionnaire.build_sheets(result)[0]["Sorted"].shape == (16, 5)


def test_circle_is_qualified_only_for_correlated_axes():
    result = analyze_questionnaire()
    correlation = np.corrcoef(result.project([1, 2]).T)[0, 1]
    assert f"r = {correlation:.2f}" in questionnaire.describe_axis_correlation(result, [1, 2])
    assert not questionnaire.describe_axis_correlation(result, [1, 4])
    assert not questionnaire.describe_axis_correlation(analyze_questionnaire("varimax"), [1, 2])
