import pandas as pd

from pca_core import Recipe, analyze
from pca_core.reporting import sentences
from tests.support.tables import (
    make_correlated_blocks,
    make_factors,
    make_noise,
)


def test_describe_component_matches_loadings():
    factor, residuals = make_noise(500, 1, 1)["x1"], make_noise(500, 5, 2)
    table = pd.DataFrame(
        {
            "energy": factor + 0.2 * residuals["x1"],
            "tempo": factor + 0.6 * residuals["x2"],
            "calm": 0.4 * residuals["x3"] - factor,
            "key": residuals["x4"],
        }
    )
    result = analyze(table)
    assert sentences.describe_component(result, 1) == "High PC1 means high energy and tempo, and low calm."
    assert sentences.describe_component(result, 2) == "PC2 is nearly one column alone: high PC2 means high key."
    assert "the overall level" in sentences.describe_component(analyze(make_correlated_blocks(200, (6,))), 1)
    assert "too thinly" in sentences.describe_component(analyze(make_noise(400, 200)), 1)
    renamed = result.with_recipe(Recipe(flip=[1], names={1: "Calm"}))
    assert sentences.describe_component(renamed, 1) == "High Calm means high calm, and low energy and tempo."


def test_describe_component_omits_weakly_correlated_columns():
    result = analyze(0.1 * make_noise(300, 2) + make_noise(300, 1, 1).to_numpy())
    assert sentences.describe_component(result, 2).startswith("No column follows PC2 closely")
    table = make_noise(300, 1).assign(x2=lambda table: 10 * table["x1"] + 0.5 * make_noise(300, 1, 1)["x1"])
    assert "one column alone" not in sentences.describe_component(analyze(table, Recipe(scaling="none")), 2)


def test_describe_methods_reports_rule_that_selected_no_component():
    assert "for display, as none was selected" in sentences.describe_methods(
        analyze(make_noise(200, 6), Recipe(keep="parallel"))
    )
    assert "was retained by parallel" in sentences.describe_methods(
        analyze(make_factors(200, 6, (3,)), Recipe(keep="parallel"))
    )
