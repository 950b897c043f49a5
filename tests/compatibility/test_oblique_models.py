import pytest

from pca_core import apply_model, load_model
from tests.support.paths import FIXTURE_DIRECTORY
from tests.support.questionnaire import PSYCH_RESULTS, read_questionnaire
from tests.support.tables import assert_equal_up_to_sign


@pytest.mark.parametrize(("rotation", "tolerance"), [("promax", 2e-3), ("oblimin", 1e-6)])
def test_saved_oblique_model_gives_scores_of_psych(rotation, tolerance):
    applied = apply_model(load_model(FIXTURE_DIRECTORY / f"model_format_2_{rotation}.json"), read_questionnaire())
    assert_equal_up_to_sign(applied.scores.head(10), PSYCH_RESULTS[rotation]["scores"], tolerance)
