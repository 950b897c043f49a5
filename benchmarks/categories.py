"""FAMD beside FactoMineR, and on a million rows."""

from functools import partial

import numpy as np
import pandas as pd

from benchmarks.inputs import Inputs, format_shape, generate_table
from benchmarks.measure import (
    format_comparison,
    format_duration,
    measure_medians,
    measure_r_seconds,
    print_header,
    print_row,
)
from pca_core import Recipe, analyze

SHAPE, CATEGORY_COUNT, LEVEL_COUNT = (50_000, 16), 8, 5
R_SCRIPT = """
table <- read.csv(commandArgs(TRUE), stringsAsFactors = TRUE)
library(FactoMineR)
cat(median(replicate(3, system.time(FAMD(table, graph = FALSE))[["elapsed"]])))
"""


def run_suite(inputs: Inputs) -> None:
    inputs.directory.mkdir(parents=True, exist_ok=True)
    print_header("FAMD, half of the columns with five levels", "PCA Lens", "FactoMineR", "Ratio")
    for row_count in (SHAPE[0], 1_000_000):
        frame, r_seconds = _generate_mixed_table(row_count), None
        (seconds,) = measure_medians(partial(_compute_scores, frame), round_count=7 if row_count == SHAPE[0] else 1)
        if row_count == SHAPE[0]:
            frame.to_csv(path := inputs.directory / "mixed.csv", index=False)
            r_seconds = measure_r_seconds(R_SCRIPT, path)
        cells = format_comparison([seconds, r_seconds]) if r_seconds else [format_duration(seconds), "", ""]
        print_row(format_shape(frame.shape), *cells)


def _compute_scores(frame: pd.DataFrame) -> pd.DataFrame:
    return analyze(frame, Recipe(categorical=frame.columns[:CATEGORY_COUNT], keep=5)).scores


def _generate_mixed_table(row_count: int) -> pd.DataFrame:
    frame, levels = generate_table((row_count, SHAPE[1]), has_label=False), np.array(list("abcde"))
    return frame.assign(
        **{name: levels[pd.qcut(frame[name], LEVEL_COUNT, labels=False)] for name in frame.columns[:CATEGORY_COUNT]}
    )
