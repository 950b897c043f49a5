import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from pca_core import DataError, Recipe, analyze, analyze_file, analyze_stream
from pca_core.exploration.highlights import is_squeezed
from pca_core.reporting.report import render_report
from pca_core.reporting.row_card import build_row_card
from pca_core.reporting.story import NO_PATTERN, Story
from pca_core.samples import get_sample_path
from pca_core.utils.text import shorten_names
from tests.support.tables import has_note, make_correlated_blocks, make_noise, make_panel, make_tracks
from tests.support.unsafe_text import analyze_unsafe_table


def make_opposed_columns():
    table = make_correlated_blocks(300, [3, 2]).set_axis(["wealth", "schooling", "births", "area", "people"], axis=1)
    return table.assign(births=-table["births"], country=[f"Land {number}" for number in range(300)])


def get_story(table, recipe=None):
    return Story.from_default_label(analyze(table, recipe))


@pytest.mark.parametrize("flip", [(), (1,), (1, 2)])
def test_axis_ends_name_what_is_high_or_low_among_the_rows_there(flip):
    story = get_story(table := make_opposed_columns(), Recipe(flip=flip))
    for axis, meaning in enumerate(story.meanings):
        order = np.argsort(story.score_map.points[:, axis])
        for text, rows in ((meaning.low_end, order[:50]), (meaning.high_end, order[-50:])):
            adjective, *names = text.replace(" and", "").split()
            assert names and all((table[name].iloc[rows].mean() > 0) == (adjective == "high") for name in names)
    assert "high births" in story.axis_sentence and story.axis_sentence.count(".") == 1


def test_penguin_story_has_at_most_four_sentences_and_precedes_the_counts():
    result = analyze_file(get_sample_path("Penguins"))
    axes, groups, trust, count, *_ = result.findings
    assert "flipper_length_mm" in axes and trust.startswith("This map shows 88.2%") and "components hold" in count
    assert "are separated; on average, Gentoo has higher flipper_length_mm" in groups
    page = render_report(result, "Penguins", label="species").decode()
    assert page.index(axes) < page.index(groups) < page.index('id="scatter"') < page.index(count)


def test_noise_is_rarely_given_a_meaning_far_rows_or_different_groups():
    stories = [get_story(make_noise(80, 6, seed).assign(kind=list("abcd") * 20)) for seed in range(60)]
    assert sum(story.axis_sentence != NO_PATTERN for story in stories) <= 7
    assert sum("far out" in story.row_sentence for story in stories) <= 6
    assert sum("than the rest" in story.group_sentence for story in stories) <= 6


def test_far_rows_are_named_but_not_from_a_stream_or_in_a_report_without_rows(tmp_path):
    table = make_opposed_columns()
    table.loc[[7, 8], ["area", "people"]] += np.array([[14, 14], [10, 10]])
    assert get_story(table).row_sentence == "Land 7 and Land 8 lie far out on the map."
    assert "Land 7" not in render_report(analyze(table), "Lands", with_rows=False).decode()
    table.to_csv(tmp_path / "table.csv", index=False)
    assert not has_note(analyze_stream(tmp_path / "table.csv").findings, "far out")


def test_differences_are_called_changes():
    table = make_opposed_columns().drop(columns="country").cumsum()
    assert "rising" in (sentence := get_story(table, Recipe(difference="absolute")).axis_sentence)
    assert "high" not in sentence


def test_only_a_skewed_cloud_is_squeezed():
    table = make_opposed_columns().drop(columns="country")
    assert not is_squeezed(get_story(table).score_map) and is_squeezed(get_story(np.exp(2 * table)).score_map)


def test_neighbors_match_brute_force_search():
    table = make_tracks().set_axis(range(1000, 1300))
    result, values = analyze(table, Recipe(exclude=[3], keep=1)), table.iloc[:, 3:].drop(1003)
    scaled = (values - values.mean()) / values.std()
    expected = np.sqrt(((scaled - scaled.loc[1010]) ** 2).sum(axis=1)).drop(1010).nsmallest(10)
    for label in (1010, "song 10"):
        neighbors = result.find_neighbors(label)
        assert (
            neighbors.index.equals(expected.index)
            and neighbors["name"].tolist() == table["title"][expected.index].tolist()
        )
        assert_allclose(neighbors["distance"], expected)
    assert len(result.find_neighbors(1010, count=5000)) == 298
    for label, message in ((1003, "No row of the analysis"), ("Song", "Did you mean “Song 0”")):
        with pytest.raises(DataError, match=message):
            result.find_neighbors(label)
    assert len(analyze(make_panel(), Recipe(where=[("year", "==", 2007)])).find_neighbors("Country 4", 3)) == 3


def test_card_quotes_observed_values_that_are_far_from_average():
    table = make_opposed_columns()
    table.loc[0, ["wealth", "schooling", "births", "area", "people"]] = [4.5, np.nan, -4.25, 0, 0]
    table.loc[1, ["wealth", "schooling", "births", "area", "people"]] = 0
    result = analyze(table)
    assert build_row_card(result, 0).sentences == ["Above average: wealth (4.5).", "Below average: births (-4.25)."]
    assert build_row_card(result, 1).sentences == ["None of its values is far from average."]


def test_notebook_display_has_findings_and_escapes_names():
    result = analyze(analyze_unsafe_table().table.frame.rename(columns=lambda name: f"<i>{name}"))
    page = result._repr_html_()
    assert "components hold" in page and "Share of variance" in page and "<i>" not in page and "&lt;i&gt;" in page


@pytest.mark.parametrize(
    "pattern", ["ECONOMIC VARIABLES AND INDICES IN LAG V-{}", "How often do you {} in a typical week at work?"]
)
def test_long_names_are_shortened_where_they_differ(pattern):
    names = [pattern.format(part) for part in ("read", "run", "cook")]
    shortened = shorten_names([*names, "short"], 24)
    assert all(part in name for part, name in zip(("read", "run", "cook", "short"), shortened, strict=True))
    assert max(map(len, shortened)) <= 24 and pd.Index(shortened).is_unique
