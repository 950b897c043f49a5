"""The guesses that a user can override."""

from dataclasses import dataclass, fields
from typing import Any

from pca_core.errors import DataError

SPACES, WIDE_SPACES = " ", "  "
SEPARATORS = {
    "comma": ",",
    "semicolon": ";",
    "tab": "\t",
    "pipe": "|",
    "spaces": SPACES,
    "wide-spaces": WIDE_SPACES,
}
DECIMALS = {"point": ".", "comma": ","}

type Pivot = tuple[str | tuple[str, ...], str, str]  # the row key or keys, the column of names, the column of values


@dataclass(frozen=True)
class ReadOptions:
    """None means: find it out."""

    sheet: str | int | None = None  # a name, or a number from 1
    separator: str | None = None  # a character, or a name in SEPARATORS
    decimal: str | None = None
    header_row: int | None = None  # from 1, as an editor or a spreadsheet counts; 0 for no header
    encoding: str | None = None
    transpose: bool | None = None
    keep_all_rows: bool = False  # totals, footnotes, decoys and the like too
    raw_values: bool = False  # percentages, labelled codes and limits as the file stores them
    pivot: Pivot | None = None  # long to wide; None leaves the table as it is

    def __post_init__(self) -> None:
        if self.separator is not None:
            separator = {**SEPARATORS, r"\t": "\t"}.get(self.separator, self.separator)
            if separator != WIDE_SPACES and (len(separator) != 1 or not separator.isascii() or separator in '"\r\n\0'):
                raise DataError(
                    f"The separator is {self.separator!r}, but must be one character or one of {', '.join(SEPARATORS)}."
                )
            object.__setattr__(self, "separator", separator)
        if self.decimal is not None:
            object.__setattr__(self, "decimal", DECIMALS.get(self.decimal, self.decimal))
            if self.decimal not in DECIMALS.values():
                raise DataError(f"The decimal mark is {self.decimal!r}, but must be a point or a comma.")
        if self.header_row is not None and (not isinstance(self.header_row, int) or self.header_row < 0):
            raise DataError(f"The header row is {self.header_row!r}, but must be a line number from 1, or 0 for none.")
        if self.pivot is not None:
            object.__setattr__(self, "pivot", _normalize_pivot(self.pivot))
            if self.transpose:
                raise DataError(
                    "pivot and transpose cannot be combined. Turn transposing off, and swap the pivot’s row and column."
                )

    def to_overrides(self) -> dict[str, Any]:
        return {
            field.name: value for field in fields(self) if (value := getattr(self, field.name)) is not field.default
        }


def _normalize_pivot(pivot: object) -> Pivot:
    match pivot:
        case [str(row), str(column), str(value)]:
            row_keys = [row]
        case [[_, *_] as rows, str(column), str(value)] if all(isinstance(name, str) for name in rows):
            row_keys = list(map(str, rows))
        case _:
            raise DataError(
                f"pivot is {pivot!r}, but must be three column names: (row, column, value). "
                "The row may be a list of names."
            )
    if len({*row_keys, column, value}) < len(row_keys) + 2:
        raise DataError(f"pivot is {pivot!r}, but must name each column only once.")
    return row_keys[0] if len(row_keys) == 1 else tuple(row_keys), column, value
