"""Time and peak memory of out-of-core fits."""

from pathlib import Path

import pyarrow.parquet as pq
from sklearn.decomposition import IncrementalPCA

from benchmarks.commands import EXECUTABLE
from benchmarks.inputs import Inputs, format_shape
from benchmarks.measure import (
    format_comparison,
    format_duration,
    format_megabytes,
    measure_command,
    measure_medians,
    print_header,
    print_row,
)
from benchmarks.peers import COMPONENT_COUNT
from pca_core import Recipe, analyze_stream
from pca_core.readers.chunks import BATCH_CELLS

SHAPES_BY_EXTENSION = {"parquet": (10_000_000, 50), "csv": (3_000_000, 20)}


def run_suite(inputs: Inputs) -> None:
    output_flags = [
        *("--scores", inputs.directory / "scores.parquet"),
        *("--report", inputs.directory / "report.html"),
        *("--model", inputs.directory / "model.json"),
    ]
    print_header("File", "`fit --stream`", "Peak memory", "With scores, report and model", "Peak memory")
    for extension, (row_count, column_count) in SHAPES_BY_EXTENSION.items():
        for shape in ((row_count // 10, column_count), (row_count, column_count)):
            command = (EXECUTABLE, "fit", inputs.ensure_file(shape, extension), "--stream")
            runs = measure_command(*command), measure_command(*command, *output_flags)
            cells = (cell for seconds, peak in runs for cell in (format_duration(seconds), format_megabytes(peak)))
            print_row(f"{format_shape(shape)}, {extension}", *cells)

    path = inputs.ensure_file(SHAPES_BY_EXTENSION["parquet"], "parquet")
    recipe = Recipe(scaling="none", keep=COMPONENT_COUNT)
    times = measure_medians(
        lambda: analyze_stream(path, recipe), lambda: _fit_incremental_pca(path), round_count=1, warm_up=False
    )
    print_header("Reading and fitting, unscaled", "PCA Lens", "IncrementalPCA", "Ratio")
    print_row(f"{format_shape(SHAPES_BY_EXTENSION['parquet'])}, parquet", *format_comparison(times))


def _fit_incremental_pca(path: Path) -> None:
    """Use the same batch size as `analyze_stream`. Neither side standardizes, which would need a second pass here."""
    file, pca = pq.ParquetFile(path), IncrementalPCA(COMPONENT_COUNT)
    names = [name for name in file.schema.names if name != "genre"]
    for batch in file.iter_batches(BATCH_CELLS // file.metadata.num_columns, columns=names):
        pca.partial_fit(batch.to_pandas())
