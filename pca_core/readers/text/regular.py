"""Parse at full speed the lines that are all records with the same fields."""

from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass
from itertools import compress

import numpy as np
import polars as pl

from pca_core.readers.cells import (
    BLANKS,
    CELL,
    DECIMAL_COMMA,
    DOTTED_THOUSANDS,
    MAX_EXACT_DIGITS,
    evaluate_masks,
    flatten_rows,
)
from pca_core.readers.column_names import find_code_columns
from pca_core.readers.layout import Layout
from pca_core.readers.raw_table import NUMBER, TEXT, RawTable, TextMatrix
from pca_core.readers.text.aligned import get_delimiter
from pca_core.readers.text.separators import iter_records
from pca_core.stats.arrays import Floats, Mask, create_generator

PLAIN_NUMBER = (
    rf"^ *(?:[-+]?(?:(?:0|[1-9][0-9]{{0,{MAX_EXACT_DIGITS - 1}}})(?:\.[0-9]*)?|\.[0-9]+)(?:[eE][-+]?[0-9]+)?|NaN|nan)$"
)
SAMPLE_BYTES, MIN_SAMPLE_LINES, MAX_SAMPLE_LINES = 65_536, 12, 200
MIN_CODE_DIGITS = 5
# Each column that is dropped from a frame costs time for every other one.
MAX_DROPPED_COLUMNS = 20


@dataclass(frozen=True)
class TextPlan:
    separator: str
    column_starts: list[int]  # of a printed table
    layout: Layout
    skipped_line_count: int  # before the first row of values
    has_padded_quotes: bool  # a space before an opening quote, which polars would take for text
    decimal: str | None
    notes: list[str]

    @property
    def delimiter(self) -> str:
        return get_delimiter(self.separator)


def count_byte(data: bytes | memoryview, character: str) -> int:
    """Several times quicker than bytes.count."""
    array, step = np.frombuffer(data, np.uint8), 2**18
    return sum(
        int(np.count_nonzero(array[start : start + step] == ord(character))) for start in range(0, len(array), step)
    )


def parse_regular(
    data: bytes, plan: TextPlan, skipped_count: int, first_line: int, newline_count: int, text_columns: Collection[int]
) -> RawTable | None:
    """Return None unless every line proves to be one record with all its fields."""
    if plan.has_padded_quotes:
        return None
    start, line_count = (
        _find_line_start(data, skipped_count),
        newline_count + (not data.endswith(b"\n")) - skipped_count,
    )
    line_numbers = np.arange(line_count) + first_line + skipped_count
    is_plain, null_values = _find_plain_columns(_sample_rows(data, start, line_count, plan), plan)
    is_plain[list(text_columns)] = False
    if data.startswith(b"x^"):  # polars would take this for the start of a zlib stream
        data, skipped_count, start = b"\n" + data, skipped_count + 1, start + 1
    # Not looking out for quotes saves polars a third of its time.
    quote_character = '"' if data.find(b'"', start) >= 0 else None
    attempts = [(is_plain, null_values)] if is_plain.any() else []
    for is_float, nulls in [*attempts, (np.zeros_like(is_plain), [])]:
        with suppress(pl.exceptions.PolarsError, pl.exceptions.PanicException):
            query = pl.scan_csv(
                data,
                has_header=False,
                separator=plan.delimiter,
                skip_lines=skipped_count,
                quote_char=quote_character,
                null_values=nulls or None,
                schema={str(index): pl.Float64 if flag else pl.String for index, flag in enumerate(is_float.tolist())},
            )
            numbers, texts = _collect_columns(query, is_float, line_count)
            if len(numbers) != line_count:
                return None
            cells = pl.concat([pl.Series(dtype=pl.String), *(texts if quote_character else [])])
            separator_count = int(cells.str.count_matches(plan.delimiter, literal=True).sum())
            text, names = TextMatrix.from_columns(texts, line_count), [*plan.layout.names, *[""] * len(is_float)]
            table = RawTable(names[: len(is_float)], np.where(is_float, NUMBER, TEXT), numbers, text, [], line_numbers)
            # A line of nothing but "NA" is a row, where an empty line is not.
            if not (nulls and table.find_empty_rows()[: line_count - _count_empty_last_lines(data)].any()):
                return table if _has_equal_records(table, memoryview(data)[start:], plan, separator_count) else None
    return None


def _sample_rows(data: bytes, start: int, line_count: int, plan: TextPlan) -> list[list[str]]:
    """Return the first and the last lines and a seeded sample of the others, as fields."""
    size = int(np.clip(SAMPLE_BYTES * line_count // max(len(data) - start, 1), MIN_SAMPLE_LINES, MAX_SAMPLE_LINES))
    if line_count <= 2 * size:
        lines = data[start:].split(b"\n")
    else:
        offsets = [start, *create_generator().integers(start, len(data), size).tolist(), len(data) - 2]
        starts = sorted({max(data.rfind(b"\n", start, offset) + 1, start) for offset in offsets})
        lines = [data[line_start : data.find(b"\n", line_start) % (len(data) + 1)] for line_start in starts]
    text = b"\n".join(line for line in lines if line.count(b'"') % 2 == 0).decode(errors="replace").replace("\r", "")
    return [fields for _, fields in iter_records(text, plan.delimiter) if len(fields) >= len(plan.layout.names)]


def _find_plain_columns(rows: list[list[str]], plan: TextPlan) -> tuple[Mask, list[str]]:
    """Return the columns that `rows` suggest a parser can read as floats, and the spellings of their blanks."""
    width = plan.layout.width
    if plan.decimal == "," or not rows:
        return np.zeros(width, bool), []
    cells = flatten_rows(rows, width)
    is_number, is_blank, has_point, is_ambiguous, has_comma, is_code, is_short = (
        mask.reshape(len(rows), width)
        for mask in evaluate_masks(
            cells,
            CELL.str.contains(PLAIN_NUMBER),
            CELL.str.to_lowercase().is_in(BLANKS),
            CELL.str.contains(".", literal=True),
            CELL.str.contains(DOTTED_THOUSANDS),
            CELL.str.contains(DECIMAL_COMMA),
            CELL.str.contains(rf"^[0-9]{{{MIN_CODE_DIGITS},}}$"),
            CELL.str.len_bytes() <= 2,
        )
    )
    point_count = np.count_nonzero(is_number & has_point & ~is_ambiguous)
    is_plain = (is_number | is_blank).all(axis=0) & is_number.any(axis=0) & (has_comma.sum() <= point_count)
    if not point_count and plan.decimal is None:
        is_plain &= ~is_ambiguous.any(axis=0)
    # Codes of one length, such as postcodes, may start with a zero further down, which a float would lose.
    lengths = cells.str.len_bytes().to_numpy().reshape(len(rows), width)
    is_plain &= ~(is_code.all(axis=0) & (lengths == lengths[0]).all(axis=0))
    is_plain[find_code_columns(plan.layout.names)] = False
    null_values = [cell for cell in cells.filter((is_blank & is_plain).ravel()).unique().to_list() if cell]
    # The parser would also blank "NA" among two-letter codes.
    if {"NA", "Na"} & set(null_values) and (is_short & ~is_number).all(axis=0)[~is_blank.all(axis=0)].any():
        return is_plain & (is_number | (lengths == 0)).all(axis=0), []
    return is_plain, null_values


def _collect_columns(query: pl.LazyFrame, is_float: Mask, max_rows: int) -> tuple[Floats, list[pl.Series]]:
    """Each batch goes into the array as it comes. Parsing all before copying needs twice the memory, and more time."""
    numbers = np.empty((max_rows, int(is_float.sum())), order="F")
    if not is_float.any():
        frame = query.collect()
        return numbers[: frame.height], frame.get_columns()
    texts = {index: [pl.Series(dtype=pl.String)] for index in np.flatnonzero(~is_float).tolist()}
    row_count = 0
    for batch in query.collect_batches():
        start, row_count = row_count, row_count + batch.height
        # Selecting would be a query, and would wait for the threads that are parsing.
        if len(texts) <= MAX_DROPPED_COLUMNS:
            for index, parts in texts.items():
                parts.append(batch.drop_in_place(str(index)))
        else:
            columns = batch.get_columns()
            for index, parts in texts.items():
                parts.append(columns[index])
            batch = pl.DataFrame(list(compress(columns, is_float)))
        numbers[start:row_count] = batch.to_numpy()
    return numbers[:row_count], [pl.concat(parts) for parts in texts.values()]


def _has_equal_records(table: RawTable, body: memoryview, plan: TextPlan, quoted_separator_count: int) -> bool:
    """Also drops the columns that only trailing separators make."""
    named_count, width = len(plan.layout.names), len(table.names)
    if any(table.get_text(column).count() for column in range(named_count, width)):
        return False
    if named_count < width:
        table.take_columns(range(named_count))
    last_is_blank = (
        np.isnan(table.numbers[:, -1]) if table.kinds[-1] == NUMBER else table.get_text(named_count - 1).is_null()
    )
    if not last_is_blank.any():
        return True
    # polars pads a short line with blanks, so count the separators that it must have met.
    record_count = table.row_count - _count_empty_last_lines(bytes(body[-1000:]))
    return count_byte(body, plan.delimiter) - quoted_separator_count == record_count * (width - 1)


def _count_empty_last_lines(data: bytes) -> int:
    tail = data[-1000:]
    return max(tail[len(tail.rstrip(b"\r\n")) :].count(b"\n") - 1, 0)


def _find_line_start(data: bytes, line_index: int) -> int:
    start = 0
    for _ in range(line_index):
        start = data.find(b"\n", start) + 1
    return start
