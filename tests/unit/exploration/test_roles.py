import pytest

from pca_core import DataError, Recipe, analyze
from pca_core.exploration.labels import get_row_names
from pca_core.exploration.roles import ROLES, assign_role, get_roles
from tests.support.tables import make_answers, make_panel, make_tracks


def change_role(result, name, role):
    return result.with_recipe(assign_role(result, result.recipe, name, role))


def test_default_roles_of_panel():
    expected = {"country": "row name", "year": "time", "continent": "label"}
    assert get_roles(analyze(make_panel())) == expected | dict.fromkeys(["x1", "x2", "x3", "x4"], "measurement")


@pytest.mark.parametrize("name", ["year", "x2"])
@pytest.mark.parametrize("first", ROLES)
def test_any_role_can_follow_any_other(name, first):
    result = change_role(analyze(make_panel(), Recipe(without=["x4"])), name, first)
    for role in ROLES:
        changed = change_role(result, name, role)
        assert get_roles(changed)[name] == role and (name in changed.columns) == (role == "measurement")
        assert {"x1", "x3"} <= set(changed.columns) and "x4" not in changed.columns


def test_row_name_keeps_time_only_while_it_is_needed():
    result = analyze(make_panel())
    assert get_row_names(change_role(result, "continent", "row name"), [0]) == ["Country 0, Asia, 2001"]
    assert get_row_names(change_role(result, "year", "label"), [0]) == ["Country 0"]


def test_measurement_is_taken_out_of_pattern():
    result = analyze(make_tracks(), Recipe(without=["l*"]))
    assert change_role(result, "loudness", "measurement").recipe.without == ("liveness",)


def test_text_becomes_measurement_if_its_scale_is_known():
    result = analyze(make_tracks(150).assign(liking=make_answers()[1]["x1"]))
    assert "liking" in change_role(result, "liking", "measurement").columns
    with pytest.raises(DataError, match=r"“genre” holds “.*”, which is not a date"):
        change_role(result, "genre", "time")
