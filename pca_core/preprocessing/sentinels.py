"""Mask the numbers that stand for a missing value, such as -999."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from pca_core.preprocessing.step import Step, parse_array, parse_indices
from pca_core.stats.arrays import Floats, Indices, compute_column_sums
from pca_core.stats.column_statistics import ColumnStatistics, compute_column_statistics


@dataclass(frozen=True, eq=False)
class MissingValueSentinel:
    value: float
    columns: Indices


@dataclass(frozen=True, eq=False)
class SentinelStep(Step):
    """Sentinels and infinities become NaN."""

    name = "sentinels"
    sentinels: tuple[MissingValueSentinel, ...]

    def transform(self, block: Floats) -> Floats:
        block = mask_sentinels(block, self.sentinels)
        return np.where(np.isfinite(block), block, np.nan) if has_nonfinite_values(block) else block

    def to_dict(self) -> dict[str, Any]:
        return {"codes": [{"value": sentinel.value, "columns": sentinel.columns} for sentinel in self.sentinels]}

    @classmethod
    def from_dict(cls, saved: Mapping[str, Any], columns: Sequence[str]) -> Self:
        sentinels = [
            MissingValueSentinel(float(parse_array(item, "value")), parse_indices(item, "columns", len(columns)))
            for item in saved["codes"]
        ]
        return cls(tuple(sentinels))


@np.errstate(invalid="ignore", over="ignore")
def has_nonfinite_values(block: Floats) -> bool:
    return not np.isfinite(compute_column_sums(block)).all()


def subset_sentinels(sentinels: Sequence[MissingValueSentinel], columns: Indices) -> tuple[MissingValueSentinel, ...]:
    """Return the same sentinels for a block that holds only `columns`."""
    subset = (MissingValueSentinel(item.value, np.flatnonzero(np.isin(columns, item.columns))) for item in sentinels)
    return tuple(sentinel for sentinel in subset if len(sentinel.columns))


def mask_sentinels(block: Floats, sentinels: Sequence[MissingValueSentinel]) -> Floats:
    """Return a copy with NaN for each sentinel, or `block` itself if there are no `sentinels`."""
    block = block.copy(order="F") if sentinels else block
    for sentinel in sentinels:
        rows, columns = np.nonzero(block[:, sentinel.columns] == sentinel.value)
        block[rows, sentinel.columns[columns]] = np.nan
    return block


def compute_masked_statistics(sentinels: Sequence[MissingValueSentinel], block: Floats) -> ColumnStatistics:
    return compute_column_statistics(mask_sentinels(block, sentinels))
