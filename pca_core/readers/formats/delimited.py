"""Delimited and space-aligned text. A bounded head gives the plan, by which any run of lines can be parsed."""

import re
from bisect import bisect_left
from collections.abc import Collection
from contextlib import suppress
from itertools import islice

from pca_core.errors import DataError
from pca_core.limits import check_shape
from pca_core.readers.cells import parse_rows
from pca_core.readers.containers import BINARY_MESSAGE
from pca_core.readers.encodings import decode_utf8
from pca_core.readers.layout import HEAD_ROWS, MAX_LAYOUT_COLUMNS, describe_layout, find_layout
from pca_core.readers.options import ReadOptions
from pca_core.readers.raw_table import RawTable
from pca_core.readers.row_filters.non_data import MAX_FOOTNOTE_ROWS, find_footnotes
from pca_core.readers.text.aligned import (
    ALIGNED_FIELD,
    NUMBER,
    check_in_one_part,
    convert_to_tabs,
    find_column_starts,
    get_delimiter,
)
from pca_core.readers.text.irregular import parse_irregular
from pca_core.readers.text.regular import TextPlan, count_byte, parse_regular
from pca_core.readers.text.separators import guess_separator, iter_records
from pca_core.utils.text import quote

OBVIOUS_SEPARATORS = {",", ";", "\t", "|"}
SEPARATOR_WORDS = {" ": "any run of spaces", "  ": "two or more spaces"}
HEAD_BYTES, MIN_HEAD_LINES = 65_536, 12


def read_delimited(data: bytes, options: ReadOptions, first_line: int = 1) -> RawTable:
    """`data` is UTF-8, and starts on line `first_line` of its file."""
    data = normalize_line_ends(data)
    plan = plan_text(data, options)
    newline_count = count_byte(data, "\n")
    check_shape(newline_count + (not data.endswith(b"\n")) - plan.skipped_line_count, len(plan.layout.names))
    table = parse_lines(
        data, plan, plan.skipped_line_count, first_line, newline_count, may_have_footnotes=not options.keep_all_rows
    )
    table.notes[:0] = plan.notes
    return table


def normalize_line_ends(data: bytes) -> bytes:
    """Old Macs end lines with a lone CR, and files that were pasted together mix them in."""
    return re.sub(rb"\r+\n|\r", b"\n", data) if re.search(rb"\r[^\n]", data[: 4 * HEAD_BYTES]) else data


def plan_text(data: bytes, options: ReadOptions) -> TextPlan:
    head, is_whole = _read_head(data, options.header_row or 0)
    if head.count("\0") > max(len(head) // 100, 1):
        raise DataError(BINARY_MESSAGE)
    if re.match(r"\s*<(\?xml|!doctype|html|table)", head, re.IGNORECASE):
        raise DataError(
            "This is an HTML or XML page, not a table. Open it in a spreadsheet and save it as CSV or xlsx."
        )
    declared = re.match(r'"?sep=(.)"?\r?\n', head)
    head = head.replace("\r", "") if not declared else "\n" + head[declared.end() :].replace("\r", "")
    is_declared = declared and declared[1].isascii() and declared[1] not in '"\r\0'
    separator = options.separator or (declared[1] if declared and is_declared else guess_separator(head))
    text, delimiter, column_starts = head, get_delimiter(separator), []
    if separator in ALIGNED_FIELD:
        check_in_one_part(head)
        column_starts = find_column_starts(head, separator)
        text = convert_to_tabs(head, separator, column_starts)
    records = list(islice(iter_records(text, delimiter), HEAD_ROWS + (options.header_row or 0)))
    if not is_whole and len(records) > 2:
        records.pop()
    line_indices, rows = [index for index, _ in records], [fields for _, fields in records]
    check_shape(0, width := max(map(len, rows), default=0))
    header_row = options.header_row and bisect_left(line_indices, options.header_row - 1) + 1
    cells = parse_rows(rows, min(width, MAX_LAYOUT_COLUMNS))
    layout = find_layout(rows, cells, header_row, has_one_header_row=bool(options.transpose))
    if layout.start >= len(rows):
        raise DataError("The file has column names but no rows of values under them.")

    notes = describe_layout(layout, rows, [index + 1 for index in line_indices], "line")
    if not options.separator and separator not in OBVIOUS_SEPARATORS:
        words = "the spaces that line up between the columns" if column_starts else SEPARATOR_WORDS.get(separator)
        notes.insert(0, f"The separator is {words or quote(separator)}.")
    has_padded_quotes = f'{delimiter} "' in text
    return TextPlan(
        separator, column_starts, layout, line_indices[layout.start], has_padded_quotes, options.decimal, notes
    )


def parse_lines(
    data: bytes,
    plan: TextPlan,
    skipped_count: int,
    first_line: int,
    newline_count: int,
    may_have_footnotes: bool,
    text_columns: Collection[int] = (),
) -> RawTable:
    """Parse whole lines, of which the first `skipped_count` are not values. `text_columns` are not read as floats."""
    if plan.separator in ALIGNED_FIELD:
        data = convert_to_tabs(decode_utf8(data), plan.separator, plan.column_starts).encode()
    notes: list[str] = []
    if may_have_footnotes and newline_count > skipped_count + 2 * MAX_FOOTNOTE_ROWS:
        data, newline_count, notes = _strip_footnotes(data, plan, newline_count)
    table = parse_regular(data, plan, skipped_count, first_line, newline_count, text_columns) or parse_irregular(
        decode_utf8(data), plan.separator, plan.layout.names, skipped_count, first_line
    )
    table.header_cells, table.has_semicolons = plan.layout.main, plan.separator == ";"
    table.notes += notes
    return table


def _strip_footnotes(data: bytes, plan: TextPlan, newline_count: int) -> tuple[bytes, int, list[str]]:
    """Find footnotes before a long file is parsed, as they would keep all of its lines from the fast parser."""
    starts = [len(data)]
    for _ in range(MAX_FOOTNOTE_ROWS):
        starts.append(data.rfind(b"\n", 0, starts[-1] - 1) + 1)
        if len(starts) == 2:
            fields = data[starts[1] :].decode(errors="replace").split(plan.delimiter)
            if len(fields) == plan.layout.width and sum(map(bool, map(NUMBER.fullmatch, fields))) > 1:
                return data, newline_count, []
    tail = data[starts[-1] :]
    with suppress(DataError):
        if tail.count(b'"') % 2 == 0:
            table = parse_irregular(decode_utf8(tail), plan.separator, plan.layout.names, 0, 0)
            row, notes = find_footnotes(table)
            if row < table.row_count:
                end = starts[::-1][table.line_numbers[row]]
                return data[:end], newline_count - data.count(b"\n", end), notes
    return data, newline_count, []


def _read_head(data: bytes, extra_line_count: int) -> tuple[str, bool]:
    """Return the first lines, and whether they are all there is."""
    end = data.find(b"\n", HEAD_BYTES)
    for _ in range(MIN_HEAD_LINES + extra_line_count):
        if end < 0:
            break
        end = data.find(b"\n", end + 1)
    head = data if end < 0 else data[:end]
    check_shape(0, max(head.partition(b"\n")[0].count(mark) for mark in (b",", b";", b"\t")) // 2)
    return decode_utf8(head), end < 0
