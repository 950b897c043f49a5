"""xlsx, xls and ods."""

import io
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any
from xml.etree import ElementTree

import fastexcel
import numpy as np
import polars as pl

from pca_core import limits
from pca_core.errors import DataError, UnknownSheetError
from pca_core.readers.cells import DOTTED_THOUSANDS, MAX_EXACT_DIGITS, parse_rows
from pca_core.readers.containers import (
    BINARY_MESSAGE,
    PROTECTED_MESSAGE,
    UNPACK_ERRORS,
    ZIP,
    decompress,
    make_damage_error,
)
from pca_core.readers.formats import ods
from pca_core.readers.formats.sheet_scan import SheetScan
from pca_core.readers.formats.xlsx import XlsxScanner
from pca_core.readers.layout import HEAD_ROWS, MAX_LAYOUT_COLUMNS, describe_layout, find_layout
from pca_core.readers.options import ReadOptions
from pca_core.readers.raw_table import RawTable, format_stored_numbers
from pca_core.utils.text import format_count, join_quoted, quote
from pca_core.utils.threads import map_threads

OLE = b"\xd0\xcf\x11\xe0"
# Cells that the library turns into floats although they are not numbers: TRUE, and text such as "001" or "1.10".
NOT_A_NUMBER = rf"^(?:true|false|0[0-9]+|[0-9]+\.[0-9]+0|[0-9]{{{MAX_EXACT_DIGITS + 1},}})$"


def matches(data: bytes) -> bool:
    return data.startswith((ZIP, OLE))


def list_sheets(data: bytes) -> list[str]:
    """Return the names of the sheets, or none if `data` is not a workbook that can be opened."""
    with suppress(DataError), _translate_errors():
        if matches(data := decompress(data)):
            return fastexcel.read_excel(data).sheet_names
    return []


@contextmanager
def _translate_errors() -> Iterator[None]:
    try:
        yield
    except DataError:
        raise
    except BaseException as error:
        # A damaged file can make the Rust code panic, and that is no Exception.
        known = (fastexcel.FastExcelError, ElementTree.ParseError, KeyError, NotImplementedError, *UNPACK_ERRORS)
        if not isinstance(error, known) and type(error).__name__ != "PanicException":
            raise
        raise (
            DataError(PROTECTED_MESSAGE) if "password" in str(error).lower() else make_damage_error("workbook")
        ) from error


def read_workbook(data: bytes, options: ReadOptions) -> RawTable:
    with _translate_errors():
        data, sheets, scans = _scan_workbook(data, options.sheet)
        sheet = _choose_sheet(data, list(scans))
        text, numbers, first_column = _load_sheet(data, sheet)

    rows = [[cell or "" for cell in row] for row in text.head(HEAD_ROWS + (options.header_row or 0)).rows()]
    cells = parse_rows(rows, min(text.width, MAX_LAYOUT_COLUMNS))
    layout = find_layout(rows, cells, options.header_row, has_one_header_row=bool(options.transpose))
    limits.check_shape(text.height - layout.start, text.width)
    notes = [f"Read the sheet {quote(sheet)}, out of {join_quoted(sheets)}."] if len(sheets) > 1 else []
    notes += describe_layout(layout, rows, range(1, len(rows) + 1), "row")
    scan, columns, percent_columns = scans[sheet], [], []
    row_indices = _resolve_declared_cells(scan, first_column, layout.start, text.height)
    for index, pair in enumerate(zip(text.get_columns(), numbers.get_columns(), strict=True)):
        indices = row_indices.get(index)
        column_text, column_numbers = (
            part.slice(layout.start) if indices is None else part.gather(indices) for part in pair
        )
        if not options.raw_values and 2 * scan.percent_counts.get(index + first_column, 0) > column_numbers.count() > 0:
            column_numbers = (column_numbers * 100).round_sig_figs(MAX_EXACT_DIGITS)
            percent_columns.append(layout.names[index] if index < len(layout.names) else "")
        columns.append(_merge_parsed_cells(column_text, column_numbers))
    names = [*layout.names, *[""] * len(columns)][: len(columns)]
    table = RawTable.from_columns(columns, names, np.arange(layout.start, text.height) + 1)
    if percent_columns:
        notes.append(f"Read the percentages in {join_quoted(percent_columns)} as the sheet shows them: 12% is 12.")
    if size := len(scan.uncalculated_cells):
        notes.append(
            f"Read {format_count(size, 'formula')} without a stored result as blank, starting in row "
            f"{scan.uncalculated_cells[0][1] + 1:,}. To calculate them, open the workbook in a spreadsheet and save it."
        )
    table.notes, table.header_cells, table.sheets, table.percent_columns = (
        notes,
        layout.main,
        sheets,
        set(percent_columns),
    )
    return table


def _scan_workbook(data: bytes, requested: str | int | None) -> tuple[bytes, list[str], dict[str, SheetScan]]:
    """Return data that the library can load safely, all sheets' names, and the scan of each sheet that may be read."""
    if data.startswith(OLE):
        if "EncryptedPackage".encode("utf-16-le") in data:
            raise DataError(PROTECTED_MESSAGE)
        if any(name.encode("utf-16-le") in data for name in ("WordDocument", "PowerPoint Document")) and (
            "Workbook".encode("utf-16-le") not in data
        ):
            raise DataError(BINARY_MESSAGE)
    parts = zipfile.ZipFile(io.BytesIO(data)).namelist() if data.startswith(ZIP) else []
    scans = ods.scan_sheets(data) if "content.xml" in parts else {}
    sheets = fastexcel.read_excel(data).sheet_names
    candidates = _find_sheets(sheets, requested)
    if "xl/workbook.xml" in parts:
        scanner = XlsxScanner(data)
        scans = {sheet: scanner.scan_sheet(sheet) for sheet in candidates}
        data = scanner.get_readable_data()
    return data, sheets, {sheet: scans.get(sheet) or SheetScan() for sheet in candidates}


def _find_sheets(sheets: list[str], requested: str | int | None) -> list[str]:
    if not sheets:
        raise make_damage_error("workbook")
    if requested is None:
        return sheets
    by_number = {str(number): name for number, name in enumerate(sheets, 1)}
    if name := (requested if requested in sheets else by_number.get(str(requested))):
        return [str(name)]
    message = (
        f"There is no sheet {quote(requested)}. The sheets are {join_quoted(sheets, 10)}, or their numbers from 1."
    )
    raise UnknownSheetError(message, sheets)


def _load_cells(data: bytes, sheet: str, dtype: Any, **options: Any) -> pl.DataFrame:
    reader = fastexcel.read_excel(data)
    return pl.DataFrame(reader.load_sheet(sheet, header_row=None, skip_rows=0, dtypes=dtype, eager=True, **options))


def _choose_sheet(data: bytes, sheets: list[str]) -> str:
    """Return the visible sheet with the most numbers."""

    def count_numbers(sheet: str) -> int:
        return sum(column.count() for column in _load_cells(data, sheet, "float").get_columns())

    if len(sheets) > 1:
        reader = fastexcel.read_excel(data)
        sheets = [sheet for sheet in sheets if _is_visible_table(reader, sheet)] or sheets[:1]
    return sheets[int(np.argmax(map_threads(count_numbers, sheets)))] if len(sheets) > 1 else sheets[0]


def _load_sheet(data: bytes, sheet: str) -> tuple[pl.DataFrame, pl.DataFrame, int]:
    """Return the cells as text, which keeps only nine decimals, and as floats, and the index of the first column."""
    indices: list[int] = []

    def record_index(column: Any) -> bool:
        indices.append(column.absolute_index)
        return True

    text, numbers = map_threads(
        lambda dtype: _load_cells(data, sheet, dtype, use_columns=record_index), ["string", "float"]
    )
    if _may_hold_dotted_thousands(text.head(HEAD_ROWS)):
        # The library takes the text "1.234" for a fraction. Only cells stored as numbers load as truth values.
        stored = _load_cells(data, sheet, "boolean")
        numbers = pl.DataFrame([numbers[name].set(stored[name].is_null(), None) for name in numbers.columns])
    return text, numbers, min(indices, default=0)


def _resolve_declared_cells(scan: SheetScan, first_column: int, start: int, row_count: int) -> dict[int, pl.Series]:
    """For each affected column, return the row that each row from `start` takes its value from, or null for none."""
    sources: dict[int, np.ndarray] = {}
    ranges = [(column, first, last, first) for column, first, last in scan.merged_ranges if first >= start]
    for column, first, last, source in ranges + [(column, row, row, -1) for column, row in scan.uncalculated_cells]:
        if column - first_column not in sources:
            sources[column - first_column] = np.arange(row_count)
        sources[column - first_column][first : last + 1] = source
    return {column: pl.Series(rows[start:]).replace(-1, None) for column, rows in sources.items()}


def _may_hold_dotted_thousands(text: pl.DataFrame) -> bool:
    """Whether in some column every number with a point has three digits after it."""
    cells = pl.concat(text.get_columns()) if text.width else pl.Series(dtype=pl.String)
    ambiguous_counts, dotted_counts = (
        cells.str.contains(pattern).fill_null(False).to_numpy().reshape(text.width, text.height).sum(axis=1)
        for pattern in (DOTTED_THOUSANDS, r"^[-+]?[0-9]*\.[0-9]+$")
    )
    return bool(((ambiguous_counts > 0) & (ambiguous_counts == dotted_counts)).any())


def _is_visible_table(reader: fastexcel.ExcelReader, sheet: str) -> bool:
    try:
        return reader.load_sheet(sheet, header_row=None, n_rows=0, dtypes="string").visible == "visible"
    except fastexcel.FastExcelError:  # a chart sheet has no cells
        return False


def _merge_parsed_cells(text: pl.Series, numbers: pl.Series) -> pl.Series:
    """Return floats where the column holds nothing else; otherwise text, with each number at full precision."""
    is_text = numbers.is_null() | text.str.contains(NOT_A_NUMBER)
    if numbers.null_count() == text.null_count() == is_text.sum():
        return numbers
    return text.zip_with(is_text, format_stored_numbers(numbers.to_numpy()))
