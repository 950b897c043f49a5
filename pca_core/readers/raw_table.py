"""What every format's reader returns: named columns whose text has not been interpreted yet."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Self

import numpy as np
import polars as pl

from pca_core.stats.arrays import Floats, Indices, Mask

NUMBER, TEXT, NATIVE = range(3)
MAX_EXACT_INTEGER = 2**53
# A noncharacter after the text of a number that the file stores as one, so that no decimal mark can apply to it.
STORED_NUMBER_SUFFIX = "\ufdd0"


@dataclass(frozen=True)
class TextMatrix:
    """Stripped cells or nulls, column after column in one Series, so that no work is done for each column."""

    cells: pl.Series
    column_count: int
    row_count: int

    @classmethod
    def from_columns(cls, columns: Sequence[pl.Series], row_count: int) -> Self:
        cells = pl.concat([pl.Series(dtype=pl.String), *columns], rechunk=len(columns) > row_count).str.strip_chars()
        is_empty = cells == ""
        return cls(cells.set(is_empty, None) if is_empty.any() else cells, len(columns), row_count)

    @property
    def shape(self) -> tuple[int, int]:
        return self.column_count, self.row_count

    def get_column(self, index: int | np.integer) -> pl.Series:
        return self.cells.slice(int(index) * self.row_count, self.row_count)

    def get_cells(self, columns: Indices, rows: Indices) -> pl.Series:
        """Return the cells at these broadcast indices, in C order."""
        return self.cells.gather((columns * self.row_count + rows).ravel())

    def take_columns(self, columns: Indices) -> TextMatrix:
        if len(columns) and (np.diff(columns) == 1).all():
            cells = self.cells.slice(int(columns[0]) * self.row_count, len(columns) * self.row_count)
        else:
            cells = self.get_cells(columns[:, None], np.arange(self.row_count))
        return TextMatrix(cells, len(columns), self.row_count)

    def filter_rows(self, is_kept: Mask) -> TextMatrix:
        return TextMatrix(self.cells.filter(np.tile(is_kept, self.column_count)), self.column_count, int(is_kept.sum()))

    def transpose(self) -> TextMatrix:
        cells = self.get_cells(np.arange(self.column_count), np.arange(self.row_count)[:, None])
        return TextMatrix(cells, self.row_count, self.column_count)


@dataclass
class RawTable:
    """Each column is in `numbers`, `text` or `native`, as `kinds` says, in the order of `names`."""

    names: list[str]
    kinds: np.ndarray
    numbers: Floats  # (rows, columns), parsed already
    text: TextMatrix
    native: list[pl.Series]  # dates, booleans and the like
    line_numbers: Indices  # where each row stands in the file, from 1
    notes: list[str] = field(default_factory=list)
    is_hand_edited: bool = True  # so that it may hold footnotes and totals
    header_cells: Sequence[str] = ()  # as written, to find repeats of the header
    repeats_header: bool = False
    has_semicolons: bool = False  # such files come from locales where "1.234" is often 1234
    sheets: Sequence[str] = ()
    # What the file declares, by column name:
    label_columns: set[str] = field(default_factory=set)  # no measurements, whatever their type
    text_columns: set[str] = field(default_factory=set)  # never numbers
    percent_columns: set[str] = field(default_factory=set)  # stored as fractions, and multiplied by 100
    sample_format: str | None = None  # the title of a format that has its samples in columns
    declares_counts: bool | None = None  # whether the format holds counts; None if it does not say
    sample_annotations: dict[str, dict[str, str]] = field(default_factory=dict)  # by title, then by sample

    @classmethod
    def from_columns(
        cls, columns: Sequence[pl.Series], names: Sequence[str], line_numbers: Indices | None = None
    ) -> Self:
        """Without `line_numbers`, the table comes from a format that only programs write."""
        row_count = len(columns[0]) if columns else 0
        columns = [column if column.dtype in (pl.Float64, pl.String) else _normalize_type(column) for column in columns]
        dtypes = [column.dtype for column in columns]
        kinds = np.array(
            [NUMBER if dtype == pl.Float64 else TEXT if dtype == pl.String else NATIVE for dtype in dtypes]
        )
        floats, texts, native = ([columns[i] for i in np.flatnonzero(kinds == kind)] for kind in (NUMBER, TEXT, NATIVE))
        numbers = np.empty((row_count, len(floats)), order="F")
        for target, column in zip(numbers.T, floats, strict=True):
            target[:] = column.to_numpy()
        lines = np.arange(1, row_count + 1) if line_numbers is None else line_numbers
        text = TextMatrix.from_columns(texts, row_count)
        return cls(list(names), kinds, numbers, text, native, lines, is_hand_edited=line_numbers is not None)

    @property
    def row_count(self) -> int:
        return len(self.line_numbers)

    def find_columns(self, kind: int) -> Indices:
        return np.flatnonzero(self.kinds == kind)

    def get_slots(self) -> Indices:
        """Return each column's index among those of its kind."""
        slots = np.empty(len(self.kinds), np.intp)
        for kind in (NUMBER, TEXT, NATIVE):
            columns = self.find_columns(kind)
            slots[columns] = np.arange(len(columns))
        return slots

    def get_text(self, column: int | np.integer, rows: slice = slice(None)) -> pl.Series:
        """Return any column as text."""
        kind = self.kinds[column]
        slot = int(np.count_nonzero(self.kinds[:column] == kind))
        if kind == NUMBER:
            return format_numbers(self.numbers[rows, slot])
        if kind == NATIVE:
            return _format_native(self.native[slot][rows])
        return strip_number_marks(self.text.get_column(slot)[rows])

    def get_row_texts(self, rows: slice, max_columns: int) -> list[list[str]]:
        columns = [self.get_text(column, rows).to_list() for column in range(min(len(self.names), max_columns))]
        return [[cell or "" for cell in row] for row in zip(*columns, strict=True)]

    def find_empty_rows(self) -> Mask:
        return self.count_text_only_cells() == 0

    def count_text_only_cells(self) -> np.ndarray:
        """Count each row's filled text cells, or give -1 for a row that has a parsed number or a native value."""
        is_text_only = np.isnan(self.numbers[:, :1]).all(axis=1)
        if not is_text_only.any():
            return np.full(self.row_count, -1)
        is_text_only[is_text_only] = np.isnan(self.numbers[is_text_only]).all(axis=1)
        for column in self.native:
            is_text_only &= column.is_null().to_numpy()
        counts = np.count_nonzero(self.text.cells.is_not_null().to_numpy().reshape(self.text.shape), axis=0)
        return np.where(is_text_only, counts, -1)

    def drop_rows(self, is_dropped: Mask) -> None:
        if is_dropped.any():
            self.numbers, self.text = drop_array_rows(self.numbers, is_dropped), self.text.filter_rows(~is_dropped)
            self.native = [column.filter(~is_dropped) for column in self.native]
            self.line_numbers = self.line_numbers[~is_dropped]

    def take_columns(self, columns: Sequence[int] | Indices) -> None:
        """Keep these columns, in this order."""
        columns = np.asarray(columns, np.intp)
        kinds, slots = self.kinds[columns], self.get_slots()[columns]
        self.numbers = self.numbers.T[slots[kinds == NUMBER]].T
        self.text = self.text.take_columns(slots[kinds == TEXT])
        self.native = [self.native[slot] for slot in slots[kinds == NATIVE]]
        self.names, self.kinds = [self.names[column] for column in columns], kinds

    def prepend_text_columns(self, columns: dict[str, pl.Series]) -> None:
        """Add columns that are never numbers."""
        cells = pl.concat([TextMatrix.from_columns(list(columns.values()), self.row_count).cells, self.text.cells])
        self.text = TextMatrix(cells, len(columns) + self.text.column_count, self.row_count)
        self.names, self.kinds = [*columns, *self.names], np.append([TEXT] * len(columns), self.kinds)
        self.text_columns |= set(columns)


def drop_array_rows(values: Floats, is_dropped: Mask) -> Floats:
    """A slice spares a long table the copy, if only its last rows go."""
    kept_count = len(values) - int(is_dropped.sum())
    return values[:kept_count] if is_dropped[kept_count:].all() else values.T[:, ~is_dropped].T.copy(order="F")


def format_numbers(values: Floats) -> pl.Series:
    return pl.Series(values, nan_to_null=True).cast(pl.String).str.strip_suffix(".0")


def format_stored_numbers(values: Floats) -> pl.Series:
    """Return text that reads back as exactly `values`, whatever the file's decimal mark."""
    text = format_numbers(values)
    return (text + STORED_NUMBER_SUFFIX).zip_with(text.str.contains(".", literal=True).fill_null(False), text)


def strip_number_marks(text: pl.Series) -> pl.Series:
    return text.str.strip_suffix(STORED_NUMBER_SUFFIX) if text.str.ends_with(STORED_NUMBER_SUFFIX).any() else text


def _normalize_type(column: pl.Series) -> pl.Series:
    dtype = column.dtype
    if dtype.is_numeric() or dtype == pl.Null:
        floats = column.cast(pl.Float64)
        loses_digits = not dtype.is_float() and dtype != pl.Null and (floats.abs() >= MAX_EXACT_INTEGER).any()
        return column.cast(pl.String) if loses_digits else floats
    if dtype.is_nested() or dtype in (pl.Binary, pl.Object):
        return _format_native(column)
    return column


def _format_native(column: pl.Series) -> pl.Series:
    return pl.Series([None if cell is None else str(cell) for cell in column.to_list()], dtype=pl.String)
