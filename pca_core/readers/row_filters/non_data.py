"""Repeats of the header, rules, comments, section titles and footnotes."""

import re

import numpy as np
import polars as pl

from pca_core.notes import SkipNote
from pca_core.readers.cells import CELL, evaluate_masks, parse_rows
from pca_core.readers.layout import normalize_name
from pca_core.readers.raw_table import NUMBER, TEXT, RawTable
from pca_core.stats.arrays import Mask
from pca_core.utils.text import format_count, quote

MAX_FOOTNOTE_ROWS, MAX_COMPARED_CELLS = 100, 50
MAX_TITLE_COLUMN = 2
REMARK = re.compile(r"\s*(#|!\w+_end|//|```|\*|(sources?|notes?)\s*:)", re.IGNORECASE)
RULE = r"^[-=_*+:~ ]{3,}$"
SECTION_TITLE = r"(?i):$|^(.* )?(regions|groups|groupings|aggregates|countries|territories|items)$"


def drop_non_data_rows(table: RawTable, is_last_chunk: bool) -> None:
    if not table.row_count or not table.names:
        return
    if is_last_chunk:
        start, notes = find_footnotes(table)
        table.drop_rows(np.arange(table.row_count) >= start)
        table.notes += notes
    is_header = _find_repeated_headers(table)
    table.repeats_header = bool(is_header.any())
    is_remark = _find_remarks(table, is_header) & ~is_header
    for mask, noun, plural in (
        (is_header, "repeat of the header", "repeats of the header"),
        (is_remark, "comment, rule or section title", "comments, rules or section titles"),
    ):
        if size := int(mask.sum()):
            text = f"Skipped {format_count(size, noun, plural)}, starting on line {table.line_numbers[mask][0]:,}."
            table.notes.append(SkipNote(text, size))
    table.drop_rows(is_header | is_remark)


def _find_repeated_headers(table: RawTable) -> Mask:
    """A header of numbers alone may equal a row by chance, so it has no repeats."""
    named = [(column, cell) for column, cell in enumerate(table.header_cells[: len(table.names)]) if cell]
    named = named[:MAX_COMPARED_CELLS]
    is_repeat, slots = np.zeros(table.row_count, bool), table.get_slots()
    if not any(table.kinds[column] == TEXT and re.search(r"[^\d\s.,+-]", cell) for column, cell in named):
        return is_repeat
    is_repeat = ~is_repeat
    for column, cell in named:
        if not is_repeat.any():
            break
        if table.kinds[column] == NUMBER:
            is_repeat &= table.numbers[:, slots[column]] == pl.Series([cell]).cast(pl.Float64, strict=False).to_numpy()
        else:
            is_repeat &= table.get_text(column).eq_missing(cell).to_numpy()
    return is_repeat


def _find_remarks(table: RawTable, is_header: Mask) -> Mask:
    filled_counts, is_remark = table.count_text_only_cells(), np.zeros(table.row_count, bool)
    is_lone, is_empty = filled_counts == 1, filled_counts == 0
    # A lone word may be the name of a row without values, unless its layout or its wording sets it apart.
    follows_gap = np.append(False, is_empty[:-1] | (np.diff(table.line_numbers) > 1))
    is_set_apart = np.append(is_header[1:], False) | (follows_gap & np.append(~is_lone[1:], False))
    for column in (
        np.flatnonzero(table.kinds[:MAX_TITLE_COLUMN] == TEXT) if is_lone.any() and len(table.names) > 1 else []
    ):
        is_comment, is_title, has_letter, is_uppercase = evaluate_masks(
            table.get_text(column),
            CELL.str.starts_with("#"),
            CELL.str.contains(SECTION_TITLE),
            CELL.str.contains(r"\p{L}"),
            CELL.str.contains(r"^[^\p{Ll}\d]+ [^\p{Ll}\d]+$"),
        )
        is_title |= is_uppercase & (10 * np.count_nonzero(is_uppercase & ~is_lone) < np.count_nonzero(has_letter))
        is_remark |= is_lone & (is_comment | (has_letter & (is_title | is_set_apart)))
    if table.kinds[0] == TEXT:
        # QIIME 2 declares its columns' types in a row directly under the header.
        is_remark[0] |= (table.get_text(0, slice(1))[0] or "").startswith("#q2:")
    if (table.kinds == TEXT).all():
        (may_be_rule,) = evaluate_masks(table.get_text(0), CELL.str.contains(RULE) | CELL.is_null())
        rows = np.flatnonzero(may_be_rule & ~is_empty)
        cells = table.text.get_cells(np.arange(len(table.names)), rows[:, None])
        is_rule = cells.str.contains(RULE).fill_null(True).to_numpy().reshape(len(rows), len(table.names))
        is_remark[rows[is_rule.all(axis=1)]] = True
    return is_remark


def find_footnotes(table: RawTable) -> tuple[int, list[str]]:
    """Return the index of the first row under the table, which is `row_count` if there is none, and any note."""
    if np.isfinite(table.numbers[-1, :MAX_COMPARED_CELLS]).sum() > 1:
        return table.row_count, []
    rows = table.get_row_texts(slice(-MAX_FOOTNOTE_ROWS, None), MAX_COMPARED_CELLS)
    filled_counts = np.array([sum(map(bool, row)) for row in rows])
    number_counts = parse_rows(rows, len(rows[0])).is_number.sum(axis=1)
    if not number_counts.any():
        return table.row_count, []
    is_sparse = (filled_counts <= 2) & (filled_counts * 2 < filled_counts.max())
    end = len(rows)
    for row in reversed(range(len(rows))):
        text = normalize_name(" ".join(rows[row]))
        # A lone short word may be a row's name without values, which is still a row.
        is_prose = filled_counts[row] == 1 and (
            len(text) > 30 or ":" in text or len(text.split()) > 3 or _is_word_under_numbers(rows, row)
        )
        if filled_counts[row] and (number_counts[row] or not (is_prose or REMARK.match(text))):
            if number_counts[row] > 1 or (number_counts[row] and not is_sparse[row]):
                break
            continue
        # Everything under an empty row or a footnote is set apart from the table.
        if filled_counts[row] == 0 or end == row + 1:
            end = row
    notes: list[str] = []
    if lines := [" ".join(filter(None, row)) for row in rows[end:] if any(row)]:
        text = f"Skipped {format_count(len(lines), 'line')} under the table, starting with {quote(lines[0])}."
        notes.append(SkipNote(text, len(lines)))
    return table.row_count - len(rows) + end, notes


def _is_word_under_numbers(rows: list[list[str]], row: int) -> bool:
    return bool(rows[row][0]) and rows[0][0].lstrip("-").replace(".", "").replace(",", "").isdigit()
