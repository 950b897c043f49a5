"""Create the Source for a frame, an array or a path."""

import sys
from functools import partial
from os import PathLike
from typing import Any

import numpy as np
import pandas as pd

from pca_core.errors import DataError, TooLargeError
from pca_core.readers.options import ReadOptions
from pca_core.sources.base import Source
from pca_core.sources.frame import FrameSource
from pca_core.sources.frequencies import expand_frequencies
lazy from pca_core.readers.table import read_new_rows, read_table
lazy from pca_core.sources.dask_frames import DaskStream
lazy from pca_core.sources.files import FileStream, find_files
lazy from pca_core.sources.metadata import choose_table, join_metadata, matches_header, transpose_frame

type Sheet = pd.DataFrame | str | PathLike[str] | bytes

# A file that exceeds both is not worth reading twice to be told from its sheet.
MAX_SHEET_RATIO, MIN_OBVIOUS_TABLE_BYTES = 20, 1_000_000
JOIN_OPERATION = "Joining a sample sheet"
TRANSPOSITION_NOTE = "The sample sheet’s IDs match the table’s header, so the table was transposed."


def to_source(data: Any, metadata: Sheet | None = None) -> Source:
    if metadata is not None:
        table, sheet = to_source(data).require_rows(JOIN_OPERATION), read_sheet(metadata)
        if needs_transposing := matches_header(table.frame, sheet):
            table = FrameSource(transpose_frame(table.frame))
        return _attach_sheet(table, sheet, needs_transposing)
    if isinstance(data, Source):
        return data
    if hasattr(data, "__dask_graph__") and hasattr(data, "columns"):
        return DaskStream(data)
    if (polars := sys.modules.get("polars")) and isinstance(data, polars.DataFrame):
        data = data.to_pandas()
    elif isinstance(data, np.ndarray) and data.ndim == 2:
        data = pd.DataFrame(data, columns=[f"Column {index + 1}" for index in range(data.shape[1])])
    if not isinstance(data, pd.DataFrame):
        raise DataError(
            f"Expected a pandas DataFrame, a polars or Dask one, or a 2D array; got {type(data).__name__}. "
            "For a file, use analyze_file(path) or read_table(path).frame."
        )
    return FrameSource(data)


def open_file(
    path: str | PathLike[str] | bytes,
    *,
    metadata: Sheet | None = None,
    stream: bool = False,
    scheduler: str | None = None,
    progress: bool = False,
    is_sheet_inherited: bool = False,
    **overrides: Any,
) -> Source:
    """Read one file into memory, or stream a glob or a file that is too large.

    With `is_sheet_inherited`, `sheet` comes from a model, and a workbook's only sheet is read whatever its name.
    """
    options = ReadOptions(**overrides)
    if metadata is not None:
        reopen = partial(open_file, path, stream=stream, scheduler=scheduler, is_sheet_inherited=is_sheet_inherited)
        sheet, table = read_sheet(metadata), reopen(**overrides).require_rows(JOIN_OPERATION)
        is_undecided = options.transpose is None and not options.pivot and not table.is_transposed
        if needs_transposing := is_undecided and matches_header(table.frame, sheet):
            overrides["transpose"] = True
            table = reopen(**overrides).require_rows(JOIN_OPERATION)
        return _attach_sheet(table, sheet, needs_transposing)

    def read_into_memory(file: Any) -> FrameSource:
        table = read_new_rows(file, options) if is_sheet_inherited else read_table(file, **overrides)
        source = FrameSource.from_table(table)
        return source if options.keep_all_rows else expand_frequencies(source)

    if isinstance(path, bytes):
        return read_into_memory(path)
    if len(paths := find_files(path)) == 1 and not (stream or scheduler):
        try:
            return read_into_memory(paths[0])
        except TooLargeError as error:
            if progress:
                print(f"{error} Streaming it instead.", file=sys.stderr)
    return FileStream(paths, options, scheduler, progress)


def read_sheet(metadata: Sheet) -> pd.DataFrame:
    if not isinstance(metadata, str | PathLike | bytes):
        return to_source(metadata).require_rows(JOIN_OPERATION).frame
    try:
        return read_table(metadata, transpose=False).frame
    except DataError as error:
        raise DataError(f"The sample sheet could not be read. {error}") from error


def _attach_sheet(table: FrameSource, sheet: pd.DataFrame, was_transposed: bool) -> FrameSource:
    if table.column_index.keys() >= set(map(str, sheet.columns)):
        raise DataError("The sample sheet has no column that the table lacks. To analyse it, open it on its own.")
    join = join_metadata(table.frame, sheet)
    source = table.with_frame(join.frame)
    source.label_columns, source.metadata_columns = [*table.label_columns, *join.columns], join.columns
    source.metadata_notes = [TRANSPOSITION_NOTE, *join.notes] if was_transposed else join.notes
    return source


def find_table_index(first: bytes, second: bytes) -> int:
    """Of two files, return the index of the table. The other is its sample sheet."""
    if max(len(first), len(second)) > max(MAX_SHEET_RATIO * min(len(first), len(second)), MIN_OBVIOUS_TABLE_BYTES):
        return int(len(second) > len(first))
    return choose_table(read_table(first, transpose=False).frame, read_table(second, transpose=False).frame)
