"""The time from a DataFrame to all eigenvalues and ten components' scores."""

from collections.abc import Callable
from statistics import geometric_mean

import pandas as pd

from benchmarks.inputs import FEATURES, SMALL, TRACKS, WIDE, Inputs, format_shape, generate_table
from benchmarks.measure import format_comparison, measure_medians, print_header, print_row
from benchmarks.peers import COMPONENT_COUNT, compute_imputed_scores, compute_sklearn_scores
from benchmarks.recipes import add_blanks
from pca_core import Recipe, analyze

SHAPES = (TRACKS, FEATURES, (1_000_000, 50), WIDE, (5000, 2000))
# IterativeImputer fits a regression for each column in each round, which takes minutes on the shapes above.
INCOMPLETE_SHAPES = (SMALL, (2000, 30), (30_000, 15))


def run_suite(inputs: Inputs) -> None:
    print_header("Table", "PCA Lens", "scikit-learn", "Ratio")
    frames = (generate_table(shape, has_label=False) for shape in SHAPES)
    _print_mean([_measure_speedup(frame, compute_sklearn_scores, 7) for frame in frames])
    print_header("With 5% blanks", "PCA Lens", "IterativeImputer and PCA", "Ratio")
    frames = (add_blanks(generate_table(shape, has_label=False)) for shape in INCOMPLETE_SHAPES)
    _print_mean([_measure_speedup(frame, compute_imputed_scores, 3) for frame in frames])


def _print_mean(speedups: list[float]) -> None:
    print_row("Geometric mean", "", "", f"{geometric_mean(speedups):.1f}x")


def _measure_speedup(frame: pd.DataFrame, run_peer: Callable[[pd.DataFrame], object], round_count: int) -> float:
    times = measure_medians(
        lambda: analyze(frame, Recipe(keep=COMPONENT_COUNT)).scores, lambda: run_peer(frame), round_count=round_count
    )
    print_row(format_shape(frame.shape), *format_comparison(times))
    return times[1] / times[0]
