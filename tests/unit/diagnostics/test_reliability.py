import numpy as np
import pytest
from numpy.testing import assert_allclose

from pca_core import DataError, Recipe, analyze, analyze_stream
from pca_core.diagnostics.reliability import assess_reliability
from tests.support.questionnaire import PSYCH_RESULTS, QUESTIONNAIRE_PATH, analyze_questionnaire
from tests.support.tables import make_factors


@pytest.mark.parametrize("options", [{}, {"rotation": "varimax", "flip": [1]}, {"scaling": "none"}])
def test_alpha_matches_psych_with_reversed_items(options):
    reliability = assess_reliability(analyze_questionnaire(**options))
    assert_allclose([reliability.alpha, reliability.standardized_alpha], PSYCH_RESULTS["alphas"])
    keys = reliability.keys["RC1"]
    assert (keys * keys["a1"]).tolist() == [1, -1, 1, 1, -1, *[0] * 7]


def test_streamed_alpha_matches_psych():
    result = analyze_stream(QUESTIONNAIRE_PATH, Recipe(keep=3, rotation="promax"))
    assert_allclose(assess_reliability(result).alpha, PSYCH_RESULTS["alphas"][0])


def test_alpha_of_wide_table_matches_definition():
    table = make_factors(15, 40) + 100
    reliability = assess_reliability(analyze(table, Recipe(keep=2, rotation="oblimin")), 0.6)
    for name, keys in reliability.keys.items():
        items = (table * keys).loc[:, keys != 0]
        expected = items.shape[1] / (items.shape[1] - 1) * (1 - items.var().sum() / items.sum(axis=1).var())
        assert reliability.alpha[name] == pytest.approx(expected)


def test_component_with_fewer_than_two_columns_has_no_alpha():
    result = analyze_questionnaire()
    reliability = assess_reliability(result, result.pattern.abs().max(axis=None))
    assert np.count_nonzero(reliability.keys) == 1 and reliability.alpha.isna().all()


def test_cutoff_must_be_from_0_to_1():
    with pytest.raises(DataError, match="cutoff is 30"):
        assess_reliability(analyze_questionnaire(), 30)
