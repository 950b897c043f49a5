import json

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from pca_core import DataError, Recipe, analyze, apply_model, load_model
from pca_core.decomposition import rotation as rotation_module
from tests.support.questionnaire import PSYCH_RESULTS, analyze_questionnaire, read_questionnaire
from tests.support.tables import assert_equal_up_to_sign, make_factors

OBLIQUE_ROTATIONS = ["promax", "oblimin"]


def compute_reproduced_share(scaled, scores):
    return (scores.to_numpy() @ np.linalg.lstsq(scores, scaled)[0]).var(axis=0, ddof=1).sum() / scaled.var().sum()


@pytest.mark.parametrize(("rotation", "tolerance"), [("promax", 2e-3), ("oblimin", 1e-6)])
def test_oblique_results_match_psych(rotation, tolerance):
    result, expected = analyze_questionnaire(rotation), PSYCH_RESULTS[rotation]
    signs = np.sign((result.pattern.to_numpy() * expected["pattern"]).sum(axis=0))
    assert_allclose(result.pattern * signs, expected["pattern"], atol=tolerance)
    assert_allclose(result.loadings * signs, expected["structure"], atol=tolerance)
    assert_allclose(result.scores.head(10) * signs, expected["scores"], atol=tolerance)
    assert_allclose(result.component_correlations * np.outer(signs, signs), expected["correlations"], atol=tolerance)
    assert_allclose(result.rotated_variance["eigenvalue"], expected["variance"], atol=tolerance)
    assert_allclose(result.communalities, expected["communalities"], atol=1e-8)


def test_promax_matches_r_from_converged_varimax():
    assert_equal_up_to_sign(analyze_questionnaire("promax").pattern, PSYCH_RESULTS["converged_promax"], 1e-6)


@pytest.mark.parametrize("scaling", ["standard", "none"])
@pytest.mark.parametrize("rotation", OBLIQUE_ROTATIONS)
def test_oblique_results_agree_with_scores(rotation, scaling):
    table, result = read_questionnaire(), analyze_questionnaire(rotation, scaling=scaling, flip=[2])
    scores, standardized = result.project([1, 2, 3, 4]), (table - table.mean()) / table.std()
    assert_allclose(result.components.get_correlations([1, 2, 3, 4]), scores.corr(), atol=1e-9)
    assert_allclose(result.loadings, standardized.T @ result.scores / (len(table) - 1), atol=1e-9)
    assert_allclose(result.pattern, np.linalg.lstsq(result.scores, standardized)[0].T, atol=1e-9)
    assert_allclose(result.communalities, result.rebuilt().var() / table.var())
    assert_allclose(result.get_measure("contributions").sum(), 1)
    scaled = standardized * (1 if scaling == "standard" else table.std())
    for numbers in ([1, 2], [2, 4], [1, 2, 3]):
        expected_share = compute_reproduced_share(scaled, result.project(numbers))
        assert result.components.get_joint_share(numbers) == pytest.approx(expected_share)


@pytest.mark.parametrize("rotation", OBLIQUE_ROTATIONS)
def test_oblique_rotation_preserves_subspace_results(rotation):
    rotated, unrotated = analyze_questionnaire(rotation, flip=[1]), analyze_questionnaire(None)
    assert_allclose(rotated.rebuilt(), unrotated.rebuilt(), atol=1e-9)
    pd.testing.assert_frame_equal(rotated.outliers(), unrotated.outliers())
    assert rotated.rotated_variance["cumulative"].iloc[-1] == pytest.approx(unrotated.kept_share)


@pytest.mark.parametrize(("rotation", "keep"), [(None, 3), ("varimax", 3), ("promax", 1), ("oblimin", 1)])
def test_uncorrelated_components_have_no_distinct_pattern(rotation, keep):
    result = analyze_questionnaire(rotation, keep=keep)
    pd.testing.assert_frame_equal(result.pattern, result.loadings)
    assert_allclose(result.component_correlations, result.scores.cov() / result.scores.var(), atol=1e-9)
    assert "pattern" not in result.distinct_measures


@pytest.mark.parametrize("rotation", OBLIQUE_ROTATIONS)
def test_oblique_model_round_trips_in_format_2(rotation):
    result = analyze_questionnaire(rotation, flip=[2], names={1: "Drive"})
    data = result.model.to_json()
    assert json.loads(data)["format"] == 2
    applied = apply_model(load_model(data), read_questionnaire())
    for name in ("scores", "pattern", "component_correlations", "rotated_variance"):
        pd.testing.assert_frame_equal(getattr(applied, name), getattr(result, name), rtol=0, atol=1e-10)


@pytest.mark.parametrize("matrix", [np.eye(3) / 2, np.eye(3)[:, [0, 0, 1]], np.eye(3) * 1e300])
def test_load_model_rejects_invalid_oblique_matrix(matrix):
    document = json.loads(analyze_questionnaire().model.to_json())
    with pytest.raises(DataError, match=r"damaged.*rotation"):
        load_model(json.dumps({**document, "rotation": matrix.tolist()}).encode())


def test_load_model_rejects_oblique_matrix_for_varimax():
    with pytest.raises(DataError, match=r"damaged.*rotation"):
        load_model(analyze_questionnaire().model.to_json().replace(b'"oblimin"', b'"varimax"'))


def test_promax_rejects_nearly_collinear_components():
    with pytest.raises(DataError, match=r"all but repeat the others.*standardise"):
        analyze(make_factors(200, 6) * np.logspace(0, 4, 6), Recipe(keep=3, scaling="none", rotation="promax"))


def test_oblimin_reports_non_convergence(monkeypatch):
    monkeypatch.setattr(rotation_module, "MAX_GRADIENT_STEPS", 2)
    with pytest.raises(DataError, match="did not converge on 3 components"):
        analyze_questionnaire()
