"""Export the scores, the reconstructed table or the prepared table as CSV or Parquet."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass, replace
from functools import partial
from itertools import compress
from typing import Any, BinaryIO, Literal

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
lazy import pyarrow.parquet as pq

from pca_core.analysis import Analysis
from pca_core.decomposition.outlier_rule import OutlierRule
from pca_core.exploration.grouping import find_clusters
from pca_core.exploration.supplementary import find_supplementary_rows, project_table_rows
from pca_core.projection import Projection
from pca_core.sources.base import Source
from pca_core.stats.arrays import Floats
from pca_core.utils.text import make_unique_names

type TableFormat = Literal["csv", "parquet"]

# A spreadsheet runs a cell that starts like this as a formula, unless it is just a number.
FORMULA_PATTERN = r"^\s*[=+\-@\t\r]"
NUMBER_PATTERN = r"^[-+]?(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?$|^[-+]$"


@dataclass(frozen=True)
class ExportOptions:
    kind: Literal["scores", "rebuilt", "prepared"] = "scores"
    clusters: int | None = None
    flags: bool = False  # T², Q and whether a row is unusual or an outlier


@dataclass(frozen=True)
class DatasetLayout:
    """The decisions that every block of one table must share."""

    carried_columns: list[str]
    has_row_names: bool
    has_status: bool
    outlier_rule: OutlierRule | None  # None: no flags
    integer_columns: frozenset[str] | None = None  # among the carried ones; None: decided for each block


def build_dataset(result: Projection, options: ExportOptions) -> pd.DataFrame:
    """Return every input row in order, with a `status` if some are not used; for "prepared", only used rows."""
    return _build_block_dataset(options, _create_layout(result, options), result)


def write_dataset(result: Projection, options: ExportOptions, file: BinaryIO, kind: TableFormat) -> None:
    layout = _create_layout(result, options)
    if kind == "parquet" and not result.source.is_in_memory:
        # A Parquet file has one schema, which is worth another pass.
        layout = replace(layout, integer_columns=_find_integer_columns(result.source, layout.carried_columns))
    write_frames(result.map_blocks(partial(_build_block_dataset, options, layout)), file, kind)


def _create_layout(result: Projection, options: ExportOptions) -> DatasetLayout:
    if options.clusters:
        result.source.require_rows("Finding clusters")
    rule = result.outlier_rule if options.flags else None
    return DatasetLayout(result.carried_columns, result.source.has_row_names, result.can_omit_rows, rule)


def _find_integer_columns(table: Source, names: Iterable[str]) -> frozenset[str]:
    if not (numeric := [name for name in names if name in table.numeric_index]):
        return frozenset()
    fraction_counts = table.reduce(_count_non_integers, table.get_indices(numeric))
    return frozenset(compress(numeric, fraction_counts == 0))


def _count_non_integers(block: Floats) -> np.ndarray:
    return np.count_nonzero((np.floor(block) < block) | (np.abs(block) >= 2.0**63), axis=0)


def cast_integer_columns(frame: pd.DataFrame, integer_columns: Collection[str] | None = None) -> pd.DataFrame:
    """Cast integer-valued columns, which NaN turns into floats, to Int64, and other numeric columns to float."""
    if integer_columns is None:
        floats = frame.select_dtypes("floating")
        is_integer = _count_non_integers(floats.to_numpy(float, na_value=np.nan)) == 0
        return frame.astype(dict.fromkeys(floats.columns[is_integer], "Int64"))
    numeric = frame.select_dtypes("number", exclude=["timedelta", "complex"]).columns
    return frame.astype({name: "Int64" if name in integer_columns else float for name in numeric})


def write_frames(frames: Iterable[pd.DataFrame], file: BinaryIO, kind: TableFormat) -> None:
    writer = None
    try:
        for index, frame in enumerate(frames):
            text_columns = [name for name, dtype in frame.dtypes.items() if not _supports_dtype(kind, dtype)]
            table = pl.from_pandas(frame.astype(dict.fromkeys(text_columns, "str")))
            if kind == "csv":
                escape_csv_formulas(table).write_csv(file, include_header=not index)
                continue
            arrow = table.to_arrow()
            writer = writer or pq.ParquetWriter(pa.PythonFile(file, "w"), arrow.schema, use_dictionary=False)
            writer.write_table(arrow.cast(writer.schema))
    finally:
        if writer:
            writer.close()


def _supports_dtype(kind: TableFormat, dtype: Any) -> bool:
    """Whether the format has a type for these values. Intervals, periods and the like are written as text."""
    if isinstance(dtype, pd.CategoricalDtype):
        return _supports_dtype(kind, dtype.categories.dtype)
    is_parquet_type = kind == "parquet" and (dtype.kind == "m" or isinstance(dtype, pd.ArrowDtype))
    return dtype.kind in "biufM" or isinstance(dtype, pd.StringDtype) or is_parquet_type


def _build_block_dataset(options: ExportOptions, layout: DatasetLayout, analysis: Projection) -> pd.DataFrame:
    if options.kind == "prepared":
        prepared = analysis.prepared().set_axis(analysis.columns, axis=1).reset_index(drop=True)
        if isinstance(analysis, Analysis) and analysis.rejected_row_count:
            # The generated scripts read this last column.
            prepared[make_unique_names([*analysis.columns, "outlier"])[-1]] = ~analysis.is_inlier
        return prepared
    table, used_indices = analysis.table, analysis.used_rows.row_indices
    parts = [analysis.scores if options.kind == "scores" else analysis.rebuilt()]
    if options.clusters:
        parts.append(pd.DataFrame({"cluster": pd.array(find_clusters(analysis, options.clusters).codes + 1, "Int64")}))
    if layout.outlier_rule:
        parts.append(analysis.classify_rows(layout.outlier_rule).astype({"unusual": "boolean", "outlier": "boolean"}))
    results = pd.concat([part.reset_index(drop=True) for part in parts], axis=1)
    if len(used_indices) < table.row_count:
        results = results.set_axis(used_indices).reindex(range(table.row_count))
    if options.kind == "scores" and len(rows := find_supplementary_rows(analysis)):
        results.iloc[rows, : analysis.kept] = project_table_rows(analysis, rows, analysis.components.kept_numbers)
    if layout.has_status:
        codes = np.full(table.row_count, 1)
        codes[analysis.filtered_rows] = 3
        codes[list(analysis.excluded_rows)] = 2
        codes[used_indices] = 0
        statuses = pd.array(["used", "dropped", "excluded", "filtered"], "str").take(codes)
        results.insert(results.shape[1], "status", statuses, allow_duplicates=True)
    names = layout.carried_columns
    carried = table.frame.iloc[:, [table.column_index[name] for name in names]].set_axis(names, axis=1)
    carried = cast_integer_columns(carried, layout.integer_columns)
    # A frame's own index may be all that names its rows.
    carried = carried.reset_index(drop=not layout.has_row_names, allow_duplicates=True)
    names = make_unique_names(map(str, [*results.columns, *carried.columns]))
    names = names[results.shape[1] :] + names[: results.shape[1]]
    return pd.concat([carried, results], axis=1).set_axis(names, axis=1)


def escape_csv_formulas(table: pl.DataFrame) -> pl.DataFrame:
    """Prefix an apostrophe to cells and column names that a spreadsheet would evaluate as formulas."""

    def escape_column(text: pl.Series) -> pl.Series:
        if not (is_formula := text.str.contains(FORMULA_PATTERN)).any():
            return text
        return ("'" + text).zip_with(is_formula & ~text.str.contains(NUMBER_PATTERN), text).alias(text.name)

    text_columns = [column.cast(pl.String) for column in table if column.dtype in (pl.String, pl.Categorical)]
    table = table.with_columns(map(escape_column, text_columns))
    table.columns = make_unique_names(escape_column(pl.Series(table.columns)).to_list())
    return table
