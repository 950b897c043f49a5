import json

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from pca_core import DataError, Recipe, analyze, analyze_stream, apply_model, load_model, read_table, reopen
from pca_core.cli.main import main
from pca_core.reporting.sentences import describe_methods
from tests.support.tables import compute_svd_pca, make_factors, make_noise

PARETO = Recipe(scaling="pareto", keep=3)


def make_unequal_columns(row_count, column_count):
    return make_factors(row_count, column_count) * np.geomspace(0.1, 100, column_count)


@pytest.mark.parametrize("shape", [(200, 7), (15, 60)])
def test_pareto_matches_svd_of_scaled_table(shape):
    table = make_unequal_columns(*shape)
    eigenvalues, _, scores = compute_svd_pca(table / np.sqrt(table.std()), standardize=False)
    result = analyze(table, PARETO)
    assert_allclose(result.variance["eigenvalue"], eigenvalues, rtol=1e-9)
    assert_allclose(result.scores, scores[:, :3], atol=1e-9)
    assert_allclose(result.loadings["PC1"], table.corrwith(result.scores["PC1"]), atol=1e-9)
    assert_allclose(analyze(table, Recipe(scaling="pareto", variance=1)).rebuilt(), table, atol=1e-8)
    assert "Pareto" in describe_methods(result)


def test_pareto_is_equal_through_stream_command_and_saved_model(tmp_path):
    (table := make_unequal_columns(200, 7)).to_csv(path := tmp_path / "table.csv", index=False)
    expected = analyze(table, PARETO).scores
    outputs = ["--scores", str(tmp_path / "s.csv"), "--model", str(tmp_path / "m.json")]
    assert main(["fit", str(path), "--scaling", "pareto", "--keep", "3", *outputs]) == 0
    model = load_model(tmp_path / "m.json")
    assert json.loads((tmp_path / "m.json").read_text())["format"] == 2
    results = (
        analyze_stream(path, PARETO),
        apply_model(model, table),
        reopen(model, read_table(path).frame),
    )
    for scores in (pd.read_csv(tmp_path / "s.csv"), *(result.scores for result in results)):
        assert_allclose(scores, expected, atol=1e-9)


def test_pareto_noise_is_rarely_called_real():
    tables = (make_noise(60, 6, seed) * np.geomspace(1, 30, 6) for seed in range(100))
    assert sum(analyze(table, Recipe(scaling="pareto")).above_noise > 0 for table in tables) <= 10


def test_unknown_scaling_lists_the_known_ones():
    with pytest.raises(DataError, match="“standard”, “none” and “pareto”"):
        Recipe(scaling="range")
