"""User-facing errors."""

from collections.abc import Sequence


class DataError(ValueError):
    """Input that cannot be used. The message names the cause and the remedy."""


class TooLargeError(DataError):
    """A table with too many rows, cells or bytes to hold in memory, which streaming can still fit."""


class InvalidRowError(DataError):
    """A row that a step cannot take. A block raises it with its own `row` index, which each caller translates."""

    def __init__(self, row: int, predicate: str, row_name: str = "") -> None:
        super().__init__(row, predicate, row_name)
        self.row, self.predicate, self.row_name = row, predicate, row_name

    def __str__(self) -> str:
        return f"Row {self.row + 1:,}{f' ({self.row_name})' if self.row_name else ''} {self.predicate}"

    def add_offset(self, offset: int) -> InvalidRowError:
        return InvalidRowError(self.row + offset, self.predicate, self.row_name)


class TooFewColumnsError(DataError):
    """A table with fewer than two numeric columns to fit."""


class LongTableError(DataError):
    """A table that cannot be fitted as it stands, but looks long. `pivot` is the option that makes it wide."""

    def __init__(self, message: str, pivot: Sequence[object] = ()) -> None:
        super().__init__(message)
        self.pivot = pivot


class UnknownSheetError(DataError):
    """The requested sheet is not among the workbook's `sheets`."""

    def __init__(self, message: str, sheets: Sequence[str] = ()) -> None:
        super().__init__(message)
        self.sheets = sheets


def make_missing_package_error(feature: str, requirement: str) -> DataError:
    """The command names the library itself, so that it works after any kind of installation, and in any shell."""
    return DataError(f'{feature} needs an optional package. Install it with: pip install "{requirement}"')
