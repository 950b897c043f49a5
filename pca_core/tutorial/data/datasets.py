"""Small datasets for the lessons, and the selection of their rows and columns from an analysis."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from pca_core.analysis import Analysis
from pca_core.exploration.composition import rank_by_magnitude
from pca_core.recipe import Recipe
from pca_core.sources.frame import FrameSource
from pca_core.stats.arrays import Floats, Indices, find_largest, sample_indices

MAX_PLOTTED_ROWS, MAX_FITTED_ROWS = 120, 3000


@dataclass(frozen=True, eq=False)
class Dataset:
    """`frame` is numeric, with no missing values and no constant columns."""

    frame: pd.DataFrame
    standardize: bool = True

    @property
    def names(self) -> list[str]:
        return list(self.frame.columns)

    def analyze(self) -> Analysis:
        """Explicit `columns` and `keep_codes` disable the detection of IDs, labels and missing-value sentinels."""
        scaling = "standard" if self.standardize else "none"
        recipe = Recipe(columns=self.names, keep_codes=self.names, scaling=scaling, keep=len(self.names))
        return Analysis.from_source(FrameSource(self.frame), recipe)


def get_scaled_values(analysis: Analysis) -> Floats:
    """Return the centered and scaled matrix Z of a small analysis."""
    return analysis.components.scaling.transform(analysis.sample_values())


def sample_dataset(analysis: Analysis, names: Sequence[str], max_rows: int) -> Dataset:
    """Sample about `max_rows` rows of the columns `names`, after every step but the scaling."""
    column_indices = [analysis.columns.index(name) for name in names]

    def read_rows(rows: Indices) -> Floats:
        return analysis.take_rows(rows).map_values(lambda block: block[:, column_indices], len(column_indices))

    rows = sample_indices(analysis.used_rows.row_count, max_rows)
    values = read_rows(rows)
    if (is_constant := np.ptp(values, axis=0) == 0).any():
        # For each column that is constant in the sample, add the row that deviates most.
        all_values = read_rows(np.arange(analysis.used_rows.row_count))
        deviations = np.abs(all_values[:, is_constant] - values[0, is_constant])
        values = all_values[np.union1d(rows, deviations.argmax(axis=0))]
    return Dataset(pd.DataFrame(values, columns=list(names)))


def find_top_loading_columns(analysis: Analysis, max_count: int) -> list[str]:
    """Return up to `max_count` columns, by decreasing absolute loading on the first component."""
    loadings = pd.Series(analysis.components.get_loadings([1])[:, 0], index=analysis.columns)
    return list(rank_by_magnitude(loadings, max_count).index)


def select_columns_by_std_dev(analysis: Analysis, max_count: int) -> list[str]:
    """Return up to `max_count` columns by decreasing standard deviation, evenly spaced in rank."""
    order = find_largest(analysis.components.scaling.std_dev, len(analysis.columns))
    return [analysis.columns[index] for index in order[get_spaced_indices(len(order), max_count)]]


def get_spaced_indices(total: int, max_count: int) -> Indices:
    """Return up to `max_count` evenly spaced indices from 0 to `total - 1` inclusive."""
    return np.linspace(0, total - 1, min(max_count, total)).round().astype(np.intp)


def compute_correlation(frame: pd.DataFrame) -> pd.DataFrame:
    # Normalize first: the product of two finite variances can overflow.
    centered = frame - frame.mean()
    return (centered / centered.abs().max()).corr()
