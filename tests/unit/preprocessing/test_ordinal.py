import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from pca_core import DataError, Recipe, analyze, analyze_stream, apply_model, load_model, reopen
from pca_core.cli.main import main
from pca_core.exploration.labels import build_labels
from pca_core.reporting.sentences import describe_methods
from tests.support.tables import AGREEMENT, compute_svd_pca, make_answers

SCORED = Recipe(ordinal={"x*": AGREEMENT}, keep=2)


def test_answers_become_scores_for_fitted_and_new_rows():
    scores, answers = make_answers()
    answers.loc[3, "x1"] = f" {answers.loc[3, 'x1'].upper()} "
    result = analyze(answers, SCORED)
    assert_allclose(result.scores, compute_svd_pca(scores)[2][:, :2], atol=1e-9)
    model = load_model(result.model.to_json())
    assert_allclose(apply_model(model, answers.iloc[:4]).scores, result.scores.iloc[:4])
    assert_allclose(reopen(model, answers).scores, result.scores)
    assert "6 items were scored 1 to 5, from “Strongly disagree” to “Strongly agree”" in describe_methods(result)
    assert set(build_labels(result, "x2").names) == set(AGREEMENT)


def test_numeric_codes_can_be_reordered():
    scores, _ = make_answers()
    result = analyze(scores, Recipe(ordinal={"x2": [5, 4, 3, 2, 1]}))
    assert_allclose(result.prepared(), scores.assign(x2=6 - scores["x2"]))


def test_non_answer_is_blank_and_unknown_answer_names_row_and_column():
    _, answers = make_answers()
    answers.loc[5, "x2"] = "Don’t know"
    model = (result := analyze(answers, SCORED)).model
    assert np.argwhere(np.isnan(result.read_observed())).tolist() == [[5, 1]]
    answers.loc[8, "x3"] = "Agrree"
    for run in (lambda: analyze(answers, SCORED), lambda: apply_model(model, answers)):
        with pytest.raises(DataError, match=r"Row 9 .*has “Agrree” in “x3”.*Add it to their order, or exclude the row"):
            run()
    excluded = analyze(answers, Recipe(ordinal=SCORED.ordinal, exclude=[8]))
    with pytest.raises(DataError, match="Agrree"):
        excluded.with_recipe(SCORED)


def test_ordinal_has_flag_applies_to_stream_and_is_refused_for_streamed_fit(working_directory, small_chunks):
    _, answers = make_answers(900)
    answers.to_csv("answers.csv", index=False)
    flag = f"x*={', '.join(AGREEMENT)}"
    assert main(["fit", "answers.csv", "--ordinal", flag, "--keep", "2", "--model", "model.json"]) == 0
    assert main(["apply", "model.json", "answers.csv", "--stream", "--scores", "scores.csv"]) == 0
    assert_allclose(pd.read_csv("scores.csv")[["PC1", "PC2"]], analyze(answers, SCORED).scores, atol=1e-9)
    with pytest.raises(DataError, match="Scoring ordered answers needs all rows"):
        analyze_stream("answers.csv", SCORED)
