"""The time from a file's bytes to ten components' scores."""

import io
from collections.abc import Callable
from pathlib import Path

import pandas as pd

from benchmarks.inputs import TALL, TRACKS, Inputs, format_shape
from benchmarks.measure import format_comparison, measure_medians, print_header, print_row
from benchmarks.peers import COMPONENT_COUNT, compute_sklearn_scores
from pca_core import Recipe, analyze, read_table


def run_suite(inputs: Inputs) -> None:
    print_header("File", "PCA Lens", "pandas and scikit-learn", "Ratio")
    for name, path in inputs.ensure_csv_files().items():
        _compare_readers(f"{name}, CSV", path, pd.read_csv, round_count=9)
    _compare_readers(
        f"{format_shape(TALL)}, Parquet", inputs.ensure_file(TALL, "parquet"), pd.read_parquet, round_count=5
    )
    _compare_readers(f"{format_shape(TRACKS)}, xlsx", inputs.ensure_file(TRACKS, "xlsx"), pd.read_excel, round_count=3)


def _compare_readers(
    name: str, path: Path, read_baseline: Callable[[io.BytesIO], pd.DataFrame], round_count: int
) -> None:
    data = path.read_bytes()
    times = measure_medians(
        lambda: analyze(read_table(data).frame, Recipe(keep=COMPONENT_COUNT)).scores,
        lambda: compute_sklearn_scores(read_baseline(io.BytesIO(data))),
        round_count=round_count,
    )
    print_row(name, *format_comparison(times))
