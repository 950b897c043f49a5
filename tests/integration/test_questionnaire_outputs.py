"""Oblique rotations, adequacy and reliability in the sentences, the command line, the report and the workbook."""

import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from pca_core import Recipe, analyze, apply_model, export
from pca_core.cli.main import main
from pca_core.exploration.changes import align_components
from pca_core.exploration.composition import summarize_composition
from tests.support.questionnaire import PSYCH_RESULTS, QUESTIONNAIRE_PATH, analyze_questionnaire, read_questionnaire
from tests.support.tables import assert_equal_up_to_sign, make_correlated_blocks, make_noise

pytestmark = pytest.mark.usefixtures("working_directory")


def run_fit(flags, path=QUESTIONNAIRE_PATH):
    assert main(["fit", str(path), *flags.split()]) == 0


@pytest.mark.parametrize("rotation", ["", "varimax", "oblimin"])
def test_outputs_include_only_applicable_sections(rotation, capsys):
    run_fit(f"--keep 3 --report r.html --workbook w.xlsx {rotation and '--rotation'} {rotation}")
    for text in (capsys.readouterr().out, Path("r.html").read_text("utf-8")):
        assert ("KMO is 0.856" in text) == ("Cronbach’s alpha" in text) == bool(rotation)
        assert ("Correlations between the components" in text) == (rotation == "oblimin")
    sheets = pd.read_excel("w.xlsx", None)
    assert ("KMO" in sheets) == ("Sorted" in sheets) == bool(rotation)
    assert ("Pattern" in sheets) == ("Component correlations" in sheets) == (rotation == "oblimin")


def test_python_json_and_workbook_match_psych(capsys):
    run_fit("--keep 3 --rotation oblimin --json --workbook w.xlsx")
    document, sheets = json.loads(capsys.readouterr().out), pd.read_excel("w.xlsx", None, index_col=0)
    result = analyze_questionnaire()
    for pattern in (pd.DataFrame(document["pattern"]), sheets["Pattern"]):
        assert_equal_up_to_sign(pattern, PSYCH_RESULTS["oblimin"]["pattern"], 1e-6)
    for kmo in (result.compute_adequacy().kmo_by_column, document["adequacy"]["kmo_by_column"], sheets["KMO"]["KMO"]):
        assert_allclose(kmo, PSYCH_RESULTS["kmo_by_column"])
    tables = (sheets["Sorted"], result.tabulate_components().set_index("Column"))
    alphas = [table.loc["Cronbach’s alpha"].iloc[:3] for table in tables]
    for alpha in (*alphas, result.compute_reliability().alpha, list(document["alpha"].values())):
        assert_allclose(alpha, PSYCH_RESULTS["alphas"][0])


def test_json_has_null_for_undefined_numbers(capsys):
    read_questionnaire().eval("d = a1 + b2").to_csv("t.csv", index=False)
    run_fit("--keep 12 --rotation varimax --json", "t.csv")
    document = json.loads(capsys.readouterr().out, parse_constant=pytest.fail)
    assert document["adequacy"]["kmo"] is None and "“d”" in document["adequacy"]["reason"]
    assert None in document["alpha"].values()


def test_workbook_of_new_rows_has_pattern_but_no_adequacy():
    export.save_workbook(apply_model(analyze_questionnaire().model, read_questionnaire()[:20]), "w.xlsx")
    assert {"Pattern", "KMO", "Sorted"} & pd.read_excel("w.xlsx", None).keys() == {"Pattern"}


def test_findings_give_share_that_oblique_map_reproduces():
    table, result = read_questionnaire(), analyze_questionnaire()
    standardized, scores = (table - table.mean()) / table.std(), result.project([1, 2]).to_numpy()
    share = (scores @ np.linalg.lstsq(scores, standardized)[0]).var(axis=0, ddof=1).mean()
    assert f"This map shows {share:.1%}" in result.findings[-4]
    assert "alone" not in result.findings[-2]


def test_composition_omits_columns_of_correlated_component():
    table = make_correlated_blocks(500, (4, 4)) + 1.2 * make_noise(500, 1, seed=7).to_numpy()
    result = analyze(table, Recipe(keep=2, rotation="oblimin"))
    assert (result.loadings > 0.4).all(axis=None)
    named = {frozenset(summarize_composition(result, number).positive_columns) for number in (1, 2)}
    assert named == {frozenset(table.columns[:4]), frozenset(table.columns[4:])}


def test_name_is_removed_if_another_rotation_reorders_components():
    reordered_count = 0
    for seed in range(8):
        before = analyze(make_noise(80, 10, seed), Recipe(keep=5, rotation="varimax", names={3: "Drive"}))
        after, _ = align_components(before, before.with_recipe(replace(before.recipe, rotation="oblimin")))
        if abs(before.scores.iloc[:, 2].corr(after.scores.iloc[:, 2])) < 0.5:
            reordered_count += 1
            assert not after.recipe.names
    assert reordered_count
