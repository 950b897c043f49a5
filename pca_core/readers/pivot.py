"""Pivot a long table, which has a row for each value, to a wide one."""

from collections.abc import Iterable, Sequence

import numpy as np
import pandas as pd

from pca_core.errors import DataError
from pca_core.limits import check_density, check_shape
from pca_core.notes import LABEL_COLUMNS_ATTRIBUTE, PERCENT_COLUMNS_ATTRIBUTE
from pca_core.readers.column_names import YEAR, is_identifier_name, normalize_name
from pca_core.readers.frames import format_labels, has_fractions
from pca_core.readers.options import Pivot
from pca_core.stats.arrays import Indices
from pca_core.utils.column_errors import make_unknown_column_error
from pca_core.utils.text import format_count, join_items, join_quoted, make_unique_names, quote

MAX_QUOTED_PAIRS, MAX_TESTED_COLUMNS = 3, 50


def pivot_frame(frame: pd.DataFrame, pivot: Pivot, line_numbers: Indices) -> tuple[pd.DataFrame, list[str]]:
    """Return the wide frame and its reading notes. `line_numbers` locates the rows of `frame` in error messages."""
    row, column, value = pivot
    row_keys = [row] if isinstance(row, str) else list(row)
    _check_columns(frame, [*row_keys, column], value, line_numbers)
    row_codes = combine_codes(encode_column(frame[name]) for name in row_keys)
    column_codes, labels = pd.factorize(frame[column])
    row_count, column_count = int(row_codes.max()) + 1, len(labels)
    reason = f"Most pairs of {join_quoted(row_keys)} with {quote(column)} have no value, so pivot by other columns"
    check_density(row_count, column_count, len(frame), reason)
    check_shape(row_count, column_count)
    cell_indices = column_codes * row_count + row_codes
    other_names = [name for name in frame.columns if name not in (*row_keys, column, value)]
    if not pd.Index(cell_indices).is_unique:
        raise _make_duplicate_error(frame, [*row_keys, column], other_names, cell_indices)

    missing_count = row_count * column_count - len(frame)
    values = np.full(row_count * column_count, np.nan) if missing_count else np.empty(len(frame), frame[value].dtype)
    values[cell_indices] = frame[value].to_numpy()
    first_rows = np.flatnonzero(~pd.Index(row_codes).duplicated())
    carried = [name for name in other_names if _is_constant_within_rows(frame[name], first_rows[row_codes])]
    kept = [*row_keys, *carried]
    names = make_unique_names([*kept, *format_labels(labels).to_list()])[len(kept) :]
    measurements = pd.DataFrame(values.reshape(column_count, row_count).T, columns=names, copy=False)
    wide = pd.concat([frame[kept].take(first_rows).reset_index(drop=True), measurements], axis=1)
    wide.attrs = _build_attributes(frame, row_keys, carried, dict.fromkeys(names, value))

    notes = [
        f"Pivoted from long to wide: {format_count(row_count, 'row')} by {join_quoted(row_keys)}, and "
        f"{format_count(column_count, 'column')} named by {quote(column)}, with the values of {quote(value)}."
    ]
    if missing_count:
        notes.append(f"Left {format_count(missing_count, 'cell')} blank, for which the file has no row.")
    if dropped := [name for name in other_names if name not in carried]:
        notes.append(f"Left out {join_quoted(dropped)}, whose values differ within a row of the wide table.")
    return wide, notes


def encode_column(column: pd.Series) -> Indices:
    """Number the distinct values from 0 in order of first appearance. A blank is a value too."""
    return pd.factorize(column, use_na_sentinel=False)[0]


def combine_codes(code_arrays: Iterable[Indices]) -> Indices:
    """Number the distinct combinations of one or more results of `encode_column` in the same way."""
    combined, *others = code_arrays
    for codes in others:
        combined = pd.factorize(combined * (codes.max() + 1) + codes)[0]
    return combined


def _check_columns(frame: pd.DataFrame, keys: Sequence[str], value: str, line_numbers: Indices) -> None:
    for name in (*keys, value):
        if name not in frame.columns:
            raise make_unknown_column_error(name, frame.columns.tolist())
    if frame[value].dtype.kind not in "iuf":
        examples = frame[value].dropna().drop_duplicates()
        words = examples[pd.to_numeric(examples, errors="coerce").isna()]
        content = f"text such as {join_quoted((words if len(words) else examples)[:3])}" if len(examples) else "nothing"
        raise DataError(
            f"The pivot’s value column {quote(value)} must hold numbers, but holds {content}. "
            "The pivot’s columns are given in the order row, column, value."
        )
    for name in keys:
        if len(lines := line_numbers[frame[name].isna().to_numpy()]):
            raise DataError(
                f"The pivot’s key column {quote(name)} is blank in {format_count(len(lines), 'row')}, starting on "
                f"line {lines[0]:,}. Fill in those cells, or delete their rows."
            )


def _make_duplicate_error(
    frame: pd.DataFrame, keys: list[str], other_names: Sequence[str], cell_indices: Indices
) -> DataError:
    repeated_rows = np.flatnonzero(pd.Index(cell_indices).duplicated())
    repeated_rows = repeated_rows[~pd.Index(cell_indices[repeated_rows]).duplicated()]
    examples = [format_labels(pd.Index(frame[name].iloc[repeated_rows[:MAX_QUOTED_PAIRS]])) for name in keys]
    pairs = join_items(f"{quote(', '.join(row))} with {quote(column)}" for *row, column in zip(*examples, strict=True))
    remedy = "Delete or average the repeated rows, or add the columns that tell them apart to the pivot’s row columns."
    if name := _find_missing_key(frame, other_names, cell_indices):
        remedy = f"Add {quote(name)} to the pivot’s row columns, which makes each pair unique."
    return DataError(
        f"The pivot needs one value for each pair of {join_quoted(keys[:-1])} with {quote(keys[-1])}, but found "
        f"{format_count(len(repeated_rows), 'repeated pair')}, starting with {pairs}. {remedy}"
    )


def _find_missing_key(frame: pd.DataFrame, names: Sequence[str], cell_indices: Indices) -> str | None:
    """Return the column of fewest levels that makes the pairs unique, other than a row counter or a measurement."""
    level_counts = {}
    for name in names[:MAX_TESTED_COLUMNS]:
        if frame[name].notna().all() and not has_fractions(frame[name]):
            codes = encode_column(frame[name])
            if 2 * (codes.max() + 1) <= len(frame) == combine_codes([cell_indices, codes]).max() + 1:
                level_counts[name] = (codes.max(), is_identifier_name(name))
    return min(level_counts, key=level_counts.__getitem__, default=None)


def _is_constant_within_rows(column: pd.Series, first_row_indices: Indices) -> bool:
    codes = encode_column(column)
    return bool((codes == codes[first_row_indices]).all())


def _build_attributes(
    frame: pd.DataFrame, row_keys: list[str], carried: list[str], value_origins: dict[str, str]
) -> dict:
    """`value_origins` maps each new column to the column of `frame` that its values come from."""
    origins, attributes = {name: name for name in (*row_keys, *carried)} | value_origins, dict(frame.attrs)
    declared_labels, percents = (
        attributes.pop(key, ()) for key in (LABEL_COLUMNS_ATTRIBUTE, PERCENT_COLUMNS_ATTRIBUTE)
    )
    # A numeric row key is no measurement. The schema gives years and IDs their own roles.
    labels = [name for name in (*row_keys, *carried) if name in declared_labels] + [
        name
        for name in row_keys
        if frame[name].dtype.kind in "iuf"
        and not (name in declared_labels or is_identifier_name(name) or YEAR.fullmatch(normalize_name(name)))
    ]
    declared = {
        LABEL_COLUMNS_ATTRIBUTE: labels,
        PERCENT_COLUMNS_ATTRIBUTE: [name for name, origin in origins.items() if origin in percents],
    }
    return attributes | {key: names for key, names in declared.items() if names}
