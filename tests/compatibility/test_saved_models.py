import json

import pandas as pd
import pytest
from numpy.testing import assert_allclose

from pca_core import Recipe, apply_model, load_model, read_table, reopen
from pca_core.decomposition.methods import METHODS
from pca_core.decomposition.retention import RETENTION_RULES
from pca_core.decomposition.rotation import ROTATIONS
from pca_core.preprocessing.difference import DIFFERENCES
from pca_core.preprocessing.imputation import IMPUTERS
from pca_core.preprocessing.normalization import NORMALIZATIONS
from pca_core.preprocessing.pipeline import STEP_TYPES
from pca_core.preprocessing.scaling import SCALINGS
from tests.support.paths import FIXTURE_DIRECTORY


@pytest.mark.parametrize(("version", "scaling"), [(1, "standard"), (2, "pareto")])
def test_saved_model_loads_and_reproduces_scores(version, scaling):
    """The fixture files are immutable: every later version must read them unchanged."""
    model, table = (
        load_model(FIXTURE_DIRECTORY / f"model_format_{version}.json"),
        read_table(FIXTURE_DIRECTORY / "simulated_table.csv").frame,
    )
    expected = pd.read_csv(FIXTURE_DIRECTORY / f"model_format_{version}_scores.csv")
    applied = apply_model(model, table)
    pd.testing.assert_frame_equal(applied.scores.join(applied.outliers()), expected, rtol=0, atol=1e-9)
    reopened = reopen(model, table)
    assert reopened.recipe == Recipe(
        log=["plays", "skips"],
        scaling=scaling,
        missing="iterative",
        keep=3,
        rotation="varimax",
        flip=[2],
        names={1: "Drive"},
        exclude=[5],
    )
    assert_allclose(reopened.scores, expected.iloc[:, :3].drop(5), atol=1e-6)


STEP_MODEL_DIRECTORY = FIXTURE_DIRECTORY / "format_2_models"
STEP_MODEL_PATHS = sorted(STEP_MODEL_DIRECTORY.glob("*.json"))


@pytest.mark.parametrize("path", STEP_MODEL_PATHS, ids=lambda path: path.stem)
def test_saved_model_of_each_step_and_method_reproduces_scores(path):
    model, table = load_model(path), read_table(STEP_MODEL_DIRECTORY / "simulated_table.csv").frame
    expected = pd.read_csv(path.with_suffix(".csv"), index_col=0)
    applied = apply_model(model, table)
    pd.testing.assert_frame_equal(
        applied.scores.join(applied.outliers()), expected, rtol=0, atol=1e-8, check_index_type=False
    )
    scores = reopen(model, table).scores
    assert_allclose(scores, expected.loc[scores.index, scores.columns], atol=1e-6)


def test_saved_models_cover_every_step_and_method():
    documents = [json.loads(path.read_text()) for path in STEP_MODEL_PATHS]
    assert {step["step"] for document in documents for step in document["steps"]} == {kind.name for kind in STEP_TYPES}
    registries = {"scaling": SCALINGS, "missing": IMPUTERS, "normalization": NORMALIZATIONS, "difference": DIFFERENCES}
    for field, registry in (registries | {"rotation": ROTATIONS, "method": METHODS, "keep": RETENTION_RULES}).items():
        assert {getattr(load_model(path).recipe, field) for path in STEP_MODEL_PATHS} >= set(registry)
