"""From a converted table to a pandas DataFrame."""

from collections import Counter
from unicodedata import is_normalized, normalize

import numpy as np
import pandas as pd
import polars as pl

from pca_core.notes import LABEL_COLUMNS_ATTRIBUTE, PERCENT_COLUMNS_ATTRIBUTE
from pca_core.readers.cells import BLANKS, CELL, IS_NOT_ASCII, evaluate_masks
from pca_core.readers.conversion import ConvertedTable
from pca_core.readers.raw_table import MAX_EXACT_INTEGER, NATIVE, TEXT, TextMatrix, format_numbers, strip_number_marks
from pca_core.stats.arrays import Floats, Mask, sample_indices
from pca_core.utils.text import join_quoted, quote

SPELLING_ROWS, SPELLING_COLUMNS, MAX_SPELLED_LABELS = 20_000, 50, 100
PROBE_ROWS = 200
# Up to this many runs of columns of one type, each run is a view of the values. More are cheaper to copy.
MAX_SHARED_RUNS = 50
FLOAT, INTEGER, OTHER = range(3)


def build_frame(table: ConvertedTable) -> pd.DataFrame:
    raw, values = table.raw, table.values
    types = np.full(len(table.names), OTHER)
    types[table.numeric_columns] = _find_integer_columns(values)
    columns = np.flatnonzero(~table.plan.is_dropped)
    runs = np.split(columns, np.flatnonzero(np.diff(types[columns])) + 1)
    if is_regrouped := len(runs) > MAX_SHARED_RUNS:
        runs = [columns[types[columns] == kind] for kind in (FLOAT, INTEGER, OTHER)]
    others, parts = _convert_other_columns(table, columns[types[columns] == OTHER]), []
    for run in filter(len, runs):
        slots = np.searchsorted(table.numeric_columns, run)
        if types[run[0]] == OTHER:
            parts.append(pd.DataFrame({column: others[column] for column in run.tolist()}, copy=False))
        else:
            block = values[:, slots] if is_regrouped else values[:, slots[0] : slots[-1] + 1]
            parts.append(pd.DataFrame(block.astype(np.int64) if types[run[0]] == INTEGER else block, copy=False))
    frame = pd.concat(parts, axis=1, ignore_index=True) if parts else pd.DataFrame()
    if is_regrouped:
        frame = frame.take(np.argsort(np.concatenate(runs)), axis=1)
    frame = frame.set_axis([table.names[column] for column in columns.tolist()], axis=1)
    for key, declared in (
        (LABEL_COLUMNS_ATTRIBUTE, raw.label_columns),
        (PERCENT_COLUMNS_ATTRIBUTE, raw.percent_columns),
    ):
        if declared and (names := [table.names[i] for i in table.numeric_columns if raw.names[i] in declared]):
            frame.attrs[key] = names
    return frame


def describe_spellings(table: ConvertedTable) -> list[str]:
    """Merging "Male" with "male" would also merge the genotypes "AA" and "Aa", so it is only pointed out."""
    notes, rows = [], sample_indices(table.raw.row_count, SPELLING_ROWS)
    for column in np.flatnonzero((table.raw.kinds == TEXT) & ~table.plan.is_numeric)[:SPELLING_COLUMNS]:
        distinct = table.raw.get_text(column).gather(rows).unique().drop_nulls()
        if len(distinct) > MAX_SPELLED_LABELS:
            continue
        labels = {normalize("NFC", label) for label in distinct.to_list()}
        keys = {label: normalize("NFKC", label).lower().strip(".\0") for label in labels}
        key_counts = Counter(keys.values())
        if similar := sorted(label for label, key in keys.items() if key_counts[key] > 1 and key not in BLANKS):
            pairs = join_quoted(sorted(similar, key=str.lower))
            notes.append(f"Spelt nearly alike in {quote(table.names[column])}, and kept as separate labels: {pairs}.")
    return notes


def format_labels(values: pd.Index) -> pl.Series:
    """Return `values`, none of which is blank, as text. A whole float has no decimal point."""
    if values.dtype.kind == "f":
        return format_numbers(values.to_numpy(float))
    return pl.Series(values.to_numpy() if values.dtype.kind in "iu" else pd.Series(values.astype(str))).cast(pl.String)


def has_fractions(column: pd.Series) -> bool:
    return column.dtype.kind == "f" and bool(
        (np.floor(values := column.to_numpy(float, na_value=np.nan)) < values).any()
    )


def _find_integer_columns(values: Floats) -> Mask:
    def are_integers(block: Floats) -> Mask:
        return ((np.floor(block) == block) & (np.abs(block) <= MAX_EXACT_INTEGER)).all(axis=0)

    is_integer = are_integers(values[:PROBE_ROWS])
    if len(values) > PROBE_ROWS:
        for column in np.flatnonzero(is_integer):
            is_integer[column] = are_integers(values[:, column])
    return is_integer


def _convert_other_columns(table: ConvertedTable, columns: np.ndarray) -> dict[int, pd.Series]:
    raw = table.raw
    slots, text_columns = raw.get_slots(), columns[raw.kinds[columns] == TEXT]
    text = _clean_labels(raw.text.take_columns(slots[text_columns]))
    cells, size = text.cells.to_pandas().array, raw.row_count
    result = {
        column: pd.Series(cells[index * size : (index + 1) * size], copy=False)
        for index, column in enumerate(text_columns.tolist())
    }
    for column in np.setdiff1d(columns, text_columns).tolist():
        result[column] = (
            raw.native[slots[column]] if raw.kinds[column] == NATIVE else raw.get_text(column)
        ).to_pandas()
    return result


def _clean_labels(text: TextMatrix) -> TextMatrix:
    """Turn the spellings of a blank into nulls, and compose accents. Each distinct label is tested once."""
    cells = strip_number_marks(text.cells)
    distinct = cells.unique()
    is_blank, is_accented = evaluate_masks(distinct, CELL.str.to_lowercase().is_in(BLANKS), IS_NOT_ASCII)
    if is_blank.any():
        is_null, is_code, is_long = evaluate_masks(
            cells, CELL.is_in(distinct.filter(is_blank).implode()), CELL.is_in(["NA", "Na"]), CELL.str.len_chars() > 2
        )
        is_code = is_code.reshape(text.shape)
        # Among two-letter codes, NA is Namibia or North America, and Na is sodium.
        for column in np.flatnonzero(is_code.any(axis=1) & ~is_long.reshape(text.shape).any(axis=1)):
            if text.get_column(column).unique().str.contains(r"^[A-Z].$").sum() > 3:
                is_null.reshape(text.shape)[column] &= ~is_code[column]
        cells = cells.set(pl.Series(is_null), None)
    if not all(is_normalized("NFC", label) for label in distinct.filter(is_accented).to_list()):
        cells = cells.str.normalize("NFC")
    return TextMatrix(cells, *text.shape)
