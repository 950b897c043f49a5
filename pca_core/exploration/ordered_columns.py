"""Recognize used columns that form a curve, and name the ranges of it where a value is high or low."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from pca_core.preprocessing.pipeline import Pipeline
from pca_core.preprocessing.sentinels import SentinelStep, subset_sentinels
from pca_core.projection import Projection
from pca_core.schema.column_sequence import MIN_SEQUENCE_COLUMNS, ColumnSequence, find_column_sequence
from pca_core.stats.arrays import Floats, Indices, find_largest
from pca_core.stats.curves import are_rows_smooth, find_high_ranges
from pca_core.utils.text import MAX_NAME_LENGTH, shorten_name

PROBE_ROWS, PROBE_COLUMNS = 100, 320
MAX_RANGES, MAX_OTHER_COLUMNS = 3, 2  # named on each side

_CACHE: WeakKeyDictionary[Pipeline, OrderedColumns | None] = WeakKeyDictionary()


class ColumnRange(NamedTuple):
    preposition: str  # "from", "at" or "in"
    phrase: str  # "1,150 to 1,220 nm", or a column's name
    column_count: int


@dataclass(frozen=True, eq=False)
class OrderedColumns:
    sequence: ColumnSequence  # its indices are among `columns`
    columns: Sequence[str]  # every used column
    ranks: Indices  # in the sequence before feature selection, which leaves gaps

    @property
    def names(self) -> list[str]:
        """The columns on the curve, by ascending position."""
        return [self.columns[index] for index in self.sequence.indices.tolist()]

    @property
    def other_indices(self) -> Indices:
        return np.delete(np.arange(len(self.columns)), self.sequence.indices)

    def find_ranges(self, values: Floats, threshold: float) -> list[ColumnRange]:
        """Name the largest ranges, then the other columns, where `values`, one for each column, reach `threshold`."""
        curve = values[self.sequence.indices]
        bounds, sums = find_high_ranges(curve, self.ranks, threshold), np.cumsum(np.append(0, curve**2))
        bounds = bounds[np.sort(find_largest(sums[bounds[:, 1] + 1] - sums[bounds[:, 0]], MAX_RANGES))]
        bounds = bounds[::-1, ::-1] if self.sequence.is_descending else bounds
        others = self.other_indices[find_largest(values[self.other_indices], MAX_OTHER_COLUMNS)]
        return [
            *(self._name_range(first, last) for first, last in bounds.tolist()),
            *(ColumnRange("in", self._get_name(index), 1) for index in others if values[index] >= threshold),
        ]

    def _name_range(self, first: int, last: int) -> ColumnRange:
        sequence = self.sequence
        unit = f" {sequence.unit}" if sequence.unit else ""
        if first == last:
            preposition = "in" if sequence.kind in ("year", "month", "number") else "at"
            return ColumnRange(preposition, self._format_position(first) + unit, 1)
        phrase = f"{self._format_position(first)} to {self._format_position(last)}{unit}"
        return ColumnRange("from", phrase, abs(last - first) + 1)

    def _format_position(self, index: int) -> str:
        if number_format := {"wavelength": ",.6g", "year": ".0f"}.get(self.sequence.kind):
            return format(self.sequence.positions[index], number_format)
        return self._get_name(self.sequence.indices[index])

    def _get_name(self, column: int) -> str:
        return shorten_name(self.columns[column], MAX_NAME_LENGTH)


def find_ordered_columns(result: Projection) -> OrderedColumns | None:
    """Return None unless most used columns form a curve. This judges the input, so that no step changes the answer."""
    if (pipeline := result.components.pipeline) not in _CACHE:
        _CACHE[pipeline] = _detect_order(result)
    return _CACHE[pipeline]


def _detect_order(result: Projection) -> OrderedColumns | None:
    # The middle columns reject a wide table before every name is parsed.
    names = result.components.pipeline.input_columns
    start = max((len(names) - PROBE_COLUMNS) // 2, 0)
    middle = names[start : start + PROBE_COLUMNS]
    if not (probe := find_column_sequence(middle)):
        return None
    if probe.kind == "number" and not _are_columns_smooth(result, [middle[index] for index in probe.indices]):
        return None
    if not (sequence := probe if len(middle) == len(names) else find_column_sequence(names)):
        return None
    used = {name: index for index, name in enumerate(result.columns)}
    indices = np.array([used.get(names[index], -1) for index in sequence.indices.tolist()])
    if len(ranks := np.flatnonzero(indices >= 0)) < max(MIN_SEQUENCE_COLUMNS, len(used) / 2):
        return None
    kept = ColumnSequence(sequence.kind, sequence.unit, indices[ranks], sequence.positions[ranks])
    return OrderedColumns(kept, result.columns, ranks)


def _are_columns_smooth(result: Projection, names: list[str]) -> bool:
    source = result.source
    # Coded answers are not numeric in the input.
    if not all(name in source.numeric_index for name in names):
        return False
    columns, step = source.get_indices(names), max(len(source.head) // PROBE_ROWS, 1)
    sentinels = SentinelStep(subset_sentinels(result.schema.sentinels, columns))
    return are_rows_smooth(sentinels.transform(source.head[::step, columns]))
