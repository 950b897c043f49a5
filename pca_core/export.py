"""Save results from Python, atomically. The command line and the dashboard call the same writers."""

from os import PathLike
from pathlib import Path

lazy import plotly.graph_objects as go

from pca_core.analysis import Analysis
from pca_core.errors import DataError
from pca_core.projection import Projection
from pca_core.reporting.datasets import ExportOptions, TableFormat, write_dataset
from pca_core.utils.atomic_files import write_atomically
lazy from pca_core.plotting.figure_style import FigureStyle
lazy from pca_core.plotting.rendering import infer_figure_format, render_figure
lazy from pca_core.reporting.report import render_report
lazy from pca_core.reporting.workbook import write_workbook

type Destination = str | PathLike[str]


def save_scores(result: Projection, path: Destination, *, clusters: int | None = None, flags: bool = False) -> None:
    """Save names, labels and the kept scores: as Parquet if `path` ends in .parquet, and otherwise as CSV."""
    _save_dataset(result, ExportOptions("scores", clusters, flags), path)


def save_rebuilt(result: Projection, path: Destination) -> None:
    """Save the table as the kept components reproduce it, in its original units."""
    _save_dataset(result, ExportOptions("rebuilt"), path)


def save_prepared(result: Projection, path: Destination) -> None:
    """Save the used rows and columns after sentinel masking, log transforms and imputation."""
    _save_dataset(result, ExportOptions("prepared"), path)


def save_workbook(result: Projection, path: Destination, *, clusters: int | None = None, flags: bool = False) -> None:
    with write_atomically(path) as file:
        write_workbook(result, ExportOptions("scores", clusters, flags), file)


def save_report(
    result: Analysis, path: Destination, *, title: str = "PCA report", label: str | None = None, rows: bool = True
) -> None:
    """`label` colors the scatter; by default one is chosen. Without `rows` the report holds no row-level data."""
    if not isinstance(result, Analysis):
        raise DataError("A report needs the analysis that the model was fitted in, not the model applied to new rows.")
    with write_atomically(path) as file:
        label = label or result.schema.label_roles.default_label
        file.write(render_report(result, title, label=label, with_rows=rows))


def save_figure(
    figure: go.Figure,
    path: Destination,
    *,
    width_mm: float = 175,
    height_mm: float | None = None,
    font_size_pt: float = 8,
    dpi: int = 300,
    title: str = "",
    legend: bool = True,
    palette: str = "standard",
    background: str = "white",
) -> None:
    """Save a figure from `pca_core.plotting` as .svg, .png or .pdf. By default the height fits the content."""
    file_format = infer_figure_format(path)
    if not isinstance(figure, go.Figure):
        raise DataError(f"save_figure takes a figure, such as plot_scores(result); got {type(figure).__name__}.")
    style = FigureStyle(width_mm, height_mm, font_size_pt, dpi, title, legend, palette, background)
    with write_atomically(path) as file:
        file.write(render_figure(figure, file_format, style))


def infer_format(path: Destination) -> TableFormat:
    suffix = Path(path).suffix.lower()
    if suffix in (".xlsx", ".xls", ".ods", ".json", ".html", ".gz", ".zip", ".tsv"):
        raise DataError(f"Cannot write {path}: a table is saved as .csv or .parquet. For Excel, save the workbook.")
    return "parquet" if suffix in (".parquet", ".pq") else "csv"


def _save_dataset(result: Projection, options: ExportOptions, path: Destination) -> None:
    with write_atomically(path) as file:
        write_dataset(result, options, file, infer_format(path))
