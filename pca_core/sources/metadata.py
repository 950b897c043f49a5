"""Join a sample sheet to a table by ID."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from pca_core.errors import DataError
from pca_core.notes import LABEL_COLUMNS_ATTRIBUTE, PERCENT_COLUMNS_ATTRIBUTE
from pca_core.readers.column_names import is_identifier_name
from pca_core.stats.arrays import Indices
from pca_core.utils.text import format_count, join_items, join_quoted, make_unique_names, quote
lazy from pca_core.readers.formats.signatures.signature import FEATURE_ANNOTATION, normalize_key
lazy from pca_core.readers.frames import format_labels
lazy from pca_core.readers.layout import ROW_NAME
lazy from pca_core.sources.join_keys import Key, KeyPair, find_key_pair, list_keys
lazy from pca_core.sources.key_matching import UNMATCHED

MAX_QUOTED_IDS = 3


@dataclass(frozen=True, eq=False)
class Join:
    frame: pd.DataFrame  # the table's rows, with the sheet's columns appended
    columns: list[str]  # the names of those columns
    notes: list[str]


def join_metadata(frame: pd.DataFrame, sheet: pd.DataFrame) -> Join:
    """Append the columns of `sheet` other than its key to the rows of `frame`, whose data is not copied."""
    table_keys, sheet_keys = list_keys(frame, sheet), list_keys(sheet, frame)
    if (pair := find_key_pair(table_keys, sheet_keys)) is None:
        raise DataError(
            "The sample sheet has too few IDs in common with the table. "
            f"The table has {_describe_examples(table_keys)}, and the sheet has {_describe_examples(sheet_keys)}. "
            "Give both files a column with the same IDs, and name it ID."
        )
    if pair.sheet.repeat_count:
        codes = pair.sheet.codes
        repeated = pair.sheet.identifiers.exact.filter(np.bincount(codes[codes != UNMATCHED]) > 1)
        raise DataError(
            f"The sample sheet has more than one row for {join_quoted(repeated)} in its {_describe_key(pair.sheet)}. "
            "Keep one row for each ID."
        )
    table_names = make_unique_names(map(str, frame.columns.tolist()))
    table_indices, is_matched = {name: index for index, name in enumerate(table_names)}, pair.sheet_rows != UNMATCHED
    names, arrays = [], []
    for name, column in _list_label_columns(sheet, sheet_keys, pair.sheet):
        values = column.array.take(pair.sheet_rows, allow_fill=True)
        index = table_indices.get(name)
        if index is None or not _are_equal(frame.iloc[:, index].array[is_matched], values[is_matched]):
            names.append(name)
            arrays.append(values)
    names = make_unique_names([*table_names, *names])[len(table_names) :]
    labels = pd.DataFrame(dict(zip(names, arrays, strict=True)), index=frame.index, copy=False)
    joined = pd.concat([frame, labels], axis=1) if names else frame.copy(deep=False)
    joined.attrs = frame.attrs
    return Join(joined, names, _describe_join(pair))


def matches_header(frame: pd.DataFrame, sheet: pd.DataFrame) -> bool:
    """Whether the key of `sheet` matches the column names of `frame` and not its rows, so that it needs transposing."""
    if frame.columns.equals(pd.RangeIndex(frame.shape[1])):
        return False
    sheet_keys = list_keys(sheet, frame)
    header = Key("", pd.Series(frame.columns[_find_numeric_columns(frame)].to_flat_index()))
    if not len(header.identifiers) or (header_pair := find_key_pair([header], sheet_keys)) is None:
        return False
    row_pair = find_key_pair(list_keys(frame, sheet), sheet_keys)
    return row_pair is None or (row_pair.has_counter and not header_pair.has_counter)


def transpose_frame(frame: pd.DataFrame) -> pd.DataFrame:
    """Turn the numeric columns into rows, with their names as the index. Columns such as gene length are left out.

    The new columns are named by the index, or else by the first text column, or else by a first column of IDs.
    """
    names, samples = [str(name) for name in frame.columns.tolist()], _find_numeric_columns(frame)
    name_columns = [index for index, dtype in enumerate(frame.dtypes.tolist()) if dtype.kind == "O"]
    if names and ((is_identifier_name(names[0]) and not is_identifier_name(names[-1])) or names[0] == ROW_NAME):
        name_columns.append(0)
        samples = samples[samples > 0]
    declared_labels = frame.attrs.get(LABEL_COLUMNS_ATTRIBUTE, ())
    is_annotation = [
        names[index] in declared_labels or bool(FEATURE_ANNOTATION.fullmatch(normalize_key(names[index])))
        for index in samples.tolist()
    ]
    if not len(samples := samples[~np.array(is_annotation, bool)]):
        raise DataError("The table has no numeric columns to transpose.")
    features = frame.index
    if name_columns and not _has_meaningful_index(frame):
        features = pd.Index(frame.iloc[:, name_columns[0]])
    codes, distinct = pd.factorize(features.to_flat_index())
    labels = format_labels(distinct).to_list()
    feature_names = [labels[code] if code >= 0 else f"Row {row + 1}" for row, code in enumerate(codes.tolist())]
    numbers = frame.iloc[:, samples]
    is_nullable = any(not isinstance(dtype, np.dtype) for dtype in set(numbers.dtypes.tolist()))
    values = numbers.to_numpy(float, na_value=np.nan) if is_nullable else numbers.to_numpy()
    result = pd.DataFrame(values.T, numbers.columns.to_flat_index().rename(ROW_NAME), make_unique_names(feature_names))
    column_attributes = (LABEL_COLUMNS_ATTRIBUTE, PERCENT_COLUMNS_ATTRIBUTE)
    result.attrs = {key: value for key, value in frame.attrs.items() if key not in column_attributes}
    return result


def choose_table(first: pd.DataFrame, second: pd.DataFrame) -> int:
    """Return the index of the table: the frame with its samples in the header, or with more numbers for each ID."""
    frames = (first, second)
    needs_transposing = [matches_header(first, second), matches_header(second, first)]
    if sum(needs_transposing) == 1:
        return needs_transposing.index(True)
    keys = list_keys(first, second), list_keys(second, first)
    row_counts = [float(len(frame)) for frame in frames]
    if pair := find_key_pair(*keys):
        row_counts = [len(key.values) / len(key.identifiers) for key in (pair.table, pair.sheet)]
    elif pair := find_key_pair(*reversed(keys)):
        row_counts = [len(key.values) / len(key.identifiers) for key in (pair.sheet, pair.table)]
    sizes = []
    for frame, frame_keys, row_count in zip(frames, keys, row_counts, strict=True):
        id_count = sum(
            key.is_numeric and not key.may_be_measurement for key in frame_keys if key.column_index is not None
        )
        column_count = len(_find_numeric_columns(frame)) - id_count
        sizes.append((column_count >= 2, column_count * row_count, sum(dtype.kind == "f" for dtype in frame.dtypes)))
    return int(sizes[1] > sizes[0])


def _find_numeric_columns(frame: pd.DataFrame) -> Indices:
    return np.flatnonzero([dtype.kind in "iuf" for dtype in frame.dtypes.tolist()])


def _has_meaningful_index(frame: pd.DataFrame) -> bool:
    """Unlike the row numbers that sorting or filtering leaves."""
    return frame.index.name is not None or frame.index.dtype.kind not in "iu"


def _list_label_columns(sheet: pd.DataFrame, keys: list[Key], join_key: Key) -> list[tuple[str, pd.Series]]:
    levels = [key for key in keys if key.column_index is None and key is not join_key and _has_meaningful_index(sheet)]
    columns = [
        (str(name), column) for index, (name, column) in enumerate(sheet.items()) if index != join_key.column_index
    ]
    return [(key.name or ROW_NAME, key.values) for key in levels] + columns


def _are_equal(first: pd.api.extensions.ExtensionArray, second: pd.api.extensions.ExtensionArray) -> bool:
    """Compare the values, whatever their types: 1 equals 1.0, and a blank equals a blank."""
    (first_codes, first_values), (second_codes, second_values) = first.factorize(), second.factorize()
    return np.array_equal(first_codes, second_codes) and first_values.tolist() == second_values.tolist()


def _describe_key(key: Key) -> str:
    return f"column {quote(key.name)}" if key.name and key.name != ROW_NAME else "row names"


def _describe_examples(keys: list[Key]) -> str:
    if not keys:
        return "no column of IDs"
    key = max(
        keys, key=lambda key: (not key.may_be_measurement, not key.is_counter, key.has_id_name, key.is_mostly_distinct)
    )
    return f"{join_quoted(key.identifiers.exact.head(MAX_QUOTED_IDS))} in its {_describe_key(key)}"


def _describe_join(pair: KeyPair) -> list[str]:
    table_key, sheet_key = _describe_key(pair.table), _describe_key(pair.sheet)
    notes = [f"Joined the sample sheet by matching its {sheet_key} to the table’s {table_key}."]
    if pair.ignored_differences:
        notes.append(f"IDs that did not match exactly were matched by ignoring {join_items(pair.ignored_differences)}.")
    is_used = np.zeros(len(pair.sheet.values), bool)
    is_used[pair.sheet_rows[pair.sheet_rows != UNMATCHED]] = True
    for key, is_unmatched, template in (
        (pair.table, pair.sheet_rows == UNMATCHED, "The sample sheet has no match for {} of the table: {}."),
        (pair.sheet, ~is_used, "The table has no match for {} of the sample sheet: {}."),
    ):
        if len(codes := key.codes[is_unmatched]):
            names = key.identifiers.exact.gather(pd.unique(codes[codes != UNMATCHED]))
            parts = [join_quoted(names)] if len(names) else []
            if blank_count := int(np.count_nonzero(codes == UNMATCHED)):
                parts.append(f"{format_count(blank_count, 'row')} without an ID")
            notes.append(template.format(format_count(len(codes), "row"), ", and ".join(parts)))
    return notes
