"""Text whose lines are not all equal records: footnotes, short lines, stray quotes, line breaks in cells."""

import csv
import re

import numpy as np
import polars as pl

from pca_core.errors import DataError
from pca_core.readers.raw_table import TEXT, RawTable, TextMatrix
from pca_core.readers.row_filters.non_data import REMARK
from pca_core.readers.text.aligned import ALIGNED_FIELD, NUMBER, get_delimiter
from pca_core.readers.text.separators import iter_records
from pca_core.utils.text import format_count, quote

BATCH_CELLS = 500_000


def parse_irregular(text: str, separator: str, names: list[str], skipped_line_count: int, first_line: int) -> RawTable:
    """Parse record by record, so that an error can name the invalid line."""
    width = len(names)
    batches, batch, lines, short_lines, remark_lines = [], [], [], [], []
    text = re.sub(r"\r(?!\n)", "\n", text)
    try:
        for line_offset, fields in iter_records(text, get_delimiter(separator)):
            if line_offset < skipped_line_count:
                continue
            line = line_offset + first_line
            if "\n" in "".join(fields):
                _check_quotes(fields, width, line, separator)
            if separator in ALIGNED_FIELD and _has_trailing_remark(fields, width):
                fields = fields[:width]
                remark_lines.append(line)
            if len(fields) != width:
                fields, is_short = _fit_record(fields, width, line, separator)
                if is_short:
                    short_lines.append(line)
            batch += fields
            lines.append(line)
            if len(batch) >= BATCH_CELLS:
                batches.append(pl.Series(batch, dtype=pl.String))
                batch = []
    except csv.Error as error:
        raise DataError(
            f"The file cannot be split into fields after line {lines[-1] if lines else first_line:,}."
        ) from error
    if short_lines == lines[-1:] != [] and len(lines) > 1 and not text.endswith("\n"):
        raise DataError(
            f"The file stops in the middle of line {short_lines[0]:,}, which has fewer than {width} fields. "
            "If it was cut off, download or save it again. Otherwise complete or delete that line."
        )
    notes = []
    if short_lines:
        notes.append(
            f"{format_count(len(short_lines), 'line')} had fewer than {width} fields, "
            f"starting with line {short_lines[0]:,}. "
            "The last columns are blank there."
        )
    if remark_lines:
        notes.append(
            f"Ignored a remark at the end of {format_count(len(remark_lines), 'line')}, from line {remark_lines[0]:,}."
        )
    by_row = TextMatrix.from_columns([*batches, pl.Series(batch, dtype=pl.String)], 0).cells.rechunk()
    cells, numbers = TextMatrix(by_row, len(lines), width).transpose(), np.empty((len(lines), 0))
    return RawTable(list(names), np.full(width, TEXT), numbers, cells, [], np.array(lines, np.intp), notes)


def _has_trailing_remark(fields: list[str], width: int) -> bool:
    """Words after a full row that ends in a number or a blank."""
    has_words = len(fields) > width and all(field[:1].isalpha() for field in fields[width:])
    return (
        has_words
        and not any(map(str.isalpha, fields[width - 1]))
        and bool(NUMBER.fullmatch(fields[width - 2].rstrip("*#")))
    )


def _fit_record(fields: list[str], width: int, line: int, separator: str) -> tuple[list[str], bool]:
    """Bring a record to the table's width without losing a value. Also says whether values may be missing."""
    if len(fields) > width and not "".join(fields[width:]).strip():
        return fields[:width], False
    if len(fields) <= 1 or REMARK.match(fields[0]) or not any(map(NUMBER.fullmatch, fields)):
        # A remark or a footnote, cut at its own commas. A short line of labels is left to be a row.
        if len(fields) <= 1 or len(fields) > width or REMARK.match(fields[0]) or separator in ALIGNED_FIELD:
            text = separator.join(fields)
            return [text, *[""] * (width - 1)], bool(NUMBER.fullmatch(text))
    elif len(fields) > width:
        raise DataError(
            f"Line {line:,} has {len(fields):,} fields, but the table has {format_count(width, 'column')}: "
            f"{quote(separator.join(fields))}. Put quotes around any value that holds the separator, "
            "or set the separator or the header row."
        )
    elif separator in ALIGNED_FIELD:
        raise DataError(
            f"Line {line:,} has {len(fields)} of {width} fields, and with spaces between fields there is no telling "
            "which is missing. Write NA in the gap."
        )
    return [*fields, *[""] * (width - len(fields))], True


def _check_quotes(fields: list[str], width: int, line: int, separator: str) -> None:
    """A quote left open swallows the rows after it into one cell."""
    for field in fields:
        inner = [part.split(get_delimiter(separator)) for part in field.split("\n", 3)[1:3]]
        if any(len(part) == width and any(map(NUMBER.fullmatch, part)) for part in inner):
            raise DataError(f"A quote opens on line {line:,} and is not closed there. Close it, or remove it.")
