import numpy as np
import pandas as pd
import pytest

from pca_core.schema.answer_scales import NON_ANSWERS, find_answer_scales
from pca_core.schema.answer_vocabulary import STANDARD_SCALES
from pca_core.utils.text import normalize_answer

AGREEMENT_4 = ("Strongly disagree", "Disagree", "Agree", "Strongly agree")
AGREEMENT_5 = ("Strongly disagree", "Disagree", "Neutral", "Agree", "Strongly agree")
AGREEMENT_7 = (*AGREEMENT_5[:2], "Somewhat disagree", "Neutral", "Somewhat agree", *AGREEMENT_5[3:])


def make_column(answers, row_count=60):
    return pd.Series(np.random.default_rng(0).permutation(np.resize(np.array(answers, object), row_count)), dtype="str")


@pytest.mark.parametrize(
    "scale",
    [
        AGREEMENT_4,
        AGREEMENT_5,
        AGREEMENT_7,
        ("Disagree strongly", "Disagree a little", "Neither agree nor disagree", "Agree a little", "Agree strongly"),
        ("Strongly Disagree", "Disagree", "Slightly Disagree", "Slightly Agree", "Agree", "Strongly Agree"),
        ("Never", "Sometimes", "Often"),
        ("Never", "Rarely", "Sometimes", "Often", "Always"),
        ("Never", "Almost never", "Sometimes", "Fairly often", "Very often"),
        ("Very dissatisfied", "Dissatisfied", "Neutral", "Satisfied", "Very satisfied"),
        ("Extremely unlikely", "Somewhat unlikely", "Somewhat likely", "Extremely likely"),
        ("Not at all important", "Slightly important", "Moderately important", "Very important", "Extremely important"),
        ("Poor", "Fair", "Good", "Very good", "Excellent"),
        ("Not at all", "Slightly", "Moderately", "Very", "Extremely"),
        ("Very Inaccurate", "Moderately Inaccurate", "Neither", "Moderately Accurate", "Very Accurate"),
        ("Not at all", "Several days", "More than half the days", "Nearly every day"),
        ("1 - Strongly disagree", "2 - Disagree", "3 - Agree", "4 - Strongly agree"),
        ("Never (0)", "Sometimes (1)", "Often (2)"),
        ("-2 = Very bad", "-1 = Bad", "0 = Neutral", "1 = Good", "2 = Very good"),
        ("1 (cold)", "2", "3", "4", "5 (warm)"),
        ("0 - Not at all likely", *"123456789", "10 - Extremely likely"),
        ("Strongly disagree", "2", "3", "Neutral", "5", "6", "Strongly agree"),
    ],
)
def test_scale_is_returned_lowest_first(scale):
    assert find_answer_scales({"q": make_column(scale)}) == {"q": scale}


@pytest.mark.parametrize(
    "values",
    [
        ("Yes", "No"),
        ("Yes", "No", "Don't know"),
        ("Agree", "Disagree"),
        ("Rock", "Jazz", "Folk"),
        ("Positive", "Neutral", "Negative"),
        ("Fair", "Good", "Very Good", "Premium", "Ideal"),
        ("Site 1", "Site 2", "Site 3"),
        ("1 - North", "2 - South", "3 - East"),
        ("18-24", "25-34", "35-44"),
        ("1", "2", "3"),
        ("1", "2", "3", "4 or more"),
        ("1 - Never", "2 - Sometimes", "3 - Often", "9 - Don't know"),
        (*AGREEMENT_5, "Neither agree nor disagree"),
        (None,),
    ],
)
def test_other_labels_are_not_scales(values):
    assert find_answer_scales({"q": make_column(values)}) == {}


@pytest.mark.parametrize(
    "scale",
    [AGREEMENT_5, ("1 - Never", "2 - Rarely", "3 - Sometimes", "4 - Often", "5 - Always"), ("Never", *"234", "Always")],
)
def test_columns_share_scale_despite_absent_answers(scale):
    columns = {"a": make_column(scale[:4]), "b": make_column(scale[3:]), "c": make_column([*scale[:2], *scale[3:]])}
    assert find_answer_scales(columns) == dict.fromkeys(columns, scale)


def test_scale_includes_answer_absent_from_every_column():
    assert find_answer_scales({"q": make_column(AGREEMENT_5[1:])}) == {"q": AGREEMENT_5}


def test_blocks_with_different_point_counts_keep_their_scales():
    expected = {f"q{len(scale)}{item}": scale for scale in (AGREEMENT_5, AGREEMENT_7) for item in "abc"}
    assert find_answer_scales({name: make_column(scale, 200) for name, scale in expected.items()}) == expected


def test_unknown_numbered_labels_need_several_columns():
    scale = ("1 - nie", "2 - selten", "3 - oft", "4 - immer")
    assert find_answer_scales({"a": make_column(scale)}) == {}
    assert find_answer_scales(dict.fromkeys("abc", make_column(scale))) == dict.fromkeys("abc", scale)


def test_case_padding_blanks_and_non_answers_are_ignored():
    column = make_column([*AGREEMENT_5, " AGREE ", "Don’t know", "N/A", "", None])
    assert list(map(normalize_answer, find_answer_scales({"q": column})["q"])) == list(map(str.lower, AGREEMENT_5))


def test_unknown_value_after_first_rows_rejects_column():
    assert find_answer_scales({"q": pd.concat([make_column(AGREEMENT_5, 5000), pd.Series(["Other"])])}) == {}


def test_only_ordered_categorical_gives_its_categories():
    sizes = pd.Series(pd.Categorical(["S", "L"], ["S", "M", "L", "Refused"], ordered=True))
    columns = {"ordered": sizes, "unordered": sizes.cat.as_unordered(), "lists": pd.Series([[1], [2]])}
    assert find_answer_scales(columns) == {"ordered": ("S", "M", "L")}


def test_vocabulary_is_normalized_and_excludes_non_answers():
    answers = set().union(*STANDARD_SCALES)
    assert all(normalize_answer(answer) == answer for answer in answers | NON_ANSWERS)
    assert not answers & NON_ANSWERS
