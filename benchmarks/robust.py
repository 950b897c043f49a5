"""The robust fit beside rrcov's PcaHubert, and the cost of cross-validation and of the check that offers the fit."""

import numpy as np

from benchmarks.inputs import TALL, TRACKS, WIDE, Inputs, Shape, format_shape, generate_table
from benchmarks.measure import (
    format_comparison,
    format_duration,
    measure_medians,
    measure_r_seconds,
    print_header,
    print_row,
)
from benchmarks.robust_claims import ROBUST, contaminate_rows
from pca_core import Recipe, analyze

COMPARED_SHAPE = (10_000, 30)
R_SCRIPT = """
table <- as.matrix(read.csv(commandArgs(TRUE)))
cat(median(replicate(3, system.time(rrcov::PcaHubert(table, scale = TRUE))[["elapsed"]])))
"""


def run_suite(inputs: Inputs) -> None:
    frame = contaminate_rows(np.random.default_rng(0), generate_table(COMPARED_SHAPE, has_label=False), 1000)
    inputs.directory.mkdir(parents=True, exist_ok=True)
    frame.to_csv(path := inputs.directory / "contaminated.csv", index=False)
    (seconds,), r_seconds = measure_medians(lambda: analyze(frame, ROBUST).scores), measure_r_seconds(R_SCRIPT, path)
    print_header("Robust fit, 10% outliers", "PCA Lens", "PcaHubert", "Ratio")
    cells = format_comparison([seconds, r_seconds]) if r_seconds else [format_duration(seconds), "needs rrcov", ""]
    print_row(format_shape(COMPARED_SHAPE), *cells)
    print_header("Table", "Classical fit", "With the check for far rows", "Robust fit", "With cross-validation")
    for shape in (COMPARED_SHAPE, TRACKS, TALL, WIDE):
        print_row(format_shape(shape), *map(format_duration, _measure_variants(shape)))


def _measure_variants(shape: Shape) -> list[float]:
    frame = generate_table(shape, has_label=False)
    return measure_medians(
        lambda: analyze(frame),
        lambda: analyze(frame).fit.distortion,
        lambda: analyze(frame, ROBUST),
        lambda: analyze(frame, Recipe(keep="cross-validation")),
        round_count=3,
    )
