"""A second table under the first, whose values would otherwise land in the first one's columns."""

import numpy as np

from pca_core.errors import DataError
from pca_core.readers.conversion import ConvertedTable

MAX_TESTED_COLUMNS = 50


def check_one_table(table: ConvertedTable) -> None:
    """Its header stands under an empty line, with a new word over each numeric column and numbers below."""
    raw, (columns, rows) = table.raw, table.rejected_cells
    # Where the header comes again, so do its units, which look like new names.
    if len(table.numeric_columns) < 2 or raw.repeats_header:
        return
    for row in np.intersect1d(*(rows[columns == column] for column in table.numeric_columns[:2])).tolist():
        follows_gap = (np.diff(raw.line_numbers[max(row - 2, 0) : row + 1]) > 1).any()
        is_over_numbers = (
            np.isnan(table.values[row]).all() and np.isfinite(table.values[row + 1 : row + 3, :2]).sum() == 4
        )
        if follows_gap and is_over_numbers and _are_new_names(table, row):
            raise DataError(
                f"A second table with other column names starts on line {raw.line_numbers[row]:,}. "
                "Save each table in a file or on a sheet of its own."
            )


def _are_new_names(table: ConvertedTable, row: int) -> bool:
    """Unlike "absent" twice."""
    (cells,) = table.raw.get_row_texts(slice(row, row + 1), MAX_TESTED_COLUMNS)
    words = [
        cell.lower() for cell, is_numeric in zip(cells, table.plan.is_numeric, strict=False) if cell and is_numeric
    ]
    return len({word for word in words if word[0].isalpha()} - {name.lower() for name in table.names}) == len(words)
