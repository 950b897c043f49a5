"""Single-pass column statistics. The statistics of consecutive row blocks are combined with `+`."""

from dataclasses import dataclass

import numpy as np

from pca_core.stats.arrays import Floats, Indices, Mask, compute_column_sums

# A smaller relative range is rounding error, as between 0.1 + 0.2 and 0.3.
RELATIVE_TOLERANCE = 2e-15


@dataclass(frozen=True)
class ColumnStatistics:
    """Each array has one entry per column, computed from its finite values."""

    row_count: int
    observed_counts: Indices
    infinite_counts: Indices
    minimum: Floats
    maximum: Floats
    total: Floats
    is_counter: Mask  # the values are consecutive integers

    def __add__(self, other: ColumnStatistics) -> ColumnStatistics:
        if not (self.row_count and other.row_count):
            return self if self.row_count else other
        return ColumnStatistics(
            self.row_count + other.row_count,
            self.observed_counts + other.observed_counts,
            self.infinite_counts + other.infinite_counts,
            np.minimum(self.minimum, other.minimum),
            np.maximum(self.maximum, other.maximum),
            self.total + other.total,
            self.is_counter & other.is_counter & (other.minimum == self.maximum + 1),
        )

    def take(self, columns: Indices) -> ColumnStatistics:
        arrays = (self.observed_counts, self.infinite_counts, self.minimum, self.maximum, self.total, self.is_counter)
        return ColumnStatistics(self.row_count, *(array[columns] for array in arrays))  # type: ignore[arg-type]

    @property
    def missing_counts(self) -> Indices:
        return self.row_count - self.observed_counts

    @property
    def mean(self) -> Floats:
        return self.total / np.maximum(self.observed_counts, 1)

    @property
    def is_constant(self) -> Mask:
        """True for empty columns too."""
        magnitude = np.maximum(np.abs(self.minimum), np.abs(self.maximum))
        return self.maximum - self.minimum <= RELATIVE_TOLERANCE * magnitude


@np.errstate(invalid="ignore", over="ignore")
def compute_column_statistics(block: Floats) -> ColumnStatistics:
    row_count, column_count = block.shape
    minimum, maximum = block.min(axis=0, initial=np.inf), block.max(axis=0, initial=-np.inf)
    total = compute_column_sums(block)
    observed_counts, infinite_counts = np.full(column_count, row_count), np.zeros(column_count, np.intp)
    # NaN and infinity propagate to the minimum or maximum, so other columns need no elementwise test.
    nonfinite = np.flatnonzero(~(np.isfinite(minimum) & np.isfinite(maximum)))
    if len(nonfinite):
        subset = block[:, nonfinite]
        is_finite = np.isfinite(subset)
        observed_counts[nonfinite], infinite_counts[nonfinite] = is_finite.sum(axis=0), np.isinf(subset).sum(axis=0)
        subset[~is_finite] = np.nan
        minimum[nonfinite] = np.fmin.reduce(subset, axis=0, initial=np.inf)
        maximum[nonfinite] = np.fmax.reduce(subset, axis=0, initial=-np.inf)
        total[nonfinite] = np.nansum(subset, axis=0)
    is_counter = (observed_counts == row_count) & (maximum - minimum == row_count - 1) & (minimum == np.floor(minimum))
    is_counter[is_counter] = (np.diff(block[:, is_counter], axis=0) == 1).all(axis=0)
    return ColumnStatistics(row_count, observed_counts, infinite_counts, minimum, maximum, total, is_counter)
