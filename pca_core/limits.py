"""Size limits for files and tables."""

from pca_core.errors import DataError, TooLargeError

MAX_BYTES = 1_000_000_000
MAX_ROWS = 5_000_000
MAX_COLUMNS = 250_000
MAX_CELLS = 200_000_000
MAX_SMALLER_SIDE = 5_000
MAX_EMPTY_CELLS, MAX_CELLS_PER_VALUE = 4_000_000, 10
MAX_REPEATED_TEXT_BYTES, MAX_MEAN_CELL_BYTES = 200_000_000, 200


def check_bytes(byte_count: int, subject: str = "The file") -> None:
    if byte_count > MAX_BYTES:
        raise TooLargeError(f"{subject} is larger than the limit of {MAX_BYTES / 1e9:g} GB.")


def check_shape(row_count: int, column_count: int) -> None:
    if column_count > MAX_COLUMNS:
        message = f"The table has {column_count:,} columns, and the limit is {MAX_COLUMNS:,}. Remove some columns."
        raise DataError(message)
    if row_count > MAX_ROWS:
        raise TooLargeError(f"The table has {row_count:,} rows, and the limit is {MAX_ROWS:,}.")
    if row_count * column_count > MAX_CELLS:
        raise TooLargeError(f"The table has {row_count * column_count:,} cells, and the limit is {MAX_CELLS:,}.")


def check_fitted_shape(row_count: int, column_count: int) -> None:
    if min(row_count, column_count) > MAX_SMALLER_SIDE:
        raise DataError(
            f"The fit has {row_count:,} rows and {column_count:,} columns, and one of the two must be at most "
            f"{MAX_SMALLER_SIDE:,}. Choose fewer columns, or remove some rows."
        )


def is_dense(row_count: int, column_count: int, value_count: int) -> bool:
    return row_count * column_count <= MAX_EMPTY_CELLS + MAX_CELLS_PER_VALUE * value_count


def check_density(row_count: int, column_count: int, value_count: int, reason: str) -> None:
    """Reject a small file of `value_count` values that would expand to a huge table."""
    if not is_dense(row_count, column_count, value_count):
        raise DataError(f"The file would spread over {row_count:,} rows and {column_count:,} columns. {reason}.")


def check_text_size(byte_count: int, cell_count: int) -> None:
    """Reject a file that repeats long text by reference."""
    if byte_count > MAX_REPEATED_TEXT_BYTES + MAX_MEAN_CELL_BYTES * cell_count:
        raise DataError(
            f"The file’s text would take {byte_count / 1e6:,.0f} MB once it is unpacked. "
            "Save it without its columns of long text."
        )


def check_streamed_width(column_count: int) -> None:
    if column_count > MAX_SMALLER_SIDE:
        gigabytes = column_count**2 * 8 / 1e9
        raise DataError(
            f"The table has {column_count:,} numeric columns. Streaming holds a number for every pair of columns "
            f"({gigabytes:.1f} GB a copy here), so its limit is {MAX_SMALLER_SIDE:,}. Remove some columns."
        )
