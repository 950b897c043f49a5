"""What a sheet declares beyond its values. Rows and columns count from 0."""

from dataclasses import dataclass, field

from pca_core.limits import check_density
from pca_core.utils.text import quote


@dataclass
class SheetScan:
    percent_counts: dict[int, int] = field(default_factory=dict)  # by column: the cells shown as percentages
    merged_ranges: list[tuple[int, int, int]] = field(default_factory=list)  # column, first row, last row
    uncalculated_cells: list[tuple[int, int]] = field(default_factory=list)  # column, row


def check_extent(sheet: str, row_count: int, column_count: int, cell_count: int) -> None:
    """The library lays a sheet out whole, so that one far-off cell could ask for all of the memory."""
    reason = f"Sheet {quote(sheet)} has a far-off or repeated cell: copy the table alone to a new file"
    check_density(row_count, column_count, cell_count, reason)
