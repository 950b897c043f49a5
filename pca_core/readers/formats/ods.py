"""Scan the XML of an OpenDocument workbook for what the library does not report."""

import html
import io
import re
import zipfile

from pca_core import limits
from pca_core.readers.formats.sheet_scan import SheetScan, check_extent

TABLE = re.compile(rb'<table:table [^>]*?table:name="([^"]*)"')
ROW = re.compile(rb"<table:table-row\b([^>]*)>")
CELL = re.compile(rb"<table:(?:covered-)?table-cell\b([^>]*)>")
HAS_VALUE = re.compile(rb"value-type=|<text:p[ >]")


def scan_sheets(data: bytes) -> dict[str, SheetScan]:
    """The library expands every sheet when it opens the file, so all are checked."""
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        parts = TABLE.split(archive.read("content.xml"))[1:]
    names = [html.unescape(name.decode(errors="replace")) for name in parts[::2]]
    return {name: _scan_sheet(name, xml) for name, xml in zip(names, parts[1::2], strict=True)}


def _scan_sheet(sheet: str, xml: bytes) -> SheetScan:
    scan, parts = SheetScan(), ROW.split(xml)[1:]
    row = row_count = column_count = cell_count = text_size = 0
    for row_attributes, content in zip(parts[::2], parts[1::2], strict=True):
        row_repeats, column, cells = _get_count(b"rows-repeated", row_attributes), 0, CELL.split(content)[1:]
        for attributes, text in zip(cells[::2], cells[1::2], strict=True):
            repeats = _get_count(b"columns-repeated", attributes)
            if HAS_VALUE.search(attributes + text):
                row_count, column_count = row + row_repeats, max(column_count, column + repeats)
                cell_count, text_size = cell_count + 1, text_size + len(text) * repeats * row_repeats
                if b'"percentage"' in attributes:
                    for index in range(column, column + min(repeats, limits.MAX_COLUMNS)):
                        scan.percent_counts[index] = scan.percent_counts.get(index, 0) + row_repeats
                if (span := _get_count(b"rows-spanned", attributes)) > 1 >= _get_count(b"columns-spanned", attributes):
                    scan.merged_ranges.append((column, row, row + span - 1))
            elif b"table:formula=" in attributes:
                scan.uncalculated_cells.append((column, row))
            column += repeats
        row += row_repeats
        check_extent(sheet, row_count, column_count, len(xml) // 20)
    check_extent(sheet, row_count, column_count, cell_count)
    limits.check_text_size(text_size, cell_count)
    return scan


def _get_count(name: bytes, attributes: bytes) -> int:
    match = name in attributes and re.search(name + rb'="(\d{1,18})', attributes)
    return int(match[1]) if match else 1
