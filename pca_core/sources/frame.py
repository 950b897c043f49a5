"""A pandas DataFrame as a Source."""

import hashlib
from collections.abc import Callable, Iterator, Sequence
from copy import copy
from decimal import Decimal
from functools import cached_property, reduce
from itertools import pairwise
from operator import add
from typing import Any, Self

import numpy as np
import pandas as pd

from pca_core.errors import DataError, InvalidRowError
from pca_core.limits import check_fitted_shape
from pca_core.notes import LABEL_COLUMNS_ATTRIBUTE, PERCENT_COLUMNS_ATTRIBUTE, SKIPPED_LINES_ATTRIBUTE
from pca_core.preprocessing.step import Encoder
from pca_core.sources.base import HEAD_ROWS, Source
from pca_core.stats.arrays import MIN_BLOCK_ROWS, Floats, Indices, Mask, choose_block_row_count, sample_indices
from pca_core.utils.text import join_quoted, make_unique_names, quote
from pca_core.utils.threads import WORKER_COUNT, map_threads
lazy from pca_core.readers.table import Table

MIN_SAMPLE_ROWS = 200
READING_ATTRIBUTES = (
    *("reading_options", "reading_notes", "skipped_line_count", "sheets", "is_transposed", "holds_counts"),
    *("label_columns", "percent_columns", "metadata_columns", "metadata_notes"),
)
NUMERIC_OBJECT_TYPES = {"integer", "floating", "mixed-integer-float", "decimal"}


class FrameSource(Source):
    """A DataFrame, or some of its rows, read a block at a time and never copied whole."""

    is_in_memory = True
    row_count: int
    sheets: Sequence[str] = ()  # of the workbook that it was read from
    is_transposed = False

    def __init__(self, frame: pd.DataFrame, thread_count: int = WORKER_COUNT) -> None:
        # A shallow copy: later edits to the caller's frame must not reach results computed on first use.
        self.frame = frame = frame.copy(deep=False)
        self.has_row_names = frame.index.name is not None or not frame.index.equals(pd.RangeIndex(len(frame)))
        # pandas would copy the attributes for every block.
        attributes, frame.attrs = frame.attrs, {}
        self.skipped_line_count = attributes.get(SKIPPED_LINES_ATTRIBUTE, 0)
        self.label_columns = attributes.get(LABEL_COLUMNS_ATTRIBUTE, ())
        self.percent_columns = attributes.get(PERCENT_COLUMNS_ATTRIBUTE, ())
        self.all_names = make_unique_names(map(str, frame.columns.tolist()))
        numbers, dtypes = frame, frame.dtypes.tolist()
        distinct_dtypes = set(dtypes)
        if any(map(_can_hold_numbers, distinct_dtypes)):
            numbers = _convert_numeric_objects(frame)
            dtypes = numbers.dtypes.tolist()
            distinct_dtypes = set(dtypes)
        self.numeric_names = self.all_names
        if any(dtype.kind not in "iuf" for dtype in distinct_dtypes):
            nonnumeric = [index for index, dtype in enumerate(dtypes) if dtype.kind not in "iuf"]
            numbers = numbers.set_axis(range(len(dtypes)), axis=1).drop(columns=nonnumeric)
            self.numeric_names = [self.all_names[index] for index in numbers.columns.tolist()]
        self._numbers = numbers
        has_nullable_dtype = any(not isinstance(dtype, np.dtype) and dtype.kind in "iuf" for dtype in distinct_dtypes)
        self._na_options: dict[str, Any] = {"na_value": np.nan} if has_nullable_dtype else {}
        self._row_subset: Indices | None = None
        self._thread_count = thread_count
        self.row_count = len(frame)
        self.head = self._read(slice(0, HEAD_ROWS))

    @classmethod
    def from_table(cls, table: Table) -> Self:
        source = cls(table.frame)
        source.reading_options, source.reading_notes = table.options.to_overrides(), table.notes
        source.sheets, source.is_transposed = table.sheets, table.is_transposed
        source.holds_counts = table.holds_counts
        return source

    def with_frame(self, frame: pd.DataFrame) -> FrameSource:
        """Return `frame`, which has the same rows, with this source's record of how they were read."""
        source = FrameSource(frame)
        for name in READING_ATTRIBUTES:
            setattr(source, name, getattr(self, name))
        return source

    def require_rows(self, operation: str) -> Self:
        return self

    @property
    def sample_frame(self) -> Self:
        return self

    def estimate_row_count(self) -> int:
        return self.row_count

    def check_fit_size(self, column_count: int) -> None:
        check_fitted_shape(self.row_count, column_count)

    def conform_to(self, columns: Sequence[str]) -> FrameSource:
        self.check_columns_present(columns, self.all_names)
        if not (nonnumeric := [name for name in columns if name not in self.numeric_index]):
            return self
        if text_names := [name for name in nonnumeric if self.get_column(name).notna().any()]:
            raise DataError(f"The model needs numbers in {join_quoted(text_names)}, but the table has text there.")
        # A column with no values at all has no numeric type.
        frame = self.frame.copy(deep=False)
        for name in nonnumeric:
            frame.isetitem(self.column_index[name], np.full(len(frame), np.nan))
        return self.with_frame(frame)

    def encode(self, encoders: Sequence[Encoder], is_checked: Mask | bool = True) -> Self:
        """Return a view whose numeric columns include the encoders' features. The others keep their indices."""
        if not encoders:
            return self
        features: dict[str, np.ndarray] = {}
        for encoder in encoders:
            for name, feature_names in encoder.feature_names.items():
                try:
                    values = encoder.encode(name, self.get_column(name), is_checked)
                except InvalidRowError as error:
                    raise self._locate_error(error, error.row) from None
                features.update(zip(feature_names, values.T, strict=True))
        numbers = self._numbers.set_axis(self.numeric_names, axis=1).reset_index(drop=True)
        for name in features.keys() & self.numeric_index.keys():
            numbers[name] = features.pop(name)
        numbers = pd.concat([numbers, pd.DataFrame(features, numbers.index)], axis=1)
        return self.with_numbers(numbers, numbers.columns.tolist())

    def with_numbers(self, numbers: pd.DataFrame | Floats, names: Sequence[str]) -> Self:
        """Return a view with other numeric columns. `numbers` has a row for each row of `frame`."""
        source = copy(self)
        vars(source).pop("numeric_index", None)
        source._numbers, source.numeric_names = pd.DataFrame(numbers, copy=False), list(names)
        source.head = source.all_rows._read(slice(0, HEAD_ROWS))
        return source

    def get_column_labels(self, names: Sequence[str]) -> pd.Index:
        """Return the frame's own labels, which need not be text."""
        labels = self.frame.columns
        if labels.is_unique and labels.inferred_type != "string" and self.column_index.keys() >= set(names):
            return labels[[self.column_index[name] for name in names]]
        return pd.Index(names)

    def compute_digest(self, names: Sequence[str]) -> str:
        digest = hashlib.sha256()
        for block in self.iter_blocks(self.get_indices(names)):
            # NaN and zero each have more than one bit pattern.
            digest.update(np.ascontiguousarray(np.where(np.isnan(block), np.inf, block + 0.0), "<f8").data)
        return digest.hexdigest()

    @property
    def row_indices(self) -> Indices:
        """The indices of this source's rows in `frame`."""
        return np.arange(self.row_count) if self._row_subset is None else self._row_subset

    @property
    def all_rows(self) -> Self:
        """The same columns, for every row of `frame`."""
        source = copy(self)
        source._row_subset, source.row_count = None, len(self.frame)
        return source

    @cached_property
    def column_index(self) -> dict[str, int]:
        """The index of each column in `frame`, by name."""
        return {name: index for index, name in enumerate(self.all_names)}

    def get_column(self, name: str) -> pd.Series:
        return self.frame.iloc[:, self.column_index[name]]

    def take_rows(self, rows: Indices) -> Self:
        """Return a view of `rows`, which must be distinct and sorted."""
        if len(rows) == self.row_count:
            return self
        subset = copy(self)
        subset._row_subset = rows if self._row_subset is None else self._row_subset[rows]
        subset.row_count = len(rows)
        return subset

    def exclude_rows(self, rows: Sequence[int]) -> Self:
        """`rows` are sorted indices into `frame`."""
        if rows and rows[-1] >= len(self.frame):
            raise DataError(f"Row {rows[-1] + 1:,} cannot be excluded, as the table has {len(self.frame):,} rows.")
        return self.take_rows(np.flatnonzero(~np.isin(self.row_indices, rows))) if rows else self

    def sample(self, column_count: int, max_cells: int) -> Self:
        """Return a seeded sample of as many rows of `column_count` columns as fit in `max_cells`."""
        return self.take_rows(sample_indices(self.row_count, max(max_cells // column_count, MIN_SAMPLE_ROWS)))

    def read_rows(self, row_indices: Indices, columns: Indices) -> Floats:
        return self.take_rows(row_indices).read_values(columns)

    def read_values(self, columns: Indices) -> Floats:
        """Return every row of `columns`. The result may be a read-only view."""
        if self.row_count <= MIN_BLOCK_ROWS:
            return self._read_block(slice(0, self.row_count), columns)
        return self.transform(lambda block: block, columns, len(columns))

    def iter_blocks(self, columns: Indices) -> Iterator[Floats]:
        return (self._read_block(rows, columns) for batch in self._split_blocks() for rows in batch)

    def reduce[Sum](self, task: Callable[[Floats], Sum], columns: Indices) -> Sum:
        def reduce_batch(batch: list[slice]) -> Sum:
            return reduce(add, (self._run_task(task, rows, columns) for rows in batch))

        return reduce(add, map_threads(reduce_batch, self._split_blocks()))

    def transform(self, task: Callable[[Floats], Floats], columns: Indices, width: int) -> Floats:
        """Stack the results of `task` for each block, which must have `width` columns."""
        result = np.empty((self.row_count, width), order="F")

        def write_batch(batch: list[slice]) -> None:
            for rows in batch:
                result[rows] = self._run_task(task, rows, columns)

        map_threads(write_batch, self._split_blocks())
        return result

    def _run_task[Value](self, task: Callable[[Floats], Value], rows: slice, columns: Indices) -> Value:
        try:
            return task(self._read_block(rows, columns))
        except InvalidRowError as error:
            raise self._locate_error(error, int(self.row_indices[rows][error.row])) from None

    def _locate_error(self, error: InvalidRowError, row: int) -> InvalidRowError:
        """Name `row` of `frame` by a text index, or else by the first column if that is text."""
        names = (self.frame.index[row], self.frame.iat[row, 0])
        return InvalidRowError(row, error.predicate, next((quote(name) for name in names if isinstance(name, str)), ""))

    def _split_blocks(self) -> list[list[slice]]:
        """Return one batch of consecutive row slices per thread, all of equal length."""
        block_count = -(-self.row_count // choose_block_row_count(len(self.numeric_names)))
        thread_count = max(min(self._thread_count, block_count), 1)
        batch_size = max(-(-block_count // thread_count), 1)
        edges = np.linspace(0, self.row_count, thread_count * batch_size + 1).astype(int).tolist()
        slices = [slice(*pair) for pair in pairwise(edges)]
        return [slices[start : start + batch_size] for start in range(0, len(slices), batch_size)]

    def _read_block(self, rows: slice, columns: Indices) -> Floats:
        is_in_head = self._row_subset is None and len(self.head) == self.row_count
        if not is_in_head and len(columns) * 4 < len(self.numeric_names):
            return self._read(rows, columns)
        return take_columns(self.head[rows] if is_in_head else self._read(rows), columns)

    def _read(self, rows: slice, columns: Indices | None = None) -> Floats:
        subset = self._numbers.iloc[rows if self._row_subset is None else self._row_subset[rows]]
        return (subset if columns is None else subset.iloc[:, columns]).to_numpy(np.float64, **self._na_options)


def take_columns(block: Floats, columns: Indices) -> Floats:
    """Return `columns` of `block`, as a view if they are contiguous."""
    if len(columns) and (np.diff(columns) == 1).all():
        return block[:, columns[0] : columns[-1] + 1]
    return block.T[columns].T


def _can_hold_numbers(dtype: Any) -> bool:
    return dtype.type in (np.object_, Decimal)


def _convert_numeric_objects(frame: pd.DataFrame) -> pd.DataFrame:
    """Databases and hand-built frames often hold numbers as Python objects."""
    result = frame.copy(deep=False)
    for index in np.flatnonzero(list(map(_can_hold_numbers, frame.dtypes))):
        column = frame.iloc[:, index]
        if pd.api.types.infer_dtype(column) in NUMERIC_OBJECT_TYPES:
            result.isetitem(index, pd.to_numeric(column).astype(float))
    return result
