import numpy as np
import pandas as pd
import pytest

from pca_core import Recipe, analyze, analyze_file
from pca_core.samples import get_sample_path
from pca_core.tutorial.data.cloud_columns import find_cloud_columns
from pca_core.tutorial.data.datasets import sample_dataset
from pca_core.tutorial.lesson import LessonInput
from pca_core.tutorial.source_notes import describe_preparation, describe_sample
from tests.unit.tutorial.test_lessons import VIEWS, assert_valid_lesson


def make_table():
    return pd.DataFrame(np.random.default_rng(0).lognormal(size=(60, 5)), columns=list("abcde"))


def analyze_table(**options):
    return analyze(make_table(), Recipe(**options))


PREPARED_CASES = {
    "divided by its size factor": lambda: analyze_file(get_sample_path("Gene counts (simulated)"), preset="counts"),
    "standardised (SNV)": lambda: analyze_file(get_sample_path("Spectra (simulated)"), preset="spectra"),
    "scored as numbers": lambda: analyze_file(get_sample_path("Questionnaire (simulated)"), preset="questionnaire"),
    "the log was taken": lambda: analyze_table(log=list("abcde"), where=[("a", ">", 1)]),
    "log return": lambda: analyze_table(difference="log"),
    "first derivative": lambda: analyze_table(derivative=1),
    "centred log-ratios": lambda: analyze_table(normalization="clr"),
}


@pytest.mark.parametrize("expected", PREPARED_CASES)
def test_every_lesson_on_a_prepared_table_states_the_preparation(expected):
    analysis = PREPARED_CASES[expected]()
    columns = find_cloud_columns(analysis, 3)
    for view in (view for view in VIEWS if view.accepts_table):
        lesson = view.build_lesson(LessonInput(analysis, columns[: view.picker_count]))
        assert_valid_lesson(lesson)
        assert expected in lesson.source
        assert "own units" not in lesson.figure.to_json()


@pytest.mark.parametrize(
    ("names", "subject"),
    [("de", None), ("ad", "“a”"), ("ab", "“a” and “b”"), ("abc", "all 3 columns"), ("abcd", "3 of the 4 columns")],
)
def test_log_is_stated_only_for_the_logged_columns_shown(names, subject):
    expected = f" Beforehand, the log was taken of {subject}." if subject else ""
    assert describe_preparation(analyze_table(log=list("abc")), list(names)) == expected


@pytest.mark.parametrize(
    ("missing", "names", "is_stated"), [("mean", "ab", True), ("mean", "bc", False), ("drop", "ab", False)]
)
def test_imputation_is_stated_only_for_imputed_columns(missing, names, is_stated):
    table = make_table()
    table.loc[3, "a"] = np.nan
    assert ("filled" in describe_preparation(analyze(table, Recipe(missing=missing)), list(names))) == is_stated


def test_counts_refer_to_the_analysis_after_a_condition_and_a_selection():
    analysis = analyze_table(where=[("a", ">", 1)], max_features=3)
    dataset = sample_dataset(analysis, analysis.columns[:2], 120)
    expected = f"mine.csv: 2 of the 3 columns and the {(make_table()['a'] > 1).sum()} rows in your analysis."
    assert describe_sample("mine.csv", analysis, dataset) == expected
