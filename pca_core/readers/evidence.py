"""Count what each column's cells look like. The evidence of chunks adds up to that of the whole file."""

from dataclasses import dataclass, fields
from typing import Self

import numpy as np
import polars as pl

from pca_core.readers.cells import Cells, Kind, parse_cells
from pca_core.readers.column_names import find_code_columns
from pca_core.readers.raw_table import NATIVE, NUMBER, TEXT, RawTable, TextMatrix
from pca_core.stats.arrays import Floats, Indices, Mask, sample_indices
from pca_core.utils.threads import map_threads

BATCH_CELLS = 1_000_000
SAMPLE_ROWS = 200
MAX_DISTINCT_WORDS = 3
# The rows of `Evidence.examples`.
AMBIGUOUS, POINT, COMMA, CENSORED, PERCENT, FRACTION = range(6)

type ParsedBatch = tuple[Indices, Cells]  # some text columns' indices in the table, and their (columns, rows) cells


@dataclass
class Evidence:
    """The last axis of each array is the column. Ranges cover the numbers that are neither censored nor ambiguous."""

    kind_counts: np.ndarray  # one row for each Kind
    censored_count: np.ndarray
    fraction_count: np.ndarray
    bare_fraction_count: np.ndarray  # without a unit
    hundreds_count: np.ndarray  # from 100 to 999
    trailing_zero_count: np.ndarray  # as in "1.10"; counted only in columns named like codes
    low: Floats
    min_positive: Floats  # of every uncensored number, under a decimal point and under a decimal comma
    min_length: Floats
    high: Floats
    bare_magnitude: Floats  # the largest absolute value without a unit
    max_length: Floats
    examples: np.ndarray  # the first cell of each kind, or None
    example_lines: np.ndarray
    unit_counts: dict[str, np.ndarray]
    words: dict[int, frozenset[str]]  # by column: its distinct words, up to one more than MAX_DISTINCT_WORDS

    @classmethod
    def create_empty(cls, size: int) -> Self:
        return cls(
            np.zeros((len(Kind), size), np.int64),
            *np.zeros((5, size), np.int64),
            np.full(size, np.inf),
            np.full((2, size), np.inf),
            np.full(size, np.inf),
            *np.full((3, size), -np.inf),
            np.full((6, size), None),
            np.zeros((6, size), np.int64),
            {},
            {},
        )  # type: ignore[call-arg]

    def __add__(self, later: Evidence) -> Evidence:
        merged = {}
        for name in (field.name for field in fields(self)[:-4]):
            merge = np.add if "count" in name else np.minimum if name.startswith(("low", "min")) else np.maximum
            merged[name] = merge(getattr(self, name), getattr(later, name))
        has_example, units = self.example_lines > 0, self.unit_counts | later.unit_counts
        words = {column: self.words.get(column, frozenset()) | found for column, found in later.words.items()}
        return Evidence(
            **merged,
            examples=np.where(has_example, self.examples, later.examples),
            example_lines=np.where(has_example, self.example_lines, later.example_lines),
            unit_counts={unit: np.add(self.unit_counts.get(unit, 0), later.unit_counts.get(unit, 0)) for unit in units},
            words=self.words
            | {column: frozenset(list(found)[: MAX_DISTINCT_WORDS + 1]) for column, found in words.items()},
        )

    @property
    def filled_count(self) -> np.ndarray:
        return self.kind_counts[Kind.WORD :].sum(axis=0)

    @property
    def ambiguous_count(self) -> np.ndarray:
        return self.kind_counts[Kind.AMBIGUOUS_POINT :].sum(axis=0)


def collect_evidence(
    table: RawTable, raw_values: bool, known_numeric: Mask | None = None, is_counted: bool = True
) -> tuple[Evidence, list[ParsedBatch]]:
    """Also return the parsed text. `known_numeric` is given for a chunk, and marks columns that must be parsed.

    Without `is_counted`, only those are parsed, and the evidence is of no use.
    """
    evidence = Evidence.create_empty(len(table.names))
    evidence.kind_counts[Kind.WORD, table.find_columns(NATIVE)] = 1
    text_columns = table.find_columns(TEXT)
    is_skipped = _find_textual_columns(table.text) if is_counted else np.ones(len(text_columns), bool)
    if known_numeric is not None:
        is_skipped &= ~known_numeric[text_columns]
    is_skipped |= np.array([table.names[column] in table.text_columns for column in text_columns], bool)
    evidence.kind_counts[Kind.WORD, text_columns[is_skipped]] = table.row_count

    def parse_batch(slots: Indices) -> tuple[TextMatrix, ParsedBatch]:
        text = table.text.take_columns(slots)
        cells = parse_cells(text.cells, text.shape)
        if raw_values:
            is_derived = cells.is_censored | (cells.kinds == Kind.SCALE_POINT)
            cells.kinds[is_derived], cells.values[is_derived] = Kind.WORD, np.nan
            cells.is_censored[:] = False
        return text, (text_columns[slots], cells)

    slots, size = np.flatnonzero(~is_skipped), max(BATCH_CELLS // max(table.row_count, 1), 1)
    batches = map_threads(parse_batch, [slots[start : start + size] for start in range(0, len(slots), size)])
    if is_counted and table.row_count:
        for text, (columns, cells) in batches:
            _count_text(evidence, table, text, columns, cells)
        _count_number_columns(evidence, table, is_chunk=known_numeric is not None)
    return evidence, [batch for _, batch in batches]


def _count_number_columns(evidence: Evidence, table: RawTable, is_chunk: bool) -> None:
    # In a whole file, parsed numbers only matter for the decimal mark, or to show that an unnamed column is empty.
    number_columns = table.find_columns(NUMBER)
    is_counted = np.array([not table.names[column] for column in number_columns], bool)
    is_counted |= evidence.ambiguous_count.any() or (is_chunk and table.is_hand_edited)
    evidence.kind_counts[Kind.PLAIN, number_columns[~is_counted]] = table.row_count
    if is_counted.any():
        _count_numbers(
            evidence, number_columns[is_counted], table.numbers.T if is_counted.all() else table.numbers.T[is_counted]
        )


def _find_textual_columns(text: TextMatrix) -> Mask:
    """Spare a long table the parsing of columns that a seeded sample shows to be far from numeric."""
    if text.row_count < 10 * SAMPLE_ROWS or not text.column_count:
        return np.zeros(text.column_count, bool)
    sample = text.get_cells(np.arange(text.column_count)[:, None], sample_indices(text.row_count, SAMPLE_ROWS))
    cells = parse_cells(sample, (text.column_count, SAMPLE_ROWS))
    number_counts, filled_counts = cells.is_number.sum(axis=1), cells.is_filled.sum(axis=1)
    return (filled_counts >= 40) & (number_counts * 5 < filled_counts)


@np.errstate(divide="ignore", invalid="ignore")
def _count_numbers(evidence: Evidence, columns: Indices, values: Floats) -> None:
    _count_ranges(evidence, columns, values, values)
    fraction_counts = evidence.fraction_count[columns]
    evidence.kind_counts[Kind.POINT, columns] = fraction_counts
    evidence.kind_counts[Kind.PLAIN, columns] = np.count_nonzero(values == values, axis=1) - fraction_counts
    evidence.min_positive[:, columns] = np.where(values > 0, values, np.inf).min(axis=1)
    for lengths, bounds, empty in (
        (evidence.min_length, evidence.low, np.inf),
        (evidence.max_length, evidence.high, -np.inf),
    ):
        digit_counts = np.floor(np.log10(np.abs(bounds[columns]).clip(1))) + 1
        lengths[columns] = np.where(np.isfinite(digit_counts), digit_counts, empty)


def _count_ranges(evidence: Evidence, columns: Indices, values: Floats, bare_values: Floats) -> None:
    evidence.fraction_count[columns] = np.count_nonzero(np.floor(values) < values, axis=1)
    evidence.hundreds_count[columns] = np.count_nonzero((values >= 100) & (values < 1000), axis=1)
    low, high = np.fmin.reduce(values, axis=1, initial=np.inf), np.fmax.reduce(values, axis=1, initial=-np.inf)
    evidence.low[columns], evidence.high[columns] = low, high
    if bare_values is values:
        evidence.bare_fraction_count[columns] = evidence.fraction_count[columns]
        evidence.bare_magnitude[columns] = np.maximum(high, -low)
    else:
        evidence.bare_fraction_count[columns] = np.count_nonzero(np.floor(bare_values) < bare_values, axis=1)
        evidence.bare_magnitude[columns] = np.fmax.reduce(np.abs(bare_values), axis=1, initial=-np.inf)


def _count_text(evidence: Evidence, table: RawTable, text: TextMatrix, columns: Indices, cells: Cells) -> None:
    kinds, size = cells.kinds, len(columns)
    counts = np.bincount((kinds + len(Kind) * np.arange(size)[:, None]).ravel(), minlength=size * len(Kind))
    evidence.kind_counts[:, columns] = counts.reshape(size, -1).T
    evidence.censored_count[columns] = np.count_nonzero(cells.is_censored, axis=1)
    for code, unit in enumerate(cells.units, 1):
        unit_counts = evidence.unit_counts.setdefault(unit, np.zeros(len(table.names), np.int64))
        unit_counts[columns] = np.count_nonzero(cells.unit_codes == code, axis=1)

    is_ambiguous, is_positive = kinds >= Kind.AMBIGUOUS_POINT, (cells.values > 0) & ~cells.is_censored
    values = np.where(is_ambiguous | cells.is_censored, np.nan, cells.values)
    bare_values = np.where(cells.unit_codes > 0, np.nan, values) if cells.units else values
    _count_ranges(evidence, columns, values, bare_values)
    for row, reading in enumerate((cells.values, apply_decimal_comma(cells.values, kinds))):
        evidence.min_positive[row, columns] = np.where(is_positive, reading, np.inf).min(axis=1)
    lengths = text.cells.str.len_bytes().cast(pl.Float32).to_numpy().reshape(text.shape)
    evidence.min_length[columns] = np.where(cells.is_number, lengths, np.inf).min(axis=1)
    evidence.max_length[columns] = np.where(cells.is_number, lengths, -np.inf).max(axis=1)
    for index in find_code_columns([table.names[column] for column in columns]):
        # "ID" also names an inner diameter, whose trailing zeros mean nothing.
        if table.names[columns[index]] != "ID":
            evidence.trailing_zero_count[columns[index]] = text.get_column(index).str.contains(r"\.\d+0$").sum()

    masks = {
        AMBIGUOUS: is_ambiguous,
        POINT: kinds == Kind.POINT,
        COMMA: kinds == Kind.COMMA,
        CENSORED: cells.is_censored,
    }
    masks[FRACTION] = np.floor(bare_values) < bare_values
    if "%" in cells.units:
        masks[PERCENT] = cells.unit_codes == cells.units.index("%") + 1
    for example, mask in masks.items():
        indices = np.flatnonzero(mask.any(axis=1))
        rows = mask.argmax(axis=1)[indices]
        evidence.examples[example, columns[indices]] = text.get_cells(indices, rows).to_list()
        evidence.example_lines[example, columns[indices]] = table.line_numbers[rows]
    if (is_word := kinds == Kind.WORD).any():
        words = pl.DataFrame({"column": columns[np.nonzero(is_word)[0]], "word": text.cells.filter(is_word.ravel())})
        distinct = words.group_by("column").agg(pl.col("word").unique().head(MAX_DISTINCT_WORDS + 1))
        evidence.words.update((column, frozenset(found)) for column, found in distinct.iter_rows())


@np.errstate(invalid="ignore", over="ignore")
def apply_decimal_comma(values: Floats, kinds: np.ndarray) -> Floats:
    """Return `values` with each ambiguous cell in its other reading."""
    if kinds.max(initial=0) < Kind.AMBIGUOUS_POINT:
        return values
    values = values.copy()
    has_point, has_comma = kinds == Kind.AMBIGUOUS_POINT, kinds == Kind.AMBIGUOUS_COMMA
    # A censored value is a half.
    values[has_point] = np.rint(values[has_point] * 2000) / 2
    values[has_comma] /= 1000
    return values
