"""Turn a table's text into numbers by a plan. Whole files and chunks take this one path."""

from dataclasses import dataclass

import numpy as np

from pca_core.readers.cells import Cells, Kind
from pca_core.readers.conversion_plan import ConversionPlan
from pca_core.readers.evidence import ParsedBatch, apply_decimal_comma
from pca_core.readers.raw_table import NUMBER, RawTable, drop_array_rows
from pca_core.stats.arrays import Floats, Indices, Mask
from pca_core.utils.text import format_count, join_items, quote

MAX_REJECTION_NOTES, MAX_QUOTED_CELLS = 10, 3


@dataclass
class ConvertedTable:
    raw: RawTable
    names: list[str]  # one for each column of `raw`, none empty or repeated
    plan: ConversionPlan
    numeric_columns: Indices
    values: Floats  # (rows, numeric_columns)
    rejected_cells: np.ndarray  # (2, n): the column and the row of each word among numbers, ordered by both

    def drop_rows(self, is_dropped: Mask) -> None:
        if not is_dropped.any():
            return
        is_shared = self.values is self.raw.numbers
        self.raw.drop_rows(is_dropped)
        self.values = self.raw.numbers if is_shared else drop_array_rows(self.values, is_dropped)
        self.rejected_cells = self.rejected_cells[:, ~is_dropped[self.rejected_cells[1]]]
        self.rejected_cells[1] -= np.cumsum(is_dropped)[self.rejected_cells[1]]

    def describe_rejected_cells(self) -> list[str]:
        columns, starts, counts = np.unique(self.rejected_cells[0], return_index=True, return_counts=True)
        notes = []
        for column, start, size in list(zip(columns, starts, counts.tolist(), strict=True))[:MAX_REJECTION_NOTES]:
            text, rows = self.raw.get_text(column), self.rejected_cells[1, start : start + min(size, MAX_QUOTED_CELLS)]
            cells = join_items(f"{quote(text[row])} on line {self.raw.line_numbers[row]:,}" for row in rows.tolist())
            more = f", and {size - MAX_QUOTED_CELLS:,} more" if size > MAX_QUOTED_CELLS else ""
            notes.append(f"Not a number, so read as blank, in {quote(self.names[column])}: {cells}{more}.")
        if len(columns) > MAX_REJECTION_NOTES:
            notes.append(
                f"Words were also read as blanks in {format_count(len(columns) - MAX_REJECTION_NOTES, 'more column')}."
            )
        return notes


def convert_table(
    table: RawTable, names: list[str], batches: list[ParsedBatch], plan: ConversionPlan
) -> ConvertedTable:
    """Consumes `batches`, so that their memory is released as the values are written."""
    is_converted = plan.is_numeric & ~plan.is_dropped
    numeric_columns, number_columns = np.flatnonzero(is_converted), table.find_columns(NUMBER)
    rejected_cells = [np.empty((2, 0), np.intp)]
    if np.array_equal(numeric_columns, number_columns):
        return ConvertedTable(table, names, plan, numeric_columns, table.numbers, rejected_cells[0])
    slots, is_kept = np.cumsum(is_converted) - 1, is_converted[number_columns]
    values = np.empty((len(numeric_columns), table.row_count))
    values[slots[number_columns[is_kept]]] = table.numbers.T if is_kept.all() else table.numbers.T[is_kept]
    is_written = table.kinds == NUMBER
    while batches:
        columns, cells = batches.pop(0)
        batch_values, is_rejected = _convert_cells(columns, cells, plan)
        is_kept, is_written[columns] = is_converted[columns], True
        values[slots[columns[is_kept]]] = batch_values[is_kept]
        indices, rows = np.nonzero(is_rejected & is_kept[:, None])
        rejected_cells.append(np.array([columns[indices], rows]))
    # One file of several may have a date or a boolean where the others have numbers.
    values[slots[is_converted & ~is_written]] = np.nan
    return ConvertedTable(table, names, plan, numeric_columns, values.T, np.hstack(rejected_cells))


def _convert_cells(columns: Indices, cells: Cells, plan: ConversionPlan) -> tuple[Floats, Mask]:
    values, kinds = cells.values, cells.kinds
    if (has_comma := plan.has_decimal_comma[columns]).any():
        values[has_comma] = apply_decimal_comma(values[has_comma], kinds[has_comma])
    if np.isfinite(limits := plan.limit_values[columns]).any():
        values = np.where((kinds == Kind.BELOW_LIMIT) & np.isfinite(limits)[:, None], limits[:, None], values)
    is_rejected = np.isnan(values) | (kinds == plan.rejected_kinds[columns, None])
    if cells.units or plan.requires_unit.any():
        # Numbers in another unit than most are not comparable with them.
        is_expected = np.array(["", *cells.units], object) == plan.units[columns, None]
        is_expected[:, 0] = ~plan.requires_unit[columns]
        is_rejected |= ~np.take_along_axis(is_expected, cells.unit_codes, axis=1) & (values != 0)
    values[is_rejected] = np.nan
    return values, is_rejected & cells.is_filled
