"""An analysis whose labels and names contain formulas, markup and quotes that every output must escape."""

import numpy as np

from pca_core import Recipe, analyze
from tests.support.tables import make_tracks

UNSAFE_LABELS = ["=1+1", "<script>alert(1)</script>", "@SUM(A1)", "{=A1}", "http://127.0.0.1:9/x", "-5"]
UNSAFE_NAME = '"); stop("x") # </script>\'\\'


def analyze_unsafe_table():
    table = make_tracks(90).assign(genre=UNSAFE_LABELS * 15).rename(columns={"tempo": "=cmd|x"})
    table.loc[2, "energy"] = np.nan
    return analyze(table, Recipe(keep=3, missing="drop", exclude=[4], names={2: UNSAFE_NAME}))
