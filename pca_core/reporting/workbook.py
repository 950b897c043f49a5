"""One Excel workbook with the whole analysis."""

from tempfile import TemporaryDirectory
from typing import BinaryIO

import pandas as pd
import xlsxwriter

from pca_core.analysis import Analysis
from pca_core.decomposition.retention import get_retention_rule
from pca_core.errors import DataError
from pca_core.exploration.labels import Labels
from pca_core.preprocessing.conditions import describe_conditions
from pca_core.projection import Projection
from pca_core.reporting import questionnaire, sentences, tables
from pca_core.reporting.datasets import ExportOptions, build_dataset
from pca_core.reporting.findings import summarize_fit
from pca_core.reporting.supplementary import tabulate_tests
from pca_core.utils.text import join_items, truncate_text

MAX_SHEET_ROWS, MAX_SHEET_COLUMNS, MAX_CELL_LENGTH = 1_048_576, 16_384, 32_767
BATCH_ROW_COUNT = 10_000


def check_sheet_capacity(analysis: Projection) -> None:
    if (row_count := analysis.source.require_rows("The workbook").row_count) >= MAX_SHEET_ROWS:
        raise DataError(
            f"A sheet holds {MAX_SHEET_ROWS - 1:,} rows under its header, and this table has {row_count:,}. "
            "Save the scores as CSV or Parquet instead."
        )


def write_workbook(
    analysis: Projection, options: ExportOptions, file: BinaryIO, label: str | Labels | None = None
) -> None:
    """The groups of `label`, or else of the default label, are tested."""
    check_sheet_capacity(analysis)
    summary, columns = tables.format_variance(analysis.variance), pd.Index(analysis.columns, name="Column")
    rotated_sheets, rotated_notes = questionnaire.build_sheets(analysis) if analysis.recipe.rotation else ({}, [])
    test_sheets, test_notes = tabulate_tests(analysis, label)
    notes = [*summarize_fit(analysis), *test_notes, *analysis.notes, sentences.describe_methods(analysis)]
    sheets = {
        "Summary": summary.assign(Kept=[number < analysis.kept for number in range(len(summary))]).reset_index(),
        "Loadings": analysis.loadings.set_axis(columns).reset_index(allow_duplicates=True),
        **rotated_sheets,
        "Weights": analysis.weights.set_axis(columns).reset_index(allow_duplicates=True),
        "Scores": build_dataset(analysis, options),
        "Notes": pd.DataFrame({"Note": notes + rotated_notes}),
        "Settings": _tabulate_settings(analysis),
        **test_sheets,
    }
    if analysis.recipe.categorical:
        sheets["Contributions"] = analysis.column_contributions.rename_axis("Column").reset_index(allow_duplicates=True)
    if (rotated := analysis.rotated_variance) is not None:
        sheets = {"Summary": sheets.pop("Summary"), "Rotated": tables.format_variance(rotated).reset_index(), **sheets}
    if isinstance(analysis, Analysis) and get_retention_rule(analysis.recipe.keep).needs_cross_validation:
        errors = analysis.cross_validation.errors.rename("Relative error").rename_axis("Components")
        sheets["Cross-validation"] = errors.reset_index()
    workbook_options = {"constant_memory": True, "nan_inf_to_errors": True}
    try:
        # xlsxwriter spools each sheet to a temporary file, which it does not delete after an error.
        with (
            TemporaryDirectory(ignore_cleanup_errors=True) as directory,
            xlsxwriter.Workbook(file, workbook_options | {"tmpdir": directory}) as book,
        ):
            for name, table in sheets.items():
                _write_sheet(book, name, table)
    except xlsxwriter.exceptions.XlsxFileError as error:
        raise DataError(f"The workbook could not be written: {error}. Save the scores as CSV instead.") from error


def _tabulate_settings(analysis: Projection) -> pd.DataFrame:
    def format_value(name: str, value: object) -> str:
        if name == "exclude":
            return join_items((f"row {row + 1}" for row in analysis.recipe.exclude), 1000)
        if name == "names":
            return join_items((f"{number} = {title}" for number, title in dict(analysis.recipe.names).items()), 300)
        if name == "missing_codes":
            return join_items((f"{column} = {code:.12g}" for column, code in analysis.recipe.sentinel_pairs), 300)
        if name == "where":
            return describe_conditions(analysis.recipe.where)
        if name == "ordinal":
            scales = dict(analysis.recipe.ordinal).items()
            return join_items((f"{truncate_text(column)} = {' < '.join(levels)}" for column, levels in scales), 100)
        if name == "columns" and value is None:
            return "every measurement"
        return join_items(value, 300) if isinstance(value, tuple) else str(value or "")

    settings = [(name, format_value(name, value)) for name, value in vars(analysis.recipe).items()]
    return pd.DataFrame(settings, columns=["Setting", "Value"])


def _write_sheet(book: xlsxwriter.Workbook, name: str, table: pd.DataFrame) -> None:
    """Write each cell by its dtype, since xlsxwriter's type inference would make "=1+1" a formula."""
    if table.shape[1] > MAX_SHEET_COLUMNS:
        raise DataError(
            f"A sheet holds {MAX_SHEET_COLUMNS:,} columns, and {name} needs {table.shape[1]:,}. Save it as CSV instead."
        )
    sheet, bold = book.add_worksheet(name), book.add_format({"bold": True, "bottom": 1})
    sheet.freeze_panes(1, 0)
    sheet.set_column(0, table.shape[1] - 1, 140 if name == "Notes" else 20)

    def write_text(row: int, column: int, value: object) -> None:
        if len(text := str(value)) > MAX_CELL_LENGTH:
            raise DataError(
                f"Row {row:,} holds more text in one cell than Excel allows. Save the scores as CSV instead."
            )
        sheet.write_string(row, column, text, None if row else bold)

    writers_by_kind = {"b": sheet.write_boolean, **dict.fromkeys("iuf", sheet.write_number)}
    writers = [writers_by_kind.get(dtype.kind, write_text) for dtype in table.dtypes]
    for column, title in enumerate(table.columns):
        write_text(0, column, title)
    for start in range(0, len(table), BATCH_ROW_COUNT):
        batch = table.iloc[start : start + BATCH_ROW_COUNT].to_numpy(object, na_value=None).tolist()
        for row, values in enumerate(batch, start + 1):
            for column, value in enumerate(values):
                if value is not None:
                    writers[column](row, column, value)
