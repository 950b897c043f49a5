import pytest

from pages.ui.rotation_panels import choose_rotation
from tests.support.questionnaire import read_questionnaire
from tests.unit.pages.test_workspace import apply_recipe_change, move_in_history, open_workspace, to_input_file


@pytest.mark.parametrize(
    ("changes", "expected_rule"),
    [
        ([], "parallel"),
        ([{"exclude": [0]}], "parallel"),
        ([{"keep": "kaiser"}], "kaiser"),
        ([{"keep": 5}], 5),
        ([{"variance": 0.8}], "variance"),
        ([{"variance": 0.8}, {"variance": 0.9}], "variance"),
    ],
)
def test_rotation_selects_parallel_analysis_unless_user_chose(changes, expected_rule):
    workspace = open_workspace(to_input_file(read_questionnaire()))
    for fields in changes:
        apply_recipe_change(workspace, **fields)
    before = workspace.recipe
    choose_rotation(workspace, "promax")
    workspace.apply_pending_requests()
    assert (workspace.recipe.rotation, workspace.recipe.keep) == ("promax", expected_rule)
    assert move_in_history(workspace, -1).recipe == before
