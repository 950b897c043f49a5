"""Count, sums and cross-products of row blocks. Moments with the same shift are combined with `+`."""

from dataclasses import dataclass
from functools import reduce
from operator import add

import numpy as np

from pca_core.stats.arrays import Floats, Indices, choose_block_row_count, compute_column_sums


@dataclass(frozen=True)
class Moments:
    """Sums of D = X - shift. A shift near the mean avoids catastrophic cancellation in the variance."""

    row_count: int
    shift: Floats  # (p,)
    total: Floats  # (p,): the column sums of D
    cross_products: Floats  # (p, p): D'D

    @np.errstate(invalid="ignore", over="ignore")
    def __add__(self, other: Moments) -> Moments:
        return Moments(
            self.row_count + other.row_count,
            self.shift,
            self.total + other.total,
            self.cross_products + other.cross_products,
        )

    def take(self, columns: Indices) -> Moments:
        if np.array_equal(columns, np.arange(len(self.shift))):
            return self
        return Moments(
            self.row_count, self.shift[columns], self.total[columns], self.cross_products[np.ix_(columns, columns)]
        )

    @property
    def offset(self) -> Floats:
        """The mean minus the shift."""
        return self.total / self.row_count

    @np.errstate(invalid="ignore", over="ignore")
    def compute_covariance(self) -> Floats:
        """Return (D'D - n·d·d') / (n - 1), where d is the offset."""
        covariance = np.outer(self.total, -self.offset)
        covariance += self.cross_products
        covariance /= self.row_count - 1
        return covariance


@np.errstate(invalid="ignore", over="ignore")
def compute_moments(block: Floats, shift: Floats) -> Moments:
    """A NaN propagates only to the entries of its own column."""
    shifted = block - shift
    return Moments(len(block), shift, compute_column_sums(shifted), shifted.T @ shifted)


def compute_weighted_moments(values: Floats, counts: Indices) -> Moments:
    """Return the moments of `values` with the frequency weights `counts`, without repeating the rows."""
    indices = np.flatnonzero(counts)
    # Any row is close enough to the mean, and gives a constant column exactly zero variance.
    shift = values[indices[0]]

    def compute_block_moments(rows: Indices) -> Moments:
        shifted, sqrt_counts = values[rows], np.sqrt(counts[rows])
        shifted -= shift
        shifted *= sqrt_counts[:, None]
        return Moments(int(counts[rows].sum()), shift, sqrt_counts @ shifted, shifted.T @ shifted)

    block_count = -(-len(indices) // choose_block_row_count(values.shape[1]))
    return reduce(add, map(compute_block_moments, np.array_split(indices, block_count)))
