"""The columns that set the shape and the size of each point."""

from dataclasses import dataclass, replace

import numpy as np

from pca_core.errors import DataError
from pca_core.exploration.labels import Groups, build_labels, read_numeric_column
from pca_core.projection import Projection
from pca_core.schema.selection import select_columns
from pca_core.stats.arrays import Floats, Indices
from pca_core.utils.text import quote

MAX_SHAPES = 6


@dataclass(frozen=True, eq=False)
class Sizes:
    """`low` maps to the smallest marker and `high` to the largest. Both are NaN if all `values` are."""

    name: str
    values: Floats  # NaN for a blank
    low: float
    high: float

    def take(self, rows: Indices) -> Sizes:
        return replace(self, values=self.values[rows])


def build_shapes(analysis: Projection, name: str) -> Groups:
    """Return column `name` for the used rows, with `colors` as indices of at most MAX_SHAPES shapes."""
    if not isinstance(labels := build_labels(analysis, name), Groups):
        raise DataError(f"{quote(labels.name)} holds measurements, and shapes need categories. Use it for the size.")
    return labels.merge_small_groups(max_count=MAX_SHAPES)


def build_sizes(analysis: Projection, name: str) -> Sizes:
    name = select_columns([name], analysis.table.all_names)[0]
    if name not in analysis.table.numeric_index:
        raise DataError(f"{quote(name)} is not a column of numbers, which sizes need. Use it for the shape.")
    values = read_numeric_column(analysis, name)[analysis.used_rows.row_indices]
    if not len(observed := values[~np.isnan(values)]):
        return Sizes(name, values, np.nan, np.nan)
    # Clip the range so that an outlier does not compress it.
    low, high = np.quantile(observed, [0.01, 0.99], method="nearest").tolist()
    return Sizes(name, values, low, high) if low < high else Sizes(name, values, observed.min(), observed.max())
