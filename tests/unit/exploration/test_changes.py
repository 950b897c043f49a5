from pca_core import Recipe, analyze
from pca_core.exploration.changes import align_components, get_removed_names
from pca_core.reporting.changes import describe_refit
from tests.support.tables import (
    make_correlated_blocks,
    make_noise,
)


def test_align_components_preserves_signs_after_refit():
    table = make_noise(200, 1).assign(
        x2=lambda frame: -frame["x1"] + 0.3 * make_noise(200, 1, 1)["x1"], x3=make_noise(200, 1, 2)
    )
    before, sign_change_count = analyze(table, Recipe(names={1: "Tilt"})), 0
    for start in range(0, 200, 20):
        recipe = Recipe(exclude=range(start, start + 20), names={1: "Tilt"})
        after, change = align_components(before, before.with_recipe(recipe))
        sign_change_count += after.weights["Tilt"] @ analyze(table, recipe).weights["Tilt"] < 0
        assert after.scores["Tilt"].corr(before.scores["Tilt"]) > 0.9
        assert "still point the same way" in describe_refit(change, [])
    assert sign_change_count


def test_align_components_removes_name_of_unmatched_component():
    before = analyze(make_correlated_blocks(300, (6, 3)), Recipe(names={1: "Size"}))
    requested = Recipe(columns=["x1", "x7:"], names={1: "Size"})
    after, _ = align_components(before, before.with_recipe(requested))
    assert after.recipe.names == ()
    assert get_removed_names(requested, after.recipe) == ["Size"]
    assert "“Size” no longer fits" in describe_refit(None, ["Size"])
