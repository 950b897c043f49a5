"""read_table: any supported file to a DataFrame, with a note for every guess that may be wrong."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import cast

import pandas as pd

from pca_core.errors import DataError, UnknownSheetError
from pca_core.limits import check_shape
from pca_core.notes import SKIPPED_LINES_ATTRIBUTE, count_skipped_lines
from pca_core.readers import containers
from pca_core.readers.conversion import convert_table
from pca_core.readers.conversion_plan import describe_conversion, plan_conversion
from pca_core.readers.evidence import collect_evidence
from pca_core.readers.formats import read_raw_table
from pca_core.readers.formats.signatures import apply_signature
from pca_core.readers.formats.signatures.identifiers import has_count_columns
from pca_core.readers.frames import build_frame, describe_spellings
from pca_core.readers.options import Pivot, ReadOptions
from pca_core.readers.pivot import pivot_frame
from pca_core.readers.raw_table import RawTable
from pca_core.readers.row_filters.non_data import drop_non_data_rows
from pca_core.readers.row_filters.stacked import check_one_table
from pca_core.readers.row_filters.summaries import SUMMARY_LABEL, drop_summary_rows
from pca_core.readers.transposition import transpose_table
from pca_core.utils.text import join_quoted, make_unique_names


@dataclass(frozen=True, eq=False)
class Table:
    frame: pd.DataFrame
    notes: list[str]  # what was guessed
    options: ReadOptions  # what was not
    sheets: Sequence[str] = ()
    is_transposed: bool = False
    holds_counts: bool = False  # by its format or its identifiers, with the samples in rows; values are not checked


def read_table(
    source: containers.FileSource,
    *,
    sheet: str | int | None = None,
    separator: str | None = None,
    decimal: str | None = None,
    header_row: int | None = None,
    encoding: str | None = None,
    transpose: bool | None = None,
    keep_all_rows: bool = False,
    raw_values: bool = False,
    pivot: Sequence[str | Sequence[str]] | None = None,
) -> Table:
    """Read a path, bytes or a binary file. Each keyword overrides one guess; sheets and rows count from 1.

    `pivot` names the (row, column, value) columns of a long table. Its row part may list several columns.
    """
    options = ReadOptions(
        sheet,
        separator,
        decimal,
        header_row,
        encoding,
        transpose,
        keep_all_rows,
        raw_values,
        cast("Pivot | None", pivot),
    )
    table = read_raw_table(containers.load_bytes(source), options)
    filter_table(table, options, is_last_chunk=True)
    if not table.row_count or not table.names:
        raise DataError("The file has no rows of values.")
    declares_counts = table.declares_counts
    if is_transposed := should_transpose(table, options):
        if table.sample_format and table.is_hand_edited and not keep_all_rows:
            _drop_summaries_of_samples(table, options)
        table = transpose_table(table, is_requested=bool(transpose))
    check_shape(table.row_count, len(table.names))
    evidence, batches = collect_evidence(table, raw_values)
    plan = plan_conversion(table, evidence, options.decimal)
    plan.raise_errors()
    names, name_notes = complete_names(table.names, plan.is_dropped.tolist())
    converted = convert_table(table, names, batches, plan)
    if table.is_hand_edited and not keep_all_rows:
        check_one_table(converted)
        # In a long table, "Total" or "Mean" may name an indicator.
        if not options.pivot:
            drop_summary_rows(converted)
    notes = [*table.notes, *name_notes, *describe_conversion(plan, evidence, names)]
    notes += converted.describe_rejected_cells() + describe_spellings(converted)
    frame = build_frame(converted)
    if skipped_line_count := count_skipped_lines(notes):
        frame.attrs[SKIPPED_LINES_ATTRIBUTE] = skipped_line_count
    if options.pivot:
        frame, pivot_notes = pivot_frame(frame, options.pivot, table.line_numbers)
        notes += pivot_notes
    holds_counts = has_count_columns(frame) if declares_counts is None else declares_counts and is_transposed
    return Table(frame, notes, options, table.sheets, is_transposed, holds_counts)


def _drop_summaries_of_samples(table: RawTable, options: ReadOptions) -> None:
    """A row of totals would otherwise become one more gene."""
    if table.get_text(0).str.contains(SUMMARY_LABEL).any():
        evidence, batches = collect_evidence(table, options.raw_values)
        plan = plan_conversion(table, evidence, options.decimal)
        drop_summary_rows(convert_table(table, table.names, batches, plan))


def read_new_rows(source: containers.FileSource, options: ReadOptions) -> Table:
    """Read with the `options` of a fitted file. A workbook of one sheet may name that sheet differently."""
    try:
        return read_table(source, **options.to_overrides())
    except UnknownSheetError as error:
        if len(error.sheets) > 1:
            raise
    return read_table(source, **replace(options, sheet=None).to_overrides())


def filter_table(table: RawTable, options: ReadOptions, is_last_chunk: bool) -> None:
    """Remove what is not data, as far as that shows before the numbers are read."""
    if table.is_hand_edited:
        if not options.keep_all_rows:
            drop_non_data_rows(table, is_last_chunk)
        table.drop_rows(table.find_empty_rows())
    if not options.pivot:
        apply_signature(table, options)


def should_transpose(table: RawTable, options: ReadOptions) -> bool:
    if options.transpose is None:
        return table.sample_format is not None and not options.pivot
    return options.transpose


def complete_names(names: Sequence[str], is_dropped: Sequence[bool]) -> tuple[list[str], list[str]]:
    """Number the unnamed columns among those that are kept, and tell repeated names apart. Also return any note."""
    numbered, number = [], 0
    for index, (name, is_column_dropped) in enumerate(zip(names, is_dropped, strict=True)):
        number += not is_column_dropped
        numbered.append(name or (f"Empty column {index + 1}" if is_column_dropped else f"Column {number}"))
    unique = make_unique_names(numbered)
    renamed = [new for old, new in zip(numbered, unique, strict=True) if old != new]
    return unique, [f"Repeated column names were numbered: {join_quoted(renamed)}."] if renamed else []
