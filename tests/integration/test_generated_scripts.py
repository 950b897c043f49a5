import os
import shutil
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from pca_core import Recipe, analyze, export, read_table
from pca_core.reporting import scripts
from tests.support.browser import ROOT
from tests.support.programs import require_program
from tests.support.tables import make_tracks
from tests.support.unsafe_text import UNSAFE_NAME

RECIPES = [
    Recipe(keep=3, exclude=[4], names={2: UNSAFE_NAME}, log=["plays"], flip=[1]),
    Recipe(keep=3, rotation="varimax", missing="iterative", flip=[2]),
    Recipe(keep=1, rotation="varimax", scaling="none"),
    Recipe(keep=3, scaling="pareto"),
    Recipe(exclude=range(250)),
    Recipe(rotation="varimax"),
    Recipe(keep=3, rotation="promax", scaling="none", flip=[2]),
    Recipe(keep=1, rotation="oblimin"),
    Recipe(rotation="oblimin"),
    Recipe(categorical=["genre"], keep=3),
    Recipe(categorical=["genre"], keep=2, scaling="none", rotation="varimax"),
    Recipe(method="robust", keep="cross-validation", scaling="pareto", exclude=[4]),
    Recipe(method="robust", keep=3, rotation="varimax", flip=[2]),
    Recipe(method="robust", keep=1, rotation="varimax", scaling="none"),
]


@pytest.mark.slow
@pytest.mark.parametrize("recipe", RECIPES)
@pytest.mark.parametrize("tool", ["pca_core", "scikit-learn", "R"])
def test_generated_scripts_reproduce_scores(tool, recipe, tmp_path):
    table, name = (
        make_tracks().assign(plays=np.arange(300) % 17 + 1.5).rename(columns={"tempo": UNSAFE_NAME}),
        "it's a.csv",
    )
    if recipe.rotation and recipe.keep == "variance":
        # Its 31 kept components have several local optima.
        table = pd.read_csv(ROOT / "sample_data/digits.csv")
    else:
        table.loc[2, "energy"] = np.nan
    if recipe.method == "robust":
        table.loc[20:50, "speech"] += 200
    table.to_csv(tmp_path / name, index=False, sep=":")
    result = analyze(read_table(tmp_path / name, separator=":").frame, recipe)
    export.save_prepared(result, tmp_path / scripts.PREPARED_FILE)
    result.model.save(tmp_path / scripts.MODEL_FILE)
    if tool == "R":
        require_program(shutil.which("Rscript"), "No R on PATH. Install it with: apt install r-base-core")
        program, script = (
            "Rscript",
            scripts.render_r_script(result) + 'write.csv(scores, "out.csv", row.names = FALSE)\n',
        )
    else:
        script = (
            scripts.render_sklearn_script(result)
            if tool == "scikit-learn"
            else scripts.render_pca_core_script(result, name, {"separator": ":"})
        )
        program, script = sys.executable, script + 'scores.to_csv("out.csv", index=False)\n'
    (tmp_path / "script").write_text(script, encoding="utf-8")
    subprocess.run(
        [program, "script"], cwd=tmp_path, check=True, capture_output=True, env={**os.environ, "PYTHONPATH": str(ROOT)}
    )
    actual = pd.read_csv(tmp_path / "out.csv")
    assert list(actual) == list(result.scores)
    assert_allclose(actual, result.scores, rtol=0, atol=1e-5 if recipe.rotation else 1e-9)
