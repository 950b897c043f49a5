"""Rank rows by T² and Q, and attribute their distances to columns."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
import pandas as pd

from pca_core.errors import DataError
from pca_core.exploration.labels import Groups, Labels, get_row_names
from pca_core.exploration.maps import PlottedRows, select_plotted_rows
from pca_core.exploration.rows import find_used_indices, get_scaled_row, sort_by_magnitude
from pca_core.projection import Projection
from pca_core.stats.arrays import Indices, compute_squared_norms, find_largest, sample_indices

MAX_RANKED_ROWS = 200
LONG_TAIL_RATIO = 20
MIN_GROUP_SIZE, MIN_GROUP_SHARE, MAX_GROUP_CELLS = 5, 0.02, 2_000_000
# A member of a separate group lies within this share of the group's distance from the inliers, of the group's median.
MAX_GROUP_RADIUS = 0.6


class OutlierReport:
    """`distances` holds the T² and Q that determine the flags: robust for fitted rows, and the model's for new ones."""

    def __init__(self, analysis: Projection) -> None:
        if not analysis.used_rows.row_count:
            raise DataError("No row has the values that the model needs.")
        self.analysis = analysis
        self.rule = analysis.outlier_rule
        self.distances = analysis.measure_distances(self.rule.robust_fit)
        self.is_unusual, self.is_outlier = self.rule.classify(self.distances)

    @cached_property
    def outlier_rows(self) -> Indices:
        return np.flatnonzero(self.is_outlier)

    @cached_property
    def separate_group_size(self) -> int:
        """The number of outliers that form one cluster, or 0 if too few do. Estimated from a sample if large."""
        rows, fit = self.outlier_rows, self.rule.robust_fit
        min_size = max(MIN_GROUP_SIZE, MIN_GROUP_SHARE * len(self.distances))
        if not fit or len(rows) < min_size:
            return 0
        sample = rows[sample_indices(len(rows), max(MAX_GROUP_CELLS // len(fit.center), MIN_GROUP_SIZE))]
        table = fit.transform(self.analysis.take_rows(sample).read_observed())
        median = np.median(table, axis=0)
        # A group may have as much variance as the inliers.
        max_distance = MAX_GROUP_RADIUS**2 * (median @ median) + fit.total_variance
        is_member = (compute_squared_norms(table - median) <= max_distance) & (table @ median > (median @ median) / 2)
        size = round(is_member.mean() * len(rows))
        return size if size >= max(min_size, len(rows) / 2) else 0

    @property
    def has_long_tail(self) -> bool:
        """Whether rows that are not outliers lie far beyond the unusual limits."""
        limits = np.array([self.rule.limits.t2[0], self.rule.limits.q[0]])
        return bool((self.distances[~self.is_outlier] > LONG_TAIL_RATIO * limits).any())

    @cached_property
    def ranked(self) -> pd.DataFrame:
        """Outliers first, then by the ratio of distance to limit; labeled by index among the used rows."""
        limits = self.rule.limits
        references = [limits.t2[0] if np.isfinite(limits.t2[0]) else 1, limits.q[0]]
        ratios = self.distances / np.maximum(references, np.finfo(float).tiny ** 0.5)
        excess = ratios.max(axis=1)
        rows = find_largest(excess + self.is_outlier * excess.max(), MAX_RANKED_ROWS)
        # An outlier is explained by the outlier limits that it exceeds, and any other row by the unusual limits.
        levels = self.is_outlier[rows].astype(np.intp)
        exceeds_t2, exceeds_q = (self.distances[rows] > np.array([limits.t2, limits.q]).T[levels]).T
        columns = {
            "t2": self.distances[rows, 0],
            "q": self.distances[rows, 1],
            "unusual": self.is_unusual[rows],
            "outlier": self.is_outlier[rows],
            "row": self.analysis.used_rows.row_indices[rows] + 1,
            "name": get_row_names(self.analysis, rows),
            "along": exceeds_t2,
            "across": exceeds_q,
        }
        return pd.DataFrame(columns, index=rows)

    def get_selected_or_first(self, table_row: int | None) -> int:
        table_rows = [] if table_row is None else [table_row]
        return int(next(iter(find_used_indices(self.analysis, table_rows)), self.ranked.index[0]))

    def select_plotted_rows(self, labels: Labels | None) -> PlottedRows:
        labels = labels.merge_small_groups() if isinstance(labels, Groups) else labels
        rows = np.arange(len(self.distances))
        return select_plotted_rows(self.analysis, rows, self.distances, labels)

    def to_groups(self) -> Groups:
        codes = self.is_unusual.astype(np.intp) + self.is_outlier
        return Groups("New rows", codes, ["Ordinary", "Unusual", "Outlier"], [0, 1, 5])

    def compute_deviations(self, row: int, names: Sequence[str]) -> pd.DataFrame:
        """Return one row's `value` in these columns, and its `deviation` from the typical one in standard deviations.

        Both the typical value and the standard deviation are the inliers', after any log. Blanks are omitted.
        """
        analysis, scaling = self.analysis.take_rows(np.array([row])), self.analysis.components.scaling
        center, std_dev = scaling.center, scaling.std_dev
        if fit := self.rule.robust_fit:
            explained = np.square(fit.vectors) @ np.maximum(fit.eigenvalues - fit.residual_variance, 0)
            center, std_dev = fit.center, fit.scale * np.sqrt(explained + fit.residual_variance)
        (observed,) = analysis.read_observed()
        values = observed if analysis.recipe.difference else analysis.read_input(analysis.columns)[0]
        deviations = (observed - center) / np.where(std_dev > 0, std_dev, scaling.std_dev)
        table = {"value": values, "deviation": deviations}
        return pd.DataFrame(table, index=analysis.columns).loc[list(names)].dropna()

    def compute_distance_terms(self, row: int) -> tuple[pd.Series, pd.Series]:
        """Return each column's T² contribution and residual (squares sum to Q) for `row`, by descending magnitude."""
        analysis, components = self.analysis, self.analysis.components
        if fit := self.rule.robust_fit:
            (values,) = fit.transform(analysis.take_rows(np.array([row])).read_observed())
            vectors, eigenvalues = fit.vectors, fit.eigenvalues
        else:
            values = get_scaled_row(analysis, row)
            vectors, eigenvalues = components.vectors[:, : components.kept], components.eigenvalues[: components.kept]
        scores = values @ vectors
        t2_terms, residual = values * (vectors @ (scores / eigenvalues)), values - vectors @ scores
        return sort_by_magnitude(t2_terms, analysis), sort_by_magnitude(residual, analysis)
