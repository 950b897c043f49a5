"""Transpose a table whose samples stand in columns."""

import re

import numpy as np
import polars as pl

from pca_core.errors import DataError
from pca_core.limits import check_shape
from pca_core.notes import ReadingNote
from pca_core.readers.cells import parse_cells
from pca_core.readers.column_names import is_identifier_name
from pca_core.readers.layout import ROW_NAME, normalize_name
from pca_core.readers.raw_table import NATIVE, NUMBER, TEXT, RawTable, TextMatrix, format_stored_numbers
from pca_core.stats.arrays import Indices, Mask, sample_indices
from pca_core.utils.text import join_quoted, make_unique_names, quote

SAMPLE_ROWS, MAX_SAMPLE_CELLS = 200, 200_000
MAX_ANNOTATION_ROWS = 50
ANNOTATION_NAME = re.compile(r"(?i)(batch|group|class|label|condition|treatment|replicate|sex|gender|plate|run)")


def transpose_table(table: RawTable, is_requested: bool) -> RawTable:
    """The first column gives the new column names, unless it holds measurements. The old names become row names."""
    check_shape(len(table.names), table.row_count)
    is_numeric, is_empty = _classify_columns(table)
    has_names = not is_numeric[0] or table.sample_format is not None or _holds_identifiers(table)
    is_sample = find_sample_columns(table)
    is_sample[: int(has_names)] = False
    if not is_sample.any():
        raise DataError("The table has no numeric columns to transpose.")
    if has_names:
        names = [cell if cell.isalnum() else normalize_name(cell) for cell in table.get_text(0).fill_null("").to_list()]
    else:
        names = [f"Row {row + 1}" for row in range(table.row_count)]

    reason = "" if is_requested else f", as {table.sample_format} has its samples in columns"
    source = f" The column names come from {quote(table.names[0])}." if has_names else ""
    notes = [*table.notes, ReadingNote(f"Transposed{reason}.{source}", "" if is_requested else "transpose")]
    if omitted := [table.names[i] for i in np.flatnonzero(~is_sample & ~is_empty) if i or not has_names]:
        notes.append(f"Left out {join_quoted(omitted)}, which would not be samples.")

    samples = np.flatnonzero(is_sample & ~(is_empty & np.array([not name for name in table.names], bool)))
    table.take_columns(samples)
    sample_names = [name or f"Column {column + 1}" for name, column in zip(table.names, samples, strict=True)]
    labels = {ROW_NAME: pl.Series(sample_names)}
    labels |= {
        title: pl.Series(list(map(cells.get, table.names)), dtype=pl.String)
        for title, cells in table.sample_annotations.items()
    }
    annotation_rows = _find_annotation_rows(table, names)
    titles = make_unique_names([*labels, *(names[row] for row in annotation_rows)])[len(labels) :]
    for title, row in zip(titles, annotation_rows, strict=True):
        labels[title] = pl.Series(table.get_row_texts(slice(row, row + 1), len(samples))[0])
    if len(annotation_rows):
        notes.append(f"Read {join_quoted(titles)} as labels of the samples.")
    is_annotation = np.isin(np.arange(table.row_count), annotation_rows)
    table.drop_rows(is_annotation)

    numbers, text = np.empty((len(samples), 0)), TextMatrix.from_columns([], len(samples))
    if (table.kinds == NUMBER).all():
        numbers = np.asfortranarray(table.numbers.T)
    else:
        text = _to_text_matrix(table).transpose()
    names = [name for name, is_label in zip(names, is_annotation.tolist(), strict=True) if not is_label]
    kinds = np.full(len(names), TEXT if text.column_count else NUMBER)
    result = RawTable(names, kinds, numbers, text, [], samples + 1, notes, table.is_hand_edited)
    result.has_semicolons, result.sheets = table.has_semicolons, table.sheets
    result.prepend_text_columns(labels)
    return result


def find_sample_columns(table: RawTable) -> Mask:
    return _classify_columns(table)[0] & np.array([name not in table.label_columns for name in table.names], bool)


def _classify_columns(table: RawTable) -> tuple[Mask, Mask]:
    """From a seeded sample of the rows, return which columns are mostly numbers, and which hold nothing."""
    text, text_columns = table.text, table.find_columns(TEXT)
    rows = sample_indices(table.row_count, int(np.clip(MAX_SAMPLE_CELLS // len(table.names), 20, SAMPLE_ROWS)))
    cells = parse_cells(text.get_cells(np.arange(text.column_count)[:, None], rows), (text.column_count, len(rows)))
    is_numeric, is_empty = table.kinds != NATIVE, np.zeros(len(table.names), bool)
    is_empty[text_columns] = text.cells.is_null().to_numpy().reshape(text.shape).all(axis=1)
    is_numeric[text_columns] = cells.is_number.sum(axis=1) * 2 >= cells.is_filled.sum(axis=1)
    # A sparse column may show nothing in the sample.
    for slot in np.flatnonzero(~cells.is_filled.any(axis=1) & ~is_empty[text_columns]):
        column = parse_cells(text.get_column(slot), (table.row_count,))
        is_numeric[text_columns[slot]] = column.is_number.sum() * 2 >= column.is_filled.sum()
    return is_numeric, is_empty


def _holds_identifiers(table: RawTable) -> bool:
    first = table.get_text(0)
    if table.names[0] == ROW_NAME:
        return True
    if not first.str.contains(r"^\d+$").all() or first.n_unique() < len(first):
        return False
    return is_identifier_name(table.names[0]) or bool((first.cast(pl.Float64).diff() == 1).all())


def _find_annotation_rows(table: RawTable, names: list[str]) -> Indices:
    """Find the first rows, down to the last one of words that they hold, and those that are named like a label."""
    size = min(MAX_ANNOTATION_ROWS, table.row_count // 2)
    text = table.text
    cells = parse_cells(
        text.get_cells(np.arange(text.column_count)[:, None], np.arange(size)), (text.column_count, size)
    )
    is_words = (cells.is_filled & ~cells.is_number).sum(axis=0) * 2 > len(table.names)
    values = np.vstack([cells.values, table.numbers[:size].T])
    # Numbers above a row of words are codes only if they are few and whole.
    is_codes = np.array([len(set(row[row == row])) * 4 <= 3 * len(row) for row in values.T], bool)
    is_whole = ~(np.floor(values) < values).any(axis=0)
    is_in_block = np.logical_and.accumulate(is_words | (is_codes & is_whole))
    block_size = int(np.flatnonzero(is_words & is_in_block).max(initial=-1)) + 1
    is_named = np.array([bool(ANNOTATION_NAME.fullmatch(name)) for name in names[:size]], bool)
    return np.flatnonzero((np.arange(size) < block_size) | is_words | (is_named & is_whole))


def _to_text_matrix(table: RawTable) -> TextMatrix:
    cells = pl.concat([format_stored_numbers(table.numbers.ravel(order="F")), table.text.cells], rechunk=True)
    order = table.get_slots() + np.where(table.kinds == TEXT, table.numbers.shape[1], 0)
    return TextMatrix(cells, len(table.names), table.row_count).take_columns(order)
